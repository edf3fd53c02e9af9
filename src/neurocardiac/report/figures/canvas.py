"""The look that all figures share, and how they are saved."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from math import ceil
from pathlib import Path
from textwrap import fill
from typing import Any, TypeVar

from matplotlib import colormaps
from matplotlib.figure import Figure

Value = TypeVar("Value")

# Okabe and Ito's palette, which stays distinct under the common colour blindnesses.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
)
GREY = "#6b6b6b"
PALETTE = (BLUE, ORANGE, GREEN, PURPLE, SKY, RED, "#000000")
MARKERS = "os^Dv<>"
INDEPENDENCE = {
    "new-subject": (BLUE, "o"),
    "new-recording": (GREEN, "s"),
    "same-recording": (RED, "X"),
}
WIDTH = 9.0  # inches
STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "savefig.dpi": 150,
    "svg.hashsalt": "neurocardiac",
    "text.parse_math": False,  # A name may hold dollar signs.
}


@dataclass(frozen=True)
class Plate:
    name: str
    title: str
    caption: str
    figure: Figure

    def save(self, folder: Path, mark: str) -> Path:
        """As SVG and PNG; returns the SVG. `mark` is printed on it, as figures travel alone."""
        if mark:
            self.figure.suptitle(mark, x=0.995, ha="right", color=RED, fontsize=8)
        self.figure.savefig(folder / f"{self.name}.png")
        self.figure.set_layout_engine("none")  # Laid out once is enough.
        self.figure.savefig(svg := folder / f"{self.name}.svg", metadata={"Date": None})
        return svg


def single(height: float, width: float = WIDTH) -> tuple[Figure, Any]:
    figure = Figure((width, height), layout="constrained")
    return figure, figure.add_subplot()


def panels(
    items: Mapping[str, Value], height: float = 2.6, across: int = 3, **keywords: Any
) -> tuple[Figure, list[tuple[Any, str, Value]]]:
    """A grid with one titled panel for each item, as (axes, name, item)."""
    columns = min(across, len(items))
    rows = ceil(len(items) / columns)
    width = WIDTH * max(columns / across, 0.55)
    figure = Figure((width, height * rows + 0.4), layout="constrained")
    laid_out = []
    for number, (name, item) in enumerate(items.items(), start=1):
        axes = figure.add_subplot(rows, columns, number, **keywords)
        axes.set_title(fill(name, 96 // across))
        laid_out.append((axes, name, item))
    return figure, laid_out


def class_styles(classes: Sequence[str]) -> Iterator[tuple[str, Any, str]]:
    """(class, colour, marker), so that colour is never the only cue."""
    many = len(classes) > len(PALETTE)
    colours = colormaps["viridis"].resampled(len(classes))(range(len(classes))) if many else PALETTE
    return zip(classes, colours, cycle(MARKERS))


def clipped(names: Collection[str], most: int = 28) -> list[str]:
    return [name if len(name) <= most else f"{name[: most - 1]}…" for name in map(str, names)]


def legend_below(figure: Figure, columns: int = 5) -> None:
    """One legend for all panels, with each label once."""
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), clipped(entries, 40), loc="outside lower center", ncols=columns)

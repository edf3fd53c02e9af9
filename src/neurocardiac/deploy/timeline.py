"""A plot of a recording's predictions over time."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
import pandas as pd

from neurocardiac.atomic import written_whole
from neurocardiac.report.figures import canvas


def save_timeline(
    predictions: pd.DataFrame, classes: Sequence[str], title: str, path: Path
) -> None:
    with matplotlib.rc_context(canvas.STYLE), written_whole(path) as draft:
        figure, axes = canvas.single(3.0)
        time = predictions["stop"]
        for name, colour, marker in canvas.class_styles(classes):
            style = {"marker": marker, "markevery": 0.05, "markersize": 4}
            axes.plot(time, predictions[f"p_{name}"], color=colour, label=name, **style)
        for column, label, hatch in (("warm_up", "warm-up", ""), ("fallback", "EEG alone", "///")):
            if predictions[column].any():
                shade = {"facecolor": "#00000012", "edgecolor": "#00000033", "linewidth": 0}
                axes.fill_between(
                    time, 0, 1, predictions[column], label=label, hatch=hatch, **shade
                )
        axes.set(title=title, ylim=(-0.02, 1.02), xlabel="End of window (s)", ylabel="Probability")
        canvas.legend_below(figure)
        figure.savefig(draft)

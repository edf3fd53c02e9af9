"""Each subject's signals at a glance: spectrum, beats over the ECG, tachogram and lost windows."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from neurocardiac.arrays import Floats
from neurocardiac.report.figures import canvas
from neurocardiac.report.stored import Results

# A subject is a row of shared axes, not axes of their own: those cost 50 ms each to lay out.
_SUBJECTS_PER_PLATE = 25
_ROW_INCHES, _TOP_INCHES, _BOTTOM_INCHES = 0.42, 0.55, 0.8
_DECIBELS, _INTERVAL_SECONDS = (-25.0, 25.0), (0.3, 1.5)
_STATES = {
    "usable": canvas.SKY,
    "poor channel": canvas.ORANGE,
    "rejected": canvas.RED,
    "unusable": "black",
    "warm-up or no label": "#d9d9d9",
}
_CAPTION = (
    "A row for each subject. The first three panels show the subject's poorest recording: the "
    f"median EEG spectrum as recorded (a row spans {_DECIBELS[0]:g} to {_DECIBELS[1]:g} dB re "
    "1 µV²/Hz), the ECG with the beats found, and the intervals between beats (a row spans "
    f"{_INTERVAL_SECONDS[0]:g} to {_INTERVAL_SECONDS[1]:g} s; crosses are not trusted). The last "
    "shows every window of every recording, end to end, with EEG above ECG."
)


def each_subject(results: Results) -> Iterator[canvas.Plate]:
    if (traces := results.tables.get("traces")) is None:
        return
    for dataset, own in traces.groupby("dataset", sort=False):
        if own["trace"].isin(_STATES).all():
            continue  # Ready-made features have no signal to show.
        subjects = list(own["subject"].unique())
        for number, first in enumerate(range(0, len(subjects), _SUBJECTS_PER_PLATE), start=1):
            shown = subjects[first : first + _SUBJECTS_PER_PLATE]
            title = f"Signal quality in {dataset}, {shown[0]} to {shown[-1]}"
            figure = _plate(own[own["subject"].isin(shown)], shown)
            yield canvas.Plate(f"quality-{dataset}-{number}", title, _CAPTION, figure)


def _plate(traces: pd.DataFrame, subjects: Sequence[str]) -> Figure:
    height = _ROW_INCHES * len(subjects) + _TOP_INCHES + _BOTTOM_INCHES
    figure = Figure((canvas.WIDTH, height))
    margins = {"top": 1 - _TOP_INCHES / height, "bottom": _BOTTOM_INCHES / height}
    spectrum, ecg, tachogram, windows = figure.subplots(
        1, 4, width_ratios=(2, 3, 3, 3), gridspec_kw={"left": 0.13, "right": 0.98, **margins}
    )
    traces = traces.assign(row=pd.Index(subjects).get_indexer(traces["subject"]))

    def placed(name: str, span: tuple[float, float]) -> list[Floats]:
        """Each subject's trace as (points, 2), with `span` filling the subject's row."""
        own = traces[traces["trace"] == name]
        return [
            np.column_stack([x, row + np.interp(y, span, (0.45, -0.45))])
            for row, x, y in zip(own["row"], own["x"], own["y"], strict=True)
        ]

    _lines(spectrum, placed("spectrum", _DECIBELS), canvas.BLUE)
    _lines(ecg, placed("ecg", (-1, 1)), canvas.GREY)
    _points(ecg, placed("beats", (-1, 1)), ".", canvas.GREEN, 4)
    _points(tachogram, placed("intervals", _INTERVAL_SECONDS), ".", canvas.BLUE, 1.5)
    _points(tachogram, placed("untrusted", _INTERVAL_SECONDS), "x", canvas.RED, 3)
    _runs(windows, placed)
    for axes, title, unit in (
        (spectrum, "EEG spectrum", "Hz"),
        (ecg, "ECG and beats", "Seconds"),
        (tachogram, "Tachogram", "Seconds"),
        (windows, "Windows", "Share of the windows"),
    ):
        axes.set(title=title, xlabel=unit, yticks=[], ylim=(len(subjects) - 0.5, -0.5))
        axes.autoscale(axis="x")
        for row in range(1, len(subjects), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="#f5f6f7", zorder=0)
    spectrum.set_yticks(range(len(subjects)), canvas.clipped(subjects, 16), fontsize=8)
    figure.legend(loc="lower center", ncols=len(_STATES), fontsize=8)
    return figure


def _lines(axes: Any, lines: list[Floats], colour: str, width: float = 0.6, **style: Any) -> None:
    axes.add_collection(
        LineCollection(lines, colors=colour, linewidths=width, rasterized=True, **style)
    )


def _points(axes: Any, parts: list[Floats], marker: str, colour: str, size: float) -> None:
    if parts:
        axes.plot(*np.concatenate(parts).T, marker, color=colour, markersize=size, rasterized=True)


def _runs(axes: Any, placed: Callable[[str, tuple[float, float]], list[Floats]]) -> None:
    for state, colour in _STATES.items():
        runs = [run for ends in placed(state, (-1, 1)) for run in ends.reshape(-1, 2, 2)]
        _lines(axes, runs, colour, width=7, label=state)

"""Figures of each experiment's score, and of what it would be without an effect."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from neurocardiac.report.figures import canvas
from neurocardiac.report.stored import HEADLINE, Results

_RADAR = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "specificity": "Specificity",
    "auroc": "AUROC",
}


def draw_scores(axes: Any, rows: pd.DataFrame) -> None:
    """One line for each row of headline scores: the interval, the null's mean and chance."""
    y = np.arange(len(rows))
    axes.plot(rows["chance"], y, "|", color="black", markersize=14, label="chance")
    if rows["null_mean"].notna().any():
        axes.plot(rows["null_mean"], y, "D", color=canvas.GREY, fillstyle="none", label="null mean")
    for independence, (colour, marker) in canvas.INDEPENDENCE.items():
        if (chosen := (rows["independence"] == independence).to_numpy()).any():
            own = rows[chosen]
            axes.hlines(y[chosen], own["ci_low"], own["ci_high"], color=colour)
            axes.plot(
                own["value"], y[chosen], marker, color=colour, label=independence, clip_on=False
            )
    axes.set_yticks(y, canvas.clipped(rows.index, 40))
    axes.set(xlim=(0, 1), ylim=(len(rows) - 0.5, -0.5), xlabel="Balanced accuracy")
    axes.grid(axis="x", alpha=0.25)


def overview(results: Results) -> Iterator[canvas.Plate]:
    figure, axes = canvas.single(1.2 + 0.28 * len(results.headline))
    draw_scores(axes, results.headline)
    canvas.legend_below(figure)
    caption = f"Mean over subjects with its {results.level} interval, marked by independence."
    yield canvas.Plate("scores", "Scores", caption, figure)


def null(results: Results) -> Iterator[canvas.Plate]:
    if not (nulls := results.by_experiment("null")):
        return
    figure, panels = canvas.panels(nulls, 2.0)
    for axes, name, rows in panels:
        score = results.headline.loc[name]
        axes.hist(rows[HEADLINE], np.linspace(0, 1, 61), color="#b5b5b5", label="exchanged labels")
        axes.axvline(score["chance"], color="black", linestyle=":", label="chance")
        axes.axvline(score["value"], color=canvas.BLUE, linewidth=2, label="true labels")
        axes.set(xlim=(0, 1), xlabel="Balanced accuracy", ylabel="Permutations")
        axes.yaxis.get_major_locator().set_params(integer=True)
    canvas.legend_below(figure)
    caption = (
        "Scores of the whole protocol, refitted after exchanging whole label blocks. A split "
        "that does not leak has a null near chance."
    )
    yield canvas.Plate("permutation-null", "Permutation null", caption, figure)


def confusion(results: Results) -> Iterator[canvas.Plate]:
    figure, panels = canvas.panels(results.by_experiment("confusion"))
    for axes, name, rows in panels:
        classes = results.classes(results.facts.experiments[name].dataset)
        shares = rows.pivot(index="label", columns="predicted", values="share")
        shares = shares.reindex(columns=classes, fill_value=0).reindex(classes).to_numpy()
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for (row, column), share in np.ndenumerate(shares):
            if np.isfinite(share) and len(classes) <= 6:
                colour = "white" if share > 0.6 else "black"
                axes.text(column, row, f"{share:.2f}", ha="center", va="center", color=colour)
        labels = canvas.clipped(classes, 14)
        axes.set_xticks(range(len(classes)), labels, rotation=45 * (len("".join(labels)) > 22))
        axes.set_yticks(range(len(classes)), labels)
        axes.set(xlabel="Predicted", ylabel="True")
    caption = "The share of each true class that got each answer, averaged over subjects."
    yield canvas.Plate("confusion", "Confusion matrices", caption, figure)


def radar(results: Results) -> Iterator[canvas.Plate]:
    scores = {metric: results.scores(metric) for metric in _RADAR}
    angles = np.linspace(0, 2 * np.pi, len(_RADAR) + 1)
    figure, panels = canvas.panels(dict.fromkeys(results.headline.index), projection="polar")
    for axes, name, _ in panels:
        for column, label, style in (("value", "model", "o-"), ("chance", "chance", "k:")):
            values = [own.at[name, column] for own in scores.values()]
            colour = {"color": canvas.BLUE} if column == "value" else {}
            axes.plot(angles, [*values, values[0]], style, markersize=3, label=label, **colour)
        axes.set_xticks(angles[:-1], _RADAR.values(), fontsize=8)
        axes.tick_params(axis="x", pad=9)
        axes.set_yticks([0.5, 1], ["0.5", ""], fontsize=7)
        axes.set(ylim=(0, 1), theta_offset=np.pi / 2, rlabel_position=30)
    canvas.legend_below(figure)
    caption = "Each metric's mean over subjects, from 0 at the centre to 1 at the rim."
    yield canvas.Plate("metric-radar", "Metrics at a glance", caption, figure)


def reliability(results: Results) -> Iterator[canvas.Plate]:
    figure, panels = canvas.panels(results.by_experiment("reliability"), 2.3)
    for axes, _, rows in panels:
        axes.plot([0, 1], [0, 1], "k:", label="perfect calibration")
        sizes = 8 + 250 * rows["share"]
        axes.scatter(rows["confidence"], rows["accuracy"], sizes, canvas.BLUE, clip_on=False)
        axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="Probability of the answer", ylabel="Share right")
    canvas.legend_below(figure)
    caption = (
        "Test windows of all subjects in ten bins of the probability given to the answer. A "
        "point's area grows with the bin's share of the windows."
    )
    yield canvas.Plate("probability-calibration", "Probability calibration", caption, figure)

"""Figures of how scores differ between people."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from neurocardiac.report.figures import canvas
from neurocardiac.report.stored import HEADLINE, Results

_MOST_NAMED = 40


def _scores(results: Results) -> dict[str, pd.Series]:
    """By experiment, the scored subjects from worst to best."""
    scores = {
        name: rows.set_index("subject")[HEADLINE].dropna().sort_values(kind="stable")
        for name, rows in results.by_experiment("subject_scores").items()
    }
    return {name: own for name, own in scores.items() if len(own)}


def each_subject(results: Results) -> Iterator[canvas.Plate]:
    if not (scores := _scores(results)):
        return
    across = 3 if max(map(len, scores.values())) <= 12 else 2
    figure, panels = canvas.panels(scores, 2.3, across if len(scores) > 1 else 1)
    for axes, name, own in panels:
        score, x = results.headline.loc[name], np.arange(len(own))
        colour, marker = canvas.INDEPENDENCE[score["independence"]]
        axes.axhline(score["chance"], color="black", linestyle=":", label="chance")
        axes.axhline(score["value"], color=canvas.GREY, linewidth=1, label="mean")
        size = 4.5 if len(own) <= _MOST_NAMED else 2
        axes.plot(x, own, marker, color=colour, markersize=size, label=score["independence"])
        if len(own) <= _MOST_NAMED:
            axes.set_xticks(x, canvas.clipped(own.index, 14), rotation=90, fontsize=7)
        else:
            axes.set_xlabel("Subjects, by rank")
        axes.set(ylim=(-0.03, 1.03), ylabel="Balanced accuracy")
    canvas.legend_below(figure)
    yield canvas.Plate("subject-scores", "Each subject", "Subjects in order of score.", figure)


def raincloud(results: Results) -> Iterator[canvas.Plate]:
    if not (scores := _scores(results)):
        return
    figure, axes = canvas.single(1.0 + 0.55 * len(scores))
    for y, (name, own) in enumerate(scores.items()):
        score = results.headline.loc[name]
        colour, marker = canvas.INDEPENDENCE[score["independence"]]
        if own.nunique() > 2:
            cloud = axes.violinplot(
                own, [y - 0.05], orientation="horizontal", widths=0.8, showextrema=False, side="low"
            )
            cloud["bodies"][0].set(facecolor=colour, alpha=0.35)
        low, median, high = own.quantile([0.25, 0.5, 0.75])
        axes.hlines(y, low, high, color="black", linewidth=2)
        axes.plot(median, y, "o", color="white", markeredgecolor="black", markersize=4)
        drops = y + 0.12 + 0.22 * np.random.default_rng(0).random(len(own))
        axes.plot(own, drops, marker, color=colour, markersize=2.5, label=score["independence"])
        axes.vlines(score["chance"], y - 0.45, y + 0.45, "black", ":", label="chance")
    axes.set_yticks(range(len(scores)), canvas.clipped(scores, 40))
    axes.set(xlim=(-0.01, 1.01), ylim=(len(scores) - 0.5, -0.6), xlabel="Balanced accuracy")
    canvas.legend_below(figure)
    caption = "The subjects' density, quartiles and median, with a point for each subject."
    yield canvas.Plate("raincloud", "Spread over subjects", caption, figure)


def cumulative(results: Results) -> Iterator[canvas.Plate]:
    if not (scores := _scores(results)):
        return
    figure, panels = canvas.panels(scores, 2.0)
    for axes, name, own in panels:
        score = results.headline.loc[name]
        colour, _ = canvas.INDEPENDENCE[score["independence"]]
        reaching = 100 * np.linspace(1, 0, len(own) + 1)
        axes.stairs(reaching, [0, *own, 1], baseline=None, color=colour, linewidth=1.5)
        axes.axvline(score["chance"], color="black", linestyle=":", label="chance")
        axes.set(xlim=(0, 1), ylim=(-2, 102), xlabel="Balanced accuracy", ylabel="% of subjects")
    canvas.legend_below(figure)
    caption = "The share of subjects who reach at least each score."
    yield canvas.Plate("cumulative-reliability", "Cumulative reliability", caption, figure)

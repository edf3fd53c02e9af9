"""Figures of where windows and subjects lie in feature space."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy.cluster import hierarchy

from neurocardiac.report.figures import canvas
from neurocardiac.report.stored import Results

_POINTS: dict[str, Any] = {"markersize": 3, "alpha": 0.6, "markeredgewidth": 0, "rasterized": True}
_MOST_NAMED = 40


def umap(results: Results) -> Iterator[canvas.Plate]:
    for dataset, rows in results.described("umap").items():
        figure, panels = canvas.panels(dict.fromkeys(["By class", "By subject"]), 3.6, across=2)
        by_class, by_subject = figure.axes
        for label, colour, marker in canvas.class_styles(results.classes(dataset)):
            own = rows[rows["label"] == label]
            by_class.plot(own["x"], own["y"], marker, color=colour, label=label, **_POINTS)
        for number, (_, own) in enumerate(rows.groupby("subject")):
            colour = canvas.PALETTE[number % len(canvas.PALETTE)]
            marker = canvas.MARKERS[number // len(canvas.PALETTE) % len(canvas.MARKERS)]
            by_subject.plot(own["x"], own["y"], marker, color=colour, **_POINTS)
        for axes, *_ in panels:
            axes.set(xticks=[], yticks=[], xlabel="UMAP 1", ylabel="UMAP 2")
        by_class.legend(markerscale=2, fontsize=8)
        caption = (
            f"One embedding of {len(rows):,} windows, from z-scored log features and without "
            "labels, marked by class and by subject. Distances between clusters have no scale."
        )
        yield canvas.Plate(f"umap-{dataset}", f"UMAP of {dataset}", caption, figure)


def state_space(results: Results) -> Iterator[canvas.Plate]:
    for dataset, rows in results.described("state").items():
        figure = Figure((6, 4.8), layout="constrained")
        axes = figure.add_subplot(projection="3d")
        for label, colour, marker in canvas.class_styles(results.classes(dataset)):
            own = rows.loc[rows["label"] == label, ["heart_rate", "rmssd", "frontoparietal_beta"]]
            axes.plot(*own.to_numpy().T, marker, color=colour, label=label, **_POINTS)
        axes.set(xlabel="log heart rate", ylabel="log RMSSD", zlabel="log frontoparietal beta")
        axes.set_box_aspect(None, zoom=0.85)
        axes.locator_params(nbins=4)
        canvas.legend_below(figure)
        caption = "A random sample of windows, each less its subject's mean."
        yield canvas.Plate(f"state-space-{dataset}", f"State space of {dataset}", caption, figure)


def subject_clusters(results: Results) -> Iterator[canvas.Plate]:
    for dataset, responses in results.described("responses").items():
        if responses.empty:
            continue
        figure, axes = canvas.single(3.2)
        named = len(responses) <= _MOST_NAMED
        hierarchy.dendrogram(
            hierarchy.linkage(responses / np.sqrt(responses.shape[1]), "ward"), ax=axes,
            labels=canvas.clipped(responses.index, 14), no_labels=not named, leaf_rotation=90,
            leaf_font_size=8, link_color_func=lambda _: canvas.BLUE,
        )  # fmt: skip
        axes.set(ylabel="Ward distance (SD per feature)", xlabel="" if named else "Subjects")
        first, *_, last = results.classes(dataset)
        caption = (
            f"Subjects joined by how every feature changes from {first} to {last}. Such a tree "
            "has branches whether or not there are true groups."
        )
        title = f"Subject clusters in {dataset}"
        yield canvas.Plate(f"subject-clusters-{dataset}", title, caption, figure)

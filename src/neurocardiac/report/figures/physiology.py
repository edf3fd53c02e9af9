"""Figures of the heart, and of its relation to the EEG, by class."""

from collections.abc import Iterator

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from matplotlib.ticker import LogLocator, NullFormatter, ScalarFormatter
from scipy.stats import gaussian_kde

from neurocardiac.report.figures import canvas
from neurocardiac.report.stored import Results

_UNITS = {"heart_rate": "Heart rate (bpm)", "sdnn": "SDNN (ms)", "rmssd": "RMSSD (ms)"}
_LINKS = 24
_SAMPLE = "A random sample of non-overlapping windows, pooled over subjects"


def violins(results: Results) -> Iterator[canvas.Plate]:
    for dataset, rows in results.described("hrv_by_subject").items():
        classes = results.classes(dataset)
        figure, panels = canvas.panels({title: name for name, title in _UNITS.items()})
        for axes, title, name in panels:
            medians = rows.pivot(index="subject", columns="label", values=name).reindex(
                columns=classes
            )
            for x, (label, colour, _) in enumerate(canvas.class_styles(classes)):
                if (own := medians[label].dropna()).nunique() > 2:
                    body = axes.violinplot(own, [x], widths=0.8, showextrema=False)["bodies"][0]
                    body.set(facecolor=colour, alpha=0.45)
            axes.plot(
                medians.T.to_numpy(), ".-", color="black", alpha=0.3, linewidth=0.5, markersize=3
            )
            axes.set_xticks(range(len(classes)), canvas.clipped(classes, 12))
            axes.set(title="", ylabel=title)
        caption = (
            "Each subject's median in each class, joined by a line, over the subjects' density."
        )
        yield canvas.Plate(f"hrv-violins-{dataset}", f"HRV by class in {dataset}", caption, figure)


def sdnn_against_rmssd(results: Results) -> Iterator[canvas.Plate]:
    for dataset, rows in results.described("hrv").items():
        figure, axes = canvas.single(3.8, 5.5)
        for label, colour, marker in canvas.class_styles(results.classes(dataset)):
            own = rows[rows["label"] == label]
            style = {"color": colour, "markersize": 3, "alpha": 0.5, "markeredgewidth": 0}
            axes.plot(own["rmssd"], own["sdnn"], marker, label=label, rasterized=True, **style)
        axes.set(xlabel=_UNITS["rmssd"], ylabel=_UNITS["sdnn"], xlim=0, ylim=0)
        canvas.legend_below(figure)
        title = f"SDNN against RMSSD in {dataset}"
        yield canvas.Plate(f"sdnn-rmssd-{dataset}", title, f"{_SAMPLE}.", figure)


def autonomic_density(results: Results) -> Iterator[canvas.Plate]:
    for dataset, rows in results.described("hrv").items():
        rows = rows[rows["rmssd"] > 0]
        points = np.array([rows["heart_rate"], np.log(rows["rmssd"])])
        figure, axes = canvas.single(3.8, 5.5)
        for (label, colour, _), dashes in zip(
            canvas.class_styles(results.classes(dataset)),
            ["-", "--", "-.", ":"] * 100,
            strict=False,
        ):
            own = points[:, rows["label"] == label]
            if own.shape[1] < 10 or np.linalg.matrix_rank(np.cov(own)) < 2:
                continue
            reach = zip(
                points.min(axis=1) - points.std(axis=1),
                points.max(axis=1) + points.std(axis=1),
                strict=True,
            )
            x, y = np.meshgrid(*(np.linspace(low, high, 70) for low, high in reach))
            density = gaussian_kde(own)
            heights = density([x.ravel(), y.ravel()]).reshape(x.shape)
            levels = np.unique(np.quantile(density(own), [0.1, 0.5]))
            axes.contour(x, np.exp(y), heights, levels, colors=[colour], linestyles=dashes)
            axes.plot([], [], dashes, color=colour, label=label)
        if not axes.lines:
            continue
        axes.set(xlabel=_UNITS["heart_rate"], ylabel=_UNITS["rmssd"], yscale="log")
        axes.yaxis.set(
            major_locator=LogLocator(subs=(1, 2, 5)),
            major_formatter=ScalarFormatter(),
            minor_formatter=NullFormatter(),
        )
        canvas.legend_below(figure)
        caption = f"{_SAMPLE}. The contours enclose 50% and 90% of each class."
        title = f"Autonomic density in {dataset}"
        yield canvas.Plate(f"autonomic-density-{dataset}", title, caption, figure)


def connectome(results: Results) -> Iterator[canvas.Plate]:
    for dataset, rows in results.described("coupling").items():
        links = rows.loc[rows["correlation"].abs().nlargest(_LINKS).index]
        names = [*_UNITS, *sorted(links["brain"].unique())]
        turns = np.concatenate([np.linspace(0.42, 0.58, 3), np.linspace(-0.3, 0.3, len(names) - 3)])
        places = dict(zip(names, np.exp(2j * np.pi * turns), strict=True))
        figure, axes = canvas.single(4.6, 6.5)
        t = np.linspace(0, 1, 30)
        curves = [
            (1 - t) ** 2 * places[a] + t**2 * places[b]
            for a, b in zip(links["brain"], links["heart"], strict=True)
        ]
        strongest = links["correlation"].abs().max()
        lines = LineCollection(
            [np.column_stack([curve.real, curve.imag]) for curve in curves],
            array=links["correlation"],
            cmap="PuOr_r",
            norm=Normalize(-strongest, strongest),
            linewidths=1.8,
        )
        axes.add_collection(lines)
        for name, place in places.items():
            left = place.real < 0
            axes.plot(
                place.real, place.imag, "s" if name in _UNITS else "o", color="black", markersize=4
            )
            axes.text(
                1.06 * place.real,
                1.06 * place.imag,
                f"{name:.20}",
                fontsize=8,
                va="center",
                ha="right" if left else "left",
                rotation=np.angle(place, deg=True) + 180 * left,
                rotation_mode="anchor",
            )
        axes.set(xlim=(-1.6, 1.6), ylim=(-1.6, 1.6), aspect="equal")
        axes.set_axis_off()
        figure.colorbar(lines, label="Mean correlation within subjects", shrink=0.6)
        caption = (
            f"The {len(links)} strongest of {len(rows)} correlations between a log EEG feature "
            "and a log HRV feature, over all classes. The strongest of many are large even by "
            "chance; none is tested."
        )
        title = f"Heart-brain connectome in {dataset}"
        yield canvas.Plate(f"connectome-{dataset}", title, caption, figure)

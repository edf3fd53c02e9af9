"""Figures of which features the models rely on."""

from collections.abc import Iterator

import mne
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from neurocardiac.config.datasets import SignalDataset
from neurocardiac.report.figures import canvas
from neurocardiac.report.stored import Results

_TOP = 12
_MOST_EXPERIMENTS = 6
_LEAST_SITES = 4


def _importances(results: Results) -> dict[str, pd.DataFrame]:
    """(folds, features) for the first few experiments, less the ablations of others."""
    chosen = [
        (name, rows.pivot_table(index="fold", columns="feature", values="importance"))
        for name, rows in results.by_experiment("importances").items()
        if not results.facts.experiments[name].ablation_of and name not in results.deep_experiments
    ]
    return dict(chosen[:_MOST_EXPERIMENTS])


def stability(results: Results) -> Iterator[canvas.Plate]:
    if not (importances := _importances(results)):
        return
    figure, panels = canvas.panels(importances, 2.9)
    for axes, _, folds in panels:
        top = folds[folds.mean().nlargest(_TOP).index]
        y = np.arange(top.shape[1])
        axes.barh(y, top.mean(), color=canvas.SKY)
        axes.plot(top.T, y, "|", color="black", alpha=0.5, markersize=4)
        axes.set_yticks(y, canvas.clipped(top.columns, 20), fontsize=8)
        axes.set(ylim=(len(y) - 0.5, -0.5), xlabel="Share of importance")
    caption = (
        f"The {_TOP} features that models rely on most: the mean over folds, and a tick for each "
        "fold. Importance is a forest's decrease in impurity, or a linear model's absolute "
        "weight, in training. Folds that share training data agree more than new studies would. "
        f"Up to {_MOST_EXPERIMENTS} experiments are shown."
    )
    yield canvas.Plate("importance-stability", "Feature importance across folds", caption, figure)


def topomaps(results: Results) -> Iterator[canvas.Plate]:
    montage = mne.channels.make_standard_montage("spherical_1005")
    maps = {}
    for name, folds in _importances(results).items():
        settings = results.facts.study.datasets[results.facts.experiments[name].dataset]
        if isinstance(settings, SignalDataset) and settings.bandpower:
            mean = folds.mean()
            table = pd.DataFrame(
                {
                    band: mean.reindex([f"{site}_{band}" for site in montage.ch_names]).to_numpy()
                    for band in settings.bandpower.bands
                },
                index=montage.ch_names,
            ).dropna()
            if len(table) >= _LEAST_SITES:
                maps[name] = table
    if not maps:
        return
    figure = Figure((canvas.WIDTH, 1.9 * len(maps) + 0.2), layout="constrained")
    for row, (name, table) in zip(
        figure.subfigures(len(maps), squeeze=False)[:, 0], maps.items(), strict=True
    ):
        info = mne.create_info(list(table.index), 100, "eeg").set_montage(montage)
        heads = row.subplots(1, table.shape[1], squeeze=False)[0]
        for axes, band in zip(heads, table, strict=True):
            image, _ = mne.viz.plot_topomap(
                table[band].to_numpy(),
                info,
                axes=axes,
                show=False,
                cmap="viridis",
                contours=0,
                vlim=(0, table.max(axis=None)),
                image_interp="linear",
                sphere=0.115,
            )
            axes.set_title(band)
        row.suptitle(name, fontsize=9.5, x=0.01, ha="left")
        row.colorbar(image, ax=heads, label="Share", shrink=0.8)
    caption = (
        "Mean importance of each channel and band, interpolated between the electrodes (dots), "
        "seen from above with the nose up. It shows what a model reads, not where a source lies."
    )
    yield canvas.Plate("importance-topomap", "Importance over the scalp", caption, figure)


def shap_summary(results: Results) -> Iterator[canvas.Plate]:
    if not (explained := results.by_experiment("shap")):
        return
    figure, panels = canvas.panels(explained, 3.4, across=2)
    for axes, name, rows in panels:
        top = rows["shap"].abs().groupby(rows["feature"]).mean().nlargest(_TOP).index
        for y, feature in enumerate(top):
            own = rows[rows["feature"] == feature].dropna()
            points = axes.scatter(
                own["shap"],
                y + np.random.default_rng(y).uniform(-0.3, 0.3, len(own)),
                s=6,
                c=100 * own["value"].rank(pct=True),
                cmap="cividis",
                vmin=0,
                vmax=100,
                rasterized=True,
            )
        hardest = results.classes(results.facts.experiments[name].dataset)[-1]
        axes.axvline(0, color="black", linewidth=0.6)
        axes.set_yticks(range(len(top)), canvas.clipped(top, 20), fontsize=8)
        axes.set(ylim=(len(top) - 0.5, -0.5), xlabel=f"SHAP value towards {hardest:.20}")
    figure.colorbar(points, ax=figure.axes, label="Feature value (percentile)", shrink=0.7)
    caption = (
        "Each point is a held-out window, explained by the model of its own fold: in probability "
        "for a forest, and in score for a linear model."
    )
    yield canvas.Plate("shap-summary", "SHAP summary", caption, figure)

"""Figures of the deep models: scenarios side by side, training, and LeadBridge's output."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from neurocardiac.config.deep import CogAdapt
from neurocardiac.report.figures import canvas
from neurocardiac.report.stored import Results

_MOST_NAMED = 40
_OVERLAY_SECONDS = (2.0, 4.5)
_METHODS = {
    "recorded": {"color": "black", "linewidth": 1.2},
    "LeadBridge": {"color": canvas.RED, "linestyle": "--", "linewidth": 1},
    "linear regression": {"color": canvas.SKY, "linestyle": ":", "linewidth": 1},
}


def _families(results: Results) -> dict[str, list[str]]:
    """The deep experiments that share a data set and a protocol."""
    families: dict[str, list[str]] = {}
    for name in results.deep_experiments:
        experiment = results.facts.experiments[name]
        families.setdefault(f"{experiment.dataset}, {experiment.protocol.title}", []).append(name)
    return families


def _f1(results: Results, names: list[str], unit: str) -> pd.DataFrame:
    """(subjects or folds, experiments)."""
    rows = results.tables[f"{unit}_scores"]
    return (
        rows.pivot_table(index=unit, columns="experiment", values="f1")
        .reindex(columns=names)
        .dropna(how="all")
    )


def across_scenarios(results: Results) -> Iterator[canvas.Plate]:
    for unit in ("subject", "fold"):
        families = {
            title: scores
            for title, names in _families(results).items()
            if len(scores := _f1(results, names, unit))
            and (unit == "subject" or results.facts.experiments[names[0]].protocol.kind == "k-fold")
        }
        if not families:
            continue
        figure, panels = canvas.panels(families, 2.7, across=1)
        for axes, _, scores in panels:
            x = np.arange(len(scores))
            offsets = np.linspace(-0.25, 0.25, scores.shape[1] + 2)[1:-1]
            for (name, colour, marker), offset in zip(
                canvas.class_styles(list(scores)), offsets, strict=True
            ):
                axes.plot(x + offset, scores[name], marker, color=colour, markersize=4, label=name)
            if len(scores) <= _MOST_NAMED:
                axes.set_xticks(x, canvas.clipped(scores.index, 14), rotation=90, fontsize=7)
            axes.set(ylim=(0, 1.03), ylabel="Macro F1")
            axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize=8)
        caption = f"Macro F1 of each {unit} under each deep model."
        yield canvas.Plate(f"scenarios-by-{unit}", f"Deep models by {unit}", caption, figure)


def plasticity(results: Results) -> Iterator[canvas.Plate]:
    models = {name: own.model for name, own in results.facts.experiments.items()}
    scenario = {
        name: model.scenario for name, model in models.items() if isinstance(model, CogAdapt)
    }
    families = {
        title: sorted(scenario.keys() & set(names), key=lambda name: (scenario[name], name))
        for title, names in _families(results).items()
    }
    if not (families := {title: names for title, names in families.items() if len(names) > 1}):
        return
    scores = results.scores("f1", "folds")
    figure, panels = canvas.panels(families, 2.9, across=2)
    for axes, _, names in panels:
        rows, x = scores.loc[names], np.arange(len(names))
        colour, marker = canvas.INDEPENDENCE[rows["independence"].iloc[0]]
        axes.errorbar(
            x,
            rows["value"],
            rows["sd"],
            fmt=marker,
            color=colour,
            capsize=3,
            label=rows["independence"].iloc[0],
        )
        axes.axhline(rows["majority"].iloc[0], color="black", linestyle=":", label="majority class")
        labels = [f"{scenario[name]}\n{name:.16}" for name in names]
        axes.set_xticks(x, labels, fontsize=7)
        axes.set(xlim=(-0.5, len(x) - 0.5), ylim=(0, 1.03), ylabel="Macro F1")
    canvas.legend_below(figure)
    caption = (
        "Mean and standard deviation over folds, as more of the encoder trains: none (A), the "
        "top two layers (B), all (C). The bars are a spread, not an interval."
    )
    yield canvas.Plate("plasticity-stability", "Plasticity and stability", caption, figure)


def training(results: Results) -> Iterator[canvas.Plate]:
    if not (histories := results.by_experiment("training")):
        return
    figure, panels = canvas.panels(histories, 2.2)
    for axes, _, rows in panels:
        for _, fold in rows.groupby("fold"):
            thin = {"linewidth": 0.8, "alpha": 0.6}
            axes.plot(
                fold["epoch"], fold["train_loss"], color=canvas.BLUE, label="training", **thin
            )
            axes.plot(
                fold["epoch"],
                fold["validation_loss"],
                "--",
                color=canvas.ORANGE,
                label="validation",
                **thin,
            )
        kept = rows[rows["kept"].astype(bool)]
        axes.plot(kept["epoch"], kept["validation_loss"], "ko", markersize=3, label="epoch kept")
        axes.set(xlabel="Epoch", ylabel="Loss")
        axes.xaxis.get_major_locator().set_params(integer=True)
    canvas.legend_below(figure)
    caption = "One pair of lines for each fold. The epoch kept has the best validation score."
    yield canvas.Plate("training-curves", "Training curves", caption, figure)


def reconstruction(results: Results) -> Iterator[canvas.Plate]:
    for dataset, traces in results.described("reconstruction_traces").items():
        shown = traces[traces["time"].between(*_OVERLAY_SECONDS)]
        scores = results.described("reconstruction_scores")[dataset]
        given = set(scores.loc[scores["is_input"], "lead"])
        leads = {
            lead + " (input)" * (lead in given): rows
            for lead, rows in shown.groupby("lead", sort=False)
        }
        figure, panels = canvas.panels(leads, 1.5)
        for axes, _, rows in panels:
            for method, style in _METHODS.items():
                own = rows[rows["method"] == method]
                axes.plot(own["time"], own["microvolts"] / 1000, label=method, **style)
        figure.supylabel("mV", fontsize=9)
        for axes in figure.axes[-3:]:
            axes.set_xlabel("Seconds")
        canvas.legend_below(figure)
        caption = "The first record of the held-out patients, not chosen for its fit."
        yield canvas.Plate("reconstruction", f"Twelve leads rebuilt, in {dataset}", caption, figure)

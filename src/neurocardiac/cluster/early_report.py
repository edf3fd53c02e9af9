"""A report from the folds that have finished, kept apart from the study's own outputs."""

from dataclasses import replace
from pathlib import Path

from neurocardiac.errors import InputError
from neurocardiac.plan.study import Plan
from neurocardiac.report.gather import gather
from neurocardiac.report.page import write_report


def write_early_report(plan: Plan) -> Path:
    outputs = []
    for own in plan.outputs:
        folds = tuple(fold for fold in own.folds if fold.exists())
        # A null is over all subjects, so it can only be set against a score of all of them.
        nulls = tuple(null for null in own.nulls if null.exists() and folds == own.folds)
        if any((fold / "predictions.parquet").exists() for fold in folds):
            outputs.append(own._replace(folds=folds, nulls=nulls, complete=folds == own.folds))
    if not outputs:
        raise InputError("No fold has finished yet. See `neurocardiac status`.")

    experiments = {own.experiment.name: own.experiment for own in outputs}
    datasets = {name for experiment in experiments.values() for name in experiment.datasets}
    sources = [
        source._replace(indexes={g: index for g, index in source.indexes.items() if index.exists()})
        for source in plan.gather.arguments["sources"]
        if source.dataset in datasets
    ]
    pairs = [pair for pair in plan.gather.arguments["pairs"] if set(pair) <= experiments.keys()]
    facts = plan.report.arguments["facts"]
    done, planned = (sum(len(own.folds) for own in these) for these in (outputs, plan.outputs))
    facts = replace(
        facts,
        experiments=experiments,
        listings={name: listing for name, listing in facts.listings.items() if name in datasets},
        incomplete=f"It rests on {done} of {planned} fold jobs.",
    )
    descriptions = {
        name: own
        for name, own in plan.report.arguments["descriptions"].items()
        if own.exists() and name in datasets
    }

    folder = plan.root / "incomplete"
    gathered = folder / "stamps" / "gather-early"
    gather(outputs, sources, plan.study.statistics, pairs, folder, gathered, incomplete=True)
    write_report(facts, gathered, descriptions, folder, folder / "stamps" / "report-early")
    return folder / "report.html"

"""The gather job: writes the study's CSV files, and keeps its tables for the report."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from neurocardiac.config.study import Statistics
from neurocardiac.evaluation.outputs import ExperimentOutputs
from neurocardiac.evaluation.results import gather_results
from neurocardiac.report.spreadsheets import write_csv
from neurocardiac.report.stamps import stamped
from neurocardiac.windows.source import Source

_NOTHING_SCORED = pd.DataFrame(columns=["experiment"])
_EXPORTS = {
    "scores": "scores.csv",
    "subject_scores": "subject-scores.csv",
    "comparisons": "comparisons.csv",
}


def gather(
    outputs: Sequence[ExperimentOutputs],
    sources: Sequence[Source],
    statistics: Statistics,
    pairs: Sequence[tuple[str, str]],
    folder: Path,
    output: Path,
    *,
    incomplete: bool = False,
) -> None:
    with stamped(output) as kept:
        tables, predictions = gather_results(outputs, sources, statistics, pairs)
        if incomplete:
            tables["scores"]["incomplete"] = True
        for earlier in folder.glob("experiments/*/predictions.csv"):
            earlier.unlink()  # One of a renamed experiment would pass for a current result.
        for own in (own.experiment for own in outputs if not own.experiment.bundle):
            # Likewise a model that was trained under this name with other settings.
            shutil.rmtree(folder / "experiments" / own.name / "model", ignore_errors=True)
        for name, table in predictions.items():
            write_csv(table, folder / "experiments" / name / "predictions.csv")
        for name, file in _EXPORTS.items():
            write_csv(tables.get(name, _NOTHING_SCORED), folder / file)
        for name, table in tables.items():
            table.to_parquet(kept / f"{name}.parquet")

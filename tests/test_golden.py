"""Guards `plan.digests.REVISIONS`: a change to what a stage computes must raise its number.

Otherwise studies that already ran would keep their old results. After raising it, run this file
as a script to record the new values.
"""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.studies import plan_in, run_in_process

from neurocardiac.plan.digests import REVISIONS
from neurocardiac.windows.index import read_index

GOLDEN = Path(__file__).with_name("golden.json")
CALIBRATED = {
    "kind": "cross-task",
    "source": "nback",
    "target": "matb",
    "calibration": {"repeats": 1},
}
MODELS = {
    "forest": ({"kind": "forest", "trees": 10, "backend": "scikit-learn"}, "loso"),
    "logistic": ("logistic", CALIBRATED),
    "recommended": (
        {"kind": "recommended", "history_seconds": 20},
        {"kind": "loso", "alignment": "rest"},
    ),
    "probe": ("probe", {"kind": "k-fold", "folds": 2}),
    "cogadapt": ({"kind": "cogadapt", "epochs": 1}, "loso"),
}


def computed(folder):
    cohort = {"subjects": 3, "seconds": 25, "channels": 8, "hrv": {"context_seconds": 10}}
    config = {
        "study": "golden",
        "encoder": "untrained-small",
        "datasets": {"simulated": cohort, "simulated-ptb-xl": {"records": 10, "epochs": 1}},
        "experiments": {
            name: {"model": model, "protocol": protocol}
            for name, (model, protocol) in MODELS.items()
        },
        "statistics": {"permutations": 1, "bootstrap": 100, "describe": False},
    }
    plan = run_in_process(plan_in(folder, config), "gather")
    values = {
        job.names["group"]: np.nanmean(np.abs(read_index(job.output).values))
        for job in plan.stages.join_cohort.jobs
    }
    scores = pd.read_csv(plan.root / "scores.csv").query(
        "metric == 'brier' and aggregation == 'subjects'"
    )
    for row in scores.dropna(axis=1, how="all").fillna(0).itertuples():
        values |= {row.experiment: row.value, f"{row.experiment} null": row.null_mean}
        values |= {f"{row.experiment} chance": row.chance, f"{row.experiment} top": row.ci_high}
    return {name: float(value) for name, value in values.items()}


def test_results_change_only_with_a_revision(tmp_path):
    golden = json.loads(GOLDEN.read_text())
    assert golden["revisions"] == REVISIONS, "record the new values: see this file's docstring"
    assert computed(tmp_path) == pytest.approx(golden["values"], rel=0.01), "raise a revision"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record = {"revisions": REVISIONS, "values": computed(Path(scratch))}
    GOLDEN.write_text(json.dumps(record, indent=1) + "\n")

import shlex

import pandas as pd
import pytest
import yaml
from support.cluster import client, eventually, queued, started
from support.studies import make_study, run, small_config

GRID = {"config": "config/config.yaml", "experiment": "loso", "memory_gb": 1}


def sweep_study(folder, grid, holdout=("Subject02",)):
    config = small_config(experiments={"loso": {"model": "forest", "protocol": "loso"}})
    config["statistics"] |= {"holdout_subjects": list(holdout), "permutations": 0}
    (make_study(folder, config) / "trees.yaml").write_text(yaml.safe_dump({**GRID, "grid": grid}))
    return folder / "results/small/sweeps/trees"


def test_a_sweep_never_reads_the_held_out_subjects_and_only_they_are_scored(tmp_path):
    results = sweep_study(tmp_path, {"model.trees": [1, 30]})
    held_out = tmp_path / "data/eegmat/Subject02_1.edf"
    intact = held_out.read_bytes()
    held_out.write_bytes(b"unreadable")
    printed = run(tmp_path, "neurocardiac", "sweep", "trees.yaml", "--local")
    held_out.write_bytes(intact)

    table = pd.read_csv(results / "sweep.csv")
    assert (sorted(table["model.trees"]), set(table["n_subjects"])) == ([1, 30], {2})
    best = yaml.safe_load((results / "best.yaml").read_text())["experiments"]["loso"]["model"]
    assert best["trees"] == table["model.trees"][table["selection_score"].idxmax()]
    run(tmp_path, *shlex.split(printed.splitlines()[-1]), "--until", "gather")
    predictions = pd.read_csv(tmp_path / "results/small/experiments/loso/predictions.csv")
    assert set(predictions["subject"]) == {"Subject02"}


@pytest.mark.parametrize(
    ("grid", "holdout", "message"),
    [
        ({"model.trees": [1]}, (), "holdout_subjects"),
        ({"model.tres": [1]}, ("Subject02",), 'Did you mean "trees"'),
        ({"protocol.kind": ["as-published"]}, ("Subject02",), "leaks"),
    ],
)
def test_a_sweep_that_would_mislead_is_refused(tmp_path, grid, holdout, message):
    sweep_study(tmp_path, grid, holdout)
    assert message in run(
        tmp_path, "neurocardiac", "sweep", "trees.yaml", "--local", succeeds=False
    )


@pytest.mark.slow
@pytest.mark.xdist_group("slurm")
def test_a_sweep_runs_as_an_array_and_survives_its_time_limit(tmp_path, slurm):
    results = sweep_study(tmp_path, {"model.trees": [5, 10_000], "model.backend": ["scikit-learn"]})
    with started(tmp_path, "neurocardiac", "sweep", "trees.yaml") as sweep:
        eventually(lambda: list(results.glob("work/experiments/point-2/folds/.partial-*")))
        task = queued(tmp_path, "sweep-trees").split("_")[0] + "_1"
        client("scancel", "--signal=USR2", task)  # What Slurm sends as the limit nears.
    assert sweep.returncode == 0, (tmp_path / "console.log").read_text()
    assert "Requeued job" in (results / f"submitit/{task}_0_log.out").read_text()
    assert len(pd.read_csv(results / "sweep.csv")) == 2

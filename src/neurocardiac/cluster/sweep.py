"""Tries a grid of settings on the subjects who are not held out, and names the best."""

import subprocess
import sys
from collections.abc import Mapping
from functools import reduce
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from neurocardiac.atomic import written_whole
from neurocardiac.cluster.array import run_tasks
from neurocardiac.cluster.site import PROFILE, uses_slurm
from neurocardiac.config.files import merged
from neurocardiac.config.sweep import Sweep
from neurocardiac.config.validation import validate
from neurocardiac.errors import InputError
from neurocardiac.evaluation.results import gather_results
from neurocardiac.plan.study import Plan
from neurocardiac.report.spreadsheets import write_csv
from neurocardiac.study_folder import SNAKEFILE

MOST_POINTS = 1000
_NOT_WHILE_TUNING = {"permutations": 0, "ablation": False, "bundle": False, "shap_windows": 0}


def run_sweep(name: str, sweep: Sweep, config: Mapping[str, Any], *, local: bool) -> Path:
    """Write the table and the config fragment, and return their folder."""
    study = validate(config)
    holdout = study.statistics.holdout_subjects
    points = _points(sweep, config)
    tuning = _tuning_config(config, points)
    folder = study.results / study.study / "sweeps" / name
    tuning |= {"results": str(folder.parent), "study": name}
    plan = Plan(validate(tuning))
    _check_selection(plan)

    slurm = not local and uses_slurm()
    _prepare(plan, tuning, slurm)
    run_tasks(plan, sweep, slurm)
    outputs = [own for own in plan.outputs if own.experiment.name in points]
    scores = gather_results(outputs, [], plan.study.statistics, [])[0]["scores"]
    scores = scores[
        (scores["metric"] == "balanced_accuracy") & (scores["aggregation"] == "subjects")
    ]
    table = pd.DataFrame(
        [{key: str(value) for key, value in own.items()} for own in _combinations(sweep)],
        list(points),
    )
    table = table.join(scores.set_index("experiment")[["value", "n_subjects", "independence"]])
    table = table.rename(columns={"value": "selection_score"}).sort_values(
        "selection_score", ascending=False, kind="stable"
    )
    write_csv(table, folder / "sweep.csv")

    best = {
        "experiments": {sweep.experiment: points[table.index[0]]},
        "statistics": {"holdout_subjects": list(holdout)},
    }
    with written_whole(folder / "best.yaml") as draft:
        header = "# Chosen on all other subjects, so only these may be scored.\n"
        draft.write_text(header + yaml.safe_dump(best, sort_keys=False), encoding="utf-8")
    return folder


def _combinations(sweep: Sweep) -> list[dict[str, Any]]:
    if (count := prod(map(len, sweep.grid.values()))) > MOST_POINTS:
        raise InputError(f"grid: it has {count:,} points, and the limit is {MOST_POINTS}. Thin it.")
    return [dict(zip(sweep.grid, values, strict=True)) for values in product(*sweep.grid.values())]


def _points(sweep: Sweep, config: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """The experiment's settings at each point of the grid."""
    if (base := config["experiments"].get(sweep.experiment)) is None:
        raise InputError(f'experiment: {sweep.config} has no experiment "{sweep.experiment}".')
    base = {
        **base,
        **{key: {"kind": base[key]} for key in ("model", "protocol") if isinstance(base[key], str)},
    }
    points = {}
    for number, values in enumerate(_combinations(sweep), start=1):
        changes = (
            reduce(lambda inner, key: {key: inner}, path.split(".")[::-1], value)
            for path, value in values.items()
        )
        points[f"point-{number}"] = reduce(merged, changes, base)
    return points


def _tuning_config(config: Mapping[str, Any], points: Mapping[str, Any]) -> dict[str, Any]:
    """The study without its held-out subjects: they are excluded, so no job opens their files."""
    study = validate(config)
    if not (holdout := study.statistics.holdout_subjects):
        raise InputError(
            "A setting chosen on the subjects who are then scored flatters the score. Lock some "
            "away under `statistics.holdout_subjects` first."
        )
    Plan(study)  # Refuses a misspelt subject, whom the sweep would otherwise read.
    excluded = {name: {"exclude": [*own.exclude, *holdout]} for name, own in study.cohorts.items()}
    changes = {
        "datasets": excluded,
        "statistics": {"holdout_subjects": [], "compare": [], "describe": False},
    }
    experiments = {name: {**point, **_NOT_WHILE_TUNING} for name, point in points.items()}
    return merged(config, changes) | {"experiments": experiments}


def _check_selection(plan: Plan) -> None:
    if any(experiment.protocol.leaks_by_design for experiment in plan.experiments.values()):
        raise InputError(
            "An as-published split leaks, so it would choose what overfits. Use another."
        )


def _prepare(plan: Plan, tuning: Mapping[str, Any], slurm: bool) -> None:
    """Have Snakemake make the features and audit the folds, which all points share."""
    file = plan.root / "study.yaml"
    with written_whole(file) as draft:
        draft.write_text(yaml.safe_dump(dict(tuning), sort_keys=False), encoding="utf-8")
    folds = [job for own in plan.plans.values() for job in own.folds.values()]
    needed = {
        str(path)
        for job in folds
        for key, paths in job.inputs.items()
        if key != "earlier"
        for path in paths
    }
    executor = ["--profile", str(PROFILE)] if slurm else ["--cores", "all"]
    options = [
        "--snakefile",
        str(SNAKEFILE),
        "--configfile",
        str(file),
        *executor,
        "--quiet",
        "rules",
    ]
    if subprocess.run(
        [sys.executable, "-m", "snakemake", *options, "--", *sorted(needed)]
    ).returncode:
        raise InputError("The sweep's features could not be made. The cause is printed above.")

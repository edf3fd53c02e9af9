"""Runs a paper's study at its true size on simulated data, as far as is affordable.

    python benchmarks/true_size.py cog-bci|clare FOLDER

Features, cohorts and audits run in full. For COG-BCI one fold job of each experiment and one
permutation of it are then timed, and scaled up to the study. It needs 25 GB in FOLDER.
"""

import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import yaml

from neurocardiac.config.files import read_yaml
from neurocardiac.config.validation import validate
from neurocardiac.evaluation.fitting import Fitter
from neurocardiac.evaluation.null import null_scores
from neurocardiac.models.interface import Context
from neurocardiac.plan.job_log import cost_file
from neurocardiac.plan.study import Plan
from neurocardiac.study_folder import make_study_folder
from neurocardiac.windows.selection import select_windows

COHORTS = {
    "cog-bci": {
        "reader": "simulated",
        "subjects": 29,
        "sessions": 3,
        "seconds": 300,
        "channels": 63,
        "sfreq": 500,
    },
    "clare": {"reader": "simulated-clare", "subjects": 20, "sessions": 4, "seconds": 540},
}


def simulated(name, folder):
    if not (folder / "Snakefile").exists():
        make_study_folder(folder)
    config = read_yaml(folder / "config" / f"{name}.yaml")
    kept = {
        key: own for key, own in config["datasets"][name].items() if key not in ("path", "exclude")
    }
    config["datasets"] = {name: kept | COHORTS[name], "ptb-xl": {"reader": "simulated-ptb-xl"}}
    config["experiments"].pop("probe-loso", None)
    config |= {"results": str(folder / "results"), "statistics": {}}
    (folder / "config/config.yaml").write_text(yaml.safe_dump(config))
    return Plan(validate(config))


def run(folder, jobs):
    targets = [job.output for job in jobs]
    subprocess.run(
        [sys.executable, "-m", "snakemake", "-c", "all", "--", *targets],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    measured = (pd.read_csv(cost_file(job.log), sep="\t") for job in jobs)
    return pd.concat(measured)


def main(name, folder):
    plan = simulated(name, folder)
    stages = plan.stages
    for stage in (
        stages.simulate_subject,
        stages.extract_features,
        stages.join_cohort,
        stages.audit_design,
    ):
        cost = run(folder, stage.jobs)
        print(
            f"{stage.rule}: {cost['s'].sum():.0f} s in all, {cost['max_rss'].max():.0f} MB",
            flush=True,
        )
    for own in plan.plans.values() if name == "cog-bci" else ():
        fold, job = next(iter(own.folds.items()))
        cost = run(folder, [job]).iloc[0]
        windows, features = select_windows(own.experiment, job.arguments["sources"])
        fitter = Fitter(own.experiment, features)
        fitter.build(own.experiment.model, Context(0, 3, ()))  # Imports the backend.
        began = time.perf_counter()
        null_scores(fitter, windows, [fold], range(1))
        null = (time.perf_counter() - began) * own.experiment.permutations
        hours = [seconds * len(own.folds) / 3600 for seconds in (cost["s"], null)]
        print(
            f"{own.experiment.name}: {cost['s']:.0f} s and {cost['max_rss']:.0f} MB a fold; "
            f"core-hours: {hours[0]:.2f} folds, {hours[1]:.2f} null",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]).resolve())

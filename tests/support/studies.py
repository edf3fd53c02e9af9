"""Small studies on disk, and two ways to run them: through Snakemake, or job by job in-process."""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import edfio
import numpy as np
import yaml

from neurocardiac.config.validation import validate
from neurocardiac.datasets.simulation.brain import simulate_eeg
from neurocardiac.datasets.simulation.heart import beat_times, electrode_potentials
from neurocardiac.datasets.simulation.offsets import Offsets
from neurocardiac.plan.study import Plan
from neurocardiac.study_folder import make_study_folder

ROOT = Path(__file__).parents[2]
SITES = ("Fz", "F3", "F4", "Pz", "P3", "P4")


def write_eegmat_file(path, load=0.0, seconds=42, sfreq=250, sites=SITES, heart=True):
    """A simulated recording in EEGMAT's form."""
    offsets = Offsets(0, path.stem.split("_")[0], "1", path.stem, 1.0)
    samples = seconds * sfreq
    eeg = simulate_eeg(sites, samples, sfreq, load, offsets)
    beats = beat_times(seconds, np.array([load]), offsets) if heart else np.array([-9.0])
    potentials = electrode_potentials(beats, samples, sfreq, offsets)
    signals = [
        edfio.EdfSignal(own, sfreq, label=f"EEG {site}", physical_dimension="uV")
        for site, own in zip(sites, eeg, strict=True)
    ]
    ecg = potentials["LL"] - potentials["RA"]
    signals.append(edfio.EdfSignal(ecg, sfreq, label="ECG ECG", physical_dimension="mV"))
    path.parent.mkdir(parents=True, exist_ok=True)
    edfio.Edf(signals).write(path)
    return path


def write_eegmat(folder, subjects, **keys):
    for subject in subjects:
        for number, load in ((1, -1.0), (2, 1.0)):
            write_eegmat_file(folder / f"Subject{subject:02}_{number}.edf", load, **keys)


def small_config(**changes):
    return {
        "study": "small",
        "datasets": {"eegmat": {"path": "eegmat", "hrv": None}},
        "experiments": {"loso": {"model": {"kind": "forest", "trees": 10}, "protocol": "loso"}},
        "statistics": {"permutations": 2, "bootstrap": 100, "describe": False},
    } | changes


def make_study(folder, config=None, subjects=range(3)):
    make_study_folder(folder)
    write_eegmat(folder / "data" / "eegmat", subjects)
    write_config(folder, config or small_config())
    return folder


def write_config(folder, config, name="config.yaml"):
    (folder / "config" / name).write_text(yaml.safe_dump(config, sort_keys=False))


def command(*words):
    return [str(Path(sys.executable).with_name(words[0])), *map(str, words[1:])]


def run(folder, *words, succeeds=True, **keys):
    """Everything that the command printed."""
    keys = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, **keys}
    done = subprocess.run(command(*words), cwd=folder, timeout=900, **keys)
    assert (done.returncode == 0) == succeeds, done.stdout[-4000:]
    return done.stdout


def would_run(folder, *options):
    """The jobs of a dry run, counted by rule."""
    rules = re.findall(r"^(?:local)?rule (\w+):$", run(folder, "snakemake", "-n", *options), re.M)
    return Counter(rule for rule in rules if rule != "all")


def plan_in(folder, config):
    return Plan(validate({**config, "data": folder / "data", "results": folder / "results"}))


def run_in_process(plan, until=None):
    """Call each job's function in turn, which spares the seconds that a process takes to start."""
    makers = {job.output: job for job in plan.stages.jobs}

    def make(job):
        if not job.output.exists():
            for path in (path for paths in job.inputs.values() for path in paths if path in makers):
                make(makers[path])
            job.run()

    for job in getattr(plan.stages, until).jobs if until else plan.stages.jobs[::-1]:
        if job.rule in ("report", "bundle"):
            make(plan.gather)
        make(job)
    return plan


def scores_of(plan, metric="balanced_accuracy"):
    import pandas as pd

    scores = pd.read_csv(plan.root / "scores.csv")
    chosen = (scores["metric"] == metric) & (scores["aggregation"] == "subjects")
    return scores[chosen].set_index("experiment")

"""Reading recordings and extracting their features, through each interface."""

import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

import numpy as np
import yaml
from harness import Contest, case, command

from neurocardiac.config.datasets import Simulated
from neurocardiac.config.validation import validate
from neurocardiac.datasets.cog_bci import recording_of
from neurocardiac.datasets.simulation.cog_bci import write_recording
from neurocardiac.plan.study import Plan
from neurocardiac.study_folder import make_study_folder

RECIPE = Path(__file__).with_name("usual_recipe.py")
MINUTES = {"10 min": 10, "100 min": 100}


def write(folder, minutes, seed, subject="sub-01", stem="MATBeasy"):
    """63 EEG channels and an ECG at 500 Hz, in COG-BCI's form."""
    settings = Simulated(reader="simulated", seconds=60 * minutes, channels=63, sfreq=500)
    recording = recording_of(subject, "ses-S1", stem, (f"data/{subject}/ses-S1/eeg/{stem}.set",))
    write_recording(recording, settings, int(seed), Path(folder))
    return Path(folder, recording.files[0])


def written_apart(folder, minutes, seed):
    """By another process, since a command's peak memory starts from that of its parent."""
    subprocess.run([sys.executable, __file__, folder, str(minutes), str(seed)], check=True)
    return next(folder.rglob("*.set"))


def script_for(path, folder, minutes):
    """On the long input the peer would only repeat its time in Python."""
    return command(folder, "python", RECIPE, "features", path) if minutes == 10 else None


def study_of(folder, experiments, **dataset):
    make_study_folder(folder)
    config = {
        "study": "s",
        "datasets": {"cog-bci": {"path": ".", **dataset}},
        "experiments": experiments,
    }
    config["statistics"] = {"permutations": 0, "describe": False}
    (folder / "config/config.yaml").write_text(yaml.safe_dump(config))
    return Plan(validate({**config, "data": folder / "data", "results": folder / "results"}))


@case("Features of 64 channels, Python", "MNE and NeuroKit", MINUTES)
def features_in_python(minutes, folder, seed):
    from neurocardiac import extract_features

    path = written_apart(folder, minutes, seed)
    return Contest(
        lambda: extract_features(path),
        lambda: import_module("usual_recipe").features(path),
        rounds=3 if minutes == 10 else 1,
    )


@case("Features of 64 channels, Python", "the same, with HRV only once", MINUTES)
def features_against_less_work(minutes, folder, seed):
    from neurocardiac import extract_features

    path = written_apart(folder, minutes, seed)
    return Contest(
        lambda: extract_features(path),
        lambda: import_module("usual_recipe").features(path, hrv_once=True),
        rounds=4 if minutes == 10 else 2,
    )


@case("Features of 64 channels as EDF, Python", "MNE and NeuroKit", {"10 min": 10})
def features_of_edf(minutes, folder, seed):
    import mne

    from neurocardiac import extract_features

    raw = mne.io.read_raw(written_apart(folder, minutes, seed), preload=True, verbose="error")
    raw.export(path := folder / "a.edf", physical_range="channelwise", verbose="error")
    del raw
    return Contest(
        lambda: extract_features(path), lambda: import_module("usual_recipe").features(path)
    )


@case("Features, command", "the same as a script", MINUTES)
def features_command(minutes, folder, seed):
    path = written_apart(folder, minutes, seed)
    ours = command(folder, "neurocardiac", "features", path, "-o", "out.csv")
    return Contest(ours, script_for(path, folder, minutes), rounds=1)


@case("Features, Snakemake's two jobs", "the same as a script", MINUTES)
def features_rule(minutes, folder, seed):
    path = written_apart(folder, minutes, seed)
    write(folder, 0.2, seed, "sub-02", "MATBdiff")
    plan = study_of(folder, {"e": {"model": "forest", "protocol": "loso"}})
    stores = [job.output.relative_to(folder) for job in plan.stages.extract_features.jobs]
    ours = command(folder, "snakemake", "-c1", *(own for own in stores if "sub-01" in own.parts))
    return Contest(ours, script_for(path, folder, minutes), rounds=1)


def trained(folder, seed):
    for subject in ("sub-01", "sub-02"):
        for stem in ("MATBeasy", "MATBdiff"):
            write(folder, 2.5, seed, subject, stem)
    plan = study_of(folder, {"e": {"model": "recommended", "protocol": "loso", "bundle": True}})
    subprocess.run(
        [sys.executable, "-m", "snakemake", "-c1", "results/s/experiments/e/model"],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    return plan.bundle_folders[0]


@case("Live window to probability, 99th percentile", "", {"64 channels": 20})
def live_latency(minutes, folder, seed):
    import mne

    from neurocardiac import load_model
    from neurocardiac.datasets.signal_file import Channel
    from neurocardiac.deploy.buffer import Buffer
    from neurocardiac.deploy.live import LiveDecoder, seconds_to_hold

    model = load_model(trained(folder, seed))
    raw = mne.io.read_raw(write(folder / "new", minutes, seed + 1), verbose="error")

    def replay():
        buffer = Buffer(
            "live", list(map(Channel, raw.ch_names)), 500, seconds_to_hold(model), model.settings
        )
        decoder, seconds = LiveDecoder(model, [buffer]), []
        for first in range(0, raw.n_times, 500):
            buffer.push(
                raw.get_data(start=first, stop=first + 500), np.arange(first, first + 500) / 500
            )
            began = time.perf_counter()
            seconds += [time.perf_counter() - began for _ in decoder.estimates()]
        return np.quantile(seconds, 0.99)

    return Contest(replay, rounds=2, self_timed=True)


@case("Predict, command", "the peer's features alone", {"10 min": 10})
def predict_command(minutes, folder, seed):
    path = written_apart(new := folder / "new", minutes, seed + 1)
    ours = command(
        folder, "neurocardiac", "predict", trained(folder, seed), path, "-o", new / "out.csv"
    )
    return Contest(ours, command(folder, "python", RECIPE, "features", path), rounds=1)


if __name__ == "__main__":
    write(sys.argv[1], float(sys.argv[2]), sys.argv[3])

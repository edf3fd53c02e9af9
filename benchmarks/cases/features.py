"""Band power, beats and HRV, through each interface."""

from functools import partial
from pathlib import Path

import numpy as np
from cases.reading import FORMATS, MINUTES
from harness import Contest, case, command
from recordings import SFREQ, write_cog_bci, write_tiled
from study_folders import FOREST, snakemake, write_study

RECIPE = Path(__file__).parents[1] / "usual_recipe.py"


def recipe_script(folder, path):
    return command(folder, "python", RECIPE, "features", path)


@case("Features of 64 channels", "Python", "MNE and NeuroKit", MINUTES)
def features_in_python(minutes, folder, seed, **options):
    from neurocardiac import extract_features

    def peer():
        from usual_recipe import features

        features(path, **options)

    path = write_cog_bci(folder, minutes, seed)
    extract_features(write_cog_bci(folder / "first", 0.2, seed))  # Loads the libraries.
    return Contest(partial(extract_features, path), peer, rounds=3 if minutes == 10 else 1)


case("Features of 64 channels", "Python", "MNE and NeuroKit, with HRV only once", {"10 min": 10})(
    partial(features_in_python, hrv_once=True)
)


@case("Features of 64 channels", "command", "MNE and NeuroKit, as a script", MINUTES)
def features_command(minutes, folder, seed):
    path = write_cog_bci(folder, minutes, seed)
    ours = command(folder, "neurocardiac", "features", path, "-o", "out.csv")
    return Contest(ours, recipe_script(folder, path), rounds=1)


@case(
    "Features of 64 channels",
    "rule",
    "MNE and NeuroKit, as a script",
    {"1 subject": 1, "10 subjects": 10},
)
def features_rule(subjects, folder, seed):
    """Each subject has two recordings of five minutes."""
    paths = [
        write_cog_bci(folder, 5, seed, f"sub-{subject:02}", stem)
        for subject in range(max(subjects, 2))
        for stem in ("MATBeasy", "MATBdiff")
    ]
    jobs = write_study(folder, {"cog-bci": {"path": "."}}, FOREST).stages.extract_features.jobs
    ours = snakemake(folder, [job for job in jobs if int(job.names["subject"][4:]) < subjects])
    peer = command(folder, "python", RECIPE, "features", *paths[: 2 * subjects])
    return Contest(ours, peer, rounds=1)


def ten_hours(suffix, minutes, folder, seed):
    path = write_tiled(folder / f"a_raw.{suffix}", minutes, seed)
    return Contest(command(folder, "neurocardiac", "features", path, "-o", "out.csv"), rounds=1)


for name, (suffix, *_) in FORMATS.items():
    if name != "XDF":  # which is read whole
        case(f"Long recording, {name}", "command", "", {"10 h": 600})(partial(ten_hours, suffix))


@case("Heartbeats", "Python", "sleepecg", {"1 h": 60, "10 h": 600})
def heartbeats(minutes, folder, seed):
    import mne
    from sleepecg import detect_heartbeats

    from neurocardiac import detect_beats

    raw = mne.io.read_raw(write_cog_bci(folder, 2, seed), verbose="error")
    ecg = np.tile(raw.get_data([n for n in raw.ch_names if "ECG" in n])[0], minutes // 2)
    return Contest(partial(detect_beats, ecg, SFREQ), partial(detect_heartbeats, ecg, SFREQ))

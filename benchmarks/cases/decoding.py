"""A trained model on a new recording and on a live stream."""

import time

import numpy as np
from cases.features import recipe_script
from cases.reading import MINUTES
from harness import Contest, Cost, case, command
from recordings import SFREQ, write_cog_bci
from study_folders import write_study


def trained_bundle(folder, seed):
    for subject in ("sub-01", "sub-02"):
        for stem in ("MATBeasy", "MATBdiff"):
            write_cog_bci(folder, 2.5, seed, subject, stem)
    experiments = {"e": {"model": "recommended", "protocol": "loso", "bundle": True}}
    statistics = {"permutations": 0, "describe": False}
    plan = write_study(folder, {"cog-bci": {"path": "."}}, experiments, statistics=statistics)
    command(folder, "snakemake", "-c1", plan.bundle.output)()
    return plan.bundle_folders[0]


@case("Predict", "Python", "MNE and NeuroKit's features alone", MINUTES)
def predict_in_python(minutes, folder, seed):
    from neurocardiac import load_model

    def peer():
        from usual_recipe import features

        features(path)

    model = load_model(trained_bundle(folder, seed))
    path = write_cog_bci(folder / "new", minutes, seed + 1)
    return Contest(lambda: model.predict(path), peer if minutes == 10 else None, rounds=2)


@case("Predict", "command", "those features, as a script", MINUTES)
def predict_command(minutes, folder, seed):
    bundle, path = trained_bundle(folder, seed), write_cog_bci(folder / "new", minutes, seed + 1)
    ours = command(folder, "neurocardiac", "predict", bundle, path, "-o", "out.csv")
    return Contest(ours, recipe_script(folder, path) if minutes == 10 else None, rounds=1)


@case(
    "Live window to probability, 99th percentile",
    "Python",
    "MNE and NeuroKit on one window, best of 20",
    {"3 min": 3, "30 min": 30},
)
def live_latency(minutes, folder, seed):
    import mne

    from neurocardiac import load_model
    from neurocardiac.datasets.signal_file import Channel
    from neurocardiac.deploy.buffer import Buffer
    from neurocardiac.deploy.live import LiveDecoder, seconds_to_hold

    model = load_model(trained_bundle(folder, seed))
    raw = mne.io.read_raw(write_cog_bci(folder / "new", minutes, seed + 1), verbose="error")

    def replay():
        channels = list(map(Channel, raw.ch_names))
        buffer = Buffer("live", channels, SFREQ, seconds_to_hold(model), model.settings)
        decoder, seconds = LiveDecoder(model, [buffer]), []
        for first in range(0, raw.n_times, SFREQ):
            stamps = np.arange(first, first + SFREQ) / SFREQ
            buffer.push(raw.get_data(start=first, stop=first + SFREQ), stamps)
            began = time.perf_counter()
            seconds += [time.perf_counter() - began for _ in decoder.estimates()]
        return Cost(np.quantile(seconds, 0.99))

    def peer():
        from timeit import repeat

        from usual_recipe import newest_window

        held = raw.get_data(stop=120 * SFREQ)
        return Cost(min(repeat(lambda: newest_window(held, SFREQ), number=1, repeat=20)))

    return Contest(replay, peer, rounds=2)

"""The peer: the same work as a careful user would script it, on MNE, NeuroKit and scikit-learn.

python benchmarks/usual_recipe.py features FILE ...
python benchmarks/usual_recipe.py umap COHORT_INDEX
python benchmarks/usual_recipe.py study EEGMAT_FOLDER PERMUTATIONS
"""

import sys
import warnings
from pathlib import Path

import mne
import neurokit2 as nk
import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

BANDS = [(0.5, 4), (4, 8), (8, 13), (13, 30), (30, 45)]
mne.set_log_level("error")
warnings.simplefilter("ignore")


def band_powers(density, hertz):
    return [density[..., (low <= hertz) & (hertz < high)].sum(axis=-1) for low, high in BANDS]


def newest_window(held, sfreq):
    """The features of a live buffer's last window. `held` is (channels, samples), the ECG last."""
    size = round(2.5 * sfreq)
    eeg = mne.filter.filter_data(held[:-1, -12 * sfreq :], sfreq, 0.5, 45)[:, -2 * size :]
    spectrum = mne.time_frequency.psd_array_welch(
        eeg, sfreq, 0.5, 45, size, size // 2, window="hann"
    )
    _, peaks = nk.ecg_peaks(nk.ecg_clean(held[-1], sampling_rate=sfreq), sampling_rate=sfreq)
    return band_powers(*spectrum), nk.hrv_time(peaks, sampling_rate=sfreq)


def features(path, context=120, padding=0, hrv_once=False):
    """Each window's end in seconds, and its band powers followed by heart rate, SDNN and RMSSD.

    With `hrv_once` it does less than we do: HRV for the last window alone.
    """
    raw = mne.io.read_raw(path, preload=True)
    sfreq = raw.info["sfreq"]
    if padding:
        raw.crop(tmax=raw.times[-1] - padding)
    (lead,) = (name for name in raw.ch_names if "ECG" in name)
    ecg = nk.ecg_clean(raw.get_data(lead)[0], sampling_rate=sfreq)
    raw.drop_channels([lead, "EEG A2-A1"], on_missing="ignore").filter(0.5, 45)
    epochs = mne.make_fixed_length_epochs(raw, 5, overlap=2.5, reject_by_annotation=False)
    size = round(2.5 * sfreq)
    spectrum = epochs.compute_psd("welch", 0.5, 45, n_fft=size, n_overlap=size // 2, window="hann")
    density, hertz = spectrum.get_data(return_freqs=True)

    stops = epochs.events[:, 0] / sfreq + 5
    peaks = np.asarray(nk.ecg_peaks(ecg, sampling_rate=sfreq)[1]["ECG_R_Peaks"])
    hrv = np.full((len(stops), 3), np.nan)
    for row, stop in enumerate(stops):
        own = peaks[((stop - context) * sfreq <= peaks) & (peaks < stop * sfreq)]
        if stop >= (stops[-1] if hrv_once else context) and len(own) > 4:
            time = nk.hrv_time(own, sampling_rate=sfreq).iloc[0]
            hrv[row] = 60_000 / time["HRV_MeanNN"], time["HRV_SDNN"], time["HRV_RMSSD"]
    return stops, np.hstack([*band_powers(density, hertz), hrv])


def forest(X, y, jobs=1, trees=100):
    select = SelectKBest(k=min(300, X.shape[1]))
    return make_pipeline(StandardScaler(), select, RandomForestClassifier(trees, n_jobs=jobs)).fit(
        X, y
    )


def leave_one_subject_out(X, y, subjects, scored):
    complete, scores = np.isfinite(X).all(axis=1), []
    for subject in np.unique(subjects):
        train, test = subjects != subject, (subjects == subject) & scored
        predicted = np.empty(len(y), int)
        routes = (complete, train & complete, X), (~complete, train, X[:, :-3])
        for rows, fitted_on, columns in routes:
            if (test & rows).any():
                model = forest(columns[fitted_on], y[fitted_on], jobs=-1)
                predicted[test & rows] = model.predict(columns[test & rows])
        scores.append(balanced_accuracy_score(y[test], predicted[test]))
    return np.array(scores)


def study(folder, permutations):
    parts = []
    for path in sorted(Path(folder).glob("*.edf")):
        stops, values = features(path, context=10, padding=2)
        ids = np.broadcast_to([int(path.stem[7:9]), int(path.stem[-1]) - 1], (len(stops), 2))
        parts.append(np.column_stack([ids, stops, values])[stops >= 10])
    table, rng = np.vstack(parts), np.random.default_rng(0)
    (subjects, y), X, scored = table[:, :2].T.astype(int), table[:, 3:], table[:, 2] % 5 == 0
    scores = leave_one_subject_out(X, y, subjects, scored)
    interval = np.quantile(rng.choice(scores, (10_000, len(scores))).mean(axis=1), [0.025, 0.975])
    swaps = rng.integers(2, size=(int(permutations), subjects.max() + 1))
    null = [leave_one_subject_out(X, y ^ swap[subjects], subjects, scored).mean() for swap in swaps]
    Path("score.txt").write_text(
        f"{scores.mean():.3f} {interval.round(3)}, null {np.mean(null):.3f}"
    )


def embedding(index):
    """UMAP of as many windows as the report shows: those that do not overlap, up to 2,000."""
    import pandas as pd
    from umap import UMAP

    powers = pd.read_parquet(index).query("scored").filter(like="value ").dropna()
    UMAP(random_state=0).fit_transform(StandardScaler().fit_transform(np.log(powers[:2000])))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["features", *paths]:
            for path in paths:
                features(path)
        case ["umap", index]:
            embedding(index)
        case ["study", folder, permutations]:
            study(folder, permutations)

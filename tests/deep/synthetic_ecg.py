"""Small cohorts of three-lead ECG, in which class 1 may beat faster."""

import numpy as np

from neurocardiac.models.deep.recipes import WINDOW_SAMPLES
from neurocardiac.signals.leads import DOWER, lead_indices, zscore_windows

LEADS = ("I", "II", "V1")

# P, Q, R, S and T: delay after the R peak (s), width (s), and heart vector (mV).
DELAYS = np.array([-0.16, -0.025, 0.0, 0.028, 0.24])
WIDTHS = np.array([0.025, 0.008, 0.011, 0.010, 0.045])
VECTORS = np.array(
    [[0.08, 0.1, 0], [-0.1, 0, -0.15], [1.1, 0.8, 0.4], [-0.2, -0.2, 0.4], [0.3, 0.2, -0.15]]
)


def twelve_leads(rng, vectors, beats_per_minute):
    """(12, 2500) in volts."""
    period = 60 / beats_per_minute
    time = np.arange(WINDOW_SAMPLES) / 500 + rng.uniform(0, period)
    lag = (time - DELAYS[:, None] + period / 2) % period - period / 2
    waves = np.exp(-0.5 * (lag / WIDTHS[:, None]) ** 2)
    return 1e-3 * (DOWER @ vectors.T @ waves + rng.normal(0, 0.01, (12, WINDOW_SAMPLES)))


def cohort(seed, n_subjects, windows_per_class=4, effect_bpm=30.0):
    """Z-scored windows and labels of people who each have their own rate and wave shapes."""
    rng = np.random.default_rng(seed)
    labels = np.tile([0, 1], (n_subjects, windows_per_class))
    windows = []
    for own_labels in labels:
        resting = rng.normal(68, 4)
        vectors = VECTORS * rng.normal(1, 0.1, VECTORS.shape)
        for label in own_labels:
            windows.append(twelve_leads(rng, vectors, rng.normal(resting + effect_bpm * label, 2)))
    return zscore_windows(np.stack(windows)[:, lead_indices(LEADS)]), labels.ravel()

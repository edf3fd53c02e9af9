import mne
import numpy as np
import pytest
from scipy import signal

from neurocardiac import extract_features
from neurocardiac.config.features import BandPower
from neurocardiac.datasets.recording import Segment, Stream
from neurocardiac.windows import bandpower
from neurocardiac.windows.measures import Fault

SETTINGS = BandPower()


def reference(volts, sfreq, starts, seconds=5.0):
    """The usual recipe, in float64: MNE's filter, then SciPy's Welch for each window."""
    filtered = mne.filter.filter_data(volts, sfreq, 0.5, 45, verbose="error") * 1e6
    length = round(seconds * sfreq)
    windows = np.stack([filtered[:, round(start * sfreq) :][:, :length] for start in starts])
    frequencies, density = signal.welch(windows, sfreq, nperseg=length // 2)
    step, frequencies = frequencies[1], frequencies.round(9)
    bands = [(low <= frequencies) & (frequencies < high) for low, high in SETTINGS.bands.values()]
    power = np.stack([density[..., band].sum(axis=-1) * step for band in bands], axis=-1)
    return power.reshape(len(starts), -1)


def noisy_eeg(seconds, sfreq):
    """With what float32 finds hard: offsets of 30 mV, drift and mains."""
    rng, time = np.random.default_rng(0), np.arange(round(seconds * sfreq)) / sfreq
    brown = signal.lfilter([1], [1, -0.95], rng.standard_normal((3, len(time))))
    return 3e-6 * brown + [[0.03], [-0.02], [0]] + 5e-6 * time + 1e-4 * np.sin(100 * np.pi * time)


def stream_of(volts, sfreq, segments=None):
    segments = segments or (Segment(0.0, 0, volts.shape[1]),)
    return Stream(
        ("Fz", "Cz", "Pz"), sfreq, segments, lambda first, stop: volts[:, first:stop].copy()
    )


@pytest.mark.parametrize("sfreq", [128, 250, 500, 512])
@pytest.mark.parametrize("chunk_samples", [1, 4097, 2**15, 10**8])
def test_agrees_with_mne_and_scipy_at_any_chunk_size(sfreq, chunk_samples):
    volts, starts = noisy_eeg(70, sfreq), np.arange(0, 65.1, 2.5)
    measures = bandpower.measure(stream_of(volts, sfreq), starts, 5.0, SETTINGS, chunk_samples)
    np.testing.assert_allclose(measures.values, reference(volts, sfreq, starts), rtol=1e-4)


def test_agrees_with_mne_and_scipy_on_a_real_recording(real_data):
    path = real_data / "eegmat" / "Subject00_2.edf"
    table = extract_features(path, hrv=None)
    volts = mne.io.read_raw(path, verbose="error").get_data()[:19]
    expected = reference(volts, 500, table["start"].values)
    np.testing.assert_allclose(table["value"].values, expected, rtol=1e-4)


def test_nothing_is_filtered_or_windowed_across_a_boundary():
    volts = noisy_eeg(40, 250)
    volts[:, 5000:] += 0.01
    segments = Segment(0.0, 0, 5000), Segment(20.0, 5000, 10_000)
    starts = np.arange(0, 35.1, 2.5)
    measures = bandpower.measure(stream_of(volts, 250, segments), starts, 5.0, SETTINGS)
    assert list(starts[measures.faults == Fault.GAP]) == [17.5]
    expected = reference(volts[:, 5000:], 250, starts[8:] - 20)
    np.testing.assert_allclose(measures.values[8:], expected, rtol=1e-4)


@pytest.mark.parametrize("damage", [np.nan, 5e-4])
def test_a_window_reads_its_support_and_nothing_else(damage):
    volts, starts = noisy_eeg(60, 250), np.arange(0, 55.1, 2.5)
    before = bandpower.measure(stream_of(volts, 250), starts, 5.0, SETTINGS)
    volts[1, 7500:7510] += damage
    after = bandpower.measure(stream_of(volts, 250), starts, 5.0, SETTINGS)
    reads_it = (before.support[:, 0] <= 30.04) & (before.support[:, 1] > 30)
    unchanged = np.isclose(after.values, before.values, rtol=1e-4).all(axis=1)
    assert unchanged[~reads_it].all()
    assert not unchanged[(starts > 25) & (starts < 30)].any()

"""Cleaning against MNE, and its promise to read nothing outside a window's support."""

from dataclasses import replace

import mne
import numpy as np
import pytest
from lab.recordings import SITES, made, write

from neurocardiac import extract_features
from neurocardiac.config.features import BandPower
from neurocardiac.config.validation import validate
from neurocardiac.datasets.recording import Segment, Stream
from neurocardiac.errors import InputError
from neurocardiac.windows.bandpower import measure
from neurocardiac.windows.measures import Fault, Flag

EEG = made(30).only(*SITES)
STARTS = np.arange(0, 25.1, 2.5)
TIMES = np.arange(7500) / 250
BLINKS = 200 * np.exp(-0.5 * (((TIMES % 2) - 1) / 0.1) ** 2)


def measured(own, chunk_samples=2**15, **settings):
    """From an array in memory, as from a live buffer."""
    volts = own.microvolts * 1e-6
    volts.flags.writeable = False
    stream = Stream(own.names, own.sfreq, (Segment(0, 0, 7500),), lambda a, b: volts[:, a:b])
    return measure(stream, STARTS, 5.0, BandPower(**settings), chunk_samples=chunk_samples)


def as_made(raw):
    return replace(EEG, names=tuple(raw.ch_names), microvolts=raw.get_data() * 1e6)


def altered(row, values, span=slice(None)):
    microvolts = EEG.microvolts.copy()
    microvolts[row, span] = values
    return replace(EEG, microvolts=microvolts)


@pytest.mark.parametrize("reference", ["average", ["T7", "T8"], ["Cz"]])
def test_references_match_mne(reference):
    raw = EEG.raw().set_eeg_reference(reference, verbose="error")
    expected = measured(as_made(raw.drop_channels("Cz") if reference == ["Cz"] else raw))
    ours = measured(EEG, reference=reference)
    assert ours.features == expected.features
    np.testing.assert_allclose(ours.values, expected.values, rtol=1e-3)


def test_a_reference_undoes_the_one_that_was_recorded(tmp_path):
    ears = np.random.default_rng(1).normal(0, 10, (2, 7500))
    own = EEG.plus(M1=ears[0], M2=ears[1])
    against_cz = replace(own, microvolts=own.microvolts - own.microvolts[1])
    first, second = (
        extract_features(write(tmp_path / name, each), bandpower={"reference": ["m1", "M2"]})
        for name, each in (("a_raw.fif", own), ("b_raw.fif", against_cz))
    )
    assert first["channel"].values.tolist() == list(SITES)
    np.testing.assert_allclose(first["value"], second["value"], rtol=1e-3)


def test_a_flat_channel_is_flagged_and_kept_out_of_the_average():
    ours = measured(altered(7, 3.0), reference="average")
    assert (ours.flags == [0] * 7 + [Flag.FLAT]).all()
    without = measured(EEG.only(*SITES[:7]), reference="average")
    np.testing.assert_allclose(ours.values[:, :35], without.values, rtol=1e-3)


def test_interpolation_matches_mne(tmp_path):
    raw = EEG.raw().set_montage("spherical_1005")
    raw.info["bads"] = ["Cz"]
    raw.save(tmp_path / "marked_raw.fif", verbose="error")
    centre = np.array([own["loc"][:3] for own in raw.info["chs"]])
    fit = np.linalg.lstsq(np.c_[2 * centre, np.ones(8)], (centre**2).sum(axis=1))[0][:3]
    expected = measured(as_made(raw.interpolate_bads(origin=fit, verbose="error"))).values
    for broken in (altered(1, 0.0), altered(1, 50 * EEG.microvolts[1])):
        np.testing.assert_allclose(measured(broken, interpolate=True).values, expected, rtol=1e-2)

    mended = extract_features(tmp_path / "marked_raw.fif", bandpower={"interpolate": True})
    alpha = mended["value"].sel(feature="Cz_alpha")
    np.testing.assert_allclose(alpha, expected[:, 7], rtol=1e-2)
    assert "Cz" not in extract_features(tmp_path / "marked_raw.fif")["channel"]


def test_eog_regression_matches_mne_fitted_on_the_window(tmp_path):
    own = replace(EEG, microvolts=EEG.microvolts + np.outer(np.linspace(0.6, 0.1, 8), BLINKS))
    path = write(tmp_path / "a_raw.fif", own.plus(VEOG=BLINKS))
    ours = extract_features(path, bandpower={"regress_eog": True})["value"][4]
    assert extract_features(path)["value"][4, 0] > 50 * ours[0]

    raw = own.plus(VEOG=BLINKS).raw().set_channel_types({"VEOG": "eog"})
    with mne.use_log_level("error"):
        raw.set_eeg_reference([]).filter(0.5, 45, picks="all").crop(10, 15, include_tmax=False)
        cleaned = mne.preprocessing.EOGRegression().fit(raw).apply(raw)
        spectrum = cleaned.compute_psd("welch", n_fft=625, n_overlap=312, window="hann")
    theta = spectrum.get_data(fmin=4, fmax=7.9).sum(axis=1) * 0.4e12
    np.testing.assert_allclose(ours[1:40:5], theta, rtol=1e-2)


def test_clipping_is_flagged_only_where_it_happens():
    swing = EEG.microvolts[2] + 150 * np.sin(2 * np.pi * TIMES) * (abs(TIMES - 13.75) < 1)
    flags = measured(altered(2, swing.clip(-80, 80))).flags
    assert np.argwhere(flags).tolist() == [[4, 2], [5, 2]]
    assert set(flags.ravel()) == {0, Flag.CLIPPED}
    coarse = replace(EEG, microvolts=np.round(EEG.microvolts / 2) * 2)
    assert not measured(coarse).flags.any()


def test_rejection_is_by_the_share_of_poor_channels():
    burst = altered(slice(0, 3), 50 * EEG.microvolts[:3, 3200:3700], slice(3200, 3700))
    assert not measured(burst).faults.any()
    assert not measured(burst, reject_above=0.4).faults.any()
    ours = measured(burst, reject_above=0.25)
    assert STARTS[ours.faults == Fault.REJECTED].tolist() == [10, 12.5]
    assert np.isnan(ours.values).all(axis=1).tolist() == (ours.faults != 0).tolist()


def test_a_window_with_too_little_left_to_interpolate_from_is_rejected():
    faults = measured(altered(slice(0, 5), 0.0), interpolate=True).faults
    assert (faults == Fault.REJECTED).all()


def test_cleaning_reads_nothing_outside_the_support():
    settings = {"reference": "average", "interpolate": True, "regress_eog": True}
    own = altered(1, 0.0).plus(**{"eog:VEOG": BLINKS})
    first = measured(own, **settings)
    start, stop = first.support[5]
    outside = (start > TIMES) | (stop <= TIMES)
    havoc = np.random.default_rng(2).normal(0, 300, own.microvolts.shape) * outside
    second = measured(replace(own, microvolts=own.microvolts + havoc), 1000, **settings)
    np.testing.assert_allclose(second.values[5], first.values[5], rtol=1e-3)
    assert (second.flags[5] == first.flags[5]).all()
    assert second.faults[0] == Fault.REJECTED


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"reference": ["Czz"]}, 'Did you mean "Cz"'),
        ({"channels": ["Fz", "AF8"]}, 'names "AF8"'),
        ({"regress_eog": True}, "no EOG channel"),
    ],
)
def test_cleaning_that_cannot_be_done_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        measured(EEG, **settings)


def test_an_average_across_data_sets_needs_its_electrodes_named():
    dataset = {"reader": "bids", "path": ".", "bandpower": {"reference": "average"}}
    transfer = {"kind": "cross-dataset", "source": "a"}
    experiments = {"e": {"dataset": "b", "model": "logistic", "protocol": transfer}}
    with pytest.raises(InputError, match="List them under `channels`"):
        validate(
            {"study": "s", "datasets": {"a": dataset, "b": dataset}, "experiments": experiments}
        )

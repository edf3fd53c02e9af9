from itertools import pairwise

import mne
import numpy as np
import pytest
import wfdb
from scipy.signal import butter, sosfilt

from neurocardiac.signals import beats as beats_module
from neurocardiac.signals.beat_filters import moving_max, moving_sum
from neurocardiac.signals.beats import REACH_AFTER, REACH_BEFORE, detect_beats, find_beats
from neurocardiac.signals.hrv import hrv_in_contexts

SFREQ = 500

# A heartbeat as Gaussian waves: (seconds from the R peak, width in seconds, height in mV).
P, Q, R, S = (-0.16, 0.025, 0.15), (-0.03, 0.008, -0.1), (0, 0.011, 1.0), (0.035, 0.01, -0.25)
T = (0.26, 0.045, 0.3)
NORMAL = [P, Q, R, S, T]
VENTRICULAR = [(0, 0.03, -5.0), (0.28, 0.07, 1.5)]


def sinus_times(seconds=40, period=0.85):
    times = np.arange(0.6, seconds - 0.6, period)
    return times + 0.05 * period * np.sin(2 * np.pi * times / 4.3)


def draw(times, waves=NORMAL, seconds=40, sfreq=SFREQ, noise=0.01):
    clock = np.arange(round(seconds * sfreq)) / sfreq
    ecg = np.random.default_rng(0).normal(0, noise, len(clock))
    for time in times:
        near = slice(*np.searchsorted(clock, [time - 0.6, time + 0.6]))
        for delay, width, height in waves:
            ecg[near] += height * np.exp(-0.5 * ((clock[near] - time - delay) / width) ** 2)
    return ecg


def troubled_ecg():
    """A quantised minute with ectopic beats, a pause, a gap, a noise burst and a reversed lead."""
    times = sinus_times(60)
    ecg = draw(np.delete(times, [8, 20, 21, 22, 50]), seconds=60, noise=0.04)
    ecg += draw(times[[8, 50]] - 0.3, VENTRICULAR, seconds=60, noise=0)
    ecg[25 * SFREQ : 26 * SFREQ] = np.nan
    ecg[30 * SFREQ : 38 * SFREQ] += np.random.default_rng(1).normal(0, 0.4, 8 * SFREQ)
    ecg[48 * SFREQ :] *= -0.3
    return np.round(ecg * 100)


def assert_same(first, second):
    for ours, theirs in zip(first, second, strict=True):
        np.testing.assert_array_equal(ours, theirs)


def unmatched(samples, others, tolerance):
    return int((np.abs(samples[:, None] - others).min(axis=1, initial=10**9) > tolerance).sum())


@pytest.mark.parametrize("sfreq", [100, 128, 256, 360, 500, 2048])
def test_beats_lie_on_the_r_peaks_at_any_rate(sfreq):
    times = sinus_times()
    samples, trusted = find_beats(draw(times, sfreq=sfreq), sfreq)
    assert samples.dtype == np.int64
    np.testing.assert_allclose(samples / sfreq, times, atol=0.002 + 1 / sfreq)
    assert trusted.tolist() == [False] + [True] * (len(times) - 1)


@pytest.mark.parametrize("bpm", [35, 60, 120, 180, 210])
def test_slow_and_fast_hearts(bpm):
    times = sinus_times(period=60 / bpm)
    waves = [Q, R, S, (min(0.26, 30 / bpm), 0.04, 0.3)]
    np.testing.assert_allclose(detect_beats(draw(times, waves), SFREQ) / SFREQ, times, atol=0.004)


@pytest.mark.parametrize(("gain", "offset"), [(-1, 0), (1e-6, 0.03), (1e6, 0), (-0.3, -5000)])
def test_polarity_unit_and_offset_change_nothing(gain, offset):
    ecg = troubled_ecg()
    assert_same(find_beats(gain * ecg + offset, SFREQ), find_beats(ecg, SFREQ))


def test_integer_samples_do_not_overflow():
    ecg = np.round(25000 * draw(sinus_times()))
    assert_same(find_beats(ecg.astype(np.int16), SFREQ), find_beats(ecg, SFREQ))


@pytest.mark.parametrize("t_height", [1.2, 2.0, -2.0])
def test_t_waves_taller_than_r_do_not_double_the_rate(t_height):
    times = sinus_times()
    ecg = draw(times, [P, Q, R, S, (0.28, 0.045, t_height)])
    np.testing.assert_allclose(detect_beats(ecg, SFREQ) / SFREQ, times, atol=0.004)


def test_t_waves_as_sharp_as_a_qrs_are_not_trusted():
    samples, trusted = find_beats(draw(sinus_times(), [P, Q, R, S, (0.3, 0.025, 3)]), SFREQ)
    assert len(samples) == 2 * len(sinus_times())
    assert not trusted.any()


@pytest.mark.parametrize("s_height", [0.8, 1.0, 1.2, 1.6, 1.8, 2.0, 2.2])
def test_hopping_between_r_and_s_never_enters_a_trusted_interval(s_height):
    times = sinus_times()
    breath = 1 + 0.2 * np.sin(2 * np.pi * np.arange(40 * SFREQ) / SFREQ / 4.3)
    ecg = draw(times, [P, R, T]) - s_height * breath * draw(times, [(0.04, 0.011, 1)], noise=0)
    samples, trusted = find_beats(ecg, SFREQ)
    errors = np.diff(samples) / SFREQ - np.diff(times)
    assert np.abs(errors[trusted[1:]]).max() < 0.005
    assert trusted.mean() > (0.9 if s_height < 1.5 else 0.5)  # the tipping point is at 2


@pytest.mark.parametrize("mains", [50, 60])
def test_beats_survive_mains_and_wander_larger_than_themselves(mains):
    times, clock = sinus_times(), np.arange(40 * SFREQ) / SFREQ
    ecg = draw(times) + 2 * np.sin(2 * np.pi * mains * clock) + 3 * np.sin(2 * np.pi * 0.3 * clock)
    samples, trusted = find_beats(ecg, SFREQ)
    np.testing.assert_allclose(samples / SFREQ, times, atol=0.006)
    assert trusted[1:].all()


@pytest.mark.parametrize("height", [-0.8, -5, -10])
def test_bigeminy_is_detected_whichever_beat_is_larger_and_is_not_trusted(height):
    normal = sinus_times(period=1.6)
    ectopic = normal[:-1] + 0.5
    ecg = draw(normal) + draw(ectopic, [(0, 0.03, height), (0.28, 0.07, -0.3 * height)], noise=0)
    samples, trusted = find_beats(ecg, SFREQ)
    np.testing.assert_allclose(samples / SFREQ, np.sort(np.r_[normal, ectopic]), atol=0.01)
    assert not trusted.any()


@pytest.mark.parametrize("dropped", [2, 4, 8])
def test_a_pause_stays_empty_despite_its_p_waves_and_is_not_trusted(dropped):
    blocked = sinus_times()[20 : 20 + dropped]
    times = np.setdiff1d(sinus_times(), blocked)
    samples, trusted = find_beats(draw(times) + draw(blocked[:2], [P], noise=0), SFREQ)
    np.testing.assert_allclose(samples / SFREQ, times, atol=0.004)
    assert np.flatnonzero(~trusted).tolist() == [0, 20]


@pytest.mark.parametrize("missing", [np.nan, np.inf])
@pytest.mark.parametrize("seconds", [0.002, 0.2, 5.3])
def test_only_the_interval_across_a_gap_loses_its_trust(missing, seconds):
    times = sinus_times()
    start, stop = times[20] + 0.4, times[20] + 0.4 + seconds
    ecg = draw(times) + 30
    ecg[round(start * SFREQ) : round(stop * SFREQ)] = missing
    samples, trusted = find_beats(ecg, SFREQ)
    np.testing.assert_allclose(samples / SFREQ, times[(times < start) | (times > stop)], atol=0.004)
    assert np.flatnonzero(~trusted).tolist() == [0, 21]


@pytest.mark.parametrize("sfreq", [100, 256, 500])
def test_no_beats_are_invented(sfreq):
    clock = np.arange(300 * sfreq) / sfreq
    white = np.random.default_rng(0).normal(size=len(clock))
    signals = {
        "white": white,
        "brown": white.cumsum(),
        "alpha": sosfilt(butter(2, [8, 12], "bandpass", fs=sfreq, output="sos"), white),
        "flat": np.full(len(clock), 0.1),
        "missing": np.full(len(clock), np.nan),
        "drift": 0.1 * clock,
        "quantised drift": np.round(1.2 * clock),
        "last bit": np.round(0.17 * white),
    }
    for frequency in (50, 50.02, 59.97, 60):
        mains = np.sin(2 * np.pi * frequency * clock + 0.3)
        signals[f"{frequency} Hz"] = mains
        signals[f"{frequency} Hz, quantised"] = np.round(20 * mains)
        signals[f"{frequency} Hz in noise"] = mains + 0.05 * white
    assert [name for name, signal in signals.items() if len(detect_beats(signal, sfreq))] == []


def test_bursts_of_noise_give_no_trusted_interval():
    clock = np.arange(300 * SFREQ) / SFREQ
    bursts = np.random.default_rng(0).normal(size=len(clock)) * (1 + 5 * (np.sin(clock) > 0.5))
    samples, trusted = find_beats(bursts, SFREQ)
    assert len(samples) < 15
    assert not trusted.any()


@pytest.mark.parametrize("length", [0, 1, 2, 30, 249, 250, 251])
def test_a_very_short_signal_has_no_beats(length):
    samples, trusted = find_beats(draw(sinus_times())[:length], SFREQ)
    assert (samples.shape, samples.dtype, trusted.dtype) == ((0,), np.int64, bool)


@pytest.mark.parametrize(
    ("shape", "sfreq", "message"),
    [((2, 900), 500, "one lead"), (900, 50, "100 Hz or more"), (900, np.nan, "100 Hz or more")],
)
def test_bad_input_is_refused(shape, sfreq, message):
    with pytest.raises(ValueError, match=message):
        detect_beats(np.zeros(shape), sfreq)


def assert_reach_holds(ecg, sfreq, trials):
    """Crop or overwrite all but the reach of a span, and expect the same beats in that span."""
    rng = np.random.default_rng(0)
    before, after = int(REACH_BEFORE * sfreq), int(REACH_AFTER * sfreq)
    whole = find_beats(ecg, sfreq)

    def within(beats, start, stop, shift=0):
        inside = (beats.samples + shift >= start) & (beats.samples + shift <= stop)
        return beats.samples[inside] + shift, beats.trusted[inside]

    # Spans end on beats, so that the reach is tested at its very limit.
    ends = whole.samples[(whole.samples >= before) & (whole.samples < len(ecg) - after)]
    for start, stop in rng.permutation(list(pairwise(ends)))[:trials]:
        kept = ecg[start - before : stop + after + 1]
        junk = 100 * np.nanstd(kept) * rng.standard_t(2, size=rng.integers(sfreq, 3 * sfreq))
        expected = within(whole, start, stop)
        assert_same(within(find_beats(kept, sfreq), start, stop, start - before), expected)
        changed = find_beats(np.concatenate([junk, kept, junk]), sfreq)
        assert_same(within(changed, start, stop, start - before - len(junk)), expected)


def test_signal_beyond_the_reach_changes_nothing():
    assert REACH_BEFORE <= 8
    assert REACH_AFTER <= 3.3
    assert_reach_holds(troubled_ecg(), SFREQ, trials=60)


def test_blocks_change_nothing(monkeypatch):
    whole = find_beats(troubled_ecg(), SFREQ)
    monkeypatch.setattr(beats_module, "BLOCK", 1.237)
    assert_same(find_beats(troubled_ecg(), SFREQ), whole)


@pytest.mark.parametrize("width", [1, 2, 7, 8, 41])
def test_moving_filters_equal_their_definitions(width):
    signal = np.random.default_rng(0).normal(size=100)
    windows = np.lib.stride_tricks.sliding_window_view(signal, width)
    np.testing.assert_allclose(moving_sum(signal, width), windows.sum(axis=1))
    np.testing.assert_array_equal(moving_max(signal, width), windows.max(axis=1))


def read_leads(record):
    return wfdb.read_record(record, layout="uniform").signals.values.T


def test_mit_bih_accuracy_whichever_way_up(real_data):
    scores = {}
    for record in ("100", "104", "105", "108", "203", "207"):
        ecg = read_leads(real_data / "mitdb" / record)[0]
        marks = wfdb.read_annotations(real_data / "mitdb" / f"{record}.atr")
        truth = marks.sample[np.isin(marks.symbol, list("NLRBAaJSVrFejnE/fQ?"))]
        found = detect_beats(ecg, 360)
        np.testing.assert_array_equal(detect_beats(-ecg, 360), found)
        errors = unmatched(found, truth, 36) + unmatched(truth, found, 36)
        scores[record] = 1 - errors / (len(found) + len(truth))
    assert scores["100"] > 0.999
    assert np.mean(list(scores.values())) > 0.98  # sleepecg: 0.962; NeuroKit: 0.943


def test_hrv_from_the_signal_equals_hrv_from_the_annotations(real_data):
    samples, trusted = find_beats(read_leads(real_data / "mitdb/100")[0], 360)
    marks = wfdb.read_annotations(real_data / "mitdb/100.atr")
    is_beat = np.isin(marks.symbol, ["N", "A", "V"])
    normal = np.array(marks.symbol)[is_beat] == "N"
    starts = np.arange(0, 1680, 120.0)
    ours = hrv_in_contexts(samples / 360, trusted, starts, starts + 120)
    annotated = hrv_in_contexts(
        marks.sample[is_beat] / 360, normal & np.roll(normal, 1), starts, starts + 120
    )
    np.testing.assert_allclose(ours.heart_rate, annotated.heart_rate, rtol=0.002)
    np.testing.assert_allclose(ours.sdnn, annotated.sdnn, rtol=0.05)
    np.testing.assert_allclose(ours.rmssd, annotated.rmssd, rtol=0.05)


@pytest.mark.parametrize("record", ["108", "203"])
def test_the_reach_holds_on_noisy_and_irregular_records(real_data, record):
    for lead in read_leads(real_data / "mitdb" / record):
        assert_reach_holds(lead, 360, trials=100)


def test_leads_of_ptb_xl_agree(real_data):
    errors = total = 0
    for header in sorted((real_data / "ptb-xl").rglob("*.hea"))[:100]:
        leads = read_leads(header)
        limb, chest = detect_beats(leads[1], 500), detect_beats(leads[7], 500)
        for ours, theirs in ((limb, chest), (chest, limb)):
            away_from_ends = ours[(ours > 250) & (ours < 4700)]
            errors += unmatched(away_from_ends, theirs, 50)
            total += len(away_from_ends)
    assert total > 2000
    assert errors < 0.02 * total


def test_eegmat_has_hrv_exactly_where_it_has_a_heartbeat(real_data):
    share = {}
    for path in sorted((real_data / "eegmat").glob("*.edf")):
        ecg = mne.io.read_raw_edf(path, include="ECG ECG", verbose="error").get_data()[0, :-1000]
        samples, trusted = find_beats(ecg, 500)
        starts = np.arange(0, len(ecg) / 500 - 10, 2.5)
        hrv = hrv_in_contexts(samples / 500, trusted, starts, starts + 10)
        share[path.stem] = np.isfinite(hrv.rmssd).mean()
    assert (share.pop("Subject02_1"), share.pop("Subject13_1")) == (0, 0)
    assert min(share.values()) > 0.9

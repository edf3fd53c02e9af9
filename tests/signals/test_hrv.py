import subprocess
import sys

import neurokit2 as nk
import numpy as np
import pytest
import wfdb

from neurocardiac.signals.hrv import hrv_in_contexts


def breathing(count, depth=0.03, beats_per_breath=4.7, seed=0):
    """Sinus intervals in whole milliseconds, given in seconds."""
    phase = 2 * np.pi * np.arange(count) / beats_per_breath
    jitter = np.random.default_rng(seed).normal(0, 0.008, count)
    return np.round(0.85 * (1 + depth * np.sin(phase) + jitter), 3)


def beat_times(intervals):
    return np.concatenate([[0], np.cumsum(intervals)])


def measure(times, trusted=None, **options):
    """Heart rate, SDNN, RMSSD and coverage of one context that just holds every beat."""
    trusted = np.ones(len(times), bool) if trusted is None else trusted
    return np.ravel(hrv_in_contexts(times, trusted, times[:1], times[-1:] + 1e-9, **options))


def by_definition(runs, duration):
    """The same four from runs of adjacent normal intervals."""
    normal = np.concatenate(runs)
    steps = np.concatenate([np.diff(run) for run in runs])
    rmssd = 1000 * np.sqrt(np.mean(steps**2))
    return 60 / normal.mean(), 1000 * normal.std(ddof=1), rmssd, normal.sum() / duration


@pytest.mark.parametrize("length", [10, 120])
def test_clean_beats_equal_neurokit_in_every_context(length):
    times = beat_times(breathing(170)) + 0.0005
    starts = np.arange(0, 20, 2.5)
    hrv = hrv_in_contexts(times, np.ones(len(times), bool), starts, starts + length)
    for context, start in enumerate(starts):
        inside = times[(times >= start) & (times < start + length)]
        peer = nk.hrv_time(np.rint(inside * 2000).astype(int), sampling_rate=2000).iloc[0]
        assert hrv.heart_rate[context] == pytest.approx(60000 / peer.HRV_MeanNN)
        assert hrv.sdnn[context] == pytest.approx(peer.HRV_SDNN)
        assert hrv.rmssd[context] == pytest.approx(peer.HRV_RMSSD)
        assert hrv.coverage[context] == pytest.approx(np.ptp(inside) / length)


def test_a_constant_rhythm_has_zero_variability():
    assert measure(3600.1 + 0.8 * np.arange(40))[:3].tolist() == [75, 0, 0]


@pytest.mark.parametrize("depth", [0.08, 0.15])
@pytest.mark.parametrize("beats_per_breath", [4.7, 6, 10])
@pytest.mark.parametrize("count", [11, 140])
def test_deep_sinus_arrhythmia_is_kept(depth, beats_per_breath, count):
    intervals = breathing(count, depth, beats_per_breath)
    expected = by_definition([intervals], intervals.sum())
    assert measure(beat_times(intervals)) == pytest.approx(expected)


def test_sudden_slowing_is_kept_although_kubios_alone_would_correct_it():
    intervals = breathing(140, depth=0.01)
    intervals[70:74] *= [1.32, 1.12, 1.06, 1.02]
    times = beat_times(intervals)
    peaks = np.rint(times * 1000)
    assert not np.array_equal(nk.signal_fixpeaks(peaks, iterative=False)[1], peaks)
    assert measure(times) == pytest.approx(by_definition([intervals], times[-1]))


@pytest.mark.parametrize("count", [13, 140])
@pytest.mark.parametrize(
    "fault",
    [[0.65, 1.35], [0.7, 1.0], [2.0], [2.0, 2.0], [0.3, 0.7], [0.7, 0.3], [0.6, 0.6, 1.4]],
    ids=["ventricular", "atrial", "missed", "two missed", "early extra", "late extra", "couplet"],
)
def test_faulty_beats_stay_out(count, fault):
    before, after = np.split(breathing(count), [count // 2])
    times = beat_times(np.concatenate([before, 0.85 * np.array(fault), after]))
    # A fragment does not show which of its ends is false, so one sound neighbour may go with it.
    allowed = [[before, after], [before[:-1], after], [before, after[1:]], [before[:-1], after[1:]]]
    found = measure(times)
    assert any(np.allclose(found, by_definition(runs, times[-1])) for runs in allowed)


@pytest.mark.parametrize("position", [0, -1])
@pytest.mark.parametrize("ratio", [0.65, 2.0])
def test_a_fault_at_the_edge_of_a_context_stays_out(position, ratio):
    intervals = np.full(12, 0.8)
    intervals[position] *= ratio
    assert measure(beat_times(intervals))[:3].tolist() == [75, 0, 0]


def test_kubios_catches_a_beat_that_is_too_slightly_early_for_the_fixed_ratios():
    intervals = breathing(140, depth=0.01)
    intervals[70] *= 0.83
    times = beat_times(intervals)
    expected = by_definition([intervals[:70], intervals[72:]], times[-1])
    assert measure(times) == pytest.approx(expected)


def test_bigeminy_gives_no_hrv():
    assert np.isnan(measure(beat_times(np.tile([0.55, 1.15], 30)))[:3]).all()


def test_rmssd_never_spans_an_untrusted_interval():
    times = beat_times([0.8] * 6 + [3.0] + [0.9] * 6)
    heart_rate, _, rmssd, coverage = measure(times, trusted=np.arange(14) != 7)
    assert (heart_rate, rmssd, coverage) == pytest.approx((60 / 0.85, 0, 10.2 / 13.2))


def test_low_coverage_gives_nan_and_is_still_reported():
    times, trusted = np.arange(21.0), np.arange(21) <= 8
    assert measure(times, trusted) == pytest.approx([np.nan, np.nan, np.nan, 0.4], nan_ok=True)
    assert measure(times, trusted, min_coverage=0.3) == pytest.approx([60, 0, 0, 0.4])


def test_intervals_without_neighbours_give_nan():
    found = measure(np.arange(21.0), np.arange(21) % 2 == 0, min_coverage=0)
    assert found == pytest.approx([np.nan, np.nan, np.nan, 0.5], nan_ok=True)


@pytest.mark.parametrize("beats", [0, 1, 2])
def test_too_few_beats_give_nan(beats):
    starts = np.array([0.0, 50.0])
    hrv = hrv_in_contexts(np.arange(float(beats)), np.ones(beats, bool), starts, starts + 10, 0)
    assert np.isnan(hrv[:3]).all()
    assert hrv.coverage.tolist() == [max(0, beats - 1) / 10, 0]


def test_a_context_reads_only_the_beats_inside_it():
    rng = np.random.default_rng(1)
    faults = rng.choice([1, 0.6, 0.82, 2], size=100, p=[0.88, 0.04, 0.04, 0.04])
    times, trusted = beat_times(breathing(100) * faults), rng.random(101) > 0.05
    starts = np.arange(0, 60, 2.5)
    together = np.array(hrv_in_contexts(times, trusted, starts, starts + 20))
    assert np.isfinite(together).mean() > 0.9
    for context, start in enumerate(starts):
        inside = (times >= start) & (times < start + 20)
        alone = hrv_in_contexts(times[inside], trusted[inside], [start], [start + 20])
        np.testing.assert_array_equal(np.ravel(alone), together[:, context])


@pytest.mark.parametrize(
    ("times", "trusted", "stop", "message"),
    [
        ([1.0, 0.0], [True, True], 10, "increasing"),
        ([np.nan], [True], 10, "finite"),
        ([0.0, 1.0], [True], 10, "one trust flag per beat"),
        ([0.0, 1.0], [True, True], 0, "later stop"),
    ],
)
def test_bad_input_is_refused(times, trusted, stop, message):
    with pytest.raises(ValueError, match=message):
        hrv_in_contexts(times, trusted, [0], [stop])


def test_clean_beats_do_not_import_neurokit():
    script = (
        "import sys; from neurocardiac.signals.hrv import hrv_in_contexts;"
        "hrv_in_contexts(range(20), [True] * 20, [0], [20]); sys.exit('neurokit2' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_timing_alone_finds_the_annotated_ectopic_beats_of_mit_bih_100(real_data):
    marks = wfdb.read_annotations(real_data / "mitdb/100.atr")
    is_beat = np.isin(marks.symbol, ["N", "A", "V"])
    times, normal = marks.sample[is_beat] / 360, np.array(marks.symbol)[is_beat] == "N"
    starts = np.arange(0, 1680, 120.0)
    hrv = hrv_in_contexts(times, np.ones(len(times), bool), starts, starts + 120)
    for context, start in enumerate(starts):
        inside = (times >= start) & (times < start + 120)
        pieces = np.split(np.where(normal, times, np.nan)[inside], np.flatnonzero(~normal[inside]))
        runs = [np.diff(piece[~np.isnan(piece)]) for piece in pieces]
        assert np.array(hrv)[:, context] == pytest.approx(by_definition(runs, 120), rel=0.1)

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.signal import periodogram

from neurocardiac.config.wearables import Clare, ClDrive, SimulatedWearable
from neurocardiac.datasets import list_dataset, open_recording
from neurocardiac.datasets.ptb_xl import list_normal_records, read_record
from neurocardiac.datasets.simulation.ptb_xl import write_ptb_xl
from neurocardiac.datasets.simulation.subject import simulate_subject
from neurocardiac.signals.leads import STANDARD_LEADS
from neurocardiac.windows import waveform
from neurocardiac.windows.grid import place_in_segments, window_starts
from neurocardiac.windows.hrv import beats_of
from neurocardiac.windows.measures import Fault

REAL = {"clare": Clare, "cl-drive": ClDrive}


def simulate(folder, form, seed=0, **keys):
    settings = SimulatedWearable(reader=f"simulated-{form}", **{"subjects": 1} | keys)
    listing = list_dataset(form, settings, Path())
    for subject, recordings in listing.by_subject().items():
        simulate_subject(form, recordings, settings, seed, folder / subject)
    return settings, listing.recordings


@pytest.mark.parametrize("form", REAL)
def test_the_real_reader_lists_and_reads_what_is_simulated(tmp_path, form):
    _, simulated = simulate(tmp_path, form, seconds=30)
    root = tmp_path / simulated[0].subject
    settings = REAL[form](reader=form, path=root)
    listing = list_dataset(form, settings, root)
    assert (listing.recordings, listing.skipped) == (simulated, ())

    task = listing.recordings[-1]
    signals = open_recording(task, settings, root)
    assert signals.extent() == pytest.approx((task.spans[0].start, task.spans[-1].stop), abs=1e-3)
    assert [(s.sfreq, len(s.segments)) for s in signals] == [(256, 2), (512, 2)]
    starts = window_starts(signals, settings.windows)
    measures = waveform.measure(signals.ecg, starts, 5.0, settings.waveform)
    whole = measures.faults == Fault.NONE
    assert 8 <= whole.sum() < len(starts)
    assert_allclose(measures.waveforms[whole].std(axis=2, dtype=float), 1, atol=0.01)

    rows = (root / task.files[0]).read_text().splitlines()
    assert 0.4 < np.mean([row.endswith(",,") for row in rows]) < 0.5


def correlations_with_labels(folder, form, effect):
    """Of heart rate and of frontal theta, over the rated stretches of one long task."""
    settings, recordings = simulate(folder, form, sessions=1, seconds=600, effect=effect)
    task = recordings[-1]
    eeg, ecg = open_recording(task, settings, folder / task.subject)
    beats, trusted = beats_of(ecg)
    starts = np.array([span.start for span in task.spans])
    rows = []
    for _, blocks, firsts in place_in_segments(eeg, starts, 10):
        for span, first in zip([task.spans[block] for block in blocks], firsts, strict=True):
            inside = (trusted & (span.start < beats) & (beats < span.stop))[1:]
            hertz, power = periodogram(eeg.read(first, first + 2560)[1:3], eeg.sfreq)
            theta = power[:, (hertz > 4) & (hertz < 8)].mean()
            rows.append((span.label == "high", 60 / np.diff(beats)[inside].mean(), np.log(theta)))
    return np.corrcoef(np.transpose(rows))[0, 1:]


@pytest.mark.parametrize("form", REAL)
def test_ratings_follow_the_load_that_drives_the_signals(tmp_path, form):
    assert (correlations_with_labels(tmp_path, form, effect=1) > 0.6).all()


def test_with_no_effect_the_signals_say_nothing_of_the_ratings(tmp_path):
    assert (abs(correlations_with_labels(tmp_path, "clare", effect=0)) < 0.35).all()


def test_the_seed_alone_decides_the_signals(tmp_path):
    def contents(folder, seed):
        simulate(tmp_path / folder, "clare", seed, sessions=1, seconds=10)
        return [path.read_bytes() for path in sorted((tmp_path / folder).glob("*/E?G/*/*"))]

    assert contents("a", seed=1) == contents("b", seed=1) != contents("c", seed=2)


def test_simulated_ptb_xl_is_read_and_its_leads_are_consistent(tmp_path):
    write_ptb_xl(tmp_path / "ptb-xl", records=12, seed=0)
    records = list_normal_records(tmp_path / "ptb-xl")
    assert (len(records), len({record.patient for record in records})) == (11, 8)
    one, two, three, right, _, foot, *chest = read_record(records[0], STANDARD_LEADS)
    assert_allclose([three, right, foot], [two - one, -(one + two) / 2, two - one / 2], atol=2e-6)
    assert all(0.2e-3 < np.ptp(lead) < 4e-3 for lead in (one, two, *chest))

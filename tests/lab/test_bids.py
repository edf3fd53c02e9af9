"""BIDS data sets as mne-bids writes them."""

import json

import mne_bids
import numpy as np
import pytest
from lab.recordings import SITES, labelled, listing_of, made, pulses, study_of, table_of

from neurocardiac.datasets.recording import BASELINE
from neurocardiac.errors import InputError

EVENTS = [(0, 5, "rest"), (5, 5, "0back"), (12.5, 7.5, "2back")]


def add(root, task, own, bads=(), **types):
    raw = own.raw().set_channel_types(types)
    raw.info["bads"] = list(bads)
    path = mne_bids.BIDSPath("007", "a", task, root=root, datatype="eeg")
    return mne_bids.write_raw_bids(
        raw, path, format="BrainVision", allow_preload=True, verbose="error"
    )


def test_a_task_entity_that_gives_the_label_is_not_the_task(tmp_path):
    for seed, task in enumerate(["easy", "hard", "rest", "oddball"]):
        add(tmp_path, task, made(5, seed))
    labels = {"easy": "low", "hard": "high"}
    listing = listing_of(study_of(tmp_path, "bids", labels=labels, baseline="rest"))
    assert {own.name: (own.task, own.spans[0].label) for own in listing.recordings} == {
        "sub-007/ses-a/task-easy": ("task", "low"),
        "sub-007/ses-a/task-hard": ("task", "high"),
        "sub-007/ses-a/task-rest": (BASELINE, BASELINE),
    }
    assert listing.skipped == (
        "sub-007/ses-a/eeg/sub-007_ses-a_task-oddball_eeg.vhdr: its task has no label",
    )
    assert listing_of(study_of(tmp_path, "bids")).classes == ("easy", "hard", "oddball", "rest")
    with pytest.raises(InputError, match='Did you mean "easy"'):
        listing_of(study_of(tmp_path, "bids", labels={"eazy": "low"}))


def test_events_and_channels_are_read_as_mne_bids_reads_them(tmp_path):
    own = made(events=EVENTS)
    own = own.only(*SITES).plus(Chest=own.microvolts[-1])
    path = add(tmp_path, "nback", own, ["Pz"], Chest="ecg", F3="eog")
    theirs = mne_bids.read_raw_bids(path, verbose="error")
    events = {"0back": "0back", "2back": "2back", "rest": "rest"}
    study = study_of(tmp_path, "bids", events=events, baseline="rest", families={"n": "nback"})

    table = table_of(study)
    expected = {
        note["description"].replace("rest", BASELINE): (
            note["onset"],
            note["onset"] + note["duration"],
        )
        for note in theirs.annotations
    }
    assert labelled(table) == expected
    assert set(table["channel"].values) == set(theirs.copy().pick("eeg", exclude="bads").ch_names)
    assert table_of(study, "hrv")["channel"].values.tolist() == ["Chest"]
    recordings = listing_of(study).recordings
    assert [own.task for own in recordings] == [BASELINE, "n"]
    endings = {file.rpartition("_")[2] for file in recordings[1].files}
    assert endings == {"eeg.vhdr", "eeg.eeg", "eeg.vmrk", "events.tsv", "channels.tsv"}


def test_sidecars_are_inherited_and_the_nearest_wins(tmp_path):
    nearest = add(tmp_path, "nback", made(events=EVENTS)).find_matching_sidecar("events", ".tsv")
    (tmp_path / "task-nback_events.tsv").write_text("onset\tduration\ttrial_type\n10\t10\t0back\n")
    study = study_of(tmp_path, "bids", events={"0back": "low", "2back": "high"})
    assert labelled(table_of(study)) == {"low": (5, 10), "high": (12.5, 20)}
    nearest.unlink()
    assert labelled(table_of(study)) == {"low": (10, 20)}


def test_an_ecg_in_a_physio_file_starts_at_its_start_time(tmp_path):
    folder = add(tmp_path, "easy", made().only(*SITES)).directory
    ecg = pulses([*np.arange(0.0, 15), *np.arange(15, 30, 0.6)], 30, 200)
    np.savetxt(folder / "sub-007_ses-a_task-easy_physio.tsv.gz", np.c_[0 * ecg, ecg], "%.2f", "\t")
    sidecar = {"SamplingFrequency": 200, "StartTime": -5, "Columns": ["respiratory", "ecg"]}
    (tmp_path / "task-easy_physio.json").write_text(json.dumps(sidecar))
    rate = table_of(study_of(tmp_path, "bids"), "hrv")["value"].sel(feature="heart_rate")
    np.testing.assert_allclose(rate[[0, 1, 2, 4, 5, 6]], [60, 60, 60, 100, 100, 100])

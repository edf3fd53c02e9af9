import shutil

import numpy as np
import pytest
import yaml
from support.wearable_files import value_at, write_ecg, write_eeg, write_lines

from neurocardiac.config.wearables import ClDrive
from neurocardiac.datasets import list_dataset, open_recording
from neurocardiac.datasets.recording import BASELINE
from neurocardiac.errors import InputError
from neurocardiac.windows.grid import blocks_at


@pytest.fixture
def root(tmp_path):
    """Level 2 has ratings but no EEG, and level 3 an empty column of ratings."""
    for rating, subject in enumerate(("1030", "1323", "1716"), start=1):
        write_eeg(tmp_path / f"EEG/{subject}/eeg_baseline_level_1.csv")
        write_eeg(tmp_path / f"EEG/{subject}/eeg_data_level_1.csv", start=120.007812)
        for level in (1, 2, 3):
            write_ecg(tmp_path / f"ECG/{subject}/ecg_data_level_{level}.csv", start=120.0005)
        labels = ["time,lvl_1,lvl_2,lvl_3", f"10,{rating},5.0,", "20,5,,", "40,4,9.0,"]
        write_lines(tmp_path / f"Labels/{subject}.csv", labels)
    return tmp_path


def recordings(root, **keys):
    listing = list_dataset("cl-drive", ClDrive(reader="cl-drive", path=root, **keys), root)
    return {found.name: found for found in listing.recordings}


def opened(root, name):
    return open_recording(recordings(root)[name], ClDrive(reader="cl-drive", path=root), root)


def test_all_levels_are_one_session_and_one_task(root):
    own = [found for found in recordings(root).values() if found.subject == "1030"]
    assert [(found.name, found.session, found.task) for found in own] == [
        ("1030/baseline_1", "1", BASELINE),
        ("1030/level_1", "1", "driving"),
        ("1030/level_2", "1", "driving"),
    ]


def test_a_label_time_is_the_end_of_its_stretch_and_the_task_begins_at_120_s(root):
    spans = recordings(root)["1030/level_1"].spans
    assert spans == (("low", 120, 130), ("high", 130, 140), ("low", 150, 160))


def test_a_file_that_starts_late_meets_its_own_ratings(root):
    write_ecg(root / "ECG/1030/ecg_data_level_1.csv", start=133.0)
    eeg, ecg = opened(root, "1030/level_1")
    starts = np.array([eeg.segments[0].start, ecg.segments[0].start])
    assert blocks_at(starts, recordings(root)["1030/level_1"].spans).tolist() == [0, 1]
    assert value_at(ecg, "II", 134.0) == pytest.approx(1e-3)


def test_a_task_on_another_clock_is_refused_but_a_baseline_starts_at_zero(root):
    assert opened(root, "1030/baseline_1").extent() == (0, 2)
    write_ecg(root / "ECG/1030/ecg_data_level_1.csv", start=0.0)
    with pytest.raises(InputError, match="its ECG begins at 0 s"):
        opened(root, "1030/level_1")


def test_a_repeated_label_file_stops_the_listing_until_its_line_is_pasted(root):
    shutil.copy(root / "Labels/1323.csv", root / "Labels/1716.csv")
    with pytest.raises(InputError, match="1323, 1716") as refusal:
        recordings(root, exclude=["1030/level_2"])
    pasted = yaml.safe_load(str(refusal.value).splitlines()[-1])
    assert [*recordings(root, **pasted)] == ["1030/baseline_1", "1030/level_1"]
    assert "1323/level_1" in recordings(root, exclude=["1716"])


def test_labels_read_alike_from_a_european_spreadsheet(root):
    expected = recordings(root)
    labels = ["\ufeffDriver 1030", "TIME;Lvl_1;Lvl_2", "10;1;5,0", ";;", "20;5;", "", "40;4;9,0"]
    write_lines(root / "Labels/1030.csv", labels)
    assert recordings(root) == expected


@pytest.mark.parametrize("times", [("0", "10"), ("10", "10"), ("10", "")])
def test_times_that_are_not_ends_in_order_are_refused(root, times):
    write_lines(root / "Labels/1030.csv", ["time,lvl_1", *(f"{time},5" for time in times)])
    with pytest.raises(InputError, match="end of a rated 10 s"):
        recordings(root)

import mne
import numpy as np
import pytest

from neurocardiac.config.datasets import CogBci
from neurocardiac.datasets import list_dataset, open_recording
from neurocardiac.datasets.recording import BASELINE
from neurocardiac.datasets.simulation.eeglab import Event, write_eeglab
from neurocardiac.errors import InputError

SETTINGS = CogBci(reader="cog-bci", path="")
CHANNELS = ["Fp1", "Fz", "ECG1", "Pz"]


def write(path, events=(), seconds=30):
    microvolts = np.random.default_rng(0).normal(0, 20, (4, seconds * 500)) + 30_000
    write_eeglab(path, microvolts, CHANNELS, 500, [Event("boundary", 0, seconds), *events])


def opened(root):
    (recording,) = list_dataset("d", SETTINGS, root).recordings
    return open_recording(recording, SETTINGS, root)


def test_lists_through_doubled_folders_letter_case_and_junk(tmp_path):
    for name in (
        "sub-01/ses-S1/eeg/MATBeasy",
        "sub-03/sub-03/ses-S2/eeg/twoBACK",
        "sub-04/sub-04/sub-04/ses-s3/zeroBack",
        "sub-01/ses-S1/eeg/RS_Beg_EO",
        "sub-01/ses-S1/eeg/RS_End_Ec",
        "__MACOSX/sub-01/ses-S1/eeg/._MATBmed",
    ):
        write(tmp_path / f"{name}.set", seconds=1)
    listing = list_dataset("d", SETTINGS, tmp_path)
    assert [(own.name, own.task, own.spans[0].label) for own in listing.recordings] == [
        ("sub-01/ses-S1/MATBeasy", "matb", "low"),
        ("sub-01/ses-S1/RS_Beg_EO", BASELINE, BASELINE),
        ("sub-03/ses-S2/twoBACK", "nback", "high"),
        ("sub-04/ses-S3/zeroBACK", "nback", "low"),
    ]
    assert all(own.files[1].endswith(".fdt") for own in listing.recordings)
    assert len(listing.skipped) == 3


def test_an_archive_that_was_unpacked_twice_is_refused(tmp_path):
    for folder in ("sub-01", "sub-01/sub-01"):
        write(tmp_path / folder / "ses-S1/eeg/MATBeasy.set", seconds=1)
    with pytest.raises(InputError, match="are the same recording"):
        list_dataset("d", SETTINGS, tmp_path)


def test_ecg1_is_no_eeg_and_the_file_long_boundary_cuts_nothing(tmp_path):
    write(path := tmp_path / "sub-01/ses-S1/eeg/MATBeasy.set", [Event("MATBeasyend", 29)])
    signals = opened(tmp_path)
    assert signals.eeg.channels == ("Fp1", "Fz", "Pz")
    assert signals.extent() == (0, 30)
    expected = mne.io.read_raw_eeglab(path, verbose="error").get_data(["ECG1"])
    np.testing.assert_allclose(signals.ecg.read(0, 15_000), expected)


def test_n_back_is_trimmed_to_its_trials(tmp_path):
    events = [("6111", 2), ("6111", 6), ("6121", 10), ("6122", 20), ("6112", 26), ("611", 29)]
    write(tmp_path / "sub-01/ses-S1/eeg/oneBACK.set", [Event(*event) for event in events])
    assert opened(tmp_path).extent() == pytest.approx((10, 22))


def test_a_short_data_file_is_refused(tmp_path):
    write(path := tmp_path / "sub-01/ses-S1/eeg/MATBeasy.set")
    data = path.with_suffix(".fdt")
    data.write_bytes(data.read_bytes()[: 4 * 4 * 500 * 12])
    with pytest.raises(InputError, match=r"MATBeasy\.fdt holds 12 s of the 30 s"):
        opened(tmp_path)


def test_exclude_takes_whole_names_and_reports_those_that_match_nothing(tmp_path):
    for subject in ("sub-1", "sub-10"):
        write(tmp_path / subject / "ses-S1/eeg/MATBeasy.set", seconds=1)
    settings = SETTINGS.model_copy(update={"exclude": ("SUB-1", "sub-77")})
    listing = list_dataset("d", settings, tmp_path)
    assert list(listing.by_subject()) == ["sub-10"]
    assert "sub-77" in listing.warnings[0]

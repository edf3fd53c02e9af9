import shutil
import subprocess
import sys

import pytest
from support.wearable_files import value_at, write_ecg, write_eeg, write_lines

from neurocardiac.config.wearables import Clare
from neurocardiac.datasets import list_dataset, open_recording
from neurocardiac.datasets.recording import BASELINE, LabelSpan
from neurocardiac.errors import InputError


@pytest.fixture
def root(tmp_path):
    """1105 is whole. 1936 has no EEG, no signals in session 1 and no ratings in session 2."""
    for name in ("data_exp_0", "data_exp_1", "baseline_0"):
        write_eeg(tmp_path / f"EEG/1105/eeg_{name}.csv")
    for name in ("experiment_0", "baseline_0"):
        write_ecg(tmp_path / f"ECG/1105/ecg_data_{name}.csv", start=812.3457)
    for session in (0, 2):
        write_ecg(tmp_path / f"ECG/1936/ecg_data_experiment_{session}.csv")
    write_lines(tmp_path / "Labels/1105.csv", ["level_0,level_1", "4,9", ",", "5.0,", "4.5,1"])
    write_lines(tmp_path / "Labels/1936.csv", ["level_0,level_1", "7,2"])
    write_lines(tmp_path / "EDA/1105/eda_data_experiment_0.csv", ["Timestamp"])
    return tmp_path


def listed(root, **keys):
    return list_dataset("clare", Clare(reader="clare", path=root, **keys), root)


def recording(root, name, **keys):
    return {found.name: found for found in listed(root, **keys).recordings}[name]


def opened(root, name):
    return open_recording(recording(root, name), Clare(reader="clare", path=root), root)


def test_the_listing_comes_from_what_exists(root):
    write_lines(root / "ECG/1105/._ecg_data_experiment_0.csv", [])
    write_lines(root / "ECG/1105/ecg_data_processed_0.csv", [])
    listing = listed(root)
    assert listing.classes == ("low", "high")
    assert [(r.name, r.session, r.task, len(r.files)) for r in listing.recordings] == [
        ("1105/session_0/baseline", "session_0", BASELINE, 2),
        ("1105/session_0/task", "session_0", "matb", 2),
        ("1105/session_1/task", "session_1", "matb", 1),
        ("1936/session_0/task", "session_0", "matb", 1),
    ]
    assert listing.recordings[0].spans == (LabelSpan(BASELINE),)
    assert listing.skipped == (
        "ECG/1105/._ecg_data_experiment_0.csv: system file",
        "ECG/1105/ecg_data_processed_0.csv: not named like a task or a baseline",
        "ECG/1936/ecg_data_experiment_2.csv: no ratings in Labels/1936.csv",
        "1936/session_1/task: ratings, but no EEG or ECG file",
    )


def test_an_unrated_row_keeps_its_ten_seconds(root):
    spans = recording(root, "1105/session_0/task").spans
    assert spans == (("low", 0, 10), ("high", 20, 30), ("low", 30, 40))


def test_the_threshold_is_the_lowest_high_rating(root):
    spans = recording(root, "1105/session_0/task", threshold=4.5).spans
    assert [span.label for span in spans] == ["low", "high", "high"]


def test_blank_rows_go_and_both_clocks_start_at_zero(root):
    eeg, ecg = signals = opened(root, "1105/session_0/task")
    assert (eeg.sfreq, eeg.channels) == (256, ("TP9", "AF7", "AF8", "TP10"))
    assert (ecg.sfreq, ecg.channels) == (512, ("II", "I", "Vx"))
    assert signals.extent() == (0, 2)
    assert value_at(eeg, "AF7", 1.5) == pytest.approx(11.5e-6)
    leads = [value_at(ecg, lead, 1.5) for lead in ("I", "II", "Vx")]
    assert leads == pytest.approx([-5.5e-3, 1.5e-3, 5.5e-3])


def test_losses_shift_no_later_sample(root):
    write_eeg(root / "EEG/1105/eeg_data_exp_0.csv", dropout=(0, 0.5))
    write_ecg(root / "ECG/1105/ecg_data_experiment_0.csv", start=812.3457, lost=(0.5, 1))
    eeg, ecg = opened(root, "1105/session_0/task")
    assert [segment.start for segment in eeg.segments] == [0.5]
    assert [segment.start for segment in ecg.segments] == pytest.approx([0, 1])
    assert value_at(eeg, "TP9", 1.5) == pytest.approx(1.5e-6)
    assert value_at(ecg, "II", 1.5) == pytest.approx(1.5e-3)


def test_either_modality_may_be_missing(root):
    assert [s is None for s in opened(root, "1105/session_1/task")] == [False, True]
    assert [s is None for s in opened(root, "1936/session_0/task")] == [True, False]


def test_the_default_leads_survive_a_change_of_reference():
    settings = Clare(reader="clare", path=".", waveform={"chest_reference": "as-published"})
    assert settings.waveform.leads == ("I", "II", "V1")


def test_listing_reads_no_signal_and_imports_nothing_heavy(root):
    for path in root.glob("E[CE]G/*/*.csv"):
        path.write_bytes(b"\xff")
    script = (
        "import sys, pathlib; from neurocardiac.config.wearables import *;"
        "from neurocardiac.datasets import list_dataset; root = pathlib.Path(sys.argv[1]);"
        "list_dataset('real', Clare(reader='clare', path=root), root);"
        "list_dataset('simulated', SimulatedWearable(reader='simulated-cl-drive'), root);"
        "print({'pandas', 'pyarrow', 'mne', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, root], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["level_0", "5", "0"], 'line 3: "0" is no rating'),
        (["level_0", "high"], 'line 2: "high" is no rating'),
        (["level_0,level_1", "4,5,6"], "line 2: it has more cells"),
        (["level_0,Level_0", "4,5"], "should each come once"),
        (["session,rating", "0,5"], "its columns are session, rating"),
    ],
)
def test_a_faulty_label_file_is_refused(root, lines, cause):
    write_lines(root / "Labels/1105.csv", lines)
    with pytest.raises(InputError, match=f"1105.csv.*{cause}"):
        listed(root)


def test_a_second_copy_is_refused(root):
    shutil.copytree(root / "ECG", root / "again/ECG")
    with pytest.raises(InputError, match="are the same recording"):
        listed(root)


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("ECG.rar", "still packed"),
        ("doi-10.5683-sp3-h0aelt.zip", "Unzip the download"),
        ("README.txt", "Point `path`"),
    ],
)
def test_a_folder_that_is_not_unpacked_gets_a_hint(tmp_path, name, hint):
    (tmp_path / name).touch()
    with pytest.raises(InputError, match=hint):
        listed(tmp_path)

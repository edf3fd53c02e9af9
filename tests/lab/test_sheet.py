"""Sample sheets: what they list, how they label, and what they refuse."""

import subprocess
import sys
from dataclasses import replace

import edfio
import numpy as np
import openpyxl
import pytest
from lab.recordings import (
    SITES,
    Made,
    labelled,
    listing_of,
    made,
    pulses,
    sheet_study,
    stores_of,
    study_of,
    table_of,
    write,
    write_edf,
    write_xdf,
)

from neurocardiac.config.experiments import resolve_experiments
from neurocardiac.datasets.recording import BASELINE
from neurocardiac.errors import InputError
from neurocardiac.evaluation.quality import quality_of
from neurocardiac.plan.study import Plan
from neurocardiac.windows.cohort import join_cohort
from neurocardiac.windows.index import read_index
from neurocardiac.windows.selection import select_windows
from neurocardiac.windows.source import Source

CROPS = "subject,path,label,onset,duration\n007,a.edf,low,0,12.5\n007,a.edf,high,15,20.5\n"
RATED = "subject,path,ratings\n1,a.edf,r.csv\n"


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "a.edf", made(40))
    return tmp_path


def index_of(study, group="bandpower"):
    join_cohort("lab", group, stores_of(study, group), index := study.results / f"{group}.parquet")
    return index


def test_rows_that_crop_one_file_are_blocks_of_one_recording(folder):
    table = table_of(sheet_study(folder, CROPS))
    assert set(table["recording"].values) == {"007/1/a"}
    assert labelled(table) == {"low": (0, 12.5), "high": (15, 35)}
    assert set(table["block"].values) == {-1, 0, 1}


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: text.replace(",", ";").replace(".5", ",5"),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "My study, 2026\n\n" + text.replace("\n", "\n,,,,\n"),
        lambda text: text.replace("subject,path,label,onset", "Subject, PATH ,Label,Onset (s)"),
        lambda text: text.replace(",", "\t"),
    ],
)
def test_a_sheet_is_read_as_spreadsheets_save_it(folder, respell):
    expected = listing_of(sheet_study(folder, CROPS))
    assert listing_of(sheet_study(folder, respell(CROPS))) == expected


def test_a_workbook_keeps_the_zeros_that_it_shows(folder):
    book = openpyxl.Workbook()
    header = ["Subject", "Path", "Label", "Onset", "Duration"]
    for row in (
        ["Study"],
        [],
        header,
        [7, "a.edf", "low", 0, 12.5],
        ["007", "a.edf", "high", 15, 20.5],
    ):
        book.active.append(row)
    book.active["A4"].number_format = "000"
    book.save(folder / "s.xlsx")
    assert listing_of(study_of(folder, path="s.xlsx")) == listing_of(sheet_study(folder, CROPS))


def test_tasks_in_one_file_share_its_signal(folder):
    rows = [
        ("rest", "rest", 0),
        ("a", "low", 8),
        ("a", "high", 16),
        ("b", "low", 24),
        ("b", "high", 32),
    ]
    text = "".join(f"1,a.edf,{task},{label},{onset},8\n" for task, label, onset in rows)
    study = sheet_study(folder, "subject,path,task,label,onset,duration\n" + text, baseline="Rest")
    assert listing_of(study).classes == ("high", "low")
    windows = read_index(index_of(study)).rows
    assert set(windows["task"]) == {BASELINE, "a", "b"}
    assert set(windows["label"][windows["task"] == BASELINE]) == {BASELINE, ""}
    assert windows["fingerprint"].nunique() == 1


def test_a_copy_under_another_subject_stops_the_cohort(folder):
    (folder / "b.edf").write_bytes((folder / "a.edf").read_bytes())
    with pytest.raises(InputError, match="same signal twice"):
        index_of(sheet_study(folder, "subject,path,label\n1,a.edf,low\n2,b.edf,high\n"))


def test_tasks_named_after_their_class_are_one_family(folder):
    text = "subject,task,path,label\n1,easy,a.edf,low\n1,hard,b.edf,high\n"
    assert {own.task for own in listing_of(sheet_study(folder, text)).recordings} == {"task"}


def test_a_task_whose_ratings_are_all_of_one_class_stops_the_cohort(folder):
    (folder / "r.csv").write_text("onset,duration,rating\n0,20,2\n20,10,7\n30,10,2\n")
    text = "subject,path,task,ratings,onset,duration\n1,a.edf,x,r.csv,0,20\n1,a.edf,y,r.csv,20,\n"
    with pytest.raises(InputError, match='task "x" holds one class'):
        index_of(sheet_study(folder, text, thresholds=5))


def test_averages_over_different_caps_are_refused(folder):
    write(folder / "b.edf", made(seed=1).only(*SITES[:3]))
    text = "subject,path,label\n1,a.edf,low\n1,b.edf,high\n"
    with pytest.raises(InputError, match=r"channels: \[Cz, Fz, Pz\]"):
        index_of(sheet_study(folder, text, bandpower={"reference": "average"}))
    index_of(sheet_study(folder, text, bandpower={"reference": "average", "channels": SITES[:3]}))


def test_rejection_is_blind_to_labels_and_counted_by_class(folder):
    own = made(40)
    own.microvolts[:, 5100:5500] *= 50
    write(folder / "a.edf", own)
    swapped = CROPS.replace("low", "was").replace("high", "low").replace("was", "high")
    for text, expected in ((CROPS, {"high": 2, "low": 0}), (swapped, {"high": 0, "low": 2})):
        index = index_of(sheet_study(folder, text, bandpower={"reject_above": 0.5}))
        counts, _ = quality_of(Source("lab", ("low", "high"), 5.0, {"bandpower": index}))
        assert counts.set_index("label")["rejected"].drop("").to_dict() == expected


@pytest.mark.parametrize(
    ("ratings", "cover", "expected"),
    [
        (
            "onset,duration,rating\n0,10,2\n10,10,\n20,10,5\n",
            None,
            {"low": (0, 10), "high": (20, 30)},
        ),
        ("Time;Rating\n10;4,5\n20;4\n30;7\n", "before", {"low": (0, 20), "high": (20, 30)}),
        ("onset,rating\n30,7\n10,4.5\n20,4\n", "after", {"low": (10, 30), "high": (30, 40)}),
    ],
)
def test_timed_ratings_become_classes(folder, ratings, cover, expected):
    (folder / "r.csv").write_text(ratings)
    assert (
        labelled(table_of(sheet_study(folder, RATED, thresholds=5, ratings_cover=cover)))
        == expected
    )


@pytest.mark.parametrize(
    ("ratings", "message"),
    [
        ("onset,rating\n10,2\n", "ratings_cover"),
        ("onset,duration,rating\n0,20,2\n10,10,6\n", "line 3: this rating overlaps"),
        ("onset,duration,rating\n0,10000,2\n10000,10000,6\n", "in seconds"),
        ("onset,duration (ms),rating\n0,10000,2\n", "is not read"),
        ("onset,duration,rating\n0,10,hard\n", "line 2.*not a number"),
    ],
)
def test_doubtful_ratings_are_refused(folder, ratings, message):
    (folder / "r.csv").write_text(ratings)
    with pytest.raises(InputError, match=message):
        table_of(sheet_study(folder, RATED, thresholds=5))


def annotated(path):
    marks = [(5, "1"), (10, "1"), (12, "4"), (15, "9"), (20, "2")]
    if path.suffix == ".bdf":
        status = np.full(10_000, 1 << 20)  # BioSemi's own bits.
        for onset, code in marks:
            status[onset * 250 :][:5] += int(code)
        trigger = edfio.BdfSignal.from_digital(
            status.astype(np.int32), 250, label="Status", physical_range=(-(2**23), 2**23 - 1)
        )
        write_edf(path, made(40), extra=[trigger])
    elif path.suffix == ".xdf":
        own, (onsets, codes) = made(40), zip(*marks, strict=True)
        eeg = ("EEG", own.names, 250, 90 + np.arange(10_000) / 250, own.microvolts.T)
        write_xdf(path, [("Markers", ["m"], 0, 90 + np.array(onsets), codes), eeg])
    else:
        prefix = "Stimulus/S  " * (path.suffix == ".vhdr")
        write(path, made(40, events=[(onset, 0, prefix + code) for onset, code in marks]))


@pytest.mark.parametrize("name", ["a.edf", "a.bdf", "a.vhdr", "a.xdf"])
def test_triggers_label_blocks_through_the_event_map(tmp_path, name):
    annotated(tmp_path / name)
    events = {"1": "low", "2": "high", "9": None}
    table = table_of(sheet_study(tmp_path, f"subject,path\n1,{name}\n", events=events))
    assert labelled(table) == {"low": (5, 15), "high": (20, 40)}
    assert set(table["block"].values) == {-1, 0, 1}


def test_an_event_map_that_matches_nothing_lists_the_events(folder):
    write(folder / "a.edf", made(events=[(1, 0, "go")]))
    with pytest.raises(InputError, match='Its events are: "go"'):
        table_of(sheet_study(folder, "subject,path\n1,a.edf\n", events={"1": "low", "2": "high"}))


@pytest.mark.parametrize(("offset", "marker"), [("-30", None), ("", "sync")])
def test_a_separate_ecg_is_aligned(folder, offset, marker):
    """The heart beats at 60 bpm until 20 s into the EEG, and then at 100."""
    write(folder / "a.edf", made(40, events=[(2, 0, "sync")]).only(*SITES))
    ecg = pulses([*np.arange(0.5, 50), *np.arange(50.1, 90, 0.6)], 90, 500)
    write(folder / "heart.edf", Made(("ECG",), ecg[None], 500, [(32, 0, "sync")]))
    text = f"subject,path,label,ecg_path,ecg_offset\n1,a.edf,low,heart.edf,{offset}\n"
    table = table_of(sheet_study(folder, text, sync_marker=marker), "hrv")
    rate = table["value"].sel(feature="heart_rate").values
    np.testing.assert_allclose(rate[table["start"] <= 15], 60)
    np.testing.assert_allclose(rate[table["start"] >= 20], 100)
    assert (table["support"].min(), table["support"].max()) == (0, 40)


@pytest.mark.parametrize(("names", "present"), [(SITES, "bandpower"), (("ECG",), "hrv")])
def test_one_modality_is_enough(folder, names, present):
    write(folder / "a.edf", made(40).only(*names))
    study = sheet_study(folder, CROPS)
    indexes = {group: index_of(study, group) for group in ("bandpower", "hrv")}
    source = Source("lab", ("low", "high"), 5.0, indexes)
    windows, features = select_windows(resolve_experiments(study)["loso"], [source])
    assert np.bincount(windows.label).tolist() == [4, 7]
    assert set(features.groups) == {present}
    assert np.isfinite(features.values).all()


def test_every_bad_row_is_named_at_once(folder):
    text = (
        "subject,path,label,onset,duration,ecg_path\n"
        "1,a.edf,low,0,20,\n1,a.edf,high,10,20,\n,b.edf,low,,,\n2,c.edf,,,,\n"
        "3,d.edf,low,,,e.edf\n03,f.edf,hihg,-1,,\n4,g.edf,low,,,\n5,./g.edf,low,,,\n"
        '6,h.edf,hihg,,,\n7,i.edf,low,"1,500",,\n8,j.edf,low,n/a,5,\n9,k.edf,low,inf,,\n'
    )
    with pytest.raises(InputError) as refusal:
        listing_of(sheet_study(folder, text, classes=["low", "high"]))
    for cause in (
        "lines 2 and 3: they label the same part",
        'line 4: "subject" is empty',
        "line 5: it has no label",
        "line 6: nothing aligns",
        'both "3" and "03"',
        "line 7: an onset is negative",
        "lines 8 and 9: g.edf is given to two subjects",
        'line 10: "hihg" is not among `classes` or `baseline`. Did you mean "high"?',
        "may mark decimals or thousands",
        'line 12: "onset" is empty',
        'line 13: "onset" holds "inf"',
    ):
        assert cause in str(refusal.value)


@pytest.mark.parametrize("name", ["onst", "start", "Onset (ms)", "onset_min"])
def test_a_crop_under_another_name_is_not_ignored(folder, name):
    with pytest.raises(InputError, match='there is no "onset"'):
        listing_of(sheet_study(folder, CROPS.replace("onset", name)))


def test_a_sheet_has_a_limit(folder):
    with pytest.raises(InputError, match="50,001 rows"):
        listing_of(sheet_study(folder, "subject,path,label\n" + "1,a.edf,low\n" * 50_001))


def test_a_job_is_renamed_by_what_changes_its_result_and_by_nothing_else(folder):
    for subject in "123":
        write(folder / f"{subject}.vhdr", replace(made(10), events=[(1, 0, "x")]))
        (folder / f"{subject}.csv").write_text("onset,duration,rating\n0,5,1\n")
    rows = "subject,path,ratings,eeg_unit\n1,1.vhdr,1.csv,\n2,2.vhdr,2.csv,\n"

    def jobs(text=rows, **keys):
        plan = Plan(sheet_study(folder, text, **{"thresholds": 5} | keys))
        own = plan.stages.extract_features.jobs
        return {
            job.names["subject"]: job.digest for job in own if job.names["group"] == "bandpower"
        }

    def changed(before, after):
        return [subject for subject in before if before[subject] != after[subject]]

    first = jobs()
    assert changed(first, jobs(rows + "3,3.vhdr,3.csv,mV\n", citation="Us")) == []
    assert changed(first, jobs(rows.replace("2.csv,", "2.csv,mV"))) == ["2"]
    for keys in (
        {"thresholds": 6},
        {"classes": ["high", "low"]},
        {"units": {"eeg": "mV"}},
        {"rename": {"Fz": "Fpz"}},
        {"bandpower": {"reference": "average"}},
    ):
        assert changed(first, jobs(**keys)) == ["1", "2"]
    for name in ("1.csv", "1.eeg", "1.vmrk"):
        before = jobs()
        with (folder / name).open("ab") as file:
            file.write(b"\n")
        assert changed(before, jobs()) == ["1"]


def test_listing_loads_no_heavy_library():
    code = (
        "import sys, neurocardiac.datasets.sheet, neurocardiac.datasets.bids, neurocardiac.cli;"
        "sys.exit(str({'mne', 'scipy', 'sklearn', 'torch'} & set(sys.modules) or '') or None)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)

import shutil

import numpy as np
import pandas as pd
import pytest
import xarray as xr
import yaml
from support.studies import (
    SITES,
    plan_in,
    run_in_process,
    small_config,
    write_eegmat,
    write_eegmat_file,
)

from neurocardiac.atomic import written_whole
from neurocardiac.errors import InputError
from neurocardiac.windows.selection import select_windows
from neurocardiac.windows.store import open_store


@pytest.fixture
def data(tmp_path):
    write_eegmat(tmp_path / "data" / "eegmat", range(3))
    return tmp_path / "data" / "eegmat"


def selected(folder, config):
    plan = run_in_process(plan_in(folder, config), "join_cohort")
    job = plan.stages.audit_design.jobs[0]
    return select_windows(job.arguments["experiment"], job.arguments["sources"])


def test_a_store_is_plain_xarray_in_a_few_files(tmp_path, data):
    plan = run_in_process(plan_in(tmp_path, small_config()), "extract_features")
    store = plan.stages.extract_features.jobs[0].output
    table = xr.open_zarr(store, chunks=None)
    assert table["value"].shape == (30, 30)
    assert table.attrs["format_version"] == 1
    assert sum(path.is_file() for path in store.rglob("*")) < 40


def test_a_missing_store_is_refused_and_not_created(tmp_path):
    with pytest.raises(InputError, match="Delete it and rerun"):
        open_store(tmp_path / "absent.zarr")
    assert not list(tmp_path.iterdir())


def test_a_failed_write_leaves_the_earlier_output_and_nothing_else(tmp_path):
    def write(text, fail):
        with written_whole(tmp_path / "out") as draft:
            draft.mkdir()
            (draft / "file").write_text(text)
            if fail:
                raise OSError

    write("first", fail=False)
    write("second", fail=False)
    with pytest.raises(OSError):  # noqa: PT011
        write("third", fail=True)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert (tmp_path / "out" / "file").read_text() == "second"


def test_a_duplicate_stops_the_study_and_its_remedy_works(tmp_path, data):
    copy = bytearray((data / "Subject00_2.edf").read_bytes())
    copy[8:13] = b"other"  # Another header on the same samples.
    (data / "Subject02_1.edf").write_bytes(copy)
    with pytest.raises(InputError, match="Subject02_1 repeats Subject00_2") as error:
        selected(tmp_path, small_config())
    config = small_config()
    config["datasets"]["eegmat"] |= yaml.safe_load(str(error.value).split("datasets.eegmat:")[1])
    assert set(selected(tmp_path, config)[0].rows["subject"]) == {"Subject00", "Subject01"}


def test_only_channels_that_every_recording_has_are_used(tmp_path, data):
    write_eegmat_file(data / "Subject01_1.edf", sites=("Cz", *SITES[:0:-1]))
    _, features = selected(tmp_path, small_config())
    assert {name.split("_")[0] for name in features.names} == set(SITES[1:])
    assert np.isfinite(features.values).all()


@pytest.mark.parametrize("features", [["bandpower"], ["hrv"], ["bandpower", "hrv"]])
def test_every_model_loses_the_same_warm_up(tmp_path, data, features):
    config = small_config(datasets={"eegmat": {"path": "eegmat", "hrv": {"context_seconds": 20}}})
    config["experiments"]["loso"]["model"]["features"] = features
    windows, values = selected(tmp_path, config)
    assert set(windows.rows.groupby("recording")["stop"].min()) == {20}
    assert np.isfinite(values.values).all()
    assert set(
        np.diff(windows.rows[windows.scored].query("recording == 'Subject00_1'")["start"])
    ) == {5}


def test_smoothing_is_a_trailing_mean_of_fixed_length_within_its_support(tmp_path, data):
    def with_history(seconds):
        model = {"kind": "recommended", "history_seconds": seconds}
        experiments = {"e": {"model": model, "protocol": "loso"}}
        windows, features = selected(tmp_path, small_config(experiments=experiments))
        index = pd.MultiIndex.from_frame(windows.rows[["recording", "stop"]])
        return windows, pd.DataFrame(features.values, index)

    (_, plain), (windows, smooth) = with_history(0), with_history(30)
    expected = np.exp(np.log(plain).groupby("recording").rolling(8).mean().droplevel(0)).dropna()
    pd.testing.assert_frame_equal(smooth, expected, check_dtype=False, rtol=1e-5)
    assert np.ptp(windows.support, axis=1).max() == pytest.approx(29.1)


def test_a_subject_with_one_recording_still_has_jobs(tmp_path, data):
    shutil.move(data / "Subject01_2.edf", tmp_path)
    plan = run_in_process(plan_in(tmp_path, small_config()), "gather")
    subjects = pd.read_csv(plan.root / "subject-scores.csv").set_index("subject")
    assert subjects.at["Subject01", "note"] == "its test windows hold one class"
    scores = (
        pd.read_csv(plan.root / "scores.csv").query("aggregation == 'subjects'").set_index("metric")
    )
    assert list(scores.loc[["auroc", "accuracy"], "n_subjects"]) == [2, 3]
    assert scores.at["auroc", "value"] == pytest.approx(subjects["auroc"].dropna().mean())

"""Cohorts with holes in them reach a report, and nobody drops out of it silently."""

import edfio
import pandas as pd
import pytest
from support.studies import (
    SITES,
    plan_in,
    run_in_process,
    scores_of,
    small_config,
    write_eegmat,
    write_eegmat_file,
)

from neurocardiac.report.cautions import cautions
from neurocardiac.report.stored import Results

FOREST = {"model": {"kind": "forest", "trees": 10}, "protocol": "loso"}


def drop(path, labels):
    edf = edfio.read_edf(path, lazy_load_data=False)
    edf.drop_signals(labels)
    edf.write(path)


def gathered(folder, datasets, **experiments):
    plan = run_in_process(
        plan_in(folder, small_config(datasets=datasets, experiments=experiments)), "gather"
    )
    results = Results.read(plan.report.arguments["facts"], plan.gather.output, {})
    return plan, pd.read_csv(plan.root / "subject-scores.csv"), " ".join(cautions(results))


@pytest.fixture
def data(tmp_path):
    write_eegmat(tmp_path / "data/eegmat", range(4))
    return tmp_path / "data/eegmat"


def test_a_study_with_no_ecg_has_no_warm_up(tmp_path, data):
    for path in data.iterdir():
        drop(path, ["ECG ECG"])
    _, subjects, text = gathered(tmp_path, {"eegmat": {"path": "eegmat", "hrv": {}}}, e=FOREST)
    assert set(subjects["windows"]) == {16}
    assert "hrv" not in text.lower()


def test_a_study_with_no_eeg_decodes_from_hrv(tmp_path, data):
    for path in data.iterdir():
        drop(path, [f"EEG {site}" for site in SITES])
    plan, _, text = gathered(tmp_path, {"eegmat": {"path": "eegmat"}}, e=FOREST)
    assert scores_of(plan).at["e", "n_subjects"] == 4
    assert "bandpower" not in text


def test_subjects_who_lack_a_modality_or_any_window_are_listed(tmp_path, data):
    for number in (1, 2):
        drop(data / f"Subject00_{number}.edf", ["ECG ECG"])
        drop(data / f"Subject01_{number}.edf", [f"EEG {site}" for site in SITES])
        write_eegmat_file(data / f"Subject04_{number}.edf", seconds=5)
    network = {"model": {"kind": "transformer", "epochs": 1}, "protocol": "loso"}
    plan, subjects, text = gathered(
        tmp_path, {"eegmat": {"path": "eegmat"}}, e={**FOREST, "ablation": True}, net=network
    )
    scored = (
        subjects.dropna(subset="balanced_accuracy")
        .groupby("experiment")["subject"]
        .agg(lambda own: "".join(own.str[-1]))
    )
    assert scored.to_dict() == {
        "e": "023",
        "e-eeg": "23",
        "e-ecg": "23",
        "e-both": "23",
        "net": "123",
    }
    assert "Subject01, Subject04 (no usable window is left to test)" in text
    assert subjects.at[0, "fallback_windows"] == subjects.at[0, "windows"]
    run_in_process(plan)


def test_transfer_between_data_sets_uses_the_channels_that_both_have(tmp_path, data):
    write_eegmat(tmp_path / "data/other", range(10, 13), sites=("Cz", *SITES[:4]), sfreq=500)
    datasets = {name: {"reader": "eegmat", "path": name} for name in ("eegmat", "other")}
    experiment = {
        **FOREST,
        "dataset": "other",
        "protocol": {"kind": "cross-dataset", "source": "eegmat"},
    }
    plan, subjects, _ = gathered(tmp_path, datasets, e=experiment)
    assert list(subjects["subject"]) == ["Subject10", "Subject11", "Subject12"]
    assert scores_of(plan).at["e", "independence"] == "new-subject"
    assert pd.read_parquet(plan.gather.output / "designs.parquet").at[0, "n_features"] == 4 * 5 + 3


def test_densely_rated_wearable_data_goes_through_both_k_folds(tmp_path):
    datasets = {"simulated-cl-drive": {"subjects": 3, "sessions": 2, "seconds": 120, "hrv": None}}
    network = {"kind": "transformer", "epochs": 1}
    plan, *_ = gathered(
        tmp_path,
        datasets,
        purged={"model": network, "protocol": {"kind": "k-fold", "folds": 2}},
        published={
            "model": network,
            "protocol": {"kind": "k-fold", "folds": 2, "as_published": True},
        },
        linear={"model": {"kind": "recommended", "history_seconds": 0}, "protocol": "loso"},
    )
    assert list(scores_of(plan)["independence"]) == [
        "same-recording",
        "same-recording",
        "new-subject",
    ]
    assert (
        "circular shift"
        in pd.read_parquet(plan.gather.output / "designs.parquet").at[2, "exchange"]
    )

"""Ways in which a class could show without any effect of workload, and results could go missing."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support.cohorts import design_of, evaluate, experiment_of, features_of, jobs_of, windows_of
from support.studies import plan_in, run_in_process

from neurocardiac import load_model
from neurocardiac.errors import InputError
from neurocardiac.evaluation.alignment import align
from neurocardiac.evaluation.fitting import Fitter
from neurocardiac.protocols.folds import fold_of_everyone, folds_of
from neurocardiac.report.cautions import cautions
from neurocardiac.report.stored import Results
from neurocardiac.windows.selection import select_windows
from neurocardiac.windows.table import Windows

FOREST = {"kind": "forest", "trees": 30}


def rebuilt(windows, **columns):
    return Windows.from_rows(windows.rows.assign(**columns), windows.classes)


def mean_score(experiment, windows, cohorts):
    jobs = jobs_of(experiment, windows)
    scorers = (evaluate(Fitter(experiment, features), windows, jobs) for features in cohorts)
    return np.mean([own.by_subject["balanced_accuracy"].mean() for own in scorers])


@pytest.mark.parametrize("one_recording", [False, True])
def test_centring_does_not_tell_a_class_by_its_length(one_recording):
    windows = windows_of(14, lengths=(36, 12))
    cohorts = [features_of(windows, 0, seed, offsets=3) for seed in range(4)]
    if one_recording:
        windows = rebuilt(windows, recording=windows.rows["subject"], block=windows.label)
    assert (
        mean_score(
            experiment_of({"kind": "loso", "alignment": "session"}, FOREST), windows, cohorts
        )
        < 0.6
    )


def test_centring_on_more_blocks_of_one_class_is_marked():
    windows, experiment = (
        windows_of(3, lengths=(36, 12)),
        experiment_of({"kind": "loso", "alignment": "session"}),
    )
    assert not design_of(experiment, windows).unevenly_centred
    assert design_of(
        experiment, rebuilt(windows, block=windows.rows["window"] // 4)
    ).unevenly_centred


def test_hrv_that_is_missing_more_in_one_class_does_not_tell_it():
    windows = windows_of(10, lengths=(80, 80))
    features = replace(
        features_of(windows, 0, 0, offsets=0), groups=("bandpower",) * 6 + ("hrv",) * 2
    )
    features.values[
        (windows.label == 1) & (np.random.default_rng(0).random(len(windows)) < 0.7), 6:
    ] = np.nan
    assert mean_score(experiment_of("loso", FOREST), windows, [features]) == pytest.approx(
        0.5, abs=0.05
    )


def test_the_tested_recordings_class_does_not_move_the_calibration_mean():
    windows = rebuilt(windows_of(2, 2), session="one")
    for fold in folds_of(experiment_of({"kind": "loso", "calibration": {}}), windows, "here0"):
        _, test = align(windows.label[:, None].astype(float), windows, fold, "calibration")
        assert np.abs(test) == pytest.approx(1)


def test_a_curve_changes_no_headline_fold():
    windows = windows_of(2, lengths=(40, 40))
    windows = rebuilt(
        windows,
        block=windows.rows["window"] // 4,
        label=np.where(windows.rows["window"] // 4 % 2, "c1", "c0"),
    )
    plain, curved = (
        folds_of(
            experiment_of(
                {"kind": "loso", "calibration": {"source": "recording-start", "curve": curve}}
            ),
            windows,
            "here0",
        )
        for curve in ([], [0.05])
    )
    assert [list(fold.test) for fold in curved] == [list(fold.test) for fold in plain]


def test_a_task_whose_classes_were_never_trained_on_is_refused():
    windows = windows_of(2, tasks=("a", "b"))
    rows = windows.rows.assign(label=windows.rows["task"] + windows.rows["label"])
    with pytest.raises(InputError, match="a lacks the class bc0, bc1"):
        jobs_of(
            experiment_of({"kind": "cross-task", "source": "a", "target": "b"}),
            Windows.from_rows(rows, ()),
        )


def rest_study(folder, context, **statistics):
    cohort = {
        "subjects": 3,
        "channels": 8,
        "hrv": {"context_seconds": context},
        "exclude": ["sub-03/ses-S2/RS_Beg_EO"],
    }
    experiment = {
        "model": "recommended",
        "protocol": {"kind": "loso", "alignment": "rest"},
        "bundle": True,
    }
    statistics = {"permutations": 0, "describe": False, **statistics}
    return plan_in(
        folder,
        {
            "study": "s",
            "datasets": {"simulated": cohort},
            "experiments": {"e": experiment},
            "statistics": statistics,
        },
    )


def test_rest_keeps_hrv_lists_sessions_without_it_and_deploys_alike(tmp_path):
    plan = run_in_process(run_in_process(rest_study(tmp_path, 40), "gather"), "fit_model")
    assert not pd.read_csv(plan.root / "subject-scores.csv")["fallback_windows"].any()
    results = Results.read(plan.report.arguments["facts"], plan.gather.output, {})
    assert "e omits sessions with no rest: sub-03/ses-S2." in cautions(results)

    job = plan.plans["e"].model
    experiment = job.arguments["experiment"]
    windows, features = select_windows(experiment, job.arguments["sources"])
    test = np.flatnonzero(windows.named("recording", "sub-01/ses-S1/MATBmed"))
    expected = Fitter(experiment, features).fit(
        replace(fold_of_everyone(experiment, windows), test=test), windows
    )
    files = plan.stages.simulate_subject.jobs[0].output / "ses-S1/eeg"
    predicted = (
        load_model(job.output).calibrate([files / "RS_Beg_EO.set"]).predict(files / "MATBmed.set")
    )
    np.testing.assert_allclose(
        predicted.query("not warm_up").filter(regex="^p_"), expected.probabilities, atol=1e-5
    )


def test_a_misspelt_held_out_subject_is_refused(tmp_path):
    with pytest.raises(InputError, match=r'no subject "SUB-02"\. Did you mean "sub-02"'):
        rest_study(tmp_path, 10, holdout_subjects=["sub-01", "SUB-02"])

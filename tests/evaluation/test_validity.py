"""The statistics keep their promises on cohorts whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from support.cohorts import evaluate, experiment_of, features_of, jobs_of, quick_fitter, windows_of

from neurocardiac.evaluation.fitting import Fitter
from neurocardiac.evaluation.intervals import permutation_p_value
from neurocardiac.evaluation.null import null_scores

METRIC = "balanced_accuracy"
TRANSFER = {"kind": "cross-task", "source": "a", "target": "b"}


def cohorts(protocol, windows, effect, count, permutations, offsets=1.0):
    jobs = jobs_of(experiment_of(protocol), windows)
    for seed in range(count):
        fitter = quick_fitter(
            experiment_of(protocol, seed=seed), features_of(windows, effect, seed, offsets=offsets)
        )
        yield evaluate(fitter, windows, jobs, permutations)


def test_the_permutation_test_rejects_few_null_cohorts_with_strong_offsets():
    p_values = [
        permutation_p_value(own.by_subject[METRIC].mean(), own.null_of(METRIC).mean(axis=1))
        for own in cohorts("loso", windows_of(12, lengths=(12, 4)), 0, 200, 19, offsets=3)
    ]
    rejected = np.mean(np.array(p_values) <= 0.05)
    print(f"rejected {rejected:.3f}")
    assert rejected <= 0.09
    assert np.mean(p_values) == pytest.approx(0.525, abs=0.07)


@pytest.mark.parametrize(
    "effect", [0, *(pytest.param(e, marks=pytest.mark.slow) for e in (0.7, 3, 8))]
)
def test_the_interval_covers_the_true_score(effect):
    scorers = list(cohorts("loso", windows_of(24), effect, 200, 19))
    truth = np.mean([own.by_subject[METRIC].mean() for own in scorers]) if effect else 0.5
    lows, highs = np.array([own.interval(METRIC, 0.5) for own in scorers]).T
    coverage = np.mean((lows <= truth) & (truth <= highs))
    print(f"true score {truth:.3f}, coverage {coverage:.3f}, width {np.mean(highs - lows):.3f}")
    assert coverage >= 0.9
    assert np.mean(highs - lows) < 0.3


@pytest.mark.parametrize(
    "protocol",
    [
        {"kind": "loso"},
        {"kind": "loso", "alignment": "unlabelled"},
        {"kind": "loso", "alignment": "session"},
        {"kind": "loso", "calibration": {"repeats": 1}},
        {"kind": "k-fold", "folds": 4},
        {"kind": "cross-session"},
        {"kind": "cross-session", "train_on": "everyone"},
        {"kind": "cross-dataset", "source": "there"},
        TRANSFER,
        {**TRANSFER, "train_on": "others"},
        {**TRANSFER, "calibration": {"repeats": 1}},
    ],
    ids=str,
)
def test_with_no_effect_an_honest_protocol_scores_chance(protocol):
    datasets = ("there", "here") if protocol["kind"] == "cross-dataset" else ("here",)
    windows = windows_of(8, 2, ("a", "b"), lengths=(18, 6), datasets=datasets)
    scores = [own.by_subject[METRIC].mean() for own in cohorts(protocol, windows, 0, 15, 0)]
    assert np.mean(scores) == pytest.approx(0.5, abs=0.05)


def test_with_no_effect_the_papers_split_scores_high_and_so_does_its_null():
    experiment, windows = (
        experiment_of({"kind": "as-published", "repeats": 1}),
        windows_of(8, lengths=(40, 40)),
    )
    scorer = evaluate(
        Fitter(experiment, features_of(windows, 0, 0, offsets=3)), windows, ["all"], 5
    )
    assert scorer.by_subject[METRIC].mean() > 0.85
    assert scorer.null_of(METRIC).mean(axis=None) > 0.85


@pytest.mark.parametrize(
    ("protocol", "lengths"),
    [
        ("loso", (9, 4)),
        ({"kind": "loso", "alignment": "session"}, (5, 6, 7)),
        ("cross-session", (8, 8)),
    ],
)
def test_permutations_that_share_a_factorisation_equal_the_refitting_loop(protocol, lengths):
    experiment, windows = experiment_of(protocol, "recommended"), windows_of(5, 3, lengths=lengths)
    features = features_of(windows, 0.5, 0)
    features = type(features)(
        features.values, features.names, ("bandpower",) * 6 + ("hrv",) * 2, ("bandpower",)
    )
    features.values[windows.recording == 3, 6:] = np.nan
    arguments = Fitter(experiment, features), windows, jobs_of(experiment, windows), range(3, 15)
    together, one_by_one = (
        null_scores(*arguments, shortcut=shortcut)
        .set_index(["permutation", "aggregation", "unit"])
        .sort_index()
        for shortcut in (True, False)
    )
    pd.testing.assert_frame_equal(together, one_by_one, atol=1e-6)
    assert together[METRIC].std() > 0

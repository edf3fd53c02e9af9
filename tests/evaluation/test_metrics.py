import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve

from neurocardiac.evaluation.intervals import (
    Dependence,
    holm,
    mean_interval,
    paired_p_value,
    permutation_p_value,
)
from neurocardiac.evaluation.metrics import METRICS, score, score_blind


def by_scikit_learn(labels, probabilities):
    predicted, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
    macro = {"labels": np.unique(labels), "average": "macro", "zero_division": 0}
    right, said = calibration_curve(predicted == labels, confidence, pos_label=True, n_bins=10)
    counts = np.bincount(np.searchsorted(np.linspace(0, 1, 11)[1:-1], confidence))
    return {
        "accuracy": metrics.accuracy_score(labels, predicted),
        "balanced_accuracy": metrics.balanced_accuracy_score(labels, predicted),
        "precision": metrics.precision_score(labels, predicted, **macro),
        "recall": metrics.recall_score(labels, predicted, **macro),
        "f1": metrics.f1_score(labels, predicted, **macro),
        "specificity": np.mean(
            [metrics.recall_score(labels != c, predicted != c) for c in np.unique(labels)]
        ),
        "auroc": np.mean(
            [metrics.roc_auc_score(labels == c, probabilities[:, c]) for c in np.unique(labels)]
        ),
        "brier": metrics.brier_score_loss(
            labels, probabilities, labels=range(probabilities.shape[1])
        ),
        "calibration_error": np.average(np.abs(right - said), weights=counts[counts > 0]),
    }


@pytest.mark.filterwarnings("ignore:y_pred contains classes not in y_true")
@pytest.mark.parametrize("n_classes", [2, 3, 5])
def test_every_metric_agrees_with_scikit_learn(n_classes):
    rng = np.random.default_rng(n_classes)
    units, labels = rng.integers(6, size=400), rng.integers(n_classes, size=400)
    labels[units == 0] %= 2  # One subject lacks the other classes.
    votes = (
        rng.multinomial(10, np.full(n_classes, 1 / n_classes), 400) + 2 * np.eye(n_classes)[labels]
    )
    probabilities = votes / 12  # With many ties, as a forest gives.
    scores = score(labels, probabilities, units)
    for unit in range(6):
        expected = by_scikit_learn(labels[units == unit], probabilities[units == unit])
        assert {name: scores[name][unit] for name in METRICS} == pytest.approx(expected)


def test_a_subject_with_one_class_has_no_class_averaged_metric():
    scores = score(np.zeros(4, int), np.tile([0.8, 0.2], (4, 1)), np.zeros(4, int))
    assert {name for name in METRICS if np.isfinite(scores[name][0])} == {
        "accuracy",
        "brier",
        "calibration_error",
    }


def test_the_majority_score_is_that_of_always_giving_that_answer():
    labels, guess = np.array([0] * 3 + [1] * 7 + [2]), np.array([0.0, 1.0, 0.0])
    expected = by_scikit_learn(labels, np.tile(guess, (11, 1)))
    scores = score_blind(labels, np.zeros(11, int), 3, answer=1)
    assert {name: scores[name][0] for name in METRICS} == pytest.approx(expected)


def test_chance_is_that_of_the_classes_that_a_subject_has():
    scores = score_blind(np.array([0, 1, 2, 0, 0, 2]), np.array([0, 0, 0, 1, 1, 1]), 3, answer=None)
    assert scores["balanced_accuracy"] == pytest.approx([1 / 3, 1 / 2])


def test_with_independent_subjects_the_interval_and_test_are_students():
    rng = np.random.default_rng(0)
    values, independent = rng.normal(0.1, 1, 40), Dependence("independent")
    expected = stats.ttest_1samp(values, 0)
    assert paired_p_value(values, independent) == pytest.approx(expected.pvalue)
    interval = mean_interval(values, independent, 0.95, 100_000, rng)
    assert interval == pytest.approx(tuple(expected.confidence_interval()), abs=0.02)


def test_dependence_is_the_null_s_excess_scatter():
    rng = np.random.default_rng(0)
    null = rng.standard_normal((4000, 20)) + rng.normal(0, np.sqrt(1 / 20), (4000, 1))
    assert Dependence.measure(null, pooled=True).inflation == pytest.approx(2, rel=0.08)
    assert Dependence.measure(null[:5], pooled=True).name == "conditional"


def test_holm_and_permutation_p_values():
    adjusted = holm(np.array([0.04, np.nan, 0.01, 0.03, 0.6]))
    np.testing.assert_allclose(adjusted, [0.09, np.nan, 0.04, 0.09, 0.6])
    assert permutation_p_value(0.7, np.array([0.5, 0.7, 0.8, 0.6])) == 3 / 5

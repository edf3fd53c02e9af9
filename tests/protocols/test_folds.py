from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.cohorts import design_of, experiment_of, features_of, jobs_of, quick_fitter, windows_of

from neurocardiac.datasets.recording import BASELINE
from neurocardiac.errors import InputError
from neurocardiac.protocols.audit import Leak, audit
from neurocardiac.protocols.fold import Unsupported
from neurocardiac.protocols.folds import folds_of
from neurocardiac.protocols.permutation import Exchange
from neurocardiac.windows.table import Windows

TRANSFER = {"kind": "cross-task", "source": "a", "target": "b"}
HONEST = {
    "loso": ({"kind": "loso"}, "new-subject", "none"),
    "loso unlabelled": ({"kind": "loso", "alignment": "unlabelled"}, "new-subject", "unlabelled"),
    "loso session": ({"kind": "loso", "alignment": "session"}, "new-subject", "unlabelled"),
    "loso calibrated": (
        {"kind": "loso", "calibration": {"repeats": 1}},
        "new-recording",
        "labelled",
    ),
    "loso start": (
        {"kind": "loso", "calibration": "recording-start"},
        "same-recording",
        "labelled",
    ),
    "loso rest": (
        {"kind": "loso", "rest": {"source": "first-class", "seconds": 7.5}},
        "same-recording",
        "labelled",
    ),
    "k-fold": ({"kind": "k-fold", "folds": 3}, "new-recording", "labelled"),
    "session": ({"kind": "cross-session"}, "new-recording", "labelled"),
    "session pooled": (
        {"kind": "cross-session", "train_on": "everyone"},
        "new-recording",
        "labelled",
    ),
    "task": (TRANSFER, "new-recording", "labelled"),
    "task others": ({**TRANSFER, "train_on": "others"}, "new-subject", "none"),
    "task calibrated": (
        {**TRANSFER, "calibration": {"repeats": 1, "curve": [0.1]}},
        "new-recording",
        "labelled",
    ),
    "dataset": ({"kind": "cross-dataset", "source": "there"}, "new-subject", "none"),
}
LEAKY = [
    {"kind": "as-published", "repeats": 2},
    {"kind": "k-fold", "as_published": True},
    {**TRANSFER, "calibration": {"source": "as-published", "repeats": 2}},
]


def cohort_for(protocol, subjects=3, sessions=2, **keys):
    datasets = ("there", "here") if protocol["kind"] == "cross-dataset" else ("here",)
    return windows_of(subjects, sessions, ("a", "b"), datasets=datasets, **keys)


def rebuilt(windows, **columns):
    return Windows.from_rows(windows.rows.assign(**columns), windows.classes)


def densely_rated(windows, seed=0):
    """A fresh label for every 10 s."""
    rated = rebuilt(windows, block=windows.rows["window"] // 4)
    labels = np.random.default_rng(seed).choice(windows.classes, rated.block.max() + 1)
    return rebuilt(rated, label=labels[rated.block])


def all_folds(experiment, windows):
    folds = []
    for job in jobs_of(experiment, windows):
        with suppress(Unsupported):
            folds += folds_of(experiment, windows, job)
    return folds


@settings(
    max_examples=120, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)
@given(
    name=st.sampled_from(list(HONEST)),
    model=st.sampled_from(["forest", "light-cnn"]),
    subjects=st.integers(2, 4),
    sessions=st.integers(1, 3),
    lengths=st.lists(st.integers(1, 30), min_size=2, max_size=3),
    reach=st.sampled_from([0.0, 3.3, 20.0]),
    dense=st.booleans(),
    seed=st.integers(0, 99),
)
def test_no_honest_fold_shares_signal_or_reads_test_labels(
    name, model, subjects, sessions, lengths, reach, dense, seed
):
    protocol = HONEST[name][0]
    windows = cohort_for(protocol, subjects, sessions, lengths=lengths, reach=reach)
    windows = densely_rated(windows, seed) if dense else windows
    try:
        experiment = experiment_of(protocol, model, seed)
        folds = all_folds(experiment, windows)
    except Leak:
        raise
    except InputError:
        return
    fitter = quick_fitter(experiment, features_of(windows, 1, seed))
    for fold in folds:
        seen, (starts, stops) = np.append(fold.labelled, fold.rest), windows.support.T
        test = fold.test[:, None]
        same = windows.recording[test] == windows.recording[seen]
        assert not (same & (starts[test] < stops[seen]) & (starts[seen] < stops[test])).any()
        labels = windows.label.copy()
        labels[fold.test] = (labels[fold.test] + 1) % len(windows.classes)
        changed = fitter.fit(fold, replace(windows, label=labels)).probabilities
        np.testing.assert_array_equal(changed, fitter.fit(fold, windows).probabilities)


@pytest.mark.parametrize(("protocol", "independence", "target_data"), HONEST.values(), ids=HONEST)
def test_independence_is_computed_from_the_folds(protocol, independence, target_data):
    design = design_of(experiment_of(protocol), cohort_for(protocol, lengths=(20, 20)))
    assert (design.independence, design.target_data, design.unscored) == (
        independence,
        target_data,
        {},
    )


@pytest.mark.parametrize("protocol", LEAKY)
def test_the_papers_splits_are_marked_and_always_get_a_null(protocol):
    experiment = experiment_of(protocol, permutations=0)
    assert design_of(experiment, cohort_for(protocol)).independence == "same-recording"
    assert experiment.permutations == 19


@pytest.mark.parametrize("as_published", [False, True])
def test_a_network_stops_on_other_subjects_unless_as_published(as_published):
    experiment, windows = (
        experiment_of({"kind": "loso", "as_published": as_published}, "light-cnn"),
        windows_of(5),
    )
    for fold in all_folds(experiment, windows):
        train, validation, test = (
            {*windows.subject[own]} for own in (fold.train, fold.validation, fold.test)
        )
        assert not train & validation
        assert (validation == test) == as_published
    assert design_of(experiment, windows).independence == (
        "same-recording" if as_published else "new-subject"
    )


def test_k_fold_tests_each_window_once_and_keeps_blocks_whole():
    windows = densely_rated(windows_of(3, lengths=(60, 60), reach=6))
    folds = all_folds(experiment_of({"kind": "k-fold", "folds": 5}), windows)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(
        np.flatnonzero(windows.scored)
    )
    assert not any({*windows.block[fold.train]} & {*windows.block[fold.test]} for fold in folds)


def test_calibration_is_balanced_whatever_the_recordings_lengths():
    windows = windows_of(2, 2, lengths=(40, 12))
    for source in ("other-recordings", "recording-start"):
        for fold in all_folds(experiment_of({"kind": "loso", "calibration": source}), windows):
            assert np.ptp(np.bincount(windows.label[fold.calibration])) == 0


def test_rest_comes_from_a_baseline_that_is_neither_trained_on_nor_scored():
    windows = windows_of(3, 2, lengths=(20, 20, 20))
    rest = windows.rows["label"] == "c2"
    rows = windows.rows.assign(
        **{key: windows.rows[key].mask(rest, BASELINE) for key in ("label", "task")}
    )
    windows, experiment = (
        Windows.from_rows(rows, ("c0", "c1")),
        experiment_of({"kind": "loso", "alignment": "rest"}),
    )
    design = design_of(experiment, windows)
    assert (design.independence, design.target_data) == ("new-subject", "unlabelled")
    for fold in all_folds(experiment, windows):
        assert len(fold.rest) == 6 * 11
        assert rest[fold.rest].all()
        assert not rest[np.append(fold.train, fold.test)].any()
    assert (Exchange.of(windows).labels(0, 0)[rest] == -1).all()


def test_only_held_out_subjects_are_scored():
    windows = windows_of(4, 2)
    for protocol in ("loso", {"kind": "k-fold", "folds": 2}):
        folds = all_folds(replace(experiment_of(protocol), holdout=("here1",)), windows)
        assert {windows.rows["subject"][i] for fold in folds for i in fold.test} == {"here1"}


def move(fold, positions, role):
    return replace(
        fold,
        **{role: np.append(getattr(fold, role), positions)},
        test=np.setdiff1d(fold.test, positions),
    )


@pytest.mark.parametrize(
    ("plant", "cause"),
    [
        (
            lambda fold: replace(fold, train=np.append(fold.train, fold.test[0])),
            "trains on windows",
        ),
        (lambda fold: move(fold, fold.test[0] + 1, "train"), "same raw signal"),
        (lambda fold: move(fold, fold.test[0] + 1, "calibration"), "same raw signal"),
        (lambda fold: move(fold, fold.test[0] + 1, "rest"), "rest overlaps"),
        (lambda fold: move(fold, fold.test[0], "train"), "label block"),
        (lambda fold: move(fold, fold.test[:5], "train"), "a subject lies on both sides"),
        (lambda fold: move(fold, fold.test[:5], "validation"), "a subject lies on both sides"),
        (lambda fold: replace(fold, unlabelled=fold.test), "undeclared target data"),
    ],
)
def test_a_planted_leak_fails_the_audit(plant, cause):
    experiment, windows = experiment_of("loso"), windows_of(3)
    (fold,) = folds_of(experiment, windows, "here0")
    with pytest.raises(Leak, match=cause):
        audit(plant(fold), windows, experiment.protocol)


def test_one_signal_in_two_data_sets_fails_the_audit():
    protocol = HONEST["dataset"][0]
    windows = cohort_for(protocol)
    copies = windows.rows["recording"].isin(["here0/v0/a/c0", "there2/v1/b/c1"])
    with pytest.raises(Leak, match="same raw signal"):
        all_folds(
            experiment_of(protocol), rebuilt(windows, fingerprint=np.where(copies, "same", ""))
        )


@pytest.mark.parametrize(
    ("protocol", "cohort", "reason"),
    [
        ("loso", {"subjects": 1}, "needs two or more"),
        ("loso", {"subjects": 3, "lengths": (9,)}, "there is only c0"),
        ("cross-session", {"subjects": 3}, "more than one session"),
        (TRANSFER, {"subjects": 3}, 'no task "b"'),
        ({"kind": "loso", "calibration": {}}, {"subjects": 3}, "second recording"),
        ({"kind": "loso", "alignment": "rest"}, {"subjects": 3}, "no rest recording"),
        ("k-fold", {"subjects": 3}, "into 10 folds"),
    ],
)
def test_what_the_listing_cannot_support_is_refused_before_any_job(protocol, cohort, reason):
    with pytest.raises(InputError, match=reason):
        jobs_of(experiment_of(protocol), windows_of(**cohort))


def test_normalising_one_class_alone_is_refused_before_any_fit():
    windows = windows_of(3)
    experiment = experiment_of({"kind": "loso", "alignment": "unlabelled"})
    with pytest.raises(InputError, match="several classes"):
        design_of(experiment, rebuilt(windows, task=windows.rows["label"]))


def test_labels_are_exchanged_in_whole_blocks_within_each_visit():
    windows = windows_of(4, 2, ("a", "b"), lengths=(9, 5, 7))
    exchange = Exchange.of(windows)
    rows = windows.rows.assign(new=exchange.labels(0, 0))
    assert (rows.groupby("recording")["new"].nunique() == 1).all()
    assert (rows.groupby(["subject", "session", "task"])["new"].nunique() == 3).all()
    assert (rows["new"] != windows.label).any()
    assert exchange.log_labellings() == pytest.approx(16 * np.log(6))


def test_dense_ratings_are_shifted_round_and_not_shuffled():
    windows = densely_rated(windows_of(2, lengths=(80, 80)))
    labels = Exchange.of(windows).labels(0, 3)
    assert (labels != windows.label).any()
    for subject in range(2):
        old, new = (own[windows.subject == subject][::4] for own in (windows.label, labels))
        assert any((np.roll(old, shift) == new).all() for shift in range(len(old)))


def test_labels_that_differ_only_between_subjects_are_exchanged_between_them():
    windows = windows_of(8, 2)
    windows = rebuilt(windows, label=np.where(windows.subject < 3, "c0", "c1"))
    labels = Exchange.of(windows).labels(0, 1).reshape(8, -1)
    assert (np.ptp(labels, axis=1) == 0).all()
    assert labels[:, 0].sum() == 5
    assert (labels.ravel() != windows.label).any()

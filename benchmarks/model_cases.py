"""Fitting, explaining and testing the tabular models."""

import numpy as np
from harness import Contest, case
from support.cohorts import experiment_of, features_of, jobs_of, windows_of

from neurocardiac.evaluation.fitting import Fitter
from neurocardiac.evaluation.intervals import Dependence, mean_interval
from neurocardiac.evaluation.metrics import score
from neurocardiac.evaluation.null import null_scores
from neurocardiac.protocols.folds import folds_of
from neurocardiac.windows.selection import Features

WINDOWS = {"12,000 x 300": 12_000, "120,000 x 300": 120_000}


def problem(model, rows, seed, n_features=300):
    """A fitter, and a fold that trains on 20 subjects with three classes."""
    windows, experiment = (
        windows_of(21, 2, lengths=(rows // 120,) * 3),
        experiment_of("loso", model),
    )
    made = features_of(windows, 1, seed, n_features, offsets=0.3)
    features = Features(made.values.astype(np.float32), made.names, made.groups, made.required)
    return Fitter(experiment, features), folds_of(experiment, windows, "here0")[0], windows


@case("Forest fit", "scikit-learn", WINDOWS)
def forest_fit(rows, folder, seed):
    from usual_recipe import forest

    fitter, fold, windows = problem("forest", rows, seed)
    X, y, accuracy = fitter.features.values, windows.label, {}

    def ours():
        accuracy["ours"] = np.mean(
            fitter.fit(fold, windows).probabilities.argmax(axis=1) == y[fold.test]
        )

    def peer():
        theirs = forest(X[fold.train], y[fold.train]).score(X[fold.test], y[fold.test])
        print(f"<!-- accuracy: ours {accuracy['ours']:.3f}, scikit-learn's {theirs:.3f} -->")

    fitter.decoder(fold, windows)  # Imports the backend.
    return Contest(ours, peer if rows == 12_000 else None, rounds=1)


@case("Recommended model's fit, with tuning", "LogisticRegressionCV", WINDOWS)
def recommended_fit(rows, folder, seed):
    from sklearn.linear_model import LogisticRegressionCV
    from sklearn.model_selection import GroupKFold
    from sklearn.preprocessing import scale

    fitter, fold, windows = problem("recommended", rows, seed)
    X, y = fitter.features.values[fold.train], windows.label[fold.train]
    folds = list(GroupKFold(10).split(X, y, windows.subject[fold.train]))
    peer = lambda: LogisticRegressionCV(cv=folds).fit(scale(X), y)  # noqa: E731
    return Contest(lambda: fitter.fit(fold, windows), peer if rows == 12_000 else None, rounds=1)


@case("Logistic fit", "", WINDOWS)
def logistic_fit(rows, folder, seed):
    fitter, fold, windows = problem("logistic", rows, seed)
    return Contest(lambda: fitter.fit(fold, windows), rounds=2)


@case("SHAP of a forest of 2,400 x 100", "", {"20 windows": 20, "200 windows": 200})
def shap(count, folder, seed):
    fitter, fold, windows = problem("forest", 2400, seed, 100)
    model = fitter.fit(fold, windows).decoder.classifier
    return Contest(lambda: model.shap_values(fitter.features.values[:count]), rounds=2)


@case(
    "1,000 permutations of the recommended model", "refitting, from 5 of them", {"24 subjects": 24}
)
def permutations(subjects, folder, seed):
    windows, experiment = (
        windows_of(subjects, lengths=(66, 22)),
        experiment_of("loso", "recommended"),
    )
    fitter = Fitter(experiment, features_of(windows, 1, seed, 98))
    jobs = jobs_of(experiment, windows)
    return Contest(
        lambda: null_scores(fitter, windows, jobs, range(1000)),
        lambda: null_scores(fitter, windows, jobs, range(5), shortcut=False),
        peer_scale=200,
        rounds=2,
    )


@case(
    "10,000 bootstrap draws",
    "a loop over scikit-learn, from 100",
    {"24 subjects": 24, "240 subjects": 240},
)
def bootstrap(subjects, folder, seed):
    from sklearn.metrics import balanced_accuracy_score

    rng = np.random.default_rng(seed)
    labels, probabilities = (
        rng.integers(2, size=(subjects, 44)),
        rng.dirichlet([1, 1], (subjects, 44)),
    )
    predicted = probabilities.argmax(axis=2)

    def ours():
        scores = score(labels.ravel(), probabilities.reshape(-1, 2), np.arange(subjects).repeat(44))
        mean_interval(scores["balanced_accuracy"], Dependence("independent"), 0.95, 10_000, rng)

    def peer():
        for drawn in rng.integers(subjects, size=(100, subjects)):
            balanced_accuracy_score(labels[drawn].ravel(), predicted[drawn].ravel())

    return Contest(ours, peer, peer_scale=100)

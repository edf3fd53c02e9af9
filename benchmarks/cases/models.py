"""Fitting, explaining and testing the tabular models."""

from functools import partial

import numpy as np
from harness import Contest, case

WINDOWS = {"12,000 x 300": 12_000, "120,000 x 300": 120_000}


def problem(model, rows, seed, n_features=300):
    """A fitter, and a fold that trains on 20 subjects with three classes. Features are powers."""
    from support.cohorts import experiment_of, features_of, windows_of

    from neurocardiac.evaluation.fitting import Fitter
    from neurocardiac.protocols.folds import folds_of
    from neurocardiac.windows.selection import Features

    windows = windows_of(21, 2, lengths=(rows // 120,) * 3)
    experiment = experiment_of("loso", model)
    made = features_of(windows, 1, seed, n_features, offsets=0.3)
    powers = np.exp(made.values, dtype=np.float32)
    fitter = Fitter(experiment, Features(powers, made.names, made.groups, made.required))
    fold = folds_of(experiment, windows, "here0")[0]
    fitter.decoder(fold, windows)  # Loads the libraries.
    return fitter, fold, windows


def fit(model, make_peer, rows, folder, seed, peer_scale=1):
    """`make_peer(X, y, subjects)` gives a fitted scikit-learn model."""
    fitter, fold, windows = problem(model, rows, seed)
    X, y, accuracy = fitter.features.values, windows.label, {}

    def ours():
        predicted = fitter.fit(fold, windows).probabilities.argmax(axis=1)
        accuracy["ours"] = np.mean(predicted == y[fold.test])

    def peer():
        fitted = make_peer(X[fold.train], y[fold.train], windows.subject[fold.train])
        accuracy["peer"] = fitted.score(X[fold.test], y[fold.test])

    def remark():
        return ", accuracy {ours:.2f} against {peer:.2f}".format(**accuracy) * (peer_scale == 1)

    import usual_recipe  # noqa: F401  Loads the peer's libraries.

    return Contest(ours, peer, peer_scale, 2 if rows == 12_000 else 1, remark)


@case("Forest fit", "Python", "scikit-learn; on the larger, scaled from 10 trees", WINDOWS)
def forest_fit(rows, folder, seed):
    from usual_recipe import forest

    trees = 100 if rows == 12_000 else 10
    return fit(
        "forest", lambda X, y, _: forest(X, y, trees=trees), rows, folder, seed, 100 // trees
    )


def on_logarithms(classifier):
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer, StandardScaler

    return make_pipeline(FunctionTransformer(np.log), StandardScaler(), classifier)


def tuned_ridge(X, y, subjects):
    """Its penalty is chosen by leaving out windows, which is quicker than ours but leaks."""
    from sklearn.linear_model import RidgeClassifierCV

    return on_logarithms(RidgeClassifierCV(len(X) * np.logspace(-3, 2, 11))).fit(X, y)


def regression(X, y, subjects):
    from sklearn.linear_model import LogisticRegression

    return on_logarithms(LogisticRegression(class_weight="balanced", max_iter=5000)).fit(X, y)


case("Recommended fit, with tuning", "Python", "scikit-learn's RidgeClassifierCV", WINDOWS)(
    partial(fit, "recommended", tuned_ridge)
)
case("Logistic fit", "Python", "scikit-learn", WINDOWS)(partial(fit, "logistic", regression))


@case(
    "SHAP of a forest of 2,400 x 100",
    "Python",
    "shap on scikit-learn's forest",
    {"20 windows": 20, "200 windows": 200},
)
def shap_values(count, folder, seed):
    from shap import TreeExplainer
    from usual_recipe import forest

    fitter, fold, windows = problem("forest", 2400, seed, 100)
    X, ours = fitter.features.values, fitter.fit(fold, windows).decoder.classifier
    theirs = forest(X[fold.train], windows.label[fold.train])
    return Contest(
        lambda: ours.shap_values(X[:count]),
        lambda: TreeExplainer(theirs[-1]).shap_values(theirs[:-1].transform(X[:count])),
        rounds=2,
    )


@case(
    "1,000 permutations of the recommended model",
    "Python",
    "refitting, scaled from 2",
    {"24 subjects x 88 windows": 1, "24 x 880": 10},
)
def permutations(scale, folder, seed):
    from support.cohorts import experiment_of, features_of, jobs_of, windows_of

    from neurocardiac.evaluation.fitting import Fitter
    from neurocardiac.evaluation.null import null_scores

    windows, experiment = (
        windows_of(24, lengths=(66 * scale, 22 * scale)),
        experiment_of("loso", "recommended"),
    )
    fitter = Fitter(experiment, features_of(windows, 1, seed, 98))
    null = partial(null_scores, fitter, windows, jobs_of(experiment, windows))
    return Contest(
        partial(null, range(1000)), partial(null, range(2), shortcut=False), 500, rounds=2
    )


@case(
    "10,000 bootstrap draws",
    "Python",
    "scikit-learn by subject, then SciPy's bootstrap",
    {"24 subjects": 24, "240 subjects": 240},
)
def bootstrap(subjects, folder, seed):
    from scipy import stats
    from sklearn.metrics import balanced_accuracy_score

    from neurocardiac.evaluation.intervals import Dependence, mean_interval
    from neurocardiac.evaluation.metrics import score

    rng = np.random.default_rng(seed)
    labels, probabilities = (
        rng.integers(2, size=(subjects, 44)),
        rng.dirichlet([1, 1], (subjects, 44)),
    )

    def ours():
        scores = score(labels.ravel(), probabilities.reshape(-1, 2), np.arange(subjects).repeat(44))
        mean_interval(scores["balanced_accuracy"], Dependence("independent"), 0.95, 10_000, rng)

    def peer():
        scores = list(map(balanced_accuracy_score, labels, probabilities.argmax(axis=2)))
        stats.bootstrap((scores,), np.mean, n_resamples=10_000, method="percentile", rng=rng)

    return Contest(ours, peer)

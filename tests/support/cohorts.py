"""Cohorts of features alone, and a model quick enough to run on hundreds of them."""

import numpy as np
import pandas as pd

from neurocardiac.config.experiments import resolve_experiments
from neurocardiac.config.study import Statistics
from neurocardiac.config.validation import validate
from neurocardiac.datasets.recording import LabelSpan, Recording
from neurocardiac.evaluation.design import Design
from neurocardiac.evaluation.fitting import Fitter
from neurocardiac.evaluation.null import null_scores
from neurocardiac.evaluation.scoring import Scorer
from neurocardiac.models.interface import Decoder
from neurocardiac.protocols.folds import folds_of
from neurocardiac.protocols.jobs import fold_jobs
from neurocardiac.windows.selection import Features
from neurocardiac.windows.table import Windows


def experiment_of(protocol, model="forest", seed=0, **keys):
    datasets = {name: {"reader": "simulated"} for name in ("here", "there")}
    experiment = {"dataset": "here", "model": model, "protocol": protocol, **keys}
    study = {"study": "s", "seed": seed, "datasets": datasets, "experiments": {"e": experiment}}
    return resolve_experiments(validate(study))["e"]


def windows_of(subjects, sessions=1, tasks=("a",), lengths=(10, 10), reach=0.0, datasets=("here",)):
    """One recording for each class, of `lengths` windows: 5 s long, every 2.5 s."""
    rows = pd.DataFrame(
        [
            (dataset, f"{dataset}{subject}", f"v{session}", task, f"c{label}", window)
            for dataset in datasets
            for subject in range(subjects)
            for session in range(sessions)
            for task in tasks
            for label, length in enumerate(lengths)
            for window in range(length)
        ],
        columns=["dataset", "subject", "session", "task", "label", "window"],
    )
    rows["recording"] = rows["subject"].str.cat(rows[["session", "task", "label"]], sep="/")
    start = 2.5 * rows["window"]
    rows = rows.assign(start=start, stop=start + 5, block=0, fingerprint="")
    rows = rows.assign(support_start=start - reach, support_stop=start + 5 + reach)
    rows["scored"] = rows["window"] % 2 == 0
    return Windows.from_rows(rows, tuple(f"c{label}" for label in range(len(lengths))))


def features_of(windows, effect, seed, n_features=8, offsets=1.0):
    """Noise on offsets of the subject, session and recording. Two features carry the effect."""
    rng = np.random.default_rng(seed)
    values = rng.standard_normal((len(windows), n_features))
    for codes in (windows.subject, windows.session, windows.recording):
        values += offsets * rng.standard_normal((codes.max() + 1, n_features))[codes]
    values[:, :2] += effect * windows.label[:, None]
    names = tuple(f"f{number}" for number in range(n_features))
    return Features(values, names, ("bandpower",) * n_features, ("bandpower",))


def jobs_of(experiment, windows):
    rows = windows.rows[windows.rows["dataset"] == experiment.dataset]
    recordings = [
        Recording(*names, (), tuple(map(LabelSpan, own["label"].unique())))
        for names, own in rows.groupby(["recording", "subject", "session", "task"])
    ]
    return fold_jobs(experiment, recordings)


class NearestMean:
    def fit(self, X, y):
        self.classes_ = np.flatnonzero(np.bincount(y))
        members = y == self.classes_[:, None]
        self.means = members @ X / members.sum(axis=1, keepdims=True)

    def predict_proba(self, X):
        closeness = 1 / (1e-9 + ((X[:, None] - self.means) ** 2).sum(axis=2))
        return closeness / closeness.sum(axis=1, keepdims=True)


def quick_fitter(experiment, features, classifier=NearestMean):
    return Fitter(experiment, features, build=lambda settings, context: Decoder(classifier()))


def evaluate(fitter, windows, jobs, permutations=0, pooled=True):
    """The scorer of a whole experiment, by the code that the jobs run."""
    experiment = fitter.experiment
    folds = [fold for job in jobs for fold in folds_of(experiment, windows, job)]
    probabilities = np.vstack([fitter.fit(fold, windows).probabilities for fold in folds])
    sizes = [len(fold.test) for fold in folds]
    predictions = windows.rows.iloc[np.concatenate([fold.test for fold in folds])].assign(
        fold=np.repeat([fold.name for fold in folds], sizes),
        repeat=np.repeat([fold.repeat for fold in folds], sizes),
        **{f"p_{name}": p for name, p in zip(windows.classes, probabilities.T, strict=True)},
    )
    null = null_scores(fitter, windows, jobs, range(permutations))
    statistics = Statistics(bootstrap=2000)
    return Scorer(predictions, windows.classes, null, pooled, statistics, experiment.seed)


def design_of(experiment, windows):
    return Design.of(experiment, windows, jobs_of(experiment, windows), features_of(windows, 0, 0))

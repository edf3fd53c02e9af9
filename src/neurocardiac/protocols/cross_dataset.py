"""Train on one data set and test each subject of another."""

from collections.abc import Iterator, Sequence

from numpy.random import Generator

from neurocardiac.config.experiments import Experiment
from neurocardiac.datasets.recording import Recording
from neurocardiac.protocols.fold import Independence, Split
from neurocardiac.windows.table import Windows


def fold_names(experiment: Experiment, recordings: Sequence[Recording]) -> list[str]:
    return sorted({recording.subject for recording in recordings})


def splits(experiment: Experiment, windows: Windows, name: str, rng: Generator) -> Iterator[Split]:
    # Labs reuse ids across their data sets, so the same id in the source is left out as well.
    own, in_target = windows.named("subject", name), windows.named("dataset", experiment.dataset)
    yield Split(name, ~in_target & ~own, in_target & own, Independence.NEW_SUBJECT)

"""Leave one subject out."""

from collections.abc import Iterator, Sequence

from numpy.random import Generator

from neurocardiac.config.experiments import Experiment
from neurocardiac.datasets.recording import Recording
from neurocardiac.protocols.fold import Independence, Split, Unsupported
from neurocardiac.windows.table import Windows


def fold_names(experiment: Experiment, recordings: Sequence[Recording]) -> list[str]:
    subjects = sorted({recording.subject for recording in recordings})
    if len(subjects) < 2:
        raise Unsupported("leaving one subject out needs two or more, and there is one")
    return subjects


def splits(experiment: Experiment, windows: Windows, name: str, rng: Generator) -> Iterator[Split]:
    tested = windows.named("subject", name)
    yield Split(name, ~tested, tested, Independence.NEW_SUBJECT)

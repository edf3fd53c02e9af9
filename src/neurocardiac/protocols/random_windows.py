"""The papers' split: a random share of all windows trains, so every recording is on both sides."""

from collections.abc import Iterator, Sequence

import numpy as np

from neurocardiac.config.experiments import Experiment
from neurocardiac.config.protocols import RandomWindows
from neurocardiac.datasets.recording import Recording
from neurocardiac.protocols.fold import Independence, Split
from neurocardiac.windows.table import Windows


def fold_names(experiment: Experiment, recordings: Sequence[Recording]) -> list[str]:
    return ["all"]


def splits(
    experiment: Experiment, windows: Windows, name: str, rng: np.random.Generator
) -> Iterator[Split]:
    assert isinstance(experiment.protocol, RandomWindows)
    trains = rng.permutation(len(windows)) < experiment.protocol.train_share * len(windows)
    yield Split(name, trains, ~trains, Independence.SAME_RECORDING)

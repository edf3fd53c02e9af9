"""Where the jobs of one experiment leave their results."""

from pathlib import Path
from typing import NamedTuple

from neurocardiac.config.experiments import Experiment


class ExperimentOutputs(NamedTuple):
    experiment: Experiment
    classes: tuple[str, ...]
    subjects: tuple[str, ...]
    """Everyone in the listing, scored or not."""
    design: Path
    folds: tuple[Path, ...]
    nulls: tuple[Path, ...]
    complete: bool = True
    """False where `folds` are only those that have finished."""

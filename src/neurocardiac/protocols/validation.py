"""Sets aside the windows on which a network's training is stopped."""

from dataclasses import replace

import numpy as np

from neurocardiac.config.deep import Deep
from neurocardiac.config.experiments import Experiment
from neurocardiac.protocols.fold import Fold, Unsupported
from neurocardiac.windows.table import Windows


def with_validation(
    fold: Fold, windows: Windows, experiment: Experiment, rng: np.random.Generator
) -> Fold:
    """Whole subjects from the training side, or whole sessions where it holds one subject."""
    if not isinstance(experiment.model, Deep):
        return fold
    if getattr(experiment.protocol, "as_published", False):
        return replace(fold, validation=fold.test)
    for codes in (windows.subject[fold.train], windows.session[fold.train]):
        if len(units := np.unique(codes)) > 1:
            count = max(round(experiment.model.validation_share * len(units)), 1)
            aside = np.isin(codes, rng.permutation(units)[:count])
            return replace(fold, train=fold.train[~aside], validation=fold.train[aside])
    raise Unsupported("its training side has no second subject or session to stop training on")

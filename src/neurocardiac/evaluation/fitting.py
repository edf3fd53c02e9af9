"""Fits a fresh model on one fold and predicts its test windows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from neurocardiac.arrays import Floats
from neurocardiac.config.experiments import Experiment
from neurocardiac.config.models import ModelSettings
from neurocardiac.config.protocols import Transfer
from neurocardiac.evaluation.alignment import aligned
from neurocardiac.models import build_decoder
from neurocardiac.models.interface import Classifier, Context, Decoder, Representation
from neurocardiac.protocols.fold import Fold
from neurocardiac.seeds import seed_for
from neurocardiac.windows.selection import Features
from neurocardiac.windows.table import Windows


class Fitted(NamedTuple):
    classifier: Classifier
    inputs: Floats
    """The test windows as the classifier saw them."""
    probabilities: Floats
    """(test windows, classes)."""


@dataclass(frozen=True)
class Fitter:
    experiment: Experiment
    features: Features
    threads: int = 1
    build: Callable[[ModelSettings, Context], Decoder] = build_decoder

    def fit(self, fold: Fold, windows: Windows) -> Fitted:
        """Test labels are never read: only those of the training and calibration windows."""
        fitted_on = np.concatenate([fold.train, fold.calibration])
        decoder = self.build(self.experiment.model, self._context(fold, windows))
        train, test = self._inputs(fold, windows, decoder.representation)
        decoder.classifier.fit(train, windows.label[fitted_on])
        probabilities = np.zeros((len(test), len(windows.classes)))
        probabilities[:, decoder.classifier.classes_] = decoder.classifier.predict_proba(test)
        return Fitted(decoder.classifier, test, probabilities)

    @property
    def _alignment(self) -> str:
        protocol = self.experiment.protocol
        return protocol.alignment if isinstance(protocol, Transfer) else "source"

    def _context(self, fold: Fold, windows: Windows) -> Context:
        required = self.experiment.required
        optional = [i for i, group in enumerate(self.features.groups) if group not in required]
        # Alignment blanks a test feature too, where its reference windows lack it.
        target = np.concatenate([fold.test, fold.calibration, fold.unlabelled])
        return Context(
            seed=seed_for(self.experiment.seed, "model", fold.name, fold.repeat),
            n_classes=len(windows.classes),
            features=self.features.names,
            optional=tuple(optional),
            needs_fallback=bool(np.isnan(self.features.values[:, optional][target]).any()),
            threads=self.threads,
        )

    def _inputs(
        self, fold: Fold, windows: Windows, representation: Representation | None
    ) -> tuple[Floats, Floats]:
        """The training windows followed by the calibration windows, and the test windows."""
        values = self.features.values
        fitted_on = np.concatenate([fold.train, fold.calibration])
        if representation is not None:
            values = representation.fit(values[fitted_on]).transform(values)
        if self._alignment == "source":
            return values[fitted_on], values[fold.test]
        reference = fold.calibration if self._alignment == "calibration" else fold.unlabelled
        train = aligned(values, windows, fold.train, fold.train)
        calibration = aligned(values, windows, fold.calibration, reference)
        return np.vstack([train, calibration]), aligned(values, windows, fold.test, reference)

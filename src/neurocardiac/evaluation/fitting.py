"""Fits a fresh model on one fold and predicts its test windows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from neurocardiac.arrays import Floats, Integers
from neurocardiac.config.experiments import Experiment
from neurocardiac.config.models import ModelSettings
from neurocardiac.evaluation.alignment import align
from neurocardiac.models import build_decoder
from neurocardiac.models.interface import Allocation, Context, Decoder, Pretrained
from neurocardiac.protocols.fold import Fold
from neurocardiac.seeds import seed_for
from neurocardiac.windows.selection import Features
from neurocardiac.windows.table import Windows


class Fitted(NamedTuple):
    decoder: Decoder
    inputs: Floats
    """The test windows as the classifier saw them."""
    probabilities: Floats
    """(test windows, classes), or (test windows, labellings, classes)."""


@dataclass(frozen=True)
class Fitter:
    experiment: Experiment
    features: Features
    pretrained: Pretrained = Pretrained()
    allocation: Allocation = Allocation()
    build: Callable[[ModelSettings, Context], Decoder] = build_decoder

    def fit(self, fold: Fold, windows: Windows, labellings: Integers | None = None) -> Fitted:
        """`labellings`, (windows, labellings), replaces the labels, for a model that takes many."""
        labels = windows.label if labellings is None else labellings
        decoder, values = self.decoder(fold, windows), self.features.values
        if decoder.representation is not None:
            values = decoder.representation.fit(values[fold.fitted]).transform(values)
        train, test = align(values, windows, fold, self.experiment.protocol.aligned_by)
        del values  # It may be the largest array of the job.
        extras = {name: self._extra(name, fold, windows) for name in decoder.extras}
        decoder.classifier.fit(train, labels[fold.fitted], **extras)
        probabilities = np.zeros((len(test), *labels.shape[1:], len(windows.classes)))
        if len(test):
            probabilities[..., decoder.classifier.classes_] = decoder.classifier.predict_proba(test)
        return Fitted(decoder, test, probabilities)

    def decoder(self, fold: Fold, windows: Windows) -> Decoder:
        optional = self.features.optional
        # Alignment blanks a test feature too, where its reference windows lack it.
        target = np.concatenate([fold.test, fold.calibration, fold.unlabelled, fold.rest])
        incomplete = optional and np.isnan(self.features.values[target, optional[0]]).any()
        context = Context(
            seed=seed_for(self.experiment.seed, "model", fold.name, fold.repeat),
            n_classes=len(windows.classes),
            features=self.features.names,
            groups=self.features.groups,
            optional=optional,
            needs_fallback=bool(incomplete) or not len(fold.test),
            weights_name=fold.weights_name,
            pretrained=self.pretrained,
            allocation=self.allocation,
        )
        return self.build(self.experiment.model, context)

    def _extra(self, name: str, fold: Fold, windows: Windows) -> Any:
        if name == "validation":
            return self.features.values[fold.validation], windows.label[fold.validation]
        if name == "blocks":
            return windows.block[fold.fitted]
        several_subjects = np.ptp(windows.subject[fold.fitted]) > 0
        return (windows.subject if several_subjects else windows.session)[fold.fitted]

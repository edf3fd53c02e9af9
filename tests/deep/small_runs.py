"""Classifiers that train in a second or two."""

from dataclasses import replace

from deep.synthetic_ecg import LEADS, cohort

from neurocardiac.models.deep.classifier import baseline_classifier, cogadapt_classifier
from neurocardiac.models.deep.encoder_source import untrained_small
from neurocardiac.models.deep.recipes import BASELINES, PROFINE_LOSO
from neurocardiac.models.deep.runtime import Runtime

QUIET = Runtime(report=lambda _: None)
TRAIN = cohort(0, n_subjects=2, windows_per_class=2)
VALIDATION = cohort(1, n_subjects=1, windows_per_class=2)


def classifier(model, *, seed=0, runtime=QUIET, encoder=None, leads=LEADS, n_classes=2, **changes):
    """`model` is a scenario or a baseline; `changes` apply to its recipe."""
    changes = {"epochs": 1, "batch_size": 4} | changes
    if model in BASELINES:
        recipe = replace(BASELINES[model], **changes)
        return baseline_classifier(recipe, leads, n_classes, seed=seed, runtime=runtime)
    recipe = replace(PROFINE_LOSO[model], **changes)
    encoder = encoder or untrained_small()
    return cogadapt_classifier(
        recipe, leads, n_classes, encoder=encoder, bridge=None, seed=seed, runtime=runtime
    )


def fitted(model, **settings):
    return classifier(model, **settings).fit(*TRAIN, validation=VALIDATION)

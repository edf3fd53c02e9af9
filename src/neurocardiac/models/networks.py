"""CogAdapt and its baselines, from their settings to the common interface."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self, TypeVar

import numpy as np
import torch

from neurocardiac.arrays import Floats, Integers
from neurocardiac.config.deep import Baseline, CogAdapt
from neurocardiac.errors import InputError
from neurocardiac.models.deep import recipes
from neurocardiac.models.deep.bridge import LeadBridge
from neurocardiac.models.deep.classifier import (
    DeepClassifier,
    baseline_classifier,
    cogadapt_classifier,
)
from neurocardiac.models.deep.encoder_source import resolve_encoder
from neurocardiac.models.deep.runtime import Runtime, choose_device
from neurocardiac.models.interface import Allocation, Context, Decoder

Recipe = TypeVar("Recipe", bound=recipes.Schedule)
shared_encoder = cache(resolve_encoder)  # Each classifier trains a copy.


def build(settings: CogAdapt | Baseline, context: Context) -> Decoder:
    return Decoder(NetworkClassifier(settings, context), extras=("validation",))


def with_overrides(recipe: Recipe, settings: Any) -> Recipe:
    """The paper's recipe, with each value that the config sets under the same name."""
    return replace(
        recipe,
        **{key: value for key, value in settings if value is not None and hasattr(recipe, key)},
    )


def runtime_of(allocation: Allocation, name: str) -> Runtime:
    torch.set_num_threads(allocation.threads)
    resume_path = allocation.scratch and allocation.scratch / f"{name}.pt"
    return Runtime(device=choose_device(allocation.gpu_required), resume_path=resume_path)


class NetworkClassifier:
    def __init__(self, settings: CogAdapt | Baseline, context: Context) -> None:
        self._settings, self._context = settings, context
        self._network = _untrained(settings, context)
        self.classes_: Integers = np.arange(context.n_classes)
        self.history: list[dict[str, float]] = []

    def fit(self, X: Floats, y: Integers, **extras: Any) -> Self:
        if isinstance(self._settings, CogAdapt) and (earlier := self._settings.earlier):
            if folder := self._context.pretrained.earlier:
                self.load_weights(folder / self._context.weights_name)
            else:  # Under other labels, or for deployment, no job has trained the chain before.
                with TemporaryDirectory() as scratch:
                    link = NetworkClassifier(earlier, self._context).fit(X, y, **extras)
                    link.save_weights(weights := Path(scratch, "weights.npz"))
                    self.load_weights(weights)
        try:
            self.history = self._network.fit(X, y, **extras).history
        except torch._dynamo.exc.TorchDynamoException as error:
            raise InputError(
                f"torch could not compile the network ({str(error).splitlines()[0]}). Load a C++ "
                "compiler on the node, or remove `model.compiled`."
            ) from error
        return self

    def predict_proba(self, X: Floats) -> Floats:
        return self._network.predict_proba(X)

    def save_weights(self, path: Path) -> None:
        self._network.save_weights(path)

    def load_weights(self, path: Path) -> None:
        self._network.load_weights(path)


def _untrained(settings: CogAdapt | Baseline, context: Context) -> DeepClassifier:
    stage = settings.scenario if isinstance(settings, CogAdapt) else settings.kind
    runtime = runtime_of(context.allocation, f"{stage}-{Path(context.weights_name).stem}")
    runtime = replace(runtime, compiled=settings.compiled)
    inputs = context.features, context.n_classes
    if isinstance(settings, Baseline):
        recipe = with_overrides(recipes.BASELINES[settings.kind], settings)
        return baseline_classifier(recipe, *inputs, seed=context.seed, runtime=runtime)
    table = recipes.PROFINE_KFOLD if settings.rates == "k-fold" else recipes.PROFINE_LOSO
    encoder, bridge, _ = context.pretrained
    return cogadapt_classifier(
        with_overrides(table[settings.scenario], settings),
        *inputs,
        encoder=shared_encoder(encoder),
        bridge=LeadBridge.load(bridge) if bridge else None,
        seed=context.seed,
        runtime=runtime,
    )

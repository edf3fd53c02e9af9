"""CogAdapt and its baselines as classifiers: fit, predict, save and load."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
from torch import nn

from neurocardiac.arrays import Floats, Integers
from neurocardiac.errors import InputError
from neurocardiac.models.deep.baselines import ARCHITECTURES
from neurocardiac.models.deep.bridge import LeadBridge
from neurocardiac.models.deep.classification import Classification, Labelled
from neurocardiac.models.deep.cogadapt import CogAdapt, profine_rates
from neurocardiac.models.deep.encoder import Encoder
from neurocardiac.models.deep.inference import check_windows, in_batches
from neurocardiac.models.deep.recipes import BaselineRecipe, ClassifierRecipe, ProFineRecipe
from neurocardiac.models.deep.runtime import DEFAULT_RUNTIME, Runtime
from neurocardiac.models.deep.seeding import seeded
from neurocardiac.models.deep.training import Epoch, Trainer, changing_state
from neurocardiac.models.deep.weights import digest, read_weights, write_weights


@dataclass(eq=False)
class DeepClassifier:
    """Built by `cogadapt_classifier` or `baseline_classifier`.

    Windows are (windows, leads, 2500), each lead z-scored or zero. Classes count from 0.
    """

    network: nn.Module
    rates: Mapping[str, float] = field(repr=False)
    recipe: ClassifierRecipe
    leads: tuple[str, ...]
    n_classes: int
    seed: int
    runtime: Runtime
    history: list[Epoch] = field(default_factory=list, init=False)
    _changed: set[str] = field(default_factory=set, init=False, repr=False)

    def __post_init__(self) -> None:
        self.network.to(self.runtime.device)

    def fit(self, X: Floats, y: Integers, *, validation: Labelled) -> Self:
        """Train from the present weights, and keep the epoch that does best on `validation`."""
        self.history = self.trainer((X, y), validation).run()
        self._changed.update(changing_state(self.network, self.rates))
        return self

    def trainer(self, train: Labelled, validation: Labelled) -> Trainer:
        """The loop that `fit` runs, for callers who take it a step at a time."""
        self._check("training", *train)
        self._check("validation", *validation)
        if len(np.unique(train[1])) < 2:
            raise InputError("The training windows all have one class; a classifier needs two.")
        task = Classification(
            self.network, self.rates, self.n_classes, train, validation, self.recipe, self.runtime
        )
        return Trainer(task, self.recipe, self.seed, self.runtime)

    def predict_proba(self, X: Floats) -> Floats:
        """(windows, classes). Each window's row depends on that window alone."""
        if not self._changed:
            raise RuntimeError("Call fit or load_weights before predict_proba.")
        check_windows(X, len(self.leads))
        logits = in_batches(self.network.eval(), X, self.runtime.device)
        return logits.double().softmax(dim=1).numpy()

    def save_weights(self, path: Path) -> None:
        """Write what training changed, and a hash of the frozen rest."""
        state = self.network.state_dict()
        changed = {name: state.pop(name) for name in sorted(self._changed)}
        write_weights(path, self._kind, changed, leads=self.leads, frozen=digest(state))

    def load_weights(self, path: Path) -> Self:
        """Take saved weights, to predict with or, in the progressive chain, to train further."""
        saved, details = read_weights(path, self._kind)
        state = self.network.state_dict()
        fault = None
        if tuple(details["leads"]) != self.leads:
            fault = f"on leads {details['leads']}, not {list(self.leads)}"
        elif any(name not in state or state.pop(name).shape != saved[name].shape for name in saved):
            fault = "with another number of classes or a network of another size"
        elif digest(state) != details["frozen"]:
            fault = "on another encoder"
        if fault:
            raise InputError(f"{path} was trained {fault}. Use the settings that it was made with.")
        self.network.load_state_dict(saved, strict=False)
        self._changed.update(saved)
        return self

    @property
    def _kind(self) -> str:
        return type(self.network).__name__

    def _check(self, role: str, windows: Floats, labels: Integers) -> None:
        check_windows(windows, len(self.leads))
        if not len(windows) or labels.shape != (len(windows),):
            raise InputError(
                f"There are {len(windows)} {role} windows and labels of shape {labels.shape}. "
                "Give at least one window, and one label for each."
            )
        if labels.dtype.kind not in "iu" or labels.min() < 0 or labels.max() >= self.n_classes:
            raise InputError(f"The {role} labels must be integers from 0 to {self.n_classes - 1}.")


def cogadapt_classifier(
    recipe: ProFineRecipe,
    leads: Sequence[str],
    n_classes: int,
    *,
    encoder: Encoder,
    bridge: LeadBridge | None,
    seed: int,
    runtime: Runtime = DEFAULT_RUNTIME,
) -> DeepClassifier:
    """One ProFine scenario, on copies of `encoder` and `bridge`, so that folds can share them.

    Without a pre-trained `bridge` it starts from Kaiming weights, as in the paper's algorithm 1.
    """
    if bridge is not None and bridge.leads != tuple(leads):
        raise InputError(
            f"The LeadBridge was pre-trained from leads {list(bridge.leads)}, "
            f"but the windows hold {list(leads)}. Pre-train one from those, in that order."
        )
    with seeded(seed):
        bridge = LeadBridge(leads) if bridge is None else deepcopy(bridge)
        network = CogAdapt(bridge, deepcopy(encoder), n_classes, recipe)
    rates = profine_rates(network, recipe)
    return DeepClassifier(network, rates, recipe, tuple(leads), n_classes, seed, runtime)


def baseline_classifier(
    recipe: BaselineRecipe,
    leads: Sequence[str],
    n_classes: int,
    *,
    seed: int,
    runtime: Runtime = DEFAULT_RUNTIME,
) -> DeepClassifier:
    """ECG-LightCNN or the Transformer, from scratch."""
    with seeded(seed):
        network = ARCHITECTURES[recipe.architecture](len(leads), n_classes)
    rates = {name: recipe.rate for name, _ in network.named_parameters()}
    return DeepClassifier(network, rates, recipe, tuple(leads), n_classes, seed, runtime)

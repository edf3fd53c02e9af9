"""Labelled windows as a task for the training loop."""

import math
from collections.abc import Callable, Mapping
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor, nn

from neurocardiac.arrays import Floats, Integers
from neurocardiac.models.deep.augmentation import augment
from neurocardiac.models.deep.inference import as_tensor, in_batches
from neurocardiac.models.deep.objectives import auroc, balanced_weights, focal_loss, macro_f1
from neurocardiac.models.deep.recipes import ClassifierRecipe
from neurocardiac.models.deep.runtime import CPU, Runtime

Labelled: TypeAlias = tuple[Floats, Integers]
"""Windows (windows, leads, 2500), and the class of each, counted from 0."""


class Classification:
    """Shuffled batches under the focal loss. `network` maps windows to logits."""

    def __init__(
        self,
        network: nn.Module,
        rates: Mapping[str, float],
        n_classes: int,
        train: Labelled,
        validation: Labelled,
        recipe: ClassifierRecipe,
        runtime: Runtime,
    ) -> None:
        windows, labels = train
        self.network = network
        self.rates = rates
        self.steps_per_epoch = math.ceil(len(labels) / recipe.batch_size)
        self.monitor = recipe.monitor
        self.data: dict[str, np.ndarray] = {
            "windows": windows,
            "labels": labels,
            "validation windows": validation[0],
            "validation labels": validation[1],
        }
        self._recipe = recipe
        self._device = runtime.device
        self._validation = validation
        self._labels = torch.tensor(labels, dtype=torch.long, device=runtime.device)
        weights = balanced_weights(labels, n_classes) if recipe.balance_classes else [1] * n_classes
        self._class_weights = torch.tensor(weights, dtype=torch.float32, device=runtime.device)
        self._batches: tuple[Tensor, ...] = ()

        self._forward: Callable[[Tensor], Tensor] = network
        self._resident: Tensor | None = None
        if runtime.compiled:
            self._forward = torch.compile(network, mode="reduce-overhead", dynamic=False)
            if runtime.device != CPU:
                self._resident = as_tensor(windows, runtime.device)

    def start_epoch(self) -> None:
        order = torch.randperm(len(self._labels))
        if self._resident is not None:
            order = order.to(self._device)
        self._batches = torch.split(order, self._recipe.batch_size)

    def loss(self, step: int) -> Tensor:
        chosen = self._batches[step]
        if self._resident is None:
            windows = as_tensor(self.data["windows"][chosen.numpy()], self._device)
        else:
            windows = self._resident[chosen]
        if self._recipe.augmentation is not None:
            windows = augment(windows, self._recipe.augmentation)
        return self._focal_loss(self._forward(windows), self._labels[chosen])

    def validate(self) -> dict[str, float]:
        windows, labels = self._validation
        logits = in_batches(self.network, windows, self._device)
        loss = self._focal_loss(logits, torch.tensor(labels, dtype=torch.long))
        probabilities = logits.double().softmax(dim=1).numpy()
        return {
            "loss": loss.item(),
            "macro_f1": macro_f1(labels, probabilities.argmax(axis=1)),
            "auroc": auroc(labels, probabilities),
        }

    def _focal_loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        weights = self._class_weights.to(logits.device)
        return focal_loss(logits, labels, weights, self._recipe.focal_gamma)

"""Pre-train LeadBridge on 12-lead records (CogAdapt, table 7)."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from neurocardiac.arrays import Floats
from neurocardiac.errors import InputError
from neurocardiac.models.deep.bridge import MILLIVOLTS_PER_VOLT, LeadBridge, Units
from neurocardiac.models.deep.inference import as_tensor
from neurocardiac.models.deep.recipes import WINDOW_SAMPLES, BridgeRecipe
from neurocardiac.models.deep.runtime import DEFAULT_RUNTIME, Runtime
from neurocardiac.models.deep.seeding import seeded
from neurocardiac.models.deep.training import Epoch, Trainer
from neurocardiac.signals.leads import STANDARD_LEADS, lead_indices, zscore_windows

_VALIDATION_INSTANTS = 65_536


def pretrain_bridge(
    train: Floats,
    validation: Floats,
    leads: Sequence[str],
    recipe: BridgeRecipe,
    *,
    units: Units,
    seed: int,
    runtime: Runtime = DEFAULT_RUNTIME,
) -> tuple[LeadBridge, list[Epoch]]:
    """A bridge from `leads` at its best epoch, and the history of its training.

    `train` and `validation` are filtered records (records, 12, samples) of different patients, in
    volts at 500 Hz. A bridge in `z-score` starts fine-tuning; one in `mV` rebuilds real voltages.
    """
    with seeded(seed):
        bridge = LeadBridge(leads, units).to(runtime.device)
        task = _Reconstruction(bridge, train, validation, recipe, runtime.device)
    history = Trainer(task, recipe, seed, runtime).run()
    return bridge.cpu(), history


def _in_units(records: Floats, units: Units) -> Floats:
    """Millivolts, or the 5 s windows that cover each record, z-scored as they are downstream."""
    if records.ndim != 3 or records.shape[1] != len(STANDARD_LEADS) or not len(records):
        raise InputError(f"LeadBridge learns from (records, 12, samples), not {records.shape}.")
    if units == "mV":
        return records * MILLIVOLTS_PER_VOLT
    n_samples = records.shape[-1]
    if n_samples < WINDOW_SAMPLES:
        raise InputError(f"LeadBridge needs records of at least {WINDOW_SAMPLES} samples.")
    n_windows = math.ceil(n_samples / WINDOW_SAMPLES)
    starts = np.linspace(0, n_samples - WINDOW_SAMPLES, n_windows, dtype=int)
    return np.stack(
        [zscore_windows(record[:, s : s + WINDOW_SAMPLES]) for record in records for s in starts]
    )


class _Reconstruction:
    """The training task: all twelve leads at an instant, from the given ones."""

    monitor = None

    def __init__(
        self,
        bridge: LeadBridge,
        train: Floats,
        validation: Floats,
        recipe: BridgeRecipe,
        device: torch.device,
    ) -> None:
        self.network = bridge
        self.rates = {name: recipe.rate for name, _ in bridge.named_parameters()}
        self.steps_per_epoch = recipe.steps_per_epoch
        self.data: dict[str, np.ndarray] = {
            "train": _in_units(train, bridge.units),
            "validation": _in_units(validation, bridge.units),
            "given": np.array(lead_indices(bridge.leads)),
        }
        self._recipe = recipe
        self._device = device
        self._validation = self._draw(self.data["validation"], _VALIDATION_INSTANTS)

    def start_epoch(self) -> None:
        """Nothing to shuffle: each step draws its own instants."""

    def loss(self, step: int) -> Tensor:
        return self._error(self._draw(self.data["train"], self._recipe.batch_size))

    @torch.no_grad()
    def validate(self) -> dict[str, float]:
        return {"loss": self._error(self._validation).item()}

    def _draw(self, records: Floats, count: int) -> Tensor:
        """(1, 12, count): random instants, side by side as though they were one record."""
        record = torch.randint(len(records), (count,)).numpy()
        sample = torch.randint(records.shape[-1], (count,)).numpy()
        return as_tensor(records[record, :, sample].T[None], self._device)

    def _error(self, instants: Tensor) -> Tensor:
        rebuilt = self.network(instants[:, self.data["given"]])
        return functional.smooth_l1_loss(rebuilt, instants, beta=self._recipe.smooth_l1_beta)

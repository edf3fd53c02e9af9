"""The one training loop.

Each step seeds its randomness from the seed and its own number, so a resumed run needs no
generator state, and on a CPU it repeats an unbroken one bit for bit.
"""

import math
import pickle
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Protocol, TypeAlias

import numpy as np
import torch
from torch import Tensor, nn

from neurocardiac.atomic import written_whole
from neurocardiac.errors import InputError
from neurocardiac.models.deep.interruption import TrainingInterrupted, deferred_sigterm
from neurocardiac.models.deep.optimiser import build_adamw, warmup_cosine
from neurocardiac.models.deep.recipes import Schedule
from neurocardiac.models.deep.runtime import Runtime, has_bfloat16
from neurocardiac.models.deep.seeding import seeded
from neurocardiac.models.deep.weights import digest

Epoch: TypeAlias = dict[str, float]
"""`epoch` (from 1), `train_loss`, `validation_<metric>` for each metric, and `kept` (a bool)."""

_REPORT_EVERY_SECONDS = 60


class Task(Protocol):
    """What is learned. Its methods draw any randomness from torch's default generators."""

    @property
    def network(self) -> nn.Module: ...

    @property
    def rates(self) -> Mapping[str, float]:
        """The peak rate of each parameter that trains, by name."""

    @property
    def steps_per_epoch(self) -> int: ...

    @property
    def monitor(self) -> str | None:
        """The validation metric to maximise. The loss decides where it ties or is undefined."""

    @property
    def data(self) -> Mapping[str, np.ndarray]:
        """All that the task reads, by which a saved run is recognised as this one."""

    def start_epoch(self) -> None: ...

    def loss(self, step: int) -> Tensor:
        """On the batch with this number within the epoch."""

    def validate(self) -> dict[str, float]:
        """The validation metrics, `loss` among them."""


@dataclass
class _Progress:
    """All that a run must remember, beyond its network and optimiser."""

    loss_sum: Tensor  # stays on the device, so that no step waits for a GPU
    step: int = 0
    history: list[Epoch] = field(default_factory=list)
    best_epoch: int = 0
    best_score: tuple[float, float] = (-math.inf, -math.inf)
    best_weights: dict[str, Tensor] = field(default_factory=dict)
    plateau_scale: float = 1.0


def changing_state(network: nn.Module, rates: Mapping[str, float]) -> dict[str, Tensor]:
    """What training at `rates` alters: those parameters, and the batch statistics."""
    frozen = {name for name, _ in network.named_parameters()} - rates.keys()
    return {name: tensor for name, tensor in network.state_dict().items() if name not in frozen}


class Trainer:
    """Trains `task.network`, which is on `runtime.device`, in place."""

    def __init__(self, task: Task, schedule: Schedule, seed: int, runtime: Runtime) -> None:
        self._task = task
        self._schedule = schedule
        self._seed = seed
        self._runtime = runtime
        self._bfloat16 = schedule.mixed_precision and has_bfloat16(runtime.device)
        self._progress = _Progress(loss_sum=torch.zeros((), device=runtime.device))
        self._started_epoch: int | None = None
        self._optimiser = build_adamw(
            task.network,
            task.rates,
            schedule.weight_decay,
            fused=runtime.device.type == "cpu" or runtime.compiled,
        )

    def run(self) -> list[Epoch]:
        """Train to the end, leave the best epoch's weights in the network, and give the history.

        Given a `resume_path`, SIGTERM saves the run after the current step and raises
        `TrainingInterrupted`.
        """
        path = self._runtime.resume_path
        with deferred_sigterm(enabled=path is not None) as sigterm:
            if path is not None:
                self._resume(path)
            saved_at = reported_at = time.monotonic()
            while not self._finished():
                self.step()
                if self._progress.step % self._task.steps_per_epoch == 0:
                    self._end_epoch()
                    reported_at = time.monotonic()
                elif time.monotonic() - reported_at > _REPORT_EVERY_SECONDS:
                    self._runtime.report(self._position())
                    reported_at = time.monotonic()
                if path is None:
                    continue
                if sigterm.is_set():
                    self._save(path)
                    raise TrainingInterrupted(
                        f"Stopped by SIGTERM at {self._position()}. Run it again to resume."
                    )
                if time.monotonic() - saved_at >= self._runtime.save_every_seconds:
                    self._save(path)
                    saved_at = time.monotonic()
        if path is not None:
            path.unlink(missing_ok=True)
        self._task.network.load_state_dict(self._progress.best_weights, strict=False)
        self._task.network.eval()
        return [
            epoch | {"kept": epoch["epoch"] == self._progress.best_epoch}
            for epoch in self._progress.history
        ]

    def step(self) -> None:
        """Learn from the next batch."""
        task, progress, device = self._task, self._progress, self._runtime.device
        epoch, step = divmod(progress.step, task.steps_per_epoch)
        if epoch != self._started_epoch:
            with seeded(self._seed, epoch):
                task.start_epoch()
            task.network.train()
            self._started_epoch = epoch
        n_steps = self._schedule.epochs * task.steps_per_epoch
        share = warmup_cosine(progress.step, n_steps, self._schedule.warmup_share)
        for group in self._optimiser.param_groups:
            group["lr"] = group["peak_lr"] * share * progress.plateau_scale
        with (
            seeded(self._seed, epoch, step, device=device),
            torch.autocast(device.type, torch.bfloat16, enabled=self._bfloat16),
        ):
            loss = task.loss(step)
        progress.loss_sum += loss.detach()
        torch.autograd.backward(loss)
        self._optimiser.step()
        self._optimiser.zero_grad()
        progress.step += 1

    def _end_epoch(self) -> None:
        task, progress = self._task, self._progress
        number = len(progress.history) + 1
        task.network.eval()
        metrics = task.validate()
        row = {"train_loss": progress.loss_sum.item() / task.steps_per_epoch}
        row |= {f"validation_{name}": value for name, value in metrics.items()}
        if not math.isfinite(row["train_loss"] + metrics["loss"]):
            raise InputError(f"The loss diverged in epoch {number}. Lower the learning rates.")
        progress.history.append({"epoch": number, **row})
        progress.loss_sum.zero_()

        monitored = metrics[task.monitor] if task.monitor else math.nan
        score = (-math.inf if math.isnan(monitored) else monitored, -metrics["loss"])
        plateau = self._schedule.plateau_patience
        if score > progress.best_score:
            progress.best_epoch, progress.best_score = number, score
            progress.best_weights = {
                name: tensor.to("cpu", copy=True)
                for name, tensor in changing_state(task.network, task.rates).items()
            }
        elif plateau and (number - progress.best_epoch) % plateau == 0:
            progress.plateau_scale *= self._schedule.plateau_factor
        figures = ", ".join(f"{name} {value:.4f}" for name, value in row.items())
        self._runtime.report(f"epoch {number}/{self._schedule.epochs}: {figures}")

    def _finished(self) -> bool:
        done, schedule = len(self._progress.history), self._schedule
        stalled = done - self._progress.best_epoch >= schedule.patience
        return done >= schedule.epochs or (stalled and done >= schedule.min_epochs)

    def _position(self) -> str:
        epoch, step = divmod(self._progress.step, self._task.steps_per_epoch)
        return f"epoch {epoch + 1}, step {step}/{self._task.steps_per_epoch}"

    @cached_property
    def _identity(self) -> str:
        """The settings, data and starting weights. First read before any of them changes."""
        start = digest({**self._task.data, **self._task.network.state_dict()})
        return f"{self._schedule} {self._seed} {start}"

    def _save(self, path: Path) -> None:
        state = {
            "identity": self._identity,
            "progress": vars(self._progress),
            "network": changing_state(self._task.network, self._task.rates),
            "optimiser": self._optimiser.state_dict(),
        }
        with written_whole(path) as draft:
            torch.save(state, draft)

    def _resume(self, path: Path) -> None:
        identity = self._identity
        if not path.exists():
            return
        try:
            state = torch.load(path, map_location="cpu", weights_only=True)
        except (EOFError, OSError, RuntimeError, pickle.UnpicklingError):
            self._runtime.report(f"{path} is damaged: starting afresh")
            return
        if state.get("identity") != identity:
            self._runtime.report(f"{path} is from other data or settings: starting afresh")
            return
        self._task.network.load_state_dict(state["network"], strict=False)
        self._optimiser.load_state_dict(state["optimiser"])
        self._progress = _Progress(**state["progress"])
        self._progress.loss_sum = self._progress.loss_sum.to(self._runtime.device)
        self._runtime.report(f"resuming at {self._position()}")

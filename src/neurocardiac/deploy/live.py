"""Decodes each window of live signal as soon as all that it reads has arrived."""

from collections import deque
from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import NamedTuple

import numpy as np

from neurocardiac.arrays import Floats
from neurocardiac.datasets.recording import Signals
from neurocardiac.datasets.units import require_plausible_size
from neurocardiac.deploy.beat_log import BeatLog
from neurocardiac.deploy.buffer import Buffer
from neurocardiac.deploy.model import Measured, Model
from neurocardiac.errors import InputError
from neurocardiac.signals import beats, ecg_preparation
from neurocardiac.signals.filters import filter_reach

_SPARE_SECONDS = 15.0
"""Beyond the context: the filters' reach on both sides, and a chunk that arrives late."""


class Estimate(NamedTuple):
    stop: float
    """When the window ended, by the source's clock."""
    probabilities: Floats
    fallback: bool
    warm_up: bool
    measured: Measured


def seconds_to_hold(model: Model) -> float:
    settings = model.settings
    filtering = 3.3 / settings.bandpower.passband[0] if settings.bandpower else 0.0
    return max(settings.warm_up_seconds, settings.windows.seconds) + filtering + _SPARE_SECONDS


class LiveDecoder:
    """The EEG's source sets the pace. An ECG from another source may come and go."""

    def __init__(self, model: Model, buffers: Sequence[Buffer]) -> None:
        model.require_calibration()
        self._model = model
        with_eeg, with_ecg = ([own for own in buffers if own.signals()[kind]] for kind in (0, 1))
        if len(with_eeg) > 1 or len(with_ecg) > 1:
            raise InputError("two streams carry the same kind of signal. Choose with `--name`.")
        self._eeg, self._ecg = (next(iter(own), None) for own in (with_eeg, with_ecg))
        reads_eeg = "bandpower" in model.manifest.required
        self._leader = (self._eeg if reads_eeg else self._ecg) or buffers[0]
        model.require_inputs(self._signals())
        self.lookahead = self._lookahead()
        kept = 1 + max(history.windows for history in model.manifest.history.values())
        self._recent: deque[tuple[float, Measured]] = deque(maxlen=kept)
        self._gaps, self._window, self._size_checked = 0, 0, False
        self._beat_log = (
            BeatLog(self._ecg) if self._ecg and "hrv" in model.manifest.groups else None
        )
        if self._beat_log:
            import_module("neurokit2")  # Or the first irregular beat would stall the stream.

    def estimates(self) -> Iterator[Estimate]:
        """Those that have become due since the last call."""
        leader, grid = self._leader, self._model.settings.windows
        if leader.gaps != self._gaps:  # No filter or average reaches across lost signal.
            self._gaps, self._window = leader.gaps, 0
            self._recent.clear()
        while (
            start := self._window * grid.step
        ) + grid.seconds + self.lookahead <= leader.count / leader.sfreq:
            self._window += 1
            yield self._estimate(start, start + grid.seconds)

    def _estimate(self, start: float, stop: float) -> Estimate:
        signals = self._signals()
        if not self._size_checked and self._model.manifest.channels:
            require_plausible_size(signals.eeg, "eeg")
            self._size_checked = True
        known = None
        if self._ecg and self._beat_log:
            times, trusted = self._beat_log.beats()
            known = times + self._shift(self._ecg), trusted
        measured = self._model.measure(signals, np.array([start]), known)
        self._recent.append((start, measured))
        starts = np.array([begun for begun, _ in self._recent])
        recent = {
            group: np.concatenate([own[group] for _, own in self._recent]) for group in measured
        }
        probabilities, fallback, warm_up = self._model.decode(recent, starts, origin=0.0, last=1)
        return Estimate(
            self._leader.origin + stop,
            probabilities[0],
            bool(fallback[0]),
            bool(warm_up[0]),
            measured,
        )

    def _signals(self) -> Signals:
        return Signals(
            self._eeg.signals(self._shift(self._eeg)).eeg if self._eeg else None,
            self._ecg.signals(self._shift(self._ecg)).ecg if self._ecg else None,
        )

    def _shift(self, buffer: Buffer) -> float:
        """What the leader's clock reads at this buffer's first sample."""
        together = buffer is self._leader or not (buffer.count and self._leader.count)
        return 0.0 if together else buffer.origin - self._leader.origin

    def _lookahead(self) -> float:
        settings, groups = self._model.settings, self._model.manifest.groups
        reaches = [beats.REACH_AFTER] * ("hrv" in groups)
        reaches += [ecg_preparation.REACH_SECONDS] * ("waveform" in groups or "embedding" in groups)
        if "bandpower" in groups and settings.bandpower and self._eeg:
            reaches.append(
                filter_reach(self._eeg.sfreq, settings.bandpower.passband) / self._eeg.sfreq
            )
        return max(reaches)

"""The beats of a live ECG. Each is found once, since later signal cannot change it."""

import numpy as np

from neurocardiac.arrays import Floats, Mask
from neurocardiac.deploy.buffer import Buffer
from neurocardiac.signals.beats import REACH_AFTER, REACH_BEFORE
from neurocardiac.windows.hrv import beats_of


class BeatLog:
    _times: Floats
    _trusted: Mask
    _settled: float
    """Beats before this second are final."""

    def __init__(self, buffer: Buffer) -> None:
        self._buffer = buffer
        self._forget()

    def beats(self) -> tuple[Floats, Mask]:
        """Those in the buffer: seconds on its own clock, and whether each interval is trusted."""
        if self._gaps != self._buffer.gaps:
            self._forget()
        if not (ecg := self._buffer.signals().ecg) or not ecg.segments:
            return self._times, self._trusted
        (held,) = ecg.segments
        times, trusted = beats_of(ecg.cropped(self._settled - REACH_BEFORE - 0.1, np.inf))
        old = (held.start <= self._times) & (self._times < self._settled)
        new = times >= self._settled
        self._times = np.concatenate([self._times[old], times[new]])
        self._trusted = np.concatenate([self._trusted[old], trusted[new]])
        # Between two samples, so that rounding cannot put one beat on both sides.
        self._settled = (held.stop - np.ceil(REACH_AFTER * ecg.sfreq) - 1.5) / ecg.sfreq
        return self._times, self._trusted

    def _forget(self) -> None:
        self._gaps, self._settled = self._buffer.gaps, -np.inf
        self._times, self._trusted = np.empty(0), np.empty(0, bool)

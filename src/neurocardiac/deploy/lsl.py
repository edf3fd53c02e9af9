"""Lab Streaming Layer in, probabilities out."""

import csv
import sys
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
from mne_lsl import lsl

from neurocardiac.datasets.signal_file import Channel
from neurocardiac.datasets.units import MICROVOLTS, volts_in
from neurocardiac.deploy.buffer import Buffer
from neurocardiac.deploy.live import LiveDecoder, seconds_to_hold
from neurocardiac.deploy.model import Model
from neurocardiac.errors import InputError

_SILENCE_SECONDS = 2.0
_POLL_SECONDS = 0.01


def run_stream(
    model: Model, names: Sequence[str], output: str, wait: float, seconds: float | None
) -> None:
    """Publish each estimate as a sample of the stream `output`, and print it as a CSV row."""
    model.require_calibration()
    with ThreadPoolExecutor() as background:
        sources = [_Source(info, model, background) for info in _find(names, wait)]
        columns = [*(f"p_{name}" for name in model.classes), "fallback", "warm_up"]
        info = lsl.StreamInfo(output, "Workload", len(columns), 0.0, "float32", output)
        info.set_channel_names(columns)
        try:
            decoder = LiveDecoder(model, [source.buffer for source in sources])
            outlet, rows = lsl.StreamOutlet(info), csv.writer(sys.stdout, lineterminator="\n")
            for source in sources:
                source.connect()
            rows.writerow(["time", *columns])
            sys.stdout.flush()
            deadline = time.monotonic() + (seconds or np.inf)
            while time.monotonic() < deadline:
                if not sum(source.pull() for source in sources):
                    time.sleep(_POLL_SECONDS)
                for estimate in decoder.estimates():
                    values = [
                        *estimate.probabilities,
                        int(estimate.fallback),
                        int(estimate.warm_up),
                    ]
                    outlet.push_sample(np.array(values, np.float32), estimate.stop)
                    rows.writerow([f"{estimate.stop:.3f}", *values])
                    sys.stdout.flush()
        except InputError as error:
            raise InputError(f"stream {', '.join(own.name for own in sources)}: {error}") from None


def _find(names: Sequence[str], wait: float) -> list[Any]:
    """The named streams, or else all of type EEG or ECG."""
    deadline = time.monotonic() + wait
    while True:
        visible = lsl.resolve_streams(1.0)
        found = [
            s for s in visible if (s.name in names if names else s.stype.upper() in ("EEG", "ECG"))
        ]
        if found and set(names) <= {stream.name for stream in found}:
            return found
        if time.monotonic() > deadline:
            wanted = f"called {' and '.join(names)}" if names else "of type EEG or ECG"
            raise InputError(
                f"No stream {wanted} appeared in {wait:g} s (visible: "
                f"{', '.join(s.name for s in visible) or 'none'}). Start it, or use `--name`."
            )


class _Source:
    """One stream, which is looked for again whenever it falls silent."""

    def __init__(self, info: Any, model: Model, background: ThreadPoolExecutor) -> None:
        self.name, self._info, self._background = info.name, info, background
        if not info.sfreq:
            raise InputError(f"stream {self.name}: it has no regular rate. Choose with `--name`.")
        self._channels = _channels(_open(info).get_sinfo(timeout=10))
        self.buffer = Buffer(
            self.name, self._channels, info.sfreq, seconds_to_hold(model), model.settings
        )
        self._search: Future[Any] | None = None

    def connect(self) -> None:
        self._inlet, self._heard = _open(self._info), time.monotonic()

    def pull(self) -> int:
        """Move up to a second of samples into the buffer, and count them."""
        if self._search is not None:
            self._resume()
            return 0
        try:
            samples, stamps = self._inlet.pull_chunk(max_samples=round(self.buffer.sfreq))
        except RuntimeError:  # The library's word for a lost stream.
            samples = stamps = np.empty(0)
        if len(stamps):
            self.buffer.push(np.asarray(samples).T, stamps)
            self._heard = time.monotonic()
        elif time.monotonic() - self._heard > _SILENCE_SECONDS:
            print(f"Stream {self.name} is silent. Waiting for it.", file=sys.stderr)
            self._search = self._background.submit(self._look_again)
        return len(stamps)

    def _resume(self) -> None:
        assert self._search is not None
        if not self._search.done():
            return
        if inlet := self._search.result():
            print(f"Stream {self.name} is connected again.", file=sys.stderr)
            self._inlet, self._heard, self._search = inlet, time.monotonic(), None
        else:
            self._search = self._background.submit(self._look_again)

    def _look_again(self) -> Any:
        for info in lsl.resolve_streams(1.0, name=self.name):
            try:
                inlet = _open(info)
                channels = _channels(inlet.get_sinfo(timeout=10))
            except (RuntimeError, TimeoutError):
                continue
            if (channels, info.sfreq) != (self._channels, self.buffer.sfreq):
                raise InputError("it came back with other channels or another rate. Start again.")
            return inlet
        return None


def _open(info: Any) -> Any:
    inlet = lsl.StreamInlet(info, max_buffered=30, recover=False, processing_flags=["clocksync"])
    inlet.open_stream(timeout=10)
    return inlet


def _channels(info: Any) -> list[Channel]:
    if not (names := info.get_channel_names()) or None in names:
        raise InputError(f"stream {info.name}: it does not name its channels. Have it send labels.")
    units, kinds = (
        own or [None] * len(names) for own in (info.get_channel_units(), info.get_channel_types())
    )
    return [
        Channel(name, _volts(unit or ""), kind=(kind or info.stype).lower())
        for name, unit, kind in zip(names, units, kinds, strict=True)
    ]


def _volts(unit: str) -> float:
    """MNE-LSL writes a unit as a power of ten. With no unit, LSL's custom is microvolts."""
    return 10.0 ** int(unit) if unit.lstrip("-").isdigit() else volts_in(unit) or MICROVOLTS

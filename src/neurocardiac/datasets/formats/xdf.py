"""Lab Streaming Layer's XDF files, which are read whole."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pyxdf

from neurocardiac.config.lab import Reading
from neurocardiac.datasets.limits import MOST_CHANNELS, refuse_above
from neurocardiac.datasets.recording import Segment
from neurocardiac.datasets.signal_file import Bank, Channel, Event, SignalFile, bank_in_memory
from neurocardiac.datasets.units import MICROVOLTS, volts_in

XdfStream: TypeAlias = dict[str, Any]
Clock: TypeAlias = Callable[[float], float]

_GAP_SECONDS = 0.5  # Shorter hitches are taken for the network's jitter.
_RATE_TOLERANCE = 0.01


def read_file(path: Path, reading: Reading) -> SignalFile:
    """Time is counted on the EEG amplifier's clock, so that the EEG has its nominal rate.

    The measured rate differs a little in each file, and would move Welch's bins across the
    edges of the bands: a mark by which a model could know the recording.
    """
    for header in pyxdf.resolve_streams(str(path)):
        refuse_above(MOST_CHANNELS, header["channel_count"], "channels", path)
    streams, _ = pyxdf.load_xdf(
        str(path), jitter_break_threshold_seconds=_GAP_SECONDS, jitter_break_threshold_samples=2
    )
    sampled = [own for own in streams if _is_sampled(own)]
    if not sampled:
        return SignalFile(path, ())
    main = max(
        sampled, key=lambda own: (_text(own["info"], "type").lower() == "eeg", _nominal(own))
    )
    measured = float(main["info"]["effective_srate"])
    sfreq = _nominal(main) if abs(_nominal(main) / measured - 1) < _RATE_TOLERANCE else measured

    def clock(stamp: float) -> float:
        return float(stamp - main["time_stamps"][0]) * measured / sfreq

    banks = [
        _bank(own, own["info"]["effective_srate"] / measured * sfreq, clock) for own in sampled
    ]
    events = [
        Event(str(sample[0]), clock(stamp))
        for own in streams
        if _nominal(own) == 0
        for sample, stamp in zip(own["time_series"], own["time_stamps"], strict=True)
    ]
    return SignalFile(path, tuple(banks), tuple(events))


def _text(node: Any, key: str) -> Any:
    """A child of an XML node, as pyxdf nests them; empty where there is none."""
    return ((node or {}).get(key) or [""])[0] or ""


def _nominal(stream: XdfStream) -> float:
    return float(_text(stream["info"], "nominal_srate"))


def _is_sampled(stream: XdfStream) -> bool:
    numeric = _text(stream["info"], "channel_format") != "string"
    return bool(numeric and _nominal(stream) and stream["info"]["effective_srate"])


def _bank(stream: XdfStream, sfreq: float, clock: Clock) -> Bank:
    segments, free_from = [], -np.inf
    for first, last in stream["info"]["segments"]:
        start = max(clock(stream["time_stamps"][first]), free_from)
        segments.append(Segment(start, first, last + 1))
        free_from = start + (last + 1 - first) / sfreq
    return bank_in_memory([*_channels(stream)], float(sfreq), segments, stream["time_series"].T)


def _channels(stream: XdfStream) -> Iterator[Channel]:
    info, count = stream["info"], stream["time_series"].shape[1]
    described = (_text(_text(info, "desc"), "channels") or {}).get("channel", [])
    for number, own in enumerate(described if len(described) == count else [None] * count, 1):
        kind = (_text(own, "type") or _text(info, "type")).lower()
        yield Channel(
            _text(own, "label") or f"{_text(info, 'type')} {number}",
            volts_in(_text(own, "unit")) or MICROVOLTS,
            kind=kind if kind in ("ecg", "eog") else "eeg",
        )

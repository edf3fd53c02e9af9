"""The first contract: what a reader lists, and what opening a recording gives."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from neurocardiac.arrays import Floats

BASELINE = "(baseline)"
"""The label and task of a rest recording that is never scored, but may centre its subject."""


class LabelSpan(NamedTuple):
    """One label block, in seconds on the recording's clock."""

    label: str
    start: float = -math.inf
    stop: float = math.inf


@dataclass(frozen=True)
class Recording:
    """A light value, listed without opening a signal file."""

    name: str
    """Unique in its data set, and led by its subject and session: `sub-07/ses-S2/MATBeasy`."""
    subject: str
    session: str
    task: str
    """The task family, which spans all classes: `matb`, not `MATBeasy`."""
    files: tuple[str, ...]
    """Relative to the data set's root."""
    spans: tuple[LabelSpan, ...]


@dataclass(frozen=True)
class Listing:
    """What a reader found in a data set."""

    recordings: tuple[Recording, ...]
    classes: tuple[str, ...]
    citation: str = ""
    skipped: tuple[str, ...] = ()
    """Files that are not read, each with the reason."""
    excluded: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    """What a reader of any score on these data should know."""

    def by_subject(self) -> dict[str, tuple[Recording, ...]]:
        subjects: dict[str, list[Recording]] = {}
        for recording in self.recordings:
            subjects.setdefault(recording.subject, []).append(recording)
        return {subject: tuple(subjects[subject]) for subject in sorted(subjects)}


class Segment(NamedTuple):
    """An unbroken run of samples, `first` to `stop`, that begins `start` seconds in."""

    start: float
    first: int
    stop: int


@dataclass(frozen=True)
class Stream:
    """Channels that share a rate and a clock. Nothing is in memory until `read`."""

    channels: tuple[str, ...]
    sfreq: float
    segments: tuple[Segment, ...]
    read: Callable[[int, int], Floats]
    """(first sample, stop sample) -> volts, (channels, samples), float64."""

    def end_of(self, segment: Segment) -> float:
        return segment.start + (segment.stop - segment.first) / self.sfreq

    def cropped(self, start: float, stop: float) -> Self:
        """The part from `start` to `stop` seconds, on the same clock."""
        kept = []
        for segment in self.segments:
            skip = round((max(start, segment.start) - segment.start) * self.sfreq)
            keep = round((min(stop, self.end_of(segment)) - segment.start) * self.sfreq)
            if keep > skip:
                begins = segment.start + skip / self.sfreq
                kept.append(Segment(begins, segment.first + skip, segment.first + keep))
        return replace(self, segments=tuple(kept))


class Signals(NamedTuple):
    """An open recording. Either stream may be absent."""

    eeg: Stream | None
    ecg: Stream | None

    def extent(self) -> tuple[float, float]:
        """Seconds from the first sample of any stream to the last."""
        spans = [(s.start, stream.end_of(s)) for stream in self if stream for s in stream.segments]
        starts, stops = zip(*spans or [(0.0, 0.0)], strict=True)
        return min(starts), max(stops)

    def cropped(self, start: float, stop: float) -> "Signals":
        return Signals(*(stream and stream.cropped(start, stop) for stream in self))

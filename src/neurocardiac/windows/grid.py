"""Lays windows over a recording and labels them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from neurocardiac.arrays import Floats, Integers
from neurocardiac.config.features import Grid
from neurocardiac.datasets.recording import LabelSpan, Segment, Signals, Stream

TIME_TOLERANCE = 1e-6
"""Seconds. Times this close are the same time."""


def window_starts(signals: Signals, grid: Grid) -> Floats:
    """Seconds on the recording's clock, from its first sample for as long as a window fits."""
    start, stop = signals.extent()
    count = np.floor((stop - start - grid.seconds + TIME_TOLERANCE) / grid.step) + 1
    return start + grid.step * np.arange(count)


def blocks_at(times: Floats, spans: Sequence[LabelSpan]) -> Integers:
    """The number of the span that holds each time, or -1."""
    blocks = np.full(len(times), -1)
    for number, span in enumerate(spans):
        blocks[(span.start <= times + TIME_TOLERANCE) & (times + TIME_TOLERANCE < span.stop)] = (
            number
        )
    return blocks


def blocks_holding(starts: Floats, seconds: float, spans: Sequence[LabelSpan]) -> Integers:
    """The span of each window's middle, or -1 unless its label holds throughout the window.

    `spans` are in order of time.
    """
    runs: list[LabelSpan] = []
    for span in spans:
        if runs and runs[-1].label == span.label and span.start <= runs[-1].stop + TIME_TOLERANCE:
            runs[-1] = runs[-1]._replace(stop=span.stop)
        else:
            runs.append(span)
    first, last = blocks_at(starts, runs), blocks_at(starts + seconds - 2 * TIME_TOLERANCE, runs)
    return np.where((first == last) & (first >= 0), blocks_at(starts + seconds / 2, spans), -1)


class Placed(NamedTuple):
    """The windows that lie wholly in one segment."""

    segment: Segment
    windows: Integers
    firsts: Integers
    """Each one's first sample in the stream."""


def place_in_segments(stream: Stream, starts: Floats, seconds: float) -> Iterator[Placed]:
    length = round(seconds * stream.sfreq)
    for segment in stream.segments:
        firsts = segment.first + np.round((starts - segment.start) * stream.sfreq).astype(int)
        # Rounding may push the last window one sample past the end.
        inside = np.flatnonzero((segment.first <= firsts) & (firsts + length <= segment.stop + 1))
        if len(inside) and segment.stop - segment.first >= length:
            yield Placed(segment, inside, np.minimum(firsts[inside], segment.stop - length))


def place_in_chunks(
    stream: Stream, starts: Floats, seconds: float, chunk_samples: int
) -> Iterator[Placed]:
    """As `place_in_segments`, in batches whose windows begin within `chunk_samples`."""
    for segment, windows, firsts in place_in_segments(stream, starts, seconds):
        chunk_of_window = (firsts - firsts[0]) // chunk_samples
        for chunk in np.unique(chunk_of_window):
            chosen = chunk_of_window == chunk
            yield Placed(segment, windows[chosen], firsts[chosen])

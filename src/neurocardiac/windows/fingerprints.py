"""Hashes that tie a result to its inputs, and that expose one recording under two names."""

import hashlib
from pathlib import Path

import numpy as np

from neurocardiac.arrays import Floats
from neurocardiac.datasets.recording import Stream

_EXCERPT_SECONDS = 5.0


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stream_fingerprint(stream: Stream | None) -> str:
    """A hash of the middle few seconds, whatever the header says and the channels' order."""
    if stream is None or not stream.segments:
        return ""
    segment = max(stream.segments, key=lambda segment: segment.stop - segment.first)
    middle = (segment.first + segment.stop) // 2
    stop = min(middle + round(_EXCERPT_SECONDS * stream.sfreq), segment.stop)
    return values_fingerprint(stream.read(middle, stop)[np.argsort(stream.channels)])


def values_fingerprint(values: Floats) -> str:
    """Empty where the values are too plain to identify anything, as when every channel is flat."""
    finite = np.nan_to_num(values).astype(np.float32)
    informative = len(np.unique(finite)) >= 8 and (np.ptp(finite, axis=-1) > 0).any()
    return hashlib.sha256(finite.tobytes()).hexdigest()[:20] if informative else ""

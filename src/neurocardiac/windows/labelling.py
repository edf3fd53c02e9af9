"""Opens a recording of any data set, and labels its windows."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from neurocardiac.arrays import Floats, Integers
from neurocardiac.config.datasets import SignalDataset
from neurocardiac.config.lab import LabDataset
from neurocardiac.datasets import open_recording
from neurocardiac.datasets.lab_files import OpenRecording
from neurocardiac.datasets.lab_recording import LabRecording
from neurocardiac.datasets.recording import Recording, Signals
from neurocardiac.datasets.units import require_plausible_size
from neurocardiac.windows.grid import blocks_at, blocks_holding, window_starts
from neurocardiac.windows.groups import STREAM_OF_GROUP, stream_for

_READS_AMPLITUDE = ("bandpower", "waveform")


class Labelled(NamedTuple):
    recording: Recording
    """With the spans that opening it gave."""
    signals: Signals
    starts: Floats
    blocks: Integers
    """Each window's span, or -1."""
    opened: OpenRecording | None = None
    """For a lab's own files."""

    @property
    def labels(self) -> np.ndarray:
        return np.array([*(span.label for span in self.recording.spans), ""])[self.blocks]

    def require_units(self, group: str) -> None:
        """A published data set's units are known, so there an odd size is only poor signal."""
        if self.opened and group in _READS_AMPLITUDE:
            edges = [edge for span in self.recording.spans for edge in span[1:]] or [0.0]
            stream = stream_for(group, self.signals.cropped(min(edges), max(edges)))
            require_plausible_size(stream, STREAM_OF_GROUP[group])


def open_labelled(recording: Recording, settings: SignalDataset, root: Path) -> Labelled:
    seconds = settings.windows.seconds
    if not isinstance(recording, LabRecording):
        signals = open_recording(recording, settings, root)
        starts = window_starts(signals, settings.windows)
        return Labelled(
            recording, signals, starts, blocks_at(starts + seconds / 2, recording.spans)
        )
    assert isinstance(settings, LabDataset)
    opened = OpenRecording(recording, settings, root)
    starts = window_starts(opened.signals, settings.windows)
    blocks = blocks_holding(starts, seconds, opened.spans)
    return Labelled(replace(recording, spans=opened.spans), opened.signals, starts, blocks, opened)

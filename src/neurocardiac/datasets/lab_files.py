"""Opens a lab's recording: its one or two signal files on one clock, and its label blocks."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from neurocardiac.config.lab import Bids, LabDataset, Reading, Sheet, Units
from neurocardiac.datasets.bids_sidecars import read_physio, with_channel_table
from neurocardiac.datasets.formats import read_file
from neurocardiac.datasets.lab_recording import LabelSource, LabRecording, SecondFile
from neurocardiac.datasets.label_blocks import (
    blocks_of_events,
    blocks_of_ratings,
    event_names,
    read_events,
)
from neurocardiac.datasets.recording import BASELINE, LabelSpan, Signals, Stream
from neurocardiac.datasets.signal_file import Event, SignalFile
from neurocardiac.datasets.streams import events_in, require_signal, signals_in
from neurocardiac.errors import InputError

_MOST_MARKER_SPREAD = 1.0  # Seconds. Two clocks drift apart by a few tenths in an hour.


class OpenRecording:
    """Time is in seconds from the first sample of the recording's main file."""

    def __init__(self, recording: LabRecording, settings: LabDataset, root: Path) -> None:
        self._recording, self._settings, self._root = recording, settings, root
        eeg_unit, ecg_unit, sfreq = recording.corrections
        units = {"eeg": eeg_unit or settings.units.eeg, "ecg": ecg_unit or settings.units.ecg}
        self.reading: Reading = settings.model_copy(
            update={"units": Units.model_validate(units), "sfreq": sfreq or settings.sfreq}
        )
        self.file = read_file(root / recording.files[0], self.reading)
        if recording.channel_table:
            self.file = with_channel_table(self.file, root / recording.channel_table)
        self.signals = signals_in(self.file, self.reading)
        require_signal(self.signals, self.file)
        if recording.ecg:
            self.signals = Signals(self.signals.eeg, self._second_ecg(recording.ecg))

    @cached_property
    def spans(self) -> tuple[LabelSpan, ...]:
        """The label blocks in order of time."""
        recording, (_, end) = self._recording, self.signals.extent()
        spans = [span for span in recording.spans if span.start < span.stop]
        if late := [span.start for span in spans if span.start >= end]:
            raise InputError(
                f"{self.file.path}: it lasts {end:g} s, and a row's onset is {late[0]:g}. Give "
                "onsets in seconds from the start of the file."
            )
        for source in recording.label_sources:
            spans += [
                LabelSpan(label, max(start, source.start), min(stop, source.stop))
                for label, start, stop in self._blocks_of(source, end)
                if (label == BASELINE) == (recording.task == BASELINE)
            ]
        return tuple(sorted((s for s in spans if s.start < s.stop), key=lambda span: span.start))

    @cached_property
    def _events(self) -> list[Event]:
        return events_in(self.file, self.reading)

    def _blocks_of(self, source: LabelSource, end: float) -> list[LabelSpan]:
        settings = self._settings
        path = self._root / source.file if source.file else self.file.path
        if source.kind == "ratings":
            assert isinstance(settings, Sheet)
            blocks = blocks_of_ratings(path, settings)
        else:
            own = read_events(path, settings.event_column) if isinstance(settings, Bids) else None
            events = self._events if own is None else own
            if not (blocks := blocks_of_events(events, settings)):
                found = ", ".join(dict.fromkeys(f'"{event.text}"' for event in events)) or "none"
                raise InputError(
                    f"{path}: no event begins a block. Its events are: {found:.300}. Name them "
                    "under `events`."
                )
        if 2 * sum(block.start >= end for block in blocks) >= max(len(blocks), 1):
            raise InputError(
                f"{path}: it gives few or no labels within the {end:g} s of the recording. Give "
                "onsets in seconds from the start of the signal file."
            )
        return blocks

    def _second_ecg(self, second: SecondFile) -> Stream:
        path = self._root / second.file
        reading = self.reading.model_copy(update={"sfreq": second.sfreq or self._settings.sfreq})
        if second.sidecar:
            file, offset = read_physio(path, self._root / second.sidecar), 0.0
        else:
            file = read_file(path, reading)
            offset = self._marked_offset(file, reading) if second.offset is None else second.offset
        if not (ecg := signals_in(file, reading).ecg):
            names = ", ".join(channel.name for channel in file.channels)
            raise InputError(
                f"{path}: none of its channels ({names:.200}) is named as an ECG. Say which is "
                "under `types`."
            )
        shifted = tuple(own._replace(start=own.start + offset) for own in ecg.segments)
        # One ECG may span a session. What lies outside this recording belongs to others, which
        # a window's HRV must not read unknown to the audit.
        ecg = replace(ecg, segments=shifted).cropped(*self.signals.extent())
        if not ecg.segments:
            raise InputError(
                f"{path}: at an offset of {offset:g} s it shares no time with "
                f"{self.file.path.name}. Give the second at which it begins on that file's clock."
            )
        return ecg

    def _marked_offset(self, file: SignalFile, reading: Reading) -> float:
        assert isinstance(self._settings, Sheet)
        marker = self._settings.sync_marker or ""
        in_eeg, in_ecg = (
            [event.onset for event in events if event_names(marker)[0] in event_names(event.text)]
            for events in (self._events, events_in(file, reading))
        )
        if not in_eeg or len(in_eeg) != len(in_ecg):
            raise InputError(
                f'{file.path}: it has the marker "{marker}" {len(in_ecg)} times, and '
                f"{self.file.path.name} has it {len(in_eeg)} times. Correct `sync_marker`, or give "
                "the row an `ecg_offset`."
            )
        offsets = np.subtract(in_eeg, in_ecg)
        if np.ptp(offsets) > _MOST_MARKER_SPREAD:
            raise InputError(
                f'{file.path}: its markers "{marker}" stray by {np.ptp(offsets):.2g} s from those '
                f"of {self.file.path.name}. Check that the files belong together, and their rates."
            )
        return float(np.median(offsets))


def open_recording(recording: LabRecording, settings: LabDataset, root: Path) -> Signals:
    return OpenRecording(recording, settings, root).signals

"""A lab's recording as a sheet or a BIDS folder lists it, and the names of its classes."""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from neurocardiac.config.base import nearest
from neurocardiac.config.lab import LabDataset
from neurocardiac.datasets.formats.companions import companions_of
from neurocardiac.datasets.recording import BASELINE, LabelSpan, Listing, Recording
from neurocardiac.errors import InputError

ONE_FAMILY = "task"
"""The task of recordings that name no family."""


class Corrections(NamedTuple):
    """What one file needs beyond its data set's `Reading`."""

    eeg_unit: str = ""
    ecg_unit: str = ""
    sfreq: float | None = None


class SecondFile(NamedTuple):
    """An ECG that was recorded apart from the EEG."""

    file: str
    offset: float | None = None
    """When it begins, in seconds on the EEG's clock. None where a marker or a sidecar tells."""
    sfreq: float | None = None
    sidecar: str = ""


class LabelSource(NamedTuple):
    """Labels that are read with the signals, since every job lists every recording."""

    kind: str
    """`ratings` or `events`."""
    file: str
    """Empty for the signal file's own events."""
    start: float = -math.inf
    stop: float = math.inf


@dataclass(frozen=True)
class LabRecording(Recording):
    """Its `spans` hold an empty one for each class that its `label_sources` may give."""

    label_sources: tuple[LabelSource, ...] = ()
    corrections: Corrections = field(default_factory=Corrections)
    ecg: SecondFile | None = None
    channel_table: str = ""


class PartialListing(InputError):
    """Some rows are at fault. `check` goes on with the others."""

    def __init__(self, problems: list[str], listing: Listing) -> None:
        super().__init__("\n".join(problems))
        self.problems, self.listing = problems, listing


def class_of(label: str, settings: LabDataset) -> str:
    """The label as `classes` spells it, or `BASELINE`."""
    known = {name.casefold(): name for name in settings.classes}
    known |= dict.fromkeys(map(str.casefold, settings.baseline), BASELINE)
    if settings.classes and label.casefold() not in known:
        raise InputError(
            f'"{label}" is not among `classes` or `baseline`. {nearest(label, settings.classes)}'
        )
    return known.get(label.casefold(), label)


def event_classes(settings: LabDataset) -> list[str]:
    """The classes that the event map gives, `BASELINE` included."""
    return list(dict.fromkeys(class_of(own, settings) for own in settings.events.values() if own))


def promised(classes: Iterable[str]) -> list[LabelSpan]:
    return [LabelSpan(name, 0.0, 0.0) for name in classes]


def classes_in(recordings: Iterable[Recording], order: Iterable[str]) -> tuple[str, ...]:
    """Those that occur, in the config's order or else sorted."""
    found = {span.label for recording in recordings for span in recording.spans} - {BASELINE}
    return tuple(name for name in dict.fromkeys([*order, *sorted(found)]) if name in found)


def narrow_tasks(tasks_and_labels: Iterable[tuple[str, str]]) -> dict[str, bool]:
    """Whether each task holds one class while others exist. Z-scoring within it would leak."""
    classes: dict[str, set[str]] = {}
    for task, label in tasks_and_labels:
        if label not in ("", BASELINE):
            classes.setdefault(task, set()).add(label)
    return {task: len(own) == 1 < len(classes) for task, own in classes.items()}


def refuse_narrow_tasks(where: object, tasks_and_labels: Iterable[tuple[str, str]]) -> None:
    for task, is_narrow in narrow_tasks(tasks_and_labels).items():
        if is_narrow:
            raise InputError(
                f'{where}: the task "{task}" holds one class, and a task must span the classes. '
                "Give its recordings their family's name, or list its label under `baseline`."
            )


def with_companions(root: Path, *files: str) -> tuple[str, ...]:
    """These files, less any that are unnamed, each followed by those that opening it reads."""
    every = []
    for file in filter(None, files):
        folder = (root / file).parent
        others = (os.path.relpath(other, folder) for other in companions_of(root / file))
        every += [file, *(Path(file).parent.joinpath(other).as_posix() for other in others)]
    return tuple(dict.fromkeys(every))

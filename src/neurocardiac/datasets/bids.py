"""EEG in BIDS, labelled by the task entity or by `events.tsv`.

Sidecars are found here and not by mne-bids, which imports MNE and so is too slow for a listing.
Opening reads exactly the files listed, so no sidecar can change a result unknown to its digest.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from neurocardiac.config.base import nearest
from neurocardiac.config.lab import Bids
from neurocardiac.datasets.channels import is_ecg
from neurocardiac.datasets.folders import contents_of, refuse_copies
from neurocardiac.datasets.formats import damage_as_input_error
from neurocardiac.datasets.lab_recording import (
    ONE_FAMILY,
    LabelSource,
    LabRecording,
    SecondFile,
    class_of,
    classes_in,
    event_classes,
    promised,
    with_companions,
)
from neurocardiac.datasets.recording import BASELINE, LabelSpan, Listing, Signals
from neurocardiac.errors import InputError

_RECORDING = re.compile(
    r"(?P<subject>sub-[^/_]+)/(?:(?P<session>ses-[^/_]+)/)?eeg/(?P<named>sub-[^/_]+(?:_ses-[^/_]+)?)_"
    r"(?P<rest>task-(?P<task>[^/_]+)[^/]*)_eeg\.(?i:edf|bdf|vhdr|set|fif)"
)
_LATER_SPLIT = re.compile(r"_split-(?!0*1_)\d+_")


class _Skipped(Exception):
    """Why a recording is not part of the study."""


class _Sidecars:
    def __init__(self, files: list[str]) -> None:
        self._by_folder: dict[PurePosixPath, list[PurePosixPath]] = {}
        for file in map(PurePosixPath, files):
            self._by_folder.setdefault(file.parent, []).append(file)

    def of(self, recording: str, suffix: str) -> str:
        """By BIDS's inheritance: the nearest whose entities are all the recording's, or ""."""
        path = PurePosixPath(recording)
        entities = set(path.name.split("_")[:-1])
        for folder in path.parents:
            fitting = [
                file
                for file in self._by_folder.get(folder, ())
                if (parts := file.name.split("_"))[-1] == suffix
                and entities.issuperset(own for own in parts[:-1] if "recording-" not in own)
            ]
            if fitting:
                return str(max(fitting, key=lambda file: ("ecg" in file.name, len(file.name))))
        return ""


def list_recordings(settings: Bids, root: Path) -> Listing:
    files, junk = contents_of(root)
    matches = [m for m in map(_RECORDING.fullmatch, files) if m and not _LATER_SPLIT.search(m[0])]
    if not matches:
        raise InputError(
            f"{root}: it holds no file like sub-01/eeg/sub-01_task-nback_eeg.edf. Point `path` at "
            "the folder that holds dataset_description.json."
        )
    refuse_copies(root, ((match[0].rpartition(".")[0], match[0]) for match in matches))
    _require_named_tasks(settings, {match["task"] for match in matches}, root)
    sidecars, recordings, skipped = _Sidecars(files), list[LabRecording](), list(junk)
    for match in matches:
        try:
            recordings += _recordings_of(match, sidecars, settings, root)
        except _Skipped as reason:
            skipped.append(f"{match[0]}: {reason}")
    if not recordings:
        raise InputError(
            f"{root}: every recording is skipped, as is {skipped[-1]}. Check `events`."
        )
    read = {file for recording in recordings for file in recording.files} | {m[0] for m in matches}
    skipped += [
        f"{file}: not named as BIDS names EEG"
        for file in files
        if re.fullmatch(r"sub-.*\.(edf|bdf|vhdr|set|fif)", file, re.IGNORECASE) and file not in read
    ]
    classes = classes_in(recordings, settings.classes)
    return Listing(tuple(recordings), classes, settings.citation, tuple(skipped))


def open_recording(recording: LabRecording, settings: Bids, root: Path) -> Signals:
    from neurocardiac.datasets import lab_files

    return lab_files.open_recording(recording, settings, root)


def _require_named_tasks(settings: Bids, found: set[str], root: Path) -> None:
    for task in [*settings.labels, *(task for own in settings.families.values() for task in own)]:
        if task not in found:
            raise InputError(
                f'{root}: no file has the task "{task}". {nearest(task, sorted(found))}'
            )


def _recordings_of(
    match: re.Match[str], sidecars: _Sidecars, settings: Bids, root: Path
) -> Iterator[LabRecording]:
    """One, or two where the event map marks a baseline within the file."""
    file, subject = match[0], match["subject"]
    if match["named"] != "_".join(filter(None, [subject, match["session"]])):
        raise InputError(f"{root / file}: its name and its folders disagree. Move or rename it.")
    spans, events = _labels(match["task"], sidecars.of(file, "events.tsv"), settings)
    channels, ecg = sidecars.of(file, "channels.tsv"), _physio(file, sidecars, root)
    name = "/".join(filter(None, [subject, match["session"], match["rest"]]))
    tasks = [BASELINE if s.label == BASELINE else _family(match["task"], settings) for s in spans]
    for task in dict.fromkeys(tasks):
        yield LabRecording(
            name=f"{name}/{task}" if len(set(tasks)) > 1 else name,
            subject=subject,
            session=match["session"] or "1",
            task=task,
            files=with_companions(
                root, file, events, channels, *([ecg.file, ecg.sidecar] if ecg else [])
            ),
            spans=tuple(span for span, own in zip(spans, tasks, strict=True) if own == task),
            label_sources=(LabelSource("events", events),) if events else (),
            ecg=ecg,
            channel_table=channels,
        )


def _labels(task: str, events: str, settings: Bids) -> tuple[list[LabelSpan], str]:
    """The recording's spans, and the events file where they come from one."""
    label = settings.labels.get(task, task)
    is_baseline = label.casefold() in map(str.casefold, settings.baseline)
    if task in settings.labels or is_baseline:
        return [LabelSpan(class_of(label, settings))], ""
    if settings.events:
        if not events:
            raise _Skipped("it has no events.tsv")
        return promised(event_classes(settings)), events
    unwanted = settings.classes and label.casefold() not in map(str.casefold, settings.classes)
    if settings.labels or unwanted:
        raise _Skipped("its task has no label")
    return [LabelSpan(class_of(label, settings))], ""


def _family(task: str, settings: Bids) -> str:
    """Never the task entity itself, which often holds one class."""
    for family, tasks in settings.families.items():
        if task in tasks:
            return family
    if settings.families:
        raise _Skipped("its task is in no family")
    return ONE_FAMILY


def _physio(file: str, sidecars: _Sidecars, root: Path) -> SecondFile | None:
    if not (samples := sidecars.of(file, "physio.tsv.gz")):
        return None
    sidecar = sidecars.of(samples, "physio.json")
    with damage_as_input_error(root / (sidecar or samples)):
        columns = json.loads((root / sidecar).read_bytes())["Columns"] if sidecar else []
        return SecondFile(samples, sidecar=sidecar) if any(map(is_ecg, columns)) else None

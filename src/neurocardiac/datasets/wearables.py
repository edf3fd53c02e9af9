"""What CLARE and CL-Drive share: one lab's folders of CSV files, from a Muse and a Shimmer."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from neurocardiac.config.wearables import Wearable
from neurocardiac.datasets.channels import scalp_site
from neurocardiac.datasets.folders import contents_of, refuse_copies
from neurocardiac.datasets.recording import (
    BASELINE,
    LabelSpan,
    Listing,
    Recording,
    Signals,
    Stream,
)
from neurocardiac.datasets.text_layout import column_key
from neurocardiac.datasets.wearable_ratings import (
    CLASSES,
    Ratings,
    label_spans,
    read_ratings,
    refuse_shared_ratings,
)
from neurocardiac.errors import InputError

_SIGNAL_FILE = re.compile(r"(?:.*/)?(EEG|ECG)/([^/]+)/([^/]+)_(\d+)\.csv", re.IGNORECASE)
_LABEL_FILE = re.compile(r"(?:.*/)?Labels/([^/]+)\.csv", re.IGNORECASE)
_IN_SIGNAL_FOLDER = re.compile(r"(?:.*/)?(EEG|ECG)/[^/]+/[^/]+", re.IGNORECASE)
# The calibrated columns. CL-Drive's paper calls the third lead Vx-RA, and its files Vx-RL.
_LEADS = {
    "ecg_la_ra_cal": "I",
    "ecg_ll_ra_cal": "II",
    "ecg_vx_rl_cal": "Vx",
    "ecg_vx_ra_cal": "Vx",
}


class Run(NamedTuple):
    """One task, or the baseline before it."""

    subject: str
    number: int
    is_baseline: bool


@dataclass(frozen=True)
class Form:
    """How one of the two data sets names its files, and where its ratings lie in time."""

    task: str
    task_stems: dict[str, str]
    """By modality, a task file's name up to its number."""
    rating_prefix: str
    time_column: str | None
    task_start: float
    """Seconds on a recording's clock at which its first rated stretch begins."""
    identify: Callable[[Run], tuple[str, str]]
    """A run's recording name and session."""
    citation: str

    def recording(
        self, run: Run, files: tuple[str, ...], ratings: Ratings, threshold: float
    ) -> Recording:
        name, session = self.identify(run)
        if run.is_baseline:
            return Recording(name, run.subject, session, BASELINE, files, (LabelSpan(BASELINE),))
        spans = label_spans(ratings[run.number], self.task_start, threshold)
        return Recording(name, run.subject, session, self.task, files, spans)


def list_wearable(form: Form, settings: Wearable, root: Path) -> Listing:
    """Each rated task that has either modality, and the baselines of those who have such a task."""
    files, junk = contents_of(root)
    runs, misnamed = _signal_files(form, files, root)
    label_files = list(filter(None, map(_LABEL_FILE.fullmatch, files)))
    refuse_copies(root, ((match[1], match[0]) for match in label_files))
    ratings = {
        match[1]: read_ratings(root / match[0], form.rating_prefix, form.time_column)
        for match in label_files
    }
    rated = {Run(subject, number, False) for subject in ratings for number in ratings[subject]}
    subjects = {run.subject for run in rated & runs.keys()}
    if not subjects:
        raise InputError(
            f"{root}: it holds no file like ECG/1105/{form.task_stems['ECG']}_1.csv or "
            f"EEG/1105/{form.task_stems['EEG']}_1.csv that has ratings in Labels/1105.csv. "
            + _remedy_for(files)
        )
    refuse_shared_ratings(
        root, {name: ratings[name] for name in sorted(subjects)}, settings.exclude
    )

    recordings, skipped = [], [*junk, *misnamed]
    for run, paths in runs.items():
        if run in rated or (run.is_baseline and run.subject in subjects):
            recordings.append(form.recording(run, paths, ratings[run.subject], settings.threshold))
        else:
            skipped += [f"{path}: no ratings in Labels/{run.subject}.csv" for path in paths]
    unrecorded = sorted(rated - runs.keys())
    skipped += [f"{form.identify(run)[0]}: ratings, but no EEG or ECG file" for run in unrecorded]
    return Listing(
        recordings=tuple(recordings),
        classes=CLASSES,
        citation=form.citation,
        skipped=tuple(skipped),
        warnings=(
            f"The classes are each person's own ratings, `high` from {settings.threshold:g} of 9. "
            "They are unbalanced, so plain accuracy rewards a constant guess.",
        ),
    )


def open_wearable(recording: Recording, root: Path, origin: Callable[[Path], float]) -> Signals:
    """`origin` gives the time on a file's own clock that is 0 on the recording's.

    Both files are parsed at once: only all of its rows tell where a stream's gaps are.
    """
    streams = {}
    for name in recording.files:
        modality = Path(name).parts[-3].upper()
        streams[modality] = _stream(root / name, *_MODALITIES[modality], origin)
    return Signals(eeg=streams.get("EEG"), ecg=streams.get("ECG"))


def _lead(column: str) -> str | None:
    return _LEADS.get(column_key(column))


# What a column is called as a channel, and volts for each unit in the file.
_MODALITIES = {"EEG": (scalp_site, 1e-6), "ECG": (_lead, 1e-3)}


def _stream(
    path: Path,
    channel_of: Callable[[str], str | None],
    volts: float,
    origin: Callable[[Path], float],
) -> Stream:
    from neurocardiac.datasets.csv_signals import read_csv_signal

    signal = read_csv_signal(path, columns=lambda name: channel_of(name) is not None)
    zero = origin(path)
    return Stream(
        channels=tuple(filter(None, map(channel_of, signal.names))),
        sfreq=signal.sfreq,
        segments=tuple(own._replace(start=own.start - zero) for own in signal.segments),
        read=lambda first, stop: signal.values[:, first:stop] * volts,
    )


def _signal_files(
    form: Form, files: list[str], root: Path
) -> tuple[dict[Run, tuple[str, ...]], list[str]]:
    """Each run's files, and a line for each file in their folders that belongs to none."""
    found, misnamed = [], []
    for path in filter(_IN_SIGNAL_FOLDER.fullmatch, files):
        match = _SIGNAL_FILE.fullmatch(path)
        stem = match[3].lower() if match else ""
        if match and ("baseline" in stem or stem == form.task_stems[match[1].upper()]):
            run = Run(match[2], int(match[4]), "baseline" in stem)
            found.append(((run, match[1].upper()), path))
        else:
            misnamed.append(f"{path}: not named like a task or a baseline")
    refuse_copies(root, found)
    runs: dict[Run, tuple[str, ...]] = {}
    for (run, _), path in found:
        runs[run] = (*runs.get(run, ()), path)
    return runs, misnamed


def _remedy_for(files: list[str]) -> str:
    suffixes = {Path(path).suffix.lower() for path in files}
    unpack = "unpack ECG.rar, EEG.rar and Labels.rar there, as with `unar ECG.rar`."
    if ".rar" in suffixes:
        return f"The archives are still packed: {unpack}"
    if ".zip" in suffixes:
        return f"Unzip the download, then {unpack}"
    return "Point `path` at the folder that holds ECG, EEG and Labels."

"""COG-BCI: N-back and MATB at three levels, one EEGLAB file for each level and session."""

import re
from pathlib import Path

from neurocardiac.config.datasets import SignalDataset
from neurocardiac.datasets.folders import contents_of, refuse_copies
from neurocardiac.datasets.recording import BASELINE, LabelSpan, Listing, Recording, Signals
from neurocardiac.errors import InputError

CLASSES = ("low", "medium", "high")
REST = "RS_Beg_EO"
"""With open eyes, as in the tasks, and before them."""
STEMS = {
    "nback": ("zeroBACK", "oneBACK", "twoBACK"),
    "matb": ("MATBeasy", "MATBmed", "MATBdiff"),
}
_CONDITIONS = {
    stem.lower(): (stem, task, label)
    for task, stems in STEMS.items()
    for stem, label in zip(stems, CLASSES, strict=True)
} | {REST.lower(): (REST, BASELINE, BASELINE)}
# Archives repeat the subject's folder once or twice, so only the innermost one counts.
_FILE = re.compile(r"(?:.*/)?sub-(\w+)/ses-(\w+)/(?:eeg/)?([^/]+)\.set", re.IGNORECASE)
# 6, the N-back level, then a trial's onset or a response. Block marks fire before instructions.
_TRIAL_EVENT = re.compile(r"6[012][23][123](\.0)?")
_TRIAL_SECONDS = 2.0


def recording_of(subject: str, session: str, stem: str, files: tuple[str, ...]) -> Recording:
    stem, task, label = _CONDITIONS[stem.lower()]
    name = f"{subject}/{session}/{stem}"
    return Recording(name, subject, session, task, files, (LabelSpan(label),))


def list_recordings(settings: SignalDataset, root: Path) -> Listing:
    files, junk = contents_of(root)
    by_lower_case = {path.lower(): path for path in files}
    recordings, skipped = [], list(junk)
    for header in (path for path in files if path.lower().endswith(".set")):
        if not (match := _FILE.fullmatch(header)):
            skipped.append(f"{header}: not in a folder like sub-01/ses-S1/eeg")
        elif match[3].lower() not in _CONDITIONS:
            skipped.append(f"{header}: not N-back, MATB or the first rest")
        else:
            samples = by_lower_case.get(header.lower().removesuffix("set") + "fdt")
            pair = (header, samples) if samples else (header,)
            subject, session = f"sub-{match[1]}", f"ses-{match[2].upper()}"
            recordings.append(recording_of(subject, session, match[3], pair))
    if not recordings:
        zipped = any(path.lower().endswith(".zip") for path in files)
        raise InputError(
            f"{root}: it holds no file like sub-01/ses-S1/eeg/MATBeasy.set. "
            + ("Unzip the archives there." if zipped else "Point `path` at the COG-BCI folder.")
        )
    refuse_copies(root, ((recording.name, recording.files[0]) for recording in recordings))
    return Listing(
        recordings=tuple(recordings),
        classes=CLASSES,
        citation="Hinss et al. (2023). COG-BCI database. Zenodo record 7413650. CC BY 4.0.",
        skipped=tuple(skipped),
    )


def open_recording(recording: Recording, settings: SignalDataset, root: Path) -> Signals:
    from neurocardiac.datasets.raw_files import read_raw, signals_of

    path = root / recording.files[0]
    raw = read_raw(path)
    signals = signals_of(raw, path)
    if recording.task != "nback":
        return signals
    events = zip(raw.annotations.onset, raw.annotations.description, strict=True)
    trials = [float(onset) for onset, code in events if _TRIAL_EVENT.fullmatch(code.strip())]
    if not trials:
        raise InputError(
            f"{path}: it has no N-back trial event (6021, 6121, 6221 and so on), so the task "
            "cannot be told from the wait before it. Use the file as it was published."
        )
    return signals.cropped(min(trials), max(trials) + _TRIAL_SECONDS)

"""EEG During Mental Arithmetic Tasks: one recording at rest and one in arithmetic per subject."""

import re
from pathlib import Path

from neurocardiac.config.datasets import Eegmat
from neurocardiac.datasets.folders import contents_of, refuse_copies
from neurocardiac.datasets.recording import LabelSpan, Listing, Recording, Signals
from neurocardiac.errors import InputError

_FILE = re.compile(r"(?:.*/)?subject(\d+)_([12])\.edf", re.IGNORECASE)
_LABELS = {"1": "rest", "2": "arithmetic"}
_PADDING_SECONDS = 2.0


def list_recordings(settings: Eegmat, root: Path) -> Listing:
    files, junk = contents_of(root)
    matches = list(filter(None, map(_FILE.fullmatch, files)))
    if not matches:
        raise InputError(
            f"{root}: it holds no file named like Subject00_1.edf. Point `data` and `path` at "
            "the EEGMAT folder."
        )
    refuse_copies(root, ((match.groups(), match[0]) for match in matches))
    misnamed = [path for path in files if path.lower().endswith(".edf") and not _FILE.match(path)]
    return Listing(
        recordings=tuple(
            Recording(
                name=f"Subject{match[1]}_{match[2]}",
                subject=f"Subject{match[1]}",
                session="1",
                task="arithmetic",
                files=(match[0],),
                spans=(LabelSpan(_LABELS[match[2]]),),
            )
            for match in matches
        ),
        classes=tuple(_LABELS.values()),
        citation="Zyma et al. (2019). EEG During Mental Arithmetic Tasks. PhysioNet. "
        "doi:10.13026/C2JQ1P. ODC-By 1.0.",
        skipped=(*junk, *(f"{path}: not named like Subject00_1.edf" for path in misnamed)),
        warnings=(
            "Rest always comes before arithmetic, so no test here can tell workload from the "
            "passing of time.",
        ),
    )


def open_recording(recording: Recording, settings: Eegmat, root: Path) -> Signals:
    from neurocardiac.datasets.raw_files import read_raw, signals_of

    path = root / recording.files[0]
    signals = signals_of(read_raw(path), path)
    start, stop = signals.extent()
    return signals.cropped(start, stop - _PADDING_SECONDS)

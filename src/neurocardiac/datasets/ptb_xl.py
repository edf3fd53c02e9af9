"""PTB-XL (Wagner et al. 2020): the clinical 12-lead records on which LeadBridge is pre-trained."""

import ast
import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from neurocardiac.errors import InputError

if TYPE_CHECKING:
    from neurocardiac.arrays import Floats

SFREQ = 500
INDEX_NAME = "ptbxl_database.csv"
MIN_NORMAL_CONFIDENCE = 80

_STORED_SAMPLES = 5000
_SIGNAL_SAMPLES = 4950  # the last 0.1 s of each record is constant padding

Part = TypeVar("Part")


@dataclass(frozen=True)
class Record:
    """One ten-second ECG. `stem` is the path of its two files, without their extensions."""

    ecg_id: int
    patient: int
    stem: Path

    @property
    def files(self) -> tuple[Path, Path]:
        return self.stem.with_suffix(".hea"), self.stem.with_suffix(".dat")


class Split(NamedTuple, Generic[Part]):
    """Three parts that share no patient."""

    train: Part
    validation: Part
    test: Part


def find_index(folder: Path) -> Path:
    """The table of records, in `folder` or in the folder that the archive unpacks to."""
    if (folder / INDEX_NAME).is_file():
        return folder / INDEX_NAME
    nested = sorted(folder.glob(f"*/{INDEX_NAME}"))
    if len(nested) != 1:
        raise InputError(
            f"{folder}: found {len(nested)} copies of {INDEX_NAME}, and need one. "
            "Give the folder that holds it and records500/."
        )
    return nested[0]


def list_normal_records(folder: Path) -> list[Record]:
    """The records coded NORM with a confidence of at least 80%. Opens no signal file."""
    index = find_index(folder)
    with index.open(encoding="utf-8", newline="") as lines:
        rows = csv.DictReader(lines)
        try:
            return [
                # Patients are written as floats, and the codes as a Python literal.
                Record(
                    int(row["ecg_id"]),
                    int(float(row["patient_id"])),
                    index.parent / row["filename_hr"],
                )
                for row in rows
                if ast.literal_eval(row["scp_codes"]).get("NORM", 0) >= MIN_NORMAL_CONFIDENCE
            ]
        except (AttributeError, KeyError, SyntaxError, TypeError, ValueError) as error:
            raise InputError(
                f"{index}: line {rows.line_num} is not a PTB-XL row ({error!r}). "
                "Copy the file again."
            ) from error


def split_by_patient(records: Sequence[Record], seed: int) -> Split[list[Record]]:
    """Give 70% of the patients to training, 10% to validation and 20% to the test."""
    patients = sorted({record.patient for record in records})
    if len(patients) < 3:
        raise InputError(
            f"PTB-XL holds normal records of {len(patients)} patients here; a split needs 3."
        )
    Random(seed).shuffle(patients)
    tenth = max(1, len(patients) // 10)
    fifth = max(1, len(patients) // 5)
    parts = patients[fifth + tenth :], patients[fifth : fifth + tenth], patients[:fifth]
    return Split(*([r for r in records if r.patient in part] for part in map(set, parts)))


def read_record(record: Record, leads: Sequence[str]) -> "Floats":
    """(leads, 4950) in volts at 500 Hz. Leads match in any case: PTB-XL writes AVR for aVR."""
    import numpy as np
    import wfdb

    def refusal(cause: str) -> InputError:
        return InputError(f"{record.stem}: {cause}. Copy its .hea and .dat files again.")

    try:
        contents = wfdb.read_record(record.stem, layout="uniform")
    except Exception as error:  # wfdb's errors share no base
        raise refusal(f"the record cannot be read ({error})") from error
    millivolts, header = contents.signals.values, contents.metadata
    units = {signal.units for signal in header.signals}
    if (header.fs, len(millivolts), units) != (SFREQ, _STORED_SAMPLES, {"mV"}):
        raise refusal(f"it is not 10 s of ECG in mV at {SFREQ} Hz")
    stored = [str(signal.name).upper() for signal in header.signals]
    if missing := [lead for lead in leads if lead.upper() not in stored]:
        raise refusal(f"it lacks lead {', '.join(missing)}")
    columns = [stored.index(lead.upper()) for lead in leads]
    return np.asarray(millivolts[:_SIGNAL_SAMPLES, columns].T * 1e-3)

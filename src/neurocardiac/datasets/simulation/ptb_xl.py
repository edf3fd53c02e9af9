"""Simulated 12-lead records in PTB-XL's form, for pre-training LeadBridge without the download."""

import csv
from pathlib import Path

import numpy as np

from neurocardiac.arrays import Floats
from neurocardiac.datasets.ptb_xl import INDEX_NAME, SFREQ
from neurocardiac.datasets.simulation.heart import beat_times, electrode_potentials
from neurocardiac.datasets.simulation.offsets import Offsets

_SECONDS, _PADDING_SAMPLES = 10, 50
_COUNTS_PER_MILLIVOLT = 1000.0


def write_ptb_xl(folder: Path, records: int, seed: int) -> None:
    """Write `records` records in `folder`. As in PTB-XL, not all are normal or a new patient's.

    Every tenth is not coded NORM, and every fourth is from the patient of the one before.
    """
    rows = [("ecg_id", "patient_id", "scp_codes", "filename_hr")]
    for ecg_id in range(1, records + 1):
        patient = ecg_id - ecg_id // 4
        stem = f"records500/{ecg_id // 1000 * 1000:05}/{ecg_id:05}_hr"
        offsets = Offsets(seed, f"patient {patient}", str(ecg_id), stem, size=1.0)
        _write_wfdb(folder / stem, _twelve_leads(offsets))
        codes = {"NORM" if ecg_id % 10 else "IMI": 100.0, "SR": 0.0}
        rows.append((str(ecg_id), f"{patient}.0", repr(codes), stem))
    with (folder / INDEX_NAME).open("w", encoding="utf-8", newline="") as index:
        csv.writer(index).writerows(rows)


def _twelve_leads(offsets: Offsets) -> dict[str, Floats]:
    """(samples,) mV for each lead, under PTB-XL's names and in its order."""
    beats = beat_times(_SECONDS, np.zeros(1), offsets)
    at = electrode_potentials(beats, _SECONDS * SFREQ, SFREQ, offsets)
    wilson = (at["RA"] + at["LA"] + at["LL"]) / 3
    return {
        "I": at["LA"] - at["RA"],
        "II": at["LL"] - at["RA"],
        "III": at["LL"] - at["LA"],
        "AVR": 1.5 * (at["RA"] - wilson),
        "AVL": 1.5 * (at["LA"] - wilson),
        "AVF": 1.5 * (at["LL"] - wilson),
    } | {f"V{number}": at[f"V{number}"] - wilson for number in range(1, 7)}


def _write_wfdb(stem: Path, leads: dict[str, Floats]) -> None:
    counts = np.rint(_COUNTS_PER_MILLIVOLT * np.column_stack([*leads.values()])).astype("<i2")
    counts[-_PADDING_SAMPLES:] = counts[-_PADDING_SAMPLES - 1]
    checksums = counts.sum(axis=0) % 2**16
    header = [f"{stem.name} {len(leads)} {SFREQ} {len(counts)}"] + [
        f"{stem.name}.dat 16 {_COUNTS_PER_MILLIVOLT}(0)/mV 16 0 {first} {checksum} 0 {lead}"
        for lead, first, checksum in zip(leads, counts[0], checksums, strict=True)
    ]
    stem.parent.mkdir(parents=True, exist_ok=True)
    counts.tofile(stem.with_suffix(".dat"))
    stem.with_suffix(".hea").write_text("\n".join(header) + "\n", encoding="ascii")

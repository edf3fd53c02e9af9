"""Score and time beat detection beside NeuroKit's default and sleepecg, on the same signals.

    python benchmarks/beats.py DATA

DATA holds `mitdb/`, and optionally `ptb-xl/` and `eegmat/`, each with any number of its records.
"""

import argparse
import statistics
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import mne
import neurokit2 as nk
import numpy as np
import sleepecg
import wfdb

from neurocardiac.arrays import Floats, Integers
from neurocardiac.signals.beats import detect_beats, find_beats
from neurocardiac.signals.hrv import Hrv, hrv_in_contexts

TOLERANCE = 0.1
"""Seconds by which a detection may miss its reference."""
BEAT_SYMBOLS = list("NLRBAaJSVrFejnE/fQ?")
"""The annotations that are beats. Ventricular flutter waves are not, so they count as false."""


def neurokit_default(ecg: Floats, sfreq: int) -> Integers:
    _, found = nk.ecg_peaks(nk.ecg_clean(ecg, sampling_rate=sfreq), sampling_rate=sfreq)
    return np.asarray(found["ECG_R_Peaks"])


DETECTORS: dict[str, Callable[[Floats, int], Integers]] = {
    "neurocardiac": detect_beats,
    "NeuroKit": neurokit_default,
    "sleepecg": sleepecg.detect_heartbeats,
}


def f1_score(found: Integers, reference: Integers, sfreq: int) -> float:
    """F1 with each beat matched at most once."""
    matches = ours = theirs = 0
    while ours < len(found) and theirs < len(reference):
        lag = (found[ours] - reference[theirs]) / sfreq
        matches += abs(lag) <= TOLERANCE
        ours += lag <= TOLERANCE
        theirs += lag >= -TOLERANCE
    return 2 * matches / max(1, len(found) + len(reference))


def read_leads(header: Path) -> tuple[Floats, int]:
    record = wfdb.read_record(header, layout="uniform")
    return np.ascontiguousarray(record.signals.values.T), round(record.metadata.fs)


def best_seconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=1, repeat=3))


def print_row(label: str, values: Floats) -> None:
    print(f"{label:<24}" + "".join(f"{value:>14.4f}" for value in values))


def mit_bih(folder: Path) -> None:
    """Score the detectors against the database's annotations."""
    rows = []
    for header in sorted(folder.glob("*.hea")):
        (first, second), sfreq = read_leads(header)
        marks = wfdb.read_annotations(header.with_suffix(".atr"))
        reference = marks.sample[np.isin(marks.symbol, BEAT_SYMBOLS)]
        scores = [
            [f1_score(detect(lead, sfreq), reference, sfreq) for detect in DETECTORS.values()]
            for lead in (first, -first, second)
        ]
        seconds = [best_seconds(partial(detect, first, sfreq)) for detect in DETECTORS.values()]
        rows.append([*scores, np.array(seconds) * 3600 * sfreq / len(first)])
        print_row(f"F1, record {header.stem}", np.array(scores[0]))
    labels = ("mean F1", "mean F1, inverted", "mean F1, second lead", "seconds per hour")
    for label, means in zip(labels, np.mean(rows, axis=0), strict=True):
        print_row(label, means)


def ptb_xl(folder: Path) -> None:
    """PTB-XL has no beat annotations, but leads II and V5 of a record share their beats."""
    rows = []
    for header in sorted(folder.rglob("*_hr.hea")):
        leads, sfreq = read_leads(header)
        rows.append(
            [f1_score(f(leads[1], sfreq), f(leads[10], sfreq), sfreq) for f in DETECTORS.values()]
        )
    print_row("PTB-XL, F1 of II to V5", np.mean(rows, axis=0))


def trailing_hrv(ecg: Floats, sfreq: int, context: float) -> Hrv:
    samples, trusted = find_beats(ecg, sfreq)
    starts = np.arange(0, len(ecg) / sfreq - context, 2.5)
    return hrv_in_contexts(samples / sfreq, trusted, starts, starts + context)


def eegmat(folder: Path) -> None:
    """Count the contexts that get HRV, and time the whole path from ECG to HRV."""
    usable, milliseconds = {}, []
    for path in sorted(folder.glob("*.edf")):
        raw = mne.io.read_raw_edf(path, include="ECG ECG", verbose="error")
        sfreq = round(raw.info["sfreq"])
        ecg = raw.get_data()[0, : -2 * sfreq]  # the end is padding
        usable[path.stem] = np.isfinite(trailing_hrv(ecg, sfreq, 10).rmssd)
        if usable[path.stem].any() and len(ecg) > 150 * sfreq:
            five_minutes = np.resize(ecg, 300 * sfreq)
            milliseconds.append(1e3 * best_seconds(partial(trailing_hrv, five_minutes, sfreq, 120)))
    others = np.concatenate([contexts for contexts in usable.values() if contexts.any()])
    print("\nEEGMAT, no HRV:", *(name for name, contexts in usable.items() if not contexts.any()))
    print(f"The other files: HRV in {others.sum()} of {len(others)} contexts of 10 s")
    print(
        f"Beats and 120 s HRV of 5 minutes: median {statistics.median(milliseconds):.0f} ms, "
        f"from {min(milliseconds):.0f} to {max(milliseconds):.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    if not (data / "mitdb").is_dir():
        parser.error(f"{data} has no folder mitdb")
    print(" " * 24 + "".join(f"{name:>14}" for name in DETECTORS))
    for name, benchmark in (("mitdb", mit_bih), ("ptb-xl", ptb_xl), ("eegmat", eegmat)):
        if (data / name).is_dir():
            benchmark(data / name)


if __name__ == "__main__":
    main()

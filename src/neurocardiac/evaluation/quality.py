"""Counts what was usable in each recording, so that nothing drops out silently."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from neurocardiac.arrays import Floats
from neurocardiac.windows.index import read_index
from neurocardiac.windows.measures import Fault
from neurocardiac.windows.source import Source

FAULTS = [str(fault.name).lower() for fault in Fault if fault not in (Fault.NONE, Fault.WARM_UP)]


def quality_of(source: Source) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Window counts by group, recording and class; and each raw file's SHA-256."""
    counts = []
    hashes: dict[tuple[str, str], str] = {}
    for group, path in source.indexes.items():
        rows, _, _, recordings = read_index(path, with_values=False)
        warm_up = source.warming_up(rows)
        # An ECG that began late warms up after its recording has.
        rows["fault"] = rows["fault"].mask(rows["fault"] == Fault.WARM_UP, Fault.GAP.value)
        tallies = pd.DataFrame(
            {"windows": 1, "warm_up": warm_up, "usable": ~warm_up & (rows["fault"] == Fault.NONE)}
            | {name: ~warm_up & (rows["fault"] == Fault[name.upper()]) for name in FAULTS}
            | {
                f"with_{name}": ~warm_up & (rows[name] > 0)
                for name in rows.filter(like="_channels")
            }
        )
        own = tallies.groupby([rows["recording"], rows["label"]]).sum().reset_index()
        # A recording too short for one window has no row, and is counted all the same.
        own = pd.DataFrame({"recording": list(recordings)}).merge(own, how="left")
        own = own.fillna({"label": ""}).fillna(0)
        own.insert(0, "subject", [recordings[name]["subject"] for name in own["recording"]])
        own["channels"] = [" ".join(recordings[name]["channels"]) for name in own["recording"]]
        counts.append(own.astype(dict.fromkeys(tallies, int)).assign(group=group))
        hashes |= {
            (facts["subject"], file): digest
            for facts in recordings.values()
            for file, digest in facts["files"].items()
        }
    files = pd.DataFrame(
        [(*key, digest) for key, digest in hashes.items()], columns=["subject", "file", "sha256"]
    )
    files = files.drop_duplicates(["file", "sha256"])
    return pd.concat(counts).assign(dataset=source.dataset), files.assign(dataset=source.dataset)


def traces_in(source: Source) -> pd.DataFrame:
    """What the report draws of each subject: a row for each trace, with arrays `x` and `y`.

    A state of windows is a trace of runs: `x` holds each one's two ends as shares of the
    subject's windows, and `y` is above 0 for EEG and below for ECG.
    """
    signals, runs = {}, {}
    for group, path in source.indexes.items():
        rows, _, _, recordings = read_index(path, with_values=False)
        for facts in recordings.values():
            for name, (x, y) in facts.get("traces", {}).items():
                signals[facts["subject"], name] = np.array(x, float), np.array(y, float)
        lane = 0.35 if group == "bandpower" else -0.35
        if group in ("bandpower", "hrv") or "hrv" not in source.indexes:
            runs[lane] = [
                (source.dataset, subject, state, ends, np.full(len(ends), lane))
                for subject, state, ends in _runs_of_states(rows, source)
            ]
    traces = [run for lane in runs.values() for run in lane]
    traces += [(source.dataset, *key, *points) for key, points in signals.items()]
    return pd.DataFrame(traces, columns=["dataset", "subject", "trace", "x", "y"])


def _runs_of_states(rows: pd.DataFrame, source: Source) -> Iterator[tuple[str, str, Floats]]:
    conditions = {
        "": rows["fault"] == Fault.NO_SIGNAL,
        "warm-up or no label": source.warming_up(rows) | (rows["label"] == ""),
        "rejected": rows["fault"] == Fault.REJECTED,
        "unusable": rows["fault"] != Fault.NONE,
        "poor channel": rows.filter(like="_channels").any(axis=1),
    }
    states = np.select([*conditions.values()], [*conditions], "usable")
    for subject, own in rows.groupby("subject", sort=False).indices.items():
        for state in filter(None, np.unique(states[own])):
            ends = np.flatnonzero(np.diff(states[own] == state, prepend=False, append=False))
            yield subject, str(state), ends / len(own)

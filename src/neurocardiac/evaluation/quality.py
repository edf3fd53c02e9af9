"""Counts what was usable in each recording, so that nothing drops out silently."""

import pandas as pd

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

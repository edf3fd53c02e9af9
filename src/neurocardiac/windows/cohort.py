"""The cohort job: joins the subjects' stores of one group into the index that folds read."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from neurocardiac.datasets.lab_recording import refuse_narrow_tasks
from neurocardiac.errors import InputError
from neurocardiac.windows.grid import TIME_TOLERANCE
from neurocardiac.windows.index import CohortIndex, write_index
from neurocardiac.windows.measures import Flag
from neurocardiac.windows.store import open_store


def join_cohort(dataset: str, group: str, stores: Sequence[Path], output: Path) -> None:
    tables = [open_store(store) for store in stores]
    recordings = {
        name: {"subject": table.attrs["subject"], **facts}
        for table in tables
        for name, facts in table.attrs["recordings"].items()
    }
    refuse_duplicates(dataset, recordings)
    refuse_unequal_averages(dataset, recordings)
    features = shared_features(dataset, group, recordings)
    rows = pd.concat([_rows(table, recordings) for table in tables], ignore_index=True)
    if any(facts.get("part_of") for facts in recordings.values()):  # A lab named these tasks.
        refuse_narrow_tasks(f"datasets.{dataset}", zip(rows["task"], rows["label"], strict=True))
    values = np.concatenate([table["value"].reindex(feature=features).values for table in tables])
    write_index(CohortIndex(rows, values, features, recordings), output)


def refuse_duplicates(dataset: str, recordings: dict[str, dict[str, Any]]) -> None:
    first_seen: dict[str, str] = {}
    twins = {
        name: first_seen[fingerprint]
        for name, facts in recordings.items()
        if (fingerprint := facts["fingerprint"])
        and first_seen.setdefault(fingerprint, name) != name
        and not _parts_of_one_file(facts, recordings[first_seen[fingerprint]])
    }
    if not twins:
        return
    # A signal under two subjects' ids means one person under both, so the later id goes whole.
    subject = {name: facts["subject"] for name, facts in recordings.items()}
    to_exclude = (
        name if subject[name] == subject[twin] else subject[name] for name, twin in twins.items()
    )
    raise InputError(
        f"datasets.{dataset} holds the same signal twice, which would inflate every score:\n"
        + "".join(f"  {name} repeats {twin}\n" for name, twin in twins.items())
        + f"Add these lines under datasets.{dataset}:\n    exclude:\n"
        + "\n".join(f'      - "{entry}"' for entry in dict.fromkeys(to_exclude))
    )


def _parts_of_one_file(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """Two tasks in one file keep their common fingerprint, by which the audit knows them."""
    return bool(one.get("part_of")) and all(one[k] == other.get(k) for k in ("part_of", "subject"))


def refuse_unequal_averages(dataset: str, recordings: dict[str, dict[str, Any]]) -> None:
    caps = {
        frozenset(facts["channels"]): name
        for name, facts in recordings.items()
        if facts.get("averaged") and facts["channels"]
    }
    if len(caps) > 1:
        raise InputError(
            f"datasets.{dataset}: {' and '.join([*caps.values()][:2])} have different EEG "
            "channels, so their averages are different references. Under `bandpower`, set\n"
            f"    channels: [{', '.join(sorted(frozenset.intersection(*caps)))}]\n"
            "or, if channels are marked as bad, `interpolate: true`."
        )


def shared_features(dataset: str, group: str, recordings: dict[str, dict[str, Any]]) -> list[str]:
    """The features of every recording that has any, in an order that no file's layout affects."""
    offers = {name: facts["features"] for name, facts in recordings.items() if facts["features"]}
    shared = set(next(iter(offers.values()), ()))
    for name, features in offers.items():
        if not (shared := shared.intersection(features)):
            raise InputError(
                f"{name} has none of the {group} channels that the recordings before it share. "
                f'Rename its channels, or add "{name}" to datasets.{dataset}.exclude.'
            )
    return sorted(shared)


def _rows(table: xr.Dataset, recordings: dict[str, dict[str, Any]]) -> pd.DataFrame:
    """One subject's windows, less their feature values."""
    rows = pd.DataFrame(
        {name: table[name].values for name in ("recording", "start", "label", "block", "fault")}
    ).astype({"recording": str, "label": str})
    for fact in ("subject", "session", "task", "fingerprint"):
        rows[fact] = pd.Series([recordings[name][fact] for name in rows["recording"]], dtype=str)
    rows["window"] = np.arange(len(rows))
    rows["stop"] = rows["start"] + table.attrs["window_seconds"]
    rows[["support_start", "support_stop"]] = table["support"].values
    rows["elapsed"] = rows["stop"] - rows.groupby("recording")["start"].transform("min")
    rows["scored"] = _apart(rows)
    flags = table["flags"].values
    for flag in Flag:
        rows[f"{str(flag.name).lower()}_channels"] = np.count_nonzero(flags & flag.value, axis=1)
    return rows


def _apart(rows: pd.DataFrame) -> list[bool]:
    """Windows that do not overlap, taken from each recording's start: every other, by default."""
    free_from: dict[str, float] = {}
    chosen = []
    for recording, start, stop in zip(rows["recording"], rows["start"], rows["stop"], strict=True):
        chosen.append(start >= free_from.get(recording, start) - TIME_TOLERANCE)
        if chosen[-1]:
            free_from[recording] = stop
    return chosen

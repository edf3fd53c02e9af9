"""Tables of data quality and provenance."""

from collections.abc import Iterator
from importlib.metadata import distributions
from platform import python_version

import pandas as pd

from neurocardiac.evaluation.quality import FAULTS
from neurocardiac.report.stored import Results
from neurocardiac.report.tables import Table, decimals

_COUNTS = ["windows", "warm_up", "usable", *FAULTS]
_LIBRARIES = """neurocardiac snakemake numpy scipy pandas mne neurokit2 scikit-learn
scikit-learn-intelex shap umap-learn torch xarray zarr"""


def _titled(table: pd.DataFrame) -> pd.DataFrame:
    special = {"dataset": "Data set", "label": "Class", "warm_up": "Warm-up", "sha256": "SHA-256"}
    return table.rename(columns=lambda name: special.get(name, name.replace("_", " ").capitalize()))


def _counted(quality: pd.DataFrame) -> list[str]:
    """The count columns, less the faults that never occur."""
    names = [*_COUNTS, *quality.filter(like="with_")]
    return [name for name in names if name in _COUNTS[:3] or quality[name].any()]


def quality(results: Results) -> Iterator[Table]:
    rows = results.tables["quality"].replace({"label": {"": "(no label)"}})
    counts = _counted(rows)
    totals = rows.groupby(["dataset", "group", "label"], sort=False)[counts].sum().reset_index()
    note = (
        "Windows of each feature group, counted before overlapping ones are skipped. Windows "
        "with a poor channel are counted among the usable ones too, unless they were rejected."
    )
    yield Table("quality", "Usable windows by class", note, _titled(totals), totals)

    poor = rows[(rows[counts[3:]] > 0).any(axis=1) | (rows["usable"] == 0)]
    if len(poor):
        shown = _titled(poor[["dataset", "recording", "group", "label", *counts]])
        note = "Every recording with a window that is unusable or flagged."
        yield Table("recordings", "Recordings with poor signal", note, shown, rows)


def left_out(results: Results) -> Iterator[Table]:
    entries: list[tuple[str, ...]] = []
    for name, listing in results.facts.listings.items():
        entries += [(name, recording, "excluded in the config") for recording in listing.excluded]
        entries += [(name, *entry.rsplit(": ", 1)) for entry in listing.skipped]
    for (name, group), rows in results.tables["quality"].groupby(["dataset", "group"], sort=False):
        held = (
            rows.drop_duplicates("recording")["channels"].str.split().loc[lambda c: c.str.len() > 0]
        )
        for channel, count in held.explode().value_counts().items() if group == "bandpower" else ():
            if count < len(held):
                entries.append(
                    (name, f"channel {channel}", f"in {count} of {len(held)} recordings")
                )
    if entries:
        rows = pd.DataFrame(entries, columns=["dataset", "item", "reason"])
        yield Table("left-out", "Left out", "No raw file is ever changed.", _titled(rows), rows)


def resources(results: Results) -> Iterator[Table]:
    measured = [
        pd.read_csv(file, sep="\t", na_values=["-", "NA"]).assign(rule=rule)
        for rule, file in results.facts.costs
        if file.is_file() and file.stat().st_size
    ]
    if not measured:
        return
    rows = (
        pd.concat(measured)
        .groupby("rule", sort=False, as_index=False)
        .agg(
            jobs=("s", "size"),
            total_seconds=("s", "sum"),
            longest_seconds=("s", "max"),
            peak_megabytes=("max_rss", "max"),
        )
    )
    shown = rows.assign(**{name: decimals(rows[name], 0) for name in rows.columns[2:]})
    note = (
        "Wall time and peak resident memory of the jobs behind this report. In a local run, jobs "
        "share their libraries, so each counts those that the others loaded too."
    )
    yield Table("resources", "Resource use by rule", note, _titled(shown), rows)


def versions() -> dict[str, str]:
    own = {name: found.version for name in _LIBRARIES.split() for found in distributions(name=name)}
    return {"python": python_version(), **own}


def provenance(results: Results) -> Iterator[Table]:
    software = pd.DataFrame(versions().items(), columns=["software", "version"])
    note = "As installed when this report was made."
    yield Table("versions", "Versions", note, _titled(software), software, folded=True)
    if "files" not in results.tables:
        return
    files = results.tables["files"][["dataset", "subject", "file", "sha256"]]
    note = "Each file as it was when its features were extracted."
    yield Table("inputs", "Input hashes", note, _titled(files), files, folded=True)

"""The second contract: one subject's windows and one feature group, as xarray in Zarr."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from neurocardiac.arrays import Floats, Integers
from neurocardiac.atomic import written_whole
from neurocardiac.datasets.recording import Recording
from neurocardiac.errors import InputError
from neurocardiac.windows.measures import Measures

FORMAT_VERSION = 1


def recording_table(
    recording: Recording,
    starts: Floats,
    seconds: float,
    blocks: Integers,
    measures: Measures,
    **facts: Any,
) -> xr.Dataset:
    """One recording's windows. `blocks` numbers each window's label span, or is -1."""
    labels = np.array([*(span.label for span in recording.spans), ""])
    own = {"session": recording.session, "task": recording.task, **facts}
    own |= {"features": measures.features, "channels": measures.channels}
    waveforms = {"waveform": (("window", "channel", "sample"), measures.waveforms)}
    return xr.Dataset(
        {
            **(waveforms if measures.waveforms is not None else {}),
            "value": (("window", "feature"), measures.values),
            "support": (("window", "edge"), measures.support),
            "fault": ("window", measures.faults),
            "flags": (("window", "channel"), measures.flags),
        },
        coords={
            "recording": ("window", np.full(len(starts), recording.name)),
            "start": ("window", starts),
            "label": ("window", labels[blocks]),
            "block": ("window", blocks),
            "feature": np.array(measures.features, str),
            "channel": np.array(measures.channels, str),
        },
        attrs={"window_seconds": seconds, "recordings": {recording.name: own}},
    )


def join_recordings(tables: Sequence[xr.Dataset], subject: str) -> xr.Dataset:
    """A subject's table. A feature is NaN in the recordings that lack its channel."""
    joined = xr.concat(tables, "window", join="outer", fill_value={"value": np.nan, "flags": 0})
    facts = {name: own for table in tables for name, own in table.attrs["recordings"].items()}
    return joined.assign_attrs(subject=subject, recordings=facts)


def write_store(table: xr.Dataset, path: Path) -> None:
    """One chunk to a variable, since clusters ration inodes."""
    encoding = {
        name: {"chunks": tuple(max(size, 1) for size in variable.shape)}
        for name, variable in table.variables.items()
    }
    with written_whole(path) as draft:
        table.assign_attrs(format_version=FORMAT_VERSION).to_zarr(
            draft, mode="w-", zarr_format=2, consolidated=True, encoding=encoding,
            write_empty_chunks=True,
        )  # fmt: skip


def open_store(path: Path) -> xr.Dataset:
    """Read-only and lazy."""
    try:
        table: xr.Dataset = xr.open_zarr(path, chunks=None, consolidated=True, zarr_format=2)
    except (OSError, ValueError, KeyError) as error:
        raise InputError(f"{path}: the store is damaged ({error}). Delete it and rerun.") from None
    if (version := table.attrs.get("format_version")) != FORMAT_VERSION:
        raise InputError(
            f"{path}: the store has format {version}, and this release reads {FORMAT_VERSION}. "
            "Upgrade neurocardiac."
        )
    return table

"""`neurocardiac features`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from neurocardiac.errors import InputError

if TYPE_CHECKING:
    import xarray as xr


def features(
    file: Annotated[
        Path, typer.Argument(help="EDF, BDF, BrainVision, EEGLAB, FIF, XDF, WFDB or CSV.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .csv file or a .zarr store.")],
    sfreq: Annotated[
        float | None, typer.Option(metavar="HZ", help="The rate of a CSV with no time column.")
    ] = None,
    hrv_seconds: Annotated[
        float | None, typer.Option(metavar="S", help="The stretch that HRV covers; by default 120.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--config", "-C", metavar="KEY=VALUE", help="A data set's key: -C 'units={eeg: mV}'."
        ),
    ] = None,
) -> None:
    """Write the band power and HRV of one file, with a row for each window."""
    if output.suffix.lower() not in (".csv", ".zarr"):
        raise InputError(f"{output}: the output's name gives its format. End it in .csv or .zarr.")
    if output.resolve() == file.resolve():
        raise InputError(f"{output}: this is the recording itself. Choose another output.")
    from neurocardiac.config.files import read_overrides
    from neurocardiac.windows.single_file import extract_features

    keys = read_overrides(settings or [], {"sfreq": sfreq, "hrv_seconds": hrv_seconds})
    table = extract_features(file, **keys)
    try:
        _write(table, output)
    except OSError as error:
        raise InputError(f"{output}: {error.strerror}. Choose a path you can write to.") from None
    print(f"Wrote {table.sizes['window']} windows to {output}.", *_gaps(table), file=sys.stderr)


def _write(table: "xr.Dataset", output: Path) -> None:
    from neurocardiac.report.spreadsheets import write_csv
    from neurocardiac.windows.store import write_store

    if output.suffix.lower() == ".zarr":
        write_store(table, output)
    else:
        rows = table["value"].to_pandas()
        rows.insert(0, "start", table["start"].values)
        rows.insert(1, "stop", table["stop"].values)
        write_csv(rows, output)


def _gaps(table: "xr.Dataset") -> list[str]:
    """Why cells are empty."""
    from neurocardiac.windows.measures import Fault

    return [
        f"{group} is empty in {count} ({fault.name.lower().replace('_', ' ')})."
        for group in table["group"].values
        for fault in Fault
        if fault and (count := int((table["fault"].sel(group=group) == fault).sum()))
    ]

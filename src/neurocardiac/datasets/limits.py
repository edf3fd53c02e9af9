"""Limits far above any real study, so that a damaged header is refused before it is believed."""

from pathlib import Path

from neurocardiac.errors import InputError

MOST_CHANNELS = 1024
MOST_HZ = 50_000
MOST_HOURS = 7 * 24
MOST_ROWS = 50_000
"""Of a sample sheet."""
MOST_TABLE_MEGABYTES = 32
"""Of a sheet, a ratings file or a BIDS sidecar, uncompressed."""


def refuse_above(limit: float, stated: float, what: str, path: Path) -> None:
    if not stated <= limit:
        raise InputError(
            f"{path}: it claims {stated:,.0f} {what}, and the limit is {limit:,}. If that is "
            "true, export a part of it; if not, the file is damaged, so copy it again."
        )

"""Names that change exactly when a result would.

An output's path ends in a digest of its settings, its stage's revision, its upstream digests and
its raw files' relative path, size and time. So a stale file is never asked for, and a current one
is never remade, whatever has happened to Snakemake's own records.
"""

import hashlib
import json
import re
from pathlib import Path

from pydantic import BaseModel

from neurocardiac.errors import InputError

REVISIONS = {
    "simulation": 1,
    "reading": 1,
    "bandpower": 1,
    "hrv": 1,
    "waveform": 1,
    "cohort": 1,
    "protocols": 1,
    "forest": 2,
    "logistic": 1,
    "recommended": 1,
    "networks": 2,
    "bridge": 1,
    "metrics": 1,
    "scoring": 1,
    "description": 1,
}
"""Raise a stage's number with any change to what it computes; tests/test_golden.py checks."""


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=_plain).encode()).hexdigest()[:10]


def _plain(value: object) -> object:
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    raise TypeError(f"{value!r} has no stable form to digest")


def file_state(path: Path) -> tuple[int, int]:
    """Size and time. Equality is asked of the time, so a file replaced by an older one shows."""
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(
            f"{path}: {error.strerror}. Restore the file, or remove the link."
        ) from None
    return status.st_size, status.st_mtime_ns


def path_name(name: str) -> str:
    """An id as part of a path: itself where it is plain, else its plain letters and a digest."""
    plain = re.sub(r"[^A-Za-z0-9_-]+", "_", name).strip("_-")[:60]
    return name if plain == name else f"{plain or 'id'}_{digest(name)}"

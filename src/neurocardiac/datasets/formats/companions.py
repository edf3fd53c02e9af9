"""The other files that opening a header reads. Listings use this, so it loads no library."""

import os
import re
from itertools import count, takewhile
from pathlib import Path

_HEADER_BYTES = 2**20


def companions_of(header: Path) -> list[Path]:
    """Those that exist. Where a header names a file that is gone, the one with its own stem."""
    match header.suffix.lower():
        case ".set":
            named = [header.with_suffix(".fdt")]
        case ".vhdr":
            named = [brainvision_file(header, key) for key in ("DataFile", "MarkerFile")]
        case ".hea":
            lines = re.findall(rb"(?m)^([^#\s]+)", _start_of(header))
            named = [header.parent / os.fsdecode(name) for name in lines[1:]]
        case ".fif":
            named = list(takewhile(Path.exists, (_fif_part(header, n) for n in count(1))))
        case _:
            named = []
    return [path for path in dict.fromkeys(named) if path.is_file()]


def brainvision_setting(header: Path, key: str) -> str:
    match = re.search(rb"(?im)^" + key.encode() + rb"\s*=\s*?([^\r\n]*)", _start_of(header))
    return os.fsdecode(match[1]).strip() if match else ""


def brainvision_file(header: Path, key: str) -> Path:
    named = header.parent / brainvision_setting(header, key)
    return (
        named if named.is_file() else header.with_suffix(".eeg" if key == "DataFile" else ".vmrk")
    )


def _fif_part(first: Path, number: int) -> Path:
    if "_split-01_" in first.name:
        return first.with_name(first.name.replace("_split-01_", f"_split-{number + 1:02}_"))
    return first.with_stem(f"{first.stem}-{number}")


def _start_of(header: Path) -> bytes:
    try:
        with header.open("rb") as file:
            return file.read(_HEADER_BYTES)
    except OSError:
        return b""  # Opening the recording says why, and `exclude` can still remove it.

"""Finds a data set's files, however deeply its archive was unpacked."""

import os
import re
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import NamedTuple

from neurocardiac.errors import InputError

_JUNK = re.compile(r"(^|/)(\._[^/]*$|\.DS_Store$|Thumbs\.db$|__MACOSX/)", re.IGNORECASE)


class Contents(NamedTuple):
    """Paths relative to the folder, sorted."""

    files: list[str]
    skipped: tuple[str, ...]


def contents_of(root: Path) -> Contents:
    """Every file under `root`. Operating systems' litter is set aside, never deleted."""
    if not root.is_dir():
        raise InputError(
            f"{root}: there is no such folder. Put the data set there, or point to its parent "
            "with `--config data=DIR`, or change the data set's `path`."
        )

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}. Make the folder readable.")

    found = sorted(
        Path(folder, name).relative_to(root).as_posix()
        for folder, _, names in os.walk(root, followlinks=True, onerror=refuse)
        for name in names
    )
    return Contents(
        files=[path for path in found if not _JUNK.search(path)],
        skipped=tuple(f"{path}: system file" for path in found if _JUNK.search(path)),
    )


def refuse_copies(root: Path, keyed_paths: Iterable[tuple[Hashable, str]]) -> None:
    """Stop where two files claim to be the same recording, as after unpacking twice."""
    seen: dict[Hashable, str] = {}
    for key, path in keyed_paths:
        if seen.setdefault(key, path) != path:
            raise InputError(
                f"{root}: {seen[key]} and {path} are the same recording. Move one out of the "
                "folder, or point `path` at a folder that holds one copy."
            )

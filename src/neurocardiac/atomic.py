"""Outputs that appear whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def written_whole(destination: Path) -> Iterator[Path]:
    """Yield a path at which to write a file or folder; it becomes `destination` on success."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=destination.parent, prefix=".partial-") as scratch:
        draft = Path(scratch, destination.name)
        yield draft
        if draft.is_dir() and destination.is_dir():
            # A rename cannot replace a folder, and deleting in place would expose half of one.
            shutil.move(destination, Path(scratch, ".replaced"))
        draft.replace(destination)

"""Ties outputs with fixed names to the digest of the job that last wrote them."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from neurocardiac.atomic import written_whole


@contextmanager
def stamped(stamp: Path) -> Iterator[Path]:
    """Yield the stamp's folder, which appears last and whole.

    Earlier stamps go first. Otherwise, going back to an earlier config would find its stamp and
    accept the later config's outputs.
    """
    for earlier in stamp.parent.glob(f"{stamp.name.rpartition('-')[0]}-*"):
        shutil.rmtree(earlier)
    with written_whole(stamp) as draft:
        draft.mkdir()
        yield draft

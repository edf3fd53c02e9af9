"""One lock for each study, which the kernel frees however its holder ends.

Snakemake's own locks outlive a killed run, and any study that finishes deletes them all.
"""

import fcntl
from pathlib import Path
from typing import IO

from neurocardiac.errors import InputError

_NAME = ".lock"


def lock_study(root: Path) -> IO[str]:
    """The study is locked for as long as the returned file stays open."""
    root.mkdir(parents=True, exist_ok=True)
    file = (root / _NAME).open("a")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        file.close()
        if isinstance(error, BlockingIOError):
            raise InputError(f"The study in {root} is already running. Wait, or stop it.") from None
        raise InputError(
            f"{root}: its file system has no locks ({error.strerror}), so two runs could collide. "
            "Put `results` on one that has, such as Lustre mounted with `flock`."
        ) from None
    return file


def is_running(root: Path) -> bool:
    return is_locked(root / _NAME)


def is_locked(path: Path) -> bool:
    try:
        with path.open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False

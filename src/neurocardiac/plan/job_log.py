"""The wrapper around every job: output goes to its log, and bad input ends without a traceback."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from neurocardiac.errors import InputError
from neurocardiac.models.interface import Allocation

DISK_FULL = "The disk or quota is full. Free some space, then run the same command."
FINISHED = "\nfinished\n"
_MARK = "\nerror: "


@contextmanager
def logged(log: str) -> Iterator[None]:
    os.environ["TQDM_MININTERVAL"] = "10"
    console = os.dup(sys.stderr.fileno())
    try:
        with Path(log).open("w") as file:
            for stream in (sys.stdout, sys.stderr):
                os.dup2(file.fileno(), stream.fileno())
        yield
    except InputError as error:
        sys.exit(f"{_MARK}{error}")
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        os.write(console, f"{error}\n".encode())  # The log may be on the full disk too.
        sys.exit(f"{_MARK}{DISK_FULL}")
    print(FINISHED, end="")


def allocation_of(snakemake: Any) -> Allocation:
    """What Snakemake gave the job. Its scratch folder is no output, so it outlives a failure."""
    scratch = Path(snakemake.log[0]).with_suffix(".unfinished")
    return Allocation(snakemake.threads, snakemake.params.get("gpu_required", False), scratch)


def explained_error(log: Path) -> str | None:
    """The message with which a job gave up on its input, if it did."""
    text = log.read_text(errors="replace") if log.is_file() else ""
    return text.rpartition(_MARK)[2].strip() if _MARK in text else None

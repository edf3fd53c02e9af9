"""The wrapper around every job: output goes to its log, and bad input ends without a traceback."""

import errno
import fcntl
import os
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from neurocardiac.errors import InputError

DISK_FULL = "The disk or quota is full. Free some space, then run the same command."
FINISHED = "\nfinished\n"
INTERRUPTED = "The run was interrupted. The same command goes on from there."
_MARK = "\nerror: "


@contextmanager
def logged(log: Path) -> Iterator[None]:
    console, began = os.dup(sys.stderr.fileno()), time.perf_counter()
    try:
        with log.open("w") as file:
            for stream in (sys.stdout, sys.stderr):
                os.dup2(file.fileno(), stream.fileno())
            with suppress(OSError):  # By this `status` knows a job that outlives Snakemake.
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        print("started", flush=True)
        yield
        # Snakemake's `benchmark` would measure the process that waits for the fork server.
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        cost_file(log).write_text(
            f"s\tmax_rss\n{time.perf_counter() - began:.2f}\t{megabytes:.0f}\n"
        )
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except InputError as error:
        sys.exit(f"{_MARK}{error}")
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        os.write(console, f"{error}\n".encode())  # The log may be on the full disk too.
        sys.exit(f"{_MARK}{DISK_FULL}")
    print(FINISHED, end="")


def cost_file(log: Path) -> Path:
    """Holds a finished job's seconds and peak megabytes, as the columns `s` and `max_rss`."""
    return log.with_suffix(".tsv")


def was_interrupted(log: Path) -> bool:
    return text_of(log).rstrip().endswith(INTERRUPTED)


def text_of(log: Path) -> str:
    return log.read_text(errors="replace") if log.is_file() else ""


def explained_error(log: Path) -> str | None:
    """The message with which a job gave up on its input, if it did."""
    text = text_of(log)
    return text.rpartition(_MARK)[2].strip() if _MARK in text else None

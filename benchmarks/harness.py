"""How a benchmark is described and measured."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

CASES = []
_child_peaks = [0.0]


class Contest(NamedTuple):
    ours: Callable[[], object]
    peer: Callable[[], object] | None = None
    peer_scale: float = 1.0
    """How many times the peer's sample of work goes into ours, where all would take too long."""
    rounds: int = 3
    self_timed: bool = False
    """Whether `ours` returns the seconds to report."""


def case(work, peer, sizes, cores=1):
    """Register `function(size, folder, seed) -> Contest` under each of `sizes`, {label: size}."""

    def register(function):
        CASES.extend((work, peer, label, size, cores, function) for label, size in sizes.items())
        return function

    return register


def command(folder, *words):
    """A function that runs the command, and notes the peak memory of its largest process."""
    program = sys.executable if words[0] == "python" else Path(sys.executable).with_name(words[0])

    def run():
        with (folder / "console.log").open("w") as log:
            process = subprocess.Popen(
                [program, *map(str, words[1:])], cwd=folder, stdout=log, stderr=log
            )
            _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode:
            sys.exit((folder / "console.log").read_text()[-3000:])
        _child_peaks.append(usage.ru_maxrss / 1024)

    return run


def measure(contest):
    """Our best seconds, our peak megabytes, and the peer's best seconds. The two take turns."""
    ours, theirs, peak = [], [], 0.0
    Path("/proc/self/clear_refs").write_text("5")  # Forget the peak of making the input.
    for _ in range(contest.rounds):
        seconds, result = _timed(contest.ours)
        ours.append(result if contest.self_timed else seconds)
        own = int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1024
        peak = peak or max(_child_peaks) or own
        if contest.peer:
            theirs.append(_timed(contest.peer)[0] * contest.peer_scale)
    return min(ours), peak, min(theirs, default=None)


def _timed(work):
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result

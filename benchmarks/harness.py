"""How a benchmark is described and measured."""

import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

CASES = []

# A process inherits its parent's peak memory, so commands are started by this small one.
_LAUNCHER = """
import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
open("peak.txt", "w").write(str(usage.ru_maxrss))
sys.exit(bool(status))
"""


class Case(NamedTuple):
    work: str
    interface: str
    peer: str
    sizes: dict
    """By label. Of two sizes, the second is ten times the first."""
    cores: int
    contest: Callable


class Contest(NamedTuple):
    ours: Callable[[], object]
    peer: Callable[[], object] | None = None
    peer_scale: float = 1.0
    """How many times the peer's sample of work goes into ours, where all would take too long."""
    rounds: int = 3
    remark: Callable[[], str] = str
    """What both sides computed, where that could differ."""


class Cost(NamedTuple):
    """A contestant may return one, to replace either figure of its whole call."""

    seconds: float | None = None
    megabytes: float | None = None


def case(work, interface, peer, sizes, cores=1):
    """Register `contest(size, folder, seed) -> Contest`."""

    def register(contest):
        CASES.append(Case(work, interface, peer, sizes, cores, contest))
        return contest

    return register


def command(folder, program, *words):
    """A contestant that runs the command. Its memory is that of its largest process."""
    path = sys.executable if program == "python" else Path(sys.executable).with_name(program)

    def run():
        launcher = [sys.executable, "-S", "-c", _LAUNCHER, path, *map(str, words)]
        done = subprocess.run(launcher, cwd=folder, capture_output=True, text=True)
        if done.returncode:
            sys.exit((done.stdout + done.stderr)[-3000:])
        return Cost(megabytes=int((folder / "peak.txt").read_text()) / 1024)

    return run


def measure(contest):
    """Our cost and the peer's: the best time of the rounds, in which they take turns.

    Memory is that of the first round. For a function it is this whole process's, with the input
    and every library loaded so far, so the two sides' figures differ meaningfully only if by much.
    """
    sides = [(contest.ours, 1.0), *[(contest.peer, contest.peer_scale)] * bool(contest.peer)]
    rounds = [[_cost(*side) for side in sides] for _ in range(contest.rounds)]
    return [Cost(min(own).seconds, own[0].megabytes) for own in zip(*rounds, strict=True)]


def _cost(work, scale):
    Path("/proc/self/clear_refs").write_text("5")  # Forget the peak so far.
    began = time.perf_counter()
    result = work()
    seconds = time.perf_counter() - began
    kilobytes = int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1])
    own = result if isinstance(result, Cost) else Cost()
    return Cost(scale * (own.seconds or seconds), own.megabytes or kilobytes / 1024)

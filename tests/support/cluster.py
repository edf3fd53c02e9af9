"""Watching the test cluster's queue."""

import subprocess
import time
from contextlib import contextmanager

from support.studies import command

ON_SLURM = "--profile", "profiles/slurm"


def client(*words):
    return subprocess.run(list(map(str, words)), capture_output=True, text=True, check=True).stdout


def eventually(condition):
    for _ in range(3000):
        if found := condition():
            return found
        time.sleep(0.1)
    raise TimeoutError


def queued(folder, text, state=""):
    """The id of a queued job of this folder whose comment or name holds `text`, if there is one."""
    for line in client("squeue", "--noheader", "--array", "--format=%i|%T|%k %j|%Z").splitlines():
        job, own_state, names, workdir = line.split("|")
        if workdir == str(folder) and text in names and own_state.startswith(state):
            return job
    return None


@contextmanager
def started(folder, *words):
    """A command in the background. What it prints goes to `folder`/console.log."""
    with (folder / "console.log").open("w") as log:
        process = subprocess.Popen(
            command(*words), cwd=folder, stdout=log, stderr=log, start_new_session=True
        )
        try:
            yield process
            process.wait(900)
        finally:
            process.kill()
            process.wait()

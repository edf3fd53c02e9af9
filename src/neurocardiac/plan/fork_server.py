"""A process that imports the libraries once, and forks a copy of itself for each job.

Importing takes a job 2-3 s, and a subject's features or a fold often take a tenth of that. The
job's own process hands its call over and waits, so Snakemake schedules it like any other.
"""

import atexit
import gc
import multiprocessing
import os
import select
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Client, Connection
from tempfile import TemporaryDirectory
from threading import Thread

from neurocardiac.garbage import collect_seldom

ADDRESS = "NEUROCARDIAC_FORK_SERVER"
"""The environment variable through which jobs find the server."""
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}


def start() -> None:
    """Serve the children of this process until it ends. Only its user can reach the socket."""
    folder = TemporaryDirectory(prefix="neurocardiac-")
    atexit.register(folder.cleanup)
    # Where no socket can be made, as under a very long TMPDIR, each job imports for itself.
    with suppress(OSError), socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := f"{folder.name}/jobs")
        listener.listen(socket.SOMAXCONN)
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(listener.fileno())],
            stdin=subprocess.PIPE,  # It closes however this process ends.
            pass_fds=[listener.fileno()],
            env=os.environ | _ONE_THREAD,
        )
        atexit.register(server.communicate)
        os.environ[ADDRESS] = address


def hand_over(work: Callable[[], None], modules: Sequence[str]) -> bool:
    """Run `work` on one thread, in a fork that has `modules`. False if there is no server.

    This process exits if the work fails, and the work stops if this process is killed.
    """
    try:
        connection = Client(os.environ[ADDRESS])
    except (KeyError, OSError):
        return False
    try:
        connection.send(modules)
        connection.send(work)
        connection.recv()
    except (EOFError, OSError, KeyboardInterrupt):
        sys.exit(1)  # The job's log has the cause.
    return True


def _serve(listener: socket.socket) -> None:
    collect_seldom()
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with suppress(EOFError, OSError), Connection(listener.accept()[0].detach()) as connection:
            for module in connection.recv():
                with suppress(ImportError):  # It is optional, or the job will say what it lacks.
                    import_module(module)
            gc.freeze()  # Or a fork's first collection would copy most of the memory.
            multiprocessing.get_context("fork").Process(
                target=_work, args=(listener, connection)
            ).start()


def _work(listener: socket.socket, connection: Connection) -> None:
    def stop_with_the_caller() -> None:
        connection.poll(None)
        os.kill(os.getpid(), signal.SIGUSR1)

    listener.close()
    signal.signal(signal.SIGUSR1, signal.default_int_handler)  # So that drafts are removed.
    work = connection.recv()
    Thread(target=stop_with_the_caller, daemon=True).start()
    work()
    sys.stdout.flush()
    signal.signal(signal.SIGUSR1, signal.SIG_IGN)
    connection.send("done")


if __name__ == "__main__":
    with suppress(KeyboardInterrupt), socket.socket(fileno=int(sys.argv[1])) as inherited:
        _serve(inherited)

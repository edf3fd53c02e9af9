"""A process that imports the libraries once, and forks a copy of itself for each job.

Importing takes a job 2-3 s, and a subject's features or a fold often take a tenth of that. The
job's own process hands its call over and waits, so Snakemake schedules it like any other.
"""

import atexit
import gc
import multiprocessing
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Client, Connection
from pathlib import Path
from tempfile import mkdtemp
from threading import Thread

from neurocardiac.garbage import collect_seldom

ADDRESS = "NEUROCARDIAC_FORK_SERVER"
"""The environment variable through which jobs find the server."""
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
_CALLER_GONE = signal.SIGUSR1
_STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, _CALLER_GONE)


def start() -> None:
    """Serve the children of this process until it ends. Only its user can reach the socket."""
    folder = mkdtemp(prefix="neurocardiac-")
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            listener.bind(address := f"{folder}/jobs")
        except OSError:  # As under a very long TMPDIR. Each job then imports for itself.
            shutil.rmtree(folder)
            return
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
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the fork too. Let it tidy up.
    try:
        connection.send(modules)
        connection.send(work)
        succeeded = connection.recv()
    except (EOFError, OSError):
        sys.exit("The job's process was killed, perhaps for lack of memory.")
    if not succeeded:
        connection.poll(None)  # Until the fork has ended, its log may lack the cause.
        sys.exit(1)
    return True


def _serve(listener: socket.socket) -> None:
    for number in _STOPS:
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, _interrupt_once)
    collect_seldom()
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with suppress(EOFError, OSError), Connection(listener.accept()[0].detach()) as connection:
            for module in connection.recv():
                with suppress(ImportError):  # It is optional, or the job will say what it lacks.
                    import_module(module)
            gc.freeze()  # Or a fork's first collection would copy most of the memory.
            fork = multiprocessing.get_context("fork").Process
            fork(target=_work, args=(listener, connection)).start()


def _work(listener: socket.socket, connection: Connection) -> None:
    def stop_with_the_caller() -> None:
        connection.poll(None)
        os.kill(os.getpid(), _CALLER_GONE)

    listener.close()
    work, succeeded = connection.recv(), False
    Thread(target=stop_with_the_caller, daemon=True).start()
    try:
        work()
        sys.stdout.flush()
        succeeded = True
    finally:
        _ignore_stops()
        with suppress(OSError):
            connection.send(succeeded)


def _interrupt_once(*_: object) -> None:
    """A second interruption would cut short the removal of a job's drafts."""
    _ignore_stops()
    raise KeyboardInterrupt


def _ignore_stops() -> None:
    for number in _STOPS:
        signal.signal(number, signal.SIG_IGN)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt), socket.socket(fileno=int(sys.argv[1])) as inherited:
        atexit.register(shutil.rmtree, Path(inherited.getsockname()).parent)
        _serve(inherited)

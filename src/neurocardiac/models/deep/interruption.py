"""Hold SIGTERM, which Slurm sends at a time limit or pre-emption, until it is safe to stop."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class TrainingInterrupted(SystemExit):
    """Training was saved and stopped. Uncaught, it prints its message and exits with status 1."""


@contextmanager
def deferred_sigterm(enabled: bool) -> Iterator[threading.Event]:
    """Yield an event that SIGTERM sets. Python lets only the main thread handle signals."""
    received = threading.Event()
    if not enabled or threading.current_thread() is not threading.main_thread():
        yield received
        return
    previous = signal.signal(signal.SIGTERM, lambda *_: received.set())
    try:
        yield received
    finally:
        signal.signal(signal.SIGTERM, previous)

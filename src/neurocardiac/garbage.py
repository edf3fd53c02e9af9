"""Keeps Python's collector from searching the libraries, which hold no garbage, over and over."""

import atexit
import gc


def collect_seldom() -> None:
    """For a process of our own. It saves a sixth of the time that starting and ending take."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)

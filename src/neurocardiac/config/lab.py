"""Settings for a lab's own recordings."""

from typing import Literal

from neurocardiac.config.datasets import SignalDataset, Stored


class Sheet(SignalDataset, Stored):
    """Recordings listed in a sample sheet."""

    reader: Literal["sheet"]


class Bids(SignalDataset, Stored):
    """A BIDS data set."""

    reader: Literal["bids"]

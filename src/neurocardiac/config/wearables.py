"""Settings of CLARE and CL-Drive, and of simulated cohorts in their form."""

from typing import Literal

from neurocardiac.config.datasets import SignalDataset, SimulatedCohort, Stored


class Clare(SignalDataset, Stored):
    """CLARE."""

    reader: Literal["clare"]


class ClDrive(SignalDataset, Stored):
    """CL-Drive."""

    reader: Literal["cl-drive"]


class SimulatedWearable(SimulatedCohort):
    """A simulated cohort in CLARE's or CL-Drive's on-disk form."""

    reader: Literal["simulated-clare", "simulated-cl-drive"]

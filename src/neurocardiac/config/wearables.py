"""Settings of CLARE and CL-Drive, and of simulated cohorts in their form."""

from typing import Literal

from pydantic import Field

from neurocardiac.config.datasets import SignalDataset, SimulatedCohort, Stored
from neurocardiac.config.features import Hrv, Leads, Waveform


class WearableWaveform(Waveform):
    """The three leads of a chest-worn ECG, for the deep models."""

    leads: Leads = Field(
        ("I", "II", "V1"),
        description="The leads that LeadBridge starts from. Vx stands for the chest lead.",
    )


class Wearable(SignalDataset):
    """Keys of every data set with a headband, a three-lead ECG and a rating every 10 s."""

    threshold: float = Field(
        5.0, gt=1, le=9, description="The lowest rating, of 1 to 9, that is `high`."
    )
    waveform: WearableWaveform | None = Field(
        WearableWaveform(), description="The ECG for the deep models."
    )


class Clare(Wearable, Stored):
    """CLARE: four sessions of MATB-II, nine minutes each."""

    reader: Literal["clare"]


class ClDrive(Wearable, Stored):
    """CL-Drive: nine levels of simulated driving, three minutes each."""

    reader: Literal["cl-drive"]
    hrv: Hrv | None = Field(
        Hrv(context_seconds=30), description="HRV features. A level lasts only 180 s."
    )


class SimulatedWearable(Wearable, SimulatedCohort):
    """A simulated cohort in CLARE's or CL-Drive's on-disk form."""

    reader: Literal["simulated-clare", "simulated-cl-drive"]
    sessions: int = Field(2, ge=1, le=9, description="CLARE's sessions, or CL-Drive's levels.")
    hrv: Hrv | None = Field(
        Hrv(context_seconds=10), description="HRV features. By default a task lasts only 60 s."
    )

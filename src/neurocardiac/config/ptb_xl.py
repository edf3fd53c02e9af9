"""Settings of the 12-lead records on which LeadBridge is pre-trained."""

from typing import Literal

from pydantic import Field

from neurocardiac.config.base import Settings
from neurocardiac.config.datasets import Stored
from neurocardiac.config.features import Leads


class ClinicalRecords(Settings):
    """Keys of every source of 12-lead records. Unset ones follow CogAdapt's table 7."""

    reader: str = Field(description="The kind of data set. By default, its name.")
    reconstruct_from: Leads | None = Field(
        None, description="Report how well all twelve leads are rebuilt from these."
    )
    epochs: int | None = Field(None, ge=1, description="The most epochs of 100 steps.")
    rate: float | None = Field(None, gt=0, le=1, description="Peak learning rate.")


class PtbXl(ClinicalRecords, Stored):
    """PTB-XL's normal records."""

    reader: Literal["ptb-xl"]


class SimulatedPtbXl(ClinicalRecords):
    """Simulated records in PTB-XL's on-disk form."""

    reader: Literal["simulated-ptb-xl"]
    records: int = Field(40, ge=10, le=30_000, description="Number of records.")

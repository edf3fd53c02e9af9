"""Every kind of data set that a config may name."""

from typing import Annotated

from pydantic import Field

from neurocardiac.config.datasets import CogBci, Eegmat, FeatureTable, Simulated
from neurocardiac.config.lab import Bids, Sheet
from neurocardiac.config.wearables import Clare, ClDrive, SimulatedWearable

Dataset = Annotated[
    Sheet | Bids | FeatureTable | Eegmat | CogBci | Clare | ClDrive | Simulated | SimulatedWearable,
    Field(discriminator="reader"),
]

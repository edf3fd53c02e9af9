"""Every kind of data set and model that a config may name."""

from typing import Annotated

from pydantic import Field

from neurocardiac.config.base import short_for
from neurocardiac.config.datasets import CogBci, Eegmat, FeatureTable, Simulated
from neurocardiac.config.deep import Baseline, CogAdapt
from neurocardiac.config.lab import Bids, Sheet
from neurocardiac.config.models import Forest, Logistic, Probe, Recommended
from neurocardiac.config.ptb_xl import PtbXl, SimulatedPtbXl
from neurocardiac.config.wearables import Clare, ClDrive, SimulatedWearable

Dataset = Annotated[
    (Sheet | Bids | FeatureTable)
    | (Eegmat | CogBci | Clare | ClDrive | PtbXl)
    | (Simulated | SimulatedWearable | SimulatedPtbXl),
    Field(discriminator="reader"),
]
Model = Annotated[
    Recommended | Forest | Logistic | Probe | CogAdapt | Baseline,
    Field(discriminator="kind"),
    short_for("kind"),
]

"""LeadBridge: twelve leads from any subset of them (CogAdapt, eq. 3)."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self, TypeAlias

from torch import Tensor, nn

from neurocardiac.arrays import Floats
from neurocardiac.errors import InputError
from neurocardiac.models.deep.inference import in_batches
from neurocardiac.models.deep.weights import read_weights, write_weights
from neurocardiac.signals.leads import STANDARD_LEADS, lead_indices

Units: TypeAlias = Literal["z-score", "mV"]

MILLIVOLTS_PER_VOLT = 1e3
_WIDTH = 64
_DROPOUT = 0.1
_KIND = "LeadBridge"


class LeadBridge(nn.Module):
    """Maps each instant on its own, in `units`. It starts from Kaiming weights."""

    def __init__(self, leads: Sequence[str], units: Units = "z-score") -> None:
        super().__init__()
        lead_indices(leads)  # refuses names that are not leads
        self.leads = tuple(leads)
        self.units = units
        self.layers = nn.Sequential()
        for channels in (len(leads), _WIDTH):
            projection = nn.Linear(channels, _WIDTH, bias=False)
            nn.init.kaiming_normal_(projection.weight, nonlinearity="relu")
            self.layers.extend(
                [projection, nn.BatchNorm1d(_WIDTH), nn.ReLU(inplace=True), nn.Dropout(_DROPOUT)]
            )
        self.layers.append(nn.Linear(_WIDTH, len(STANDARD_LEADS)))

    def forward(self, ecg: Tensor) -> Tensor:
        """(batch, leads, time) to (batch, 12, time)."""
        # The paper's convolutions of kernel 1, as matrix products, which a CPU does faster.
        instants: Tensor = self.layers(ecg.mT.flatten(0, 1))
        return instants.view(len(ecg), ecg.shape[-1], len(STANDARD_LEADS)).mT

    def reconstruct(self, records: Floats) -> Floats:
        """(records, leads, samples) to (records, 12, samples), in volts."""
        self.require_units("mV")
        device = next(self.parameters()).device
        millivolts = in_batches(self.eval(), records * MILLIVOLTS_PER_VOLT, device)
        return (millivolts / MILLIVOLTS_PER_VOLT).numpy()

    def require_units(self, units: Units) -> None:
        if self.units != units:
            raise InputError(
                f"This LeadBridge was pre-trained in {self.units}, but is given signals in "
                f"{units}. Pre-train one in {units}."
            )

    def save(self, path: Path) -> None:
        write_weights(path, _KIND, self.state_dict(), leads=self.leads, units=self.units)

    @classmethod
    def load(cls, path: Path) -> Self:
        tensors, details = read_weights(path, _KIND)
        bridge = cls(details["leads"], details["units"])
        bridge.load_state_dict(tensors)
        return bridge.eval()

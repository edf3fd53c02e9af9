"""Run a network over more windows than fit on the device at once."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from neurocardiac.arrays import Floats
from neurocardiac.errors import InputError
from neurocardiac.models.deep.recipes import WINDOW_SAMPLES

_BATCH_SIZES = {"cpu": 8, "cuda": 128}  # a CPU is fastest while activations fit its cache


def check_windows(windows: Floats, n_leads: int) -> None:
    """Refuse what a network would turn into a wrong number without complaint."""
    if windows.shape[1:] != (n_leads, WINDOW_SAMPLES):
        raise InputError(
            f"The ECG windows have shape {windows.shape}, but the model reads "
            f"(windows, {n_leads}, {WINDOW_SAMPLES}): 5 s at 500 Hz."
        )
    if not np.isfinite(windows.sum(dtype=np.float64)):
        raise InputError("The ECG windows hold NaN or infinity. Missing leads must be zeros.")


@torch.no_grad()
def in_batches(
    function: Callable[[Tensor], Tensor], inputs: Floats, device: torch.device
) -> Tensor:
    """Apply `function` along the first axis, in float32. The result is on the CPU."""
    size = _BATCH_SIZES[device.type]
    batches = (inputs[start : start + size] for start in range(0, max(len(inputs), 1), size))
    return torch.cat([function(as_tensor(batch, device)).cpu() for batch in batches])


def as_tensor(values: Floats, device: torch.device) -> Tensor:
    """A float32 copy on `device`, of any array: read-only and reversed ones too."""
    return torch.tensor(np.ascontiguousarray(values), dtype=torch.float32, device=device)

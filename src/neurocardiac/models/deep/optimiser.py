"""AdamW with a rate for each parameter, and its schedule (CogAdapt, appendix F.2)."""

import math
from collections import defaultdict
from collections.abc import Mapping

from torch import nn
from torch.optim import AdamW


def build_adamw(
    network: nn.Module, rates: Mapping[str, float], weight_decay: float, *, fused: bool
) -> AdamW:
    """Train the parameters named in `rates`, and freeze the rest.

    Biases and norms, which are the parameters of one dimension, do not decay.
    """
    groups = defaultdict(list)
    for name, parameter in network.named_parameters():
        parameter.requires_grad_(name in rates)
        if name in rates:
            groups[rates[name], weight_decay if parameter.ndim > 1 else 0.0].append(parameter)
    return AdamW(
        [
            {"params": parameters, "lr": rate, "peak_lr": rate, "weight_decay": decay}
            for (rate, decay), parameters in groups.items()
        ],
        fused=fused or None,  # False would also turn off torch's default for the device
    )


def warmup_cosine(step: int, n_steps: int, warmup_share: float) -> float:
    """The share of the peak rate at `step`, counted from 0. No step is wasted at rate zero."""
    n_warmup = int(warmup_share * n_steps)
    if step < n_warmup:
        return (step + 1) / n_warmup
    return (1 + math.cos(math.pi * (step - n_warmup) / (n_steps - n_warmup))) / 2

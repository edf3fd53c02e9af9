"""Random streams that depend on their keys and on nothing that ran before."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch


@contextmanager
def seeded(*keys: int, device: torch.device | None = None) -> Iterator[None]:
    """Seed torch on the CPU and on `device` from `keys`, and restore its state afterwards."""
    gpus = [device] if device is not None and device.type == "cuda" else []
    # The length tells (1, 2) from (1, 2, 0), which a SeedSequence would not.
    seed = int(np.random.SeedSequence([len(keys), *keys]).generate_state(1)[0])
    with torch.random.fork_rng(gpus, device_type="cuda"):
        torch.default_generator.manual_seed(seed)
        if gpus:
            torch.cuda.manual_seed(seed)
        yield

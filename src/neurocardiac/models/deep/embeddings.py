"""Frozen embeddings. They read no label, so one pass serves every fold."""

import torch

from neurocardiac.arrays import Floats
from neurocardiac.models.deep.bridge import LeadBridge
from neurocardiac.models.deep.encoder import Encoder
from neurocardiac.models.deep.inference import check_windows, in_batches
from neurocardiac.models.deep.runtime import CPU


def embed_windows(
    windows: Floats, bridge: LeadBridge, encoder: Encoder, device: torch.device = CPU
) -> Floats:
    """Z-scored (windows, leads, 2500) to float32 (windows, width). Moves both to `device`."""
    bridge.require_units("z-score")
    check_windows(windows, len(bridge.leads))
    bridge.to(device).eval()
    encoder.to(device).eval()
    return in_batches(lambda batch: encoder.embed(bridge(batch)), windows, device).numpy()

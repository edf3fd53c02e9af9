"""Amplitude jitter, noise and circular shift (CogAdapt, eqs. 23-25)."""

import torch
from torch import Tensor

from neurocardiac.models.deep.recipes import Augmentation


def augment(windows: Tensor, settings: Augmentation) -> Tensor:
    """A perturbed copy of z-scored `windows` (batch, leads, time)."""
    n_windows, n_leads, n_samples = windows.shape
    device, reach = windows.device, settings.max_shift_samples
    jittered, noisy, shifted = torch.rand(3, n_windows, 1, 1, device=device) < settings.probability

    gain = 1 + jittered * settings.gain_sd * torch.randn(n_windows, n_leads, 1, device=device)
    noise = noisy * settings.noise_sd * torch.randn_like(windows)
    shift = shifted * torch.randint(-reach, reach + 1, (n_windows, 1, 1), device=device)
    source = (torch.arange(n_samples, device=device) + shift) % n_samples
    return torch.gather(windows * gain + noise, -1, source.expand_as(windows))

"""The two networks that CogAdapt is compared with, after the CLARE paper (Bhatti et al. 2024).

Both map z-scored windows (batch, leads, 2500) to logits (batch, classes).
"""

import math
from collections.abc import Callable
from itertools import pairwise

import torch
from torch import Tensor, nn

from neurocardiac.models.deep.encoder import TransformerLayer
from neurocardiac.models.deep.recipes import WINDOW_SAMPLES, Baseline


def _dense_head(widths: tuple[int, ...], n_classes: int, dropout: float) -> nn.Sequential:
    head = nn.Sequential()
    for n_inputs, n_outputs in pairwise(widths):
        head.extend([nn.Linear(n_inputs, n_outputs), nn.ReLU(), nn.Dropout(dropout)])
    return head.append(nn.Linear(widths[-1], n_classes))


class LightCNN(nn.Sequential):
    """ECG-LightCNN: four blocks of two convolutions and a pooling, then two dense layers."""

    BLOCKS = ((32, 64), (64, 32), (128, 17), (256, 7))  # filters, kernel

    def __init__(self, n_leads: int, n_classes: int) -> None:
        super().__init__()
        channels, length = n_leads, WINDOW_SAMPLES
        for filters, kernel in self.BLOCKS:
            for stride in (1, 3):
                convolution = nn.Conv1d(channels, filters, kernel, stride)
                # With no normalisation, torch's default scale fades the signal layer by layer.
                nn.init.kaiming_normal_(convolution.weight, nonlinearity="relu")
                same_padding = nn.ZeroPad1d(((kernel - 1) // 2, kernel // 2))
                self.extend([same_padding, convolution, nn.ReLU(inplace=True)])
                channels, length = filters, math.ceil(length / stride)
            self.append(nn.MaxPool1d(2))
            length //= 2
        self.extend([nn.Flatten(), _dense_head((channels * length, 512, 256), n_classes, 0.25)])


class Transformer(nn.Module):
    """Four encoder blocks over 40 ms patches with sinusoidal positions, then mean pooling."""

    PATCH_SAMPLES = 20
    WIDTH = 128

    def __init__(self, n_leads: int, n_classes: int) -> None:
        super().__init__()
        self.patches = nn.Conv1d(n_leads, self.WIDTH, self.PATCH_SAMPLES, self.PATCH_SAMPLES)
        frequencies = 10_000 ** -(torch.arange(0, self.WIDTH, 2) / self.WIDTH)
        angles = torch.arange(WINDOW_SAMPLES // self.PATCH_SAMPLES)[:, None] * frequencies
        self.positions = nn.Buffer(torch.hstack([angles.sin(), angles.cos()]), persistent=False)
        self.blocks = nn.Sequential(
            *(TransformerLayer(self.WIDTH, feed_forward=256, heads=4) for _ in range(4))
        )
        self.head = _dense_head((self.WIDTH, 256, 128), n_classes, 0.5)

    def forward(self, windows: Tensor) -> Tensor:
        # Scaled as by Vaswani et al. (2017); otherwise the positions drown the signal.
        tokens = self.blocks(self.patches(windows).mT * math.sqrt(self.WIDTH) + self.positions)
        logits: Tensor = self.head(tokens.mean(dim=1))
        return logits


ARCHITECTURES: dict[Baseline, Callable[[int, int], nn.Module]] = {
    "light-cnn": LightCNN,
    "transformer": Transformer,
}

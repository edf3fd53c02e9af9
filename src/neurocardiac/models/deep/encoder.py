"""The ECG-FM encoder (McKeen et al. 2025): wav2vec 2.0 over twelve leads."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

N_LEADS = 12


@dataclass(frozen=True, kw_only=True)
class EncoderShape:
    """The defaults are those of the published model."""

    convolutions: tuple[tuple[int, int, int], ...] = ((256, 2, 2),) * 4
    """Channels, kernel and stride of each."""
    width: int = 768
    feed_forward: int = 3072
    layers: int = 12
    heads: int = 12
    position_taps: int = 128
    position_groups: int = 16


class PositionalConvolution(nn.Module):
    """A grouped convolution over time, with a learned norm for each of its taps."""

    def __init__(self, width: int, taps: int, groups: int) -> None:
        super().__init__()
        self.groups = groups
        self.direction = nn.Parameter(torch.randn(width, width // groups, taps))
        self.gain = nn.Parameter(torch.ones(taps))
        self.bias = nn.Parameter(torch.zeros(width))

    def forward(self, frames: Tensor) -> Tensor:
        """(batch, frames, width), in and out."""
        norms = self.direction.square().sum(dim=(0, 1)).sqrt()
        kernel = self.direction * (self.gain / norms)
        # As an image one pixel high, the frames keep their channels last. That is twice as fast.
        mixed = functional.conv2d(
            frames.mT.unsqueeze(2),
            kernel.unsqueeze(2),
            self.bias,
            padding=(0, len(self.gain) // 2),
            groups=self.groups,
        )
        return functional.gelu(mixed[:, :, 0, : frames.shape[1]]).mT  # an even kernel adds a frame


class FrontEnd(nn.Module):
    """Everything below the first Transformer layer."""

    def __init__(self, shape: EncoderShape) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList()
        channels = N_LEADS
        for out_channels, kernel, stride in shape.convolutions:
            self.convolutions.append(nn.Conv1d(channels, out_channels, kernel, stride, bias=False))
            channels = out_channels
        first_channels = shape.convolutions[0][0]
        self.time_norm = nn.GroupNorm(first_channels, first_channels)
        self.feature_norm = nn.LayerNorm(channels)
        self.projection = nn.Linear(channels, shape.width)
        self.position = PositionalConvolution(
            shape.width, shape.position_taps, shape.position_groups
        )
        self.output_norm = nn.LayerNorm(shape.width)

    def forward(self, ecg: Tensor) -> Tensor:
        """(batch, 12, time) to (batch, frames, width)."""
        first, *others = self.convolutions
        features = functional.gelu(self.time_norm(first(ecg)))
        for convolution in others:
            features = functional.gelu(convolution(features))
        frames = self.projection(self.feature_norm(features.mT))
        normalised: Tensor = self.output_norm(frames + self.position(frames))
        return normalised


def _attend(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    """(batch, heads, frames, head width), in and out."""
    if query.is_cpu and query.dtype == torch.bfloat16:  # where the fused kernel is 3 times slower
        scores: Tensor = (query * query.shape[-1] ** -0.5) @ key.mT
        return scores.softmax(dim=-1) @ value
    return functional.scaled_dot_product_attention(query, key, value)


class TransformerLayer(nn.Module):
    """Post-norm self-attention and feed-forward. One product gives query, key and value."""

    def __init__(self, width: int, feed_forward: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query_key_value = nn.Linear(width, 3 * width)
        self.attention_output = nn.Linear(width, width)
        self.attention_norm = nn.LayerNorm(width)
        self.expand = nn.Linear(width, feed_forward)
        self.contract = nn.Linear(feed_forward, width)
        self.output_norm = nn.LayerNorm(width)

    def forward(self, frames: Tensor) -> Tensor:
        """(batch, frames, width), in and out."""
        projected = self.query_key_value(frames).unflatten(-1, (3, self.heads, -1))
        query, key, value = (part.transpose(1, 2) for part in projected.unbind(2))
        attended = _attend(query, key, value)
        frames = frames + self.attention_output(attended.transpose(1, 2).flatten(2))
        frames = self.attention_norm(frames)
        fed_forward = self.contract(functional.gelu(self.expand(frames)))
        normalised: Tensor = self.output_norm(frames + fed_forward)
        return normalised


class Encoder(nn.Module):
    """Z-scored ECG at 500 Hz to hidden states. It has no dropout and no masking."""

    def __init__(self, shape: EncoderShape) -> None:
        super().__init__()
        self.shape = shape
        self.front_end = FrontEnd(shape)
        self.layers = nn.ModuleList(
            TransformerLayer(shape.width, shape.feed_forward, shape.heads)
            for _ in range(shape.layers)
        )

    def forward(self, ecg: Tensor) -> Tensor:
        """(batch, 12, time), leads in the standard order, to (batch, frames, width)."""
        frames: Tensor = self.front_end(ecg)
        for layer in self.layers:
            frames = layer(frames)
        return frames

    def embed(self, ecg: Tensor) -> Tensor:
        """(batch, width): the hidden states' mean over time."""
        frames: Tensor = self(ecg)
        return frames.float().mean(dim=1)

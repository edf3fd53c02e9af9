"""Read the checkpoints that ECG-FM's trainer, fairseq-signals, writes."""

import ast
import pickle
import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from neurocardiac.errors import InputError
from neurocardiac.models.deep.encoder import N_LEADS, Encoder, EncoderShape

# From our parameters' names to theirs. `{}` stands for each of q, k and v.
_RENAMINGS = (
    (r"front_end\.convolutions\.(\d+)", r"feature_extractor.conv_layers.\1.0"),
    (r"front_end\.time_norm", "feature_extractor.conv_layers.0.2"),
    (r"front_end\.feature_norm", "layer_norm"),
    (r"front_end\.projection", "post_extract_proj"),
    (r"front_end\.position\.gain", "conv_pos.pos_conv.0.weight_g"),
    (r"front_end\.position\.direction", "conv_pos.pos_conv.0.weight_v"),
    (r"front_end\.position", "conv_pos.pos_conv.0"),
    (r"front_end\.output_norm", "encoder.layer_norm"),
    (r"^layers", "encoder.layers"),
    (r"query_key_value", "self_attn.{}_proj"),
    (r"attention_output", "self_attn.out_proj"),
    (r"attention_norm", "self_attn_layer_norm"),
    (r"expand", "fc1"),
    (r"contract", "fc2"),
    (r"output_norm", "final_layer_norm"),
)
_PRETRAINING_ONLY = ("mask_emb", "quantizer.", "project_q.", "final_proj.")

# Other values of these give another function, and not always other tensors.
_FIXED_SETTINGS = {
    "in_d": N_LEADS,
    "extractor_mode": "default",
    "conv_bias": False,
    "layer_norm_first": False,
}


def load_encoder(path: str | PathLike[str]) -> Encoder:
    """The encoder of a pretrained or fine-tuned ECG-FM checkpoint, on the CPU.

    It maps (batch, 12, time) to (batch, frames, width). Nothing in the file is executed.
    """
    path = Path(path)
    checkpoint = _read_safely(path)
    try:
        return _build(_shape(checkpoint["cfg"]["model"]), _encoder_tensors(checkpoint["model"]))
    except (AttributeError, IndexError, KeyError, SyntaxError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"{path} is not a usable ECG-FM checkpoint: {cause}. "
            "Use a file from huggingface.co/wanglab/ecg-fm, or one that fairseq-signals wrote."
        ) from error


def _read_safely(path: Path) -> dict[str, Any]:
    # A run with validation stores its metrics as NumPy arrays, under NumPy 1's names or 2's.
    rebuild_array = np.empty(0).__reduce__()[0]
    arrays: list[Any] = [np.ndarray, np.dtype, np.dtypes.Float32DType, rebuild_array]
    arrays.append((rebuild_array, "numpy.core.multiarray._reconstruct"))
    try:
        with torch.serialization.safe_globals(arrays):
            # Mapped, because two thirds of the file is optimiser state that is never read.
            checkpoint = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
    except pickle.UnpicklingError as error:
        raise InputError(
            f"{path} holds more than tensors and plain values, and loading it could run code. "
            "If you trust it, save a copy with only its `cfg` and `model`, as plain dicts."
        ) from error
    except (EOFError, OSError, RuntimeError) as error:
        raise InputError(
            f"{path} cannot be read as a torch checkpoint ({error}). "
            "Check the path, or copy the file again."
        ) from error
    if not isinstance(checkpoint, dict):
        raise InputError(f"{path} is not an ECG-FM checkpoint: it holds no `cfg` and `model`.")
    return checkpoint


def _shape(settings: Mapping[str, Any]) -> EncoderShape:
    for name, supported in _FIXED_SETTINGS.items():
        if settings.get(name, supported) != supported:
            raise ValueError(f"its {name} is {settings[name]!r}, where ECG-FM's is {supported!r}")
    shape = EncoderShape(
        convolutions=_convolutions(ast.parse(settings["conv_feature_layers"], mode="eval").body),
        width=settings["encoder_embed_dim"],
        feed_forward=settings["encoder_ffn_embed_dim"],
        layers=settings["encoder_layers"],
        heads=settings["encoder_attention_heads"],
        position_taps=settings["conv_pos"],
        position_groups=settings["conv_pos_groups"],
    )
    if shape.heads < 1 or shape.width % shape.heads:
        raise ValueError(f"{shape.heads} heads cannot share a width of {shape.width}")
    return shape


def _convolutions(expression: ast.expr) -> tuple[tuple[int, int, int], ...]:
    """Read lists joined by + and *, such as `[(256, 2, 2)] * 4`, without evaluating code."""
    match expression:
        case ast.BinOp(left, ast.Add(), right):
            return _convolutions(left) + _convolutions(right)
        case ast.BinOp(left, ast.Mult(), ast.Constant(int(times))):
            return _convolutions(left) * times
        case _:
            return tuple(ast.literal_eval(expression))


def _encoder_tensors(stored: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The encoder's tensors, under the names that they have in a pretrained file."""
    fine_tuned = any(key.startswith("encoder.feature_extractor.") for key in stored)
    prefix = "encoder." if fine_tuned else ""
    return {
        key.removeprefix(prefix)
        .replace("parametrizations.weight.original0", "weight_g")
        .replace("parametrizations.weight.original1", "weight_v"): tensor
        for key, tensor in stored.items()
        if key.startswith(prefix) and not key.removeprefix(prefix).startswith(_PRETRAINING_ONLY)
    }


def _stored_keys(name: str) -> list[str]:
    """The keys whose tensors, end to end, make our parameter `name`."""
    for ours, theirs in _RENAMINGS:
        name = re.sub(ours, theirs, name)
    return [name.format(part) for part in "qkv"] if "{}" in name else [name]


def _build(shape: EncoderShape, tensors: dict[str, Tensor]) -> Encoder:
    with torch.device("meta"):  # no weight exists until the file has supplied it
        encoder = Encoder(shape)
    weights = {}
    for name, parameter in encoder.named_parameters():
        keys = _stored_keys(name)
        expected = (len(parameter) // len(keys), *parameter.shape[1:])
        if name.endswith(".gain"):
            expected = (1, 1, *expected)
        for key in keys:
            if tensors[key].shape != expected:
                raise ValueError(f"{key} has shape {tuple(tensors[key].shape)}, not {expected}")
            if not tensors[key].isfinite().all():
                raise ValueError(f"{key} holds values that are not finite")
        weights[name] = torch.cat([tensors.pop(key) for key in keys]).float().view_as(parameter)
    if tensors:
        raise ValueError(f"its settings leave no place for {next(iter(tensors))}")
    encoder.load_state_dict(weights, assign=True)
    return encoder.eval()

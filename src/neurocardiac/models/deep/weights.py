"""Weights on disk: NumPy arrays and a JSON header in one zip file, with no pickle."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import torch
from torch import Tensor

from neurocardiac.atomic import written_whole
from neurocardiac.errors import InputError

FORMAT_VERSION = 1
_HEADER = "__header__"


def write_weights(path: Path, kind: str, tensors: Mapping[str, Tensor], **details: Any) -> None:
    """`details` are JSON values that `read_weights` gives back."""
    arrays: dict[str, Any] = {name: tensor.numpy(force=True) for name, tensor in tensors.items()}
    arrays[_HEADER] = json.dumps({"format": FORMAT_VERSION, "kind": kind, **details})
    with written_whole(path) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def read_weights(path: Path, kind: str) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The tensors and details of a file that holds the weights of a `kind`."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            header = json.loads(arrays[_HEADER].item())
            if header["format"] != FORMAT_VERSION:
                raise InputError(
                    f"{path} is in weights format {header['format']}, but this neurocardiac reads "
                    f"format {FORMAT_VERSION}. Use the version that wrote it, or train again."
                )
            if header["kind"] != kind:
                raise InputError(f"{path} holds a {header['kind']}, where a {kind} is needed.")
            return {n: torch.from_numpy(arrays[n]) for n in arrays if n != _HEADER}, header
    except (BadZipFile, EOFError, KeyError, OSError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} cannot be read as the weights of a {kind} ({error}). "
            "Copy the file again, or train again."
        ) from error


def digest(contents: Mapping[str, Tensor | np.ndarray]) -> str:
    """A hash of the names, shapes and values."""
    hashed = hashlib.sha256()
    for name, values in sorted(contents.items()):
        array = values.numpy(force=True) if isinstance(values, Tensor) else values
        hashed.update(f"{name}{array.shape}".encode())
        hashed.update(np.ascontiguousarray(array).data)
    return hashed.hexdigest()

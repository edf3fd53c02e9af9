"""Where and how a job runs, as opposed to what it computes."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch

from neurocardiac.errors import InputError

CPU = torch.device("cpu")


def _print_now(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


@dataclass(frozen=True, kw_only=True)
class Runtime:
    device: torch.device = CPU
    resume_path: Path | None = None
    """Where unfinished training is saved and looked for. It is deleted when training ends."""
    save_every_seconds: float = 600.0
    """Bounds the work that a hard kill loses."""
    compiled: bool = False
    """Compile the network and, on a GPU, keep the windows there and fuse the optimiser."""
    report: Callable[[str], None] = _print_now
    """Receives each line of progress."""


DEFAULT_RUNTIME = Runtime()


def choose_device(gpu_requested: bool) -> torch.device:
    """A GPU if one works. Otherwise the CPU, unless the job asked for a GPU."""
    gpu = torch.device("cuda")
    try:
        # A visible GPU may still be busy, broken, or too old for this build: run a kernel.
        torch.ones(1, device=gpu).add(1).item()
    except (AssertionError, RuntimeError) as error:
        if gpu_requested:
            raise InputError(
                f"This job asked for a GPU, but torch {torch.__version__} cannot use one "
                f"({error}). Check that torch is a CUDA build and that the job was given a GPU."
            ) from error
        return CPU
    return gpu


def has_bfloat16(device: torch.device) -> bool:
    """Whether `device` computes in bfloat16 natively. Emulating it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(name, False) for name in ("avx512_bf16", "amx_bf16"))

"""Decode cognitive workload from EEG and ECG.

The public names load on first use: Snakemake imports this package twice in every cluster job.
"""

from pkgutil import resolve_name
from typing import Any

_PUBLIC = {
    "detect_beats": "neurocardiac.signals.beats",
    "extract_features": "neurocardiac.windows.single_file",
    "load_encoder": "neurocardiac.models.deep.checkpoint",
    "load_model": "neurocardiac.deploy.model",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return resolve_name(f"{_PUBLIC[name]}:{name}")

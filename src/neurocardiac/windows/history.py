"""Causal smoothing: each window's features become a mean over a fixed number of recent windows."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from neurocardiac.arrays import Floats
from neurocardiac.windows.grid import TIME_TOLERANCE

_VARY_BY_FACTORS = ("bandpower", "hrv")
_LEAST_VALUE = 1e-3  # µV², bpm or ms


class History(NamedTuple):
    """How far back one feature group is averaged."""

    windows: int = 0
    """Earlier windows, beside the present one."""
    step: float = 0.0

    @property
    def seconds(self) -> float:
        return self.windows * self.step


def plan_history(rows: Mapping[str, pd.DataFrame], seconds: float) -> dict[str, History]:
    """By group, the longest history that keeps a window's whole support within `seconds`."""
    step = next(iter(rows.values())).groupby("recording")["start"].diff().min()
    if not step > 0:
        return dict.fromkeys(rows, History())
    ahead = max((own["support_stop"] - own["stop"]).max() for own in rows.values())
    behind = {group: (own["stop"] - own["support_start"]).max() for group, own in rows.items()}
    return {
        group: History(max(int((seconds - ahead - own + TIME_TOLERANCE) // step), 0), float(step))
        for group, own in behind.items()
    }


def smoothed(
    values: Floats, recordings: np.ndarray, starts: Floats, group: str, history: History
) -> Floats:
    """`values` is (windows, features), in time order. Powers and HRV take the geometric mean.

    Unusable earlier windows are passed over. A window that is unusable itself stays NaN.
    """
    if not history.windows:
        return values
    geometric = group in _VARY_BY_FACTORS
    terms = (
        np.log(np.maximum(values, _LEAST_VALUE), dtype=float) if geometric else values.astype(float)
    )
    total, count = terms.copy(), np.ones((len(terms), 1))
    usable = np.isfinite(terms.sum(axis=1))
    for lag in range(1, history.windows + 1):
        near = starts[lag:] - starts[:-lag] <= history.seconds + TIME_TOLERANCE
        counted = (near & (recordings[lag:] == recordings[:-lag]) & usable[:-lag])[:, None]
        np.add(total[lag:], terms[:-lag], out=total[lag:], where=counted)
        count[lag:] += counted
    mean: Floats = total / count
    return (np.exp(mean) if geometric else mean).astype(np.float32)

"""The geometry of ECG leads, and their normalisation."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np

from neurocardiac.arrays import Floats, Mask
from neurocardiac.errors import InputError

ChestReference: TypeAlias = Literal["wct", "left-leg", "right-arm", "as-published"]

STANDARD_LEADS = ("I", "II", "III", "aVR", "aVL", "aVF", "V1", "V2", "V3", "V4", "V5", "V6")

FLAT_VOLTS = 1e-6
"""A lead whose standard deviation is below this holds no ECG, which measures 50 µV or more."""

# What to add to the chest lead, as multiples of leads I and II: its reference minus Wilson's.
_TO_WILSON: dict[ChestReference, tuple[float, float]] = {
    "left-leg": (-1 / 3, 2 / 3),
    "right-arm": (-1 / 3, -1 / 3),
    "as-published": (1 / 3, 1 / 3),
}

# Dower, Machado and Osborne (1980): each lead as a projection of the heart vector (X, Y, Z).
_DOWER_I_II = [[0.632, -0.235, 0.059], [0.235, 1.066, -0.132]]
_DOWER_CHEST = [
    [-0.515, 0.157, -0.917],
    [0.044, 0.164, -1.387],
    [0.882, 0.098, -1.277],
    [1.213, 0.127, -0.601],
    [1.125, 0.127, -0.086],
    [0.831, 0.076, 0.230],
]
_LIMB_FROM_I_II = np.array([[1, 0], [0, 1], [-1, 1], [-0.5, -0.5], [1, -0.5], [-0.5, 1]])
DOWER: Floats = np.vstack([_LIMB_FROM_I_II @ _DOWER_I_II, _DOWER_CHEST])
"""(12, 3): the standard leads from the heart vector."""


def lead_indices(leads: Sequence[str]) -> list[int]:
    """Where each of `leads` lies among the twelve standard ones."""
    if not leads or len(set(leads)) < len(leads) or not set(leads) <= set(STANDARD_LEADS):
        raise InputError(
            f"The ECG leads {list(leads)} must be one or more of {', '.join(STANDARD_LEADS)}, "
            "each named once."
        )
    return [STANDARD_LEADS.index(lead) for lead in leads]


def to_wilson_reference(
    chest: Floats, lead_i: Floats, lead_ii: Floats, reference: ChestReference
) -> Floats:
    """Re-reference a chest lead from `reference` to Wilson's central terminal.

    `as-published` is CogAdapt's eq. 20, which matches no electrode: its premise, a reference at
    the right arm's potential, gives the opposite sign. All signals share one shape and unit.
    """
    if reference == "wct":
        return chest  # a gap in a limb lead must not spread to this one
    of_i, of_ii = _TO_WILSON[reference]
    return np.asarray(chest + of_i * lead_i + of_ii * lead_ii)


def dower_transform(leads: Sequence[str]) -> Floats:
    """(12, leads): all standard leads from `leads`, through the heart vector that fits them."""
    return np.asarray(DOWER @ np.linalg.pinv(DOWER[lead_indices(leads)]))


def flat_leads(windows: Floats) -> Mask:
    """(..., leads): which of `windows` (..., leads, samples), in volts, are flat or have gaps."""
    return np.asarray(~(windows.std(axis=-1) >= FLAT_VOLTS))


def zscore_windows(windows: Floats) -> Floats:
    """Z-score each lead of each window (..., leads, samples), in volts, as float32.

    Flat leads become zeros, which is how ECG-FM saw absent leads in pre-training.
    """
    centred = windows - windows.mean(axis=-1, keepdims=True)
    spread = centred.std(axis=-1, keepdims=True)
    scores = np.zeros(windows.shape, np.float32)
    np.divide(centred, spread, out=scores, where=~flat_leads(windows)[..., None])
    return scores

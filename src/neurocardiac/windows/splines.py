"""Spherical-spline interpolation between 10-05 sites (Perrin et al. 1989), as MNE sets it."""

from collections.abc import Mapping
from functools import cache, lru_cache

import numpy as np
from mne.channels import make_standard_montage
from numpy.polynomial.legendre import legval

from neurocardiac.arrays import Floats

_ORDERS, _STIFFNESS, _RIDGE = np.arange(1.0, 51.0), 4, 1e-5
_SERIES = [0, *(2 * _ORDERS + 1) / (4 * np.pi * (_ORDERS * (_ORDERS + 1)) ** _STIFFNESS)]


@cache
def site_directions() -> Mapping[str, Floats]:
    """Unit vectors from the centre of a spherical head."""
    positions = make_standard_montage("spherical_1005").get_positions()["ch_pos"]
    return {site: position / np.linalg.norm(position) for site, position in positions.items()}


@lru_cache(maxsize=256)
def interpolation_weights(known: tuple[str, ...], wanted: tuple[str, ...]) -> Floats:
    """(wanted, known)."""
    directions = np.array([site_directions()[site] for site in known + wanted])
    count = len(known)
    kernel = legval(directions @ directions[:count].T, _SERIES)
    system = np.pad(kernel[:count] + _RIDGE * np.eye(count), (0, 1), constant_values=1)
    system[-1, -1] = 0
    targets = np.pad(kernel[count:], ((0, 0), (0, 1)), constant_values=1)
    return np.linalg.solve(system, targets.T).T[:, :-1]

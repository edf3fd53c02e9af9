"""Exchanges labels as the design allows: in whole blocks, at the finest level where they vary."""

from dataclasses import dataclass, replace
from math import lgamma, log
from typing import Self

import numpy as np

from neurocardiac.arrays import Integers
from neurocardiac.windows.table import Windows


@dataclass(frozen=True)
class Exchange:
    """A rule for permuting one table's labels."""

    description: str
    unit: Integers
    """The block, session or subject that each window's label moves with."""
    unit_label: Integers
    strata: list[Integers]
    """The units that may trade labels with one another, in time order."""
    circular: list[bool]

    @classmethod
    def of(cls, windows: Windows) -> Self:
        visit = _crossed(windows.session, windows.domain)
        dataset = windows.rows.groupby("dataset").ngroup().to_numpy()
        levels = [
            ("whole label blocks within subject, session and task", windows.block, visit),
            ("whole tasks within subject and session", visit, windows.session),
            ("whole sessions within subject", windows.session, _crossed(dataset, windows.subject)),
            ("whole subjects", _crossed(dataset, windows.subject), dataset),
        ]
        description, unit, stratum = next(
            (level for level in levels if _varies(windows.label, level[2]).any()), levels[-1]
        )
        _, first, unit = np.unique(unit, return_index=True, return_inverse=True)
        strata = [np.flatnonzero(stratum[first] == code) for code in np.unique(stratum)]
        # Neighbouring blocks of one recording resemble each other, and only a shift keeps that.
        recording = windows.recording[first]
        circular = [len(np.unique(recording[units])) < len(units) for units in strata]
        if any(circular):
            description += ", by a circular shift"
        return cls(description, unit, windows.label[first], strata, circular)

    def permuted(self, windows: Windows, rng: np.random.Generator) -> Windows:
        labels = self.unit_label.copy()
        for units, circular in zip(self.strata, self.circular, strict=True):
            own = labels[units]
            labels[units] = (
                np.roll(own, rng.integers(len(own))) if circular else rng.permutation(own)
            )
        return replace(windows, label=labels[self.unit])

    def log_labellings(self) -> float:
        """The natural logarithm of the number of distinct labellings; few put a floor under p."""
        total = 0.0
        for units, circular in zip(self.strata, self.circular, strict=True):
            own = self.unit_label[units]
            if circular:
                total += log(len({np.roll(own, shift).tobytes() for shift in range(len(own))}))
            else:
                total += lgamma(len(own) + 1) - sum(lgamma(n + 1) for n in np.bincount(own))
        return total


def _crossed(first: Integers, second: Integers) -> Integers:
    return np.unique(first * (second.max() + 1) + second, return_inverse=True)[1]


def _varies(labels: Integers, strata: Integers) -> np.ndarray:
    """For each stratum, whether it holds more than one label."""
    pairs = np.unique(np.column_stack([strata, labels]), axis=0)
    return np.bincount(pairs[:, 0]) > 1

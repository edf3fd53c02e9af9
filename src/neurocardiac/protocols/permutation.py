"""Exchanges labels as the design allows: in whole blocks, at the finest level where they vary."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import lgamma, log
from typing import Self

import numpy as np

from neurocardiac.arrays import Integers
from neurocardiac.seeds import seed_for
from neurocardiac.windows.table import Windows


@dataclass(frozen=True)
class Exchange:
    """A rule for permuting one table's labels."""

    description: str
    unit: Integers
    """The block, session or subject that each window's label moves with."""
    unit_label: Integers
    strata: Sequence[Integers]
    """The units that may trade labels with one another, in time order."""
    circular: list[bool]

    @classmethod
    def of(cls, windows: Windows) -> Self:
        labelled = windows.label >= 0
        dataset = windows.rows.groupby("dataset").ngroup().to_numpy()
        person = dataset * len(windows) + windows.subject
        levels = [
            ("whole label blocks within subject, session and task", windows.block, windows.visit),
            ("whole tasks within subject and session", windows.visit, windows.session),
            ("whole sessions within subject", windows.session, person),
            ("whole subjects", person, dataset),
        ]
        varying = (own for own in levels if _vary(windows.label[labelled], own[2][labelled]))
        description, unit, stratum = next(varying, levels[-1])
        # Baseline windows form one unit, in a stratum of its own.
        unit, stratum = np.where(labelled, unit, -1), np.where(labelled, stratum, -1)
        _, first, unit = np.unique(unit, return_index=True, return_inverse=True)
        strata = [np.flatnonzero(stratum[first] == code) for code in np.unique(stratum[labelled])]
        # Neighbouring blocks of one recording resemble each other, and only a shift keeps that.
        recording = windows.recording[first]
        circular = [len(np.unique(recording[units])) < len(units) for units in strata]
        if any(circular):
            description += ", by a circular shift"
        return cls(description, unit, windows.label[first], strata, circular)

    def labels(self, seed: int, permutation: int) -> Integers:
        """Each window's label under the permutation with this number."""
        keys = np.random.default_rng(seed_for(seed, "permutation", permutation)).random(
            len(self.unit_label)
        )
        labels = self.unit_label.copy()
        for units, circular in zip(self.strata, self.circular, strict=True):
            order = keys[units].argsort()
            labels[units] = np.roll(labels[units], order[0]) if circular else labels[units[order]]
        return labels[self.unit]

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


def _vary(labels: Integers, strata: Integers) -> bool:
    """Whether some stratum holds more than one label."""
    return len(np.unique(strata * (labels.max() + 1) + labels)) > len(np.unique(strata))

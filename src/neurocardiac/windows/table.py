"""The windows of one experiment, as protocols see them: names and times, but no features."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from neurocardiac.arrays import Floats, Integers, Mask

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Windows:
    """Each array has one entry for each window, in order of recording and time.

    Names are integer codes, so that the thousands of folds of a permutation test cost little.
    """

    rows: pd.DataFrame
    """The same windows by name, for outputs. Its `label` is never permuted."""
    classes: tuple[str, ...]
    label: Integers
    """The class, or -1 in a baseline recording."""
    subject: Integers
    """One code for one id, even across data sets: an equal id may be the same person."""
    session: Integers
    domain: Integers
    """A subject's data from one task family."""
    visit: Integers
    """A subject's data from one task family in one session."""
    recording: Integers
    signal: Integers
    """As `recording`, but copies of one signal share a code."""
    block: Integers
    times: Floats
    """(windows, 2): the second at which each starts and stops."""
    support: Floats
    """(windows, 2): the same for all the raw signal that its features read."""
    scored: Mask
    _masks: dict[tuple[str, str], Mask] = field(default_factory=dict, repr=False)

    @classmethod
    def from_rows(cls, rows: pd.DataFrame, classes: tuple[str, ...]) -> Windows:
        def codes(*columns: str) -> Integers:
            numbers: Integers = rows.groupby(list(columns), sort=False).ngroup().to_numpy()
            return numbers

        recording = codes("dataset", "recording")
        identified = (rows["fingerprint"] != "").to_numpy()
        signal = np.where(identified, codes("fingerprint") + len(rows), recording)
        return cls(
            rows=rows.reset_index(drop=True),
            classes=classes,
            label=rows["label"].map({c: i for i, c in enumerate(classes)}).fillna(-1).to_numpy(int),
            subject=codes("subject"),
            session=codes("dataset", "subject", "session"),
            domain=codes("dataset", "subject", "task"),
            visit=codes("dataset", "subject", "session", "task"),
            recording=recording,
            signal=np.unique(signal, return_inverse=True)[1],
            block=codes("dataset", "recording", "block"),
            times=rows[["start", "stop"]].to_numpy(float),
            support=rows[["support_start", "support_stop"]].to_numpy(float),
            scored=rows["scored"].to_numpy(bool),
        )

    def __len__(self) -> int:
        return len(self.label)

    def named(self, column: str, name: str) -> Mask:
        """Which windows have this name in this column of `rows`."""
        if (column, name) not in self._masks:
            self._masks[column, name] = (self.rows[column] == name).to_numpy(bool)
        return self._masks[column, name]

"""Checks a fold for leaks, and measures how independent its test windows are."""

from typing import NamedTuple

import numpy as np

from neurocardiac.config.protocols import ProtocolSettings
from neurocardiac.errors import InputError
from neurocardiac.protocols.fold import Fold, Independence, TargetData
from neurocardiac.protocols.overlap import overlaps, shares
from neurocardiac.windows.table import Windows


class Leak(InputError):
    """A fold would let the model see what it is tested on."""


class Verdict(NamedTuple):
    independence: Independence
    target_data: TargetData


def audit(fold: Fold, windows: Windows, protocol: ProtocolSettings) -> Verdict:
    """Raise `Leak` unless the fold keeps its promise. A paper's own split is only marked."""

    def refuse(leaking: np.ndarray, cause: str) -> None:
        if leaking.any():
            first = windows.rows.iloc[fold.test[leaking.argmax()]]
            raise Leak(
                f"Fold {fold.name} leaks: {cause} ({leaking.sum()} test windows, the first in "
                f"{first['recording']} at {first['start']:g} s). If the data hold a recording "
                "twice or under two tasks, exclude one; otherwise the protocol is at fault."
            )

    position = np.arange(len(windows))
    refuse(shares(position, fold.test, fold.fitted), "it trains on windows that it tests")
    if protocol.aligned_by not in ("unlabelled", "session"):
        refuse(
            shares(windows.subject, fold.test, fold.unlabelled), "it uses undeclared target data"
        )
    refuse(overlaps(windows, fold.test, fold.rest), "its rest overlaps a test window")
    if not protocol.leaks_by_design:
        refuse(overlaps(windows, fold.test, fold.labelled), "both sides read the same raw signal")
        source = np.concatenate([fold.train, fold.validation])
        refuse(shares(windows.block, fold.test, source), "a label block lies on both sides")
        if fold.promise >= Independence.NEW_RECORDING:
            refuse(shares(windows.signal, fold.test, source), "a recording lies on both sides")
        if fold.promise >= Independence.NEW_SUBJECT:
            refuse(shares(windows.subject, fold.test, source), "a subject lies on both sides")

    # Rest taken from a scored recording was chosen by its label, so it counts as labelled.
    if shares(windows.signal, fold.test, np.concatenate([fold.labelled, fold.rest])).any():
        return Verdict(Independence.SAME_RECORDING, TargetData.LABELLED)
    if shares(windows.subject, fold.test, fold.labelled).any():
        return Verdict(Independence.NEW_RECORDING, TargetData.LABELLED)
    unlabelled = shares(windows.subject, fold.test, np.append(fold.unlabelled, fold.rest)).any()
    return Verdict(
        Independence.NEW_SUBJECT, TargetData.UNLABELLED if unlabelled else TargetData.NONE
    )

"""The audit job: builds all of an experiment's folds before any is fitted, and describes them."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np

from neurocardiac.atomic import written_whole
from neurocardiac.config.experiments import Experiment
from neurocardiac.protocols.audit import audit
from neurocardiac.protocols.fold import Unsupported
from neurocardiac.protocols.folds import folds_of
from neurocardiac.protocols.jobs import refusal
from neurocardiac.protocols.overlap import shares
from neurocardiac.protocols.permutation import Exchange
from neurocardiac.windows.selection import Features, select_windows
from neurocardiac.windows.source import Source
from neurocardiac.windows.table import Windows

_UNEVEN_RATIO = 1.25


@dataclass(frozen=True)
class Design:
    """Facts computed from the folds, never declared. Each holds for the least independent fold."""

    independence: str
    target_data: str
    pooled: bool
    """Whether some subject's model trains on other subjects, which ties their scores."""
    unscored: dict[str, str]
    """The jobs that can score nothing, each with the reason."""
    calibration_share: float
    """The share of the target that calibration really got, at the headline α."""
    exchange: str
    log_labellings: float
    without_rest: list[str]
    """Sessions that are neither trained on nor tested, since they have no rest to centre them."""
    unevenly_centred: bool
    """Whether subjects are centred, without labels, on data that holds far more of one class."""
    support_seconds: float
    """The longest span of raw signal that one prediction reads."""
    n_windows: int
    n_features: int
    groups: list[str]

    @classmethod
    def of(
        cls, experiment: Experiment, windows: Windows, jobs: Sequence[str], features: Features
    ) -> Self:
        verdicts, unscored, pooled, calibrated = [], {}, False, []
        for name in jobs:
            try:
                folds = folds_of(experiment, windows, name)
            except Unsupported as reason:
                unscored[name] = str(reason)
                continue
            for fold in folds:
                verdicts.append(audit(fold, windows, experiment.protocol))
                pooled |= bool(np.ptp(windows.subject[np.append(fold.train, fold.test)]))
                if fold.alpha == experiment.protocol.alphas[0] > 0:
                    target = shares(windows.domain, np.arange(len(windows)), fold.calibration)
                    target[fold.train] = False
                    calibrated.append(len(fold.calibration) / target.sum())
        if not verdicts:
            raise refusal(experiment, "; ".join(list(dict.fromkeys(unscored.values()))[:3]))
        exchange = Exchange.of(windows)
        return cls(
            independence=str(min(verdict.independence for verdict in verdicts)),
            target_data=str(max(verdict.target_data for verdict in verdicts)),
            pooled=pooled,
            unscored=unscored,
            calibration_share=float(np.mean(calibrated or 0)),
            exchange=exchange.description,
            log_labellings=exchange.log_labellings(),
            without_rest=_without_rest(experiment, windows),
            unevenly_centred=experiment.protocol.aligned_by in ("unlabelled", "session")
            and _uneven(windows),
            support_seconds=float(np.ptp(windows.support, axis=1).max()),
            n_windows=len(windows),
            n_features=len(features.names),
            groups=list(dict.fromkeys(features.groups)),
        )

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(**json.loads(path.read_bytes()))


def _without_rest(experiment: Experiment, windows: Windows) -> list[str]:
    if experiment.protocol.aligned_by != "rest":
        return []
    rest = np.flatnonzero(windows.label == (-1 if experiment.protocol.reads_baselines else 0))
    rows = windows.rows[~shares(windows.session, np.arange(len(windows)), rest)]
    return sorted(set(rows["subject"] + "/" + rows["session"]))


def _uneven(windows: Windows) -> bool:
    blocks = np.bincount(windows.label[np.unique(windows.block, return_index=True)[1]])
    return bool(blocks.max() > _UNEVEN_RATIO * blocks[blocks > 0].min())


def audit_design(
    experiment: Experiment, sources: Sequence[Source], jobs: Sequence[str], output: Path
) -> None:
    windows, features = select_windows(experiment, sources, with_values=False)
    design = Design.of(experiment, windows, jobs, features)
    with written_whole(output) as draft:
        draft.write_text(json.dumps(asdict(design), indent=1))

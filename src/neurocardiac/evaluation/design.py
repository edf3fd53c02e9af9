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
            n_windows=len(windows),
            n_features=len(features.names),
            groups=list(dict.fromkeys(features.groups)),
        )

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(**json.loads(path.read_bytes()))


def audit_design(
    experiment: Experiment, sources: Sequence[Source], jobs: Sequence[str], output: Path
) -> None:
    windows, features = select_windows(experiment, sources, with_values=False)
    design = Design.of(experiment, windows, jobs, features)
    with written_whole(output) as draft:
        draft.write_text(json.dumps(asdict(design), indent=1))

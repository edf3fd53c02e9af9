"""How well twelve leads are rebuilt from a few, on held-out patients: CogAdapt's table 2."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from neurocardiac.arrays import Floats
from neurocardiac.datasets import ptb_xl
from neurocardiac.models.deep.bridge import LeadBridge
from neurocardiac.signals.ecg_preparation import PREPARED_SFREQ, prepare_ecg
from neurocardiac.signals.leads import STANDARD_LEADS, dower_transform, lead_indices

_MICROVOLTS_PER_VOLT = 1e6


class Reconstruction(NamedTuple):
    """`scores`: method, lead, is_input, rmse_uv, correlation, n_records.

    `traces`, of the first test record: method (`recorded` too), lead, time (s), microvolts.
    """

    scores: pd.DataFrame
    traces: pd.DataFrame


def prepared_ptb_xl(folder: Path, seed: int) -> ptb_xl.Split[Floats]:
    """PTB-XL's normal records (records, 12, samples), in volts, filtered and split by patient."""

    def prepared(record: ptb_xl.Record) -> Floats:
        return prepare_ecg(ptb_xl.read_record(record, STANDARD_LEADS), ptb_xl.SFREQ)

    split = ptb_xl.split_by_patient(ptb_xl.list_normal_records(folder), seed)
    return ptb_xl.Split(*(np.stack([prepared(record) for record in part]) for part in split))


def compare_reconstructions(bridge: LeadBridge, records: ptb_xl.Split[Floats]) -> Reconstruction:
    """Score a physical-unit `bridge` beside Dower's transform and linear regression.

    `records` is the split on which the bridge was pre-trained. The regression is fitted to all
    that the bridge saw, validation included. Both metrics pool the test records' samples.
    """
    given = lead_indices(bridge.leads)
    inputs = records.test[:, given]
    slopes, intercepts = _fit_regression(chain(records.train, records.validation), given)
    rebuilt = {
        "LeadBridge": bridge.reconstruct(inputs),
        "Dower": dower_transform(bridge.leads).astype(np.float32) @ inputs,
        "linear regression": slopes @ inputs + intercepts,
    }
    scores = pd.DataFrame(
        {"method": method, "lead": lead, "is_input": lead in bridge.leads}
        | _agreement(records.test[:, index], estimate[:, index])
        for method, estimate in rebuilt.items()
        for index, lead in enumerate(STANDARD_LEADS)
    )
    time = np.arange(inputs.shape[-1]) / PREPARED_SFREQ
    traces = pd.concat(
        pd.DataFrame(
            {"method": method, "lead": lead, "time": time, "microvolts": v * _MICROVOLTS_PER_VOLT}
        )
        for method, signals in ({"recorded": records.test} | rebuilt).items()
        for lead, v in zip(STANDARD_LEADS, signals[0], strict=True)
    )
    return Reconstruction(scores, traces.reset_index(drop=True))


def _fit_regression(records: Iterable[Floats], given: Sequence[int]) -> tuple[Floats, Floats]:
    """Least-squares slopes (12, given) and intercepts (12, 1), summed a record at a time."""
    moments = np.zeros((13, 13))
    for record in records:
        with_constant = np.vstack([record * _MICROVOLTS_PER_VOLT, np.ones(record.shape[-1])])
        moments += with_constant @ with_constant.T
    predictors = [*given, 12]
    solution, *_ = np.linalg.lstsq(moments[predictors][:, predictors], moments[predictors, :12])
    coefficients = solution.T.astype(np.float32)
    return coefficients[:, :-1], coefficients[:, -1:] / _MICROVOLTS_PER_VOLT


def _agreement(recorded: Floats, rebuilt: Floats) -> dict[str, float]:
    """Between two versions of one lead, each (records, samples) in volts."""
    error = np.sqrt(np.mean(np.square(recorded - rebuilt), dtype=np.float64))
    return {
        "rmse_uv": float(error * _MICROVOLTS_PER_VOLT),
        "correlation": float(np.corrcoef(recorded.ravel(), rebuilt.ravel())[0, 1]),
        "n_records": len(recorded),
    }

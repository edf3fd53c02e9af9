"""A cohort's index of one feature group: one Parquet file that a fold reads in milliseconds."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from neurocardiac.arrays import Floats
from neurocardiac.atomic import written_whole

_KEY = b"neurocardiac"


class CohortIndex(NamedTuple):
    rows: pd.DataFrame
    """Each window's names, times, label, support and quality."""
    values: Floats
    """(windows, features)."""
    features: list[str]
    recordings: dict[str, dict[str, Any]]
    """Each recording's subject, session, task, channels, fingerprint and file hashes."""


def write_index(index: CohortIndex, path: Path) -> None:
    table = pa.Table.from_pandas(index.rows, preserve_index=False)
    for number, values in enumerate(index.values.T):
        table = table.append_column(f"value {number}", pa.array(values))
    facts = {"features": index.features, "recordings": index.recordings}
    with written_whole(path) as draft:
        pq.write_table(table.replace_schema_metadata({_KEY: json.dumps(facts)}), draft)


def read_index(path: Path, *, with_values: bool = True) -> CohortIndex:
    with pq.ParquetFile(path) as file:
        facts = json.loads(file.schema_arrow.metadata[_KEY])
        names = file.schema_arrow.names
        split = len(names) - len(facts["features"])
        rows = file.read(names[:split]).to_pandas()
        columns = file.read(names[split:]).columns if with_values else []
    rows["cohort_has_ecg"] = any(own.get("has_ecg") for own in facts["recordings"].values())
    values = np.column_stack(columns) if columns else np.empty((len(rows), 0), np.float32)
    return CohortIndex(rows, values, **facts)

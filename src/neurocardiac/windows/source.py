"""Where an experiment's windows come from."""

from pathlib import Path
from typing import Any, NamedTuple

from neurocardiac.windows.grid import TIME_TOLERANCE


class Source(NamedTuple):
    dataset: str
    classes: tuple[str, ...]
    warm_up: float
    """Windows that end sooner than this many seconds into a recording are left out."""
    indexes: dict[str, Path]
    """The cohort's index of each feature group."""
    waveforms: tuple[Path, ...] = ()
    """Each subject's waveform store, in the index's order. They are too large to join."""

    def warming_up(self, rows: Any) -> Any:
        """Which of an index's rows are warm-up, as a boolean Series. With no ECG, none is."""
        return (rows["elapsed"] < self.warm_up - TIME_TOLERANCE) & rows["cohort_has_ecg"]

"""What a report says of its study, apart from the results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from neurocardiac.config.datasets import SimulatedCohort
from neurocardiac.config.experiments import Experiment
from neurocardiac.config.study import Study
from neurocardiac.datasets.recording import Listing


@dataclass(frozen=True)
class StudyFacts:
    study: Study
    experiments: Mapping[str, Experiment]
    listings: Mapping[str, Listing]
    benchmarks: Sequence[tuple[str, Path]]
    """Each job's rule, and the file in which Snakemake recorded its cost."""
    incomplete: str = ""
    """What is missing, in a report made before the study has finished."""

    @property
    def simulated(self) -> list[str]:
        return [
            name for name in self.listings if isinstance(self.study.datasets[name], SimulatedCohort)
        ]

    @property
    def settings(self) -> dict[str, Any]:
        """The config with every default filled in, less the places of things on this machine."""
        places: Any = {"data": True, "results": True, "datasets": {"__all__": {"path"}}}
        return self.study.model_dump(mode="json", exclude=places)

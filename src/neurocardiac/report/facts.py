"""What a report says of its study, apart from the results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from neurocardiac.config.datasets import SimulatedCohort
from neurocardiac.config.experiments import Experiment
from neurocardiac.config.ptb_xl import ClinicalRecords, SimulatedPtbXl
from neurocardiac.config.study import Study
from neurocardiac.datasets.recording import Listing
from neurocardiac.models.deep.recipes import UNTRAINED_SMALL


@dataclass(frozen=True)
class StudyFacts:
    study: Study
    experiments: Mapping[str, Experiment]
    listings: Mapping[str, Listing]
    costs: Sequence[tuple[str, Path]]
    """Each job's rule, and the file that holds its cost."""
    incomplete: str = ""
    """What is missing, in a report made before the study has finished."""

    @property
    def simulated(self) -> list[str]:
        used = {name: self.study.datasets[name] for name in self.listings} | dict(self.clinical)
        return [
            name for name, own in used.items() if isinstance(own, SimulatedCohort | SimulatedPtbXl)
        ]

    @property
    def uses_encoder(self) -> bool:
        return any(experiment.uses_encoder for experiment in self.experiments.values())

    @property
    def untrained_encoder(self) -> bool:
        return self.uses_encoder and self.study.encoder == UNTRAINED_SMALL

    @property
    def clinical(self) -> list[tuple[str, ClinicalRecords]]:
        """The 12-lead records, if anything reads them."""
        own = self.study.clinical
        return [own] if own and (self.uses_encoder or own[1].reconstruct_from) else []

    @property
    def settings(self) -> dict[str, Any]:
        """The config with every default filled in, less the places of things on this machine."""
        places: Any = {"data": True, "results": True, "datasets": {"__all__": {"path"}}}
        settings = self.study.model_dump(mode="json", exclude=places)
        return settings | {"encoder": Path(self.study.encoder).name}

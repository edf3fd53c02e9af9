"""A study's stored results, as the parts of the report ask for them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import pandas as pd

from neurocardiac.report.facts import StudyFacts

HEADLINE = "balanced_accuracy"


@dataclass(frozen=True)
class Results:
    facts: StudyFacts
    tables: Mapping[str, pd.DataFrame]
    descriptions: Mapping[str, Mapping[str, pd.DataFrame]]
    """By data set, then by name."""

    @classmethod
    def read(cls, facts: StudyFacts, gathered: Path, descriptions: Mapping[str, Path]) -> Self:
        def tables_in(folder: Path) -> dict[str, pd.DataFrame]:
            return {file.stem: pd.read_parquet(file) for file in sorted(folder.glob("*.parquet"))}

        described = {name: tables_in(folder) for name, folder in descriptions.items()}
        return cls(facts, tables_in(gathered), described)

    @cached_property
    def headline(self) -> pd.DataFrame:
        """Balanced accuracy over subjects, indexed by experiment."""
        return self.scores(HEADLINE)

    def scores(self, metric: str, aggregation: str = "subjects") -> pd.DataFrame:
        scores = self.tables["scores"]
        chosen = (scores["metric"] == metric) & (scores["aggregation"] == aggregation)
        return scores[chosen].set_index("experiment")

    def by_experiment(self, name: str) -> dict[str, pd.DataFrame]:
        table = self.tables.get(name)
        return {} if table is None else dict(iter(table.groupby("experiment", sort=False)))

    def described(self, name: str) -> dict[str, pd.DataFrame]:
        """By data set, for those that have this description."""
        return {dataset: own[name] for dataset, own in self.descriptions.items() if name in own}

    @property
    def deep_experiments(self) -> list[str]:
        named = self.facts.experiments.items()
        return [name for name, own in named if own.model.stops_early or own.model.kind == "probe"]

    def classes(self, dataset: str) -> tuple[str, ...]:
        return self.facts.listings[dataset].classes

    @property
    def level(self) -> str:
        return f"{100 * self.facts.study.statistics.confidence:g}%"

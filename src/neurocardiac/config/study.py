"""The top level of a config file."""

from pathlib import Path
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from neurocardiac.config.base import Name, Settings, Text, Texts
from neurocardiac.config.datasets import DatasetSettings
from neurocardiac.config.kinds import Dataset, Model
from neurocardiac.config.protocols import Protocol
from neurocardiac.config.ptb_xl import ClinicalRecords


class ExperimentSettings(Settings):
    """One data set, one model and one protocol."""

    dataset: Name | None = Field(None, description="Needed where the study has several.")
    tasks: Texts = Field((), description="Use only these tasks. By default, all.")
    model: Model = Field(description="The model.")
    protocol: Protocol = Field(description="The protocol.")
    ablation: bool = Field(
        False,
        description="Also run each feature group alone and all together, on the windows where "
        "all are usable, as `<name>-eeg`, `<name>-ecg` and `<name>-both`.",
    )
    shap_windows: int = Field(
        0, ge=0, le=1000, description="Held-out windows of each fold job to explain with SHAP."
    )
    permutations: int | None = Field(
        None,
        ge=0,
        le=100_000,
        description="Overrides `statistics.permutations`, and turns them on for a network.",
    )
    bundle: bool = Field(
        False, description="Also train on all subjects, into `experiments/<name>/model/`."
    )
    keep_weights: bool = Field(
        False, description="Keep what each fold of a network learnt: up to 360 MB a fold."
    )
    allow_cpu: bool = Field(
        False, description="Go on with the CPU where a job asked for a GPU and none works."
    )


class Statistics(Settings):
    """Intervals, tests and descriptions."""

    confidence: float = Field(0.95, ge=0.5, lt=1, description="Level of every interval.")
    bootstrap: int = Field(10_000, ge=100, le=1_000_000, description="Resamples of the subjects.")
    permutations: int | None = Field(
        None,
        ge=0,
        le=100_000,
        description="Refits under exchanged labels: by default 99 for the forest and 999 for "
        "linear models. An `as-published` split gets 19 where this is 0.",
    )
    permutations_per_job: int | None = Field(
        None,
        ge=1,
        description="By default 10 for the forest, 20 for the probe, 200 for `logistic` "
        "and 1,000 for `recommended`.",
    )
    compare: tuple[tuple[Name, Name], ...] | None = Field(
        None,
        description="Pairs of experiments to compare. By default, all that score the same tasks.",
    )
    holdout_subjects: Texts = Field(
        (), description="Subjects whom a sweep never reads. Only they are scored."
    )
    describe: bool = Field(
        True, description="Draw the figures that describe the features, UMAP among them."
    )


class Study(Settings):
    """The top level."""

    study: Name = Field(description="Names the folder under `results`.")
    data: Path = Field(Path("data"), description="Root of the data sets' paths.")
    results: Path = Field(Path("results"), description="Where everything is written.")
    seed: int = Field(0, ge=0, description="Every random choice derives from it.")
    datasets: dict[Name, Dataset] = Field(min_length=1, description="Data sets by name.")
    experiments: dict[Name, ExperimentSettings] = Field({}, description="Experiments by name.")
    statistics: Statistics = Field(Statistics(), description="Intervals and tests.")
    encoder: Text = Field(
        "ecg-fm", description="`ecg-fm`, a checkpoint's path, or `untrained-small`."
    )

    @property
    def cohorts(self) -> dict[str, DatasetSettings]:
        """The data sets of subjects, as opposed to the records that pre-train LeadBridge."""
        return {
            name: own for name, own in self.datasets.items() if isinstance(own, DatasetSettings)
        }

    @property
    def clinical(self) -> tuple[str, ClinicalRecords] | None:
        named = self.datasets.items()
        return next(((name, own) for name, own in named if isinstance(own, ClinicalRecords)), None)

    @model_validator(mode="after")
    def _has_work(self) -> Self:
        if len(self.datasets) - len(self.cohorts) > 1:
            raise ValueError("datasets: LeadBridge is pre-trained on one PTB-XL. Remove the other.")
        if not self.experiments and not (self.clinical and self.clinical[1].reconstruct_from):
            raise ValueError("experiments: this key is required. Add one or more experiments.")
        return self

    @field_validator("datasets", mode="before")
    @classmethod
    def _name_the_reader(cls, datasets: Any) -> Any:
        if not isinstance(datasets, dict):
            return datasets
        return {
            name: {"reader": name, **(keys or {})} if isinstance(keys, dict | None) else keys
            for name, keys in datasets.items()
        }

    @field_validator("statistics", mode="before")
    @classmethod
    def _allow_an_empty_section(cls, statistics: Any) -> Any:
        return {} if statistics is None else statistics

    @field_validator("data", "results")
    @classmethod
    def _usable_by_snakemake(cls, path: Path) -> Path:
        if {"{", "}"} & set(str(path)):
            raise ValueError("Snakemake reads braces as wildcards. Use a path without them.")
        return path.expanduser()

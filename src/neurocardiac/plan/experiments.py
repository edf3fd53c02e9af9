"""The jobs of one experiment: its audit, its folds, its permutations and its deployable model."""

from collections.abc import Mapping
from typing import Any

from neurocardiac.config.deep import CogAdapt
from neurocardiac.config.experiments import Experiment
from neurocardiac.config.study import Statistics
from neurocardiac.errors import InputError
from neurocardiac.evaluation.outputs import ExperimentOutputs
from neurocardiac.models import MODELS
from neurocardiac.plan.digests import REVISIONS, digest
from neurocardiac.plan.pretraining import Pretraining, Start
from neurocardiac.plan.stage import Job
from neurocardiac.plan.stages import Stages
from neurocardiac.plan.subjects import DatasetPlan
from neurocardiac.protocols.jobs import fold_jobs


class ExperimentPlan:
    def __init__(
        self,
        experiment: Experiment,
        datasets: Mapping[str, DatasetPlan],
        earlier: Mapping[str, "ExperimentPlan"],
        statistics: Statistics,
        stages: Stages,
        pretraining: Pretraining,
    ) -> None:
        own = [datasets[name] for name in experiment.datasets]
        _require_same_classes(experiment, own)
        self.experiment, self.dataset = experiment, own[-1]
        self._stages, self._names = stages, {"experiment": experiment.name}
        self._jobs = fold_jobs(experiment, self.dataset.listing.recordings)
        sources = [dataset.source(experiment.groups) for dataset in own]
        cohorts = [dataset.cohort(group) for dataset in own for group in experiment.groups]

        model = experiment.model
        windows = digest(
            [REVISIONS["protocols"], experiment.seed, experiment.tasks, experiment.holdout],
            [model.features, experiment.required, experiment.chose_features],
            model.model_dump(include={"history_seconds", "validation_share"}),
            [cohort.digest for cohort in cohorts],
            [(source.classes, source.warm_up) for source in sources],
        )
        self._shared: dict[str, Any] = {"experiment": experiment, "sources": sources}
        self._inputs = {"cohorts": [cohort.output for cohort in cohorts]}
        self.design = stages.audit_design.add(
            self._names,
            [windows, experiment.protocol],
            self._inputs,
            jobs=self._jobs,
            **self._shared,
        )

        start = Start()
        if experiment.uses_encoder:
            kaiming = isinstance(model, CogAdapt) and model.bridge == "kaiming"
            start = pretraining.start(None if kaiming else self.dataset.leads)
        self._pretrained = start.pretrained
        self._inputs = {
            **self._inputs,
            "design": [self.design.output],
            "pretrained": [*start.inputs],
        }
        self._model = digest(windows, REVISIONS[MODELS[model.kind]], model, start.digest)
        chained = earlier[experiment.starts_from].folds if experiment.starts_from else {}
        self.folds: dict[str, Job] = {job: self._fold(job, chained.get(job)) for job in self._jobs}
        asked = None if model.stops_early else statistics.permutations_per_job
        self.nulls = self._nulls(asked or model.permutations_per_job)
        self.model = self._deployable() if experiment.bundle else None

    @property
    def outputs(self) -> ExperimentOutputs:
        return ExperimentOutputs(
            self.experiment,
            classes=self.dataset.listing.classes,
            subjects=tuple(
                s for s in self.dataset.subjects if s in (self.experiment.holdout or [s])
            ),
            design=self.design.output,
            folds=tuple(job.output for job in self.folds.values()),
            nulls=tuple(job.output for job in self.nulls),
        )

    def _fold(self, job: str, earlier: Job | None) -> Job:
        experiment = self.experiment
        stage = self._stages.train_fold if experiment.model.stops_early else self._stages.fit_fold
        kept = [experiment.shap_windows, experiment.keep_weights]
        return stage.add(
            {**self._names, "fold": job},
            [self._model, experiment.protocol, kept],
            {**self._inputs, "earlier": [earlier.output] if earlier else []},
            pretrained=self._pretrained._replace(earlier=earlier.output if earlier else None),
            job=job,
            **self._shared,
        )

    def _nulls(self, size: int) -> list[Job]:
        experiment, stages = self.experiment, self._stages
        stage = stages.permute_network if experiment.model.stops_early else stages.permute
        # A permutation makes one draw at the headline α, so more repeats or a curve change nothing.
        one_draw = experiment.protocol.model_dump(
            exclude={"repeats": True, "calibration": {"repeats", "curve"}}
        )
        numbers = range(experiment.permutations)
        return [
            stage.add(
                {**self._names, "chunk": f"{chunk.start + 1}to{chunk.stop}"},
                [self._model, one_draw, REVISIONS["metrics"]],
                {**self._inputs, "design": []},  # A new design alone must not rerun them.
                pretrained=self._pretrained,
                jobs=self._jobs,
                permutations=chunk,
                **self._shared,
            )
            for chunk in (numbers[first : first + size] for first in numbers[::size])
        ]

    def _deployable(self) -> Job:
        experiment, stages = self.experiment, self._stages
        stage = stages.train_model if experiment.model.stops_early else stages.fit_model
        return stage.add(
            self._names,
            [self._model, experiment.protocol],
            self._inputs,
            pretrained=self._pretrained,
            settings=self.dataset.settings,
            **self._shared,
        )


def _require_same_classes(experiment: Experiment, datasets: list[DatasetPlan]) -> None:
    if len({frozenset(dataset.listing.classes) for dataset in datasets}) > 1:
        held = (f"{dataset.name} has {', '.join(dataset.listing.classes)}" for dataset in datasets)
        raise InputError(
            f"experiments.{experiment.name}: the data sets' classes differ ({'; '.join(held)}). "
            "A model can only be tested on the classes that it was trained on."
        )

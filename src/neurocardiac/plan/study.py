"""Every job of a study."""

from collections.abc import Mapping
from dataclasses import replace
from importlib.metadata import version
from itertools import combinations
from pathlib import Path
from typing import Any

from neurocardiac.config.base import nearest
from neurocardiac.config.experiments import resolve_experiments
from neurocardiac.config.study import Study
from neurocardiac.errors import InputError
from neurocardiac.plan.digests import REVISIONS, path_name
from neurocardiac.plan.experiments import ExperimentPlan
from neurocardiac.plan.job_log import cost_file
from neurocardiac.plan.pretraining import Pretraining
from neurocardiac.plan.stage import Job
from neurocardiac.plan.stages import Stages
from neurocardiac.plan.subjects import DatasetPlan
from neurocardiac.report.facts import StudyFacts


class Plan:
    """Lists the data sets and names the jobs. It opens no signal file and writes nothing."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.root = study.results / study.study
        self.stages = Stages(self.root)
        self.experiments = resolve_experiments(study)
        used = dict.fromkeys(name for own in self.experiments.values() for name in own.datasets)
        pretraining = Pretraining(study, self.stages)
        self.datasets = {name: DatasetPlan(name, study, self.stages, pretraining) for name in used}
        self._require_known_holdout()
        self.plans: dict[str, ExperimentPlan] = {}
        for name, experiment in self.experiments.items():
            self.plans[name] = ExperimentPlan(
                experiment, self.datasets, self.plans, study.statistics, self.stages, pretraining
            )
        self.outputs = [own.outputs for own in self.plans.values()]
        self.gather = self._plan_gather()
        descriptions = self._plan_descriptions()
        if study.clinical and (leads := study.clinical[1].reconstruct_from):
            descriptions[study.clinical[0]] = pretraining.bridge(leads, "mV")
        self.report = self._plan_report(descriptions)
        self.bundle = self._plan_bundles()

    @property
    def prediction_files(self) -> list[Path]:
        return [self.root / "experiments" / name / "predictions.csv" for name in self.experiments]

    @property
    def bundle_folders(self) -> list[Path]:
        return [
            self.root / "experiments" / name / "model"
            for name, own in self.plans.items()
            if own.model
        ]

    def gpu_required(self, wildcards: Any, resources: Any) -> bool:
        """Whether the job asked for a GPU, and so must stop at once if it has none."""
        asked = resources.get("gpu") or "gpu" in str(resources.get("gres"))
        # Embeddings belong to no one experiment, so all that read them must allow the CPU.
        name, experiments = wildcards.get("experiment"), self.experiments.values()
        served = [
            e
            for e in experiments
            if (path_name(e.name) == name if name else "embedding" in e.groups)
        ]
        return bool(asked) and not all(own.allow_cpu for own in served)

    def _require_known_holdout(self) -> None:
        subjects = [subject for dataset in self.datasets.values() for subject in dataset.subjects]
        for name in self.study.statistics.holdout_subjects:
            if name not in subjects:
                raise InputError(
                    f'statistics.holdout_subjects: there is no subject "{name}". '
                    + nearest(name, subjects)
                )

    def _plan_bundles(self) -> Job | None:
        models = {name: own.model.output for name, own in self.plans.items() if own.model}
        if not models:
            return None
        return self.stages.bundle.add(
            {},
            [self.report.digest, [model.name for model in models.values()]],
            {"models": list(models.values())},
            models=models,
            facts=self.report.arguments["facts"],
            gathered=self.gather.output,
            folders=self.bundle_folders,
        )

    def _pairs(self) -> list[tuple[str, str]]:
        if self.study.statistics.compare is not None:
            return list(self.study.statistics.compare)
        return [
            (one.name, other.name)
            for one, other in combinations(self.experiments.values(), 2)
            if (one.dataset, set(one.scored_tasks)) == (other.dataset, set(other.scored_tasks))
            # Only within an ablation are its windows the same, which is its whole point.
            and one.ablation_of == other.ablation_of
        ]

    def _plan_gather(self) -> Job:
        inputs = {
            "designs": [own.design for own in self.outputs],
            "folds": [fold for own in self.outputs for fold in own.folds],
            "nulls": [null for own in self.outputs for null in own.nulls],
            "cohorts": [job.output for job in self.stages.join_cohort.jobs],
        }
        statistics, pairs = self.study.statistics, self._pairs()
        upstream = [path.name for paths in inputs.values() for path in paths]
        settings = [statistics.confidence, statistics.bootstrap, pairs]
        return self.stages.gather.add(
            {},
            [
                version("neurocardiac"),
                REVISIONS["metrics"],
                REVISIONS["scoring"],
                upstream,
                settings,
            ],
            inputs,
            outputs=self.outputs,
            sources=[own.source(tuple(own.cohorts)) for own in self.datasets.values()],
            statistics=statistics,
            pairs=pairs,
            folder=self.root,
        )

    def _plan_descriptions(self) -> dict[str, Job]:
        statistics, seed = self.study.statistics, self.study.seed
        jobs = {}
        for name, dataset in self.datasets.items() if statistics.describe else ():
            source = dataset.source(
                tuple(sorted(dataset.cohorts.keys() - {"waveform", "embedding"}))
            )
            if not source.indexes:
                continue
            jobs[name] = self.stages.describe_features.add(
                {"dataset": name},
                [
                    [REVISIONS["description"], seed, statistics.confidence, statistics.bootstrap],
                    [source.classes, source.warm_up, [i.name for i in source.indexes.values()]],
                ],
                {"cohorts": list(source.indexes.values())},
                source=source,
                statistics=statistics,
                seed=seed,
            )
        return jobs

    def _plan_report(self, descriptions: Mapping[str, Job]) -> Job:
        listings = {
            name: replace(own.listing, recordings=()) for name, own in self.datasets.items()
        }
        costs = [(job.rule, cost_file(job.log)) for job in self.stages.jobs]
        facts = StudyFacts(self.study, self.experiments, listings, costs)
        folders = {name: job.output for name, job in descriptions.items()}
        shown: list[Any] = [facts.settings, [vars(listing) for listing in listings.values()]]
        return self.stages.report.add(
            {},
            [self.gather.digest, [folder.name for folder in folders.values()], shown],
            {"descriptions": list(folders.values())},
            facts=facts,
            gathered=self.gather.output,
            descriptions=folders,
            folder=self.root,
        )

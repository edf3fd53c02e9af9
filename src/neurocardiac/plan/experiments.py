"""The jobs of one experiment: its audit, its folds and its permutations."""

from collections.abc import Mapping

from neurocardiac.config.experiments import Experiment
from neurocardiac.config.study import Statistics
from neurocardiac.errors import InputError
from neurocardiac.evaluation.outputs import ExperimentOutputs
from neurocardiac.plan.digests import REVISIONS, digest
from neurocardiac.plan.stages import Stages
from neurocardiac.plan.subjects import DatasetPlan
from neurocardiac.protocols.jobs import fold_jobs


def plan_experiment(
    experiment: Experiment,
    datasets: Mapping[str, DatasetPlan],
    statistics: Statistics,
    stages: Stages,
) -> ExperimentOutputs:
    own = [datasets[name] for name in experiment.datasets]
    _require_same_classes(experiment, own)
    jobs = fold_jobs(experiment, own[-1].listing.recordings)
    sources = [dataset.source(experiment.groups) for dataset in own]
    cohorts = [dataset.cohort(group) for dataset in own for group in experiment.groups]
    names = {"experiment": experiment.name}
    shared = {"experiment": experiment, "sources": sources}

    protocol = experiment.protocol
    windows = digest(
        [REVISIONS["protocols"], experiment.seed, experiment.tasks, experiment.required],
        [experiment.model.features, experiment.model.stops_early],
        [cohort.digest for cohort in cohorts],
        [(source.classes, source.warm_up) for source in sources],
    )
    inputs = {"cohorts": [cohort.output for cohort in cohorts]}
    design = stages.audit_design.add(names, [windows, protocol], inputs, jobs=jobs, **shared)
    inputs = {**inputs, "design": [design.output]}

    model = digest(windows, REVISIONS[experiment.model.kind], experiment.model)
    folds = [
        stages.fit_fold.add(
            {**names, "fold": job},
            [model, protocol, experiment.shap_windows],
            inputs,
            job=job,
            **shared,
        )
        for job in jobs
    ]
    # A permutation makes one draw at the headline α, so more repeats or a curve change nothing.
    one_draw = protocol.model_dump(exclude={"repeats": True, "calibration": {"repeats", "curve"}})
    size = statistics.permutations_per_job or experiment.model.permutations_per_job
    numbers = range(experiment.permutations)
    nulls = [
        stages.permute.add(
            {**names, "chunk": f"{chunk.start + 1}to{chunk.stop}"},
            [model, one_draw, REVISIONS["metrics"]],
            inputs,
            jobs=jobs,
            permutations=chunk,
            **shared,
        )
        for chunk in (numbers[first : first + size] for first in numbers[::size])
    ]
    return ExperimentOutputs(
        experiment,
        classes=sources[-1].classes,
        subjects=tuple(own[-1].subjects),
        design=design.output,
        folds=tuple(job.output for job in folds),
        nulls=tuple(job.output for job in nulls),
    )


def _require_same_classes(experiment: Experiment, datasets: list[DatasetPlan]) -> None:
    if len({frozenset(dataset.listing.classes) for dataset in datasets}) > 1:
        held = (f"{dataset.name} has {', '.join(dataset.listing.classes)}" for dataset in datasets)
        raise InputError(
            f"experiments.{experiment.name}: the data sets' classes differ ({'; '.join(held)}). "
            "A model can only be tested on the classes that it was trained on."
        )

"""Names an experiment's fold jobs, and refuses what the listing already shows cannot work."""

from collections.abc import Sequence

from neurocardiac.config.base import nearest
from neurocardiac.config.experiments import Experiment
from neurocardiac.config.protocols import Transfer
from neurocardiac.datasets.recording import BASELINE, Recording
from neurocardiac.errors import InputError
from neurocardiac.protocols import protocol_of
from neurocardiac.protocols.fold import Unsupported


def fold_jobs(experiment: Experiment, recordings: Sequence[Recording]) -> list[str]:
    tasks = sorted({recording.task for recording in recordings} - {BASELINE})
    for task in experiment.tasks:
        if task not in tasks:
            raise InputError(
                f'experiments.{experiment.name}.tasks: there is no task "{task}". '
                + nearest(task, tasks)
            )
    used = [found for found in recordings if found.task in (experiment.tasks or tasks)]
    try:
        names: list[str] = protocol_of(experiment.protocol).fold_names(experiment, used)
        scored = [found for found in used if found.task in (experiment.scored_tasks or tasks)]
        _check_classes(experiment, scored)
        _check_rest(experiment, recordings)
    except Unsupported as reason:
        raise refusal(experiment, str(reason)) from None
    subjects = {found.subject for found in used}
    if experiment.holdout and not subjects.isdisjoint(names):
        names = [name for name in names if name in experiment.holdout]
    if not names or (experiment.holdout and subjects.isdisjoint(experiment.holdout)):
        raise refusal(experiment, "it tests none of statistics.holdout_subjects")
    return names


def refusal(experiment: Experiment, reason: str) -> InputError:
    return InputError(
        f"experiments.{experiment.name}: the data cannot support {experiment.protocol.title}: "
        f"{reason.rstrip('.')}{'' if reason.endswith('?') else '.'} "
        "Choose another protocol, or remove the experiment."
    )


def _check_classes(experiment: Experiment, recordings: Sequence[Recording]) -> None:
    holders: dict[tuple[str, str], set[str]] = {}
    for recording in recordings:
        for span in recording.spans:
            holders.setdefault((recording.subject, span.label), set()).add(recording.name)
    if len(labels := {label for _, label in holders}) < 2:
        raise Unsupported(f"it needs two or more classes, and there is only {', '.join(labels)}")
    calibration = isinstance(experiment.protocol, Transfer) and experiment.protocol.calibration
    repeated = any(len(names) > 1 for names in holders.values())
    if calibration and calibration.source == "other-recordings" and not repeated:
        raise Unsupported("no subject has a second recording of any class to calibrate on")


def _check_rest(experiment: Experiment, recordings: Sequence[Recording]) -> None:
    if experiment.protocol.reads_baselines and all(own.task != BASELINE for own in recordings):
        raise Unsupported(
            "there is no rest recording apart from the scored ones (where rest is the first "
            "class, `rest: first-class` takes it from there)"
        )

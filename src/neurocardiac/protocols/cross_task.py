"""Train on one task family and test on another."""

from collections.abc import Iterator, Sequence

from numpy.random import Generator

from neurocardiac.config.base import nearest
from neurocardiac.config.experiments import Experiment
from neurocardiac.config.protocols import CrossTask
from neurocardiac.datasets.recording import Recording
from neurocardiac.protocols.fold import Independence, Split, Unsupported
from neurocardiac.windows.table import Windows


def fold_names(experiment: Experiment, recordings: Sequence[Recording]) -> list[str]:
    settings = experiment.protocol
    assert isinstance(settings, CrossTask)
    if settings.source == settings.target:
        raise Unsupported("its source and target are the same task")
    subjects: dict[str, set[str]] = {}
    for recording in recordings:
        subjects.setdefault(recording.task, set()).add(recording.subject)
    for task in (settings.source, settings.target):
        if task not in subjects:
            raise Unsupported(f'there is no task "{task}". {nearest(task, subjects).rstrip(".")}')
    seen, asked = (
        {span.label for own in recordings if own.task == task for span in own.spans}
        for task in (settings.source, settings.target)
    )
    if unseen := sorted(asked - seen):
        raise Unsupported(
            f"{settings.source} lacks the class {', '.join(unseen)} of {settings.target}"
        )
    trained, tested = subjects[settings.source], subjects[settings.target]
    if settings.train_on == "subject":
        tested &= trained
    elif settings.train_on == "others":
        tested = {subject for subject in tested if trained - {subject}}
    if not tested:
        raise Unsupported(f"no subject has source data under `train_on: {settings.train_on}`")
    return sorted(tested)


def splits(experiment: Experiment, windows: Windows, name: str, rng: Generator) -> Iterator[Split]:
    settings = experiment.protocol
    assert isinstance(settings, CrossTask)
    own = windows.named("subject", name)
    trained, promise = {
        "subject": (own, Independence.NEW_RECORDING),
        "everyone": (own | ~own, Independence.NEW_RECORDING),
        "others": (~own, Independence.NEW_SUBJECT),
    }[settings.train_on]
    source = trained & windows.named("task", settings.source)
    yield Split(name, source, own & windows.named("task", settings.target), promise)

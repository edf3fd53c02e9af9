"""Leave out each session of one subject in turn."""

from collections import Counter
from collections.abc import Iterator, Sequence

from numpy.random import Generator

from neurocardiac.config.experiments import Experiment
from neurocardiac.config.protocols import CrossSession
from neurocardiac.datasets.recording import Recording
from neurocardiac.protocols.fold import Independence, Split, Unsupported
from neurocardiac.windows.table import Windows


def fold_names(experiment: Experiment, recordings: Sequence[Recording]) -> list[str]:
    visits = {(recording.subject, recording.session) for recording in recordings}
    counts = Counter(subject for subject, _ in visits)
    if max(counts.values()) < 2:
        raise Unsupported("no subject has more than one session")
    return sorted(subject for subject, count in counts.items() if count > 1)


def splits(experiment: Experiment, windows: Windows, name: str, rng: Generator) -> Iterator[Split]:
    assert isinstance(experiment.protocol, CrossSession)
    own = windows.named("subject", name)
    for session in windows.rows["session"][own].unique():
        tested = own & windows.named("session", session)
        source = own & ~tested if experiment.protocol.train_on == "subject" else ~tested
        yield Split(f"{name}/{session}", source, tested, Independence.NEW_RECORDING)

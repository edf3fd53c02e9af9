"""K folds over all subjects, of whole label blocks; or of single windows, as published."""

from collections.abc import Iterator, Sequence

import numpy as np

from neurocardiac.arrays import Integers
from neurocardiac.config.experiments import Experiment
from neurocardiac.config.protocols import KFold
from neurocardiac.datasets.recording import Recording
from neurocardiac.protocols.fold import Independence, Split, Unsupported
from neurocardiac.protocols.overlap import overlaps
from neurocardiac.seeds import seed_for
from neurocardiac.windows.table import Windows


def fold_names(experiment: Experiment, recordings: Sequence[Recording]) -> list[str]:
    settings = experiment.protocol
    assert isinstance(settings, KFold)
    visits = len({(own.subject, own.session, own.task) for own in recordings})
    one_block_each = all(len(own.spans) == 1 for own in recordings)
    if one_block_each and visits < settings.folds and not settings.as_published:
        raise Unsupported(f"it has {visits} sessions to deal into {settings.folds} folds")
    return [f"fold-{number:02}" for number in range(1, settings.folds + 1)]


def splits(
    experiment: Experiment, windows: Windows, name: str, rng: np.random.Generator
) -> Iterator[Split]:
    settings = experiment.protocol
    assert isinstance(settings, KFold)
    # Not `rng`, which is this job's own: every job must deal the same folds.
    dealer = np.random.default_rng(seed_for(experiment.seed, "k-fold"))
    deal = _deal_windows if settings.as_published else _deal_blocks
    tested = deal(windows, settings.folds, dealer) == int(name.removeprefix("fold-")) - 1
    source = ~tested
    if not settings.as_published:
        source[source] = ~overlaps(windows, np.flatnonzero(source), np.flatnonzero(tested))
    yield Split(name, source, tested, Independence.SAME_RECORDING)


def _deal_windows(windows: Windows, k: int, rng: np.random.Generator) -> Integers:
    """Stratified by class."""
    folds = np.empty(len(windows), int)
    folds[np.lexsort([rng.random(len(windows)), windows.label])] = np.arange(len(windows)) % k
    return folds


def _deal_blocks(windows: Windows, k: int, rng: np.random.Generator) -> Integers:
    """Cut a recording of many blocks into k runs. Keep recordings of one block with their session.

    Dealt singly, each would be tested against a model that saw only that session's other classes.
    """
    units: dict[tuple[int, int], list[Integers]] = {}
    for recording in rng.permutation(windows.recording.max() + 1):
        own = np.flatnonzero(windows.recording == recording)
        blocks = np.unique(windows.block[own])
        if len(blocks) == 1:
            units.setdefault((-1, windows.visit[own[0]]), []).append(blocks)
            continue
        runs = np.array_split(blocks, min(k, len(blocks)))
        for number in rng.permutation(len(runs)):
            units[recording, number] = [runs[number]]
    fold_of_block = np.empty(windows.block.max() + 1, int)
    for number, parts in enumerate(units.values()):
        fold_of_block[np.concatenate(parts)] = number % k
    return fold_of_block[windows.block]

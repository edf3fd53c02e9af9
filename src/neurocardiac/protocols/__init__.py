"""Window tables to folds, and the audit that every fold passes. Protocols know no model.

A protocol is a module with `fold_names(experiment, recordings)`, which names its jobs from the
listing alone, and `splits(experiment, windows, name, rng)`, which yields each job's `Split`s.
"""

from importlib import import_module
from types import ModuleType

from neurocardiac.config.protocols import ProtocolSettings

PROTOCOLS = {
    "loso": "loso",
    "k-fold": "k_fold",
    "cross-session": "cross_session",
    "cross-task": "cross_task",
    "cross-dataset": "cross_dataset",
    "as-published": "random_windows",
}


def protocol_of(settings: ProtocolSettings) -> ModuleType:
    return import_module(f"{__name__}.{PROTOCOLS[settings.kind]}")

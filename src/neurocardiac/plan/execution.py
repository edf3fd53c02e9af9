"""What a rule's script does. It imports little, since most local jobs are only passed on."""

import pickle
from functools import partial

from neurocardiac.garbage import collect_seldom
from neurocardiac.plan import fork_server
from neurocardiac.plan.job_log import logged

_TABLES = ("neurocardiac.plan.study", "pandas", "pyarrow.dataset", "pyarrow.parquet", "tqdm")
_STORES = (*_TABLES, "xarray", "zarr")
_SIGNALS = (*_STORES, "mne.io.edf", "mne.io.eeglab", "scipy.signal", "neurokit2")
_MODELS = (*_TABLES, "neurocardiac.models.forest", "sklearnex.ensemble")
_SLOW_IMPORTS = {
    **dict.fromkeys(("simulate_subject", "simulate_records"), (*_TABLES, "scipy.signal")),
    "extract_features": (*_SIGNALS, "neurocardiac.windows.extraction"),
    "join_cohort": _STORES,
    **dict.fromkeys(("audit_design", "describe_features", "gather", "report", "bundle"), _TABLES),
    **dict.fromkeys(("fit_fold", "permute", "fit_model"), _MODELS),
}
"""By rule. The others load torch, perhaps for a GPU, and so keep a process of their own."""


def run_job(rule: str, job: bytes, threads: int, gpu_required: bool = False) -> None:
    """`job` is a pickled `Job`."""
    collect_seldom()
    work = partial(_run, job, threads, gpu_required)
    forks = rule in _SLOW_IMPORTS and threads == 1
    if not (forks and fork_server.hand_over(work, _SLOW_IMPORTS[rule])):
        work()


def _run(pickled: bytes, threads: int, gpu_required: bool) -> None:
    job = pickle.loads(pickled)
    with logged(job.log):
        job.run(threads, gpu_required)

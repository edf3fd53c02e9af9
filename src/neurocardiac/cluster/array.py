"""Runs a sweep's fold jobs through submitit: one Slurm array, or local processes."""

import os
from collections.abc import Sequence
from pathlib import Path

import submitit
from tqdm import tqdm

from neurocardiac.cluster.site import placement
from neurocardiac.config.sweep import Sweep
from neurocardiac.errors import InputError
from neurocardiac.plan.lock import lock_study
from neurocardiac.plan.stage import Job
from neurocardiac.plan.study import Plan

_WARNING_SECONDS = 40
_MOST_TIMEOUTS = 10
_LOCAL_MINUTES = 10**6


class FoldTask:
    """Requeued at its time limit. Finished folds are its checkpoint, so it keeps no state."""

    def __call__(self, jobs: Sequence[Job], gpu: bool) -> None:
        for job in (job for job in jobs if not job.output.exists()):
            job.run(gpu_required=gpu and not job.arguments["experiment"].allow_cpu)

    def checkpoint(self, jobs: Sequence[Job], gpu: bool) -> submitit.helpers.DelayedSubmission:
        return submitit.helpers.DelayedSubmission(self, jobs, gpu)


def run_tasks(plan: Plan, sweep: Sweep, slurm: bool) -> None:
    if not (tasks := _tasks(plan)):
        return
    folder = plan.root / "submitit"
    executor = submitit.AutoExecutor(
        folder, "slurm" if slurm else "local", slurm_max_num_timeout=_MOST_TIMEOUTS
    )
    place = placement(max(task[0].rule for task in tasks)) if slurm else {}
    executor.update_parameters(
        name=f"sweep-{plan.study.study}",
        timeout_min=sweep.minutes if slurm else _LOCAL_MINUTES,
        cpus_per_task=1,
        mem_gb=sweep.memory_gb,
        slurm_signal_delay_s=_WARNING_SECONDS,
        **place,
    )
    # The local executor starts all that it is given at once.
    at_once = len(tasks) if slurm else os.cpu_count() or 1
    with lock_study(plan.root), tqdm(total=len(tasks), desc="sweep", unit="task") as progress:
        for batch in (tasks[first : first + at_once] for first in range(0, len(tasks), at_once)):
            submitted = executor.map_array(FoldTask(), batch, ["slurm_gres" in place] * len(batch))
            for finished in submitit.helpers.as_completed(submitted, poll_frequency=1):
                if error := finished.exception():
                    _explain(error, finished.paths.stderr)
                progress.update()


def _explain(error: BaseException, log: Path) -> None:
    lines = [line for line in str(error).splitlines() if "Error" in line]
    raise InputError(
        f"A task of the sweep failed: {lines[-1] if lines else error}\nIts log is {log}. The same "
        "command goes on from the folds that finished."
    )


def _tasks(plan: Plan) -> list[list[Job]]:
    """One for each point; for a network, one for each fold, with its chain in order."""
    tasks: dict[tuple[str, str], list[Job]] = {}
    for name, own in plan.plans.items():
        point = "-".join(name.split("-")[:2])
        for fold, job in own.folds.items():
            if not job.output.exists():
                tasks.setdefault(
                    (point, fold if own.experiment.model.stops_early else ""), []
                ).append(job)
    return list(tasks.values())

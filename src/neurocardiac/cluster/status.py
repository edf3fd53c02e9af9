"""Which of a study's jobs are done, running, pending or failed, and why. It keeps no state."""

import re
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from neurocardiac.cluster.records import Records, Submission, slurm_states
from neurocardiac.plan.job_log import DISK_FULL, FINISHED, INTERRUPTED, explained_error, text_of
from neurocardiac.plan.lock import is_locked, is_running
from neurocardiac.plan.stage import CHANGED_WHILE_QUEUED, Job
from neurocardiac.plan.study import Plan

STATES = ("done", "running", "pending", "failed")
_ACTIVE = {"PENDING": "pending", "REQUEUED": "pending", "CONFIGURING": "pending"}
_ACTIVE |= dict.fromkeys(("RUNNING", "COMPLETING", "SUSPENDED"), "running")
# In order of precedence: Slurm also says "cancelled" of a job that it stops at a limit.
_CAUSES = {
    r"^OUT_OF_MEMORY|Exceeded job memory limit|oom[-_]kill|MemoryError": "out of memory",
    r"^TIMEOUT|DUE TO TIME LIMIT": "time limit reached",
    r"^PREEMPTED": "pre-empted",
    r"^NODE_FAIL": "its node failed",
    r"^CANCELLED|\*\*\* JOB \d+ .* CANCELLED": "cancelled",
    "No space left on device|Disk quota exceeded": DISK_FULL,
    re.escape(INTERRUPTED): "interrupted",
    re.escape(CHANGED_WHILE_QUEUED[:40]): CHANGED_WHILE_QUEUED,
}
_KINDS = {"fit_fold": "folds", "train_fold": "folds", "permute": "null", "permute_network": "null"}
_FULL_BELOW_BYTES = 2**20
_MOST_FAILURES = 50


class JobStatus(NamedTuple):
    job: Job
    state: str
    cause: str = ""
    log: Path | None = None


class Status:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._records = plan, Records.read(plan.root)
        self.controlled = is_running(plan.root)
        self.resubmit_options = self._records.executor
        unfinished = {job.digest for job in plan.stages.jobs if not job.output.exists()}
        submissions = self._records.submissions
        self._states = slurm_states(
            [submissions[own].job_id for own in unfinished & submissions.keys()]
        )
        self.jobs = [
            self._status(job) if job.digest in unfinished else JobStatus(job, "done")
            for job in plan.stages.jobs
        ]

    def lines(self, resubmit: str) -> Iterator[str]:
        yield from self._table()
        failures = [own for own in self.jobs if own.state == "failed"]
        for job, _, cause, log in failures[:_MOST_FAILURES]:
            yield f"\nFailed: {job.rule} {' '.join(job.names.values())}"
            yield f"  cause: {cause}\n  log: {log}"
        if len(failures) > _MOST_FAILURES:
            yield f"\n{len(failures) - _MOST_FAILURES} more jobs failed."
        if self.controlled:
            yield "\nSnakemake is running this study."
        elif all(own.state == "done" for own in self.jobs):
            yield f"\nFinished. The report is at {self._plan.root / 'report.html'}"
        else:
            if orphans := self._orphans():
                yield "\nSnakemake has stopped, but some of its jobs go on. Wait, or stop them:"
                yield f"scancel {' '.join(orphans)}"
            elif any(own.state == "running" for own in self.jobs):
                yield "\nSnakemake has stopped, but some of its jobs go on. Wait for them."
            yield f"\nTo run what is left:\n{resubmit}"

    def _table(self) -> Iterator[str]:
        counts: dict[str, Counter[str]] = {}
        for job, state, *_ in self.jobs:
            kind = _KINDS.get(job.rule)
            row = f"{job.names['experiment']} {kind}" if kind else job.rule
            counts.setdefault(row, Counter())[state] += 1
        width = max(map(len, counts))
        yield " " * width + "".join(f"{state:>9}" for state in STATES)
        for row, own in counts.items():
            yield f"{row:<{width}}" + "".join(f"{own[state]:>9}" for state in STATES)

    def _orphans(self) -> list[str]:
        own = (self._records.submissions.get(status.job.digest) for status in self.jobs)
        return [sent.job_id for sent in own if sent and self._states.get(sent.job_id) in _ACTIVE]

    def _status(self, job: Job) -> JobStatus:
        sent = self._records.submissions.get(job.digest)
        state = self._states.get(sent.job_id, "") if sent else ""
        if state in _ACTIVE:
            return JobStatus(job, _ACTIVE[state])
        if is_locked(job.log):
            return JobStatus(job, "running")
        # `snakemake --touch` leaves empty logs.
        started = text_of(job.log) and job.log.stat().st_mtime >= self._records.began
        if not (started or job.digest in self._records.failed) and (self.controlled or not sent):
            return JobStatus(job, "pending")
        if text_of(job.log).endswith(FINISHED) and job.digest not in self._records.failed:
            return JobStatus(job, "pending")  # Its output has been deleted since.
        if self.controlled and not sent and job.digest not in self._records.failed:
            return JobStatus(job, "running")
        return JobStatus(job, "failed", *self._cause(job, sent, state))

    def _cause(self, job: Job, sent: Submission | None, state: str) -> tuple[str, Path]:
        own, slurm = text_of(job.log), text_of(sent.log) if sent else ""
        log = job.log if own or not sent else sent.log
        for pattern, cause in _CAUSES.items():
            if re.search(pattern, f"{state}\n{slurm}\n{own}"):
                return cause, log
        if message := explained_error(job.log):
            return message, job.log
        if "Traceback (most recent call last)" in own:
            return own.strip().splitlines()[-1], log
        if shutil.disk_usage(self._plan.root).free < _FULL_BELOW_BYTES:
            return DISK_FULL, log
        return "killed before it could finish, with no error of its own", log

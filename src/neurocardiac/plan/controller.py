"""What the Snakefile does around the jobs: plan the study, lock it, and explain failures."""

import atexit
import fcntl
import logging
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from neurocardiac.config.files import read_yaml
from neurocardiac.config.validation import validate
from neurocardiac.errors import InputError
from neurocardiac.plan.job_log import explained_error
from neurocardiac.plan.study import Plan


def plan_or_exit(config: Mapping[str, Any], files: Sequence[Path]) -> Plan:
    try:
        for file in files:
            read_yaml(Path(file))  # Snakemake lets a repeated key replace the first, silently.
        return Plan(validate(config))
    except InputError as error:
        sys.exit(f"error in the study of {', '.join(map(str, dict.fromkeys(files)))}:\n{error}")


class Controller(logging.Handler):
    """Listens to Snakemake's log for failed jobs."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(logging.ERROR)
        self._plan = plan
        self._failed_logs: dict[Path, None] = {}

    def start(self, logger: logging.Logger) -> None:
        self._lock()
        logger.addHandler(self)
        for dataset in self._plan.datasets.values():
            for warning in dataset.listing.warnings:
                logger.warning(f"note: {warning}")

    def emit(self, record: logging.LogRecord) -> None:
        """Say at once why a job refused its input, since the retries that follow cannot help."""
        for log in map(Path, getattr(record, "log", None) or ()):
            if log not in self._failed_logs and (message := explained_error(log)):
                print(f"\nerror, which no retry can mend: {message}\n", file=sys.stderr)
            self._failed_logs[log] = None

    def succeed(self) -> None:
        if (report := self._plan.root / "report.html").exists():
            atexit.register(print, f"The report is at {report}", file=sys.stderr)

    def fail(self) -> None:
        """Have the last word, after Snakemake's own."""
        unfinished = {job.log for job in self._plan.stages.jobs if not job.output.exists()}
        causes = [
            explained_error(log) or f"A job failed. Its log is {log}"
            for log in self._failed_logs
            if log in unfinished
        ]
        for cause in reversed(dict.fromkeys(causes)):
            atexit.register(print, f"\nerror: {cause}", file=sys.stderr)

    def _lock(self) -> None:
        """One lock for each study, which the kernel frees however this process ends.

        Snakemake's own locks outlive a killed run, and any study that finishes deletes them all.
        """
        root = self._plan.root
        root.mkdir(parents=True, exist_ok=True)
        self._lock_file = (root / ".lock").open("w")
        try:
            fcntl.flock(self._lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            sys.exit(f"error: the study in {root} is already running. Wait for it, or stop it.")

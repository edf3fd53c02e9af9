"""What the Snakefile does around the jobs: plan the study, lock it, and explain failures."""

import atexit
import logging
import os
import shlex
import sys
import time
from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from neurocardiac.config.files import read_yaml
from neurocardiac.config.validation import validate
from neurocardiac.errors import InputError
from neurocardiac.garbage import collect_seldom
from neurocardiac.plan import fork_server
from neurocardiac.plan.job_log import INTERRUPTED, explained_error, was_interrupted
from neurocardiac.plan.lock import lock_study
from neurocardiac.plan.study import Plan


def plan_or_exit(config: Mapping[str, Any], files: Sequence[Path]) -> Plan:
    collect_seldom()
    try:
        for file in files:
            read_yaml(Path(file))  # Snakemake lets a repeated key replace the first, silently.
        return Plan(validate(config))
    except InputError as error:
        sys.exit(f"error in the study of {', '.join(map(str, dict.fromkeys(files)))}:\n{error}")


def study_line(root: Path) -> str:
    return f"Running the study in {root.resolve()}"


def _executor() -> str:
    """The options of this command line that decide where jobs run."""
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--profile", action="append", default=[])
    profiles = parser.parse_known_args()[0].profile
    return shlex.join(word for own in profiles for word in ("--profile", own)) or "-c all"


class Controller(logging.Handler):
    """Listens to Snakemake's log for failed jobs."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(logging.ERROR)
        self._plan = plan
        self._failed_logs: dict[Path, None] = {}

    def start(self, logger: logging.Logger, *, local: bool) -> None:
        try:
            self._lock = lock_study(self._plan.root)
        except InputError as error:
            sys.exit(f"error: {error}")
        os.environ.setdefault("TQDM_MININTERVAL", "10")  # Progress goes to the jobs' logs.
        if local:
            fork_server.start()
        logger.addHandler(self)
        # `status` finds this study's runs among Snakemake's logs by this line.
        logger.warning(
            f"{study_line(self._plan.root)} at Unix time {int(time.time())}, with {_executor()}"
        )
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
        if self._plan.report.output.exists():
            report = self._plan.root / "report.html"
            atexit.register(print, f"The report is at {report}", file=sys.stderr)

    def fail(self) -> None:
        """Have the last word, after Snakemake's own."""
        unfinished = {job.log for job in self._plan.stages.jobs if not job.output.exists()}
        causes = [
            explained_error(log)
            or (INTERRUPTED if was_interrupted(log) else f"A job failed. Its log is {log}")
            for log in self._failed_logs
            if log in unfinished
        ]
        for cause in reversed(dict.fromkeys(causes)):
            atexit.register(print, f"\nerror: {cause}", file=sys.stderr)

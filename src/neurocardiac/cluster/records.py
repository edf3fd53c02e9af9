"""What Snakemake's logs and Slurm's accounting say of a study's jobs."""

import re
import shutil
import subprocess
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from neurocardiac.plan.controller import study_line

_SUBMITTED = re.compile(r"with SLURM jobid (\d+) \(log: (.*([0-9a-f]{10})[^/\n]*/\d+\.log)\)")
_FAILED = re.compile(r"-([0-9a-f]{10})\.log \(check log file")
_SLURM_SECONDS = 30


class Submission(NamedTuple):
    job_id: str
    log: Path


@dataclass
class Records:
    """By job digest."""

    submissions: dict[str, Submission] = field(default_factory=dict)
    """The newest of each job."""
    failed: set[str] = field(default_factory=set)
    """In the newest run."""
    began: float = 0.0
    """When the newest run began, as a Unix time."""
    executor: str = "-c all"
    """The options with which the newest run chose where jobs go."""

    @classmethod
    def read(cls, root: Path) -> Self:
        records, mark = cls(), study_line(root)
        for file in sorted(Path(".snakemake/log").glob("*.log")):
            text = file.read_text(errors="replace")
            if began := re.search(rf"{re.escape(mark)} at Unix time (\d+), with (.*)", text):
                submitted = {
                    d: Submission(job_id, Path(log)) for job_id, log, d in _SUBMITTED.findall(text)
                }
                records.submissions |= submitted
                records.failed, records.began = set(_FAILED.findall(text)), float(began[1])
                records.executor = began[2]
        return records


def slurm_states(job_ids: Collection[str]) -> dict[str, str]:
    """Each job's state, such as RUNNING or TIMEOUT, from accounting and then from the queue."""
    states: dict[str, str] = {}
    commands = [
        [
            "sacct",
            "-X",
            "--noheader",
            "--parsable2",
            "--format=JobID,State",
            f"--jobs={','.join(job_ids)}",
        ],
        ["squeue", "--noheader", "--me", "--states=all", "--format=%i|%T"],
    ]
    for command in commands if job_ids and shutil.which("squeue") else ():
        try:
            output = subprocess.run(
                command, capture_output=True, text=True, timeout=_SLURM_SECONDS
            ).stdout
        except (OSError, subprocess.TimeoutExpired):
            continue  # The logs still tell most causes.
        states |= re.findall(r"^(\d+)\|([A-Z_]+)", output, re.MULTILINE)
    return states

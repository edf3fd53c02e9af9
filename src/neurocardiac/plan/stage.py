"""The jobs of one rule, and the functions through which Snakemake looks them up."""

import pickle
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from inspect import signature
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from neurocardiac.errors import InputError
from neurocardiac.models.interface import Allocation
from neurocardiac.plan.digests import digest, path_name

CHANGED_WHILE_QUEUED = (
    "The config or the raw data changed after this job was submitted, so it would not compute "
    "what its name says. Restore them or keep the change, then run the same command again."
)


@dataclass(frozen=True)
class Job:
    rule: str
    function: str
    """As `module:name` within this package, so that planning imports none of them."""
    names: Mapping[str, str]
    digest: str
    output: Path
    log: Path
    inputs: Mapping[str, Sequence[Path]]
    arguments: Mapping[str, Any]

    def run(self, threads: int = 1, gpu_required: bool = False) -> None:
        function, given = resolve_name(f"neurocardiac.{self.function}"), {**self.arguments}
        if "allocation" in signature(function).parameters:
            # The scratch folder is no output, so it outlives a failure.
            scratch = self.log.with_suffix(".unfinished")
            given["allocation"] = Allocation(threads, gpu_required, scratch)
        function(**given, output=self.output)


@dataclass(frozen=True, repr=False)
class Parcel:
    """A job that reaches its script still pickled, to be passed on without importing its parts."""

    job: Job

    def __reduce__(self) -> tuple[type[bytes], tuple[bytes]]:
        return bytes, (pickle.dumps(self.job),)


class Stage:
    def __init__(self, root: Path, rule: str, function: str, pattern: str) -> None:
        """`pattern` is a job's path under `work/` and `logs/`, less its digest."""
        self.rule, self._function = rule, function
        pattern, dot, suffix = pattern.partition(".")
        self.output = f"{root}/work/{pattern}-{{digest}}{dot}{suffix}"
        self.log = f"{root}/logs/{pattern}-{{digest}}.log"
        self._wildcards = [*re.findall(r"\{(\w+)\}", pattern), "digest"]
        self._jobs: dict[tuple[str, ...], Job] = {}

    def add(
        self,
        names: Mapping[str, str],
        depends_on: Sequence[object],
        inputs: Mapping[str, Sequence[Path]],
        **arguments: Any,
    ) -> Job:
        wildcards = {key: path_name(name) for key, name in names.items()}
        wildcards["digest"] = own = digest(self.rule, names, *depends_on)
        output, log = (Path(path.format_map(wildcards)) for path in (self.output, self.log))
        job = Job(self.rule, self._function, names, own, output, log, inputs, arguments)
        return self._jobs.setdefault(tuple(wildcards[key] for key in self._wildcards), job)

    @property
    def jobs(self) -> list[Job]:
        return list(self._jobs.values())

    @property
    def outputs(self) -> list[str]:
        return [str(job.output) for job in self._jobs.values()]

    def input(self, name: str) -> Callable[[Any], list[str]]:
        return lambda wildcards: list(map(str, self._find(wildcards).inputs.get(name, ())))

    def parcel(self, wildcards: Any) -> Parcel:
        return Parcel(self._find(wildcards))

    def _find(self, wildcards: Any) -> Job:
        try:
            return self._jobs[tuple(wildcards[key] for key in self._wildcards)]
        except KeyError:
            raise InputError(CHANGED_WHILE_QUEUED) from None

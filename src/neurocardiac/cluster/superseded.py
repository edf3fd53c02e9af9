"""Finds the intermediates that the present config no longer asks for."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from neurocardiac.plan.study import Plan


def superseded(plan: Plan) -> list[Path]:
    """Under `work/` and `logs/` alone: older settings' files, and the remains of killed jobs."""
    jobs = plan.stages.jobs
    wanted = {job.output for job in jobs}
    wanted |= {job.log.with_suffix(end) for job in jobs for end in (".log", ".tsv", ".unfinished")}
    holders = {parent for path in wanted for parent in path.parents}

    def unwanted(folder: Path) -> Iterator[Path]:
        for path in sorted(folder.iterdir()) if folder.is_dir() else ():
            if path in holders:
                yield from unwanted(path)
            elif path not in wanted:
                yield path

    return [*unwanted(plan.root / "work"), *unwanted(plan.root / "logs")]


def size_of(path: Path) -> int:
    return sum(own.lstat().st_size for own in (path, *path.rglob("*")) if not own.is_dir())


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink()

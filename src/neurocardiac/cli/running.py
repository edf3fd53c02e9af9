"""The commands around a running study: `status`, `report`, `clean` and `sweep`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from neurocardiac.cli.options import DEMO, ConfigFile, Overrides, load_study
from neurocardiac.errors import InputError

if TYPE_CHECKING:
    from neurocardiac.plan.study import Plan


def _plan(config: Path, overrides: list[str] | None) -> "Plan":
    from neurocardiac.plan.study import Plan

    return Plan(load_study(config, overrides))


def status(config: ConfigFile = DEMO, overrides: Overrides = None) -> None:
    """Show which jobs are done, running, pending and failed, why, and how to resubmit."""
    from neurocardiac.cluster.status import Status

    found = Status(_plan(config, overrides))
    command = ["snakemake", *shlex.split(found.resubmit_options)]
    command += ["--configfile", str(config)] * (config != DEMO)
    command += ["--config", *overrides] if overrides else []
    print(*found.lines(shlex.join(command)), sep="\n")


def report(config: ConfigFile = DEMO, overrides: Overrides = None) -> None:
    """Report on the folds that have finished so far, marked as incomplete."""
    from neurocardiac.cluster.early_report import write_early_report

    print(f"The incomplete report is at {write_early_report(_plan(config, overrides))}")


def clean(
    config: ConfigFile = DEMO,
    overrides: Overrides = None,
    delete: Annotated[bool, typer.Option("--delete", help="Remove what is listed.")] = False,
) -> None:
    """List the intermediates that this config no longer needs."""
    from neurocardiac.cluster.superseded import remove, size_of, superseded
    from neurocardiac.plan.lock import lock_study

    plan = _plan(config, overrides)
    with lock_study(plan.root):  # A running job's draft would look superseded.
        paths = superseded(plan)
        summary = f"{len(paths)} superseded items, {sum(map(size_of, paths)) / 1e6:.1f} MB."
        for path in paths:
            print(path)
            if delete:
                remove(path)
    print(
        f"Removed {summary}" if delete else summary + " Add --delete to remove them." * bool(paths)
    )


def sweep(
    file: Annotated[Path, typer.Argument(metavar="SWEEP.yaml", help="The grid to try.")],
    overrides: Overrides = None,
    local: Annotated[bool, typer.Option("--local", help="Do not use Slurm.")] = False,
) -> None:
    """Try a grid of settings as a Slurm array, without reading the held-out subjects."""
    from neurocardiac.cluster.sweep import run_sweep
    from neurocardiac.config.files import read_overrides, read_yaml
    from neurocardiac.config.sweep import Sweep
    from neurocardiac.config.validation import validate_section
    from neurocardiac.plan.digests import path_name

    values = read_yaml(file)
    try:
        settings = validate_section(Sweep, values)
        config = read_overrides(overrides or [], read_yaml(settings.config))
        folder = run_sweep(path_name(file.stem), settings, config, local=local)
    except InputError as error:
        raise InputError(f"in the sweep of {file}:\n{error}") from None
    print((folder / "sweep.csv").read_text(encoding="utf-8"))
    print("These scores chose the settings, so do not report them. Test the best with:")
    command = [
        "snakemake",
        "-c",
        "all",
        "--configfile",
        str(settings.config),
        str(folder / "best.yaml"),
    ]
    print(shlex.join(command + (["--config", *overrides] if overrides else [])))

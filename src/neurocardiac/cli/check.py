"""`neurocardiac check`."""

import typer

from neurocardiac.cli.options import DEMO, ConfigFile, Overrides, load_study


def check(config: ConfigFile = DEMO, overrides: Overrides = None) -> None:
    """Show what was found, skipped and wrong, before anything is queued."""
    study = load_study(config, overrides)
    from neurocardiac.checks.printing import lines_of
    from neurocardiac.checks.study import check_study

    findings = check_study(study)
    print(*lines_of(findings), sep="\n")
    if findings.problems:
        raise typer.Exit(1)

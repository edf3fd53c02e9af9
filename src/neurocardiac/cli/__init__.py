"""The `neurocardiac` command. Each subcommand imports what it needs only when it runs."""

import sys

import typer

from neurocardiac.cli.check import check
from neurocardiac.cli.decode import predict, stream
from neurocardiac.cli.download import download
from neurocardiac.cli.features import features
from neurocardiac.cli.init import init
from neurocardiac.cli.running import clean, report, status, sweep
from neurocardiac.errors import InputError
from neurocardiac.garbage import collect_seldom

app = typer.Typer(
    help="Decode cognitive workload from EEG and ECG. Run a study with `snakemake`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    init,
    download,
    check,
    features,
    status,
    report,
    clean,
    sweep,
    predict,
    stream,
):
    app.command()(command)


def main() -> None:
    collect_seldom()
    try:
        app()
    except InputError as error:
        sys.exit(f"error: {error}")

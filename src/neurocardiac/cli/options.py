"""The arguments by which a command names a study, as `snakemake` does."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from neurocardiac.config.study import Study

DEMO = Path("config/config.yaml")
ConfigFile = Annotated[Path, typer.Argument(metavar="[CONFIG]", help="The study's config file.")]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--config", "-C", metavar="KEY=VALUE", help="As for snakemake; may be repeated."),
]


def load_study(file: Path, overrides: list[str] | None) -> "Study":
    from neurocardiac.config.files import read_overrides, read_yaml
    from neurocardiac.config.validation import validate
    from neurocardiac.errors import InputError

    values = read_yaml(file)
    try:
        return validate(read_overrides(overrides or [], values))
    except InputError as error:
        raise InputError(f"in the study of {file}:\n{error}") from None

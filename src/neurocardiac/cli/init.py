"""`neurocardiac init`."""

from pathlib import Path
from typing import Annotated

import typer


def init(folder: Annotated[Path, typer.Argument(help="Made if it does not exist.")]) -> None:
    """Make a study folder in which plain `snakemake` commands work."""
    from neurocardiac.study_folder import make_study_folder

    make_study_folder(folder)
    print(f"Made {folder}. Run the demo there with `snakemake -c all`.")

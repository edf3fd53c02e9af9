"""A sweep file."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from neurocardiac.config.base import Name, Settings


class Sweep(Settings):
    """A grid of settings for one experiment."""

    config: Path = Field(description="The study's config file.")
    experiment: Name = Field(description="The experiment to vary.")
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(
        min_length=1,
        description="Values to try for each of its keys, as in `model.trees: [50, 200]`.",
    )
    minutes: int = Field(60, ge=2, description="Time limit of a task, which is requeued at it.")
    memory_gb: int = Field(8, ge=1, description="Memory of a task.")

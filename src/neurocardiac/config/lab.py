"""Settings for a lab's own recordings."""

from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from neurocardiac.config.base import Settings, Text, Texts, listed
from neurocardiac.config.datasets import SignalDataset, Stored

SHEET_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
_LEVELS = {1: ("low", "high"), 2: ("low", "medium", "high")}

ChannelType = Literal["eeg", "ecg", "eog", "trigger", "ignore"]
Unit = Annotated[
    Literal["V", "mV", "uV", "nV"],
    BeforeValidator(lambda unit: "uV" if unit in ("µV", "μV") else unit),
]


class Units(Settings):
    """The unit that a file's numbers are really in, whatever its header says."""

    eeg: Unit | None = Field(None, description="Of the EEG, and of the EOG beside it.")
    ecg: Unit | None = Field(None, description="Of the ECG.")


class Reading(Settings):
    """Corrections to what the files say of themselves."""

    rename: dict[Text, Text] = Field({}, description="New channel names, as in `EXG1: ECG`.")
    types: dict[Text, ChannelType] = Field(
        {}, description="What channels are, where their names don't tell; `*` matches any text."
    )
    units: Units = Field(Units(), description="For files with a wrong or absent unit.")
    sfreq: float | None = Field(None, gt=0, description="Hz, for CSV files with no time column.")


class OwnFiles(SignalDataset, Reading):
    """Keys that say how any of a lab's files becomes features."""

    @property
    def reading_settings(self) -> object:
        return self.model_dump(mode="json", include=set(Reading.model_fields))


class LabDataset(OwnFiles, Stored):
    """Keys of a sample sheet and of a BIDS data set."""

    classes: Texts = Field((), description="The classes, from least workload to most.")
    baseline: Texts = Field((), description="Labels of rest that is never scored.")
    events: dict[Text, Text | None] = Field(
        {}, description="The label that each event begins, or null for one that ends a block."
    )
    event_seconds: float | None = Field(
        None,
        gt=0,
        description="How long an event's label lasts. By default, the event's own "
        "duration or, with none, until the next event of the map.",
    )
    citation: Text = Field("", description="The data's credit, for the report.")

    @property
    def reading_settings(self) -> object:
        """With the rules for labels that are read at extraction. The rest show in the listing."""
        rules = {"events", "event_seconds", "event_column", "thresholds", "ratings_cover"}
        return [
            super().reading_settings,
            self.model_dump(include={*rules, "baseline", "sync_marker"}),
        ]


class Sheet(LabDataset):
    """Recordings listed in a sample sheet."""

    reader: Literal["sheet"]
    sheet: Path = Field(
        Path("samples.csv"), description="The sheet, under `path`. Or let `path` name the sheet."
    )
    thresholds: Annotated[tuple[float, ...], BeforeValidator(listed)] = Field(
        (), description="Labels are ratings, and each of these is the lowest of the next class."
    )
    ratings_cover: Literal["before", "after"] | None = Field(
        None, description="Which side of its onset a timed rating with no duration describes."
    )
    sync_marker: Text | None = Field(
        None, description="An event in both the EEG and the ECG file, which aligns them."
    )

    @model_validator(mode="before")
    @classmethod
    def _split_the_path(cls, values: Any) -> Any:
        if isinstance(values, dict) and isinstance(values.get("path"), str | Path):
            path = Path(values["path"])
            if path.suffix.lower() in SHEET_SUFFIXES and "sheet" not in values:
                return {**values, "path": path.parent, "sheet": path.name}
        return values

    @property
    def rated_classes(self) -> tuple[str, ...]:
        """The classes that the thresholds divide ratings into."""
        return self.classes or _LEVELS.get(len(self.thresholds), ())

    @model_validator(mode="after")
    def _thresholds_divide_the_classes(self) -> Self:
        if any(lower >= upper for lower, upper in pairwise(self.thresholds)):
            raise ValueError("thresholds must rise. Sort them, and give each once.")
        if self.thresholds and len(self.rated_classes) != len(self.thresholds) + 1:
            raise ValueError(
                f"These thresholds make {len(self.thresholds) + 1} classes. Name as many under "
                "`classes`."
            )
        return self


class Bids(LabDataset):
    """A BIDS data set."""

    reader: Literal["bids"]
    labels: dict[Text, Text] = Field(
        {},
        description="The label of each value of the task entity; other tasks are skipped. With "
        "neither this nor `events`, each task is a class.",
    )
    families: dict[Text, Texts] = Field(
        {}, description="The values of the task entity that make up each task family."
    )
    event_column: Text = Field("trial_type", description="The column that `events` looks up.")

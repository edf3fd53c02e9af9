"""Settings of each kind of data set."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from neurocardiac.config.base import Name, Settings, Text, Texts
from neurocardiac.config.features import BandPower, Grid, Hrv, Waveform


class DatasetSettings(Settings):
    """Keys of every data set."""

    reader: str = Field(description="The kind of data set. By default, its name.")
    exclude: Texts = Field(
        (), description='Subjects, sessions or recordings to leave out, as "sub-07/ses-S2".'
    )

    @property
    def groups(self) -> dict[str, object]:
        """Each feature group on offer, with the settings that its values depend on."""
        raise NotImplementedError

    @property
    def reading_settings(self) -> object:
        """Corrections to how its own files are read, which other data sets need not share."""
        return None

    @property
    def warm_up_seconds(self) -> float:
        return 0.0


class SignalDataset(DatasetSettings):
    """Keys of every data set of raw signals."""

    windows: Grid = Field(Grid(), description="The window grid.")
    bandpower: BandPower | None = Field(BandPower(), description="EEG features; null for none.")
    hrv: Hrv | None = Field(Hrv(), description="HRV features; null for none, and no warm-up.")
    waveform: Waveform | None = Field(Waveform(), description="The ECG for the deep models.")

    @property
    def groups(self) -> dict[str, object]:
        offered = {"bandpower": self.bandpower, "hrv": self.hrv, "waveform": self.waveform}
        return {group: [self.windows, own] for group, own in offered.items() if own}

    @property
    def warm_up_seconds(self) -> float:
        return self.hrv.context_seconds if self.hrv else 0.0

    @model_validator(mode="after")
    def _bands_are_resolved(self) -> Self:
        resolution = 2 / self.windows.seconds
        for band, (low, high) in (self.bandpower.bands if self.bandpower else {}).items():
            if high - low < resolution:
                raise ValueError(
                    f"Band {band} is narrower than the {resolution:g} Hz that these windows "
                    "resolve. Widen it, or lengthen windows.seconds."
                )
        return self


class Stored(Settings):
    """Keys of every data set that lies on disk."""

    path: Path = Field(description="Its folder or file, under `data` unless absolute.")


class Eegmat(SignalDataset, Stored):
    """PhysioNet's EEG During Mental Arithmetic Tasks."""

    reader: Literal["eegmat"]
    hrv: Hrv | None = Field(
        Hrv(context_seconds=10), description="HRV features. The task lasts only 60 s."
    )


class CogBci(SignalDataset, Stored):
    """COG-BCI: N-back and MATB at three levels, in three sessions."""

    reader: Literal["cog-bci"]


class SimulatedCohort(SignalDataset):
    """Keys of every simulated cohort."""

    subjects: int = Field(6, ge=1, le=999, description="Number of subjects.")
    sessions: int = Field(2, ge=1, le=9, description="Sessions of each subject.")
    seconds: float = Field(60.0, ge=10, le=36_000, description="Length of each task.")
    effect: float = Field(1.0, ge=0, le=5, description="Size of the workload effect; 0 for none.")
    offsets: float = Field(
        1.0, ge=0, le=5, description="Size of the subject, session and recording offsets."
    )

    @property
    def signal_settings(self) -> dict[str, object]:
        """What one recording's samples depend on, which the cohort's size is not."""
        return self.model_dump(exclude={"subjects", "sessions", *SignalDataset.model_fields})


class Simulated(SimulatedCohort):
    """A simulated cohort in COG-BCI's on-disk form."""

    reader: Literal["simulated"]
    channels: int = Field(16, ge=8, le=63, description="EEG channels, beside one ECG.")
    sfreq: int = Field(250, ge=125, le=2000, description="Sampling rate in Hz.")


class Columns(Settings):
    """Which column of a table holds what. Letter case does not matter."""

    subject: Text = Field("subject", description="The person.")
    label: Text = Field("label", description="The class.")
    session: Text | None = Field(None, description="The visit.")
    task: Text | None = Field(None, description="The task family, which spans all classes.")
    recording: Text | None = Field(
        None, description="The recording. Without it, each session of a task counts as one."
    )
    start: Text | None = Field(None, description="Seconds from the recording's start.")
    index: Text | None = Field(
        None, description="In place of `start`, the window's number. With neither, row order."
    )


class FeatureTable(DatasetSettings, Stored):
    """A ready table of features, as CSV or Parquet, with one row for each window."""

    reader: Literal["table"]
    columns: Columns = Field(Columns(), description="The columns that describe a window.")
    features: Annotated[
        dict[Name, Annotated[Texts, Field(min_length=1)]],
        BeforeValidator(lambda value: value if isinstance(value, dict) else {"features": value}),
    ] = Field(
        min_length=1,
        description="The feature columns; `*` matches any text. Or named groups of them, where "
        "a group called `hrv` may be empty in some rows.",
    )
    where: dict[Text, Texts] = Field({}, description="Keep only rows with these values.")
    classes: Texts = Field((), description="The classes in order. By default, all, sorted.")
    window_seconds: float = Field(gt=0, description="Length of a window.")
    step_seconds: float | None = Field(
        None, gt=0, description="Seconds between rows with no `start`. By default, no overlap."
    )
    context_seconds: float = Field(
        0.0, ge=0, description="How far before its window a row's features read the signal."
    )
    citation: Text = Field("", description="The data's credit, for the report.")

    @model_validator(mode="after")
    def _group_names_are_free(self) -> Self:
        if taken := self.features.keys() & {"waveform", "embedding", "both", "all"}:
            raise ValueError(f'The group name "{min(taken)}" is reserved. Choose another.')
        return self

    @property
    def groups(self) -> dict[str, object]:
        rows = self.model_dump(exclude={"path", "exclude", "features", "classes", "citation"})
        return {group: [rows, columns] for group, columns in self.features.items()}

"""Settings of the window grid and of each feature group."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from neurocardiac.config.base import Name, Settings, Texts


class Grid(Settings):
    """The windows that every model of a data set shares."""

    seconds: float = Field(5.0, ge=1, le=600, description="Length of a window.")
    step: float = Field(
        2.5, ge=0.1, description="Seconds between starts. Scoring skips overlapping windows."
    )


class BandPower(Settings):
    """EEG power by channel and band."""

    passband: tuple[float, float] = Field(
        (0.5, 45.0), description="Edges of the zero-phase FIR filter, in Hz."
    )
    bands: dict[Name, tuple[float, float]] = Field(
        {
            "delta": (0.5, 4.0),
            "theta": (4.0, 8.0),
            "alpha": (8.0, 13.0),
            "beta": (13.0, 30.0),
            "gamma": (30.0, 45.0),
        },
        min_length=1,
        description="Each band's edges in Hz: the lower is inside it and the upper is not.",
    )
    channels: Texts = Field((), description="Use only these EEG channels. By default, all.")
    reference: Annotated[Texts, Field(min_length=1)] = Field(
        ("as-recorded",),
        description="`as-recorded`, `average`, or the channels whose mean is the reference.",
    )
    interpolate: bool = Field(
        False, description="Rebuild each window's poor channels from the others, by splines."
    )
    regress_eog: bool = Field(
        False, description="Remove what the EOG channels explain, fitted within each window."
    )
    noisy_microvolts: float = Field(
        100.0, gt=1, description="A channel whose RMS in the passband is above this is noisy."
    )
    reject_above: float | None = Field(
        None,
        ge=0,
        lt=1,
        description="Reject a window in which more than this share of the channels are flat, "
        "clipped or noisy. By default they are only counted.",
    )

    @property
    def average_reference(self) -> bool:
        return [name.lower() for name in self.reference] == ["average"]

    @property
    def reference_channels(self) -> tuple[str, ...]:
        is_keyword = [name.lower() for name in self.reference] in (["average"], ["as-recorded"])
        return () if is_keyword else self.reference

    @model_validator(mode="after")
    def _bands_lie_in_the_passband(self) -> Self:
        lowest, highest = self.passband
        if not 0.05 <= lowest < highest:
            raise ValueError("passband must be [low, high], with low at least 0.05 Hz.")
        for band, (low, high) in self.bands.items():
            if not lowest <= low < high <= highest:
                raise ValueError(
                    f"Band {band} must be [low, high] within the passband, "
                    f"{lowest:g}-{highest:g} Hz. Change the band or the passband."
                )
        return self


class Hrv(Settings):
    """Heart rate, SDNN and RMSSD over a fixed stretch that ends with each window."""

    context_seconds: float = Field(
        120.0,
        ge=5,
        le=3600,
        description="Length of the stretch. Windows that end sooner than this after a "
        "recording's start are warm-up, which no experiment trains on or scores.",
    )
    min_coverage: float = Field(
        0.5, gt=0, le=1, description="Share of the stretch that good beats must cover."
    )


Lead = Literal["I", "II", "III", "aVR", "aVL", "aVF", "V1", "V2", "V3", "V4", "V5", "V6"]


def _distinct(leads: tuple[Lead, ...]) -> tuple[Lead, ...]:
    if not leads or len(set(leads)) < len(leads):
        raise ValueError("Name one or more leads, each once.")
    return leads


Leads = Annotated[tuple[Lead, ...], AfterValidator(_distinct)]


class Waveform(Settings):
    """The ECG itself, for the deep models: 500 Hz, 0.5-40 Hz, z-scored in each window."""

    leads: Leads = Field(
        ("II",),
        description="The leads that LeadBridge starts from. An ECG channel of unknown placement "
        "stands for a lone lead, and a chest electrode called Vx for the chest lead.",
    )
    chest_reference: Literal["wct", "left-leg", "right-arm", "as-published"] = Field(
        "wct", description="What the chest lead was recorded against, or CogAdapt's eq. 20."
    )

    @model_validator(mode="after")
    def _re_referencing_has_its_leads(self) -> Self:
        if self.chest_reference != "wct" and not {"I", "II"} < set(self.leads):
            raise ValueError("chest_reference needs leads I, II and a chest lead. Remove the key.")
        return self

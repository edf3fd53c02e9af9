"""Settings of the window grid and of each feature group."""

from typing import Self

from pydantic import Field, model_validator

from neurocardiac.config.base import Name, Settings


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

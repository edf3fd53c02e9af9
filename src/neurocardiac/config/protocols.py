"""Settings of each evaluation protocol, and of the calibration that any of them can add."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from neurocardiac.config.base import Name, Settings, Text, short_for

Share = Annotated[float, Field(gt=0, lt=1)]
_DEFAULT_REPEATS = {"other-recordings": 5, "recording-start": 1, "as-published": 50}


class Calibration(Settings):
    """A few labelled windows of the target join the training data."""

    source: Literal["other-recordings", "recording-start", "as-published"] = Field(
        "other-recordings",
        description="Where they come from. `as-published` draws random windows, and leaks.",
    )
    alpha: Share = Field(0.3, description="Their share of the target's windows.")
    curve: tuple[Share, ...] = Field((), description="More values of α, for the curve alone.")
    repeats: int | None = Field(
        None, ge=1, le=1000, description="Draws at each α: by default 5, 1 and 50, by source."
    )


class Rest(Settings):
    """The stretch of rest on which each subject's session is centred."""

    source: Literal["baseline", "first-class"] = Field(
        "baseline",
        description="A rest recording that is not scored. Or, where rest is the first class, the "
        "start of its recording, which makes the score `same-recording`.",
    )
    seconds: float = Field(30.0, gt=0, description="How much of it.")


class ProtocolSettings(Settings):
    """Keys of every protocol."""

    kind: str = Field(description="Which protocol. `protocol: loso` is short for `{kind: loso}`.")

    @property
    def leaks_by_design(self) -> bool:
        """Whether this is a paper's own split, which the audit lets through and marks."""
        return False

    @property
    def title(self) -> str:
        return self.kind

    @property
    def aligned_by(self) -> str:
        return "source"

    @property
    def reads_baselines(self) -> bool:
        return False

    @property
    def has_fixed_folds(self) -> bool:
        """Whether its folds depend on neither the labels nor a draw."""
        return not self.leaks_by_design

    @property
    def draws(self) -> int:
        """How many times its random choices are repeated."""
        return 1

    @property
    def alphas(self) -> tuple[float, ...]:
        """The shares of the target that calibrate, with the headline one first."""
        return (0.0,)


class Transfer(ProtocolSettings):
    """Keys of every protocol that tests one subject at a time."""

    calibration: Annotated[Calibration, short_for("source")] | None = Field(
        None, description="Few-shot calibration. Without it the transfer is zero-shot."
    )
    alignment: Literal["source", "calibration", "unlabelled", "session", "rest"] = Field(
        "source",
        description="What normalises each subject. `source`: only the training data. `calibration` "
        "(the default where there is any) or `unlabelled`: each task is z-scored by those of its "
        "windows. `session` or `rest`: each session is centred on its own mean, or on its rest.",
    )
    rest: Annotated[Rest, short_for("source")] = Field(Rest(), description="For `alignment: rest`.")

    @model_validator(mode="before")
    @classmethod
    def _align_on_calibration(cls, values: Any) -> Any:
        if isinstance(values, dict) and values.get("calibration") is not None:
            return {"alignment": "calibration", **values}
        if isinstance(values, dict) and "rest" in values:
            return {"alignment": "rest", **values}
        return values

    @model_validator(mode="after")
    def _alignment_has_data(self) -> Self:
        if self.alignment == "calibration" and self.calibration is None:
            raise ValueError("alignment: calibration needs a `calibration` section.")
        return self

    @property
    def aligned_by(self) -> str:
        return self.alignment

    @property
    def reads_baselines(self) -> bool:
        return self.alignment == "rest" and self.rest.source == "baseline"

    @property
    def has_fixed_folds(self) -> bool:
        return not self.calibration and (self.alignment != "rest" or self.reads_baselines)

    @property
    def leaks_by_design(self) -> bool:
        return self.calibration is not None and self.calibration.source == "as-published"

    @property
    def title(self) -> str:
        added = self.calibration.source if self.calibration else self.alignment
        return self.kind if added == "source" else f"{self.kind}+{added}"

    @property
    def draws(self) -> int:
        own = self.calibration
        return own.repeats or _DEFAULT_REPEATS[own.source] if own else 1

    @property
    def alphas(self) -> tuple[float, ...]:
        own = self.calibration
        return tuple(dict.fromkeys([own.alpha, *own.curve])) if own else (0.0,)


class Loso(Transfer):
    """Leave one subject out."""

    kind: Literal["loso"]
    as_published: bool = Field(
        False, description="Stop a network's training on the tested subject, as CogAdapt did."
    )

    @property
    def leaks_by_design(self) -> bool:
        return self.as_published or super().leaks_by_design

    @property
    def title(self) -> str:
        return super().title + "+as-published" * self.as_published


class KFold(ProtocolSettings):
    """Folds of whole label blocks over all subjects, purged of overlap."""

    kind: Literal["k-fold"]
    folds: int = Field(10, ge=2, le=100, description="Number of folds.")
    as_published: bool = Field(
        False, description="Deal out single windows and stop on the tested fold. It leaks."
    )

    @property
    def leaks_by_design(self) -> bool:
        return self.as_published

    @property
    def title(self) -> str:
        return self.kind + "+as-published" * self.as_published


class CrossSession(Transfer):
    """Leave out each session of each subject."""

    kind: Literal["cross-session"]
    train_on: Literal["subject", "everyone"] = Field(
        "subject", description="The subject's other sessions, alone or with all other subjects."
    )


class CrossTask(Transfer):
    """Train on one task and test on another."""

    kind: Literal["cross-task"]
    source: Text = Field(description="The task to train on.")
    target: Text = Field(description="The task to test on.")
    train_on: Literal["subject", "others", "everyone"] = Field(
        "subject", description="Whose source task: the tested subject's, the others', or all."
    )


class CrossDataset(Transfer):
    """Train on another data set, on the channels that both have."""

    kind: Literal["cross-dataset"]
    source: Name = Field(description="The data set to train on.")


class RandomWindows(ProtocolSettings):
    """The papers' split: random windows of every recording train, and the rest test. It leaks."""

    kind: Literal["as-published"]
    train_share: Share = Field(0.3, description="Share of the windows that train.")
    repeats: int = Field(50, ge=1, le=1000, description="Number of random splits.")

    @property
    def leaks_by_design(self) -> bool:
        return True

    @property
    def draws(self) -> int:
        return self.repeats


Protocol = Annotated[
    Loso | KFold | CrossSession | CrossTask | CrossDataset | RandomWindows,
    Field(discriminator="kind"),
    short_for("kind"),
]

"""CogAdapt's hyperparameters, tables 4 to 7. Change any of them with `dataclasses.replace`.

This module imports only the standard library, so that reading a config does not load torch.
"""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

Scenario: TypeAlias = Literal["A", "B", "C"]
Baseline: TypeAlias = Literal["light-cnn", "transformer"]
Monitor: TypeAlias = Literal["macro_f1", "auroc"]

WINDOW_SAMPLES = 2500
"""Five seconds at 500 Hz."""

# The values of the `encoder` setting that are not paths.
ECG_FM = "ecg-fm"
UNTRAINED_SMALL = "untrained-small"


def _require(condition: bool, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """AdamW under linear warm-up and cosine decay, stopped early (table 5)."""

    epochs: int
    batch_size: int
    weight_decay: float = 1e-4
    warmup_share: float = 0.1
    patience: int = 10
    """Stop after this many epochs without a better validation score."""
    min_epochs: int = 0
    plateau_patience: int | None = None
    """Multiply the rates by `plateau_factor` after this many epochs without a better score."""
    plateau_factor: float = 0.5
    mixed_precision: bool = True
    """Train in bfloat16 where the processor has it."""

    def __post_init__(self) -> None:
        for name in ("epochs", "batch_size", "patience"):
            _require(getattr(self, name) >= 1, f"{name} must be at least 1")
        _require(0 <= self.warmup_share < 1, "warmup_share must be at least 0 and below 1")


@dataclass(frozen=True, kw_only=True)
class BridgeRecipe(Schedule):
    """LeadBridge's pre-training (table 7).

    The bridge maps each instant on its own, so a batch is 2,048 instants drawn from all records,
    and an epoch is a fixed number of steps. The schedule is then the same at any data size.
    """

    epochs: int = 50
    steps_per_epoch: int = 100
    batch_size: int = 2048
    rate: float = 3e-4
    smooth_l1_beta: float = 0.1
    patience: int = 5
    min_epochs: int = 20
    plateau_patience: int | None = 5
    mixed_precision: bool = False


@dataclass(frozen=True, kw_only=True)
class Augmentation:
    """Table 6. Each of the three is applied to a window with `probability`, independently."""

    probability: float = 0.5
    gain_sd: float = 0.1
    noise_sd: float = 0.02
    max_shift_samples: int = 50


@dataclass(frozen=True, kw_only=True)
class ClassifierRecipe(Schedule):
    """The loss is plain cross-entropy unless `focal_gamma` or `balance_classes` is set."""

    focal_gamma: float = 0.0
    balance_classes: bool = False
    augmentation: Augmentation | None = None
    monitor: Monitor = "macro_f1"


@dataclass(frozen=True, kw_only=True)
class ProFineRecipe(ClassifierRecipe):
    """One scenario of tables 4 and 5."""

    head_rate: float
    bridge_rate: float
    trained_layers: int | None = 0
    """How many of the encoder's top layers train. None trains all, and the front end too."""
    encoder_rates: tuple[float, ...] = ()
    """Bottom tier first. The trained layers are shared out evenly among the tiers."""
    depth_decay: float | None = None
    """Eq. 12 in place of tiers: the top tier's rate, times this for each layer further down."""
    head_width: int = 256
    head_dropout: float = 0.2

    def __post_init__(self) -> None:
        super().__post_init__()
        _require((self.trained_layers or 0) >= 0, "trained_layers must not be negative")
        _require(
            self.trained_layers == 0 or bool(self.encoder_rates),
            "encoder_rates must hold a rate, since encoder layers train",
        )
        _require(
            self.depth_decay is None or 0 < self.depth_decay <= 1,
            "depth_decay must be above 0 and at most 1",
        )


@dataclass(frozen=True, kw_only=True)
class BaselineRecipe(ClassifierRecipe):
    """A network trained from scratch, after the CLARE paper (Bhatti et al. 2024)."""

    architecture: Baseline
    epochs: int = 100
    batch_size: int = 256
    rate: float = 1e-4


PROFINE_LOSO: dict[Scenario, ProFineRecipe] = {
    "A": ProFineRecipe(
        epochs=30,
        batch_size=64,
        head_rate=1e-3,
        bridge_rate=1e-4,
        focal_gamma=2.0,
        balance_classes=True,
        augmentation=Augmentation(),
    ),
    "B": ProFineRecipe(
        epochs=20,
        batch_size=64,
        head_rate=5e-4,
        bridge_rate=1e-4,
        trained_layers=2,
        encoder_rates=(1e-5,),
    ),
    "C": ProFineRecipe(
        epochs=10,
        batch_size=32,
        head_rate=5e-5,
        bridge_rate=1e-5,
        trained_layers=None,
        encoder_rates=(5e-7, 1e-6, 5e-6),
    ),
}

PROFINE_KFOLD: dict[Scenario, ProFineRecipe] = {
    "A": replace(PROFINE_LOSO["A"], monitor="auroc"),
    "B": replace(PROFINE_LOSO["B"], monitor="auroc"),
    "C": replace(
        PROFINE_LOSO["C"],
        monitor="auroc",
        head_rate=1e-4,
        bridge_rate=3e-5,
        encoder_rates=(1e-6, 3e-6, 1e-5),
    ),
}

BASELINES: dict[Baseline, BaselineRecipe] = {
    "light-cnn": BaselineRecipe(architecture="light-cnn", focal_gamma=2.0, balance_classes=True),
    "transformer": BaselineRecipe(architecture="transformer"),
}

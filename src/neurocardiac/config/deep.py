"""Settings of the deep models. A key left unset takes its value from CogAdapt's tables 4 to 6."""

from typing import Annotated, Literal

from pydantic import Field

from neurocardiac.config.models import ModelSettings

Rate = Annotated[float, Field(gt=0, le=1)]


class Deep(ModelSettings):
    """Keys of every network that is trained. Unset ones follow the paper."""

    default_permutations = 0
    permutations_per_job = 1
    stops_early = True
    fixed_features = ("waveform",)

    epochs: int | None = Field(None, ge=1, description="The most epochs.")
    batch_size: int | None = Field(None, ge=2, description="Windows in a step.")
    patience: int | None = Field(None, ge=1, description="Stop after this many with no gain.")
    validation_share: float = Field(
        0.15, gt=0, le=0.5, description="Share of the training subjects that decides when to stop."
    )
    compiled: bool = Field(
        False,
        description="Train through `torch.compile`, which needs a C++ compiler. On a GPU, also use "
        "CUDA graphs and keep the windows there. It has only been tested on a CPU.",
    )


class CogAdapt(Deep):
    """LeadBridge, ECG-FM and a head, fine-tuned by one ProFine scenario."""

    kind: Literal["cogadapt"]
    scenario: Literal["A", "B", "C"] = Field(
        "C", description="How much of the encoder trains: none, the top two layers, or all."
    )
    progressive: bool = Field(
        False,
        description="Start B from A's best weights, and C from B's. The earlier scenarios are "
        "scored too, as `<name>-a` and `<name>-b`.",
    )
    bridge: Literal["pretrained", "kaiming"] = Field(
        "pretrained", description="LeadBridge's start. Pre-training needs a PTB-XL data set."
    )
    rates: Literal["loso", "k-fold"] | None = Field(
        None, description="Which of table 4's two sets of rates. By default, the protocol's."
    )
    head_rate: Rate | None = Field(None, description="Peak learning rate of the head.")
    bridge_rate: Rate | None = Field(None, description="Peak learning rate of LeadBridge.")
    encoder_rates: tuple[Rate, ...] | None = Field(
        None, min_length=1, description="Peak rates of the encoder's tiers, the bottom one first."
    )
    depth_decay: Rate | None = Field(
        None, description="Eq. 12 in place of tiers: each layer's rate over the one above it."
    )

    @property
    def earlier(self) -> "CogAdapt | None":
        """The scenario from whose best weights this one starts."""
        scenario = {"B": "A", "C": "B"}.get(self.scenario) if self.progressive else None
        return self.model_copy(update={"scenario": scenario}) if scenario else None


class Baseline(Deep):
    """ECG-LightCNN or the Transformer, trained from scratch."""

    kind: Literal["light-cnn", "transformer"]
    rate: Rate | None = Field(None, description="Peak learning rate.")

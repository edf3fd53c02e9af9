"""What every model is to the rest of the pipeline."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

from neurocardiac.arrays import Floats, Integers, Mask

if TYPE_CHECKING:
    from neurocardiac.models.logarithm import Logarithm
    from neurocardiac.models.portable import Portable


class Pretrained(NamedTuple):
    """What a network starts from."""

    encoder: str = ""
    bridge: Path | None = None
    earlier: Path | None = None
    """The fold job's folder from the scenario before, in a progressive chain."""


class Allocation(NamedTuple):
    """What a job was given. No result depends on it, beyond a GPU's rounding."""

    threads: int = 1
    gpu_required: bool = False
    scratch: Path | None = None
    """Where unfinished training is saved, and looked for on a retry."""


@dataclass(frozen=True)
class Context:
    """What a model may know before it sees a window."""

    seed: int
    n_classes: int
    features: tuple[str, ...]
    groups: tuple[str, ...] = ()
    """The group of each feature."""
    optional: tuple[int, ...] = ()
    """Columns that may be NaN, all together: the HRV of a fused model."""
    needs_fallback: bool = True
    """False where no window to predict lacks them, which spares fitting a second model."""
    weights_name: str = "weights.npz"
    """The name of this fold's weights among those of its job."""
    pretrained: Pretrained = Pretrained()
    allocation: Allocation = Allocation()


class Classifier(Protocol):
    classes_: Integers

    def fit(self, X: Floats, y: Integers, **extras: Any) -> Any: ...
    def predict_proba(self, X: Floats) -> Floats: ...


@runtime_checkable
class Tabular(Protocol):
    """A fitted classifier of named features."""

    def falls_back(self, X: Floats) -> Mask:
        """Which windows it decodes without the optional columns."""

    def importances(self) -> Floats:
        """(features,) shares that sum to 1."""

    def shap_values(self, X: Floats) -> Floats:
        """(windows, features): each feature's push towards the last class."""

    def portable(self, n_classes: int) -> "Portable": ...


@runtime_checkable
class Network(Protocol):
    """A fitted classifier of waveforms."""

    history: list[dict[str, float]]

    def save_weights(self, path: Path) -> None: ...


class Decoder(NamedTuple):
    """Two steps, so that a protocol's alignment can act between them."""

    classifier: Classifier
    representation: "Logarithm | None" = None
    """Reads no labels."""
    extras: tuple[str, ...] = ()
    """What `fit` takes by keyword: `validation`, or each window's `blocks` and `groups`."""
    many_labellings: bool = False
    """Whether `fit` takes (windows, labellings) labels, and then predicts for each labelling."""

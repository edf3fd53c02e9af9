"""What every model is to the rest of the pipeline."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, Self

from neurocardiac.arrays import Floats, Integers


@dataclass(frozen=True)
class Context:
    """What a model may know before it sees a window."""

    seed: int
    n_classes: int
    features: tuple[str, ...]
    optional: tuple[int, ...] = ()
    """Columns that may be NaN, all together: the HRV of a fused model."""
    needs_fallback: bool = True
    """False where no window to predict lacks them, which spares fitting a second model."""
    threads: int = 1


class Classifier(Protocol):
    classes_: Integers

    def fit(self, X: Floats, y: Integers) -> Any: ...
    def predict_proba(self, X: Floats) -> Floats: ...


class Representation(Protocol):
    def fit(self, X: Floats) -> Self: ...
    def transform(self, X: Floats) -> Floats: ...


class Decoder(NamedTuple):
    """Two steps, so that a protocol's alignment can act between them."""

    classifier: Classifier
    representation: Representation | None = None
    """Reads no labels."""

"""Fitted tabular models as plain arrays: no pickle, and no tie to a scikit-learn release."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from neurocardiac.arrays import Floats, Integers, Mask


def softmax(logits: Floats) -> Floats:
    odds: Floats = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def logarithm(X: Floats, floors: Floats) -> Floats:
    """Of each column, raised to its floor. One whose floor is NaN passes through."""
    logged = ~np.isnan(floors)
    raised = np.maximum(X, np.where(logged, floors, -np.inf), dtype=float)
    return np.asarray(np.log(raised, out=raised, where=logged))


class Linear(NamedTuple):
    reads: Integers
    """The columns that must be finite for it to apply."""
    mean: Floats
    scale: Floats
    limit: Floats
    """Z-scores are clipped to plus and minus this."""
    weights: Floats
    """(features, classes), or (features, labellings, classes)."""
    bias: Floats

    def scores(self, X: Floats) -> Floats:
        scores: Floats = X.take(self.reads, axis=1).astype(float, copy=False)
        scores -= self.mean
        scores /= self.scale
        return scores.clip(-self.limit, self.limit, out=scores)

    def logits(self, X: Floats) -> Floats:
        return np.asarray(np.tensordot(self.scores(X), self.weights, 1) + self.bias)


class Trees(NamedTuple):
    """A forest's nodes in one table. A leaf is its own child."""

    reads: Integers
    mean: Floats
    scale: Floats
    roots: Integers
    feature: Integers
    """Among `reads`."""
    threshold: Floats
    children: Integers
    """(nodes, 2): where values up to the threshold go, and the rest."""
    shares: Floats
    """(nodes, classes)."""

    def logits(self, X: Floats) -> Floats:
        # In the input's precision, as in training: values may lie exactly on a threshold.
        scores = (X[:, self.reads] - self.mean.astype(X.dtype)) / self.scale.astype(X.dtype)
        rows, nodes = np.arange(len(X))[:, None], np.tile(self.roots, (len(X), 1))
        while True:
            above = scores[rows, self.feature[nodes]] > self.threshold[nodes]
            nodes, before = self.children[nodes, above.astype(int)], nodes
            if np.array_equal(nodes, before):
                with np.errstate(divide="ignore"):
                    return np.asarray(np.log(self.shares[nodes].mean(axis=1)))


_KINDS: dict[str, Any] = {"linear": Linear, "trees": Trees}


@dataclass(frozen=True)
class Portable:
    parts: tuple[Linear | Trees, ...]
    additive: bool
    """Whether the evidence of all parts that apply is summed. If not, the first decides."""

    def predict_proba(self, X: Floats) -> Floats:
        """(windows, classes); NaN where no part applies."""
        logits = np.zeros((len(X), *self._output_shape))
        decided = np.zeros(len(X), bool)
        for part in self.parts:
            rows: Mask = np.isfinite(X[:, part.reads]).all(axis=1) & (self.additive | ~decided)
            logits[rows] += part.logits(X[rows])
            decided |= rows
        logits[~decided] = np.nan
        return softmax(logits)

    @property
    def _output_shape(self) -> tuple[int, ...]:
        part = self.parts[0]
        return part.bias.shape if isinstance(part, Linear) else part.shares.shape[1:]

    def to_arrays(self) -> dict[str, Any]:
        return {"additive": self.additive} | {
            f"{number}/{type(part).__name__.lower()}/{name}": array
            for number, part in enumerate(self.parts)
            for name, array in part._asdict().items()
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        fields: dict[tuple[int, str], dict[str, Any]] = {}
        for key in (key for key in arrays if "/" in key):
            number, kind, name = key.split("/")
            fields.setdefault((int(number), kind), {})[name] = arrays[key]
        parts = tuple(_KINDS[kind](**fields[number, kind]) for number, kind in sorted(fields))
        return cls(parts, bool(arrays["additive"]))

"""The Neuro-Cardiac Engine's classifier: z-score, ANOVA selection, random forest."""

import warnings
from importlib import import_module

import numpy as np
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from neurocardiac.arrays import Floats, Integers
from neurocardiac.config.models import Forest
from neurocardiac.models.fallback import WithFallback
from neurocardiac.models.interface import Context, Decoder

_BACKENDS = {"intelex": "sklearnex.ensemble", "scikit-learn": "sklearn.ensemble"}
_BINS = 64
"""intelex splits a feature only between this many quantiles. Its default, 256, is slower."""


def build(settings: Forest, context: Context) -> Decoder:
    # scikit-learn gets no threads: they add up votes in any order, which moves the last digit.
    faster = {"max_bins": _BINS, "n_jobs": context.allocation.threads}
    forest = import_module(_BACKENDS[settings.backend]).RandomForestClassifier(
        n_estimators=settings.trees,
        criterion="gini",
        max_features="sqrt",
        random_state=context.seed,
        **(faster if settings.backend == "intelex" else {}),
    )
    pipeline = make_pipeline(
        StandardScaler(copy=False), _TopByAnova(_anova, k=settings.top_features), forest
    )
    return Decoder(WithFallback(pipeline, context.optional, context.needs_fallback))


class _TopByAnova(SelectKBest):  # type: ignore[misc]
    """Keeps every feature, without complaint, where there are fewer than `k`."""

    def _check_params(self, X: Floats, y: Integers) -> None:
        pass


def _anova(X: Floats, y: Integers) -> Floats:
    """F by feature. A flat channel has none, and ranks last."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        scores: Floats = f_classif(X, y)[0]
    return scores

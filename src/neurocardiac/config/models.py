"""Settings of each model."""

import platform
from importlib.util import find_spec
from typing import ClassVar, Literal

from pydantic import Field

from neurocardiac.config.base import Settings, Texts


class ModelSettings(Settings):
    """Keys of every model."""

    default_permutations: ClassVar[int]
    permutations_per_job: ClassVar[int]
    stops_early: ClassVar[bool] = False
    fixed_features: ClassVar[tuple[str, ...]] = ()

    kind: str = Field(description="Which model. `model: forest` is short for `{kind: forest}`.")
    features: Texts = Field(
        (), description="The feature groups that it reads. By default, band power and HRV."
    )


def _fastest_backend() -> Literal["intelex", "scikit-learn"]:
    installed = platform.machine() == "x86_64" and find_spec("sklearnex")
    return "intelex" if installed else "scikit-learn"


class Forest(ModelSettings):
    """The Neuro-Cardiac Engine: z-score, ANOVA selection, random forest."""

    default_permutations = 99
    permutations_per_job = 10

    kind: Literal["forest"]
    trees: int = Field(100, ge=1, le=10_000, description="Number of trees.")
    top_features: int = Field(300, ge=1, description="Features kept, by ANOVA F.")
    backend: Literal["intelex", "scikit-learn"] = Field(
        default_factory=_fastest_backend,
        description="Whose forest: `intelex` where it is installed. The two grow other trees.",
    )


class Logistic(ModelSettings):
    """Class-balanced logistic regression on z-scored features."""

    default_permutations = 999
    permutations_per_job = 200

    kind: Literal["logistic"]
    c: float = Field(1.0, gt=0, description="Inverse strength of the L2 penalty.")
    log: bool = Field(
        True, description="Take the logarithm of features that are never negative in training."
    )


class Probe(Logistic):
    """Logistic regression on frozen ECG-FM embeddings, which all folds share."""

    default_permutations = 99
    permutations_per_job = 20
    fixed_features = ("embedding",)

    kind: Literal["probe"]  # type: ignore[assignment]
    c: float = Field(0.01, gt=0, description="Inverse strength of the L2 penalty.")
    log: bool = Field(False, description="Embeddings are not powers, so they stay as they are.")


class Recommended(ModelSettings):
    """Ridge regression on log features, with its penalty chosen inside each fold."""

    default_permutations = 999
    permutations_per_job = 1000

    kind: Literal["recommended"]
    history_seconds: float = Field(
        30.0,
        ge=0,
        le=600,
        description="Average each group over as many earlier windows as keeps the raw signal "
        "that it reads within this span. 0 for no smoothing.",
    )

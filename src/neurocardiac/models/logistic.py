"""Class-balanced logistic regression: the plain baseline that any decoder should beat."""

from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from neurocardiac.config.models import Logistic
from neurocardiac.models.fallback import WithFallback
from neurocardiac.models.interface import Context, Decoder
from neurocardiac.models.logarithm import Logarithm


def build(settings: Logistic, context: Context) -> Decoder:
    regression = LogisticRegression(C=settings.c, class_weight="balanced", max_iter=5000)
    pipeline = make_pipeline(StandardScaler(copy=False), regression)
    return Decoder(
        WithFallback(pipeline, context.optional, context.needs_fallback),
        Logarithm() if settings.log else None,
    )

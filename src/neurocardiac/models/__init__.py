"""Decoders behind one interface. They know no protocol.

A model is a module with `build(settings, context)`, which returns a fresh `Decoder`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from neurocardiac.config.models import ModelSettings
    from neurocardiac.models.interface import Context, Decoder

MODELS = {
    "recommended": "recommended",
    "forest": "forest",
    "logistic": "logistic",
    "probe": "logistic",
    "cogadapt": "networks",
    "light-cnn": "networks",
    "transformer": "networks",
}


def build_decoder(settings: "ModelSettings", context: "Context") -> "Decoder":
    decoder: Decoder = import_module(f"{__name__}.{MODELS[settings.kind]}").build(settings, context)
    return decoder

"""A bundle's weights as functions. Only a model that needs torch imports it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from neurocardiac.arrays import Floats
from neurocardiac.config.deep import Baseline, CogAdapt
from neurocardiac.deploy.bundle import BRIDGE, WEIGHTS, Manifest
from neurocardiac.errors import InputError
from neurocardiac.models.interface import Context, Pretrained
from neurocardiac.models.portable import Portable, logarithm


class Weights:
    predict_proba: Callable[[Floats], Floats]
    embed: Callable[[Floats], Floats]

    def __init__(self, folder: Path, manifest: Manifest, encoder: str | None) -> None:
        self._floors: Floats | None = None
        encoder = encoder or manifest.encoder
        if manifest.encoder:
            self._load_encoder(folder, manifest, encoder)
        if isinstance(manifest.model, CogAdapt | Baseline):
            from neurocardiac.models.networks import NetworkClassifier

            context = Context(
                0, len(manifest.classes), manifest.features, pretrained=Pretrained(encoder)
            )
            network = NetworkClassifier(manifest.model, context)
            network.load_weights(folder / WEIGHTS)
            self.predict_proba = network.predict_proba
        else:
            with np.load(folder / WEIGHTS, allow_pickle=False) as arrays:
                self.predict_proba = Portable.from_arrays(arrays).predict_proba
                self._floors = arrays.get("floors")

    def represent(self, values: Floats) -> Floats:
        return values if self._floors is None else logarithm(values, self._floors)

    def _load_encoder(self, folder: Path, manifest: Manifest, setting: str) -> None:
        from neurocardiac.models.deep.bridge import LeadBridge
        from neurocardiac.models.deep.embeddings import embed_windows
        from neurocardiac.models.deep.weights import digest
        from neurocardiac.models.networks import shared_encoder

        encoder = shared_encoder(setting)
        if digest(encoder.state_dict()) != manifest.encoder_digest:
            raise InputError(
                f"{setting} is not the encoder that {folder} was trained with. Give that one's "
                "path with `--encoder`."
            )
        if "embedding" in manifest.groups:
            self.embed = partial(
                embed_windows, bridge=LeadBridge.load(folder / BRIDGE), encoder=encoder
            )

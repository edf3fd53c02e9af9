"""The job that trains an experiment's model on all subjects, and saves it for deployment."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from neurocardiac.atomic import written_whole
from neurocardiac.config.datasets import SignalDataset
from neurocardiac.config.experiments import Experiment
from neurocardiac.config.lab import OwnFiles
from neurocardiac.config.protocols import Transfer
from neurocardiac.deploy.bundle import BRIDGE, WEIGHTS, Manifest
from neurocardiac.evaluation.fitting import Fitter
from neurocardiac.models.interface import Allocation, Decoder, Network, Pretrained, Tabular
from neurocardiac.protocols.folds import fold_of_everyone
from neurocardiac.windows.index import read_index
from neurocardiac.windows.selection import Features, select_windows
from neurocardiac.windows.source import Source

_RATE_OVER_PASSBAND = 2.5
"""Below this, an amplifier's own filter already cuts into the top band."""


def fit_model(
    experiment: Experiment,
    sources: Sequence[Source],
    pretrained: Pretrained,
    settings: SignalDataset,
    output: Path,
    allocation: Allocation,
) -> None:
    windows, features = select_windows(experiment, sources)
    fitter = Fitter(experiment, features, pretrained, allocation)
    decoder = fitter.fit(fold_of_everyone(experiment, windows), windows).decoder
    protocol = experiment.protocol
    manifest = Manifest(
        model=experiment.model.model_dump(),
        classes=windows.classes,
        features=features.names,
        groups=features.groups,
        required=features.required,
        history=dict(features.history),
        warm_up=features.warm_up,
        alignment=protocol.aligned_by,
        rest_seconds=protocol.rest.seconds if isinstance(protocol, Transfer) else 0.0,
        **_inputs(settings, sources[-1], features),
        **(_encoder(pretrained.encoder) if experiment.uses_encoder else {}),
    )
    with written_whole(output) as draft:
        draft.mkdir()
        _save_weights(decoder, len(windows.classes), draft / WEIGHTS)
        if "embedding" in features.groups and pretrained.bridge:
            shutil.copyfile(pretrained.bridge, draft / BRIDGE)
        manifest.write(draft)


def _save_weights(decoder: Decoder, n_classes: int, path: Path) -> None:
    if isinstance(decoder.classifier, Network):
        decoder.classifier.save_weights(path)
        return
    assert isinstance(decoder.classifier, Tabular)
    arrays = decoder.classifier.portable(n_classes).to_arrays()
    if decoder.representation is not None:
        arrays["floors"] = decoder.representation.floors_
    np.savez_compressed(path, allow_pickle=False, **arrays)


def _inputs(settings: SignalDataset, source: Source, features: Features) -> dict[str, Any]:
    """What a new recording must be like, and how it is to be processed."""
    keys = settings.model_dump(include=OwnFiles.model_fields.keys() - {"exclude"})
    keys["reader"] = "file"
    channels, lowest_sfreq = (), 0.0
    if settings.bandpower and "bandpower" in features.groups:
        recordings = read_index(source.indexes["bandpower"], with_values=False).recordings.values()
        with_eeg = [own for own in recordings if own["channels"]]
        caps = {frozenset(own["channels"]) for own in with_eeg}
        channels = tuple(sorted(frozenset.intersection(*caps)))
        enough = _RATE_OVER_PASSBAND * settings.bandpower.passband[1]
        lowest_sfreq = min(enough, *(own["sfreq"] for own in with_eeg))
        if len(caps) == 1:  # Extra electrodes must not join an average or an interpolation.
            keys["bandpower"]["channels"] = channels
    return {"preprocessing": keys, "channels": channels, "lowest_sfreq": lowest_sfreq}


def _encoder(setting: str) -> dict[str, str]:
    from neurocardiac.models.deep.encoder_source import resolve_encoder
    from neurocardiac.models.deep.weights import digest

    place = str(Path(setting).resolve()) if Path(setting).is_file() else setting
    return {"encoder": place, "encoder_digest": digest(resolve_encoder(setting).state_dict())}

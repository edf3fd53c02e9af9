"""A training step or a pass of each network, at full size on the CPU."""

from dataclasses import replace
from functools import partial

from harness import Contest, case

from neurocardiac.models.deep.recipes import BASELINES, PROFINE_LOSO, BridgeRecipe

BATCHES = {"1 window": 1, "10 windows": 10}


def warmed(*contestants):
    """The first call allocates the optimiser's state."""
    for contestant in contestants:
        contestant()
    return Contest(*contestants)


def best_precision():
    """The peers get bfloat16 wherever we do."""
    from neurocardiac.models.deep.runtime import CPU, has_bfloat16

    return "bfloat16" if has_bfloat16(CPU) else "float32"


def profine_step(scenario, size, folder, seed):
    import training

    from neurocardiac.models.deep.encoder import Encoder, EncoderShape
    from neurocardiac.models.deep.runtime import CPU, Runtime

    recipe = replace(PROFINE_LOSO[scenario], batch_size=size, epochs=1000)
    encoder, data = Encoder(EncoderShape()), training.noise_windows(16 * size, seed)
    ours = training.our_step(recipe, encoder, Runtime(), data)
    return warmed(ours, training.peer_step(recipe, encoder, CPU, data, best_precision()))


for scenario in PROFINE_LOSO:
    case(f"ECG-FM step, scenario {scenario}", "Python", "transformers", BATCHES)(
        partial(profine_step, scenario)
    )


@case("ECG-FM embeddings, for the probe", "Python", "transformers", BATCHES)
def embeddings(size, folder, seed):
    import torch
    import training

    from neurocardiac.models.deep.bridge import LeadBridge
    from neurocardiac.models.deep.embeddings import embed_windows
    from neurocardiac.models.deep.encoder import Encoder, EncoderShape

    bridge, encoder = LeadBridge(training.LEADS), Encoder(EncoderShape())
    theirs, (windows, _) = training.PeerEncoder(encoder, ()), training.noise_windows(size, seed)
    return warmed(
        partial(embed_windows, windows, bridge, encoder),
        torch.no_grad()(lambda: theirs.eval().embed(bridge(torch.from_numpy(windows)))),
    )


def baseline_step(architecture, size, folder, seed):
    from copy import deepcopy

    import training

    from neurocardiac.models.deep.classifier import baseline_classifier
    from neurocardiac.models.deep.runtime import CPU

    recipe = replace(BASELINES[architecture], batch_size=size, epochs=1000)
    data = training.noise_windows(2 * size, seed)
    ours = baseline_classifier(recipe, training.LEADS, 2, seed=seed)
    peer = training.plain_step(deepcopy(ours.network), recipe, CPU, data, best_precision())
    return warmed(ours.trainer(data, data).step, peer)


for architecture in BASELINES:
    case(
        f"Step of {architecture}",
        "Python",
        "a plain torch loop",
        {"25 windows": 25, "250 windows": 250},
    )(partial(baseline_step, architecture))


@case("LeadBridge, 5 epochs", "Python", "", {"200 records": 200, "2,000 records": 2000})
def lead_bridge(records, folder, seed):
    import numpy as np

    from neurocardiac.models.deep.bridge_pretraining import pretrain_bridge
    from neurocardiac.models.deep.runtime import Runtime

    volts = 1e-4 * np.random.default_rng(seed).standard_normal((records, 12, 5000), np.float32)
    train, validation = np.split(volts, [records * 9 // 10])
    settings = {"units": "z-score", "seed": seed, "runtime": Runtime(report=len)}
    recipe = BridgeRecipe(epochs=5)
    return Contest(
        partial(pretrain_bridge, train, validation, ("I", "II", "V1"), recipe, **settings), rounds=2
    )

"""Check training on this machine's device, then time it beside transformers' Wav2Vec2Model.

    PYTHONPATH=src python benchmarks/training.py [--gpu]

Needs only torch, NumPy and transformers. Both sides train one full-size network from the same
random weights, with the same bridge, head, loss, augmentation and frozen parameters.
"""

import argparse
import re
import statistics
import time
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from signal import SIGTERM, raise_signal
from tempfile import TemporaryDirectory

import numpy as np
import torch
from torch import nn

from neurocardiac.models.deep.augmentation import augment
from neurocardiac.models.deep.classifier import cogadapt_classifier
from neurocardiac.models.deep.encoder import N_LEADS, Encoder, EncoderShape
from neurocardiac.models.deep.encoder_source import untrained_small
from neurocardiac.models.deep.interruption import TrainingInterrupted
from neurocardiac.models.deep.objectives import focal_loss
from neurocardiac.models.deep.recipes import PROFINE_LOSO, WINDOW_SAMPLES
from neurocardiac.models.deep.runtime import CPU, Runtime, choose_device, has_bfloat16

LEADS = ("I", "II", "V1")

PEER_NAMES = (
    (r"front_end\.convolutions\.(\d+)", r"feature_extractor.conv_layers.\1.conv"),
    (r"front_end\.time_norm", "feature_extractor.conv_layers.0.layer_norm"),
    (r"front_end\.feature_norm", "feature_projection.layer_norm"),
    (r"front_end\.projection", "feature_projection.projection"),
    (r"position\.gain", "position.parametrizations.weight.original0"),
    (r"position\.direction", "position.parametrizations.weight.original1"),
    (r"front_end\.position", "encoder.pos_conv_embed.conv"),
    (r"front_end\.output_norm", "encoder.layer_norm"),
    (r"^layers", "encoder.layers"),
    (r"query_key_value", "attention.{}_proj"),
    (r"attention_output", "attention.out_proj"),
    (r"attention_norm", "layer_norm"),
    (r"expand", "feed_forward.intermediate_dense"),
    (r"contract", "feed_forward.output_dense"),
    (r"output_norm", "final_layer_norm"),
)


class PeerEncoder(nn.Module):
    """An eager Wav2Vec2Model, with its default fused attention, that computes what `ours` does."""

    def __init__(self, ours, trained_names):
        super().__init__()
        from transformers import Wav2Vec2Config, Wav2Vec2Model

        channels, kernels, strides = zip(*ours.shape.convolutions, strict=True)
        config = Wav2Vec2Config(  # its default Transformer has ECG-FM's size
            conv_dim=channels,
            conv_kernel=kernels,
            conv_stride=strides,
            hidden_dropout=0.0,
            activation_dropout=0.0,
            attention_dropout=0.0,
            layerdrop=0.0,
            mask_time_prob=0.0,
        )
        self.model = Wav2Vec2Model(config)
        convolutions = self.model.feature_extractor.conv_layers
        convolutions[0].conv = nn.Conv1d(N_LEADS, channels[0], kernels[0], strides[0], bias=False)
        self.model.feature_extractor.forward = nn.Sequential(*convolutions).forward

        theirs = dict(self.model.named_parameters())
        for name, values in ours.state_dict().items():
            trained = f"encoder.{name}" in trained_names
            for pattern, replacement in PEER_NAMES:
                name = re.sub(pattern, replacement, name)
            parts = "qkv" if "{}" in name else [""]
            for part, chunk in zip(parts, values.chunk(len(parts)), strict=True):
                parameter = theirs[name.format(part)].requires_grad_(trained)
                parameter.data.copy_(chunk.view_as(parameter))

    def embed(self, ecg):
        return self.model(ecg).last_hidden_state.mean(dim=1)


def noise_windows(n_windows, seed=0):
    """Noise, which in class 1 is spiky."""
    labels = np.arange(n_windows) % 2
    noise = np.random.default_rng(seed).normal(size=(n_windows, len(LEADS), WINDOW_SAMPLES))
    windows = noise ** (1 + 6 * labels[:, None, None])
    return (windows / windows.std(axis=-1, keepdims=True)).astype(np.float32), labels


def build(recipe, encoder, runtime):
    return cogadapt_classifier(
        recipe, LEADS, 2, encoder=encoder, bridge=None, seed=0, runtime=runtime
    )


def check_training(runtime):
    """Under `runtime`, a run survives SIGTERM and learns, and its weights agree on the CPU."""
    recipe = replace(PROFINE_LOSO["C"], epochs=4, batch_size=8, head_rate=3e-3)
    windows, labels = noise_windows(80)
    train, validation, test = windows[:48], windows[48:64], windows[64:]

    def fit(path, report):
        classifier = build(
            recipe, untrained_small(), replace(runtime, resume_path=path, report=report)
        )
        return classifier.fit(train, labels[:48], validation=(validation, labels[48:64]))

    with TemporaryDirectory() as folder:
        state, weights, lines = Path(folder, "state"), Path(folder, "weights"), []
        try:
            fit(state, lambda _: raise_signal(SIGTERM))
        except TrainingInterrupted:
            fitted = fit(state, lines.append)
        assert lines[0].startswith("resuming"), lines
        fitted.save_weights(weights)
        on_cpu = build(recipe, untrained_small(), Runtime()).load_weights(weights)
    probabilities = fitted.predict_proba(test)
    assert np.mean(probabilities.argmax(axis=1) == labels[64:]) > 0.8
    np.testing.assert_allclose(probabilities, on_cpu.predict_proba(test), atol=1e-2)


def our_step(recipe, encoder, runtime, data):
    return build(recipe, encoder, runtime).trainer(data, data).step


def peer_step(recipe, encoder, device, data, precision):
    ours = build(recipe, encoder, Runtime())
    network = deepcopy(ours.network)
    network.encoder = PeerEncoder(encoder, ours.rates)
    with torch.no_grad():
        sample = torch.from_numpy(data[0][:1])
        torch.testing.assert_close(
            network.eval()(sample), ours.network.eval()(sample), atol=1e-4, rtol=0
        )
    return plain_step(network, recipe, device, data, precision)


def plain_step(network, recipe, device, data, precision):
    """One step of the loop that a user of torch would write."""
    network.to(device).train()
    optimiser = torch.optim.AdamW([p for p in network.parameters() if p.requires_grad], lr=1e-5)
    class_weights = torch.ones(2, device=device)

    def step():
        windows, labels = (torch.from_numpy(v[: recipe.batch_size]).to(device) for v in data)
        if recipe.augmentation:
            windows = augment(windows, recipe.augmentation)
        with torch.autocast(device.type, torch.bfloat16, enabled=precision == "bfloat16"):
            loss = focal_loss(network(windows), labels, class_weights, recipe.focal_gamma)
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()

    return step


def seconds_per_step(steps, device, n_rounds):
    """The median of each contender. They take turns, so that other load falls on all alike."""
    on_cpu = device == CPU
    n_together = 1 if on_cpu else 10  # a GPU must be free to run ahead of Python
    seconds = {name: [] for name in steps}
    for _ in range(1 + n_rounds):
        for name, step in steps.items():
            start = time.perf_counter()
            for _ in range(n_together):
                step()
            if not on_cpu:
                torch.cuda.synchronize()
            seconds[name].append((time.perf_counter() - start) / n_together)
    return {name: statistics.median(times[1:]) for name, times in seconds.items()}  # after warm-up


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--gpu", action="store_true", help="fail unless a GPU works")
    parser.add_argument("--compiled", action="store_true", help="on a CPU too; a GPU always is")
    parser.add_argument("--checks-only", action="store_true")
    parser.add_argument("--batch-size", type=int, help="default: the paper's on a GPU, 8 on a CPU")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    device = choose_device(options.gpu)
    on_cpu = device == CPU
    hardware = f"{torch.get_num_threads()} CPU threads" if on_cpu else torch.cuda.get_device_name()
    print(f"torch {torch.__version__}, {hardware}, native bfloat16: {has_bfloat16(device)}")
    runtimes = {"neurocardiac": Runtime(device=device)}
    if options.compiled or not on_cpu:
        runtimes["neurocardiac, compiled"] = Runtime(device=device, compiled=True)
    for name, runtime in runtimes.items():
        check_training(runtime)
        print(f"{name}: checks passed", flush=True)
    if options.checks_only:
        return

    precisions = ["float32", "bfloat16"] if has_bfloat16(device) else ["float32"]
    encoder = Encoder(EncoderShape())
    print(f"{'scenario':9}{'batch':6}{'trainer':24}{'windows/s':>10}  speed-up over {precisions}")
    for scenario, recipe in PROFINE_LOSO.items():
        size = options.batch_size or (8 if on_cpu else recipe.batch_size)
        recipe, data = replace(recipe, batch_size=size, epochs=1000), noise_windows(16 * size)
        peers = {
            f"transformers, {p}": peer_step(recipe, encoder, device, data, p) for p in precisions
        }
        ours = {name: our_step(recipe, encoder, r, data) for name, r in runtimes.items()}
        seconds = seconds_per_step(peers | ours, device, options.rounds)
        for name, own in seconds.items():
            ratios = "  ".join(f"{seconds[peer] / own:.2f}x" for peer in peers)
            print(f"{scenario:9}{size:<6}{name:24}{size / own:10.2f}  {ratios}", flush=True)
        torch.compiler.reset()


if __name__ == "__main__":
    main()

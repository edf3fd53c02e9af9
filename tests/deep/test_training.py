import math
import os
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from deep.small_runs import QUIET, TRAIN, VALIDATION, classifier, fitted
from torch import nn

from neurocardiac.errors import InputError
from neurocardiac.models.deep import training
from neurocardiac.models.deep.optimiser import build_adamw
from neurocardiac.models.deep.recipes import Schedule
from neurocardiac.models.deep.runtime import choose_device
from neurocardiac.models.deep.training import Trainer

ROOT = Path(__file__).parents[2]


def python(*arguments):
    environment = os.environ | {"PYTHONPATH": str(ROOT / "tests")}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


class Slope:
    """One weight on a constant slope, which Adam descends by exactly the rate at each step."""

    monitor = "score"

    def __init__(self, validations, steps_per_epoch=1):
        self.network = nn.ParameterDict({"position": torch.zeros(1)})
        self.rates = {"position": 1.0}
        self.data = {}
        self.steps_per_epoch = steps_per_epoch
        self.validations = iter(validations)
        self.positions = []

    def start_epoch(self):
        pass

    def loss(self, step):
        self.positions.append(self.network["position"].item())
        return -self.network["position"].sum()

    def validate(self):
        score, loss = next(self.validations)
        return {"score": score, "loss": loss}


def run(task, **schedule):
    return Trainer(task, Schedule(batch_size=1, **schedule), 0, QUIET).run()


def test_the_rate_warms_up_and_then_follows_a_cosine():
    task = Slope([(0, 0)], steps_per_epoch=40)
    run(task, epochs=1)
    expected = [0.25, 0.5, 0.75, 1, *(1 + np.cos(np.pi * np.arange(35) / 36)) / 2]
    np.testing.assert_allclose(np.diff(task.positions), expected, atol=1e-4)


def test_a_plateau_halves_the_rate_and_the_minimum_of_epochs_holds():
    task = Slope([(0, 0)] * 6)
    run(task, epochs=10**6, warmup_share=0, patience=2, min_epochs=6, plateau_patience=2)
    np.testing.assert_allclose(np.diff(task.positions), [1, 1, 1, 0.5, 0.5], atol=1e-4)


@pytest.mark.parametrize(
    "validations",
    [
        [(0.5, 1), (0.8, 2), (0.7, 0), (0.6, 0)],
        [(0.5, 2), (0.5, 1), (0.5, 3), (0.5, 1)],
        [(math.nan, 2), (math.nan, 1), (math.nan, 3), (math.nan, 4)],
    ],
    ids=["by score", "ties by loss", "undefined score"],
)
def test_early_stopping_keeps_the_best_epoch(validations):
    task = Slope(validations)
    history = run(task, epochs=9, patience=2)
    assert [epoch["kept"] for epoch in history] == [False, True, False, False]
    assert task.network["position"].item() == task.positions[2]


def test_divergence_is_an_error():
    with pytest.raises(InputError, match="diverged in epoch 2"):
        run(Slope([(0, 1), (0, math.nan)]), epochs=3)


def test_biases_and_norms_do_not_decay():
    network = nn.Sequential(nn.Linear(2, 2), nn.LayerNorm(2))
    before = {name: p.detach().clone() for name, p in network.named_parameters()}
    optimiser = build_adamw(network, dict.fromkeys(before, 0.1), weight_decay=0.5, fused=True)
    for parameter in network.parameters():
        parameter.grad = torch.zeros_like(parameter)
    optimiser.step()
    torch.testing.assert_close(
        network.state_dict(), before | {"0.weight": before["0.weight"] * 0.95}
    )


SIGNALLED_FOLD = """
import os, sys
from dataclasses import replace
from pathlib import Path
import torch
from deep.small_runs import QUIET, TRAIN, VALIDATION, classifier

path, signal_number, period, threads = sys.argv[1:]
torch.set_num_threads(int(threads))
runtime = replace(QUIET, resume_path=Path(path), save_every_seconds=float(period))
model = classifier("A", epochs=3, batch_size=3, runtime=runtime)
steps = []

def signal_in_the_fifth_step(network, _):
    steps.append(network.training)
    if sum(steps) == 5:
        os.kill(os.getpid(), int(signal_number))

model.network.register_forward_pre_hook(signal_in_the_fifth_step)
model.fit(*TRAIN, validation=VALIDATION)
"""


@pytest.mark.parametrize(
    ("sent", "period", "status", "steps_kept"),
    [(signal.SIGTERM, math.inf, 1, 2), (signal.SIGKILL, 0, -signal.SIGKILL, 1)],
    ids=["SIGTERM", "SIGKILL"],
)
def test_a_killed_fold_resumes_to_the_same_result(tmp_path, sent, period, status, steps_kept):
    path, lines = tmp_path / "state", []
    killed = python("-c", SIGNALLED_FOLD, path, int(sent), period, torch.get_num_threads())
    assert killed.returncode == status, killed.stderr

    runtime = replace(QUIET, resume_path=path, report=lines.append)
    resumed = fitted("A", epochs=3, batch_size=3, runtime=runtime)
    unbroken = fitted("A", epochs=3, batch_size=3)
    assert lines[0] == f"resuming at epoch 2, step {steps_kept}/3"
    assert resumed.history == unbroken.history
    np.testing.assert_array_equal(resumed.predict_proba(TRAIN[0]), unbroken.predict_proba(TRAIN[0]))
    assert not path.exists()
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


@pytest.mark.parametrize("change", ["labels", "recipe", "damage"])
def test_a_saved_run_that_is_not_this_one_is_ignored(tmp_path, change):
    path, lines = tmp_path / "state", []
    stopping = replace(
        QUIET, resume_path=path, report=lambda _: signal.raise_signal(signal.SIGTERM)
    )
    with pytest.raises(SystemExit, match="Run it again"):
        fitted("A", runtime=stopping)
    if change == "damage":
        path.write_bytes(path.read_bytes()[:1000])
    runtime = replace(stopping, report=lines.append)
    model = classifier("A", runtime=runtime, focal_gamma=1.0 if change == "recipe" else 2.0)
    model.fit(TRAIN[0], 1 - TRAIN[1] if change == "labels" else TRAIN[1], validation=VALIDATION)
    assert lines[0].endswith("starting afresh")
    assert lines[1].startswith("epoch 1/1")


def test_mixed_precision_stays_close_to_float32(monkeypatch):
    monkeypatch.setattr(training, "has_bfloat16", lambda _: True)  # emulated, if need be
    windows, labels = (values[:2] for values in TRAIN)
    mixed, exact = (
        classifier("C", mixed_precision=setting)
        .fit(windows, labels, validation=VALIDATION)
        .history[0]["train_loss"]
        for setting in (True, False)
    )
    assert 0 < abs(mixed - exact) < 0.02


@pytest.mark.skipif(torch.cuda.is_available(), reason="a GPU is present")
def test_a_missing_gpu_is_an_error_only_if_one_was_asked_for():
    assert choose_device(gpu_requested=False).type == "cpu"
    with pytest.raises(InputError, match="asked for a GPU"):
        choose_device(gpu_requested=True)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
def test_training_on_a_gpu():
    checks = python(ROOT / "benchmarks" / "training.py", "--gpu", "--checks-only")
    assert checks.returncode == 0, checks.stderr


def test_imports_stay_light():
    imports = python(
        "-c",
        "import sys\n"
        "from neurocardiac.models.deep import recipes\n"
        "assert not {'numpy', 'torch'} & set(sys.modules)\n"
        "from neurocardiac.models.deep import bridge_pretraining, classifier, encoder_source\n"
        "assert not {'scipy', 'sklearn', 'pandas', 'huggingface_hub'} & set(sys.modules)\n"
        "from neurocardiac.datasets import ptb_xl\n"
        "assert not {'scipy', 'pandas', 'wfdb'} & set(sys.modules)",
    )
    assert imports.returncode == 0, imports.stderr

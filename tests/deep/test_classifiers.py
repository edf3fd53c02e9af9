import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from deep.small_runs import TRAIN, VALIDATION, classifier, fitted
from deep.synthetic_ecg import cohort

from neurocardiac.errors import InputError

# The published rates are for thousands of steps; these runs take a few dozen.
BRIEF = {"epochs": 4, "batch_size": 8}
SETTINGS = {
    **{scenario: BRIEF | {"head_rate": 3e-3, "bridge_rate": 1e-3} for scenario in "ABC"},
    "light-cnn": BRIEF | {"epochs": 3, "rate": 3e-4},
    "transformer": {"epochs": 8, "batch_size": 4, "rate": 3e-4},
}


def accuracy_on_new_subjects(model, seed, effect_bpm):
    """The classes are equal in size, so this is also the balanced accuracy."""
    train, validation, (windows, labels) = (
        cohort([seed, part], n_subjects, effect_bpm=effect_bpm)
        for part, n_subjects in enumerate([10, 3, 12])
    )
    trained = classifier(model, seed=seed, **SETTINGS[model]).fit(*train, validation=validation)
    return np.mean(trained.predict_proba(windows).argmax(axis=1) == labels)


@pytest.mark.parametrize("model", SETTINGS)
def test_a_faster_heart_is_recognised_in_new_subjects(model):
    assert accuracy_on_new_subjects(model, seed=0, effect_bpm=30) > 0.7


@pytest.mark.slow
@pytest.mark.parametrize("model", SETTINGS)
def test_without_an_effect_the_score_is_chance(model):
    scores = [accuracy_on_new_subjects(model, seed, effect_bpm=0) for seed in range(5)]
    assert np.mean(scores) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("model", ["C", "light-cnn", "transformer"])
def test_one_lead_and_three_classes_survive_saving(model, tmp_path):
    windows, labels = TRAIN[0][:, 1:2], np.arange(8) % 3
    windows.flags.writeable = False
    shape = {"leads": ["II"], "n_classes": 3}
    trained = classifier(model, **shape).fit(windows, labels, validation=(windows, labels))
    trained.save_weights(tmp_path / "weights")
    loaded = classifier(model, seed=1, **shape).load_weights(tmp_path / "weights")
    probabilities = loaded.predict_proba(windows)
    assert probabilities.shape == (8, 3)
    np.testing.assert_array_equal(probabilities, trained.predict_proba(windows))
    np.testing.assert_allclose(probabilities[3:4], loaded.predict_proba(windows[3:4]), atol=1e-5)
    assert loaded.predict_proba(windows[:0]).shape == (0, 3)


def test_results_depend_on_the_seed_alone():
    first, again, other = (fitted("A", seed=seed).predict_proba(TRAIN[0]) for seed in (0, 0, 1))
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)


X, Y = TRAIN
BAD_TRAINING_SETS = {
    "have shape": (X[:, :2], Y),
    "5 s at 500 Hz": (X[..., :1280], Y),
    "NaN": (np.where(X > 3, np.nan, X), Y),
    "one label for each": (X, Y[1:]),
    "at least one window": (X[:0], Y[:0]),
    "integers from 0 to 1": (X, Y + 1),
    "one class": (X, Y * 0),
}


@pytest.mark.parametrize("complaint", BAD_TRAINING_SETS)
def test_bad_training_sets_are_refused(complaint):
    with pytest.raises(InputError, match=complaint):
        classifier("A").fit(*BAD_TRAINING_SETS[complaint], validation=VALIDATION)


def test_an_unfitted_classifier_does_not_predict():
    with pytest.raises(RuntimeError, match="Call fit"):
        classifier("A").predict_proba(X)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::DeprecationWarning:torch")
def test_a_compiled_model_learns():
    from torch._dynamo.utils import counters

    from neurocardiac.config.deep import Baseline
    from neurocardiac.models import build_decoder
    from neurocardiac.models.interface import Context

    train, validation, (windows, labels) = (
        cohort([0, part], n_subjects, effect_bpm=30) for part, n_subjects in enumerate([10, 3, 12])
    )
    settings = Baseline(kind="transformer", compiled=True, **SETTINGS["transformer"])
    model = build_decoder(settings, Context(0, 2, ("I", "II", "V1"))).classifier
    graphs = counters["stats"]["unique_graphs"]
    predicted = model.fit(*train, validation=validation).predict_proba(windows).argmax(axis=1)
    assert counters["stats"]["unique_graphs"] > graphs
    assert np.mean(predicted == labels) > 0.7


@pytest.mark.slow
def test_compiling_without_a_compiler_names_the_cause(tmp_path):
    program = """
from deep.small_runs import TRAIN, VALIDATION
from neurocardiac.config.deep import Baseline
from neurocardiac.models import build_decoder
from neurocardiac.models.interface import Context
settings = Baseline(kind="transformer", compiled=True, epochs=1)
build_decoder(settings, Context(0, 2, ("I", "II", "V1"))).classifier.fit(
    *TRAIN, validation=VALIDATION
)
"""
    hidden = {"CXX": str(tmp_path / "none"), "TORCHINDUCTOR_CACHE_DIR": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", program],
        cwd=Path(__file__).parents[1],
        env=os.environ | hidden | {"CUDA_VISIBLE_DEVICES": ""},
        capture_output=True,
        text=True,
    )
    assert "InputError: torch could not compile the network (InvalidCxxCompiler" in done.stderr

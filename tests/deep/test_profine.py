from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
import torch
from deep.small_runs import QUIET, TRAIN, VALIDATION, classifier, fitted
from deep.synthetic_ecg import LEADS

from neurocardiac.errors import InputError
from neurocardiac.models.deep.bridge import LeadBridge
from neurocardiac.models.deep.classifier import cogadapt_classifier
from neurocardiac.models.deep.embeddings import embed_windows
from neurocardiac.models.deep.encoder import Encoder
from neurocardiac.models.deep.encoder_source import untrained_small
from neurocardiac.models.deep.recipes import PROFINE_KFOLD, PROFINE_LOSO
from neurocardiac.models.deep.seeding import seeded
from neurocardiac.models.deep.weights import read_weights


def layers(first, last, rate):
    return {f"encoder.layers.{layer - 1}.": rate for layer in range(first, last + 1)}


def tiers(bottom, middle, top):
    lowest = {"encoder.front_end.": bottom} | layers(1, 4, bottom)
    return lowest | layers(5, 8, middle) | layers(9, 12, top)


STATED_RATES = {
    "A": (PROFINE_LOSO["A"], {"head.": 1e-3, "bridge.": 1e-4}),
    "B": (PROFINE_LOSO["B"], {"head.": 5e-4, "bridge.": 1e-4} | layers(11, 12, 1e-5)),
    "C": (PROFINE_LOSO["C"], {"head.": 5e-5, "bridge.": 1e-5} | tiers(5e-7, 1e-6, 5e-6)),
    "C, k-fold": (PROFINE_KFOLD["C"], {"head.": 1e-4, "bridge.": 3e-5} | tiers(1e-6, 3e-6, 1e-5)),
    "C, eq. 12": (
        replace(PROFINE_KFOLD["C"], depth_decay=0.8),
        {"head.": 1e-4, "bridge.": 3e-5, "encoder.front_end.": 1e-5 * 0.8**11}
        | {f"encoder.layers.{j - 1}.": 1e-5 * 0.8 ** (12 - j) for j in range(1, 13)},
    ),
}


@pytest.mark.parametrize("case", STATED_RATES)
def test_exactly_the_stated_parameters_move_at_the_stated_rates(case):
    # Adam's first step moves a weight by its learning rate, whatever the size of its gradient.
    recipe, stated = STATED_RATES[case]
    with seeded(0):
        encoder = Encoder(replace(untrained_small().shape, layers=12))
    model = cogadapt_classifier(
        replace(recipe, epochs=1), LEADS, 2, encoder=encoder, bridge=None, seed=0, runtime=QUIET
    )
    before = deepcopy(model.network.state_dict())
    model.fit(*TRAIN, validation=VALIDATION)
    for name, parameter in model.network.named_parameters():
        rate = next((rate for part, rate in stated.items() if name.startswith(part)), 0)
        moved = (parameter - before[name]).abs().max().item()
        rounding = torch.finfo().eps * before[name].abs().max().item() if rate else 0
        if name != "bridge.layers.8.bias":  # the encoder's first norm cancels it
            assert moved == pytest.approx(rate, rel=0.02, abs=rounding), name


def test_the_progressive_chain_passes_on_only_what_changed(tmp_path):
    a = fitted("A")
    a.save_weights(tmp_path / "a")
    b = classifier("B", seed=1).load_weights(tmp_path / "a")
    np.testing.assert_array_equal(b.predict_proba(TRAIN[0]), a.predict_proba(TRAIN[0]))
    b.fit(*TRAIN, validation=VALIDATION).save_weights(tmp_path / "b")
    c = classifier("C", seed=2).load_weights(tmp_path / "b")
    np.testing.assert_array_equal(c.predict_proba(TRAIN[0]), b.predict_proba(TRAIN[0]))

    def encoder_layers(file):
        names = read_weights(tmp_path / file, "CogAdapt")[0]
        return {name.split(".")[2] for name in names if name.startswith("encoder.")}

    assert encoder_layers("a") == set()
    assert encoder_layers("b") == {"1", "2"}


def test_weights_for_another_model_are_refused(tmp_path):
    fitted("A").save_weights(tmp_path / "a")
    others = {
        "another encoder": classifier("B", encoder=Encoder(untrained_small().shape)),
        "on leads": classifier("A", leads=("II", "I", "V1")),
        "number of classes": classifier("A", n_classes=3),
        "holds a CogAdapt": classifier("transformer"),
    }
    for complaint, other in others.items():
        with pytest.raises(InputError, match=complaint):
            other.load_weights(tmp_path / "a")


def test_a_fold_starts_from_the_given_bridge_and_leaves_the_originals_alone():
    bridge, encoder = LeadBridge(LEADS), untrained_small()
    before = embed_windows(TRAIN[0], bridge, encoder)
    recipe = replace(PROFINE_LOSO["C"], epochs=1)
    model = cogadapt_classifier(
        recipe, LEADS, 2, encoder=encoder, bridge=bridge, seed=0, runtime=QUIET
    )
    torch.testing.assert_close(model.network.bridge.state_dict(), bridge.state_dict())
    model.fit(*TRAIN, validation=VALIDATION)
    np.testing.assert_array_equal(embed_windows(TRAIN[0], bridge, encoder), before)


@pytest.mark.parametrize(
    ("leads", "units", "complaint"), [(["II"], "z-score", "from leads"), (LEADS, "mV", "in mV")]
)
def test_an_unsuitable_bridge_is_refused(leads, units, complaint):
    bridge = LeadBridge(leads, units)
    with pytest.raises(InputError, match=complaint):
        cogadapt_classifier(
            PROFINE_LOSO["A"], LEADS, 2, encoder=untrained_small(), bridge=bridge, seed=0
        )


def test_an_embedding_depends_on_its_own_window_alone():
    bridge, encoder = LeadBridge(LEADS), untrained_small()
    windows = np.concatenate([TRAIN[0], VALIDATION[0]])
    together = embed_windows(windows, bridge, encoder)
    np.testing.assert_allclose(
        together[9:10], embed_windows(windows[9:10], bridge, encoder), 0, 1e-5
    )
    assert embed_windows(windows[:0], bridge, encoder).shape == (0, 64)


@pytest.mark.parametrize(
    "change", [{"epochs": 0}, {"warmup_share": 1}, {"trained_layers": 2}, {"depth_decay": 2}]
)
def test_impossible_recipes_are_refused(change):
    with pytest.raises(ValueError, match="must"):
        replace(PROFINE_LOSO["A"], **change)

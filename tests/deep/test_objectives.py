import numpy as np
import pytest
import torch
from sklearn.metrics import f1_score, roc_auc_score

from neurocardiac.models.deep.augmentation import augment
from neurocardiac.models.deep.objectives import auroc, balanced_weights, focal_loss, macro_f1
from neurocardiac.models.deep.recipes import Augmentation
from neurocardiac.models.deep.seeding import seeded


def test_focal_loss_follows_equations_13_and_14():
    labels = np.array([0, 1, 1, 1])
    p = np.array([0.9, 0.6, 0.2, 0.5])
    logits = torch.tensor([[0.9, 0.1], [0.4, 0.6], [0.8, 0.2], [0.5, 0.5]]).log()
    weights = torch.tensor(balanced_weights(labels, 2))
    expected = np.mean(-np.array([2, 2 / 3, 2 / 3, 2 / 3]) * (1 - p) ** 2 * np.log(p))
    assert focal_loss(logits, torch.tensor(labels), weights, 2).item() == pytest.approx(expected)
    plain = focal_loss(logits, torch.tensor(labels), torch.ones(2), 0)
    assert plain.item() == pytest.approx(-np.log(p).mean())


def test_certainty_has_a_finite_gradient():
    logits = torch.tensor([[90.0, -90.0]], requires_grad=True)
    focal_loss(logits, torch.tensor([0]), torch.ones(2), 0.5).backward()
    assert logits.grad.isfinite().all()


@pytest.mark.parametrize("n_classes", [2, 3])
def test_metrics_agree_with_scikit_learn(n_classes):
    rng = np.random.default_rng(0)
    labels = rng.integers(n_classes, size=50)
    tied = rng.multinomial(8, np.ones(n_classes) / n_classes, size=50) / 8
    predicted = tied.argmax(axis=1)
    assert macro_f1(labels, predicted) == pytest.approx(
        f1_score(labels, predicted, average="macro")
    )
    assert auroc(labels, tied) == pytest.approx(roc_auc_score(np.eye(n_classes)[labels], tied))
    assert np.isnan(auroc(labels * 0, tied))


def augmented(windows, **settings):
    """The windows that changed, which must be about half."""
    with seeded(0):
        result = augment(windows, Augmentation(**settings))
    changed = (result != windows).flatten(1).any(dim=1)
    assert changed.float().mean() == pytest.approx(0.5, abs=0.05)
    return result[changed]


def test_jitter_scales_each_lead_on_its_own():
    gains = augmented(torch.ones(2000, 2, 5), noise_sd=0)
    assert torch.equal(gains[..., 0], gains[..., -1])
    assert (gains[:, 0] - gains[:, 1]).std() == pytest.approx(0.1 * 2**0.5, rel=0.1)


def test_noise_has_the_stated_size():
    assert augmented(torch.zeros(2000, 2, 5)).std() == pytest.approx(0.02, rel=0.05)


def test_shifts_are_circular_and_shared_by_the_leads():
    shifted = augmented(torch.arange(200.0).expand(2000, 2, -1), gain_sd=0, noise_sd=0)
    assert torch.equal(shifted, (shifted[:, :1, :1] + torch.arange(200)).expand_as(shifted) % 200)
    shifts = (shifted[:, 0, 0] + 100) % 200 - 100
    assert (shifts.min(), shifts.max()) == (-50, 50)

import csv
import hashlib
import zlib
from fractions import Fraction

import numpy as np
import pytest
import torch
from deep.small_runs import TRAIN, classifier

from neurocardiac import load_encoder
from neurocardiac.errors import InputError
from neurocardiac.models.deep import encoder_source
from neurocardiac.models.deep.encoder import _attend
from neurocardiac.models.deep.encoder_source import resolve_encoder


@pytest.fixture(scope="module")
def goldens(real_data):
    return real_data / "ecg-fm"


def filled(key, shape):
    """The rule by which the reference's weights were set when it computed the goldens."""
    z = np.random.RandomState(zlib.crc32(key.encode())).standard_normal(shape)
    if key.endswith("weight_g"):
        return 2 + 0.2 * z
    if len(shape) == 1:
        return key.endswith(".weight") + 0.1 * z
    scale = 0.5 if key.endswith(("out_proj.weight", "fc2.weight")) else 1
    return z * (scale / np.sqrt(np.prod(shape[1:])))


@pytest.fixture(scope="module")
def full_size(goldens, tmp_path_factory):
    checkpoint = torch.load(goldens / "tiny_pretrained.pt", weights_only=True)
    checkpoint["cfg"]["model"] |= {
        "conv_feature_layers": "[(256, 2, 2)] * 4",
        "encoder_embed_dim": 768,
        "encoder_ffn_embed_dim": 3072,
        "encoder_layers": 12,
        "encoder_attention_heads": 12,
    }
    with (goldens / "full_keys.tsv").open() as rows:
        shapes = {
            row["key"]: [int(size) for size in row["shape"].split(",")]
            for row in csv.DictReader(rows, delimiter="\t")
        }
    checkpoint["model"] = {k: torch.tensor(filled(k, s)).float() for k, s in shapes.items()}
    path = tmp_path_factory.mktemp("full") / "full.pt"
    torch.save(checkpoint, path)
    encoder = load_encoder(path)
    path.unlink()
    return encoder


def assert_matches(encoder, golden_file):
    with np.load(golden_file) as golden:
        ecg = torch.tensor(golden["input"], requires_grad=True)
        hidden = encoder(ecg)
        projected = hidden.mean(dim=1) @ torch.tensor(golden["grad_vector"])
        (gradient,) = torch.autograd.grad(projected.sum(), ecg)
        np.testing.assert_allclose(hidden.detach(), golden["hidden"], atol=1e-4, rtol=0)
        np.testing.assert_allclose(gradient, golden["grad_input"], atol=1e-5, rtol=0)


def test_tiny_encoder_matches_the_reference(goldens):
    assert_matches(load_encoder(goldens / "tiny_pretrained.pt"), goldens / "tiny_golden.npz")


def test_full_size_encoder_matches_the_reference(goldens, full_size):
    assert sum(parameter.numel() for parameter in full_size.parameters()) == 90_373_248
    assert_matches(full_size, goldens / "full_golden.npz")


def test_bfloat16_attention_matches_torchs_own_and_so_do_its_gradients():
    parts = torch.randn(4, 2, 3, 156, 64, generator=torch.Generator().manual_seed(0)).bfloat16()

    def with_gradients(attend, dtype):
        inputs = parts[:3].to(dtype, copy=True).requires_grad_()
        attended = attend(*inputs)
        attended.backward(parts[3].to(dtype))
        return [attended.detach(), *inputs.grad]

    ours = with_gradients(_attend, torch.bfloat16)
    exact = with_gradients(torch.nn.functional.scaled_dot_product_attention, torch.float64)
    for rounded, true in zip(ours, exact, strict=True):
        assert (rounded - true).norm() < 0.01 * true.norm()


def test_a_full_size_fold_trains_on_the_cpu(full_size):
    windows, labels = (values[:2] for values in TRAIN)
    model = classifier("C", encoder=full_size, batch_size=1)
    model.fit(windows, labels, validation=(windows[:1], labels[:1]))
    assert model.predict_proba(windows[:1]).sum() == pytest.approx(1)
    trained = model.network.encoder
    assert not torch.equal(trained.layers[0].expand.weight, full_size.layers[0].expand.weight)


@pytest.mark.parametrize("name", ["tiny_finetuned.pt", "tiny_finetuned_validated.pt"])
def test_fine_tuned_checkpoints_load(goldens, name):
    with np.load(goldens / "tiny_golden.npz") as golden, torch.no_grad():
        hidden = resolve_encoder(str(goldens / name))(torch.tensor(golden["input"]))
        np.testing.assert_allclose(hidden, golden["finetuned_hidden"], atol=1e-4, rtol=0)


KEY = "encoder.layers.2.self_attn.k_proj.weight"
FAULTS = {
    f"lacks '{KEY}'": lambda c: c["model"].pop(KEY),
    f"{KEY} has shape": lambda c: c["model"].update({KEY: torch.zeros(32, 128)}),
    "not finite": lambda c: c["model"][KEY].fill_(torch.nan),
    "no place for encoder.layers.3": lambda c: c["cfg"]["model"].update(encoder_layers=3),
    "layer_norm_first": lambda c: c["cfg"]["model"].update(layer_norm_first=True),
    "heads": lambda c: c["cfg"]["model"].update(encoder_attention_heads=5),
    "malformed": lambda c: c["cfg"]["model"].update(conv_feature_layers="list(range(3))"),
    "lacks 'cfg'": lambda c: c.pop("cfg"),
    "could run code": lambda c: c.update(extra_state=Fraction(1, 3)),
}


@pytest.mark.parametrize("complaint", FAULTS)
def test_faulty_checkpoints_are_refused(goldens, tmp_path, complaint):
    checkpoint = torch.load(goldens / "tiny_pretrained.pt", weights_only=True)
    FAULTS[complaint](checkpoint)
    torch.save(checkpoint, tmp_path / "faulty.pt")
    with pytest.raises(InputError, match=complaint):
        load_encoder(tmp_path / "faulty.pt")


@pytest.mark.parametrize("content", [None, b"", b"<html>Not found</html>", b"PK\x03\x04cut short"])
def test_files_that_are_no_checkpoint_are_refused(tmp_path, content):
    if content is not None:
        (tmp_path / "weights.pt").write_bytes(content)
    with pytest.raises(InputError, match="cannot be read"):
        resolve_encoder(str(tmp_path / "weights.pt"))


def test_a_failed_download_stops_and_says_what_to_do(monkeypatch):
    def offline(*_, **__):
        raise OSError("no route")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    with pytest.raises(InputError, match=r"no route\)\n.*set `encoder`"):
        resolve_encoder("ecg-fm")


def test_a_download_is_used_only_if_its_hash_matches(monkeypatch, goldens):
    path = goldens / "tiny_pretrained.pt"
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, **__: path)
    with pytest.raises(InputError, match="SHA-256"):
        resolve_encoder("ecg-fm")
    monkeypatch.setattr(encoder_source, "SHA256", hashlib.sha256(path.read_bytes()).hexdigest())
    assert resolve_encoder("ecg-fm").shape.layers == 4


def test_the_small_encoder_ignores_the_global_seed():
    first = resolve_encoder("untrained-small")
    torch.rand(1)
    second = resolve_encoder("untrained-small")
    torch.testing.assert_close(first.state_dict(), second.state_dict(), atol=0, rtol=0)

from dataclasses import replace

import numpy as np
import pytest
import torch
from deep.small_runs import QUIET
from deep.synthetic_ecg import LEADS, VECTORS, twelve_leads
from sklearn.linear_model import LinearRegression

from neurocardiac.errors import InputError
from neurocardiac.evaluation.reconstruction import compare_reconstructions, prepared_ptb_xl
from neurocardiac.models.deep import weights
from neurocardiac.models.deep.bridge import LeadBridge
from neurocardiac.models.deep.bridge_pretraining import pretrain_bridge
from neurocardiac.models.deep.recipes import BridgeRecipe
from neurocardiac.signals.leads import zscore_windows

BRIEF = BridgeRecipe(epochs=12, rate=3e-3, batch_size=1024)


@pytest.fixture(scope="module")
def records(real_data):
    return prepared_ptb_xl(real_data / "ptb-xl", seed=0)


@pytest.fixture(scope="module")
def comparison(records):
    bridge, _ = pretrain_bridge(
        records.train, records.validation, LEADS, BRIEF, units="mV", seed=0, runtime=QUIET
    )
    return compare_reconstructions(bridge, records)


def test_leadbridge_beats_regression_and_dower_on_new_patients(records, comparison):
    assert sum(map(len, records)) == 185
    chest = comparison.scores.query("lead in ['V2', 'V3', 'V4', 'V5', 'V6']")
    rmse = chest.groupby("method")["rmse_uv"].mean()
    assert 50 < rmse["LeadBridge"] < rmse["linear regression"] < rmse["Dower"]


def test_the_regression_row_agrees_with_scikit_learn(records, comparison):
    seen, test = (
        np.hstack(part).T.astype(float) * 1e6
        for part in ([*records.train, *records.validation], records.test)
    )
    rebuilt = LinearRegression().fit(seen[:, [0, 1, 6]], seen[:, 8]).predict(test[:, [0, 1, 6]])
    row = comparison.scores.set_index(["method", "lead"]).loc["linear regression", "V3"]
    assert row["rmse_uv"] == pytest.approx(np.sqrt(np.mean((rebuilt - test[:, 8]) ** 2)), 1e-4)
    assert row["correlation"] == pytest.approx(np.corrcoef(rebuilt, test[:, 8])[0, 1], 1e-4)
    trace = comparison.traces.query("method == 'linear regression' and lead == 'V3'")
    np.testing.assert_allclose(trace["microvolts"], rebuilt[:4950], atol=0.01)


def test_a_normalised_bridge_learns_from_one_lead_and_survives_saving(tmp_path):
    rng = np.random.default_rng(0)
    records = np.stack([twelve_leads(rng, VECTORS, rate) for rate in (60, 70, 80, 90)])
    recipe = replace(BRIEF, epochs=1)
    bridge, _ = pretrain_bridge(
        records[:2], records[2:3], ["II"], recipe, units="z-score", seed=0, runtime=QUIET
    )
    bridge.save(tmp_path / "bridge")
    loaded = LeadBridge.load(tmp_path / "bridge")
    target = torch.from_numpy(zscore_windows(records[3:]))
    rebuilt = loaded(target[:, 1:2])
    assert torch.equal(rebuilt, bridge(target[:, 1:2]))
    assert (rebuilt - target)[:, 10].square().mean() < 0.1
    with pytest.raises(InputError, match="pre-trained in z-score"):
        loaded.reconstruct(records[:, 1:2])


def test_newer_and_damaged_files_are_refused(tmp_path, monkeypatch):
    path = tmp_path / "bridge"
    with monkeypatch.context() as future:
        future.setattr(weights, "FORMAT_VERSION", 99)
        LeadBridge(LEADS).save(path)
    with pytest.raises(InputError, match="format 99"):
        LeadBridge.load(path)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match="cannot be read"):
        LeadBridge.load(path)

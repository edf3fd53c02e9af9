"""The public studies, against figures that were measured with other code."""

import pandas as pd
import pytest
from support.studies import ROOT, run_in_process, scores_of

from neurocardiac.config.files import merged, read_yaml
from neurocardiac.config.validation import validate
from neurocardiac.plan.study import Plan
from neurocardiac.report.cautions import cautions
from neurocardiac.report.stored import Results


def gathered(name, real_data, folder, changes):
    config = merged(read_yaml(ROOT / "config" / f"{name}.yaml"), changes)
    return run_in_process(
        Plan(validate({**config, "data": real_data, "results": folder})), "gather"
    )


def test_eegmat(real_data, tmp_path):
    experiments = {
        "forest-loso": {"permutations": 0, "shap_windows": 0},
        "forest-as-published": {"protocol": {"repeats": 2}, "permutations": 5},
        "recommended-rest": {"permutations": 2},
    }
    plan = gathered(
        "eegmat",
        real_data,
        tmp_path,
        {"experiments": experiments, "statistics": {"permutations": 99}},
    )
    scores = scores_of(plan)
    assert 0.60 <= scores.at["forest-loso", "value"] <= 0.70
    assert scores.at["forest-as-published", "null_mean"] > 0.75
    assert scores.at["recommended-loso", "null_mean"] == pytest.approx(0.5, abs=0.03)
    assert scores.at["recommended-loso", "value"] >= 0.82
    assert scores.at["recommended-unsmoothed", "value"] >= 0.78
    leaky = scores.index[scores["independence"] == "same-recording"]
    assert set(leaky) == {"forest-as-published", "recommended-rest"}

    text = " ".join(cautions(Results.read(plan.report.arguments["facts"], plan.gather.output, {})))
    assert "no heartbeat was found in Subject02_1, Subject13_1." in text
    assert "forest-as-published: this split leaks" in text
    predictions = pd.read_csv(plan.root / "experiments/forest-loso/predictions.csv")
    assert predictions.query("label == 'arithmetic'")["stop"].max() == 60  # The padding is gone.


def test_cog_bci_features(real_data, tmp_path):
    calibration = {"protocol": {"calibration": {"repeats": 3, "curve": []}}, "permutations": 1}
    experiments = {"as-published": calibration, "loso": {"shap_windows": 0}}
    experiments |= {f"logistic-{own}": {"permutations": 0} for own in ("loso", "centred")}
    plan = gathered(
        "cog-bci-features",
        real_data,
        tmp_path,
        {"experiments": experiments, "statistics": {"permutations": 0}},
    )
    expected = {"zero-shot": 0.354, "as-published": 0.699, "cross-session": 0.497, "loso": 0.408}
    expected |= {"logistic-loso": 0.526, "logistic-centred": 0.579}
    assert scores_of(plan)["value"][list(expected)].to_dict() == pytest.approx(expected, abs=0.05)

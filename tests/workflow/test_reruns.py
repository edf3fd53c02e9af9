"""For each config key, exactly the jobs that depend on it get new names, and so run again."""

import os
from functools import reduce

import pytest
from support.studies import plan_in, write_eegmat

from neurocardiac.config import datasets, deep, features, models, protocols, ptb_xl, study
from neurocardiac.config.files import merged
from neurocardiac.plan import digests

TRANSFER = {"kind": "cross-task", "source": "nback", "target": "matb"}
CONFIG = {
    "study": "s",
    "encoder": "untrained-small",
    "datasets": {
        "sim": {"reader": "simulated", "subjects": 3},
        "eegmat": {"path": "eegmat"},
        "records": {"reader": "simulated-ptb-xl"},
    },
    "experiments": {
        "forest": {
            "dataset": "sim",
            "model": {"kind": "forest"},
            "protocol": {**TRANSFER, "calibration": {}},
        },
        "heart": {
            "dataset": "sim",
            "model": {"kind": "logistic", "features": ["hrv"]},
            "protocol": {"kind": "k-fold", "folds": 2},
        },
        "net": {"dataset": "sim", "model": {"kind": "cogadapt"}, "protocol": {"kind": "loso"}},
        "probe": {
            "dataset": "sim",
            "model": {"kind": "probe"},
            "protocol": {"kind": "as-published"},
        },
        "real": {
            "dataset": "eegmat",
            "model": {"kind": "recommended"},
            "protocol": {"kind": "loso", "rest": {"source": "first-class"}},
            "bundle": True,
        },
    },
    "statistics": {"permutations": 20, "permutations_per_job": 10},
}
PARTS = {"audit_design": "design", "permute": "null", "permute_network": "null"}
PARTS |= {"fit_fold": "folds", "train_fold": "folds", "fit_model": "model", "train_model": "model"}
FINAL = {"gather", "report", "bundle"}
PAGE = {"report", "bundle"}


def fits(name):
    parts = {"net": ["folds"], "real": ["folds", "null", "model"]}.get(name, ["folds", "null"])
    return {f"{name} {part}" for part in parts} | FINAL


def whole(*names):
    return {job for name in names for job in (f"{name} design", *fits(name))}


SIMULATED = whole("forest", "heart", "net", "probe") | {"sim description"}
GROUPS = {f"sim {group}" for group in ("bandpower", "hrv", "waveform", "embedding")}
BAND = {"sim bandpower", "sim description"} | whole("forest")
BRIDGE = {"train_bridge", "sim embedding"} | fits("net") | whole("probe")
WAVEFORM = {"sim waveform", "sim embedding"} | whole("net", "probe")
CASES = [
    (
        "seed",
        1,
        SIMULATED
        | GROUPS
        | BRIDGE
        | whole("real")
        | {"sim raw", "records raw", "eegmat description"},
    ),
    ("encoder", "ecg-fm", BRIDGE - {"train_bridge"} | {"check_encoder"}),
    *(
        (f"datasets.sim.{key}", value, SIMULATED | GROUPS | {"sim raw"})
        for key, value in {
            "subjects": 4,
            "sessions": 3,
            "seconds": 61,
            "channels": 9,
            "sfreq": 256,
            "effect": 0,
            "offsets": 2,
            "exclude": ["sub-01/ses-S1"],
        }.items()
    ),
    ("datasets.sim.windows.step", 5, SIMULATED | GROUPS),
    (
        "datasets.eegmat.windows.seconds",
        4,
        whole("real") | {f"eegmat {own}" for own in ("bandpower", "hrv", "description")},
    ),
    *(
        (f"datasets.sim.bandpower.{key}", value, BAND)
        for key, value in {
            "passband": [0.3, 45],
            "bands": {"mu": [9, 11]},
            "reference": "average",
            "channels": ["Fz"],
            "interpolate": True,
            "regress_eog": True,
            "noisy_microvolts": 80,
            "reject_above": 0.3,
        }.items()
    ),
    (
        "datasets.sim.hrv.min_coverage",
        0.8,
        {"sim hrv", "sim description"} | whole("forest", "heart"),
    ),
    # The warm-up, which every model loses, is as long as the context.
    ("datasets.sim.hrv.context_seconds", 30, {"sim hrv"} | SIMULATED),
    ("datasets.sim.waveform.leads", ["I"], WAVEFORM | {"train_bridge"}),
    ("datasets.records.records", 50, BRIDGE | {"records raw"}),
    ("datasets.records.epochs", 2, BRIDGE),
    ("datasets.records.rate", 0.1, BRIDGE),
    ("datasets.records.reconstruct_from", ["I", "II"], {"train_bridge"} | PAGE),
    ("experiments.forest.model.trees", 5, fits("forest")),
    ("experiments.forest.model.top_features", 5, fits("forest")),
    ("experiments.forest.model.features", ["bandpower"], whole("forest")),
    ("experiments.heart.model.c", 2, fits("heart")),
    ("experiments.heart.model.log", False, fits("heart")),
    ("experiments.real.model.history_seconds", 0, whole("real")),
    *(
        (f"experiments.net.model.{key}", value, fits("net"))
        for key, value in {
            "scenario": "A",
            "epochs": 1,
            "batch_size": 4,
            "patience": 1,
            "bridge": "kaiming",
            "rates": "k-fold",
            "compiled": True,
            "head_rate": 0.1,
            "bridge_rate": 0.1,
            "encoder_rates": [0.1],
            "depth_decay": 0.5,
        }.items()
    ),
    ("experiments.net.model.validation_share", 0.5, whole("net")),
    (
        "experiments.net.model.progressive",
        True,
        fits("net") | {f"net-{link} {part}" for link in "ab" for part in ("design", "folds")},
    ),
    ("experiments.net.protocol.as_published", True, whole("net")),
    ("experiments.net.keep_weights", True, fits("net")),
    ("experiments.net.allow_cpu", True, PAGE),
    ("experiments.net.bundle", True, {"net model"} | PAGE),
    ("experiments.net.permutations", 1, {"net null"} | FINAL),
    ("experiments.heart.tasks", ["matb"], whole("heart")),
    ("experiments.heart.protocol.folds", 3, whole("heart")),
    ("experiments.probe.protocol.train_share", 0.5, whole("probe")),
    ("experiments.probe.protocol.repeats", 2, whole("probe") - {"probe null"}),
    ("experiments.real.protocol.rest.seconds", 10, whole("real")),
    ("experiments.forest.shap_windows", 5, {"forest folds"} | FINAL),
    ("experiments.forest.ablation", True, whole("forest-eeg", "forest-ecg", "forest-both")),
    ("experiments.forest.protocol.train_on", "others", whole("forest")),
    ("experiments.forest.protocol.alignment", "source", whole("forest")),
    ("experiments.forest.protocol.calibration.source", "as-published", whole("forest")),
    ("experiments.forest.protocol.calibration.alpha", 0.2, whole("forest")),
    ("experiments.forest.protocol.calibration.curve", [0.1], whole("forest") - {"forest null"}),
    ("experiments.forest.protocol.calibration.repeats", 2, whole("forest") - {"forest null"}),
    *(
        (f"statistics.{key}", value, FINAL | {"sim description", "eegmat description"})
        for key, value in {"confidence": 0.9, "bootstrap": 500}.items()
    ),
    *(
        (
            f"statistics.{key}",
            value,
            FINAL | {f"{name} null" for name in ("forest", "heart", "probe", "real")},
        )
        for key, value in {"permutations": 30, "permutations_per_job": 20}.items()
    ),
    ("statistics.permutations", 10, FINAL),
    ("statistics.compare", [], FINAL),
    ("statistics.describe", False, PAGE),
    (
        "statistics.holdout_subjects",
        ["sub-01", "Subject01"],
        whole("forest", "heart", "net", "probe", "real"),
    ),
]


def kind_of(job):
    names = job.names
    if job.rule in PARTS:
        return f"{names['experiment']} {PARTS[job.rule]}"
    own = {"embed_subject": "embedding", "describe_features": "description"}.get(job.rule, "raw")
    return f"{names['dataset']} {names.get('group', own)}" if "dataset" in names else job.rule


def new_jobs(before, after):
    known = {job.output for job in before.stages.jobs}
    return [job for job in after.stages.jobs if job.output not in known]


@pytest.fixture
def folder(tmp_path):
    write_eegmat(tmp_path / "data" / "eegmat", range(3), seconds=1)
    return tmp_path


@pytest.mark.parametrize(("key", "value", "expected"), CASES, ids=[case[0] for case in CASES])
def test_a_key_reruns_exactly_what_depends_on_it(folder, key, value, expected):
    change = reduce(lambda inner, name: {name: inner}, key.split(".")[::-1], value)
    before, after = plan_in(folder, CONFIG), plan_in(folder, merged(CONFIG, change))
    jobs = new_jobs(before, after)
    assert set(map(kind_of, jobs)) == expected
    # Snakemake also reruns whatever reads a new file, so no old job may read one.
    fresh = {job.output for job in jobs}
    old = (job for job in after.stages.jobs if job.output not in fresh)
    assert not [job.output for job in old if any(fresh & set(own) for own in job.inputs.values())]


def test_the_table_names_every_key_of_these_sections():
    sections = [study.Study, study.ExperimentSettings, study.Statistics, datasets.Simulated]
    sections += [features.Grid, features.BandPower, features.Hrv, ptb_xl.SimulatedPtbXl]
    sections += [models.Forest, models.Logistic, models.Recommended, deep.CogAdapt]
    sections += [protocols.Loso, protocols.KFold, protocols.RandomWindows, protocols.Calibration]
    named = {part for key, *_ in CASES for part in key.split(".")}
    # Places and names, and the one key whose other value needs another installation.
    others = {"study", "data", "results", "dataset", "reader", "kind", "backend"}
    assert {key for section in sections for key in section.model_fields} - named == others


def test_defaults_that_are_spelt_out_rerun_nothing(folder):
    before = plan_in(folder, CONFIG)
    assert not new_jobs(before, plan_in(folder, before.study.model_dump(mode="json")))


def test_adding_a_subject_extracts_no_other(folder):
    before = plan_in(folder, CONFIG)
    write_eegmat(folder / "data" / "eegmat", [3], seconds=1)
    after = plan_in(folder, merged(CONFIG, {"datasets": {"sim": {"subjects": 4}}}))
    subjects = {job.names["subject"] for job in new_jobs(before, after) if "subject" in job.names}
    assert subjects == {"Subject03", "sub-04"}


def test_a_raw_file_replaced_by_an_older_one_reruns_its_subject(folder):
    before = plan_in(folder, CONFIG)
    os.utime(folder / "data" / "eegmat" / "Subject01_2.edf", (0, 0))
    jobs = new_jobs(before, plan_in(folder, CONFIG))
    assert {job.names["subject"] for job in jobs if "subject" in job.names} == {"Subject01"}
    assert set(map(kind_of, jobs)) >= whole("real")


def test_a_new_revision_of_the_library_reruns_its_stage(folder, monkeypatch):
    before = plan_in(folder, CONFIG)
    monkeypatch.setitem(digests.REVISIONS, "forest", 99)
    assert set(map(kind_of, new_jobs(before, plan_in(folder, CONFIG)))) == fits("forest")

import pytest
from support.studies import plan_in, run_in_process, write_eegmat

NETWORK = {"epochs": 1, "batch_size": 16}
MODELS = {
    "recommended": {"model": "recommended"},
    "forest": {"model": {"kind": "forest", "trees": 10}},
    "logistic": {"model": "logistic"},
    "joined": {"model": {"kind": "recommended", "features": ["bandpower", "hrv", "embedding"]}},
    "probe": {"model": "probe"},
    "cogadapt": {"model": {"kind": "cogadapt", "scenario": "B", "progressive": True, **NETWORK}},
    "transformer": {"model": {"kind": "transformer", **NETWORK}},
    "session": {"model": "recommended", "protocol": {"kind": "loso", "alignment": "session"}},
    "rest": {
        "model": "recommended",
        "protocol": {"kind": "loso", "rest": {"source": "first-class", "seconds": 10}},
    },
}


@pytest.fixture(scope="session")
def deployed(tmp_path_factory):
    """A finished study with a bundle of every kind."""
    folder = tmp_path_factory.mktemp("deployed")
    write_eegmat(folder / "data" / "eegmat", range(3), seconds=82)
    config = {
        "study": "s",
        "encoder": "untrained-small",
        "datasets": {
            "eegmat": {"path": "eegmat"},
            "simulated-ptb-xl": {"records": 10, "epochs": 1, "reconstruct_from": ["I", "II", "V1"]},
        },
        "experiments": {
            name: {"protocol": "loso", "bundle": True, **own} for name, own in MODELS.items()
        },
        "statistics": {"permutations": 0, "bootstrap": 100, "describe": False},
    }
    return run_in_process(plan_in(folder, config))


@pytest.fixture
def bundle(deployed):
    return lambda name="recommended": deployed.root / "experiments" / name / "model"


@pytest.fixture
def recording(deployed):
    return deployed.study.data / "eegmat" / "Subject01_2.edf"

import json
import shutil
from dataclasses import replace

import edfio
import numpy as np
import pandas as pd
import pytest
from support.studies import SITES, run, write_eegmat_file

from neurocardiac import load_model
from neurocardiac.errors import InputError
from neurocardiac.evaluation.fitting import Fitter
from neurocardiac.protocols.folds import fold_of_everyone
from neurocardiac.windows.selection import select_windows

pytestmark = pytest.mark.xdist_group("deploy")


def without_padding(path, folder, start=0):
    edf = edfio.read_edf(path)
    edf.slice_between_seconds(start, edf.duration - 2)
    edf.write(folder / path.name)
    return folder / path.name


@pytest.mark.parametrize(
    "name",
    [
        "recommended",
        "forest",
        "logistic",
        "joined",
        "probe",
        "cogadapt",
        "transformer",
        "session",
        "rest",
    ],
)
def test_a_bundle_reproduces_the_model_in_memory(deployed, bundle, recording, tmp_path, name):
    job = deployed.plans[name].model.arguments
    windows, features = select_windows(job["experiment"], job["sources"])
    test = np.flatnonzero(windows.named("recording", "Subject01_2"))
    fold = fold_of_everyone(job["experiment"], windows)
    fold = replace(
        fold, test=test, unlabelled=np.flatnonzero(windows.named("subject", "Subject01"))
    )
    expected = (
        Fitter(job["experiment"], features, job["pretrained"]).fit(fold, windows).probabilities
    )

    model = load_model(bundle(name))
    rest, task = (
        without_padding(own, tmp_path)
        for own in (recording.with_name("Subject01_1.edf"), recording)
    )
    if calibration := {"rest": [rest], "session": [rest, task]}.get(name):
        model.calibrate(calibration)
    predicted = model.predict(task)
    predicted = predicted[predicted["start"].isin(windows.rows["start"][test])]
    np.testing.assert_allclose(predicted[["p_rest", "p_arithmetic"]], expected, atol=1e-5)
    assert np.ptp(expected[:, 0]) > 0
    assert {file.suffix for file in bundle(name).iterdir()} <= {".json", ".npz", ".md", ".csv"}


def test_cropping_all_but_the_last_30_s_changes_no_probability(bundle, recording, tmp_path):
    model = load_model(bundle())
    whole = model.predict(without_padding(recording, tmp_path)).set_index("stop")["p_rest"]
    cropped = model.predict(without_padding(recording, tmp_path, start=25)).set_index("stop")[
        "p_rest"
    ]
    np.testing.assert_allclose(np.log(cropped.loc[27.5:]), np.log(whole.loc[52.5:]), atol=1e-3)


def test_with_no_heartbeat_it_decodes_from_eeg_and_says_so(bundle, tmp_path):
    predicted = load_model(bundle()).predict(write_eegmat_file(tmp_path / "a.edf", heart=False))
    assert predicted["fallback"].all()
    assert predicted["predicted"].notna().all()


def test_the_command_writes_a_table_and_a_timeline(bundle, recording, tmp_path):
    run(tmp_path, "neurocardiac", "predict", bundle(), recording, "-o", "out.csv")
    expected = load_model(bundle()).predict(recording)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out.csv"), expected)
    assert (tmp_path / "out.png").stat().st_size > 10_000


def test_the_card_holds_the_held_out_score(deployed, bundle):
    score = pd.read_csv(bundle() / "scores.csv").iloc[0]
    assert f"Balanced accuracy {score['value']:.3f}" in (bundle() / "README.md").read_text()
    assert "untrained-small" in (bundle("probe") / "README.md").read_text()


def test_the_report_shows_the_deep_models(deployed):
    page = (deployed.root / "report.html").read_text()
    for name in (
        "table-deep-models",
        "table-reconstruction",
        "figure-reconstruction",
        "figure-training-curves",
        "figure-plasticity-stability",
        "figure-scenarios-by-subject",
    ):
        assert f'id="{name}"' in page
    assert "The encoder is untrained-small" in page
    kept = {
        name
        for name, own in deployed.plans.items()
        for job in own.folds.values()
        if any(job.output.glob("*.npz"))
    }
    assert kept == {"cogadapt-a"}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"sites": SITES[:-1]}, "lacks the model's EEG channels P4"),
        ({"sfreq": 100}, "sampled at 100 Hz"),
    ],
)
def test_a_recording_that_the_model_cannot_read_is_refused(bundle, tmp_path, keys, message):
    with pytest.raises(InputError, match=f"a.edf: .*{message}"):
        load_model(bundle()).predict(write_eegmat_file(tmp_path / "a.edf", **keys))


def test_calibration_is_refused_unless_the_model_needs_it(bundle, recording):
    with pytest.raises(InputError, match="needs recordings of the person at rest"):
        load_model(bundle("rest")).predict(recording)
    with pytest.raises(InputError, match="without calibration"):
        load_model(bundle()).calibrate([recording])


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        (
            "weights.npz",
            lambda data: data[:-9] + b"x" + data[-8:],
            "weights.npz: it is missing or corrupt",
        ),
        ("model.json", lambda data: data[:200], "model.json: it is corrupt"),
        (
            "model.json",
            lambda data: data.replace(b'"rest"', b'"task"', 1),
            "model.json: it is corrupt",
        ),
        (
            "model.json",
            lambda data: json.dumps(json.loads(data) | {"format_version": 2}).encode(),
            "newer",
        ),
    ],
)
def test_a_corrupt_or_newer_bundle_is_refused(bundle, tmp_path, file, damage, message):
    copy = shutil.copytree(bundle(), tmp_path / "model")
    (copy / file).write_bytes(damage((copy / file).read_bytes()))
    with pytest.raises(InputError, match=message):
        load_model(copy)

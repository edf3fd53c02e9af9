"""The report, as Chromium shows it."""

import csv
import shutil

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread
from playwright.sync_api import sync_playwright
from support.studies import plan_in, run_in_process

from neurocardiac.datasets.simulation.brain import PLANTED

TRANSFER = {"kind": "cross-task", "source": "nback", "target": "matb"}
PAPER_FIGURES = """calibration-curve zero-shot-and-calibrated metric-radar importance-stability
subject-scores raincloud cumulative-reliability connectome-sim permutation-null modality-ablation
importance-topomap shap-summary umap-sim state-space-sim hrv-violins-sim sdnn-rmssd-sim
autonomic-density-sim subject-clusters-sim"""
pytestmark = pytest.mark.xdist_group("report")


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


def opened(browser, plan):
    """The page, checked for errors, requests, broken figures and sideways scrolling."""
    page, faults, url = browser.new_page(), [], (plan.root / "report.html").as_uri()
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda own: own.url.startswith((url, "data:")) or faults.append(own.url))
    page.goto(url)
    assert faults == []
    assert min(page.eval_on_selector_all("img", "all => all.map(img => img.naturalHeight)")) > 100
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    for figure in (plan.root / "figures").glob("*.png"):
        assert (imread(figure)[..., :3].mean(axis=-1) < 0.9).mean() > 0.005, figure.name
    return page


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    forest = {"kind": "forest", "trees": 30}
    config = {
        "study": "s",
        "datasets": {
            "sim": {
                "reader": "simulated",
                "subjects": 4,
                "channels": 10,
                "seconds": 40,
                "hrv": {"context_seconds": 10},
            }
        },
        "experiments": {
            "loso": {"model": forest, "protocol": "loso", "shap_windows": 10},
            "leaky": {
                "model": forest,
                "protocol": {"kind": "as-published", "repeats": 2},
                "permutations": 9,
            },
            "zero-shot": {"model": "recommended", "protocol": TRANSFER, "ablation": True},
            "calibrated": {
                "model": "recommended",
                "protocol": {**TRANSFER, "calibration": {"curve": [0.1], "repeats": 1}},
            },
        },
        "statistics": {"permutations": 0, "bootstrap": 200},
    }
    return run_in_process(plan_in(tmp_path_factory.mktemp("simulated"), config))


def test_the_page_has_each_of_the_papers_figures_and_opens_with_its_warnings(browser, simulated):
    page = opened(browser, simulated)
    for name in PAPER_FIGURES.split():
        assert page.locator(f"#figure-{name}").is_visible(), name
        assert (simulated.root / "figures" / f"{name}.svg").exists()
    assert "simulated" in page.inner_text("body").splitlines()[0]
    assert "leaky: this split leaks" in page.inner_text(".cautions")
    assert "30 trees" in page.inner_text("#methods")
    assert str(simulated.root.parent) not in page.content()


def test_the_planted_channels_and_bands_top_the_importances(simulated):
    importances = pd.read_parquet(simulated.gather.output / "importances.parquet")
    eeg = importances.query(
        "experiment == 'loso' and feature not in ('heart_rate', 'sdnn', 'rmssd')"
    )
    top = eeg.groupby("feature")["importance"].mean().nlargest(6).index
    assert set(top) == {f"{site}_{band}" for band, sites in PLANTED.items() for site in sites}


def test_an_ablation_tests_identical_windows(simulated):
    folder = simulated.root / "experiments"
    eeg, ecg, both = (
        pd.read_csv(folder / f"zero-shot-{own}/predictions.csv") for own in ("eeg", "ecg", "both")
    )
    assert eeg[["recording", "start"]].equals(ecg[["recording", "start"]])
    assert eeg[["recording", "start"]].equals(both[["recording", "start"]])
    assert not eeg["p_low"].equals(ecg["p_low"])


def table_study(folder, subjects, classes, experiments):
    rng = np.random.default_rng(0)
    rows = [
        (s, c, c, *rng.normal(n, 1, 2))
        for s in subjects
        for n, c in enumerate(classes)
        for _ in range(4)
    ]
    (folder / "data").mkdir()
    pd.DataFrame(rows, columns=["subject", "label", "file", "a$_$", "b"]).to_csv(
        folder / "data/t.csv", index=False
    )
    table = {
        "reader": "table",
        "path": "t.csv",
        "features": "*",
        "columns": {"recording": "file"},
        "window_seconds": 5,
    }
    statistics = {"permutations": 2, "bootstrap": 100, "describe": False}
    config = {
        "study": "s",
        "datasets": {"t": table},
        "experiments": experiments,
        "statistics": statistics,
    }
    return run_in_process(plan_in(folder, config))


def test_names_stay_text_in_the_page_the_spreadsheets_and_the_paths(browser, tmp_path):
    subjects = ["<b>x", "=1+1", "../../../up", "007"]
    plan = table_study(
        tmp_path, subjects, ["<b>x", "@y"], {"e": {"model": "logistic", "protocol": "loso"}}
    )
    page = opened(browser, plan)
    assert page.locator("b").count() == 0
    assert "<b>x" in page.locator("#table-subjects").text_content()
    cells = {
        cell
        for file in plan.root.rglob("*.csv")
        for row in csv.reader(file.read_text().splitlines())
        for cell in row
    }
    assert {"'=1+1", "'@y", "007"} <= cells
    assert not [cell for cell in cells if cell.startswith(("=", "@"))]
    assert r"\textless{}b\textgreater{}x" in (plan.root / "tables" / "subjects.tex").read_text()
    assert {path.name for path in tmp_path.iterdir()} == {"data", "results"}
    assert all(plan.root in job.output.resolve().parents for job in plan.stages.jobs)


@pytest.mark.slow
@pytest.mark.parametrize(("subjects", "experiments"), [(200, 2), (3, 30)])
def test_it_stays_readable_with_many_subjects_or_experiments(
    browser, tmp_path, subjects, experiments
):
    named = {
        f"experiment-{n}": {"model": {"kind": "logistic", "c": 10 / 2**n}, "protocol": "loso"}
        for n in range(experiments)
    }
    plan = table_study(tmp_path, [f"sub-{n:03}" for n in range(subjects)], ["low", "high"], named)
    page = opened(browser, plan)
    assert page.evaluate("document.body.scrollHeight") < 30_000
    assert (plan.root / "report.html").stat().st_size < 15e6

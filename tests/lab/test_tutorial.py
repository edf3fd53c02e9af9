"""Runs the tutorial's commands, in a folder and under ids that are as awkward as can be."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
from lab.recordings import made, write

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"
IDS = {"p01": "007", "p02": "../../../Zoë {x} $(touch out)", "p03": "=1+1"}


def test_the_tutorial_reaches_a_report(tmp_path):
    folder = tmp_path / "Étude de l'équipe"
    for number, subject in enumerate(IDS):
        for level, task in enumerate(("easy", "hard")):
            own = made(30, seed=2 * number + level, alpha=(20, 5)[level])
            write(folder / "recordings" / f"{subject}_{task}.edf", own)
    script = "".join(
        re.findall(r"```sh\n(.*?)```", TUTORIAL.read_text(encoding="utf-8"), re.DOTALL)
    )
    script = re.sub(r"(?m)^(p0\d),", lambda match: f"{IDS[match[1]]},", script)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    run = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=os.environ | {"PATH": path},
        capture_output=True, text=True, check=False,
    )  # fmt: skip
    assert run.returncode == 0, run.stdout + run.stderr

    results = folder / "my-study" / "results" / "lab"
    scores = pd.read_csv(results / "scores.csv").set_index(["metric", "aggregation"])
    headline = scores.loc["balanced_accuracy", "subjects"]
    assert (headline["independence"], headline["n_subjects"]) == ("new-subject", 3)
    assert headline["value"] > 0.9
    subjects = pd.read_csv(results / "subject-scores.csv", dtype=str)["subject"]
    assert set(subjects) == {"007", IDS["p02"], "'=1+1"}
    stores = list(tmp_path.rglob("*.zarr"))
    assert [store.parents[2] for store in stores] == 6 * [results / "work" / "features"]
    assert not list(tmp_path.rglob("out"))
    assert 'id="figure-quality-lab-1"' in (results / "report.html").read_text(encoding="utf-8")

"""The real `snakemake` command, on a small study."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

import pandas as pd
import pytest
from support.studies import (
    ROOT,
    command,
    make_study,
    plan_in,
    run,
    small_config,
    would_run,
    write_config,
)

from neurocardiac.config.files import merged
from neurocardiac.plan.lock import is_running

pytestmark = pytest.mark.xdist_group("snakemake")
SCORE_COLUMNS = "experiment,dataset,model,protocol,independence,target_data,metric,aggregation,value,ci_low,ci_high,interval,n_subjects,chance,null_mean,p_value,n_permutations"  # noqa: E501
PREDICTION_COLUMNS = (
    "dataset,subject,session,recording,block,start,stop,fold,repeat,alpha,label,predicted,p_rest"
)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = make_study(tmp_path_factory.mktemp("études en cours") / "study")
    assert "results/small/report.html" in run(folder, "snakemake", "-c2").splitlines()[-1]
    return folder


@pytest.fixture
def finished(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy")


def test_the_outputs_have_their_documented_columns(original):
    results = original / "results" / "small"
    assert (results / "scores.csv").read_text().startswith(SCORE_COLUMNS)
    predictions = pd.read_csv(results / "experiments" / "loso" / "predictions.csv")
    assert set(predictions) >= set(PREDICTION_COLUMNS.split(","))
    assert len(predictions) == 3 * 2 * 8
    assert (results / "figures" / "scores.svg").exists()


def test_forked_jobs_give_the_results_of_jobs_in_their_own_processes(original, tmp_path):
    """A job with more than one thread is never forked."""
    threads = [f"{rule}=2" for rule in ("extract_features", "fit_fold", "permute")]
    folder = make_study(tmp_path)
    run(folder, "snakemake", "-c2", "--until", "gather", "--set-threads", *threads)
    for name in ("scores.csv", "experiments/loso/predictions.csv"):
        forked, alone = ((own / "results/small" / name).read_text() for own in (original, folder))
        assert forked == alone


def test_the_report_has_the_memory_of_the_work_and_not_of_the_process_that_waited(original):
    cost = pd.read_csv(original / "results/small/tables/resources.csv", index_col="rule")
    assert cost.loc["fit_fold", "jobs"] == 3
    assert 100 < cost.loc["fit_fold", "peak_megabytes"] < 1000


def test_a_fresh_clone_shows_every_job_and_writes_no_result(tmp_path):
    options = "--config", f"results={tmp_path}"
    jobs = would_run(ROOT, *options)
    assert (jobs["simulate_subject"], jobs["train_fold"]) == (8, 6)
    graph = run(ROOT, "snakemake", "--dag", *options)
    assert graph.count('label = "fit_fold') == jobs["fit_fold"] > 30
    assert not list(tmp_path.iterdir())


def test_planning_and_help_import_nothing_heavy():
    program = """
import sys
import neurocardiac.cli
assert not {"numpy", "pydantic"} & sys.modules.keys()
from neurocardiac.cli.options import DEMO, load_study
from neurocardiac.plan.controller import Plan
Plan(load_study(DEMO, []))
assert not {"torch", "mne", "sklearn", "scipy", "pandas"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True)


def test_nothing_reruns_for_nothing(finished):
    assert not would_run(finished)
    assert not would_run(
        finished, "--config", f"data={finished}/data/", f"results={finished}/../copy/results"
    )
    shutil.rmtree(finished / ".snakemake")
    assert not would_run(finished)


def test_a_reinstall_that_touches_the_scripts_reruns_nothing(finished):
    shutil.copytree(ROOT / "workflow", finished / "workflow", copy_function=shutil.copyfile)
    shutil.copyfile(ROOT / "Snakefile", finished / "Snakefile")
    assert not would_run(finished)


def test_a_changed_setting_reruns_even_without_snakemakes_records(finished):
    shutil.rmtree(finished / ".snakemake")
    write_config(
        finished, merged(small_config(), {"experiments": {"loso": {"model": {"trees": 11}}}})
    )
    assert would_run(finished, "--config", "results=./results/") == {
        "fit_fold": 3,
        "permute": 1,
        "gather": 1,
        "report": 1,
    }


def test_going_back_to_an_earlier_setting_gives_its_scores_again(finished):
    scores = finished / "results" / "small" / "scores.csv"
    first, target = scores.read_text(), "results/small/scores.csv"
    run(
        finished,
        "snakemake",
        "-c1",
        target,
        "--config",
        "statistics={confidence: 0.5}",
        "--forcerun",
        "gather",
    )
    assert scores.read_text() != first
    assert would_run(finished) == {"gather": 1, "report": 1}
    listed = run(finished, "neurocardiac", "clean", "--delete")
    assert "Removed" in listed
    run(finished, "snakemake", "-c1")
    assert scores.read_text() == first


def test_a_deleted_fold_is_the_only_one_to_rerun(finished):
    shutil.rmtree(plan_in(finished, small_config()).stages.fit_fold.jobs[1].output)
    assert would_run(finished) == {"fit_fold": 1, "gather": 1, "report": 1}


def test_a_job_that_was_queued_under_another_config_refuses_to_run(finished):
    job = plan_in(finished, small_config()).stages.fit_fold.jobs[0]
    shutil.rmtree(job.output)
    write_config(finished, small_config(seed=1))
    target = job.output.relative_to(finished)
    assert "changed after this job was submitted" in run(
        finished, "snakemake", "-c1", target, succeeds=False
    )
    assert not job.output.exists()


def test_a_configfile_is_not_merged_into_the_default(finished):
    write_config(
        finished,
        small_config(experiments={"other": {"model": "logistic", "protocol": "loso"}}),
        "other.yaml",
    )
    assert would_run(finished, "--configfile", "config/other.yaml")["fit_fold"] == 3
    assert "experiments/loso" not in run(
        finished, "snakemake", "-n", "--configfile", "config/other.yaml"
    )


def test_snakemakes_own_report_works(finished):
    run(finished, "snakemake", "--report", "all.zip")
    assert (finished / "all.zip").stat().st_size > 100_000


def test_lint_advises_only_per_rule_environments():
    lints = subprocess.run(command("snakemake", "--lint"), cwd=ROOT, capture_output=True, text=True)
    advice = {
        line.strip()
        for line in (lints.stdout + lints.stderr).splitlines()
        if line.strip().startswith("*")
    }
    assert advice == {"* Specify a conda environment or container for each rule.:"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("trees", "tress", 'experiments.loso.model: Unknown key "tress". Did you mean "trees"?'),
        ("path: eegmat", "path: elsewhere", "data/elsewhere: there is no such folder"),
        ("path: eegmat", "path: eegmat\n    exclude: [010]", "in quotes"),
        ("study: small", "study: small\nstudy: large", '"study" appears twice'),
    ],
)
def test_a_fault_in_the_config_ends_before_any_job(tmp_path, old, new, message):
    file = make_study(tmp_path, subjects=[0, 1]) / "config" / "config.yaml"
    file.write_text(file.read_text().replace(old, new))
    output = run(tmp_path, "snakemake", "-c1", succeeds=False)
    assert message in output
    assert "Traceback" not in output
    assert not (tmp_path / "results").exists()


def test_a_truncated_file_fails_its_subject_alone_and_is_named_last(tmp_path):
    folder = make_study(tmp_path)
    damaged = folder / "data" / "eegmat" / "Subject01_2.edf"
    damaged.write_bytes(damaged.read_bytes()[:50_000])
    raw = {path: (path.read_bytes(), path.stat().st_mtime) for path in damaged.parent.iterdir()}
    output = run(folder, "snakemake", "-c2", succeeds=False)
    ending = " ".join(output.splitlines()[-2:])
    assert "Subject01_2.edf: the file is truncated" in ending
    assert 'add "Subject01_2" to datasets.eegmat.exclude' in ending
    assert "Traceback" not in output
    made = {path.parent.name for path in (folder / "results/small/work").glob("*/*/*/*")}
    assert made == {"Subject00", "Subject02"}
    assert raw == {
        path: (path.read_bytes(), path.stat().st_mtime) for path in damaged.parent.iterdir()
    }
    status = run(folder, "neurocardiac", "status")
    assert "Failed: extract_features eegmat Subject01" in status
    assert "is truncated" in status
    assert status.splitlines()[-1] == "snakemake -c all"


@contextmanager
def in_a_long_fold(folder):
    """Yield a Snakemake that is at work on the first of some folds that take many seconds."""
    config = merged(small_config(), {"experiments": {"loso": {"model": {"trees": 10_000}}}})
    config["experiments"]["loso"]["model"]["backend"] = "scikit-learn"
    write_config(folder, config)
    scratch = Path(mkdtemp())  # pytest's own paths are too long for a socket.
    with subprocess.Popen(
        command("snakemake", "-c1", "--until", "fit_fold"),
        cwd=folder,
        env=os.environ | {"TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as snakemake:
        try:
            while not list(folder.glob("results/small/work/**/folds/.partial-*/*")):
                assert snakemake.poll() is None
                time.sleep(0.1)
            yield snakemake
            assert not list(scratch.glob("neurocardiac-*"))
        finally:
            with suppress(ProcessLookupError):
                os.killpg(snakemake.pid, signal.SIGKILL)
            shutil.rmtree(scratch)


def test_ctrl_c_leaves_nothing_behind_and_is_called_an_interruption(finished):
    with in_a_long_fold(finished) as snakemake:
        os.killpg(snakemake.pid, signal.SIGINT)
        console = snakemake.communicate()[1]
    assert "The run was interrupted" in console.splitlines()[-1]
    assert "Traceback" not in console
    assert not list(finished.rglob(".partial-*"))
    assert "cause: interrupted" in run(finished, "neurocardiac", "status")


def test_status_knows_a_local_job_that_outlives_snakemake(finished):
    with in_a_long_fold(finished) as snakemake:
        os.killpg(snakemake.pid, signal.SIGSTOP)
        snakemake.kill()
        snakemake.wait()
        status = run(finished, "neurocardiac", "status")
        os.killpg(snakemake.pid, signal.SIGTERM)
        os.killpg(snakemake.pid, signal.SIGCONT)
        snakemake.communicate()
    assert "some of its jobs go on" in status
    assert "Failed" not in status


def test_touching_an_unfinished_study_invents_no_failure_and_no_report(finished):
    write_config(finished, small_config(seed=1))
    assert "The report is at" not in run(finished, "snakemake", "-c1", "--touch")
    assert "Failed" not in run(finished, "neurocardiac", "status")


def test_a_running_study_refuses_a_second_start_even_after_another_finishes(finished):
    """The first is frozen, so that it certainly outlasts the others."""
    write_config(finished, small_config(study="long"), "long.yaml")
    long = "-c1", "--configfile", "config/long.yaml"
    first = subprocess.Popen(
        command("snakemake", *long), cwd=finished, stderr=subprocess.DEVNULL, start_new_session=True
    )
    try:
        while not any(log.read_text() for log in finished.glob("results/long/logs/**/*.log")):
            assert first.poll() is None
            time.sleep(0.1)
        os.killpg(first.pid, signal.SIGSTOP)
        run(finished, "snakemake", "-c1", "--until", "gather", "--forcerun", "gather")
        assert "is already running" in run(finished, "snakemake", *long, succeeds=False)
    finally:
        os.killpg(first.pid, signal.SIGKILL)
        first.wait()
    assert not is_running(finished / "results" / "long")
    assert "killed before it could finish" in run(
        finished, "neurocardiac", "status", "config/long.yaml"
    )
    run(finished, "snakemake", "-c2", *long[1:], "--until", "gather")
    scores = {
        (finished / "results" / study / "scores.csv").read_text() for study in ("small", "long")
    }
    assert len(scores) == 1

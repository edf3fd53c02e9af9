"""On a real Slurm: `status` names each fault, and its command ends in an unbroken run's scores."""

import os
import re
import shlex
import shutil
import signal
import subprocess

import pytest
from support.cluster import ON_SLURM, client, eventually, queued, started
from support.studies import (
    make_study,
    plan_in,
    run,
    run_in_process,
    small_config,
    would_run,
    write_config,
)

pytestmark = [pytest.mark.usefixtures("slurm"), pytest.mark.xdist_group("slurm")]
ONCE = *ON_SLURM, "--retries", "0"


def outputs(folder):
    results = folder / "results" / "small"
    return [
        (results / name).read_text() for name in ("scores.csv", "experiments/loso/predictions.csv")
    ]


def lacking_one_fold(folder, config=None):
    """An unbroken run's outputs, and the job whose result has since been removed."""
    plan = run_in_process(plan_in(make_study(folder, config), config or small_config()), "gather")
    job = next(iter(plan.plans["loso"].folds.values()))
    shutil.rmtree(job.output)
    return outputs(folder), job


def recover(folder, expected, cause, rule="fit_fold"):
    status = run(folder, "neurocardiac", "status")
    assert status.count("Failed:") == 1
    assert f"cause: {cause}" in status
    assert (folder / re.search("log: (.*)", status)[1]).exists() or cause == "cancelled"
    assert would_run(folder) == {rule: 1, "gather": 1, "report": 1}
    assert status.splitlines()[-1] == "snakemake --profile profiles/slurm"
    console = run(folder, *shlex.split(status.splitlines()[-1]))
    assert console.count("has been submitted with SLURM") == 1
    assert outputs(folder) == expected
    assert "Finished" in run(folder, "neurocardiac", "status")


def test_slurm_gives_the_local_predictions_though_a_fold_is_cancelled(tmp_path):
    local = make_study(tmp_path / "local")
    run_in_process(plan_in(local, small_config()), "gather")
    folder = make_study(tmp_path / "cluster")
    with started(folder, "snakemake", *ONCE) as snakemake:
        client("scancel", eventually(lambda: queued(folder, "fit_fold_wildcards_loso_Subject01")))
    assert snakemake.returncode == 1

    assert "incomplete/report.html" in run(folder, "neurocardiac", "report")
    assert (
        "It rests on 2 of 3 fold jobs"
        in (folder / "results/small/incomplete/report.html").read_text()
    )
    assert not (folder / "results/small/scores.csv").exists()
    recover(folder, outputs(local), "cancelled")


def test_a_network_gets_an_a100_and_stops_at_once_if_it_does_not_work(tmp_path):
    config = small_config(experiments={"loso": {"model": "light-cnn", "protocol": "loso"}})
    config["statistics"]["holdout_subjects"] = ["Subject00"]
    run_in_process(plan_in(make_study(tmp_path, config), config), "audit_design")
    console = run(tmp_path, "snakemake", *ONCE, succeeds=False)
    assert "This job asked for a GPU" in console.splitlines()[-1]
    job = re.search(r"SLURM jobid (\d+)", console)[1]
    assert "gpu:a100" in client("scontrol", "show", "job", job)


@pytest.mark.slow
def test_a_memory_kill(tmp_path):
    expected, _ = lacking_one_fold(tmp_path)
    run(tmp_path, "snakemake", *ONCE, "--set-resources", "fit_fold:mem_mb=100", succeeds=False)
    recover(tmp_path, expected, "out of memory")


@pytest.mark.slow
def test_a_time_limit_during_training(tmp_path):
    model = {"kind": "transformer", "epochs": 30, "patience": 30, "batch_size": 8}
    config = small_config(
        experiments={"loso": {"model": model, "protocol": "loso", "allow_cpu": True}}
    )
    config["statistics"]["holdout_subjects"] = ["Subject00"]
    expected, job = lacking_one_fold(tmp_path, config)
    with started(tmp_path, "snakemake", *ONCE):
        eventually(lambda: job.log.exists() and "epoch 2/" in job.log.read_text())
        # Frozen until the limit, so that the test does not depend on this machine's speed.
        own = queued(tmp_path, "train_fold")
        client("scancel", "--signal=STOP", own)
        client("scontrol", "update", f"JobId={own}", "TimeLimit=1")
    recover(tmp_path, expected, "time limit reached", "train_fold")
    assert "resuming at epoch" in job.log.read_text()


@pytest.mark.slow
def test_snakemake_and_its_job_are_killed_in_mid_write(tmp_path):
    config = small_config(
        experiments={
            "loso": {
                "model": {"kind": "forest", "trees": 5000},
                "protocol": "loso",
                "permutations": 0,
            }
        }
    )
    expected, job = lacking_one_fold(tmp_path, config)
    with started(tmp_path, "snakemake", *ON_SLURM) as snakemake:
        eventually(lambda: list(job.output.parent.glob(".partial-*")))
        os.killpg(snakemake.pid, signal.SIGKILL)
        for line in client("scontrol", "listpids", queued(tmp_path, "fit_fold")).splitlines()[1:]:
            subprocess.run(["kill", "-KILL", line.split()[0]], capture_output=True)
    eventually(lambda: not queued(tmp_path, "fit_fold"))
    recover(tmp_path, expected, "killed")
    assert ".partial-" in run(tmp_path, "neurocardiac", "clean", "--delete")
    assert not list(job.output.parent.glob(".partial-*"))
    assert not would_run(tmp_path)


@pytest.mark.slow
def test_a_full_disk(tmp_path):
    (disk := tmp_path / "results").mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk], capture_output=True
    ).returncode:
        pytest.skip("mounting a small file system needs root")
    try:
        expected, _ = lacking_one_fold(tmp_path)
        (disk / "ballast").write_bytes(bytes(shutil.disk_usage(disk).free - 8192))
        run(tmp_path, "snakemake", *ONCE, succeeds=False)
        (disk / "ballast").unlink()
        recover(tmp_path, expected, "The disk or quota is full")
    finally:
        client("umount", "--lazy", disk)


@pytest.mark.slow
def test_the_config_is_edited_while_a_job_queues(tmp_path):
    expected, _ = lacking_one_fold(tmp_path)
    with started(tmp_path, "snakemake", *ONCE, "--set-resources", "fit_fold:slurm_extra='--hold'"):
        job = eventually(lambda: queued(tmp_path, "fit_fold", "PENDING"))
        assert re.search(r"loso folds +2 +0 +1 +0", run(tmp_path, "neurocardiac", "status"))
        write_config(tmp_path, small_config(seed=1))
        client("scontrol", "release", job)
    write_config(tmp_path, small_config())
    recover(tmp_path, expected, "The config or the raw data changed")

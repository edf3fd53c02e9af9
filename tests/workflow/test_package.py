"""Installed outside the checkout, `init` and then `snakemake` work."""

import os
import shutil
import subprocess
import sys

import pytest
from support.studies import ROOT, run, small_config, write_config, write_eegmat


@pytest.fixture
def source(tmp_path):
    """A git repository of the working tree as it is, committed or not."""
    listed = subprocess.run(
        ["git", "ls-files", "-co", "--exclude-standard"], cwd=ROOT, capture_output=True, text=True
    )
    if listed.returncode:
        pytest.skip("this is no git checkout")
    copy = tmp_path / "source"
    for name in filter(lambda name: os.path.lexists(ROOT / name), listed.stdout.splitlines()):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy / name, follow_symlinks=False)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init", "-q"], ["add", "-A"], [*author, "commit", "-qm", "Copy"]):
        subprocess.run(["git", *words], cwd=copy, check=True)
    return copy


def installed(source, how):
    """A study folder, and an environment in which the installed copy hides the checkout."""
    home, target = source.parent, f"git+{source.as_uri()}"
    if how == "wheel":  # By way of the sdist, as a release is built.
        subprocess.run([sys.executable, "-m", "build", "-o", home / "dist", source], check=True)
        (target,) = (home / "dist").glob("*.whl")
    install = ["pip", "install", "--quiet", "--no-deps", "--target", home / "site", target]
    subprocess.run([sys.executable, "-m", *install], check=True)
    shutil.rmtree(source)
    environment = os.environ | {"PYTHONPATH": str(home / "site")}
    run(home, "neurocardiac", "init", "my study", env=environment)
    return home / "my study", environment


@pytest.mark.parametrize("how", ["wheel", "git"])
def test_the_package_carries_the_workflow(source, how):
    folder, environment = installed(source, how)
    carried = folder.parent / "site/neurocardiac/template"
    for own in (
        path for name in ("workflow", "config", "profiles") for path in (ROOT / name).rglob("*.*")
    ):
        assert (
            own.suffix == ".pyc"
            or (carried / own.relative_to(ROOT)).read_bytes() == own.read_bytes()
        )
    assert "train_fold" in run(folder, "snakemake", "-n", env=environment)
    assert "would be overwritten" in run(folder, "neurocardiac", "init", ".", succeeds=False)
    if how == "wheel":
        write_eegmat(folder / "data/eegmat", range(2))
        write_config(folder, small_config())
        assert "The report is at" in run(folder, "snakemake", "-c2", env=environment)

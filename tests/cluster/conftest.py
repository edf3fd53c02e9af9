import shutil
import subprocess

import pytest


@pytest.fixture(scope="session")
def slurm():
    """The cluster of tests/bin/local-slurm. Tests cancel and kill jobs, so never any other."""
    if shutil.which("scontrol"):
        shown = subprocess.run(["scontrol", "show", "config"], capture_output=True, text=True)
        if ["ClusterName", "=", "local"] in map(str.split, shown.stdout.splitlines()):
            return
    pytest.skip('no test cluster: tests/bin/local-slurm up && eval "$(tests/bin/local-slurm env)"')

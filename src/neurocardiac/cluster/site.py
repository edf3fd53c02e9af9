"""The site's Slurm settings, which stand in the Snakemake profile alone."""

import shutil
from pathlib import Path
from typing import Any

from neurocardiac.config.files import read_yaml

PROFILE = Path("profiles/slurm")


def uses_slurm() -> bool:
    return bool(shutil.which("sbatch")) and PROFILE.is_dir()


def placement(rule: str) -> dict[str, Any]:
    """The account, partition and GPU that the profile gives this rule, as submitit names them."""
    profile = read_yaml(PROFILE / "config.yaml")
    resources = profile.get("default-resources", {}) | profile.get("set-resources", {}).get(
        rule, {}
    )
    keys = {
        "slurm_account": "slurm_account",
        "slurm_partition": "slurm_partition",
        "gres": "slurm_gres",
    }
    return {keys[key]: str(value).strip("'") for key, value in resources.items() if key in keys}

"""Makes a study folder from the workflow that the package carries."""

import shutil
from pathlib import Path

from neurocardiac.errors import InputError

_TEMPLATE = Path(__file__).with_name("template")
SNAKEFILE = (_TEMPLATE / "Snakefile").resolve()

# The rules stay in the package, so that an upgrade cannot leave them behind the library.
_STUDY_SNAKEFILE = """from neurocardiac.study_folder import SNAKEFILE

workflow.include(SNAKEFILE, overwrite_default_target=True)
"""


def make_study_folder(folder: Path) -> None:
    editable = ("config", "profiles")
    if taken := [name for name in ("Snakefile", *editable) if (folder / name).exists()]:
        raise InputError(
            f"{folder} already holds {', '.join(taken)}, which would be overwritten. "
            "Choose another folder."
        )
    try:
        for name in editable:
            shutil.copytree(_TEMPLATE / name, folder / name, copy_function=shutil.copyfile)
        (folder / "Snakefile").write_text(_STUDY_SNAKEFILE)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}. Choose a folder you can write to.") from None

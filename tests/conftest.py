import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def real_data():
    """The folder of public recordings and reference outputs, which is never committed."""
    folder = (ROOT / os.environ.get("NEUROCARDIAC_TEST_DATA", "../shared/data")).resolve()
    if not folder.is_dir():
        pytest.skip(f"no real data at {folder}; set NEUROCARDIAC_TEST_DATA")
    return folder

"""Config files as editors save them and people type them."""

import pytest

from neurocardiac.cli.options import load_study
from neurocardiac.errors import InputError

CONFIG = """study: lab
seed: 10
datasets:
  lab:
    reader: sheet
    path: Zoë/samples.csv
    exclude: ["007"]
experiments:
  loso: {model: logistic, protocol: loso}
statistics:
  permutations: 19
"""


def loaded(folder, text, encoding="utf-8"):
    (folder / "study.yaml").write_bytes(text.encode(encoding))
    return load_study(folder / "study.yaml", None)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_windows_editors_change_nothing(tmp_path, encoding):
    study = loaded(tmp_path, CONFIG.replace("\n", "\r\n"), encoding)
    assert study == loaded(tmp_path, CONFIG)
    assert study.datasets["lab"].exclude == ("007",)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"007"', "007", "line 7: YAML reads 007 as 7.*quotes"),
        ("seed: 10", "seed: 010", "reads 010 as 8"),
        ("19", "1:30", "reads 1:30 as 90"),
        ("19", "yes", '"permutations" takes a number'),
        ("seed: 10", "seed:", "seed: This key has no value"),
        ("seed: 10", "seed:\N{NO-BREAK SPACE}10", "line 2.*no-break space"),
        ("    path", "\tpath", "line 6.*the tab"),
        ("exclude", "thresholds: [3, 2]\n    exclude", "must rise"),
        ("exclude", "thresholds: [4,5]\n    classes: [a, b]\n    exclude", "make 3 classes"),
    ],
)
def test_what_yaml_would_misread_is_refused(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        loaded(tmp_path, CONFIG.replace(old, new))

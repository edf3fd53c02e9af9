import io

import pandas as pd
import pytest

from neurocardiac.config.datasets import FeatureTable
from neurocardiac.datasets.feature_table import feature_names, list_recordings, read_windows
from neurocardiac.datasets.text_tables import column, numbers_in
from neurocardiac.errors import InputError

PLAIN = """subject,label,start,Fz_alpha,Fz_beta
007,low,0,1.5,-0.25
007,low,30,2.5,
007,high,60,3.5,1200.75
012,high,0,4.5,2e-3
"""


def read(path, **keys):
    """The listing, and each feature's values as text, so that NaN equals NaN."""
    keys = {"columns": {"start": "start"}, "features": "Fz_*", "window_seconds": 30} | keys
    settings = FeatureTable(reader="table", path=path, **keys)
    table, _ = read_windows(settings, path)
    names = feature_names(table, settings, "features", path)
    values = [str(numbers_in(column(table, name, path), path).tolist()) for name in names]
    return list_recordings(settings, path), values


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "table.csv").write_bytes(text.encode())
        return tmp_path / "table.csv"

    return save


def test_runs_of_one_label_are_blocks_and_ids_keep_their_zeros(saved):
    listing, values = read(saved(PLAIN), classes=["low", "high"])
    assert listing.classes == ("low", "high")
    assert [(found.subject, found.spans) for found in listing.recordings] == [
        ("007", (("low", 0, 60), ("high", 60, 90))),
        ("012", (("high", 0, 30),)),
    ]
    assert values == ["[1.5, 2.5, 3.5, 4.5]", "[-0.25, nan, 1200.75, 0.002]"]


HEADER, *ROWS = PLAIN.splitlines()
AS_SAVED = {
    "decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "BOM and CRLF": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "title rows": "Features, by subject\n\n" + PLAIN,
    "empty rows": PLAIN.replace("\n012", "\n\n,,,,\n012") + ",,,,\n",
    "letter case": "\n".join([HEADER.upper(), *ROWS]),
    "rows reversed": "\n".join([HEADER, *reversed(ROWS)]),
    "two files joined": PLAIN.replace("\n012", f"\n{HEADER}\n012"),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_table_reads_alike_however_it_was_saved(saved, form):
    assert read(saved(AS_SAVED[form])) == read(saved(PLAIN))


def test_parquet_reads_as_text_does(saved, tmp_path):
    pd.read_csv(io.StringIO(PLAIN), dtype={"subject": str}).to_parquet(tmp_path / "table.parquet")
    assert read(tmp_path / "table.parquet") == read(saved(PLAIN))


def test_a_wildcard_takes_neither_row_numbers_nor_describing_columns(saved):
    numbered = "\n".join([f",{HEADER}", *(f"{n},{row}" for n, row in enumerate(ROWS))])
    assert read(saved(numbered), features="*") == read(saved(PLAIN))
    with pytest.raises(InputError, match="give the answer away"):
        read(saved(PLAIN), features=["Fz_alpha", "start"])


@pytest.mark.parametrize(
    ("first", "second"),
    [("007", "7"), ("7", "7.0"), ("ann", "Ann"), ("ann", "ann."), ("Zo\u00eb", "Zoe\u0308")],
)
def test_one_person_under_two_spellings_is_refused(saved, first, second):
    with pytest.raises(InputError, match='line 5: "subject" holds both'):
        read(saved(PLAIN.replace("007", first).replace("012", second)))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("2.5", "#DIV/0!", 'line 3: "Fz_alpha" holds "#DIV/0!"'),
        ("1200.75", '"1,200"', "line 4: .* decimals or thousands"),
        ("low,30", "low,0", "line 3: 007 already has a window"),
        ("low,30", ",30", 'line 3: "label" is empty'),
        ("low,30", "low\u200b,30", "line 3: .* cannot be seen"),
        ("label", "labels", 'no column "label". Did you mean "labels"'),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_line(saved, old, new, cause):
    with pytest.raises(InputError, match=cause):
        read(saved(PLAIN.replace(old, new)))

"""Reads a lab's small tables, as text or xlsx, within the limits."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import pandas as pd

from neurocardiac.datasets.formats import damage_as_input_error
from neurocardiac.datasets.limits import MOST_ROWS, MOST_TABLE_MEGABYTES, refuse_above
from neurocardiac.datasets.text_layout import column_key, naming, unreadable_as_input_error
from neurocardiac.datasets.text_tables import column, read_table
from neurocardiac.errors import InputError

_IN_SECONDS = re.compile(r"_?[(\[](s|sec|seconds)[)\]]$|_(s|sec|seconds)$")
_MOST_COLUMNS = 256


def read_lab_table(path: Path, known: Sequence[str]) -> pd.DataFrame:
    """Text cells by line number, under `column_key` names. `Onset (s)` is `onset`."""
    with unreadable_as_input_error(path):
        refuse_above(MOST_TABLE_MEGABYTES, path.stat().st_size / 1e6, "megabytes", path)
    table = (
        _read_workbook(path, known) if path.suffix.lower() == ".xlsx" else read_table(path, known)
    )
    return table.rename(columns=lambda name: _IN_SECONDS.sub("", column_key(name)))


def texts_in(table: pd.DataFrame, name: str, path: Path) -> pd.Series:
    """Empty throughout where there is no such column."""
    if name not in table:
        return pd.Series("", table.index, name=name)
    return column(table, name, path).fillna("").str.strip()


def _read_workbook(path: Path, known: Sequence[str]) -> pd.DataFrame:
    """The first worksheet that has a header, which is the row with the most `known` names."""
    from openpyxl import load_workbook

    with damage_as_input_error(path), path.open("rb") as file:
        unpacked = sum(member.file_size for member in ZipFile(file).infolist())
        refuse_above(MOST_TABLE_MEGABYTES, unpacked / 1e6, "megabytes, unpacked", path)
        for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
            rows = dict(_filled_rows(sheet, path))
            scores = {line: naming(known)(cells, []) for line, cells in rows.items()}
            if scores and scores[header := max(scores, key=scores.__getitem__)] > 1:
                below = {n: row for n, row in rows.items() if n > header and row != rows[header]}
                return pd.DataFrame([*below.values()], [*below], rows[header], dtype=str)
    raise InputError(f"{path}: no worksheet has a header like {', '.join(known[:3])}. Add one.")


def _filled_rows(sheet: Any, path: Path) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # The stated size may be a million empty rows.
    for line, cells in enumerate(sheet.iter_rows(), start=1):
        if any(texts := list(map(_as_shown, cells[:_MOST_COLUMNS]))):
            refuse_above(MOST_ROWS, line, "rows", path)
            yield line, texts + [""] * (_MOST_COLUMNS - len(texts))


def _as_shown(cell: Any) -> str:
    """Excel keeps 007 as the number 7 in the format `000`."""
    if isinstance(cell.value, int) and set(cell.number_format) == {"0"}:
        return str(cell.value).zfill(len(cell.number_format))
    return "" if cell.value is None else str(cell.value).strip()

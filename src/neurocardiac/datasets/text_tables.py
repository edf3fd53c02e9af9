"""Reads tables as people and spreadsheets save them."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from neurocardiac.config.base import nearest
from neurocardiac.datasets.text_layout import (
    BLANKS,
    Header,
    column_key,
    find_header,
    naming,
    unreadable_as_input_error,
)
from neurocardiac.errors import InputError

__all__ = ["column", "column_key", "names_in", "numbers_in", "read_table", "rows_under"]


def read_table(path: Path, needed: Sequence[str]) -> pd.DataFrame:
    """The table, indexed by line number. Cells of a text file stay text, so `007` is kept.

    The header is the first line that holds the most `needed` names, which also settles the
    separator and passes over title rows. Look columns up with `column`.
    """
    with unreadable_as_input_error(path):
        if path.suffix.lower() == ".parquet":
            table = _read_parquet(path)
        else:
            table = rows_under(find_header(path, naming(needed)), path)
    if table.empty:
        raise InputError(f"{path}: the table has no rows. Save it again, whole.")
    return table


def rows_under(header: Header, path: Path) -> pd.DataFrame:
    """The cells as text, by line number, less empty rows and repeats of the header."""
    with path.open(encoding="utf-8-sig") as file:
        for _ in range(header.lines_above):
            file.readline()
        cells = pd.read_csv(
            file,
            sep=header.separator,
            header=None,
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    cells.index += header.lines_above + 1
    names, rows = cells.iloc[0], cells.iloc[1:]
    filled = rows.apply(lambda values: values.str.strip() != "").any(axis=1)
    repeats_header = (rows == names).all(axis=1)
    return rows[filled & ~repeats_header].set_axis([name.strip() for name in names], axis=1)


def column(table: pd.DataFrame, name: str, path: Path) -> pd.Series:
    found = [i for i, header in enumerate(table.columns) if column_key(header) == column_key(name)]
    if not found:
        raise InputError(f'{path}: there is no column "{name}". {nearest(name, table.columns)}')
    if len(found) > 1:
        raise InputError(f'{path}: {len(found)} columns are called "{name}". Rename all but one.')
    return table.iloc[:, found[0]]


def names_in(cells: pd.Series, path: Path) -> pd.Series:
    """A column of ids or classes. Each cell must be filled, and each name spelt one way."""
    names = cells.astype("string").fillna("").str.strip().astype(str)
    if (names == "").any():
        raise InputError(
            f'{path}, line {(names == "").idxmax()}: "{cells.name}" is empty. Fill it in, or '
            "remove the row."
        )
    spellings: dict[str, str] = {}
    for name in names.unique():
        if not name.replace("\xa0", " ").isprintable():
            raise InputError(
                f'{path}, line {(names == name).idxmax()}: "{cells.name}" holds {name!r:.60}, '
                "with a character that cannot be seen. Type the name again."
            )
        if spellings.setdefault(key := _likeness(name), name) != name:
            raise InputError(
                f'{path}, line {(names == name).idxmax()}: "{cells.name}" holds both '
                f'"{spellings[key]}" and "{name}". Spell them alike if they are the same, and '
                "rename one if not."
            )
    return names


def numbers_in(cells: pd.Series, path: Path) -> pd.Series:
    """A column of numbers, with a decimal point or a decimal comma. Blank cells are NaN."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells.astype(float)
    text = cells.astype("string").fillna("").str.strip().str.replace("−", "-")
    filled = text[~text.str.lower().isin(BLANKS)]
    with_comma = filled[filled.str.contains(",")]
    if len(with_comma):
        may_group_thousands = with_comma.str.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}").all()
        if may_group_thousands or filled.str.contains(".", regex=False).any():
            raise InputError(
                f'{path}, line {with_comma.index[0]}: in "{cells.name}", the comma of '
                f'"{with_comma.iloc[0]}" may mark decimals or thousands. Save the numbers with '
                "a decimal point and no thousands separator."
            )
        filled = filled.str.replace(",", ".")
    unreadable = filled[pd.to_numeric(filled, errors="coerce").isna()]
    if len(unreadable):
        raise InputError(
            f'{path}, line {unreadable.index[0]}: "{cells.name}" holds "{unreadable.iloc[0]:.40}", '
            "which is not a number. Correct the cell, or leave it empty."
        )
    return filled.astype(np.float64).reindex(cells.index)


def _likeness(name: str) -> str:
    """7, 007 and 7.0 may be one subject, who would then be both trained on and tested."""
    plain = column_key(unicodedata.normalize("NFKC", name)).rstrip(".,;")
    return re.sub(r"(?<![\d.])0+(?=\d)|(?<=\d)\.0+$", "", plain)


def _read_parquet(path: Path) -> pd.DataFrame:
    table = pd.read_parquet(path)
    table = table.reset_index(drop=not any(table.index.names))
    return table.set_axis(table.index + 1)

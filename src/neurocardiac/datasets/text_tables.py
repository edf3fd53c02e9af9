"""Reads tables as people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from neurocardiac.config.base import nearest
from neurocardiac.errors import InputError

_SEPARATORS = ",;\t|"
_TITLE_LINES = 30
_BLANKS = {"", "na", "n/a", "nan", "null", "none", "#n/a"}


def column_key(name: object) -> str:
    """What two spellings of one column name have in common."""
    return re.sub(r"[\s_-]+", "_", str(name).strip().casefold())


def read_table(path: Path, needed: Sequence[str]) -> pd.DataFrame:
    """The table, indexed by line number. Cells of a text file stay text, so `007` is kept.

    The header is the first line that holds the most `needed` names, which also settles the
    separator and passes over title rows. Look columns up with `column`.
    """
    try:
        table = (
            _read_parquet(path) if path.suffix.lower() == ".parquet" else _read_text(path, needed)
        )
    except FileNotFoundError:
        raise InputError(
            f"{path}: there is no such file. Check `data` and the data set's `path`."
        ) from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: it is not UTF-8 text. Save it as CSV UTF-8.") from None
    except (OSError, ValueError, csv.Error) as error:
        raise InputError(
            f"{path}: it cannot be read as a table ({error}). Save it again."
        ) from None
    if table.empty:
        raise InputError(f"{path}: the table has no rows. Save it again, whole.")
    return table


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
        # 7, 007 and 7.0 may be one subject, who would then be both trained on and tested.
        key = re.sub(r"(?<![\d.])0+(?=\d)|(?<=\d)\.0+$", "", column_key(name))
        if spellings.setdefault(key, name) != name:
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
    filled = text[~text.str.lower().isin(_BLANKS)]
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


def _read_parquet(path: Path) -> pd.DataFrame:
    table = pd.read_parquet(path)
    table = table.reset_index(drop=not any(table.index.names))
    return table.set_axis(table.index + 1)


def _read_text(path: Path, needed: Sequence[str]) -> pd.DataFrame:
    text = path.read_text(encoding="utf-8-sig")
    lines = text.split("\n", _TITLE_LINES)[:_TITLE_LINES]
    wanted = set(map(column_key, needed))

    def names_found(candidate: tuple[int, str]) -> int:
        cells = next(csv.reader([lines[candidate[0]]], delimiter=candidate[1]), [])
        return len(wanted.intersection(column_key(cell).strip('"') for cell in cells))

    candidates = [(line, separator) for line in range(len(lines)) for separator in _SEPARATORS]
    header, separator = max(candidates, key=names_found)
    cells = pd.read_csv(
        io.StringIO(text.split("\n", header)[-1]),
        sep=separator,
        header=None,
        dtype=str,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
    )
    cells.index += header + 1
    names, rows = cells.iloc[0], cells.iloc[1:]
    filled = rows.apply(lambda values: values.str.strip() != "").any(axis=1)
    repeats_header = (rows == names).all(axis=1)
    return rows[filled & ~repeats_header].set_axis([name.strip() for name in names], axis=1)

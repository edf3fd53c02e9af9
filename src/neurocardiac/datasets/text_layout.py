"""Finds the header and the separator of a text table. Listings use it, so it needs no pandas."""

import csv
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeAlias

from neurocardiac.errors import InputError

BLANKS = frozenset({"", "na", "n/a", "nan", "null", "none", "#n/a"})
"""What a cell with no value holds, in lower case."""

_SEPARATORS = ",;\t|"
_TITLE_LINES = 100

Cells: TypeAlias = list[str]
HeaderScore: TypeAlias = Callable[[Cells, Cells], int]
"""(a line, the next line that is not empty) -> how much the first looks like the header."""


class Header(NamedTuple):
    lines_above: int
    separator: str
    names: Cells


def column_key(name: object) -> str:
    """What two spellings of one column name have in common."""
    return re.sub(r"[\s_-]+", "_", str(name).strip().casefold())


def number_in(cell: str) -> float:
    """The cell's value, with a decimal point or a decimal comma, or NaN where it has none."""
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan


def split_lines(lines: Iterable[str], separator: str) -> Iterator[Cells]:
    """One row for each line, even where a quote is left open."""
    for line in lines:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        yield [cell.strip() for cell in cells]


def naming(needed: Sequence[str]) -> HeaderScore:
    """The header is the line that holds the most `needed` names."""
    wanted = set(map(column_key, needed))
    return lambda cells, _: len(wanted.intersection(map(column_key, cells)))


def find_header(path: Path, score: HeaderScore) -> Header:
    """The first line that scores best, which settles the separator and passes over title rows."""
    with unreadable_as_input_error(path), path.open(encoding="utf-8-sig") as file:
        lines = list(islice(file, _TITLE_LINES))
        candidates = []
        for separator in _SEPARATORS:
            rows = [(n, row) for n, row in enumerate(split_lines(lines, separator)) if any(row)]
            for (number, cells), (_, below) in zip(rows, [*rows[1:], (0, [])], strict=False):
                candidates.append((score(cells, below), Header(number, separator, cells)))
    if not candidates:
        raise InputError(f"{path}: the file is empty. Save it again, whole.")
    return max(candidates, key=lambda scored: (scored[0], -scored[1].lines_above))[1]


@contextmanager
def unreadable_as_input_error(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise InputError(
            f"{path}: there is no such file. Check `data` and the data set's `path`."
        ) from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: it is not UTF-8 text. Save it as CSV UTF-8.") from None
    except (OSError, ValueError, csv.Error) as error:
        raise InputError(
            f"{path}: it cannot be read as a table ({str(error).strip()}). Save it again."
        ) from None

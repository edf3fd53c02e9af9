"""The label files of CLARE and CL-Drive: one for each person, a row for each 10 s."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TypeAlias

from neurocardiac.datasets.recording import LabelSpan
from neurocardiac.datasets.text_layout import (
    BLANKS,
    column_key,
    find_header,
    number_in,
    split_lines,
    unreadable_as_input_error,
)
from neurocardiac.errors import InputError

CLASSES = ("low", "high")
RATING_SECONDS = 10.0
SCALE = (1, 9)

Ratings: TypeAlias = dict[int, dict[float, float]]
"""By the number of the task, then by the second of the task at which the rated stretch ends."""


def read_ratings(path: Path, prefix: str, time_column: str | None) -> Ratings:
    """The columns named `<prefix><number>`. With no time column, a row's position is its time."""
    rated = re.compile(rf"{prefix}(\d+)")
    header = find_header(
        path, lambda cells, _: sum(bool(rated.match(column_key(c))) for c in cells)
    )
    keys = [column_key(name) for name in header.names]
    tasks = {at: int(match[1]) for at, key in enumerate(keys) if (match := rated.fullmatch(key))}
    if not tasks or len(set(tasks.values())) < len(tasks) or time_column not in (None, *keys):
        expected = ", ".join(filter(None, [time_column, f"{prefix}1", f"{prefix}2"]))
        raise InputError(
            f"{path}: its columns are {', '.join(header.names):.200}, where {expected} and so on "
            "should each come once. Use the file as it was published."
        )

    with unreadable_as_input_error(path), path.open(encoding="utf-8-sig") as file:
        lines = islice(
            enumerate(split_lines(file, header.separator), 1), header.lines_above + 1, None
        )
        # A row of empty cells keeps its 10 s. An empty line is such a row only in a lone column.
        rows = [(line, cells) for line, cells in lines if cells or len(keys) == 1]

    ratings: Ratings = {task: {} for task in tasks.values()}
    end = 0.0
    for line, cells in rows:
        where = f"{path}, line {line}"
        if any(cells[len(keys) :]):
            raise InputError(f"{where}: it has more cells than the header. Remove the extra ones.")
        filled = {at: cell for at, cell in enumerate(cells) if cell.lower() not in BLANKS}
        if time_column is None:
            end += RATING_SECONDS
        elif filled:
            end = _next_end(filled.get(keys.index(time_column), ""), end, where)
        for at in filled.keys() & tasks.keys():
            ratings[tasks[at]][end] = _rating(filled[at], where)
    return {task: own for task, own in ratings.items() if own}


def label_spans(
    ratings: Mapping[float, float], task_start: float, threshold: float
) -> tuple[LabelSpan, ...]:
    """One span for each rating, on a clock that reads `task_start` as the task begins."""
    return tuple(
        LabelSpan(CLASSES[rating >= threshold], task_start + end - RATING_SECONDS, task_start + end)
        for end, rating in ratings.items()
    )


def refuse_shared_ratings(
    root: Path, by_subject: Mapping[str, Ratings], exclude: Sequence[str]
) -> None:
    """Stop where two people have the same ratings: at most one of them can be rightly labelled."""
    excluded = {entry.strip(" /") for entry in exclude}
    kept = {name: own for name, own in by_subject.items() if own and name not in excluded}
    twins = [name for name, own in kept.items() if [*kept.values()].count(own) > 1]
    if twins:
        raise InputError(
            f"{root}: the label files of {', '.join(twins)} repeat one another, and nothing says "
            "whose ratings they hold. Leave them out, with this line under the data set:\n"
            f"    exclude: {json.dumps([*exclude, *twins])}"
        )


def _next_end(cell: str, previous: float, where: str) -> float:
    if not previous + RATING_SECONDS <= (end := number_in(cell)) < math.inf:
        raise InputError(
            f'{where}: the time is "{cell:.40}", where {previous + RATING_SECONDS:g} or more '
            "should be. Each is the end of a rated 10 s, in order: 10, 20, 30 and so on."
        )
    return end


def _rating(cell: str, where: str) -> float:
    if not SCALE[0] <= (rating := number_in(cell)) <= SCALE[1]:
        raise InputError(
            f'{where}: "{cell:.40}" is no rating from 1 to 9. Correct it, or leave the cell empty.'
        )
    return rating

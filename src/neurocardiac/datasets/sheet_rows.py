"""The rows of a sample sheet, each checked by itself."""

import math
import os
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple, get_args

import pandas as pd

from neurocardiac.config.lab import Sheet, Unit
from neurocardiac.datasets.lab_recording import (
    ONE_FAMILY,
    Corrections,
    LabelSource,
    SecondFile,
    class_of,
    event_classes,
    promised,
)
from neurocardiac.datasets.lab_tables import read_lab_table, texts_in
from neurocardiac.datasets.label_blocks import class_of_rating
from neurocardiac.datasets.limits import MOST_ROWS, refuse_above
from neurocardiac.datasets.recording import LabelSpan
from neurocardiac.datasets.text_layout import BLANKS, number_in
from neurocardiac.datasets.text_tables import column, names_in, numbers_in
from neurocardiac.datasets.units import volts_in
from neurocardiac.errors import InputError

_NAMES = ("subject", "session", "task", "label")
_NUMBERS = ("onset", "duration", "ecg_offset", "sfreq", "ecg_sfreq")
COLUMNS = (*_NAMES, "path", "ratings", "ecg_path", "eeg_unit", "ecg_unit", *_NUMBERS)
_MISTAKEN_FOR = {"start": "onset", "stop": "duration", "end": "duration", "offset": "ecg_offset"}
_UNITS = {volts_in(unit): unit for unit in get_args(get_args(Unit)[0])}


class Row(NamedTuple):
    line: int
    subject: str
    session: str
    task: str
    file: str
    start: float
    stop: float
    spans: list[LabelSpan]
    source: LabelSource | None
    corrections: Corrections
    ecg: SecondFile | None


class Rows(NamedTuple):
    sound: list[Row]
    problems: list[str]
    unread_columns: list[str]


def read_rows(path: Path, settings: Sheet) -> Rows:
    table = read_lab_table(path, COLUMNS)
    refuse_above(MOST_ROWS, len(table), "rows", path)
    unread = [name for name in table.columns if name and name not in COLUMNS]
    _refuse_misspelt_columns(table, unread, path)
    cells = pd.DataFrame({name: texts_in(table, name, path) for name in COLUMNS})
    optional = cells.columns.difference(_NAMES)
    cells[optional] = cells[optional].map(lambda text: "" if text.lower() in BLANKS else text)

    problems = list(_inconsistencies(cells, settings, path))
    rows = []
    required = ["subject", "path", *(name for name in ("session", "task") if cells[name].any())]
    for row in cells.itertuples():
        try:
            timed = ["onset"] if row.duration and "onset" in table else []
            if empty := [name for name in required + timed if not getattr(row, name)]:
                raise InputError(f'"{empty[0]}" is empty. Fill it in, or remove the row.')
            rows.append(_row(row, settings))
        except InputError as error:
            problems.append(f"{path}, line {row.Index}: {error}")
    return Rows(rows, problems, unread)


def _inconsistencies(cells: pd.DataFrame, settings: Sheet, path: Path) -> Iterator[str]:
    """What only a whole column shows: one name spelt two ways, or a comma that may mean either."""
    labels_are_known = settings.classes or settings.thresholds
    for name in (*_NAMES, *_NUMBERS):
        try:
            if name in _NUMBERS or (name == "label" and settings.thresholds):
                numbers_in(cells[name][cells[name].map(number_in).notna()], path)
            elif name != "label" or not labels_are_known:
                names_in(cells[name][cells[name] != ""], path)
        except InputError as error:
            yield str(error)


def _refuse_misspelt_columns(table: pd.DataFrame, unread: list[str], path: Path) -> None:
    """A crop or an offset under a name that is not read would mislabel the signal silently."""
    for name in ("subject", "path"):
        column(table, name, path)
    absent = [name for name in COLUMNS if name not in table]
    for name in unread:
        first_word = name.split("_")[0].split("(")[0]
        meant = [_MISTAKEN_FOR.get(name, first_word), *get_close_matches(name, absent, 1, 0.8)]
        if missed := [own for own in meant if own in absent]:
            raise InputError(
                f'{path}: the column "{name}" is not read, and there is no "{missed[0]}". Use '
                'that column (times are in seconds), or begin this one\'s name with "note".'
            )


def _row(cells: Any, settings: Sheet) -> Row:
    onset, duration, offset, sfreq, ecg_sfreq = (_number(cells, n) for n in _NUMBERS)
    if (onset or 0) < 0 or any(
        own is not None and own <= 0 for own in (duration, sfreq, ecg_sfreq)
    ):
        raise InputError("an onset is negative, or a duration or rate is not positive. Correct it.")
    start = -math.inf if onset is None else onset
    stop = math.inf if duration is None else (onset or 0.0) + duration
    if cells.ecg_path and offset is None and not settings.sync_marker:
        raise InputError(
            "nothing aligns its ECG file with its EEG. Give `ecg_offset` (0 if they began "
            "together), or set `sync_marker`."
        )
    return Row(
        cells.Index,
        cells.subject,
        cells.session or "1",
        cells.task or ONE_FAMILY,
        _file(cells.path),
        start,
        stop,
        *_labels(cells, start, stop, settings),
        Corrections(_unit(cells.eeg_unit), _unit(cells.ecg_unit), sfreq),
        SecondFile(_file(cells.ecg_path), offset, ecg_sfreq) if cells.ecg_path else None,
    )


def _labels(
    cells: Any, start: float, stop: float, settings: Sheet
) -> tuple[list[LabelSpan], LabelSource | None]:
    if cells.label and cells.ratings:
        raise InputError("it has both a label and a file of ratings. Keep one.")
    if cells.ratings:
        if not settings.rated_classes:
            raise InputError("a file of ratings needs `thresholds` or `classes`. Set one.")
        source = LabelSource("ratings", _file(cells.ratings), start, stop)
        return promised(settings.rated_classes), source
    if not cells.label:
        if not (classes := event_classes(settings)):
            raise InputError("it has no label. Fill in `label` or `ratings`, or set `events`.")
        return promised(classes), LabelSource("events", "", start, stop)
    if settings.thresholds and cells.label.casefold() not in map(str.casefold, settings.baseline):
        rating = _number(cells, "label")
        assert rating is not None
        return [LabelSpan(class_of_rating(rating, settings), start, stop)], None
    if not settings.classes and cells.label.lower() in BLANKS - {"none"}:
        raise InputError(f'"{cells.label}" is no label. Fill it in, or remove the row.')
    return [LabelSpan(class_of(cells.label, settings), start, stop)], None


def _number(cells: Any, name: str) -> float | None:
    text = getattr(cells, name)
    if text and not math.isfinite(number_in(text)):
        raise InputError(f'"{name}" holds "{text:.40}", which is not a number. Correct the cell.')
    return number_in(text) if text else None


def _file(text: str) -> str:
    if {"{", "}"} & set(text):
        raise InputError(f'Snakemake reads the braces of "{text}" as a wildcard. Rename the file.')
    return Path(os.path.expanduser(text.replace("\\", "/"))).as_posix()  # noqa: PTH111 (never raises)


def _unit(text: str) -> str:
    if text and volts_in(text) not in _UNITS:
        raise InputError(f'"{text}" is no unit. Write one of {", ".join(_UNITS.values())}.')
    return str(_UNITS.get(volts_in(text), ""))

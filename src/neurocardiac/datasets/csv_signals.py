"""Signals saved as text: a row for each sample, a column for each channel, and often the time."""

import re
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from neurocardiac.arrays import Floats, Integers
from neurocardiac.datasets.recording import Segment
from neurocardiac.datasets.sample_grid import SampleGrid, rebuild_grid
from neurocardiac.datasets.text_layout import (
    BLANKS,
    Cells,
    Header,
    column_key,
    find_header,
    number_in,
    split_lines,
    unreadable_as_input_error,
)
from neurocardiac.errors import InputError

Wanted: TypeAlias = Callable[[str], bool] | None

_SECONDS_PER_UNIT = {
    **dict.fromkeys(("s", "sec", "secs", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 1e-3),
    **dict.fromkeys(("us", "μs", "usec", "micros", "microseconds"), 1e-6),
    **dict.fromkeys(("ns", "nanoseconds"), 1e-9),
    **dict.fromkeys(("min", "minutes"), 60.0),
}
_TIME_NAME = re.compile(
    r"(?:(?:elapsed_?)?time(?:_?stamp)?s?|t(?![a-z])|(?=(?:milli)?seconds$))"
    rf"_?(?:in_)?[(\[/]?({'|'.join(_SECONDS_PER_UNIT)})?[)\]]?"
)
_UNIT = re.compile(rf"[(\[]?({'|'.join(_SECONDS_PER_UNIT)}|[muμ]?v|_)?[)\]]?")
# A comma that cannot be a thousands separator.
_DECIMAL_COMMA = re.compile(r"[+-]?(0,\d+|\d+,(\d{1,2}|\d{4,}))([eE][+-]?\d+)?")
_NULLS = [spell(blank) for blank in BLANKS for spell in (str.lower, str.upper, str.title)]

_PREVIEW_ROWS, _TAIL_BYTES = 2000, 2**16
_PLAUSIBLE_HZ = (10.0, 100_000.0)
_RATE_TOLERANCE = 0.01
_MOST_REPEATED = 0.1
_MOST_DISORDER_SECONDS = 1.0
_MOST_MISFIT_SECONDS, _CLOCK_WANDER = 0.1, 1e-4


class CsvSignal(NamedTuple):
    names: tuple[str, ...]
    values: Floats
    """(channels, samples) in the file's own units; NaN for an empty cell or a lost sample."""
    sfreq: float
    segments: tuple[Segment, ...]
    """On the file's own clock, in seconds."""


class CsvHeader(NamedTuple):
    """What the first and last rows tell. With no time column, that is the names alone."""

    names: tuple[str, ...]
    sfreq: float | None = None
    """None also where the first rows keep no steady, plausible rate."""
    duration: float | None = None
    """Seconds, gaps included."""
    start: float | None = None
    """The first timestamp in seconds, even where its row holds no sample."""


class _Layout(NamedTuple):
    header: Header
    channels: list[int]
    time: int | None
    seconds_per_unit: float

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.header.names[channel] for channel in self.channels)

    @property
    def positions(self) -> list[int]:
        """The columns to parse: the time, if any, and then the channels."""
        return self.channels if self.time is None else [self.time, *self.channels]


def read_csv_signal(path: Path, *, sfreq: float | None = None, columns: Wanted = None) -> CsvSignal:
    """The channels whose names `columns` accepts; by default, every named column but the time.

    A time column gives the rate, which must agree with `sfreq` where both are given. Its rows
    with no value are dropped, and the timestamps alone say where samples are missing. Without
    one, the clock starts at 0 and such a row is a missing sample.
    """
    layout = _layout(path, columns)
    if layout.time is None and sfreq is None:
        raise InputError(
            f"{path}: it has no time column, so its rate is unknown. Give `sfreq`, or call the "
            'column of seconds "time".'
        )
    with unreadable_as_input_error(path):
        numbers = _parse(path, layout)
    if layout.time is None:
        assert sfreq is not None
        stop = _rows_with_samples(numbers, path)[-1] + 1
        values = np.array(numbers)[:, :stop]
        return CsvSignal(layout.names, values, sfreq, (Segment(0.0, 0, int(stop)),))

    times, *channels = numbers
    rows = _rows_with_samples(channels, path)
    order, grid = _place(times[rows] * layout.seconds_per_unit, sfreq, path)
    rows = rows[order]
    values = np.full((len(channels), grid.segments[-1].stop), np.nan)
    for placed, channel in zip(values, channels, strict=True):
        placed[grid.places] = channel[rows]
    return CsvSignal(layout.names, values, grid.sfreq, grid.segments)


def csv_header(path: Path, *, columns: Wanted = None) -> CsvHeader:
    """The names that `read_csv_signal` would give, and an estimate of the rate and duration."""
    layout = _layout(path, columns)
    if layout.time is None:
        return CsvHeader(layout.names)
    with unreadable_as_input_error(path):
        head, tail = _first_rows(path, layout.header), _last_rows(path, layout.header)

    def timed(rows: list[Cells]) -> Floats:
        padding = [""] * len(layout.header.names)
        cells = [number_in((row + padding)[at]) for row in rows for at in layout.positions]
        numbers: Floats = np.reshape(cells, (-1, len(layout.positions)))
        return numbers[np.isfinite(numbers[:, 0])]

    first, last = timed(head), timed(tail)
    stamps = np.concatenate([first[:, 0], last[:, 0]]) * layout.seconds_per_unit
    if not len(stamps):
        raise InputError(f"{path}: its time column holds no number. Write the times in seconds.")
    sampled = first[~np.isnan(first[:, 1:]).all(axis=1), 0] * layout.seconds_per_unit
    try:
        sfreq = _place(sampled, None, path)[1].sfreq if len(sampled) > 1 else None
    except InputError:
        sfreq = None  # Columns may have different rates. Reading some says if theirs is at fault.
    duration = float(np.ptp(stamps)) + (1 / sfreq if sfreq else 0.0)
    return CsvHeader(layout.names, sfreq, duration, float(stamps.min()))


def _layout(path: Path, wanted: Wanted) -> _Layout:
    header = find_header(path, _names_above_numbers)
    if any(np.isfinite(number_in(name)) for name in header.names):
        raise InputError(
            f"{path}: it has no row of column names directly above rows of numbers. Add one, "
            'such as "time,Fz,ECG".'
        )
    keys = [column_key(name) for name in header.names]
    if all(map(_UNIT.fullmatch, keys)):
        raise InputError(
            f"{path}, line {header.lines_above + 1}: it holds units, where the column names "
            'should be. Remove the row, and put each unit in its name, as in "time (ms)".'
        )
    clocks = {at: match[1] for at, key in enumerate(keys) if (match := _TIME_NAME.fullmatch(key))}
    channels = [
        at
        for at, name in enumerate(header.names)
        if name and at not in clocks and (wanted is None or wanted(name))
    ]
    if not channels:
        raise InputError(
            f"{path}: none of its columns ({', '.join(header.names):.200}) is a channel that is "
            "read. Check the file, and the names in its header."
        )
    for at in channels:
        if keys.count(keys[at]) > 1:
            raise InputError(
                f'{path}: several columns are called "{header.names[at]}". Rename all but one.'
            )
    time = min(clocks, default=None)
    unit = "s" if time is None else clocks[time] or "s"
    return _Layout(header, channels, time, _SECONDS_PER_UNIT[unit])


def _names_above_numbers(cells: Cells, below: Cells) -> int:
    def has_number(row: Cells) -> bool:
        return any(np.isfinite(number_in(cell)) for cell in row)

    is_blank = bool(below) and all(cell.lower() in BLANKS for cell in below)
    heads_samples = (has_number(below) or is_blank) and not any(below[len(cells) :])
    names = sum(cell.lower() not in BLANKS for cell in cells)
    return names if heads_samples and not has_number(cells) else 0


def _first_rows(path: Path, header: Header, count: int = _PREVIEW_ROWS) -> list[Cells]:
    with path.open(encoding="utf-8-sig") as file:
        first = header.lines_above + 1
        return list(split_lines(islice(file, first, first + count), header.separator))


def _last_rows(path: Path, header: Header) -> list[Cells]:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _TAIL_BYTES, 0))
        whole_lines = file.read().splitlines()[header.lines_above + 1 :]
    return list(split_lines(map(bytes.decode, whole_lines), header.separator))


def _parse(path: Path, layout: _Layout) -> list[Floats]:
    """Each of the layout's columns as (rows,) numbers."""
    header = layout.header
    preview = (cell for row in _first_rows(path, header, 50) for cell in row)
    has_decimal_comma = any(map(_DECIMAL_COMMA.fullmatch, preview))
    wanted = [str(position) for position in layout.positions]
    try:
        table = arrow_csv.read_csv(
            path,
            arrow_csv.ReadOptions(
                skip_rows=header.lines_above + 1,
                column_names=[str(position) for position in range(len(header.names))],
            ),
            # A spreadsheet saves the empty cell of a lone column as an empty line.
            arrow_csv.ParseOptions(
                delimiter=header.separator, ignore_empty_lines=len(header.names) > 1
            ),
            arrow_csv.ConvertOptions(
                include_columns=wanted,
                column_types=dict.fromkeys(wanted, pa.float64()),
                null_values=_NULLS,
                decimal_point="," if has_decimal_comma else ".",
            ),
        )
    except pa.ArrowInvalid:
        return _parse_cell_by_cell(path, layout)
    return [column.to_numpy() for column in table.columns]


def _parse_cell_by_cell(path: Path, layout: _Layout) -> list[Floats]:
    """Far slower, but it reads untidy rows, and names the line of a cell that it cannot."""
    from neurocardiac.datasets.text_tables import numbers_in, rows_under

    table = rows_under(layout.header, path)
    if layout.time is None and len(skips := np.flatnonzero(np.diff(table.index) > 1)):
        raise InputError(
            f"{path}, line {table.index[skips[0]] + 1}: it holds no sample, and with no time "
            "column that may or may not be a gap. Remove the line, or fill it with NaN."
        )
    return [numbers_in(table.iloc[:, at], path).to_numpy() for at in layout.positions]


def _rows_with_samples(channels: list[Floats], path: Path) -> Integers:
    rows = np.flatnonzero(~np.logical_and.reduce([np.isnan(channel) for channel in channels]))
    if len(rows) < 2:
        raise InputError(f"{path}: it holds no signal, only {len(rows)} samples. Save it again.")
    return rows


def _place(times: Floats, stated: float | None, path: Path) -> tuple[Integers | slice, SampleGrid]:
    """Which of the samples at `times` to keep, in order, and their grid."""
    kept = _in_rising_order(times, path)
    grid = rebuild_grid(times[kept])
    lowest, highest = _PLAUSIBLE_HZ
    if stated is not None:
        lowest, highest = stated * (1 - _RATE_TOLERANCE), stated * (1 + _RATE_TOLERANCE)
    if not lowest <= grid.sfreq <= highest:
        expected = "which no EEG or ECG has" if stated is None else f"but `sfreq` is {stated:g}"
        raise InputError(
            f"{path}: its timestamps give a rate of {grid.sfreq:.6g} Hz, {expected}. If they "
            'are not seconds, put the unit in the column\'s name, as in "time (ms)".'
        )
    if grid.misfit > max(_MOST_MISFIT_SECONDS, _CLOCK_WANDER * float(np.ptp(times))):
        raise InputError(
            f"{path}: its timestamps stray by {grid.misfit:.2g} s from a steady "
            f"{grid.sfreq:.6g} Hz. Split the file where its rate changes, or, if no sample is "
            "missing, remove the time column and give `sfreq`."
        )
    return kept, grid


def _in_rising_order(times: Floats, path: Path) -> Integers | slice:
    """Sorts samples that arrived out of turn, and keeps the first of those that share a time."""
    if not np.isfinite(times).all():
        raise InputError(
            f"{path}: sample {np.isfinite(times).argmin() + 1} has no timestamp. Fill it in, or "
            "remove its row."
        )
    steps = np.diff(times)
    if steps.min() > 0:
        return slice(None)
    if steps.min() < -_MOST_DISORDER_SECONDS:
        before, after = times[steps.argmin() :][:2]
        raise InputError(
            f"{path}: its time runs back from {before:.10g} s to {after:.10g} s, as where two "
            "recordings were joined. Give each its own file, sorted by time."
        )
    kept = np.unique(times, return_index=True)[1]
    if len(kept) < (1 - _MOST_REPEATED) * len(times):
        raise InputError(
            f"{path}: {len(times) - len(kept)} of {len(times)} samples repeat a timestamp, so the "
            "times cannot place them. Save more decimals, or remove the time column and give "
            "`sfreq`."
        )
    return kept

"""Label blocks from events and from timed ratings."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from neurocardiac.config.lab import LabDataset, Sheet
from neurocardiac.datasets.lab_recording import class_of
from neurocardiac.datasets.lab_tables import read_lab_table, texts_in
from neurocardiac.datasets.recording import LabelSpan
from neurocardiac.datasets.signal_file import Event
from neurocardiac.datasets.text_layout import BLANKS, column_key
from neurocardiac.datasets.text_tables import column, numbers_in
from neurocardiac.errors import InputError

_INSTANT_SECONDS = 0.02  # Some formats give a marker the length of one sample.
_ROUNDING_SECONDS = 0.1
_ONSET, _STOP, _VALUE = ("onset", "time", "start"), ("stop", "end"), ("rating", "label")


def event_names(text: str) -> list[str]:
    """What a map may call an event: `Stimulus/S  7` is also `S 7`, `s7` and `7`."""
    whole = re.sub(r"\s+|(?<=\d)\.0+$", "", text.casefold())
    return [whole, whole.rpartition("/")[2], re.sub(r"^stimulus/s(?=\d+$)", "", whole)]


def blocks_of_events(events: Sequence[Event], settings: LabDataset) -> list[LabelSpan]:
    """Events of one label that follow on without a pause are one block."""
    labels = {event_names(name)[0]: label for name, label in settings.events.items()}
    mapped = [
        (event, labels[names[0]])
        for event in events
        if (names := [name for name in event_names(event.text) if name in labels])
    ]
    # Where one block ends as the next begins, the end goes first.
    mapped.sort(key=lambda own: (own[0].onset, own[1] is not None))
    blocks: list[LabelSpan] = []
    followers = [*(event.onset for event, _ in mapped[1:]), math.inf]
    for (event, label), following in zip(mapped, followers, strict=False):
        own = event.duration if event.duration > _INSTANT_SECONDS else math.inf
        stop = min(event.onset + (settings.event_seconds or own), following)
        if label is None:
            continue
        label = class_of(label, settings)
        if (
            blocks
            and blocks[-1].label == label
            and event.onset - blocks[-1].stop < _ROUNDING_SECONDS
        ):
            blocks[-1] = blocks[-1]._replace(stop=stop)
        else:
            blocks.append(LabelSpan(label, event.onset, stop))
    return blocks


def read_events(path: Path, name: str) -> list[Event]:
    """A BIDS `events.tsv`, each event called by the column `name`."""
    table = read_lab_table(path, ["onset", "duration", name])
    onsets, durations = (
        numbers_in(column(table, own, path), path) for own in ("onset", "duration")
    )
    texts = column(table, column_key(name), path)
    events = map(Event, texts, onsets, durations.fillna(0))
    return [event for event in events if math.isfinite(event.onset)]


def class_of_rating(rating: float, settings: Sheet) -> str:
    return settings.rated_classes[bisect_right(settings.thresholds, rating)]


def blocks_of_ratings(path: Path, settings: Sheet) -> list[LabelSpan]:
    """A block for each rating. The time of one that is left empty has no label."""
    table = read_lab_table(path, [*_ONSET, *_VALUE, "duration", *_STOP])
    onsets = _times(table, _first_of(table, _ONSET), path).sort_values(kind="stable")
    table = table.loc[onsets.index]
    if "duration" in table:
        starts, stops = onsets, onsets + _times(table, "duration", path)
    elif _first_of(table, _STOP) in table:
        starts, stops = onsets, _times(table, _first_of(table, _STOP), path)
    elif other := [name for name in table if name.startswith(("duration", *_STOP))]:
        raise InputError(f'{path}: "{other[0]}" is not read. Give `duration`, in seconds.')
    elif settings.ratings_cover == "before":
        starts, stops = onsets.shift(fill_value=0.0), onsets
    elif settings.ratings_cover == "after":
        starts, stops = onsets, onsets.shift(-1, fill_value=math.inf)
    else:
        raise InputError(
            f"{path}: it has no `duration` column, so a rating may describe the time before its "
            "onset or after it. Set `ratings_cover` to `before` or `after`."
        )
    faulty = (stops < starts) | (starts < stops.shift() - _ROUNDING_SECONDS) | onsets.duplicated()
    if faulty.any():
        raise InputError(
            f"{path}, line {faulty.idxmax()}: this rating overlaps the one before it, or ends "
            "before it begins. Correct its times."
        )
    labels = _labels(table, _first_of(table, _VALUE), path, settings)
    return [span for span in map(LabelSpan, labels, starts, stops) if span.label]


def _first_of(table: pd.DataFrame, names: Sequence[str]) -> str:
    return next((name for name in names if name in table), names[0])


def _times(table: pd.DataFrame, name: str, path: Path) -> pd.Series:
    seconds = numbers_in(column(table, name, path), path)
    if (unknown := ~np.isfinite(seconds)).any():
        raise InputError(
            f'{path}, line {unknown.idxmax()}: "{name}" has no value. Give it in seconds.'
        )
    return seconds


def _labels(table: pd.DataFrame, name: str, path: Path, settings: Sheet) -> Iterator[str]:
    cells = column(table, name, path)
    if settings.thresholds:
        ratings = numbers_in(cells, path)
        yield from ("" if math.isnan(own) else class_of_rating(own, settings) for own in ratings)
        return
    for line, text in texts_in(table, name, path).items():
        try:
            is_class = text.casefold() in map(str.casefold, settings.classes)
            yield class_of(text, settings) if is_class or text.lower() not in BLANKS else ""
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error} Numbers need `thresholds`.") from None

"""A ready table of features, with one row for each window."""

from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import pandas as pd

from neurocardiac.config.base import nearest
from neurocardiac.config.datasets import FeatureTable
from neurocardiac.datasets.recording import LabelSpan, Listing, Recording
from neurocardiac.datasets.text_tables import column, column_key, names_in, numbers_in, read_table
from neurocardiac.errors import InputError


def list_recordings(settings: FeatureTable, path: Path) -> Listing:
    table, windows = read_windows(settings, path)
    for group in settings.features:
        feature_names(table, settings, group, path)
    blocks = windows.groupby(["recording", "block"], sort=False).agg(
        {"subject": "first", "session": "first", "task": "first", "label": "first"}
        | {"start": "min", "stop": "max"}
    )
    spans: dict[tuple[str, str, str, str], list[LabelSpan]] = {}
    for (name, _), subject, session, task, *span in blocks.itertuples():
        spans.setdefault((name, subject, session, task), []).append(LabelSpan(*span))

    found = sorted(windows["label"].unique())
    classes = {name.casefold(): name for name in found}
    for name in settings.classes:
        if name.casefold() not in classes:
            raise InputError(f'{path}: no row has the class "{name}". {nearest(name, found)}')
    order = [classes.pop(name.casefold()) for name in dict.fromkeys(settings.classes)]
    if order and classes:
        raise InputError(
            f'{path}: rows have the class "{next(iter(classes.values()))}", which `classes` '
            "lacks. Add it there, or leave those rows out with `where`."
        )
    return Listing(
        recordings=tuple(Recording(*names, ("",), tuple(own)) for names, own in spans.items()),
        classes=tuple(order or found),
        citation=settings.citation,
    )


def read_windows(settings: FeatureTable, path: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that `where` keeps, and for each its recording, time, label and block."""
    columns = settings.columns
    table = read_table(path, [name for _, name in columns if name])
    for name, wanted in settings.where.items():
        cells = column(table, name, path).astype(str).str.strip()
        for value in wanted:
            if not (cells.str.casefold() == value.casefold()).any():
                raise InputError(
                    f'{path}: no row has "{value}" under "{name}". {nearest(value, cells.unique())}'
                )
        table = table[cells.str.casefold().isin([value.casefold() for value in wanted])]

    windows = pd.DataFrame({"session": "1", "task": "task"}, index=table.index)
    parts = [role for role in ("subject", "session", "task", "recording") if getattr(columns, role)]
    for role in [*parts, "label"]:
        windows[role] = names_in(column(table, getattr(columns, role), path), path)
    escaped = [windows[role].str.replace("/", "%2F") for role in parts]
    windows["recording"] = escaped[0].str.cat(escaped[1:], sep="/") if escaped[1:] else escaped[0]
    windows["start"] = _starts(table, windows, settings, path)
    windows["stop"] = windows["start"] + settings.window_seconds

    windows = windows.sort_values(["recording", "start"], kind="stable")
    if (repeated := windows.duplicated(["recording", "start"])).any():
        line = repeated.idxmax()
        raise InputError(
            f"{path}, line {line}: {windows.at[line, 'recording']} already has a window at this "
            "time. Remove repeated rows, or name the `session` and `recording` columns."
        )
    label_changes = windows["label"] != windows.groupby("recording")["label"].shift()
    windows["block"] = label_changes.groupby(windows["recording"]).cumsum() - 1
    return table.loc[windows.index], windows


def feature_names(table: pd.DataFrame, settings: FeatureTable, group: str, path: Path) -> list[str]:
    """The group's columns, in an order that does not depend on the file's."""
    describing = {column_key(name) for _, name in settings.columns if name}
    describing.update(map(column_key, settings.where))
    names = []
    for pattern in settings.features[group]:
        if column_key(pattern) in describing:
            raise InputError(
                f'{path}: "{pattern}" says which window a row is, so as a feature it would give '
                "the answer away. Remove it from `features`."
            )
        matches = sorted(
            (
                name
                for name in map(str, table.columns)
                if "*" in pattern
                and fnmatchcase(column_key(name), column_key(pattern))
                # An unnamed column is a saved row number, which gives away position.
                and not (column_key(name) in describing or name == "" or "Unnamed:" in name)
            ),
            key=column_key,
        )
        if not matches:
            column(table, pattern, path)
        names += matches or [pattern]
    return list(dict.fromkeys(names))


def _starts(
    table: pd.DataFrame, windows: pd.DataFrame, settings: FeatureTable, path: Path
) -> pd.Series:
    step = settings.step_seconds or settings.window_seconds
    if not (name := settings.columns.start or settings.columns.index):
        return windows.groupby("recording").cumcount() * float(step)
    values = numbers_in(column(table, name, path), path)
    if (blank := ~np.isfinite(values)).any():
        raise InputError(f'{path}, line {blank.idxmax()}: "{name}" is empty. Fill it in.')
    return values if settings.columns.start else values * step

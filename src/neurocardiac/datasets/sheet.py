"""Recordings listed in a sample sheet, with a row for each file or each labelled part of one."""

import os
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from neurocardiac.config.lab import Sheet
from neurocardiac.datasets.lab_files import open_recording
from neurocardiac.datasets.lab_recording import (
    ONE_FAMILY,
    LabRecording,
    PartialListing,
    classes_in,
    narrow_tasks,
    with_companions,
)
from neurocardiac.datasets.recording import BASELINE, LabelSpan, Listing
from neurocardiac.datasets.sheet_rows import Row, read_rows

__all__ = ["list_recordings", "open_recording"]


def list_recordings(settings: Sheet, root: Path) -> Listing:
    sheet = root / settings.sheet
    rows, problems, unread = read_rows(sheet, settings)
    notes = []
    narrow = narrow_tasks((row.task, span.label) for row in rows for span in row.spans)
    if narrow and all(narrow.values()):
        rows = [row._replace(task=ONE_FAMILY) for row in rows]
        notes.append("Each task of the sheet holds one class, so they count as one task family.")

    by_file: dict[str, list[Row]] = {}
    for row in rows:
        by_file.setdefault(os.path.realpath(root / row.file), []).append(row)
    stems = Counter(_short_name(own[0]) for own in by_file.values())
    recordings: list[LabRecording] = []
    for own in by_file.values():
        if conflicts := [f"{sheet}, {conflict}" for conflict in _conflicts(own)]:
            problems += conflicts
        else:
            first = own[0]
            unique = stems[_short_name(first)] == 1
            name = _short_name(first) if unique else f"{first.subject}/{first.session}/{first.file}"
            recordings += _recordings_of(name, own, root)
    listing = Listing(
        recordings=tuple(recordings),
        classes=classes_in(recordings, settings.rated_classes),
        citation=settings.citation,
        skipped=tuple(f'column "{name}" of {sheet.name}: not read' for name in unread),
        warnings=tuple(notes),
    )
    if problems or not recordings:
        raise PartialListing(problems or [f"{sheet}: it has no rows. Fill it in."], listing)
    return listing


def _short_name(row: Row) -> str:
    return f"{row.subject}/{row.session}/{Path(row.file).stem}"


def _conflicts(rows: list[Row]) -> Iterator[str]:
    """Among the rows of one file."""
    for one, other in pairwise(sorted(rows, key=lambda row: row.start)):
        both = f"lines {min(one.line, other.line)} and {max(one.line, other.line)}"
        if (one.subject, one.session) != (other.subject, other.session):
            yield f"{both}: {one.file} is given to two subjects or sessions. Correct one path."
        elif (one.ecg, one.corrections) != (other.ecg, other.corrections):
            yield f"{both}: {one.file} has two ECG files, offsets, units or rates. Make them agree."
        elif other.start < one.stop - 1e-6:
            yield (
                f"{both}: they label the same part of {one.file}. Remove one, or give each its "
                "own `onset` and `duration`."
            )


def _recordings_of(name: str, rows: list[Row], root: Path) -> Iterator[LabRecording]:
    """One for the file, or one for each task in it. Those share a signal, as the audit knows."""
    tasks: dict[str, dict[int, Row]] = {}
    spans: dict[str, list[LabelSpan]] = {}
    for row in sorted(rows, key=lambda row: row.start):
        for span in row.spans:
            task = BASELINE if span.label == BASELINE else row.task
            tasks.setdefault(task, {})[row.line] = row
            spans.setdefault(task, []).append(span)
    first = rows[0]
    for task, own in tasks.items():
        sources = tuple(row.source for row in own.values() if row.source)
        others = [first.ecg.file if first.ecg else "", *(source.file for source in sources)]
        yield LabRecording(
            name=f"{name}/{task}" if len(tasks) > 1 else name,
            subject=first.subject,
            session=first.session,
            task=task,
            files=with_companions(root, first.file, *others),
            spans=tuple(spans[task]),
            label_sources=sources,
            corrections=first.corrections,
            ecg=first.ecg,
        )

"""The findings as plain text, with the problems last, where the eye falls."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from textwrap import indent

from neurocardiac.checks.study import Findings
from neurocardiac.checks.survey import Survey, Surveyed
from neurocardiac.report.cautions import listed

_MOST_SKIPPED = 20
_HEADER = ("subject", "sessions", "recordings", "classes", "EEG", "ECG", "Hz", "minutes")


def lines_of(findings: Findings) -> Iterator[str]:
    for survey in findings.surveys:
        yield from _dataset(survey)
        yield ""
    if findings.jobs:
        by_rule = ", ".join(f"{count} {rule}" for rule, count in findings.jobs.items())
        yield f"{sum(findings.jobs.values())} jobs: {by_rule}."
    for title, entries in (("Warnings", findings.warnings), ("Problems", findings.problems)):
        if entries:
            yield f"\n{title} ({len(entries)}):"
            yield from ("- " + indent(entry, "  ").lstrip() for entry in entries)
    if not findings.problems:
        yield "\nNo problems found."


def _dataset(survey: Survey) -> Iterator[str]:
    subjects = defaultdict(list)
    for own in survey.recordings:
        subjects[own.recording.subject].append(own)
    yield (
        f"{survey.name}: {len(subjects)} subjects, {len(survey.recordings)} recordings; "
        f"classes: {', '.join(survey.listing.classes) or 'none'}"
    )
    if subjects:
        yield from _table([_HEADER, *(_subject(name, own) for name, own in subjects.items())])
    for what, channels in (
        ("EEG", (name for own in survey.recordings for name in own.eeg)),
        ("ECG", (name for own in survey.recordings for name in own.ecg)),
        ("Channels not used", (name for own in survey.recordings for name in own.ignored)),
    ):
        if names := listed(dict.fromkeys(channels), 70):
            yield f"{what}: {names}"
    yield from _warm_up(survey)
    skipped = [*survey.listing.skipped, *(f"{name}: excluded" for name in survey.listing.excluded)]
    yield from (f"Skipped {entry}" for entry in skipped[:_MOST_SKIPPED])
    if len(skipped) > _MOST_SKIPPED:
        yield f"Skipped {len(skipped) - _MOST_SKIPPED} more, which the report lists."


def _subject(name: str, recordings: Sequence[Surveyed]) -> tuple[str, ...]:
    opened = [own for own in recordings if own.rates]
    # Tasks in one file share its fingerprint, and its length counts once.
    seconds = {own.fingerprint or own.recording.name: own.seconds for own in recordings}
    return (
        name,
        str(len({own.recording.session for own in recordings})),
        str(len(recordings)),
        ", ".join(sorted({label for own in recordings for label in own.labels})),
        _distinct(len(own.eeg) for own in opened),
        _distinct(len(own.ecg) for own in opened),
        _distinct(rate for own in opened for rate in own.rates),
        f"{sum(seconds.values()) / 60:.1f}",
    )


def _distinct(numbers: Iterable[float]) -> str:
    return ", ".join(f"{number:g}" for number in sorted(set(numbers))) or "-"


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  " + "  ".join(map(str.ljust, row, widths)).rstrip()


def _warm_up(survey: Survey) -> Iterator[str]:
    windows = sum((own.windows for own in survey.recordings), Counter[str]())
    lost = sum((own.warm_up for own in survey.recordings), Counter[str]())
    if windows:
        by_class = ", ".join(f"{label} {lost[label]} of {windows[label]}" for label in windows)
        yield (
            f"The {survey.settings.warm_up_seconds:g} s HRV warm-up costs {lost.total()} of "
            f"{windows.total()} labelled windows ({by_class})."
        )

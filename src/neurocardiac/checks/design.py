"""Warnings of designs in which a good score would not mean that workload was decoded."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import combinations

import numpy as np

from neurocardiac.checks.survey import Survey, Surveyed
from neurocardiac.datasets.recording import BASELINE
from neurocardiac.report.cautions import listed

_LENGTH_AUROC, _LENGTH_RATIO = 0.8, 1.1
_SAME_ORDER_SHARE = 0.8
_LEAST_TO_COMPARE = 3


def design_warnings(survey: Survey) -> Iterator[str]:
    scored = [own for own in survey.recordings if own.recording.task != BASELINE]
    if len({label for own in scored for label in own.labels}) < 2:
        return
    yield from _tied_to_length(scored)
    yield from _tied_to_order(scored)
    for what, key, consequence in _CONFOUNDS:
        if len(classes := _classes_by(scored, key)) > 1 and all(
            len(c) == 1 for c in classes.values()
        ):
            yield f"Each {what} holds one class, so {consequence}"
    yield from _incomplete(scored)


_CONFOUNDS: list[tuple[str, Callable[[Surveyed], Hashable], str]] = [
    (
        "subject",
        lambda own: own.recording.subject,
        "workload cannot be told from the person, and no subject has a balanced accuracy.",
    ),
    (
        "session",
        lambda own: (own.recording.subject, own.recording.session),
        "a model can score by the day or the cap's fit. Record every class in each session.",
    ),
    (
        "task",
        lambda own: own.recording.task,
        "z-scoring within a task would reveal it. Give the tasks their family's name.",
    ),
    (
        "combination of sampling rates and channels",
        lambda own: (own.rates, frozenset(own.eeg), bool(own.ecg)),
        "a model can score by the equipment. Record every class alike.",
    ),
    (
        "recording",
        lambda own: own.recording.name,
        "a model that trains and tests within one can score by recognising it. Trust only "
        "new-recording and new-subject scores.",
    ),
]


def _classes_by(
    scored: Sequence[Surveyed], key: Callable[[Surveyed], Hashable]
) -> dict[Hashable, set[str]]:
    classes = defaultdict[Hashable, set[str]](set)
    for own in scored:
        classes[key(own)] |= own.labels
    return classes


def _tied_to_length(scored: Sequence[Surveyed]) -> Iterator[str]:
    lengths = defaultdict(list)
    for own in scored:
        if len(own.labels) == 1:
            lengths[min(own.labels)].append(own.seconds)
    medians = {c: np.median(own) for c, own in lengths.items() if len(own) >= _LEAST_TO_COMPARE}
    for short, long in combinations(sorted(medians, key=medians.__getitem__), 2):
        longer = np.greater.outer(lengths[long], lengths[short]).mean()
        if longer >= _LENGTH_AUROC and medians[long] > _LENGTH_RATIO * medians[short]:
            yield (
                f'Class is tied to recording length: "{long}" lasts {medians[long]:.0f} s and '
                f'"{short}" {medians[short]:.0f} s (medians). Whatever drifts within a recording '
                "tells them apart. Crop them to one length if you can."
            )
            return


def _tied_to_order(scored: Sequence[Surveyed]) -> Iterator[str]:
    visits = defaultdict(list)
    for own in scored:
        visits[own.recording.subject, own.recording.session, own.recording.task].append(own)
    orders = Counter(order for visit in visits.values() if len(order := _order_of(visit)) > 1)
    if orders.total() >= _LEAST_TO_COMPARE:
        order, count = orders.most_common(1)[0]
        if count >= _SAME_ORDER_SHARE * orders.total():
            yield (
                f"Class is tied to order: {count} of {orders.total()} sessions run "
                f"{', then '.join(order)}. No test can tell workload from the passing of time. "
                "Counterbalance the order, or say so beside the scores."
            )


def _order_of(visit: Sequence[Surveyed]) -> tuple[str, ...]:
    """The labels in order of time. Empty where that is unknown, or where they alternate."""
    began = {own.began for own in visit}
    if len(visit) > 1 and (None in began or len(began) < len(visit)):
        return ()
    in_order = sorted(visit, key=lambda own: own.began or 0.0)
    labels = [span.label for own in in_order for span in own.recording.spans]
    runs = tuple(
        label for label, before in zip(labels, ["", *labels], strict=False) if label != before
    )
    return runs if len(set(runs)) == len(runs) else ()


def _incomplete(scored: Sequence[Surveyed]) -> Iterator[str]:
    by_subject = _classes_by(scored, lambda own: own.recording.subject)
    lone = [str(subject) for subject, classes in by_subject.items() if len(classes) == 1]
    if 0 < len(lone) < len(by_subject):
        yield f"Only one class, and so no balanced accuracy: {listed(lone)}."
    for what, has in (
        ("EEG", [bool(o.eeg) for o in scored]),
        ("ECG", [bool(o.ecg) for o in scored]),
    ):
        if any(has) and not all(has):
            lacking = (own.recording.name for own, it in zip(scored, has, strict=True) if not it)
            yield f"No {what} in {listed(lacking)}. If it is there, name it under `types`."
    if empty := [
        own.recording.name for own in scored if own.rates and not own.windows - own.warm_up
    ]:
        yield f"No labelled window outlasts the warm-up in {listed(empty)}."
    caps = [set(own.eeg) for own in scored if own.eeg]
    if caps and (partial := set.union(*caps) - set.intersection(*caps)):
        yield f"Not in every recording, and so not used: {listed(sorted(partial))}."

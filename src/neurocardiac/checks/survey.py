"""Opens every recording of a data set, and notes what it holds and what is wrong with it."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from tqdm import tqdm

from neurocardiac.config.datasets import DatasetSettings, SignalDataset, SimulatedCohort
from neurocardiac.config.lab import LabDataset
from neurocardiac.datasets import list_dataset
from neurocardiac.datasets.lab_recording import PartialListing, refuse_narrow_tasks
from neurocardiac.datasets.recording import Listing, Recording
from neurocardiac.datasets.streams import ignored_channels
from neurocardiac.errors import InputError
from neurocardiac.windows.cohort import refuse_duplicates, refuse_unequal_averages, shared_features
from neurocardiac.windows.extraction import excludable
from neurocardiac.windows.fingerprints import stream_fingerprint
from neurocardiac.windows.grid import TIME_TOLERANCE
from neurocardiac.windows.groups import measure_group
from neurocardiac.windows.labelling import open_labelled


@dataclass(frozen=True)
class Surveyed:
    """One recording. What its kind of data set cannot tell is left empty."""

    recording: Recording
    seconds: float
    windows: Counter[str] = field(default_factory=Counter)
    """By label, warm-up included."""
    warm_up: Counter[str] = field(default_factory=Counter)
    eeg: tuple[str, ...] = ()
    ecg: tuple[str, ...] = ()
    rates: tuple[float, ...] = ()
    ignored: tuple[str, ...] = ()
    began: float | None = None
    fingerprint: str = ""

    @property
    def labels(self) -> set[str]:
        return set(self.windows) or {span.label for span in self.recording.spans}


@dataclass
class Survey:
    name: str
    settings: DatasetSettings
    listing: Listing = field(default_factory=lambda: Listing((), ()))
    recordings: list[Surveyed] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


@contextmanager
def noted(problems: list[str]) -> Iterator[None]:
    """Note a refusal, and go on to the next check."""
    try:
        yield
    except PartialListing as error:
        problems += error.problems
    except InputError as error:
        problems.append(str(error))


def survey_dataset(
    name: str, settings: DatasetSettings, root: Path, groups: Collection[str]
) -> Survey:
    """`groups` are the feature groups that the study reads from it."""
    survey = Survey(name, settings)
    with noted(survey.problems):
        try:
            survey.listing = list_dataset(name, settings, root)
        except PartialListing as error:
            survey.listing = error.listing
            raise
    for recording in tqdm(survey.listing.recordings, name, leave=False, disable=None):
        with noted(survey.problems), excludable(name, recording, root):
            survey.recordings.append(_survey(recording, settings, root, groups))
    if not any(own.ecg for own in survey.recordings):  # No HRV, so nothing to wait for.
        for own in survey.recordings:
            own.warm_up.clear()
    _check_as_a_cohort(survey)
    return survey


def _survey(
    recording: Recording, settings: DatasetSettings, root: Path, groups: Collection[str]
) -> Surveyed:
    if not isinstance(settings, SignalDataset):
        return Surveyed(recording, recording.spans[-1].stop - recording.spans[0].start)
    if isinstance(settings, SimulatedCohort):  # Its files do not exist yet.
        return Surveyed(recording, settings.seconds)
    labelled = open_labelled(recording, settings, root)
    signals, opened = labelled.signals, labelled.opened
    channels = {}
    for group in {"bandpower", "waveform"}.intersection(groups):
        labelled.require_units(group)
        channels[group] = measure_group(group, signals, np.empty(0), settings).channels
    start, stop = signals.extent()
    elapsed = labelled.starts - start + settings.windows.seconds
    early = elapsed < settings.warm_up_seconds - TIME_TOLERANCE
    return Surveyed(
        labelled.recording,
        stop - start,
        windows=Counter(map(str, filter(None, labelled.labels))),
        warm_up=Counter(map(str, filter(None, labelled.labels[early]))),
        eeg=channels.get("bandpower", signals.eeg.channels if signals.eeg else ()),
        ecg=signals.ecg.channels if signals.ecg else (),
        rates=tuple(dict.fromkeys(round(stream.sfreq, 1) for stream in signals if stream)),
        ignored=tuple(ignored_channels(opened.file, opened.reading)) if opened else (),
        began=opened.file.began if opened else None,
        fingerprint=stream_fingerprint(signals.eeg or signals.ecg),
    )


def _check_as_a_cohort(survey: Survey) -> None:
    """What the cohort job would refuse, hours later."""
    eeg = survey.settings.bandpower if isinstance(survey.settings, SignalDataset) else None
    facts = {
        own.recording.name: {
            "subject": own.recording.subject,
            "fingerprint": own.fingerprint,
            "part_of": own.recording.files[0],
            "averaged": eeg and eeg.average_reference,
            "channels": own.eeg,
            "features": own.eeg,
        }
        for own in survey.recordings
    }
    for refuse in (refuse_duplicates, refuse_unequal_averages):
        with noted(survey.problems):
            refuse(survey.name, facts)
    with noted(survey.problems):
        shared_features(survey.name, "bandpower", facts if eeg else {})
    windows = sum((own.windows for own in survey.recordings), Counter[str]())
    left = windows - sum((own.warm_up for own in survey.recordings), Counter[str]())
    if survey.problems or not any(own.rates for own in survey.recordings):
        return
    if isinstance(survey.settings, LabDataset):
        held = ((own.recording.task, label) for own in survey.recordings for label in own.windows)
        with noted(survey.problems):
            refuse_narrow_tasks(f"datasets.{survey.name}", held)
    for label in (label for label in survey.listing.classes if not left[label]):
        cause = (
            "the HRV warm-up takes them all. Shorten `hrv.context_seconds`, or set `hrv: null`"
            if windows[label]
            else "no stretch of it is as long as one. Check its labels, or set `event_seconds`"
        )
        survey.problems.append(f'datasets.{survey.name}: "{label}" has no window, as {cause}.')

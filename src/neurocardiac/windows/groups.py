"""The feature groups of raw signals. Each is a module here with a `measure` function."""

from importlib import import_module

from neurocardiac.arrays import Floats
from neurocardiac.config.datasets import SignalDataset
from neurocardiac.datasets.recording import Signals, Stream
from neurocardiac.windows.measures import Measures

STREAM_OF_GROUP = {"bandpower": "eeg", "hrv": "ecg", "waveform": "ecg"}


def stream_for(group: str, signals: Signals) -> Stream | None:
    stream: Stream | None = getattr(signals, STREAM_OF_GROUP[group])
    return stream


def measure_group(
    group: str, signals: Signals, starts: Floats, settings: SignalDataset, **known: object
) -> Measures:
    measures: Measures = import_module(f"{__package__}.{group}").measure(
        stream_for(group, signals),
        starts,
        settings.windows.seconds,
        getattr(settings, group),
        **known,
    )
    return measures

"""From the channels of a file to its EEG and ECG in volts, and to its events."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from neurocardiac.arrays import Floats
from neurocardiac.config.lab import Reading
from neurocardiac.datasets.channels import identify, role_of
from neurocardiac.datasets.limits import MOST_HOURS, MOST_HZ, refuse_above
from neurocardiac.datasets.recording import Signals, Stream
from neurocardiac.datasets.signal_file import Bank, Channel, Event, SignalFile
from neurocardiac.datasets.units import volts_in
from neurocardiac.errors import InputError

_LEAST_ECG_HZ = 100.0


class _Found(NamedTuple):
    bank: Bank
    row: int
    channel: Channel
    kind: str
    name: str


def signals_in(file: SignalFile, reading: Reading) -> Signals:
    """The EEG carries any EOG, ear and bad channels of its rate, named with their `Role`."""
    found = list(_identified(file, reading))
    scalp = [own for own in found if own.kind == "eeg" and not role_of(own.name)]
    beside = [own for own in found if own.kind in ("eeg", "eog") and role_of(own.name)]
    eeg = scalp and scalp + [own for own in beside if own.bank is scalp[0].bank]
    ecg = [own for own in found if own.kind == "ecg"]
    if ecg and ecg[0].bank.sfreq < _LEAST_ECG_HZ:
        raise InputError(
            f"{file.path}: {ecg[0].channel.name} is sampled at {ecg[0].bank.sfreq:g} Hz, and "
            f"heartbeats need {_LEAST_ECG_HZ:g}. Set `types: {{{ecg[0].channel.name}: ignore}}`."
        )
    return Signals(_stream(file, eeg, reading.units.eeg), _stream(file, ecg, reading.units.ecg))


def require_signal(signals: Signals, file: SignalFile) -> None:
    if not any(signals):
        raise InputError(
            f"{file.path}: it has no EEG or ECG: none of its channels "
            f"({', '.join(channel.name for channel in file.channels):.300}) is named as one. "
            "Say what they are under `rename` or `types`."
        )


def events_in(file: SignalFile, reading: Reading) -> list[Event]:
    """Annotations and triggers, in order of time."""
    triggers = (own for own in _identified(file, reading) if own.kind == "trigger")
    events = [*file.annotations, *(e for own in triggers for e in own.bank.triggers(own.row))]
    return sorted(events, key=lambda event: event.onset)


def ignored_channels(file: SignalFile, reading: Reading) -> list[str]:
    identified = zip(file.channels, identify(file.channels, reading), strict=True)
    return [channel.name for channel, identity in identified if identity.kind == "ignore"]


def _identified(file: SignalFile, reading: Reading) -> Iterator[_Found]:
    identities = iter(identify(file.channels, reading))
    for bank in file.banks:
        for row, channel in enumerate(bank.channels):
            yield _Found(bank, row, channel, *next(identities))


def _stream(file: SignalFile, members: list[_Found], unit: str | None) -> Stream | None:
    if not members:
        return None
    bank, named = members[0].bank, dict[str, _Found]()
    for own in members:
        if own.bank is not bank:
            raise InputError(
                f"{file.path}: {members[0].channel.name} ({bank.sfreq:g} Hz) and "
                f"{own.channel.name} ({own.bank.sfreq:g} Hz) do not share a clock. Leave one "
                f"out, as in `types: {{{own.channel.name}: ignore}}`."
            )
        if named.setdefault(own.name, own) is not own:
            raise InputError(
                f"{file.path}: channels {named[own.name].channel.name} and {own.channel.name} "
                f"are both {own.name}. Rename one."
            )
    rows = [own.row for own in members]
    gains = np.array(
        [[(volts_in(unit or "") or o.channel.unit) / o.channel.scale] for o in members]
    )
    in_volts = np.allclose(gains, 1, rtol=1e-6, atol=0)

    def read(first: int, stop: int) -> Floats:
        values = bank.read(rows, first, stop)
        return values if in_volts else np.multiply(values, gains, out=values)

    refuse_above(MOST_HZ, bank.sfreq, "samples a second", file.path)
    stream = Stream(tuple(named), bank.sfreq, bank.segments, read)
    seconds = max(map(stream.end_of, bank.segments), default=0.0)
    refuse_above(MOST_HOURS, seconds / 3600, "hours", file.path)
    return stream

"""A CSV file as a signal file. A column is in µV unless its name ends in a unit: `ECG (mV)`."""

import re
from pathlib import Path

from neurocardiac.config.lab import Reading
from neurocardiac.datasets.channels import identify
from neurocardiac.datasets.csv_signals import csv_header, read_csv_signal
from neurocardiac.datasets.limits import MOST_CHANNELS, refuse_above
from neurocardiac.datasets.signal_file import Channel, SignalFile, bank_in_memory
from neurocardiac.datasets.units import MICROVOLTS, volts_in

_NAME_AND_UNIT = re.compile(r"(.+?)[\s_]*[\s_(\[/](\w+)[)\]]?")
_EARLIEST_UNIX_TIME = 1e9


def read_file(path: Path, reading: Reading) -> SignalFile:
    columns = {name: _channel(name) for name in csv_header(path).names}
    refuse_above(MOST_CHANNELS, len(columns), "channels", path)
    kinds = dict(zip(columns, identify([*columns.values()], reading), strict=True))
    # Other columns may hold text, so they are not parsed.
    wanted = {name for name, identity in kinds.items() if identity.kind != "ignore"}
    unread = tuple(channel for name, channel in columns.items() if name not in wanted)
    if not wanted:
        return SignalFile(path, (), unread=unread)
    signal = read_csv_signal(path, sfreq=reading.sfreq, columns=wanted.__contains__)
    began = signal.segments[0].start
    segments = [segment._replace(start=segment.start - began) for segment in signal.segments]
    bank = bank_in_memory([columns[n] for n in signal.names], signal.sfreq, segments, signal.values)
    return SignalFile(path, (bank,), (), began if began > _EARLIEST_UNIX_TIME else None, unread)


def _channel(column: str) -> Channel:
    match = _NAME_AND_UNIT.fullmatch(column)
    if match and (unit := volts_in(match[2])):
        return Channel(match[1], unit)
    return Channel(column, MICROVOLTS)

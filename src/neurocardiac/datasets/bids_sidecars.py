"""What BIDS keeps beside a recording: its channels' types, and an ECG from another device."""

import json
from dataclasses import replace
from pathlib import Path

import pandas as pd

from neurocardiac.datasets.formats import damage_as_input_error
from neurocardiac.datasets.lab_tables import read_lab_table, texts_in
from neurocardiac.datasets.recording import Segment
from neurocardiac.datasets.signal_file import Channel, SignalFile, bank_in_memory
from neurocardiac.datasets.text_tables import column
from neurocardiac.datasets.units import volts_in
from neurocardiac.errors import InputError

_KINDS = {"heog": "eog", "veog": "eog", "trig": "trigger", "ref": "eeg"}


def with_channel_table(file: SignalFile, path: Path) -> SignalFile:
    """The file under the types and marks of a `channels.tsv`."""
    table = read_lab_table(path, ["name", "type", "status"])
    names = [name.strip().casefold() for name in column(table, "name", path)]
    kinds = dict(zip(names, texts_in(table, "type", path).str.lower(), strict=True))
    statuses = dict(zip(names, texts_in(table, "status", path).str.lower(), strict=True))
    if kinds.keys().isdisjoint(channel.name.casefold() for channel in file.channels):
        raise InputError(f"{path}: it names none of the channels of {file.path.name}. Correct it.")

    def described(channel: Channel) -> Channel:
        name = channel.name.casefold()
        kind = str(kinds.get(name, "n/a"))
        return channel._replace(
            kind=channel.kind if kind in ("", "n/a") else _KINDS.get(kind, kind),
            marked_bad=channel.marked_bad or statuses.get(name) == "bad",
        )

    banks = (replace(bank, channels=tuple(map(described, bank.channels))) for bank in file.banks)
    return replace(file, banks=tuple(banks))


def read_physio(path: Path, sidecar: Path) -> SignalFile:
    """A `physio.tsv.gz`, on the clock of the EEG that it belongs to."""
    with damage_as_input_error(sidecar):
        facts = json.loads(sidecar.read_bytes())
        sfreq, start = float(facts["SamplingFrequency"]), float(facts["StartTime"])
        channels = [
            Channel(name, volts_in(facts.get(name, {}).get("Units", "")) or 1e-3)
            for name in facts["Columns"]
        ]
    with damage_as_input_error(path):
        values = pd.read_csv(path, sep="\t", header=None, dtype=float).to_numpy().T
    if len(values) != len(channels):
        raise InputError(f"{path}: its columns are not those of {sidecar.name}. Correct `Columns`.")
    bank = bank_in_memory(channels, sfreq, [Segment(start, 0, values.shape[1])], values)
    return SignalFile(path, (bank,))

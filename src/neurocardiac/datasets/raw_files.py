"""Opens EDF, BDF, BrainVision, EEGLAB and FIF lazily through MNE, and refuses damaged files."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

import mne

from neurocardiac.arrays import Floats
from neurocardiac.config.lab import Reading
from neurocardiac.datasets.formats import damage_as_input_error, edf, refuse_truncation
from neurocardiac.datasets.formats.companions import (
    brainvision_file,
    brainvision_setting,
    companions_of,
)
from neurocardiac.datasets.limits import MOST_CHANNELS, refuse_above
from neurocardiac.datasets.recording import Segment, Signals
from neurocardiac.datasets.signal_file import Bank, Channel, Event, SignalFile
from neurocardiac.datasets.streams import signals_in
from neurocardiac.datasets.units import MICROVOLTS, volts_in
from neurocardiac.errors import InputError

_EDF_SUFFIXES = (".edf", ".bdf")
_FLOAT32_BYTES = 4
_SMALL_SET_BYTES = 2**24


def read_raw(path: Path) -> mne.io.BaseRaw:
    """The file's header; samples stay on disk."""
    with damage_as_input_error(path):
        match path.suffix.lower():
            case ".vhdr":
                return _read_brainvision(path)
            case ".set":
                return _read_eeglab(path)
            case suffix if suffix in _EDF_SUFFIXES:
                edf.read_header(path)
        raw = mne.io.read_raw(path, verbose="error")
        refuse_above(MOST_CHANNELS, raw.info["nchan"], "channels", path)
        raw.get_data([0], raw.n_times - 1, verbose="error")  # A FIF cut short fails at its end.
    return raw


def signals_of(raw: mne.io.BaseRaw, path: Path) -> Signals:
    """The EEG and ECG of a file that needs no correction."""
    return signals_in(_file_of(raw, path), Reading())


def read_file(path: Path, reading: Reading) -> SignalFile:
    raw = read_raw(path)
    data_file = Path(raw.filenames[0])
    if not any(data_file.samefile(known) for known in (path, *companions_of(path))):
        # A copy under a new name still points at the original, whose samples MNE would read.
        raise InputError(
            f"{path}: it names {data_file.name} as its data file, which may belong to another "
            f"recording. Save it again from EEGLAB, or rename that file {path.stem}.fdt."
        )
    return _file_of(raw, path)


def _read_brainvision(path: Path) -> mne.io.BaseRaw:
    channels = int(brainvision_setting(path, "NumberOfChannels"))
    refuse_above(MOST_CHANNELS, channels, "channels", path)
    data_file = brainvision_file(path, "DataFile")
    raw = mne.io.read_raw(path, overrides={"data_fname": data_file.absolute()}, verbose="error")
    stated = int(brainvision_setting(path, "DataPoints") or 0)
    refuse_truncation(path, data_file, raw.duration, stated / raw.info["sfreq"])
    return raw


def _read_eeglab(path: Path) -> mne.io.BaseRaw:
    if (
        path.stat().st_size < _SMALL_SET_BYTES
    ):  # A larger one holds samples: too slow to read twice.
        from pymatreader import read_mat

        fields = read_mat(path, variable_names=["EEG", "nbchan"])
        refuse_above(MOST_CHANNELS, fields.get("EEG", fields)["nbchan"], "channels", path)
    raw = mne.io.read_raw(path, verbose="error")
    if (data_file := Path(raw.filenames[0])).suffix.lower() == ".fdt":
        samples = data_file.stat().st_size // (_FLOAT32_BYTES * raw.info["nchan"])
        refuse_truncation(path, data_file, samples / raw.info["sfreq"], raw.duration)
    return raw


def _file_of(raw: mne.io.BaseRaw, path: Path) -> SignalFile:
    events = [
        Event(str(own["description"]), float(own["onset"] - raw.first_time), float(own["duration"]))
        for own in raw.annotations
    ]
    runs = [edf.Run(0.0, 0.0, raw.duration)]
    rates = [raw.info["sfreq"]] * raw.info["nchan"]
    scales = units = _scales(raw, path)
    if path.suffix.lower() in _EDF_SUFFIXES:
        header = edf.read_header(path)
        signals = [n for n in range(len(header.labels)) if not header.is_annotation(n)]
        rates = [header.samples[n] / header.record_seconds for n in signals]
        units = [
            volts_in(header.units[n]) or scale for n, scale in zip(signals, scales, strict=True)
        ]
        if header.discontinuous:
            runs, events = edf.read_timeline(path, header)

    kinds = ["trigger" if kind == "stim" else kind for kind in raw.get_channel_types()]
    marked = [name in raw.info["bads"] for name in raw.ch_names]
    channels = list(map(Channel, raw.ch_names, units, scales, kinds, marked))
    banks = []
    for rate in dict.fromkeys(rates):
        own = tuple(channel for channel, its in zip(channels, rates, strict=True) if its == rate)
        read = _reader(raw, path, [channel.name for channel in own], rate)
        banks.append(Bank(own, rate, tuple(_segments(runs, events, rate)), read))
    began = raw.info["meas_date"]
    return SignalFile(
        path, tuple(banks), tuple(events), began and began.timestamp() + raw.first_time
    )


def _scales(raw: mne.io.BaseRaw, path: Path) -> list[float]:
    """What MNE multiplies each channel's numbers by, taking them to volts."""
    if path.suffix.lower() in _EDF_SUFFIXES:
        return list(raw._raw_extras[0]["units"])  # It knows fewer spellings than files use.
    if path.suffix.lower() == ".vhdr":
        return [channel["range"] for channel in raw.info["chs"]]
    return [MICROVOLTS if path.suffix.lower() == ".set" else 1.0] * len(raw.ch_names)


def _reader(
    raw: mne.io.BaseRaw, path: Path, names: list[str], sfreq: float
) -> Callable[[Sequence[int], int, int], Floats]:
    @cache
    def at_own_rate() -> tuple[mne.io.BaseRaw, list[int]]:
        own = raw
        if abs(sfreq / raw.info["sfreq"] - 1) > 1e-9:  # MNE would resample each chunk by itself.
            own = mne.io.read_raw(path, include=names, exclude_after_unique=True, verbose="error")
        return own, [own.ch_names.index(name) for name in names]

    def read(rows: Sequence[int], first: int, stop: int) -> Floats:
        with damage_as_input_error(path):
            own, picks = at_own_rate()
            values: Floats = own.get_data(
                [picks[row] for row in rows], first, stop, verbose="error"
            )
        return values

    return read


def _segments(runs: list[edf.Run], events: list[Event], sfreq: float) -> Iterator[Segment]:
    breaks = sorted(filter(None, map(_break_at, events)))
    for start, *stored in runs:
        first, stop = (round(seconds * sfreq) for seconds in stored)
        position = first
        for span in [*breaks, None]:
            low, high = (
                (min(first + round((time - start) * sfreq), stop) for time in span)
                if span
                else (stop, stop)
            )
            if low > position:
                yield Segment(start + (position - first) / sfreq, position, low)
            position = max(position, high)


def _break_at(event: Event) -> tuple[float, float] | None:
    """The seconds that an annotation takes out of the signal, which for a cut are none."""
    text = event.text.lower()
    if "boundary" in text or text.startswith("new segment"):
        return event.onset, event.onset  # A boundary's duration is time already removed.
    return (event.onset, event.onset + event.duration) if text.startswith("bad") else None

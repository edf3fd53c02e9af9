"""Opens signal files lazily through MNE, and refuses those that are cut short."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import mne

from neurocardiac.arrays import Floats
from neurocardiac.datasets.channels import is_ecg, scalp_site
from neurocardiac.datasets.recording import Segment, Signals, Stream
from neurocardiac.errors import InputError

_EDF_RECORD_COUNT = slice(236, 244)
_EDF_RECORD_SECONDS = slice(244, 252)
_FLOAT32_BYTES = 4


def read_raw(path: Path) -> mne.io.BaseRaw:
    """The file's header; samples stay on disk."""
    with _unreadable_as_input_error(path):
        raw = mne.io.read_raw(path, verbose="error")
        _refuse_truncation(path, raw)
    return raw


def signals_of(raw: mne.io.BaseRaw, path: Path) -> Signals:
    """The scalp channels and the ECG, chosen by name: files often type everything as EEG."""
    sites: dict[str, int] = {}
    for position, name in enumerate(raw.ch_names):
        if (site := scalp_site(name)) and sites.setdefault(site, position) != position:
            raise InputError(
                f"{path}: channels {raw.ch_names[sites[site]]} and {name} are both {site}. "
                "Rename one."
            )
    leads = {name: position for position, name in enumerate(raw.ch_names) if is_ecg(name)}
    return Signals(eeg=_stream(raw, path, sites), ecg=_stream(raw, path, leads))


def _stream(raw: mne.io.BaseRaw, path: Path, positions: dict[str, int]) -> Stream | None:
    def read(first: int, stop: int) -> Floats:
        with _unreadable_as_input_error(path):
            volts: Floats = raw.get_data(list(positions.values()), first, stop, verbose="error")
        return volts

    return Stream(tuple(positions), raw.info["sfreq"], _segments(raw), read) if positions else None


def _segments(raw: mne.io.BaseRaw) -> tuple[Segment, ...]:
    """A `boundary` is a cut at its onset. Its duration is time already removed, not a bad span."""
    sfreq = raw.info["sfreq"]
    cuts = {
        min(max(round((onset - raw.first_time) * sfreq), 0), int(raw.n_times))
        for onset, text in zip(raw.annotations.onset, raw.annotations.description, strict=True)
        if "boundary" in text.lower()
    }
    edges = sorted({0, *cuts, int(raw.n_times)})
    return tuple(Segment(first / sfreq, first, stop) for first, stop in pairwise(edges))


def _refuse_truncation(path: Path, raw: mne.io.BaseRaw) -> None:
    """MNE reads a short EDF as a shorter recording, and a short .fdt fails only at its end."""
    sfreq, data_file = raw.info["sfreq"], Path(raw.filenames[0])
    held = stated = raw.n_times / sfreq
    if path.suffix.lower() in (".edf", ".bdf"):
        with path.open("rb") as file:
            header = file.read(256).replace(b"\0", b" ")
        stated = int(header[_EDF_RECORD_COUNT]) * float(header[_EDF_RECORD_SECONDS])
    elif data_file.suffix.lower() == ".fdt":
        held = data_file.stat().st_size / (_FLOAT32_BYTES * raw.info["nchan"] * sfreq)
    if held < stated - 0.5 / sfreq:
        holder = "it" if data_file.name == path.name else f"its data file {data_file.name}"
        raise InputError(
            f"{path}: the file is truncated: {holder} holds {held:.6g} s of the {stated:.6g} s "
            "that the header states. Copy it again."
        )


@contextmanager
def _unreadable_as_input_error(path: Path) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # MNE's readers fail with any type, assertions included.
        raise InputError(
            f"{path}: the file is damaged, truncated or not what its name says "
            f"({type(error).__name__}: {error}). Copy it again."
        ) from error

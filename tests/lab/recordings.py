"""One made-up recording, and writers for every format that share no code with the readers."""

import struct
from dataclasses import dataclass, field, replace

import edfio
import mne
import numpy as np
import pandas as pd
import wfdb
import xarray as xr

from neurocardiac.config.validation import validate
from neurocardiac.datasets import list_dataset, root_of
from neurocardiac.windows.extraction import extract_subject

SITES = ("Fz", "Cz", "Pz", "T7", "T8", "O1", "O2", "F3")


@dataclass(frozen=True)
class Made:
    names: tuple[str, ...]
    microvolts: np.ndarray
    sfreq: int = 250
    events: list = field(default_factory=list)
    """(onset, duration, text)."""

    def only(self, *names):
        rows = [self.names.index(name) for name in names]
        return replace(self, names=names, microvolts=self.microvolts[rows])

    def plus(self, **channels):
        stacked = np.vstack([self.microvolts, *channels.values()])
        return replace(self, names=(*self.names, *channels), microvolts=stacked)

    def raw(self):
        info = mne.create_info(list(self.names), self.sfreq, "eeg")
        raw = mne.io.RawArray(self.microvolts * 1e-6, info, verbose="error")
        if self.events:
            raw.set_annotations(mne.Annotations(*zip(*self.events, strict=True)), verbose="error")
        return raw


def pulses(beats, seconds, sfreq):
    """An ECG in µV with an R and a T wave at each of these times."""
    lag = np.arange(seconds * sfreq) / sfreq - np.asarray(beats)[:, None]
    waves = np.exp(-0.5 * (lag / 0.012) ** 2) + 0.2 * np.exp(-0.5 * ((lag - 0.25) / 0.05) ** 2)
    return 1000 * waves.sum(axis=0)


def made(seconds=20, seed=0, alpha=10.0, sfreq=250, events=()):
    """White EEG with a 10 Hz sine of amplitude `alpha` µV, and a heart at about 75 bpm."""
    rng = np.random.default_rng(seed)
    eeg = rng.normal(0, 10, (len(SITES), seconds * sfreq))
    eeg += alpha * np.sin(2 * np.pi * 10 * np.arange(seconds * sfreq) / sfreq)
    beats = np.cumsum(rng.uniform(0.77, 0.83, 2 * seconds)) - 0.4
    ecg = pulses(beats, seconds, sfreq) + rng.normal(0, 5, seconds * sfreq)
    return Made((*SITES, "ECG"), np.vstack([eeg, ecg]), sfreq, list(events))


def write_edf(path, own, unit="uV", per_microvolt=1.0, extra=(), **keywords):
    kinds = (edfio.Bdf, edfio.BdfSignal) if path.suffix == ".bdf" else (edfio.Edf, edfio.EdfSignal)
    signals = [
        kinds[1](values * per_microvolt, own.sfreq, label=name, physical_dimension=unit)
        for name, values in zip(own.names, own.microvolts, strict=True)
    ]
    notes = [edfio.EdfAnnotation(*event) for event in own.events]
    path.parent.mkdir(parents=True, exist_ok=True)
    kinds[0]([*signals, *extra], annotations=notes or None, **keywords).write(path)
    return path


def write_xdf(path, streams):
    """Each stream is (type, labels, nominal rate, stamps, samples); a rate of 0 holds text."""

    def chunk(tag, body):
        return b"\x04" + struct.pack("<IH", len(body) + 2, tag) + body

    data = b"XDF:" + chunk(1, b"<info><version>1.0</version></info>")
    for number, (kind, labels, rate, stamps, samples) in enumerate(streams, start=1):
        channels = "".join(f"<channel><label>{label}</label></channel>" for label in labels)
        header = (
            f"<info><name>{kind}</name><type>{kind}</type><nominal_srate>{rate}</nominal_srate>"
            f"<channel_count>{len(labels)}</channel_count><desc><channels>{channels}</channels>"
            f"</desc><channel_format>{'float32' if rate else 'string'}</channel_format></info>"
        )
        body = b"".join(
            struct.pack("<Bd", 8, stamp)
            + (np.float32(own).tobytes() if rate else bytes([1, len(own)]) + own.encode())
            for stamp, own in zip(stamps, samples, strict=True)
        )
        data += chunk(2, struct.pack("<I", number) + header.encode())
        data += chunk(3, struct.pack("<IBI", number, 4, len(stamps)) + body)
    path.write_bytes(data)
    return path


def write(path, own):
    """In the format that the name's ending gives."""
    path.parent.mkdir(parents=True, exist_ok=True)
    times = np.arange(own.microvolts.shape[1]) / own.sfreq
    match path.suffix:
        case ".edf" | ".bdf":
            write_edf(path, own)
        case ".fif":
            own.raw().save(path, verbose="error")
        case ".csv":
            columns = {"time": times, **dict(zip(own.names, own.microvolts, strict=True))}
            pd.DataFrame(columns).to_csv(path, index=False, float_format="%.4f")
        case ".xdf":
            write_xdf(path, [("EEG", own.names, own.sfreq, 5000 + times, own.microvolts.T)])
        case ".hea":
            count = len(own.names)
            wfdb.write_signals(
                path.with_suffix(""), own.microvolts.T / 1000, fs=own.sfreq, kind="physical",
                formats=["16"] * count, channel_names=list(own.names), units=["mV"] * count,
            )  # fmt: skip
        case _:
            own.raw().export(path, verbose="error")
    return path


def study_of(folder, reader="sheet", **keys):
    dataset = {"reader": reader, "path": ".", "hrv": {"context_seconds": 5}, **keys}
    return validate(
        {
            "study": "lab",
            "data": folder,
            "results": folder / "results",
            "datasets": {"lab": dataset},
            "experiments": {"loso": {"model": "logistic", "protocol": "loso"}},
        }
    )


def sheet_study(folder, text, **keys):
    (folder / "samples.csv").write_text(text, encoding="utf-8")
    return study_of(folder, **keys)


def listing_of(study):
    settings = study.datasets["lab"]
    return list_dataset("lab", settings, root_of(settings, study.data))


def stores_of(study, group="bandpower"):
    settings, stores = study.datasets["lab"], []
    for number, recordings in enumerate(listing_of(study).by_subject().values()):
        stores.append(study.results / f"{number}-{group}.zarr")
        extract_subject(
            "lab", settings, root_of(settings, study.data), recordings, group, stores[-1]
        )
    return stores


def table_of(study, group="bandpower"):
    """The first subject's store."""
    return xr.load_dataset(stores_of(study, group)[0], engine="zarr")


def labelled(table):
    """Each label's first and last second."""
    spans = {}
    for label in dict.fromkeys(map(str, table["label"].values)):
        starts = table["start"].values[table["label"].values == label]
        spans[label] = (starts.min(), starts.max() + 5)
    spans.pop("", None)
    return spans

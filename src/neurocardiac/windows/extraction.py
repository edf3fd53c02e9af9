"""The per-subject job: a subject's recordings to the store of one feature group."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import xarray as xr
from tqdm import tqdm

from neurocardiac.config.datasets import DatasetSettings, FeatureTable, SignalDataset
from neurocardiac.datasets import open_recording
from neurocardiac.datasets.feature_table import feature_names, read_windows
from neurocardiac.datasets.recording import Recording
from neurocardiac.datasets.text_tables import column, column_key, numbers_in
from neurocardiac.errors import InputError
from neurocardiac.windows.fingerprints import file_hash, stream_fingerprint, values_fingerprint
from neurocardiac.windows.grid import blocks_at, window_starts
from neurocardiac.windows.groups import measure_group, stream_for
from neurocardiac.windows.measures import Fault, Measures
from neurocardiac.windows.store import join_recordings, recording_table, write_store


def extract_subject(
    dataset: str,
    settings: DatasetSettings,
    root: Path,
    recordings: Sequence[Recording],
    group: str,
    store: Path,
) -> None:
    if isinstance(settings, FeatureTable):
        tables = list(_from_table(recordings, settings, root, group))
    else:
        assert isinstance(settings, SignalDataset)
        tables = []
        for recording in tqdm(recordings, desc=group, unit="recording"):
            try:
                tables.append(_from_signals(recording, settings, root, group))
            except InputError as error:
                path = root / recording.files[0]
                cause = error if str(error).startswith(str(root)) else f"{path}: {error}"
                raise InputError(
                    f'{cause}\nOr add "{recording.name}" to datasets.{dataset}.exclude.'
                ) from error
    write_store(join_recordings(tables, recordings[0].subject), store)


def _from_signals(
    recording: Recording, settings: SignalDataset, root: Path, group: str
) -> xr.Dataset:
    signals = open_recording(recording, settings, root)
    seconds = settings.windows.seconds
    starts = window_starts(signals, settings.windows)
    return recording_table(
        recording,
        starts,
        seconds,
        blocks_at(starts + seconds / 2, recording.spans),
        measure_group(group, signals, starts, settings),
        fingerprint=stream_fingerprint(stream_for(group, signals)),
        files={name: file_hash(root / name) for name in recording.files},
    )


def _from_table(
    recordings: Sequence[Recording], settings: FeatureTable, path: Path, group: str
) -> Iterator[xr.Dataset]:
    table, windows = read_windows(settings, path)
    names = feature_names(table, settings, group, path)
    numbers = np.column_stack([numbers_in(column(table, name, path), path) for name in names])
    files = {path.name: file_hash(path)}
    for recording in recordings:
        own = (windows["recording"] == recording.name).to_numpy()
        starts, values = windows["start"].to_numpy()[own], numbers[own]
        measures = Measures.blank(
            tuple(map(column_key, names)), (), starts, settings.window_seconds
        )
        complete = np.isfinite(values).all(axis=1)
        measures.values[complete] = values[complete]
        measures.faults[:] = np.where(complete, Fault.NONE, Fault.GAP)
        measures.support[:, 0] -= settings.context_seconds
        yield recording_table(
            recording,
            starts,
            settings.window_seconds,
            windows["block"].to_numpy()[own],
            measures,
            fingerprint=values_fingerprint(values.T),
            files=files,
        )

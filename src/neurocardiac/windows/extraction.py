"""The per-subject job: a subject's recordings to the store of one feature group."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import xarray as xr
from tqdm import tqdm

from neurocardiac.config.datasets import DatasetSettings, FeatureTable, SignalDataset
from neurocardiac.datasets.feature_table import feature_names, read_windows
from neurocardiac.datasets.recording import Recording
from neurocardiac.datasets.text_tables import column, column_key, numbers_in
from neurocardiac.errors import InputError
from neurocardiac.windows.fingerprints import file_hash, stream_fingerprint, values_fingerprint
from neurocardiac.windows.groups import measure_group, stream_for
from neurocardiac.windows.labelling import open_labelled
from neurocardiac.windows.measures import Fault, Measures
from neurocardiac.windows.store import join_recordings, recording_table, write_store
from neurocardiac.windows.traces import traces_of


def extract_subject(
    dataset: str,
    settings: DatasetSettings,
    root: Path,
    recordings: Sequence[Recording],
    group: str,
    output: Path,
) -> None:
    if isinstance(settings, FeatureTable):
        tables = list(_from_table(recordings, settings, root, group))
    else:
        assert isinstance(settings, SignalDataset)
        tables = []
        for recording in tqdm(recordings, desc=group, unit="recording"):
            with excludable(dataset, recording, root):
                tables.append(_from_signals(recording, settings, root, group))
        _keep_the_poorest_traces(tables)
    write_store(join_recordings(tables, recordings[0].subject), output)


@contextmanager
def excludable(dataset: str, recording: Recording, root: Path) -> Iterator[None]:
    """Have a refusal name its file, and the line that leaves the recording out."""
    try:
        yield
    except InputError as error:
        paths = [root / file for file in recording.files]
        named = any(path.name in str(error).partition(": ")[0] for path in paths)
        cause = error if named or str(error).startswith(f"{root}/") else f"{paths[0]}: {error}"
        raise InputError(
            f'{cause}\nOr add "{recording.name}" to datasets.{dataset}.exclude.'
        ) from error


def _from_signals(
    recording: Recording, settings: SignalDataset, root: Path, group: str
) -> xr.Dataset:
    labelled = open_labelled(recording, settings, root)
    labelled.require_units(group)
    recording, signals, starts, blocks, opened = labelled
    measures = measure_group(group, signals, starts, settings)
    averaged = group == "bandpower" and settings.bandpower and settings.bandpower.average_reference
    return recording_table(
        recording,
        starts,
        settings.windows.seconds,
        blocks,
        measures,
        fingerprint=stream_fingerprint(stream_for(group, signals)),
        files={name: file_hash(root / name) for name in recording.files},
        part_of=recording.files[0] if opened else "",
        averaged=bool(averaged),
        sfreq=signals.eeg.sfreq if signals.eeg else None,
        has_ecg=signals.ecg is not None,
        traces=traces_of(group, signals),
    )


def _keep_the_poorest_traces(tables: Sequence[xr.Dataset]) -> None:
    """The report shows one recording of a subject, and every fold would have to parse the rest."""

    def poverty(table: xr.Dataset) -> tuple[bool, float, int]:
        (facts,) = table.attrs["recordings"].values()
        lost = ~np.isin(table["fault"], [Fault.NONE, Fault.WARM_UP])
        poor = np.count_nonzero(lost | table["flags"].values.any(axis=1))
        return bool(facts["traces"]), poor / max(len(lost), 1), len(lost)

    for table in sorted(tables, key=poverty)[:-1]:
        (facts,) = table.attrs["recordings"].values()
        del facts["traces"]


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

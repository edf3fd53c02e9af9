"""Files to recordings: one module for each data set.

A reader is a module with `list_recordings(settings, root)` and, for raw signals,
`open_recording(recording, settings, root)`. Every job lists its study, so a reader imports
MNE or pandas only inside the function that needs it.
"""

from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType

from neurocardiac.config.datasets import DatasetSettings, Stored
from neurocardiac.datasets.recording import Listing, Recording, Signals
from neurocardiac.errors import InputError

READERS = {
    "eegmat": "eegmat",
    "cog-bci": "cog_bci",
    "clare": "clare",
    "cl-drive": "cl_drive",
    "sheet": "sheet",
    "bids": "bids",
    "simulated-clare": "simulation.clare",
    "simulated-cl-drive": "simulation.cl_drive",
    "simulated": "simulation.cog_bci",
    "table": "feature_table",
}


def reader_of(settings: DatasetSettings) -> ModuleType:
    return import_module(f"{__name__}.{READERS[settings.reader]}")


def root_of(settings: object, data: Path) -> Path:
    """Where the data set lies. A simulated one lies nowhere until its jobs have run."""
    return data / settings.path.expanduser() if isinstance(settings, Stored) else Path()


def list_dataset(name: str, settings: DatasetSettings, root: Path) -> Listing:
    """The data set's recordings in a fixed order, less those that the config excludes."""
    listing: Listing = reader_of(settings).list_recordings(settings, root)
    matches = {
        entry: {found.name for found in listing.recordings if _covers(entry, found)}
        for entry in settings.exclude
    }
    excluded = set().union(*matches.values())
    kept = [found for found in listing.recordings if found.name not in excluded]
    if not kept:
        raise InputError(f"datasets.{name}.exclude leaves no recording. Shorten it.")
    unmatched = [
        f'datasets.{name}.exclude names "{entry}", which matches no recording.'
        for entry, names in matches.items()
        if not names
    ]
    return replace(
        listing,
        recordings=tuple(sorted(kept, key=lambda found: (found.subject, found.name))),
        excluded=tuple(sorted(excluded)),
        warnings=(*listing.warnings, *unmatched),
    )


def open_recording(recording: Recording, settings: DatasetSettings, root: Path) -> Signals:
    signals: Signals = reader_of(settings).open_recording(recording, settings, root)
    return signals


def _covers(entry: str, recording: Recording) -> bool:
    prefix = entry.strip().strip("/").casefold() + "/"
    return any(
        f"{name}/".casefold().startswith(prefix) for name in (recording.name, recording.subject)
    )

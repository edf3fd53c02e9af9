"""CLARE: four sessions for each person, with a baseline before each and a rating every 10 s."""

from pathlib import Path

from neurocardiac.config.wearables import Wearable
from neurocardiac.datasets.recording import Listing, Recording, Signals
from neurocardiac.datasets.wearables import Form, Run, list_wearable, open_wearable


def _identify(run: Run) -> tuple[str, str]:
    session = f"session_{run.number}"
    return f"{run.subject}/{session}/{'baseline' if run.is_baseline else 'task'}", session


FORM = Form(
    task="matb",
    task_stems={"EEG": "eeg_data_exp", "ECG": "ecg_data_experiment"},
    rating_prefix="level_",  # Despite their name, these columns are the sessions.
    time_column=None,
    task_start=0.0,
    identify=_identify,
    citation="Bhatti et al. (2024). CLARE: Cognitive Load Assessment in Realtime with Multimodal "
    "Data. doi:10.5683/SP3/H0AELT.",
)


def list_recordings(settings: Wearable, root: Path) -> Listing:
    return list_wearable(FORM, settings, root)


def open_recording(recording: Recording, settings: Wearable, root: Path) -> Signals:
    """The EEG and ECG share no clock and no marker, so each counts from its file's first row."""
    from neurocardiac.datasets.csv_signals import csv_header

    return open_wearable(recording, root, origin=lambda path: csv_header(path).start or 0.0)

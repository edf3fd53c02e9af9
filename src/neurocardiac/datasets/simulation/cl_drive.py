"""A simulated cohort in CL-Drive's form, where each task begins at 120 s."""

from neurocardiac.datasets.cl_drive import FORM, open_recording
from neurocardiac.datasets.simulation.wearables import Imitation

__all__ = ["list_recordings", "open_recording", "write_recording"]

_IMITATION = Imitation(
    FORM,
    first_id=2001,
    first_number=1,
    baseline_stems={"EEG": "eeg_baseline_level", "ECG": "ecg_baseline_level"},
    baseline_seconds=FORM.task_start,
    ecg_clock_lead=0.0,
)
list_recordings = _IMITATION.list_recordings
write_recording = _IMITATION.write_recording

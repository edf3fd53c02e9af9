"""A simulated cohort in CLARE's form, where the EEG's and the ECG's clocks differ."""

from neurocardiac.datasets.clare import FORM, open_recording
from neurocardiac.datasets.simulation.wearables import Imitation

__all__ = ["list_recordings", "open_recording", "write_recording"]

_IMITATION = Imitation(
    FORM,
    first_id=1001,
    first_number=0,
    baseline_stems={"EEG": "eeg_baseline", "ECG": "ecg_data_baseline"},
    baseline_seconds=180.0,
    ecg_clock_lead=731.4,
)
list_recordings = _IMITATION.list_recordings
write_recording = _IMITATION.write_recording

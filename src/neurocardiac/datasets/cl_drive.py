"""CL-Drive: nine levels of driving in one visit, with baselines and a rating every 10 s."""

from pathlib import Path

from neurocardiac.config.wearables import Wearable
from neurocardiac.datasets.recording import BASELINE, Listing, Recording, Signals
from neurocardiac.datasets.wearable_ratings import RATING_SECONDS
from neurocardiac.datasets.wearables import Form, Run, list_wearable, open_wearable
from neurocardiac.errors import InputError

_TASK_SECONDS = 180.0


def _identify(run: Run) -> tuple[str, str]:
    return f"{run.subject}/{'baseline' if run.is_baseline else 'level'}_{run.number}", "1"


FORM = Form(
    task="driving",
    task_stems={"EEG": "eeg_data_level", "ECG": "ecg_data_level"},
    rating_prefix="lvl_",
    time_column="time",
    task_start=120.0,  # The clock runs on from the baseline.
    identify=_identify,
    citation="Angkan et al. (2024). Multimodal Brain-Computer Interface for In-Vehicle Driver "
    "Cognitive Load Measurement: Dataset and Baselines. doi:10.5683/SP3/JJ2YZZ.",
)


def list_recordings(settings: Wearable, root: Path) -> Listing:
    return list_wearable(FORM, settings, root)


def open_recording(recording: Recording, settings: Wearable, root: Path) -> Signals:
    """On the files' own clock, so that one which starts late still meets its own ratings."""
    signals = open_wearable(recording, root, origin=lambda _: 0.0)
    if recording.task == BASELINE:
        return signals
    for modality, stream in signals._asdict().items():
        start = stream.segments[0].start if stream else FORM.task_start
        if not -RATING_SECONDS < start - FORM.task_start < _TASK_SECONDS:
            raise InputError(
                f"its {modality.upper()} begins at {start:.6g} s, but the ratings are for a task "
                f"that begins at {FORM.task_start:g} s. Use the files as they were published."
            )
    return signals

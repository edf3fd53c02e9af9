"""A simulated cohort in COG-BCI's form, with its DC offsets, mains hum and events."""

from pathlib import Path

import numpy as np

from neurocardiac.config.datasets import Simulated
from neurocardiac.datasets.cog_bci import CLASSES, REST, STEMS, open_recording, recording_of
from neurocardiac.datasets.recording import Listing, Recording
from neurocardiac.datasets.simulation.brain import simulate_eeg
from neurocardiac.datasets.simulation.eeglab import Event, write_eeglab
from neurocardiac.datasets.simulation.heart import beat_times, electrode_potentials
from neurocardiac.datasets.simulation.offsets import Offsets

__all__ = ["list_recordings", "open_recording", "write_recording"]

# COG-BCI's cap, ordered so that any first few cover the head and hold the planted sites.
_CAP = """Fz F3 F4 Pz P3 P4 T7 T8 Fp1 Fp2 C3 C4 O1 O2 F7 F8 P7 P8 Oz FCz FC1 FC2 FC5 FC6 CP1 CP2
CP5 CP6 FT9 FT10 TP10 AF7 AF8 AF3 AF4 AFz F1 F2 F5 F6 FT7 FT8 FC3 FC4 C1 C2 C5 C6 TP7 TP8 CP3 CP4
CPz P1 P2 P5 P6 PO7 PO8 PO3 PO4 POz Cz"""
_TRIAL_SECONDS = 2.0


def list_recordings(settings: Simulated, root: Path) -> Listing:
    """From the settings alone: the files need not exist yet."""
    visits = [
        (f"sub-{subject:02}", f"ses-S{session}")
        for subject in range(1, settings.subjects + 1)
        for session in range(1, settings.sessions + 1)
    ]
    recordings = [
        recording_of(*visit, stem, tuple(f"{visit[1]}/eeg/{stem}.{end}" for end in ("set", "fdt")))
        for visit in visits
        for stem in (REST, *STEMS["nback"], *STEMS["matb"])
    ]
    return Listing(tuple(recordings), CLASSES)


def write_recording(recording: Recording, settings: Simulated, seed: int, root: Path) -> None:
    """Write one recording under its subject's folder, `root`."""
    offsets = Offsets(seed, recording.subject, recording.session, recording.name, settings.offsets)
    label = recording.spans[0].label
    level = CLASSES.index(label) if label in CLASSES else -1
    load = settings.effect * (level - 1)
    rng = offsets.noise("amplifier")
    wait = float(rng.integers(2, 10)) if recording.task == "nback" else 0.0
    seconds = wait + settings.seconds
    samples = round(seconds * settings.sfreq)

    sites = _CAP.split()[: settings.channels]
    microvolts = np.empty((len(sites) + 1, samples), np.float32)
    for row, channel in enumerate(simulate_eeg(sites, samples, settings.sfreq, load, offsets)):
        microvolts[row] = channel
    beats = beat_times(seconds, np.array([load]), offsets)
    heart = electrode_potentials(beats, samples, settings.sfreq, offsets)
    microvolts[-1] = 1000 * (heart["V5"] - heart["RA"])
    microvolts += 15 * np.sin(2 * np.pi * 50 * np.arange(samples) / settings.sfreq)
    microvolts += rng.normal(0, 10_000, (len(microvolts), 1))

    events = [Event("boundary", 0.0, seconds)]
    if recording.task == "nback":
        onsets = np.arange(wait, seconds - _TRIAL_SECONDS / 2, _TRIAL_SECONDS)
        events += [Event(f"6{level}21", float(onset)) for onset in onsets]
        events.append(Event(f"6{level}1", seconds - 0.1))
    elif recording.task == "matb":
        events.append(Event(f"{STEMS['matb'][level]}end", seconds - 0.1))
    write_eeglab(root / recording.files[0], microvolts, [*sites, "ECG1"], settings.sfreq, events)

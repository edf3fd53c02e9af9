"""A simulated cohort in the form that CLARE and CL-Drive share.

A latent load drifts from one 10 s to the next. The ratings always follow it, and the signals do
so by `effect`. A listing has no study seed, so the load and the ratings depend on names alone.
"""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from neurocardiac.arrays import Floats
from neurocardiac.config.wearables import SimulatedWearable
from neurocardiac.datasets.recording import Listing, Recording
from neurocardiac.datasets.simulation.offsets import Offsets
from neurocardiac.datasets.wearable_ratings import CLASSES, RATING_SECONDS, SCALE, Ratings
from neurocardiac.datasets.wearables import Form, Run
from neurocardiac.seeds import seed_for

_PERSISTENCE = 0.5
_RESTING_LOAD, _HIGHEST_LOAD = -1.0, 2.0
_MIDDLE_RATING, _RATING_PER_LOAD, _RATING_NOISE, _RATER_SPREAD = 4.8, 2.0, 0.4, 0.4


@dataclass(frozen=True)
class Imitation:
    """What it takes to write a data set, beyond what it takes to read it."""

    form: Form
    first_id: int
    first_number: int
    baseline_stems: dict[str, str]
    baseline_seconds: float
    ecg_clock_lead: float
    """Seconds by which the ECG's clock is ahead of the EEG's."""

    def list_recordings(self, settings: SimulatedWearable, root: Path) -> Listing:
        """From the settings alone: the files need not exist yet."""
        recordings = []
        for subject in map(str, range(self.first_id, self.first_id + settings.subjects)):
            ratings = self._ratings(subject, settings)
            recordings += [
                self.form.recording(run, self._files(run), ratings, settings.threshold)
                for run in self._runs(subject, settings)
            ]
        return Listing(tuple(recordings), CLASSES)

    def write_recording(
        self, recording: Recording, settings: SimulatedWearable, seed: int, root: Path
    ) -> None:
        """Write one recording, and its subject's label file, under the subject's folder `root`."""
        from neurocardiac.datasets.simulation.wearable_exports import write_muse, write_shimmer

        subject = recording.subject
        runs = {self._files(run): run for run in self._runs(subject, settings)}
        run = runs[recording.files]
        if run.is_baseline:
            start, seconds = 0.0, min(settings.seconds, self.baseline_seconds)
            loads = np.array([_RESTING_LOAD])
        else:
            loads = self._loads(run, settings)
            start, seconds = self.form.task_start, len(loads) * RATING_SECONDS
        offsets = Offsets(seed, subject, recording.session, recording.name, settings.offsets)
        ecg, eeg = (root / name for name in recording.files)
        write_muse(eeg, start, seconds, settings.effect * loads, offsets)
        write_shimmer(ecg, start + self.ecg_clock_lead, seconds, settings.effect * loads, offsets)
        self._write_ratings(root / "Labels" / f"{subject}.csv", self._ratings(subject, settings))

    def _runs(self, subject: str, settings: SimulatedWearable) -> list[Run]:
        numbers = range(self.first_number, self.first_number + settings.sessions)
        return [Run(subject, number, at_rest) for number in numbers for at_rest in (True, False)]

    def _files(self, run: Run) -> tuple[str, ...]:
        stems = self.baseline_stems if run.is_baseline else self.form.task_stems
        return tuple(
            f"{kind}/{run.subject}/{stems[kind]}_{run.number}.csv" for kind in ("ECG", "EEG")
        )

    def _loads(self, run: Run, settings: SimulatedWearable) -> Floats:
        """(ratings,) a stationary series, so that position in the file says nothing of the load."""
        rng = np.random.default_rng(seed_for(0, "load", *run))
        loads = rng.standard_normal(round(settings.seconds / RATING_SECONDS))
        for now in range(1, len(loads)):
            loads[now] = _PERSISTENCE * loads[now - 1] + np.sqrt(1 - _PERSISTENCE**2) * loads[now]
        return loads.clip(-_HIGHEST_LOAD, _HIGHEST_LOAD)

    def _ratings(self, subject: str, settings: SimulatedWearable) -> Ratings:
        rng = np.random.default_rng(seed_for(0, "rater", subject))
        middle = rng.normal(_MIDDLE_RATING, _RATER_SPREAD)
        ratings = {}
        for run in (run for run in self._runs(subject, settings) if not run.is_baseline):
            felt = rng.normal(middle + _RATING_PER_LOAD * self._loads(run, settings), _RATING_NOISE)
            said = np.rint(felt).clip(*SCALE).tolist()
            ratings[run.number] = {n * RATING_SECONDS: rating for n, rating in enumerate(said, 1)}
        return ratings

    def _write_ratings(self, path: Path, ratings: Ratings) -> None:
        columns = {f"{self.form.rating_prefix}{n}": [*own.values()] for n, own in ratings.items()}
        if self.form.time_column:
            columns = {self.form.time_column: [*ratings[self.first_number]]} | columns
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])

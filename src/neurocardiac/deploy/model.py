"""A loaded bundle: recordings in, probabilities out, by the feature code that trained it."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from neurocardiac.arrays import Floats, Mask
from neurocardiac.config.files import merged
from neurocardiac.config.lab import OwnFiles, Reading
from neurocardiac.config.validation import validate_section
from neurocardiac.datasets.formats import naming
from neurocardiac.datasets.recording import Signals
from neurocardiac.deploy.bundle import Manifest
from neurocardiac.deploy.weights import Weights
from neurocardiac.errors import InputError
from neurocardiac.evaluation.alignment import SCALED, moments
from neurocardiac.protocols.rest import in_rest_stretch
from neurocardiac.windows.cleaning import Cleaner
from neurocardiac.windows.grid import TIME_TOLERANCE, window_starts
from neurocardiac.windows.groups import measure_group, stream_for
from neurocardiac.windows.history import smoothed
from neurocardiac.windows.single_file import open_signals

File = str | PathLike[str]
Measured = dict[str, Floats]
"""By group, the model's features of each window, before smoothing. NaN where unusable."""


class Decoded(NamedTuple):
    probabilities: Floats
    """(windows, classes); NaN where a required group is unusable."""
    fallback: Mask
    """Decoded without HRV."""
    warm_up: Mask
    """So near the start that the study would not have scored it."""


def load_model(path: File, *, encoder: str | None = None, **reading: Any) -> "Model":
    """Open a model bundle.

    Args:
        path: the bundle's folder.
        encoder: where the ECG-FM checkpoint now lies, if the model reads one and it has moved.
        reading: `rename`, `types`, `units` or `sfreq`, for files that need correcting.
    """
    folder = Path(path)
    manifest = Manifest.read(folder)
    validate_section(Reading, reading)
    settings = validate_section(OwnFiles, merged(manifest.preprocessing.model_dump(), reading))
    return Model(manifest, settings, Weights(folder, manifest, encoder))


class Model:
    def __init__(self, manifest: Manifest, settings: OwnFiles, weights: Weights) -> None:
        self.manifest, self.settings, self._weights = manifest, settings, weights
        self.classes = manifest.classes
        self._features: dict[str, list[str]] = {}
        for name, group in zip(manifest.features, manifest.groups, strict=True):
            self._features.setdefault(group, []).append(name)
        self._moments: tuple[Floats, Floats | float] | None = None

    def predict(self, path: File) -> pd.DataFrame:
        """A row for each window: `start` and `stop` (s), `predicted`, `p_<class>`, `fallback`
        (decoded without HRV) and `warm_up`. Where the signal is unusable they are empty."""
        self.require_calibration()
        starts, measured = self._measure_file(Path(path))
        probabilities, fallback, warm_up = self.decode(measured, starts, starts[0])
        if (unusable := np.isnan(probabilities[:, 0])).all():
            raise InputError(
                f"{path}: no window has usable {' and '.join(self.manifest.required)}. See why "
                "with `neurocardiac features`."
            )
        predicted = pd.Series(np.array(self.classes)[probabilities.argmax(axis=1)]).mask(unusable)
        return pd.DataFrame(
            {
                "start": starts,
                "stop": starts + self.settings.windows.seconds,
                "predicted": predicted,
            }
            | {f"p_{name}": p for name, p in zip(self.classes, probabilities.T, strict=True)}
            | {"fallback": fallback, "warm_up": warm_up}
        )

    def calibrate(self, paths: Sequence[File]) -> Self:
        """Normalise by these recordings of the person, as the model's protocol did."""
        alignment = self.manifest.alignment
        if alignment == "source":
            raise InputError(
                "This model was trained and scored without calibration, and would misread centred "
                "features. Give it none, or train one with `alignment: rest`."
            )
        parts = [self._reference(Path(path)) for path in paths]
        recordings = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        mean, spread = moments(np.vstack(parts), recordings, recordings)
        self._moments = mean, spread if alignment in SCALED else 1.0
        return self

    def require_calibration(self) -> None:
        if self._moments is None and (alignment := self.manifest.alignment) != "source":
            wanted = "at rest" if alignment == "rest" else "that together span all classes"
            raise InputError(
                f"This model needs recordings of the person {wanted}. Give them with "
                "`--calibration FILE`, or to `calibrate`."
            )

    def require_inputs(self, signals: Signals) -> None:
        for group in self.manifest.required:
            if stream_for(_measured_as(group), signals) is None:
                kind = "EEG" if group == "bandpower" else "ECG"
                raise InputError(
                    f"it has no {kind}, which the model needs. See `rename` and `types`."
                )
        if not (self.manifest.channels and signals.eeg and self.settings.bandpower):
            return
        if signals.eeg.sfreq < self.manifest.lowest_sfreq:
            raise InputError(
                f"its EEG is sampled at {signals.eeg.sfreq:g} Hz, and the model needs at least "
                f"{self.manifest.lowest_sfreq:g} Hz. Record at a higher rate."
            )
        every_channel = self.settings.bandpower.model_copy(update={"channels": ()})
        present = Cleaner(signals.eeg.channels, every_channel).channels
        if missing := [name for name in self.manifest.channels if name not in present]:
            raise InputError(
                f"it lacks the model's EEG channels {', '.join(missing)}. Map its names with "
                "`rename`, or train a model on the channels that it has."
            )

    def measure(
        self, signals: Signals, starts: Floats, beats: tuple[Floats, Mask] | None = None
    ) -> Measured:
        measured = {}
        for group, names in self._features.items():
            known = {"beats": beats} if group == "hrv" else {}
            measures = measure_group(_measured_as(group), signals, starts, self.settings, **known)
            place = {name: column for column, name in enumerate(measures.features)}
            if measures.waveforms is None:
                measured[group] = measures.values[:, [place[name] for name in names]]
                continue
            waveforms = measures.waveforms[:, [place[lead] for lead in sorted(place)]]
            values = self._weights.embed(waveforms) if group == "embedding" else waveforms
            values[measures.faults != 0] = np.nan
            measured[group] = values
        return measured

    def decode(self, measured: Measured, starts: Floats, origin: float, last: int = 0) -> Decoded:
        """Of all the windows, or the `last` few. `origin` is when the recording began."""
        values = self._represented(measured, starts)[-last:]
        usable = self._usable(measured)[-last:]
        if self._moments is not None:
            values = (values - self._moments[0]) / self._moments[1]
        probabilities = np.full((len(values), len(self.classes)), np.nan)
        if usable.any():
            probabilities[usable] = self._weights.predict_proba(values[usable])
        fallback = usable & np.isnan(values.reshape(len(values), -1)).any(axis=1)
        return Decoded(probabilities, fallback, ~self._warm(starts - origin)[-last:])

    def _warm(self, offsets: Floats) -> Mask:
        """Whether windows that start this long after the recording have their whole history."""
        return offsets + self.settings.windows.seconds >= self.manifest.warm_up - TIME_TOLERANCE

    def _usable(self, measured: Measured) -> Mask:
        firsts = [measured[g].reshape(len(measured[g]), -1)[:, 0] for g in self.manifest.required]
        return np.asarray(np.isfinite(firsts).all(axis=0))

    def _represented(self, measured: Mapping[str, Floats], starts: Floats) -> Floats:
        one = np.zeros(len(starts))
        parts = [
            smoothed(own, one, starts, group, self.manifest.history[group])
            for group, own in measured.items()
        ]
        return self._weights.represent(np.concatenate(parts, axis=1))

    def _measure_file(self, path: Path) -> tuple[Floats, Measured]:
        signals = open_signals(path, self.settings)
        with naming(path):
            self.require_inputs(signals)
            if not len(starts := window_starts(signals, self.settings.windows)):
                raise InputError("it is shorter than one window. Use a longer recording.")
            return starts, self.measure(signals, starts)

    def _reference(self, path: Path) -> Floats:
        """The represented windows of one calibration recording."""
        starts, measured = self._measure_file(path)
        usable, warm = self._usable(measured), self._warm(starts - starts[0])
        if not (chosen := usable & warm if (usable & warm).any() else usable).any():
            raise InputError(f"{path}: no window of it is usable. Record the calibration again.")
        if self.manifest.alignment == "rest":
            stops = starts + self.settings.windows.seconds
            chosen &= in_rest_stretch(starts, stops, starts[chosen][0], self.manifest.rest_seconds)
        return self._represented(measured, starts)[chosen]


def _measured_as(group: str) -> str:
    return "waveform" if group == "embedding" else group

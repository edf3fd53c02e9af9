"""The `hrv` group: heart rate (bpm), SDNN and RMSSD (ms) over the stretch that ends each window."""

import numpy as np

from neurocardiac.arrays import Floats, Mask
from neurocardiac.config.features import Hrv
from neurocardiac.datasets.recording import Stream
from neurocardiac.signals.beats import REACH_AFTER, REACH_BEFORE, find_beats
from neurocardiac.signals.hrv import hrv_in_contexts
from neurocardiac.windows.grid import TIME_TOLERANCE
from neurocardiac.windows.measures import Fault, Measures

FEATURES = ("heart_rate", "sdnn", "rmssd")
CHUNK_SAMPLES = 2**17


def measure(
    ecg: Stream | None,
    starts: Floats,
    seconds: float,
    settings: Hrv,
    beats: tuple[Floats, Mask] | None = None,
) -> Measures:
    """HRV of the windows that begin at `starts`, each over a context of one fixed length.

    `beats` spares finding them again, where the caller already has `beats_of(ecg)`.
    """
    if ecg is None or not ecg.segments:
        return Measures.blank(FEATURES, (), starts, seconds)
    measures = Measures.blank(FEATURES, (ecg.channels[rhythm_lead(ecg)],), starts, seconds)
    stops = starts + seconds
    contexts = stops - settings.context_seconds
    earliest, latest = ecg.segments[0].start, ecg.end_of(ecg.segments[-1])
    measures.support[:, 0] = np.minimum(starts, np.maximum(contexts - REACH_BEFORE, earliest))
    measures.support[:, 1] = np.maximum(stops, np.minimum(stops + REACH_AFTER, latest))

    warm = contexts >= earliest - TIME_TOLERANCE
    hrv = hrv_in_contexts(
        *(beats or beats_of(ecg)), contexts[warm], stops[warm], settings.min_coverage
    )
    measures.values[warm] = np.column_stack([hrv.heart_rate, hrv.sdnn, hrv.rmssd])
    measures.faults[:] = np.select(
        [~warm, np.isnan(measures.values).any(axis=1)],
        [Fault.WARM_UP, Fault.NO_HEARTBEAT],
        Fault.NONE,
    )
    return measures


def rhythm_lead(ecg: Stream) -> int:
    """Lead II where there is one, as its R wave is usually the tallest; else the first by name."""
    return ecg.channels.index("II" if "II" in ecg.channels else min(ecg.channels))


def beats_of(ecg: Stream, chunk_samples: int = CHUNK_SAMPLES) -> tuple[Floats, Mask]:
    """Each beat's time in seconds, and whether the interval that ends at it can be trusted."""
    lead = rhythm_lead(ecg)
    before, after = (int(np.ceil(reach * ecg.sfreq)) for reach in (REACH_BEFORE, REACH_AFTER))
    times, trusted = [np.empty(0)], [np.empty(0, bool)]
    for segment in ecg.segments:
        for own in range(segment.first, segment.stop, chunk_samples):
            first = max(own - before, segment.first)
            stop = min(own + chunk_samples + after, segment.stop)
            beats = find_beats(ecg.read(first, stop)[lead], ecg.sfreq)
            samples = first + beats.samples
            kept = (own <= samples) & (samples < own + chunk_samples)
            times.append(segment.start + (samples[kept] - segment.first) / ecg.sfreq)
            trusted.append(beats.trusted[kept])
    return np.concatenate(times), np.concatenate(trusted)

"""The `waveform` group: each window's ECG leads as the deep models read them."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from neurocardiac.arrays import Floats, Integers
from neurocardiac.config.features import Waveform
from neurocardiac.datasets.recording import Segment, Stream
from neurocardiac.errors import InputError
from neurocardiac.signals.ecg_preparation import PREPARED_SFREQ, REACH_SECONDS, prepare_ecg
from neurocardiac.signals.leads import flat_leads, to_wilson_reference, zscore_windows
from neurocardiac.windows.grid import place_in_chunks
from neurocardiac.windows.hrv import rhythm_lead
from neurocardiac.windows.measures import Fault, Flag, Measures

CHUNK_SAMPLES = 2**17
_MOST_MISSING = 0.05
"""A lead with more of a window missing counts as flat. Less is interpolated."""


def measure(ecg: Stream | None, starts: Floats, seconds: float, settings: Waveform) -> Measures:
    """The waveforms, with each lead's standard deviation in mV as the values."""
    leads = settings.leads
    shape = (len(starts), len(leads), round(seconds * PREPARED_SFREQ))
    # Half precision holds a z-score to 1e-3, and keeps overlapping windows as small as the signal.
    measures = replace(
        Measures.blank(leads, leads, starts, seconds), waveforms=np.zeros(shape, "f2")
    )
    if ecg is None:
        measures.faults[:] = Fault.NO_SIGNAL
        return measures
    rows = _rows_of_leads(ecg, settings)
    for segment, windows, firsts in place_in_chunks(ecg, starts, seconds, CHUNK_SAMPLES):
        measures.widen_support(windows, REACH_SECONDS, segment.start, ecg.end_of(segment))
        _record(measures, windows, _cut(ecg, segment, firsts, seconds, rows, settings))
    return measures


def _rows_of_leads(ecg: Stream, settings: Waveform) -> list[int | None]:
    """Each wanted lead's row in the stream, or None where the recording lacks it."""
    rows = {name: row for row, name in enumerate(ecg.channels)}
    chest = [lead for lead in settings.leads if lead.startswith("V")]
    if "Vx" in rows and len(chest) == 1:
        rows.setdefault(chest[0], rows["Vx"])
    if len(settings.leads) == 1:
        rows.setdefault(settings.leads[0], rhythm_lead(ecg))
    if rows.keys().isdisjoint(settings.leads):
        raise InputError(
            f"its ECG channels ({', '.join(ecg.channels)}) are none of the leads "
            f"{', '.join(settings.leads)}. Change `waveform.leads`, or rename the channels."
        )
    return [rows.get(lead) for lead in settings.leads]


def _cut(
    ecg: Stream,
    segment: Segment,
    firsts: Integers,
    seconds: float,
    rows: list[int | None],
    settings: Waveform,
) -> Floats:
    """(windows, leads, samples) in volts at 500 Hz; NaN where a lead is missing or dead."""
    length, reach = round(seconds * ecg.sfreq), round(REACH_SECONDS * ecg.sfreq)
    first = max(int(firsts[0]) - reach, segment.first)
    raw = ecg.read(first, min(int(firsts[-1]) + length + reach, segment.stop))
    absent = np.full(raw.shape[1], np.nan)
    leads = {
        lead: absent if row is None else raw[row]
        for lead, row in zip(settings.leads, rows, strict=True)
    }
    # Judged before filtering, whose ringing would lend a dead lead its neighbours' life.
    unfiltered = sliding_window_view(np.array([*leads.values()]), length, axis=1)[:, firsts - first]
    missing = np.isnan(unfiltered).mean(axis=2) > _MOST_MISSING
    constant = np.fmax.reduce(unfiltered, axis=2) == np.fmin.reduce(unfiltered, axis=2)
    if settings.chest_reference != "wct":
        for chest in (lead for lead in leads if lead.startswith("V")):
            leads[chest] = to_wilson_reference(
                leads[chest], leads["I"], leads["II"], settings.chest_reference
            )

    prepared = prepare_ecg(np.array([*leads.values()]), ecg.sfreq)
    size = round(seconds * PREPARED_SFREQ)
    prepared = np.pad(prepared, ((0, 0), (0, 2)), "edge")  # Rounding may reach just past the end.
    offsets = np.round((firsts - first) * PREPARED_SFREQ / ecg.sfreq).astype(int)
    volts = sliding_window_view(prepared, size, axis=1)[:, offsets]
    volts[missing | constant] = np.nan
    return volts.swapaxes(0, 1)


def _record(measures: Measures, windows: Integers, volts: Floats) -> None:
    assert measures.waveforms is not None
    flat = flat_leads(volts)
    usable = ~flat.all(axis=1)
    measures.flags[windows] = flat * Flag.FLAT
    measures.faults[windows] = np.where(usable, Fault.NONE, Fault.FLAT)
    measures.values[windows[usable]] = 1e3 * np.nan_to_num(volts[usable].std(axis=2))
    measures.waveforms[windows] = zscore_windows(volts)

"""The traces behind the report's quality section, and its size for a large cohort."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from lab.recordings import SITES, made, pulses, sheet_study, stores_of, write

from neurocardiac.evaluation.quality import traces_in
from neurocardiac.report.figures.quality import each_subject
from neurocardiac.windows.cohort import join_cohort
from neurocardiac.windows.source import Source


@pytest.fixture(scope="module")
def traces(tmp_path_factory):
    """One subject, the second of whose recordings has a burst of noise in two windows."""
    folder = tmp_path_factory.mktemp("quality")
    for seed, name in enumerate("ab"):
        ecg = (1 + seed) * pulses(np.arange(0.3, 42, 0.8), 42, 250)
        own = made(42, seed).only(*SITES).plus(ECG=ecg)
        own.microvolts[:8, 5100:5500] *= 1 + 50 * seed
        write(folder / f"{name}.edf", own)
    text = "subject,path,label\n1,a.edf,low\n1,b.edf,high\n"
    study = sheet_study(folder, text, bandpower={"reject_above": 0.5})
    indexes = {group: folder / f"{group}.parquet" for group in ("bandpower", "hrv")}
    for group, index in indexes.items():
        join_cohort("lab", group, stores_of(study, group), index)
    return traces_in(Source("lab", ("low", "high"), 5.0, indexes))


def test_the_traces_show_what_was_recorded(traces):
    named = {row.trace: row for row in traces.itertuples()}
    assert named["spectrum"].x[named["spectrum"].y.argmax()] == 10
    assert np.median(named["spectrum"].y) == pytest.approx(10 * np.log10(100 / 125), abs=2)
    np.testing.assert_allclose(named["beats"].x, np.arange(21.1, 27, 0.8) - 21, atol=0.011)
    assert named["beats"].y.min() > 0.95
    np.testing.assert_allclose(named["intervals"].y, 0.8)
    np.testing.assert_allclose(named["rejected"].x, np.array([15 + 7, 15 + 9]) / 30)


def test_a_plate_holds_many_subjects_in_little_space(traces, tmp_path):
    cohort = pd.concat(traces.assign(subject=f"s{number:03}") for number in range(200))
    plates = list(each_subject(SimpleNamespace(tables={"traces": cohort})))
    labels = [label.get_text() for own in plates for label in own.figure.axes[0].get_yticklabels()]
    assert labels == list(cohort["subject"].unique())
    assert len(plates) * plates[0].save(tmp_path, "").stat().st_size < 5e6

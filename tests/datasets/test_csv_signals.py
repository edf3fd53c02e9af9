import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from neurocardiac.datasets.csv_signals import csv_header, read_csv_signal
from neurocardiac.datasets.recording import Segment
from neurocardiac.errors import InputError

VALUES = np.random.default_rng(0).normal(0, 30, (2, 300)).round(3)
PLAIN = "time,Fz,ECG\n" + "".join(
    f"{5 + n / 250:.3f},{fz},{ecg}\n" for n, (fz, ecg) in enumerate(VALUES.T)
)


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        path = tmp_path / "séance 1.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return save


def numbered(times, samples=None, header="time,x", decimals=6):
    """A file whose one channel holds each sample's true number."""
    rows = zip(times, range(len(times)) if samples is None else samples, strict=True)
    return header + "\n" + "".join(f"{time:.{decimals}f},{sample}\n" for time, sample in rows)


AS_SAVED = {
    "plain": lambda text: text,
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "title rows": lambda text: 'Pilot study, "day 1\n\nExported 2024,,\n' + text,
    "empty rows": lambda text: text.replace("\n5.1", "\n\n,,\n5.1") + ",,\n\n",
    "empty row under the header": lambda text: text.replace("ECG\n", "ECG\n,,\n"),
    "letter case": lambda text: text.replace("time", "TimeStamp (S)"),
    "spaces": lambda text: text.replace(",", " , "),
    "repeated header": lambda text: text.replace("\n5.400", "\ntime,Fz,ECG\n5.400"),
    "typographic minus": lambda text: text.replace("-", "−"),
    "row numbers": lambda text: "".join(
        f"{number or ''},{line}\n" for number, line in enumerate(text.splitlines())
    ),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_file_reads_alike_however_it_was_saved(saved, form):
    path = saved(AS_SAVED[form](PLAIN))
    signal = read_csv_signal(path)
    assert (signal.names, signal.sfreq) == (("Fz", "ECG"), 250)
    assert signal.segments == (Segment(5.0, 0, 300),)
    assert_array_equal(signal.values, VALUES)
    assert csv_header(path) == (("Fz", "ECG"), 250, pytest.approx(1.2), 5.0)


@pytest.mark.parametrize(("name", "scale"), [("time_ms", 1e3), ("Time [µs]", 1e6), ("t/s", 1)])
def test_the_time_column_may_state_its_unit(saved, name, scale):
    signal = read_csv_signal(saved(numbered((2 + np.arange(99) / 128) * scale, header=f"{name},x")))
    assert (signal.sfreq, signal.segments) == (128, (Segment(pytest.approx(2), 0, 99),))


def test_without_a_time_column_an_empty_row_keeps_its_place(saved):
    path = saved("T3,T4\n1,2\n,\n5,NaN\n7,8\n,\n")
    signal = read_csv_signal(path, sfreq=100)
    assert_array_equal(signal.values, [[1, np.nan, 5, 7], [2, np.nan, np.nan, 8]])
    assert signal.segments == (Segment(0, 0, 4),)
    assert csv_header(path) == (("T3", "T4"), None, None, None)


def test_an_empty_line_in_a_lone_column_is_a_missing_sample(saved):
    signal = read_csv_signal(saved("ECG\n1,5\n\n3,5\n\n"), sfreq=100)
    assert_array_equal(signal.values, [[1.5, np.nan, 3.5]])


def test_only_wanted_columns_are_parsed_and_decide_which_rows_are_blank(saved):
    rows = "".join(f"{n / 100},{n},,go\n{n / 100 + 0.004},,7,go\n" for n in range(50))
    path = saved("time,ECG,GSR,event\n" + rows)
    assert csv_header(path).names == ("ECG", "GSR", "event")
    signal = read_csv_signal(path, columns="ECG".__eq__)
    assert (signal.names, signal.sfreq) == (("ECG",), 100)
    assert_array_equal(signal.values, [np.arange(50)])


@pytest.mark.parametrize("decimals", [3, 4])
@pytest.mark.parametrize("sfreq", [256, 512, 511.8])
def test_rounded_timestamps_and_lost_packets_cause_no_drift(saved, sfreq, decimals):
    arrived = np.flatnonzero(np.random.default_rng(1).random(20_000) > 0.03)
    signal = read_csv_signal(saved(numbered(298.8 + arrived / sfreq, arrived, decimals=decimals)))
    expected = np.full(arrived[-1] + 1, np.nan)
    expected[arrived] = arrived
    assert_array_equal(signal.values[0], expected[arrived[0] :])
    assert signal.sfreq == pytest.approx(sfreq, rel=5e-5)


def test_jitter_is_not_mistaken_for_loss(saved):
    times = (np.arange(5000) + np.random.default_rng(2).uniform(-0.4, 0.4, 5000)) / 256
    signal = read_csv_signal(saved(numbered(times)))
    assert signal.sfreq == 256
    assert_array_equal(signal.values[0], np.arange(5000))


def test_a_gap_ends_the_segment_and_the_next_keeps_its_own_time(saved):
    times = np.r_[np.arange(100) / 100, 31.003 + np.arange(50) / 100]
    signal = read_csv_signal(saved(numbered(times)))
    assert signal.segments == (Segment(0, 0, 100), Segment(31.003, 100, 150))


def test_samples_are_sorted_and_the_first_of_a_shared_time_is_kept(saved):
    order = [0, 2, 1, *range(3, 40), 39]
    signal = read_csv_signal(saved(numbered(np.divide(order, 100), [*order[:-1], -1])))
    assert_allclose(signal.values[0], np.arange(40))


STEADY = np.arange(1000) / 250
REFUSED = {
    "the file is empty": "\n",
    "no row of column names": "0.1,2\n0.2,3\n",
    "line 2: it holds units": "time,Fz\nms,µV\n0,1\n4,2\n",
    "holds no signal": "time,x\n",
    "no time column": "x,y\n1,2\n3,4\n",
    'several columns are called "x"': "time,x,X\n0,1,2\n0.01,1,2\n",
    'line 3: "x" holds "oops"': "time,x\n0,1\n0.01,oops\n",
    "decimals or thousands": "time\tx\n0.00\t1,234\n0.01\t2,345\n",
    "sample 2 has no timestamp": "time,x\n0,1\n,2\n0.02,3\n",
    "rate of 0.25 Hz": numbered(1000 * STEADY),
    "runs back from 3.996 s to 0 s": numbered(np.r_[STEADY, STEADY]),
    "repeat a timestamp": numbered(STEADY, decimals=2),
    "stray by": numbered(np.r_[STEADY, 4 + 1.3 * STEADY]),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_read_safely_is_refused_with_its_cause(saved, cause):
    with pytest.raises(InputError, match=f"séance 1.csv.*{cause}"):
        read_csv_signal(saved(REFUSED[cause]))


def test_a_stated_rate_must_agree_with_the_timestamps(saved):
    assert read_csv_signal(saved(PLAIN), sfreq=250).sfreq == 250
    with pytest.raises(InputError, match="250 Hz, but `sfreq` is 256"):
        read_csv_signal(saved(PLAIN), sfreq=256)


def test_other_encodings_are_refused(saved):
    with pytest.raises(InputError, match="Save it as CSV UTF-8"):
        read_csv_signal(saved(PLAIN, "utf-16"))


def test_the_header_is_read_without_the_middle_of_the_file(saved):
    path = saved(numbered(np.arange(20_000) / 500).replace(",9000\n", ",damaged\n"))
    assert csv_header(path) == (("x",), 500, pytest.approx(40), 0)
    with pytest.raises(InputError, match="line 9002"):
        read_csv_signal(path)

"""One recording gives the same features however it was saved, or a refusal that says why not."""

import tracemalloc
from dataclasses import replace

import edfio
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from lab.recordings import SITES, made, pulses, write, write_edf, write_xdf
from scipy.io import loadmat, savemat
from typer.testing import CliRunner

from neurocardiac import extract_features
from neurocardiac.cli import app
from neurocardiac.datasets.formats.companions import companions_of
from neurocardiac.datasets.simulation.eeglab import write_eeglab
from neurocardiac.errors import InputError
from neurocardiac.windows.measures import Fault

RECORDING = made()


def values_of(path, **settings):
    return extract_features(path, hrv_seconds=10, **settings)["value"]


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return values_of(write(tmp_path_factory.mktemp("fif") / "one_raw.fif", RECORDING))


def assert_same(values, expected):
    assert sorted(values["feature"].values) == sorted(expected["feature"].values)
    np.testing.assert_allclose(values.sel(feature=expected["feature"]), expected, rtol=1e-3)


def with_fdt(path):
    write_eeglab(path, RECORDING.microvolts, RECORDING.names, RECORDING.sfreq, [])
    return path


def test_features_have_their_stated_units(expected):
    # A sine of amplitude 10 has a power of 50, and the noise adds 100 × 5 / 125.
    alpha = expected.sel(feature=[f"{site}_alpha" for site in SITES])
    assert float(alpha.mean()) == pytest.approx(54, rel=0.03)
    assert float(expected.sel(feature="heart_rate")[-1]) == pytest.approx(75, abs=1.5)


@pytest.mark.parametrize("suffix", [".edf", ".bdf", ".vhdr", ".set", ".xdf", ".hea", ".csv"])
def test_every_format_gives_the_same_features(tmp_path, expected, suffix):
    path = write(tmp_path / "séance du matin" / f"one{suffix}", RECORDING)
    assert_same(values_of(path), expected)


@pytest.mark.parametrize(
    "respell",
    [str.upper, str.lower, lambda name: f"EEG {name.replace('T7', 'T3')}-Ref", "{}..".format],
)
def test_channels_are_matched_by_name(tmp_path, expected, respell):
    shuffled = RECORDING.only("ECG", *SITES[::-1])
    names = ("EKG 1", *map(respell, shuffled.names[1:]))
    assert_same(values_of(write(tmp_path / "a.edf", replace(shuffled, names=names))), expected)


def test_other_channels_typed_as_eeg_stay_out_of_band_power(tmp_path, expected):
    noise = RECORDING.microvolts[0]
    others = dict.fromkeys(["EEG A2-A1", "EEG VEOG", "Resp", "M1", "EMG chin"], noise)
    assert_same(values_of(write(tmp_path / "a.edf", RECORDING.plus(**others))), expected)


def test_the_config_names_what_names_do_not_tell(tmp_path, expected):
    path = write(tmp_path / "a.edf", replace(RECORDING, names=("Ch1", *SITES[1:], "EXG[1]")))
    assert_same(values_of(path, rename={"ch1": "Fz"}, types={"EXG[*": "ecg"}), expected)


@pytest.mark.parametrize(("unit", "factor"), [("mV", 1e-3), ("nV", 1e3), ("UV", 1), ("uv", 1)])
def test_a_stated_unit_is_honoured(tmp_path, expected, unit, factor):
    assert_same(values_of(write_edf(tmp_path / "a.edf", RECORDING, unit, factor)), expected)


@pytest.mark.parametrize(
    ("stated", "factor", "true"), [("", 1, "uV"), ("mV", 1, "µV"), ("uV", 1e-3, "mV")]
)
def test_a_wrong_unit_is_caught_and_corrected(tmp_path, expected, stated, factor, true):
    path = write_edf(tmp_path / "a.edf", RECORDING, stated, factor)
    with pytest.raises(InputError, match=r"a\.edf: .*unit is wrong.*units: \{eeg"):
        values_of(path)
    assert_same(values_of(path, units={"eeg": true}), expected)


def test_a_csv_in_volts_must_say_so(tmp_path, expected):
    in_volts = replace(RECORDING, microvolts=RECORDING.microvolts * 1e-6)
    table = pd.DataFrame(in_volts.microvolts.T, columns=in_volts.names).assign(note="text")
    table.to_csv(tmp_path / "bare.csv", index=False)
    table.add_suffix(" (V)").to_csv(tmp_path / "named.csv", index=False)
    with pytest.raises(InputError, match="unit is wrong"):
        values_of(tmp_path / "bare.csv", sfreq=250)
    assert_same(values_of(tmp_path / "named.csv", sfreq=250), expected)


def test_each_stream_of_an_edf_keeps_its_own_rate(tmp_path, expected):
    ecg = edfio.EdfSignal(pulses(np.arange(0.5, 20), 20, 1000), 1000, label="ECG")
    values = values_of(write_edf(tmp_path / "a.edf", RECORDING.only(*SITES), extra=[ecg]))
    assert_same(values[:, :-3], expected[:, :-3])
    assert values[-1, -3:].values.tolist() == pytest.approx([60, 0, 0])


def test_a_drifting_xdf_clock_changes_no_band(tmp_path, expected):
    stamps = 7 + np.arange(5000) / 249.9
    path = write_xdf(
        tmp_path / "a.xdf", [("EEG", RECORDING.names, 250, stamps, RECORDING.microvolts.T)]
    )
    assert_same(values_of(path), expected)


@pytest.mark.parametrize("suffixes", [(".set", ".fdt"), (".vhdr", ".eeg", ".vmrk")])
def test_files_renamed_together_are_read_and_tracked(tmp_path, expected, suffixes):
    old = tmp_path / f"old{suffixes[0]}"
    with_fdt(old) if old.suffix == ".set" else write(old, RECORDING)
    header, *others = (old.with_suffix(end).rename(tmp_path / f"new{end}") for end in suffixes)
    assert companions_of(header) == others
    assert_same(values_of(header), expected)


def test_a_header_that_points_at_another_recording_is_refused(tmp_path):
    (tmp_path / "copy.set").write_bytes(with_fdt(tmp_path / "first.set").read_bytes())
    with pytest.raises(InputError, match=r"names first\.fdt"):
        values_of(tmp_path / "copy.set")


def paused_edf(path, own):
    """EDF+D with a pause of 10 s after the tenth record."""
    data = write_edf(path, replace(own, events=[(0, 0, "a long enough note")])).read_bytes()
    for second in range(19, 9, -1):
        data = data.replace(b"+%d\x14\x14" % second, b"+%d\x14\x14" % (second + 10))
    path.write_bytes(data.replace(b"EDF+C", b"EDF+D"))
    return path


def paused_xdf(path, own):
    stamps = np.arange(5000) / 250 + 10 * (np.arange(5000) >= 2500)
    return write_xdf(path, [("EEG", own.names, 250, stamps, own.microvolts.T)])


def with_boundary(path, own):
    return write(path, replace(own, events=[(10, 0, "boundary")]))


@pytest.mark.parametrize(
    ("name", "writer", "gaps"),
    [
        ("a.set", with_boundary, [7.5]),
        ("a.edf", paused_edf, [7.5, 10, 12.5, 15, 17.5]),
        ("a.xdf", paused_xdf, [7.5, 10, 12.5, 15, 17.5]),
    ],
)
def test_no_filter_or_window_crosses_a_break(tmp_path, name, writer, gaps):
    stepped = RECORDING.microvolts + 2000 * (np.arange(5000) >= 2500)
    table = extract_features(writer(tmp_path / name, replace(RECORDING, microvolts=stepped)))
    before = replace(RECORDING, microvolts=RECORDING.microvolts[:, :2500])
    alone = values_of(write(tmp_path / "before_raw.fif", before))
    assert table["start"][table["fault"][:, 0] == Fault.GAP].values.tolist() == gaps
    np.testing.assert_allclose(table["value"][:3, :-3], alone[:, :-3], rtol=1e-2)


def test_a_stretch_annotated_as_bad_is_a_gap(tmp_path):
    path = write(tmp_path / "a_raw.fif", replace(RECORDING, events=[(6, 3, "BAD_ACQ_SKIP")]))
    table = extract_features(path)
    assert table["start"][table["fault"][:, 0] == Fault.GAP].values.tolist() == [2.5, 5, 7.5]


@pytest.mark.parametrize(
    ("name", "outcome"),
    [
        ("duplicate_channel_labels.edf", 3),
        ("test.edf", 136),
        ("test.vhdr", 26),
        ("test.bdf", "too short: it lasts 1 s"),
        ("test_old_layout_latin1_software_filter.vhdr", "too short: it lasts 1 s"),
        ("test_uneven_samp.edf", "no EEG or ECG"),
    ],
)
def test_real_files_are_read_or_refused_for_a_true_reason(real_data, name, outcome):
    path = real_data / "formats" / name
    if isinstance(outcome, str):
        with pytest.raises(InputError, match=outcome):
            extract_features(path)
    else:
        table = extract_features(path)
        assert table.sizes["channel"] == outcome
        assert (table["value"][:, :-3] > 0).all()


def lying_edf(offset, text):
    def lie(path):
        data = bytearray(write(path, RECORDING).read_bytes())
        data[offset : offset + len(text)] = text
        path.write_bytes(data)

    return lie


def lying_text(old, new):
    def lie(path):
        data = write(path, RECORDING).read_bytes()
        assert old in data
        path.write_bytes(data.replace(old, new))

    return lie


def lying_xdf(path):
    write_xdf(path, [("EEG", ["Fz"] * 2000, 250, [0.0], [[0.0]])])


def lying_set(**fields):
    def lie(path):
        header = loadmat(with_fdt(path), simplify_cells=True)["EEG"]
        savemat(path, {"EEG": header | {"chanlocs": []} | fields})

    return lie


@pytest.mark.parametrize(
    ("name", "lie", "message"),
    [
        ("a.edf", lying_edf(236, b"99999999"), "truncated: it holds 20 s"),
        ("a.edf", lying_edf(252, b"9999"), "9,999 channels"),
        ("a.edf", lying_edf(244, b"0.000001"), "samples a second"),
        ("a.edf", lying_edf(244, b"99999999"), "hours|heartbeats need"),
        ("a.edf", lying_edf(256 + 9 * 216, b"99999999"), "truncated"),
        ("a.vhdr", lying_text(b"Channels=9", b"Channels=2000000000"), "000 channels"),
        ("a.hea", lying_text(b"250 5000", b"250 500000000"), "truncated"),
        ("a.xdf", lying_xdf, "2,000 channels"),
        ("a.set", lying_set(pnts=1e12), "truncated"),
        ("a.set", lying_set(nbchan=2e9), "000 channels"),
    ],
)
def test_a_header_that_lies_exhausts_no_memory(tmp_path, name, lie, message):
    lie(tmp_path / name)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            extract_features(tmp_path / name)
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


def test_memory_does_not_grow_with_the_recording(tmp_path):
    peaks = []
    for repeats in (15, 90):
        tiled = replace(RECORDING, microvolts=np.tile(RECORDING.microvolts, repeats))
        path = write(tmp_path / f"{repeats}.edf", tiled.only(*SITES))
        tracemalloc.start()
        extract_features(path)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 0.1 * tiled.microvolts.nbytes


def test_the_command_writes_a_row_for_each_window(tmp_path, expected):
    path = write(tmp_path / "a.edf", RECORDING)
    for name in ("out.csv", "out.zarr"):
        arguments = ["features", str(path), "-o", str(tmp_path / name), "--hrv-seconds", "10"]
        assert "hrv is empty in 2 (warm up)" in CliRunner().invoke(app, arguments).output
    rows = pd.read_csv(tmp_path / "out.csv")
    assert [*rows.columns[:3], *rows.columns[-3:]] == [
        "start", "stop", "Fz_delta", "heart_rate", "sdnn", "rmssd",
    ]  # fmt: skip
    assert rows["stop"].tolist() == [5, 7.5, 10, 12.5, 15, 17.5, 20]
    np.testing.assert_allclose(rows.iloc[:, 2:], expected, rtol=1e-3)
    assert_same(xr.load_dataset(tmp_path / "out.zarr", engine="zarr")["value"], expected)

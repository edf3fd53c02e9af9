import os
import subprocess
import sys
import tracemalloc

import mne
import numpy as np
import pytest
from support.studies import command

from neurocardiac import load_model
from neurocardiac.datasets.signal_file import Channel
from neurocardiac.deploy.buffer import Buffer
from neurocardiac.deploy.live import LiveDecoder, seconds_to_hold
from neurocardiac.errors import InputError
from neurocardiac.windows.single_file import open_signals

pytestmark = pytest.mark.xdist_group("deploy")
SFREQ = 250
LOOPBACK_ONLY = """[ports]
IPv6 = disable
[multicast]
ResolveScope = machine
ListenAddress = 127.0.0.1
MachineAddresses = {127.0.0.1}
[lab]
SessionID = neurocardiac-test
[log]
level = -3
"""
# Sends the recording in two halves, and between them vanishes for 3 s.
PLAYER = """
import sys, time, mne, numpy as np
from mne_lsl import lsl
raw = mne.io.read_raw(sys.argv[1], verbose="error")
for half in np.array_split(raw.get_data().T[:20000], 2):
    info = lsl.StreamInfo("amplifier", "EEG", half.shape[1], 250, "float64", "amplifier")
    info.set_channel_names(raw.ch_names)
    info.set_channel_units("volts")
    outlet = lsl.StreamOutlet(info)
    sys.stdin.readline()
    outlet.wait_for_consumers(30)
    start = lsl.local_clock() + 1000
    for first in range(0, len(half), 25):
        outlet.push_chunk(half[first : first + 25].copy(), start + (first + 24) / 250)
        time.sleep(0.005)
    time.sleep(1)
    del outlet
    time.sleep(3)
"""


@pytest.fixture
def live(bundle, recording):
    model, raw = load_model(bundle()), mne.io.read_raw(recording, verbose="error")

    def buffer_of(rows):
        channels = [Channel(name) for name in raw.ch_names[rows]]
        return Buffer("test", channels, SFREQ, seconds_to_hold(model), model.settings)

    return model, raw.get_data(), buffer_of


def replay(decoder, feeds, samples, chunk=25, origin=1000.0):
    """Each estimate, with how far the signal had got. `feeds` are (buffer, volts, until)."""
    for first in range(0, samples - chunk + 1, chunk):
        stamps = origin + np.arange(first, first + chunk) / SFREQ
        for buffer, volts, until in feeds:
            if first < until:
                buffer.push(volts[:, first : first + chunk], stamps)
        yield from ((estimate, stamps[-1]) for estimate in decoder.estimates())


@pytest.mark.parametrize("parts", [[slice(None)], [slice(-1), slice(-1, None)]], ids=["one", "two"])
def test_live_features_equal_the_offline_ones_within_3_5_s(live, recording, parts):
    model, volts, buffer_of = live
    feeds = [(buffer_of(rows), volts[rows], np.inf) for rows in parts]
    decoder = LiveDecoder(model, [buffer for buffer, *_ in feeds])
    estimates, heard = zip(*replay(decoder, feeds, volts.shape[1]), strict=True)
    starts = 2.5 * np.arange(len(estimates))
    assert len(estimates) == 30
    assert (heard - (1005 + starts)).max() <= 3.5
    for group, expected in model.measure(open_signals(recording, model.settings), starts).items():
        np.testing.assert_allclose(
            np.vstack([own.measured[group] for own in estimates]), expected, rtol=1e-4
        )
    offline = model.predict(recording)[:30]
    np.testing.assert_allclose(
        [own.probabilities[0] for own in estimates], offline["p_rest"], atol=1e-3
    )
    assert [own.warm_up for own in estimates] == list(offline["warm_up"])


def test_it_goes_on_with_eeg_alone_when_the_ecg_stream_dies(live):
    model, volts, buffer_of = live
    feeds = [
        (buffer_of(slice(-1)), volts[:-1], np.inf),
        (buffer_of(slice(-1, None)), volts[-1:], 40 * SFREQ),
    ]
    estimates = [
        own
        for own, _ in replay(LiveDecoder(model, [feeds[0][0], feeds[1][0]]), feeds, volts.shape[1])
    ]
    assert not any(own.fallback for own in estimates if 1010 <= own.stop < 1040)
    assert all(own.fallback for own in estimates if own.stop > 1050)
    assert np.isfinite([own.probabilities for own in estimates]).all()


def test_after_lost_signal_it_starts_afresh(live):
    model, volts, buffer_of = live
    feeds = [(buffer_of(slice(None)), volts, np.inf)]
    decoder = LiveDecoder(model, [feeds[0][0]])
    first, second = (
        [own.probabilities for own, _ in replay(decoder, feeds, 10_000, origin=at)]
        for at in (0, 41)
    )
    np.testing.assert_array_equal(first, second)


def test_a_stream_with_the_wrong_channels_is_refused(live):
    model, _, buffer_of = live
    with pytest.raises(InputError, match="lacks the model's EEG channels Fz"):
        LiveDecoder(model, [buffer_of(slice(1, None))])


def test_an_hour_of_signal_does_not_grow_in_memory(live):
    model, volts, buffer_of = live
    hour = np.tile(volts[:, : 80 * SFREQ], 45)
    feeds = [(buffer_of(slice(None)), hour, np.inf)]
    held = []
    for number, _ in enumerate(
        replay(LiveDecoder(model, [feeds[0][0]]), feeds, hour.shape[1], SFREQ)
    ):
        if number == 1100:
            tracemalloc.start()
        if number in (1200, 1430):
            held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[1] - held[0] < 100_000


def test_the_command_decodes_a_real_lsl_stream_and_survives_its_loss(bundle, recording, tmp_path):
    (tmp_path / "lsl.cfg").write_text(LOOPBACK_ONLY)
    keys = {"env": os.environ | {"LSLAPICFG": str(tmp_path / "lsl.cfg")}, "text": True}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with (
        subprocess.Popen(
            [sys.executable, "-c", PLAYER, recording], stdin=subprocess.PIPE, **keys
        ) as player,
        subprocess.Popen(
            command("neurocardiac", "stream", bundle(), "--seconds", 60), **pipes, **keys
        ) as decoder,
    ):
        rows = []
        try:
            for line in decoder.stdout:
                if line.startswith("time,") or "connected again" in line:
                    print(file=player.stdin, flush=True)
                elif line[0].isdigit():
                    rows.append([float(cell) for cell in line.split(",")])
                if len(rows) == 26:
                    break
        finally:
            player.kill()
            decoder.kill()
    assert len(rows) == 26
    expected = load_model(bundle()).predict(recording)["p_rest"][:13]
    np.testing.assert_allclose(np.array(rows)[:13, 1], expected, atol=1e-3)

import numpy as np
import pytest

from neurocardiac.errors import InputError
from neurocardiac.signals.ecg_preparation import REACH_SECONDS, prepare_ecg
from neurocardiac.signals.leads import DOWER, dower_transform, to_wilson_reference, zscore_windows

RIGHT_ARM, LEFT_ARM, LEFT_LEG, CHEST = np.random.default_rng(0).normal(size=(4, 100))
LEAD_I, LEAD_II = LEFT_ARM - RIGHT_ARM, LEFT_LEG - RIGHT_ARM
WILSON = (RIGHT_ARM + LEFT_ARM + LEFT_LEG) / 3


@pytest.mark.parametrize(
    ("reference", "potential"), [("wct", WILSON), ("left-leg", LEFT_LEG), ("right-arm", RIGHT_ARM)]
)
def test_re_referencing_recovers_the_clinical_chest_lead(reference, potential):
    result = to_wilson_reference(CHEST - potential, LEAD_I, LEAD_II, reference)
    np.testing.assert_allclose(result, CHEST - WILSON)


def test_the_published_correction_undoes_equation_21():
    simulated = CHEST - (LEAD_I + LEAD_II) / 3
    np.testing.assert_allclose(
        to_wilson_reference(simulated, LEAD_I, LEAD_II, "as-published"), CHEST
    )


def test_dower_gives_the_limb_leads_and_is_exact_for_a_dipole():
    limbs = dower_transform(["I", "II", "V1"])[:6] @ [LEAD_I, LEAD_II, CHEST - WILSON]
    augmented = [1.5 * (limb - WILSON) for limb in (RIGHT_ARM, LEFT_ARM, LEFT_LEG)]
    np.testing.assert_allclose(limbs, [LEAD_I, LEAD_II, LEFT_LEG - LEFT_ARM, *augmented])
    np.testing.assert_allclose(dower_transform(["V2", "II", "I"]) @ DOWER[[7, 1, 0]], DOWER)


@pytest.mark.parametrize("leads", [[], ["I", "I"], ["V7"]])
def test_lead_names_are_checked(leads):
    with pytest.raises(InputError, match="each named once"):
        dower_transform(leads)


def test_zscore_is_per_lead_and_zeroes_flat_and_missing_leads():
    windows = np.random.default_rng(0).normal(5e-3, 1e-4, (2, 3, 2500)).astype(np.float32)
    windows[0, 1] = 7e-3
    windows[1, 2, 9] = np.nan
    scores = zscore_windows(windows)
    np.testing.assert_allclose(scores.std(axis=-1), [[1, 0, 1], [1, 1, 0]], atol=1e-5)
    np.testing.assert_allclose(scores.mean(axis=-1), 0, atol=1e-4)


def tone(hertz, sfreq, seconds=30):
    return 1e-3 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * sfreq)) / sfreq)[None]


@pytest.mark.parametrize("sfreq", [128, 500, 500.2, 512, 1000])
def test_preparation_keeps_the_band_and_its_timing(sfreq):
    prepared = prepare_ecg(0.03 + tone(0.05, sfreq) + tone(8, sfreq), sfreq)
    assert prepared.shape == (1, 15_000)
    np.testing.assert_allclose(prepared[:, 3000:-3000], tone(8, 500)[:, 3000:-3000], atol=5e-6)


@pytest.mark.parametrize(("hertz", "gain"), [(0.5, 0.5), (40, 0.5), (60, 0.03)])
def test_the_filter_is_a_fourth_order_butterworth_run_both_ways(hertz, gain):
    peak = prepare_ecg(tone(hertz, 500), 500)[:, 5000:-5000].max()
    assert peak * 1e3 == pytest.approx(gain, abs=0.005)


def test_the_stated_reach_holds():
    time = np.arange(-15_000, 15_001) / 500
    response = np.abs(prepare_ecg((time == 0)[None] * 1.0, 500)[0])
    assert response[np.abs(time) > REACH_SECONDS].sum() < 1e-3 * response.sum()


def test_missing_samples_leave_no_spike_on_an_offset():
    whole = 0.03 + np.vstack([tone(3, 512)] * 2)
    holed = whole.copy()
    holed[0, 5000:5003] = holed[1] = np.nan
    prepared = prepare_ecg(holed, 512)
    np.testing.assert_allclose(prepared[0], prepare_ecg(whole, 512)[0], atol=2e-6)
    assert not prepared[1].any()


def test_short_segments_pass_and_low_rates_do_not():
    assert prepare_ecg(tone(8, 512, seconds=0.02), 512).shape == (1, 10)
    with pytest.raises(InputError, match="64 Hz"):
        prepare_ecg(tone(8, 64), 64)

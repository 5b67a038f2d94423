import numpy as np
import pytest
from scipy import signal

from skeleton.authoring.curves import Spline, oscillation, sprung

FINE = np.linspace(0, 3, 3001)


def curve(values, eases):
    return Spline(np.arange(len(values), dtype=float), np.array(values, float)[:, None], ["stop", *eases])(FINE)[:, 0]


def speed(path, time):
    index = round(time * 1000)
    return (path[index + 1] - path[index]) * 1000


@pytest.mark.parametrize("ease", ["smooth", "stop", "snap", "strike", "linear"])
def test_a_spline_meets_its_keys_and_stays_between_them(ease):
    for keys in np.random.default_rng(3).normal(size=(20, 4)):
        path = curve(keys, [ease] * 3)
        assert path[::1000] == pytest.approx(keys)
        for piece in range(3):
            low, high = sorted(keys[piece : piece + 2])
            between = path[piece * 1000 : piece * 1000 + 1000]
            assert low - 1e-9 <= between.min() and between.max() <= high + 1e-9


def test_a_smooth_key_is_passed_at_speed_and_a_stop_is_not():
    flowing, halting = curve([0, 1, 2, 3], ["smooth"] * 3), curve([0, 1, 2, 3], ["stop"] * 3)
    assert speed(flowing, 0.999) == pytest.approx(1, abs=0.01) == speed(flowing, 1)
    assert speed(halting, 0.999) == pytest.approx(0, abs=0.01)


def test_a_snap_leaves_early_and_a_strike_arrives_fast():
    snap, strike = curve([0, 1, 1, 1], ["snap", "stop", "stop"]), curve([0, 1, 1, 1], ["strike", "stop", "stop"])
    assert snap[500] > 0.8 and strike[500] < 0.25
    assert speed(strike, 0.998) > 2 and speed(strike, 1.001) == 0


def test_the_spring_is_a_second_order_system_moved_earlier_by_its_delay():
    fps, frequency, damping = 240, 3.0, 0.5
    times = np.arange(3 * fps) / fps
    path = np.clip((times - 1) / 0.2, 0, 1)
    rate = 2 * np.pi * frequency
    _, response, _ = signal.lsim(([rate**2], [1, 2 * damping * rate, rate**2]), path, times)
    followed = sprung(path[:, None], fps, frequency, damping)[:, 0]
    assert followed == pytest.approx(np.interp(times + 2 * damping / rate, times, response), abs=0.01)
    assert followed.max() > 1.05


@pytest.mark.parametrize("wave", ["sine", "pulse", "bounce", "noise"])
def test_a_wave_repeats_after_the_period_that_it_is_fitted_to(wave):
    first, later = (oscillation(wave, FINE + shift, 3.7, 0.1, 1.3) for shift in (0, 1.3))
    assert np.ptp(first) > 0.9
    assert later == pytest.approx(first, abs=1e-9)

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

from skeleton.core.easing import bearing, ease, glide, soft_limit, turn


@pytest.mark.parametrize("fps", [30, 60, 165])
def test_a_glide_is_a_spring_that_follows_a_lead(fps):
    pace, state = ease(0.1, 1 / fps), np.zeros(3)
    rate = pace[0]

    def spring(time, y):
        return y[1], rate * rate * (min(3 * time, 1) - y[0]) - 2 * rate * y[1]

    times = np.arange(1, fps + 1) / fps
    expected = solve_ivp(spring, (0, 1), (0, 0), t_eval=times, rtol=1e-8, atol=1e-8).y[0]
    assert [glide(state, 1.0, 3.0, pace) for _ in times] == pytest.approx(expected, abs=0.012)


def test_turn_is_close_to_the_exact_rotation():
    random = np.random.default_rng(0)
    for angle in np.radians(np.arange(0, 121, 10)):
        axis = random.normal(size=3)
        vector = angle * axis / np.linalg.norm(axis)
        assert np.linalg.norm(turn(*vector)) == pytest.approx(1)
        assert np.degrees((Rotation.from_quat(turn(*vector)) * Rotation.from_rotvec(-vector)).magnitude()) < 0.3


def test_bearing_is_close_to_atan2():
    for y, x in [(0, 0), (0, -1), (1, 0), *np.random.default_rng(0).normal(size=(300, 2))]:
        assert np.degrees(bearing(y, x)) == pytest.approx(np.degrees(np.arctan2(y, x)), abs=1e-3)


def test_a_soft_limit_has_no_corner_and_is_never_passed():
    values = np.array([soft_limit(value, 2.0) for value in np.arange(-1000, 1001) / 100])
    assert values[1100] == 1 and 1.99 < values.max() < 2 and values.min() == -values.max()
    assert np.abs(np.diff(values, n=2)).max() < 2e-4

"""Leg IK against plain forward kinematics, and the closed forms that tracks are made of."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from skeleton.core.humanoid import FOOT, HIPS, LOWER_LEG, UPPER_LEG, rest_pose
from skeleton.core.maths import IDENTITY, set_quat
from skeleton.core.rig import standard_rig
from skeleton.gait.proportions import Proportions
from skeleton.gait.trajectory import GLIDE, accelerate, join, read, swivel
from skeleton.ik.two_bone_leg import euler, pose_leg, posed_foot

RIG = standard_rig()
LIMBS = Proportions.measure([RIG]).limbs[0].view(np.recarray)
AT_REST = tuple(RIG.rest[HIPS].astype(float))


def solved(side, ankle, pelvis=IDENTITY, foot=IDENTITY):
    pose = rest_pose()
    set_quat(pose, HIPS, pelvis)
    pose_leg(pose, side, LIMBS[side], AT_REST, pelvis, tuple(ankle), foot, 0.0, 1.0)
    return pose, *RIG.place(pose)


def test_euler_agrees_with_scipy():
    for bend, turn, roll in np.random.default_rng(0).uniform(-3.1, 3.1, (50, 3)):
        error = Rotation.from_quat(euler(bend, turn, roll)) * Rotation.from_euler("YXZ", (turn, bend, roll)).inv()
        assert error.magnitude() < 2e-4


@pytest.mark.parametrize("side", [0, 1])
def test_a_reachable_ankle_is_met_with_the_foot_as_asked(side):
    random = np.random.default_rng(side)
    for _ in range(40):
        pelvis, foot = euler(*random.uniform(-0.4, 0.4, 3)), euler(*random.uniform(-0.5, 0.5, 3))
        ankle = RIG.rest[FOOT[side]] + random.uniform((-0.15, 0.18, -0.3), (0.15, 0.55, 0.3))
        pose, rotations, positions = solved(side, ankle, pelvis, foot)
        assert positions[FOOT[side]] == pytest.approx(ankle, abs=1e-3)
        assert rotations[FOOT[side]] == pytest.approx(Rotation.from_quat(foot).as_matrix(), abs=1e-3)
        assert posed_foot(pose, side, LIMBS[side], AT_REST, pelvis)[0] == pytest.approx(ankle, abs=1e-3)


def test_the_knee_never_flips_as_the_ankle_sweeps_from_behind_to_above_the_hip():
    hip = RIG.rest[UPPER_LEG[0]]
    ankles = [hip + 0.6 * np.array([0, -np.cos(angle), np.sin(angle)]) for angle in np.radians(np.arange(-80, 130, 2))]
    knees = np.array([solved(0, ankle)[2][LOWER_LEG[0]] for ankle in ankles])
    assert np.linalg.norm(np.diff(knees, axis=0), axis=1).max() < 0.02
    assert knees[40, 2] > 0.2


def test_out_of_reach_the_leg_points_at_the_target():
    hip, way = RIG.rest[UPPER_LEG[0]], np.array([0, -0.8, 0.6])
    assert solved(0, hip + 5 * way)[2][FOOT[0]] == pytest.approx(hip + 0.816 * way, abs=2e-3)


def test_an_ankle_on_the_hip_gives_a_finite_pose():
    assert np.isfinite(solved(0, RIG.rest[UPPER_LEG[0]])[0]).all()


def test_a_glide_carries_its_value_and_rate_over_and_ends_on_its_line():
    glide = np.zeros(1, GLIDE).view(np.recarray)[0]
    accelerate(glide, 0.0, 1.0, 0.0, 2.0, 0.5)
    assert read(glide, 0.25) == pytest.approx((1 + 4 * 0.25**2 / 2, 1.0))
    before = read(glide, 0.3)
    join(glide, 0.3, 7.0, -1.0, 0.4)
    assert read(glide, 0.3) == pytest.approx(before)
    assert read(glide, 0.5)[1] == pytest.approx((read(glide, 0.50001)[0] - read(glide, 0.49999)[0]) / 2e-5)
    assert read(glide, 1.3) == pytest.approx((6.0, -1.0))


def test_a_heading_turns_the_short_way_round():
    glide = np.zeros(1, GLIDE).view(np.recarray)[0]
    swivel(glide, 0.0, 350.0, 1.0)
    assert read(glide, 0.5)[0] % 360 == pytest.approx(355)

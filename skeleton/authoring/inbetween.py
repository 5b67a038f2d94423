"""What an animator adds between keys: anticipation, arcs, overlap and settling, and arms that go round the body.

`dials` is (frames, DIALS) at `times`, and is changed in place; `keyed` is (keys, DIALS) at `key_times`.
"""

import math
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from skeleton.authoring import dials as dial
from skeleton.authoring.arm_solver import HIGHEST, LOWEST
from skeleton.authoring.control_rig import ControlRig, arm_dials
from skeleton.authoring.curves import Spline, blurred, ramp, sprung
from skeleton.core.humanoid import HAND, LOWER_ARM, Doubles

FPS = 30.0

_WRIST_DRAG = 0.04  # seconds by which a hand trails its swinging forearm
_MOST_DRAG = 0.35  # radians
_MOST_FOLD = 1.7  # radians of elbow, half way through the widest swing
_BRUSHING = 0.004  # metres that an arm may sink into the body between keys, beyond what it does at them
_POP = 0.3  # radians in one frame: a nudge that changes so fast has jumped to the body's other side
_JOURNEY = 0.7  # radians: an arm that moves less than this is only pressing on the body, not crossing it
# Ways round, most natural first: an arm that is clear of the body, and which of its swings, roll and elbow to take.
_DETOURS = (
    (arm_dials(-15, 30, 0, 5)[: dial.TWIST], np.array([1, 1, 0, 1])),  # let it hang straight, a little way out
    (arm_dials(30, 50, 30, 70)[: dial.TWIST], np.array([1, 1, 0.5, 1])),  # lift it out and forward
)


class Follower(NamedTuple):
    """Dials that move as one link of the chain from the hips to the fingertips."""

    columns: slice
    lag: float  # seconds
    frequency: float  # of the spring that it follows on


_FOLLOWERS = [
    Follower(slice(dial.SPINE_ANGLES, dial.HEAD_ANGLES), -0.02, 2.6),
    Follower(slice(dial.HEAD_ANGLES, dial.SWAY_X), 0.02, 3.2),
    *(
        Follower(slice(arm + first, arm + last), lag, frequency)
        for arm in dial.ARMS
        for first, last, lag, frequency in (
            (dial.SHRUG, dial.TIP, -0.03, 3.4),
            (dial.SWING_Y, dial.ELBOW, 0.0, 2.8),
            (dial.ELBOW, dial.TWIST, 0.0, 3.0),
            (dial.TWIST, dial.SHRUG, 0.04, 3.4),
            (dial.TIP, dial.FINGERS + 24, 0.03, 0.0),
            (dial.FINGERS + 24, dial.ARM_DIALS, 0.06, 0.0),
        )
    ),
]


def wind_up(control_rig: ControlRig, start: Doubles, change: Doubles) -> Doubles:
    """The key that anticipates a move: one row of dials with `change` added, and its arms clear of the body."""
    for arm in dial.ARMS:  # a wrist or finger that winds up only looks broken
        change[arm + dial.TWIST : arm + dial.SHRUG] = change[arm + dial.TIP : arm + dial.ARM_DIALS] = 0
    wound = (start + change)[None]
    placed = control_rig.place(wound)
    for side in range(2):
        control_rig.clear(wound, placed, side, np.zeros(1))
    return wound.ravel()


def follow_through(spline: Spline, times: Doubles, looseness: float) -> Doubles:
    """Overlap and overshoot: each link of the body moves a little after the one that carries it, and then settles."""
    dials = spline(times)
    amount = ramp(0, 0.12, times) * ramp(times[-1], times[-1] - 0.2, times) * looseness
    for columns, lag, frequency in _FOLLOWERS:
        if not np.ptp(dials[:, columns], axis=0).any():
            continue
        path = spline(times - lag * amount, columns)
        if columns.start - dial.ELBOW in dial.ARMS:
            # An elbow bends early and straightens late, so that it leads the hand up and the hand trails it down.
            path = np.maximum(spline(times + 0.03 * amount, columns), spline(times - 0.05 * amount, columns))
        dials[:, columns] = path + amount[:, None] * (sprung(path, FPS, frequency, 0.5) - path) if frequency else path
    return dials


def add_arcs(dials: Doubles, times: Doubles, keyed: Doubles, key_times: Doubles, looseness: float) -> None:
    """Between keys an arm folds, the more the further it swings, and a hand rising to the face goes round outside."""
    midway = min(looseness, 1) * _midway(times, key_times)
    for arm in dial.ARMS:
        travels = np.linalg.norm(np.diff(keyed[:, arm : arm + dial.ROLL], axis=0), axis=1)
        least, most = np.sort([keyed[:-1, arm + dial.ELBOW], keyed[1:, arm + dial.ELBOW]], axis=0)
        dials[:, arm + dial.ELBOW] += midway @ np.maximum(
            np.minimum(1.25 * travels, _MOST_FOLD) - (least + most) / 2, 0
        )
        # A forearm that is rolled inward reaches furthest across the body as the elbow passes a right angle.
        passing = np.clip(np.minimum(most - math.pi / 2, math.pi / 2 - least), 0, 0.8)
        inward = np.clip((keyed[:-1, arm + dial.ROLL] + keyed[1:, arm + dial.ROLL]) / 2 + 0.8, 0, 0.5)
        dials[:, arm + dial.ROLL] -= midway @ (passing * inward)


def drag_wrists(control_rig: ControlRig, dials: Doubles, looseness: float) -> None:
    """A loose hand trails behind a swinging forearm."""
    placed = control_rig.place(dials)
    for side, arm in enumerate(dial.ARMS):
        forearm = placed.positions[:, HAND[side]] - placed.positions[:, LOWER_ARM[side]]
        swing = np.gradient(forearm / np.maximum(np.linalg.norm(forearm, axis=1, keepdims=True), 1e-9), axis=0) * FPS
        x, y, z, w = placed.rotations[:, :, HAND[side]].T
        back = np.stack([2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)], axis=1)
        thumb = np.stack([2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)], axis=1)
        drag = np.stack([(swing * back).sum(1), -0.5 * (swing * thumb).sum(1)], axis=1) * _WRIST_DRAG * looseness
        drag[[0, -1]] = 0
        dials[:, arm + dial.FLEX : arm + dial.SHRUG] += _MOST_DRAG * np.tanh(drag / _MOST_DRAG)
        joints = dials[:, arm : arm + dial.JOINT_DIALS]
        np.clip(joints, LOWEST, HIGHEST, out=joints)


def keep_arms_out(control_rig: ControlRig, dials: Doubles, times: Doubles, keyed: Doubles, key_times: Doubles) -> None:
    """Steer the arms round the body between keys, by corrections that are spread over time so that none is a jerk."""
    at_keys, brushing = control_rig.place(keyed), _BRUSHING * control_rig.arm_scale
    slacks = [np.interp(times, key_times, control_rig.depths(keyed, at_keys, side)) + brushing for side in range(2)]
    for side in range(2):
        _take_detours(control_rig, dials, side, _midway(times, key_times), slacks[side])
    for spread in (1.5, 1.0, 0.7):
        for side, arm in enumerate(dial.ARMS):
            dials[:, arm : arm + dial.JOINT_DIALS] += blurred(_nudges(control_rig, dials, side, slacks[side]), spread)


def close_loop(values: Doubles, first: int, last: int) -> None:
    """Bend the sustained span so that it ends exactly as it began."""
    frames = np.arange(len(values), dtype=np.float64)
    share = ramp(first, last, frames) * ramp(last + 0.3 * FPS, last, frames)
    values += share[:, None] * (values[first] - values[last])


def _midway(times: Doubles, key_times: Doubles) -> Doubles:
    """(frames, pieces): 1 half way from one key to the next, and 0 at both."""
    progress = np.array([ramp(start, end, times) for start, end in pairwise(key_times)]).T
    return 4 * progress * (1 - progress)


def _nudges(control_rig: ControlRig, dials: Doubles, side: int, allowed: Doubles) -> Doubles:
    """What takes an arm's joints out of the body in each frame. One that is clear is left alone, so keys are met."""
    nudged, placed = dials.copy(), control_rig.place(dials)
    inside = control_rig.depths(dials, placed, side) > allowed
    if inside.any():
        control_rig.clear(nudged, placed, side, allowed)
    nudges: Doubles = inside[:, None] * (nudged - dials)[:, dial.ARMS[side] :][:, : dial.JOINT_DIALS]
    return nudges


def _take_detours(control_rig: ControlRig, dials: Doubles, side: int, midway: Doubles, allowed: Doubles) -> None:
    """Nudging an arm that goes right through the body would make it pop from one side to the other. Reroute it."""
    joints = slice(dial.ARMS[side], dial.ARMS[side] + dial.TWIST)
    pops = np.abs(np.diff(_nudges(control_rig, dials, side, allowed), axis=0)).max(axis=1) > _POP
    for piece in np.flatnonzero(pops @ (midway[:-1] + midway[1:])):
        frames = midway[:, piece] > 0
        direct = dials[frames]
        if np.abs(direct[-1, joints] - direct[0, joints]).max() < _JOURNEY:
            continue
        least = _sunk(control_rig, direct, side, allowed[frames])
        for (detour, taken), share in product(_DETOURS, (0.35, 0.7, 1.0)):
            route = direct.copy()
            route[:, joints] += share * taken * midway[frames, piece, None] ** 0.7 * (detour - route[:, joints])
            through = _sunk(control_rig, route, side, allowed[frames])
            if through < 0.6 * least:
                dials[frames], least = route, through


def _sunk(control_rig: ControlRig, dials: Doubles, side: int, allowed: Doubles) -> float:
    return float(np.maximum(control_rig.depths(dials, control_rig.place(dials), side) - allowed, 0).sum())

"""From a gesture's keys to frames for one rig, with the life that an animator would add between them."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from altiverse.library import posing
from altiverse.library.gestures import Gesture
from altiverse.library.poses import Pose
from altiverse.library.posing import Words
from face.muscles import MUSCLE, MUSCLES
from skeleton import dials as dial
from skeleton.comfort import HIGHEST, LOWEST
from skeleton.curves import Ease, Spline, blurred, oscillation, ramp, sprung
from skeleton.humanoid import BONE_COUNT, HAND, LOWER_ARM, OPPOSITE, SHOULDER, UPPER_ARM, Doubles, Floats, mirrored
from skeleton.maths import inverse, multiply
from skeleton.puppet import Puppet

FPS = 30.0
OPPOSITE_MUSCLE = np.array(
    [MUSCLE[name.replace("Left", "Right") if "Left" in name else name.replace("Right", "Left")] for name in MUSCLES]
)

_WINDUP_AT = 0.38  # the share of the time to a key that its windup takes
_FACE_LEAD = 0.08  # seconds: a feeling shows before the body acts on it
_WRIST_DRAG = 0.04  # seconds by which a hand trails its swinging forearm
_MOST_DRAG = 0.35  # radians
_BRUSHING = 0.004  # metres that an arm may sink into the body between keys, beyond what it does at them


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


class Baked(NamedTuple):
    frames: Floats  # (frames, 4, LANES)
    muscles: Floats  # (frames, 52)
    mask: Floats  # (LANES,)
    added: Floats  # (LANES,) the limbs' lanes that hold a change rather than a pose
    lifts_feet: bool


class _Moment(NamedTuple):
    time: float
    words: Words
    dials: Doubles
    face: Doubles
    ease: Ease


def frame_count(gesture: Gesture) -> int:
    return round(gesture.length * FPS) + 1


def sustained_frames(gesture: Gesture) -> tuple[int, int]:
    start, end = gesture.sustain or (0.0, gesture.length)
    return round(start * FPS), round(end * FPS)


def pose_words(pose: Pose) -> Words:
    words = posing.words_of(pose)
    return posing.mirror(words) if pose.mirror else words


def bake_pose(pose: Pose, puppet: Puppet) -> Baked:
    words = pose_words(pose)
    return _finish(puppet, posing.solve(puppet, words)[None], np.zeros((1, len(MUSCLES))), [words])


def bake_gesture(gesture: Gesture, puppet: Puppet, poses: Mapping[str, Pose], muscles: Callable[[str], Floats]) -> Baked:
    """`muscles` gives the vector of an expression or a muscle by name."""

    def face(weights: Mapping[str, float]) -> Doubles:
        return sum((weight * muscles(name) for name, weight in weights.items()), np.zeros(len(MUSCLES)))

    moments = _solve_keys(gesture, puppet, poses, face)
    times = np.arange(frame_count(gesture)) / FPS
    key_times, eases = np.array([moment.time for moment in moments]), [moment.ease for moment in moments]
    keyed = np.array([moment.dials for moment in moments])
    dials = _follow_through(Spline(key_times, keyed, eases), times, gesture.looseness)
    faces = Spline(key_times, np.array([moment.face for moment in moments]), eases)
    expression = faces(times + _FACE_LEAD * gesture.looseness * ramp(0, 0.2, times))

    spoken = [moment.words for moment in moments]
    for index, rhythm in enumerate(gesture.oscillate):
        base = max((moment for moment in moments if moment.time <= (rhythm.start + rhythm.end) / 2), key=lambda m: m.time)
        spoken.append(posing.words_of(rhythm))
        height = _rhythm(gesture, index, times)
        dials += _swing(puppet, base, spoken[-1], height)
        expression += height * face(rhythm.face or {})

    _drag_wrists(puppet, dials, gesture.looseness)
    _keep_arms_out(puppet, dials, times, keyed, key_times)
    expression = np.clip(expression, 0, 1)
    if gesture.sustain:
        for values in (dials, expression):
            _close_loop(values, *sustained_frames(gesture))
    baked = _finish(puppet, dials, np.clip(expression, 0, 1), spoken)
    return mirror(baked) if gesture.mirror else baked


def mirror(baked: Baked) -> Baked:
    muscles = np.ascontiguousarray(baked.muscles[:, OPPOSITE_MUSCLE])
    return Baked(mirrored(baked.frames), muscles, baked.mask[OPPOSITE], baked.added[OPPOSITE], baked.lifts_feet)


def _solve_keys(
    gesture: Gesture, puppet: Puppet, poses: Mapping[str, Pose], face: Callable[[Mapping[str, float]], Doubles]
) -> list[_Moment]:
    """The keys and their windups, between a rest at each end."""
    rest = _Moment(0.0, {}, posing.solve(puppet, {}), face({}), "stop")
    moments = [rest]
    for key in gesture.keys:
        before = moments[-1]
        inherited = rest if key.reset else before
        words = posing.inherit(inherited.words, pose_words(poses[key.pose]) if key.pose else {})
        words = posing.inherit(words, posing.words_of(key))
        dials = before.dials if words == before.words else posing.solve(puppet, words, before.dials)
        moment = _Moment(key.time, words, dials, inherited.face if key.face is None else face(key.face), key.ease)
        if key.time == 0:
            moments.clear()
        elif key.windup:
            wound = before.dials - key.windup * (dials - before.dials)
            for arm in dial.ARMS:  # a wrist or finger that winds up only looks broken
                wound[arm + dial.TWIST : arm + dial.SHRUG] = before.dials[arm + dial.TWIST : arm + dial.SHRUG]
                wound[arm + dial.TIP : arm + dial.ARM_DIALS] = before.dials[arm + dial.TIP : arm + dial.ARM_DIALS]
            time = before.time + _WINDUP_AT * (key.time - before.time)
            moments.append(_Moment(time, before.words, wound, 0.7 * before.face + 0.3 * moment.face, "stop"))
        moments.append(moment)
    if gesture.length > moments[-1].time + 1e-6:
        moments.append(rest._replace(time=gesture.length))
    return moments


def _follow_through(spline: Spline, times: Doubles, looseness: float) -> Doubles:
    """Overlap and overshoot: each link of the body moves a little after the one that carries it, and then settles."""
    dials = spline(times)
    amount = ramp(0, 0.12, times) * ramp(times[-1], times[-1] - 0.2, times) * looseness
    for columns, lag, frequency in _FOLLOWERS:
        if not np.ptp(dials[:, columns], axis=0).any():
            continue
        path = spline(times - lag * amount, columns)
        if columns.start - dial.ELBOW in dial.ARMS:
            # An elbow bends early and straightens late, so the arm travels folded instead of sweeping like a gate.
            path = np.maximum(spline(times + 0.03 * amount, columns), spline(times - 0.05 * amount, columns))
        dials[:, columns] = path + amount[:, None] * (sprung(path, FPS, frequency, 0.5) - path) if frequency else path
    return dials


def _rhythm(gesture: Gesture, index: int, times: Doubles) -> Doubles:
    """An oscillation's height (frames, 1). One that spans `sustain` fits a whole number of cycles into it."""
    rhythm, span = gesture.oscillate[index], gesture.sustain
    first, last = sustained_frames(gesture)
    period = (last - first) / FPS if span and rhythm.start <= span[0] and span[1] <= rhythm.end else None
    since, length = times - rhythm.start, rhythm.end - rhythm.start
    edge = min(length / 3, 0.3 / rhythm.rate if rhythm.wave == "sine" else 0.1)
    envelope = ramp(0, edge, since) * ramp(length, length - edge, since) * (1 - rhythm.decay * since / length)
    return (envelope * oscillation(rhythm.wave, since, rhythm.rate, rhythm.phase, period))[:, None]


def _swing(puppet: Puppet, base: _Moment, amplitudes: Words, height: Doubles) -> Doubles:
    """What an oscillation adds to the dials: a parabola through the poses at its middle and its two extremes."""
    low = -1.0 if height.min() < -1e-6 else 0.5
    middle, one, other = (
        posing.solve(puppet, posing.nudge(base.words, amplitudes, amount), base.dials, nearby=True)
        for amount in (0.0, 1.0, low)
    )
    if low > 0 and any(isinstance(value, str) for value in amplitudes.values()):
        return height * (one - middle)  # there is no pose half way to a word
    return ((one - middle) * (height - low) - (other - middle) * (height - 1) / low) * height / (1 - low)


def _drag_wrists(puppet: Puppet, dials: Doubles, looseness: float) -> None:
    """A loose hand trails behind a swinging forearm."""
    placed = puppet.place(dials)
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


def _keep_arms_out(puppet: Puppet, dials: Doubles, times: Doubles, keyed: Doubles, key_times: Doubles) -> None:
    """Steer the arms round the body between keys, by corrections that are spread over time so that none is a jerk."""
    at_keys = puppet.place(keyed)
    slacks = [np.interp(times, key_times, puppet.depths(keyed, at_keys, side)) for side in range(2)]
    for spread in (1.5, 1.0, 0.7):
        for side, arm in enumerate(dial.ARMS):
            cleared = dials.copy()
            puppet.clear(cleared, puppet.place(dials), side, slacks[side] + _BRUSHING * puppet.arm_scale)
            joints = slice(arm, arm + dial.JOINT_DIALS)
            dials[:, joints] += blurred(cleared[:, joints] - dials[:, joints], spread)


def _close_loop(values: Doubles, first: int, last: int) -> None:
    """Bend the sustained span so that it ends exactly as it began."""
    frames = np.arange(len(values), dtype=np.float64)
    share = ramp(first, last, frames) * ramp(last + 0.3 * FPS, last, frames)
    values += share[:, None] * (values[first] - values[last])


def _finish(puppet: Puppet, dials: Doubles, muscles: Doubles, spoken: list[Words]) -> Baked:
    mask, added = posing.masks({path for words in spoken for path in words})
    frames = puppet.place(dials).poses
    if added.any():
        rest = puppet.place(posing.solve(puppet, {})[None]).poses[0]
        for lane in (*SHOULDER, *UPPER_ARM):
            if added[lane]:
                frames[:, :, lane] = np.stack(multiply(tuple(frames[:, :, lane].T), inverse(tuple(rest[:, lane]))), axis=1)
    rotations = frames[..., :BONE_COUNT]
    agreement = np.concatenate([rotations[:1, 3], (rotations[1:] * rotations[:-1]).sum(axis=1)])
    rotations *= np.cumprod(np.where(agreement < 0, -1, 1), axis=0)[:, None]
    return Baked(frames, muscles.astype(np.float32), mask, added, any(map(posing.lifts_feet, spoken)))

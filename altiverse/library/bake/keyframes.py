"""From a gesture's keys to frames for one rig, with the life that an animator would add between them."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from altiverse.library.bake import pose_solver
from altiverse.library.bake.pose_solver import Words
from altiverse.library.schema.gestures import Gesture
from altiverse.library.schema.poses import Pose
from face.muscles import MUSCLE, MUSCLES
from skeleton.authoring import inbetween
from skeleton.authoring.control_rig import ControlRig
from skeleton.authoring.curves import Ease, Spline, oscillation, ramp
from skeleton.authoring.inbetween import FPS
from skeleton.core.humanoid import BONE_COUNT, HEAD, NECK, OPPOSITE, SHOULDER, UPPER_ARM, Doubles, Floats, mirrored
from skeleton.core.maths import inverse, multiply

OPPOSITE_MUSCLE = np.array(
    [MUSCLE[name.replace("Left", "Right") if "Left" in name else name.replace("Right", "Left")] for name in MUSCLES]
)

_WINDUP_AT = 0.3  # the share of the time to a key that its windup takes
_FACE_LEAD = 0.08  # seconds: a feeling shows before the body acts on it


class Baked(NamedTuple):
    frames: Floats  # (frames, 4, LANES)
    muscles: Floats  # (frames, 52)
    mask: Floats  # (LANES,)
    added: Floats  # (LANES,) the limbs' lanes that hold a change rather than a pose
    lifts_feet: bool
    touches_head: bool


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
    words = pose_solver.words_of(pose)
    return pose_solver.mirror(words) if pose.mirror else words


def bake_pose(pose: Pose, control_rig: ControlRig) -> Baked:
    words = pose_words(pose)
    return _finish(control_rig, pose_solver.solve(control_rig, words)[None], np.zeros((1, len(MUSCLES))), [words])


def bake_gesture(
    gesture: Gesture, control_rig: ControlRig, poses: Mapping[str, Pose], muscles: Callable[[str], Floats]
) -> Baked:
    """`muscles` gives the vector of an expression or a muscle by name."""

    def face(weights: Mapping[str, float]) -> Doubles:
        total = np.zeros(len(MUSCLES))
        for name, weight in weights.items():
            total += weight * muscles(name)
        return total

    moments = _solve_keys(gesture, control_rig, poses, face)
    times = np.arange(frame_count(gesture)) / FPS
    key_times, eases = np.array([moment.time for moment in moments]), [moment.ease for moment in moments]
    keyed = np.array([moment.dials for moment in moments])
    dials = inbetween.follow_through(Spline(key_times, keyed, eases), times, gesture.looseness)
    inbetween.add_arcs(dials, times, keyed, key_times, gesture.looseness)
    faces = Spline(key_times, np.array([moment.face for moment in moments]), eases)
    expression = faces(times + _FACE_LEAD * gesture.looseness * ramp(0, 0.2, times))

    spoken = [moment.words for moment in moments]
    for index, rhythm in enumerate(gesture.oscillate):
        base = next(moment for moment in reversed(moments) if moment.time <= rhythm.middle)
        spoken.append(pose_solver.words_of(rhythm))
        height = _rhythm(gesture, index, times)
        dials += _swing(control_rig, base, spoken[-1], height)
        expression += height * face(rhythm.face or {})

    inbetween.drag_wrists(control_rig, dials, gesture.looseness)
    inbetween.keep_arms_out(control_rig, dials, times, keyed, key_times)
    expression = np.clip(expression, 0, 1)
    if gesture.sustain:
        for values in (dials, expression):
            inbetween.close_loop(values, *sustained_frames(gesture))
    baked = _finish(control_rig, dials, np.clip(expression, 0, 1), spoken)
    return mirror(baked) if gesture.mirror else baked


def mirror(baked: Baked) -> Baked:
    muscles = np.ascontiguousarray(baked.muscles[:, OPPOSITE_MUSCLE])
    return baked._replace(
        frames=mirrored(baked.frames), muscles=muscles, mask=baked.mask[OPPOSITE], added=baked.added[OPPOSITE]
    )


def _solve_keys(
    gesture: Gesture, control_rig: ControlRig, poses: Mapping[str, Pose], face: Callable[[Mapping[str, float]], Doubles]
) -> list[_Moment]:
    """The keys and their windups, between a rest at each end."""
    rest = _Moment(0.0, {}, pose_solver.solve(control_rig, {}), face({}), "stop")
    moments = [rest]
    for key in gesture.keys:
        before = moments[-1]
        inherited = rest if key.reset else before
        words = pose_solver.inherit(inherited.words, pose_words(poses[key.pose]) if key.pose else {})
        words = pose_solver.inherit(words, pose_solver.words_of(key))
        dials = before.dials if words == before.words else pose_solver.solve(control_rig, words, before.dials)
        moment = _Moment(key.time, words, dials, inherited.face if key.face is None else face(key.face), key.ease)
        if key.time < 0.005:
            moments.clear()
        elif key.windup:
            wound = inbetween.wind_up(control_rig, before.dials, -key.windup * (dials - before.dials))
            time = before.time + _WINDUP_AT * (key.time - before.time)
            moments.append(_Moment(time, before.words, wound, 0.7 * before.face + 0.3 * moment.face, "stop"))
        moments.append(moment)
    if gesture.length > moments[-1].time + 1e-6:
        moments.append(rest._replace(time=gesture.length))
    return moments


def _rhythm(gesture: Gesture, index: int, times: Doubles) -> Doubles:
    """An oscillation's height (frames, 1). One that spans `sustain` fits a whole number of cycles into it."""
    rhythm, span = gesture.oscillate[index], gesture.sustain
    first, last = sustained_frames(gesture)
    period = (last - first) / FPS if span and rhythm.start <= span[0] and span[1] <= rhythm.end else None
    since, length = times - rhythm.start, rhythm.end - rhythm.start
    edge = min(length / 3, 0.3 / rhythm.rate if rhythm.wave == "sine" else 0.1)
    envelope = ramp(0, edge, since) * ramp(length, length - edge, since) * (1 - rhythm.decay * since / length)
    return (envelope * oscillation(rhythm.wave, since, rhythm.rate, rhythm.phase, period))[:, None]


def _swing(control_rig: ControlRig, base: _Moment, amplitudes: Words, height: Doubles) -> Doubles:
    """What an oscillation adds to the dials: a parabola through the poses at its middle and its two extremes."""
    low = -1.0 if height.min() < -1e-6 else 0.5
    middle, one, other = (
        pose_solver.solve(control_rig, pose_solver.nudge(base.words, amplitudes, amount), base.dials, nearby=True)
        for amount in (0.0, 1.0, low)
    )
    if low > 0 and any(isinstance(value, str) for value in amplitudes.values()):
        return height * (one - middle)  # there is no pose half way to a word
    return ((one - middle) * (height - low) - (other - middle) * (height - 1) / low) * height / (1 - low)


def _finish(control_rig: ControlRig, dials: Doubles, muscles: Doubles, spoken: list[Words]) -> Baked:
    mask, added = pose_solver.masks({path for words in spoken for path in words})
    frames = control_rig.place(dials).poses
    if added.any():
        rest = control_rig.place(pose_solver.solve(control_rig, {})[None]).poses[0]
        for lane in (*SHOULDER, *UPPER_ARM):
            if added[lane]:
                frames[:, :, lane] = np.stack(
                    multiply(tuple(frames[:, :, lane].T), inverse(tuple(rest[:, lane]))), axis=1
                )
    rotations = frames[..., :BONE_COUNT]
    agreement = np.concatenate([rotations[:1, 3], (rotations[1:] * rotations[:-1]).sum(axis=1)])
    rotations *= np.cumprod(np.where(agreement < 0, -1, 1), axis=0)[:, None]
    lifts_feet = any(map(pose_solver.lifts_feet, spoken))
    touches_head = any(pose_solver.touches_head(control_rig, words) for words in spoken)
    if touches_head:
        mask[[NECK, HEAD]] = 1
    return Baked(frames, muscles.astype(np.float32), mask, added, lifts_feet, touches_head)

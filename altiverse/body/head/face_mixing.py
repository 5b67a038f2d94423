"""Adds up each face: moods, gestures, calls, speech, the eyes and a blink, under the limiters."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from altiverse.body.head.clocks import LONG_AGO
from altiverse.events import LEVELS
from altiverse.state.tables import Posture
from altiverse_kernels.direct import direct
from altiverse_kernels.jit import helper, inlined
from altiverse_kernels.threads import split_kernel
from face.mixing.anatomy import ANATOMY
from face.mixing.coarticulation import ACTIVITY, BROW
from face.mixing.eyes import SIDEWAYS_RANGE, VERTICAL_RANGE, look
from face.mixing.limiters import limit, make_room
from face.morphs.weights import DERIVED, FELT, SAID
from face.muscles import MUSCLE, MUSCLE_COUNT
from skeleton.core.easing import Records
from skeleton.core.humanoid import HEAD, JAW, LEFT_EYE, Doubles, Floats, Ints
from skeleton.core.maths import clamp, get_quat, lerp, multiply, set_quat
from skeleton.core.simd import WIDTH, load, store
from skeleton.ik.two_bone_leg import DEGREE, euler

COVER = MUSCLE_COUNT  # after the called muscles: how much of the mood's face they replace
NOT_SET = 255  # in place of a muscle's level
_BLINK = MUSCLE["eyeBlinkLeft"]
_JAW_OPEN, _MOUTH_CLOSE = MUSCLE["jawOpen"], MUSCLE["mouthClose"]
_LOOK_UP, _LOOK_DOWN, _LOOK_IN, _LOOK_OUT = (MUSCLE[f"eyeLook{way}Left"] for way in ("Up", "Down", "In", "Out"))
_JAW_DEGREES = 22.0
_BLOCKS = np.minimum(np.arange(0, MUSCLE_COUNT, WIDTH), MUSCLE_COUNT - WIDTH)  # of eight muscles; the last two overlap


class FaceRows(NamedTuple):
    signals: Floats  # (rows, DERIVED) as face.morphs.weights lays them out; the first 52 are the finished muscles
    called: Floats  # (rows, 2, 53) what calls asked for before the last one, and since
    called_at: Doubles
    haste: Doubles  # per second: how quickly the last call shows
    set_levels: NDArray[np.uint8]  # (rows, 2, 52) what `set_muscles` gave before the last time, and since
    set_glide: Doubles  # (rows, 2) the times at which the one begins and ceases to give way to the other
    turns_jaw: Floats  # 1 where the model speaks with its jaw bone
    eye_maps: Floats  # (rows, 4, 2) as `Model` has them; 0 where it has no eye bones

    @classmethod
    def blank(cls, rows: int) -> "FaceRows":
        return cls(
            signals=np.zeros((rows, DERIVED), np.float32),
            called=np.zeros((rows, 2, MUSCLE_COUNT + 1), np.float32),
            called_at=np.full(rows, LONG_AGO),
            haste=np.ones(rows),
            set_levels=np.full((rows, 2, MUSCLE_COUNT), NOT_SET, np.uint8),
            set_glide=np.full((rows, 2), LONG_AGO),
            turns_jaw=np.zeros(rows, np.float32),
            eye_maps=np.zeros((rows, 4, 2), np.float32),
        )


@inlined
def progress(age: float, haste: float) -> float:
    """How far a critically damped spring has come from rest."""
    phase = max(age, 0.0) * haste
    return 1.0 - (1.0 + phase) * math.exp(-phase) if phase < 20.0 else 1.0


@inlined
def _mapped(degrees: float, maps: Floats, way: int) -> float:
    turned: float = min(max(degrees / maps[way, 0], -1.0), 1.0) * maps[way, 1]
    return turned


@helper
def _turn(pose: Floats, rotations: Floats, bone: int, left: float, up: float) -> None:
    """Point one of the head's bones, in degrees from straight ahead."""
    turn = euler(-up * DEGREE, left * DEGREE, 0.0)
    set_quat(pose, bone, turn)
    placed = multiply(get_quat(rotations.T, HEAD), turn)
    rotations[bone, 0], rotations[bone, 1], rotations[bone, 2], rotations[bone, 3] = placed


@helper
def _set_or(levels: NDArray[np.uint8], muscle: int, along: float, otherwise: float, gain: float) -> float:
    """A muscle as the game has set it, times `gain`, or `otherwise` as far as it has not."""
    before = otherwise if levels[0, muscle] == NOT_SET else gain * levels[0, muscle] / LEVELS
    after = otherwise if levels[1, muscle] == NOT_SET else gain * levels[1, muscle] / LEVELS
    return before + (after - before) * along


@direct
@split_kernel
def express(rows: Ints, now: float, moods: Floats, faces: FaceRows, heads: Records, posture: Posture) -> None:
    """Finish each avatar's signals, whose utterance is already there. `moods` is Intent.face."""
    for row in rows:
        signals, called = faces.signals[row], faces.called[row]
        muscles, felt, utterance = signals[:FELT], signals[FELT:SAID], signals[SAID:]
        along, is_called = progress(now - faces.called_at[row], faces.haste[row]), faces.called_at[row] > LONG_AGO
        uncovered = 1.0 - lerp(called[0, COVER] + 0.0, called[1, COVER] + 0.0, along) if is_called else 1.0
        for first in _BLOCKS:
            total = load(moods, (row, first)) * uncovered + load(posture.gesture_face, (row, first))
            if is_called:
                total += lerp(load(called, (0, first)), load(called, (1, first)), along)
            store(faces.signals, (row, FELT + first), clamp(total, 0.0, 1.0))
        blinking = looking = 1.0  # how far the eyes are their own
        if faces.set_glide[row, 0] > LONG_AGO:
            levels, start, end = faces.set_levels[row], faces.set_glide[row, 0], faces.set_glide[row, 1]
            glided = 1.0 if now >= end else max(now - start, 0.0) / max(end - start, 1e-9)
            for muscle in range(MUSCLE_COUNT):
                felt[muscle] = min(_set_or(levels, muscle, glided, felt[muscle] + 0.0, 1.0), 1.0)
            blinking, looking = _set_or(levels, _BLINK, glided, 1.0, 0.0), _set_or(levels, _LOOK_OUT, glided, 1.0, 0.0)
        if utterance[ACTIVITY] > 0.0 or utterance[BROW] > 0.0:
            make_room(felt, utterance, ANATOMY, muscles)
            for muscle in range(MUSCLE_COUNT):
                muscles[muscle] = min(muscles[muscle] + felt[muscle], np.float32(1.0))
        else:
            for first in _BLOCKS:
                store(faces.signals, (row, first), load(faces.signals, (row, FELT + first)))
        left = (posture.eye_angles[row, 0] + heads[row].eye_offset[0]) * looking
        up = (posture.eye_angles[row, 1] + heads[row].eye_offset[1]) * looking
        look(muscles, left, up)
        limit(muscles, utterance, heads[row].blink * blinking, ANATOMY)

        pose, rotations, maps = posture.pose[row], posture.rotations[row], faces.eye_maps[row]
        if faces.turns_jaw[row]:
            _turn(pose, rotations, JAW, 0.0, -_JAW_DEGREES * (muscles[_JAW_OPEN] - muscles[_MOUTH_CLOSE]))
        if maps[0, 0] > 0.0:
            left += (felt[_LOOK_OUT] - felt[_LOOK_IN]) * SIDEWAYS_RANGE
            up += (felt[_LOOK_UP] - felt[_LOOK_DOWN]) * VERTICAL_RANGE
            for eye in range(LEFT_EYE, LEFT_EYE + 2):
                outward = (left > 0.0) == (eye == LEFT_EYE)
                _turn(pose, rotations, eye, _mapped(left, maps, int(outward)), _mapped(up, maps, 2 + int(up > 0.0)))

"""Which hands of a pose or a gesture are meant to be on the avatar's own body."""

from collections.abc import Mapping

import numpy as np

from altiverse.library.bake.keyframes import pose_words
from altiverse.library.bake.pose_solver import Words, inherit, words_of
from altiverse.library.schema.gestures import Gesture
from altiverse.library.schema.poses import Pose
from skeleton.core.humanoid import SIDES, Floats

NEAR, ON = 0.5, 1.0  # a hand that is near the skin is only kept out of it
_UNMAPPED = ("rest", "shoulder", "front", "thigh", "knee", "other hand")
_HOVERS = 1.5  # centimetres


def _landing(words: Words) -> list[float]:
    def of(side: str) -> float:
        place = words.get(f"{side}.at", "rest")
        ways = ("forward", "out", "back", *(("up",) if place == "crown" else ()))
        hovers = any(abs(words.get(f"{side}.move.{way}", 0)) > _HOVERS for way in ways)
        return 0.0 if place in _UNMAPPED else NEAR if hovers else ON

    return [of(side) for side in SIDES]


def pose_landings(poses: Mapping[str, Pose]) -> Floats:
    """(poses, 2)"""
    return np.array([_landing(pose_words(pose)) for pose in poses.values()], np.float32).reshape(-1, 2)


def gesture_landings(gesture: Gesture, poses: Mapping[str, Pose], frames: int, mirror: bool) -> Floats:
    """(frames, 2)"""
    keyed, words = [[0.0, 0.0]], Words()
    for key in gesture.keys:
        words = inherit(
            inherit({} if key.reset else words, pose_words(poses[key.pose]) if key.pose else {}), words_of(key)
        )
        keyed.append(_landing(words))
    times, values = [-1e-3, *(key.time for key in gesture.keys), gesture.length + 1e-3], np.array([*keyed, [0, 0]])
    values[1:-1] = np.maximum(values[1:-1], NEAR * values.any(0))  # on its way there it must clear the body too
    seconds = np.linspace(0, gesture.length, frames)
    landings = np.stack([np.interp(seconds, times, column) for column in values.T], 1).astype(np.float32)
    for rhythm in gesture.oscillate:
        said = words_of(rhythm)
        for side, name in enumerate(SIDES):
            if abs(said.get(f"{name}.move.forward", 0)) > _HOVERS:  # it taps
                np.minimum(
                    landings[:, side],
                    NEAR,
                    out=landings[:, side],
                    where=(rhythm.start < seconds) & (seconds < rhythm.end),
                )
    return landings[:, ::-1] if mirror != gesture.mirror else landings

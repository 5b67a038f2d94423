"""What a clip does with its hands and trunk, measured once, so that the rest of the body can answer it."""

import hashlib
import math
from collections.abc import Mapping

import numpy as np

from altiverse.library.bake.keyframes import pose_words
from altiverse.library.bake.pose_solver import words_of
from altiverse.library.schema.gestures import Gesture
from altiverse.library.schema.poses import Pose
from skeleton.blend.clip_bank import added_lanes
from skeleton.blend.playback import DRAWS
from skeleton.core.clip import Clip
from skeleton.core.humanoid import HAND, HEAD, LOWER_ARM, NECK, SHOULDER, SIDES, SPINE, UPPER_ARM, Floats
from skeleton.core.maths import add, multiply, rotate
from skeleton.core.rig import Rig

# A frame's track: each wrist from where it hangs, in arm's lengths and as if it were a left one; then how far the
# spine and the head are turned, as rotation vectors. The rest is padding.
WRISTS, TRUNK, NODDED, COLUMNS = 0, 6, 9, 16
HANGING = (0.12, -0.97, 0.1)  # a wrist from its shoulder

_IN_THE_AIR = ("rest", "shoulder", "front")
_JOINED = 0.42  # arm's lengths between wrists whose hands may touch
_THRUST = 0.75  # arm's lengths by which a wrist goes forward in a move that takes a step
_RECOIL = 0.12, 0.55  # radians by which the spine goes back in a recoil, and how many a second
_STEPS = {"forward": (0.025, 0.17), "back": (0.03, -0.19)}  # outward and ahead, in hip heights


def measure(clip: Clip, rig: Rig, mask: Floats) -> Floats:
    """(frames, COLUMNS). Only the arms that it places and the trunk that it adds to are counted."""
    frames, added = clip.frames, added_lanes(clip)
    tracks = np.zeros((len(frames), COLUMNS), np.float32)
    for side in range(2):
        if (share := mask[LOWER_ARM[side]] * (1 - added[LOWER_ARM[side]])) > 0:
            bones = np.diff(rig.rest[SHOULDER[side] : HAND[side] + 1], axis=0)
            turned = tuple(frames[:, :, SHOULDER[side]].T)
            wrist = rotate(turned, tuple(bones[0]))
            for lane, bone in zip((UPPER_ARM[side], LOWER_ARM[side]), bones[1:], strict=True):
                turned = multiply(turned, tuple(frames[:, :, lane].T))
                wrist = add(wrist, rotate(turned, tuple(bone)))
            line = (np.transpose(wrist) - bones[0]) * (1 - 2 * side, 1, 1) / _arm_length(rig)
            tracks[:, WRISTS + 3 * side :][:, :3] = (line - HANGING) * share
    turns = 2 * frames[:, :3, : HEAD + 1] * np.sign(frames[:, 3:, : HEAD + 1]) * (mask * added)[: HEAD + 1]
    tracks[:, TRUNK:NODDED], tracks[:, NODDED:][:, :3] = turns[..., SPINE:NECK].sum(-1), turns[..., NECK:].sum(-1)
    return tracks


def free_hands(gesture: Gesture | None, poses: Mapping[str, Pose], mirror: bool) -> list[bool]:
    """Whether each hand stays in the air. One that is laid on the body must go exactly where it was sent."""
    keys = gesture.keys if gesture else ()
    spoken = [*map(words_of, keys), *(pose_words(poses[key.pose]) for key in keys if key.pose)]
    places = [{words.get(f"{side}.at", "rest") for words in spoken}.difference(_IN_THE_AIR) for side in SIDES]
    on_arm = any(place in ("other arm", "other elbow", "other wrist", "other hand") for place in places[0] | places[1])
    free = [not (touched or on_arm) for touched in places]
    return free[::-1] if mirror != bool(gesture and gesture.mirror) else free


def hands_join(tracks: Floats, rig: Rig) -> bool:
    """Whether the hands come together, and so may only be moved as one."""
    gap = tracks[:, :3] - tracks[:, 3:6] * (-1, 1, 1)
    gap[:, 0] += 2 * (HANGING[0] + rig.rest[UPPER_ARM[0], 0] / _arm_length(rig))
    return bool(np.linalg.norm(gap, axis=1).min() < _JOINED)


def plan_step(tracks: Floats, fps: float, asked: str) -> tuple[float, float, float, float, float]:
    """The foot's side, how far out and ahead it goes, and the clip's seconds at which it leaves and comes home."""
    thrust, pitch = tracks[:, (2, 5)], tracks[:, TRUNK]
    if asked == "auto":
        recoils = len(pitch) > 1 and -pitch.min() > _RECOIL[0] and -np.diff(pitch).min() * fps > _RECOIL[1]
        asked = "forward" if thrust.max() > _THRUST else "back" if recoils else "none"
    if asked == "none":
        return 0.0, 0.0, 0.0, 0.0, 0.0
    effort = np.linalg.norm(tracks[:, :TRUNK], axis=1) + 3 * np.linalg.norm(tracks[:, TRUNK:], axis=1)
    busy = np.flatnonzero(effort >= 0.55 * effort.max()) / fps
    leaves = max(busy[0] - (0.15 if asked == "back" else 0.0), 0.05)
    return float(thrust[:, 1].max() >= thrust[:, 0].max()), *_STEPS[asked], leaves, max(busy[-1], leaves + 0.5)


def draws(seed: int, take: int, gesture: str) -> list[float]:
    """Numbers from -1 to 1 for one playing: partly the person's habit, and partly this time's."""
    habits = hashlib.blake2b(ascii(seed).encode(), digest_size=DRAWS).digest()
    chances = hashlib.blake2b(ascii((seed, take, gesture)).encode(), digest_size=DRAWS).digest()
    return [(0.4 * habit + 0.6 * once) / 127.5 - 1 for habit, once in zip(habits, chances, strict=True)]


def _arm_length(rig: Rig) -> float:
    rest = rig.rest
    return max(math.dist(rest[UPPER_ARM[0]], rest[LOWER_ARM[0]]) + math.dist(rest[LOWER_ARM[0]], rest[HAND[0]]), 1e-4)

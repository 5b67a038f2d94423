"""The turn that a clip makes, taken out of its poses so that a body's heading can make it instead."""

import functools
import math
from dataclasses import replace
from typing import Any

import numpy as np

from skeleton.core.clip import Clip
from skeleton.core.humanoid import FOOT, HIPS, LOWER_LEG, SHIFT, UPPER_LEG, Doubles, Floats
from skeleton.core.maths import multiply, rotate

_LEAST = math.radians(10)  # a clip that ends nearer than this to the way it began has not turned
_SMOOTHING = 0.15  # seconds: a quicker twist of the hips stays in the pose


@functools.lru_cache(32)
def turn_of(clip: Clip) -> Doubles | None:
    """(frames,) radians to the left since the first frame, or None if the hips or both feet end as they began."""
    if clip.keyed or clip.mask[HIPS] < 0.5 or len(clip.frames) < 2:
        return None
    bones = [tuple(bone) for bone in clip.frames.astype(np.float64).T]
    legs = [(HIPS, UPPER_LEG[side], LOWER_LEG[side], FOOT[side]) for side in range(2)]
    turn, *feet = (_yaw(functools.reduce(multiply, (bones[bone] for bone in chain))) for chain in [(HIPS,), *legs])
    hips, left, right = (abs(math.remainder(yaw[-1], math.tau)) for yaw in (turn, *feet))
    if min(hips, max(left, right)) < _LEAST:
        return None
    reach = max(int(3 * _SMOOTHING * clip.fps), 1)
    kernel = np.exp(-0.5 * np.linspace(-3, 3, 2 * reach + 1) ** 2)
    padded = np.pad(turn, reach, "reflect", reflect_type="odd")  # which keeps both ends in place
    return np.convolve(padded, kernel / kernel.sum(), "valid")


def unturned(clip: Clip) -> Clip:
    """As it looks from a place that turns with it."""
    if (turn := turn_of(clip)) is None:
        return clip
    return _turned_back(clip, turn)


def trimmed(clip: Clip, first: int, last: int) -> Clip:
    """These frames and those between. It sets off from the origin, facing as the whole clip did."""

    def cut(values: Floats | None) -> Any:
        return None if values is None else values[first : last + 1].copy()

    travel = None if clip.travel is None else cut(clip.travel - clip.travel[first])
    part = replace(clip, frames=cut(clip.frames), muscles=cut(clip.muscles), clearance=cut(clip.clearance))
    if (turn := turn_of(replace(clip, frames=clip.frames[: first + 1]))) is not None:
        part = _turned_back(part, np.full(len(part.frames), turn[-1]))
        sine, cosine = math.sin(turn[-1]), math.cos(turn[-1])
        back = np.array([[cosine, 0, sine], [0, 1, 0], [-sine, 0, cosine]], np.float32)
        travel = None if travel is None else travel @ back
    return replace(part, travel=travel if travel is not None and np.abs(travel).max() > 1e-3 else None)


def _turned_back(clip: Clip, turn: Doubles) -> Clip:
    frames, none = clip.frames.copy(), np.zeros_like(turn)
    back: Any = none, np.sin(-turn / 2), none, np.cos(turn / 2)
    frames[:, :, HIPS] = np.array(multiply(back, tuple(frames[:, :, HIPS].T))).T
    frames[:, :3, SHIFT] = np.array(rotate(back, tuple(frames[:, :3, SHIFT].T))).T
    return replace(clip, frames=frames)


def _yaw(turns: tuple[Doubles, ...]) -> Doubles:
    """How far a bone has turned about the vertical since it first stood upright. In a tumble, that is bridged."""
    _, y, _, w = turns
    upright = np.flatnonzero(y * y + w * w > 0.75)  # within 60 degrees
    if not len(upright):
        return np.zeros_like(y)
    yaw = np.unwrap(2 * np.arctan2(y, w)[upright])
    return np.asarray(np.interp(np.arange(len(y)), upright, yaw - yaw[0]))

"""A game's own walk or run clip, cut to one cycle that starts as the left foot lands, and measured on a rig."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from skeleton.core.clip import Clip
from skeleton.core.humanoid import BONE_COUNT, FOOT, HIPS, SHIFT, TOES, Doubles, Floats
from skeleton.core.maths import Y, about, multiply, rotate
from skeleton.core.rig import Rig

SAMPLES = 48  # in a cycle, whose last frame is its first again


@dataclass(frozen=True, eq=False)
class ClipCycle:
    frames: Floats  # (frames, 4, LANES), which loop
    contacts: Floats  # (frames, 2) 1 while a foot is on the floor
    seconds: float
    stride: float = 0.0  # metres that the feet carry the body in one cycle; 0 if they carry it nowhere


def loop_of(clip: Clip) -> ClipCycle:
    """The whole clip, with its seam closed."""
    frames = _closed(clip.frames if len(clip.frames) > 1 else np.concatenate([clip.frames] * 2))
    return ClipCycle(frames, np.ones((len(frames), 2), np.float32), max(clip.duration, 1 / clip.fps))


def cycle_of(clip: Clip, rig: Rig) -> ClipCycle:
    """The stride of a clip that loops best. A clip in which the feet never pass each other is taken whole."""
    frames = clip.frames
    if len(frames) < 4:
        return loop_of(clip)
    if _mismatch(frames[0], frames[-1]) < 2.5 * np.median(_mismatch(frames[1:], frames[:-1])) + 1e-6:
        frames = np.concatenate([frames[:-1], frames[:-1], frames])  # a loop may begin anywhere in its stride
    passes = _passes(frames, rig)
    spans = list(pairwise(passes)) or [(0.0, len(clip.frames) - 1.0)]
    usual = np.median([end - start for start, end in spans])

    def flaw(span: tuple[float, float]) -> float:
        return float(_mismatch(*_sampled(frames, np.array(span))) + abs(math.log((span[1] - span[0]) / usual)))

    start, end = min(spans, key=flaw)
    cycle = _facing_ahead(_closed(_sampled(frames, np.linspace(start, end, SAMPLES + 1))))[:-1]
    contacts, stride = _footing(cycle, rig)
    cycle[:, 1, SHIFT] = _rounded(cycle[:, 1, SHIFT])
    landings = np.flatnonzero(contacts[:, 0] & ~np.roll(contacts[:, 0], 1))
    order = (np.arange(SAMPLES + 1) + (landings[0] if len(landings) else 0)) % SAMPLES
    return ClipCycle(cycle[order], contacts[order].astype(np.float32), (end - start) / clip.fps, stride)


def _mismatch(a: Floats, b: Floats) -> Doubles:
    """How unlike two poses' legs are."""
    legs = slice(FOOT[0] - 2, TOES[1])
    alike = np.abs((a[..., legs] * b[..., legs]).sum(axis=-2, dtype=np.float64))
    return np.sqrt(np.maximum(1 - alike, 0).sum(axis=-1))  # type: ignore[no-any-return]


def _passes(frames: Floats, rig: Rig) -> list[float]:
    """When the left foot passes the right one, going forwards, in frames."""
    rotations, positions = rig.place(frames)
    ahead = np.einsum("fi,fi->f", positions[:, FOOT[0]] - positions[:, FOOT[1]], rotations[:, HIPS, :, 2] * (1, 0, 1))
    passes, behind = [], False
    for frame in range(1, len(frames)):
        behind |= bool(ahead[frame - 1] < -0.06 * rig.hip_height)
        if behind and ahead[frame] >= 0:
            passes.append(frame - float(ahead[frame] / (ahead[frame] - ahead[frame - 1])))
            behind = False
    return passes


def _sampled(frames: Floats, at: Doubles) -> Floats:
    first = np.minimum(at.astype(int), len(frames) - 2)
    a, b = frames[first], _beside(frames[first + 1], frames[first])
    return _normalised(a + (b - a) * (at - first)[:, None, None])


def _beside(poses: Floats, others: Floats) -> Floats:
    """The same rotations, written in the hemispheres of `others`."""
    signs = np.where((poses * others).sum(axis=-2, keepdims=True) < 0, np.float32(-1), np.float32(1))
    signs[..., SHIFT] = 1
    return poses * signs


def _normalised(poses: Floats | Doubles) -> Floats:
    poses = poses.astype(np.float32)
    poses[..., :BONE_COUNT] /= np.linalg.norm(poses[..., :BONE_COUNT], axis=-2, keepdims=True)
    return poses


def _closed(frames: Floats) -> Floats:
    """Spread the difference between the last frame and the first over all of them."""
    frames = _beside(frames, frames[0])
    return _normalised(frames + (frames[0] - frames[-1]) * np.linspace(0, 1, len(frames))[:, None, None])


def _facing_ahead(cycle: Floats) -> Floats:
    """Turned so that on average the hips face +z, and centred: a captured walk may head anywhere."""
    hips = tuple(cycle[:, :, HIPS].T)
    leftward = rotate(hips, (1.0, 0.0, 0.0))
    back = about(Y, -math.atan2(-np.mean(leftward[2]), np.mean(leftward[0])))
    shift = cycle[:, :3, SHIFT] - cycle[:, :3, SHIFT].mean(axis=0) * (1, 0, 1)
    cycle[:, :3, SHIFT] = np.transpose(rotate(back, tuple(shift.T)))
    cycle[:, :, HIPS] = np.transpose(multiply(back, hips))
    return cycle


def _rounded(heights: Floats) -> Floats:
    """The hips' rise and fall, less any spike. A clip made for other legs has them where the lower sole changes."""
    smooth = np.fft.irfft(np.fft.rfft(heights)[:5], len(heights))
    return heights if np.abs(heights - smooth).max() < 0.02 else smooth.astype(np.float32)


def _footing(cycle: Floats, rig: Rig) -> tuple[np.ndarray[tuple[int, ...], np.dtype[np.bool_]], float]:
    """When each foot is down, and the length of the stride: how fast a foot that is down moves back."""
    bones = np.array([FOOT, TOES]).T
    points = rig.place(cycle)[1][:, bones]  # (frames, side, ankle or ball, 3)
    heights = points[..., 1] - rig.rest[bones, 1]
    backward = (np.roll(points[..., 2], 1, axis=0) - np.roll(points[..., 2], -1, axis=0)) * (SAMPLES / 2)
    speeds = np.take_along_axis(backward, heights.argmin(axis=2)[..., None], axis=2)[..., 0]
    soles = heights.min(axis=2)
    low = (soles < soles.min(axis=0) + 0.04 * rig.hip_height) & (soles <= soles[:, ::-1] + 0.01) & (speeds > 0)
    stride = float(np.median(speeds[low])) if low.any() else 0.0
    if stride < 0.2 * rig.hip_height:
        return np.zeros_like(low), 0.0
    return low & (speeds > 0.45 * stride), stride

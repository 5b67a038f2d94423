"""Clips laid end to end in one array, where kernels can reach any of them by number."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from altiverse_kernels.memory import aligned_zeros
from skeleton.core.clip import Clip
from skeleton.core.humanoid import BONE_COUNT, HEAD, LANES, NECK, OPPOSITE, SHIFT, Floats, Ints, mirrored

_SEAM_SECONDS = 0.3  # how long a loop takes to lose the difference between its end and its start
_SEAMLESS = 0.02  # a difference in any quaternion component under this (2°) needs no mending


class FrameRange(NamedTuple):
    """Where a run of frames lies in the bank."""

    first: int
    frames: int
    face: int  # the first row of its muscles, or -1


class _GrowingArray:
    """An array that is appended to."""

    def __init__(self, *shape: int) -> None:
        self.array: Floats = aligned_zeros(16, *shape)
        self._used = 0

    def append(self, rows: Floats) -> int:
        first, self._used = self._used, self._used + len(rows)
        if self._used > len(self.array):
            grown = aligned_zeros(2 * self._used, *self.array.shape[1:])
            grown[:first] = self.array[:first]
            self.array = grown
        self.array[first : self._used] = rows
        return first


class ClipBank:
    """Growth replaces the arrays: do not keep them."""

    def __init__(self, muscle_count: int) -> None:
        self._frames = _GrowingArray(4, LANES)
        self._masks = _GrowingArray(LANES)
        self._muscles = _GrowingArray(muscle_count)
        self._mask_numbers: dict[bytes, int] = {}
        self.add_mask(np.zeros(LANES, np.float32))  # NO_LANES
        self.add_mask(np.ones(LANES, np.float32))  # ALL_LANES

    @property
    def arrays(self) -> tuple[Floats, Floats, Floats]:
        """Frames (n, 4, LANES), masks (n, LANES) and muscles (n, muscles)."""
        return self._frames.array, self._masks.array, self._muscles.array

    def add(self, clip: Clip) -> FrameRange:
        has_face = clip.muscles is not None and len(clip.muscles) == len(clip.frames) and clip.muscles.any()
        face = self._muscles.append(clip.muscles) if has_face and clip.muscles is not None else -1
        return FrameRange(self._frames.append(clip.frames), len(clip.frames), face)

    def add_mask(self, mask: Floats) -> int:
        key = mask.astype(np.float32).tobytes()
        if key not in self._mask_numbers:
            self._mask_numbers[key] = self._masks.append(mask[None])
        return self._mask_numbers[key]


def reflected(clip: Clip, opposite_muscles: Ints) -> Clip:
    """The clip with left and right exchanged."""
    muscles = None if clip.muscles is None else clip.muscles[:, opposite_muscles]
    added, aim = None if clip.added is None else clip.added[OPPOSITE], 1 - clip.aim if clip.aim >= 0 else -1
    return replace(clip, frames=mirrored(clip.frames), mask=clip.mask[OPPOSITE], muscles=muscles, added=added, aim=aim)


def added_lanes(clip: Clip) -> Floats:
    """1 on the lanes that the clip adds to, and 0 on those that it replaces."""
    lanes = np.zeros(LANES, np.float32) if clip.added is None else (clip.added > 0.5).astype(np.float32)
    if clip.keyed:
        lanes[: HEAD + 1] = lanes[SHIFT] = 1
    if clip.touches_head:
        lanes[[NECK, HEAD]] = 0
    return lanes


def relative(clip: Clip) -> Clip:
    """How each frame departs from the first, for adding to another pose."""
    first, frames = clip.frames[:1], clip.frames
    departures = np.empty_like(frames)
    departures[:, :3] = first[:, 3:] * frames[:, :3] - frames[:, 3:] * first[:, :3]
    departures[:, :3] += np.cross(first[:, :3], frames[:, :3], axis=1)
    departures[:, 3] = (first * frames).sum(axis=1)
    departures[..., SHIFT] = frames[..., SHIFT] - first[..., SHIFT]
    return replace(clip, frames=departures, added=np.ones(LANES, np.float32))


def lap(clip: Clip, start: float, end: float) -> Clip:
    """The span from `start` to `end` seconds, as it plays after itself.

    Where the end does not meet the start, the lap sets out from the end's pose and velocity, and the difference
    decays: inertialization, worked out beforehand.
    """
    places = np.linspace(start, end, max(round((end - start) * clip.fps), 1) + 1) * clip.fps
    frames = _sample(clip.frames, places)
    last = frames[-2:] * np.where((frames[-1] * frames[0]).sum(axis=0) * (np.arange(LANES) != SHIFT) < 0, -1, 1)
    gap = last[1] - frames[0]
    if np.abs(gap * clip.mask).max() > _SEAMLESS:
        length = max(min(_SEAM_SECONDS * clip.fps, len(frames) - 1), 1)
        t = np.minimum(np.arange(len(frames)) / length, 1)[:, None, None]
        drift = (last[1] - last[0]) - (frames[1] - frames[0])
        frames += (1 - t) ** 2 * (gap * (1 + 2 * t) + drift * length * t)
    frames[..., :BONE_COUNT] /= np.linalg.norm(frames[..., :BONE_COUNT], axis=1, keepdims=True) + 1e-12
    return replace(clip, frames=frames, muscles=None if clip.muscles is None else _sample(clip.muscles, places))


def _sample(frames: Floats, places: np.ndarray) -> Floats:
    places = np.clip(places, 0, len(frames) - 1)
    before = places.astype(int)
    share = (places - before).reshape(-1, *[1] * (frames.ndim - 1))
    sampled: Floats = frames[before] * (1 - share) + frames[np.minimum(before + 1, len(frames) - 1)] * share
    return sampled.astype(np.float32)

"""Laying one pose over another, eight bones at a time. Arrays of poses are (n, 4, LANES), and of weights (n, LANES)."""

import numpy as np

from altiverse_kernels.jit import helper, inlined
from skeleton.core.humanoid import HEAD, HIPS, LANES, LOWER_ARM, SHIFT, UPPER_ARM, Floats, Ints, mirrored, rest_pose
from skeleton.core.lanes import wide
from skeleton.core.maths import Vec, multiply
from skeleton.core.simd import WIDTH, Wide, WideQuat, any_of, load, load_rows, root, store, store_rows, total, with_sign

NO_LANES, ALL_LANES = 0, 1  # the first two of a bank's masks

Sample = tuple[int, int, float]  # two frames, and the share of the way from the first to the second


def _middles() -> Floats:
    """The middle of each joint's range. The hips may face anywhere, so they have none."""
    left = rest_pose()
    left[:, UPPER_ARM[0]] = 0.0, -0.42, -0.1, 0.9
    left[:, LOWER_ARM[0]] = 0.0, -0.57, 0.0, 0.82
    arms = [UPPER_ARM[1], LOWER_ARM[1]]
    left[:, arms] = mirrored(left)[:, arms]
    left[:, HIPS] = 0
    return left


_MIDDLES = _middles()
_BONES = (np.arange(LANES) != SHIFT).astype(np.float32)
_TRUNK = (np.arange(WIDTH) <= HEAD).astype(np.float32)


@inlined
def _dot(a: WideQuat, b: WideQuat) -> Wide:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]


@inlined
def _sum(a: WideQuat, j: Wide, b: WideQuat, k: Wide) -> WideQuat:
    return a[0] * j + b[0] * k, a[1] * j + b[1] * k, a[2] * j + b[2] * k, a[3] * j + b[3] * k


@inlined
def _scaled(q: WideQuat, k: Wide) -> WideQuat:
    return q[0] * k, q[1] * k, q[2] * k, q[3] * k


@inlined
def _facing(a: WideQuat, b: WideQuat, lane: int) -> Wide:
    """Negative where `b` must be negated for the way from `a` to pass through the joint's range.

    The shortest way will not do: between an arm that hangs and one raised high it changes sides in mid-blend.
    """
    middle = load_rows(_MIDDLES, (0, lane), LANES)
    return _dot(a, b) + 4.0 * _dot(a, middle) * _dot(b, middle)


@helper
def lay(poses: Floats, row: int, frames: Floats, sample: Sample, weights: Floats, masks: Floats, added: int) -> Vec:
    """Lay a sample over `poses[row]` by `weights` (LANES,). It adds to the lanes of `masks[added]`, replacing others.

    Returns roughly how far, about x, y and z, what it added has turned the head.
    """
    before, after, share = sample
    shift = poses[row, 0, SHIFT], poses[row, 1, SHIFT], poses[row, 2, SHIFT]
    accent = (0.0, 0.0, 0.0)
    for lane in range(0, LANES, WIDTH):
        weight = load(weights, (lane,))
        if not any_of(weight * load(_BONES, (lane,))):
            continue
        beneath, adds = load_rows(poses, (row, 0, lane), LANES), load(masks, (added, lane))
        first, second = load_rows(frames, (before, 0, lane), LANES), load_rows(frames, (after, 0, lane), LANES)
        above = _sum(first, 1.0 - share, second, share)
        way = with_sign(weight, _facing(beneath, above, lane))
        if any_of(adds):
            more = with_sign(weight, above[3]) * adds
            if lane == 0:
                trunk = more * load(_TRUNK, (0,)) * 2.0
                accent = total(above[0] * trunk), total(above[1] * trunk), total(above[2] * trunk)
            above, way = _sum(above, way - way * adds, multiply(above, beneath), more), wide(1.0)
        mixed = _sum(beneath, 1.0 - weight, above, way)
        store_rows(poses, (row, 0, lane), LANES, _scaled(mixed, 1.0 / root(_dot(mixed, mixed) + 1e-20)))
    kept = 1.0 - weights[SHIFT] * (1.0 - masks[added, SHIFT])
    for axis in range(3):
        moved = frames[before, axis, SHIFT] * (1.0 - share) + frames[after, axis, SHIFT] * share
        poses[row, axis, SHIFT] = shift[axis] * kept + moved * weights[SHIFT]
    poses[row, 3, SHIFT] = 0.0
    return accent


def facing_middle(poses: Floats) -> Floats:
    """The same poses, with each quaternion's sign such that several can simply be summed."""
    facing = (poses * _MIDDLES).sum(axis=1) + poses[:, 3] * 1e-3 + 1e-6
    return np.asarray(poses * np.where(facing < 0, -1, 1)[:, None], np.float32)


@helper
def average(means: Floats, sums: Floats, frames: Floats, masks: Floats, stills: Ints, weights: Floats) -> None:
    """Fill `means` (2, 4, LANES) from still poses that are `facing_middle`, and `sums` (2, LANES) with their weights.

    Each of `stills` is a frame and two masks: the lanes that it replaces go into the first mean, and those that it adds
    to go into the second.
    """
    for lane in range(0, LANES, WIDTH):
        first = second = wide(0.0)
        placed = added = first, first, first, first
        for index in range(len(stills)):
            pose = load_rows(frames, (stills[index, 0], 0, lane), LANES)
            j = load(masks, (stills[index, 1], lane)) * weights[index]
            k = load(masks, (stills[index, 2], lane)) * weights[index]
            placed, added, first, second = _sum(placed, 1.0, pose, j), _sum(added, 1.0, pose, k), first + j, second + k
        store_rows(means, (0, 0, lane), LANES, _scaled(placed, 1.0 / (first + 1e-20)))
        store_rows(means, (1, 0, lane), LANES, _scaled(added, 1.0 / (second + 1e-20)))
        store(sums, (0, lane), first)
        store(sums, (1, lane), second)

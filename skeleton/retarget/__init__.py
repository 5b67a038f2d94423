"""Motion of any mapped skeleton, as a clip of the normalised humanoid."""

from dataclasses import dataclass, replace

import numpy as np

from skeleton.core.clip import Clip
from skeleton.core.humanoid import (
    BONE,
    BONE_COUNT,
    FINGERS,
    FOOT,
    HAND,
    HEAD,
    HIPS,
    LANES,
    LOWER_ARM,
    LOWER_LEG,
    PARENT,
    SHIFT,
    SIDES,
    TOES,
    UPPER_ARM,
    UPPER_LEG,
    Doubles,
    Flags,
    Floats,
    rest_pose,
)
from skeleton.core.rig import Rig, standard_rig
from skeleton.retarget.bone_mapping import finger_bones
from skeleton.retarget.matrices import (
    RetargetError,
    Y,
    about,
    between,
    continuous,
    degrees_between,
    size,
    to_quaternions,
    transposed,
    turned,
    unit,
)
from skeleton.retarget.tpose import TPose

_LIMBS = [*zip(UPPER_LEG, LOWER_LEG, FOOT, strict=True), *zip(UPPER_ARM, LOWER_ARM, HAND, strict=True)]
_SOLES = [*FOOT, *TOES]
_BODY = np.array([bone <= HEAD or UPPER_LEG[0] <= bone <= HAND[1] for bone in range(BONE_COUNT)])
_PATH_SMOOTHING = 0.25  # seconds: sway quicker than this stays in the pose, and the rest is travel


@dataclass(frozen=True, eq=False)
class SourceMotion:
    """Along the body's axes, in the skeleton's own unit. Entries for bones that are not `mapped` are ignored."""

    t_pose: TPose
    turns: Doubles  # (frames, 55, 3, 3) how far each joint has turned from the pose that `t_pose` was found from
    positions: Doubles  # (frames, 55, 3)
    mapped: Flags  # (55,)
    keyed: Flags  # (55,) the bones that the source animates
    hip_height: float
    fps: float


@dataclass(frozen=True, eq=False)
class AuthoredChoices:
    """What an animator decided, and a capture leaves to be found out."""

    floor: float
    root: Doubles  # (frames, 3) how far the bone that carries the hips has moved
    heading: float  # radians by which that bone starts turned
    exact: bool = False  # take all of this at its word


def retarget(name: str, motion: SourceMotion, staged: AuthoredChoices | None = None) -> Clip:
    """Without `staged`, the floor, the heading and the path are read from the motion, as a capture needs."""
    rotations = _world_rotations(motion)
    heading = _start_heading(rotations[0, HIPS])
    if staged and (staged.exact or np.cos(heading - staged.heading) > -0.2):
        heading = staged.heading  # a fighter's hips start sideways on purpose
    facing = about(Y, -heading)
    rotations = facing @ rotations
    if not staged:
        _flatten_feet(rotations, motion)
    frames = _local_poses(rotations, motion.mapped)

    rest = motion.t_pose.rest
    hips = motion.positions[:, HIPS] / motion.hip_height
    travel = np.zeros_like(hips)
    if staged:
        hips = hips - (np.array([rest[HIPS, 0], staged.floor, rest[HIPS, 2]]) + staged.root[0]) / motion.hip_height
        travel = turned(facing, (staged.root - staged.root[0]) * (1, 0, 1) / motion.hip_height)
    shift = turned(facing, hips) - travel - Y
    if not (staged and staged.exact):
        shift, path = _split_path(shift, frames, motion.fps, roam=1.0 if staged else 0.5, centred=staged is not None)
        travel = travel + path
    if not np.abs([shift, travel]).max() < 1e5:
        raise RetargetError("its hips move absurdly far for the length of its legs")
    frames[:, :3, SHIFT] = shift

    clearance = shift[:, 1] + _leg_lift(rotations, motion)
    if not staged:
        floor = np.percentile(clearance, 20)
        frames[:, 1, SHIFT] -= floor
        clearance -= floor
    if not (staged and staged.exact):  # the ankles of one who lies down are a little lower than when standing
        clearance = np.maximum(clearance, -0.04 * (1 - np.abs(rotations[:, HIPS, 1, 1])))
    mask = _mask(motion)
    clip = Clip(
        name,
        frames,
        mask,
        motion.fps,
        travel.astype(np.float32) if np.abs(travel).max() > 1e-3 else None,
        clearance=clearance.astype(np.float32) if mask[[SHIFT, *UPPER_LEG]].all() else None,
    )
    return clip if staged and staged.exact else fitted(clip, standard_rig())


def fitted(clip: Clip, rig: Rig) -> Clip:
    """With the hips raised or lowered so that this rig's soles touch the floor just when the performer's did."""
    if clip.clearance is None:
        return clip
    frames = clip.frames.copy()
    frames[:, 1, SHIFT] += clip.clearance - _clearance(frames, rig)
    return replace(clip, frames=frames)


def _clearance(frames: Floats, rig: Rig) -> Floats:
    heights = rig.place(frames)[1][:, _SOLES, 1] - rig.rest[_SOLES, 1]
    return np.asarray(heights.min(axis=1) / rig.hip_height, np.float32)


def _leg_lift(rotations: Doubles, motion: SourceMotion) -> Doubles:
    """How much nearer to the hips the lower sole is than in the T-pose, in hip heights."""
    rest, at = motion.t_pose.rest, motion.positions
    lifts = []
    for knee, foot, toes in zip(LOWER_LEG, FOOT, TOES, strict=True):
        ankle = at[:, foot] if motion.mapped[foot] else at[:, knee] + rotations[:, knee] @ (rest[foot] - rest[knee])
        ball = ankle + rotations[:, foot] @ (rest[toes] - rest[foot])
        lifts += [ankle[:, 1] - rest[foot, 1], ball[:, 1] - rest[toes, 1]]
    return np.asarray((np.min(lifts, axis=0) - at[:, HIPS, 1] + rest[HIPS, 1]) / motion.hip_height)


def _world_rotations(motion: SourceMotion) -> Doubles:
    rotations = motion.turns @ motion.t_pose.turns
    rest, at = motion.t_pose.rest, motion.positions
    # Limbs aim at their next joint, which holds even with twist bones, stretch, or a foot on an IK handle.
    for limb in _LIMBS:
        for bone, child in (limb[:2], limb[1:]):
            if motion.mapped[child]:
                along = turned(rotations[:, bone], rest[child] - rest[bone])
                rotations[:, bone] = between(along, at[:, child] - at[:, bone]) @ rotations[:, bone]
    for bone in np.flatnonzero(~motion.mapped).tolist():
        rotations[:, bone] = rotations[:, PARENT[bone]]
    return rotations


def _start_heading(hips: Doubles) -> float:
    """From the line between the hip joints, which stays level in a bow or lying down; failing that, from the front."""
    if abs(hips[1, 0]) < 0.8:
        return float(np.arctan2(-hips[2, 0], hips[0, 0]))
    return float(np.arctan2(hips[0, 2], hips[2, 2]))


def _flatten_feet(rotations: Doubles, motion: SourceMotion) -> None:
    """A capture's feet are rarely flat in its zero pose. They are when a standing performer's ankle is lowest."""
    rest = motion.t_pose.rest
    for foot, toes in zip(FOOT, TOES, strict=True):
        ankle = motion.positions[:, foot, 1]
        standing = motion.positions[:, HIPS, 1] - ankle > 0.75 * (rest[HIPS, 1] - rest[foot, 1])
        if motion.mapped[foot] and standing.sum() >= 10 and np.ptp(ankle) > 0:
            planted = standing & (ankle <= np.percentile(ankle[standing], 25))
            up = unit(rotations[planted, foot, 1].mean(axis=0))
            if degrees_between(up, Y) < 40:
                rotations[:, [foot, toes]] = rotations[:, [foot, toes]] @ between(Y, up)


def _local_poses(rotations: Doubles, mapped: Flags) -> Floats:
    local = rotations.copy()
    local[:, 1:] = transposed(rotations[:, PARENT[1:]]) @ rotations[:, 1:]
    for bone, leader in _mitten(mapped).items():
        local[:, bone] = local[:, leader]
    frames = rest_pose(len(local))
    frames[:, :, :BONE_COUNT] = transposed(continuous(to_quaternions(local)))
    return frames


def _mitten(mapped: Flags) -> dict[int, int]:
    """Fingers that the source lacks curl with their neighbour."""
    leaders: dict[int, int] = {}
    for side in SIDES:
        for joints in zip(*(finger_bones(side, finger) for finger in FINGERS[1:]), strict=True):
            bones = [BONE[name] for name in joints]
            if real := [bone for bone in bones if mapped[bone]]:
                leaders |= {bone: real[int(np.abs(np.subtract(real, bone)).argmin())] for bone in bones}
    return leaders


def _split_path(shift: Doubles, frames: Floats, fps: float, roam: float, centred: bool) -> tuple[Doubles, Doubles]:
    """Part the hips' motion into what stays in the pose and what is travel.

    Hips that stay within `roam` hip heights have not travelled: taking their sway out would make the feet slide.
    """
    level = shift * (1, 0, 1)
    path = level - level[0]
    if not centred or size(level[0]) > roam:
        shift = shift - level[0]
    loops = np.abs(np.sum(frames[0] * frames[-1], axis=0)[:BONE_COUNT][_BODY]).min() > 0.99
    if np.linalg.norm(path, axis=1).max() < roam and not (loops and size(path[-1]) > 0.15):
        return shift, np.zeros_like(shift)
    reach = int(3 * _PATH_SMOOTHING * fps)
    kernel = np.exp(-0.5 * np.linspace(-3, 3, 2 * reach + 1) ** 2)
    padded = np.pad(path, ((reach, reach), (0, 0)), "reflect", reflect_type="odd")  # which keeps both ends in place
    path = np.stack([np.convolve(column, kernel / kernel.sum(), "valid") for column in padded.T], axis=1)
    return shift - path, path


def _mask(motion: SourceMotion) -> Floats:
    spoken = motion.keyed & motion.mapped
    if spoken[list(UPPER_LEG)].any() and spoken[list(UPPER_ARM)].any():
        spoken = spoken | _BODY  # a whole-body clip, from which an optimiser may have dropped the still bones
    for bone in range(HAND[1], 0, -1):
        if spoken[bone] and not motion.mapped[PARENT[bone]] and spoken[PARENT[PARENT[bone]]]:
            spoken[PARENT[bone]] = True
    for bone, leader in _mitten(motion.mapped).items():
        spoken[bone] = spoken[leader]
    mask = np.zeros(LANES, np.float32)
    mask[:BONE_COUNT], mask[SHIFT] = spoken, spoken[HIPS]
    return mask

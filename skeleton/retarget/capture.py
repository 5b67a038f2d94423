"""Motion capture comes with no mesh, no floor and often no meaningful rest pose: here we work them out."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from skeleton.core.humanoid import BONE, BONE_COUNT, BONES, FOOT, HAND, HEAD, HIPS, SIDES, UPPER_LEG, Doubles
from skeleton.retarget import SourceMotion
from skeleton.retarget.bone_mapping import ARM, LEG, Mapping, map_bones
from skeleton.retarget.joint_tree import Tree
from skeleton.retarget.matrices import (
    RetargetError,
    Y,
    Z,
    between,
    degrees_between,
    nearest_rotation,
    size,
    squared_up,
    transposed,
    turned,
    unit,
)
from skeleton.retarget.tpose import MotionHints, find_t_pose


@dataclass(frozen=True, eq=False)
class Capture:
    names: list[str]
    parents: list[int]  # which come first; -1 for a root
    rotations: Doubles  # (frames, joints, 3, 3) relative to the parent
    offsets: Doubles  # (frames, joints, 3) from the parent
    fps: float
    calibration: Doubles | None = None  # (joints, 3, 3) a T-pose that came with it


def capture_motion(capture: Capture, declared: Mapping | None = None, forward: Doubles | None = None) -> SourceMotion:
    rotations, positions = _place(capture.parents, capture.rotations, capture.offsets)
    tree, mapping, reference, neutral = _reference(capture, declared, forward)
    hinges = {} if neutral else _hinges(mapping, reference, rotations, positions)
    t_pose = find_t_pose(tree, mapping, MotionHints(standing=False, hinges=hinges))

    joints = [mapping.joints.get(bone, 0) for bone in BONES]
    turns = mapping.axes @ rotations[:, joints] @ transposed(reference[joints]) @ mapping.axes.T
    positions = positions[:, joints] @ mapping.axes.T
    leg = size(t_pose.rest[UPPER_LEG[0]] - t_pose.rest[FOOT[0]])
    hip_height = max(t_pose.rest[HIPS, 1] - t_pose.rest[FOOT[0], 1], 0.5 * leg) + 0.1 * leg
    upright = between(_world_up(turns[:, HIPS], positions[:, HIPS], hip_height, mapping.axes), Y)

    # Fingers, eyes and jaws that were never captured are better left to the avatar.
    stirs = np.ptp(capture.rotations[:, joints], axis=0).max(axis=(1, 2)) > 0.02
    keyed = np.ones(BONE_COUNT, np.bool_)
    keyed[HEAD + 1 : UPPER_LEG[0]] = stirs[HEAD + 1 : UPPER_LEG[0]]
    for side in SIDES:
        fingers = [BONE[bone] for bone in mapping.joints if bone.startswith(side) and BONE[bone] > HAND[1]]
        keyed[fingers] = stirs[fingers].sum() > 2
    return SourceMotion(t_pose, upright @ turns, positions @ upright.T, t_pose.present, keyed, hip_height, capture.fps)


def _place(parents: list[int], rotations: Doubles, offsets: Doubles) -> tuple[Doubles, Doubles]:
    rotations, positions = rotations.copy(), offsets.copy()
    for joint, parent in enumerate(parents):
        if parent >= 0:
            above = rotations[..., parent, :, :]
            positions[..., joint, :] = positions[..., parent, :] + turned(above, offsets[..., joint, :])
            rotations[..., joint, :, :] = above @ rotations[..., joint, :, :]
    return rotations, positions


def _reference(
    capture: Capture, declared: Mapping | None, forward: Doubles | None
) -> tuple[Tree, Mapping, Doubles, bool]:
    """A standing pose: its tree, mapping and world rotations, and whether the file gave it."""
    offsets = np.median(capture.offsets, axis=0)
    zero = np.tile(np.eye(3), (len(offsets), 1, 1))
    for local in (zero,) if capture.calibration is None else (capture.calibration, zero):
        rotations, positions = _place(capture.parents, local, offsets)
        tree = Tree.bare(capture.names, capture.parents, positions)
        with suppress(RetargetError):
            if _stands(tree, mapping := map_bones(tree, declared, forward)):
                return tree, mapping, rotations, True
    # Some tools lay every bone along one axis. The average pose then stands roughly, and such tools' joints are a
    # whole number of quarter turns from their parents when it stands exactly.
    average = nearest_rotation(capture.rotations.mean(axis=0))
    local = np.array([squared_up(rotation, 35) for rotation in average])
    local[0] = np.eye(3)
    rotations, positions = _place(capture.parents, local, offsets)
    tree = Tree.bare(capture.names, capture.parents, positions)
    return tree, map_bones(tree, declared), rotations, False


def _stands(tree: Tree, mapping: Mapping) -> bool:
    at = {bone: mapping.axes @ tree.positions[joint] for bone, joint in mapping.joints.items()}
    arms = [at[side + "LowerArm"] - at[side + "UpperArm"] for side in SIDES]
    trunk = at["leftUpperArm"] + at["rightUpperArm"] - at["leftUpperLeg"] - at["rightUpperLeg"]
    legs = [at[side + "UpperLeg"] - at[side + "LowerLeg"] for side in SIDES]
    upright = all(degrees_between(part, Y) < 35 for part in (trunk, *legs))
    return upright and degrees_between(arms[0], arms[1] * (-1, 1, 1)) < 30 and degrees_between(arms[0], Y) > 45


def _hinges(mapping: Mapping, reference: Doubles, rotations: Doubles, positions: Doubles) -> dict[str, Doubles]:
    """The axis about which each elbow and knee bends, as it lies in the reference pose."""
    hinges = {}
    for side in SIDES:
        for parts in (ARM, LEG):
            if side + parts[2] in mapping.joints:
                a, b, c = (mapping.joints[side + part] for part in parts)
                bends = np.cross(unit(positions[:, b] - positions[:, a]), unit(positions[:, c] - positions[:, b]))
                axis = turned(transposed(rotations[:, a]), bends).mean(axis=0)
                if size(axis) > 0.1:
                    hinges[side + parts[0]] = mapping.axes @ reference[a] @ axis
    return hinges


def _world_up(turns: Doubles, hips: Doubles, hip_height: float, axes: Doubles) -> Doubles:
    """The file's y or z, whichever the performer stands along. For one who lies down, go by the skeleton."""
    usual = turns[:, :, 1].mean(axis=0)
    y, z = axes @ Y, axes @ Z
    for up in (y, z):
        if usual @ up > 0.7 and 0.5 < np.median(hips @ up) / hip_height < 1.5:
            return up
    return Y if usual[1] > 0.7 or z[1] > 0.9 else y

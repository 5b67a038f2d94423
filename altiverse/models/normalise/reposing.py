"""Moving a mesh from its own skeleton and rest pose onto the humanoid's bones, in the T-pose."""

from dataclasses import dataclass

import numpy as np

from altiverse.models.gltf.meshes import Indices, Piece, apply, blend
from altiverse.models.normalise.armature import Armature
from altiverse.models.normalise.twist_joints import TwistJoint, find_twists
from skeleton.core.humanoid import (
    BONE,
    BONE_COUNT,
    CHEST,
    HAND,
    HEAD,
    HIPS,
    LOWER_ARM,
    NECK,
    PARENT,
    SPINE,
    UPPER_CHEST,
    Doubles,
)
from skeleton.retarget.matrices import rotation_part, transposed, turned, unit
from skeleton.twist_bones import UPPER_LIMBS

DROPPED = -1


@dataclass(frozen=True, eq=False)
class Flesh:
    """A piece in the T-pose: along the body's axes, in the file's unit."""

    piece: Piece
    positions: Doubles  # (vertices, 3)
    linear: Doubles  # (vertices, 3, 3) what was done to each vertex's surroundings, for normals and morphs
    joints: Indices  # (vertices, 4) the strongest first
    weights: Doubles


class Reposer:
    def __init__(self, armature: Armature, pieces: list[Piece]) -> None:
        self.armature = armature
        self.carriers = np.full(len(armature.scene.nodes), DROPPED)  # the model's joint for each node
        self.swinging: list[int] = []  # the node of each spring joint
        self._bones = list(range(BONE_COUNT))  # the humanoid bone from which each of the model's joints hangs
        self._twisting = find_twists(armature)
        self._assign({node for piece in pieces for node in piece.nodes[piece.slots[piece.weights > 0]].tolist()})
        self.twists: list[TwistJoint] = []  # they follow the spring joints
        self._skinners = self.carriers.copy()  # the joint that takes each node's flesh
        for node, twist in self._twisting.items():
            if twist.bone not in UPPER_LIMBS or twist.share < 1:
                if twist not in self.twists:
                    self.twists.append(twist)
                    self._bones.append(twist.bone)
                self._skinners[node] = BONE_COUNT + len(self.swinging) + self.twists.index(twist)
        pose = armature.t_pose
        turns, rest, posed = pose.turns[self._bones], pose.rest[self._bones], pose.posed[self._bones]
        self._to_posed = np.concatenate([turns, (posed - turned(turns, rest))[..., None]], axis=-1)
        self._to_t = np.concatenate([transposed(turns), (rest - turned(transposed(turns), posed))[..., None]], axis=-1)

    def owners(self, flesh: Flesh) -> Indices:
        """The joint that moves each vertex most. A twist joint counts as its bone."""
        joints = flesh.joints[:, 0]
        return np.where(joints >= BONE_COUNT + len(self.swinging), np.take(self._bones, joints), joints)

    def place(self, node: int, local: Doubles) -> Doubles:
        """Where a point of a node's own space lies in the T-pose."""
        posed = self.armature.mapping.axes @ apply(self.armature.world[node], local)
        return apply(self._to_t[max(self.carriers[node], HIPS)], posed)

    def axes_of(self, node: int, beside: int) -> Doubles:
        """A node's own axes, as columns, once the node `beside` it is in the T-pose."""
        own = rotation_part(self.armature.world[node, :3, :3]) if node >= 0 else np.eye(3)
        return np.asarray(self._to_t[max(self.carriers[beside], HIPS), :, :3] @ self.armature.mapping.axes @ own)

    def repose(self, piece: Piece) -> Flesh | None:
        """None for scenery, and for other characters."""
        joints = self._skinners[piece.nodes][piece.slots]
        weights = np.where(joints == DROPPED, 0, piece.weights)
        if weights.sum() < 0.5 * len(weights):
            return None
        joints = np.maximum(joints, HIPS)
        weights[weights.sum(1) == 0, 0] = 1
        skinning = self.armature.mapping.axes @ piece.matrices(self.armature.world)
        posed = apply(skinning, piece.positions)
        joints, weights = strongest(*self._shared_with_absent_bones(joints, weights, posed, piece.skinned))

        # Undoing the blend brings the file's own pose back exactly. Where opposed bones make the blend nearly flat,
        # its inverse would throw vertices far out, so there we skin forward instead.
        forward, backward = blend(self._to_t, joints, weights), blend(self._to_posed, joints, weights)
        trust = np.clip((np.linalg.det(backward[:, :, :3]) - 0.2) / 0.2, 0, 1)[:, None, None]
        undone = np.linalg.inv(np.where(trust > 0, backward[:, :, :3], np.eye(3)))
        undone = np.concatenate([undone, -undone @ backward[:, :, 3:]], axis=-1)
        matrices = forward + (undone - forward) * trust
        return Flesh(piece, apply(matrices, posed), matrices[:, :, :3] @ skinning[:, :, :3], joints, weights)

    def _assign(self, fleshy: set[int]) -> None:
        armature, scene = self.armature, self.armature.scene
        bones = {node: BONE[bone] for bone, node in armature.bones.items()}
        members = set(armature.nodes)
        by_name = {scene.names[node]: node for node in reversed(armature.nodes)}
        above_flesh = fleshy | {constraint.source for constraint in armature.declared.constraints.values()}
        above_bones = set(bones)
        for node in reversed(scene.order):
            for group in (above_flesh, above_bones):
                if node in group:
                    group.add(scene.parents[node])
        loose = np.zeros(len(scene.nodes), np.bool_)  # joints that hang from no humanoid bone, such as IK handles
        for node in scene.order:
            parent = scene.parents[node]
            inherited = self.carriers[parent] if parent >= 0 else DROPPED
            if node in bones:
                self.carriers[node] = bones[node]
            elif node in self._twisting:
                self.carriers[node] = self._twisting[node].bone
            elif inherited != DROPPED and not (loose[parent] and node in scene.joints):
                self.carriers[node] = inherited
                if node in armature.declared.swings and node in above_flesh and node not in above_bones:
                    self.carriers[node] = len(self._bones)
                    self._bones.append(self._bones[inherited])
                    self.swinging.append(node)
            elif node in members and node in scene.joints:
                loose[node] = True
                self.carriers[node] = self._nearest_bone(armature.tree.centres[armature.nodes.index(node)])
        # Clothes sometimes come with a copy of the skeleton each.
        height = np.ptp(armature.t_pose.rest[:, 1])
        for node in scene.joints - members:
            twin = by_name.get(scene.names[node], node)
            if np.linalg.norm(scene.world[node, :3, 3] - scene.world[twin, :3, 3]) < 0.02 * height:
                self.carriers[node] = self.carriers[twin]
                armature.world[node] = armature.world[twin]
                if twin in self._twisting:
                    self._twisting[node] = self._twisting[twin]

    def _nearest_bone(self, point: Doubles) -> int:
        pose, point = self.armature.t_pose, self.armature.mapping.axes @ point
        starts, ends = pose.posed, pose.posed.copy()
        for bone in range(BONE_COUNT - 1, 0, -1):  # backward, so that the trunk's bones end at the next of the trunk
            ends[PARENT[bone]] = starts[bone]
        ends[HEAD] = starts[HEAD] + (0, 0.12 * np.ptp(pose.rest[:, 1]), 0)
        along = unit(ends - starts)
        reach = np.clip(np.sum((point - starts) * along, axis=1), 0, np.linalg.norm(ends - starts, axis=1))
        gaps = np.linalg.norm(starts + along * reach[:, None] - point, axis=1)
        return int(np.argmin(np.where(pose.present, gaps, np.inf)))

    def _shared_with_absent_bones(
        self, joints: Indices, weights: Doubles, posed: Doubles, skinned: bool
    ) -> tuple[Indices, Doubles]:
        """Give the upper part of a short spine's flesh to the bones that it lacks, which carry the arms and head.

        Likewise a forearm's palm goes to the absent wrist, which carries the fingers.
        """
        pose = self.armature.t_pose
        for bone in (SPINE, CHEST, UPPER_CHEST):
            if not pose.present[bone] and not self.armature.declared.exported:
                below, above = pose.posed[[bone - 1, min(bone + 1, NECK)], 1]
                height = posed[:, 1:2] if skinned else posed[:, 1].max()
                share = np.clip((height - below) / max(0.7 * (above - below), 1e-12), 0, 1)
                joints, weights = _handed_on(joints, weights, bone - 1, bone, share)
        for hand, forearm in zip(HAND, LOWER_ARM, strict=True):
            if (
                not pose.present[hand]
                and pose.present[np.equal(PARENT, hand)].any()
                and not self.armature.declared.exported
            ):
                arm = pose.posed[hand] - pose.posed[forearm]
                share = np.clip(((posed - pose.posed[forearm]) @ arm / (arm @ arm) - 0.9) / 0.2, 0, 1)[:, None]
                joints, weights = _handed_on(joints, weights, forearm, hand, share)
        return joints, weights


def _handed_on(joints: Indices, weights: Doubles, giver: int, taker: int, share: Doubles) -> tuple[Indices, Doubles]:
    taken = np.where(joints == giver, weights * share, 0)
    return np.hstack([joints, np.full((len(joints), 1), taker)]), np.hstack(
        [weights - taken, taken.sum(1, keepdims=True)]
    )


def strongest(joints: Indices, weights: Doubles) -> tuple[Indices, Doubles]:
    """Four influences a vertex, after adding up those that fell on one joint."""
    padding = ((0, 0), (0, max(4 - joints.shape[1], 0)))
    joints, weights = np.pad(joints, padding), np.pad(weights, padding)
    for later in range(1, joints.shape[1]):
        for earlier in range(later):
            same = joints[:, earlier] == joints[:, later]
            weights[same, earlier] += weights[same, later]
            weights[same, later] = 0
    order = np.argsort(-weights, axis=1, kind="stable")[:, :4]
    joints, weights = np.take_along_axis(joints, order, 1), np.take_along_axis(weights, order, 1)
    return np.where(weights > 0, joints, 0), weights / weights.sum(1, keepdims=True)

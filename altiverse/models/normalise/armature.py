"""Finding the humanoid among a glTF's nodes. Models and clips share this, so a file's clips suit its own mesh."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from altiverse.errors import AltiverseError
from altiverse.models.files import MAX_JOINTS
from altiverse.models.gltf.meshes import Piece, apply
from altiverse.models.gltf.scene import Scene, too_many_joints
from altiverse.models.gltf.vrm import Declared, read_declared
from altiverse.models.normalise.stiff_limbs import with_limb_joints
from altiverse.models.sidecar import Sidecar, read_sidecar
from skeleton.core.humanoid import BONES, SIDES, Doubles
from skeleton.retarget.bone_mapping import Mapping, map_bones
from skeleton.retarget.joint_tree import Tree
from skeleton.retarget.matrices import RetargetError, Y, nearest_rotation, squared_up, unit
from skeleton.retarget.tpose import TPose, already_t_posed, find_t_pose

_MOST_IN_A_STIFF_FIGURE = 64  # joints


@dataclass(frozen=True, eq=False)
class Armature:
    scene: Scene
    declared: Declared
    sidecar: Sidecar
    world: Doubles  # (nodes, 4, 4) in the pose that the T-pose was found from
    nodes: list[int]  # the file's node for each joint of the tree
    tree: Tree
    mapping: Mapping
    t_pose: TPose

    @property
    def bones(self) -> dict[str, int]:
        """The file's node for each mapped bone."""
        return {bone: self.nodes[joint] for bone, joint in self.mapping.joints.items()}


def find_armature(scene: Scene, pieces: list[Piece]) -> Armature:
    declared = read_declared(scene)
    meshes = [name for name, node in zip(scene.names, scene.nodes, strict=True) if node.mesh >= 0]
    sidecar = Sidecar() if scene.document.alone else read_sidecar(scene.document.path, scene.names, meshes)
    skin = _main_skin(scene, pieces)
    body = scene.order if skin is None else _skeleton_nodes(scene, skin, declared)
    if (
        not declared.bones
        and "leftLowerLeg" not in sidecar.overrides.bones
        and 0 < len(body) <= _MOST_IN_A_STIFF_FIGURE
    ):
        scene = with_limb_joints(scene, _tree(scene, scene.world, body, pieces), body)
    # A skin may be only the cape of a figure made of rigid parts.
    choices = [_skeleton_nodes(scene, skin, declared)] if skin is not None else []
    failure = None
    for nodes in [*choices, scene.order]:
        try:
            joints = len(scene.joints.intersection(nodes)) or len(nodes)
            if joints > MAX_JOINTS or len(nodes) > 2 * MAX_JOINTS:
                raise failure or too_many_joints(joints if joints > MAX_JOINTS else len(nodes))
            posed = _armature(scene, declared, sidecar, scene.world, nodes, pieces)
            if skin is None or declared.bones or (bind := _bind_pose(scene, skin)) is None:
                return posed
            return _plainer(posed, bind, pieces)
        except RetargetError as error:
            failure = failure or error
    reason = str(failure) if scene.joints or declared.bones else "it has no skeleton"
    advice = "rig it first, with Mixamo or Blender's Rigify"
    if scene.joints:
        advice = f"if it is one, name its bones in {scene.document.path.stem}.yaml, as in `bones: {{hips: Pelvis}}`"
    raise AltiverseError(f"it is not a humanoid: {reason}. Altiverse animates two-legged characters; {advice}")


def _main_skin(scene: Scene, pieces: list[Piece]) -> int | None:
    skins = scene.document.root.skins
    vertices = [0] * len(skins)
    for piece in pieces:
        if piece.skinned:
            vertices[scene.nodes[piece.node].skin] += len(piece.used)
    return max(range(len(skins)), key=lambda skin: (len(skins[skin].joints) >= 11, vertices[skin]), default=None)


def _skeleton_nodes(scene: Scene, skin: int, declared: Declared) -> list[int]:
    """The main skin's skeleton with all above and below it, without meshes or other characters."""
    above = {*(declared.bones.values() or scene.document.root.skins[skin].joints)}
    for node in reversed(scene.order):
        if node in above and scene.parents[node] >= 0:
            above.add(scene.parents[node])
    below = scene.below(sorted(above & scene.joints))
    members = above | {node for node in below if node in scene.joints or scene.nodes[node].mesh < 0}
    return [node for node in scene.order if node in members]


def _bind_pose(scene: Scene, skin: int) -> Doubles | None:
    """World matrices for the pose that the mesh was modelled in, if the nodes have been posed otherwise."""
    joints, binds = scene.document.root.skins[skin].joints, scene.inverse_binds(skin)
    skinning = scene.world[joints] @ binds
    linear = skinning[:, :3, :3]
    scale = float(np.cbrt(np.median(np.abs(np.linalg.det(linear)))))
    if np.abs(linear - linear[0]).max() <= 0.02 * scale or (np.abs(np.linalg.det(binds)) < 1e-24).any():
        return None
    # The bind pose is turned to stand as the trunk does: as the lowest joint that carries most of the others.
    below = np.isin(np.arange(len(scene.nodes) + 1), joints).astype(np.int64)
    for node in reversed(scene.order):
        below[scene.parents[node]] += below[node]
    counts = below[joints]
    trunk = np.argmin(np.where(counts >= 0.7 * counts.max(), counts, len(below)))
    frame = np.eye(4)
    frame[:3, :3] = squared_up(nearest_rotation(linear[trunk]), 45) * scale
    return scene.placed(dict(zip(joints, frame @ np.linalg.inv(binds), strict=True)))


def _plainer(posed: Armature, bind: Doubles, pieces: list[Piece]) -> Armature:
    """Some files are saved in mid-action: their bind pose is the one that stands straight."""
    try:
        bound = _armature(posed.scene, posed.declared, posed.sidecar, bind, posed.nodes, pieces)
    except RetargetError:
        return posed
    return bound if _crookedness(bound) < _crookedness(posed) - 0.02 else posed


def at_its_straightest(armature: Armature, frames: Doubles) -> Armature:
    """A skeleton with no mesh may be saved in any pose. It takes the plainest of these, (frames, its nodes, 4, 4)."""
    scene, joints = armature.scene, armature.mapping.joints
    at = {bone: frames[:, joint, :3, 3] - frames[:, joints["hips"], :3, 3] for bone, joint in joints.items()}
    left = unit((at["leftUpperLeg"] - at["rightUpperLeg"]) * (1, 0, 1))
    faults = np.zeros(len(frames))
    trunk = unit(at["leftUpperArm"] + at["rightUpperArm"] - at["leftUpperLeg"] - at["rightUpperLeg"])
    faults += 3 * np.linalg.norm(trunk - Y, axis=1)
    faults += np.linalg.norm(unit(at["leftUpperArm"] - at["rightUpperArm"]) - left, axis=1)
    for side in SIDES:
        faults += np.linalg.norm(unit(at[side + "LowerLeg"] - at[side + "UpperLeg"]) + Y, axis=1)
    world = scene.world.copy()
    world[armature.nodes] = frames[np.argmin(faults)]
    with suppress(RetargetError):
        other = _armature(scene, armature.declared, armature.sidecar, world, armature.nodes, [])
        if (
            other.mapping.axes[1, 1] > 0.99 > armature.mapping.axes[1, 1]
            or _crookedness(other) < _crookedness(armature) - 0.1
        ):
            return other
    return armature


def _crookedness(armature: Armature) -> float:
    joints = armature.t_pose.posed - armature.t_pose.posed[0]
    at = dict(zip(BONES, joints / max(np.ptp(armature.t_pose.rest[:, 1]), 1e-12), strict=True))
    parts = ("UpperArm", "LowerArm", "Hand", "LowerLeg", "Foot")
    lopsided = sum(np.linalg.norm(at["left" + part] - at["right" + part] * (-1, 1, 1)) for part in parts)
    return float(lopsided + abs(at["head"][2]) + abs(at["leftLowerLeg"][2]) + abs(at["leftFoot"][2]))


def _armature(
    scene: Scene, declared: Declared, sidecar: Sidecar, world: Doubles, nodes: list[int], pieces: list[Piece]
) -> Armature:
    tree = _tree(scene, world, nodes, pieces)
    given = overridden(tree.names, sidecar)
    joint_of = {node: joint for joint, node in enumerate(nodes)}
    for bone, node in declared.bones.items():
        given.put(bone, joint_of[node], declared.format)
    forward = sidecar.overrides.forward
    if declared.exported and len(given.joints) == len(BONES) and forward is None:
        positions = tree.positions[[given.joints[bone] for bone in BONES]]
        t_pose = already_t_posed(positions, np.array([bone not in declared.absent for bone in BONES]))
        return Armature(scene, declared, sidecar, world, nodes, tree, given, t_pose)
    mapping = map_bones(tree, given, forward, complete=bool(declared.bones))
    return Armature(scene, declared, sidecar, world, nodes, tree, mapping, find_t_pose(tree, mapping))


def overridden(names: list[str], sidecar: Sidecar) -> Mapping:
    """The bones that a sidecar names. One that it sets to null has a `how` but no joint."""
    given = Mapping()
    for bone, name in sidecar.overrides.bones.items():
        if name is None:
            given.how[bone] = "yaml"
        elif name in names:
            given.put(bone, names.index(name), "yaml")
        else:
            raise RetargetError(f'"{name}" is not part of its skeleton')
    return given


def _tree(scene: Scene, world: Doubles, nodes: list[int], pieces: list[Piece]) -> Tree:
    nearest = np.full(len(scene.nodes) + 1, -1)  # each node's joint, or its nearest ancestor's; the last is no node's
    nearest[nodes] = range(len(nodes))
    for node in scene.order:
        if nearest[node] < 0:
            nearest[node] = nearest[scene.parents[node]]
    flesh, moments = np.zeros(len(nodes) + 1), np.zeros((len(nodes) + 1, 3))
    for piece in pieces:
        if piece.skinned or not scene.joints or piece.node in nodes or scene.parents[piece.node] in scene.joints:
            joints, points = nearest[piece.nodes][piece.slots], apply(piece.matrices(world), piece.positions)
            joints = np.where(joints < 0, len(nodes), joints).ravel()
            flesh += np.bincount(joints, piece.weights.ravel(), len(flesh))
            for axis in range(3):
                moments[:, axis] += np.bincount(joints, (piece.weights * points[:, axis, None]).ravel(), len(flesh))
    positions = world[nodes, :3, 3]
    centres = np.where(flesh[:-1, None] > 0, moments[:-1] / np.maximum(flesh[:-1, None], 1e-30), positions)
    parents = [int(nearest[scene.parents[node]]) for node in nodes]
    return Tree([scene.names[node] for node in nodes], parents, positions, flesh[:-1], centres)

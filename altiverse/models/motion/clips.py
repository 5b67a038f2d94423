"""Clips from BVH files and glTF documents."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from altiverse.errors import AltiverseError
from altiverse.models.gltf.document import Document, pick
from altiverse.models.gltf.draco import can_decode_draco
from altiverse.models.gltf.meshes import Piece, apply, read_pieces
from altiverse.models.gltf.scene import Scene
from altiverse.models.motion.animations import SampledAnimation, clip_names
from altiverse.models.motion.bvh import read_bvh
from altiverse.models.normalise.armature import Armature, at_its_straightest, find_armature, overridden
from altiverse.models.normalise.surfaces import target_names
from altiverse.models.sidecar import read_sidecar
from face.mixing.eyes import SIDEWAYS_RANGE, VERTICAL_RANGE
from face.morphs.mapping import morphs_by_muscle
from face.muscles import MUSCLE_COUNT, MUSCLES, muscle_vector
from skeleton.core.clip import Clip
from skeleton.core.humanoid import BONE, BONES, FOOT, HIPS, LOWER_LEG, TOES, UPPER_LEG, Doubles, Floats
from skeleton.retarget import AuthoredChoices, SourceMotion, retarget
from skeleton.retarget.capture import capture_motion
from skeleton.retarget.matrices import rotation_part, to_matrices, transposed, unit

# The muscles behind VRM's standard expressions, and behind morphs named as muscles are.
_PRESETS: dict[str, dict[str, float]] = {
    "happy": {"mouthSmile": 0.95, "cheekSquint": 0.5, "eyeSquint": 0.3},
    "relaxed": {"mouthSmile": 0.4, "eyeSquint": 0.2},
    "sad": {"browInnerUp": 0.9, "mouthFrown": 0.7},
    "angry": {"browDown": 0.85, "noseSneer": 0.3, "mouthPress": 0.4},
    "surprised": {"browInnerUp": 0.6, "browOuterUp": 0.8, "eyeWide": 0.9, "jawOpen": 0.3},
    "aa": {"jawOpen": 0.7},
    "ih": {"jawOpen": 0.2, "mouthStretch": 0.4},
    "ou": {"jawOpen": 0.1, "mouthPucker": 0.9},
    "ee": {"jawOpen": 0.3, "mouthStretch": 0.6},
    "oh": {"jawOpen": 0.45, "mouthFunnel": 0.7},
    "blink": {"eyeBlink": 1},
    "blinkLeft": {"eyeBlinkLeft": 1},
    "blinkRight": {"eyeBlinkRight": 1},
    "lookUp": {"eyeLookUp": 1},
    "lookDown": {"eyeLookDown": 1},
    "lookLeft": {"eyeLookOutLeft": 1, "eyeLookInRight": 1},
    "lookRight": {"eyeLookInLeft": 1, "eyeLookOutRight": 1},
    **{muscle: {muscle: 1} for muscle in MUSCLES},
}
_FACES = {name.lower(): muscle_vector(muscles) for name, muscles in _PRESETS.items()}


def bvh_clip(path: Path, data: bytes) -> Clip:
    capture = read_bvh(data)
    sidecar = read_sidecar(path, capture.names, [])
    motion = capture_motion(capture, overridden(capture.names, sidecar), sidecar.overrides.forward)
    return retarget(path.stem, motion)


def gltf_clips(document: Document) -> dict[str, Clip]:
    if not document.root.animations:
        raise AltiverseError("it has no animations")
    scene = Scene(document)
    pieces = [] if document.draco and not can_decode_draco() else read_pieces(scene)
    armature = find_armature(scene, pieces)
    takes = [SampledAnimation(armature.scene, animation) for animation in document.root.animations]
    if document.format != "glTF" and not pieces:
        armature = at_its_straightest(armature, takes[0].world(armature.nodes, most=200))
    floor = _floor(armature, pieces)
    return {name: _clip(name, take, armature, floor) for name, take in zip(clip_names(document), takes, strict=True)}


def _floor(armature: Armature, pieces: list[Piece]) -> float:
    """How high the soles are in the pose that the T-pose was found from."""
    posed, up = armature.t_pose.posed, armature.mapping.axes[1]
    ankles = posed[list(FOOT), 1].min()
    leg = posed[HIPS, 1] - ankles
    if armature.declared.exported:
        return 0.0
    soles = [
        (apply(piece.matrices(armature.world), piece.positions) @ up).min()
        for piece in pieces
        if piece.skinned and not set(piece.nodes.tolist()).isdisjoint(armature.nodes)
    ]
    for floor in (min(soles, default=np.inf), 0.0):
        if ankles - 0.6 * leg <= floor <= ankles:
            return float(floor)
    return float(min(posed[list(TOES), 1].min(), ankles - 0.08 * leg))


def _root_bone(take: SampledAnimation, armature: Armature) -> int:
    """What carries the hips over the floor. Not one that rides with them, as a Biped's does: its sway is the pose's."""
    scene, bones = armature.scene, armature.bones
    node = scene.parents[bones["hips"]]
    while node >= 0 and take.moves(node) and not armature.declared.exported:
        above, hips, knee = take.world([node, bones["hips"], bones["leftLowerLeg"]], most=20)[..., :3, 3].swapaxes(0, 1)
        if (np.linalg.norm(above - hips, axis=1) > 0.5 * np.linalg.norm(knee - hips, axis=1)).any():
            break
        node = scene.parents[node]
    return node


def _clip(name: str, take: SampledAnimation, armature: Armature, floor: float) -> Clip:
    scene, axes, t_pose, bones = armature.scene, armature.mapping.axes, armature.t_pose, armature.bones
    carrier = _root_bone(take, armature)
    nodes = [*(bones.get(bone, bones["hips"]) for bone in BONES), carrier if carrier >= 0 else bones["hips"]]
    world = take.world(nodes)
    reference = np.concatenate([armature.world[nodes[:-1]], scene.world[nodes[-1:]]])
    turns = axes @ rotation_part(world[..., :3, :3]) @ transposed(rotation_part(reference[:, :3, :3])) @ axes.T
    positions = _at_rest_size(world[..., :3, 3], reference[:, :3, 3], take, armature) @ axes.T

    mapped, keyed = np.array([bone in bones for bone in BONES]), np.zeros(len(BONES), np.bool_)
    others = set(bones.values())
    for bone, node in bones.items():
        while node >= 0 and not keyed[BONE[bone]]:  # a bone also moves with the unmapped joints just above it
            keyed[BONE[bone]] = take.moves(node)
            node = -1 if scene.parents[node] in others else scene.parents[node]
    hip_height = t_pose.rest[HIPS, 1] - t_pose.rest[FOOT[0], 1] + t_pose.posed[list(FOOT), 1].min() - floor
    if not hip_height > 1e-9:
        raise AltiverseError("its hips are not above its feet; see whether its bones are named rightly")
    motion = SourceMotion(t_pose, turns[:, :-1], positions[:, :-1], mapped, keyed, hip_height, take.fps)

    staged = AuthoredChoices(floor if armature.world is scene.world else 0.0, np.zeros((len(world), 3)), 0.0)
    if carrier >= 0:
        root = positions[:, -1] - axes @ reference[-1, :3, 3]
        heading = float(np.arctan2(turns[0, -1, 0, 2], turns[0, -1, 2, 2]))
        staged = AuthoredChoices(staged.floor, root, heading, exact=armature.declared.exported)
    return replace(retarget(name, motion, staged), muscles=_muscles(take, armature))


def _at_rest_size(positions: Doubles, rest: Doubles, take: SampledAnimation, armature: Armature) -> Doubles:
    """Some exporters key an armature's scale in other units than it rests in, so the clip is of a giant or a speck."""
    scene, node, scaled = armature.scene, armature.bones["hips"], None
    while node >= 0:
        node, scaled = scene.parents[node], node if (node, "scale") in take.tracks else scaled
    thighs = np.linalg.norm(positions[:, list(LOWER_LEG)] - positions[:, list(UPPER_LEG)], axis=-1)
    ratio = np.median(thighs) / np.linalg.norm(rest[list(LOWER_LEG)] - rest[list(UPPER_LEG)], axis=-1).mean()
    if scaled is None or not ratio > 1e-9 or 0.8 < ratio < 1.25:
        return positions
    # The hips' own place is not touched by their scale, so it stays in whatever units their parent has.
    centre = take.world([scaled])[:, :, :3, 3]
    resized = centre + (positions - centre) / ratio
    if scaled == armature.bones["hips"]:
        resized[:, -1] = positions[:, -1]
    return np.asarray(resized)


def _muscles(take: SampledAnimation, armature: Armature) -> Floats | None:
    scene, declared = armature.scene, armature.declared
    weights = {}
    if declared.format == "VRMA":
        for name, expression in declared.expressions.items():
            if (track := take.sampled(expression.node, "translation")) is not None:
                weights[name.lower()] = track[:, 0]
        if (turns := take.sampled(declared.gaze, "rotation")) is not None:
            x, y, z = to_matrices(unit(turns))[:, :, 2].T
            left = np.degrees(np.arctan2(x, z)) / SIDEWAYS_RANGE
            up = np.degrees(np.arctan2(y, np.hypot(x, z))) / VERTICAL_RANGE
            weights |= {"lookleft": left, "lookright": -left, "lookup": up, "lookdown": -up}
    for node, path in take.tracks:
        joints = scene.document.root.skins[scene.nodes[node].skin].joints if scene.is_skinned(node) else [node]
        if path == "weights" and (not declared.exported or joints[0] in armature.nodes):
            names = target_names(scene.document, pick(scene.document.root.meshes, scene.nodes[node].mesh, "mesh"))
            columns = take.tracks[node, path].at(take.times).T
            weights |= {name.rpartition(".")[2].lower(): column for name, column in zip(names, columns, strict=False)}
            for muscle, numbers in morphs_by_muscle(names[: len(columns)]).items():
                weights[muscle.lower()] = columns[numbers].max(axis=0)
    muscles = np.zeros((len(take.times), MUSCLE_COUNT))
    for name in weights.keys() & _FACES.keys():
        muscles += np.clip(weights[name], 0, 1)[:, None] * _FACES[name]
    return np.minimum(muscles, 1).astype(np.float32) if muscles.any() else None

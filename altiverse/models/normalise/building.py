"""From a glTF to a Model: find the humanoid, re-pose its mesh, then stand it on the floor at a human size."""

import re
from collections import Counter

import numpy as np

from altiverse.errors import AltiverseError
from altiverse.models.credit import read_credit
from altiverse.models.files import MAX_JOINTS
from altiverse.models.gltf.document import Document
from altiverse.models.gltf.meshes import read_pieces
from altiverse.models.gltf.scene import Scene, too_many_joints
from altiverse.models.model import Appearance, Model
from altiverse.models.motion.animations import clip_names
from altiverse.models.normalise.armature import Armature, find_armature
from altiverse.models.normalise.face_bones import BoneFace
from altiverse.models.normalise.reposing import Flesh, Reposer
from altiverse.models.normalise.sculpting import sculpted
from altiverse.models.normalise.springs import find_springs
from altiverse.models.normalise.surfaces import Surfaces, merged
from altiverse.models.report import FoundBone, Report
from face.morphs.mapping import map_face
from skeleton.core.humanoid import (
    BONE_COUNT,
    BONES,
    FOOT,
    HAND,
    HEAD,
    HIPS,
    LEFT_EYE,
    LOWER_LEG,
    TOES,
    UPPER_ARM,
    UPPER_LEG,
    Doubles,
    Ints,
)
from skeleton.core.rig import Rig
from skeleton.retarget.matrices import X, degrees_between
from skeleton.retarget.tpose import fit_to_flesh
from skeleton.twist_bones import Twists

HUMAN_HEIGHTS = (1.0, 2.2)
USUAL_HEIGHT = 1.7
_UNITS = (1.0, 0.01, 0.001)


class MotionOnlyError(AltiverseError):
    """A file that was asked for a model holds only clips."""


def build_model(document: Document) -> tuple[Model, Report]:
    scene = Scene(document)
    pieces = read_pieces(scene)
    if not pieces and document.root.animations:
        raise MotionOnlyError("it has no mesh; it is motion, for load_clips")
    if not pieces:
        raise AltiverseError("it has no mesh")
    armature = find_armature(scene, pieces)
    reposer = Reposer(armature, pieces)
    if (joint_count := BONE_COUNT + len(reposer.swinging) + len(reposer.twists)) > MAX_JOINTS:
        raise too_many_joints(joint_count)
    attached = [flesh for piece in pieces if (flesh := reposer.repose(piece))]
    hidden = _hidden(armature, attached)
    drawn = [flesh for flesh in attached if scene.names[flesh.piece.node] not in hidden]
    if not drawn:
        raise AltiverseError("none of its meshes is both tied to its skeleton and shown; skin them to it")
    if strays := sorted({scene.names[p.node] for p in pieces} - {scene.names[f.piece.node] for f in attached}):
        document.notes.append(f"left out, since its skeleton does not move them: {', '.join(strays[:12])}")

    body = [flesh for flesh in drawn if not _is_held(armature, flesh)] or drawn
    points = np.concatenate([flesh.positions for flesh in body])
    owners = np.concatenate([reposer.owners(flesh) for flesh in body]).astype(np.int32)
    origin, height = _extent(armature, points, owners)
    scale = _scale(armature, height)
    present = armature.t_pose.present
    points, rest = (points - origin) * scale, (armature.t_pose.rest - origin) * scale
    if not armature.declared.exported:
        rest = fit_to_flesh(rest, present, points, owners)
    if rest[HIPS, 1] < 0.05 * height * scale or max(np.abs(f.positions - origin).max() for f in drawn) > 1000 * height:
        raise AltiverseError("its mesh and its skeleton do not lie together; apply all transforms and export it again")
    if np.abs(rest).max() > 100 * height * scale:
        raise AltiverseError("some of its bones lie far outside its body; apply all transforms and export it again")

    surfaces = Surfaces(document, armature.declared)
    separate = [surfaces.primitive(flesh, origin, scale) for flesh in drawn]
    presets = armature.declared.presets(surfaces.morphs, surfaces.material_morphs)
    adds_morphs = armature.sidecar.overrides.sculpt and not armature.declared.exported
    if adds_morphs and (face := BoneFace(reposer, drawn, separate, rest)).parts:
        face.add_morphs(surfaces.morph_names, map_face(list(surfaces.morph_names), presets).shown_by)
    primitives = merged(separate)
    eyes_turn = bool(present[LEFT_EYE]) and any((primitive.joints == LEFT_EYE).any() for primitive in primitives)
    eye_maps = armature.declared.eye_maps if eyes_turn else ()
    document.digest.update(repr(armature.sidecar.overrides).encode())
    model = Model(
        document.path.stem,
        document.digest.hexdigest()[:16],
        Rig.measure(rest.astype(np.float32), present, points.astype(np.float32), owners),
        primitives,
        tuple(surfaces.morph_names),
        presets,
        find_springs(reposer, origin, scale),
        max((output for _, output in eye_maps), default=0.0),
        Appearance(shapes=tuple(surfaces.shapes.items())),
        twists=Twists.along(reposer.twists) if reposer.twists else None,
        eye_maps=eye_maps,
        credit=read_credit(document.root),
    )
    if adds_morphs:
        model = sculpted(model)
    return model, _report(armature, height, scale, sorted(hidden))


def _is_held(armature: Armature, flesh: Flesh) -> bool:
    """A rigid mesh in the hand of a skinned character: a sword or a shield."""
    return bool(armature.scene.joints) and not flesh.piece.skinned and flesh.joints[0, 0] in HAND


def _hidden(armature: Armature, attached: list[Flesh]) -> set[str]:
    """Several things in one socket of a hand are a choice of equipment, not meant to be seen at once.

    Nor are coarser levels of detail, nor what the file marks as invisible, unless that is everything.
    """
    scene, overrides = armature.scene, armature.sidecar.overrides
    held = {flesh.piece.node for flesh in attached if _is_held(armature, flesh)}
    sockets = Counter(scene.parents[node] for node in held if scene.parents[node] not in armature.bones.values())
    spare = {
        scene.names[node] for node in held if sockets[scene.parents[node]] > 1 and scene.parents[node] in scene.joints
    }
    meshes = {flesh.piece.node for flesh in attached}
    names = {scene.names[node] for node in meshes}
    spare |= {
        name for name in names if (finest := re.sub(r"(?i)(?<=_lod)[1-9]$", "0", name)) != name and finest in names
    }
    invisible = {
        node for node in meshes if scene.nodes[node].extensions.get("KHR_node_visibility") == {"visible": False}
    }
    spare |= names - {scene.names[node] for node in meshes - invisible or meshes}
    return (spare - set(overrides.show)) | set(overrides.hide)


def _extent(armature: Armature, points: Doubles, owners: Ints) -> tuple[Doubles, float]:
    """The point on the floor below the hips, and the height from there to the top of the head."""
    rest = armature.t_pose.rest
    lowest = rest[[*FOOT, *TOES], 1].min()
    span = rest[HEAD, 1] - lowest
    soles = points[np.isin(owners, [*UPPER_LEG, *LOWER_LEG, *FOOT, *TOES]), 1]
    ankles = rest[list(FOOT), 1].min()
    shod = len(soles) > 0 and soles.min() < ankles + 0.03 * span
    floor = min(soles.min(), ankles) if shod else lowest - 0.015 * span
    if armature.declared.exported:
        floor = 0.0
    crown = points[(owners == HEAD) & (points[:, 1] > rest[HEAD, 1]), 1]
    top = crown.max() if len(crown) and shod else rest[HEAD, 1] + 0.13 * span
    if span <= 0 or top - floor < 1e-9:
        raise AltiverseError("its head is not above its feet; see whether its bones are named rightly")
    return np.array([rest[HIPS, 0], floor, rest[HIPS, 2]]), float(top - floor)


def _scale(armature: Armature, height: float) -> float:
    if armature.sidecar.overrides.height is not None:
        return armature.sidecar.overrides.height / height
    if armature.declared.bones and 0.1 <= height <= (20 if armature.declared.exported else 4):
        return 1.0  # a VRM is in metres, and may be a mouse or a giant on purpose
    low, high = HUMAN_HEIGHTS
    return next((metres for metres in _UNITS if low <= height * metres <= high), USUAL_HEIGHT / height)


def _report(armature: Armature, height: float, scale: float, hidden: list[str]) -> Report:
    mapping, pose, document = armature.mapping, armature.t_pose, armature.scene.document

    def axis(direction: Doubles) -> str:
        nearest = int(np.argmax(np.abs(direction)))
        return "+-"[bool(direction[nearest] < 0)] + "xyz"[nearest]

    notes = list(document.notes)
    if mapping.swapped:
        notes.append("its left and right bones are named for the opposite sides, so they were exchanged")
    if armature.world is not armature.scene.world:
        notes.append("it was saved in mid-action, so its bind pose was used")
    bones = [bone for bone, present in zip(BONES, pose.present, strict=True) if present]
    return Report(
        armature.declared.format if document.format == "glTF" else document.format,
        {bone: FoundBone(armature.tree.names[mapping.joints[bone]], mapping.how[bone]) for bone in bones},
        [bone for bone in BONES if bone not in bones],
        round(height * scale, 3),
        float(f"{height:.4g}"),
        axis(mapping.axes[1]),
        axis(mapping.axes[2]),
        round(degrees_between(pose.turns[UPPER_ARM[0]] @ X, X), 1),
        clip_names(document),
        hidden,
        str(armature.sidecar.path) if armature.sidecar.path else None,
        notes,
    )

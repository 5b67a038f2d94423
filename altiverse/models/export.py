"""Avatars and their performances as a GLB, for other engines and for reading back."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from altiverse import checks
from altiverse.errors import AltiverseError
from altiverse.models.gltf.colours import to_linear
from altiverse.models.gltf.glb_writer import INDICES, VERTICES, GlbWriter, Json
from altiverse.models.gltf.vrm_schema import EXTENDED_COLLIDER
from altiverse.models.material_export import MaterialWriter
from altiverse.models.model import Appearance, Model, Primitive, Springs
from altiverse.models.normalise.reposing import strongest
from skeleton.constraints import AIM, KINDS
from skeleton.core.humanoid import BONE_COUNT, BONES, HIPS, LANES, SHIFT, Doubles, Ints, rest_pose
from skeleton.retarget.matrices import Y, continuous, to_quaternions, transposed, unit
from skeleton.spring_bones import INSIDE, PLANE, WORLD
from skeleton.twist_bones import twist_turn

_EYE_MAPS = ("HorizontalInner", "HorizontalOuter", "VerticalDown", "VerticalUp")


@dataclass(frozen=True, eq=False)
class Performer:
    """One avatar. Without `poses` it stands still in the T-pose."""

    model: Model
    appearance: Appearance | None = None  # by default the model's own
    poses: ArrayLike | None = None  # (frames, 4, LANES)
    positions: ArrayLike | None = None  # (frames, 3) in Ursina's space, as `avatar.position`
    headings: ArrayLike | None = None  # (frames,) in degrees, as `avatar.heading`
    morphs: ArrayLike | None = None  # (frames, len(model.morph_names)), the appearance's shapes included
    name: str | None = None


@dataclass(frozen=True, eq=False)
class Prop:
    """Something rigid, in Ursina's space."""

    name: str
    positions: Doubles  # (vertices, 3)
    normals: Doubles
    colours: Doubles  # (vertices, 3) sRGB
    triangles: Ints
    frames: Doubles  # (frames, 4, 4) rows of x, y and z axes, then the origin


def write_glb(
    path: str | os.PathLike[str],
    model: Model,
    appearance: Appearance | None = None,
    poses: ArrayLike | None = None,
    positions: ArrayLike | None = None,
    headings: ArrayLike | None = None,
    morphs: ArrayLike | None = None,
    fps: float = 30,
    name: str = "performance",
    *,
    have_rights: bool = False,
) -> None:
    """One avatar, with one animation called `name`. See `Performer` for the arrays."""
    write_performers(
        path, [Performer(model, appearance, poses, positions, headings, morphs)], fps, name, have_rights=have_rights
    )


def write_performers(
    path: str | os.PathLike[str],
    performers: Sequence[Performer],
    fps: float = 30,
    name: str = "performance",
    props: Sequence[Prop] = (),
    *,
    have_rights: bool = False,
) -> None:
    """Several avatars in one scene and one animation. Reading the file back gives the first.

    A model whose terms forbid a changed copy is refused, unless you `have_rights` of your own.
    """
    path, performers = checks.path("the file", path), checks.several("performers", performers, Performer)
    fps, name = checks.number("fps", fps), checks.text("an animation's name", name, 1000)
    if not performers:
        raise AltiverseError("there is no avatar to export")
    if not 0 < fps <= 1000:
        raise AltiverseError(f"the frame rate must be above 0 and at most 1000, not {fps}")
    for performer in () if checks.flag("have_rights", have_rights) else performers:
        refuse_forbidden(checks.instance("model", performer.model, Model))
    export = _Export(fps)
    for performer in performers:
        export.add(performer)
    for prop in props:
        export.add_prop(prop)
    try:
        Path(path).write_bytes(export.finish(name))
    except (OSError, ValueError) as error:
        raise AltiverseError(f"{path}: it cannot be written: {getattr(error, 'strerror', error)}") from None


def refuse_forbidden(model: Model) -> None:
    if model.credit.forbids:
        maker = f" by {', '.join(model.credit.authors)}" if model.credit.authors else ""
        raise AltiverseError(
            f"the terms of {model.name + maker!r:.200} forbid {' and '.join(model.credit.forbids)}, and an export is a "
            "changed copy. If it is yours or you have permission, say so: --have-rights, or have_rights=True"
        )


class _Export:
    def __init__(self, fps: float) -> None:
        self.glb, self.fps = GlbWriter(), fps
        self.roots: list[int] = []
        self.avatars: list[Json] = []
        self.credits: dict[str, None] = {}
        self.samplers: list[Json] = []
        self.channels: list[Json] = []
        self._materials = MaterialWriter(self.glb)
        self._clocks: dict[int, int] = {}
        self._plain: int | None = None  # the props' material

    def finish(self, name: str) -> bytes:
        self.glb.add("scenes", {"nodes": self.roots})
        if self.channels:
            self.glb.add("animations", {"name": name, "samplers": self.samplers, "channels": self.channels})
        if self.credits:
            self.glb.root["asset"]["copyright"] = "\n".join(self.credits)
        self.glb.root |= {"scene": 0, "extras": {"altiverse": self.avatars}}
        return self.glb.to_bytes()

    def add(self, performer: Performer) -> None:
        model = checks.instance("model", performer.model, Model)
        look = model.appearance if performer.appearance is None else performer.appearance
        checks.instance("appearance", look, Appearance)
        name = performer.name or model.name
        root = self.glb.add("nodes", {"name": name})
        self.roots.append(root)
        joints, skin = self._skeleton(model, look.scale, root, f"{name}:" if self.avatars else "")
        meshes = {
            self._mesh(f"{name} {number}", primitive, model, look, skin): primitive
            for number, primitive in enumerate(model.primitives)
            if primitive.part is None or primitive.part in look.parts
        }
        self.roots.extend(meshes)
        described = _describe(model, joints, meshes, self._materials)
        if model.springs:
            described["springBones"] = self._springs(model, model.springs, look.scale, [*joints, root])
            described["constraints"] = self._constraints(model, model.springs, look.scale, joints)
        if model.credit.line:
            self.credits[model.credit.line] = None
        self.avatars.append(described)
        if performer.poses is not None:
            self._perform(performer, look.scale, root, joints, meshes)

    def add_prop(self, prop: Prop) -> None:
        glb, flip = self.glb, np.array([-1.0, 1.0, 1.0])
        if self._plain is None:
            self._plain = glb.add("materials", {"name": "props", "pbrMetallicRoughness": {"metallicFactor": 0}})
        attributes = {
            "POSITION": glb.accessor(prop.positions * flip, VERTICES, bounded=True),
            "NORMAL": glb.accessor(unit(prop.normals * flip), VERTICES),
            "COLOR_0": glb.accessor(to_linear(prop.colours), VERTICES),
        }
        indices = glb.accessor(prop.triangles.astype(np.uint32).ravel(), INDICES)
        surface = {"attributes": attributes, "indices": indices, "material": self._plain}
        frames = _checked("places of an item", prop.frames, len(prop.frames), 4, 4)
        path = {
            "translation": frames[:, 3, :3] * flip,
            "rotation": continuous(to_quaternions(transposed(frames[:, :3, :3] * flip * flip[:, None]))),
        }
        mesh = glb.add("meshes", {"name": prop.name, "primitives": [surface]})
        node = glb.add("nodes", {"name": prop.name, "mesh": mesh} | {key: path[key][0].tolist() for key in path})
        self.roots.append(node)
        for key, values in path.items():
            if (values != values[0]).any():
                self._key(node, key, values)

    def _skeleton(self, model: Model, scale: float, root: int, prefix: str) -> tuple[list[int], int]:
        places = _pivots(model) * scale
        joints: list[int] = []
        for joint, parent in enumerate(model.joint_parents):
            name = BONES[joint] if joint < BONE_COUNT else f"spring{joint - BONE_COUNT}"
            if joint >= model.first_twist:
                name = f"{BONES[parent]}Twist{joint - model.first_twist}"
            offset = places[joint] - (places[parent] if parent >= 0 else 0)
            joints.append(self._child(joints[parent] if parent >= 0 else root, prefix + name, offset))
        binds = np.tile(np.eye(4), (len(joints), 1, 1))
        binds[:, 3, :3] = -places  # glTF stores columns first
        return joints, self.glb.add("skins", {"joints": joints, "inverseBindMatrices": self.glb.accessor(binds)})

    def _child(self, parent: int, name: str, offset: Doubles) -> int:
        node = self.glb.add("nodes", {"name": name, "translation": offset.tolist()})
        self.glb.lists["nodes"][parent].setdefault("children", []).append(node)
        return node

    def _mesh(self, name: str, primitive: Primitive, model: Model, look: Appearance, skin: int) -> int:
        glb = self.glb
        joints, weights = strongest(primitive.joints.astype(np.int64), primitive.weights.astype(np.float64))
        normals = np.where(primitive.normals.any(axis=1, keepdims=True), unit(primitive.normals.astype(np.float64)), Y)
        attributes = {
            "POSITION": glb.accessor(primitive.positions * look.scale, VERTICES, bounded=True),
            "NORMAL": glb.accessor(normals, VERTICES),
            "JOINTS_0": glb.accessor(joints.astype(np.uint16), VERTICES),
            "WEIGHTS_0": glb.accessor(weights, VERTICES),
        }
        if primitive.material.texture is not None or primitive.material.maps:
            uvs = np.zeros((len(weights), 2)) if primitive.uvs is None else primitive.uvs
            attributes["TEXCOORD_0"] = glb.accessor(uvs, VERTICES)
        if primitive.second_uvs is not None:
            attributes["TEXCOORD_1"] = glb.accessor(primitive.second_uvs, VERTICES)
        if (colours := _colours(primitive, look)) is not None:
            attributes["COLOR_0"] = glb.accessor(colours, VERTICES)
        surface: Json = {
            "attributes": attributes,
            "indices": glb.accessor(primitive.triangles.astype(np.uint32).ravel(), INDICES),
            "material": self._materials.index(primitive.material),
        }
        mesh: Json = {"name": name, "primitives": [surface]}
        for morph in primitive.morphs.values():
            target = {"POSITION": glb.sparse(len(weights), morph.vertices, morph.offsets * look.scale)}
            if morph.normals is not None:
                target["NORMAL"] = glb.sparse(len(weights), morph.vertices, morph.normals)
            surface.setdefault("targets", []).append(target)
        if primitive.morphs:
            mesh["weights"] = [float(dict(look.shapes).get(index, 0)) for index in primitive.morphs]
            mesh["extras"] = {"targetNames": [model.morph_names[index] for index in primitive.morphs]}
        return glb.add("nodes", {"name": name, "mesh": glb.add("meshes", mesh), "skin": skin})

    def _springs(self, model: Model, springs: Springs, scale: float, joints: list[int]) -> Json:
        """As VRMC_springBone has them, one joint a spring. The last of `joints` is the root."""
        places = np.vstack([_pivots(model), np.zeros(3)])
        colliders = []
        kinds = np.resize(springs.collider_kinds, len(springs.colliders))
        for joint, capsule, kind in zip(springs.collider_joints, springs.colliders, kinds, strict=True):
            start, end = ((capsule[:6].reshape(2, 3) - places[joint]) * scale).tolist()
            shape = {"offset": start, "tail": end, "radius": float(capsule[6] * scale)}
            plane = {"offset": start, "normal": (capsule[3:6] - capsule[:3]).tolist()}
            shapes = {"plane": plane} if kind == PLANE else {"capsule": shape | {"inside": bool(kind == INSIDE)}}
            colliders.append({"node": joints[joint], "extensions": {EXTENDED_COLLIDER: {"shape": shapes}}})
        strands = []
        for row, node in enumerate(joints[BONE_COUNT : model.first_twist]):
            tail = self._child(node, f"spring{row} end", (springs.tails[row] - places[BONE_COUNT + row]) * scale)
            settings = {
                "node": node,
                "hitRadius": float(springs.radii[row] * scale),
                "stiffness": float(springs.stiffness[row]),
                "dragForce": float(springs.drag[row]),
                "gravityPower": float(np.linalg.norm(springs.gravity[row])),
                "gravityDir": springs.gravity[row].tolist(),
            }
            strands.append({"joints": [settings, {"node": tail}], "colliderGroups": [row]})
            if len(springs.centres) and springs.centres[row] != WORLD:
                strands[-1]["center"] = joints[springs.centres[row]]
        groups = [{"colliders": np.flatnonzero(row).tolist()} for row in springs.collides]
        return {"colliders": colliders, "colliderGroups": groups, "springs": strands}

    def _constraints(self, model: Model, springs: Springs, scale: float, joints: list[int]) -> list[Json]:
        places, names, described = _pivots(model), {kind: name for name, kind in KINDS.items()}, []
        for (row, kind, source), rule in zip(springs.constraints.tolist(), springs.rules.tolist(), strict=True):
            entry = {"node": joints[BONE_COUNT + row], "kind": names[kind], "weight": rule[0], "axis": rule[1:4]}
            if kind == AIM:
                entry["source"] = self._child(joints[source], f"spring{row} aim", (rule[4:7] - places[source]) * scale)
            else:
                entry |= {"source": joints[source], "frame": rule[4:]}
            described.append(entry)
        return described

    def _perform(
        self, performer: Performer, scale: float, root: int, joints: list[int], meshes: dict[int, Primitive]
    ) -> None:
        model = performer.model
        count = max(len(np.atleast_1d(np.asarray(performer.poses))), 1)
        poses = _checked("poses", performer.poses, count, 4, LANES)
        turns = np.where(poses.any(axis=1, keepdims=True), poses, rest_pose())
        for bone in range(BONE_COUNT):
            self._key(joints[bone], "rotation", continuous(unit(turns[:, :, bone])))
        if twists := model.twists:
            for row, node in enumerate(joints[model.first_twist :]):
                own, next_one = (unit(turns[:, :, bones[row]]).tolist() for bones in (twists.bones, twists.ends))
                pairs = zip(map(tuple, own), map(tuple, next_one), strict=True)
                rolls = [twist_turn(twists, row, model.rig.rest, *pair) for pair in pairs]
                self._key(node, "rotation", continuous(np.array(rolls)))
        self._key(
            joints[HIPS], "translation", (model.rig.rest[HIPS] + poses[:, :3, SHIFT] * model.rig.hip_height) * scale
        )
        if performer.positions is not None:
            self._key(root, "translation", _checked("positions", performer.positions, count, 3) * (-1, 1, 1))
        if performer.headings is not None:
            half = -np.radians(_checked("headings", performer.headings, count))[:, None] / 2
            self._key(root, "rotation", continuous(np.hstack([Y * np.sin(half), np.cos(half)])))
        if performer.morphs is not None:
            morphs = _checked("morph weights", performer.morphs, count, len(model.morph_names))
            for node, primitive in meshes.items():
                if primitive.morphs:
                    self._key(node, "weights", morphs[:, list(primitive.morphs)])

    def _key(self, node: int, path: str, values: Doubles) -> None:
        if len(values) not in self._clocks:
            self._clocks[len(values)] = self.glb.accessor(np.arange(len(values)) / self.fps, bounded=True)
        output = self.glb.accessor(values.ravel() if path == "weights" else values)
        self.channels.append({"sampler": len(self.samplers), "target": {"node": node, "path": path}})
        self.samplers.append({"input": self._clocks[len(values)], "output": output})


def _checked(what: str, values: ArrayLike | None, *shape: int) -> Doubles:
    try:
        array = np.asarray(values, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise AltiverseError(f"the {what} to export must be numbers, not {values!r:.80}") from None
    if array.shape != shape or not (np.abs(array) < 1e9).all():
        raise AltiverseError(f"the {what} to export must be finite and of shape {shape}; their shape is {array.shape}")
    return array


def _pivots(model: Model) -> Doubles:
    heads = [model.springs.heads] if model.springs else []
    return np.vstack([model.rig.rest, *heads, model.rig.rest[model.joint_parents[model.first_twist :]]], dtype=float)


def _colours(primitive: Primitive, look: Appearance) -> Doubles | None:
    if primitive.colours is None and primitive.tints is None:
        return None
    colours = np.ones((len(primitive.positions), 4)) * (1 if primitive.colours is None else primitive.colours)
    if primitive.tints is not None:
        tints = np.array([*look.tints, (1, 1, 1)])
        colours[:, :3] *= tints[np.where(primitive.tints < len(look.tints), primitive.tints, -1)]
    return np.hstack([to_linear(colours[:, :3]), np.clip(colours[:, 3:], 0, 1)])


def _describe(model: Model, joints: list[int], meshes: dict[int, Primitive], writer: MaterialWriter) -> Json:
    """What glTF cannot say about a humanoid, in VRM 1.0's words. The file is no VRM itself."""
    targets = [(node, *entry) for node, primitive in meshes.items() for entry in enumerate(primitive.morphs)]
    shares = (model.twists.gains[:, 0] + 1).tolist() if model.twists else []
    materials = list(dict.fromkeys(primitive.material for primitive in meshes.values()))
    expressions = {
        name: {
            "morphTargetBinds": [
                {"node": node, "index": number, "weight": float(preset.morphs[morph])}
                for node, number, morph in targets
                if morph in preset.morphs
            ],
            "isBinary": preset.binary,
            "overrideBlink": preset.override_blink,
            "overrideLookAt": preset.override_look,
            "overrideMouth": preset.override_mouth,
            "sensitivity": preset.sensitivity,
        }
        | writer.binds(materials, preset.morphs)
        for name, preset in model.presets.items()
    }
    return {
        "humanoid": {"humanBones": {bone: {"node": node} for bone, node in zip(BONES, joints, strict=False)}},
        "absent": [bone for bone, present in zip(BONES, model.rig.present, strict=True) if not present],
        "morphs": list(model.morph_names),
        "twists": [
            {"node": node, "share": share} for node, share in zip(joints[model.first_twist :], shares, strict=True)
        ],
        "expressions": {"custom": expressions},
        "firstPerson": {"meshAnnotations": [{"node": node, "type": each.seen} for node, each in meshes.items()]},
        "lookAt": {
            f"rangeMap{way}": {"inputMaxValue": float(most), "outputScale": float(output)}
            for way, (most, output) in zip(_EYE_MAPS, model.eye_maps or [(model.eye_range,) * 2] * 4, strict=True)
        },
        "credit": asdict(model.credit),
    }

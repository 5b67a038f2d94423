"""What a VRM 0.x, a VRM 1.0, a VRMA or one of our own exports declares about itself, in one form."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import get_args

import numpy as np
from msgspec import structs

from altiverse.models.gltf.colours import to_linear, within
from altiverse.models.gltf.document import convert, pick
from altiverse.models.gltf.scene import Scene
from altiverse.models.gltf.schema import ABSENT
from altiverse.models.gltf.vrm_schema import (
    EYE_RANGE,
    Bind,
    Collider,
    ColourBind,
    Constrained,
    Constraint,
    Exported,
    OldValue,
    OldVrm,
    Range,
    Shape,
    SpringBones,
    SpringJoint,
    TextureBind,
    Vrm,
    VrmExpression,
)
from altiverse.models.model import Preset, Seen
from face.mixing.eyes import SIDEWAYS_RANGE, VERTICAL_RANGE
from skeleton.constraints import KINDS
from skeleton.core.humanoid import BONE

_OLD_PRESETS = {
    "a": "aa", "i": "ih", "u": "ou", "e": "ee", "o": "oh", "joy": "happy", "angry": "angry", "sorrow": "sad",
    "fun": "relaxed", "blink": "blink", "blink_l": "blinkLeft", "blink_r": "blinkRight", "neutral": "neutral",
    "lookup": "lookUp", "lookdown": "lookDown", "lookleft": "lookLeft", "lookright": "lookRight",
    "surprised": "surprised",
}  # fmt: skip
_OLD_COLOURS = {
    "_Color": "color", "_EmissionColor": "emissionColor", "_ShadeColor": "shadeColor", "_RimColor": "rimColor",
    "_OutlineColor": "outlineColor",
}  # fmt: skip
_OLD_AXES = {"_MainTex_ST": (True, True), "_MainTex_ST_S": (True, False), "_MainTex_ST_T": (False, True)}
_SEEN: dict[str, Seen] = {flag.lower(): flag for flag in get_args(Seen)}


@dataclass(frozen=True)
class Swing:
    """One spring joint."""

    settings: SpringJoint
    tail: int  # the node that it points at, or ABSENT
    colliders: frozenset[int]
    centre: int = ABSENT


@dataclass(eq=False)
class Declared:
    format: str = "glTF"
    bones: dict[str, int] = field(default_factory=dict)
    expressions: dict[str, VrmExpression] = field(default_factory=dict)  # their binds name meshes
    eye_maps: tuple[tuple[float, float], ...] = ((EYE_RANGE, EYE_RANGE),) * 4  # as `Model` has them
    gaze: int = ABSENT  # the node whose rotation is a VRMA's gaze
    constraints: dict[int, Constraint] = field(default_factory=dict)  # by node. Each is among the swings too
    swings: dict[int, Swing] = field(default_factory=dict)  # by node
    colliders: list[Collider] = field(default_factory=list)
    exported: bool = False  # already normalised, with nodes even for its `absent` bones
    absent: frozenset[str] = frozenset()
    morphs: list[str] = field(default_factory=list)  # the order in which to number them
    twists: dict[int, float] = field(default_factory=dict)  # by node: its share of its limb's roll
    seen: dict[int, Seen] = field(default_factory=dict)  # by node

    def presets(self, morphs: dict[tuple[int, int], int], material_morphs: dict[str, int]) -> dict[str, Preset]:
        """Given the model's morph for each (mesh, target), and for each expression that changes materials."""

        def manner(override: str) -> str:
            return override if override in ("block", "blend") else "none"

        return {
            name: Preset(
                {
                    morphs[bind.mesh, bind.index]: float(np.clip(bind.weight, -2, 2))
                    for bind in expression.morph_target_binds
                    if (bind.mesh, bind.index) in morphs
                }
                | (
                    {material_morphs[name]: float(np.clip(expression.material_weight, 0, 1))}
                    if name in material_morphs
                    else {}
                ),
                expression.is_binary,
                manner(expression.override_blink),
                manner(expression.override_look_at),
                manner(expression.override_mouth),
                within(expression.sensitivity, 0, 1e4),
            )
            for name, expression in self.expressions.items()
        }


def read_declared(scene: Scene) -> Declared:
    root = scene.document.root
    ours = root.extras.get("altiverse") if isinstance(root.extras, dict) else None
    if ours and (avatars := convert(ours, list[Exported], "list of avatars")):
        declared = _modern(scene, "Altiverse export", avatars[0], avatars[0].spring_bones)
        declared.exported, declared.absent = len(declared.bones) == len(BONE), frozenset(avatars[0].absent)
        _constrain(scene, declared, avatars[0].constraints)
        declared.morphs = list(dict.fromkeys(avatars[0].morphs))
        declared.twists = {twist.node: twist.share for twist in avatars[0].twists if 0 <= twist.node < len(scene.nodes)}
    elif name := next((name for name in ("VRMC_vrm", "VRMC_vrm_animation") if name in root.extensions), None):
        springs = convert(root.extensions.get("VRMC_springBone", {}), SpringBones, "spring data")
        vrm = convert(root.extensions[name], Vrm, "VRM data")
        declared = _modern(scene, "VRM 1.0" if name == "VRMC_vrm" else "VRMA", vrm, springs)
        _constrain(scene, declared, list(_node_constraints(scene)))
    elif "VRM" in root.extensions:
        declared = _old(scene, convert(root.extensions["VRM"], OldVrm, "VRM data"))
    else:
        return Declared()
    for node in (*declared.bones.values(), *declared.swings, *(collider.node for collider in declared.colliders)):
        pick(scene.nodes, node, "node")
    return declared


def _modern(scene: Scene, label: str, vrm: Vrm, springs: SpringBones) -> Declared:
    declared = Declared(label, colliders=springs.colliders)
    declared.bones = {bone: link.node for bone, link in vrm.humanoid.human_bones.items() if bone in BONE}
    declared.expressions = vrm.expressions.custom | vrm.expressions.preset
    for expression in declared.expressions.values():
        for bind in expression.morph_target_binds:
            bind.mesh = pick(scene.nodes, bind.node, "node").mesh
    declared.seen = {note.node: _SEEN.get(note.type.lower(), "auto") for note in vrm.first_person.mesh_annotations}
    look, declared.gaze = vrm.look_at, vrm.look_at.node
    sideways = look.range_map_horizontal_inner, look.range_map_horizontal_outer
    _map_gaze(declared, look.type == "bone", *sideways, look.range_map_vertical_down, look.range_map_vertical_up)
    for spring in springs.springs:
        groups = [pick(springs.collider_groups, group, "collider group") for group in set(spring.collider_groups)]
        colliders = frozenset(index for group in groups for index in group.colliders)
        for joint, tail in zip(spring.joints, spring.joints[1:], strict=False):
            pick(scene.nodes, tail.node, "node")
            declared.swings[joint.node] = Swing(joint, tail.node, colliders, spring.center)
    return declared


def _map_gaze(
    declared: Declared, by_bones: bool, inner: Range | None, outer: Range, down: Range | None, up: Range | None
) -> None:
    pairs = [(each or outer).pair(EYE_RANGE if by_bones else 1) for each in (inner, outer, down, up)]
    declared.eye_maps = tuple(pairs) if by_bones else ()
    for name, (most, output), whole in (
        ("lookLeft", pairs[1], SIDEWAYS_RANGE),
        ("lookRight", pairs[1], SIDEWAYS_RANGE),
        ("lookDown", pairs[2], VERTICAL_RANGE),
        ("lookUp", pairs[3], VERTICAL_RANGE),
    ):
        if not by_bones and (expression := declared.expressions.get(name)):
            # No expression goes past 1, so an output above that only gets there sooner.
            expression.sensitivity, expression.material_weight = whole / most * max(output, 1), min(output, 1)
            for bind in expression.morph_target_binds:
                bind.weight *= min(output, 1)


def _node_constraints(scene: Scene) -> Iterator[Constraint]:
    for index, node in enumerate(scene.nodes):
        if (extension := node.extensions.get("VRMC_node_constraint")) is not None:
            kinds = convert(extension, Constrained, "node constraint").constraint
            for kind in KINDS:
                if constraint := getattr(kinds, kind):
                    yield structs.replace(constraint, node=index, kind=kind)


def _constrain(scene: Scene, declared: Declared, constraints: list[Constraint]) -> None:
    carrying = set(declared.bones.values())
    for node in reversed(scene.order):
        if node in carrying:
            carrying.add(scene.parents[node])
    for constraint in constraints:
        node = constraint.node
        pick(scene.nodes, node, "node")
        pick(scene.nodes, constraint.source, "node")
        if node in carrying:
            scene.document.notes.append(f"{scene.names[node][:80]} carries a humanoid bone, so it is not constrained")
        elif constraint.kind in KINDS and constraint.source != node:
            declared.constraints[node] = constraint
            declared.swings.setdefault(node, Swing(SpringJoint(), ABSENT, frozenset()))


def _bind_old_value(expression: VrmExpression, old: OldValue, material: int) -> None:
    """Unity's colours are sRGB, all but emission, and its v runs up the picture."""
    if len(old.target_value) != 4:
        return
    a, b, c, d = old.target_value
    if axes := _OLD_AXES.get(old.property_name):
        moved = TextureBind(material=material, scale=(a, b), offset=(c, 1 - d - b), axes=axes)
        expression.texture_transform_binds.append(moved)
    elif kind := _OLD_COLOURS.get(old.property_name):
        a, b, c = (a, b, c) if kind == "emissionColor" else to_linear((a, b, c)).tolist()
        expression.material_color_binds.append(ColourBind(material=material, type=kind, target_value=(a, b, c, d)))


def _old(scene: Scene, vrm: OldVrm) -> Declared:
    declared = Declared("VRM 0.x")
    for link in vrm.humanoid.human_bones:
        bone = link.bone.replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal")
        if bone in BONE and link.node != ABSENT:
            declared.bones[bone] = link.node
    materials = {material.name: index for index, material in enumerate(scene.document.root.materials)}
    for old in vrm.blend_shape_master.blend_shape_groups:
        name = _OLD_PRESETS.get(old.preset_name.lower()) or _OLD_PRESETS.get(old.name.lower(), old.name)
        binds = [Bind(mesh=bind.mesh, index=bind.index, weight=bind.weight / 100) for bind in old.binds]
        known = declared.expressions.get(name)
        if known is None or not (known.morph_target_binds or known.material_binds):
            declared.expressions[name] = VrmExpression(morph_target_binds=binds, is_binary=old.is_binary)
            for value in old.material_values:
                _bind_old_value(declared.expressions[name], value, materials.get(value.material_name, ABSENT))
    flags = {note.mesh: note.first_person_flag.lower() for note in vrm.first_person.mesh_annotations}
    declared.seen = {index: _SEEN.get(flags.get(node.mesh, ""), "auto") for index, node in enumerate(scene.nodes)}
    look = vrm.first_person
    sideways = look.look_at_horizontal_inner, look.look_at_horizontal_outer
    _map_gaze(
        declared, look.look_at_type_name == "Bone", *sideways, look.look_at_vertical_down, look.look_at_vertical_up
    )
    groups = []
    for group in vrm.secondary_animation.collider_groups:
        spheres = group.colliders if group.node != ABSENT else []
        groups.append(range(len(declared.colliders), len(declared.colliders) + len(spheres)))
        for sphere in spheres:  # offsets are in Unity's space, whose z is the opposite
            shape = Shape(offset=(sphere.offset.x, sphere.offset.y, -sphere.offset.z), radius=sphere.radius)
            declared.colliders.append(Collider(node=group.node, shape={"sphere": shape}))
    for spring in vrm.secondary_animation.bone_groups:
        colliders = frozenset(
            i for group in set(spring.collider_groups) if 0 <= group < len(groups) for i in groups[group]
        )
        settings = SpringJoint(
            hit_radius=spring.hit_radius,
            stiffness=spring.stiffiness,
            gravity_power=spring.gravity_power,
            gravity_dir=(spring.gravity_dir.x, spring.gravity_dir.y, -spring.gravity_dir.z),
            drag_force=spring.drag_force,
        )
        tops = [node for node in spring.bones if 0 <= node < len(scene.nodes) and node not in declared.swings]
        for node in scene.below(tops):
            declared.swings[node] = Swing(
                settings, next(iter(scene.nodes[node].children), ABSENT), colliders, spring.center
            )
    return declared

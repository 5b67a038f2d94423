"""What a VRM 0.x, a VRM 1.0, a VRMA or one of our own exports declares about itself, in one form."""

from dataclasses import dataclass, field

import numpy as np
from msgspec import Struct, field as default

from altiverse.models.gltf.document import convert, pick
from altiverse.models.gltf.scene import Scene
from altiverse.models.gltf.schema import ABSENT, Three
from altiverse.models.model import Preset
from skeleton.core.humanoid import BONE

_OLD_PRESETS = {
    "a": "aa", "i": "ih", "u": "ou", "e": "ee", "o": "oh", "joy": "happy", "angry": "angry", "sorrow": "sad",
    "fun": "relaxed", "blink": "blink", "blink_l": "blinkLeft", "blink_r": "blinkRight", "neutral": "neutral",
    "lookup": "lookUp", "lookdown": "lookDown", "lookleft": "lookLeft", "lookright": "lookRight",
    "surprised": "surprised",
}  # fmt: skip
_EYE_RANGE = 25.0


class Json(Struct, rename="camel", kw_only=True):
    pass


class NodeRef(Json):
    node: int = ABSENT


class Bind(NodeRef):
    mesh: int = ABSENT
    index: int = ABSENT
    weight: float = 1


class VrmExpression(NodeRef):
    morph_target_binds: list[Bind] = []
    is_binary: bool = False
    override_blink: str = "none"
    override_look_at: str = "none"
    override_mouth: str = "none"


class Expressions(Json):
    preset: dict[str, VrmExpression] = {}
    custom: dict[str, VrmExpression] = {}


class Humanoid(Json):
    human_bones: dict[str, NodeRef] = {}


class Range(Json):
    output_scale: float = _EYE_RANGE
    y_range: float = _EYE_RANGE


class LookAt(Json):
    type: str = "bone"
    range_map_horizontal_outer: Range = default(default_factory=Range)


class Shape(Json):
    offset: Three = (0, 0, 0)
    radius: float = 0
    tail: Three | None = None


class Collider(NodeRef):
    shape: dict[str, Shape] = {}


class Group(Json):
    colliders: list[int] = []


class SpringJoint(NodeRef):
    hit_radius: float = 0
    stiffness: float = 1
    gravity_power: float = 0
    gravity_dir: Three = (0, -1, 0)
    drag_force: float = 0.5


class Spring(Json):
    joints: list[SpringJoint] = []
    collider_groups: list[int] = []


class SpringBones(Json):
    colliders: list[Collider] = []
    collider_groups: list[Group] = []
    springs: list[Spring] = []


class Vrm(Json):
    humanoid: Humanoid = default(default_factory=Humanoid)
    expressions: Expressions = default(default_factory=Expressions)
    look_at: LookAt = default(default_factory=LookAt)


class TwistShare(NodeRef):
    share: float = 1


class Exported(Vrm):
    """How `write_glb` describes each avatar, in the file's extras."""

    absent: list[str] = []
    morphs: list[str] = []
    twists: list[TwistShare] = []
    spring_bones: SpringBones = default(default_factory=SpringBones)


class _Xyz(Json):
    x: float = 0
    y: float = 0
    z: float = 0


class _OldBone(NodeRef):
    bone: str = ""


class _OldHumanoid(Json):
    human_bones: list[_OldBone] = []


class _OldExpression(Json):
    name: str = ""
    preset_name: str = ""
    binds: list[Bind] = []
    is_binary: bool = False


class _OldExpressions(Json):
    blend_shape_groups: list[_OldExpression] = []


class _OldLookAt(Json):
    look_at_type_name: str = "Bone"
    look_at_horizontal_outer: Range = default(default_factory=Range)


class _OldSphere(Json):
    offset: _Xyz = default(default_factory=_Xyz)
    radius: float = 0


class _OldGroup(NodeRef):
    colliders: list[_OldSphere] = []


class _OldSpring(Json):
    bones: list[int] = []
    collider_groups: list[int] = []
    stiffiness: float = 1  # so spelt by the standard
    gravity_power: float = 0
    gravity_dir: _Xyz = default(default_factory=_Xyz)
    drag_force: float = 0.4
    hit_radius: float = 0


class _OldSprings(Json):
    bone_groups: list[_OldSpring] = []
    collider_groups: list[_OldGroup] = []


class _OldVrm(Json):
    humanoid: _OldHumanoid = default(default_factory=_OldHumanoid)
    blend_shape_master: _OldExpressions = default(default_factory=_OldExpressions)
    first_person: _OldLookAt = default(default_factory=_OldLookAt)
    secondary_animation: _OldSprings = default(default_factory=_OldSprings)


@dataclass(frozen=True)
class Swing:
    """One spring joint."""

    settings: SpringJoint
    tail: int  # the node that it points at, or ABSENT
    colliders: frozenset[int]


@dataclass(eq=False)
class Declared:
    format: str = "glTF"
    bones: dict[str, int] = field(default_factory=dict)
    expressions: dict[str, VrmExpression] = field(default_factory=dict)  # their binds name meshes
    eye_range: float = _EYE_RANGE
    swings: dict[int, Swing] = field(default_factory=dict)  # by node
    colliders: list[Collider] = field(default_factory=list)
    exported: bool = False  # already normalised, with nodes even for its `absent` bones
    absent: frozenset[str] = frozenset()
    morphs: list[str] = field(default_factory=list)  # the order in which to number them
    twists: dict[int, float] = field(default_factory=dict)  # by node: its share of its limb's roll

    def presets(self, morphs: dict[tuple[int, int], int]) -> dict[str, Preset]:
        """Given the model's morph for each (mesh, target)."""

        def manner(override: str) -> str:
            return override if override in ("block", "blend") else "none"

        return {
            name: Preset(
                {
                    morphs[bind.mesh, bind.index]: float(np.clip(bind.weight, -2, 2))
                    for bind in expression.morph_target_binds
                    if (bind.mesh, bind.index) in morphs
                },
                expression.is_binary,
                manner(expression.override_blink),
                manner(expression.override_look_at),
                manner(expression.override_mouth),
            )
            for name, expression in self.expressions.items()
        }


def read_declared(scene: Scene) -> Declared:
    root = scene.document.root
    ours = root.extras.get("altiverse") if isinstance(root.extras, dict) else None
    if ours and (avatars := convert(ours, list[Exported], "list of avatars")):
        declared = _modern(scene, "Altiverse export", avatars[0], avatars[0].spring_bones)
        declared.exported, declared.absent = len(declared.bones) == len(BONE), frozenset(avatars[0].absent)
        declared.morphs = list(dict.fromkeys(avatars[0].morphs))
        declared.twists = {twist.node: twist.share for twist in avatars[0].twists if 0 <= twist.node < len(scene.nodes)}
    elif name := next((name for name in ("VRMC_vrm", "VRMC_vrm_animation") if name in root.extensions), None):
        springs = convert(root.extensions.get("VRMC_springBone", {}), SpringBones, "spring data")
        vrm = convert(root.extensions[name], Vrm, "VRM data")
        declared = _modern(scene, "VRM 1.0" if name == "VRMC_vrm" else "VRMA", vrm, springs)
    elif "VRM" in root.extensions:
        declared = _old(scene, convert(root.extensions["VRM"], _OldVrm, "VRM data"))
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
    declared.eye_range = vrm.look_at.range_map_horizontal_outer.output_scale if vrm.look_at.type == "bone" else 0
    for spring in springs.springs:
        groups = [pick(springs.collider_groups, group, "collider group") for group in set(spring.collider_groups)]
        colliders = frozenset(index for group in groups for index in group.colliders)
        for joint, tail in zip(spring.joints, spring.joints[1:], strict=False):
            pick(scene.nodes, tail.node, "node")
            declared.swings[joint.node] = Swing(joint, tail.node, colliders)
    return declared


def _old(scene: Scene, vrm: _OldVrm) -> Declared:
    declared = Declared("VRM 0.x")
    for link in vrm.humanoid.human_bones:
        bone = link.bone.replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal")
        if bone in BONE and link.node != ABSENT:
            declared.bones[bone] = link.node
    for old in vrm.blend_shape_master.blend_shape_groups:
        name = _OLD_PRESETS.get(old.preset_name.lower()) or _OLD_PRESETS.get(old.name.lower(), old.name)
        binds = [Bind(mesh=bind.mesh, index=bind.index, weight=bind.weight / 100) for bind in old.binds]
        if name not in declared.expressions or not declared.expressions[name].morph_target_binds:
            declared.expressions[name] = VrmExpression(morph_target_binds=binds, is_binary=old.is_binary)
    by_bones = vrm.first_person.look_at_type_name == "Bone"
    declared.eye_range = vrm.first_person.look_at_horizontal_outer.y_range if by_bones else 0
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
            declared.swings[node] = Swing(settings, next(iter(scene.nodes[node].children), ABSENT), colliders)
    return declared

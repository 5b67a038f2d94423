"""The parts of VRM 0.x's, VRM 1.0's and VRMA's JSON that we read."""

from msgspec import Struct, field as default

from altiverse.models.gltf.colours import within
from altiverse.models.gltf.schema import ABSENT, Four, Three, Two

EYE_RANGE = 25.0  # degrees, where a file does not say
EXTENDED_COLLIDER = "VRMC_springBone_extended_collider"


class Json(Struct, rename="camel", kw_only=True):
    pass


class NodeRef(Json):
    node: int = ABSENT


class Bind(NodeRef):
    mesh: int = ABSENT
    index: int = ABSENT
    weight: float = 1


class ColourBind(Json):
    material: int = ABSENT
    type: str = "color"
    target_value: Four = (1, 1, 1, 1)


class TextureBind(Json):
    material: int = ABSENT
    scale: Two = (1, 1)
    offset: Two = (0, 0)
    axes: tuple[bool, bool] = (True, True)  # VRM 0.x can move u or v alone


class VrmExpression(NodeRef):
    morph_target_binds: list[Bind] = []
    material_color_binds: list[ColourBind] = []
    texture_transform_binds: list[TextureBind] = []
    material_weight: float = 1  # this and the next are only in our exports
    sensitivity: float = 1
    is_binary: bool = False
    override_blink: str = "none"
    override_look_at: str = "none"
    override_mouth: str = "none"

    @property
    def material_binds(self) -> list[ColourBind | TextureBind]:
        return [*self.material_color_binds, *self.texture_transform_binds]


class Annotation(NodeRef):
    type: str = "auto"
    mesh: int = ABSENT  # this and the next are VRM 0.x's
    first_person_flag: str = "Auto"


class FirstPerson(Json):
    mesh_annotations: list[Annotation] = []


class Expressions(Json):
    preset: dict[str, VrmExpression] = {}
    custom: dict[str, VrmExpression] = {}


class Humanoid(Json):
    human_bones: dict[str, NodeRef] = {}


class Range(Json):
    input_max_value: float | None = None
    output_scale: float | None = None
    x_range: float | None = None  # this and the next are VRM 0.x's
    y_range: float | None = None

    def pair(self, usual: float) -> tuple[float, float]:
        """The degrees of gaze at which it stops, and what it has then come to."""
        output = next(value for value in (self.output_scale, self.y_range, usual) if value is not None)
        most = next(value for value in (self.input_max_value, self.x_range, EYE_RANGE) if value is not None)
        return within(most, 0.01, 180), within(output, 0, 45)


class LookAt(NodeRef):  # a VRMA's has a node
    type: str = "bone"
    range_map_horizontal_inner: Range | None = None
    range_map_horizontal_outer: Range = default(default_factory=Range)
    range_map_vertical_down: Range | None = None
    range_map_vertical_up: Range | None = None


class Shape(Json):
    offset: Three = (0, 0, 0)
    radius: float = 0
    tail: Three | None = None
    inside: bool = False
    normal: Three = (0, 0, 1)


class Shaped(Json):
    shape: dict[str, Shape] = {}


class _ColliderExtensions(Struct, rename={"extended": EXTENDED_COLLIDER}):
    extended: Shaped | None = None


class Collider(NodeRef):
    shape: dict[str, Shape] = {}
    extensions: _ColliderExtensions | None = None

    @property
    def shapes(self) -> dict[str, Shape]:
        """Beside an extended shape, the plain one is only a stand-in."""
        return self.extensions.extended.shape if self.extensions and self.extensions.extended else self.shape


class Constraint(NodeRef):
    source: int = ABSENT
    weight: float = 1
    roll_axis: str = "X"
    aim_axis: str = "PositiveX"
    kind: str = ""  # this and the rest are only in our exports, whose nodes all have the body's axes
    axis: Three | None = None
    frame: Four | None = None


class _Constraints(Json):
    roll: Constraint | None = None
    aim: Constraint | None = None
    rotation: Constraint | None = None


class Constrained(Json):
    constraint: _Constraints = default(default_factory=_Constraints)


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
    center: int = ABSENT
    collider_groups: list[int] = []


class SpringBones(Json):
    colliders: list[Collider] = []
    collider_groups: list[Group] = []
    springs: list[Spring] = []


class Vrm(Json):
    humanoid: Humanoid = default(default_factory=Humanoid)
    expressions: Expressions = default(default_factory=Expressions)
    look_at: LookAt = default(default_factory=LookAt)
    first_person: FirstPerson = default(default_factory=FirstPerson)


class TwistShare(NodeRef):
    share: float = 1


class Exported(Vrm):
    """How `write_glb` describes each avatar, in the file's extras."""

    absent: list[str] = []
    morphs: list[str] = []
    twists: list[TwistShare] = []
    constraints: list[Constraint] = []
    spring_bones: SpringBones = default(default_factory=SpringBones)


class _Xyz(Json):
    x: float = 0
    y: float = 0
    z: float = 0


class _OldBone(NodeRef):
    bone: str = ""


class _OldHumanoid(Json):
    human_bones: list[_OldBone] = []


class OldValue(Json):
    material_name: str = ""
    property_name: str = ""
    target_value: list[float] = []


class _OldExpression(Json):
    material_values: list[OldValue] = []
    name: str = ""
    preset_name: str = ""
    binds: list[Bind] = []
    is_binary: bool = False


class _OldExpressions(Json):
    blend_shape_groups: list[_OldExpression] = []


class _OldLookAt(FirstPerson):
    look_at_type_name: str = "Bone"
    look_at_horizontal_inner: Range | None = None
    look_at_horizontal_outer: Range = default(default_factory=Range)
    look_at_vertical_down: Range | None = None
    look_at_vertical_up: Range | None = None


class _OldSphere(Json):
    offset: _Xyz = default(default_factory=_Xyz)
    radius: float = 0


class _OldGroup(NodeRef):
    colliders: list[_OldSphere] = []


class _OldSpring(Json):
    bones: list[int] = []
    center: int = ABSENT
    collider_groups: list[int] = []
    stiffiness: float = 1  # so spelt by the standard
    gravity_power: float = 0
    gravity_dir: _Xyz = default(default_factory=_Xyz)
    drag_force: float = 0.4
    hit_radius: float = 0


class _OldSprings(Json):
    bone_groups: list[_OldSpring] = []
    collider_groups: list[_OldGroup] = []


class OldVrm(Json):
    humanoid: _OldHumanoid = default(default_factory=_OldHumanoid)
    blend_shape_master: _OldExpressions = default(default_factory=_OldExpressions)
    first_person: _OldLookAt = default(default_factory=_OldLookAt)
    secondary_animation: _OldSprings = default(default_factory=_OldSprings)

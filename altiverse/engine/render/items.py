"""Draws a World's items. One that is held or worn follows its bone, a door swings, and a gesture has its prop."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from panda3d.core import GeomNode, Mat4, NodePath, Point3, Quat, TransformState, TransparencyAttrib

from altiverse.engine.render import gpu, shaders, shapes
from altiverse.engine.render.bone_frames import bone_frame, palm_frame
from altiverse.engine.render.materials import Textures, apply_material, features_of, split_off_solid, uv_columns
from altiverse.engine.render.passes import CASTER_TAG, OTHER_CAMERAS, RIGID_CASTER, RIGID_CUT_OUT_CASTER
from altiverse.library.item_logic import ItemLogic
from altiverse.library.schema.items import ItemKind, Wearing
from altiverse.models.model import Primitive
from skeleton.core.humanoid import BONE, JAW, NECK, Doubles

if TYPE_CHECKING:
    from altiverse.avatar import Avatar
    from altiverse.items.item import Item
    from altiverse.world import World

_SETTLE = 0.05  # the half-life, in seconds, of the jump when an item changes hands
_POP = 0.04  # and of the way in which a gesture's prop grows and shrinks
_WHEN = "when"  # the tag of parts that show only in some states
_ARM = 1.0  # metres: a held item may be this far from where the world has it
_SWING = 0.18  # and of a door's way to where it is going


def solid(mesh: shapes.ShapeMesh, vertex_lit: bool = False) -> Any:
    """A node that draws `mesh` in the light of whatever it is put under."""
    holder = GeomNode("solid")
    holder.add_geom(
        gpu.mesh(mesh.triangles, vertex=mesh.positions, normal=mesh.normals, color=mesh.colours, polish=mesh.finishes)
    )
    node = NodePath(holder)
    node.set_shader(shaders.rigid(frozenset(["VERTEX_LIT"] * vertex_lit)))
    node.set_shader_inputs(finish=(0.0, 0.0, 0.0, 0.0), emission=(0.0, 0.0, 0.0, 0.0))
    node.set_tag(CASTER_TAG, RIGID_CASTER)
    return node


def _modelled(primitives: Sequence[Primitive], scale: float) -> Any:
    """A node that draws a model. Its x is turned over, as an avatar's is, to bring it into Ursina's space."""
    root, textures = NodePath("model"), Textures()
    for primitive in primitives:
        count, material = len(primitive.positions), primitive.material
        holder = GeomNode(material.name)
        geom = gpu.mesh(
            primitive.triangles,
            vertex=primitive.positions * (-scale, scale, scale),
            normal=primitive.normals * (-1, 1, 1),
            color=(np.ones((count, 4)) if primitive.colours is None else primitive.colours) * material.colour,
            **uv_columns(primitive),
            polish=np.tile((material.gloss, 0), (count, 1)),
        )
        holder.add_geom(geom)
        node = root.attach_new_node(holder)
        features = features_of(material, material.texture is not None and primitive.uvs is not None) - {"CHANGING"}
        apply_material(node, material, shaders.rigid, features, textures)
        node.set_tag(CASTER_TAG, RIGID_CUT_OUT_CASTER if {"TEXTURED", "MASK"} <= features else RIGID_CASTER)
        if (opaque := split_off_solid(node, material, shaders.rigid, features)) is not None:
            opaque.reparent_to(root)
    return root


def _set_opacity(node: Any, opacity: float) -> None:
    node.set_alpha_scale(opacity)
    node.set_transparency(TransparencyAttrib.M_alpha if opacity < 1 else TransparencyAttrib.M_none)
    node.show() if opacity else node.hide()


def _show_state(node: Any, logic: ItemLogic, state: Mapping[str, float]) -> None:
    for parts in node.find_all_matches(f"**/={_WHEN}"):
        parts.show() if logic.holds(parts.get_tag(_WHEN), state) else parts.hide()


def plain_mesh(kind: ItemKind, primitives: Sequence[Primitive], logic: ItemLogic) -> shapes.ShapeMesh | None:
    """What a new item shows, with a model's textures read at its vertices. None if the game draws it."""
    meshes = [mesh for part in kind.parts if logic.holds(part.when, {}) for mesh in shapes.solids(part)]
    for primitive in primitives:
        count, material = len(primitive.positions), primitive.material
        colours = (np.ones((count, 4)) if primitive.colours is None else primitive.colours) * material.colour
        if material.texture is not None and primitive.uvs is not None:
            across, down = (primitive.uvs % 1 * (np.array(material.texture.shape[1::-1]) - 1)).astype(int).T
            colours = colours * material.texture[down, across] / 255
        positions, normals = primitive.positions * (-1.0, 1, 1) * kind.model_scale, primitive.normals * (-1.0, 1, 1)
        columns = (np.asarray(each, np.float64) for each in (positions, normals, colours[:, :3], np.zeros((count, 2))))
        meshes.append(shapes.ShapeMesh._make((*columns, primitive.triangles)))
    return shapes.join(meshes) if meshes else None


@dataclass
class _Prop:
    item: "Item"
    kind: ItemKind
    node: Any
    hinge: Any
    corners: tuple[Doubles, Doubles]
    grasp: object = None  # its holder and hand when it was last placed
    slip: Any = None  # from where it should be to where it was when it changed hands
    slip_began: float = 0.0
    angle: float = 0.0
    opacity: float = 1.0
    is_in_view: bool = True  # a player does not see their own hat
    state: object = None  # that its parts show


class ItemRenderer:
    """With a `holder`, it draws only what that avatar holds, and does so even while the avatar is unseen."""

    def __init__(self, world: "World", parent: Any, vertex_lit: bool = False, holder: "Avatar | None" = None) -> None:
        self.world, self._vertex_lit, self._holder = world, vertex_lit, holder
        self.node = parent.attach_new_node("items")
        self._props: dict[int, _Prop] = {}  # by row
        self._astir: set[int] = set()  # the rows to place in each frame: doors, and what is held or has just moved
        self.moved: set[int] = set()  # the rows that the last `draw` placed
        self._rows, self._radii, self._placings = np.zeros(0, np.intp), np.zeros(0), np.zeros((0, 4))
        self._changing: list[_Prop] = []  # those whose parts show their state
        self._solids: dict[str, tuple[ItemKind, Any]] = {}
        self._hand_props: dict[tuple[Avatar, str, str], tuple[ItemKind, Any, float]] = {}  # by kind and hand: its size
        self._revisions: object = None
        self._time = world.time

    def draw(self) -> None:
        self._follow_world()
        dt, self._time = abs(self.world.time - self._time), self.world.time
        places = self.world.store.places.arrays
        placings = np.column_stack([places.position[self._rows], places.heading[self._rows]])
        self._astir.update(self._rows[(placings != self._placings).any(axis=1)].tolist())
        self._placings = placings
        self.moved = set(self._astir)
        for row in self.moved:
            prop = self._props[row]
            self._place(prop, dt)
            self._fade(prop)
            if prop.kind.swing:
                goal = prop.kind.swing * prop.item.open
                prop.angle = goal + (prop.angle - goal) * 0.5 ** (dt / _SWING)
                prop.hinge.set_h(-prop.angle)
            elif prop.item.holder is None and prop.slip is None:
                self._astir.remove(row)
        for prop in self._changing:
            if prop.state != prop.item._changed:
                prop.state = prop.item._changed
                _show_state(prop.node, self.world.library.item_logic[prop.item.kind], prop.item.state)
        if self._hand_props or self.world.mind.props.playing:
            self._draw_hand_props(dt)

    def _draw_hand_props(self, dt: float) -> None:
        world, props, kinds = self.world, self.world.mind.props, self.world.library.items
        avatars = [self._holder] if self._holder else [world.roster.by_row.get(row) for row in props.playing]
        shown = {(each, *prop) for each in avatars if each and not each.removed for prop in props.shown(each.row)}
        for avatar, name, hand in shown - self._hand_props.keys():
            node = self._solid(name, kinds[name]).copy_to(self.node)
            self._hand_props[avatar, name, hand] = kinds[name], node, 0.0
        for key, (kind, node, size) in list(self._hand_props.items()):
            avatar, name, hand = key
            size += ((key in shown) - size) * (1 - 0.5 ** (dt / _POP))
            if avatar.removed or kinds.get(name) is not kind or (size < 0.05 and key not in shown):
                self._hand_props.pop(key)[1].remove_node()
                continue
            self._hand_props[key] = kind, node, size
            grip = np.array(kind.handles.grip or (0, kind.size[1] / 2, 0)) * (1 - size)
            grown = TransformState.make_pos_hpr_scale(tuple(grip), (0, 0, 0), (max(size, 0.01),) * 3)
            node.set_transform(self._in_hand(kind, avatar, hand).compose(grown))
            _set_opacity(node, self._opacity_of(avatar))

    def frames(self) -> list[tuple["Item", Doubles]]:
        """Where each item's mesh was last drawn: rows of x, y and z axes, then the origin."""
        return [(prop.item, np.array(prop.hinge.get_child(0).get_mat(self.node))) for prop in self._props.values()]

    def frame_of(self, item: "Item") -> Doubles:
        """As in `frames`, for one item, which may have come or moved since."""
        self._follow_world()
        if (prop := self._props[item.row]).slip is None:
            self._place(prop, 0.0)
        return np.array(prop.hinge.get_child(0).get_mat(self.node))

    def boxes(self, start: Doubles, direction: Doubles) -> list[tuple["Item", Any, Doubles, Doubles]]:
        """Each item that a ray with a unit `direction` passes near, its mesh's node, and its low and high corners."""
        offsets = self._placings[:, :3] - start
        squared_misses = np.einsum("ij,ij->i", offsets, offsets) - (offsets @ direction) ** 2
        near = (self._props[row] for row in self._rows[squared_misses < self._radii**2].tolist())
        return [
            (prop.item, prop.hinge.get_child(0), *prop.corners)
            for prop in near
            if prop.opacity and not prop.item.removed
        ]

    def _follow_world(self) -> None:
        held = None if self._holder is None else [*self._holder.holding, *self._holder.wearing]
        if self._revisions == (revisions := (self.world.store.revision, self.world.library.revision, held)):
            return
        self._revisions = revisions
        items = {item.row: item for item in (self.world.items if held is None else held)}
        for row, prop in list(self._props.items()):
            if items.get(row) is not prop.item or prop.item.definition is not prop.kind:
                self._props.pop(row).node.remove_node()
        for row in items.keys() - self._props.keys():
            item, kind = items[row], items[row].definition
            shape = self._solid(item.kind, kind)
            half = np.array(kind.size) / 2  # what the game draws itself is taken to fill its size
            low, high = shape.get_tight_bounds() or (half * (-1, 0, -1), half * (1, 2, 1))
            node = self.node.attach_new_node(item.kind)
            hinge = node.attach_new_node("hinge")
            hinge.set_x(-kind.size[0] / 2)
            shape.copy_to(hinge).set_x(kind.size[0] / 2)
            hinge.set_h(-(angle := kind.swing * item.open))
            self._props[row] = _Prop(item, kind, node, hinge, (np.array(low), np.array(high)), angle=angle)
        self._rows, self._astir = np.array(list(self._props), np.intp), set(self._props)
        self._changing = [prop for prop in self._props.values() if any(part.when for part in prop.kind.parts)]
        self._placings = np.zeros((len(self._rows), 4))
        self._radii = np.array([2 * np.abs(prop.corners).max() + _ARM for prop in self._props.values()])

    def _solid(self, name: str, kind: ItemKind) -> Any:
        if self._solids.get(name, (None,))[0] is not kind:
            node = _modelled(self.world.library.item_models.get(name, ()), kind.model_scale)
            for when in dict.fromkeys(part.when for part in kind.parts):
                parts = solid(shapes.build(part for part in kind.parts if part.when == when), self._vertex_lit)
                parts.reparent_to(node)
                if when:
                    parts.set_tag(_WHEN, when)
            _show_state(node, self.world.library.item_logic.get(name, ItemLogic()), {})
            self._solids[name] = kind, node
        return self._solids[name][1]

    def _opacity_of(self, holder: "Avatar | None") -> float:
        """What is held is as faint as its holder."""
        if holder is None or self._holder:
            return 1.0
        display = self.world.store.display.arrays
        return float(display.colour[holder.row, 3] * (1 - display.intruding[holder.row]))

    def _fade(self, prop: _Prop) -> None:
        item = prop.item
        if (opacity := self._opacity_of(item.holder)) != prop.opacity:
            prop.opacity = opacity
            _set_opacity(prop.node, opacity)
        on_head = item._bone is not None and NECK <= BONE[item._bone] <= JAW
        if (is_in_view := not (on_head and item.holder.first_person) or bool(self._holder)) != prop.is_in_view:
            prop.is_in_view = is_in_view
            prop.node.show(~OTHER_CAMERAS) if is_in_view else prop.node.hide(~OTHER_CAMERAS)

    def _place(self, prop: _Prop, dt: float) -> None:
        item = prop.item
        place = (
            self._on_bone(prop)
            if item.worn
            else self._in_hand(prop.kind, item.holder, item.hand)
            if item.holder
            else TransformState.make_pos_hpr(item.position, (-item.heading, 0, 0))
        )
        if prop.grasp not in (None, (item.holder, item.hand)):
            # It slips from where it was last drawn, and so since then: between two stills, that was long ago.
            prop.slip, prop.slip_began = place.invert_compose(prop.node.get_transform()), self.world.time - dt
        prop.grasp = (item.holder, item.hand)
        if prop.slip is not None:
            left = 0.5 ** (abs(self.world.time - prop.slip_began) / _SETTLE)
            turn = Quat(prop.slip.get_quat())
            turn = Quat(Quat.ident_quat() * (1 - left) + turn * (left if turn.get_r() >= 0 else -left))
            turn.normalize()
            place = place.compose(TransformState.make_pos_quat_scale(prop.slip.get_pos() * left, turn, (1, 1, 1)))
            prop.slip = prop.slip if left > 0.001 else None
        prop.node.set_transform(place)

    def _on_bone(self, prop: _Prop) -> Any:
        """It is as much larger or smaller as its wearer is."""
        row, bone = prop.item.holder.row, str(prop.item._bone)
        wearing, scale = prop.kind.wearing or Wearing(bone), float(self.world.store.places.arrays.scale[row])
        own = np.eye(4)
        own[:3, :3], own[3, :3] = shapes.turning(wearing.turn) * scale, np.array(prop.kind.worn_at(bone)) * scale
        return TransformState.make_mat(Mat4(*(own @ bone_frame(self.world, row, BONE[bone])).ravel()))

    def _in_hand(self, kind: ItemKind, holder: "Avatar", hand: str | None) -> Any:
        if hand == "both":
            middle = sum(palm_frame(self.world, holder.row, side)[3, :3] for side in (0, 1)) / 2
            base = Point3(*(middle - np.array([0, kind.size[1] / 2, 0])))
            return TransformState.make_pos_hpr(base, (-holder.heading, 0, 0))
        side = int(hand == "right")
        # The grip lies in the fist, and whatever is too wide for a fist lies against the palm.
        grip = np.array(kind.handles.grip or (0, kind.size[1] / 2, 0))
        grip[0] += (1 if side else -1) * max(kind.size[0] / 2 - abs(grip[0]) - 0.025, 0) * (kind.size[0] < 0.3)
        frame = palm_frame(self.world, holder.row, side)
        frame[3, :3] -= grip @ frame[:3, :3]
        return TransformState.make_mat(Mat4(*frame.ravel()))

"""Draws a World's items. One that is held follows the hand, and a door swings."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from panda3d.core import GeomNode, Mat4, NodePath, Point3, Quat, TransformState

from altiverse.engine.light.lighting import CASTER_TAG, RIGID_CASTER
from altiverse.engine.render import gpu, shaders
from altiverse.engine.render.bone_frames import palm_frame
from altiverse.engine.scenery import shapes
from altiverse.library.schema.items import ItemKind, ItemPart
from skeleton.core.humanoid import Doubles

if TYPE_CHECKING:
    from altiverse.items.item import Item
    from altiverse.world import World

_SETTLE = 0.05  # the half-life, in seconds, of the jump when an item changes hands
_ARM = 1.0  # metres: a held item may be this far from where the world has it
_SWING = 0.18  # and of a door's way to where it is going


def solid(mesh: shapes.ShapeMesh, vertex_lit: bool = False) -> Any:
    """A node that draws `mesh` in the light of whatever it is put under."""
    holder = GeomNode("solid")
    holder.add_geom(
        gpu.mesh(mesh.triangles, vertex=mesh.positions, normal=mesh.normals, color=mesh.colours, polish=mesh.finishes)
    )
    node = NodePath(holder)
    node.set_shader(shaders.rigid(vertex_lit))
    node.set_shader_inputs(finish=(0.0, 0.0, 0.0), emission=(0.0, 0.0, 0.0))
    node.set_tag(CASTER_TAG, RIGID_CASTER)
    return node


def parts_of(kind: ItemKind) -> list[ItemPart]:
    """An item that says nothing of its looks is a plain box, so that its author can see it."""
    return kind.parts or [ItemPart("box", kind.size, (0, kind.size[1] / 2, 0), round=0.01)]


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


class ItemRenderer:
    def __init__(self, world: "World", parent: Any, vertex_lit: bool = False) -> None:
        self.world, self._vertex_lit = world, vertex_lit
        self.node = parent.attach_new_node("items")
        self._props: dict[int, _Prop] = {}  # by row
        self._astir: set[int] = set()  # the rows to place in each frame: doors, and what is held or has just moved
        self._rows, self._radii, self._placings = np.zeros(0, np.intp), np.zeros(0), np.zeros((0, 4))
        self._solids: dict[str, tuple[ItemKind, Any]] = {}
        self._revisions = (-1, -1)
        self._time = world.time

    def draw(self) -> None:
        if self._revisions != (revisions := (self.world.store.revision, self.world.library.revision)):
            self._revisions = revisions
            self._follow_world()
        dt, self._time = abs(self.world.time - self._time), self.world.time
        places = self.world.store.places.arrays
        placings = np.column_stack([places.position[self._rows], places.heading[self._rows]])
        self._astir.update(self._rows[(placings != self._placings).any(axis=1)].tolist())
        self._placings = placings
        for row in list(self._astir):
            prop = self._props[row]
            self._place(prop, dt)
            if prop.kind.swing:
                goal = prop.kind.swing * prop.item.open
                prop.angle = goal + (prop.angle - goal) * 0.5 ** (dt / _SWING)
                prop.hinge.set_h(-prop.angle)
            elif prop.item.holder is None and prop.slip is None:
                self._astir.remove(row)

    def frames(self) -> list[tuple["Item", Doubles]]:
        """Where each item's mesh was last drawn: rows of x, y and z axes, then the origin."""
        return [(prop.item, np.array(prop.hinge.get_child(0).get_mat(self.node))) for prop in self._props.values()]

    def boxes(self, start: Doubles, direction: Doubles) -> list[tuple["Item", Any, Doubles, Doubles]]:
        """Each item that a ray passes near, the node of its mesh, and that mesh's low and high corners."""
        misses = np.linalg.norm(np.cross(self._placings[:, :3] - start, direction), axis=1)
        near = (self._props[row] for row in self._rows[misses < self._radii].tolist())
        return [(prop.item, prop.hinge.get_child(0), *prop.corners) for prop in near if not prop.item.removed]

    def _follow_world(self) -> None:
        items = {item.row: item for item in self.world.items}
        for row, prop in list(self._props.items()):
            if items.get(row) is not prop.item or prop.item.definition is not prop.kind:
                self._props.pop(row).node.remove_node()
        for row in items.keys() - self._props.keys():
            item, kind = items[row], items[row].definition
            if self._solids.get(item.kind, (None,))[0] is not kind:
                self._solids[item.kind] = (kind, solid(shapes.build(parts_of(kind)), self._vertex_lit))
            low, high = self._solids[item.kind][1].get_tight_bounds()
            node = self.node.attach_new_node(item.kind)
            hinge = node.attach_new_node("hinge")
            hinge.set_x(-kind.size[0] / 2)
            self._solids[item.kind][1].copy_to(hinge).set_x(kind.size[0] / 2)
            self._props[row] = _Prop(
                item, kind, node, hinge, (np.array(low), np.array(high)), angle=kind.swing * item.open
            )
        self._rows, self._astir = np.array(list(self._props), np.intp), set(self._props)
        self._placings = np.zeros((len(self._rows), 4))
        self._radii = np.array([2 * np.abs(prop.corners).max() + _ARM for prop in self._props.values()])

    def _place(self, prop: _Prop, dt: float) -> None:
        item = prop.item
        place = (
            self._in_hand(prop) if item.holder else TransformState.make_pos_hpr(item.position, (-item.heading, 0, 0))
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

    def _in_hand(self, prop: _Prop) -> Any:
        item, kind = prop.item, prop.kind
        assert item.holder is not None
        if item.hand == "both":
            middle = sum(palm_frame(self.world, item.holder.row, side)[3, :3] for side in (0, 1)) / 2
            base = Point3(*(middle - np.array([0, kind.size[1] / 2, 0])))
            return TransformState.make_pos_hpr(base, (-item.holder.heading, 0, 0))
        side = int(item.hand == "right")
        # The grip lies in the fist, and whatever is too wide for a fist lies against the palm.
        grip = np.array(kind.handles.grip or (0, kind.size[1] / 2, 0))
        grip[0] += (1 if side else -1) * max(kind.size[0] / 2 - abs(grip[0]) - 0.025, 0) * (kind.size[0] < 0.3)
        frame = palm_frame(self.world, item.holder.row, side)
        frame[3, :3] -= grip @ frame[:3, :3]
        return TransformState.make_mat(Mat4(*frame.ravel()))

"""A body for the game's rays and colliders to meet: a box on each bone, which follows the pose."""

from typing import Any

import numpy as np
from panda3d.core import BitMask32, CollisionBox, CollisionCapsule, CollisionNode, Mat4, Point3
from ursina import scene
from ursina.collider import Collider
from ursina.hit_info import HitInfo

from altiverse import checks
from altiverse.avatar import Avatar
from altiverse.engine.lifetime import Persistent
from altiverse.errors import AltiverseError
from altiverse.models.model import Model
from altiverse.world import World
from skeleton.core.humanoid import BONE_COUNT, BONES, FOOT, HAND, HEAD, LOWER_LEG, PARENT, Doubles

_RADIUS = 0.2  # metres, of the capsule with which a body itself `intersects`
_CLEARANCE = 0.05  # between that and the floor
_KNEES_TOGETHER = 0.4  # of the hips' height
_MIRROR = np.array([-1.0, 1.0, 1.0])  # a palette turns body space over, which would turn a solid inside out


def _boxes(model: Model) -> dict[int, Doubles]:
    """Low and high corners in the T-pose, by bone. Fingers count as the hand, toes as the foot, eyes as the head."""
    boxes: dict[int, Doubles] = {}
    owners = list(range(BONE_COUNT))
    for bone in np.flatnonzero(model.rig.present).tolist():
        owner = owners[bone] = owners[PARENT[bone]] if bone and owners[PARENT[bone]] in (HEAD, *HAND, *FOOT) else bone
        corners = np.vstack([boxes.get(owner, np.zeros((0, 3))), model.rig.bulk[bone] * _MIRROR])
        boxes[owner] = np.array([corners.min(0) - 1e-4, corners.max(0) + 1e-4])
    return boxes


class BodyCollider(Persistent):
    """Made by `Stage.collider`. It is the `entity` of every hit on the body."""

    def __init__(self, world: World, avatar: Avatar) -> None:
        super().__init__(name=avatar.name)
        self.avatar, self._world = avatar, world
        self._capsule = CollisionCapsule(Point3(0, 0, 0), Point3(0, 1, 0), _RADIUS)
        self.collider = Collider(self, self._capsule)
        self.collider.node_path.node().into_collide_mask = BitMask32.all_off()
        self._ignorer: Any = None
        self._fit()
        self.pose()

    def _fit(self) -> None:
        self._rig_model = model = self._world.store.model_of(self.avatar.row)
        self._boxes = _boxes(model)
        # Ursina knows a collider by its parent, so these are all the Entity's own children.
        self._nodes = {bone: self._add(BONES[bone], *corners) for bone, corners in self._boxes.items()}
        # A FirstPersonController feels its way with one ray at this height, which must not slip between the legs.
        reach = np.array([0.5, 0.22 * model.rig.hip_height, 0.03])
        self._between_knees = self._add("between the knees", -reach, reach)

    def bone_at(self, hit: Any) -> str:
        """The bone that a hit struck, or that is nearest to a point in the world."""
        if self.closed:
            raise AltiverseError(f'the collider of "{self.avatar.name}" has been destroyed')
        if isinstance(hit, HitInfo) and not hit.hit:
            raise AltiverseError("this HitInfo met nothing, and so no bone")
        point = Point3(*checks.point("the point", hit.world_point if isinstance(hit, HitInfo) else hit))

        def gap(bone: int) -> float:
            local, (low, high) = np.array(self._nodes[bone].get_relative_point(scene, point)), self._boxes[bone]
            return float(np.linalg.norm(local - local.clip(low, high)))

        return BONES[min(self._boxes, key=gap)]

    def spare(self, entity: Any) -> None:
        """Keep the body out of the way of the controller that carries it, if that has an `ignore_list`."""
        ignorer = getattr(entity, "ignore_list", None)
        if ignorer is not self._ignorer:
            if self._ignorer is not None:
                self._ignorer[:] = [other for other in self._ignorer if other is not self]
            self._ignorer = ignorer if isinstance(ignorer, list) else None
            if self._ignorer is not None:
                self._ignorer.append(self)

    def pose(self) -> None:
        if self._rig_model is not self._world.store.model_of(self.avatar.row):
            for node in (*self._nodes.values(), self._between_knees):
                node.remove_node()
            self._fit()
        avatar, model = self.avatar, self._rig_model
        self.set_pos_hpr(scene, avatar.position, (-avatar.heading, 0, 0))
        palette = np.empty((1, model.joint_count, 3, 4), np.float32)
        self._world.body.poser.write_palettes(np.array([avatar.row], np.int32), model, palette)
        frames = np.zeros((BONE_COUNT, 4, 4))
        frames[:, :, :3], frames[:, 3, 3] = palette[0, :BONE_COUNT].swapaxes(1, 2), 1
        frames = frames @ np.array(scene.get_mat(self))
        joints = np.einsum("bi,bij->bj", model.rig.rest, frames[:, :3, :3]) + frames[:, 3, :3]
        frames[:, 0] *= -1
        for node, frame in zip(self._nodes.values(), frames[list(self._nodes)].reshape(-1, 16).tolist(), strict=True):
            node.set_mat(Mat4(*frame))

        scale = float(self._world.store.places.arrays.scale[avatar.row])
        left, right = joints[list(LOWER_LEG)]
        apart = float(np.linalg.norm((right - left)[[0, 2]]))
        together = 0.01 < apart < _KNEES_TOGETHER * model.rig.hip_height * scale and avatar.stance == "stand"
        self._between_knees.set_collide_mask(CollisionNode.get_default_collide_mask() if together else 0)
        if together:
            turn = np.degrees(np.arctan2(right[2] - left[2], right[0] - left[0]))
            self._between_knees.set_pos_hpr_scale(Point3(*(left + right) / 2), (turn, 0, 0), (apart, scale, scale))

        ends = np.array([joints[list(FOOT)].mean(0), joints[HEAD]])
        ends[:, 1] = np.maximum(ends[:, 1], _RADIUS * scale + _CLEARANCE)
        self._capsule.point_a, self._capsule.point_b = Point3(*ends[0]), Point3(*ends[1])
        self._capsule.radius = _RADIUS * scale

    def _add(self, name: str, low: Doubles, high: Doubles) -> Any:
        node = CollisionNode(name)
        node.add_solid(CollisionBox(Point3(*low), Point3(*high)))
        return self.attach_new_node(node)

    def _close(self) -> None:
        self.spare(None)
        del self._world

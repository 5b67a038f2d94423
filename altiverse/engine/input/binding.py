"""Keeps an avatar and one of the game's Entities together, whichever of the two moves."""

import math
from typing import Any

from panda3d.core import Vec3
from ursina import scene

from altiverse import checks
from altiverse.avatar import Avatar
from altiverse.engine.lifetime import is_gone
from altiverse.events import Point
from altiverse.world import World


class EntityBinding:
    def __init__(self, world: World, avatar: Avatar, entity: Any, offset: Point) -> None:
        self.entity, self._avatar, self._offset = entity, avatar, offset
        self._controllers = world.mind.controllers
        self._controllers.attach(avatar._own_row, *self._standing(), self._teleport)
        self._note()

    def before_step(self) -> None:
        """Being carried by its parent, as on a platform, is not the Entity's own movement."""
        entity = self.entity
        own = scene.get_relative_vector(entity.get_parent(), entity.get_pos() - self._local)
        self._controllers.follow(self._avatar.row, *self._standing(), math.hypot(own.x, own.z))
        self._note()

    def after_step(self) -> None:
        """Height and heading are passed on as changes, so that the controller's own gravity and mouse still work."""
        if not self._avatar.removed and self._controllers.leads(self._avatar.row) and not is_gone(self.entity):
            (x, y, z), turn = self._avatar.position, self._avatar.heading - self._heading
            self._put((x, self._standing()[0][1] + y - self._height, z), turn)

    def _teleport(self) -> None:
        if not is_gone(self.entity):
            self._put(self._avatar.position, self._avatar.heading - self._standing()[1])

    def _put(self, point: Point, turn: float) -> None:
        entity = self.entity
        if abs(turn := math.remainder(turn, 360)) > 1e-3:
            entity.rotation_y += turn
        entity.set_pos(scene, entity.get_pos(scene) + Vec3(*point) - Vec3(*self._standing()[0]))
        self._note()

    def _note(self) -> None:
        self._local, self._height, self._heading = self.entity.get_pos(), self._avatar.position.y, self._avatar.heading

    def _standing(self) -> tuple[Point, float]:
        """Where the Entity has the avatar stand, and its heading."""
        forward, (right, up, ahead) = self.entity.forward, self._offset
        turn = math.atan2(forward.x, forward.z)
        sine, cosine = math.sin(turn), math.cos(turn)
        point = self.entity.get_pos(scene) + Vec3(right * cosine + ahead * sine, up, ahead * cosine - right * sine)
        return checks.point("the Entity's position", point), checks.number("the Entity's heading", math.degrees(turn))

"""Shares an avatar between a game's own controller and its orders.

The avatar follows the controller, until a walk, a task or a teleport has it lead. It leads until that is over, or
until the controller moves by itself.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

from altiverse.events import Moved, Point
from altiverse.mind.behaviour.tasks import Tasks
from altiverse.mind.items.seats import Seats
from altiverse.mind.navigation.mover import Mover
from altiverse.state.motion.motion import Motion
from altiverse.state.store import Store

PLAYER_MOVED = "the player moved"
_STILL = 0.002  # metres in a frame
_JUMP = 0.35  # metres up or down: more than a controller and an avatar disagree about a stair
_MOVED_BEFORE = 0.3  # metres in the frame of an order, past which the order sets out from the new place
_AT_REST = 0.05  # metres a second
_LAPSE = 2.5  # seconds without word, after which a controller counts as gone


@dataclass
class _Controller:
    point: Point  # where it last was
    heard: float
    leading: bool = False
    teleported: Callable[[], None] | None = None


class Controllers:
    def __init__(self, store: Store, motion: Motion, mover: Mover, tasks: Tasks, seats: Seats) -> None:
        self._store, self._motion, self._mover, self._tasks, self._seats = store, motion, mover, tasks, seats
        self._controllers: dict[int, _Controller] = {}
        self._following = False
        tasks.is_controlled = self.has
        store.events.on(Moved, self._moved)

    def has(self, row: int) -> bool:
        controller = self._controllers.get(row)
        return bool(controller and (controller.teleported or self._store.clock.now - controller.heard < _LAPSE))

    def leads(self, row: int) -> bool:
        """Whether the controller is to go where the avatar does."""
        return row in self._controllers and not self._motion.course.arrays.leashes["bound"][row]

    def attach(self, row: int, point: Point, heading: float, teleported: Callable[[], None] | None = None) -> None:
        self._controllers.pop(row, None)
        self._tasks.interrupt(row, reason := "a controller took the avatar over")
        self._mover.follow(row, point, heading, reason)
        self._controllers[row] = _Controller(point, self._store.clock.now, teleported=teleported)

    def forget(self, row: int) -> None:
        self._controllers.pop(row, None)

    def follow(self, row: int, point: Point, heading: float, travelled: float | None = None) -> None:
        """`travelled` is how far the controller has gone by itself over the floor, if the caller knows."""
        if not self.has(row):
            return self.attach(row, point, heading)
        controller, (x, y, z) = self._controllers[row], self._store.places.arrays.position[row].tolist()
        if travelled is None:  # it has stayed behind, or the game has had it keep up
            travelled = min(math.dist(point[::2], place) for place in (controller.point[::2], (x, z)))
        jumped = abs(point[1] - y) > _JUMP and abs(point[1] - controller.point[1]) > _STILL
        controller.point, controller.heard = point, self._store.clock.now
        was_leading, controller.leading = controller.leading, self._is_busy(row)
        self._following = True
        try:
            if controller.leading and not was_leading:  # whatever it did in this frame came before the order
                if travelled > _MOVED_BEFORE or jumped:
                    self._mover.displace(row, point, heading)
            elif not controller.leading:
                self._mover.follow(row, point, heading, PLAYER_MOVED, smoothly=True)
            elif travelled > _STILL or jumped:
                self._take_back(row, point, heading)
                controller.leading = False
        finally:
            self._following = False

    def _is_busy(self, row: int) -> bool:
        if self._tasks.under_way(row):
            return True
        if not self.leads(row):
            return False
        moving = math.hypot(*self._store.places.arrays.velocity[row].tolist()) > _AT_REST
        return moving or self._mover.has_orders(row) or self._motion.stance(row) == "sit"

    def _take_back(self, row: int, point: Point, heading: float) -> None:
        """One who sits on no item stays seated, since the controller may be a vehicle."""
        self._tasks.interrupt(row, PLAYER_MOVED)
        if self._seats.seat_of(row):
            self._mover.set_stance(row, "stand")
        self._mover.follow(row, point, heading, PLAYER_MOVED, smoothly=True)

    def _moved(self, row: int, event: Moved) -> None:
        if event.teleported and not self._following and (controller := self._controllers.get(row)):
            controller.point = event.position if controller.teleported else controller.point
            if controller.teleported:
                controller.teleported()

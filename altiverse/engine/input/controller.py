"""A third-person controller: keys move an avatar, and the mouse orbits the camera."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from ursina import Entity, TextField, Vec3, application, camera, held_keys, mouse, raycast, scene

from altiverse.engine.input.interaction import Interaction, best_interaction, give_or_drop
from altiverse.engine.stage import Stage, is_gone, mouse_is_on_ui
from altiverse.errors import AltiverseError, log
from altiverse.events import Point
from skeleton.core.humanoid import HEAD, Doubles

if TYPE_CHECKING:
    from altiverse.avatar import Avatar

# Given where the camera looks, the unit direction to the camera and how far it would like to be: how far it may be.
Room = Callable[[Doubles, Doubles, float], float]

KEYS = (
    ("WASD", "walk"),
    ("Shift", "run"),
    ("Space", "jump"),
    ("C", "crouch"),
    ("E", "use"),
    ("Drag", "look"),
    ("Wheel", "zoom"),
    ("V", "face"),
)
_DEGREES_A_HEIGHT = 220.0  # that the camera turns when the mouse travels the window's height
_PITCHES = (-25.0, 75.0)
_DISTANCES = (1.0, 7.0)
_TOO_CLOSE = 0.8  # metres: rather than come nearer than this, a cornered camera rises


def clear_of_colliders(start: Doubles, direction: Doubles, distance: float) -> float:
    hit = raycast(Vec3(*start), Vec3(*direction), distance + 0.2) if scene.collidables else None
    return max(float(hit.distance) - 0.2, 0.05) if hit is not None and hit.hit else distance


class PlayerController(Entity):
    """It ignores the keys while a text field has focus, and drags that begin on the interface.

    `room` keeps the camera out of walls; by default those are the game's colliders.
    """

    def __init__(
        self,
        stage: Stage,
        avatar: "Avatar",
        *,
        walk_speed: float = 1.5,
        run_speed: float = 4.0,
        distance: float = 3.3,
        room: Room = clear_of_colliders,
    ) -> None:
        super().__init__(eternal=True)
        self.stage, self.avatar, self.room = stage, avatar, room
        self.walk_speed, self.run_speed = walk_speed, run_speed
        self.yaw, self.pitch, self.distance = avatar.heading, 11.0, distance
        self.offers: dict[str, Interaction] = {}  # what each of the keys E and Q would do now
        self._velocity: Point = (0.0, 0.0, 0.0)
        self._drag: tuple[float, float] | None = None
        self._swing = 0.0  # degrees of yaw that the camera still has to go
        self._focus = self._focus_goal()
        self._reach, self._lift = distance, 0.0
        stage.after_step.append(self._place_camera)
        self._place_camera(0.0)

    @property
    def typing(self) -> bool:
        """Whether the keys belong to the interface."""
        fields = (entity for entity in scene.entities if isinstance(entity, TextField) and not is_gone(entity))
        focused = any(field.active and field.enabled and not field.has_disabled_ancestor() for field in fields)
        return focused or self.stage.keyboard_owner is not None

    def update(self) -> None:
        if self.avatar.removed:
            return
        self._orbit()
        self._walk()
        offers = {"e": best_interaction(self.stage, self.avatar), "q": give_or_drop(self.stage, self.avatar)}
        self.offers = {key: offer for key, offer in offers.items() if offer is not None}

    def input(self, key: str) -> None:
        if self.avatar.removed:
            return
        if key in ("left mouse down", "right mouse down") and application.window_type == "onscreen":
            self._drag = None if mouse_is_on_ui() else (mouse.x, mouse.y)
        elif key in ("left mouse up", "right mouse up"):
            self._drag = None
        elif key in ("scroll up", "scroll down") and not mouse_is_on_ui():
            self.distance = float(np.clip(self.distance * (0.88 if key == "scroll up" else 1 / 0.88), *_DISTANCES))
        elif key in ("space", "c", "v", *self.offers) and not self.typing:
            try:
                self._press(key)
            except AltiverseError as error:
                log.warning("%s", error)

    def on_disable(self) -> None:
        if hasattr(self, "avatar") and not self.avatar.removed and any(self._velocity):
            self._velocity = (0.0, 0.0, 0.0)
            self.avatar.move(self._velocity)

    def _press(self, key: str) -> None:
        if key == "space":
            self.avatar.jump()
        elif key == "c":
            self.avatar.stance = "crouch" if self.avatar.stance == "stand" else "stand"
        elif key == "v":
            behind = (self.avatar.heading - self.yaw - self._swing + 180) % 360 - 180
            self._swing += behind - math.copysign(180, behind) * (abs(behind) < 90)
        else:
            self.offers[key].take()

    def _orbit(self) -> None:
        if mouse.locked:
            across, up = mouse.velocity[0], mouse.velocity[1]
        elif self._drag is not None and not mouse.is_outside:
            across, up = mouse.x - self._drag[0], mouse.y - self._drag[1]
            self._drag = (mouse.x, mouse.y)
        else:
            return
        self.yaw += across * _DEGREES_A_HEIGHT
        self.pitch = float(np.clip(self.pitch - up * _DEGREES_A_HEIGHT * 0.6, *_PITCHES))

    def _walk(self) -> None:
        right, ahead = held_keys["d"] - held_keys["a"], held_keys["w"] - held_keys["s"]
        velocity = (0.0, 0.0, 0.0)
        if (right or ahead) and not self.typing:
            running = any(held_keys[key] for key in ("shift", "left shift", "right shift"))
            speed = self.run_speed if running else self.walk_speed
            speed *= 0.5 if self.avatar.stance == "crouch" else 1.0
            way = math.radians(round(self.yaw)) + math.atan2(right, ahead)
            velocity = (round(speed * math.sin(way), 2), 0.0, round(speed * math.cos(way), 2))
        # Only a change is passed on, since a call to move would end a walk to a chair.
        if velocity != self._velocity:
            self._velocity = velocity
            self.avatar.move(velocity)

    def _focus_goal(self) -> Doubles:
        x, _, z = self.avatar.position
        return np.array([x, self.stage.world.body.poser.bone_position(self.avatar.row, HEAD)[1] - 0.12, z])

    def _place_camera(self, dt: float) -> None:
        if self.avatar.removed or self.is_empty() or not self.enabled:
            return
        goal = self._focus_goal()
        self._focus[[0, 2]] = goal[[0, 2]]
        self._focus[1] = goal[1] + (self._focus[1] - goal[1]) * 0.5 ** (dt / 0.15)
        turn = self._swing * (1 - 0.5 ** (dt / 0.1))
        self.yaw, self._swing = self.yaw + turn, self._swing - turn

        lifts = np.linspace(0, _PITCHES[1] - self.pitch, 8)
        roomy = (lift for lift in lifts if self.room(self._focus, self._away(lift), _TOO_CLOSE) >= _TOO_CLOSE)
        wanted = next(roomy, lifts[-1])
        self._lift = wanted + (self._lift - wanted) * 0.5 ** (dt / 0.08)
        away = self._away(self._lift)
        # It comes in at once, so that it is never in a wall, and goes out again gently.
        self._reach = self.distance + (self._reach - self.distance) * 0.5 ** (dt / 0.15)
        self._reach = self.room(self._focus, away, self._reach)
        camera.world_position = Vec3(*(self._focus + away * self._reach))
        camera.world_rotation = Vec3(self.pitch + self._lift, self.yaw, 0)

    def _away(self, lift: Any) -> Doubles:
        yaw, pitch = math.radians(self.yaw), math.radians(self.pitch + lift)
        return np.array([-math.sin(yaw) * math.cos(pitch), math.sin(pitch), -math.cos(yaw) * math.cos(pitch)])

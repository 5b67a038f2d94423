"""A player's controller: keys or a gamepad move an avatar, and the camera follows it or looks through its eyes."""

import math
import time
from typing import Any

import numpy as np
from ursina import TextField, Vec3, application, camera, held_keys, mouse, scene

from altiverse.avatar import Avatar
from altiverse.engine.input.camera_collision import LevelRoom, Room, fade_people
from altiverse.engine.input.interaction import Interaction, best_interaction, give_or_drop
from altiverse.engine.lifetime import Persistent, is_gone
from altiverse.engine.stage import Stage, mouse_is_on_ui
from altiverse.errors import AltiverseError, log
from altiverse.events import Moved, Point
from altiverse.playing import Playing
from skeleton.core.humanoid import HEAD, LEFT_EYE, Doubles

KEYS = (
    ("WASD", "walk"),
    ("Shift", "run"),
    ("Space", "jump"),
    ("C", "crouch"),
    ("E", "use"),
    ("Drag", "look"),
    ("Wheel", "zoom"),
    ("V", "face"),
    ("P", "view"),
)
_BUTTONS = {
    "gamepad a": "space",
    "gamepad b": "c",
    "gamepad x": "e",
    "gamepad y": "q",
    "gamepad left shoulder": "v",
    "gamepad right stick": "p",
}
_ZOOMS = {"scroll up": 0.88, "scroll down": 1 / 0.88, "gamepad dpad up": 0.75, "gamepad dpad down": 1 / 0.75}
_RUN_KEYS = ("shift", "left shift", "right shift", "gamepad left stick", "gamepad right trigger")
_DEAD_ZONE = 0.15
_STICK_DEGREES = 170.0  # a second, with the right stick pushed all the way
_DEGREES_A_HEIGHT = 220.0  # that the camera turns when the mouse travels the window's height
_PITCHES = (-25.0, 75.0)
_FIRST_PERSON_PITCHES = (-80.0, 80.0)
_NECK_TURN = 20.0  # degrees that a first-person view turns before a standing body follows
_EYES_AHEAD = 0.14  # metres before the head's pivot, so that one looks down past the chest
_DISTANCES = (1.0, 7.0)
_TOO_CLOSE = 0.8  # metres: rather than come nearer than this, a cornered camera rises


def _stick(side: str) -> tuple[float, float]:
    """Right and up, within the unit circle, and rising from nothing at the edge of the dead zone."""
    x, y = float(held_keys[f"gamepad {side} stick x"]), float(held_keys[f"gamepad {side} stick y"])
    if not (push := math.hypot(x, y)) > _DEAD_ZONE:
        return 0.0, 0.0
    scale = (min(push, 1) - _DEAD_ZONE) / (1 - _DEAD_ZONE) / push
    return x * scale, y * scale


class PlayerController(Persistent):
    """It ignores the keys while a text field has focus, and drags that begin on the interface.

    `room` keeps the camera out of scenery; by default that is the game's colliders, its ground and the furniture.
    """

    def __init__(
        self,
        stage: Stage,
        avatar: Avatar,
        *,
        walk_speed: float = 1.5,
        run_speed: float = 4.0,
        distance: float = 3.3,
        room: Room | None = None,
        first_person: bool | None = None,
    ) -> None:
        if not isinstance(stage, Stage):
            raise AltiverseError(f"a PlayerController takes a Stage and then an avatar, not {stage!r:.80}")
        stage.check(avatar)
        super().__init__()
        self.stage, self.avatar, self.room = stage, avatar, room or LevelRoom(stage, avatar)
        self.walk_speed, self.run_speed = walk_speed, run_speed
        avatar.holds_ground = True
        if first_person is not None:
            self.first_person = first_person
        self.yaw, self.pitch, self.distance = avatar.heading, 0.0 if self.first_person else 11.0, distance
        self.offers: dict[str, Interaction] = {}  # what each of the keys E and Q would do now
        self._velocity: Point = (0.0, 0.0, 0.0)
        self._face: float | None = None
        self._task: object = None  # what E or Q last began
        self._drag: tuple[float, float] | None = None
        self._swing = 0.0  # degrees of yaw that the camera still has to go
        self._looked = self.yaw  # where the view was when the body last had a chance to follow it
        self._heading = avatar.heading  # as the camera last saw it
        self._focus = self._focus_goal()
        self._lean: Doubles | None = None  # from the feet to a first-person camera's pivot
        self._reach, self._lift = distance, 0.0
        stage.after_step.append(self._place_camera)
        stage.on_close.append(self.close)
        stage.world.on(Moved, self._look_on_arrival)
        self._place_camera(0.0)

    @property
    def first_person(self) -> bool:
        """Whether the camera looks through the avatar's eyes. It is the avatar's own `first_person`."""
        return not self.avatar.removed and self.avatar.first_person

    @first_person.setter
    def first_person(self, first_person: bool) -> None:
        self.avatar.first_person = first_person

    @property
    def typing(self) -> bool:
        """Whether the keys belong to the interface."""
        return text_field_has_focus() or self.stage.keyboard_owner is not None

    def update(self) -> None:
        if self.closed or self.avatar.removed:
            return
        self._orbit()
        self._walk()
        offers = {"e": best_interaction(self.stage, self.avatar), "q": give_or_drop(self.stage, self.avatar)}
        self.offers = {key: offer for key, offer in offers.items() if offer is not None}

    def input(self, key: str) -> None:
        if self.closed or self.avatar.removed:
            return
        key = _BUTTONS.get(key, key)
        if key in ("left mouse down", "right mouse down") and application.window_type == "onscreen":
            self._drag = None if mouse_is_on_ui() else (mouse.x, mouse.y)
        elif key in ("left mouse up", "right mouse up"):
            self._drag = None
        elif key in _ZOOMS and (key.startswith("gamepad") or not mouse_is_on_ui()):
            self.distance = float(np.clip(self.distance * _ZOOMS[key], *_DISTANCES))
        elif key in ("space", "c", "v", "p", *self.offers) and not self.typing:
            try:
                self._press(key)
            except AltiverseError as error:
                log.warning("%s", error)

    def on_disable(self) -> None:
        if hasattr(self, "_velocity") and not self.closed:
            self._let_go()

    def _let_go(self) -> None:
        self.stage.world.store.display.arrays.veil[:] = 0
        if not self.avatar.removed and not self.avatar.remote and any(self._velocity):
            self._velocity = (0.0, 0.0, 0.0)
            self.avatar.move(self._velocity)

    def _close(self) -> None:
        """The avatar stops and has its head back, and the camera stays where it is."""
        self._let_go()
        if self.first_person:
            self.first_person = False
        self.offers = {}
        self.stage.world.off(Moved, self._look_on_arrival)
        self.stage.after_step[:] = [call for call in self.stage.after_step if call != self._place_camera]
        self.stage.on_close[:] = [call for call in self.stage.on_close if call != self.close]

    def _look_on_arrival(self, event: Moved) -> None:
        """In first person, a teleport or a restored game that turns the body turns the view."""
        put_here = event.teleported and event.avatar is self.avatar
        if put_here and self.first_person and abs((event.heading - self._heading + 180) % 360 - 180) > 1:
            self.yaw = self._looked = event.heading

    def _press(self, key: str) -> None:
        if key == "space":
            self.avatar.jump()
        elif key == "c":
            self.avatar.stance = "crouch" if self.avatar.stance == "stand" else "stand"
        elif key == "p":
            self.first_person = not self.first_person
        elif key == "v":
            self.first_person = False
            behind = (self.avatar.heading - self.yaw - self._swing + 180) % 360 - 180
            self._swing += behind - math.copysign(180, behind) * (abs(behind) < 90)
        else:
            self._task = self.offers[key].take()

    def _orbit(self) -> None:
        across = up = 0.0
        if mouse.locked:
            across, up = mouse.velocity[0], mouse.velocity[1]
        elif self._drag is not None and not mouse.is_outside:
            across, up = mouse.x - self._drag[0], mouse.y - self._drag[1]
            self._drag = (mouse.x, mouse.y)
        clock: Any = time  # Ursina keeps its frame time on this module
        x, y = (push * _STICK_DEGREES * min(clock.dt, 0.1) for push in _stick("right"))
        self.yaw += across * _DEGREES_A_HEIGHT + x
        if up or y:
            self.pitch -= (up * _DEGREES_A_HEIGHT + y) * (1.0 if self.first_person else 0.6)
            self.pitch = float(np.clip(self.pitch, *(_FIRST_PERSON_PITCHES if self.first_person else _PITCHES)))

    def _walk(self) -> None:
        right, ahead = held_keys["d"] - held_keys["a"], held_keys["w"] - held_keys["s"]
        push, way = float(bool(right or ahead)), math.degrees(math.atan2(right, ahead))
        if not push:  # in steps, since a thumb is never still and each change is sent to everyone
            right, ahead = _stick("left")
            push, way = round(math.hypot(right, ahead), 1), round(math.degrees(math.atan2(right, ahead)) / 3) * 3
        velocity, face = (0.0, 0.0, 0.0), float(round(self.yaw) % 360) if self.first_person else None
        if push and not self.typing:
            speed = self.run_speed if any(held_keys[key] > 0.5 for key in _RUN_KEYS) else self.walk_speed
            speed *= push * (0.5 if self.avatar.stance == "crouch" else 1.0)
            way = math.radians(round(self.yaw) + way)
            velocity = (round(speed * math.sin(way), 2), 0.0, round(speed * math.cos(way), 2))
        # Only a change is passed on, since a call to move would end a walk to a chair.
        if velocity != self._velocity or (face != self._face if any(velocity) else self._turns_to_view()):
            self._velocity, self._face = velocity, face
            self.avatar.move(velocity, face)
        self._looked = self.yaw

    def _turns_to_view(self) -> bool:
        """Someone who stands idle turns with a first-person view. Looking about interrupts nothing."""
        if not self.first_person or self.yaw == self._looked or self.avatar.stance not in ("stand", "crouch"):
            return False
        busy = (isinstance(self._task, Playing) and not self._task.done) or math.hypot(*self.avatar.velocity) > 0.05
        return not busy and abs((self.yaw - self.avatar.heading + 180) % 360 - 180) > _NECK_TURN

    def _focus_goal(self) -> Doubles:
        x, _, z = self.avatar.position
        return np.array([x, self.stage.world.body.poser.bone_position(self.avatar.row, HEAD)[1] - 0.12, z])

    def _place_camera(self, dt: float) -> None:
        if self.is_empty() or self.avatar.removed:
            self.close()
        if self.closed or not self.enabled:
            return
        goal, self._heading = self._focus_goal(), self.avatar.heading
        self._focus[[0, 2]] = goal[[0, 2]]
        self._focus[1] = goal[1] + (self._focus[1] - goal[1]) * 0.5 ** (dt / 0.15)
        turn = self._swing * (1 - 0.5 ** (dt / 0.1))
        self.yaw, self._swing = self.yaw + turn, self._swing - turn
        eye = self._at_eyes(dt) if self.first_person else self._behind(dt)
        camera.world_position = Vec3(*eye)
        camera.world_rotation = Vec3(self.pitch + self._lift, self.yaw, 0)
        fade_people(self.stage, self.avatar, eye, dt)

    def _at_eyes(self, dt: float) -> Doubles:
        """It goes with the feet and eases after the head, so that nods and steps do not shake the view."""
        avatar, store = self.avatar, self.stage.world.store
        rest, scale = store.model_of(avatar.row).rig.rest, float(store.places.arrays.scale[avatar.row])
        lean = np.subtract(avatar.bone_position("head"), avatar.position)
        lean[1] += (rest[LEFT_EYE, 1] - rest[HEAD, 1]) * scale
        self._lean = lean if self._lean is None else lean + (self._lean - lean) * 0.5 ** (dt / 0.1)
        self._lift = 0.0
        start = np.add(avatar.position, (0, self._lean[1], 0))
        way = self._lean * (1, 0, 1) - self._away(-self.pitch) * _EYES_AHEAD * scale
        length = max(float(np.linalg.norm(way)), 1e-6)
        return np.asarray(start + way / length * self.room(start, way / length, length))

    def _behind(self, dt: float) -> Doubles:
        if self._lean is not None:  # it has just left the first-person view
            self._lean, self.pitch = None, float(np.clip(self.pitch, *_PITCHES))
        # It comes in at once, so that it is never in a wall, and goes out again gently.
        wanted = self.distance + (self._reach - self.distance) * 0.5 ** (dt / 0.15)
        self._reach = self.room(self._focus, self._away(0), max(wanted, _TOO_CLOSE))
        lift = 0.0
        if self._reach < _TOO_CLOSE:
            lifts = np.linspace(0, _PITCHES[1] - self.pitch, 8)[1:]
            roomy = (lift for lift in lifts if self.room(self._focus, self._away(lift), _TOO_CLOSE) >= _TOO_CLOSE)
            lift = next(roomy, lifts[-1])
        self._lift = lift + (self._lift - lift) * 0.5 ** (dt / 0.08) if lift or self._lift > 0.01 else 0.0
        away = self._away(self._lift)
        self._reach = self.room(self._focus, away, wanted) if self._lift else min(self._reach, wanted)
        return self._focus + away * self._reach

    def _away(self, lift: Any) -> Doubles:
        yaw, pitch = math.radians(self.yaw), math.radians(self.pitch + lift)
        return np.array([-math.sin(yaw) * math.cos(pitch), math.sin(pitch), -math.cos(yaw) * math.cos(pitch)])


def text_field_has_focus() -> bool:
    fields = (entity for entity in scene.entities if isinstance(entity, TextField) and not is_gone(entity))
    return any(field.active and field.enabled and not field.has_disabled_ancestor() for field in fields)

"""A window on a replay: a camera to orbit, and a bar to scrub along."""

import math
import time
from typing import Any

import numpy as np
from ursina import Entity, Vec3, application, camera, color, held_keys, mouse, window

from altiverse.app.lounge.drawing import draw_lounge
from altiverse.app.lounge.game import aim_lens, open_app
from altiverse.app.replays import is_in_lounge
from altiverse.engine.floor import BACKDROP, add_floor
from altiverse.engine.stage import Stage
from altiverse.engine.text import PlainText
from altiverse.replay import Replay

_KEYS = "Space pause     ← → 5 s     , . a frame     ↑ ↓ speed     Home start     Tab follow     drag, wheel camera"
_PANEL, _BAR = 0.11, -0.43  # the panel's height, and the bar's y, where the window is 1 high
_SKIPS = {"left arrow": -5.0, "right arrow": 5.0, ",": -1 / 30, ".": 1 / 30}
_CAMERA_HALF_LIFE = 0.25


class Viewer(Entity):
    def __init__(self, replay: Replay, follow: str | None, in_room: bool) -> None:
        super().__init__(eternal=True, ignore_paused=True)
        self.replay, self.follow = replay, follow
        self._yaw, self._pitch = (0.0, 12.0) if in_room else (200.0, 12.0)
        self._zoom = 1.0
        self._farthest = 4.2 if in_room else 60.0  # so that the camera starts inside the walls
        self._focus: Any = None
        self._dragging: str | None = None
        panel = {"parent": camera.ui, "model": "quad", "origin": (-0.5, 0)}
        self._panel = Entity(**panel, color=color.rgba(0.09, 0.07, 0.09, 0.8), y=-0.5 + _PANEL / 2, z=2)
        self._track = Entity(**panel, color=color.rgba(1, 1, 1, 0.25), y=_BAR + 0.015, z=1)
        self._played = Entity(**panel, color=color.rgba(0.98, 0.75, 0.35, 1), y=_BAR + 0.015)
        size = max(11, round(window.size[1] / 50))
        self._clock = PlainText(size=size, bold=True, y=_BAR - 0.015)
        self._keys = PlainText(_KEYS, size=size, ink=(215, 205, 195), origin=(0.5, 0.5), y=_BAR - 0.015)

    def update(self) -> None:
        clock: Any = time  # Ursina keeps its frame time on this module
        dt, width = min(float(clock.dt), 0.25), camera.aspect_ratio - 0.08
        if not held_keys["left mouse"]:
            self._dragging = None
        if self._dragging == "bar":
            self._scrub(width)
        else:
            self.replay.step(dt)
        if self._dragging == "camera":
            self._yaw += mouse.velocity[0] * 200
            self._pitch = min(max(self._pitch - mouse.velocity[1] * 200, -5), 85)
        self._aim(dt)
        self._show(width)

    def input(self, key: str) -> None:
        replay, key = self.replay, key.removesuffix(" hold") if key.removesuffix(" hold") in _SKIPS else key
        if key == "left mouse down":
            self._dragging = "bar" if mouse.y < -0.5 + _PANEL else "camera"
            if self._dragging == "bar":
                self._scrub(camera.aspect_ratio - 0.08)
        elif key == "space" and replay.finished:
            replay.seek(0)
            replay.paused = False
        elif key == "space":
            replay.paused = not replay.paused
        elif key in _SKIPS:
            replay.paused |= abs(_SKIPS[key]) < 1
            replay.seek(replay.time + _SKIPS[key])
        elif key in ("up arrow", "down arrow"):
            faster = abs(replay.speed) * (2 if key == "up arrow" else 0.5)
            replay.speed = math.copysign(min(max(faster, 1 / 64), 1024), replay.speed)
        elif key == "home":
            replay.seek(0)
        elif key == "tab":
            ids = [None, *(avatar.id for avatar in replay.world.avatars)]
            self.follow = ids[(ids.index(self.follow) + 1) % len(ids)] if self.follow in ids else None
        elif key in ("scroll up", "scroll down"):
            self._zoom = min(max(self._zoom * (0.88 if key == "scroll up" else 1 / 0.88), 0.1), 10)

    def _scrub(self, width: float) -> None:
        goal = min(max(mouse.x / width + 0.5, 0), 1) * self.replay.duration
        if abs(goal - self.replay.time) > 1e-3:
            self.replay.seek(goal)

    def _aim(self, dt: float) -> None:
        avatars = self.replay.world.avatars
        shown = [avatar for avatar in avatars if self.follow in (avatar.id, avatar.name)] or avatars
        places = np.array([avatar.position for avatar in shown] or [(0.0, 0.0, 0.0)])
        low, high = places.min(0), places.max(0)
        goal = np.array([*((low + high) / 2 + (0, 0.9, 0)), min(3.2 + 0.7 * math.dist(low, high), self._farthest)])
        self._focus = goal if self._focus is None else goal + (self._focus - goal) * 0.5 ** (dt / _CAMERA_HALF_LIFE)
        camera.rotation = Vec3(self._pitch, self._yaw, 0)
        camera.position = Vec3(*self._focus[:3]) - camera.forward * float(self._focus[3] * self._zoom)
        aim_lens(1.0)

    def _show(self, width: float) -> None:
        replay = self.replay
        self._panel.x, self._panel.scale = -camera.aspect_ratio / 2, (camera.aspect_ratio, _PANEL)
        self._track.x = self._played.x = self._clock.x = -width / 2
        self._keys.x = width / 2
        self._track.scale = (width, 0.012)
        self._played.scale = (max(width * replay.time / max(replay.duration, 1e-3), 1e-3), 0.012)
        state = "paused" if replay.paused else f"×{replay.speed:g}"
        self._clock.text = f"{_clock(replay.time)} / {_clock(replay.duration)}   {state}"


def open_viewer(replay: Replay, size: tuple[int, int], follow: str | None) -> Any:
    """Returns the app, to be run."""
    app = open_app(size)
    stage = Stage(replay.world, name_tags=True)
    if in_lounge := is_in_lounge(replay):
        draw_lounge(stage)
    else:
        add_floor(stage.lit, False)
        window.color = color.rgba(*BACKDROP[:3], 1)
    application.paused = True  # so the Stage takes steps of no length, and time is the viewer's to give
    Viewer(replay, follow, in_lounge)
    return app


def _clock(seconds: float) -> str:
    return f"{int(seconds // 60)}:{seconds % 60:04.1f}"

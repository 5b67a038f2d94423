"""A window on a replay: a camera to orbit, and a bar to scrub along."""

import math
import time
from typing import Any

from ursina import Entity, camera, color, held_keys, mouse, window

from altiverse.app.replays.watching import Orbit, open_stage
from altiverse.engine.text import PlainText
from altiverse.replay import Replay

_KEYS = "Space: pause    ← →: 5 s    , .: a frame    ↑ ↓: speed    Tab: follow    drag, wheel: camera"
_PANEL, _BAR = 0.11, -0.43  # the panel's height, and the bar's y, where the window is 1 high
_SKIPS = {"left arrow": -5.0, "right arrow": 5.0, ",": -1 / 30, ".": 1 / 30}


class ReplayWindow(Entity):
    def __init__(self, replay: Replay, follow: str | None) -> None:
        super().__init__(eternal=True, ignore_paused=True)
        self.replay, self.orbit = replay, Orbit(replay, follow)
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
            self.orbit.yaw += mouse.velocity[0] * 200
            self.orbit.pitch = min(max(self.orbit.pitch - mouse.velocity[1] * 200, -5), 85)
        self.orbit.aim(dt)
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
            self.orbit.follow = ids[(ids.index(self.orbit.follow) + 1) % len(ids)] if self.orbit.follow in ids else None
        elif key in ("scroll up", "scroll down"):
            self.orbit.zoom = min(max(self.orbit.zoom * (0.88 if key == "scroll up" else 1 / 0.88), 0.1), 10)

    def _scrub(self, width: float) -> None:
        goal = min(max(mouse.x / width + 0.5, 0), 1) * self.replay.duration
        if abs(goal - self.replay.time) > 1e-3:
            self.replay.seek(goal)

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
    app = open_stage(replay, size, onscreen=True)
    ReplayWindow(replay, follow)
    return app


def _clock(seconds: float) -> str:
    return f"{int(seconds // 60)}:{seconds % 60:04.1f}"

"""Shows a replay on a Stage, in a window or off screen."""

import math
from typing import Any

import numpy as np
from ursina import Vec3, application, camera, color, window

from altiverse.app.lounge.drawing import draw_lounge
from altiverse.app.lounge.game import aim_lens, open_app
from altiverse.app.replays import is_in_lounge
from altiverse.engine.capture.floor import BACKDROP, add_floor
from altiverse.engine.stage import Stage
from altiverse.replay import Replay

_HALF_LIFE = 0.25  # seconds


class Orbit:
    """A camera on the avatar whose name or id is `follow`, or else on everyone."""

    def __init__(self, replay: Replay, follow: str | None) -> None:
        self.follow = follow
        self.yaw, self.pitch, self.zoom = 0.0 if is_in_lounge(replay) else 200.0, 12.0, 1.0
        self._world = replay.world
        self._farthest = 4.2 if is_in_lounge(replay) else 60.0  # so that it starts inside the walls
        self._focus: Any = None  # a point, and the distance from it

    def aim(self, dt: float) -> None:
        avatars = self._world.avatars
        shown = [avatar for avatar in avatars if self.follow in (avatar.id, avatar.name)] or avatars
        places = np.array([avatar.position for avatar in shown]) if shown else np.zeros((1, 3))
        low, high = places.min(0), places.max(0)
        goal = np.array([*((low + high) / 2 + (0, 1.05, 0)), min(2.7 + 0.7 * math.dist(low, high), self._farthest)])
        self._focus = goal if self._focus is None else goal + (self._focus - goal) * 0.5 ** (dt / _HALF_LIFE)
        camera.rotation = Vec3(self.pitch, self.yaw, 0)
        camera.position = Vec3(*self._focus[:3]) - camera.forward * float(self._focus[3] * self.zoom)
        aim_lens(1.0)


def open_stage(replay: Replay, size: tuple[int, int], onscreen: bool) -> Any:
    """Returns the app. Its frames only draw: time is the replay's to give."""
    app = open_app(size, onscreen)
    stage = Stage(replay.world, name_tags=onscreen)
    if is_in_lounge(replay):
        draw_lounge(stage)
    else:
        add_floor(stage.lit, False)
        window.color = color.rgba(*BACKDROP, 1)
    application.paused = True
    return app

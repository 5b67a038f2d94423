"""Attack mode and the teleporter. They use only what the Mirror offers any game, and are examples of it."""

import itertools
import math
from collections.abc import Callable
from typing import Any, Protocol

from ursina import camera

from altiverse import Avatar
from altiverse.engine import Stage
from ui_mirror.buttons import Button
from ui_mirror.picking import Pick

_STRIDE = 0.2  # metres by which a landing backs away from an obstacle
_MOST_TRIES = 60
_BESIDE = 0.9  # how far it keeps from whoever or whatever was clicked


class MirrorCalls(Protocol):
    """The part of a Mirror that these use."""

    stage: Stage
    avatar: Avatar

    @property
    def target(self) -> Any: ...
    def add_button(self, *args: Any, **options: Any) -> Button: ...
    def pick(self, prompt: str, answer: Callable[[Pick], object], cancel: Callable[[], object]) -> None: ...
    def cancel_pick(self) -> None: ...
    def notify(self, title: str) -> None: ...


def add_attack_mode(mirror: MirrorCalls) -> Button:
    punches, kicks = itertools.cycle(("punch_right", "punch_left")), itertools.cycle(("kick_right", "kick_left"))
    blows = {"left mouse down": punches, "j": punches, "right mouse down": kicks, "k": kicks}

    def strike(key: str) -> bool:
        if key in blows:
            foe = mirror.stage.hovered
            mirror.avatar.play(next(blows[key]), target=mirror.target if foe in (None, mirror.avatar) else foe)
        return key in ("j", "k")  # clicks go on to the game, which may turn the camera or count hits

    tooltip = "While it is on, a click or J throws a punch, and a right click or K a kick."
    return mirror.add_button("Attack", icon="burst", key="f", tooltip=tooltip, toggle=True, on_input=strike)


def add_teleporter(mirror: MirrorCalls) -> Button:
    def switch_off() -> None:
        button.on = False

    def go(pick: Pick) -> None:
        switch_off()
        if not (pick.solid and _land(mirror, pick)):
            mirror.notify("There is nowhere to stand there.")

    def ask() -> None:
        mirror.pick("Click where you want to be.", go, switch_off) if button.on else mirror.cancel_pick()

    button = mirror.add_button(
        "Teleport", ask, icon="portal", key="t", tooltip="Click a spot to go there.", toggle=True
    )
    return button


def _land(mirror: MirrorCalls, pick: Pick) -> bool:
    """On the first spot, on the way back from the click to the camera, that is free and not walled off."""
    world, me, (x, y, z) = mirror.stage.world, mirror.avatar, pick.point
    across, along = camera.world_x - x, camera.world_z - z
    distance = max(math.hypot(across, along), 1e-6)
    stride = max(_STRIDE, distance / _MOST_TRIES)
    for step in range(int(distance / stride) + 1):
        back = (_BESIDE * bool(pick.thing) + step * stride) / distance
        place = world.place_to_stand(me, (x + across * back, y, z + along * back))
        if place and world.has_way(me, place):
            me.teleport(place)
            return True
    return False

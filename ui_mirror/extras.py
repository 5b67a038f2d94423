"""Attack mode and the teleporter. They use only what the Mirror offers any game, and are examples of it."""

import itertools
import math
from typing import TYPE_CHECKING

from ursina import camera

from ui_mirror.aiming import Pick
from ui_mirror.buttons import Button

if TYPE_CHECKING:
    from ui_mirror.mirror import Mirror

_STRIDE = 0.2  # metres by which a landing backs away from an obstacle
_BESIDE = 0.9  # and how far it keeps from whoever or whatever was clicked


def add_attack_mode(mirror: "Mirror") -> Button:
    punches, kicks = itertools.cycle(("punch_right", "punch_left")), itertools.cycle(("kick_right", "kick_left"))
    blows = {"left mouse down": punches, "j": punches, "right mouse down": kicks, "k": kicks}

    def strike(key: str) -> bool:
        if key in blows:
            foe = mirror.stage.hovered
            mirror.avatar.play(next(blows[key]), target=mirror.target if foe in (None, mirror.avatar) else foe)
        return key in ("j", "k")  # clicks go on to the game, which may turn the camera or count hits

    tooltip = "While it is on, a click or J throws a punch, and a right click or K a kick."
    return mirror.add_button("Attack", icon="burst", key="f", tooltip=tooltip, toggle=True, on_input=strike)


def add_teleporter(mirror: "Mirror") -> Button:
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


def _land(mirror: "Mirror", pick: Pick) -> bool:
    """On the first free spot on the way back from the click to the camera."""
    world, (x, _, z) = mirror.stage.world, pick.point
    across, along = camera.world_x - x, camera.world_z - z
    distance = max(math.hypot(across, along), 1e-6)
    first = _BESIDE if pick.thing else 0.0
    for step in range(min(int(distance / _STRIDE) + 1, 50)):
        back = (first + step * _STRIDE) / distance
        spot = (x + across * back, z + along * back)
        if world.obstacles.is_free(spot):
            height = world.ground(*spot) if world.ground else 0.0
            mirror.avatar.teleport((spot[0], height, spot[1]))
            return True
    return False

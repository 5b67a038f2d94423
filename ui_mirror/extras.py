"""Attack mode and the teleporter. They use only what the Mirror offers any game, and are examples of it."""

import itertools
import math
from collections.abc import Callable, Iterable
from typing import Any, Protocol

from ursina import camera

from altiverse import Avatar
from altiverse.engine import Stage
from altiverse.events import Marker
from ui_mirror.buttons import Button
from ui_mirror.picking import Pick

_STRIDE = 0.2  # metres by which a landing backs away from an obstacle
_MOST_TRIES = 60
# For each blow: the metres that it reaches, its force, and the bone that it lands on.
_BLOWS = {"punch": (1.15, 0.35, "head"), "kick": (1.4, 0.65, "spine")}
_TOO_SOON, _STILL_REELING = 0.25, 1.2  # seconds after one blow in which another is ignored, and in which a kick fells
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


def add_attack_mode(mirror: MirrorCalls) -> Callable[[], None]:
    """Returns what stops its listening to the world."""
    punches, kicks = itertools.cycle(("punch_right", "punch_left")), itertools.cycle(("kick_right", "kick_left"))
    blows = {"left mouse down": punches, "j": punches, "right mouse down": kicks, "k": kicks}

    def strike(key: str) -> bool:
        if key in blows:
            foe = mirror.stage.hovered
            mirror.avatar.play(next(blows[key]), target=mirror.target if foe in (None, mirror.avatar) else foe)
        return key in ("j", "k")  # clicks go on to the game, which may turn the camera or count hits

    def land(event: Marker) -> None:
        """Each game judges the blows that fall on its own avatars, so nobody is moved on another's say-so."""
        me, attacker, kind = mirror.avatar, event.avatar, event.gesture.partition("_")[0]
        if event.name != "hit" or kind not in _BLOWS or me.removed or attacker.removed:
            return
        if not (attacker.remote or (attacker is me and button.on)):
            return
        reach, force, bone = _BLOWS[kind]
        foe = _in_reach(attacker, world.avatars, reach)
        if foe is None or foe.remote:
            return
        rules = foe.consent.rules
        if (
            foe is me
            and not button.on
            and {me.consent.players, rules.get("hit", rules.get("default", "allow"))} != {"allow"}
        ):
            return
        for id in [id for id, time in struck_at.items() if event.time - time > _STILL_REELING]:
            del struck_at[id]
        if event.time - struck_at.get(foe.id, -math.inf) < _TOO_SOON:
            return
        fells = kind == "kick" and foe.id in struck_at and foe.stance == "stand"
        way = (foe.position.x - attacker.position.x, 0, foe.position.z - attacker.position.z)
        blow, struck_at[foe.id] = foe.hit(way, 1 if fells else force, bone, source=attacker), event.time
        if fells:
            blow.then(lambda _: blow.status != "finished" or foe.removed or foe.remote or foe.get_up())

    world, tooltip = mirror.stage.world, "A click or J punches, and a right click or K kicks. Others can hit you too."
    struck_at: dict[str, float] = {}
    button = mirror.add_button("Attack", icon="burst", key="f", tooltip=tooltip, toggle=True, on_input=strike)
    world.on(Marker, land)
    return lambda: world.off(Marker, land)


def _in_reach(attacker: Avatar, avatars: Iterable[Avatar], reach: float) -> Avatar | None:
    """The nearest who is up, and before the attacker."""
    (x, y, z), turn, found = attacker.position, math.radians(attacker.heading), None
    for other in avatars:
        across, up, along = other.position.x - x, other.position.y - y, other.position.z - z
        gap, ahead = math.hypot(across, along), across * math.sin(turn) + along * math.cos(turn)
        if gap < reach and ahead > 0.3 * gap and abs(up) < 1 and other.stance != "lie":
            found, reach = other, gap
    return found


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

"""Gives each of a script's people a body, and a place in the lounge to start from."""

import itertools
import math
import zlib

import msgspec

from altiverse.actors.roles import ROLES
from altiverse.actors.scripts.lines import Gender, Line, Script
from altiverse.actors.scripts.verbs import manners, travel
from altiverse.app.lounge.landmarks import LANDMARKS
from altiverse.app.lounge.plan import DOOR_Z, Place
from altiverse.errors import AltiverseError
from altiverse.figure.look import Look, random_look
from altiverse.world import World

_LOOKS: dict[Gender | None, tuple[str, ...]] = {
    "male": ("diego", "kofi", "bruno", "walter"),
    "female": ("amara", "ingrid", "priya", "mei", "rosa"),
    None: ("robin", "ada"),
}
# Open floor, from the middle outward.
_MARKS = sorted(
    ((x * 1.3 - 0.7, z * 1.1 - 0.6) for x in range(-2, 3) for z in range(-2, 3)),
    key=lambda mark: math.hypot(mark[0], 1.6 * (mark[1] + 0.4)),
)
_WINGS = ((-6.6, DOOR_Z), (-7.3, DOOR_Z + 0.5), (-7.3, DOOR_Z - 0.5))


def cast_script(world: World, script: Script) -> None:
    """A bartender starts behind the bar, and whoever first "enters" starts in the hall. A space's own are kept."""
    here = {avatar.name: avatar.position[::2] for avatar in world.avatars}
    free = (mark for mark in _MARKS if world.obstacles.is_free(mark, 0.3))
    marks = (mark for mark in free if all(math.dist(mark, taken) > 0.7 for taken in here.values()))
    wings = iter(_WINGS)
    behind = iter([landmark for landmark in LANDMARKS if landmark.back])
    looks = {gender: iter(names) for gender, names in _LOOKS.items()}
    for name, gender in script.cast.items():
        if name in here:
            continue
        lines = [line for line in script.lines if name in line.actors]
        if _tends_bar(name, lines) and (bar := next(behind, None)) and bar.back:
            place = Place(bar.back, bar.heading)
        elif _enters(lines) and (wing := next(wings, None)):
            place = Place((wing[0], 0, wing[1]), 90)
        elif mark := next(marks, None):
            place = Place((mark[0], 0, mark[1]), math.degrees(math.atan2(-mark[0], -1.2 - mark[1])))
        else:
            raise AltiverseError(f"the script has {len(script.cast)} people, and the lounge has no room for {name}")
        preset = next(looks[gender], None)
        world.spawn(name, None, *place, look=preset if preset in world.library.looks else _look_for(name, gender))


def _tends_bar(name: str, lines: list[Line]) -> bool:
    roles = [line.name for line in itertools.takewhile(lambda line: line.verb is manners.ROLE, lines)]
    return any(ROLES.get(role) == ROLES["bartender"] for role in (name.casefold(), *roles))


def _enters(lines: list[Line]) -> bool:
    first = next((line for line in lines if line.verb not in (manners.ROLE, manners.MOOD)), None)
    return first is not None and first.verb.perform is travel.enter


def _look_for(name: str, gender: Gender | None) -> Look:
    seeds = itertools.count(zlib.crc32(name.encode(errors="replace")))
    sign = {"male": -1, "female": 1, None: 0}[gender]
    look = next(look for look in map(random_look, seeds) if look.frame * sign >= 0)
    return msgspec.structs.replace(look, height=min(max(look.height, 1.6), 1.85))

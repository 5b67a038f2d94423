"""Verbs of getting about, and of posture."""

import itertools
import math

from altiverse.actors import moves
from altiverse.actors.routine import Steps, until
from altiverse.actors.scenery import (
    Landmark,
    Thing,
    beside,
    distance,
    gap,
    is_gone,
    is_seat,
    nouns_for,
    offset,
    target_of,
)
from altiverse.actors.scripts.lines import Cue
from altiverse.actors.scripts.reading import english
from altiverse.actors.scripts.vocabulary import verb
from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError
from altiverse.items.item import Item

_WALKS = ("go", "walk", "move", "come", "head", "step", "cross", "stride", "march", "approach", "join", "climb")
_SPEEDS = {
    **dict.fromkeys(("run", "rush", "dash", "sprint", "race", "flee", "chase"), 3.0),
    **dict.fromkeys(("hurry", "jog", "storm", "quickly", "briskly", "fast", "hurriedly"), 2.1),
    **dict.fromkeys(("stroll", "wander", "saunter", "amble", "pace", "stagger"), 0.9),
    **dict.fromkeys(("creep", "sneak", "tiptoe", "shuffle", "slowly", "carefully"), 0.7),
}
STANCES = {"kneel": "kneel", "crouch": "crouch", "squat": "crouch", "duck": "crouch", "bend": "bend", "hide": "crouch"}
STANCES |= dict.fromkeys(("lie", "fall", "faint", "collapse", "sleep", "die"), "lie")
_FOLLOWING = 1.2  # metres behind


def _speed(cue: Cue) -> float | None:
    return next((_SPEEDS[word] for word in (*sorted(cue.line.manner), cue.line.name) if word in _SPEEDS), None)


def _uncrouch(cue: Cue) -> None:
    """A crouch would otherwise be kept while walking."""
    if cue.me.stance == "crouch" and cue.line.name not in ("creep", "sneak"):
        cue.me.stance = "stand"


def _halt(cue: Cue) -> Steps:
    cue.me.move((0, 0, 0))
    yield 0.3


_HURRIES = ("run", "rush", "dash", "sprint", "race", "hurry", "jog", "storm", "flee")
_DAWDLES = ("stroll", "wander", "saunter", "amble", "pace", "stagger", "creep", "sneak", "tiptoe", "shuffle")


@verb(
    *_WALKS,
    *_HURRIES,
    *_DAWDLES,
    "back away",
    "back off",
    "retreat",
    "avoid",
    "escape",
    "return to",
    "make way",
    uses="body",
    undo=_halt,
)
def go(cue: Cue) -> Steps:
    line, me, scenery = cue.line, cue.me, cue.scenery
    _uncrouch(cue)
    fleeing = line.name in ("flee", "back", "retreat", "avoid", "escape") or "away" in line.manner
    if line.relation == "through" and isinstance(cue.object, Item) and cue.object.definition.swing:
        beyond = beside(cue.object, 0, -math.copysign(1.2, offset(me, cue.object)[1]))
        yield from moves.open_the_way(scenery, me, beyond)
        yield me.walk_to(beyond, _speed(cue))
    elif line.metres is not None or (cue.object is None and line.manner & english.WAYS):
        yield from _step(cue, line.metres or 1.0, fleeing)
    elif cue.object is not None and cue.second is not None:
        yield from _go_between(cue, cue.object, cue.second)
    elif cue.object is not None:
        away = line.relation == "from" or (fleeing and line.relation != "to")
        yield from moves.go_to(scenery, me, cue.object, "away from" if away else line.relation, _speed(cue))
    elif line.manner & {"out", "outside", "off"}:
        yield from leave(cue)
    elif "in" in line.manner:
        yield from enter(cue)
    elif fleeing:
        others = (other for other in scenery.world.avatars if other is not me)
        nearest = min(others, key=lambda other: distance(me, other), default=me)
        yield from moves.go_to(scenery, me, nearest, "away from", _speed(cue))
    else:
        yield from _wander(cue)


def _step(cue: Cue, metres: float, fleeing: bool) -> Steps:
    """So far and no farther, and without turning from what is faced."""
    me, thing, manner = cue.me, cue.object, cue.line.manner
    yield from moves.stand_up(me)
    yield from moves.face(me, thing)
    right = -1 if "left" in manner else 1 if manner & {"right", "aside"} else 0
    back = fleeing or cue.line.relation in ("from", "away from") or manner & {"back", "backward", "backwards"}
    if thing is not None and not back:
        metres = min(metres, max(gap(me, thing) - 0.5, 0))
    spots = (
        beside(me, right * far, 0 if right else -far if back else far) for far in (metres * n / 8 for n in range(1, 9))
    )
    if free := list(itertools.takewhile(lambda spot: moves.place_near(cue.scenery, me, spot, 0.25), spots)):
        yield me.walk_to(free[-1], _speed(cue), heading=me.heading)


def _go_between(cue: Cue, one: Thing, other: Thing) -> Steps:
    x, y, z = ((a + b) / 2 for a, b in zip(one.position, other.position, strict=True))
    yield from moves.go_to(cue.scenery, cue.me, Landmark("gap", (x, y, z), spots=[(x, y, z)]), "", _speed(cue))


def _wander(cue: Cue) -> Steps:
    me, chance, world = cue.me, cue.actor.chance, cue.scenery.world
    end = world.time + cue.duration(4.0)
    while world.time < end:
        spot = beside(me, chance.uniform(-2, 2), chance.uniform(-1.5, 2.5))
        if moves.place_near(cue.scenery, me, spot, 0.4) and cue.scenery.is_vacant(spot, me):
            walk = me.walk_to(spot, _speed(cue))
            try:
                yield from until(lambda walk=walk: walk.done or world.time >= end, 8.0)  # type: ignore[misc]
            finally:
                walk.stop()
        yield 0.1


@verb("leave", "exit", "depart", uses="body")
def leave(cue: Cue) -> Steps:
    """Go outside; or away from a place or a person; or leave a thing somewhere."""
    scenery, thing = cue.scenery, cue.object
    _uncrouch(cue)
    if isinstance(thing, Item) and thing.holder is cue.me:
        yield cue.me.drop(thing)
    elif thing is not None and (isinstance(thing, Avatar) or not nouns_for(thing) & {"lounge", "door", "bar"}):
        yield from moves.go_to(scenery, cue.me, thing, "away from", _speed(cue))
    elif way_out := scenery.landmark("outside") or next(iter(scenery.called("door")), None):
        yield from moves.go_to(scenery, cue.me, way_out, "", _speed(cue))
    else:
        raise AltiverseError("this set has no way out")


@verb("enter", "arrive", "come in", "walk in", "appear", "return", uses="body")
def enter(cue: Cue) -> Steps:
    inside = cue.scenery.landmark("inside")
    place = inside if cue.object is None or cue.line.relation in ("", "through", "from") else cue.object
    if place := place or cue.object:
        yield from moves.go_to(cue.scenery, cue.me, place, "", _speed(cue))


@verb("follow", "chase", "pursue", "go after", "run after", object="required", uses="body", undo=_halt)
def follow(cue: Cue) -> Steps:
    me, other, world = cue.me, cue.person, cue.scenery.world
    end = world.time + cue.duration(4.0)
    with moves.attending(me, other):
        while not is_gone(other) and (world.time < end or (cue.line.seconds is None and moves.is_walking(other))):
            if distance(me, other) > _FOLLOWING + 0.3:
                yield from moves.open_the_way(cue.scenery, me, other.position)
                yield me.walk_to(other, _speed(cue), within=_FOLLOWING)
            yield 0.3


@verb("turn", "face", "turn to face", "spin", uses="body")
def turn(cue: Cue) -> Steps:
    me, line = cue.me, cue.line
    if cue.object is None:
        right = 1 if "right" in line.manner else -1 if "left" in line.manner else 0
        target = beside(me, right, -1 + abs(right), 1.5)
    elif line.relation in ("away from", "from") or line.wording.endswith("back on"):
        (x, y, z), (far_x, _, far_z) = me.position, cue.object.position
        target = 2 * x - far_x, y + 1.5, 2 * z - far_z
    elif me.stance == "stand":
        yield me.turn_to(target_of(cue.object))
        yield 0.3
        return
    else:
        with moves.attending(me, cue.object):
            yield 1.5
        return
    yield me.turn_to(target)


verb("turn back on", object="required", uses="body")(turn)


def _get_up(cue: Cue) -> Steps:
    yield from moves.stand_up(cue.me)


@verb("sit", "sit down", "take a seat", "be seated", "settle", "perch", suits=is_seat, uses="body", undo=_get_up)
def sit(cue: Cue) -> Steps:
    """On a seat; on the seat nearest to whatever else is named; or on the floor."""
    me, scenery, thing, line = cue.me, cue.scenery, cue.object, cue.line
    on_it = line.relation in ("on", "in", "")
    if isinstance(thing, Landmark) and on_it and thing.size[1] == 0:
        if line.object is not None and line.object.noun != "floor":
            yield from moves.go_to(scenery, me, thing)
        yield me.sit()
        return
    seat = thing if isinstance(thing, Item) and is_seat(thing) and on_it else moves.free_seat(scenery, me, thing or me)
    if seat is None:
        yield me.sit()
    else:
        yield from moves.sit_on(scenery, me, seat)
        cue.actor.company.owners[seat] = me


@verb("stand", "stand up", "get up", "wake", "rise", "get off", "lean", "stay", "remain", uses="body")
def stand(cue: Cue) -> Steps:
    if cue.line.name not in ("stay", "remain", "lean"):
        yield from moves.stand_up(cue.me)
    if cue.object is not None and cue.second is not None:
        yield from _go_between(cue, cue.object, cue.second)
    elif cue.object is not None and cue.line.relation not in ("", "from", "through"):
        yield from moves.go_to(cue.scenery, cue.me, cue.object, cue.line.relation)
    yield cue.line.seconds or 0.2


@verb(*STANCES, "lie down", uses="body", undo=_get_up)
def take_stance(cue: Cue) -> Steps:
    if cue.object is not None and cue.line.object is not None and cue.line.object.noun != "floor":
        yield from moves.go_to(cue.scenery, cue.me, cue.object, cue.line.relation)
    if cue.line.name in ("fall", "faint", "collapse", "die"):
        cue.me.fall()
    else:
        cue.me.stance = STANCES[cue.line.name]
    yield 1.5


@verb("jump", "hop", "leap", uses="body")
def jump(cue: Cue) -> Steps:
    yield from moves.stand_up(cue.me)
    if cue.object is not None:
        yield from moves.go_to(cue.scenery, cue.me, cue.object, cue.line.relation)
    for _ in range(cue.line.times):
        cue.me.jump()
        yield 1.1


@verb("stop", "halt", "freeze", "stand still")
def stop(cue: Cue) -> Steps:
    yield from _halt(cue)


@verb("wait", "pause", "rest", "hesitate", "linger", "do nothing", uses="nothing")
def wait(cue: Cue) -> Steps:
    """For a time, or for someone to arrive. Meanwhile the actor improvises."""
    other = cue.object
    if other is not None and cue.line.relation != "for":
        yield from moves.go_to(cue.scenery, cue.me, other, cue.line.relation)
    if isinstance(other, Avatar) and cue.line.seconds is None:
        yield 1.0
        yield from until(lambda: other.removed or not moves.is_walking(other), 20.0)
    else:
        yield cue.duration(2.0)

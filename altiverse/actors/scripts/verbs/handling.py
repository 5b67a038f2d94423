"""Verbs that handle things."""

from altiverse.actors import moves
from altiverse.actors.roles import bar
from altiverse.actors.routine import Steps
from altiverse.actors.scenery import (
    Landmark,
    Thing,
    beside,
    distance,
    is_portable,
    is_seat,
    name_of,
    size_of,
    target_of,
)
from altiverse.actors.scripts.lines import Cue, Verb
from altiverse.actors.scripts.vocabulary import verb
from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError
from altiverse.items.item import Item

_PLACES = ("on", "in", "to", "at", "by", "beside", "behind", "in front of", "under")


def _is_drink(thing: Thing) -> bool:
    return isinstance(thing, Item) and thing.definition.use == "drink"


def _is_door(thing: Thing) -> bool:
    return isinstance(thing, Item) and thing.definition.swing != 0


def _obtain(cue: Cue, item: Item) -> Steps:
    """Pick it up, or be handed it by whoever has it."""
    holder = item.holder
    if not is_portable(item):
        raise AltiverseError(f"the {name_of(item)} cannot be carried")
    if holder is None or item in cue.me.wearing:
        yield cue.me.pick_up(item)
    elif holder is not cue.me:
        yield from moves.go_to(cue.scenery, cue.me, holder)
        if holder in cue.actor.company.actors:
            cue.actor.company.actors[holder].interrupt(5.0)
        yield from moves.hand_over(holder, item, cue.me)


_PUTS = ("put down", "put", "drop", "place", "set", "set down", "lay", "release", "let go")


@verb(*_PUTS, suits=is_portable, second=_PLACES, uses="body")
def put_down(cue: Cue) -> Steps:
    me, place = cue.me, cue.second
    if cue.object is None and not me.holding:
        raise AltiverseError(f"{me.name} is holding nothing")
    item = me.holding[0] if cue.object is None else cue.item
    yield from _obtain(cue, item)
    if place is None or (cue.line.second is not None and cue.line.second.noun == "floor"):
        yield me.drop(item)
    elif cue.line.second_relation in ("on", "in", "to", "at") and not isinstance(place, Avatar):
        yield me.drop(item, moves.place_on(cue.scenery, me, place))
    elif is_portable(place):
        yield me.drop(item, beside(place, 0.2, 0))
    else:
        yield from moves.go_to(cue.scenery, me, place, cue.line.second_relation)
        yield me.drop(item)


_TAKES = ("pick up", "take", "grab", "get", "lift", "hold", "seize", "snatch", "steal", "collect", "accept", "receive")


@verb(*_TAKES, "fetch", "carry", object="required", suits=is_portable, second=("to", "for"), uses="body", undo=put_down)
def pick_up(cue: Cue) -> Steps:
    if cue.line.name == "take" and is_seat(cue.item) and not is_portable(cue.item):
        yield from moves.sit_on(cue.scenery, cue.me, cue.item)  # "takes the chair by the window"
        return
    yield from _obtain(cue, cue.item)
    if cue.second is not None:
        yield from give(cue)


@verb("have", object="required", suits=is_portable, uses="body")
def have(cue: Cue) -> Steps:
    yield from _obtain(cue, cue.item)


@verb("show", object="required", second=("to",), uses="body", meets=True)
def show(cue: Cue) -> Steps:
    """What can be carried is held out, and anything else is pointed at."""
    me, thing, other = cue.me, cue.object, cue.second
    if not (isinstance(thing, Item) and is_portable(thing)):
        yield me.play("point", target=thing and target_of(thing))
        return
    yield from _obtain(cue, thing)
    if other is not None:
        yield from moves.go_to(cue.scenery, me, other)
    hand = "left" if thing.hand == "left" else "right"
    me.reach(hand, beside(me, 0, 0.5, 1.25))
    try:
        with moves.attending(me, other):
            yield cue.duration(2.0)
    finally:
        me.reach(hand, None)


_GIVES = ("give", "hand", "pass", "offer", "bring", "deliver", "present", "hand over", "give back")


@verb(*_GIVES, object="required", suits=is_portable, second=("to",), uses="body", meets=True)
def give(cue: Cue) -> Steps:
    me, item = cue.me, cue.item
    if item.holder is cue.second:
        return
    yield from _obtain(cue, item)
    if cue.second is None or isinstance(cue.second, Avatar):
        others = (other for other in cue.scenery.world.avatars if other is not me)
        nearest = min(others, key=lambda other: distance(me, other), default=None)
        giver = item.giver if item.giver is not None and not item.giver.removed else None
        if (receiver := cue.second or giver or nearest) is None:
            raise AltiverseError("there is no one to give it to")
        yield from moves.hand_over(me, item, receiver)
    else:
        yield me.drop(item, moves.place_on(cue.scenery, me, cue.second))


@verb("open", "unlock", "close", "shut", "slam", "lock", object="required", suits=_is_door, uses="body")
def open_or_close(cue: Cue) -> Steps:
    if cue.object is None or not _is_door(cue.object):
        yield from touch(cue)  # a window or a bottle has nothing that moves, so it is mimed
    elif cue.item.open != (cue.line.name in ("open", "unlock")):
        yield cue.me.use(cue.item)


def _swing(cue: Cue) -> Steps:
    cue.item.open = cue.line.name == "open"
    yield 1.0


SWING = Verb(_swing, "required", _is_door, uses="nothing")  # what a door does by itself
SWINGS = {
    **dict.fromkeys(("opens", "swings open", "flies open", "creaks open", "is open"), "open"),
    **dict.fromkeys(("closes", "shuts", "slams shut", "slams", "swings shut", "is closed", "is shut"), "close"),
}


@verb("use", "press", "push", "pull", "operate", "play", "turn on", "switch on", object="required", uses="body")
def use(cue: Cue) -> Steps:
    if isinstance(cue.object, Item):
        yield cue.me.use(cue.object)
    else:
        yield from touch(cue)


def _is_wearable(thing: Thing) -> bool:
    return isinstance(thing, Item) and thing.definition.wear is not None


@verb("wear", "put on", "try on", "slip on", object="required", suits=_is_wearable, uses="body")
def wear(cue: Cue) -> Steps:
    if not _is_wearable(cue.item):
        raise AltiverseError(f"the {name_of(cue.item)} cannot be worn")
    if cue.item not in cue.me.wearing:
        yield from _obtain(cue, cue.item)
        yield cue.me.wear(cue.item)


@verb("take off", object="required", suits=_is_wearable, uses="body")
def take_off(cue: Cue) -> Steps:
    yield from _obtain(cue, cue.item)


_TOUCHES = ("touch", "tap", "knock", "pat", "wipe", "clean", "polish", "reach", "turn off", "switch off")


@verb(*_TOUCHES, object="required", uses="body", meets=True)
def touch(cue: Cue) -> Steps:
    me, thing = cue.me, cue.object
    if cue.line.name.endswith(" off") and isinstance(thing, Item) and any(on is True for on in thing.state.values()):
        yield me.use(thing)
        return
    if thing is None or (isinstance(thing, Item) and thing.holder is me):
        yield 1.0
        return
    if cue.line.name == "pat" and isinstance(thing, Avatar) and thing is not me:
        yield me.pat_shoulder(thing)
        return
    if distance(me, thing) > 1.2:
        yield from moves.go_to(cue.scenery, me, thing)
    low = isinstance(thing, Landmark) and size_of(thing)[1] < 1.3
    me.reach("right", moves.place_on(cue.scenery, me, thing) if low else target_of(thing))
    try:
        with moves.attending(me, thing):
            yield cue.duration(1.5)
    finally:
        me.reach("right", None)


@verb("drink", "sip", "taste", "gulp", "finish", "take a sip", "have a drink", suits=_is_drink, uses="body")
def drink(cue: Cue) -> Steps:
    """With nothing named and nothing in hand, it is mimed."""
    me, company = cue.me, cue.actor.company
    glass = cue.item if cue.object is not None else next(filter(_is_drink, me.holding), bar.glass_of(company, me))
    if glass is not None and not _is_drink(glass):
        raise AltiverseError(f"the {name_of(glass)} is not a drink")
    end = cue.scenery.world.time + cue.duration(0.0)
    while True:
        if glass is None or glass.removed:
            yield me.play("drink")
        else:
            yield from _obtain(cue, glass)
            yield from bar.sip(company, me, glass)
            company.sips[glass] += bar.SIPS * (cue.line.name in ("finish", "gulp"))
        if cue.scenery.world.time >= end:
            return
        yield 3.0


@verb("order", "buy", "ask for", "pay", second=("to", "for", "from", "at"), uses="body", makes=True)
def order(cue: Cue) -> Steps:
    """From the bartender. With none, they help themselves."""
    company = cue.actor.company
    if any(actor is not cue.actor for actor in company.playing("bartender")) and cue.scenery.landmark("bar"):
        yield from bar.order(cue.actor)
    elif glasses := [item for item in company.world.items if item.kind == bar.DRINK and item.holder is None]:
        yield from _obtain(cue, min(glasses, key=lambda glass: distance(cue.me, glass)))
    else:
        raise AltiverseError("no one is tending a bar")
    cue.object = cue.me.holding[-1] if cue.me.holding else None
    if isinstance(cue.second, Avatar) and cue.line.second_relation in ("to", "for") and cue.me.holding:
        yield from moves.hand_over(cue.me, cue.me.holding[-1], cue.second)


@verb("serve", "pour", "mix", "fill", "refill", second=("to", "for"), uses="body", meets=True, makes=True)
def serve(cue: Cue) -> Steps:
    """Over the counter to someone who is at it. To anyone else the drink is carried."""
    me, company, counter = cue.me, cue.actor.company, cue.scenery.landmark("bar")
    customer = next((one for one in (cue.second, cue.object) if isinstance(one, Avatar)), None)
    if counter is None or counter.back is None:
        raise AltiverseError("this set has no bar")
    if customer is not None and bar.is_at(customer, counter):
        yield from bar.serve(cue.actor, counter, customer)
        if (glass := bar.served_to(company, customer)) is not None and not customer.remote:
            yield customer.pick_up(glass)
        cue.object = glass
        return
    glass = cue.object = bar.glass_for(company, me, counter, customer or me)
    yield from bar.pour(company, me, counter, glass)
    if customer is not None:
        yield from moves.hand_over(me, glass, customer)

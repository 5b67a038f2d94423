"""Bartender and drinker. They need a landmark called "bar" that has a `back`."""

import hashlib
import math
import re

from altiverse.actors.moves import POLITE, attending, face, go_to, sit_on
from altiverse.actors.roles.company import Actor, Company, Part, role
from altiverse.actors.routine import TICK, Steps, until
from altiverse.actors.scenery import Landmark, beside, distance, gap, nouns_for, offset
from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError
from altiverse.events import Point
from altiverse.items.item import Item

DRINK = "cup"  # the kind of item that is served
SIPS = 4  # in a full one
_AT_THE_BAR = 1.0  # metres from the counter
_RIM = 0.15  # metres in from the counter's edge, where a glass is within easy reach
_PATIENCE = 30.0  # seconds that a drinker waits to be served
_ORDER = re.compile(r"\b(drink|beer|wine|coffee|tea|water|whiske?y|cocktail|pint|juice|thirsty)\b", re.IGNORECASE)
_ORDERS = ("One for me, please.", "The usual, please.", "Something cold, please.")
_SERVINGS = ("There you are.", "Enjoy.", "On the house.", "Here you go.")


@role("bartender", "barman", "barmaid", "barkeeper", "barkeep", "barista", "landlord", "waiter", "waitress", urgency=2)
def bartender(part: Part) -> Steps:
    """Keeps behind the bar, and serves whoever is seen waiting at it or heard to ask."""
    me, company = part.me, part.company
    if (bar := company.scenery.landmark("bar")) is None or bar.back is None:
        return
    waiting = [other.avatar for other in company.actors.values() if "a drink" in other.wants]
    customer = next((other for other in waiting if part.actor.sight.sees(other)), None) or _asker(part, bar)
    if customer is not None:
        yield from serve(part.actor, bar, customer)
    elif waiting and not _is_behind(me, bar):
        yield from go_to(company.scenery, me, bar, "behind")
    elif waiting:
        yield from face(me, waiting[0])  # they have called out
    elif not part.actor.on_call and part.due("go back", 6):
        yield from go_to(company.scenery, me, bar, "behind")
        if part.due("wipe", 25):
            yield from _wipe(me, bar)


@role("drinker", "customer", "patron", "guest", "regular", "drunk", urgency=1)
def drinker(part: Part) -> Steps:
    """Sips now and then. With an empty glass or none, goes to the bar, and comes back if the place is still free."""
    me, company = part.me, part.company
    glass = glass_of(company, me)
    if glass is not None and company.sips.get(glass, 0) < SIPS:
        if (glass.holder is me or not part.actor.on_call) and part.due("sip", 14):
            yield from sip(company, me, glass)
    elif not part.actor.on_call and _has_room(company, me) and part.due("order", 30):
        seat, place, heading = company.scenery.seat_of(me), me.position, me.heading
        yield from order(part.actor)
        if seat is not None and not seat.removed and company.scenery.sitter(seat) is None:
            yield from sit_on(company.scenery, me, seat)
        elif seat is None and company.scenery.is_vacant(place, me, POLITE):
            yield me.walk_to(place, heading=heading)


def glass_of(company: Company, me: Avatar) -> Item | None:
    """The drink in hand, or else their own within a step or two."""
    own = served_to(company, me)
    near = [own] if own is not None and distance(me, own) < 1.0 and me.stance == "stand" else []
    return next((item for item in (*me.holding, *near) if "drink" in nouns_for(item)), None)


def served_to(company: Company, customer: Avatar) -> Item | None:
    """The nearest glass of theirs that is not in anyone's hand."""
    own = (item for item, owner in company.owners.items() if owner is customer and item.kind == DRINK)
    standing = (item for item in own if not item.removed and not item.holder)
    return min(standing, key=lambda item: distance(customer, item), default=None)


def is_at(customer: Avatar, bar: Landmark) -> bool:
    return gap(customer, bar) < _AT_THE_BAR and offset(customer, bar)[1] > 0


def sip(company: Company, me: Avatar, glass: Item) -> Steps:
    yield me.use(glass)
    company.sips[glass] = company.sips.get(glass, 0) + 1


def order(actor: Actor) -> Steps:
    """The drinker's half: go to the bar, set down the empty glass, catch the bartender's eye, and wait."""
    me, company = actor.avatar, actor.company
    bar, staff = (
        company.scenery.landmark("bar"),
        [other for other in company.playing("bartender") if other is not actor],
    )
    if bar is None or not staff:
        raise AltiverseError("no one is tending a bar")
    yield from go_to(company.scenery, me, bar)
    if (empty := glass_of(company, me)) is not None and empty.holder is me:
        yield from _pass_over(me, empty, bar, _on_counter(company, bar, me))
    actor.wants.add("a drink")
    try:
        with attending(me, staff[0].avatar):
            yield from face(me, staff[0].avatar)
            me.play("beckon")
            if company.is_quiet(me) and not staff[0].held:
                me.say(actor.chance.choice(_ORDERS))
            yield from until(lambda: "a drink" not in actor.wants, _PATIENCE)
        if "a drink" in actor.wants:
            raise AltiverseError("no one came to serve")
    finally:
        actor.wants.discard("a drink")
    if (glass := served_to(company, me)) is not None:
        yield me.pick_up(glass)
        yield me.play("nod")


def serve(actor: Actor, bar: Landmark, customer: Avatar) -> Steps:
    """The bartender's half: fill a glass, and set it on the counter in front of the customer."""
    me, company = actor.avatar, actor.company
    with attending(me, customer):
        yield me.play("nod")
    glass = glass_for(company, me, bar, customer)
    yield from pour(company, me, bar, glass)
    place = _on_counter(company, bar, customer)
    yield me.walk_to(beside(bar, offset(place, bar)[0], -bar.size[2] / 2 - 0.3), heading=bar.heading)
    yield from _pass_over(me, glass, bar, place)
    company.owners[glass] = customer
    if customer in company.actors:
        company.actors[customer].wants.discard("a drink")
    with attending(me, customer):
        me.express("smile", 0.8, hold=2)
        yield me.say(actor.chance.choice(_SERVINGS)) if company.is_quiet(me) else 1.0


def glass_for(company: Company, me: Avatar, bar: Landmark, customer: Avatar) -> Item:
    """A glass in hand, or the customer's own from the counter, or a clean one from the shelf."""
    own = served_to(company, customer)
    for item in (*me.holding, *([own] if own is not None and gap(own, bar) == 0 else [])):
        if item.kind == DRINK:
            return item
    # One id for each customer, so that a long evening does not fill the room with glasses.
    shelf, name = _shelf(bar), hashlib.blake2b(customer.id.encode(), digest_size=6).hexdigest()
    glass = company.world.add_item(DRINK, shelf, f"drink/{name}")
    if glass.holder is not None:
        raise AltiverseError(f"{glass.holder.name} has the glass")
    if not glass.remote:
        glass.position = shelf
    return glass


def pour(company: Company, me: Avatar, bar: Landmark, glass: Item) -> Steps:
    if not _is_behind(me, bar):
        yield from go_to(company.scenery, me, bar, "behind")
    if gap(glass, bar) == 0 and glass.holder is None:
        yield me.walk_to(beside(bar, offset(glass, bar)[0], -bar.size[2] / 2 - 0.3), heading=bar.heading)
        yield me.pick_up(glass)
        yield me.turn_to(_shelf(bar))
        yield 1.2
    else:
        yield me.pick_up(glass)
    company.sips[glass] = 0


def _pass_over(me: Avatar, glass: Item, bar: Landmark, place: Point) -> Steps:
    """Set a glass down at the near edge of the counter, and slide it to the far one."""
    right, edge = offset(place, bar)[0], math.copysign(bar.size[2] / 2 - _RIM, offset(me, bar)[1])
    setting = me.drop(glass, beside(bar, right, edge, bar.size[1]))
    try:
        yield from until(lambda: setting.done or glass.holder is None, _PATIENCE)
        for share in (0.2, -0.4, -0.8, -1.0):
            if not (glass.remote or glass.holder):
                glass.position = beside(bar, right, edge * share, bar.size[1])
            yield TICK
        yield setting
    finally:
        setting.stop()


def _asker(part: Part, bar: Landmark) -> Avatar | None:
    """Someone who is not of the company, such as a player, who has asked for a drink."""
    for who, text in part.company.overheard(part.me).items():
        stranger = who not in part.company.actors and gap(who, bar) < _AT_THE_BAR + 0.5
        if stranger and _ORDER.search(text) and part.due(f"serve {who.id}", 12):
            return who
    return None


def _has_room(company: Company, me: Avatar) -> bool:
    """Whether the bar is tended, and has a place that is no nearer than is polite to anyone."""
    bar = company.scenery.landmark("bar")
    tended = any(other.avatar is not me and not other.avatar.remote for other in company.playing("bartender"))
    queue = any("a drink" in other.wants for other in company.actors.values())
    if bar is None or not tended or queue:
        return False
    return not bar.spots or any(company.scenery.is_vacant(spot, me, POLITE) for spot in bar.spots)


def _wipe(me: Avatar, bar: Landmark) -> Steps:
    if me.holding:
        return
    right, depth = offset(me, bar)[0], bar.size[2]
    try:
        for stroke in (0.05, -0.25) * 3:
            me.reach("right", beside(bar, right + stroke, 0.06 - depth / 2, bar.size[1] + 0.04), palm=(0, -1, 0))
            yield 0.6
    finally:
        me.reach("right", None)


def _is_behind(me: Avatar, bar: Landmark) -> bool:
    return offset(me, bar)[1] < 0 and gap(me, bar) < _AT_THE_BAR


def _shelf(bar: Landmark) -> Point:
    right, ahead = offset(bar.back or bar.position, bar)
    return beside(bar, right, ahead - 0.75, bar.size[1] - 0.1)


def _on_counter(company: Company, bar: Landmark, customer: Avatar) -> Point:
    """On its middle line, in front of the customer, and clear of what stands there."""
    wide, right = bar.size[0] / 2 - 0.15, offset(customer, bar)[0]
    places = [beside(bar, min(max(right + shift, -wide), wide), 0, bar.size[1]) for shift in (0, 0.2, -0.2, 0.4, -0.4)]
    others = [item for item in company.world.items if item.holder is None]
    return next((place for place in places if all(distance(place, item) > 0.25 for item in others)), places[0])

"""Where the items are, and who holds or wears them. To wear one is to grip it with a bone in place of a hand."""

import copy
import math
from collections.abc import Callable
from typing import Any

from altiverse import checks
from altiverse.events import Event, Grabbed, ItemAdded, Left, Opened, Point, Released, Used
from altiverse.items.item import Item
from altiverse.level.geometry import STEP_HEIGHT
from altiverse.library.schema.items import HANDS, ItemKind, Vector
from altiverse.mind.items.states import ItemStates
from altiverse.mind.navigation.mover import Mover
from altiverse.mind.navigation.obstacles import confine
from altiverse.state.dispatcher import HandsChanged
from altiverse.state.store import Store

CARRYING_HEIGHT = 1.0  # where senses find a held item, since they never read poses
_PUT_DOWN_AHEAD = (0.45, 0.3, 0.15)  # metres: the first that no wall or ledge rules out
_OWNER_WAIT = 8.0  # seconds; longer than it takes for an item whose owner is cut off to find another
_NEAR = 8.0  # metres from an item, past which no lag explains how another client's avatar could have touched it


class ItemPlacement:
    def __init__(self, store: Store, mover: Mover, handle_of: Callable[[str], Any]) -> None:
        self._store, self._mover, self._handle_of = store, mover, handle_of
        self.items: dict[int, Item] = {}
        self.states = ItemStates(store, self.items)
        self.revision = 0  # counts changes to which items there are, and to their handlers
        self._caught_up_at = -1.0
        self._carried: dict[int, int] = {}  # an item's row, and its holder's
        self._held: dict[int, list[Item]] = {}  # by the holder's row, with those that are worn
        self._grips: dict[int, dict[str, Grabbed]] = {}  # by row and hand: those that stand, won or not
        self._claims: dict[str, list[tuple[int, str]]] = {}  # the same rows and hands by item, here or not
        self._placings: dict[int, ItemAdded] = {}  # where each item's owner last had it
        self._guesses: dict[int, Released] = {}  # and where each was last seen to be put down
        self._obstacles: dict[int, Any] = {}
        store.events.on(ItemAdded, self._placed)
        store.events.on(Opened, self._opened)
        store.events.on(Grabbed, self._grabbed)
        store.events.on(Released, self._released)
        store.events.on(Used, self._used)
        store.events.on(Left, self._left)

    def add(self, id: str, row: int, kind: str) -> Item:
        if kind not in self._store.library.items:
            self._store.warn_once(f'the item "{kind:.80}" is in none of our packs, so it is not shown')
        item = self.items[row] = Item(self, id, row, kind, self._store.library.items.get(kind) or ItemKind())
        self.rewire()
        return item

    def reload(self) -> None:
        for item in self.items.values():
            item._update(definition=self._store.library.items.get(item.kind) or item.definition)
            self._block(item)
        self.states.reload()
        self.rewire()

    def adopt(self, row: int) -> None:
        """An avatar or item has become ours. See to what its last owner did not."""
        for grip in list(self._grips.get(row, {}).values()):
            self._settle(grip.item)
        if (item := self.items.get(row)) and item.holder is None:
            position = self.point_on(item, (0.0, 0.0, 0.0))
            if position != self._placings[row].position:
                self.place(item, position, item.heading)

    def is_near(self, row: int, id: str | None, slack: float = 0.0) -> bool:
        """True too for an item that is not here, which nothing can be done to."""
        if (item := self._item(id)) is None:
            return True
        self._mover.update(self._store.clock.now)
        position, far = self._store.places.arrays.position, _NEAR + math.hypot(*item.definition.size) + slack
        return math.dist(position[row], position[self._carried.get(item.row, item.row)]) <= far

    def resting_place(self, row: int, grip: Event) -> Point:
        """Where what an avatar held is left, when we were never told: at its feet, unless the item's owner has said."""
        item = self._item(grip.item) if isinstance(grip, Grabbed) else None
        if item and item.remote and self._placings[item.row].time > grip.time:
            return self._placings[item.row].position
        return self._feet(row)

    def held_by(self, row: int) -> list[Item]:
        return [item for item in self._held.get(row, ()) if not item.worn]

    def worn_by(self, row: int) -> list[Item]:
        return [item for item in self._held.get(row, ()) if item.worn]

    def catch_up(self) -> None:
        """Bring avatars, and the items that they hold, up to the present."""
        if self._caught_up_at == self._store.clock.now:
            return
        self._caught_up_at = self._store.clock.now
        self._mover.update(self._store.clock.now)
        if self._carried:
            position, items = self._store.places.arrays.position, list(self._carried)
            position[items] = position[list(self._carried.values())]
            position[items, 1] += CARRYING_HEIGHT

    def expire(self) -> None:
        """Calls between two steps may have moved someone, though no time has passed."""
        self._caught_up_at = -1.0

    def point_on(self, item: Item, offset: Vector) -> Point:
        """A point given from the item's base, in the world."""
        x, y, z = self._store.places.arrays.position[item.row].tolist()
        sine, cosine = math.sin(math.radians(item.heading)), math.cos(math.radians(item.heading))
        across, up, ahead = offset
        return checks.to_millimetres((x + across * cosine + ahead * sine, y + up, z - across * sine + ahead * cosine))

    def position_of(self, item: Item) -> Point:
        if item.row in self._carried:
            hand = "leftHand" if item.hand == "left" else "rightHand"
            x, y, z = item.holder.bone_position(item._bone or hand)
        else:
            x, y, z = self._store.places.arrays.position[item.row].tolist()
        return x, y, z

    def is_remote(self, item: Item) -> bool:
        return bool(self._store.places.arrays.remote[item.row])

    def place(self, item: Item, position: Point, heading: float) -> None:
        self._store.events.issue(item.row, ItemAdded(item.kind, position, heading))

    def swing(self, item: Item, open: bool) -> None:
        self._store.events.issue(item.row, Opened(open))

    def state_of(self, item: Item) -> dict[str, float]:
        return self.states.values(item)

    def change(self, item: Item, values: dict[str, float]) -> None:
        self.states.change(item, values)

    def rewire(self) -> None:
        self.revision += 1

    def _placed(self, row: int, event: ItemAdded) -> None:
        if item := self.items.get(row):
            self._placings[row] = event
            self.put(item, event.position, event.heading)
            self._settle(item.id)

    def put(self, item: Item, position: Point, heading: float) -> None:
        """In this world only."""
        places = self._store.places.arrays
        places.position[item.row], places.heading[item.row], item._heading = position, heading, heading
        places.focus_height[item.row] = item.definition.size[1] / 2
        self._block(item)

    def _block(self, item: Item) -> None:
        """Keep the item's obstacle where it stands, if it is in the way."""
        if (obstacle := self._obstacles.pop(item._row, None)) is not None:
            self._mover.obstacles.remove(obstacle)
        if item.definition.solid and not (item.open or item.removed or item.holder):
            centre = self.point_on(item, (0.0, item.definition.size[1] / 2, 0.0))
            self._obstacles[item.row] = self._mover.obstacles.add_box(centre, item.definition.size, item.heading)
            height = item.definition.size[1]
            confine(self._mover.obstacles, self._obstacles[item.row], centre[1] - height / 2, height)

    def _opened(self, row: int, event: Opened) -> None:
        if item := self.items.get(row):
            item._open = event.open
            self._block(item)

    def _item(self, id: str | None) -> Item | None:
        return self.items.get(self._store.rows.get(id or "", -1))

    def _grabbed(self, row: int, event: Grabbed) -> None:
        if event.item is None or row in self.items:
            return
        earlier = self._let_go(row, event.hand)
        self._grips.setdefault(row, {})[event.hand] = copy.copy(event)
        self._claims.setdefault(event.item, []).append((row, event.hand))
        if earlier and earlier.item != event.item:
            self._settle(earlier.item)
        self._settle(event.item)

    def _let_go(self, row: int, hand: str) -> Grabbed | None:
        if grip := self._grips.get(row, {}).pop(hand, None):
            self._claims[grip.item].remove((row, hand))
            if not self._claims[grip.item]:
                del self._claims[grip.item]
        return grip

    def _settle(self, id: str) -> None:
        """Decide who has an item from the grips that stand, so that the order in which they came cannot matter.

        Two clients can grab at once. The lower seed wins, and the other's owner lets go; with equal seeds, both do.
        """
        item, claims, places = self._item(id), list(self._claims.get(id, ())), self._store.places.arrays
        row, hand = min(claims, key=lambda claim: int(places.seed[claim[0]]), default=(None, None))
        if item and (self._carried.get(item.row), item._bone or item.hand) != (row, hand):
            self._hold(item, row, hand)
            if row is None:
                self.put(item, self._placings[item.row].position, self._placings[item.row].heading)
        for row, hand in claims:
            beaten = any(other != row and places.seed[other] <= places.seed[row] for other, _ in claims)
            if (beaten or item is None) and not places.remote[row] and (row, hand) in self._claims.get(id, ()):
                where = self._placings[item.row].position if item else self._feet(row)
                self._store.events.issue(row, Released(id, hand, where))

    def _hold(self, item: Item, row: int | None, grip: str | None) -> None:
        hand, item._bone = (grip, None) if grip in HANDS else (None, grip)
        if item._row in self._carried:
            self._held[self._carried[item._row]].remove(item)
        for holder, hands, closed in ((self._carried.pop(item._row, None), item.hand, False), (row, hand, True)):
            if holder is not None and hands is not None:
                self._store.events.notify(holder, HandsChanged(hands, closed))
        item._update(holder=None if row is None else self._handle_of(self._store.ids[row]), hand=hand)
        if row is not None:
            self._carried[item.row] = row
            self._held.setdefault(row, []).append(item)
        self._block(item)

    def _released(self, row: int, event: Released) -> None:
        grip = self._let_go(row, event.hand)
        if not (item := self._item(grip.item if grip else event.item)):
            return
        if grip is None or self._carried.get(item.row) != row:
            if item.holder is None and not item.remote:  # others may have seen it held, and put down elsewhere
                self.place(item, self._placings[item.row].position, item.heading)
            return
        giver = item.holder
        self._settle(item.id)
        if item.holder is None and not item.remote:
            self.place(item, event.position, event.heading)  # so that late joiners find it there
        elif item.holder is None and self._placings[item.row].time < event.time:  # its owner has yet to say
            self.put(item, event.position, event.heading)
            self._guesses[item.row] = event
            self._store.clock.at(self._store.clock.now + _OWNER_WAIT, lambda: self._put_back(item, event))
        receiver = self._store.rows.get(event.receiver or "", -1)
        if receiver >= 0:
            item._update(giver=giver)
            if not self._store.places.arrays.remote[receiver]:
                self._store.clock.at(self._store.clock.now, lambda: self._receive(event.receiver, item))

    def _put_back(self, item: Item, guess: Released) -> None:
        """Its owner never heard that it was moved."""
        if not item.removed and item.holder is None and self._guesses.get(item.row) is guess:
            self.put(item, self._placings[item.row].position, self._placings[item.row].heading)

    def _receive(self, receiver: str, item: Item) -> None:
        row = self._store.rows.get(receiver)
        if row is not None and not item.removed and item.holder is None and self.is_near(row, item.id):
            self.take(row, item, self.free_hand(row, item) or "right")

    def free_hand(self, row: int, item: Item | None, preferred: str = "right") -> str | None:
        busy = {held.hand for held in self.held_by(row)}
        if (item and item.definition.hands == 2) or preferred == "both":
            return None if busy else "both"
        hands = (preferred, "left" if preferred == "right" else "right")
        return None if "both" in busy else next((hand for hand in hands if hand not in busy), None)

    def take(self, row: int, item: Item, grip: str) -> None:
        """Grab an item with a hand, or wear it on a bone, letting fall whatever was there."""
        earlier = (item._bone or item.hand) if self._carried.get(item.row) == row else None
        for held in self.held_by(row) if grip in HANDS else self.worn_by(row):
            if held is not item and ("both" in (grip, held.hand) or grip in (held.hand, held._bone)):
                self.let_fall(row, held)
        self._store.events.issue(row, Grabbed(item.id, grip))
        if earlier and earlier != grip:  # afterwards, so that it is never free for another to take
            self._store.events.issue(row, Released(item.id, earlier, self._feet(row)))

    def let_fall(self, row: int, item: Item) -> None:
        self._store.events.issue(
            row, Released(item.id, item._bone or item.hand or "right", self._feet(row), item.heading)
        )

    def floor_ahead(self, row: int) -> Point:
        """Where an avatar puts something down if it is not told where: on the floor, or on a table of the level."""
        store = self._store
        self._mover.update(store.clock.now)
        (x, y, z), heading = store.places.arrays.position[row].tolist(), math.radians(store.places.arrays.heading[row])
        hand, way = (x, y + CARRYING_HEIGHT, z), (math.sin(heading), 0.0, math.cos(heading))
        wall = store.level.cast(hand, way, 1.0)
        for ahead in _PUT_DOWN_AHEAD:
            above = x + ahead * way[0], hand[1], z + ahead * way[2]
            place = store.beneath(above)
            on_ledge = store.on_level and store.beneath(hand) and (place is None or place[1] < y - 1.5 * STEP_HEIGHT)
            if not (on_ledge or (wall and wall.distance < ahead + 0.1)):
                return place or (above[0], y, above[2])
        return self._feet(row)

    def fallen(self, point: Point) -> Point:
        """Where something ends that is let go at a point. Over an obstacle or an item, it is taken to be on that."""
        (x, y, z), position = point, self._store.places.arrays.position
        under = (item for item in self.items.values() if item.holder is None and position[item.row, 1] < y)
        on_item = (
            math.dist(position[item.row, ::2], (x, z)) < math.hypot(*item.definition.size[::2]) / 2 for item in under
        )
        if not self._store.on_level or not self._mover.obstacles.is_free((x, z), 0.0) or any(on_item):
            return point
        return self._store.beneath((x, y + 0.05, z)) or point

    def _feet(self, row: int) -> Point:
        """On the floor, even in a jump."""
        x, y, z = self._store.places.arrays.position[row].tolist()
        return checks.to_millimetres(self._store.beneath((x, y + STEP_HEIGHT, z)) or (x, y, z))

    def _used(self, row: int, event: Used) -> None:
        if (item := self._item(event.item)) and item.definition.swing and not item.remote:
            self._store.events.issue(item.row, Opened(not item.open))

    def _left(self, row: int, event: Left) -> None:
        for hand, grip in list(self._grips.get(row, {}).items()):
            heading = held.heading if (held := self._item(grip.item)) else 0.0
            self._released(
                row, Released(grip.item, hand, self.resting_place(row, grip), heading, time=self._store.clock.now)
            )
        self._grips.pop(row, None)
        if item := self.items.pop(row, None):
            item._update(removed=True)
            self._hold(item, None, None)
            self._placings.pop(row, None)
            self._guesses.pop(row, None)
            self._settle(item.id)
            self.rewire()

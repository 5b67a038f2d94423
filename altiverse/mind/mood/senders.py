"""Which other game each remote avatar and item belongs to, as the relay tells it, and what such a game may ask."""

import math
from collections.abc import Callable, Set
from dataclasses import dataclass, field
from typing import Any

from altiverse.events import InductionAsked, Left
from altiverse.items.item import Item
from altiverse.library.schema.items import Trigger
from altiverse.mind.mood.levels import DEFAULT_DECAY
from altiverse.state.store import Store

SLOWEST, FASTEST = 0.5, 2.0  # the `speed` that another player may set
_SLACK = 4.0  # metres by which two games may differ on where a runner is
_MOST_SENDERS, _MOST_NAMES = 4096, 2048


class PublicKey(str):
    """A key that the relay has seen proved, and that no name can pass for."""


@dataclass(eq=False)
class Sender:
    """Another game, or one JSON client."""

    key: str
    public_key: PublicKey | None = None
    avatars: dict[tuple[str, str], None] = field(default_factory=dict)  # the id and name of each that it has had

    @property
    def label(self) -> str:
        """What it is called, and blocked by, while it has no avatar."""
        return f"Someone ({self.key[:8]})"


class Senders:
    def __init__(self, store: Store, handle_of: Callable[[str], Any]) -> None:
        self._store, self._handle_of = store, handle_of
        self._senders: dict[str, Sender] = {}
        self._owners: dict[str, Sender] = {}  # by id
        self.shared: Set[str] = set()  # ids that our game added too: its own characters, whoever runs them
        store.events.on(Left, lambda row, _: self.disown(store.ids[row]))

    def get(self, key: str) -> Sender:
        sender = self._senders.pop(key) if key in self._senders else Sender(key)
        self._senders[key] = sender  # the least lately heard of is the first to go
        if len(self._senders) > _MOST_SENDERS:
            del self._senders[next(iter(self._senders))]
        return sender

    def own(self, key: str, thing: Any) -> None:
        """Note whose an avatar or item is."""
        earlier = self._owners.get(thing.id)
        sender = earlier if earlier and earlier.key.startswith(f"{key}#") else self.get(key)  # it stays delegated
        self._owners[thing.id] = sender
        if not isinstance(thing, Item):
            if earlier and earlier is not sender:
                earlier.avatars.pop((thing.id, thing.name), None)
            sender.avatars[thing.id, thing.name] = None
            if len(sender.avatars) > _MOST_NAMES:
                del sender.avatars[next(iter(sender.avatars))]

    def delegate(self, client: str, avatar: str, source: str | None) -> None:
        """A relay's own client speaks for a JSON client, which is a sender by itself and goes by its avatar's id."""
        for id in (avatar, source or ""):
            if (owner := self._owners.get(id)) and owner.key == client:
                self.own(avatar, self._handle_of(id))

    def disown(self, id: str) -> None:
        self._owners.pop(id, None)

    def owner(self, id: str | None) -> Sender | None:
        return self._owners.get(id or "")

    def stranger(self, id: str) -> Sender | None:
        """Its owner, unless our game added it too."""
        return None if id in self.shared else self.owner(id)

    def names(self, sender: Sender) -> list[str]:
        """Blocking any of these blocks the sender, or else a second avatar would be a way round."""
        keys = [sender.public_key] if sender.public_key else []
        return [*keys, sender.label, *(name for id, name in sender.avatars if id not in self.shared)]

    def key_of(self, source: Any) -> PublicKey | None:
        """That of the player behind another game's avatar, or behind the label of one who has none."""
        if isinstance(source, str):
            return next((each.public_key for each in self._senders.values() if each.label == source), None)
        sender = None if isinstance(source, Item) else self.stranger(getattr(source, "id", ""))
        return sender.public_key if sender else None

    def face(self, sender: Sender) -> Any:
        """The avatar that stands for it, or else its label."""
        ids = (id for id, _ in sender.avatars if self.stranger(id) is sender)
        return next(filter(None, map(self._handle_of, ids)), sender.label)

    def vouch(self, row: int, request: InductionAsked, source: Any) -> bool:
        """Whether our own packs have this item do as much to this avatar. Its `set` is put right by them."""
        triggers = (
            [each for each in source.definition.triggers if not each.is_avatars] if isinstance(source, Item) else []
        )
        alike = [(each, each.induce) for each in triggers if each.induce and each.induce.mood == request.mood]
        alike.sort(key=lambda pair: pair[1].set != request.variables)
        for trigger, induce in alike:
            most = InductionAsked(induce.mood, induce.level, induce.hold, induce.decay)
            if is_within(request, most) and self._reaches(source, trigger, row):
                request.variables = dict(induce.set)
                return True
        if alike:
            request.variables = dict(alike[0][1].set)
        return False

    def _reaches(self, item: Item, trigger: Trigger, row: int) -> bool:
        if trigger.on == "look":  # one who is told to look does so from any distance
            return True
        position = self._store.places.arrays.position
        x, _, z = (position[row] - position[item.row]).tolist()
        return math.hypot(x, z) <= trigger.radius + max(item.definition.size) + _SLACK


def is_within(request: InductionAsked, most: InductionAsked) -> bool:
    """No stronger and no longer, but for the rounding of what has crossed a network."""

    def sizes(each: InductionAsked) -> tuple[float, float, float]:
        decay = DEFAULT_DECAY if each.decay is None else each.decay
        return each.level, math.inf if each.hold is None else each.hold, decay

    return all(size <= limit * 1.0001 + 0.005 for size, limit in zip(sizes(request), sizes(most), strict=True))


def restrain(request: InductionAsked) -> None:
    if "speed" in request.variables:
        request.variables["speed"] = min(max(request.variables["speed"], SLOWEST), FASTEST)

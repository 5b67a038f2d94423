"""One feature's part of a saved game. To save something more, add a Section to `SECTIONS` in `game.py`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Generic, TypeVar

from msgspec import Meta

from altiverse.avatar import Avatar
from altiverse.checks import EXTENT, LONGEST
from altiverse.events import Target
from altiverse.items.item import Item
from altiverse.roster import LOCAL_PREFIX, Roster

Name = Annotated[str, Meta(max_length=1000)]
Share = Annotated[float, Meta(ge=0, le=1)]
Seconds = Annotated[float, Meta(ge=0, le=LONGEST)]
Age = Annotated[float, Meta(ge=0, le=1e10)]
Heading = Annotated[float, Meta(ge=0, le=360)]
Coordinate = Annotated[float, Meta(ge=-EXTENT, le=EXTENT)]
Position = tuple[Coordinate, Coordinate, Coordinate]

Owner = TypeVar("Owner", Avatar, Item)
Record = TypeVar("Record")


@dataclass
class SavedIds:
    """What the ids in a file stand for in this world. A made-up id may have changed, and a shared one never does."""

    roster: Roster
    things: dict[str, Avatar | Item]  # by their ids in the file
    earlier: frozenset[Avatar | Item] = frozenset()  # those that were here before the restoring

    def find(self, id: str | None) -> Avatar | Item | None:
        return self.things.get(id or "") or (None if not id or LOCAL_PREFIX in id else self.roster.handles.get(id))

    def target(self, target: Target) -> Target:
        """None in place of what is not here, or was another player's own."""
        return getattr(self.find(target), "id", None) if isinstance(target, str) else target


class Section(ABC, Generic[Owner, Record]):
    """Keeps a record for each avatar, or for each item. A file that lacks the section leaves the feature as it is."""

    name: ClassVar[str]
    owner: ClassVar[type[Avatar] | type[Item]]
    schema: ClassVar[Any]  # the type of a record, with its ranges. A field that is added later needs a default

    def __init__(self, roster: Roster) -> None:
        self._roster, self._mind, self._library = roster, roster.mind, roster.store.library

    @abstractmethod
    def capture(self, thing: Owner, ids: SavedIds) -> Record: ...

    def check(self, record: Record) -> None:
        """Raise an AltiverseError if this world cannot take it. Nothing has changed yet."""

    @abstractmethod
    def restore(self, thing: Owner, record: Record, ids: SavedIds) -> None:
        """This must not fail. Every avatar and item is here, and the sections before this one are restored."""

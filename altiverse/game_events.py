"""What a game adds to the events: kinds of its own, and the muscles and bones that it sets."""

from typing import Any, ClassVar

import msgspec

from altiverse.events import Event, Target

LARGEST_GAME_EVENT = 512  # bytes of its fields' names and values
LONGEST_KIND = 64  # characters


class GameEvent(Event, kw_only=True):
    """Subclass it, with typed fields, for `World.issue`. The class's name is its name in every game."""

    target: Target = None
    issuer: Any = None  # the avatar or item

    replicated = False  # it travels packed, as a GameMoment or a GameState
    lasts: ClassVar[bool] = False  # the latest stands, so that whoever comes later is told of it


class Acted(GameEvent):
    """A state whose `do:` has one of the game's own actions has been entered."""

    action: str
    options: dict[str, bool | float | str] = msgspec.field(default_factory=dict)


class GameMoment(Event):
    """A GameEvent with its fields as a MessagePack map, which a relay and a recording need not understand."""

    name: str
    data: bytes
    target: Target = None


class GameState(Event):
    """As GameMoment, for one that lasts."""

    name: str
    data: bytes
    target: Target = None

    @property
    def channel(self) -> str:
        return f"game {self.name}"


PACKED = (GameMoment, GameState)


def acted(action: str, options: dict[str, bool | float | str], target: Target = None) -> GameMoment:
    """An Acted, as it travels."""
    return GameMoment(Acted.__name__, msgspec.msgpack.encode({"action": action, "options": options}), target)


class MusclesSet(Event):
    data: bytes  # a byte for each muscle, or none to let them all go

    @property
    def channel(self) -> str:
        return "muscles"

    @property
    def closes(self) -> bool:
        return not self.data


class BonesSet(Event):
    data: bytes  # a record for each bone that is set

    @property
    def channel(self) -> str:
        return "bones"

    @property
    def closes(self) -> bool:
        return not self.data


class Tracked(Event):
    """What a player's tracker shows of one part. Each is whole, so that one is enough for whoever missed the rest."""

    part: str  # "face", with the head, or "body"
    data: bytes  # as altiverse.body.pose.tracked packs it, or none once the part is lost

    @property
    def channel(self) -> str:
        return f"tracked {self.part}"

    @property
    def closes(self) -> bool:
        return not self.data

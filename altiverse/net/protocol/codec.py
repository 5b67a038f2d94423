"""Events as bytes. Whatever is read has been checked: its ranges, its lengths and its fixed words."""

import struct
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import msgspec

from altiverse import events, game_events, mind_events
from altiverse.checks import EXTENT, LONGEST
from altiverse.events import Event
from altiverse.net.protocol import fields
from altiverse.net.protocol.fields import FLAG, HEADING, ID, POINT, TARGET, Field, clamp, name, optional, real, steps
from altiverse.net.protocol.wire import ProtocolError, Reader, Writer
from skeleton.core.humanoid import BONES

AnyEvent = TypeVar("AnyEvent", bound=Event)

# A kind's place here is its number on the wire and in recordings: add to the end only.
KINDS: tuple[type[Event], ...] = (
    events.Joined,
    events.Left,
    events.LookChanged,
    events.CuesChanged,
    events.MoodChanged,
    events.StateChanged,
    events.OutputChanged,
    events.GesturePlayed,
    events.GestureEnded,
    events.Expressed,
    events.Spoke,
    events.SpeechContinued,
    events.SpeechEnded,
    events.LookedAt,
    events.Reached,
    events.Moved,
    events.Jumped,
    events.StanceChanged,
    events.GaitChanged,
    events.ItemAdded,
    events.Opened,
    events.Grabbed,
    events.Released,
    events.Used,
    events.InductionAsked,
    events.Induced,
    events.InductionEnded,
    events.Paced,
    game_events.GameMoment,
    game_events.GameState,
    game_events.MusclesSet,
    game_events.BonesSet,
    events.StyleChanged,
    events.Struck,
    mind_events.Remembered,
    mind_events.TemperamentChanged,
    mind_events.Targeted,
    events.Paired,
    events.ItemChanged,
    events.Sounded,
    events.ModelShared,
    game_events.Tracked,
)
# All others are an avatar's, but Left and a game's are anyone's.
ITEM_KINDS = (events.ItemAdded, events.Opened, events.ItemChanged, events.Sounded)
_APART = (events.Joined, events.Left, events.InductionAsked)
FASTEST = 300.0  # metres a second
_MOVED = KINDS.index(events.Moved)
_COURSE = struct.Struct("<3i3hH?")  # most events are Moved, so it has a layout that is quick to write
_ID_FIELDS = ("target", "source", "item", "receiver")
_NAME, _SECONDS = name(1000), real(0, LONGEST)

# By "Kind.field", else by the field's name, else by its type.
_FIELDS: dict[object, Field] = {
    "Joined.name": name(100),
    **dict.fromkeys(("GameMoment.name", "GameState.name"), name(game_events.LONGEST_KIND)),
    **dict.fromkeys(("GameMoment.data", "GameState.data"), fields.blob(game_events.LARGEST_GAME_EVENT)),
    "MusclesSet.data": fields.blob(52, unit=52),
    "BonesSet.data": fields.blob(550, unit=10),
    "Tracked.part": fields.choice("face", "body"),
    "Tracked.data": fields.blob(272),
    "Remembered.slot": fields.whole(mind_events.MOST_MEMORIES - 1),
    "ItemChanged.state": fields.mapping(real(-1e12, 1e12)),
    "ModelShared.digest": fields.blob(32, unit=32),
    "ModelShared.size": fields.whole(2**32 - 1),
    "Jumped.speed": steps(100, 0, 100),
    "Paced.phase": steps(1000, 0, 1),
    "Paced.rate": steps(10_000, 0, 10),
    "Paired.target": ID,
    "Paired.status": fields.choice(
        "asked", "declined", "busy", "agreed", "near", "ready", "playing", "finished", "stopped"
    ),
    "Reached.hand": fields.choice("left", "right"),
    "StanceChanged.fallen": optional(fields.choice("back", "front")),
    "Struck.direction": fields.triple(steps(1000, -1, 1)),
    "Struck.force": fields.SHARE,
    "seed": fields.whole(2**64 - 1),
    "take": fields.whole(127),
    "heading": HEADING,
    "speed": steps(100, 0.01, 100),
    "height": steps(1000, 0, 10),
    "hand": fields.choice("left", "right", "both", *BONES),
    "manner": fields.choice("touch", "point", "aim"),
    "look": fields.mapping(fields.either((str, name(64)), (object, real(-1000, 1000)))),
    "weights": fields.mapping(real(0, 100)),
    "shifts": fields.mapping(steps(100, -2, 2)),
    "style": optional(fields.SHARE),
    "variables": fields.mapping(real(-1e12, 1e12)),
    "ticket": name(64),
    "target": TARGET,
    **dict.fromkeys(("level", "goal", "share", "weight"), fields.SHARE),
    **dict.fromkeys(("duration", "start", "age"), steps(1000, 0, LONGEST)),
    **dict.fromkeys(("source", "item", "receiver"), optional(ID)),
    bool: FLAG,
    str: _NAME,
    bytes: fields.blob(8192),
    float: real(-LONGEST, LONGEST),
    str | None: optional(_NAME),
    float | None: optional(_SECONDS),
    events.Point: POINT,
    events.Point | None: optional(POINT),
}


class _Layout(NamedTuple):
    number: int
    required: list[tuple[str, Field]]
    optional: list[tuple[str, Field, Any]]  # a bit says whether each differs from its default
    ids: tuple[str, ...]


def _lay_out(number: int, kind: type[Event]) -> _Layout:
    layout = _Layout(number, [], [], tuple(name for name in _ID_FIELDS if name in kind.__struct_fields__))
    for info in msgspec.structs.fields(kind):
        if info.name not in Event.__struct_fields__:
            field = _FIELDS.get(f"{kind.__name__}.{info.name}") or _FIELDS.get(info.name) or _FIELDS[info.type]
            if info.required:
                layout.required.append((info.name, field))
            elif isinstance(info.default, bool):
                layout.optional.append((info.name, _opposite(info.default), info.default))
            else:
                default = info.default_factory() if callable(info.default_factory) else info.default
                layout.optional.append((info.name, field, default))
    return layout


def _opposite(default: bool) -> Field:
    return Field(fields.NOTHING.write, lambda data: not default)


_LAYOUTS = {kind: _lay_out(number, kind) for number, kind in enumerate(KINDS)}


def course_of(event: events.Moved) -> list[int]:
    """In millimetres, centimetres a second, and tenths of a degree."""
    course = [round(clamp(value, -EXTENT, EXTENT) * 1000) for value in event.position]
    course += [round(clamp(value, -FASTEST, FASTEST) * 100) for value in event.velocity]
    return [*course, round(event.heading % 360 * 10) % 3600]


def moved_by(course: list[int], teleported: bool = False) -> events.Moved:
    x, y, z, vx, vy, vz, heading = course
    if abs(x) > EXTENT * 1000 or abs(y) > EXTENT * 1000 or abs(z) > EXTENT * 1000:
        raise ProtocolError(f"a place is past the limit of {EXTENT:g} metres from the origin")
    if abs(vx) > FASTEST * 100 or abs(vy) > FASTEST * 100 or abs(vz) > FASTEST * 100:
        raise ProtocolError(f"a velocity is past the limit of {FASTEST:g} metres a second")
    return events.Moved((x / 1000, y / 1000, z / 1000), (vx / 100, vy / 100, vz / 100), heading % 3600 / 10, teleported)


def encode_course(course: list[int], teleported: bool = False) -> bytes:
    return bytes([_MOVED]) + _COURSE.pack(*course, teleported)


def write_event(out: Writer, event: Event) -> None:
    """Its kind and its fields, without its subject or its time."""
    if isinstance(event, events.Moved):
        out.data += encode_course(course_of(event), event.teleported)
        return
    layout = _LAYOUTS[type(event)]
    out.whole(layout.number)
    for key, field in layout.required:
        field.write(out, getattr(event, key))
    if layout.optional:
        given = [bit for bit, (key, _, default) in enumerate(layout.optional) if getattr(event, key) != default]
        out.whole(sum(1 << bit for bit in given))
        for bit in given:
            key, field, _ = layout.optional[bit]
            field.write(out, getattr(event, key))


def read_event(data: Reader, number: int) -> Event:
    """What follows a kind's number."""
    if number >= len(KINDS):
        raise ProtocolError(f"there is no kind of event numbered {number}")
    if number == _MOVED:
        *course, teleported = _COURSE.unpack(data.take(_COURSE.size))
        return moved_by(course, teleported)
    kind = KINDS[number]
    layout = _LAYOUTS[kind]
    try:
        values = {key: field.read(data) for key, field in layout.required}
        given = data.whole() if layout.optional else 0
        if given >> len(layout.optional):
            raise ProtocolError("it has fields that are not known here")
        for bit, (key, field, _) in enumerate(layout.optional):
            if given >> bit & 1:
                values[key] = field.read(data)
    except ProtocolError as error:
        raise ProtocolError(f"in a {kind.__name__} event, {error}") from None
    return kind(**values)


def encode(event: Event) -> bytes:
    out = Writer()
    write_event(out, event)
    return bytes(out.data)


def decode(data: bytes) -> Event:
    reader = Reader(data)
    event = read_event(reader, reader.whole())
    if not reader.finished:
        raise ProtocolError("an event has bytes left over")
    return event


def suits(event: Event, is_avatar: bool) -> bool:
    """Whether the event can come next in the life of an avatar, or else of an item."""
    if isinstance(event, _APART):
        return False
    return isinstance(event, game_events.PACKED) or isinstance(event, ITEM_KINDS) != is_avatar


def with_ids(event: AnyEvent, translate: Callable[[str], str]) -> AnyEvent:
    """The event, or a copy of it, with each avatar or item that it names translated."""
    named = {key: id for key in _LAYOUTS[type(event)].ids if isinstance(id := getattr(event, key), str)}
    return msgspec.structs.replace(event, **{key: translate(id) for key, id in named.items()}) if named else event

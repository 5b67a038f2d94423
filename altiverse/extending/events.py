"""Packs a game's own events for the network, and unpacks those that this world knows."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import msgspec
import numpy as np
from msgspec import inspect as types

from altiverse import checks
from altiverse.errors import AltiverseError
from altiverse.events import Event, Left, Target
from altiverse.game_events import LARGEST_GAME_EVENT, LONGEST_KIND, Acted, GameEvent, GameMoment, GameState
from altiverse.net.rate_limit import Bucket
from altiverse.roster import Roster

MOST_LASTING = 32  # kinds, so that all fit in what a relay keeps of an avatar
A_SECOND, BURST = 60, 240  # for each avatar or item: half of what a relay allows, which leaves room for its own
_OURS = GameEvent.__struct_fields__
_PLAIN = (
    *(types.BoolType, types.IntType, types.FloatType, types.StrType, types.BytesType),
    *(types.NoneType, types.LiteralType, types.EnumType),
)


class GameEvents:
    def __init__(self, roster: Roster) -> None:
        self._roster, self._store = roster, roster.store
        self._kinds: dict[str, type[GameEvent]] = {"Acted": Acted}
        self._buckets: dict[int, Bucket] = {}
        self._actions: dict[str, Callable[[Acted], object]] = {}
        self._store.events.on(Left, lambda row, _: self._forget(row))
        roster.post_packed = self._post

    def declare(self, kind: object) -> None:
        """Come to know a kind, if it is a game's."""
        if not (isinstance(kind, type) and issubclass(kind, GameEvent)) or kind is GameEvent:
            return
        name = checks.text("the name of an event's class", kind.__name__, LONGEST_KIND)
        if name in self._kinds:
            if self._kinds[name] is not kind:
                raise AltiverseError(f'this world already knows another kind of event called "{name}"')
            return
        _check_fields(kind)
        if kind.lasts and sum(known.lasts for known in self._kinds.values()) >= MOST_LASTING:
            raise AltiverseError(f"a world is limited to {MOST_LASTING} kinds of event that last")
        self._kinds[name] = kind

    def issue(self, row: int, event: GameEvent, target: Target) -> None:
        kind, now = type(event), self._store.clock.now
        self.declare(kind)
        try:
            data = _ENCODER.encode(_fields(event))
            if len(data) > LARGEST_GAME_EVENT:
                raise ValueError(f"its fields take {len(data):,} bytes, and the limit is {LARGEST_GAME_EVENT}")
            _decode(kind, data)  # what others would skip is refused here
        except (msgspec.MsgspecError, TypeError, ValueError, OverflowError, RecursionError) as error:
            raise AltiverseError(f"this {kind.__name__} cannot be issued: {error!s:.200}") from None
        if not kind.lasts:
            bucket = self._buckets.setdefault(row, Bucket(A_SECOND, BURST))
            if bucket.left(now) < 1 - 1e-3:
                raise AltiverseError(
                    f"an avatar or item is limited to {A_SECOND} events of the game's a second; "
                    "a kind with `lasts = True` may be issued in every frame"
                )
            bucket.spend(1, now)
        self._store.events.issue(row, (GameState if kind.lasts else GameMoment)(kind.__name__, data, target))

    def latest(self, row: int, kind: type[GameEvent]) -> Any:
        self.declare(kind)
        packed = self._roster.ledger.rows[row].get(GameState(kind.__name__, b"").channel)
        event = self._unpack(row, packed) if isinstance(packed, GameState) else None
        return event and self._roster.bus.with_handles(self._roster.by_row.get(row), event)

    def _unpack(self, row: int, packed: GameMoment | GameState) -> GameEvent | None:
        """None where it is not known here, or is not as it is declared here."""
        if (kind := self._kinds.get(packed.name)) is None:
            return None
        try:
            event = _decode(kind, packed.data)
            if isinstance(event, Acted):
                if (shape := self._store.library.catalogue.custom_actions.get(event.action)) is None:
                    return None
                known = {name: value for name, value in event.options.items() if name in shape.__struct_fields__}
                event.options = msgspec.structs.asdict(msgspec.convert(known, shape))
        except Exception as error:  # a game's `__post_init__` may raise anything
            self._store.warn_once(f"skipping a {packed.name} event that is not as it is declared here: {error!s:.200}")
            return None
        event.time, event.target, event.issuer = packed.time, packed.target, self._roster.handles[self._store.ids[row]]
        return event

    def _post(self, row: int, packed: GameMoment | GameState) -> None:
        if event := self._unpack(row, packed):
            action = self._actions.get(event.action) if isinstance(event, Acted) else None
            self._roster.bus.post(self._roster.by_row.get(row), event, () if action is None else (action,))

    def bind_action(self, name: str, handler: Callable[[Acted], object] | None) -> None:
        if handler is None:
            self._actions.pop(name, None)
        else:
            self._actions[name] = handler

    def _forget(self, row: int) -> None:
        self._buckets.pop(row, None)


def _fields(event: Event) -> dict[str, Any]:
    return {name: getattr(event, name) for name in event.__struct_fields__ if name not in _OURS}


def _builtin(value: Any) -> Any:
    """For numpy's numbers and arrays, and Ursina's vectors."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if hasattr(value, "__len__") and hasattr(value, "__getitem__"):
        return list(value)
    raise TypeError(f"{value!r:.80} is not a number, text or a list")


_ENCODER = msgspec.msgpack.Encoder(enc_hook=_builtin)


def _decode(kind: type[GameEvent], data: bytes) -> GameEvent:
    fields = msgspec.msgpack.decode(data, type=dict[str, Any])
    event = msgspec.convert({name: fields[name] for name in fields if name not in _OURS}, kind, builtin_types=[bytes])
    for name, value in _fields(event).items():
        if not _is_finite(value):
            raise ValueError(f"{name} must be a finite number, not {value!r:.80}")
    return event


def _is_finite(value: object) -> bool:
    if isinstance(value, dict | list | tuple):
        return all(map(_is_finite, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, float) or math.isfinite(value)


def _check_fields(kind: type[GameEvent]) -> None:
    for base in kind.__mro__[: kind.__mro__.index(GameEvent)]:
        if taken := set(getattr(base, "__annotations__", ())) & {*_OURS, "channel", "closes", "replicated"}:
            raise AltiverseError(f'{kind.__name__} cannot declare "{taken.pop()}": every GameEvent has that already')
    if "lasts" in kind.__struct_fields__:
        raise AltiverseError(f"in {kind.__name__}, write `lasts = True` with no type, or it is taken for a field")
    try:
        info = types.type_info(kind)
    except (TypeError, NameError) as error:
        raise AltiverseError(f"the types of {kind.__name__}'s fields cannot be used: {error}") from None
    assert isinstance(info, types.StructType)
    for field in info.fields:
        if field.name not in _OURS and not _is_plain(field.type):
            raise AltiverseError(
                f"{kind.__name__}.{field.name} must be a bool, int, float, str, bytes, Literal or Enum, or a tuple, "
                "list or dict of those. An avatar or item goes in `target`"
            )


def _is_plain(shape: types.Type) -> bool:
    parts: Iterable[types.Type]
    match shape:
        case types.Metadata():
            parts = [shape.type]
        case types.UnionType():
            parts = shape.types
        case types.TupleType():
            parts = shape.item_types
        case types.ListType() | types.VarTupleType():
            parts = [shape.item_type]
        case types.DictType():
            parts = shape.key_type, shape.value_type
        case _:
            return isinstance(shape, _PLAIN)
    return all(map(_is_plain, parts))

"""Hands events to a game's handlers, between the stages of a step and never inside one."""

from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

from altiverse import checks
from altiverse.errors import AltiverseError, call_safely
from altiverse.events import Event
from altiverse.game_events import GameEvent
from altiverse.playing import Playing

Handler = Callable[[Any], object]
AnyPlaying = TypeVar("AnyPlaying", bound=Playing)
_THING_FIELDS = frozenset({"target", "source", "item", "receiver", "other"})
# Handlers may cause events that call them again. What is left after this many rounds waits for the next delivery.
_ROUNDS = 8


def _check(call: str, kind: object, handler: Handler) -> None:
    if not (isinstance(kind, type) and issubclass(kind, Event)):
        raise AltiverseError(f"{call}() takes a kind of event, such as GesturePlayed, not {kind!r:.80}")
    checks.handler("a handler", handler)


class Bus:
    def __init__(self, handle_of: Callable[[str], Any]) -> None:
        self._handle_of = handle_of
        self._handlers: list[tuple[type[Event], Handler]] = []
        self._queue: list[tuple[Any, Event, tuple[Handler, ...]]] = []
        self._deferred: list[Callable[[], object]] = []

    def on(self, kind: type[Event], handler: Handler) -> None:
        _check("on", kind, handler)
        if (kind, handler) not in self._handlers:
            self._handlers = [*self._handlers, (kind, handler)]

    def off(self, kind: type[Event], handler: Handler) -> None:
        _check("off", kind, handler)
        self._handlers = [entry for entry in self._handlers if entry != (kind, handler)]

    def post(self, avatar: Any, event: Event, also: tuple[Handler, ...] = ()) -> None:
        """Queue an event for its handlers, and for `also`."""
        self._queue.append((avatar, event, also))

    def defer(self, action: Callable[[], object]) -> None:
        """Run a game's code at the next delivery, where it is free to change the world."""
        self._deferred.append(action)

    def hand_out(self, playing: AnyPlaying) -> AnyPlaying:
        """It may end in the middle of a tick or of a removal, so what a game has follow it waits for a delivery."""
        playing._defer = self.defer
        return playing

    @property
    def is_idle(self) -> bool:
        return not (self._queue or self._deferred)

    def deliver(self) -> None:
        if self._deferred:
            deferred, self._deferred = self._deferred, []
            for action in deferred:
                call_safely(action)
        for _ in range(_ROUNDS):
            if not self._queue:
                return
            queue, self._queue = self._queue, []
            if not self._handlers:
                queue = [entry for entry in queue if entry[2]]
            for avatar, event, also in queue:
                handlers = [*also, *(handler for kind, handler in self._handlers if isinstance(event, kind))]
                if handlers:
                    shown = self.with_handles(avatar, event)
                    for handler in handlers:
                        call_safely(handler, shown)

    def with_handles(self, avatar: Any, event: Event) -> Event:
        fields = {"target"} if isinstance(event, GameEvent) else _THING_FIELDS.intersection(event.__struct_fields__)
        ids = {name: getattr(event, name) for name in fields}
        handles = {name: self._handle_of(id) or id for name, id in ids.items() if isinstance(id, str)}
        return msgspec.structs.replace(event, avatar=avatar, **handles)

"""The one path of an event: from whoever issues it, to the network and to the parts that perform it."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from altiverse.events import Event
from altiverse.models.model import Model
from altiverse.state.clock import Clock


class HandsChanged(NamedTuple):
    """Who holds an item follows from everyone's grabs, so each machine works this out and nobody sends it."""

    hand: str  # left, right or both
    holding: bool


class ModelChanged(NamedTuple):
    """Each game shows an avatar with what it has, so nobody sends this either."""

    earlier: Model


AnyEvent = TypeVar("AnyEvent", bound=Event | HandsChanged | ModelChanged)


class _Performers(dict[type, list[Callable[[int, Any], None]]]):
    """By kind of event."""

    def __init__(self, note_target: Callable[[int, Event], None]) -> None:
        self._note_target = note_target

    def __missing__(self, kind: type) -> list[Callable[[int, Any], None]]:
        return self.setdefault(kind, [self._note_target] if hasattr(kind, "target") else [])


class Dispatcher:
    def __init__(self, clock: Clock, note_target: Callable[[int, Event], None]) -> None:
        """`note_target` sees every event that has one, ahead of those who perform it."""
        self.observers: list[Callable[[int, Event], None]] = []  # told of every event, once it has been performed
        self.senders: list[Callable[[int, Event], None]] = []  # told of those that are issued here
        self._clock, self._performers = clock, _Performers(note_target)

    def on(self, kind: type[AnyEvent], perform: Callable[[int, AnyEvent], None]) -> None:
        """Perform each event of this kind. One from the network or a recording may lie in the past: enter part-way."""
        self._performers[kind].append(perform)

    def issue(self, row: int, event: Event) -> None:
        """What an owner does: stamp the event with the present, perform it, and have it sent."""
        event.time = self._clock.now
        if self.senders and event.replicated:
            for send in self.senders:
                send(row, event)
        self.perform(row, event)

    def perform(self, row: int, event: Event) -> None:
        for perform in self._performers[type(event)]:
            perform(row, event)
        for observe in self.observers:
            observe(row, event)

    def recall(self, row: int, event: Event) -> None:
        """Perform what is over already, for the sake of what eases from it. Nobody is told."""
        for perform in self._performers[type(event)]:
            perform(row, event)

    def notify(self, row: int, change: HandsChanged | ModelChanged) -> None:
        for perform in self._performers[type(change)]:
            perform(row, change)

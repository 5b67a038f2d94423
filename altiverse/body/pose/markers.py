"""Reports the named moments of gestures as they pass, on owners and replicas alike."""

import math

from altiverse.events import GestureEnded, GesturePlayed, Left, Marker
from altiverse.state.clock import Timer
from altiverse.state.store import Store


class Markers:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._timers: dict[int, dict[int, dict[str, Timer]]] = {}  # by row, take and marker
        store.events.on(GesturePlayed, self._played)
        store.events.on(GestureEnded, self._ended)
        store.events.on(Left, self._left)

    def _played(self, row: int, event: GesturePlayed) -> None:
        library = self._store.library
        self._cancel(row, event.take)
        if event.gesture not in library.gestures and event.gesture not in library.clips:
            return
        timing = library.baker.timing(event.variant if event.variant in library.gestures else event.gesture)
        start, end = timing.sustain
        repeats = timing.repeats(event)
        for name, moment in timing.markers.items():
            if not (repeats and moment > end):
                period = (end - start) / event.speed if repeats and moment >= start else 0.0
                period, wait = period if period > 0.01 else 0.0, moment / event.speed - event.age
                if event.age and wait <= 0:  # it was reported before the gesture came to be held
                    if not period:
                        continue
                    wait += period
                self._await(row, event, name, event.time + wait, period)

    def _await(self, row: int, event: GesturePlayed, name: str, due: float, period: float) -> None:
        late = self._store.clock.now - due
        if late > 0.25:  # we joined after it had passed
            if not period:
                return
            due += math.ceil(late / period) * period

        def passed() -> None:
            self._store.events.issue(row, Marker(name, event.gesture))
            if period:
                self._await(row, event, name, due + period, period)

        self._timers.setdefault(row, {}).setdefault(event.take, {})[name] = self._store.clock.at(due, passed)

    def _ended(self, row: int, event: GestureEnded) -> None:
        # One that ends by itself keeps its timers, since a marker may lie on its very last frame.
        if event.interrupted:
            self._cancel(row, event.take)

    def _left(self, row: int, event: Left) -> None:
        for take in list(self._timers.get(row, ())):
            self._cancel(row, take)
        self._timers.pop(row, None)

    def _cancel(self, row: int, take: int) -> None:
        for timer in self._timers.get(row, {}).pop(take, {}).values():
            timer.cancel()

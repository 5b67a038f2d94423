"""A timer on world time."""

from collections.abc import Callable

from altiverse.playing import Playing
from altiverse.state.bus import Bus
from altiverse.state.store import Store


class Repeating(Playing):
    """Made by `World.every`. Once it is over it holds on to nothing of the game's."""

    def __init__(self, store: Store, bus: Bus, period: float, callback: Callable[[], object]) -> None:
        super().__init__("every")
        self._store, self._bus, self._start, self._period = store, bus, store.clock.now, period
        self._callback: Callable[[], object] | None = callback
        self._count = 0
        self._wait()
        self.then(self._let_go)

    def _wait(self) -> None:
        self._count += 1
        self._timer = self._store.clock.at(
            self._start + self._count * self._period, lambda: self._bus.defer(self._call)
        )

    def _call(self) -> None:
        if self._callback is not None:
            self._wait()
            self._callback()

    def _let_go(self, _: Playing) -> None:
        self._timer.cancel()
        self._callback = None

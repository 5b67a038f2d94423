"""World time, and what is due."""

import heapq
import itertools
import math
from collections.abc import Callable

_FEWEST_SWEPT = 1024  # timers


class Timer:
    """Something due at a world time. `World.step` stops there exactly, so the frame rate does not matter."""

    __slots__ = ("action",)

    def __init__(self, action: Callable[[], None]) -> None:
        self.action: Callable[[], None] | None = action

    def cancel(self) -> None:
        self.action = None


class Clock:
    def __init__(self) -> None:
        self.now = 0.0  # rounded to 1 µs; while a tick or a timer runs, its time
        self._timers: list[tuple[float, int, Timer]] = []
        self._sweep_at = _FEWEST_SWEPT
        self._order = itertools.count()

    def at(self, time: float, action: Callable[[], None]) -> Timer:
        timer = Timer(action)
        if time < math.inf:
            heapq.heappush(self._timers, (max(round(time, 6), self.now), next(self._order), timer))
        if len(self._timers) > self._sweep_at:  # cancelled ones that are due far ahead would pile up
            self._timers = sorted(entry for entry in self._timers if entry[2].action is not None)
            self._sweep_at = max(2 * len(self._timers), _FEWEST_SWEPT)
        return timer

    @property
    def next_timer(self) -> float:
        while self._timers and self._timers[0][2].action is None:
            heapq.heappop(self._timers)
        return self._timers[0][0] if self._timers else math.inf

    def run_timers(self) -> None:
        """Run those that are due now."""
        while self.next_timer <= self.now:
            action = heapq.heappop(self._timers)[2].action
            assert action is not None
            action()

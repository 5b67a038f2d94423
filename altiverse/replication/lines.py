"""Lines that arrive too late to be entered part-way, as after a cut. Each is shown from its start, in turn."""

from collections import deque

from altiverse.events import Event, SpeechContinued, SpeechEnded, Spoke
from altiverse.state.clock import Timer
from altiverse.state.store import Store

_LATE = 0.5  # seconds
_SHORTEST, _HURRIED, _LONGEST = 1.0, 3.0, 20.0  # seconds for which one shows; `_HURRIED` at most, if others wait
_MOST_WAITING = 64


class LateLines:
    def __init__(self, store: Store, row: int, since: float) -> None:
        self._store, self._row = store, row
        self.since = since  # when our world entered the space: nothing that was said before is owed to it
        self._waiting: deque[Spoke] = deque(maxlen=_MOST_WAITING)
        self._timer: Timer | None = None

    def takes(self, event: Event) -> bool:
        """Whether the event is dealt with here, and so is not to be performed."""
        if not isinstance(event, Spoke):
            return self._timer is not None and isinstance(event, SpeechContinued | SpeechEnded)
        if not event.text.strip():  # a voice with no words cannot wait
            self.stop()
            return False
        if self._timer is None and not self.since <= event.time < self._store.clock.now - _LATE:
            return False
        self._waiting.append(event)
        if self._timer is None:
            self._show_next()
        for observe in self._store.events.observers:  # handlers need not wait for its turn
            observe(self._row, event)
        return True

    def stop(self) -> None:
        self._waiting.clear()
        if self._timer is not None:
            self._timer.cancel()
            self._end()

    def _show_next(self) -> None:
        line, now = self._waiting.popleft(), self._store.clock.now
        seconds = min(max(line.duration, _SHORTEST), _LONGEST)
        self._store.events.recall(self._row, Spoke(line.text, seconds, time=now))
        # Lines that came together are all waiting by the time that this runs.
        self._timer = self._store.clock.at(now + min(seconds, _HURRIED), lambda: self._linger(now + seconds))

    def _linger(self, until: float) -> None:
        if self._row in self._store.muted:
            self.stop()
        elif self._waiting:
            self._show_next()
        elif self._store.clock.now < until - 1e-3:
            self._timer = self._store.clock.at(min(until, self._store.clock.now + 0.25), lambda: self._linger(until))
        else:
            self._end()

    def _end(self) -> None:
        self._timer = None
        self._store.events.perform(self._row, SpeechEnded(time=self._store.clock.now))

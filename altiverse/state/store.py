"""Everyone and everything in a world, as rows, and what the parts of a body share."""

import contextlib
import heapq
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from altiverse.errors import log
from altiverse.events import Event, Target
from altiverse.models.model import Appearance, Model
from altiverse.state.tables import AT_POINT, NO_AIM, Attention, Intent, Nearby, Places, Posture
from skeleton.core.humanoid import Doubles, Ints

if TYPE_CHECKING:
    from altiverse.library.library import Library

Arrays = TypeVar("Arrays", bound=tuple[Any, ...])
AnyEvent = TypeVar("AnyEvent", bound=Event)
_FEWEST_SWEPT = 1024  # timers, or pairs of an avatar and its target


def roomier(capacity: int) -> int:
    """Doubling would leave up to half of a large crowd's memory unused."""
    return capacity + max(capacity // 10, min(capacity, 64), 4)


class Table(Generic[Arrays]):
    """A named tuple of arrays with a row for each avatar or item. Growth replaces `arrays`: do not keep it."""

    def __init__(self, blank: Callable[[int], Arrays], capacity: int) -> None:
        self._blank = blank
        self._blank_row = blank(1)
        self.arrays = blank(capacity)

    def grow(self, capacity: int) -> None:
        """Also widens the arrays, where `blank` now makes them wider."""
        grown = self._blank(capacity)
        for new, old in zip(grown, self.arrays, strict=True):
            new[tuple(map(slice, old.shape))] = old
        self.arrays, self._blank_row = grown, self._blank(1)

    def restart(self, capacity: int) -> Arrays:
        """Begin again with blank arrays, whose shape may have changed. Returns the old ones."""
        old, self.arrays, self._blank_row = self.arrays, self._blank(capacity), self._blank(1)
        return old

    def reset(self, row: int) -> None:
        for array, blank in zip(self.arrays, self._blank_row, strict=True):
            array[row] = blank[0]


class Timer:
    """Something due at a world time. `World.step` stops there exactly, so the frame rate does not matter."""

    __slots__ = ("action",)

    def __init__(self, action: Callable[[], None]) -> None:
        self.action: Callable[[], None] | None = action

    def cancel(self) -> None:
        self.action = None


class Store:
    def __init__(self, library: "Library", seed: int) -> None:
        self.library = library
        self.seed = seed
        self.now = 0.0  # rounded to 1 µs; while a tick or a timer runs, its time
        self.ground: Callable[[float, float], float] | None = None  # None is level, at 0
        self.capacity = 8
        self.rows: dict[str, int] = {}  # by id
        self.ids: dict[int, str] = {}
        self.models: list[Model] = []
        self.appearances: dict[int, Appearance] = {}
        self.revision = 0  # counts changes to who is here and how they look
        self.observers: list[Callable[[int, Event], None]] = []  # told of every event, once it has been performed
        self.senders: list[Callable[[int, Event], None]] = []  # told of those that are issued here
        self._free = list(range(self.capacity))
        self._tables: list[Table[Any]] = []
        self._aims: list[Callable[[], Doubles]] = []
        self._aimers: dict[int, set[int]] = {}  # by a target's row: all who aim at it, and some who once did
        self._aims_noted, self._recount_at = 0, _FEWEST_SWEPT
        self._performers: defaultdict[type[Event], list[Callable[[int, Any], None]]] = defaultdict(list)
        self._timers: list[tuple[float, int, Timer]] = []
        self._sweep_at = _FEWEST_SWEPT
        self._order = itertools.count()
        self._avatar_rows: Ints | None = None
        self._warned: set[str] = set()
        self.places = self.table(Places.blank)
        self.company = self.table(Nearby.blank)
        self.intent = self.table(Intent.blank)
        self.attention = self.table(Attention.blank)
        self.posture = self.table(Posture.blank)

    def table(self, blank: Callable[[int], Arrays]) -> Table[Arrays]:
        """A table that grows with the store, and whose rows are blank again when they are reused."""
        table = Table(blank, self.capacity)
        self._tables.append(table)
        return table

    @property
    def avatar_rows(self) -> Ints:
        if self._avatar_rows is None:
            self._avatar_rows = np.flatnonzero(self.places.arrays.is_avatar).astype(np.int32)
        return self._avatar_rows

    @contextlib.contextmanager
    def narrowed_to(self, rows: Ints) -> Iterator[None]:
        """Meanwhile, `avatar_rows` is only these. Nobody may come or go."""
        everyone, self._avatar_rows = self.avatar_rows, rows
        try:
            yield
        finally:
            self._avatar_rows = everyone

    def model_of(self, row: int) -> Model:
        return self.models[int(self.places.arrays.model[row])]

    def add(self, id: str, model: Model | None) -> int:
        """Make a row for an avatar, or with no model for an item."""
        if not self._free:
            self._free = list(range(self.capacity, roomier(self.capacity)))
            self.capacity += len(self._free)
            for table in self._tables:
                table.grow(self.capacity)
        row = heapq.heappop(self._free)
        self.rows[id], self.ids[row] = row, id
        if model is not None:
            if model not in self.models:
                self.models.append(model)
            places = self.places.arrays
            places.is_avatar[row], places.model[row] = True, self.models.index(model)
            self.dress(row, model.appearance)
        self._avatar_rows = None
        self.revision += 1
        return row

    def dress(self, row: int, appearance: Appearance) -> None:
        self.appearances[row] = appearance
        self.places.arrays.scale[row] = appearance.scale
        self.places.arrays.focus_height[row] = self.model_of(row).rig.eye_height * appearance.scale
        self.revision += 1

    def remove(self, row: int) -> None:
        del self.rows[self.ids.pop(row)]
        self.appearances.pop(row, None)
        for table in self._tables:
            table.reset(row)
        if aimers := self.aiming_at(row):
            for aims in self._aims:
                codes = aims()[aimers, ..., 3]
                aims()[aimers, ..., 3] = np.where(codes == row, NO_AIM, codes)
        self._aimers.pop(row, None)
        for neighbours in self.company.arrays:
            neighbours[neighbours == row] = -1
        heapq.heappush(self._free, row)
        self._avatar_rows = None
        self.revision += 1

    def aim(self, target: Target) -> tuple[float, float, float, float]:
        """An event's target as an aim. One that is not here is no aim."""
        if target is None or isinstance(target, str):
            return 0.0, 0.0, 0.0, self.rows.get(target or "", NO_AIM)
        return target[0], target[1], target[2], AT_POINT

    def aiming_at(self, row: int) -> list[int]:
        """All whose events have it as their target, and maybe others, so that its leaving need not visit everyone."""
        return sorted(self._aimers.get(row, ()))

    def _note_target(self, row: int, event: Event) -> None:
        if isinstance(id := getattr(event, "target", None), str) and id in self.rows:
            self._aimers.setdefault(self.rows[id], set()).add(row)
            self._aims_noted += 1

    def recount_aims(self) -> None:
        """Between steps, drop the targets that nobody has any more, once they could have piled up."""
        if self._aims_noted > self._recount_at:
            self._aimers, self._aims_noted = {}, 0
            for aims in self._aims:
                codes = aims()[..., 3]
                for row, target in zip((codes >= 0).nonzero()[0].tolist(), codes[codes >= 0].tolist(), strict=True):
                    self._aimers.setdefault(int(target), set()).add(row)
            self._recount_at = max(16 * len(self.ids), _FEWEST_SWEPT)

    def watch_aims(self, aims: Callable[[], Doubles]) -> None:
        """Have an array of aims (..., 4) forget whatever leaves."""
        self._aims.append(aims)

    def on(self, kind: type[AnyEvent], perform: Callable[[int, AnyEvent], None]) -> None:
        """Perform each event of this kind. One from the network or a recording may lie in the past: enter part-way."""
        self._performers[kind].append(perform)

    def issue(self, row: int, event: Event) -> None:
        """What an owner does: stamp the event with the present, perform it, and have it sent."""
        event.time = self.now
        if event.replicated:
            for send in self.senders:
                send(row, event)
        self.perform(row, event)

    def perform(self, row: int, event: Event) -> None:
        self._note_target(row, event)
        for perform in self._performers[type(event)]:
            perform(row, event)
        for observe in self.observers:
            observe(row, event)

    def recall(self, row: int, event: Event) -> None:
        """Perform what is over already, for the sake of what eases from it. Nobody is told."""
        self._note_target(row, event)
        for perform in self._performers[type(event)]:
            perform(row, event)

    def at(self, time: float, action: Callable[[], None]) -> Timer:
        timer = Timer(action)
        if time < np.inf:
            heapq.heappush(self._timers, (max(round(time, 6), self.now), next(self._order), timer))
        if len(self._timers) > self._sweep_at:  # cancelled ones that are due far ahead would pile up
            self._timers = sorted(entry for entry in self._timers if entry[2].action is not None)
            self._sweep_at = max(2 * len(self._timers), _FEWEST_SWEPT)
        return timer

    @property
    def next_timer(self) -> float:
        while self._timers and self._timers[0][2].action is None:
            heapq.heappop(self._timers)
        return self._timers[0][0] if self._timers else np.inf

    def run_timers(self) -> None:
        """Run those that are due now."""
        while self.next_timer <= self.now:
            action = heapq.heappop(self._timers)[2].action
            assert action is not None
            action()

    def warn_once(self, message: str) -> None:
        if message not in self._warned and len(self._warned) < 1000:
            self._warned.add(message)
            log.warning("%s", message)

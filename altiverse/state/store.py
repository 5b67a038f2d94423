"""Every avatar and item of a world, as a row in each of its tables."""

import contextlib
import heapq
import math
from collections.abc import Callable, Iterator
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from altiverse.errors import AltiverseError, log
from altiverse.events import Event, Left, Point, Target
from altiverse.level.level import Level
from altiverse.library.library import Library
from altiverse.models.model import Appearance, Model
from altiverse.state.clock import Clock
from altiverse.state.dispatcher import Dispatcher
from altiverse.state.display import Display
from altiverse.state.sounds import Sounds
from altiverse.state.tables import AT_POINT, NO_AIM, Attention, Intent, Nearby, Places, Posture, Voices
from skeleton.core.humanoid import Doubles, Ints

Arrays = TypeVar("Arrays", bound=tuple[Any, ...])
_FEWEST_SWEPT = 1024  # pairs of an avatar and its target
_AS_IT_IS = contextlib.nullcontext()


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


class Link(Protocol):
    """A connection, a recorder, a replay or a tracker: whatever carries events in or out around each step."""

    def receive(self, until: float) -> None: ...
    def send(self) -> None: ...
    def close(self) -> None: ...


class Store:
    def __init__(self, library: Library, seed: int) -> None:
        self.library = library
        self.seed = seed
        self.reload_packs: Callable[[], None] = library.reload  # a World puts its own here
        self.links: list[Link] = []
        self.clock = Clock()
        self.events = Dispatcher(self.clock, self._note_target)
        self.sounds = Sounds(self.clock)
        self.events.on(Left, lambda row, _: self.sounds.silence(row))
        self.ground: Callable[[float, float], float] | None = None  # None is level, at 0
        self.level = Level()  # its walls always count, and its floors where there is no `ground`
        self.capacity = 8
        self.rows: dict[str, int] = {}  # by id
        self.ids: dict[int, str] = {}
        self.shut_out: set[int] = set()  # the rows of those whom this game's player has blocked or hidden
        self.muted: set[int] = set()
        self.models: list[Model] = []
        self.appearances: dict[int, Appearance] = {}
        self.revision = 0  # counts changes to who is here and how they look
        self._free = list(range(self.capacity))
        self._tables: list[Table[Any]] = []
        self._aims: list[Callable[[], Doubles]] = []
        self._aimers: dict[int, set[int]] = {}  # by a target's row: all who aim at it, and some who once did
        self._aims_noted, self._recount_at = 0, _FEWEST_SWEPT
        self._avatar_rows: Ints | None = None
        self._frozen_for: str | None = None
        self._warned: set[str] = set()
        self.places = self.table(Places.blank)
        self.nearby = self.table(Nearby.blank)
        self.voices = self.table(Voices.blank)
        self.intent = self.table(Intent.blank)
        self.attention = self.table(Attention.blank)
        self.posture = self.table(Posture.blank)
        self.display = self.table(Display.blank)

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

    @property
    def rows_in_company(self) -> Ints:
        """The avatars that others notice and walk round."""
        rows = self.avatar_rows
        return rows[~np.isin(rows, list(self.shut_out))] if self.shut_out else rows

    def narrowed_to(self, rows: Ints) -> contextlib.AbstractContextManager[None]:
        """Meanwhile, `avatar_rows` is only these. Nobody may come or go."""
        return _AS_IT_IS if rows is self._avatar_rows else self._narrowed_to(rows)

    @contextlib.contextmanager
    def _narrowed_to(self, rows: Ints) -> Iterator[None]:
        everyone, self._avatar_rows = self.avatar_rows, rows
        try:
            yield
        finally:
            self._avatar_rows = everyone

    @property
    def on_level(self) -> bool:
        """Whether the floors are the level's."""
        return self.ground is None and len(self.level) > 0

    def beneath(self, point: Point) -> Point | None:
        """Where what is let fall at a point comes to rest, or None if no floor is known there."""
        x, _, z = point
        floor = self.level.floor_beneath(point) if self.ground is None else self.ground(x, z)
        return (x, floor, z) if floor is not None and math.isfinite(floor) else None

    @contextlib.contextmanager
    def frozen(self, caller: str) -> Iterator[None]:
        """A game's code runs in the middle of a batch of rows, so nobody may come or go."""
        self._frozen_for = caller
        try:
            yield
        finally:
            self._frozen_for = None

    def check_unfrozen(self) -> None:
        if self._frozen_for:
            raise AltiverseError(f"{self._frozen_for} cannot spawn, remove, reload or close: do that in a handler")

    def model_of(self, row: int) -> Model:
        return self.models[int(self.places.arrays.model[row])]

    def add(self, id: str, model: Model | None) -> int:
        """Make a row for an avatar, or with no model for an item."""
        self.check_unfrozen()
        if not self._free:
            self._free = list(range(self.capacity, roomier(self.capacity)))
            self.capacity += len(self._free)
            for table in self._tables:
                table.grow(self.capacity)
        row = heapq.heappop(self._free)
        self.rows[id], self.ids[row] = row, id
        if model is not None:
            self.set_model(row, model)
        self._avatar_rows = None
        self.revision += 1
        return row

    def set_model(self, row: int, model: Model) -> None:
        if model not in self.models:
            self.models.append(model)
        places = self.places.arrays
        places.is_avatar[row], places.model[row] = True, self.models.index(model)
        self.dress(row, model.appearance)

    def dress(self, row: int, appearance: Appearance) -> None:
        self.appearances[row] = appearance
        self.places.arrays.scale[row] = appearance.scale
        self.places.arrays.focus_height[row] = self.model_of(row).rig.eye_height * appearance.scale
        self.revision += 1

    def remove(self, row: int) -> None:
        del self.rows[self.ids.pop(row)]
        self.appearances.pop(row, None)
        self.shut_out.discard(row)
        self.muted.discard(row)
        for table in self._tables:
            table.reset(row)
        if aimers := self.aiming_at(row):
            for aims in self._aims:
                codes = aims()[aimers, ..., 3]
                aims()[aimers, ..., 3] = np.where(codes == row, NO_AIM, codes)
        self._aimers.pop(row, None)
        for neighbours in self.nearby.arrays:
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

    def warn_once(self, message: str) -> None:
        if message not in self._warned and len(self._warned) < 1000:
            self._warned.add(message)
            log.warning("%s", message)

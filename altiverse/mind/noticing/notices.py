"""Works out from events who has heard a line, been gestured at, touched, hit or given something."""

import math
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from altiverse.events import Event, GesturePlayed, Paired, Released, Spoke, Struck
from altiverse.library.schema.noticing import plain_words
from altiverse.mind.behaviour.senses import EARSHOT
from altiverse.mind.items.placement import ItemPlacement
from altiverse.mind.mood.characters import Characters
from altiverse.mind.mood.inductions import Inductions
from altiverse.mind.noticing.touches import Touches
from altiverse.mind.perception import Perception
from altiverse.state.store import Store
from skeleton.core.humanoid import Doubles, Ints

_SIGHT = 20.0  # metres
_STALE = 2.0  # seconds: what was under way when we joined is not news
_MOST_WAITING = 16


class Incident(NamedTuple):
    occasion: str
    person: str  # who did it, or "" if nobody did
    what: str = ""
    meant: bool = True


class Notices:
    def __init__(
        self,
        store: Store,
        perception: Perception,
        characters: Characters,
        inductions: Inductions,
        placement: ItemPlacement,
        touches: Touches,
        handle_of: Callable[[str], Any],
    ) -> None:
        self._store, self._perception, self._owned = store, perception, characters.personalities
        self._inductions, self._placement, self._handle_of = inductions, placement, handle_of
        self.waiting: dict[int, deque[Incident]] = {}  # by row; each is heard in a step of its own, to keep its cause
        # The agent's, which it sets:
        self.listening: Callable[[str], Ints] = lambda occasion: np.zeros(0, np.int32)
        self.nudge: Callable[[int], None] = lambda row: None
        store.events.on(Spoke, self._spoke)
        store.events.on(GesturePlayed, self._gestured)
        store.events.on(Paired, self._paired)
        store.events.on(Released, self._released)
        store.events.on(Struck, self._struck)
        touches.listen(lambda: self._is_wanted("touched"), self._touched)

    def tell(self, row: int, notice: Incident) -> None:
        """An avatar takes no notice of someone whom its player has blocked."""
        if row not in self._owned or not self._is_wanted(notice.occasion):
            return
        if not self._inductions.blocks(row, self._handle_of(notice.person)):
            self.waiting.setdefault(row, deque(maxlen=_MOST_WAITING)).append(notice)
            self.nudge(row)

    def _is_wanted(self, occasion: str) -> bool:
        return occasion in self._store.library.machines.noticed

    def _is_news(self, occasion: str, event: Event) -> bool:
        return self._is_wanted(occasion) and event.time > self._store.clock.now - _STALE

    def _spoke(self, row: int, event: Spoke) -> None:
        if not self._is_news("heard", event) or not len(listeners := self.listening("heard")):
            return
        self._placement.catch_up()
        position, words = self._store.places.arrays.position, plain_words(event.text)
        rows = self._store.avatar_rows
        offsets = position[rows] - position[row]
        near = (np.linalg.norm(offsets, axis=1) < EARSHOT) & (rows != row)
        if len(hearers := np.intersect1d(rows[near], listeners)):
            addressed = self._addressed(row, words, rows[near], offsets[near])
            for hearer in hearers.tolist():
                self.tell(hearer, Incident("heard", self._store.ids[row], words, hearer in addressed))

    def _addressed(self, speaker: int, words: str, rows: Ints, offsets: Doubles) -> list[int]:
        """Those whom the line names; or whom the speaker looks at; or else the nearest, and sooner one in front."""
        names = {row: plain_words(self._handle_of(self._store.ids[row]).name) for row in rows.tolist()}
        if named := [row for row, name in names.items() if name and name in words]:
            return named
        if (watched := int(self._perception.noticed.arrays.gaze[speaker, 3])) in names:
            return [watched]
        heading = math.radians(self._store.places.arrays.heading[speaker])
        ahead = offsets[:, 0] * math.sin(heading) + offsets[:, 2] * math.cos(heading)
        return [int(rows[(3 * np.linalg.norm(offsets, axis=1) - 2 * ahead).argmin()])]

    def _gestured(self, row: int, event: GesturePlayed) -> None:
        if not isinstance(event.target, str) or event.age or not self._is_news("gesture", event):
            return
        if (other := self._store.rows.get(event.target, row)) != row and other in self.listening("gesture"):
            self._placement.catch_up()
            position = self._store.places.arrays.position
            if math.dist(position[row], position[other]) < _SIGHT:
                self.tell(other, Incident("gesture", self._store.ids[row], event.gesture, not event.spontaneous))

    def _paired(self, row: int, event: Paired) -> None:
        """A gesture for two is aimed by each at the other."""
        if event.status == "playing" and self._is_news("gesture", event):
            self.tell(
                self._store.rows.get(event.target, -1), Incident("gesture", self._store.ids[row], event.pair, True)
            )

    def _released(self, row: int, event: Released) -> None:
        if event.receiver is not None and self._is_wanted("given"):
            item = self._placement.items.get(self._store.rows.get(event.item or "", -1))
            if item and item.holder is None and item.giver is not None and item.giver.id == self._store.ids[row]:
                self.tell(self._store.rows.get(event.receiver, -1), Incident("given", item.giver.id, item.kind))

    def _struck(self, row: int, event: Struck) -> None:
        other = self._store.rows.get(event.source or "", row)
        self.tell(
            row, Incident("hit", event.source if other != row and self._store.places.arrays.is_avatar[other] else "")
        )

    def _touched(self, row: int, other: int) -> None:
        self.tell(other, Incident("touched", self._store.ids[row]))

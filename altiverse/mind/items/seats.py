"""Who sits on which seat. That is read from where hips are, so every client can work it out and nobody sends it."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from altiverse.events import Left, Moved, Point, StanceChanged
from altiverse.items.item import Item
from altiverse.library.schema.items import Vector
from altiverse.mind.items.placement import ItemPlacement
from altiverse.state.motion.motion import CATCH_UP, Motion
from altiverse.state.store import Store

_ON_IT = 0.3  # metres between the hips and the middle of a seat
_LONGEST_THIGH = 2.0  # metres


class Seat(NamedTuple):
    item: Item
    offset: Vector  # from the item's base


class _Claim(NamedTuple):
    seat: Seat
    firm: bool  # its avatar has arrived and is turning to sit. Until then, whoever is quicker may have the seat


class Seats:
    def __init__(self, store: Store, motion: Motion, placement: ItemPlacement, handle_of: Callable[[str], Any]) -> None:
        self._store, self._motion, self._placement, self._handle_of = store, motion, placement, handle_of
        self._sitting: set[int] = set()
        self._claims: dict[int, _Claim] = {}
        self.lost: Callable[[int, Seat, str], None]  # set by the tasks: one of ours must give up a seat, and why
        store.events.on(StanceChanged, self._stance_changed)
        store.events.on(Moved, lambda row, _: self._review_soon(row))
        store.events.on(Left, self._left)

    def seat_of(self, row: int) -> Seat | None:
        if row not in self._sitting:
            return None
        hips = self._hips(row)
        items = (item for item in self._placement.items.values() if item.holder is None and self._is_by(row, item))
        # A cup that stands on a bench is not what is sat on.
        gaps = {
            seat: (not item.definition.handles.all_seats, gap)
            for item in items
            for seat in _seats(item)
            if (gap := math.dist(hips, self.middle(seat))) < _ON_IT
            and (item.definition.handles.all_seats or abs(hips[1] - self.middle(seat)[1]) < 0.02)
        }
        return min(gaps, key=gaps.__getitem__, default=None)

    def middle(self, seat: Seat) -> Point:
        return self._placement.point_on(seat.item, seat.offset)

    def feet(self, row: int, seat: Seat, ahead: float = 0.0) -> Point:
        """Where an avatar stands to sit down on it."""
        x, y, z = seat.offset
        return self._placement.point_on(seat.item, (x, 0.0, z + self._motion.seat_depth(row, max(y, 0.0)) + ahead))

    def choose(self, row: int, item: Item, wanted: Seat | None = None) -> Seat | str:
        """The seat that suits an avatar best, or why there is none."""
        self._placement.catch_up()
        if (own := self.seat_of(row)) and own.item is item:
            return own
        others = {other: claim for other, claim in self._claims.items() if other != row}
        taken = {claim.seat: other for other, claim in others.items() if claim.firm}
        for other in sorted(self._sitting - {row}):
            if self._is_by(other, item) and (seat := self.seat_of(other)):
                taken[seat] = other
        seats, here = _seats(item), self._store.places.arrays.position[row].tolist()
        if free := [seat for seat in seats if seat not in taken]:
            sought = {claim.seat for claim in others.values()}
            return min(free, key=lambda seat: (seat != wanted, seat in sought, math.dist(here, self.middle(seat))))
        return self._occupied_by(taken[seats[0]]) if len(seats) == 1 else "every seat on it is taken"

    def claim(self, row: int, seat: Seat, firm: bool) -> Callable[[object], None]:
        """Returns what withdraws the claim."""
        claim = self._claims[row] = _Claim(seat, firm)

        def withdraw(_: object) -> None:
            if self._claims.get(row) is claim:
                del self._claims[row]

        return withdraw

    def give_way(self, row: int) -> None:
        """One of ours has been put on a seat unasked, and gets up if someone is there."""
        if seat := self.seat_of(row):
            for other in sorted(self._sitting - {row}):
                if self._is_by(other, seat.item) and self.seat_of(other) == seat:
                    self.lost(row, seat, self._occupied_by(other))
                    return

    def _is_by(self, row: int, item: Item) -> bool:
        position = self._store.places.arrays.position
        return math.dist(position[row], position[item.row]) < math.hypot(*item.definition.size) + _LONGEST_THIGH

    def _hips(self, row: int) -> Point:
        self._placement.catch_up()
        places, height = self._store.places.arrays, self._motion.seat_height(row)
        (x, y, z), heading = places.position[row].tolist(), math.radians(places.heading[row])
        depth = self._motion.seat_depth(row, height)
        return x - depth * math.sin(heading), y + height, z - depth * math.cos(heading)

    def _occupied_by(self, row: int) -> str:
        return f"{self._handle_of(self._store.ids[row]).name} is sitting there"

    def _stance_changed(self, row: int, event: StanceChanged) -> None:
        (self._sitting.add if event.stance == "sit" else self._sitting.discard)(row)
        self._review_soon(row)

    def _left(self, row: int, event: Left) -> None:
        self._sitting.discard(row)
        self._claims.pop(row, None)

    def _review_soon(self, row: int) -> None:
        if row in self._sitting and self._store.places.arrays.remote[row]:
            self._store.clock.at(self._store.clock.now + 2 * CATCH_UP, lambda: self._review(row))

    def _review(self, row: int) -> None:
        """Two clients can sit down at once. As with a grab, the lower seed wins; with equal seeds, both get up."""
        places = self._store.places.arrays
        if places.remote[row] and (seat := self.seat_of(row)):
            for ours in sorted(self._sitting):
                beaten = not places.remote[ours] and places.seed[row] <= places.seed[ours]
                if beaten and self._is_by(ours, seat.item) and self.seat_of(ours) == seat:
                    self.lost(ours, seat, self._occupied_by(row))


def _seats(item: Item) -> list[Seat]:
    """What has no seat is sat on in the middle of its top."""
    offsets = item.definition.handles.all_seats or [(0.0, item.definition.size[1], 0.0)]
    return [Seat(item, offset) for offset in offsets]

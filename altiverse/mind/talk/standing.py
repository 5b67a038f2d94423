"""Turns listeners to a speaker and brings those who talk together into a ring, if they have nothing else to do."""

import cmath
import math
from collections.abc import Callable, Sequence

from altiverse.mind.behaviour.controllers import Controllers
from altiverse.mind.behaviour.gestures import GestureControl
from altiverse.mind.navigation.mover import Mover
from altiverse.playing import Playing
from altiverse.state.motion.motion import Motion
from altiverse.state.store import Store

_FACING = 35.0  # degrees that are left to the head and chest
_NEAR_ENOUGH, _FARTHEST = 0.22, 1.5  # metres to a place in a ring
_ELBOW_ROOM = 0.62  # metres
_KNEE, _GIRTH, _STEP = 0.6, 0.25, 0.08  # metres: where a level is probed, how widely, and how uneven it may be


def ring(spots: Sequence[complex], facings: Sequence[complex], fixed: Sequence[bool]) -> tuple[complex, list[complex]]:
    """Its centre, and a place for each in the order in which they stand round it. The `fixed` keep their spots."""
    count = len(spots)
    radius, middle = 0.36 + 0.12 * count, sum(spots) / count
    # Those in a row close the ring in front of them.
    centre = middle + 0.6 * radius * sum(facings) / count
    if anchors := [(spot, facing) for spot, facing, stays in zip(spots, facings, fixed, strict=True) if stays]:
        inward = (_unit(centre - spot + 0.4 * facing) for spot, facing in anchors)
        centre = sum(spot + radius * way for (spot, _), way in zip(anchors, inward, strict=True)) / len(anchors)
    order = sorted(range(count), key=lambda at: cmath.phase(spots[at] - centre))
    spokes = {at: cmath.rect(1, math.tau * place / count) for place, at in enumerate(order)}
    turn = _unit(sum(_unit(spots[at] - centre) / spokes[at] * (20 if fixed[at] else 1) for at in order))
    return centre, [spots[at] if fixed[at] else centre + radius * turn * spokes[at] for at in range(count)]


def _unit(line: complex) -> complex:
    return line / abs(line) if abs(line) > 1e-9 else 1


def _heading(line: complex) -> float:
    return round(math.degrees(math.atan2(line.real, line.imag)), 1) % 360


class Standing:
    """A spot on the floor is x + z j."""

    def __init__(
        self, store: Store, motion: Motion, mover: Mover, controllers: Controllers, gestures: GestureControl
    ) -> None:
        self._store, self._motion, self._mover = store, motion, mover
        self._controllers, self._gestures = controllers, gestures
        self.fixed: set[int] = set()  # players, and whoever else holds their ground
        self.is_occupied: Callable[[int], bool] = lambda row: False
        self.is_paired: Callable[[int], bool] = lambda row: False
        self._moves: dict[int, Playing] = {}

    def fix(self, row: int, fixed: bool = True) -> None:
        if not fixed:
            self.fixed.discard(row)
        elif row not in self.fixed:
            self.fixed.add(row)
            if move := self._moves.pop(row, None):
                move.stop()

    def forget(self, row: int) -> None:
        self.fixed.discard(row)
        self._moves.pop(row, None)

    def catch_up(self) -> None:
        self._motion.place(self._store.clock.now)

    def spot(self, row: int) -> complex:
        position = self._store.places.arrays.position
        return complex(position.item(row, 0), position.item(row, 2))

    def facing(self, row: int) -> complex:
        heading = math.radians(self._store.places.arrays.heading[row])
        return complex(math.sin(heading), math.cos(heading))

    def off_front(self, row: int, spot: complex) -> float:
        """Degrees, to either side."""
        return abs(math.degrees(cmath.phase((spot - self.spot(row)) / self.facing(row))))

    def is_still(self, row: int) -> bool:
        return math.hypot(*self._store.places.arrays.velocity[row].tolist()) < 0.2

    def is_movable(self, row: int) -> bool:
        places = self._store.places.arrays
        if places.remote[row] or not places.autonomous[row] or row in self.fixed or self._controllers.has(row):
            return False
        if self._motion.stance(row) != "stand" or self.is_occupied(row) or self.is_paired(row):
            return False
        if any(not active.event.spontaneous and active.layer != "head" for active in self._gestures.under_way(row)):
            return False
        return self._is_moving(row) or (not self._mover.has_orders(row) and self.is_still(row))

    def face(self, row: int, other: int) -> None:
        self.catch_up()
        line = self.spot(other) - self.spot(row)
        is_due = abs(line) > 0.3 and self.off_front(row, self.spot(other)) > _FACING
        if is_due and self.is_movable(row) and not self._is_moving(row):
            self._moves[row] = self._mover.turn_to(row, _heading(line))

    def gather(self, rows: Sequence[int], others: Sequence[int]) -> None:
        """Each world moves only its own. Whoever has no clear way to their place turns to the middle instead."""
        self.catch_up()
        spots, fixed = [self.spot(row) for row in rows], [not self.is_movable(row) for row in rows]
        centre, places = ring(spots, [self.facing(row) for row in rows], fixed)
        taken = [self.spot(row) for row in others]
        reachable = [
            not stays and abs(place - spot) < _FARTHEST and self._is_clear(row, place, centre, taken)
            for row, spot, place, stays in zip(rows, spots, places, fixed, strict=True)
        ]
        taken = [spot for spot, goes in zip(spots, reachable, strict=True) if not goes]
        for row, spot, place, stays, goes in zip(rows, spots, places, fixed, reachable, strict=True):
            if goes and abs(place - spot) > _NEAR_ENOUGH and _is_roomy(spot, place, taken):
                point = round(place.real, 3), self._store.places.arrays.position.item(row, 1), round(place.imag, 3)
                self._moves[row] = self._mover.step_to(row, point, _heading(centre - place))
            elif not stays and abs(centre - spot) > 0.3 and self.off_front(row, centre) > 0.5 * _FACING:
                self._moves[row] = self._mover.turn_to(row, _heading(centre - spot))

    def _is_moving(self, row: int) -> bool:
        return row in self._moves and not self._moves[row].done

    def _is_clear(self, row: int, place: complex, centre: complex, taken: Sequence[complex]) -> bool:
        """Nobody leaves their side of a counter, or steps off a ledge or into a wall."""
        store, obstacles, spot = self._store, self._mover.obstacles, self.spot(row)
        height = store.places.arrays.position.item(row, 1)
        if not (obstacles.is_free((place.real, place.imag)) and _is_roomy(spot, place, taken)):
            return False
        for goal in (place, centre):
            if obstacles.between((spot.real, spot.imag), (goal.real, goal.imag)):
                return False
            start, line = (spot.real, height + _KNEE, spot.imag), goal - spot
            probed = len(store.level) and abs(line) > 0.01
            if probed and store.level.cast(start, (line.real, 0, line.imag), abs(line), _GIRTH):
                return False
        if store.ground is None and not store.on_level:
            return True
        way = (spot + (place - spot) * share / 4 for share in range(1, 5))
        floors = (store.beneath((at.real, height + _KNEE, at.imag)) for at in way)
        return all(floor is not None and abs(floor[1] - height) < _STEP for floor in floors)


def _is_roomy(spot: complex, place: complex, taken: Sequence[complex]) -> bool:
    """Whether the way from a spot to a place brings nobody nearer than is polite."""
    way = [spot + (place - spot) * share / 4 for share in range(1, 5)]
    return all(abs(at - other) >= min(_ELBOW_ROOM, abs(spot - other)) for at in way for other in taken)

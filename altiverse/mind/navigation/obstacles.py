"""What avatars walk round: furniture and walls, as shapes on the floor plan."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from altiverse import checks
from altiverse.errors import AltiverseError
from altiverse.handles.guarded import Guarded
from altiverse.level.geometry import BODY_RADIUS
from altiverse.mind.navigation.routes import (
    BERTH,
    BOTTOM,
    COSINE,
    HALF_X,
    HALF_Z,
    ROUNDING,
    SHAPE,
    SINE,
    TOP,
    clearance,
    in_sight,
    search,
)
from skeleton.core.humanoid import Doubles

Spot = tuple[float, float]  # x and z

_DETOUR = 1.0  # metres that a narrow gap must save to be worth squeezing through
_OCTANTS = (np.arange(8) + 0.5) * math.pi / 4
_OUTWARD = np.stack([np.cos(_OCTANTS), np.sin(_OCTANTS)], axis=1) / math.cos(math.pi / 8)
_RING = np.exp(1j * np.arange(24) * math.tau / 24)
_RINGS = np.arange(1, 61)[:, None] * 0.05 * _RING
_CORNERS = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])
_ELBOW_ROOM = 0.5  # between a place to stand and anyone else
_STOREY = 1.5  # metres up or down, beyond which things are on another floor
_TRIES = 6  # places on a ring to which a route is sought


class Obstacles(Guarded):
    """Points and sizes are (x, y, z), whose y is ignored, or (x, z)."""

    def __init__(self) -> None:
        self._by_key: dict[int, tuple[float, ...]] = {}
        self._keys = itertools.count(1)
        self._shapes: Doubles | None = None

    def __len__(self) -> int:
        return len(self._by_key)

    def add_box(self, centre: Sequence[float], size: Sequence[float], heading: float = 0.0) -> int:
        """Returns a key for `remove`. `heading` turns it as it does an avatar."""
        width, depth = _spot(size, "size")
        turn = math.radians(_spot((heading, 0), "heading")[0])
        return self._add(*_spot(centre, "centre"), width / 2, depth / 2, 0.0, math.sin(turn), math.cos(turn))

    def add_circle(self, centre: Sequence[float], radius: float) -> int:
        return self._add(*_spot(centre, "centre"), 0.0, 0.0, _spot((radius, 0), "radius")[0], 0.0, 1.0)

    def remove(self, key: int) -> None:
        """Does nothing if it has gone already."""
        self._by_key.pop(checks.whole_number("an obstacle's key", key), None)
        self._shapes = None

    @property
    def shapes(self) -> Doubles:
        if self._shapes is None:
            self._shapes = np.array(list(self._by_key.values()), np.float64).reshape(-1, SHAPE)
        return self._shapes

    @property
    def circles(self) -> tuple[Doubles, Doubles]:
        """The round ones' centres (count, 3) and radii (count,)."""
        circles = self.shapes[self.shapes[:, ROUNDING] > 0]
        return np.insert(circles[:, :2], 1, 0.0, axis=1), circles[:, ROUNDING]

    @property
    def walls(self) -> Doubles:
        """Both ends of each side of each box: (count, 2, 3)."""
        boxes = self.shapes[self.shapes[:, ROUNDING] == 0]
        local = _CORNERS.real * boxes[:, HALF_X, None] + 1j * _CORNERS.imag * boxes[:, HALF_Z, None]
        spots = local * (boxes[:, COSINE] - 1j * boxes[:, SINE])[:, None] + (boxes[:, 0] + 1j * boxes[:, 1])[:, None]
        corners = np.stack([spots.real, 0 * spots.real, spots.imag], axis=-1)
        return np.stack([corners, np.roll(corners, -1, axis=1)], axis=2).reshape(-1, 2, 3)

    def between(self, start: Sequence[float], end: Sequence[float]) -> list[Spot]:
        """The centres of those that a line passes through. A circle counts as the square round it."""
        shapes, here, there = self.shapes, complex(*_spot(start, "start")), complex(*_spot(end, "end"))
        turn, centres = shapes[:, COSINE] + 1j * shapes[:, SINE], shapes[:, 0] + 1j * shapes[:, 1]
        middle, half = ((here + there) / 2 - centres) * turn, (there - here) / 2 * turn
        wide, deep = shapes[:, HALF_X] + shapes[:, ROUNDING], shapes[:, HALF_Z] + shapes[:, ROUNDING]
        # No separating axis: neither of the box's, nor the line's normal.
        crossed = (abs(middle.real) < wide + abs(half.real)) & (abs(middle.imag) < deep + abs(half.imag))
        crossed &= abs((middle * half.conj()).imag) < wide * abs(half.imag) + deep * abs(half.real)
        return [(x, z) for x, z in shapes[crossed, :2].tolist()]

    def is_free(self, spot: Spot, berth: float = BODY_RADIUS) -> bool:
        return all(clearance(shape, *spot)[0] >= berth for shape in self.shapes)

    def edge_near(self, start: Spot, goal: Spot, least: float, most: float) -> Spot | None:
        """A free place from `least` to `most` metres from `goal`, that is handy from `start`.

        None if there is none, or if a straight walk would come within `least` unhindered.
        """
        here, there = complex(*start), complex(*goal)
        toward = (here - there) / abs(here - there) if here != there else 1
        spots = (there + toward * np.linspace(least, most, 8)[:, None] * _RINGS[0] / abs(_RINGS[0])).ravel()
        free = _distances(self.shapes, spots) >= BODY_RADIUS + 0.02
        if free[0] or not free.any() or abs(here - there) <= least:
            return None
        best = min(spots[free].tolist(), key=lambda spot: abs(spot - here) + 2 * abs(spot - there))
        return best.real, best.imag

    def route(self, start: Spot, goal: Spot, people: Doubles) -> list[Spot] | None:
        """The corners of a short way from `start`, ending at `goal` or, where that is taken up, as near as can be.

        It keeps clear of `people` (n, 2) if it can. None if there is no way.
        """
        circles, ends = circles_round(people), self._nearest_free(start, goal)
        for end in ends:
            for shapes in (np.concatenate([self.shapes, circles]), self.shapes)[: 2 if len(people) else 1]:
                roomy = _shortest(shapes, start, end, BERTH)
                if roomy and _length(start, roomy) < math.dist(start, end) + _DETOUR:
                    return roomy
                tight = _shortest(shapes, start, end, BODY_RADIUS + 0.02)
                if roomy and not (tight and _length(start, tight) < _length(start, roomy) - _DETOUR):
                    return roomy
                if tight:
                    return tight
        return None

    def route_to_ring(self, start: Spot, centre: Spot, radius: float, people: Doubles, way: list[Spot]) -> list[Spot]:
        """A route to a free place `radius` from `centre` and in sight of it, or `way` if all are much longer."""
        ring = (complex(*centre) + radius * _RING).astype(np.complex128)
        ring = ring[_distances(self.shapes, ring) >= BODY_RADIUS + 0.02]
        ring = ring[np.argsort(abs(ring - complex(*start)), kind="stable")]
        spots = [(spot.real, spot.imag) for spot in ring.tolist()]
        spots = [spot for spot in spots if in_sight(self.shapes, *spot, *centre, 0.0)]
        spots = [spot for spot in spots if all(math.dist(spot, other) > _ELBOW_ROOM for other in people.tolist())]
        least = _length(start, way) + _DETOUR
        for spot in spots[:_TRIES]:
            found = self.route(start, spot, people) if math.dist(start, spot) < least else None
            if found and _length(start, found) < least:
                way, least = found, _length(start, found)
        return way

    def _nearest_free(self, start: Spot, goal: Spot) -> list[Spot]:
        """The goal, if a body fits there, or else a few places round it that do, the best first."""
        if _distances(self.shapes, np.array([complex(*goal)]))[0] >= BODY_RADIUS - 0.02:
            return [goal]
        spots = (complex(*goal) + _RINGS).ravel()
        spots = spots[_distances(self.shapes, spots) >= BODY_RADIUS + 0.02]
        spots = spots[np.argsort(abs(spots - complex(*goal)) + 0.15 * abs(spots - complex(*start)), kind="stable")]
        chosen: list[Spot] = []
        while len(spots) and len(chosen) < 4:
            chosen.append((float(spots[0].real), float(spots[0].imag)))
            spots = spots[abs(spots - spots[0]) > 0.7]
        return chosen

    def _add(self, *shape: float) -> int:
        if min(shape[HALF_X : ROUNDING + 1]) < 0:
            raise AltiverseError("an obstacle's size cannot be negative")
        key = next(self._keys)
        self._by_key[key], self._shapes = (*shape, -math.inf, math.inf), None
        return key


def confine(obstacles: Obstacles, key: int, base: float, height: float) -> None:
    """In a level, let those on other storeys pass an obstacle that stands at the height `base`."""
    obstacles._by_key[key] = (*obstacles._by_key[key][:BOTTOM], base - _STOREY, base + max(height - 0.05, 0.5))
    obstacles._shapes = None


def circles_round(people: Doubles, height: float = 0.0) -> Doubles:
    """Shapes for the people at these spots (n, 2), on the storey that is at `height`."""
    circles = np.zeros((len(people), SHAPE))
    circles[:, :2], circles[:, ROUNDING], circles[:, COSINE] = people, 0.25, 1.0
    circles[:, BOTTOM], circles[:, TOP] = height - _STOREY, height + _STOREY
    return circles


def _spot(values: Sequence[float], name: str) -> Spot:
    try:
        numbers = [checks.number(name, value) for value in values]
    except (TypeError, AltiverseError):
        numbers = []
    if len(numbers) not in (2, 3):
        wanted = "a finite number" if name in ("heading", "radius") else "two or three finite numbers"
        raise AltiverseError(f"an obstacle's {name} must be {wanted}")
    return numbers[0], numbers[-1]


def _distances(shapes: Doubles, spots: "np.ndarray[tuple[int, ...], np.dtype[np.complex128]]") -> Doubles:
    """From each spot, written x + iz, to the nearest obstacle; 0 or less inside one."""
    local = (spots[:, None] - shapes[:, 0] - 1j * shapes[:, 1]) * (shapes[:, COSINE] + 1j * shapes[:, SINE])
    beyond_x, beyond_z = abs(local.real) - shapes[:, HALF_X], abs(local.imag) - shapes[:, HALF_Z]
    distances: Doubles = np.hypot(beyond_x.clip(0), beyond_z.clip(0)) - shapes[:, ROUNDING]
    return distances.min(axis=1, initial=np.inf)  # type: ignore[no-any-return]


def _length(start: Spot, corners: list[Spot]) -> float:
    return sum(itertools.starmap(math.dist, itertools.pairwise([start, *corners])))


def _shortest(shapes: Doubles, start: Spot, goal: Spot, berth: float) -> list[Spot] | None:
    """Through the corners of an octagon drawn round each obstacle."""
    local = np.sign(_OUTWARD) * shapes[:, None, HALF_X : HALF_Z + 1] + _OUTWARD * (
        shapes[:, None, ROUNDING, None] + berth
    )
    turned = (local[..., 0] + 1j * local[..., 1]) * (shapes[:, COSINE] - 1j * shapes[:, SINE])[:, None]
    corners = np.stack([turned.real, turned.imag], axis=-1) + shapes[:, None, :2]
    points = np.concatenate([np.array([start, goal], np.float64), corners.reshape(-1, 2)])
    previous = np.zeros(len(points), np.int32)
    if not search(shapes, points, berth, np.empty_like(points), previous):
        return None
    way = [1]
    while previous[way[-1]]:
        way.append(int(previous[way[-1]]))
    return [(float(points[index, 0]), float(points[index, 1])) for index in reversed(way)]

"""Routes through a level: by its doors, stairs and bridges."""

import functools
import math
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from altiverse.events import Point
from altiverse.level.geometry import BODY_RADIUS, STEP_HEIGHT, Geometry
from altiverse.level.queries import NO_FLOOR, column, sweep_ball
from altiverse.mind.navigation.level_search import (
    AMPLE,
    FOUND,
    NARROWEST,
    NO_WAY_IN,
    NO_WAY_OUT,
    PAUSED,
    SPACING,
    TOO_FAR,
    WALKER,
    Frontier,
    Terrain,
    search_level,
    straighten,
    try_places,
)
from skeleton.core.humanoid import Doubles

NO_WAY = "there is no way there"
_NOT_FOUND = "no way there was found: it is too far round, if there is one"
# The size of a cell and the most nodes. A coarse search crosses open country quickly, but may miss a door.
_ATTEMPTS = ((SPACING, 1 << 12), (SPACING, 1 << 16), (4 * SPACING, 1 << 15), (SPACING, 1 << 18))
_REACH = 2.0  # metres below a goal at which a walk to it may end, and that a walker will drop to get off something
_FURTHER = (0.0, 0.2, 0.5, 1.2, 3.0)  # metres by which a walk may fall short of a goal where nobody can stand
# Where a bend is tried: the share of the way along, and metres to its side.
_BENDS = [(along, side * aside) for aside in (0.7, 1.5, 2.5) for along in (0.5, 0.25, 0.75) for side in (1, -1)]
_RAISED = 0.06  # metres above y = 0: a collider that is no higher is the ground itself
_GROUND_SAMPLES = 24  # along each side of the area round a walk


class Route(NamedTuple):
    corners: list[Point]
    drops: bool = False  # its first leg goes over a ledge
    needs_floor: bool = True  # or else it may go where no solid is beneath


# It yields after each slice of work, and returns a route or the reason why there is none.
RouteSearch = Generator[None, None, Route | str]


@dataclass
class RouteRequest:
    start: Point
    goal: Point
    within: float
    height: float  # of the walker
    goal_height: float  # above the goal: the point that must be in sight from the end of the walk
    shapes: Doubles  # obstacles, and then people
    firm: int  # how many of those cannot be passed
    ground: Callable[[float, float], float] | None  # the game's own


def storey_of(geometry: Geometry, point: Point) -> float:
    """The floor that is meant by a point, or NO_FLOOR."""
    return column(geometry, *point)[1]


def advance(search: RouteSearch, slices: int) -> Route | str | None:
    """Its result, or None if that takes more than so many slices."""
    try:
        for _ in range(slices):
            next(search)
    except StopIteration as end:
        result: Route | str = end.value
        return result
    return None


def has_room(geometry: Geometry, shapes: Doubles, feet: Point, height: float) -> bool:
    """Whether a body of this height can stand here."""
    walker, place = np.zeros(1, WALKER), np.array([(*feet, 0.0)])
    walker["height"], walker["firm"] = height, len(shapes)
    try_places(Terrain(geometry, shapes, np.full((2, 2), float(feet[1])), walker), place)
    return bool(place[0, 3] >= BODY_RADIUS)


def find_route(geometry: Geometry, request: RouteRequest) -> RouteSearch:
    outcome = NO_WAY_IN
    for terrain in _terrains(geometry, request):
        planner = _Planner(terrain, request)
        if route := (yield from planner.plan()):
            return route
        if (outcome := planner.outcome) == TOO_FAR:
            break
    x, y, z = request.goal
    _, _, above, is_top = column(geometry, x, y + STEP_HEIGHT, z)
    if is_top and outcome == NO_WAY_IN and request.ground is None:  # a point inside a hill means the top of it
        return (yield from find_route(geometry, replace(request, goal=(x, above, z))))
    return _NOT_FOUND if outcome == TOO_FAR else NO_WAY


def _terrains(geometry: Geometry, request: RouteRequest) -> Iterator[Terrain]:
    """Where no solid is beneath, a body keeps its height. A route counts on that only if it must."""
    (x, y, z), walker = request.start, np.zeros(1, WALKER)
    walker["height"], walker["firm"] = request.height, request.firm
    if request.ground is not None:
        spacing = (max(abs(x - request.goal[0]), abs(z - request.goal[2])) + 30) / (_GROUND_SAMPLES - 1)
        steps = (np.arange(_GROUND_SAMPLES) - (_GROUND_SAMPLES - 1) / 2) * spacing
        xs, zs = ((x + request.goal[0]) / 2 + steps).tolist(), ((z + request.goal[2]) / 2 + steps).tolist()
        walker["on_base"], walker["west"], walker["south"], walker["spacing"] = True, xs[0], zs[0], spacing
        heights = [[request.ground(east, north) for north in zs] for east in xs]
        yield Terrain(geometry, request.shapes, np.nan_to_num(np.array(heights, np.float64), nan=y), walker)
        return
    here, there = column(geometry, x, y + STEP_HEIGHT, z)[0], storey_of(geometry, request.goal)
    if here == NO_FLOOR:
        levels = [y]
    elif there == NO_FLOOR:
        levels = [request.goal[1], y]
    else:  # two platforms may stand on a floor that has no collider
        levels = [NO_FLOOR, 0.0] if min(here, there) > _RAISED else [NO_FLOOR]
    for level in dict.fromkeys(levels):
        yield Terrain(geometry, request.shapes, np.full((2, 2), level), walker)


class _Planner:
    def __init__(self, terrain: Terrain, request: RouteRequest) -> None:
        self.outcome = NO_WAY_IN
        self._terrain, self._request = terrain, request
        self._on_ground = request.ground is not None
        (x, y, z), base = request.goal, float(terrain.base[0, 0])
        if request.ground is None:
            floor = storey_of(terrain.geometry, request.goal)
            floor = base if floor == NO_FLOOR else floor
            y = floor if floor > y or y - floor > _REACH else y
        else:
            floor = y = height if math.isfinite(height := request.ground(x, z)) else request.start[1]
        self._goal = x, y, z
        self._start, self._end = self._tried(np.array([(*request.start, 0.0), (x, floor, z, 0.0)]))
        if self._start[1] == NO_FLOOR:  # on the very edge
            self._start[1] = request.start[1]

    def plan(self) -> Generator[None, None, Route | None]:
        request, start, end = self._request, self._start, self._end
        needs_floor = bool(self._terrain.base[0, 0] == NO_FLOOR)
        if end[1] == NO_FLOOR:
            return None
        if min(start[3], end[3]) >= BODY_RADIUS - 0.02 and (corners := self._direct()):
            return Route(corners, False, needs_floor)
        far = math.dist(request.start, self._goal) > request.within + 2 * _FURTHER[-1]
        for drops, starts in self._starts():
            for ends in self._ends():
                if (way := (yield from self._search(starts, ends))) is not None:
                    return Route(self._corners(way), drops, needs_floor)
                if self.outcome == TOO_FAR:
                    return None
                if self.outcome == NO_WAY_OUT and far:
                    break
            if self.outcome == NO_WAY_IN and far:
                return None
        return None

    def _direct(self) -> list[Point]:
        """The corners of a way that is straight or has one slight bend, which is far cheaper than a search."""
        start, end = self._start, self._end
        if self._is_clear(start, end):
            return [(float(end[0]), float(end[1]), float(end[2]))]
        length = math.dist(start[:3:2], end[:3:2])
        if length < 2 * self._request.within + 4:
            return []
        across = np.array([end[2] - start[2], 0.0, start[0] - end[0], 0.0]) / length
        bends = [start + (end - start) * along + across * aside for along, aside in _BENDS if abs(aside) < length / 5]
        for bend in self._tried(np.array(bends)):
            if bend[3] >= AMPLE and self._is_clear(start, bend) and self._is_clear(bend, end):
                return [(float(x), float(y), float(z)) for x, y, z, _ in (bend, end)]
        return []

    def _is_clear(self, start: Doubles, end: Doubles) -> bool:
        return bool(straighten(self._terrain, np.array([start, end]), AMPLE - 0.02))

    def _starts(self) -> Iterator[tuple[bool, Doubles]]:
        """Where it stands, or a place nearby if it is wedged in. Then the floor below, in case it is stranded."""
        x, y, z, room = self._start.tolist()
        knee = x, y + STEP_HEIGHT + 0.05, z
        if room >= BODY_RADIUS - 0.02:
            yield False, self._start[None]
        elif len(places := self._places_round((x, y, z), 3.0, STEP_HEIGHT, knee, STEP_HEIGHT + 0.05, most=1)):
            yield False, places
        if not self._on_ground:
            places = self._places_round((x, y, z), 3.0, _REACH, knee, 0.0, under=y - STEP_HEIGHT, most=1)
            if len(places):
                yield True, places

    def _ends(self) -> Iterator[Doubles]:
        """The places at which the walk may end: first the best, and then ever further off."""
        (x, y, z), within = self._goal, self._request.within
        seen = x, y + self._request.goal_height, z
        if within < 2 * SPACING and self._end[3] >= BODY_RADIUS - 0.02:
            yield self._end[None]
        rings = [(within, y - self._end[1] + STEP_HEIGHT + within / 2), *((within + more, _REACH) for more in _FURTHER)]
        for radius, depth in rings:
            if radius >= SPACING and len(places := self._places_round(self._goal, radius, depth, seen, 1.3)):
                yield places

    def _places_round(
        self,
        centre: Point,
        radius: float,
        depth: float,
        seen: Point,
        eyes: float,
        under: float = math.inf,
        most: int = 0,
    ) -> Doubles:
        """Places to stand, down to `depth` below `centre`, from which `seen` is in sight at the height of `eyes`."""
        places = np.zeros((len(offsets := _disc(round(radius, 2))), 4))
        places[:, 0], places[:, 1], places[:, 2] = centre[0] + offsets.real, centre[1], centre[2] + offsets.imag
        _, heights, _, rooms = self._tried(places).T
        fit = (rooms >= NARROWEST) & (((heights >= centre[1] - depth) & (heights < under)) | self._on_ground)
        chosen = []
        for x, y, z, room in places[fit].tolist():
            dx, dy, dz = x - seen[0], max(y + eyes - seen[1], 0.0), z - seen[2]
            length = max(math.hypot(dx, dy, dz), 1e-9)
            if sweep_ball(self._terrain.geometry, seen, (dx / length, dy / length, dz / length), length, 0.0)[2] < 0:
                chosen.append((x, y, z, room))
                if len(chosen) == most:
                    break
        return np.array(chosen, np.float64).reshape(-1, 4)

    def _tried(self, places: Doubles) -> Doubles:
        try_places(self._terrain, places)
        return places

    def _search(self, starts: Doubles, ends: Doubles) -> Generator[None, None, Doubles | None]:
        places = np.vstack([starts, ends])
        for cell, most in _ATTEMPTS:
            search = Frontier.blank(most)
            while (result := search_level(self._terrain, search, places, len(starts), cell))[0] == PAUSED:
                yield
            outcome, first, last = result
            if outcome == FOUND:
                nodes = search.nodes[[*reversed(_lineage(search, first)), *_lineage(search, last)]]
                return np.stack([nodes[name] for name in ("x", "y", "z", "room")], axis=1, dtype=np.float64)
            self.outcome = outcome if cell == SPACING else TOO_FAR
            if self.outcome in (NO_WAY_IN, NO_WAY_OUT):
                break
        return None

    def _corners(self, way: Doubles) -> list[Point]:
        first = int(math.dist(way[0, :3:2], self._start[:3:2]) < 1e-9)  # it stands there already
        count = straighten(self._terrain, way, 0.0)
        return [(x, y, z) for x, y, z in way[first:count, :3].tolist()]


def _lineage(search: Frontier, node: int) -> list[int]:
    parents, nodes = search.nodes["parent"], [node]
    while (node := parents.item(node)) >= 0:
        nodes.append(node)
    return nodes


@functools.lru_cache(64)
def _disc(radius: float) -> "np.ndarray[tuple[int, ...], np.dtype[np.complex128]]":
    """Offsets x + iz on rings out to `radius`, the nearest first. The outer rings of a wide one are no finer."""
    rings = np.linspace(0, radius - 0.005, min(math.ceil(radius / 0.3), 8) + 1)[1:]
    counts = np.clip(np.ceil(rings * math.tau / 0.25), 8, 48).astype(int)
    return np.concatenate(
        [ring * np.exp(1j * math.tau * np.arange(n) / n) for ring, n in zip(rings, counts, strict=True)]
    )


def warm_up() -> None:
    terrain = Terrain(Geometry.blank(1, 1), np.zeros((0, 1)), np.zeros((2, 2)), np.zeros(1, WALKER))
    try_places(terrain, np.zeros((0, 4)))
    search_level(terrain, Frontier.blank(2), np.zeros((0, 4)), 0, SPACING)
    straighten(terrain, np.zeros((1, 4)), 0.0)

"""The solids of a level, which come, move and go."""

import itertools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from altiverse import checks
from altiverse.errors import AltiverseError
from altiverse.events import Point
from altiverse.level import primitives
from altiverse.level.geometry import Geometry, place_faces
from altiverse.level.queries import NO_FLOOR, column, sweep_ball
from altiverse.startup.loading import need_all_kernels
from skeleton.core.humanoid import Doubles, Floats

_FURTHEST_CAST = 10_000.0
_LARGEST = 1e9  # metres from the origin
_TOUCHING = 0.001  # a point this little under a floor is on it


class Hit(NamedTuple):
    distance: float
    point: Point  # on the surface
    normal: Point
    solid: int  # its key


@dataclass
class _Solid:
    corners: Floats  # (faces, 4, 3), in its own space
    extent: float  # the largest of those numbers
    closed: bool
    matrix: Doubles
    first: int = 0  # its faces' first row


class Level:
    """What avatars stand on and cannot pass. A Stage fills it from the game's colliders.

    A matrix is 4 by 4 and multiplies row vectors, as Panda3D's do: its last row is the position.
    """

    def __init__(self) -> None:
        self.geometry = Geometry.blank(1, 1)
        self.revision = 0  # counts changes
        self.refresh: Callable[[bool], None] = lambda thorough: None  # brings it up to date with whatever fills it
        # Called with the keys of the solids that move and a matrix for each, from where it was to where it will be.
        # What it returns is called once they have moved.
        self.on_move: Callable[[list[int], Doubles], Callable[[], None]] = lambda keys, changes: lambda: None
        self.on_remove: Callable[[int], None] = lambda key: None  # called while the solid is still there
        self._solids: dict[int, _Solid] = {}
        self._keys = itertools.count(1)
        self._used = 0  # rows of faces, with those of solids that have gone

    def __len__(self) -> int:
        return len(self._solids)

    def add_box(self, centre: Any, size: Any, heading: float = 0.0) -> int:
        """Returns a key for `move` and `remove`. `heading` turns it as it does an avatar."""
        turn, matrix = math.radians(checks.number("heading", heading)), np.eye(4)
        matrix[:3:2, :3:2] = (math.cos(turn), -math.sin(turn)), (math.sin(turn), math.cos(turn))
        matrix[3, :3] = checks.point("centre", centre)
        return self.add(primitives.box(size=checks.point("size", size)), matrix, closed=True)

    def add(self, faces: ArrayLike, matrix: ArrayLike | None = None, closed: bool = False) -> int:
        """Add triangles (count, 3, 3) or flat, convex quads (count, 4, 3). Returns a key for `move` and `remove`.

        `closed` says that they enclose a solid and face outward, so that a body inside may walk out.
        """
        corners = _numbers("a solid's faces", faces)
        if corners.shape[1:] not in ((3, 3), (4, 3)):
            raise AltiverseError(f"a solid's faces must have the shape (count, 3 or 4, 3), not {corners.shape}")
        quads = np.ascontiguousarray(corners[:, [0, 1, 2, -1]], np.float32)
        extent = float(np.abs(quads).max(initial=0.0))
        solid = _Solid(quads, extent, bool(closed), _matrix(np.eye(4) if matrix is None else matrix, extent))
        need_all_kernels()
        key = next(self._keys)
        self._solids[key] = solid
        self.revision += 1
        if self._used + len(corners) > len(self.geometry.faces) or not self._admit(key, solid):
            self._rebuild()
        return key

    def move(self, matrices: Mapping[int, ArrayLike]) -> None:
        """Give solids new matrices, by their keys. They carry whoever stands on them, and push whoever they meet."""
        if missing := matrices.keys() - self._solids.keys():
            raise AltiverseError(f"the level has no solid with the key {missing.pop()!r:.40}")
        moves = {key: _matrix(matrices[key], self._solids[key].extent) for key in sorted(matrices)}
        if not moves:
            return
        before, after = np.array([self._solids[key].matrix for key in moves]), np.array(list(moves.values()))
        flat = np.abs(np.linalg.det(before)) < 1e-18
        before[flat] = after[flat] = np.eye(4)
        moved = self.on_move(list(moves), np.linalg.solve(before, after))
        self.revision += 1
        for key, matrix in moves.items():
            self._solids[key].matrix = matrix
            if not self._place(self._solids[key]):
                self._rebuild()
        moved()

    def remove(self, key: int) -> None:
        """Does nothing if it has gone already."""
        if key in self._solids:
            self.on_remove(key)
            solid = self._solids.pop(key)
            self.revision += 1
            place_faces(self.geometry, solid.first, solid.corners, solid.matrix, 0.0)
            if not self._solids:
                self.geometry, self._used = Geometry.blank(1, 1), 0

    def floor_beneath(self, point: Any) -> float | None:
        """The height of the first surface at or below a point, or None."""
        x, y, z = checks.point("point", point)
        self.refresh(False)
        floor = column(self.geometry, x, y + _TOUCHING, z)[0] if self._solids else NO_FLOOR
        return None if floor == NO_FLOOR else floor

    def ceiling_above(self, point: Any) -> float | None:
        """The height of the first surface above a point, or None."""
        x, y, z = checks.point("point", point)
        self.refresh(False)
        ceiling = column(self.geometry, x, y + _TOUCHING, z)[2] if self._solids else math.inf
        return None if ceiling == math.inf else ceiling

    def cast(self, start: Any, direction: Any, distance: float = 1000.0, radius: float = 0.0) -> Hit | None:
        """The first thing that a ray meets, or a ball of this `radius`. It passes out of a solid that it starts in."""
        start, (x, y, z) = checks.point("start", start), checks.point("direction", direction)
        distance, radius = (
            checks.number("distance", distance, 0, _FURTHEST_CAST),
            checks.number("radius", radius, 0, 50),
        )
        if not (length := math.hypot(x, y, z)):
            raise AltiverseError("the direction of a cast cannot be (0, 0, 0)")
        self.refresh(False)
        if not self._solids:
            return None
        way = x / length, y / length, z / length
        distance, normal, solid = sweep_ball(self.geometry, start, way, distance, radius)
        x, y, z = (at + along * distance - out * radius for at, along, out in zip(start, way, normal, strict=True))
        return None if solid < 0 else Hit(distance, (x, y, z), normal, solid)

    def is_clear(self, start: Point, end: Point) -> bool:
        way, length = np.subtract(end, start), min(math.dist(start, end), _FURTHEST_CAST)
        return length < 1e-6 or self.cast(start, way, length) is None

    def warm_up(self) -> None:
        """Compile the kernels now."""
        geometry, origin = Geometry.blank(1, 1), (0.0, 0.0, 0.0)
        place_faces(geometry, 0, np.zeros((0, 4, 3), np.float32), np.eye(4), 0.0)
        column(geometry, *origin)
        sweep_ball(geometry, origin, origin, 0.0, 0.0)

    def _admit(self, key: int, solid: _Solid) -> bool:
        solid.first, self._used = self._used, self._used + len(solid.corners)
        faces = self.geometry.faces[solid.first : self._used]
        faces["solid"], faces["closed"] = key, solid.closed
        return self._place(solid)

    def _place(self, solid: _Solid) -> bool:
        (a, b, c), (d, e, f), (g, h, i) = solid.matrix[:3, :3].tolist()
        mirrors = a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g) < 0
        return place_faces(self.geometry, solid.first, solid.corners, solid.matrix, -1.0 if mirrors else 1.0)

    def _rebuild(self) -> None:
        """Start again, with room to grow."""
        count = sum(len(solid.corners) for solid in self._solids.values())
        faces = count + min(2 * count, 30_000) + count // 4 + 256
        entries = max(4 * faces, 2 * len(self.geometry.entries) if self._used <= count else 0)
        while True:
            self.geometry, self._used = Geometry.blank(faces, entries), 0
            if all(itertools.starmap(self._admit, self._solids.items())):
                return
            entries *= 2


def _numbers(name: str, values: ArrayLike) -> Doubles:
    try:
        numbers = np.array(values, np.float64, order="C")
    except (TypeError, ValueError):
        raise AltiverseError(f"{name} must be an array of numbers, not {values!r:.80}") from None
    if not np.abs(numbers).max(initial=0.0) <= _LARGEST:
        raise AltiverseError(f"{name} must hold only finite numbers, of at most {_LARGEST:.0e}")
    return numbers


def _matrix(values: ArrayLike, extent: float) -> Doubles:
    matrix = _numbers("a solid's matrix", values)
    if matrix.shape != (4, 4):
        raise AltiverseError(f"a solid's matrix must be 4 by 4, not of the shape {matrix.shape}")
    if extent * np.abs(matrix[:3]).max() > _LARGEST:
        raise AltiverseError(f"a solid cannot be larger than {_LARGEST:.0e} metres")
    return matrix

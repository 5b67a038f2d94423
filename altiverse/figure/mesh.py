"""The triangle meshes that the figure is assembled from, and the small maths that shapes them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.spatial import ConvexHull

from altiverse.figure.look import Tint
from skeleton.core.humanoid import BONE_COUNT, HEAD, OPPOSITE

Array = NDArray[Any]
MIRROR = np.array([-1.0, 1.0, 1.0])
WHITE = (1.0, 1.0, 1.0)


def ramp(start: ArrayLike, end: ArrayLike, value: ArrayLike) -> Array:
    """A smooth step from 0 at `start` to 1 at `end`, which may be the lower of the two."""
    t: Array = np.clip(np.subtract(value, start) / np.subtract(end, start), 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def bump(x: ArrayLike, y: ArrayLike, centre: tuple[float, float], size: tuple[float, float]) -> Array:
    """A bell that is 1 at `centre`, and about a third at `size` from it."""
    return np.asarray(
        np.exp(-((np.subtract(x, centre[0]) / size[0]) ** 2) - (np.subtract(y, centre[1]) / size[1]) ** 2)
    )


def xyz(x: ArrayLike, y: ArrayLike, z: ArrayLike) -> Array:
    return np.stack(np.broadcast_arrays(x, y, z), axis=-1).astype(float)


def unit(vectors: ArrayLike) -> Array:
    return np.asarray(np.divide(vectors, np.linalg.norm(np.asarray(vectors), axis=-1, keepdims=True) + 1e-15))


def blend(rows: ArrayLike, others: ArrayLike, share: ArrayLike) -> Array:
    """From each row toward the other, by a share for each row."""
    return np.asarray(rows + np.subtract(others, rows) * np.asarray(share)[..., None])


def circle(count: int) -> tuple[Array, Array]:
    """Cosines and sines of equal steps, exactly zero on the axes."""
    angles = np.arange(count) * 2 * np.pi / count
    return np.cos(angles).round(12), np.sin(angles).round(12)


def grid(rows: int, columns: int, closed: bool = True) -> Array:
    """Triangles over rows of vertices. They face out where rows are anticlockwise loops, each inside the last."""
    row, column = np.meshgrid(np.arange(rows - 1), np.arange(columns if closed else columns - 1), indexing="ij")
    a, b = (row * columns + column).ravel(), (row * columns + (column + 1) % columns).ravel()
    return np.concatenate([np.c_[a, b, b + columns], np.c_[a, b + columns, a + columns]])


def sphere_triangles(directions: Array) -> Array:
    """The Delaunay triangles of points on the unit sphere, facing out."""
    triangles: Array = ConvexHull(directions).simplices
    inward = np.linalg.det(directions[triangles]) < 0
    triangles[inward] = triangles[inward, ::-1]
    return triangles


def vertex_normals(positions: Array, triangles: Array, welds: Array | None = None) -> Array:
    """Vertices with the same number in `welds` share one normal."""
    a, b, c = positions[triangles.T]
    faces = np.cross(b - a, c - a)
    faces /= np.sqrt(np.linalg.norm(faces, axis=1, keepdims=True)) + 1e-15  # so that big faces do not drown small ones
    welds = np.arange(len(positions)) if welds is None else welds
    corners = welds[triangles].ravel()
    sums = [np.bincount(corners, np.repeat(faces[:, axis], 3), len(positions)) for axis in range(3)]
    return unit(xyz(*sums)[welds])


@dataclass(frozen=True, eq=False)
class Mesh:
    positions: Array  # (vertices, 3)
    triangles: Array  # (triangles, 3)
    normals: Array  # (vertices, 3)
    colours: Array  # (vertices, 3)
    tints: Array  # (vertices,)
    weights: Array  # (vertices, 55)
    welds: Array  # (vertices,) equal for the copies of one point on either side of a change of colour
    morphs: dict[str, Array] = field(default_factory=dict)  # (vertices, 3) offsets

    @classmethod
    def of(cls, positions: Array, triangles: Array, colours: ArrayLike = WHITE, tints: ArrayLike = Tint.NONE) -> "Mesh":
        """A smooth mesh that the head carries."""
        positions = positions.reshape(-1, 3)
        count = len(positions)
        return cls(
            positions,
            triangles,
            vertex_normals(positions, triangles),
            np.broadcast_to(np.reshape(colours, (-1, 3)), (count, 3)).astype(float),
            np.broadcast_to(np.ravel(tints), count).astype(int),
            np.tile(np.eye(BONE_COUNT)[HEAD], (count, 1)),
            np.arange(count),
        )

    @classmethod
    def sheet(
        cls, rows: Array, colours: ArrayLike = WHITE, tints: ArrayLike = Tint.NONE, closed: bool = True
    ) -> "Mesh":
        """A `grid` over (rows, columns, 3) points. Colours broadcast against them."""
        return cls.of(rows, grid(len(rows), rows.shape[1], closed), np.broadcast_to(colours, rows.shape), tints)

    def morphing(self, shape: Callable[[str], Array], names: Iterable[str]) -> "Mesh":
        """With a morph for each name, where `shape(name)` gives the positions at full weight."""
        return replace(self, morphs=self.morphs | {name: shape(name).reshape(-1, 3) - self.positions for name in names})

    def mirrored(self) -> "Mesh":
        return replace(
            self,
            positions=self.positions * MIRROR,
            triangles=self.triangles[:, ::-1],
            normals=self.normals * MIRROR,
            weights=self.weights[:, OPPOSITE[:BONE_COUNT]],
            morphs={other_side(name): offsets * MIRROR for name, offsets in self.morphs.items()},
        )

    def paired(self) -> "Mesh":
        return join([self, self.mirrored()])

    def beneath(self, points: Array) -> sparse.csr_matrix:
        """The matrix that samples values of vertices where the mesh is first met, from the front, at (n, 2) x and y."""
        frames = np.concatenate([self.positions[:, :2], np.ones((len(self.positions), 1))], axis=1)[self.triangles]
        facing = np.linalg.det(frames) > 1e-9
        triangles = self.triangles[facing]
        shares = np.einsum(
            "pi,tij->ptj", np.c_[points, np.ones(len(points))], np.linalg.inv(frames[facing]), optimize=True
        )
        depth = self.positions[triangles, 2].mean(axis=1)
        hit = np.argmax(depth / np.ptp(depth) + 100 * np.minimum(shares.min(axis=2), 0), axis=1)
        entries = shares[np.arange(len(points)), hit].ravel(), triangles[hit].ravel(), np.arange(len(points) + 1) * 3
        return sparse.csr_matrix(entries, (len(points), len(self.positions)))

    def cut(self, depth: Array) -> "Mesh":
        """The part where `depth`, given at the vertices, is positive. Triangles are cut where it passes zero."""
        inside = depth[self.triangles] > 0
        crossed = np.ptp(inside.astype(int), axis=1) > 0
        alone_inside = inside[crossed].sum(axis=1) == 1
        # Each crossed triangle is turned to start at the corner that is alone on its side.
        first = (inside[crossed] == alone_inside[:, None]).argmax(axis=1)
        a, b, c = np.take_along_axis(self.triangles[crossed], (first[:, None] + np.arange(3)) % 3, axis=1).T
        edges, crossings = np.unique(np.sort(np.r_[np.c_[a, b], np.c_[a, c]], axis=1), axis=0, return_inverse=True)
        count, (start, end) = len(depth), edges.T
        ab, ac = count + crossings.reshape(2, -1)
        share = depth[start] / (depth[start] - depth[end])
        pieces = [np.c_[a, ab, ac][alone_inside], np.c_[ab, b, c][~alone_inside], np.c_[ab, c, ac][~alone_inside]]

        def extended(values: Array) -> Array:
            return np.concatenate([values, blend(values[start], values[end], share)])

        whole = Mesh(
            extended(self.positions),
            np.concatenate([self.triangles[inside.all(axis=1)], *pieces]),
            unit(extended(self.normals)),
            extended(self.colours),
            np.r_[self.tints, self.tints[start]],
            extended(self.weights),
            np.r_[self.welds, self.welds[np.where(share < 0.5, start, end)]],
            {name: extended(offsets) for name, offsets in self.morphs.items()},
        )
        return whole.only(np.full(len(whole.triangles), True))

    def only(self, kept: Array) -> "Mesh":
        """Just some of the triangles, and the vertices that they use."""
        used, triangles = np.unique(self.triangles[kept], return_inverse=True)
        return Mesh(
            self.positions[used],
            triangles.reshape(-1, 3),
            self.normals[used],
            self.colours[used],
            self.tints[used],
            self.weights[used],
            np.unique(self.welds[used], return_inverse=True)[1],
            {name: offsets[used] for name, offsets in self.morphs.items()},
        )


def other_side(muscle: str) -> str:
    return muscle.replace("Left", "Right") if muscle.endswith("Left") else muscle.replace("Right", "Left")


def join(meshes: Iterable[Mesh]) -> Mesh:
    parts = list(meshes)
    starts = np.cumsum([0] + [len(part.positions) for part in parts])
    names = dict.fromkeys(name for part in parts for name in part.morphs)
    return Mesh(
        np.concatenate([part.positions for part in parts]),
        np.concatenate([part.triangles + start for part, start in zip(parts, starts, strict=False)]),
        np.concatenate([part.normals for part in parts]),
        np.concatenate([part.colours for part in parts]),
        np.concatenate([part.tints for part in parts]),
        np.concatenate([part.weights for part in parts]),
        np.concatenate([part.welds + start for part, start in zip(parts, starts, strict=False)]),
        {name: np.concatenate([part.morphs.get(name, 0 * part.positions) for part in parts]) for name in names},
    )


def tube(path: Array, up: ArrayLike, widths: ArrayLike, heights: ArrayLike, sides: int = 6) -> Array:
    """Rows for `Mesh.sheet`: an ellipse swept along a path, with its height toward `up`."""
    along = unit(np.gradient(path, axis=0))
    across = unit(np.cross(np.asarray(up), along))
    cosines, sines = circle(sides)
    wide, high = across * np.reshape(widths, (-1, 1)), np.cross(along, across) * np.reshape(heights, (-1, 1))
    return np.asarray(path[:, None] + wide[:, None] * cosines[:, None] + high[:, None] * sines[:, None])


def ball(centre: ArrayLike, radii: ArrayLike, rows: int = 7, columns: int = 10) -> Array:
    """Rows for `Mesh.sheet`: an ellipsoid with its poles along z."""
    polar = np.linspace(np.pi - 0.02, 0.02, rows)[:, None]
    cosines, sines = circle(columns)
    return np.asarray(
        np.add(centre, np.multiply(radii, xyz(np.sin(polar) * cosines, np.sin(polar) * sines, np.cos(polar))))
    )

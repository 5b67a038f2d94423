"""Coarse polygon cages, which one Catmull-Clark step rounds into meshes. The skin weights are smoothed with them."""

from collections import defaultdict
from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from altiverse.figure.look import Tint
from altiverse.figure.mesh import MIRROR, WHITE, Array, Mesh, blend, ramp, vertex_normals
from altiverse.models.model import Colour
from skeleton.core.humanoid import BONE_COUNT, OPPOSITE


class Paint(NamedTuple):
    tint: Tint
    colour: Colour = WHITE

    def shaded(self, brightness: float) -> "Paint":
        red, green, blue = (channel * brightness for channel in self.colour)
        return Paint(self.tint, (red, green, blue))


class Cage:
    """The left half of something symmetric. Vertices on x = 0 are shared with the right half."""

    def __init__(self) -> None:
        self.vertices: list[Array] = []  # a position, then the weights
        self._faces: list[list[int]] = []
        self._paints: list[Paint] = []

    def ring(self, points: Array, weights: ArrayLike) -> list[int]:
        start = len(self.vertices)
        self.vertices.extend(np.c_[points, np.broadcast_to(weights, (len(points), BONE_COUNT))])
        return list(range(start, len(self.vertices)))

    def face(self, corners: Sequence[int], paint: Paint) -> None:
        self._faces.append(list(corners))
        self._paints.append(paint)

    def bridge(
        self, lower: Sequence[int], upper: Sequence[int], paint: Paint, closed: bool = True, gaps: Container[int] = ()
    ) -> None:
        """Join two rings that run from left to right, seen from outside with `upper` on top."""
        for here in range(len(lower) - (not closed)):
            after = (here + 1) % len(lower)
            if here not in gaps:
                self.face((lower[here], lower[after], upper[after], upper[here]), paint)

    def mesh(self) -> Mesh:
        """Both halves, smoothed, with sharp borders between paints and with the creases darkened."""
        left = np.array(self.vertices)
        right = np.c_[left[:, :3] * MIRROR, left[:, 3:][:, OPPOSITE[:BONE_COUNT]]]
        shared = abs(left[:, 0]) < 1e-7
        left[shared] = (left[shared] + right[shared]) / 2
        twin = np.arange(len(left)) + np.where(shared, 0, len(left))
        faces = self._faces + [twin[face[::-1]].tolist() for face in self._faces]
        rows, quads = _subdivide(np.concatenate([left, right]), faces)

        palette = list(dict.fromkeys(self._paints))
        paints = np.repeat([palette.index(paint) for paint in self._paints * 2], [len(face) for face in faces])
        triangles = np.concatenate([quads[:, :3], quads[:, [0, 2, 3]]])
        normals = vertex_normals(rows[:, :3], triangles)
        keys, split = np.unique(triangles * len(palette) + np.tile(paints, 2)[:, None], return_inverse=True)
        point, paint = np.divmod(keys, len(palette))
        colours = np.array([each.colour for each in palette])[paint]
        colours *= blend(np.ones(3), (0.8, 0.74, 0.76), _hollowness(rows[:, :3], normals, quads))[point]
        tints = np.array([each.tint for each in palette])[paint]
        welds = np.unique(point, return_inverse=True)[1]
        return Mesh(rows[point, :3], split.reshape(-1, 3), normals[point], colours, tints, rows[point, 3:], welds)


def _hollowness(positions: Array, normals: Array, quads: Array) -> Array:
    toward = positions[quads].mean(axis=1, keepdims=True) - positions[quads]
    rise = (toward * normals[quads]).sum(axis=2) / (np.linalg.norm(toward, axis=2) + 1e-9)
    counts = np.maximum(np.bincount(quads.ravel(), minlength=len(positions)), 1)
    return ramp(0, 0.25, np.bincount(quads.ravel(), rise.ravel(), len(positions)) / counts)


def _incidence(groups: Sequence[Sequence[int]], size: int) -> sparse.csr_matrix:
    rows = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    columns = np.array([member for group in groups for member in group], int)
    return sparse.csr_matrix((np.ones(len(rows)), (rows, columns)), (len(groups), size))


def _means(incidence: sparse.csr_matrix, values: Array) -> Array:
    return np.asarray(incidence @ values / np.maximum(np.asarray(incidence.sum(axis=1)), 1))


def _subdivide(rows: Array, faces: list[list[int]]) -> tuple[Array, Array]:
    """One Catmull-Clark step: the new rows, and a quad for each corner of each face."""
    neighbours: dict[frozenset[int], list[int]] = defaultdict(list)
    for index, face in enumerate(faces):
        for corner, vertex in enumerate(face):
            neighbours[frozenset((face[corner - 1], vertex))].append(index)
    of_faces, of_edges = _incidence(faces, len(rows)), _incidence([list(edge) for edge in neighbours], len(rows))
    centres, middles = _means(of_faces, rows), _means(of_edges, rows)
    border = np.array([len(sides) == 1 for sides in neighbours.values()])
    beside = _means(_incidence(list(neighbours.values()), len(faces)), centres)
    on_edges = np.where(border[:, None], middles, (middles + beside) / 2)

    valence = np.maximum(np.asarray(of_edges.sum(axis=0)).T, 1)
    inside = (_means(of_faces.T, centres) + 2 * _means(of_edges.T, middles) + (valence - 3) * rows) / valence
    on_border = np.asarray(of_edges[border].sum(axis=0)).T > 0
    moved = np.where(on_border, (_means(of_edges[border].T, middles[border]) + rows) / 2, inside)

    edge = {ends: len(rows) + index for index, ends in enumerate(neighbours)}
    quads = [
        (vertex, edge[frozenset((vertex, after))], len(rows) + len(edge) + index, edge[frozenset((before, vertex))])
        for index, face in enumerate(faces)
        for before, vertex, after in zip(face[-1:] + face[:-1], face, face[1:] + face[:1], strict=True)
    ]
    return np.concatenate([moved, on_edges, centres]), np.array(quads)

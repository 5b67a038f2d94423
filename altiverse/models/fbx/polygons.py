"""Cutting polygons into triangles."""

import numpy as np

from altiverse.models.files import Budget
from altiverse.models.gltf.meshes import Indices
from skeleton.core.humanoid import Doubles


def triangulate(points: Doubles, sizes: Indices, budget: Budget) -> tuple[Indices, Indices]:
    """Each triangle's corners, and its polygon. `points` are the corners of polygons of these `sizes`, in a row."""
    starts, counts = np.cumsum(sizes) - sizes, np.maximum(sizes - 2, 0)
    firsts = np.cumsum(counts) - counts
    polygons = np.repeat(np.arange(len(sizes)), counts)
    steps = np.arange(len(polygons)) - firsts[polygons]
    fans = np.stack([np.zeros_like(steps), steps + 1, steps + 2], axis=1) + starts[polygons, None]
    areas = np.cross(points[fans[:, 1]] - points[fans[:, 0]], points[fans[:, 2]] - points[fans[:, 0]])
    normals = np.stack([np.bincount(polygons, areas[:, axis], len(sizes)) for axis in range(3)], axis=1)
    # A fan folds back over itself only in a concave polygon.
    concave = np.unique(polygons[np.sum(areas * normals[polygons], axis=1) < 0])
    quads = concave[sizes[concave] == 4]
    fans[firsts[quads]], fans[firsts[quads] + 1] = starts[quads, None] + (1, 2, 3), starts[quads, None] + (1, 3, 0)
    for polygon in concave[sizes[concave] > 4]:
        budget.spend(8192 * int(sizes[polygon]))
        outline = points[starts[polygon] :][: sizes[polygon]]
        fans[firsts[polygon] :][: counts[polygon]] = starts[polygon] + _ears(outline, normals[polygon], budget)
    return fans, polygons


def _ears(outline: Doubles, normal: Doubles, budget: Budget) -> Indices:
    axis = int(np.argmax(np.abs(normal)))
    flat = outline[:, (axis + 1) % 3] + 1j * np.sign(normal[axis]) * outline[:, (axis + 2) % 3]  # anticlockwise
    left, triangles, misses = list(range(len(flat))), [], 0
    while len(left) > 3:
        budget.spend(2048 + 16 * len(left))
        corners = flat[left[:3]]
        edges = np.conj(corners[[1, 2, 0]] - corners)
        covered = ((edges[:, None] * (flat[left[3:]] - corners[:, None])).imag >= 0).all(axis=0).any()
        # An outline that crosses itself may have no ear.
        if ((edges[0] * (corners[2] - corners[0])).imag > 0 and not covered) or misses > len(left):
            triangles.append(left[:3])
            del left[1]
            misses = 0
        else:
            left.append(left.pop(0))
            misses += 1
    return np.array([*triangles, left])

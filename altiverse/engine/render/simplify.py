"""Coarse copies of a mesh, for avatars that are drawn small. They keep some of its vertices, and so skin alike."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from altiverse.models.model import Morph, Primitive
from skeleton.core.humanoid import Doubles

_UV_CELLS = 24
_COLOUR_STEPS = 3


def simplified(primitive: Primitive, cells: Doubles) -> Primitive:
    """Draw the vertices in each cube together. `cells` gives for each vertex the size of the cubes, in metres.

    Those that differ in tint, colour or place on the texture stay apart as vertices, but meet, so no seam opens.
    """
    cubes = _labels(np.floor(np.column_stack([primitive.positions / cells[:, None], cells * 1e4])).astype(np.int32))
    places, alikes = _standing_out(primitive, cubes), _standing_out(primitive, _clusters(primitive, cubes))
    kept, corners = np.unique(alikes[primitive.triangles[_surviving(cubes[primitive.triangles])]], return_inverse=True)
    morphs = {}
    for index, morph in primitive.morphs.items():
        entries = np.full(len(primitive.positions), -1)
        entries[morph.vertices] = np.arange(len(morph.vertices))
        moved = np.flatnonzero(entries[places[kept]] >= 0).astype(np.int32)
        chosen = entries[places[kept[moved]]]
        morphs[index] = Morph(moved, morph.offsets[chosen], None if morph.normals is None else morph.normals[chosen])
    columns: dict[str, Any] = {
        name: getattr(primitive, name)[places[kept]] for name in ("positions", "joints", "weights")
    }
    for name in ("normals", "uvs", "second_uvs", "colours", "tints"):
        if (values := getattr(primitive, name)) is not None:
            columns[name] = values[kept]
    return replace(primitive, triangles=corners.reshape(-1, 3).astype(np.int32), morphs=morphs, **columns)


def _labels(rows: NDArray[Any]) -> NDArray[np.intp]:
    """Numbers from 0 up, equal for equal rows."""
    order = np.lexsort(rows.T)
    labels = np.empty(len(rows), np.intp)
    labels[order] = np.concatenate([[0], np.cumsum((rows[order[1:]] != rows[order[:-1]]).any(axis=1))])[: len(rows)]
    return labels


def _clusters(primitive: Primitive, cubes: NDArray[np.intp]) -> NDArray[np.intp]:
    traits: list[Any] = [cubes[:, None]]
    if primitive.tints is not None:
        traits.append(primitive.tints[:, None])
    if primitive.colours is not None:
        traits.append(primitive.colours[:, :3] * (_COLOUR_STEPS - 0.01))
    if primitive.uvs is not None and (primitive.material.texture is not None or primitive.material.maps):
        traits.append(primitive.uvs * _UV_CELLS)
    return _labels(np.floor(np.hstack(traits)).astype(np.int32))


def _standing_out(primitive: Primitive, clusters: NDArray[np.intp]) -> NDArray[np.intp]:
    """For each vertex, the outermost of its cluster. With any other, limbs would thin and skin show through clothes."""
    outward = np.column_stack([np.bincount(clusters, part) for part in primitive.normals.T])
    order = np.lexsort((-np.einsum("ij,ij->i", primitive.positions, outward[clusters]), clusters))
    return order[np.searchsorted(clusters[order], clusters)]


def _surviving(triangles: NDArray[np.intp]) -> NDArray[np.intp]:
    """Which triangles still have three corners, with one of each set of twins."""
    whole = np.flatnonzero((triangles != np.roll(triangles, 1, axis=1)).all(axis=1))
    # Turned to start at their lowest corner, twins that face the same way are equal.
    turns = (triangles[whole].argmin(axis=1)[:, None] + np.arange(3)) % 3
    return whole[np.sort(np.unique(_labels(np.take_along_axis(triangles[whole], turns, 1)), return_index=True)[1])]

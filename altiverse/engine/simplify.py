"""Coarse copies of a mesh, for avatars that are drawn small. They keep some of its vertices, and so skin alike."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from altiverse.models.model import Morph, Primitive
from skeleton.humanoid import Doubles, Ints

_UV_CELLS = 24
_COLOUR_STEPS = 3


def simplified(primitive: Primitive, cells: Doubles) -> Primitive:
    """Merge vertices that share a cube, unless they differ in tint, colour or place on the texture.

    `cells` gives for each vertex the size of the cubes, in metres.
    """
    triangles = _merged(primitive, _clusters(primitive, cells))
    kept, corners = np.unique(triangles, return_inverse=True)
    renumbered = np.full(len(primitive.positions), -1, np.int32)
    renumbered[kept] = np.arange(len(kept))
    morphs = {}
    for index, morph in primitive.morphs.items():
        vertices = renumbered[morph.vertices]
        left = vertices >= 0
        morphs[index] = Morph(
            vertices[left], morph.offsets[left], None if morph.normals is None else morph.normals[left]
        )
    columns: dict[str, Any] = {
        name: values[kept]
        for name in ("positions", "normals", "joints", "weights", "uvs", "colours", "tints")
        if (values := getattr(primitive, name)) is not None
    }
    return replace(primitive, triangles=corners.reshape(-1, 3).astype(np.int32), morphs=morphs, **columns)


def _labels(rows: NDArray[Any]) -> NDArray[np.intp]:
    """Numbers from 0 up, equal for equal rows."""
    order = np.lexsort(rows.T)
    labels = np.empty(len(rows), np.intp)
    labels[order] = np.concatenate([[0], np.cumsum((rows[order[1:]] != rows[order[:-1]]).any(axis=1))])[: len(rows)]
    return labels


def _clusters(primitive: Primitive, cells: Doubles) -> NDArray[np.intp]:
    traits: list[Any] = [primitive.positions / cells[:, None], cells[:, None] * 1e4]
    if primitive.tints is not None:
        traits.append(primitive.tints[:, None])
    if primitive.colours is not None:
        traits.append(primitive.colours[:, :3] * (_COLOUR_STEPS - 0.01))
    if primitive.uvs is not None and primitive.material.texture is not None:
        traits.append(primitive.uvs * _UV_CELLS)
    return _labels(np.floor(np.hstack(traits)).astype(np.int32))


def _merged(primitive: Primitive, clusters: NDArray[np.intp]) -> Ints:
    # Each cluster keeps the vertex that stands out most, or else limbs would thin and skin would show through clothes.
    outward = np.column_stack([np.bincount(clusters, part) for part in primitive.normals.T])
    order = np.lexsort((-np.einsum("ij,ij->i", primitive.positions, outward[clusters]), clusters))
    kept = order[np.searchsorted(clusters[order], np.arange(len(outward)))]
    triangles = kept[clusters[primitive.triangles]]
    triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]
    # Turned to start at their lowest corner, twins that face the same way are equal.
    turned = np.take_along_axis(triangles, (triangles.argmin(axis=1)[:, None] + np.arange(3)) % 3, axis=1)
    distinct: Ints = triangles[np.sort(np.unique(_labels(turned), return_index=True)[1])].astype(np.int32)
    return distinct

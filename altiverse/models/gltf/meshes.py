"""A glTF's triangles as they are in the file, each vertex tied to nodes whether or not it is skinned."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from altiverse.errors import AltiverseError
from altiverse.models.gltf import schema
from altiverse.models.gltf.document import Document, pick
from altiverse.models.gltf.scene import Scene
from skeleton.core.humanoid import Doubles, Floats

Indices = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Piece:
    """One primitive of one node, cut down to the vertices that it uses."""

    node: int
    source: schema.GltfPrimitive
    skinned: bool
    count: int  # of vertices in its accessors
    used: Indices  # (vertices,) rows of its accessors
    positions: Floats  # (vertices, 3)
    triangles: Indices  # (triangles, 3)
    nodes: Indices  # (slots,) what moves it
    binds: Doubles  # (slots, 4, 4) from the mesh's space to each of those nodes'
    slots: Indices  # (vertices, influences)
    weights: Doubles  # (vertices, influences) summing to 1

    def matrices(self, world: Doubles) -> Doubles:
        """Each vertex's (3, 4) matrix with the nodes at `world`."""
        return blend((world[self.nodes] @ self.binds)[:, :3], self.slots, self.weights)

    def attribute(self, document: Document, index: Any, *widths: int) -> Floats | None:
        """Another accessor's rows for the same vertices, with zero for whatever is not a number."""
        if (index := accessor_number(index)) < 0:
            return None
        values = _rows(document.floats(index, *widths), self.count, self.used)
        return np.where(np.abs(values) < 1e12, values, np.float32(0))


def accessor_number(value: Any) -> int:
    """From a part of the JSON that no schema has checked."""
    whole = isinstance(value, int) or (isinstance(value, float) and value.is_integer())
    return int(value) if whole else schema.ABSENT


def blend(matrices: Doubles, slots: Indices, weights: Doubles) -> Doubles:
    blended = np.zeros((len(slots), *matrices.shape[1:]))
    for column in range(slots.shape[1]):
        blended += matrices[slots[:, column]] * weights[:, column, None, None]
    return blended


def apply(matrices: Doubles, points: Doubles | Floats) -> Doubles:
    return np.asarray(np.einsum("...ij,...j->...i", matrices[..., :3, :3], points) + matrices[..., :3, 3])


def read_pieces(scene: Scene) -> list[Piece]:
    pieces = []
    for node in scene.shown:
        if scene.nodes[node].mesh != schema.ABSENT:
            for surface in pick(scene.document.root.meshes, scene.nodes[node].mesh, "mesh").primitives:
                scene.document.budget.spend(2**14)  # so that countless tiny pieces are refused as quickly as a huge one
                if piece := _read_piece(scene, node, surface):
                    pieces.append(piece)
    return pieces


def _read_piece(scene: Scene, node: int, surface: schema.GltfPrimitive) -> Piece | None:
    document = scene.document
    if surface.mode not in (4, 5, 6) or "POSITION" not in surface.attributes:
        return None  # points and lines
    positions = document.finite(surface.attributes["POSITION"], "vertices", 3)
    count = len(positions)
    corners = np.arange(count) if surface.indices < 0 else document.integers(surface.indices, 1)[:, 0]
    if len(corners) < 3:
        return None
    if corners.min() < 0 or corners.max() >= count:
        raise AltiverseError(f"a triangle of {scene.names[node][:80]!r} uses a vertex that it lacks; export it again")
    document.budget.spend(len(corners) * (4 if surface.mode == 4 else 12))
    used, triangles = np.unique(_triangles(corners, surface.mode), return_inverse=True)
    document.budget.spend(len(used) * 64)
    skin = scene.nodes[node].skin
    skinned = skin != schema.ABSENT and "JOINTS_0" in surface.attributes and "WEIGHTS_0" in surface.attributes
    if skinned:
        binds, nodes = scene.inverse_binds(skin), np.array(document.root.skins[skin].joints)
        slots, weights = _influences(document, surface, count, used, len(nodes))
    else:
        binds, nodes = np.eye(4)[None], np.array([node])
        slots, weights = np.zeros((len(used), 1), np.int64), np.ones((len(used), 1))
    triangles = triangles.reshape(-1, 3)
    return Piece(node, surface, skinned, count, used, positions[used], triangles, nodes, binds, slots, weights)


def _triangles(corners: Indices, mode: int) -> Indices:
    if mode == 4:
        return corners[: len(corners) // 3 * 3].reshape(-1, 3)
    first = np.arange(len(corners) - 2)
    if mode == 5:
        return corners[np.stack([first, first + 1 + first % 2, first + 2 - first % 2], axis=1)]
    return corners[np.stack([first + 1, first + 2, np.zeros_like(first)], axis=1)]


def _influences(
    document: Document, surface: schema.GltfPrimitive, count: int, used: Indices, joints: int
) -> tuple[Indices, Doubles]:
    named = surface.attributes
    sets = [number for number in range(4) if f"JOINTS_{number}" in named and f"WEIGHTS_{number}" in named]
    slots = np.hstack([_rows(document.integers(named[f"JOINTS_{number}"], 4), count, used) for number in sets])
    weights = np.hstack([_rows(document.floats(named[f"WEIGHTS_{number}"], 4), count, used) for number in sets])
    weights = np.where((weights > 0) & (weights < 1e12), weights, 0).astype(np.float64)
    stray = (slots < 0) | (slots >= joints)
    if weights[stray].any():
        raise AltiverseError(
            f"a vertex is tied to joint {slots[stray][0]} of a skin that has {joints}; export it again"
        )
    weights[weights.sum(1) == 0, 0] = 1
    return np.where(stray, 0, slots), weights / weights.sum(1, keepdims=True)


def _rows(values: NDArray[Any], count: int, used: Indices) -> NDArray[Any]:
    if len(values) != count:
        raise AltiverseError(f"a mesh has {count} vertices but {len(values)} of another attribute; export it again")
    return values[used]

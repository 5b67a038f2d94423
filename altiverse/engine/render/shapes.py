"""Turns the coloured shapes that items and scenery are made of into one mesh."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from altiverse import checks
from altiverse.errors import AltiverseError
from altiverse.library.schema.items import ItemPart
from skeleton.core.humanoid import Doubles, Ints

Patch = tuple[Doubles, Doubles]  # positions and normals, each (rows, columns, 3)


class ShapeMesh(NamedTuple):
    positions: Doubles
    normals: Doubles
    colours: Doubles  # (vertices, 3) sRGB
    finishes: Doubles  # (vertices, 2) gloss and glow
    triangles: Ints

    def moved(self, at: ArrayLike, turn: ArrayLike = (0, 0, 0)) -> "ShapeMesh":
        """Turned as an Entity's rotation would turn it, and then moved."""
        matrix = turning(turn)
        return self._replace(positions=self.positions @ matrix + np.asarray(at), normals=self.normals @ matrix)

    def reflected(self) -> "ShapeMesh":
        flip = np.array([-1, 1, 1])
        return ShapeMesh(
            self.positions * flip, self.normals * flip, self.colours, self.finishes, self.triangles[:, ::-1]
        )


def turning(turn: ArrayLike) -> Doubles:
    """The matrix by which a row turns, for degrees about x, y and z."""
    (sx, sy, sz), (cx, cy, cz) = np.sin(np.radians(turn)), np.cos(np.radians(turn))
    roll, pitch = [[cz, -sz, 0], [sz, cz, 0], [0, 0, 1]], [[1, 0, 0], [0, cx, sx], [0, -sx, cx]]
    matrix: Doubles = np.array(roll) @ pitch @ [[cy, 0, -sy], [0, 1, 0], [sy, 0, cy]]
    return matrix


def join(meshes: Iterable[ShapeMesh]) -> ShapeMesh:
    pieces = list(meshes)
    firsts = np.cumsum([0, *(len(piece.positions) for piece in pieces)])
    pieces = [piece._replace(triangles=piece.triangles + first) for piece, first in zip(pieces, firsts, strict=False)]
    return ShapeMesh(*(np.concatenate(column) for column in zip(*pieces, strict=True)))


def build(parts: Iterable[ItemPart]) -> ShapeMesh:
    return join(mesh for part in parts for mesh in solids(part))


def shape_mesh(parts: Iterable[ItemPart | ShapeMesh]) -> ShapeMesh:
    """For a game: one mesh of other meshes and of parts, which are checked as a pack's are."""
    meshes = []
    for part in checks.several("parts", parts, object):
        try:
            meshes += [part] if isinstance(part, ShapeMesh) else solids(_checked(part))
        except (TypeError, msgspec.ValidationError) as error:
            raise AltiverseError(f"{part!r:.80} is not a valid part: {error}") from None
    if not meshes:
        raise AltiverseError("a mesh needs at least one part")
    return join(meshes)


def _checked(part: object) -> ItemPart:
    fields = msgspec.to_builtins(checks.instance("a part", part, ItemPart), enc_hook=_plain)
    return msgspec.convert(fields, ItemPart)


def _plain(value: Any) -> Any:
    return np.asarray(value, float).tolist()


def solids(part: ItemPart, longest_edge: float = math.inf, coarse: bool = False) -> list[ShapeMesh]:
    """A part and its mirror image, if it has one. Flat faces are cut into cells, for light to be baked into."""
    mesh = _solid(part, longest_edge, coarse).moved(part.at, part.turn)
    return [mesh, mesh.reflected()] if part.mirror else [mesh]


def rgb(colour: str) -> Doubles:
    return np.array([value / 255 for value in bytes.fromhex(colour[1:])])


def _solid(part: ItemPart, longest_edge: float, coarse: bool) -> ShapeMesh:
    half = np.maximum(np.abs(part.size), 1e-4) / 2
    if part.shape == "box":
        patches = _box(half, min(part.round, half.min()), longest_edge)
    else:
        girth = float(np.prod(half)) ** (1 / 3) if coarse and part.shape == "sphere" else max(half[0], half[2])
        sides = 4 * int(np.clip(round(1 + 15 * girth if coarse else 1.5 + 9 * math.sqrt(girth)), 2, 7))
        patches = [_lathe(profile, half, sides) for profile in _profiles(part.shape, half, sides)]
    return join(_stitch(patch, part) for patch in patches)


def _box(half: Doubles, radius: float, longest_edge: float) -> list[Patch]:
    """Six grids on a cube, each point then pulled to within `radius` of a smaller box."""
    inner = half - radius
    lines = []
    for axis in range(3):
        flat = np.linspace(-inner[axis], inner[axis], 2 + int(2 * inner[axis] / longest_edge))
        bevel = inner[axis] + radius * np.array([0.414, 1.0] if radius > 0.025 else [1.0] if radius else [])
        lines.append(np.concatenate([-bevel[::-1], flat, bevel]))
    patches = []
    for axis in range(3):
        for side in (-1, 1):
            across = [np.array([side * half[axis]]) if other == axis else lines[other] for other in range(3)]
            points = np.stack(np.meshgrid(*across, indexing="ij"), -1).squeeze(axis)
            normals = np.broadcast_to(np.eye(3)[axis] * side, points.shape)
            if radius:
                core = np.clip(points, -inner, inner)
                normals = (points - core) / np.linalg.norm(points - core, axis=-1, keepdims=True)
                points = core + normals * radius
            patches.append((points, normals))
    return patches


def _profiles(shape: str, half: Doubles, sides: int) -> list[Doubles]:
    """Outlines to spin round y, inside the unit cube: rows of radius, height, and the normal's two parts."""
    base, lid = np.array([[0.0, -1, 0, -1], [1, -1, 0, -1]]), np.array([[1.0, 1, 0, 1], [0, 1, 0, 1]])
    if shape == "cylinder":
        return [base, np.array([[1.0, -1, 1, 0], [1, 1, 1, 0]]), lid]
    if shape == "cone":
        return [base, np.array([[1.0, -1, 2, 1], [0.5, 0, 2, 1], [0, 1, 2, 1]])]
    roundness = half[1] / max(half[0], half[2])
    if shape == "torus":  # it lies flat, and its height is its thickness
        tube, angles = min(roundness, 0.5), np.linspace(-np.pi, np.pi, 9)
        cosine, sine = np.cos(angles), np.sin(angles)
        return [np.column_stack([1 - tube + tube * cosine, sine, cosine / tube, sine])]
    cap = min(1 / roundness, 1) if shape == "capsule" else 1
    quarter = np.linspace(0, np.pi / 2, sides // 4 + 1)
    top = np.column_stack([np.cos(quarter), 1 - cap + cap * np.sin(quarter), np.cos(quarter), np.sin(quarter) / cap])
    return [np.concatenate([top[::-1] * (1, -1, 1, -1), top[int(cap == 1) :]])]


def _lathe(profile: Doubles, half: Doubles, sides: int) -> Patch:
    angles = np.linspace(0, 2 * np.pi, sides + 1)
    ring = np.column_stack([np.sin(angles), np.ones_like(angles), np.cos(angles)])
    normals = profile[:, None, [2, 3, 2]] * ring / half
    return profile[:, None, [0, 1, 0]] * ring * half, normals / np.linalg.norm(normals, axis=-1, keepdims=True)


def grid_triangles(rows: int, columns: int) -> Ints:
    corners = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)
    a, b, c, d = corners[:-1, :-1], corners[:-1, 1:], corners[1:, 1:], corners[1:, :-1]
    return np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)


def _stitch(patch: Patch, part: ItemPart) -> ShapeMesh:
    points, normals = (values.reshape(-1, 3) for values in patch)
    triangles = grid_triangles(*patch[0].shape[:2])
    a, b, c = points[triangles.T]
    # Ursina's space is left-handed, so a face that is anticlockwise from outside has its cross product inward.
    outward = np.einsum("ij,ij->i", np.cross(b - a, c - a), normals[triangles].sum(1))
    triangles[outward > 0] = triangles[outward > 0, ::-1]
    colours, finishes = np.tile(rgb(part.colour), (len(points), 1)), np.tile((part.gloss, part.glow), (len(points), 1))
    return ShapeMesh(points, normals, colours, finishes, triangles[np.abs(outward) > 1e-12])

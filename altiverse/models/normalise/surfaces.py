"""Re-posed pieces as the model's primitives: normals, colours and morphs, merged by material."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np

from altiverse.models.gltf.colours import to_srgb
from altiverse.models.gltf.document import Document
from altiverse.models.gltf.materials import Materials
from altiverse.models.gltf.meshes import Indices, accessor_number
from altiverse.models.gltf.schema import GltfMesh
from altiverse.models.gltf.vrm import Declared
from altiverse.models.model import Material, Morph, Primitive
from altiverse.models.normalise.reposing import Flesh
from skeleton.core.humanoid import Doubles, Floats
from skeleton.retarget.matrices import turned, unit

Binds = dict[str, float]  # how far each expression moves a morph target

_STILL = 2e-5  # metres: a morph that moves a vertex less does not move it


class Surfaces:
    def __init__(self, document: Document, declared: Declared) -> None:
        self.document = document
        self.morph_names = {name: index for index, name in enumerate(declared.morphs)}
        # An expression's changes to materials are weighed by a morph that moves no vertex.
        self.material_morphs = {
            name: self.morph_names.setdefault(f"material.{number}", len(self.morph_names))
            for number, (name, expression) in enumerate(declared.expressions.items())
            if expression.material_binds
        }
        changing = {morph: declared.expressions[name] for name, morph in self.material_morphs.items()}
        self.materials, self._seen = Materials(document, changing), declared.seen
        self._binds: defaultdict[tuple[int, int], Binds] = defaultdict(dict)  # by the file's (mesh, target)
        for name, expression in declared.expressions.items():
            for bind in expression.morph_target_binds:
                self._binds[bind.mesh, bind.index][name] = bind.weight
        self._bound_as: dict[str, Binds] = {}  # by morph
        self.morphs: dict[tuple[int, int], int] = {}  # by the file's (mesh, target)
        self.shapes: dict[int, float] = {}  # morphs that the file leaves on

    def primitive(self, flesh: Flesh, origin: Doubles, scale: float) -> Primitive:
        piece, named = flesh.piece, flesh.piece.source.attributes
        positions = (flesh.positions - origin) * scale
        mirrored = np.median(np.linalg.det(flesh.linear)) < 0
        triangles = piece.triangles[:, ::-1] if mirrored else piece.triangles
        # Cofactors turn normals as the inverse transpose does, and exist even where a scale is zero.
        cofactors = np.cross(flesh.linear[:, [1, 2, 0]], flesh.linear[:, [2, 0, 1]]) * (-1 if mirrored else 1)
        given = piece.attribute(self.document, named.get("NORMAL"), 3)
        normals = np.zeros_like(positions) if given is None else turned(cofactors, given.astype(np.float64))
        lengths = np.linalg.norm(normals, axis=1, keepdims=True)
        if (lost := lengths[:, 0] < 1e-30).any():
            normals[lost], lengths[lost] = smooth_normals(positions, triangles)[lost], 1
        material = self.materials.material(piece.source.material)
        colours = None if material.mtoon else piece.attribute(self.document, named.get("COLOR_0"), 3, 4)
        if colours is not None:
            alpha = np.clip(colours[:, 3:], 0, 1) if colours.shape[1] == 4 else np.ones((len(colours), 1))
            colours = np.hstack([to_srgb(colours[:, :3]), alpha]).astype(np.float32)
        return Primitive(
            positions.astype(np.float32),
            (normals / lengths).astype(np.float32),
            np.ascontiguousarray(triangles, np.int32),
            flesh.joints.astype(np.int32),
            flesh.weights.astype(np.float32),
            material,
            self.materials.uvs(piece),
            colours,
            morphs=self._morphs(flesh, scale, cofactors / lengths[..., None] * ~lost[:, None, None]),
            second_uvs=self.materials.uvs(piece, second=True),
            seen=self._seen.get(piece.node, "auto"),
        )

    def _morphs(self, flesh: Flesh, scale: float, normal_turns: Doubles) -> dict[int, Morph]:
        piece, document = flesh.piece, self.document
        node = document.root.nodes[piece.node]
        mesh = document.root.meshes[node.mesh]
        names = target_names(document, mesh)
        defaults = mesh.weights if node.weights is None else node.weights
        morphs: dict[int, Morph] = {}
        taken: set[str] = set()
        for number, target in enumerate(piece.source.targets):
            document.budget.spend(1024 + len(piece.used))
            name = names[number] if number < len(names) else f"{mesh.name or node.mesh}.{number}"
            name = f"{name}.{number}" if name in taken else name
            taken.add(name)
            index = self._morph_index(name, node.mesh, number)
            if number < len(defaults) and defaults[number]:
                self.shapes[index] = float(np.clip(defaults[number], -2, 2))
            offsets = piece.attribute(document, target.get("POSITION"), 3)
            if offsets is None:
                continue
            vertices = np.flatnonzero(offsets.any(axis=1))
            moved = turned(flesh.linear[vertices], offsets[vertices].astype(np.float64)) * scale
            keep = np.abs(moved).max(axis=1) > _STILL
            if keep.any():
                vertices = vertices[keep]
                document.budget.spend(len(vertices) * 28)
                bends = piece.attribute(document, target.get("NORMAL"), 3)
                if bends is not None:
                    bends = np.clip(turned(normal_turns[vertices], bends[vertices].astype(np.float64)), -2, 2).astype(
                        np.float32
                    )
                morphs[index] = Morph(
                    vertices.astype(np.int32), np.clip(moved[keep], -100, 100).astype(np.float32), bends
                )
        return morphs

    def _morph_index(self, name: str, mesh: int, number: int) -> int:
        """Targets of one name are one morph, unless the file's expressions move them differently."""
        if (mesh, number) not in self.morphs:
            binds = self._binds[mesh, number]
            while self._bound_as.setdefault(name, binds) != binds:
                name = f"{name}.{mesh}"
            self.morphs[mesh, number] = self.morph_names.setdefault(name, len(self.morph_names))
        return self.morphs[mesh, number]


def target_names(document: Document, mesh: GltfMesh) -> list[str]:
    for holder in (mesh, *mesh.primitives[:1]):
        names = holder.extras.get("targetNames") if isinstance(holder.extras, dict) else None
        if isinstance(names, list) and all(isinstance(name, str) for name in names):
            return names
    # FBX2glTF and others name only the accessors.
    accessors = document.root.accessors
    numbers = [accessor_number(target.get("POSITION")) for first in mesh.primitives[:1] for target in first.targets]
    names = [accessors[number].name or "" if 0 <= number < len(accessors) else "" for number in numbers]
    return names if all(name and not re.search("accessor|position", name, re.IGNORECASE) for name in names) else []


def smooth_normals(positions: Doubles, triangles: Indices) -> Doubles:
    a, b, c = (positions[triangles[:, corner]] for corner in range(3))
    normals = np.zeros_like(positions)
    np.add.at(normals, triangles, np.cross(b - a, c - a)[:, None])
    normals[np.linalg.norm(normals, axis=1) < 1e-20] = (0, 1, 0)
    return unit(normals)


def merged(primitives: Iterable[Primitive]) -> tuple[Primitive, ...]:
    """One primitive for each material, since each costs a draw call."""
    groups: dict[tuple[Material, str], list[Primitive]] = {}
    for primitive in primitives:
        groups.setdefault((primitive.material, primitive.seen), []).append(primitive)
    return tuple(_joined(group) if len(group) > 1 else group[0] for group in groups.values())


def _joined(group: list[Primitive]) -> Primitive:
    starts = np.cumsum([0, *(len(member.positions) for member in group[:-1])]).astype(np.int32)

    def optional(read: Callable[[Primitive], Floats | None], width: int, blank: float) -> Floats | None:
        return _stacked([(read(member), len(member.positions)) for member in group], width, blank)

    shares: dict[int, list[tuple[Morph, int]]] = {}
    for member, start in zip(group, starts, strict=True):
        for index, morph in member.morphs.items():
            shares.setdefault(index, []).append((morph, start))
    morphs = {
        index: Morph(
            np.concatenate([morph.vertices + start for morph, start in parts]),
            np.concatenate([morph.offsets for morph, _ in parts]),
            _stacked([(morph.normals, len(morph.vertices)) for morph, _ in parts], 3, 0),
        )
        for index, parts in sorted(shares.items())
    }
    return Primitive(
        np.concatenate([member.positions for member in group]),
        np.concatenate([member.normals for member in group]),
        np.concatenate([member.triangles + start for member, start in zip(group, starts, strict=True)]),
        np.concatenate([member.joints for member in group]),
        np.concatenate([member.weights for member in group]),
        group[0].material,
        optional(lambda member: member.uvs, 2, 0),
        optional(lambda member: member.colours, 4, 1),
        morphs=morphs,
        second_uvs=optional(lambda member: member.second_uvs, 2, 0),
        seen=group[0].seen,
    )


def _stacked(blocks: list[tuple[Floats | None, int]], width: int, blank: float) -> Floats | None:
    if all(values is None for values, _ in blocks):
        return None
    return np.concatenate(
        [np.full((n, width), blank, np.float32) if values is None else values for values, n in blocks]
    )

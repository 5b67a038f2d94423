"""FBX blend shapes as morph targets. An in-between becomes a target of its own, which corrects the full shape."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from altiverse.models.fbx.objects import FbxObject
from altiverse.models.fbx.records import damaged
from altiverse.models.files import Budget
from altiverse.models.gltf.meshes import Indices
from face.morphs.inbetweens import inbetween_name
from skeleton.core.humanoid import Doubles
from skeleton.retarget.matrices import unit


@dataclass(frozen=True, eq=False)
class MorphTarget:
    name: str
    channel: FbxObject | None  # what weighs it; None for an in-between
    points: Indices  # the control points that it moves
    changes: Doubles  # (points, 6) to their positions and normals


def channels_of(geometry: FbxObject) -> Iterator[tuple[str, FbxObject]]:
    for deformer in geometry.sources("Deformer", "BlendShape"):
        for channel in deformer.sources("Deformer", "BlendShapeChannel"):
            yield channel.name.removeprefix(deformer.name + "."), channel


def morph_targets(geometry: FbxObject, points: Doubles, triangles: Indices, budget: Budget) -> Iterator[MorphTarget]:
    """`triangles` are of control points."""
    surface = _Surface(points, triangles)
    for name, channel in channels_of(geometry):
        shapes = channel.sources("Geometry", "Shape")
        budget.spend((1 + len(shapes)) * (4096 + len(points)))
        percents = channel.record.child("FullWeights").floats()[: len(shapes), 0].tolist()
        if len(percents) < len(shapes):
            percents = [100 * (number + 1) / len(shapes) for number in range(len(shapes))]
        # Weights run from 0 to 1, so of the shapes beyond that only the first matters.
        stages = {round(percent, 2): shape for percent, shape in zip(percents, shapes, strict=True) if percent >= 0.01}
        if not stages:
            continue
        within = sorted(percent for percent in stages if percent < 100)
        low, high = [0, *within, *sorted(stages.keys() - within)[:1]][-2:]
        full = surface.changes(stages[high])
        if high != 100:
            below = surface.changes(stages[low]) if low else np.zeros_like(full)
            full = below + (full - below) * (100 - low) / (high - low)
        yield _target(name, channel, full, budget)
        for percent in within if len(stages) > 1 else ():
            correction = surface.changes(stages[percent]) - full * percent / 100
            yield _target(inbetween_name(name, percent), None, correction, budget)


def _target(name: str, channel: FbxObject | None, changes: Doubles, budget: Budget) -> MorphTarget:
    moved = np.flatnonzero(changes[:, 0].astype(bool) | changes[:, 1].astype(bool) | changes[:, 2].astype(bool))
    budget.spend(28 * len(moved))
    return MorphTarget(name, channel, moved, changes[moved])


class _Surface:
    def __init__(self, points: Doubles, triangles: Indices) -> None:
        self.points, self.triangles = points, triangles
        self.areas = _areas(points, triangles)
        self.normals = self._summed(triangles, self.areas)

    def changes(self, shape: FbxObject) -> Doubles:
        """(all points, 6). Most tools write no change of normal, which leaves a smile unshaded, so we find it."""
        rows = shape.record.child("Indexes").integers()
        offsets, bends = (shape.record.child(name).floats(3) for name in ("Vertices", "Normals"))
        if len(rows) != len(offsets) or not (np.abs(offsets) < 1e12).all():
            raise damaged(f"its blend shape {shape.name[:80]!r} does not have an offset for each of its vertices")
        known = (rows >= 0) & (rows < len(self.points))
        rows, changes = rows[known], np.zeros((len(self.points), 6))
        changes[rows, :3] = offsets[known]
        if len(bends) == len(known) and bends.any():
            changes[rows, 3:] = np.nan_to_num(bends[known])
            return changes
        moved = np.zeros(len(self.points), np.bool_)
        moved[rows] = True
        a, b, c = moved[self.triangles.T]
        near = np.flatnonzero(a | b | c)
        triangles = self.triangles[near]
        growth = _areas(self.points + changes[:, :3], triangles) - self.areas[near]
        changes[rows, 3:] = unit(self.normals[rows] + self._summed(triangles, growth)[rows]) - unit(self.normals[rows])
        return changes

    def _summed(self, triangles: Indices, areas: Doubles) -> Doubles:
        """At each point, over the triangles that meet there."""
        return np.stack([np.bincount(triangles.ravel(), axis.repeat(3), len(self.points)) for axis in areas.T], axis=1)


def _areas(points: Doubles, triangles: Indices) -> Doubles:
    a, b, c = points.take(triangles.T, axis=0)
    return np.asarray(np.cross(b - a, c - a))

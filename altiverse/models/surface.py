"""The outside of a model as one look wears it, for finding where a hand lands."""

import functools
from collections.abc import Collection

import numpy as np

from altiverse.models.model import Appearance, Model
from skeleton.core.humanoid import BONE_COUNT, Doubles
from skeleton.core.maths import Vec


class WornMesh:
    """The T-posed triangles, in body space, each with the humanoid bone that carries it most."""

    def __init__(self, model: Model, parts: frozenset[str], shapes: tuple[tuple[int, float], ...]) -> None:
        carriers = list(range(BONE_COUNT))
        for parent in model.joint_parents[BONE_COUNT:]:
            carriers.append(carriers[parent])
        corners, bones = [np.zeros((0, 3, 3), np.float32)], [np.zeros(0, np.int8)]
        for primitive in model.primitives:
            if primitive.part is None or primitive.part in parts:
                points = primitive.positions.copy()
                for index, weight in shapes:
                    if morph := primitive.morphs.get(index):
                        points[morph.vertices] += weight * morph.offsets
                first = primitive.triangles[:, 0]
                corners.append(points[primitive.triangles])
                bones.append(np.array(carriers, np.int8)[primitive.joints[first, primitive.weights[first].argmax(1)]])
        self._corners, self._bones = np.concatenate(corners), np.concatenate(bones)
        self._low, self._high = self._corners.min(1), self._corners.max(1)

    def exit(self, origin: Vec, direction: Vec, bones: Collection[int], most: float) -> tuple[Doubles, int] | None:
        """Where a ray last leaves the flesh and clothes of these bones within `most` metres, and whose they are."""
        start, ray = np.array(origin), np.array(direction)
        low, high = np.sort([start, start + most * ray], axis=0)
        near = np.flatnonzero(np.isin(self._bones, list(bones)))
        near = near[((self._high[near] >= low - 1e-6) & (self._low[near] <= high + 1e-6)).all(1)]
        a, b, c = self._corners[near].transpose(1, 0, 2)
        across, turned = np.cross(ray, c - a), np.cross(start - a, b - a)
        with np.errstate(divide="ignore", invalid="ignore"):  # a triangle seen edge on is missed
            products = ((start - a) * across).sum(1), turned @ ray, ((c - a) * turned).sum(1)
            u, v, distance = np.array(products) / ((b - a) * across).sum(1)
            hit = np.flatnonzero((u >= -1e-4) & (v >= -1e-4) & (u + v <= 1.0001) & (distance > 0) & (distance <= most))
        if not len(hit):
            return None
        last = hit[distance[hit].argmax()]
        return start + distance[last] * ray, int(self._bones[near[last]])


_surface = functools.lru_cache(4)(WornMesh)


def surface_of(model: Model, appearance: Appearance) -> WornMesh:
    return _surface(model, appearance.parts, appearance.shapes)

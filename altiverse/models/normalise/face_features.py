"""Finding a face's mouth, eyes and brows from what its vowels and its blink move."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from altiverse.models.model import Model
from skeleton.core.humanoid import Doubles

Mask = NDArray[np.bool_]

_MOST_TRIANGLES = 4000  # of the skin behind a patch, so that a dense mesh costs no more


@dataclass(frozen=True, eq=False)
class Feature:
    centre: Doubles  # a mouth's is midway between its corners
    half_width: float
    patch: Mask | None  # its vertices, where it is a separate piece laid on the skin, as cartoons' often are


class Face:
    """All of a model's vertices in one list, in body space."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.starts = np.cumsum([0, *(len(primitive.positions) for primitive in model.primitives)])
        self.points: Doubles = np.concatenate([p.positions for p in model.primitives]).astype(np.float64)
        self._triangles = np.concatenate([p.triangles + s for p, s in zip(model.primitives, self.starts, strict=False)])
        self.pieces = _pieces(self.points, self._triangles)
        self.low, self.high = np.full((2, self.pieces.max() + 1, 3), [[[np.inf]], [[-np.inf]]])
        np.minimum.at(self.low, self.pieces, self.points)
        np.maximum.at(self.high, self.pieces, self.points)

    def motion(self, weights: Mapping[int, float]) -> Doubles:
        offsets = np.zeros_like(self.points)
        for primitive, start in zip(self._model.primitives, self.starts, strict=False):
            for index, weight in weights.items():
                if morph := primitive.morphs.get(index):
                    offsets[morph.vertices + start] += morph.offsets * weight
        return offsets

    def mouth(self, opening: Doubles, rounding: Doubles) -> Feature | None:
        if (patch := self._patch(_moved(opening, 0.15), 1.6)) is not None:
            return self._around(patch)
        # Rounding the lips draws their corners in more than anything else.
        pull = np.maximum(-rounding[:, 0] * np.sign(self.points[:, 0]), 0) ** 4
        if not pull.any():
            return None
        centre = np.average(self.points, axis=0, weights=pull) * (0, 1, 1)
        return Feature(centre, 1.25 * float(np.average(np.abs(self.points[:, 0]), weights=pull)), None)

    def eye(self, blink: Doubles, side: int) -> Feature | None:
        """`side` is 1 for the left. On skin, its centre is halfway along the upper lid's fall."""
        blink = blink * (self.points[:, :1] * side > 0)
        lid = _moved(blink, 0.5)
        if not lid.any():
            return None
        if (patch := self._patch(lid, 3.5)) is not None and (self.points[patch, 0] * side > 0).all():
            return self._around(patch)
        centre = (self.points[lid] + blink[lid] / 2).mean(0)
        half_width = max(0.6 * float(np.ptp(self.points[lid, 0])), 0.3 * abs(centre[0]))
        return Feature(centre, half_width, None)

    def brow(self, eye: Feature, blink: Doubles) -> Feature | None:
        """A flat piece above the eye that, unlike lashes, does not fall with the lid."""
        size, (x, y, z) = (self.high - self.low).T, ((self.high + self.low) / 2 - eye.centre).T / eye.half_width
        fits = (np.abs(x) < 0.8) & (y > 0.5) & (y < 2.5) & (np.abs(z) < 1.5) & (size[1] < 0.8 * size[0])
        fits &= (size[0] > eye.half_width) & (size[0] < 4.5 * eye.half_width)
        fits[self.pieces[_moved(blink, 0.5)]] = False
        return self._around(fits[self.pieces]) if fits.any() else None

    def slid(self, feature: Feature, offsets: Doubles) -> Doubles:
        """The offsets for the patch alone, with the depth that keeps it above the skin."""
        patch = feature.patch
        assert patch is not None
        slid = offsets * patch[:, None]
        before, after = self.points[patch], (self.points + slid)[patch]
        low, high = np.minimum(before.min(0), after.min(0)), np.maximum(before.max(0), after.max(0))
        broad = (self.high - self.low)[self.pieces, 0] > 2 * np.ptp(before[:, 0])
        corners = self.points[self._triangles[broad[self._triangles[:, 0]]]]
        near = ((corners.max(1) >= low) & (corners.min(1) <= high))[:, :2].all(1)
        skin = corners[near][:_MOST_TRIANGLES]
        if len(skin) and len(before) * len(skin) < 4e6:
            rise = np.nan_to_num(_depths(skin, after) - _depths(skin, before))
            reach = 2 * np.linalg.norm(slid[patch], axis=1)
            slid[patch, 2] += np.clip(rise, -reach, reach) + 0.08 * reach  # clear of the skin's ridges on the way
        return slid

    def _patch(self, moved: Mask, slack: float) -> Mask | None:
        """The pieces that hold these vertices, unless they are over `slack` times as broad, as skin is."""
        if not moved.any():
            return None
        patch: Mask = np.isin(self.pieces, self.pieces[moved])
        return patch if np.ptp(self.points[patch], axis=0).max() < slack * np.ptp(self.points[moved, 0]) else None

    def _around(self, patch: Mask) -> Feature:
        low, high = self.points[patch].min(0), self.points[patch].max(0)
        return Feature((low + high) / 2, float(high[0] - low[0]) / 2, patch)


def _moved(offsets: Doubles, share: float) -> Mask:
    distances = np.linalg.norm(offsets, axis=1)
    moved: Mask = distances > share * distances.max()
    return moved


def _pieces(points: Doubles, triangles: NDArray[np.integer]) -> NDArray[np.intp]:
    """A number for each vertex, shared by all that triangles join. Seams, where vertices are doubled, do not part."""
    cells = np.round(points * 1e5).astype(np.int64)
    welded = np.unique(cells @ np.array([1 << 42, 1 << 21, 1]), return_inverse=True)[1]
    roots, corners = np.arange(welded.max() + 1), welded[triangles]
    while (np.ptp(found := roots[corners], axis=1) > 0).any():
        np.minimum.at(roots, found.ravel(), found.min(1).repeat(3))
        while (roots != roots[roots]).any():
            roots = roots[roots]
    return np.unique(roots[welded], return_inverse=True)[1]


def _depths(triangles: Doubles, points: Doubles) -> Doubles:
    """The z of the nearest triangle straight ahead of or behind each point; NaN where there is none."""
    first, (b, c) = triangles[:, 0], (triangles[:, 1:] - triangles[:, :1]).transpose(1, 0, 2)
    x, y = points[:, :1] - first[:, 0], points[:, 1:2] - first[:, 1]
    with np.errstate(all="ignore"):
        area = b[:, 0] * c[:, 1] - b[:, 1] * c[:, 0]
        u, v = (x * c[:, 1] - y * c[:, 0]) / area, (y * b[:, 0] - x * b[:, 1]) / area
        inside = (area > 0) & (u > -1e-6) & (v > -1e-6) & (u + v < 1 + 1e-6)
        depths = np.where(inside, first[:, 2] + u * b[:, 2] + v * c[:, 2], np.inf)
    nearest = depths[np.arange(len(points)), np.abs(depths - points[:, 2:]).argmin(1)]
    return np.where(np.isfinite(nearest), nearest, np.nan)

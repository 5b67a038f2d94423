"""Morphs for a face that is rigged with bones: each muscle moves the flesh that those bones are weighted to."""

import re
from collections.abc import Collection, Iterator
from itertools import chain

import numpy as np

from altiverse.models.gltf.meshes import Indices
from altiverse.models.model import Morph, Primitive
from altiverse.models.normalise.reposing import Flesh, Reposer
from altiverse.models.normalise.surfaces import smooth_normals
from face.mixing.anatomy import read_data
from face.morphs.mapping import FROM_BONES
from face.muscles import PAIRS
from skeleton.core.humanoid import HEAD, JAW, LEFT_EYE, RIGHT_EYE, Doubles

Shapes = Iterator[tuple[str, Doubles]]

_SIDES = {"Left": 1, "Right": -1}
_GLUED = re.compile(r"\b([lr]?)(upper|lower|inner|outer|top|bottom)(?=[a-z]{3})")
_USUAL_GAP = np.radians(45)  # between the lids, seen from the middle of the eyeball


def _shaded(primitive: Primitive, rows: Indices, offsets: Doubles) -> Morph:
    near = primitive.triangles[np.isin(primitive.triangles, rows).any(axis=1)]
    used, triangles = np.unique(near, return_inverse=True)
    places, before = np.searchsorted(used, rows), primitive.positions[used].astype(np.float64)
    after = before.copy()
    after[places] += offsets
    bends = smooth_normals(after, triangles.reshape(-1, 3)) - smooth_normals(before, triangles.reshape(-1, 3))
    return Morph(rows.astype(np.int32), offsets.astype(np.float32), bends[places].astype(np.float32))


class BoneFace:
    """The vertices that face bones move, in body space."""

    def __init__(self, reposer: Reposer, drawn: list[Flesh], primitives: list[Primitive], rest: Doubles) -> None:
        self.data, self.primitives = read_data("face_bones"), primitives
        self._budget, found = reposer.armature.scene.document.budget, self._find_parts(reposer)
        self.parts = sorted(set(found.values()))
        self._rest, self._has_eyes = rest, bool(reposer.armature.t_pose.present[LEFT_EYE])
        self._has_jaw = any((primitive.joints == JAW).any() for primitive in primitives)
        self._rows: list[Indices] = []  # of each primitive
        nodes, columns = np.full(len(reposer.carriers), len(self.parts)), len(self.parts) + 1
        nodes[list(found)] = [self.parts.index(part) for part in found.values()]
        weights = []
        for piece in (flesh.piece for flesh in drawn):
            joints = nodes[piece.nodes][piece.slots]
            rows = np.flatnonzero(((joints < len(self.parts)) & (piece.weights > 0)).any(axis=1))
            weights.append(np.zeros((len(rows), columns)))
            np.add.at(weights[-1], (np.arange(len(rows))[:, None], joints[rows]), piece.weights[rows])
            self._rows.append(rows)
        self._weights = np.concatenate(weights)[:, :-1]  # (vertices, parts)
        self.points = np.concatenate([p.positions[r] for p, r in zip(primitives, self._rows, strict=True)], dtype=float)

    def add_morphs(self, names: dict[str, int], shown: Collection[str]) -> None:
        """To the primitives and to `names`, for the regions of the face that have none of `shown`."""
        for region in self.data["regions"].values():
            if any(name in shown for name in region["shown"]):
                self._weights[:, [part in region["parts"] for part, _ in self.parts]] = 0
        if not self._weights.any():
            return
        starts = np.cumsum([len(rows) for rows in self._rows[:-1]], dtype=np.int64)
        for muscle, offsets in chain(self._moved(), self._lids()):
            if muscle in shown or not np.isfinite(offsets).all() or np.abs(offsets).max() < 1e-4:
                continue
            index = names.setdefault(FROM_BONES + muscle, len(names))
            for primitive, rows, part in zip(self.primitives, self._rows, np.split(offsets, starts), strict=True):
                if (moved := np.abs(part).max(axis=1, initial=0) > 2e-5).any():
                    self._budget.spend(28 * int(moved.sum()))
                    primitive.morphs[index] = _shaded(primitive, rows[moved], part[moved])

    def _find_parts(self, reposer: Reposer) -> dict[int, tuple[str, str]]:
        """By node: its part of the face, and "upper", "lower", "corner" or nothing."""
        scene, bones = reposer.armature.scene, set(reposer.armature.bones.values())
        parts: dict[int, tuple[str, str]] = {}
        for node in scene.order:
            if node in bones or reposer.carriers[node] not in (HEAD, JAW, LEFT_EYE, RIGHT_EYE):
                continue
            spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[\W\d_]", " ", scene.names[node][-200:])
            words = _GLUED.sub(r"\1 \2 ", spaced.lower()).split()
            patterns = self.data["parts"] | {half: self.data[half] for half in ("upper", "lower")}
            found = [key for key, pattern in patterns.items() if any(re.fullmatch(pattern, word) for word in words)]
            if found and found[0] in self.data["parts"] and (node in scene.joints or scene.nodes[node].mesh < 0):
                half = found[-1] if found[-1] in ("upper", "lower") else "lower" * int(reposer.carriers[node] == JAW)
                parts[node] = found[0], "corner" if "corner" in spaced.lower() else half
            elif scene.parents[node] in parts:
                parts[node] = parts[scene.parents[node]]
        return parts

    def _mask(self, part: str, *halves: str) -> Doubles:
        """Each vertex's weight. Painters often stop well short of 1, so the greatest counts as whole."""
        chosen = [own == part and (not halves or half in halves) for own, half in self.parts]
        mask = self._weights[:, chosen].sum(axis=1)
        return np.asarray(mask / max(mask.max(), 0.3))

    def _across(self, mask: Doubles) -> tuple[float, float]:
        """The nearest to the middle of the face, and the furthest, of what a mask mostly moves."""
        out = np.abs(self.points[mask >= 0.6 * mask.max(), 0] - self._rest[HEAD, 0])
        return float(out.min()), float(out.max())

    def _unit(self) -> float:
        """Half the distance between the eyes, or what stands for it."""
        if self._has_eyes and (apart := float(self._rest[LEFT_EYE, 0] - self._rest[RIGHT_EYE, 0])) > 1e-3:
            return apart / 2
        for part in ("lid", "brow"):
            if (mask := self._mask(part)).any():
                return float(np.mean(self._across(mask)))
        return self._across(self._mask("lip"))[1] if self._mask("lip").any() else 0.0

    def _places(self) -> dict[str, Doubles]:
        """How much of each place that the muscles name each vertex is."""
        out, brow, lips = np.abs(self.points[:, 0] - self._rest[HEAD, 0]), self._mask("brow"), self._mask("lip")
        inner, outer = self._across(brow)
        outward = np.clip((out - inner) / max(outer - inner, 1e-6), 0, 1)
        corner = self._mask("lip", "corner")
        edge = np.clip(out / max(self._across(lips)[1], 1e-6), 0, 1) ** 2
        upper, lower, unnamed = (self._mask("lip", half) for half in ("upper", "lower", ""))
        if unnamed.any():  # one bone for a whole mouth, or for each side of it
            height = np.average(self.points[:, 1], weights=unnamed)
            above = np.clip(0.5 + 6 * (self.points[:, 1] - height) / max(self._across(unnamed)[1], 1e-6), 0, 1)
            upper, lower = upper + unnamed * above, lower + unnamed * (1 - above)
        return {
            "inner_brow": brow * (1 - outward),
            "outer_brow": brow * outward,
            "corner": np.clip(corner + 0.5 * (upper + lower) * edge, 0, 1) if corner.any() else lips * edge,
            "upper_lip": upper * (1 - 0.6 * edge),
            "lower_lip": lower * (1 - 0.6 * edge),
            "cheek": self._mask("cheek"),
            "nose": self._mask("nose"),
        }

    def _moved(self) -> Shapes:
        unit, places = self._unit(), self._places()
        if unit < 1e-4:
            return
        leftward = np.clip((self.points[:, :1] - self._rest[HEAD, 0]) / (0.4 * unit), -1, 1)
        mirror = np.hstack([leftward, np.ones((len(leftward), 2))])
        for muscle, moves in self.data["moves"].items():
            # The first place is what the muscle is known by: a smile of the cheeks alone is none.
            if (muscle == "jawOpen" and self._has_jaw) or not places[next(iter(moves))].any():
                continue
            offsets = sum(np.outer(places[place], move) for place, move in moves.items()) * mirror * unit
            if muscle in PAIRS:
                yield from ((muscle + side, offsets * (1 + sign * leftward) / 2) for side, sign in _SIDES.items())
            else:
                yield muscle, offsets
        for muscle, move in self.data["sideways"].items():
            yield muscle, np.outer(self._mask("lip"), (move * unit, 0, 0))

    def _lids(self) -> Shapes:
        """They turn about the eyeball, by the gap between their edges."""
        for (side, sign), eye in zip(_SIDES.items(), (LEFT_EYE, RIGHT_EYE), strict=True):
            own = sign * (self.points[:, 0] - self._rest[HEAD, 0]) > 0
            upper, lower = self._mask("lid", "upper", "") * own, self._mask("lid", "lower") * own
            if not upper.any():
                continue
            lid = self.points[upper > 0.5 * upper.max()]
            radius = np.ptp(lid[:, 0]) / 2
            guess = np.array([lid[:, 0].mean(), lid[:, 1].min() - 0.3 * radius, lid[:, 2].max() - radius])
            x, y, z = (self.points - (self._rest[eye] if self._has_eyes else guess)).T
            heights, middle = np.arctan2(y, z), (np.abs(x) <= 0.5 * radius) & (z > 0)
            tops, bottoms = (heights[middle & (mask > 0.7 * mask.max())] for mask in (upper, lower))
            gap = _USUAL_GAP
            if len(tops):
                gap = np.clip(tops.min() - (bottoms.max() if len(bottoms) else -0.5 * _USUAL_GAP), 0.3, 1.6)
            for muscle, (down, up) in self.data["lids"].items():
                angle = gap * (lower * up - upper * (down + (0 if lower.any() or muscle != "eyeBlink" else up)))
                # A morph goes straight, so it ends a little way out, to clear the eyeball on the way.
                reach = np.hypot(y, z) * (1 + angle**2 / 8)
                turned = [0 * x, reach * np.sin(heights + angle) - y, reach * np.cos(heights + angle) - z]
                yield muscle + side, np.column_stack(turned)

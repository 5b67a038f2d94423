"""Measures a model's hulls on its mesh. A look's shapes move them linearly, so each further look costs little."""

import functools
import math
from typing import NamedTuple

import numpy as np

from altiverse.models.model import Appearance, Model
from altiverse.state.physique import TRUNK
from skeleton.core.easing import Record, Records
from skeleton.core.humanoid import (
    BONE_COUNT,
    HEAD,
    HIPS,
    LEFT_EYE,
    NECK,
    SPINE,
    UPPER_ARM,
    UPPER_LEG,
    Doubles,
    Ints,
    subtree,
)
from skeleton.ik.hulls import ALONG, AROUND, HULL, HULL_BONES

_SAMPLES = 16_000  # for each hull
_SOFT_PARTS = ("hair/", "beard/", "glasses/")  # a hand goes to the skin beneath
_CELLS = ALONG * AROUND


class _Survey(NamedTuple):
    hulls: Records
    radii: Doubles  # (hulls, cells) with no shapes
    corners: Ints  # (hulls, cells, 3) the vertices round each cell's outermost point
    pulls: Doubles  # (hulls, cells, 3, 3) how a move of each of those changes the radius


def measure_hulls(model: Model, appearance: Appearance) -> Records:
    parts = frozenset(part for part in appearance.parts if not part.startswith(_SOFT_PARTS))
    survey = _survey(model, parts)
    radii = survey.radii + sum(weight * _growth(model, parts, index) for index, weight in appearance.shapes)
    hulls = survey.hulls.copy()
    hulls["widest"] = widest = np.maximum(radii.max(1), 1e-6)
    hulls["radii"] = np.rint(255 * np.maximum(radii, 0) / widest[:, None]).reshape(-1, ALONG, AROUND)
    return hulls


@functools.lru_cache(128)
def _growth(model: Model, parts: frozenset[str], shape: int) -> Doubles:
    moves = []
    for primitive in (each for each in model.primitives if each.part is None or each.part in parts):
        moves.append(np.zeros_like(primitive.positions))
        if morph := primitive.morphs.get(shape):
            moves[-1][morph.vertices] = morph.offsets
    survey = _survey(model, parts)
    growth: Doubles = np.einsum("hcij,hcij->hc", np.concatenate(moves)[survey.corners], survey.pulls)
    return growth


@functools.lru_cache(16)
def _survey(model: Model, parts: frozenset[str]) -> _Survey:
    worn, count = [each for each in model.primitives if each.part is None or each.part in parts], len(HULL_BONES)
    survey = _Survey(
        np.zeros(count, HULL),
        np.zeros((count, _CELLS)),
        np.zeros((count, _CELLS, 3), np.int32),
        np.zeros((count, _CELLS, 3, 3)),
    )
    for hull, bone in zip(survey.hulls, HULL_BONES, strict=True):
        _lay_axis(hull, model, bone)
    if not worn:
        return survey
    firsts, rest = np.cumsum([0, *(len(each.positions) for each in worn)]), model.rig.rest
    points = np.concatenate([each.positions for each in worn])
    triangles = np.concatenate([each.triangles + first for each, first in zip(worn, firsts, strict=False)])
    joints = np.concatenate([each.joints[np.arange(len(each.joints)), each.weights.argmax(1)] for each in worn])
    # What swings on a spring is not where the T-pose has it, and a twist joint counts as its bone.
    twists = model.joint_parents[model.first_twist :]
    owners = np.array([*range(BONE_COUNT), *[-1] * (model.first_twist - BONE_COUNT), *twists])[joints]
    owners[np.isin(owners, UPPER_LEG) & (points[:, 1] > 0.85 * rest[UPPER_LEG[0], 1])] = HIPS
    a, b, c = points[triangles].transpose(1, 0, 2)
    areas, chance = np.linalg.norm(np.cross(b - a, c - a), axis=1), np.random.default_rng(0)
    for index, bone in enumerate(HULL_BONES):
        bones = {HIPS: TRUNK, HEAD: (NECK, *subtree("head"))}.get(bone, (bone,))
        own = np.flatnonzero((np.isin(owners, bones)[triangles].sum(1) >= 2) & (areas > 0))
        if len(own):
            running = np.cumsum(areas[own], dtype=np.float64)
            corners = triangles[own[np.searchsorted(running, np.linspace(0, running[-1], _SAMPLES))]]
            shares = chance.dirichlet((1, 1, 1), _SAMPLES)
            samples = np.einsum("si,sij->sj", shares, points[corners]) - rest[bone]
            best, offsets = _outermost(survey.hulls[index], samples)
            survey.radii[index] = radii = np.linalg.norm(offsets, axis=1) + 1e-9
            survey.corners[index] = corners[best]
            survey.pulls[index] = shares[best, :, None] * (offsets / radii[:, None])[:, None]
    return survey


def _lay_axis(hull: Record, model: Model, bone: int) -> None:
    rest, bulk = model.rig.rest.astype(float), model.rig.bulk.astype(float)
    across, shoulder, _ = rest[UPPER_ARM[0]]
    if bone == HIPS:
        depth = (bulk[SPINE, :, 2].mean() + rest[SPINE, 2]) / 2
        start, line = np.array([0, rest[UPPER_LEG[0], 1], depth]), np.array([0, shoulder - rest[UPPER_LEG[0], 1], 0])
        line, cap = line * 0.8, 0.45 * across
    elif bone == HEAD:
        start, line, cap = (0.65 * rest[HEAD] + 0.35 * rest[LEFT_EYE]) * (0, 1, 1), np.array([0, 1e-4, 0]), 1.0
        start[1] = (rest[HEAD, 1] + 2 * rest[LEFT_EYE, 1]) / 3
    else:
        start, line = rest[bone], rest[bone + 1] - rest[bone]
        cap = 0.1 * np.linalg.norm(line) + 1e-6
    span = max(float(np.linalg.norm(line)), 1e-6)
    ahead = np.array([0, 0, 1]) - line * line[2] / span**2
    hull["start"], hull["axis"], hull["span"], hull["cap"] = start - rest[bone], line / span, span, cap
    hull["ahead"] = ahead / max(float(np.linalg.norm(ahead)), 1e-6)


def _outermost(hull: Record, samples: Doubles) -> tuple[Ints, Doubles]:
    """The sample that each cell takes, and its offset from the axis. It is `clearance`'s map, for many points."""
    axis, ahead, span, cap = (hull[field] for field in ("axis", "ahead", "span", "cap"))
    offsets = samples - hull["start"]
    along = np.clip(offsets @ axis, 0, span)
    offsets -= along[:, None] * axis
    radii = np.linalg.norm(offsets, axis=1) + 1e-9
    along += cap * (np.arcsin(np.clip(offsets @ axis / radii, -1, 1)) + math.pi / 2)
    rows = np.minimum((along / (span + math.pi * cap) * ALONG).astype(int), ALONG - 1)
    turns = np.arctan2(offsets @ np.cross(axis, ahead), offsets @ ahead) / math.tau + 0.5
    cells = rows * AROUND + (turns * AROUND).astype(int) % AROUND
    widest, best = np.zeros(_CELLS), np.full(_CELLS, -1, np.int32)
    np.maximum.at(widest, cells, radii)
    outer = np.flatnonzero(radii == widest[cells])
    best[cells[outer]] = outer
    grid = best.reshape(ALONG, AROUND)
    while (grid < 0).any():  # a hole, such as an armpit, takes its edge's radius
        for beside in (
            np.roll(grid, 1, 1),
            np.roll(grid, -1, 1),
            grid[[0, *range(ALONG - 1)]],
            grid[[*range(1, ALONG), -1]],
        ):
            np.copyto(grid, beside, where=grid < 0)
    return best, offsets[best]

"""A model made of balls, whose every pixel can be foreseen."""

import numpy as np
from scipy.spatial import ConvexHull

from altiverse.models.model import Material, Model, Morph, Primitive
from skeleton.core.humanoid import BONE
from skeleton.core.rig import standard_rig

RIG = standard_rig()
FLAT = {"shading": "unlit"}


def ball(bone, radius, colour=(1, 1, 1, 1), offset=(0, 0, 0), material=FLAT, morphs=None, tint=-1, part=None):
    """A ball on `bone`. `morphs` maps an index to how far the whole ball moves."""
    turns, heights = np.arange(400) * 2.39996, np.linspace(-0.998, 0.998, 400)
    normals = np.column_stack(
        [np.sqrt(1 - heights**2) * np.sin(turns), heights, np.sqrt(1 - heights**2) * np.cos(turns)]
    )
    triangles = ConvexHull(normals).simplices
    inward = np.linalg.det(normals[triangles]) < 0
    triangles[inward] = triangles[inward, ::-1]
    everyone = np.arange(400, dtype=np.int32)
    return Primitive(
        positions=(RIG.rest[BONE[bone]] + offset + normals * radius).astype(np.float32),
        normals=normals.astype(np.float32),
        triangles=triangles.astype(np.int32),
        joints=np.tile(np.array([0, 0, BONE[bone], 0], np.int32), (400, 1)),
        weights=np.tile(np.array([0, 0, 1, 0], np.float32), (400, 1)),
        material=Material(colour=colour, **material),
        uvs=(normals[:, :2] * (0.49, -0.49) + 0.5).astype(np.float32),
        tints=np.full(400, tint, np.int32),
        morphs={index: Morph(everyone, np.tile(np.float32(move), (400, 1))) for index, move in (morphs or {}).items()},
        part=part,
    )


def model(*primitives, morph_count=0):
    return Model("dummy", "dummy", RIG, primitives, tuple(f"morph{index}" for index in range(morph_count)))


def where(image, colour, tolerance=12):
    """How many pixels have this colour, and their middle (x, y)."""
    rows, columns = np.nonzero(np.abs(np.asarray(image.convert("RGB"), int) - colour).max(-1) <= tolerance)
    return len(rows), (np.array([columns.mean(), rows.mean()]) if len(rows) else None)

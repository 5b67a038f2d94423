"""Lines that expressions draw on the face: strips on the skin that have no width until their muscle pulls."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import CubicSpline

from altiverse.figure.look import Tint
from altiverse.figure.mesh import Array, Mesh, blend, grid, join, unit

_STEPS = 7
# On the left of the face: the muscle, half the width at full weight, the darkness, and points of x and y.
_CREASES = (
    ("noseSneerLeft", 1.7, 0.9, ((1.5, -3), (6, -5), (10.5, -10))),
    ("noseSneerLeft", 1.7, 0.9, ((3, -11), (8, -13.5), (13, -19))),
    ("noseSneerLeft", 3.0, 0.6, ((15, -31), (24, -40), (31, -55))),
    ("browDownLeft", 1.6, 0.8, ((7.5, 31), (5.5, 23), (6.5, 14))),
    ("mouthSmileLeft", 2.4, 0.3, ((25, -49), (32, -58), (34, -70))),
)


def _crease(skin: Mesh, muscle: str, width: float, darkness: float, knots: Array) -> tuple[Mesh, Array]:
    """The strip, and the vertex of the skin nearest to each of its own."""
    curve, steps = CubicSpline((0, 0.5, 1), knots), np.linspace(0, 1, _STEPS)
    across = unit(curve(steps, 1)[:, ::-1] * (1, -1)) * width * np.sin(np.pi * (0.02 + 0.96 * steps))[:, None] ** 0.7
    offsets = across[:, None] * np.c_[[-1, 0, 1]]
    closed, opened = (skin.beneath((curve(steps)[:, None] + offsets * share).reshape(-1, 2)) for share in (1e-3, 1))
    normals = unit(closed @ skin.normals)
    morphs = {name: closed @ moves for name, moves in skin.morphs.items()}
    morphs[muscle] = opened @ (skin.positions + skin.morphs[muscle]) - closed @ skin.positions
    shade = blend(np.ones(3), (0.8, 0.68, 0.66), np.tile((0, darkness, 0), _STEPS))
    strip = Mesh.of(
        closed @ skin.positions + 0.45 * normals, grid(_STEPS, 3, False), opened @ skin.colours * shade, Tint.SKIN
    )
    return replace(strip, normals=unit(opened @ skin.normals), morphs=morphs), np.ravel(opened.argmax(axis=1))


def creased(skin: Mesh) -> Mesh:
    strips = []
    for muscle, width, darkness, knots in _CREASES:
        strips.append(_crease(skin, muscle, width, darkness, np.array(knots)))
        strips.append(_crease(skin, muscle.replace("Left", "Right"), width, darkness, np.multiply(knots, (-1, 1))))
    meshes, nearest = zip(*strips, strict=True)
    # A strip with no width has no normals of its own, so it turns with the skin's.
    return replace(join([skin, *meshes]), welds=np.concatenate([skin.welds, *nearest]))

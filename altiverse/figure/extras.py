"""Beards and glasses, in head space."""

from dataclasses import replace

import numpy as np

from altiverse.figure.look import Tint
from altiverse.figure.mesh import Array, Mesh, join, ramp, tube, unit, xyz
from altiverse.figure.skull import EYE_X, MOUTH_Y


def beard(skin: Mesh, style: str) -> Mesh:
    """A copy of the skin that rises through it where hair grows, and so follows every muscle."""
    x, y, z = abs(skin.positions[:, 0]), skin.positions[:, 1], skin.positions[:, 2]
    # Each region is measured in millimetres inward from its edge.
    clear_of_lips = (np.hypot(x / 29, (y - MOUTH_Y + 1.5) / 11) - 1) * 11
    moustache = np.minimum.reduce([-48.5 - 0.011 * x * x - y, 34 - x, y + 73, z - 60])
    chin = np.minimum.reduce([-56 - y, 36 - x + 0.2 * np.minimum(y + 78, 0), z - 52])
    cheek_line = np.interp(x, (20, 40, 66, 80), (-55, -61, -50, -14))
    jaw = np.minimum.reduce([cheek_line - y, z - 2, y + 0.62 * z + 98])
    regions = {"moustache": [moustache], "goatee": [moustache, chin], "full": [moustache, jaw]}[style]
    depth = np.minimum(np.maximum.reduce(regions), clear_of_lips)
    depth[skin.tints != Tint.SKIN] = -4
    thickness = 3.2 + 4 * ramp(-78, -110, y)
    rise = np.where(depth > 0, thickness * np.tanh(depth / 6), np.maximum(depth * 0.5, -2.5))
    shell = replace(
        skin,
        positions=skin.positions + skin.normals * rise[:, None],
        colours=np.repeat(0.7 + 0.1 * np.cos(x * 0.6)[:, None] * ramp(0, 8, depth)[:, None], 3, axis=1),
        tints=np.full(len(x), Tint.HAIR),
    )
    return shell.only((depth[skin.triangles] > 0).any(axis=1))


def glasses(style: str) -> Mesh:
    squareness, height, gauge, colour = {
        "round": (2.1, 23.0, 1.3, (0.72, 0.55, 0.28)),
        "square": (4.0, 18.0, 1.9, (0.16, 0.14, 0.15)),
    }[style]

    def wire(path: Array, up: tuple[float, float, float]) -> Mesh:
        return Mesh.sheet(tube(path, up, gauge, gauge, 4), colour)

    angle = np.linspace(0, 2 * np.pi, 23)
    outline = unit(np.c_[np.cos(angle), np.sin(angle)])
    outline /= np.linalg.norm(outline, squareness, axis=1, keepdims=True)
    x = EYE_X + 2 + 27.5 * outline[:, 0]
    rim = xyz(x, height * outline[:, 1] - 1, 102 - 0.0032 * x * x)
    arm = np.array([(66, 5, 88), (76, 6, 82), (85, 7, 50), (88, 7, 0), (87, 1, -20)], float)
    bridge = np.array([(0, 7, 102.5), (6, 6.3, 102.3), (12.5, 3.5, 101.5)])
    return join([wire(rim, (0, 0, 1)), wire(arm, (0, 1, 0)), wire(bridge, (0, 0, 1))]).paired()

"""Beards and glasses, in head space."""

from dataclasses import replace

import numpy as np

from altiverse.figure.head.skull import EYE_X, MOUTH_Y
from altiverse.figure.look import Tint
from altiverse.figure.mesh import Array, Mesh, join, ramp, tube, unit, xyz


def _growth(points: Array, style: str) -> Array:
    """How far inside the beard's outline each point is."""
    x, y, z = abs(points[:, 0]), points[:, 1], points[:, 2]
    clear_of_lips = (np.hypot(x / 28, (y - MOUTH_Y + 1) / 9) - 1) * 10
    moustache = np.minimum.reduce([-47.5 - 0.011 * x * x - y, 35 - x, y + 62 + 0.2 * x, z - 60])
    chin = np.minimum.reduce([-50 - 0.009 * x * x - y, 36 - x + 0.2 * np.minimum(y + 78, 0), z - 52])
    cheek_line = np.interp(x, (0, 20, 36, 52, 66, 76, 82), (-48, -50, -56, -55, -46, -30, -8))
    jaw = np.minimum.reduce([cheek_line - y, z - 2, y + 0.62 * z + 96])
    return np.asarray(np.minimum({"moustache": moustache, "goatee": chin, "full": jaw}[style], clear_of_lips))


def beard(skin: Mesh, style: str) -> Mesh:
    """A raised copy of the skin where hair grows, which therefore follows every muscle."""
    outside = skin.only((skin.tints[skin.triangles] == Tint.SKIN).all(axis=1))
    patch = outside.cut(_growth(outside.positions, style))
    long = ramp(-78, -110, patch.positions[:, 1])
    depth = np.maximum(_growth(patch.positions, style), 0)
    patch.tints[:], patch.colours[:] = Tint.HAIR, (0.92 - 0.18 * long * np.tanh(depth / 8))[:, None]
    rise = 0.7 + (2.8 + 4 * long) * np.tanh(depth / 5)
    return replace(patch, positions=patch.positions + patch.normals * rise[:, None])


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

"""The shape morphs behind a look's sliders, as smooth warps of space that move skin, cloth and hair alike."""

from dataclasses import replace

import numpy as np

from altiverse.figure.bones import LEG_X, SHOULDER
from altiverse.figure.head.skull import EYE_X
from altiverse.figure.look import OVER_HOOD, SHAPES
from altiverse.figure.mesh import Array, Mesh, bump, ramp, xyz
from skeleton.core.humanoid import LOWER_ARM, LOWER_LEG, UPPER_ARM, UPPER_LEG

_TRUNK_LEVELS = (0.6, 0.88, 0.98, 1.08, 1.2, 1.3, 1.39, 1.44)
# Growth in proportion: the trunk's width, front and back at those levels; thigh, knee and calf; upper arm and forearm.
_GROWTH = {
    "shapeMasculine": (
        (0, -0.02, 0.0, 0.08, 0.12, 0.11, 0.06, 0.09),
        (0, 0, 0.02, 0.05, 0.06, 0.12, 0.1, 0.08),
        (0, -0.04, 0.0, 0.08, 0.1, 0.1, 0.08, 0.08),
        (0.0, 0.05, 0.06),
        (0.17, 0.12),
    ),
    "shapeFeminine": (
        (0.04, 0.07, 0.01, -0.14, -0.11, -0.09, -0.08, -0.08),
        (0, -0.02, -0.06, -0.12, -0.1, -0.08, -0.06, -0.06),
        (0.03, 0.08, 0.0, -0.14, -0.12, -0.1, -0.08, -0.06),
        (0.04, -0.06, -0.08),
        (-0.15, -0.14),
    ),
    "shapeSlim": (
        (-0.06, -0.08, -0.1, -0.12, -0.09, -0.06, -0.03, -0.03),
        (-0.06, -0.1, -0.13, -0.15, -0.12, -0.09, -0.04, -0.03),
        (-0.06, -0.1, -0.1, -0.1, -0.08, -0.06, -0.04, -0.03),
        (-0.13, -0.1, -0.11),
        (-0.13, -0.1),
    ),
    "shapeHeavy": (
        (0.14, 0.17, 0.23, 0.32, 0.22, 0.12, 0.05, 0.08),
        (0.15, 0.25, 0.5, 0.6, 0.34, 0.18, 0.1, 0.08),
        (0.14, 0.18, 0.2, 0.25, 0.2, 0.14, 0.1, 0.08),
        (0.22, 0.18, 0.2),
        (0.25, 0.18),
    ),
}


def _body_warp(mesh: Mesh, shape: str) -> Array:
    x, y, z = mesh.positions.T
    wide, front, back, leg, arm = _GROWTH[shape]
    deep = np.where(z > -0.01, np.interp(y, _TRUNK_LEVELS, front), np.interp(y, _TRUNK_LEVELS, back))
    trunk = xyz(x * np.interp(y, _TRUNK_LEVELS, wide), 0, (z + 0.01) * deep)
    if shape == "shapeFeminine":
        bust = bump(abs(x), y, (0.068, 1.25), (0.07, 0.058)) * ramp(0, 0.08, z)
        trunk += xyz(0, -0.004 * bust, 0.04 * bust)

    leg_growth = np.interp(y, (0.1, 0.36, 0.5, 0.78), (0, *leg[::-1]))
    apart = LEG_X * np.interp(y, (0.45, 0.85), (0, wide[1])) * np.tanh(x / 0.03)
    legs = xyz((x - LEG_X * np.tanh(x / 0.03)) * leg_growth + apart, 0, z * leg_growth)
    arm_growth = np.interp(abs(x) - SHOULDER[0], (0.1, 0.35, 0.52), (*arm, 0))
    arms = (mesh.positions - SHOULDER) * (0, 1, 1) * arm_growth[:, None]

    on_legs = mesh.weights[:, [*UPPER_LEG, *LOWER_LEG]].sum(axis=1, keepdims=True)
    on_arms = mesh.weights[:, [*UPPER_ARM, *LOWER_ARM]].sum(axis=1, keepdims=True)
    on_trunk = (1 - on_legs - on_arms) * ((y > 0.3) & (abs(x) < 0.4))[:, None]
    return np.asarray(trunk * on_trunk + legs * on_legs + arms * on_arms)


def shaped_body(mesh: Mesh) -> Mesh:
    """With the morphs for frame and build. `mesh` is in body space."""
    return replace(mesh, morphs={shape: _body_warp(mesh, shape) for shape in _GROWTH})


def over_hood(hair: Mesh) -> Mesh:
    """`hair` is in body space, as is the mesh of `under_hair`."""
    x, y, z = hair.positions.T
    lifted = ramp(1.62, 1.44, y) * ramp(0.0, -0.09, z)
    return replace(hair, morphs=hair.morphs | {OVER_HOOD: xyz(0.35 * x * lifted, 0, -0.042 * lifted)})


def under_hair(hoodie: Mesh) -> Mesh:
    x, y, z = hoodie.positions.T
    hood = ramp(1.33, 1.39, y) * ramp(0.16, 0.1, abs(x))
    pressed = xyz(0, -0.7 * np.maximum(y - 1.43, 0) * ramp(0, -0.06, z), 0.85 * np.maximum(-0.105 - z, 0))
    return replace(hoodie, morphs=hoodie.morphs | {OVER_HOOD: pressed * hood[:, None]})


def _head_warps(points: Array) -> dict[str, Array]:
    x, y, z = points.T
    aside, front = abs(x), ramp(10, 60, z)
    on_head = ramp(-138, -95, y + 0.45 * z)
    neck = xyz(x, 0, z + 17) * ((1 - on_head) * ramp(95, 60, np.hypot(x, z + 17)))[:, None]
    jaw = (
        xyz(x * bump(0, y, (0, -98), (1, 40)) * ramp(-50, 0, z), -20 * bump(aside, y, (48, -98), (30, 26)), 0)
        * on_head[:, None]
    )
    chin = xyz(0, -1, 0.6) * (bump(x, y, (0, -113), (42, 22)) * front)[:, None]
    cheeks = xyz(np.tanh(x / 30), -0.1, 0.45) * (bump(aside, y, (62, -57), (27, 32)) * ramp(-30, 20, z))[:, None]
    jowl = xyz(0, -1, 0.4) * (bump(x, y, (0, -117), (45, 16)) * bump(z, 0, (42, 0), (28, 1)))[:, None]
    brow = xyz(0, 0, 1) * (bump(aside, y, (22, 27), (36, 13)) * front)[:, None]
    nose = (bump(x, y, (0, -35), (23, 16)) * ramp(82, 95, z))[:, None]
    bridge = xyz(0, 0, 1) * (bump(x, y, (0, -16), (11, 20)) * front)[:, None]
    larger_nose = nose * (points - (0, -32, 86))
    tilt = xyz(0, (aside - EYE_X) * bump(aside, y, (EYE_X, 0), (34, 24)) * front, 0)
    return {
        "shapeMasculine": 0.11 * jaw + 4 * chin + 2.8 * brow + 0.09 * larger_nose + 2.5 * bridge + 0.13 * neck - cheeks,
        "shapeFeminine": -0.06 * jaw - 1.5 * chin - brow - 0.12 * larger_nose - bridge - 0.11 * neck + 0.06 * tilt,
        "shapeSlim": -2 * cheeks - 0.05 * neck,
        "shapeHeavy": 5 * cheeks + 7 * jowl + 0.06 * jaw + 0.12 * neck,
        "shapeJawPointed": -0.13 * jaw + 3 * chin,
        "shapeJawSquare": 0.15 * jaw,
        "shapeCheeksLean": -4.5 * cheeks,
        "shapeCheeksRound": 6.5 * cheeks,
        "shapeNoseLong": nose * xyz(-0.14 * x, -2.5, 1.5) + 3.5 * bridge,
        "shapeNoseBroad": nose * xyz(0.55 * x, 0.5, -2) - 1.8 * bridge,
        "shapeEyesDownturned": -0.17 * tilt,
        "shapeEyesUpturned": 0.2 * tilt,
    }


def shaped_head(mesh: Mesh) -> Mesh:
    """With the warps added to its own shape morphs. `mesh` is in head space.

    Warps are sampled with the eyes shut, so that both lids move alike and still meet.
    """
    shut = mesh.positions + mesh.morphs.get("eyeBlinkLeft", 0) + mesh.morphs.get("eyeBlinkRight", 0)
    warps = _head_warps(shut)
    shapes = {name: mesh.morphs.get(name, 0) + warps[name] for name in SHAPES if name in warps}
    return replace(mesh, morphs=mesh.morphs | shapes)

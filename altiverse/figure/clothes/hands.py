"""Hands, with as much bare arm as an outfit shows."""

from dataclasses import replace

import numpy as np

from altiverse.figure.bones import DIGITS, ELBOW_REACH, FINGER_JOINTS, WRIST, WRIST_REACH, bend_joints, carried
from altiverse.figure.cage import Cage, Paint
from altiverse.figure.look import Tint
from altiverse.figure.mesh import Array, Mesh, blend, ramp, unit, xyz

_SKIN = Paint(Tint.SKIN)
_ELBOW = ELBOW_REACH - WRIST_REACH
# From the wrist: reach, half width, thickness above and below, roundness, and how far forward it is centred.
_ARM = (
    (-0.42, 0.038, 0.036, 0.036, 0.62, 0),
    (-0.35, 0.043, 0.047, 0.047, 0.62, 0.002),
    (_ELBOW - 0.025, 0.035, 0.038, 0.038, 0.62, 0.005),
    (_ELBOW + 0.02, 0.036, 0.038, 0.038, 0.62, 0.005),
    (-0.17, 0.038, 0.04, 0.04, 0.62, 0.002),
)
_HAND = (
    (-0.045, 0.026, 0.023, 0.023, 0.6, 0),
    (0.0, 0.025, 0.019, 0.02, 0.55, 0),
    (0.023, 0.038, 0.019, 0.025, 0.4, 0),
    (0.063, 0.044, 0.016, 0.019, 0.3, 0),
    (0.094, 0.043, 0.0135, 0.014, 0.15, 0),
)


def _digit(cage: Cage, root: list[int], name: str, joints: list[tuple[float, float, Array]]) -> None:
    """Grow a digit from four vertices, through joints given as a share of its length, a radius and weights."""
    knuckle, along, length = DIGITS[name]
    side = unit(np.cross(along, (0, 1, 0)))
    corners = np.array([(1, 1), (1, -1), (-1, -1), (-1, 1)]) @ [np.cross(side, along), side]
    for share, radius, weights in joints:
        ring = cage.ring(WRIST + knuckle + along * length * share + corners * radius, weights)
        cage.bridge(ring, root, _SKIN)
        root = ring
    cage.face(root[::-1], _SKIN)


def hands(bare_arms: bool) -> Mesh:
    cage, rings = Cage(), []
    across = np.linspace(1, -1, 5)
    fingers = [name for name in DIGITS if name != "Thumb"]
    knuckles = np.array([carried(**{name + "Proximal": 1}) for name in fingers])
    webs = (knuckles[[0, 0, 1, 2, 3]] + knuckles[[0, 1, 2, 3, 3]]) / 2
    sections = _ARM * bare_arms + _HAND
    for index, (reach, width, above, below, roundness, forward) in enumerate(sections, -len(sections)):
        x, bulge, z = reach + 0 * across, 1 - roundness * across**2, width * across + forward
        weights = blend(carried(LowerArm=1), carried(Hand=1), ramp(-0.03, 0.02, reach))
        if index == -1:
            x += (-0.003, 0.004, 0.004, -0.001, -0.01)
            weights = blend(weights, np.concatenate([webs, webs[::-1]]), 0.4)
        points = np.concatenate([xyz(x, above * bulge, z), xyz(x, -below * bulge, z)[::-1]])
        rings.append(cage.ring(WRIST + points, weights))
        if len(rings) > 1:
            cage.bridge(rings[-1], rings[-2], _SKIN, gaps=(9,) if index == -2 else ())

    heel, palm, edge = rings[-3:]
    for index, name in enumerate(fingers):
        first, second, third = (carried(**{name + joint: 1}) for joint in FINGER_JOINTS)
        radius = 0.01 if name == "Little" else 0.011
        joints = [
            (0.3, radius * 1.04, 0.9 * first + 0.1 * second),
            (0.5, radius, 0.3 * first + 0.7 * second),
            (0.76, radius * 0.97, 0.35 * second + 0.65 * third),
            (1.04, radius * 0.9, third),
        ]
        _digit(cage, [edge[index], edge[index + 1], edge[8 - index], edge[9 - index]], name, joints)
    for vertex, share in ((heel[0], 0.35), (heel[9], 0.55), (palm[9], 0.25), (heel[8], 0.3)):
        cage.vertices[vertex][3:] = carried(Hand=1 - share, ThumbMetacarpal=share)
    thumb = [
        (0.0, 0.015, carried(ThumbMetacarpal=0.55, ThumbProximal=0.45)),
        (0.5, 0.013, carried(ThumbProximal=1, ThumbDistal=1)),
        (1.04, 0.012, carried(ThumbDistal=1)),
    ]
    _digit(cage, [heel[0], palm[0], palm[9], heel[9]], "Thumb", thumb)

    mesh = cage.mesh()
    rosy = blend(np.ones(3), (1, 0.91, 0.9), ramp(0.04, 0.18, abs(mesh.positions[:, 0]) - WRIST[0]))
    return replace(mesh, weights=bend_joints(mesh.positions, mesh.weights), colours=mesh.colours * rosy)

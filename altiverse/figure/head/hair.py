"""Hairstyles in head space: a cap over the scalp, and locks combed between guide curves.

A place in the hair is (azimuth, polar, lift): degrees round from the face toward the left, degrees down from the top of
the head, and millimetres above the scalp. Hanging hair leaves the skull at 90 degrees and falls from there.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import CubicSpline
from scipy.spatial import KDTree

from altiverse.figure.bones import carried
from altiverse.figure.head import skull
from altiverse.figure.look import Tint
from altiverse.figure.mesh import Array, Mesh, ball, blend, join, ramp, sphere_triangles, tube, unit, xyz

Guide = Sequence[tuple[float, float, float]]  # places from root to tip
_CENTRE = np.array([0.0, 20.0, -8.0])
_FALL = 1.7  # millimetres a degree, where hair hangs
# Azimuth, and how far down the hair grows there.
_HAIRLINE = np.array(
    [
        (0, 55),
        (14, 55),
        (28, 57),
        (42, 60),
        (53, 69),
        (62, 84),
        (70, 99),
        (74, 113),
        (82, 113),
        (86, 98),
        (97, 95),
        (108, 102),
        (118, 120),
        (130, 128),
        (143, 133),
        (156, 135),
        (168, 136),
        (180, 136),
    ]
)


def _place(azimuth: ArrayLike, polar: ArrayLike, lift: ArrayLike, hanging: bool = False) -> Array:
    turn, down = np.radians(azimuth), np.radians(np.minimum(polar, 90 if hanging else 180))
    directions = xyz(np.sin(down) * np.sin(turn), np.cos(down), np.sin(down) * np.cos(turn))
    points = skull.cast(_CENTRE, directions, skull.bare_distance) + directions * np.asarray(lift)[..., None]
    if hanging:
        points[..., 1] -= np.maximum(np.subtract(polar, 90), 0) * _FALL
        points[..., 2] -= ramp(-90, -180, points[..., 1]) * 42 * np.sin(turn) ** 2  # behind the shoulders
    return np.asarray(points)


def _outward(points: Array, hanging: bool = False) -> Array:
    away = points - _CENTRE
    return unit(np.maximum(away, (-np.inf, 0, -np.inf)) if hanging else away)


def _cap(lift: float, shade: float, length: float = 0.0) -> Mesh:
    """Covers the scalp. With a `length` in degrees it hangs that far at the sides and back."""
    azimuth, edge = np.concatenate([_HAIRLINE, _HAIRLINE[-2:0:-1] * (-1, 1)])[::-1].T
    if length:
        edge = np.where(abs(azimuth) >= 80, length, edge)
    share = np.c_[[1, 0.965, 0.88, 0.75, 0.6, 0.45, 0.3, 0.15, 0.002]]
    lifts = np.c_[[-0.8, 0.5 * min(lift, 6), 0.85 * lift, *[lift] * 6]] + 0 * edge
    if length:
        lifts = np.where(
            abs(azimuth) >= 80, lift + 9 * ramp(60, 100, edge * share) * ramp(175, 140, edge * share), lifts
        )
    points = _place(azimuth, edge * share, lifts, bool(length))
    return Mesh.sheet(points[:, ::-1], np.full(3, shade), Tint.HAIR)


def _lock(path: Array, up: Array, widths: Array, thickness: float, shade: float) -> Mesh:
    along = unit(np.gradient(path, axis=0))
    across = unit(np.cross(up, along))
    side, rise = np.array([(1, 0.42, -0.42, -1), (-0.35, 0.7, 0.7, -0.35)])
    heights = np.minimum(thickness, widths * 0.5) * ramp(-1, 2, np.arange(len(path)))
    rows = (
        path[:, None]
        + (across * widths[:, None])[:, None] * side[:, None]
        + (np.cross(along, across) * heights[:, None])[:, None] * rise[:, None]
    )
    sheen = (
        0.72
        + 0.28 * np.exp(-(((rows[..., 1] + 300 * (shade - 0.95) - 86) / 22) ** 2))
        - 0.1 * ramp(20, -80, rows[..., 1])
    )
    mesh = Mesh.sheet(rows, (sheen * shade * (0.72, 1, 1, 0.72))[..., None], Tint.HAIR, closed=False)
    return replace(mesh, normals=unit(mesh.normals + 0.45 * np.repeat(up, 4, axis=0)))


def _comb(
    guides: Sequence[Guide],
    count: int,
    hanging: bool = False,
    thickness: float = 5.5,
    ragged: float = 0.06,
    tips: float = 0.62,
) -> Mesh:
    """`count` locks spread between the guides, each wide enough to overlap its neighbours and tapering after `tips`."""
    chance = np.random.default_rng(count)
    controls = np.array(guides, float)
    between = np.linspace(0, len(controls) - 1, count)
    before = np.minimum(between.astype(int), len(controls) - 2)
    azimuth, polar, lift = np.moveaxis(
        blend(controls[before], controls[before + 1], (between - before)[:, None]), -1, 0
    )
    # Curves are drawn on a map centred on the top of the head, so they can pass over it.
    mapped = xyz(polar * np.sin(np.radians(azimuth)), polar * np.cos(np.radians(azimuth)), lift)
    steps = np.interp(np.linspace(0, 1, 17 if hanging else 12), (0, 0.5, 0.82, 1), (0, 0.4, 0.86, 1))
    curves = CubicSpline(np.linspace(0, 1, controls.shape[1]), mapped, axis=1, bc_type="natural")
    x, z, lift = np.stack([curves(steps * (1 - ragged * chance.random()))[lock].T for lock in range(count)], axis=1)
    lift = lift + chance.uniform(-1.5, 2, (count, 1)) * np.sin(np.pi * steps)
    paths = _place(np.degrees(np.arctan2(x, z)), np.hypot(x, z), lift, hanging)
    along, apart = unit(np.gradient(paths, axis=1)), np.gradient(paths, axis=0)
    widths = np.clip(0.8 * np.linalg.norm(np.cross(apart, along), axis=2), 10, 30)
    widths *= np.clip(1 - np.clip((steps - tips) / (1 - tips), 0, 1) ** 2, 0.04, 1) ** (0.4 if hanging else 0.9)
    shades = chance.uniform(0.9, 1, count)
    return join(
        _lock(path, _outward(path, hanging), width, thickness, shade)
        for path, width, shade in zip(paths, widths, shades, strict=True)
    )


def _short() -> Mesh:
    swept = [
        [(30, 52, 1), (15, 54, 10), (0, 62, 10), (-13, 72, 4)],
        [(33, 43, 2), (2, 41, 18), (-28, 55, 15), (-48, 76, 5)],
        [(42, 29, 2), (-15, 26, 17), (-55, 58, 11), (-74, 106, 2)],
        [(80, 16, 2), (-70, 16, 15), (-92, 55, 10), (-98, 97, 3)],
        [(160, 24, 3), (-140, 38, 13), (-133, 82, 7), (-136, 130, 3)],
        [(175, 26, 3), (-178, 55, 12), (-178, 97, 5), (-178, 140, 3)],
    ]
    parted = [
        [(33, 53, 1), (46, 57, 9), (61, 76, 8), (74, 106, 3)],
        [(45, 28, 2), (68, 42, 13), (88, 66, 9), (96, 97, 3)],
        [(110, 18, 2), (125, 45, 13), (130, 85, 7), (132, 128, 3)],
        [(170, 26, 3), (168, 55, 12), (168, 97, 5), (168, 140, 3)],
    ]
    return join([_cap(4, 0.55), _comb(swept, 16), _comb(parted, 9)])


def _quiff() -> Mesh:
    swept = [
        [(53, 66, -2), (58, 58, 9), (92, 56, 9), (130, 72, 5)],
        [(30, 58, 0), (28, 43, 19), (52, 25, 16), (140, 48, 7)],
        [(0, 56, 0), (-8, 40, 26), (-30, 15, 21), (-175, 42, 8)],
        [(-28, 58, 0), (-36, 44, 23), (-62, 31, 18), (-140, 52, 7)],
        [(-53, 66, -2), (-60, 59, 11), (-92, 57, 10), (-130, 74, 5)],
    ]
    crown = [[(turn * 0.8, 35, 4), (turn, 58, 10), (turn * 1.04, 82, 7), (turn * 1.06, 108, 3)] for turn in (105, 170)]
    filling = Mesh.sheet(ball((-2, 90, 0), (62, 44, 84), 8, 12), np.full(3, 0.55), Tint.HAIR)
    return join(
        [_cap(4.5, 0.7), filling, _comb(swept, 13, thickness=7, ragged=0.15), _comb(crown, 5, thickness=3.5).paired()]
    )


def _buzz() -> Mesh:
    cap = _cap(3.5, 0.8)
    cap.tints[: 2 * len(_HAIRLINE) - 2] = Tint.SKIN  # fades into the skin
    return cap


def _loose(length: float, curl: float, drift: float) -> Mesh:
    """Parted at the side and hanging to `length`. The tips end at lift `curl`, and `drift` degrees further back."""

    def fall(azimuth: float, sooner: float = 0) -> Guide:
        back = np.sign(azimuth) * drift * (180 - abs(azimuth)) / 115
        lift = 23 - 9 * ramp(110, 180, abs(azimuth))
        return [
            (azimuth, 92, lift - 1),
            (azimuth + back * 0.3, (length + 105) / 2, lift),
            (azimuth + back, length - sooner, curl),
        ]

    swept = [
        [(29, 53, -1), (0, 57, 11), (-36, 70, 11), (-56, 90, 13), (-65, 125, 17), (-64 - drift, length - 6, curl - 6)],
        [(26, 43, 2), (-8, 41, 17), (-50, 58, 18), *fall(-74)],
        [(38, 24, 2), (-35, 22, 14), (-84, 54, 19), *fall(-98)],
        [(120, 14, 2), (-125, 24, 14), (-135, 58, 13), *fall(-138)],
        [(175, 26, 3), (-178, 44, 12), (-178, 66, 12), *fall(-178)],
    ]
    parted = [
        [(21, 52, -2), (39, 56, 9), (53, 70, 10), (62, 94, 13), (66, 125, 17), (66 + drift, length - 6, curl - 6)],
        [(32, 34, 2), (58, 42, 16), (78, 64, 19), *fall(86)],
        [(100, 14, 2), (118, 34, 14), (125, 62, 13), *fall(128)],
        [(170, 26, 3), (168, 44, 12), (168, 66, 12), *fall(168)],
    ]
    comb = partial(_comb, hanging=True, ragged=0.015, tips=0.88)
    hair = join([_cap(4, 0.5, min(length - 14, 150)), comb(swept, 14), comb(parted, 10)])
    resting = ramp(-70, -220, hair.positions[:, 1]) * 0.85
    return replace(hair, weights=blend(hair.weights, carried(upperChest=1), resting))


def _gathered(polar: float) -> Mesh:
    """Drawn back from the hairline to one place."""
    half = [
        [(4, 55, -3), (9, 40, 13), (45, 8, 12), (172, polar - 8, 5)],
        [(33, 58, -2), (44, 49, 13), (100, 36, 12), (168, polar - 4, 5)],
        [(68, 90, -2), (80, 78, 9), (122, 66, 10), (166, polar, 5)],
        [(116, 112, -2), (122, 104, 6), (145, 90, 8), (170, polar + 5, 5)],
        [(172, 132, -2), (173, 120, 5), (175, 98, 7), (178, polar + 8, 5)],
    ]
    return join([_cap(4, 0.62), _comb(half, 10, thickness=4, ragged=0, tips=0.9).paired()])


def _tie(centre: Array, axis: Array, radius: float) -> Mesh:
    angle = np.linspace(0, 2 * np.pi, 13)[:, None]
    side = np.array([1.0, 0, 0])
    path = centre + radius * (np.cos(angle) * side + np.sin(angle) * np.cross(axis, side))
    return Mesh.sheet(tube(path, axis, 4.5, 5.5, 5), tints=Tint.ACCENT)


def _bundle(path: Array, radii: Array, twist: float) -> Mesh:
    """Locks wound round a path in the middle plane."""
    along = unit(np.gradient(path, axis=0))
    side = np.array([1.0, 0, 0])
    locks = []
    for lock in range(8):
        angle = (lock * np.pi / 4 + np.linspace(0, twist, len(path)))[:, None]
        outward = np.cos(angle) * side + np.sin(angle) * np.cross(along, side)
        locks.append(_lock(path + outward * radii[:, None], outward, radii * 0.52 + 0.5, 5, 0.92 + 0.08 * (lock % 2)))
    return join(locks)


def _bun() -> Mesh:
    root = _place(180, 38, 6)
    axis = unit(root - _CENTRE)
    arc = np.linspace(0.55, np.pi - 0.02, 10)
    bun = _bundle(root + axis * (30 - 28 * np.cos(arc))[:, None], 41 * np.sin(arc), 0.8)
    return join([_gathered(40), bun, _tie(root + axis * 7, axis, 31)])


def _ponytail() -> Mesh:
    root = _place(180, 54, 4)
    spine = CubicSpline((0, 0.2, 0.45, 0.75, 1), root + xyz(0, (0, 20, -28, -125, -205), (0, -32, -66, -58, -62)))
    steps = np.linspace(0, 1, 11)
    tail = _bundle(spine(steps), np.interp(steps, (0, 0.1, 0.4, 0.7, 1), (13, 13, 31, 25, 1)), 0.9)
    fringe = [
        [(32, 54, 2), (16, 55, 11), (-2, 63, 11), (-18, 73, 5)],
        [(30, 45, 8), (0, 43, 19), (-28, 57, 16), (-46, 78, 6)],
        [(20, 34, 10), (-22, 38, 19), (-54, 66, 15), (-66, 118, 7)],
    ]
    strand = [
        [(30, 50, 4), (44, 58, 13), (58, 82, 11), (66, 120, 7)],
        [(34, 42, 8), (52, 52, 16), (66, 76, 12), (73, 104, 6)],
    ]
    return join([_gathered(56), _comb(fringe, 6), _comb(strand, 2), tail, _tie(spine(0.07), unit(spine(0.07, 1)), 17)])


def _sunflower(count: int) -> Array:
    """Directions spread evenly over the sphere."""
    index = np.arange(count) + 0.5
    y, turn = 1 - 2 * index / count, index * np.pi * (3 - 5**0.5)
    return xyz(np.sqrt(1 - y * y) * np.sin(turn), y, np.sqrt(1 - y * y) * np.cos(turn))


def _curly() -> Mesh:
    """One round mass, which swells into curls."""
    directions = _sunflower(2500)
    triangles = sphere_triangles(directions)
    azimuth, polar = np.degrees([np.arctan2(directions[:, 0], directions[:, 2]), np.arccos(directions[:, 1])])
    edge_turn = np.linspace(-180, 180, 240)
    hairline = _place(edge_turn, np.interp(abs(edge_turn), *_HAIRLINE.T), 0)
    depth = KDTree(hairline).query(_place(azimuth, polar, 0))[0]
    depth *= np.sign(np.interp(abs(azimuth), *_HAIRLINE.T) - polar)
    full = np.sqrt(1 - (1 - np.clip(depth / 55, 0, 1)) ** 2)
    centres = unit(_sunflower(190) + np.random.default_rng(1).normal(0, 0.03, (190, 3)))
    swell = np.clip(1 - (KDTree(centres).query(directions)[0] / 0.19) ** 2, 0, 1)
    points = _place(azimuth, polar, full * (34 + 12 * swell) - 2)
    mass = Mesh.of(points, triangles, np.repeat(0.5 + 0.5 * swell, 3), Tint.HAIR)
    return join([_cap(4, 0.7), mass.only((depth[triangles] > 0).any(axis=1))])


HAIRSTYLES: dict[str, Callable[[], Mesh]] = {
    "short": _short,
    "quiff": _quiff,
    "buzz": _buzz,
    "bob": partial(_loose, 160, -4, 0),
    "long": partial(_loose, 232, 22, 40),
    "bun": _bun,
    "ponytail": _ponytail,
    "curly": _curly,
}

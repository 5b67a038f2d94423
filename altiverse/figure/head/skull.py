"""The head's form, as an implicit surface.

Everything on the head is modelled in head space: about millimetres along the body's axes, from the point midway between
the ears at the height of the eyes.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import PchipInterpolator, RectBivariateSpline

from altiverse.figure.mesh import Array, bump, ramp, unit, xyz

ORIGIN = np.array([0.0, 1.585, -0.003])  # of head space, in body space
UNIT = 0.00108  # its unit, in metres
CORE = np.array([0.0, -25.0, -5.0])  # all of the surface can be seen from here
EYE_X = 38.0
MOUTH_Y = -68.0

# The face is a column whose level sections are superellipses: height, half width, front, squareness.
_SECTIONS = np.array(
    [
        (-150, 36, 62, 1.9),
        (-118, 52, 81, 1.9),
        (-102, 61, 86.5, 1.9),
        (-86, 68.5, 88, 1.9),
        (-70, 74, 93, 1.95),
        (-50, 80, 93, 2.1),
        (-26, 83, 89, 2.35),
        (2, 83, 87.5, 2.5),
        (28, 83, 90.5, 2.5),
        (55, 79, 87, 2.45),
        (90, 62, 66, 2.2),
    ]
)
_section = PchipInterpolator(_SECTIONS[:, 0], _SECTIONS[:, 1:])


def _union(a: Array, b: Array, fillet: float) -> Array:
    overlap = np.maximum(fillet - abs(a - b), 0) / fillet
    return np.asarray(np.minimum(a, b) - overlap**3 * fillet / 6)


def _cut(a: Array, b: Array, fillet: float) -> Array:
    return -_union(-a, -b, fillet)


def _ellipsoid(points: Array, centre: ArrayLike, radii: ArrayLike) -> Array:
    scaled = np.divide(np.subtract(points, centre), radii)
    reach = np.linalg.norm(scaled, axis=-1) + 1e-9
    return np.asarray(reach * (reach - 1) / (np.linalg.norm(np.divide(scaled, radii), axis=-1) + 1e-12))


def _cone(points: Array, start: ArrayLike, end: ArrayLike, radii: tuple[float, float]) -> Array:
    axis = np.subtract(end, start)
    along = np.clip((points - start) @ axis / (axis @ axis), 0, 1)
    return np.asarray(
        np.linalg.norm(points - start - along[..., None] * axis, axis=-1) - np.interp(along, (0, 1), radii)
    )


def _relief(x: Array, y: Array) -> Array:
    socket = -7.5 * bump(x, y, (25, 3), (19, 17)) - 2.5 * bump(x, y, (50, 2), (20, 17))
    eyeball = 4.5 * bump(x, y, (EYE_X, 0), (17, 16))
    cheek, chin = 4 * bump(x, y, (44, -35), (25, 21)), 2.5 * bump(x, y, (0, -101), (22, 13))
    return np.asarray(socket + eyeball + cheek + chin)


def bare_distance(points: Array) -> Array:
    """Roughly the signed distance to the head and neck, without the nose."""
    x, y, z = abs(points[..., 0]), points[..., 1], points[..., 2]
    z = z - (_relief(x, y) + _relief(-x, y) * 0.5) * ramp(20, 60, z)
    width, front, squareness = np.moveaxis(_section(np.clip(y, -150, 90)), -1, 0)
    column = ((x / width) ** squareness + (abs(z + 5) / (front + 5)) ** squareness) ** (1 / squareness)
    under_jaw = (-115.5 + 0.18 * (80 - z) + 0.0054 * x * x - y) * 0.85
    face = _cut(_cut((column - 1) * 80, under_jaw, 27), np.maximum(-26 - z + 0.35 * (-45 - y), y - 75), 48)
    cranium = _ellipsoid(xyz(x, y, z), (0, 27, -8), (85, 95, 99))
    neck = _cone(points, (0, -40, -17), (0, -300, -17), (44, 39))
    return _union(_union(cranium, face, 18), neck, 24)


def distance(points: Array) -> Array:
    half = xyz(abs(points[..., 0]), points[..., 1], points[..., 2])
    ridge = _cone(half, (0, 0, 75), (0, -33, 97), (6.5, 7.5))
    tip = _ellipsoid(half, (0, -35.5, 100), (9.5, 8.5, 10.5))
    wing = _ellipsoid(half, (9.5, -39.5, 92.5), (7, 6, 8))
    body = _union(bare_distance(points), _union(ridge, tip, 9), 20)
    return _union(body, wing, 9)


def cast(origins: Array, directions: Array, field: Callable[[Array], Array] = distance) -> Array:
    """Where rays from inside leave the head."""
    reach, step = np.full(directions.shape[:-1], 100.0), 50.0
    for _ in range(15):
        reach -= step * np.sign(field(origins + directions * reach[..., None]))
        step /= 2
    return np.asarray(origins + directions * reach[..., None])


def project(points: Array) -> Array:
    """The points of the surface in line with these, seen from the core."""
    return cast(CORE, unit(points - CORE))


def normals(points: Array) -> Array:
    return unit(xyz(*(distance(points + step) - distance(points - step) for step in np.eye(3) * 2.0)))


@cache
def _depth_map() -> RectBivariateSpline:
    x, y = np.arange(-70.0, 71, 2.5), np.arange(-105.0, 66, 2.5)
    origins = xyz(x[:, None], y, 0)
    return RectBivariateSpline(x, y, cast(origins, 0 * origins + (0, 0, 1))[..., 2])


def on_face(x: ArrayLike, y: ArrayLike, lift: ArrayLike = 0.0) -> Array:
    """The points of the face with these x and y, brought forward by `lift`."""
    return xyz(x, y, _depth_map().ev(x, y) + lift)


def openness(points: Array, outward: Array) -> Array:
    """1 where the surface is open to the sky, and less in its hollows."""
    shut = sum(np.clip(1 - distance(points + outward * reach) / reach, 0, 1) for reach in (4.0, 9.0, 18.0, 32.0))
    return np.asarray(1 - shut / 4)

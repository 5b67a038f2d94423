"""The left eye in head space: lids, eyeball, lashes and brow. Each shape is a function of one muscle, "" at rest.

The eyeball lies just under the face's own surface and the lids slide over that surface, so they clear it in any mix.
"""

from dataclasses import replace

import numpy as np

from altiverse.figure.head.skull import EYE_X, on_face
from altiverse.figure.look import Tint
from altiverse.figure.mesh import Array, Mesh, blend, circle, join, ramp, xyz

POINTS = 28  # round the lids, from the outer corner over the top
MARGIN = 1  # the ring of `lids` whose two halves meet in a blink
_OUT, _SINE = circle(POINTS)
_UPPER, _LOWER = np.maximum(_SINE, 0), np.maximum(-_SINE, 0)
_IRIS = (EYE_X - 1.0, 1.2)

_GAZES = {
    "eyeLookOutLeft": (9.5, 0),
    "eyeLookInLeft": (-8.5, 0),
    "eyeLookUpLeft": (0, 6.5),
    "eyeLookDownLeft": (0, -6.5),
}
LID_MUSCLES = ("eyeBlinkLeft", "eyeWideLeft", "eyeSquintLeft", "cheekSquintLeft", "eyeLookUpLeft", "eyeLookDownLeft")
_BROW_MUSCLES = ("browDownLeft", "browInnerUp", "browOuterUpLeft", "noseSneerLeft", "eyeWideLeft")
_FRAMES = ("shapeMasculine", "shapeFeminine")


def _margin(muscle: str) -> Array:
    """The height of the lids' edge."""
    corners = -2.2 + 1.9 * _OUT
    rest = corners + 13.8 * _UPPER**1.05 * (1 - 0.14 * _OUT) - 8.0 * _LOWER**1.15 * (1 + 0.2 * _OUT)
    moves = {
        "eyeBlinkLeft": corners - 3.6 * abs(_SINE) ** 1.5 - rest,
        "eyeWideLeft": 5.6 * _UPPER - 1.6 * _LOWER,
        "eyeSquintLeft": 3.6 * _LOWER**1.3 * (1 - 0.3 * _OUT) - 3.6 * _UPPER**1.2 * (1 - 0.6 * _OUT),
        "cheekSquintLeft": 7.0 * _LOWER**1.7 - 0.8 * _UPPER + 0.6,
        # The lower lid follows the gaze too, so that a shut eye stays shut.
        "eyeLookUpLeft": 2.4 * _SINE**2,
        "eyeLookDownLeft": -2.6 * _SINE**2 - 3.0 * _UPPER**1.3,
    }
    return np.asarray(rest + moves.get(muscle, 0))


def lids(muscle: str = "") -> Array:
    """(5, POINTS, 3) rings: against the eyeball, the margin, its rim, the crease, and where the face takes over."""
    rest, move = _margin(""), _margin(muscle) - _margin("")
    closing = move * _SINE < 0
    follow = np.where(closing, np.c_[[1, 1, 0.95, 0.2, 0.05]], np.c_[[1, 1, 1, 0.65, 0.45]])
    if muscle == "cheekSquintLeft":
        follow = np.c_[[1, 1, 1, 0.9, 0.75]]
    away = np.c_[[0, 0, 1.4, 3.4, 5.2]]
    x = EYE_X + (20.5 + away * 0.85) * _OUT
    y = rest + away * (1.55 * _UPPER - _LOWER)
    lift = np.c_[[-5.5, -0.4, 0.4, 0, 0]] - np.c_[[0, 0, 0, 0.7, 0]] * _UPPER * (muscle != "eyeBlinkLeft")
    if muscle == "eyeLookUpLeft":
        return on_face(x, y, lift) + xyz(0, move * follow, 0)
    return on_face(x, y + move * follow, lift)


def lid_colours() -> Array:
    upper = [(0.3, 0.2, 0.2), (0.45, 0.32, 0.3), (0.93, 0.85, 0.84), (0.86, 0.76, 0.75), (0.97, 0.93, 0.92)]
    lower = [(0.9, 0.62, 0.6), (0.72, 0.54, 0.5), (0.92, 0.83, 0.81), (0.97, 0.93, 0.92), (0.98, 0.96, 0.95)]
    return blend(np.array(lower)[:, None], np.array(upper)[:, None], ramp(-0.5, 0.2, _SINE))


def _disc(
    radii: list[float], centre: tuple[float, float], lift: float, points: int, muscle: str, follow: float
) -> Array:
    cosines, sines = circle(points)
    x, y = np.add(centre, np.multiply(_GAZES.get(muscle, (0, 0)), follow))
    return on_face(x + np.c_[radii] * cosines, y + np.c_[radii] * sines, lift)


def eyeball() -> Mesh:
    cosines, sines = circle(14)
    reach = np.c_[[1, 0.72, 0.38, 0.01]]
    x, y = 24.5 * reach * cosines, 20 * reach * sines + 2
    shade = np.maximum(ramp(1, 17, y) * 0.85, ramp(10, 24, abs(x)) * 0.7)
    white = Mesh.sheet(on_face(EYE_X + x, y, -3.1 - 2.5 * reach**4), blend((1, 0.99, 0.97), (0.66, 0.6, 0.63), shade))

    def iris(muscle: str) -> Array:
        return _disc([11.8, 10.4, 8.0, 5.9, 5.5, 0.01], _IRIS, -2.2, 18, muscle, 1)

    # The lid shades the top of the iris, and light pools at the bottom.
    glow = np.c_[[0.22, 0.72, 1.0, 0.7, 0.07, 0.05]] * (0.72 - 0.28 * circle(18)[1])
    return join([white, Mesh.sheet(iris(""), glow[..., None], Tint.EYES).morphing(iris, _GAZES)])


def glints() -> Mesh:
    """Both eyes' catchlights, which are on the same side in each and lag behind the gaze."""

    def glint(side: int) -> Mesh:
        def shape(muscle: str) -> Array:
            return _disc([2.2, 0.01], (_IRIS[0] - 3.8 * side, _IRIS[1] + 3.4), -1.8, 8, muscle, 0.75)

        return Mesh.sheet(shape("")).morphing(shape, _GAZES)

    return join([glint(1), glint(-1).mirrored()])


def lashes() -> Mesh:
    """A dark wedge along the upper lid, which ends in a wing."""
    half = POINTS // 2 + 1
    out, arch = _OUT[:half], _UPPER[:half]

    def shape(muscle: str) -> Array:
        edge = lids(muscle)[MARGIN, :half]
        weight = {"shapeMasculine": 0.55, "shapeFeminine": 1.45}.get(muscle, 1.0)
        width = weight * (0.25 + 1.75 * ramp(-1.1, 0.3, out))
        wing = ramp(0.6, 1, out) * weight**2
        flare = xyz(out * 0.7, arch * 0.75 + 0.25, 0.55 - 0.6 * ramp(0.6, 1, out)) * width[:, None]
        tips = edge + flare + xyz(1.3, 0.6, -0.3) * wing[:, None] + (0, 0, 0.9)
        if muscle == "eyeBlinkLeft":
            tips[:, 2] -= 0.3 * width * arch
        return np.array([tips + xyz(0, 0.1, -width), tips, edge + xyz(0, -0.25, 0.9), edge + xyz(0, -0.3, -1.5)])

    return Mesh.sheet(shape(""), (0.13, 0.085, 0.08), closed=False).morphing(shape, LID_MUSCLES + _FRAMES)


def brow() -> Mesh:
    along = np.array([1, 0.94, 0.86, 0.77, 0.68, 0.58, 0.46, 0.33, 0.2, 0.09, 0.03, 0])  # from the tail to the nose
    inner = 1 - along

    def shape(muscle: str) -> Array:
        arch = np.sin(np.pi * along**1.35)
        across, rise = {
            "browDownLeft": (-4.5 * inner, -2.5 - 10.5 * inner**1.1),
            "browInnerUp": (-1.5 * inner, 13.5 * inner**1.7 - 2 * along),
            "browOuterUpLeft": (0 * inner, 3.5 + 6 * np.sin(along * 2.2)),
            "noseSneerLeft": (-1.5 * inner, -3 - 1.0 * inner),
            "eyeWideLeft": (0 * inner, 1.5 + 0 * inner),
            "shapeMasculine": (-1.0 * inner, -2.2 - 1.2 * arch + along),
            "shapeFeminine": (1.0 * inner, 0.6 + 1.0 * arch),
        }.get(muscle, (0 * inner, 0 * inner))
        width = np.interp(along, (0, 0.03, 0.09, 0.2, 0.65, 0.94, 1), (0.8, 2.4, 3.2, 3.4, 2.9, 1.2, 0.2))
        width *= {"shapeMasculine": 1.35, "shapeFeminine": 0.85}.get(muscle, 1.0)
        x, y = 15 + 46 * along + across, 29 + 4.8 * arch - 2.6 * along + rise
        return on_face(x + 0 * np.c_[:4], y + np.c_[[1.1, 0.6, -0.6, -1.1]] * width, np.c_[[0.9, 2.5, 2.5, 0.9]])

    mesh = Mesh.sheet(shape(""), (0.66, 0.64, 0.64), Tint.HAIR, closed=False).morphing(shape, _BROW_MUSCLES + _FRAMES)
    return replace(mesh, normals=blend(mesh.normals, (0, 0, 1), 0.4))

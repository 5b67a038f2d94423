"""Lips, jaw, teeth and tongue in head space. Each shape is a function of one muscle, "" at rest.

The two lips share one line where they meet. Only jawOpen (which mouthClose undoes), mouthFunnel, mouthUpperUp,
mouthLowerDown and tongueOut move its halves apart, so the lips stay shut in any mix of the others.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from altiverse.figure.head.skull import MOUTH_Y, on_face
from altiverse.figure.mesh import Array, Mesh, ball, blend, bump, circle, join, ramp, xyz

POINTS = 36  # round the lips, from the left corner over the top
CONTACT = 4  # the ring of `lips` whose two halves touch
_JAW_MUSCLES = ("jawOpen", "jawForward", "jawLeft", "jawRight")
_HALF_WIDTH = 25.5
_ACROSS, _SINE = circle(POINTS)
_MIDDLE = abs(_SINE)
_UPPER, _LOWER = np.maximum(_SINE, 0), np.maximum(-_SINE, 0)
_OPPOSITE = -np.arange(POINTS)


def jaw_motion(points: Array, muscle: str) -> Array:
    """How points that are fixed to the jaw move."""
    below, ahead = -30 - points[..., 1], points[..., 2] + 5
    swing = np.clip(ahead / 100, 0, None)
    return {
        "jawOpen": xyz(0, -3 - 0.215 * ahead, 3.5 - 0.15 * below),
        "jawForward": xyz(0, 0, 7 + 0 * swing),
        "jawLeft": xyz(9 * swing, 0, 0),
        "jawRight": xyz(-9 * swing, 0, 0),
    }.get(muscle, 0 * points)


def jaw_share(points: Array) -> Array:
    """How much of the jaw's motion the skin takes."""
    x, y, z = abs(points[..., 0]), points[..., 1], points[..., 2]
    spread = 12 + 0.6 * x
    line = MOUTH_Y + 0.12 * x
    return np.asarray(ramp(line + spread, line - spread, y) * ramp(-30, 45, z) * ramp(-140, -85, y + 0.45 * z))


def _line() -> Array:
    dip = 0.7 * bump(_ACROSS, 0, (0, 0), (0.25, 1))
    return on_face(_HALF_WIDTH * _ACROSS, MOUTH_Y + 2.1 * _ACROSS**2 + 1.3 * _ACROSS**6 - dip)


def _pull(muscle: str) -> tuple[Array, Array]:
    """How the line between the lips moves, and how much fuller they become."""
    line = _line()
    side = -1 if muscle.endswith("Right") else 1
    near = ramp(-0.75, 0.75, side * _ACROSS)  # a left and a right add up to 1 everywhere
    corner = _ACROSS**2

    def slide(x: ArrayLike, y: ArrayLike, z: ArrayLike = 0.0, fuller: ArrayLike = 0.0) -> tuple[Array, Array]:
        round_teeth = (
            on_face(line[:, 0] + x, MOUTH_Y + 0 * corner)[:, 2] - on_face(line[:, 0], MOUTH_Y + 0 * corner)[:, 2]
        )
        return xyz(x, y, round_teeth + z), np.asarray(fuller + 0 * corner)

    def one_side(x: ArrayLike, y: ArrayLike, z: ArrayLike = 0.0, fuller: ArrayLike = 0.0) -> tuple[Array, Array]:
        move, fullness = slide(x, y, z, fuller)
        return move * near[:, None], fullness * near

    opened = jaw_motion(line, "jawOpen") * (0.42 - 0.45 * _UPPER**0.8 + 0.58 * _LOWER**0.8)[:, None]
    pulls: dict[str, Callable[[], tuple[Array, Array]]] = {
        "jawOpen": lambda: (opened + slide(-2 * _ACROSS, 0)[0], -0.1 * _LOWER),
        "mouthClose": lambda: ((opened[_OPPOSITE] - opened) * np.where(_SINE > 0, 0.3, 0.7)[:, None], 0 * corner),
        "jaw": lambda: (0.55 * jaw_motion(line, muscle), 0 * corner),
        "jawForward": lambda: (0.6 * jaw_motion(line, muscle), 0 * corner),
        "mouth": lambda: slide(9.0 * side, 1.5 * side * _ACROSS),
        "mouthSmile": lambda: one_side(9.5 * _ACROSS, 8.8 * corner + 0.3, -1.0, -0.22),
        "mouthFrown": lambda: one_side(3 * _ACROSS, 0.6 - 9.5 * corner),
        "mouthDimple": lambda: one_side(4.5 * _ACROSS, 2.2 * corner**2, -2.5 * corner, -0.15),
        "mouthStretch": lambda: one_side(8.5 * _ACROSS, -1 - 4.5 * corner, -0.5, -0.25),
        "mouthPress": lambda: one_side(2 * _ACROSS, -0.8 * corner, -0.6, -0.45),
        "mouthUpperUp": lambda: one_side(0, 7.5 * _UPPER**0.72 * (0.85 + 0.5 * corner), 0.8 * _UPPER, -0.12 * _UPPER),
        "mouthLowerDown": lambda: one_side(0, -8 * _LOWER**0.75, 0.8 * _LOWER),
        "noseSneer": lambda: one_side(-0.8 * _ACROSS, 3 * _MIDDLE, 0.8 * _MIDDLE),
        "mouthPucker": lambda: slide(-11 * _ACROSS, -1.4 * corner, 6, 0.25),
        "mouthFunnel": lambda: slide(-6.5 * _ACROSS, 5 * _SINE - 1.5 * corner, 4.5, 0.1),
        "mouthRollLower": lambda: slide(0, 1.2 * _MIDDLE, -1.5 * _MIDDLE, -0.75 * (_SINE < 0)),
        "mouthRollUpper": lambda: slide(0, -1.2 * _MIDDLE, -1.2 * _MIDDLE, -0.75 * (_SINE > 0)),
        "mouthShrugLower": lambda: slide(0, 3.6 * _MIDDLE**2, 1.8 * _MIDDLE, 0.3 * _LOWER),
        "mouthShrugUpper": lambda: slide(0, 2.4 * _MIDDLE, 1.5 * _MIDDLE, 0.25 * _UPPER),
        "cheekPuff": lambda: slide(-3.5 * _ACROSS, -corner, 3, -0.15),
        "tongueOut": lambda: slide(0, 0.8 * _UPPER - 5.5 * _LOWER),
        "shapeLipsThin": lambda: slide(0.8 * _ACROSS, 0, 0, -0.4),
        "shapeLipsFull": lambda: slide(0.8 * _ACROSS, 0, 0.6, 0.45),
        "shapeMasculine": lambda: slide(1.5 * _ACROSS, 0, 0, -0.16),
        "shapeFeminine": lambda: slide(-0.5 * _ACROSS, 0, 0, 0.1),
    }
    return pulls.get(muscle.removesuffix("Left").removesuffix("Right"), lambda: slide(0, 0))()


def lips(muscle: str = "") -> Array:
    """(10, POINTS, 3) rings, from the back of the mouth out over the lips to where the face takes over."""
    line = _line()
    move, fuller = _pull(muscle)
    bow = 1 - 0.2 * bump(_ACROSS, 0, (0, 0), (0.14, 1))
    height = 5.4 * _UPPER**1.5 * bow - 7.8 * _LOWER**1.3
    share = np.c_[[0, 0.2, 0.58, 0.95, 1.08, 1.0]]
    border = np.c_[[0, 0.25, 0.6, 1.0, 1.7, 5.5]]
    pout = np.c_[[0, 2.0, 3.0, 2.4, 1.7, 0]] * _UPPER**1.3 + np.c_[[0, 2.2, 3.5, 2.1, 1.1, 0]] * _LOWER**1.5
    tuck = np.c_[[1.6, 1.3, 1.0, 0.7, 0.4, 0]] * _ACROSS**8
    outside = on_face(line[:, 0] + border * _ACROSS, line[:, 1] + share * height + border * 0.7 * _SINE, pout - tuck)
    outside += move + xyz(0, share * height, pout) * fuller[:, None]

    contact = outside[0]
    hollow = line * (1.2, 1, 1) + xyz(0, 15 * _SINE, -11) + move * (0.8, 1, 0.3)
    throat = xyz(30 * _ACROSS, MOUTH_Y + 16 * _SINE, 50) + move * (0, 0.7 * (muscle == "jawOpen"), 0)
    inside = [xyz(0.1 * _ACROSS, MOUTH_Y + 0.1 * _SINE, 35), throat, hollow, contact + xyz(0, 0.9 * _SINE, -3.5)]
    return np.concatenate([inside, outside])


def lip_paint() -> tuple[Array, Array]:
    """The colours of the rings, and which of their vertices take the lips' tint."""
    inside = [(0.1, 0.04, 0.05), (0.2, 0.07, 0.08), (0.36, 0.14, 0.16), (0.62, 0.38, 0.4), (0.45, 0.3, 0.3)]
    upper = [*inside, (0.84, 0.8, 0.8), (0.92, 0.9, 0.9), (0.96, 0.96, 0.95), (1, 0.97, 0.96), (1, 0.99, 0.98)]
    lower = [*inside, (0.94, 0.9, 0.9), (1, 1, 1), (0.98, 0.98, 0.97), (0.95, 0.9, 0.88), (0.95, 0.92, 0.9)]
    colours = blend(np.array(lower)[:, None], np.array(upper)[:, None], ramp(-0.2, 0.2, _SINE))
    return colours, np.repeat(np.arange(len(upper)) < CONTACT + 4, POINTS)


def teeth_and_tongue() -> Mesh:
    across = np.linspace(1, -1, 15)

    def arch(heights: list[float], setback: float, brightness: float) -> Mesh:
        x = 30 * np.sin(across * 1.25)
        z = on_face(x, MOUTH_Y + 0 * x)[:, 2] - setback - 5 * across**2 - 8 * across**4
        rows = xyz(x, MOUTH_Y + np.c_[heights] + 3.2 * across**2, z - np.c_[[1.2, 0, 0, 1.2]])
        return Mesh.sheet(
            rows, blend((1, 0.99, 0.94), (0.6, 0.46, 0.43), ramp(0.35, 1.15, abs(across))) * brightness, closed=False
        )

    def on_jaw(mesh: Mesh) -> Mesh:
        return mesh.morphing(lambda muscle: mesh.positions + jaw_motion(mesh.positions, muscle), _JAW_MUSCLES)

    def drawn_back(mesh: Mesh, rise: float, *muscles: str) -> Mesh:
        return mesh.morphing(lambda _: mesh.positions + xyz(0, rise, 0), muscles)

    lower = on_jaw(arch([-2.5, -3.2, -8, -15], 9, 0.88))
    lower = drawn_back(lower, -5, "tongueOut", "mouthFunnel")
    upper = drawn_back(arch([13, 4, -2.8, -3.6], 5.2, 1), 4, "mouthFunnel")
    rows = ball((0, MOUTH_Y - 7, 62), (18, 7, 19))
    tongue = on_jaw(Mesh.sheet(rows, blend((0.35, 0.1, 0.13), (0.88, 0.42, 0.45), ramp(50, 78, rows[..., 2]))))
    reach = ramp(45, 83, tongue.positions[:, 2])
    flattened = (tongue.positions - (0, MOUTH_Y - 7, 0)) * (-0.25, -0.5, 0)
    out = tongue.positions + flattened + xyz(0, 6 - 9 * reach**4, 24 + 12 * reach)
    return join([upper, lower, drawn_back(tongue, -5, "mouthFunnel").morphing(lambda _: out, ["tongueOut"])])

"""The wardrobe. An outfit is all of the figure below the neck, bare skin included, so nothing hides under cloth."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from altiverse.figure.bones import carried
from altiverse.figure.cage import Paint
from altiverse.figure.garments import Band, Girth, Layer, legs, sewn_on, shoes, skirt, top
from altiverse.figure.hands import hands
from altiverse.figure.look import Tint
from altiverse.figure.mesh import Array, Mesh, circle, join, ramp, tube, xyz

SKIN, TOP, ACCENT, BOTTOM, SHOE = map(Paint, (Tint.SKIN, Tint.TOP, Tint.ACCENT, Tint.BOTTOM, Tint.SHOES))
LINEN = Paint(Tint.NONE, (0.96, 0.95, 0.92))
RIB = TOP.shaded(0.84)


def _strip(cloth: Mesh, edges: Sequence[tuple[float, float, float]], lift: float, paint: Paint, columns: int = 2) -> Mesh:
    """A patch with raised edges, given upward as (y, where it starts in x, where it ends)."""
    heights, starts, ends = np.array(edges).T
    y = np.union1d(heights, np.arange(heights[0], heights[-1], 0.03).round(3))
    across = np.r_[0, np.linspace(0.04, 0.96, columns), 1]
    start, end = np.interp(y, heights, starts)[:, None], np.interp(y, heights, ends)[:, None]
    points = xyz(start + (end - start) * across, y[:, None], 0)[..., :2]
    return sewn_on(cloth, points, np.r_[-0.001, np.full(columns, lift), -0.001], paint)


def _button(cloth: Mesh, x: float, y: float, radius: float, paint: Paint) -> Mesh:
    cosines, sines = circle(8)
    radii = np.c_[[radius, radius * 0.8, 1e-5]]
    return sewn_on(cloth, xyz(x + radii * cosines, y + radii * sines, 0)[..., :2], np.c_[[0, 0.006, 0.006]], paint, True)


def _round_neck(rows: Array, paint: Paint) -> Mesh:
    mesh = Mesh.sheet(rows, paint.colour, paint.tint)
    return replace(mesh, weights=np.tile(carried(upperChest=1), (len(mesh.positions), 1)))


def _collar(height: float, paint: Paint, width: float = 0.066) -> list[Girth]:
    return [
        Girth(1.432, width + 0.004, width - 0.001, width - 0.002, TOP, -0.02, 0.3),
        Girth(1.433 + height, width, width - 0.003, width - 0.004, paint, -0.02, 0.3),
        Girth(1.437 + height, width - 0.011, width - 0.013, width - 0.013, paint, -0.02, 0.3),
        Girth(1.41, 0.04, 0.04, 0.04, paint.shaded(0.6), -0.02, 0.3),
    ]


def _long_sleeve(radius: float, cuff: Paint) -> list[Band]:
    return [
        Band(0.14, radius + 0.005, TOP),
        Band(0.25, radius - 0.001, TOP),
        Band(0.305, radius - 0.001, TOP),
        Band(0.39, radius - 0.002, TOP),
        Band(0.475, radius - 0.008, TOP),
        Band(0.48, 0.033, TOP),
        Band(0.522, 0.033, cuff),
        Band(0.518, 0.018, cuff),
    ]


def _short_sleeve(reach: float, trim: Paint) -> list[Band]:
    return [Band(reach - 0.03, 0.055, TOP), Band(reach - 0.016, 0.054, TOP), Band(reach, 0.055, trim), Band(reach - 0.004, 0.03, trim)]


def _trousers(ankle: Sequence[Band], looser: float = 0.0) -> Mesh:
    thigh = [Band(0.775, 0.085, BOTTOM, -0.004), Band(0.65, 0.076 + looser, BOTTOM, 0.004)]
    knee = [Band(0.525, 0.063 + looser, BOTTOM, 0.006), Band(0.465, 0.06 + looser, BOTTOM, 0.002)]
    return legs([*thigh, *knee, Band(0.36, 0.062 + looser, BOTTOM, -0.008), *ankle], BOTTOM)


def _sneakers() -> Mesh:
    mesh = shoes(
        [
            Layer(-0.002, 0.006, 0.055, -0.078, 0.188, LINEN.shaded(0.7)),
            Layer(0.002, 0.01, 0.057, -0.08, 0.192, LINEN),
            Layer(0.026, 0.03, 0.056, -0.079, 0.19, LINEN),
            Layer(0.05, 0.06, 0.051, -0.076, 0.18, SHOE),
            Layer(0.076, 0.074, 0.044, -0.071, 0.1, SHOE),
            Layer(0.094, 0.112, 0.042, -0.064, 0.046, SHOE),
            Layer(0.092, 0.1, 0.033, -0.053, 0.028, SHOE.shaded(0.8)),
            Layer(0.17, 0.17, 0.036, -0.052, 0.026, LINEN.shaded(0.9)),
        ]
    )
    laces = [sewn_on(mesh, xyz(np.linspace(0.068, 0.106, 4), np.c_[[y - 0.0016, y + 0.0016]], 0)[..., :2], 0.003, LINEN) for y in (0.072, 0.081, 0.092)]
    return join([mesh, join(laces).paired()])


def _sweater() -> Mesh:
    waist = [
        Girth(0.95, 0.14, 0.085, 0.095, RIB),
        Girth(0.915, 0.171, 0.108, 0.128, RIB, tilt=0.05),
        Girth(0.956, 0.162, 0.108, 0.118, RIB, tilt=0.05),
        Girth(0.963, 0.17, 0.116, 0.123, RIB, tilt=0.05),
        Girth(1.06, 0.146, 0.11, 0.096, TOP),
        Girth(1.15, 0.146, 0.115, 0.097, TOP),
        Girth(1.19, 0.15, 0.12, 0.102, ACCENT),
        Girth(1.225, 0.152, 0.122, 0.105, TOP),
    ]
    turn_up = BOTTOM._replace(colour=(1, 1, 1))
    ankle = [Band(0.16, 0.047, BOTTOM, -0.013), Band(0.155, 0.054, turn_up, -0.013), Band(0.115, 0.054, turn_up, -0.013), Band(0.12, 0.025, turn_up, -0.013)]
    return join([top(waist, TOP, _collar(0.014, ACCENT), _long_sleeve(0.047, RIB), 0.007), _trousers(ankle), _sneakers(), hands(False)])


def _tshirt() -> Mesh:
    waist = [
        Girth(0.95, 0.14, 0.085, 0.095, RIB),
        Girth(0.918, 0.173, 0.11, 0.13, RIB, tilt=0.05),
        Girth(0.935, 0.17, 0.11, 0.126, TOP, tilt=0.05),
        Girth(1.05, 0.143, 0.105, 0.093, TOP),
        Girth(1.14, 0.142, 0.11, 0.093, TOP),
        Girth(1.21, 0.148, 0.118, 0.1, TOP),
    ]
    shirt = top(waist, TOP, _collar(0.002, ACCENT, 0.068), _short_sleeve(0.17, ACCENT), 0.004)
    pocket = _strip(shirt, [(1.245, 0.062, 0.088), (1.258, 0.048, 0.102), (1.305, 0.048, 0.102)], 0.003, ACCENT, 3)
    ankle = [Band(0.2, 0.052, BOTTOM, -0.012), Band(0.105, 0.051, BOTTOM, -0.012), Band(0.105, 0.03, BOTTOM, -0.012)]
    return join([shirt, pocket, _trousers(ankle), _sneakers(), hands(True)])


def _hoodie() -> Mesh:
    waist = [
        Girth(0.94, 0.14, 0.085, 0.095, RIB),
        Girth(0.898, 0.176, 0.11, 0.135, RIB, tilt=0.05),
        Girth(0.938, 0.17, 0.11, 0.125, RIB, tilt=0.05),
        Girth(0.945, 0.18, 0.124, 0.133, RIB, tilt=0.05),
        Girth(1.06, 0.16, 0.122, 0.108, TOP),
        Girth(1.19, 0.156, 0.125, 0.108, TOP),
    ]
    body = top(waist, TOP, _collar(0.004, RIB)[::3], _long_sleeve(0.052, RIB), 0.012)
    pouch = _strip(body, [(0.975, -0.11, 0.11), (1.02, -0.11, 0.11), (1.095, -0.07, 0.07)], 0.006, TOP.shaded(0.9), 7)
    cord = _strip(body, [(1.27, 0.027, 0.034), (1.385, 0.022, 0.029)], 0.005, ACCENT)
    angle = np.linspace(0.02, 2 * np.pi - 0.02, 17)
    behind = ramp(1, -1, np.cos(angle))
    path = xyz((0.066 + 0.02 * behind) * np.sin(angle), 1.395 + 0.055 * behind**0.5 - 0.03 * behind**3, -0.024 + (0.078 + 0.016 * behind) * np.cos(angle))
    hood = _round_neck(tube(path, (0, 1, 0), 0.011 + 0.028 * behind, 0.013 + 0.046 * behind**2, 8), TOP.shaded(0.93))
    cuff = BOTTOM.shaded(0.82)
    ankle = [Band(0.18, 0.058, BOTTOM, -0.012), Band(0.165, 0.042, BOTTOM, -0.013), Band(0.122, 0.042, cuff, -0.013), Band(0.125, 0.025, cuff, -0.013)]
    return join([body, pouch, cord.paired(), hood, _trousers(ankle, 0.004), _sneakers(), hands(False)])


def _suit() -> Mesh:
    waist = [
        Girth(0.91, 0.15, 0.085, 0.11, RIB),
        Girth(0.862, 0.186, 0.114, 0.142, RIB),
        Girth(0.88, 0.185, 0.115, 0.141, TOP),
        Girth(0.97, 0.168, 0.115, 0.12, TOP),
        Girth(1.07, 0.145, 0.11, 0.097, TOP),
        Girth(1.19, 0.15, 0.121, 0.103, TOP),
    ]
    sleeve = [*_long_sleeve(0.046, LINEN)[:4], Band(0.5, 0.04, TOP), Band(0.502, 0.032, TOP), *_long_sleeve(0.046, LINEN)[-2:]]
    jacket = top(waist, TOP, _collar(0.02, LINEN, 0.061), sleeve, 0.01)
    seam = TOP.shaded(0.55)
    left = [
        _strip(jacket, [(1.11, -0.002, 0.004), (1.33, 0.042, 0.098), (1.352, 0.046, 0.074), (1.36, 0.047, 0.092), (1.412, 0.052, 0.072)], 0.009, TOP.shaded(0.8), 3),
        _strip(jacket, [(1.368, 0.03, 0.034), (1.392, 0.008, 0.046), (1.408, 0.002, 0.052)], 0.011, LINEN),
        _strip(jacket, [(0.96, 0.075, 0.135), (0.98, 0.075, 0.132)], 0.004, TOP.shaded(0.8), 3),
    ]
    front = [
        _strip(jacket, [(1.12, -0.003, 0.003), (1.33, -0.05, 0.05), (1.41, -0.058, 0.058)], 0.003, LINEN.shaded(0.94), 5),
        _strip(jacket, [(1.15, -0.006, 0.006), (1.23, -0.02, 0.02), (1.372, -0.007, 0.007), (1.4, -0.014, 0.014)], 0.006, ACCENT),
        _strip(jacket, [(0.875, -0.016, 0.016), (0.99, -0.002, 0.002), (1.12, -0.002, 0.002)], 0.002, seam),
        *(_button(jacket, -0.01, y, 0.008, seam) for y in (1.03, 1.09)),
    ]
    ankle = [Band(0.2, 0.055, BOTTOM, -0.01), Band(0.078, 0.054, BOTTOM, -0.008), Band(0.08, 0.03, BOTTOM, -0.012)]
    sole = SHOE.shaded(0.45)
    brogues = [
        Layer(-0.002, 0.004, 0.05, -0.075, 0.195, sole),
        Layer(0.002, 0.008, 0.052, -0.077, 0.2, sole),
        Layer(0.018, 0.018, 0.052, -0.077, 0.2, sole),
        Layer(0.045, 0.046, 0.048, -0.075, 0.188, SHOE),
        Layer(0.07, 0.066, 0.042, -0.068, 0.095, SHOE),
        Layer(0.088, 0.1, 0.036, -0.058, 0.034, SHOE),
        Layer(0.14, 0.14, 0.033, -0.05, 0.024, sole),
    ]
    return join([jacket, join(left).paired(), *front, _trousers(ankle), shoes(brogues), hands(False)])


def _dress() -> Mesh:
    waist = [
        Girth(1.04, 0.125, 0.085, 0.08, ACCENT),
        Girth(1.038, 0.143, 0.104, 0.094, ACCENT),
        Girth(1.072, 0.138, 0.103, 0.09, ACCENT),
        Girth(1.076, 0.133, 0.099, 0.086, ACCENT),
        Girth(1.15, 0.137, 0.107, 0.089, TOP),
        Girth(1.21, 0.145, 0.116, 0.097, TOP),
    ]
    bodice = top(waist, TOP, _collar(0.0, ACCENT, 0.072), _short_sleeve(0.14, TOP), 0.002)
    folds = [
        Girth(0.7, 0.02, 0.02, 0.02, BOTTOM),
        Girth(0.6, 0.2, 0.13, 0.14, BOTTOM.shaded(0.4)),
        Girth(0.545, 0.238, 0.168, 0.18, BOTTOM.shaded(0.5)),
        Girth(0.575, 0.235, 0.165, 0.177, ACCENT),
        Girth(0.68, 0.22, 0.15, 0.166, BOTTOM),
        Girth(0.79, 0.202, 0.132, 0.154, BOTTOM),
        Girth(0.89, 0.184, 0.116, 0.14, BOTTOM),
        Girth(0.98, 0.16, 0.105, 0.114, BOTTOM),
        Girth(1.06, 0.128, 0.093, 0.082, BOTTOM),
    ]
    bare = [
        Band(0.7, 0.066, SKIN, 0.002),
        Band(0.6, 0.064, SKIN, 0.005),
        Band(0.525, 0.053, SKIN, 0.008),
        Band(0.465, 0.049, SKIN, 0.004),
        Band(0.365, 0.056, SKIN, -0.01),
        Band(0.24, 0.039, SKIN, -0.012),
        Band(0.12, 0.03, SKIN, -0.014),
    ]
    sole = SHOE.shaded(0.45)
    boots = [
        Layer(-0.002, 0.004, 0.047, -0.07, 0.175, sole),
        Layer(0.002, 0.008, 0.049, -0.072, 0.18, sole),
        Layer(0.024, 0.018, 0.049, -0.072, 0.18, sole),
        Layer(0.05, 0.048, 0.046, -0.071, 0.17, SHOE),
        Layer(0.074, 0.066, 0.04, -0.064, 0.085, SHOE),
        Layer(0.1, 0.106, 0.039, -0.055, 0.03, SHOE),
        Layer(0.185, 0.19, 0.046, -0.06, 0.034, SHOE),
        Layer(0.18, 0.18, 0.03, -0.04, 0.015, SHOE),
    ]
    return join([bodice, skirt(folds), legs(bare, None), shoes(boots), hands(True)])


OUTFITS: dict[str, Callable[[], Mesh]] = {
    "sweater": _sweater,
    "tshirt": _tshirt,
    "suit": _suit,
    "dress": _dress,
    "hoodie": _hoodie,
}

"""The wardrobe. An outfit is all of the figure below the neck, bare skin included, so nothing hides under cloth."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from altiverse.figure.bones import carried
from altiverse.figure.cage import Paint
from altiverse.figure.clothes.garments import Band, Girth, ShoeOutline, inlaid, legs, sewn_on, shoes, skirt, top
from altiverse.figure.clothes.hands import hands
from altiverse.figure.look import Tint
from altiverse.figure.mesh import Array, Mesh, blend, circle, join, ramp, tube, unit, xyz

SKIN, TOP, ACCENT, BOTTOM, SHOE = map(Paint, (Tint.SKIN, Tint.TOP, Tint.ACCENT, Tint.BOTTOM, Tint.SHOES))
LINEN = Paint(Tint.NONE, (0.96, 0.95, 0.92))
RIB = TOP.shaded(0.84)


def _strip(
    cloth: Mesh, edges: Sequence[tuple[float, float, float]], lift: float, paint: Paint, columns: int = 2
) -> Mesh:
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
    return sewn_on(
        cloth, xyz(x + radii * cosines, y + radii * sines, 0)[..., :2], np.c_[[0, 0.006, 0.006]], paint, True
    )


def _round_neck(rows: Array, paint: Paint, closed: bool = True) -> Mesh:
    mesh = Mesh.sheet(rows, paint.colour, paint.tint, closed)
    return replace(mesh, weights=np.tile(carried(upperChest=1), (len(mesh.positions), 1)))


def _neckband(paint: Paint) -> list[Girth]:
    """Closes the cloth round the neck, under a collar or a hood."""
    return [Girth(1.432, 0.067, 0.062, 0.061, TOP, -0.02, 0.3), Girth(1.444, 0.047, 0.047, 0.047, paint, -0.021, 0.25)]


def _crew_neck(paint: Paint) -> list[Girth]:
    return [
        Girth(1.432, 0.068, 0.063, 0.062, TOP, -0.02, 0.3),
        Girth(1.435, 0.064, 0.061, 0.06, paint, -0.02, 0.3),
        Girth(1.439, 0.053, 0.051, 0.051, paint, -0.02, 0.3),
        Girth(1.425, 0.04, 0.04, 0.04, paint.shaded(0.85), -0.02, 0.3),
    ]


def _shirt_collar(cloth: Mesh, paint: Paint, spread: float) -> Mesh:
    """Folded over to rest on `cloth`, with its points `spread` radians either side of the front."""
    share = np.array([0, 0.03, 0.07, 0.12, 0.18, 0.25, 0.33, 0.41, 0.5])
    share = np.r_[share, 1 - share[-2::-1]]
    point = np.clip(1 - np.minimum(share, 1 - share) / 0.14, 0, 1) ** 1.5
    gap = np.c_[[spread, spread, 0.09, 0.05, 0.0]]
    angle = gap + (2 * np.pi - 2 * gap) * share
    radius = (
        np.c_[[0.08, 0.082, 0.06, 0.055, 0.046]]
        + np.c_[[0.016, 0.018, 0, 0, 0]] * point
        - 0.005 * np.cos(angle) ** 2 * np.c_[[1, 1, 0, 0, 0]]
    )
    y = np.c_[[0, 0, 1.452, 1.453, 1.43]] - 0.008 * point - 0.017 * np.cos(angle)
    rows = xyz(radius * np.sin(angle), y, radius * np.cos(angle) - 0.021)
    from_above = replace(cloth, positions=cloth.positions[:, [2, 0, 1]]).beneath(rows[0][:, [2, 0]])
    rows[:2, :, 1] = from_above @ cloth.positions[:, 1] + np.c_[[0.001, 0.008]]
    collar = _round_neck(rows, paint, closed=False)
    rounded = xyz(np.sin(angle), 0.6, np.cos(angle)).reshape(-1, 3)  # hides how few rows the fold has
    return replace(collar, normals=unit(collar.normals + 0.9 * rounded))


def _long_sleeve(radius: float, cuff: Paint) -> list[Band]:
    return [
        Band(0.14, radius + 0.003, TOP),
        Band(0.25, radius - 0.001, TOP),
        Band(0.305, radius - 0.001, TOP),
        Band(0.39, radius - 0.002, TOP),
        Band(0.475, radius - 0.008, TOP),
        Band(0.48, 0.033, TOP),
        Band(0.522, 0.033, cuff),
        Band(0.518, 0.018, cuff),
    ]


def _short_sleeve(reach: float, trim: Paint) -> list[Band]:
    return [
        Band(reach - 0.03, 0.052, TOP),
        Band(reach - 0.016, 0.052, TOP),
        Band(reach, 0.053, trim),
        Band(reach - 0.004, 0.03, trim),
    ]


def _trousers(ankle: Sequence[Band], looser: float = 0.0) -> Mesh:
    thigh = [Band(0.775, 0.085, BOTTOM, -0.004), Band(0.65, 0.076 + looser, BOTTOM, 0.004)]
    knee = [Band(0.525, 0.063 + looser, BOTTOM, 0.006), Band(0.465, 0.06 + looser, BOTTOM, 0.002)]
    return legs([*thigh, *knee, Band(0.36, 0.062 + looser, BOTTOM, -0.008), *ankle], BOTTOM)


def _sneakers() -> Mesh:
    mesh = shoes(
        [
            ShoeOutline(-0.002, 0.006, 0.055, -0.078, 0.188, LINEN.shaded(0.7)),
            ShoeOutline(0.002, 0.01, 0.057, -0.08, 0.192, LINEN),
            ShoeOutline(0.026, 0.03, 0.056, -0.079, 0.19, LINEN),
            ShoeOutline(0.05, 0.06, 0.051, -0.076, 0.18, SHOE),
            ShoeOutline(0.076, 0.074, 0.044, -0.071, 0.1, SHOE),
            ShoeOutline(0.094, 0.112, 0.042, -0.064, 0.046, SHOE),
            ShoeOutline(0.092, 0.1, 0.033, -0.053, 0.028, SHOE.shaded(0.8)),
            ShoeOutline(0.15, 0.15, 0.032, -0.048, 0.02, LINEN.shaded(0.9)),
        ]
    )
    laces = [
        sewn_on(mesh, xyz(np.linspace(0.068, 0.106, 4), np.c_[[y - 0.0016, y + 0.0016]], 0)[..., :2], 0.003, LINEN)
        for y in (0.072, 0.081, 0.092)
    ]
    return join([mesh, join(laces).paired()])


def _sweater() -> Mesh:
    waist = [
        Girth(0.95, 0.14, 0.085, 0.095, ACCENT),
        Girth(0.912, 0.171, 0.107, 0.129, ACCENT, tilt=0.05),
        Girth(0.936, 0.166, 0.106, 0.123, ACCENT, tilt=0.05),
        Girth(0.934, 0.172, 0.112, 0.128, RIB, tilt=0.05),
        Girth(0.975, 0.162, 0.112, 0.117, RIB, tilt=0.05),
        Girth(1.06, 0.146, 0.11, 0.096, TOP),
        Girth(1.145, 0.145, 0.114, 0.097, TOP),
        Girth(1.215, 0.151, 0.121, 0.104, TOP),
    ]
    ankle = [
        Band(0.16, 0.047, BOTTOM, -0.013),
        Band(0.155, 0.054, BOTTOM, -0.013),
        Band(0.115, 0.054, BOTTOM, -0.013),
        Band(0.12, 0.025, BOTTOM, -0.013),
    ]
    body = top(waist, _neckband(ACCENT), _long_sleeve(0.047, ACCENT), 0.007)
    return join([body, _shirt_collar(body, ACCENT, 0.42), _trousers(ankle), _sneakers(), hands(False)])


def _tshirt() -> Mesh:
    waist = [
        Girth(0.95, 0.14, 0.085, 0.095, RIB),
        Girth(0.918, 0.173, 0.11, 0.13, RIB, tilt=0.05),
        Girth(0.935, 0.17, 0.11, 0.126, TOP, tilt=0.05),
        Girth(1.05, 0.143, 0.105, 0.093, TOP),
        Girth(1.14, 0.142, 0.11, 0.093, TOP),
        Girth(1.21, 0.148, 0.118, 0.1, TOP),
    ]
    shirt = top(waist, _crew_neck(ACCENT), _short_sleeve(0.17, ACCENT), 0.004)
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
    body = top(waist, _neckband(RIB), _long_sleeve(0.052, RIB), 0.012)
    pouch = _strip(body, [(0.975, -0.11, 0.11), (1.02, -0.11, 0.11), (1.095, -0.07, 0.07)], 0.006, TOP.shaded(0.9), 7)
    cord = _strip(body, [(1.27, 0.027, 0.034), (1.385, 0.022, 0.029)], 0.005, ACCENT)
    angle = np.linspace(0.02, 2 * np.pi - 0.02, 21)
    behind = ramp(1, -1, np.cos(angle))
    path = xyz(
        (0.066 + 0.02 * behind) * np.sin(angle),
        1.395 + 0.055 * behind**0.5 - 0.03 * behind**3,
        -0.024 + (0.078 + 0.016 * behind) * np.cos(angle),
    )
    hood = _round_neck(tube(path, (0, 1, 0), 0.011 + 0.028 * behind, 0.013 + 0.046 * behind**2, 8), TOP.shaded(0.93))
    cuff = BOTTOM.shaded(0.82)
    ankle = [
        Band(0.18, 0.058, BOTTOM, -0.012),
        Band(0.165, 0.045, BOTTOM, -0.013),
        Band(0.118, 0.045, cuff, -0.013),
        Band(0.125, 0.025, cuff, -0.013),
    ]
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
    sleeve = [
        *_long_sleeve(0.046, LINEN)[:4],
        Band(0.5, 0.04, TOP),
        Band(0.502, 0.032, TOP),
        *_long_sleeve(0.046, LINEN)[-2:],
    ]
    jacket = top(waist, _neckband(LINEN), sleeve, 0.01)
    seam = TOP.shaded(0.55)
    left = [
        _strip(
            jacket,
            [
                (1.11, -0.002, 0.004),
                (1.33, 0.042, 0.098),
                (1.352, 0.046, 0.074),
                (1.36, 0.047, 0.092),
                (1.395, 0.052, 0.088),
                (1.416, 0.06, 0.082),
            ],
            0.009,
            TOP.shaded(0.8),
            3,
        ),
        _strip(jacket, [(0.96, 0.075, 0.135), (0.98, 0.075, 0.132)], 0.004, TOP.shaded(0.8), 3),
    ]
    front = [
        _strip(
            jacket,
            [
                (1.15, -0.006, 0.006),
                (1.23, -0.02, 0.02),
                (1.372, -0.008, 0.008),
                (1.385, -0.013, 0.013),
                (1.4, -0.014, 0.014),
                (1.412, -0.012, 0.012),
            ],
            0.008,
            ACCENT,
        ),
        _strip(jacket, [(0.875, -0.016, 0.016), (0.99, -0.002, 0.002), (1.12, -0.002, 0.002)], 0.002, seam),
        *(_button(jacket, -0.01, y, 0.008, seam) for y in (1.03, 1.09)),
    ]
    ankle = [Band(0.2, 0.055, BOTTOM, -0.01), Band(0.078, 0.054, BOTTOM, -0.008), Band(0.08, 0.03, BOTTOM, -0.012)]
    sole = SHOE.shaded(0.45)
    brogues = [
        ShoeOutline(-0.002, 0.004, 0.05, -0.075, 0.195, sole),
        ShoeOutline(0.002, 0.008, 0.052, -0.077, 0.2, sole),
        ShoeOutline(0.018, 0.018, 0.052, -0.077, 0.2, sole),
        ShoeOutline(0.045, 0.046, 0.048, -0.075, 0.188, SHOE),
        ShoeOutline(0.07, 0.066, 0.042, -0.068, 0.095, SHOE),
        ShoeOutline(0.088, 0.1, 0.036, -0.058, 0.034, SHOE),
        ShoeOutline(0.14, 0.14, 0.033, -0.05, 0.024, sole),
    ]
    shirted = inlaid(
        jacket, lambda x, y, z: np.minimum.reduce([(y - 1.1) * 0.24 - x, 0.062 - x, z + 0.02]), LINEN.shaded(0.9)
    )
    return join(
        [
            shirted,
            _shirt_collar(jacket, LINEN, 0.4),
            join(left).paired(),
            *front,
            _trousers(ankle),
            shoes(brogues),
            hands(False),
        ]
    )


def _dress() -> Mesh:
    waist = [
        Girth(1.04, 0.125, 0.085, 0.08, ACCENT),
        Girth(1.038, 0.143, 0.104, 0.094, ACCENT),
        Girth(1.072, 0.138, 0.103, 0.09, ACCENT),
        Girth(1.076, 0.133, 0.099, 0.086, ACCENT),
        Girth(1.15, 0.137, 0.107, 0.089, TOP),
        Girth(1.21, 0.145, 0.116, 0.097, TOP),
    ]
    neckline = [
        Girth(1.428, 0.066, 0.054, 0.06, TOP, -0.02, 0.3),
        Girth(1.436, 0.048, 0.047, 0.048, SKIN, -0.021, 0.3),
        Girth(1.475, 0.04, 0.039, 0.04, SKIN, -0.021, 0.3),
    ]
    bodice = top(waist, neckline, _short_sleeve(0.15, ACCENT), 0.002)

    def scoop(x: Array, y: Array, z: Array) -> Array:
        return np.asarray(1 - np.hypot(x / 0.088, np.maximum(1.43 - y, 0) / (0.03 + 0.065 * ramp(-0.05, 0.03, z))))

    bodice = inlaid(inlaid(bodice, lambda x, y, z: scoop(x, y, z) + 0.09, ACCENT), scoop, SKIN)
    bodice.colours[:] *= blend(
        np.ones(3), (0.9, 0.84, 0.83), ramp(1.39, 1.44, bodice.positions[:, 1])
    )  # as the neck is
    folds = [
        Girth(0.6, 0.01, 0.01, 0.01, BOTTOM),
        Girth(0.49, 0.18, 0.07, 0.085, BOTTOM.shaded(0.4)),
        Girth(0.405, 0.228, 0.092, 0.118, BOTTOM.shaded(0.5)),
        Girth(0.428, 0.226, 0.092, 0.118, ACCENT),
        Girth(0.5, 0.217, 0.095, 0.116, BOTTOM),
        Girth(0.58, 0.208, 0.1, 0.118, BOTTOM),
        Girth(0.68, 0.199, 0.105, 0.124, BOTTOM),
        Girth(0.79, 0.19, 0.11, 0.135, BOTTOM),
        Girth(0.89, 0.18, 0.11, 0.137, BOTTOM),
        Girth(0.98, 0.16, 0.105, 0.114, BOTTOM),
        Girth(1.06, 0.128, 0.093, 0.082, BOTTOM),
    ]
    bare = [
        Band(0.68, 0.02, SKIN, -0.005),
        Band(0.6, 0.036, SKIN, -0.005),
        Band(0.53, 0.04, SKIN, -0.005),
        Band(0.465, 0.044, SKIN, -0.004),
        Band(0.365, 0.056, SKIN, -0.01),
        Band(0.24, 0.039, SKIN, -0.012),
        Band(0.12, 0.03, SKIN, -0.014),
    ]
    sole = SHOE.shaded(0.45)
    boots = [
        ShoeOutline(-0.002, 0.004, 0.047, -0.07, 0.175, sole),
        ShoeOutline(0.002, 0.008, 0.049, -0.072, 0.18, sole),
        ShoeOutline(0.024, 0.018, 0.049, -0.072, 0.18, sole),
        ShoeOutline(0.05, 0.048, 0.046, -0.071, 0.17, SHOE),
        ShoeOutline(0.074, 0.066, 0.04, -0.064, 0.085, SHOE),
        ShoeOutline(0.1, 0.106, 0.039, -0.055, 0.03, SHOE),
        ShoeOutline(0.185, 0.19, 0.046, -0.06, 0.034, SHOE),
        ShoeOutline(0.18, 0.18, 0.03, -0.04, 0.015, SHOE),
    ]
    return join([bodice, skirt(folds), legs(bare, None), shoes(boots), hands(True)])


OUTFITS: dict[str, Callable[[], Mesh]] = {
    "sweater": _sweater,
    "tshirt": _tshirt,
    "suit": _suit,
    "dress": _dress,
    "hoodie": _hoodie,
}

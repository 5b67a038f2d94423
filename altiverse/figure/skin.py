"""The skin of the head and neck: rings round the eyes and mouth, and an even scatter of points between them."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from altiverse.figure.head import eyes, mouth, skull
from altiverse.figure.look import Tint
from altiverse.figure.mesh import (
    MIRROR,
    Array,
    Mesh,
    blend,
    bump,
    circle,
    grid,
    other_side,
    ramp,
    sphere_triangles,
    unit,
    xyz,
)
from face.muscles import MUSCLES
from skeleton.core.humanoid import BONE_COUNT, HEAD, NECK, UPPER_CHEST

_NECK_POINTS = 20
_LIP_SHAPES = ("shapeLipsThin", "shapeLipsFull", "shapeMasculine", "shapeFeminine")


def _neck() -> Array:
    """Rings from inside the chest up to where the scatter begins."""
    across, ahead = circle(_NECK_POINTS)
    top = skull.project(xyz(43 * across, -118 - 12 * ahead, -17 + 43 * ahead))
    lower = [(-184, 62, 52, 16), (-168, 55, 50, 17), (-153, 47, 45.5, 16), (-137, 42.5, 42.5, 14)]
    return np.array([*(xyz(wide * across, y - tilt * ahead, deep * ahead - 17) for y, wide, deep, tilt in lower), top])


def _rings(muscle: str = "") -> list[Array]:
    """The structured patches. The last ring of each lies on the open skin."""
    return [eyes.lids(muscle), eyes.lids(other_side(muscle)) * MIRROR, mouth.lips(muscle), _neck()]


def _spacing(points: Array) -> Array:
    """How far apart the scatter's points are: close on the nose, and far under the hair."""
    x, y, z = abs(points[:, 0]), points[:, 1], points[:, 2]
    face = np.maximum(ramp(-25, 45, z) * ramp(75, 25, y), 0.75 * ramp(-45, -70, y) * ramp(-50, -10, z))
    nose = np.maximum(bump(x, y, (0, -38), (25, 17)), 0.6 * bump(x, y, (0, -10), (20, 30))) * (z > 0)
    return np.asarray((19 - 11.2 * face) * (1 - 0.62 * nose))


def _triangulate(borders: list[Array], scatter: Array) -> Array:
    """Triangles over the borders' points and then the scatter's, with each border left as a hole."""
    points = np.concatenate([*borders, scatter])
    loop = np.repeat(np.arange(len(borders) + 1), [*map(len, borders), len(scatter)])
    triangles = sphere_triangles(unit(points - skull.CORE))
    loops = loop[triangles]
    return np.asarray(triangles[(np.ptp(loops, axis=1) > 0) | (loops[:, 0] == len(borders))])


def _enclosed(points: Array, border: Array) -> Array:
    """Which points lie within a convex border, seen from the core."""
    rays = border - skull.CORE
    walls = np.cross(rays, np.roll(rays, -1, axis=0))
    return np.asarray(((points - skull.CORE) @ walls.T * np.sign(walls @ rays.mean(0)) > 0).all(axis=1))


def _scatter(borders: list[Array]) -> Array:
    """Symmetric points over the open skin: thrown like darts, then eased apart."""
    turn = np.linspace(0, 2 * np.pi, 900)
    index = np.arange(9000) + 0.5
    sideways, angle = (index / len(index)) ** 1.4, index * np.pi * (3 - 5**0.5)
    rim = np.sqrt(1 - sideways**2)
    directions = np.r_[xyz(0, np.sin(turn), np.cos(turn)), xyz(sideways, rim * np.sin(angle), rim * np.cos(angle))]
    darts = skull.cast(skull.CORE, directions)
    spacing, border = _spacing(darts), np.concatenate(borders)
    free = KDTree(border).query(darts)[0] > 0.6 * spacing
    free &= ~np.any([_enclosed(darts, loop) for loop in borders], axis=0)
    free &= (darts[:, 0] == 0) | (darts[:, 0] > 0.5 * spacing)
    tree, kept = KDTree(darts), []
    for dart in range(len(darts)):
        if free[dart]:
            kept.append(dart)
            free[tree.query_ball_point(darts[dart], 0.92 * spacing[dart])] = False
    middle, left = darts[kept][darts[kept, 0] == 0], darts[kept][darts[kept, 0] > 0]

    for _ in range(6):
        scatter = np.concatenate([left, middle, left * MIRROR])
        triangles = _triangulate(borders, scatter)
        corners = np.concatenate([border, scatter])[triangles]
        centres = corners.mean(axis=1)
        areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1)
        pulls = np.c_[centres, np.ones(len(centres))] * (areas / _spacing(centres) ** 2)[:, None]
        sums = np.zeros((len(border) + len(scatter), 4))
        np.add.at(sums, triangles, pulls[:, None])
        sums = sums[len(border) :][: len(left)]
        left = skull.project(sums[:, :3] / sums[:, 3:])
    return np.concatenate([left, middle, left * MIRROR])


def _influence(points: Array, border: Array, reach: Array | float) -> Array:
    """(points, border): how much of each border point's motion the skin at each point takes."""
    gaps = np.linalg.norm(points[:, None] - border, axis=2)
    shares = (gaps + 1) ** -4.0
    fade = np.clip(1 - gaps.min(axis=1) / reach, 0, 1)
    return np.asarray(shares / shares.sum(axis=1, keepdims=True) * (fade**2 * (2 - fade))[:, None])


def _flesh(points: Array, muscle: str) -> Array:
    """What a muscle does to cheeks, nose, chin and forehead, besides dragging them along."""
    side = -1 if muscle.endswith("Right") else 1
    x, y = points[:, 0] * side, points[:, 1]
    both = np.tanh(x / 20)
    # The fold from the wing of the nose round the mouth: a furrow, with a roll of cheek above it.
    beyond = (x - 19 - 0.8 * (-39 - y) + 0.0085 * (-39 - y) ** 2) * 0.8
    fold = (bump(beyond, y, (9, -47), (8, 20)) - 0.7 * bump(beyond, y, (0, -52), (4.5, 18))) * ramp(5, 18, x)
    swellings: dict[str, list[tuple[Array, ArrayLike]]] = {
        "mouthSmile": [(bump(x, y, (46, -37), (22, 19)), (2.5, 3.5, 3.6)), (fold, (0, 0, 0.7))],
        "cheekSquint": [(bump(x, y, (46, -27), (22, 14)), (0.6, 2.6, 2.4))],
        "noseSneer": [
            (bump(x, y, (14, -37), (13, 14)), (1.4, 5.2, 0)),
            (bump(x, y, (23, -25), (12, 13)), (-0.8, 3, 2.8)),
            (fold, (0, 0.5, 2.2)),
        ],
        "mouthUpperUp": [(bump(x, y, (18, -42), (14, 12)), (0.4, 1.2, 0.4)), (fold, (0, 0, 1.2))],
        "mouthDimple": [(bump(x, y, (39, -65), (7, 9)), (0, 0, -2.2))],
        "mouthFrown": [(bump(x, y, (33, -84), (13, 12)), (0.6, -1.5, 1.2))],
        "mouthShrugLower": [(bump(x, y, (0, -99), (22, 15)), (0, 3.5, 2.4))],
        "cheekPuff": [(bump(abs(x), y, (50, -60), (24, 23)), xyz(10 * both, 0, 7))],
        "browDown": [(bump(x, y, (15, 24), (13, 12)), (-1.2, -1.5, 0.5))],
        "browInnerUp": [(bump(x, y, (0, 42), (30, 16)), (0, 2, -0.6))],
        "browOuterUp": [(bump(x, y, (45, 30), (18, 14)), (0, 2, -0.1))],
    }
    motion = np.zeros_like(points)
    for amount, direction in swellings.get(muscle.removesuffix("Left").removesuffix("Right"), []):
        motion += np.multiply(amount[:, None], direction)
    return np.asarray(motion * (side, 1, 1) * ramp(0, 40, points[:, 2:]))


def _complexion(points: Array, outward: Array) -> Array:
    x, y, z = abs(points[:, 0]), points[:, 1], points[:, 2]
    front = ramp(10, 50, z)
    blush = 0.75 * bump(x, y, (49, -35), (21, 16)) + 0.6 * bump(x, y, (0, -35), (15, 11))
    colours = blend(np.ones(3), (1, 0.82, 0.82), (blush + 0.25 * bump(x, y, (0, -101), (18, 10))) * front)
    under_chin = ramp(-72, -100, y + 0.4 * z) * ramp(-160, -118, y) * ramp(-45, 5, z)
    shade = np.maximum(0.9 * (1 - skull.openness(points, outward)) * ramp(-95, -60, y), 0.5 * under_chin)
    shade += 0.3 * bump(x, y, (0, -84), (15, 5)) * front
    colours *= blend(np.ones(3), (0.76, 0.62, 0.6), np.clip(shade, 0, 1))
    nostrils = bump(x, y, (7.5, -44.8), (4.2, 2.4)) * ramp(90, 95, z)
    return blend(colours, (0.4, 0.22, 0.2), 0.6 * nostrils)


def head_weights(points: Array) -> Array:
    """The head carries all down to the jaw line, and the neck hands over to the chest."""
    y, z = points[:, 1], points[:, 2]
    head, chest = ramp(-138, -85, y + 0.45 * z), ramp(-132, -178, y + 0.25 * z)
    weights = np.zeros((len(points), BONE_COUNT))
    weights[:, HEAD], weights[:, NECK], weights[:, UPPER_CHEST] = head, (1 - head) * (1 - chest), (1 - head) * chest
    return weights


def margins() -> dict[str, Array]:
    """Pairs (upper, lower) of the skin's vertices that meet: "leftEye", "rightEye" and "lips"."""
    rings, start, pairs = _rings(), 0, {}
    for name, patch, ring in zip(
        ("leftEye", "rightEye", "lips"), rings, (eyes.MARGIN, eyes.MARGIN, mouth.CONTACT), strict=False
    ):
        count = patch.shape[1]
        upper = np.arange(1, count // 2)
        pairs[name] = start + ring * count + np.c_[upper, count - upper]
        start += len(patch) * count
    return pairs


def skin() -> Mesh:
    patches = _rings()
    borders = [patch[-1] for patch in patches]
    scatter = _scatter(borders)
    positions = np.concatenate([*(patch.reshape(-1, 3) for patch in patches), scatter])
    ends = np.cumsum([patch.size // 3 for patch in patches])
    indices: list[Array] = [
        np.arange(end - patch.size // 3, end).reshape(patch.shape[:2]) for patch, end in zip(patches, ends, strict=True)
    ]
    loose = np.arange(ends[-1], len(positions))
    open_skin = np.concatenate([*(index[-1] for index in indices), loose])
    triangles = [open_skin[_triangulate(borders, scatter)]]
    for index, flipped in zip(indices, (True, False, True, True), strict=True):
        faces = index.ravel()[grid(len(index), index.shape[1])]
        triangles.append(faces[:, ::-1] if flipped else faces)

    mesh = Mesh.of(positions, np.concatenate(triangles), tints=Tint.SKIN)
    outward = skull.normals(positions)
    mesh.normals[open_skin] = outward[open_skin]
    for index in indices[:2]:  # lids are shaded as the smooth form they close over
        mesh.normals[index[2:]] = unit(blend(mesh.normals[index[2:]], outward[index[2:]], 0.7))
    mesh.colours[:] = _complexion(skull.project(positions), outward)
    left_lids, right_lids, lips, _ = indices
    mesh.colours[np.array([left_lids, right_lids])] *= eyes.lid_colours()
    lip_colours, on_lips = mouth.lip_paint()
    mesh.colours[lips] *= lip_colours
    mesh.tints[lips.ravel()[on_lips]] = Tint.LIPS

    mouth_reach = 44 - 27 * bump(scatter[:, 0], scatter[:, 1], (0, -36), (26, 24))  # the nose stays put
    influences = [
        _influence(scatter, border, reach) for border, reach in zip(borders, (16, 16, mouth_reach), strict=False)
    ]
    jaw_share = mouth.jaw_share(positions)[:, None]

    def shape(muscle: str) -> Array:
        motion = _flesh(positions, muscle) + jaw_share * mouth.jaw_motion(positions, muscle)
        for index, patch, influence in zip(indices, _rings(muscle), influences, strict=False):
            exact = patch - positions[index]
            motion[loose] += influence @ (exact[-1] - motion[index[-1]])
            motion[index] = exact
        return np.asarray(positions + motion)

    return replace(mesh, weights=head_weights(positions)).morphing(shape, MUSCLES + _LIP_SHAPES)

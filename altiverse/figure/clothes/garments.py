"""Tops, legs, skirts and shoes, lofted through tables of sections. Lengths are in metres, in body space."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from altiverse.figure.bones import ELBOW_REACH, LEG_X, SHOULDER, bend_joints, carried, strongest_four, trunk_weights
from altiverse.figure.cage import Cage, Paint
from altiverse.figure.look import Tint
from altiverse.figure.mesh import MIRROR, Array, Mesh, blend, bump, circle, join, ramp, unit, xyz
from skeleton.core.humanoid import BONE_COUNT, HAND, LOWER_ARM, UPPER_ARM

# Sleeves are modelled hanging this far down and then raised, so that shoulders are roundest as they are mostly seen.
_DROOP = Rotation.from_euler("z", -42, degrees=True).as_matrix()
_COSINES, _SINES = circle(8)


class Girth(NamedTuple):
    """A level section of the trunk. Its paint covers the band between it and the section before."""

    y: float
    width: float
    front: float
    back: float
    paint: Paint
    z: float = 0.0
    tilt: float = 0.0  # how much lower the front is, per metre

    def points(self) -> Array:
        """From the middle of the front, round the left side, to the middle of the back."""
        z = np.array([1, 0.97, 0.58, 0, -0.58, -0.97, -1]) * np.repeat([self.front, self.back], [4, 3])
        return xyz(self.width * np.array([0, 0.5, 0.92, 1, 0.92, 0.5, 0]), self.y - self.tilt * z, self.z + z)


class Band(NamedTuple):
    """A section of a limb: how far along the arm from the shoulder, or how high up the leg."""

    place: float
    radius: float
    paint: Paint
    z: float = 0.0


def _stack(cage: Cage, girths: Sequence[Girth], straddle: float = 0.05) -> list[int]:
    """Loft the trunk upward, and return its last ring."""
    below: list[int] = []
    for girth in girths:
        ring = cage.ring(girth.points(), trunk_weights(girth.points(), straddle))
        if below:
            cage.bridge(below, ring, girth.paint, closed=False)
        below = ring
    return below


def top(waist: Sequence[Girth], collar: Sequence[Girth], sleeve: Sequence[Band], ease: float) -> Mesh:
    """`waist` runs up to the chest, `collar` on from the shoulders. `ease` is the cloth's distance from the skin."""
    cage, yoke = Cage(), Paint(Tint.TOP)
    chest = _stack(cage, waist)
    armpit = Girth(1.275, 0.144 + ease, 0.112 + ease, 0.1 + ease, yoke, -0.002).points()
    weights = trunk_weights(armpit)
    weights[2:5] = carried(upperChest=0.6, chest=0.32, UpperArm=0.05, Shoulder=0.03)
    low = cage.ring(armpit, weights)
    weights[:] = carried(upperChest=1)
    weights[1:6], weights[2:5] = (
        carried(upperChest=0.85, Shoulder=0.15),
        carried(upperChest=4, Shoulder=3.5, UpperArm=2.5),
    )
    middle = cage.ring(Girth(1.34, 0.153 + ease, 0.092 + ease, 0.097 + ease, yoke, -0.007).points(), weights)
    shoulder = Girth(1.388 + ease, 0.138 + ease, 0.06 + ease, 0.075 + ease, yoke, -0.016, 0.14).points()
    shoulder[3, 1] += 0.013
    shoulder[[0, 1, 5, 6], 1] += 0.008
    shoulder[[2, 4], 2] = 0.03 + ease, -0.063 - ease
    weights[1:6], weights[2:5] = (
        carried(upperChest=0.7, Shoulder=0.3),
        carried(upperChest=1, Shoulder=6.5, UpperArm=2.8),
    )
    high = cage.ring(shoulder, weights)
    cage.bridge(chest, low, yoke, closed=False)
    cage.bridge(low, middle, yoke, closed=False, gaps=(2, 3))
    neck = [cage.ring(girth.points(), carried(upperChest=0.85, neck=0.15)) for girth in collar]
    cage.bridge(middle, high, yoke, closed=False, gaps=(2, 3))
    cage.bridge(high, neck[0], yoke, closed=False)
    for lower, upper, girth in zip(neck, neck[1:], collar[1:], strict=False):
        cage.bridge(lower, upper, girth.paint, closed=False)

    below = [high[3], high[2], middle[2], low[2], low[3], low[4], middle[4], high[4]]
    for band in (Band(0.055, 0.047 + ease, yoke), *sleeve):
        near = ramp(0.16, 0.0, band.place)
        share = blend(carried(Shoulder=0.55, upperChest=0.45), carried(Shoulder=1), (1 + _COSINES) / 2)
        forward = 0.007 * np.exp(-(((band.place - ELBOW_REACH) / 0.09) ** 2))  # so a bent elbow keeps its point
        ring_points = xyz(band.place - 0.036 * near * _COSINES, band.radius * _COSINES, band.radius * _SINES + forward)
        ring = cage.ring(SHOULDER + ring_points @ _DROOP.T, blend(carried(UpperArm=1), share, 0.25 * near))
        cage.bridge(below, ring, band.paint)
        below = ring
    mesh = cage.mesh()
    x, y, z = mesh.positions.T
    under_arm = bump(abs(x), y, (0.165, 1.23), (0.05, 0.13)) * bump(z, 0, (-0.01, 0), (0.07, 1))
    return _raise_arms(replace(mesh, colours=mesh.colours * (1 - 0.22 * under_arm[:, None])))


def _raise_arms(mesh: Mesh) -> Mesh:
    """The T-posed mesh that skinning turns into `mesh` when the arms droop."""
    turns, shifts = np.tile(np.eye(3), (BONE_COUNT, 1, 1)), np.zeros((BONE_COUNT, 3))
    for side, (turn, pivot) in enumerate(((_DROOP, SHOULDER), (_DROOP.T, SHOULDER * MIRROR))):
        arm = [UPPER_ARM[side], LOWER_ARM[side], HAND[side]]
        turns[arm], shifts[arm] = turn, pivot - turn @ pivot
    weights = strongest_four(mesh.weights)
    undo = np.linalg.inv(np.einsum("vb,bij->vij", weights, turns))
    positions = np.einsum("vij,vj->vi", undo, mesh.positions - weights @ shifts)
    normals = unit(np.einsum("vij,vj->vi", undo, mesh.normals))
    return replace(mesh, positions=positions, normals=normals, weights=bend_joints(positions, weights))


def legs(bands: Sequence[Band], seat: Paint | None) -> Mesh:
    """Both legs downward through `bands`: from the waist if the seat has a paint, or else as two tubes."""
    cage = Cage()
    above: list[int] = []
    if seat:
        hips = Girth(0.872, 0.172, 0.097, 0.132, seat).points()
        hips[:, 1] += (-0.022, -0.008, 0.008, 0.012, 0.002, -0.016, -0.02)
        hips[[0, 6], 2] *= 0.9
        waist = [Girth(1.0, 0.132, 0.085, 0.085, seat).points(), Girth(0.94, 0.155, 0.097, 0.112, seat).points()]
        rings = [cage.ring(points, trunk_weights(points)) for points in (*waist, hips)]
        cage.bridge(rings[1], rings[0], seat, closed=False)
        cage.bridge(rings[2], rings[1], seat, closed=False)
        crotch = xyz([0], 0.805, -0.005)
        above = rings[2] + cage.ring(crotch, trunk_weights(crotch))
    sideways, ahead = np.roll(_SINES, 1), np.roll(_COSINES, 1)
    for band in bands:
        slope = 0.018 * ramp(0.7, 0.78, band.place)
        depth = band.radius * (1.05 + 0.13 * ramp(0.5, 0.78, band.place))
        points = xyz(LEG_X + band.radius * sideways, band.place + slope * sideways, band.z + depth * ahead)
        ring = cage.ring(points, trunk_weights(points * (0, 1, 1) + (LEG_X, 0, 0)))
        if above:
            cage.bridge(ring, above, band.paint)
        above = ring
    mesh = cage.mesh()
    x, y, _ = mesh.positions.T
    # Darker under the top's hem and between the thighs, and faded where the thighs face forward.
    shade = 0.2 * ramp(0.85, 0.95, y) + 0.2 * bump(x, y, (0, 0.76), (0.04, 0.2))
    if seat:
        shade += 0.12 * ramp(0.15, 0.2, y) * (1 - bump(0, y, (0, 0.62), (1, 0.25)) * ramp(0.3, 1, mesh.normals[:, 2]))
    return replace(mesh, weights=bend_joints(mesh.positions, mesh.weights), colours=mesh.colours * (1 - shade[:, None]))


def skirt(girths: Sequence[Girth]) -> Mesh:
    """Upward from inside the hem. It gathers into soft pleats, and drapes over bent knees."""
    cage = Cage()
    _stack(cage, girths, straddle=0.09)
    mesh = cage.mesh()
    x, y, z = mesh.positions.T
    column = np.arctan2(x / 1.5, z)
    pleat = np.cos(10 * column) * ramp(1.02, 0.65, y)
    sideways = xyz(np.cos(column), 0, -np.sin(column)) * (np.sin(10 * column) * ramp(1.02, 0.65, y))[:, None]
    # Cloth over a knee goes wholly with that leg, or a long stride would bring the knee through it.
    weights = blend(mesh.weights, trunk_weights(mesh.positions, 0.03), ramp(0.85, 0.68, y))
    return replace(
        mesh,
        positions=mesh.positions + 0.004 * mesh.normals * pleat[:, None],
        normals=unit(mesh.normals + 0.3 * sideways),
        weights=bend_joints(mesh.positions, weights),
        colours=mesh.colours * (0.96 + 0.04 * pleat[:, None]),
    )


class ShoeOutline(NamedTuple):
    """An outline of a shoe. Its paint covers the band below it."""

    heel_y: float
    toe_y: float
    width: float
    back: float
    front: float
    paint: Paint


def shoes(layers: Sequence[ShoeOutline]) -> Mesh:
    cage = Cage()
    across = np.array([-0.62, 0.5, 1.08, 0.85, 0.68, -0.68, -0.8, -1.05])
    along = np.array([1, 0.98, 0.68, 0.3, 0, 0, 0.3, 0.7])
    below: list[int] = []
    for layer in layers:
        y = layer.heel_y + (layer.toe_y - layer.heel_y) * along**3
        z = layer.back + (layer.front - layer.back) * along
        weights = blend(
            blend(carried(Foot=1), carried(Toes=1), ramp(0.075, 0.14, z)), carried(LowerLeg=1), ramp(0.08, 0.13, y)
        )
        ring = cage.ring(xyz(LEG_X + layer.width * across, y, z), weights)
        if below:
            cage.bridge(below, ring, layer.paint)
        else:
            for corners in ((1, 0, 7, 2), (2, 7, 6, 3), (3, 6, 5, 4)):
                cage.face([ring[corner] for corner in corners], layer.paint)
        below = ring
    mesh = cage.mesh()
    mesh.positions[:, 1] = np.maximum(mesh.positions[:, 1], 0)
    return mesh


def inlaid(cloth: Mesh, depth: Callable[[Array, Array, Array], Array], paint: Paint) -> Mesh:
    """`cloth` with another paint where `depth(x, y, z)` is positive. It is given the distance from the middle as x."""
    x, y, z = cloth.positions.T
    inside = depth(abs(x), y, z)
    inlay = cloth.cut(inside)
    inlay.tints[:], inlay.colours[:] = paint
    return join([cloth.cut(-inside), inlay])


def sewn_on(cloth: Mesh, points: Array, lift: Array | float, paint: Paint, closed: bool = False) -> Mesh:
    """A sheet through (rows, columns, 2) points of x and y, laid on the front of `cloth` and moving with it.

    It faces forward if its columns run toward +x and its rows upward.
    """
    sample = cloth.beneath(points.reshape(-1, 2))
    normals = unit(sample @ cloth.normals)
    lifted = sample @ cloth.positions + normals * np.broadcast_to(lift, points.shape[:2]).reshape(-1, 1)
    sheet = Mesh.sheet(lifted.reshape(*points.shape[:2], 3), paint.colour, paint.tint, closed)
    return replace(sheet, weights=sample @ cloth.weights, normals=unit(sheet.normals + normals))

"""Tops, legs, skirts and shoes, lofted through tables of sections. Lengths are in metres, in body space."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from altiverse.figure.bones import ELBOW_REACH, LEG_X, SHOULDER, bend_joints, carried, strongest_four, trunk_weights
from altiverse.figure.cage import Cage, Paint
from altiverse.figure.mesh import MIRROR, Array, Mesh, blend, circle, ramp, unit, xyz
from skeleton.humanoid import BONE_COUNT, HAND, LOWER_ARM, UPPER_ARM

# Sleeves are modelled hanging this far down and then raised, so that shoulders are roundest as they are mostly seen.
_DROOP = Rotation.from_euler("z", -48, degrees=True).as_matrix()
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


def _stack(cage: Cage, girths: Sequence[Girth]) -> list[int]:
    """Loft the trunk upward, and return its last ring."""
    below: list[int] = []
    for girth in girths:
        ring = cage.ring(girth.points(), trunk_weights(girth.points()))
        if below:
            cage.bridge(below, ring, girth.paint, closed=False)
        below = ring
    return below


def top(waist: Sequence[Girth], yoke: Paint, collar: Sequence[Girth], sleeve: Sequence[Band], ease: float) -> Mesh:
    """`waist` runs up to the chest, `collar` on from the shoulders. `ease` is the cloth's distance from the skin."""
    cage = Cage()
    chest = _stack(cage, waist)
    armpit = Girth(1.268, 0.146 + ease, 0.112 + ease, 0.1 + ease, yoke, -0.002).points()
    weights = trunk_weights(armpit)
    weights[2:5] = carried(upperChest=0.6, chest=0.32, UpperArm=0.05, Shoulder=0.03)
    low = cage.ring(armpit, weights)
    weights[:] = carried(upperChest=1)
    weights[1:6], weights[2:5] = carried(upperChest=0.85, Shoulder=0.15), carried(upperChest=4, Shoulder=3.5, UpperArm=2.5)
    middle = cage.ring(Girth(1.34, 0.153 + ease, 0.092 + ease, 0.097 + ease, yoke, -0.007).points(), weights)
    shoulder = Girth(1.398 + ease, 0.146 + ease, 0.06 + ease, 0.075 + ease, yoke, -0.016, 0.14).points()
    shoulder[3, 1] += 0.012
    shoulder[[2, 4], 2] = 0.03 + ease, -0.063 - ease
    weights[1:6], weights[2:5] = carried(upperChest=0.7, Shoulder=0.3), carried(upperChest=1, Shoulder=6.5, UpperArm=2.5)
    high = cage.ring(shoulder, weights)
    cage.bridge(chest, low, yoke, closed=False)
    cage.bridge(low, middle, yoke, closed=False, gaps=(2, 3))
    cage.bridge(middle, high, yoke, closed=False, gaps=(2, 3))

    below = high
    for girth in collar:
        ring = cage.ring(girth.points(), carried(upperChest=0.85, neck=0.15))
        cage.bridge(below, ring, girth.paint, closed=False)
        below = ring

    below = [high[3], high[2], middle[2], low[2], low[3], low[4], middle[4], high[4]]
    for band in (Band(0.05, 0.051 + ease, yoke), *sleeve):
        near = ramp(0.16, 0.0, band.place)
        share = blend(carried(Shoulder=0.55, upperChest=0.45), carried(Shoulder=1), (1 + _COSINES) / 2)
        forward = 0.007 * np.exp(-(((band.place - ELBOW_REACH) / 0.09) ** 2))  # so a bent elbow keeps its point
        ring_points = xyz(band.place - 0.042 * near * _COSINES, band.radius * _COSINES, band.radius * _SINES + forward)
        ring = cage.ring(SHOULDER + ring_points @ _DROOP.T, blend(carried(UpperArm=1), share, 0.36 * near))
        cage.bridge(below, ring, band.paint)
        below = ring
    return _raise_arms(cage.mesh())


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
    return replace(mesh, weights=bend_joints(mesh.positions, mesh.weights))


def skirt(girths: Sequence[Girth]) -> Mesh:
    """Upward from inside the hem. It gathers into soft pleats."""
    cage = Cage()
    _stack(cage, girths)
    mesh = cage.mesh()
    x, y, z = mesh.positions.T
    pleat = np.cos(12 * np.arctan2(x / 1.3, z)) * ramp(0.98, 0.6, y)
    return replace(mesh, positions=mesh.positions * (1 + 0.02 * xyz(pleat, 0, pleat)), colours=mesh.colours * (0.96 + 0.04 * pleat[:, None]))


class Layer(NamedTuple):
    """An outline of a shoe. Its paint covers the band below it."""

    heel_y: float
    toe_y: float
    width: float
    back: float
    front: float
    paint: Paint


def shoes(layers: Sequence[Layer]) -> Mesh:
    cage = Cage()
    across = np.array([-0.62, 0.5, 1.08, 0.85, 0.68, -0.68, -0.8, -1.05])
    along = np.array([1, 0.98, 0.68, 0.3, 0, 0, 0.3, 0.7])
    below: list[int] = []
    for layer in layers:
        y = layer.heel_y + (layer.toe_y - layer.heel_y) * along**3
        z = layer.back + (layer.front - layer.back) * along
        weights = blend(blend(carried(Foot=1), carried(Toes=1), ramp(0.075, 0.14, z)), carried(LowerLeg=1), ramp(0.08, 0.13, y))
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


def sewn_on(cloth: Mesh, points: Array, lift: Array | float, paint: Paint, closed: bool = False) -> Mesh:
    """A sheet through (rows, columns, 2) points of x and y, laid on the front of `cloth` and moving with it.

    It faces forward if its columns run toward +x and its rows upward.
    """
    triangles = cloth.triangles[cloth.normals[cloth.triangles, 2].min(axis=1) > -0.2]
    corners = cloth.positions[triangles]
    frames = np.concatenate([corners[..., :2], np.ones((len(corners), 3, 1))], axis=2)
    facing = np.linalg.det(frames) > 1e-9
    triangles, corners = triangles[facing], corners[facing]
    flat = points.reshape(-1, 2)
    shares = np.einsum("pi,tij->ptj", np.c_[flat, np.ones(len(flat))], np.linalg.inv(frames[facing]))
    outside = np.minimum(shares.min(axis=2), 0)
    hit = np.argmax(outside * 100 + corners[..., 2].mean(axis=1), axis=1)
    share = shares[np.arange(len(flat)), hit]

    def sample(values: Array) -> Array:
        return np.asarray(np.einsum("pc,pcv->pv", share, values[triangles[hit]]))

    normals = unit(sample(cloth.normals))
    lifted = sample(cloth.positions) + normals * np.broadcast_to(lift, points.shape[:2]).reshape(-1, 1)
    sheet = Mesh.sheet(lifted.reshape(*points.shape[:2], 3), paint.colour, paint.tint, closed)
    return replace(sheet, weights=sample(cloth.weights), normals=unit(sheet.normals + normals))

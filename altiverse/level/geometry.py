"""The faces of a level in world space, and the hashed grids on the floor plan that find them.

There is a grid for each tier of size, so a face is listed in few cells however large it is. The lists are linked both
ways, so moving or removing a solid costs the same in any level.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from altiverse_kernels.jit import helper, inlined, kernel
from skeleton.core.humanoid import Doubles, Floats, Ints
from skeleton.gait.trajectory import Record, Records

STEP_HEIGHT = 0.41  # the highest kerb or stair that a body steps up or down
BODY_RADIUS = 0.2  # how near a body's middle comes to a wall
LEVEL_ENOUGH = math.cos(math.radians(50.0))  # the upward part of the normal of the steepest slope that can be climbed
SEAM = 5e-4  # metres by which a mesh's faces overlap, since rounding leaves cracks between them
_MOST_CELLS = 64  # that one face is listed in
_TIERS, _FREE = 0, 1  # in `Geometry.state`: a bit for each tier in use, and the first spare entry

FACE = np.dtype(
    [
        *((name, np.float32) for name in ("west", "east", "bottom", "top", "south", "north")),
        ("skirt", np.float32),  # how much further off than from a wall a body stops, where it is too steep to climb
        ("solid", np.int32),  # the key of what it belongs to
        ("entry", np.int32),  # the first of its own, or -1
        ("closed", np.int32),  # 1 if it is the outside of a solid shape, and 0 if it counts from both sides
        ("normal", np.float32, (3,)),
        ("corners", np.float32, (4, 3)),
    ]
)
# A face in a cell. `sibling` leads through one face's entries, or through the spare ones.
ENTRY = np.dtype([("cell", np.int64), *((name, np.int32) for name in ("face", "next", "previous", "sibling"))])


class Geometry(NamedTuple):
    faces: Records
    entries: Records
    buckets: Ints  # the first entry of each, or -1; their number is a power of two
    found: Ints  # what `gather` found
    state: NDArray[np.int64]

    @classmethod
    def blank(cls, faces: int, entries: int) -> "Geometry":
        buckets, state = np.full(1 << entries.bit_length(), -1, np.int32), np.zeros(2, np.int64)
        geometry = cls(np.zeros(faces, FACE), np.zeros(entries, ENTRY), buckets, np.zeros(faces, np.int32), state)
        geometry.faces["entry"] = -1
        geometry.entries["sibling"] = np.arange(1, entries + 1)
        geometry.entries["sibling"][-1] = -1
        return geometry


@inlined
def is_empty(geometry: Geometry) -> bool:
    return bool(geometry.state[_TIERS] == 0)


@inlined
def _cell(tier: int, east: int, north: int) -> int:
    return ((east * 2_147_483_659 + north) << 4) + tier


@inlined
def _bucket(cell: int, count: int) -> int:
    return ((cell * 0x2545F4914F6CDD1D) >> 32) & (count - 1)


@helper
def gather(geometry: Geometry, west: float, east: float, bottom: float, top: float, south: float, north: float) -> int:
    """Write into `geometry.found`, once each, the faces whose bounds meet a box. Returns how many."""
    count, tier, tiers, scale = 0, 0, geometry.state[_TIERS], 1.0
    while tiers >> tier:
        if tiers >> tier & 1:
            first_column, first_row = math.floor(west * scale), math.floor(south * scale)
            column, row = first_column, first_row
            while column <= east * scale:
                cell = _cell(tier, column, row)
                at = geometry.buckets[_bucket(cell, len(geometry.buckets))]
                while at >= 0:
                    entry = geometry.entries[at]
                    face, at = geometry.faces[entry.face], entry.next
                    meets = (face.west <= east) & (face.east >= west) & (face.south <= north) & (face.north >= south)
                    meets &= (face.bottom <= top) & (face.top >= bottom) & (entry.cell == cell)
                    new = (column == first_column) | (face.west * scale >= column)
                    if meets & new & ((row == first_row) | (face.south * scale >= row)):
                        geometry.found[count] = entry.face
                        count += 1
                row += 1
                if row > north * scale:
                    column, row = column + 1, first_row
        tier, scale = tier + 1, scale / 8.0
    return count


@inlined
def _unlist(geometry: Geometry, face: Record) -> None:
    while face.entry >= 0:
        at = face.entry
        entry = geometry.entries[at]
        if entry.previous >= 0:
            geometry.entries[entry.previous].next = entry.next
        else:
            geometry.buckets[_bucket(entry.cell, len(geometry.buckets))] = entry.next
        if entry.next >= 0:
            geometry.entries[entry.next].previous = entry.previous
        face.entry, entry.sibling = entry.sibling, geometry.state[_FREE]
        geometry.state[_FREE] = at


@inlined
def _list(geometry: Geometry, index: int) -> bool:
    face, tier, scale = geometry.faces[index], 0, 1.0
    while ((face.east - face.west) * scale + 1.0) * ((face.north - face.south) * scale + 1.0) > _MOST_CELLS:
        tier, scale = tier + 1, scale / 8.0
    geometry.state[_TIERS] |= 1 << tier
    for column in range(math.floor(face.west * scale), math.floor(face.east * scale) + 1):
        for row in range(math.floor(face.south * scale), math.floor(face.north * scale) + 1):
            at = geometry.state[_FREE]
            if at < 0:
                return False
            entry, cell = geometry.entries[at], _cell(tier, column, row)
            bucket = _bucket(cell, len(geometry.buckets))
            geometry.state[_FREE] = entry.sibling
            entry.cell, entry.face, entry.next, entry.previous = cell, index, geometry.buckets[bucket], -1
            if entry.next >= 0:
                geometry.entries[entry.next].previous = at
            entry.sibling, face.entry, geometry.buckets[bucket] = face.entry, at, at
    return True


@inlined
def _measure(face: Record, outward: float) -> bool:
    """Work out the normal and the bounds from the corners. False if it has no area."""
    at = face.corners
    ax, ay, az = at[2, 0] + 0.0 - at[0, 0], at[2, 1] + 0.0 - at[0, 1], at[2, 2] + 0.0 - at[0, 2]
    bx, by, bz = at[3, 0] + 0.0 - at[1, 0], at[3, 1] + 0.0 - at[1, 1], at[3, 2] + 0.0 - at[1, 2]
    x, y, z = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
    area = math.sqrt(x * x + y * y + z * z)
    if not area > 1e-10:
        return False
    face.normal[0], face.normal[1], face.normal[2] = x * outward / area, y * outward / area, z * outward / area
    up = face.normal[1] if face.closed else abs(face.normal[1])
    face.skirt = 0.0
    if 0.0 < up < LEVEL_ENOUGH:  # walls are felt at the knee, and the foot of this one is nearer than that
        face.skirt = max(STEP_HEIGHT * up / math.sqrt(1.0 - up * up) + 0.05 - BODY_RADIUS, 0.0)
    face.west = face.bottom = face.south = math.inf
    face.east = face.top = face.north = -math.inf
    margin = face.skirt + (0.0 if face.closed else SEAM)
    for corner in range(4):
        face.west, face.east = min(face.west, at[corner, 0] - margin), max(face.east, at[corner, 0] + margin)
        face.bottom, face.top = min(face.bottom, at[corner, 1]), max(face.top, at[corner, 1])
        face.south, face.north = min(face.south, at[corner, 2] - margin), max(face.north, at[corner, 2] + margin)
    return True


@kernel
def place_faces(geometry: Geometry, first: int, corners: Floats, matrix: Doubles, outward: float) -> bool:
    """Put `corners` (faces, 4, 3), times `matrix`, in the rows from `first` on. False if the entries ran out.

    `outward` is -1 if the matrix mirrors, and 0 only takes the rows out of the grids.
    """
    for index in range(len(corners)):
        face = geometry.faces[first + index]
        _unlist(geometry, face)
        for corner in range(4):
            x, y, z = corners[index, corner, 0], corners[index, corner, 1], corners[index, corner, 2]
            for axis in range(3):
                moved = x * matrix[0, axis] + y * matrix[1, axis] + z * matrix[2, axis]
                face.corners[corner, axis] = moved + matrix[3, axis]
        if outward != 0.0 and _measure(face, outward) and not _list(geometry, first + index):
            return False
    return True

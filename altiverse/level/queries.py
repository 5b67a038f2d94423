"""What a body asks of a level: the floor under it, the ceiling over it, the nearest wall, and what a ray meets.

A body is an upright cylinder from the knee to the head, that stands on whatever is under its middle.
"""

import math

from altiverse.level.geometry import LEVEL_ENOUGH, SEAM, STEP_HEIGHT, Geometry, gather
from altiverse_kernels.jit import helper, inlined, kernel
from skeleton.core.maths import Vec, clamp
from skeleton.gait.trajectory import Record

NO_FLOOR = -math.inf
PACE = 0.15  # metres between the places at which a moving body is tried: less than its radius, so it skips no wall
_SOLE = 0.12  # metres from its middle at which a body still finds support
_WADING = 1.1  # metres: a body that is put no deeper than this into something stands on top of it
_FAR = 1e9


@inlined
def body_height(eyes: float) -> float:
    return max(1.07 * eyes, STEP_HEIGHT + 0.2)


@helper
def _height(face: Record, x: float, z: float) -> float:
    """Where a vertical line meets the face, or NaN."""
    if abs(face.normal[1]) < 0.02:
        return math.nan
    at, least, most = face.corners, 0.0, 0.0
    for corner in range(4):
        ax, az, bx, bz = at[corner, 0] - x, at[corner, 2] - z, at[corner - 1, 0] - x, at[corner - 1, 2] - z
        side, slack = ax * bz - az * bx, 0.0 if face.closed else SEAM * (abs(ax - bx) + abs(az - bz))
        least, most = min(least, side + slack), max(most, side - slack)
    if least < -1e-9 and most > 1e-9:
        return math.nan
    rise = (face.normal[0] * (at[0, 0] - x) + face.normal[2] * (at[0, 2] - z)) / face.normal[1]
    return clamp(at[0, 1] + rise, face.bottom + 0.0, face.top + 0.0)


@helper
def floor_at(geometry: Geometry, x: float, top: float, z: float) -> tuple[float, int]:
    """The highest surface that is no higher than `top`, and the key of its solid; or NO_FLOOR and -1."""
    best, solid = NO_FLOOR, -1
    for index in range(gather(geometry, x, x, -_FAR, top, z, z)):
        face = geometry.faces[geometry.found[index]]
        if face.top >= best and (face.normal[1] > 0.0 or not face.closed):
            height = _height(face, x, z)
            if best <= height <= top and (height > best or face.solid > solid):
                best, solid = height, face.solid
    return best, solid


@helper
def is_broad(geometry: Geometry, x: float, z: float, reach: float, bottom: float, top: float) -> bool:
    """Whether one face between two heights is the floor at `reach` to the north, south, east and west."""
    for index in range(gather(geometry, x, x, bottom, top, z, z)):
        face, sides = geometry.faces[geometry.found[index]], 0
        while sides < 4 and (face.normal[1] > 0.0 or not face.closed):
            away = reach if sides & 1 else -reach
            if not bottom < _height(face, x + away * (sides >> 1), z + away * (1 - (sides >> 1))) <= top:
                break
            sides += 1
        if sides == 4:
            return True
    return False


@helper
def ceiling_at(geometry: Geometry, x: float, bottom: float, z: float) -> tuple[float, bool, bool]:
    """The lowest surface above `bottom`, or infinity; whether it faces up; and whether the point is inside a solid."""
    best, upward, depth = math.inf, False, 0
    for index in range(gather(geometry, x, x, bottom, _FAR, z, z)):
        face = geometry.faces[geometry.found[index]]
        height = _height(face, x + 1.3e-5, z + 0.7e-5)  # off the seams, where two faces would be counted for one
        if height > bottom:
            depth += face.closed if face.normal[1] > 0.0 else -face.closed
            if height < best:
                best, upward = height, face.normal[1] > 0.0
    return best, upward, depth > 0


@helper
def support(geometry: Geometry, x: float, y: float, z: float) -> float:
    """The floor for a body whose feet were at `y`. It steps up, spans a crack, and may overhang a ledge a little."""
    floor = floor_at(geometry, x, y + STEP_HEIGHT, z)[0]
    if floor > y - 0.1:
        return floor
    spanned, edge, last = floor, floor, floor
    for side in range(4):
        away = _SOLE if side & 1 else -_SOLE
        beside = floor_at(geometry, x + away * (side >> 1), y + STEP_HEIGHT, z + away * (1 - (side >> 1)))[0]
        if side & 1:
            spanned = max(spanned, min(beside, last))
        edge, last = max(edge, beside), beside
    return edge if spanned < y - STEP_HEIGHT <= edge else spanned


@helper
def follow(geometry: Geometry, x: float, y: float, z: float, dx: float, dz: float) -> float:
    """The height at which a body ends that goes this far over the floor. Over a drop it stays as it was."""
    paces = min(math.ceil(math.sqrt(dx * dx + dz * dz) / PACE), 400)
    for pace in range(1, paces + 1):
        floor = support(geometry, x + dx * pace / paces, y, z + dz * pace / paces)
        if floor >= y - STEP_HEIGHT:
            y = floor
    return y


@helper
def _nearer(x: float, z: float, ax: float, az: float, bx: float, bz: float) -> tuple[float, float]:
    """The point (x, z), or the one from a to b that is nearest to the origin, if that is nearer."""
    dx, dz = bx - ax, bz - az
    share = clamp(-(ax * dx + az * dz) / max(dx * dx + dz * dz, 1e-18), 0.0, 1.0)
    ax, az = ax + dx * share, az + dz * share
    return (ax, az) if ax * ax + az * az < x * x + z * z else (x, z)


@inlined
def _toward(face: Record, x: float, z: float, bottom: float, top: float) -> tuple[float, float]:
    """The way on the floor plan to the nearest of the outline of that part of a face which is between two heights."""
    at, near_x, near_z = face.corners, _FAR, _FAR
    first_x = first_z = last_x = last_z = math.nan
    for corner in range(4):
        ax, ay, az = at[corner - 1, 0] - x, at[corner - 1, 1] + 0.0, at[corner - 1, 2] - z
        dx, dy, dz = at[corner, 0] - x - ax, at[corner, 1] - ay, at[corner, 2] - z - az
        if max(ay, ay + dy) < bottom or min(ay, ay + dy) > top:
            continue
        start, end = 0.0, 1.0
        if dy != 0.0:
            start, end = (clamp(ay, bottom, top) - ay) / dy, (clamp(ay + dy, bottom, top) - ay) / dy
        if math.isnan(first_x):
            first_x, first_z = last_x, last_z = ax + dx * start, az + dz * start
        near_x, near_z = _nearer(near_x, near_z, last_x, last_z, ax + dx * start, az + dz * start)
        last_x, last_z = ax + dx * end, az + dz * end
        near_x, near_z = _nearer(near_x, near_z, ax + dx * start, az + dz * start, last_x, last_z)
    return _nearer(near_x, near_z, last_x, last_z, first_x, first_z)


@helper
def nearest_wall(
    geometry: Geometry, x: float, z: float, bottom: float, top: float, reach: float, way_x: float, way_z: float
) -> tuple[float, float, float, int]:
    """The distance to whatever is nearest between two heights, the direction away from it, and its solid's key.

    With nothing within `reach`, that is the distance and the key is -1. Given a way, what lies behind or beside does
    not count. Nor does a solid that the point is inside: a body may walk out of that.
    """
    least, out_x, out_z, solid = reach, 0.0, 0.0, -1
    for index in range(gather(geometry, x - reach, x + reach, bottom, top, z - reach, z + reach)):
        face = geometry.faces[geometry.found[index]]
        if face.closed and face.normal[1] >= LEVEL_ENOUGH:
            continue  # its sides stand for it
        dx, dz = _toward(face, x, z, bottom, top)
        distance = math.sqrt(dx * dx + dz * dz)
        if distance - face.skirt >= least or distance < 1e-9:
            continue
        if face.closed and (face.normal[1] < -0.999 or dx * face.normal[0] + dz * face.normal[2] > 1e-6):
            continue
        if (way_x != 0.0 or way_z != 0.0) and dx * way_x + dz * way_z < 1e-4 * distance:
            continue
        if not bottom <= _height(face, x, z) <= top:  # or else it passes through the body already
            least, out_x, out_z, solid = distance - face.skirt, -dx / distance, -dz / distance, face.solid
    return least, out_x, out_z, solid


@inlined
def _away_from(face: Record, x: float, y: float, z: float) -> Vec:
    """From the nearest point of a face to the given one."""
    at, (nx, ny, nz) = face.corners, (face.normal[0] + 0.0, face.normal[1] + 0.0, face.normal[2] + 0.0)
    best, least, left, right = (0.0, 0.0, 0.0), math.inf, False, False
    for corner in range(4):
        px, py, pz = x - at[corner - 1, 0], y - at[corner - 1, 1], z - at[corner - 1, 2]
        dx, dy, dz = px - (x - at[corner, 0]), py - (y - at[corner, 1]), pz - (z - at[corner, 2])
        length = dx * dx + dy * dy + dz * dz
        if length > 1e-14:
            side = nx * (dy * pz - dz * py) + ny * (dz * px - dx * pz) + nz * (dx * py - dy * px)
            left, right = left or side > 0.0, right or side < 0.0
            share = clamp((px * dx + py * dy + pz * dz) / length, 0.0, 1.0)
            px, py, pz = px - dx * share, py - dy * share, pz - dz * share
            if px * px + py * py + pz * pz < least:
                best, least = (px, py, pz), px * px + py * py + pz * pz
    above = nx * (x - at[0, 0]) + ny * (y - at[0, 1]) + nz * (z - at[0, 2])
    return best if left and right else (nx * above, ny * above, nz * above)


@kernel
def sweep_ball(geometry: Geometry, start: Vec, way: Vec, distance: float, radius: float) -> tuple[float, Vec, int]:
    """How far a ball gets along the unit vector `way`, the normal there, and the key of what stops it, or -1."""
    normal, solid, done, radius = (0.0, 0.0, 0.0), -1, 0.0, max(radius, 1e-4)
    leg = 2.0 * max(radius, 1.0) / max(math.sqrt(way[0] * way[0] + way[2] * way[2]), 1e-6)
    while done < distance:
        half = min(leg, distance - done) / 2.0
        x, y, z = (
            start[0] + way[0] * (done + half),
            start[1] + way[1] * (done + half),
            start[2] + way[2] * (done + half),
        )
        wide, high, deep = abs(way[0]) * half + radius, abs(way[1]) * half + radius, abs(way[2]) * half + radius
        for index in range(gather(geometry, x - wide, x + wide, y - high, y + high, z - deep, z + deep)):
            face, gone = geometry.faces[geometry.found[index]], 0.0
            if face.closed and way[0] * face.normal[0] + way[1] * face.normal[1] + way[2] * face.normal[2] > -1e-6:
                continue  # it is on its way out
            for _ in range(24):  # Newton's method, which never overshoots: the distance to a face is convex
                dx, dy, dz = _away_from(
                    face, start[0] + way[0] * gone, start[1] + way[1] * gone, start[2] + way[2] * gone
                )
                gap = math.sqrt(dx * dx + dy * dy + dz * dz)
                closing = -(dx * way[0] + dy * way[1] + dz * way[2]) / gap
                if not closing > 1e-6 or gone >= distance:
                    break
                if gap < radius + 1e-5:
                    distance, normal, solid = gone, (dx / gap, dy / gap, dz / gap), face.solid
                    break
                gone += (gap - radius) / closing
        done += leg
    return distance, normal, solid


@helper
def landing(geometry: Geometry, x: float, y: float, z: float) -> float:
    """The floor for a body that is put here: under it, or else the top of the step or the hill that it is in."""
    floor = support(geometry, x, y, z)
    for _ in range(8):
        above, upward, _inside = ceiling_at(geometry, x, max(floor, y) + 0.01, z)
        if above < math.inf and upward and (floor == NO_FLOOR or above < y + _WADING):
            floor = above
        else:
            break
    return floor


@kernel
def column(geometry: Geometry, x: float, y: float, z: float) -> tuple[float, float, float, bool]:
    """For a point: the floor beneath, the `landing`, the surface above, and whether that faces up."""
    above, upward, _inside = ceiling_at(geometry, x, y, z)
    return floor_at(geometry, x, y, z)[0], landing(geometry, x, y, z), above, upward

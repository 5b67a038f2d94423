"""The geometry of getting round things, on the floor plan.

Every obstacle is a box with rounded corners, so a circle is one with no sides. It is a row of `SHAPE` numbers.
"""

import math

from altiverse_kernels.jit import helper, inlined, kernel
from skeleton.core.humanoid import Doubles, Ints
from skeleton.core.maths import clamp

CENTRE_X, CENTRE_Z, HALF_X, HALF_Z, ROUNDING, SINE, COSINE = range(7)
BOTTOM, TOP = 7, 8  # in a level, it stops only those whose feet are between these heights
SHAPE = 9
BERTH = 0.3  # how near a body's middle plans to come to an obstacle, where there is room


@inlined
def _local(shape: Doubles, x: float, z: float) -> tuple[float, float]:
    x, z = x - shape[CENTRE_X], z - shape[CENTRE_Z]
    return x * shape[COSINE] - z * shape[SINE], x * shape[SINE] + z * shape[COSINE]


@helper
def clearance(shape: Doubles, x: float, z: float) -> tuple[float, float, float]:
    """The distance from an obstacle to a point, negative inside, and the direction in which it grows."""
    u, v = _local(shape, x, z)
    beyond_u, beyond_v = abs(u) - shape[HALF_X], abs(v) - shape[HALF_Z]
    if beyond_u > 0.0 and beyond_v > 0.0:
        distance = math.sqrt(beyond_u * beyond_u + beyond_v * beyond_v)
        out_u, out_v = beyond_u / distance, beyond_v / distance
    else:
        distance = max(beyond_u, beyond_v)
        out_u, out_v = (1.0, 0.0) if beyond_u > beyond_v else (0.0, 1.0)
    out_u, out_v = math.copysign(out_u, u), math.copysign(out_v, v)
    sine, cosine = shape[SINE], shape[COSINE]
    return distance - shape[ROUNDING], out_u * cosine + out_v * sine, out_v * cosine - out_u * sine


@helper
def in_sight(shapes: Doubles, x0: float, z0: float, x1: float, z1: float, berth: float) -> bool:
    """Whether a straight walk keeps `berth` from everything, or at least comes no nearer than its own ends are."""
    for shape in shapes:
        (u0, v0), (u1, v1) = _local(shape, x0, z0), _local(shape, x1, z1)
        half_u, half_v, du, dv = shape[HALF_X], shape[HALF_Z], u1 - u0, v1 - v0
        margin = berth + shape[ROUNDING]
        if min(u0, u1) > half_u + margin or max(u0, u1) < -half_u - margin:
            continue
        if min(v0, v1) > half_v + margin or max(v0, v1) < -half_v - margin:
            continue
        ends = min(clearance(shape, x0, z0)[0], clearance(shape, x1, z1)[0])
        if ends < 0.0:
            continue  # a body may walk out of what it is in
        overlaps = min(u0, u1) < half_u and max(u0, u1) > -half_u and min(v0, v1) < half_v and max(v0, v1) > -half_v
        if overlaps and abs(u0 * dv - v0 * du) < half_u * abs(dv) + half_v * abs(du):
            return False
        for corner in range(4):
            u, v = (half_u if corner & 1 else -half_u) - u0, (half_v if corner & 2 else -half_v) - v0
            along = clamp((u * du + v * dv) / max(du * du + dv * dv, 1e-12), 0.0, 1.0)
            if math.sqrt((u - along * du) ** 2 + (v - along * dv) ** 2) - shape[ROUNDING] < min(berth, ends) - 0.01:
                return False
    return True


@kernel
def search(shapes: Doubles, points: Doubles, berth: float, costs: Doubles, previous: Ints) -> bool:
    """A* from `points[0]` to `points[1]` through those that see each other. `previous` then leads back from 1 to 0.

    `costs` (points, 2) is scratch: the length so far, and the least that the whole way can be, or -1 once visited.
    """
    for index in range(len(points)):
        costs[index, 0] = costs[index, 1] = 0.0 if index == 0 else 1e18
        for shape in shapes:
            if index > 1 and clearance(shape, points[index, 0], points[index, 1])[0] < berth - 0.01:
                costs[index, 1] = -1.0
    while True:
        best, least = -1, 1e18
        for index in range(len(points)):
            if 0.0 <= costs[index, 1] < least:
                best, least = index, costs[index, 1]
        if best == 1 or best < 0:
            return best == 1
        costs[best, 1] = -1.0
        for index in range(len(points)):
            x, z = points[index, 0], points[index, 1]
            cost = costs[best, 0] + math.sqrt((x - points[best, 0]) ** 2 + (z - points[best, 1]) ** 2) + 0.01
            better = costs[index, 1] >= 0.0 and cost < costs[index, 0]
            if better and in_sight(shapes, points[best, 0], points[best, 1], x, z, berth):
                costs[index, 0], previous[index] = cost, best
                costs[index, 1] = cost + math.sqrt((x - points[1, 0]) ** 2 + (z - points[1, 1]) ** 2)

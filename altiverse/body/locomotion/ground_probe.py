"""Asks the game's ground where a foot will land, and how it must swing to get there.

All is in floor space, whose x is the game's -x.
"""

import math
from collections.abc import Callable

import numpy as np

from skeleton.core.maths import smoothstep
from skeleton.gait.feet import ARC_KNOTS, COMMITTED
from skeleton.gait.trajectory import Record

Ground = Callable[[float, float], float]

_EDGE = 0.03  # metres: the least step in height that is an edge
_SAMPLING = 0.03  # metres between the points at which an edge is looked for
_STEEPEST = 0.8  # metres that a foot rises or falls at most, reckoned over a whole swing
_GAP = 0.07  # metres that a foot leaves between itself and a riser


def probe(ground: Ground, foot: Record, build: Record, size: float) -> None:
    """Tell a foot the height and slope of its landing place."""
    back, front = -float(build["heel_behind"]) * size, float(build["ball_ahead"] + build["toe_length"]) * size
    yaw, swinging, middle = float(foot["to_yaw"]), bool(foot["swinging"]), (back + front) / 2
    dx, dz, x, z = math.sin(yaw), math.cos(yaw), float(foot["to_x"]), float(foot["to_z"])
    free = swinging and not foot["shuffling"] and foot["swing"] < COMMITTED - 0.15  # to be aimed elsewhere
    if free and foot["fenced"] and math.dist((x, z), (foot["goal_x"], foot["goal_z"])) > 0.5 * build["leg"] * size:
        x, z, foot["fenced"] = float(foot["goal_x"]), float(foot["goal_z"]), False

    def height(ahead: float, aside: float = 0.0) -> float:
        return ground(-x - dx * ahead - dz * aside, z + dz * ahead - dx * aside)

    gap = _GAP if free and not foot["fenced"] else 0.0
    heel, under, toe = height(back - gap), height(middle), height(front + gap)
    foot["probe"] = False
    if not math.isfinite(heel + under + toe):
        return
    grade = (toe - heel) / (front - back + 2 * gap)
    even = abs((heel + toe) / 2 - under) < 0.01 and abs(grade) < 1.0
    if even and abs(grade) > 0.3:  # three treads in a row look like a ramp
        even = abs(height(middle + 0.04) - under - 0.04 * grade) < 0.006
    sideways = (height(middle, 0.05) - under) / 0.05 if even else 0.0
    grade, sideways = grade if even else 0.0, sideways if abs(sideways) < 0.55 else 0.0
    level = under - grade * middle if even else max(heel, under, toe)  # astride an edge, it stands on the higher side
    grade_x, grade_z = grade * dx + sideways * dz, grade * dz - sideways * dx
    if swinging:
        way_x, way_z, start = x - float(foot["from_x"]), z - float(foot["from_z"]), float(foot["from_y"])
        way, unexplained = math.hypot(way_x, way_z), level - start - grade_x * way_x - grade_z * way_z
        bulge = ground(way_x / 2 - x, z - way_z / 2) - (start + level) / 2
        rough = abs(unexplained) > _EDGE + (0.06 * way if grade else 0.0) or bulge > _EDGE
        foot["rough"] |= rough or not even
        foot["hump"] = 0.0 if foot["rough"] else max(0.0, bulge)
        if foot["rough"]:
            if free and not foot["fenced"] and grade == 0:
                shift = _fence(foot, lambda at: height(middle + at) - under, (front - back) / 2, x * dx + z * dz)
                x, z = x + dx * shift, z + dz * shift
                level = max(filter(math.isfinite, (under, height(back), height(front))))
                _move_landing(foot, x, z)
            _plan_arc(ground, foot, level, back, front)
        elif way > 0.3:  # the plane passes through both ends of the step
            grade_x, grade_z = grade_x + unexplained * way_x / way**2, grade_z + unexplained * way_z / way**2
    foot["ground"], foot["ground_x"], foot["ground_z"] = level, x, z
    foot["ground_slope"], foot["grade_x"], foot["grade_z"] = math.atan(grade), grade_x, grade_z


def _fence(foot: Record, above: Callable[[float], float], half: float, place: float) -> float:
    """Keep the sole, of this `half` length, on the tread under its middle. Returns how far it must move for that."""
    room = []
    for way in (-1, 1):
        steps = (step * _SAMPLING for step in range(1, math.ceil(min(2 * half + _GAP, 1.0) / _SAMPLING) + 1))
        edge = next((at for at in steps if abs(above(way * at)) > _EDGE), 2 * half + _GAP)
        drops = above(way * edge) < -_EDGE  # it may overhang a drop, but must clear a riser
        room.append(edge - _SAMPLING + (0.0 if drops else -half - _GAP))
    least, most = -room[0], room[1]
    if least > most:
        least = most = (least + most) / 2
    foot["fenced"], foot["fence_yaw"] = True, foot["to_yaw"]
    foot["fence_least"], foot["fence_most"] = place + least, place + most
    return min(max(0.0, least), most)


def _move_landing(foot: Record, x: float, z: float) -> None:
    """As `feet.aim` does, but at once."""
    along = smoothstep(0.0, 0.96, float(foot["swing"]))
    for axis, place in (("x", x), ("z", z)):
        foot["bend_" + axis] -= (place - foot["to_" + axis]) * along / (1 - along)
        foot["to_" + axis] = place


def _plan_arc(ground: Ground, foot: Record, level: float, back: float, front: float) -> None:
    """The heights of the rest of a swing: a string drawn taut over whatever the heel and the toes will pass."""
    now = min(float(foot["swing"]), 0.99)
    from_x, from_z, from_yaw = (float(foot["from_" + name]) for name in ("x", "z", "yaw"))
    to_x, to_z, to_yaw = (float(foot["to_" + name]) for name in ("x", "z", "yaw"))
    from_x, from_z = from_x + float(foot["bend_x"]), from_z + float(foot["bend_z"])
    hull = [(0, float(foot["y"]))]
    for knot in range(1, ARC_KNOTS):
        along = smoothstep(0.0, 0.96, now + (1 - now) * knot / (ARC_KNOTS - 1))
        x, z, yaw = (a + (b - a) * along for a, b in ((from_x, to_x), (from_z, to_z), (from_yaw, to_yaw)))
        reaches = (back - 0.015, front + 0.015)
        needed = max(ground(-x - math.sin(yaw) * at, z + math.cos(yaw) * at) for at in reaches)
        if knot == ARC_KNOTS - 1:
            needed = level
        elif not -math.inf < needed < max(level, hull[0][1]) + 0.4:  # a wall, or no number
            continue
        done, left = (_STEEPEST * (1 - now) * count / (ARC_KNOTS - 1) for count in (knot, ARC_KNOTS - 1 - knot))
        if left:  # to graze an edge shows less than to jump it
            needed = min(needed, hull[0][1] + done, level + left)
        while len(hull) > 1:
            (first, low), (second, high) = hull[-2:]
            if (high - low) * (knot - first) > (needed - low) * (second - first):
                break
            hull.pop()
        hull.append((knot, needed))
    knots, heights = np.transpose(hull)
    foot["arc"], foot["arc_from"] = np.interp(np.arange(ARC_KNOTS), knots, heights), now

"""Asks the ground where a foot will land, and how it must swing to get there.

All is in floor space, whose x is the game's -x. The same code runs compiled over a level, and as plain Python over a
game's own `world.ground`, which a kernel cannot call.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from altiverse.level.geometry import STEP_HEIGHT, Geometry
from altiverse.level.queries import floor_at, follow
from altiverse_kernels.direct import direct
from altiverse_kernels.jit import helper, kernel
from skeleton.core.humanoid import Floats, Ints
from skeleton.core.maths import lerp, smoothstep
from skeleton.gait.feet import ARC_KNOTS, COMMITTED
from skeleton.gait.trajectory import Record, Records

Height = Callable[[float, float], float]
Sole = tuple[float, float, float, float]  # x and z, and the direction in which it points

_EDGE = 0.03  # metres: the least step in height that is an edge
_SAMPLING = 0.03  # metres between the points at which an edge is looked for
_STEEPEST = 0.8  # metres that a foot rises or falls at most, reckoned over a whole swing
_GAP = 0.07  # metres that a foot leaves between itself and a riser


class Ground(NamedTuple):
    """A game's function, or else the storey of a level that lies between two heights."""

    function: Height | None
    geometry: Geometry
    bottom: float
    top: float
    otherwise: float  # the height beyond a ledge


@helper
def _ask(function: Height | None, ground: Ground, x: float, z: float) -> float:
    if function is not None:  # numba drops this branch, since the argument is None there
        return function(x, z)
    floor = floor_at(ground.geometry, x, ground.top, z)[0]
    return floor if floor >= ground.bottom else ground.otherwise


@helper
def _height(ground: Ground, sole: Sole, ahead: float, aside: float) -> float:
    x, z, dx, dz = sole
    return _ask(ground.function, ground, -x - dx * ahead - dz * aside, z + dz * ahead - dx * aside)


@direct
@kernel
def probe_all(
    rows: Ints, geometry: Geometry, states: Records, feet: Records, body: Records, models: Ints, sizes: Floats
) -> None:
    """`probe` each foot that asks, on the storey that its body is on."""
    for row in rows:
        for side in range(2):
            foot, state = feet[row, side], states[row]
            if foot.probe:
                y = state.root_y
                there = follow(
                    geometry, -state.root_x, y, state.root_z, state.root_x - foot.to_x, foot.to_z - state.root_z
                )
                ground = Ground(None, geometry, min(y, there) - STEP_HEIGHT, max(y, there) + STEP_HEIGHT, there)
                probe(ground, foot, body[models[row]], sizes[row] + 0.0)


@helper
def probe(ground: Ground, foot: Record, build: Record, size: float) -> None:
    """Tell a foot the height and slope of its landing place."""
    back, front = -float(build["heel_behind"]) * size, float(build["ball_ahead"] + build["toe_length"]) * size
    yaw, swinging, middle = float(foot["to_yaw"]), bool(foot["swinging"]), (back + front) / 2
    dx, dz, x, z = math.sin(yaw), math.cos(yaw), float(foot["to_x"]), float(foot["to_z"])
    free = swinging and not foot["shuffling"] and foot["swing"] < COMMITTED - 0.15  # to be aimed elsewhere
    if free and foot["fenced"] and math.hypot(x - foot["goal_x"], z - foot["goal_z"]) > 0.5 * build["leg"] * size:
        x, z, foot["fenced"] = float(foot["goal_x"]), float(foot["goal_z"]), False
    sole, gap = (x, z, dx, dz), _GAP if free and not foot["fenced"] else 0.0
    heel, toe = _height(ground, sole, back - gap, 0.0), _height(ground, sole, front + gap, 0.0)
    under = _height(ground, sole, middle, 0.0)
    foot["probe"] = False
    if not math.isfinite(heel + under + toe):
        return
    grade = (toe - heel) / (front - back + 2 * gap)
    even = abs((heel + toe) / 2 - under) < 0.01 and abs(grade) < 1.0
    if even and abs(grade) > 0.3:  # three treads in a row look like a ramp
        even = abs(_height(ground, sole, middle + 0.04, 0.0) - under - 0.04 * grade) < 0.006
    sideways = (_height(ground, sole, middle, 0.05) - under) / 0.05 if even else 0.0
    grade, sideways = grade if even else 0.0, sideways if abs(sideways) < 0.55 else 0.0
    level = under - grade * middle if even else max(heel, under, toe)  # astride an edge, it stands on the higher side
    grade_x, grade_z = grade * dx + sideways * dz, grade * dz - sideways * dx
    if swinging:
        way_x, way_z, start = x - float(foot["from_x"]), z - float(foot["from_z"]), float(foot["from_y"])
        way, unexplained = math.hypot(way_x, way_z), level - start - grade_x * way_x - grade_z * way_z
        bulge = _ask(ground.function, ground, way_x / 2 - x, z - way_z / 2) - (start + level) / 2
        if not even or bulge > _EDGE or abs(unexplained) > _EDGE + (0.06 * way if grade != 0.0 else 0.0):
            foot["rough"] = True
        foot["hump"] = bulge if bulge > 0.0 and not foot["rough"] else 0.0
        if foot["rough"]:
            if free and not foot["fenced"] and grade == 0:
                shift = _fence(ground, foot, sole, middle, under, (front - back) / 2)
                x, z, level = x + dx * shift, z + dz * shift, under
                for end in (back, front):
                    height = _height(ground, (x, z, dx, dz), end, 0.0)
                    level = height if height > level else level
                _move_landing(foot, x, z)
            _plan_arc(ground, foot, level, back, front)
        elif way > 0.3:  # the plane passes through both ends of the step
            grade_x, grade_z = grade_x + unexplained * way_x / way**2, grade_z + unexplained * way_z / way**2
    foot["ground"], foot["ground_x"], foot["ground_z"] = level, x, z
    foot["ground_slope"], foot["grade_x"], foot["grade_z"] = math.atan(grade), grade_x, grade_z


@helper
def _room(ground: Ground, sole: Sole, way: float, at: float, tread: float, half: float) -> float:
    """How far the sole, whose middle is `at`, may go this `way` along its tread."""
    edge = 2 * half + _GAP
    for step in range(1, math.ceil(min(edge, 1.0) / _SAMPLING) + 1):
        if abs(_height(ground, sole, at + way * step * _SAMPLING, 0.0) - tread) > _EDGE:
            edge = step * _SAMPLING
            break
    drops = _height(ground, sole, at + way * edge, 0.0) - tread < -_EDGE  # it may overhang a drop, but not meet a riser
    return edge - _SAMPLING + (0.0 if drops else -half - _GAP)


@helper
def _fence(ground: Ground, foot: Record, sole: Sole, at: float, tread: float, half: float) -> float:
    """Keep the sole, of this `half` length, on the tread under its middle. Returns how far it must move for that."""
    least, most = -_room(ground, sole, -1.0, at, tread, half), _room(ground, sole, 1.0, at, tread, half)
    if least > most:
        least = most = (least + most) / 2
    place = sole[0] * sole[2] + sole[1] * sole[3]
    foot["fenced"], foot["fence_yaw"] = True, foot["to_yaw"]
    foot["fence_least"], foot["fence_most"] = place + least, place + most
    return min(max(0.0, least), most)


@helper
def _move_landing(foot: Record, x: float, z: float) -> None:
    """As `feet.aim` does, but at once."""
    along = smoothstep(0.0, 0.96, float(foot["swing"]))
    foot["bend_x"] -= (x - foot["to_x"]) * along / (1 - along)
    foot["bend_z"] -= (z - foot["to_z"]) * along / (1 - along)
    foot["to_x"], foot["to_z"] = x, z


@helper
def _plan_arc(ground: Ground, foot: Record, level: float, back: float, front: float) -> None:
    """The heights of the rest of a swing: a string drawn taut over whatever the heel and the toes will pass."""
    now, start, arc, last = min(float(foot["swing"]), 0.99), float(foot["y"]), foot["arc"], ARC_KNOTS - 1
    from_x, from_z = float(foot["from_x"] + foot["bend_x"]), float(foot["from_z"] + foot["bend_z"])
    from_yaw, to_x, to_z, to_yaw = (
        float(foot["from_yaw"]),
        float(foot["to_x"]),
        float(foot["to_z"]),
        float(foot["to_yaw"]),
    )
    arc[0], arc[last], foot["arc_from"] = start, level, now
    for knot in range(1, last):
        along = smoothstep(0.0, 0.96, now + (1 - now) * knot / last)
        yaw = lerp(from_yaw, to_yaw, along)
        sole = lerp(from_x, to_x, along), lerp(from_z, to_z, along), math.sin(yaw), math.cos(yaw)
        needed = max(_height(ground, sole, back - 0.015, 0.0), _height(ground, sole, front + 0.015, 0.0))
        if -math.inf < needed < max(level, start) + 0.4:  # to graze an edge shows less than to jump it
            rise = _STEEPEST * (1 - now) / last
            arc[knot] = min(needed, start + rise * knot, level + rise * (last - knot))
        else:  # a wall, or no number
            arc[knot] = -1e9
    held = 0
    while held < last:  # from each knot that holds the string up, to the next
        taut, steepest = last, -math.inf
        for knot in range(held + 1, ARC_KNOTS):
            slope = (arc[knot] - arc[held]) / (knot - held)
            if slope >= steepest:
                taut, steepest = knot, slope
        for knot in range(held + 1, taut):
            arc[knot] = arc[held] + steepest * (knot - held)
        held = taut

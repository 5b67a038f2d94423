"""Where to look: a call overrides the mood, which overrides the habits of eye contact."""

import math

from altiverse.body.head.clocks import GLANCE, SCAN, Clocks, alternate, key_of
from altiverse.library.schema.channels import (
    GAZE_AHEAD,
    GAZE_AROUND,
    GAZE_AWAY,
    GAZE_DOWN,
    GAZE_NEAREST,
    GAZE_NONE,
    GAZE_SIDE,
    GAZE_TARGET,
    GAZE_UP,
)
from altiverse.state.tables import AT_POINT, NO_AIM, Attention, Intent, Places
from altiverse_kernels.jit import helper, inlined
from face.mixing.curves import chance
from skeleton.core.easing import Record, bearing as angle_of, put, vec
from skeleton.core.maths import Vec, add, clamp, dot, lerp, scale, sub, unit
from skeleton.gait.trajectory import shortest, unit_circle

# The share of the time for which the gaze is on the partner.
LISTENING, SPEAKING, NEARBY, WALKING = 0.75, 0.41, 0.3, 0.2
_GLANCE = 3.0  # seconds
_NOTICE_WITHIN = 3.5  # metres, for somebody who is silent
_FAR = 4.0  # metres to a point that stands for a direction
_LARGE_SHIFT = math.cos(math.radians(25.0))
_NOWHERE: Vec = (0.0, -1e9, 0.0)

Gaze = tuple[Vec, float, float, bool]  # the line from the eyes, its weight, the head's share, and whether it rests


@inlined
def _eyes(places: Places, row: int) -> Vec:
    return places.position[row, 0], places.position[row, 1] + places.focus_height[row], places.position[row, 2]


@helper
def _toward(yaw: float, pitch: float) -> Vec:
    """From the eyes to a far point, in degrees clockwise from +z and up."""
    (east, north), (up, level) = unit_circle(math.radians(yaw)), unit_circle(math.radians(pitch))
    return _FAR * east * level, _FAR * up, _FAR * north * level


@inlined
def _line_to(places: Places, row: int, other: int) -> Vec:
    """What it carries is placed on its own axis, where the gaze would have no bearing: that is looked for in front."""
    line = sub(_eyes(places, other), _eyes(places, row))
    return _toward(places.heading[row], -30.0) if line[0] ** 2 + line[2] ** 2 < 0.1**2 and line[1] < 0.0 else line


@helper
def _bearing(line: Vec, heading: float) -> float:
    """Degrees to the right of the heading."""
    return shortest(math.degrees(angle_of(line[0], line[2])) - heading, 360.0)


@inlined
def _contact(usual: float, dial: float) -> float:
    return usual * dial * 2.0 if dial < 0.5 else lerp(usual, 1.0, min(dial * 2.0 - 1.0, 1.0))


@helper
def _mood_look(kind: int, bearing: float, side: float, scan: float, tilt: float) -> tuple[float, float, float]:
    """Yaw from the heading, pitch, and the head's share. `side` is -1 or 1; `scan` and `tilt` lie between."""
    if kind == GAZE_AWAY:
        away = side if abs(bearing) < 8.0 else -math.copysign(1.0, bearing)
        return clamp(bearing + away * (48.0 + 8.0 * scan), -55.0, 55.0), -12.0 + 6.0 * tilt, 0.75
    if kind == GAZE_DOWN:
        return 8.0 * scan, -36.0 + 4.0 * tilt, 0.7
    if kind == GAZE_UP:
        return 15.0 * scan, 28.0 + 4.0 * tilt, 0.6
    if kind == GAZE_SIDE:
        return math.copysign(30.0, side if abs(bearing) < 8.0 else bearing), -3.0, 0.15
    if kind == GAZE_AROUND:
        return 65.0 * scan, 8.0 * tilt, 0.85
    return 0.0, 0.0, 1.0


@inlined
def _habitual_gaze(
    row: int,
    head: Record,
    partner: int,
    talking: bool,
    walking: bool,
    meeting: bool,
    restlessness: float,
    places: Places,
) -> Gaze:
    """`meeting` is whether it is its turn to look at the `partner`, which is -1 for nobody."""
    seed, heading, bearing, restlessness = places.seed[row], places.heading[row], 0.0, min(restlessness, 1.0)
    if partner >= 0:
        line = sub(_eyes(places, partner), _eyes(places, row))
        bearing = _bearing(line, heading)
        if abs(bearing) > (125.0 if talking else 85.0) or not (talking or dot(line, line) < _NOTICE_WITHIN**2):
            partner = -1
        elif meeting:
            return line, 1.0, 0.8, True
    key = key_of(float(GLANCE), head.turn[GLANCE])
    across, up = (2.0 * chance(seed, key) - 1.0), chance(seed, key + 1.0)
    if walking:
        course = _bearing((places.velocity[row, 0], 0.0, places.velocity[row, 2]), heading)
        yaw = (course if abs(course) < 100.0 else 0.0) + 20.0 * across**3 * restlessness
        return _toward(heading + yaw, -6.0), 0.7, 0.6, False
    if partner >= 0 and talking:
        yaw = bearing + math.copysign(16.0, across) + 14.0 * across
        return _toward(heading + yaw, 26.0 * up - 18.0), 1.0, 0.55, False
    yaw = 32.0 * across * abs(across) * restlessness
    if partner >= 0 and abs(yaw - bearing) < 16.0:
        yaw = bearing + math.copysign(16.0, across) + 10.0 * across
    line = _toward(heading + yaw, (10.0 * up - 8.0) * restlessness)
    return line, 0.8 * min(restlessness + (partner >= 0), 1.0), 0.55, False


@inlined
def _moody_gaze(row: int, head: Record, nearest: int, otherwise: Gaze, places: Places, intent: Intent) -> Gaze:
    seed, heading, kind, aim = places.seed[row], places.heading[row], intent.gaze[row], intent.target[row]
    code = int(aim[3]) if kind != GAZE_NEAREST and aim[3] != NO_AIM else nearest
    known, at_someone, share = code != NO_AIM and code != row, kind in (GAZE_TARGET, GAZE_NEAREST), 1.0
    if at_someone and not known:
        return otherwise
    wanted = sub((aim[0], aim[1], aim[2]), _eyes(places, row)) if code < 0 else _line_to(places, row, code)
    if not at_someone:
        key = key_of(float(SCAN), head.turn[SCAN])
        yaw, pitch, share = _mood_look(
            kind,
            _bearing(wanted, heading) if known else 0.0,
            1.0 if chance(seed, key_of(float(SCAN), 0.0) + 4.0) < 0.5 else -1.0,
            (0.25 + 0.75 * chance(seed, key)) * (1.0 if int(head.turn[SCAN]) & 1 else -1.0),
            2.0 * chance(seed, key + 1.0) - 1.0,
        )
        wanted = _toward(heading + yaw, pitch)
    # A weak mood only pulls the gaze its way; from half strength on it has it all.
    (line, weight, head_share, _), pull = otherwise, min(2.0 * intent.gaze_weight[row], 1.0)
    if weight > 0.0 and pull < 1.0:
        wanted = scale(add(scale(unit(line), 1.0 - pull), scale(unit(wanted), pull)), _FAR)
    return wanted, lerp(weight, 1.0, pull), lerp(head_share, share, pull), at_someone or kind == GAZE_AHEAD


@inlined
def choose_gaze(
    row: int,
    nearest: int,
    speaker: int,
    speaking: bool,
    spoke: bool,
    eye_contact: float,
    restlessness: float,
    age: float,
    dt: float,
    places: Places,
    intent: Intent,
    rhythms: Clocks,
    attention: Attention,
) -> tuple[bool, float]:
    """Write one avatar's gaze. `spoke` is whether it was speaking when its glances were last to take their rate.

    Returns whether the gaze rests on something, and the age at which it made a large shift, or -inf.
    """
    seed, head, eyes, kind = places.seed[row], rhythms.heads[row], _eyes(places, row), intent.gaze[row]
    walking, changed = places.velocity[row, 0] ** 2 + places.velocity[row, 2] ** 2 > 0.4**2, age - dt
    if places.autonomous[row]:  # even turns of the clock are on the partner, and odd ones away
        usual = WALKING if walking else SPEAKING if spoke else LISTENING if speaker >= 0 else NEARBY
        share = clamp(_contact(usual, eye_contact), 0.02, 0.98)
        if alternate(head, GLANCE, seed, max(share, 0.3) / _GLANCE, share, age):
            changed = head.struck[GLANCE]
    if kind not in (GAZE_NONE, GAZE_TARGET, GAZE_NEAREST):
        alternate(head, SCAN, seed, 0.4 if kind == GAZE_AROUND else 0.15, 0.5, age)

    aim, gaze = rhythms.called_gaze[row], (_NOWHERE, 0.0, 0.0, True)
    if aim[3] != NO_AIM and aim[3] != row:
        line = sub((aim[0], aim[1], aim[2]), eyes) if aim[3] == AT_POINT else _line_to(places, row, int(aim[3]))
        gaze = line, 1.0, 1.0, True
    else:
        if places.autonomous[row]:
            partner, talking = speaker if speaker >= 0 else nearest, speaking or speaker >= 0
            meeting = eye_contact >= 1.0 or (eye_contact > 0.0 and int(head.turn[GLANCE]) & 1 == 0)
            gaze = _habitual_gaze(row, head, partner, talking, walking, meeting, restlessness, places)
        if kind != GAZE_NONE:
            gaze = _moody_gaze(row, head, nearest, gaze, places, intent)

    line, attention.gaze_weight[row], attention.head_share[row], fixed = gaze
    if gaze[1] == 0.0:
        line = _toward(places.heading[row], 0.0)
    point, direction = attention.gaze_point[row], unit(line)
    point[0], point[1], point[2] = add(eyes, line)
    turned = dot(direction, vec(head.facing))
    put(head.facing, direction)
    return fixed, changed if turned != 0.0 and turned < _LARGE_SHIFT else -math.inf

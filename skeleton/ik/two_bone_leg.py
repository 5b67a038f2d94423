"""Two-bone IK for the gait, and the cheap rotations that it is built from. In body space, for one avatar or eight."""

import math

from altiverse_kernels.jit import helper, inlined
from skeleton.core.humanoid import FOOT, LOWER_LEG, UPPER_LEG, Doubles, Floats
from skeleton.core.lanes import anywhere, where
from skeleton.core.maths import (
    Quat,
    Vec,
    add,
    clamp,
    cross,
    dot,
    from_axes,
    get_quat,
    inverse,
    length,
    multiply,
    nlerp,
    rotate,
    scale,
    set_quat,
    sub,
    unit,
)
from skeleton.gait.trajectory import Record

DEGREE = math.pi / 180
STRETCH = 0.999  # of a limb's length: a knee is never quite locked, but bent by 5 degrees


@inlined
def as_vec(values: Doubles) -> Vec:
    return values[0], values[1], values[2]


@inlined
def as_quat(values: Doubles) -> Quat:
    return values[0], values[1], values[2], values[3]


@inlined
def sine_cosine(angle: float) -> tuple[float, float]:
    """By series: good to 0.00003 within a quarter turn either way, at a fraction of the library's cost."""
    square = angle * angle
    sine = angle * (1.0 - square * (1 / 6 - square * (1 / 120 - square * (1 / 5040 - square / 362880))))
    return sine, 1.0 - square * (0.5 - square * (1 / 24 - square * (1 / 720 - square / 40320)))


@helper
def euler(bend: float, turn: float, roll: float) -> Quat:
    """Roll about Z, then bend about X (forwards), then turn about Y (to the left). Each within half a turn."""
    sx, cx = sine_cosine(0.5 * bend)
    sy, cy = sine_cosine(0.5 * turn)
    sz, cz = sine_cosine(0.5 * roll)
    x, y, z, w = cy * sx, sy * cx, -sy * sx, cy * cx
    return x * cz + y * sz, y * cz - x * sz, z * cz + w * sz, w * cz - z * sz


@helper
def solve_limb(limb: Record, span: Vec, hinge: Vec) -> tuple[Quat, Quat]:
    """The rotations of both bones that put the tip at `span` from the root, with the hinge near to `hinge`.

    Out of reach, the limb points at the target. It never folds further than a knee does.
    """
    upper, lower = limb.upper, limb.lower
    line = unit(span)
    reach = clamp(length(span), abs(upper - lower) + 0.14 * (upper + lower), (upper + lower) * 0.9999)
    hinge = unit(sub(hinge, scale(line, dot(hinge, line))))
    lean = clamp((upper * upper + reach * reach - lower * lower) / (2.0 * upper * reach), -1.0, 1.0)
    along = add(scale(line, lean), scale(cross(hinge, line), math.sqrt(1.0 - lean * lean)))
    first = from_axes(along, hinge, cross(along, hinge))
    fold = clamp((reach * reach - upper * upper - lower * lower) / (2.0 * upper * lower), -1.0, 1.0)
    second = multiply(first, (0.0, -math.sqrt(0.5 - 0.5 * fold), 0.0, math.sqrt(0.5 + 0.5 * fold)))
    return multiply(first, inverse(as_quat(limb.upper_frame))), multiply(second, inverse(as_quat(limb.lower_frame)))


@inlined
def blend_into(pose: Floats, lane: int, turn: Quat, weight: float) -> None:
    if anywhere(weight < 1.0):
        turn = where(weight < 1.0, nlerp(get_quat(pose, lane), turn, weight), turn)
    set_quat(pose, lane, turn)


@helper
def pose_leg(
    pose: Floats, side: int, limb: Record, hips: Vec, pelvis: Quat, ankle: Vec, foot: Quat, toes: float, weight: float
) -> None:
    """Bend a leg to an ankle's place and a foot's rotation. The knee points between the foot and the pelvis."""
    rightward = (-1.0, 0.0, 0.0)
    hinge = add(scale(rotate(foot, rightward), 0.6), scale(rotate(pelvis, rightward), 0.4))
    thigh, shin = solve_limb(limb, sub(ankle, add(hips, rotate(pelvis, as_vec(limb.root)))), hinge)
    sine, cosine = sine_cosine(-0.5 * toes)
    turns = (
        multiply(inverse(pelvis), thigh),
        multiply(inverse(thigh), shin),
        multiply(inverse(shin), foot),
        (sine, 0.0 * sine, 0.0 * sine, cosine),  # all of one type, so that the loop below can index them
    )
    for joint in range(4):
        blend_into(pose, UPPER_LEG[side] + joint, turns[joint], weight)


@helper
def posed_foot(pose: Floats, side: int, limb: Record, hips: Vec, pelvis: Quat) -> tuple[Vec, Quat]:
    """Where a pose has its ankle, and how its foot is turned."""
    thigh = multiply(pelvis, get_quat(pose, UPPER_LEG[side]))
    shin = multiply(thigh, get_quat(pose, LOWER_LEG[side]))
    ankle = add(hips, rotate(pelvis, as_vec(limb.root)))
    ankle = add(ankle, rotate(thigh, rotate(as_quat(limb.upper_frame), (limb.upper, 0.0, 0.0))))
    ankle = add(ankle, rotate(shin, rotate(as_quat(limb.lower_frame), (limb.lower, 0.0, 0.0))))
    return ankle, multiply(shin, get_quat(pose, FOOT[side]))


@helper
def overreach(limb: Record, hips: Vec, pelvis: Quat, ankle: Vec) -> float:
    """How far the hips must come down for the leg to reach `ankle`; negative where there is room to spare."""
    x, y, z = sub(add(hips, rotate(pelvis, as_vec(limb.root))), ankle)
    reach = (limb.upper + limb.lower) * STRETCH
    return y - math.sqrt(max(reach * reach - x * x - z * z, 0.2 * reach * reach))


@helper
def drawn_in(limb: Record, hips: Vec, pelvis: Quat, ankle: Vec, least: float) -> Vec:
    """`ankle`, moved level toward its hip until the leg reaches it, or until it is only `least` from under the hip."""
    x, y, z = sub(add(hips, rotate(pelvis, as_vec(limb.root))), ankle)
    reach = (limb.upper + limb.lower) * STRETCH
    room = max(reach * reach - y * y, least * least)
    share = 1.0 - math.sqrt(room / max(x * x + z * z, room))
    return ankle[0] + x * share, ankle[1], ankle[2] + z * share

"""The spine's last word in a reach: it makes up whatever the arms still lack once everything else has moved the chest.

The lean is planned ahead and eased, so a gaze, a gesture or a stride can carry the shoulder off its target. This is
worked out from where the chest really is, and follows it closely.
"""

from altiverse_kernels.jit import helper, inlined
from skeleton.core.easing import Ease, Record, Records, glide, turn, vec
from skeleton.core.humanoid import CHEST, PARENT, SPINE, UPPER_CHEST, Doubles, Floats
from skeleton.core.kinematics import mirror, rotation_of
from skeleton.core.lanes import Mask, anywhere
from skeleton.core.maths import (
    ZERO,
    Vec,
    add,
    clamp,
    cross,
    dot,
    get_vec,
    inverse,
    length,
    rotate,
    scale,
    smoothstep,
    sub,
    unit,
)
from skeleton.ik.look_at import bend
from skeleton.ik.two_bone_arm import shortfall

ASSIST_HALF_LIFE = 0.035
_MOST = 0.45  # radians
_MOST_TWIST = 1.15  # together with the lean's and the gaze's
_SPEED = 1.2  # radians a second
_ROUNDS = 6


@inlined
def near_limits(hand: Record) -> bool:
    """By the last step's goal. Most reaches are nowhere near, and cost nothing more."""
    goal = hand["goal"]
    return bool(hand["settled"] > 0.0 and (not 0.5 < goal[2] < 0.9 or goal[0] ** 2 + goal[1] ** 2 > 4.0))


@inlined
def firmness(hand: Record, on: bool) -> float:
    """Rises to 1 as a hand arrives at what it is to touch. Until then the lean is still catching up."""
    there = smoothstep(1.2, 0.6, length(vec(hand["offset"]))) * smoothstep(0.6, 0.9, hand["weight"][2])
    return there * smoothstep(0.3, 0.8, hand["settled"]) if on else 0.0


@helper
def assist_toward(
    arms: Records,
    rotations: Floats,
    positions: Floats,
    targets: tuple[Vec, Vec],
    firm: tuple[float, float],
    twist: float,
) -> Vec:
    """The least turn of the spine, as a rotation vector in body space, that lets each `firm` hand meet its target."""
    chest, top = rotation_of(rotations, UPPER_CHEST), get_vec(positions, UPPER_CHEST)
    pivot = scale(add(add(get_vec(positions, SPINE), get_vec(positions, CHEST)), top), 1.0 / 3.0)
    total, hands = ZERO, max(firm[0] + firm[1], 1.0)
    for _ in range(_ROUNDS):
        undo, step = inverse(turn(total[0], total[1], total[2])), ZERO
        for side in range(2):
            if firm[side] > 0.0:
                lever = rotate(undo, sub(targets[side], pivot))
                seen = mirror(rotate(inverse(chest), sub(add(pivot, lever), top)), side)
                move = rotate(chest, mirror(shortfall(arms[side], seen), side))
                # Damped, or else it would wrench the spine for a move that a turn can hardly make.
                axis, damping = cross(unit(move), lever), 0.2 * (arms[side]["upper"] + arms[side]["lower"])
                step = add(step, scale(axis, firm[side] * length(move) / (dot(axis, axis) + damping * damping)))
        if step == ZERO:
            break
        x, y, z = add(total, scale(step, 1.0 / hands))
        total = x, clamp(y, min(-_MOST_TWIST - twist, 0.0), max(_MOST_TWIST - twist, 0.0)), z
        total = scale(total, _MOST / max(length(total), _MOST))
    return scale(total, max(firm[0], firm[1]))


@inlined
def assist_reach(state: Doubles, pose: Floats, rotations: Floats, goal: Vec, pace: Ease) -> Mask:
    """Ease three glides toward a strain, and spread it along the placed spine. Says where there is any."""
    now = (
        glide(state[0], goal[0], _SPEED, pace),
        glide(state[1], goal[1], _SPEED, pace),
        glide(state[2], goal[2], _SPEED, pace),
    )
    strained = abs(now[0]) + abs(now[1]) + abs(now[2]) > 0.0
    if anywhere(strained):
        for bone in range(SPINE, UPPER_CHEST + 1):
            x, y, z = rotate(inverse(rotation_of(rotations, PARENT[bone] + 0)), scale(now, 1.0 / 3.0))
            bend(pose, bone, x, y, z)
    return strained

"""The search for a comfortable arm: damped least squares over its seven joint angles, from several starts.

It weighs reaching the goal against joint limits, effort and the body's solids. The arm is worked as a left one,
in the frame of the upper chest.
"""

import math

from altiverse_kernels.jit import helper, inlined, kernel
from skeleton.authoring.dials import ARMS, HUNCH, JOINT_DIALS, SHRUG, TIP, Placed, Search
from skeleton.authoring.dials_to_bones import arm_rotations, flip_quat, flip_vec
from skeleton.authoring.landmarks import SOLIDS
from skeleton.core.humanoid import SHOULDER, UPPER_CHEST, Doubles, Floats
from skeleton.core.maths import (
    Vec,
    X,
    Y,
    Z,
    add,
    dot,
    get_quat,
    get_vec,
    inverse,
    length,
    mix,
    multiply,
    rotate,
    scale,
    sub,
    unit,
)

# A goal is a row of numbers: five vectors, then four weights. A direction of zero length asks for nothing.
TARGET, CONTACT, PALM, POINTING, ELBOW_POINTING = 0, 3, 6, 9, 12
REACHING, STAYING, RESTING, PER_METRE = 15, 16, 17, 18
GOAL_SIZE = 19
RESIDUALS = 42

# For each joint dial, in radians: swing y, swing z, roll, elbow, twist, flex, tilt.
LOWEST = (-1.9, -1.9, -2.2, 0.05, -1.75, -1.3, -0.65)
HIGHEST = (1.9, 2.1, 1.6, 2.65, 1.65, 1.2, 0.42)
_EASIEST = (0.0, 0.0, -0.5, 1.0, 0.0, -0.1, -0.08)
_EFFORT = (0.0, 0.0, 0.22, 0.0, 0.22, 0.6, 1.2)
_AVOIDED = len(SOLIDS) - 2  # all but the arm's own two
_CURRENT, _TRIAL = JOINT_DIALS, JOINT_DIALS + 1  # rows of Search.slopes
_WANTED, _GUESS, _STEPPED, _BEST, _CARRIED = range(5)  # rows of Search.guesses


@kernel
def fit_arm(
    rest: Floats, search: Search, side: int, goal: Doubles, placed: Placed, dials: Doubles, depths: Doubles
) -> None:
    """Change one arm in each row of `dials` to suit `goal`, with the rest of the body as `placed` has it.

    On entry `depths` is how far each frame's arm may sink into the body unpunished, and on return how far it does.
    A goal that reaches for nothing only moves the arm out of the body, and keeps to the same side from frame to frame.
    """
    sign, guesses, first = 1.0 - 2.0 * side, search.guesses, ARMS[side]
    bones = (X, X, X, X)
    for link in range(4):
        bone = SHOULDER[side] + link
        offset = sub(get_vec(rest, bone), get_vec(rest, bone - 1 if link else UPPER_CHEST))
        bones = (bones[1], bones[2], bones[3], flip_vec(offset, sign))
    for joint in range(JOINT_DIALS):
        guesses[_CARRIED, joint] = 0.0
    for index in range(len(dials)):
        arm = dials[index, first:]
        _gather(search, side, placed.rotations[index], placed.positions[index])
        lowest, depth, tries = 1e30, 0.0, len(search.starts) + 1
        # Every start gets a few steps, and then the best of them gets many.
        for attempt in range(tries + 1):
            for joint in range(JOINT_DIALS):
                guesses[_WANTED, joint] = arm[joint]
                if attempt == 0:
                    guesses[_GUESS, joint] = arm[joint] + guesses[_CARRIED, joint]
                elif attempt < tries:
                    guesses[_GUESS, joint] = search.starts[attempt - 1, joint]
                else:
                    guesses[_GUESS, joint] = guesses[_BEST, joint]
            cost, sunk = _descend(search, bones, arm, goal, depths[index], 8 if attempt < tries else 30)
            if cost <= lowest:
                lowest, depth = cost, sunk
                for joint in range(JOINT_DIALS):
                    guesses[_BEST, joint] = guesses[_GUESS, joint]
        for joint in range(JOINT_DIALS):
            guesses[_CARRIED, joint] = guesses[_BEST, joint] - arm[joint]
            arm[joint] = guesses[_BEST, joint]
        depths[index] = depth


@inlined
def _triple(row: Doubles, first: int) -> Vec:
    return row[first], row[first + 1], row[first + 2]


@inlined
def _put(row: Doubles, first: int, v: Vec) -> None:
    row[first], row[first + 1], row[first + 2] = v


@helper
def _gather(search: Search, side: int, rotations: Floats, positions: Floats) -> None:
    """Bring the solids into the arm's frame: each row is a centre, the inverse rotation, half sizes and a radius."""
    sign = 1.0 - 2.0 * side
    into_chest = inverse(get_quat(rotations, UPPER_CHEST))
    for slot in range(_AVOIDED):
        solid = slot + 2 if side == 0 and slot >= _AVOIDED - 2 else slot
        bone, size, near = SOLIDS[solid], search.solids[solid], search.near[slot]
        turn = multiply(into_chest, get_quat(rotations, bone))
        joint = rotate(into_chest, sub(get_vec(positions, bone), get_vec(positions, UPPER_CHEST)))
        _put(near, 0, flip_vec(add(joint, rotate(turn, _triple(size, 0))), sign))
        near[3], near[4], near[5], near[6] = inverse(flip_quat(turn, sign))
        near[7], near[8], near[9], near[10] = size[3] - size[6], size[4] - size[6], size[5] - size[6], size[6]


@helper
def _sinking(near: Doubles, point: Vec, radius: float) -> float:
    """How deep a ball lies in the deepest solid; 0 in the open."""
    deepest = 0.0
    for slot in range(_AVOIDED):
        solid = near[slot]
        offset, bound = sub(point, _triple(solid, 0)), solid[7] + solid[8] + solid[9] + solid[10] + radius
        if dot(offset, offset) < bound * bound:
            local = rotate((solid[3], solid[4], solid[5], solid[6]), offset)
            x, y, z = abs(local[0]) - solid[7], abs(local[1]) - solid[8], abs(local[2]) - solid[9]
            outside = length((max(x, 0.0), max(y, 0.0), max(z, 0.0))) + min(max(x, y, z), 0.0)
            deepest = max(deepest, solid[10] + radius - outside)
    return deepest


@helper
def _judge(
    search: Search, bones: tuple[Vec, Vec, Vec, Vec], arm: Doubles, goal: Doubles, slack: float, residuals: Doubles
) -> tuple[float, float]:
    """Write the stepped guess's residuals. Returns their sum of squares, and the deepest sinking."""
    joints, flesh = search.guesses[_STEPPED], search.flesh
    collar, upper, lower, hand = arm_rotations(joints, arm[SHRUG], arm[HUNCH])
    shoulder = add(bones[0], rotate(collar, bones[1]))
    elbow = add(shoulder, rotate(upper, (length(bones[2]), 0.0, 0.0)))
    wrist = add(elbow, rotate(lower, (length(bones[3]), 0.0, 0.0)))

    # A miss counts in proportion once it is large, so that a goal out of reach does not wrench the wrist.
    miss = scale(sub(add(wrist, rotate(hand, _triple(goal, CONTACT))), _triple(goal, TARGET)), goal[PER_METRE])
    _put(residuals, 0, scale(miss, goal[REACHING] / math.sqrt(math.sqrt(1.0 + dot(miss, miss)))))
    line = unit(sub(wrist, shoulder))
    crook = unit(add(rotate(upper, Z), rotate(lower, Z)))
    palm, pointing, wanted = _triple(goal, PALM), _triple(goal, POINTING), _triple(goal, ELBOW_POINTING)
    wanted = sub(wanted, scale(line, dot(wanted, line)))
    _put(residuals, 3, add(palm, scale(rotate(hand, Y), length(palm))))
    _put(residuals, 6, sub(pointing, scale(rotate(hand, X), length(pointing))))
    _put(residuals, 9, add(wanted, scale(crook, length(wanted))))
    residuals[12] = goal[RESTING] * 0.9 * (1.2 + rotate(upper, X)[1])  # a raised elbow is work
    for joint in range(JOINT_DIALS):
        angle = joints[joint]
        residuals[13 + joint] = goal[RESTING] * _EFFORT[joint] * (angle - _EASIEST[joint])
        residuals[20 + joint] = 14.0 * (max(angle - HIGHEST[joint], 0.0) + min(angle - LOWEST[joint], 0.0))
        residuals[27 + joint] = goal[STAYING] * (angle - search.guesses[_WANTED, joint])

    knuckles, tip = add(wrist, rotate(hand, (flesh[4], 0.0, 0.0))), add(wrist, rotate(hand, _triple(arm, TIP)))
    points = (mix(shoulder, elbow, 0.65), elbow, mix(elbow, wrist, 0.35), mix(elbow, wrist, 0.7))
    points_of_hand = (wrist, knuckles, mix(knuckles, tip, 0.5), tip)
    radii = (0.3 * flesh[0], 0.7 * flesh[1], 0.9 * flesh[1], 0.8 * flesh[1], flesh[2], flesh[3], 0.6 * flesh[3], 0.0)
    deepest = 0.0
    for ball in range(8):
        sunk = _sinking(search.near, points[ball] if ball < 4 else points_of_hand[ball - 4], radii[ball])
        # An upper arm presses into the side of any broad body, and should not stick out for that alone.
        sunk *= 0.4 * goal[RESTING] if ball == 0 else 1.0
        residuals[34 + ball] = 1.3 * goal[PER_METRE] * max(sunk - slack, 0.0)
        deepest = max(deepest, sunk)
    cost = 0.0
    for residual in residuals:
        cost += residual * residual
    return cost, deepest


@helper
def _descend(
    search: Search, bones: tuple[Vec, Vec, Vec, Vec], arm: Doubles, goal: Doubles, slack: float, steps: int
) -> tuple[float, float]:
    """Improve the guess by Levenberg and Marquardt's method. Returns its cost and how deep it sinks."""
    guesses, slopes = search.guesses, search.slopes
    cost, sunk, damping = 1e30, 0.0, 1.0
    for joint in range(JOINT_DIALS):
        guesses[_STEPPED, joint] = guesses[_GUESS, joint]
    for step in range(steps + 1):
        tried, depth = _judge(search, bones, arm, goal, slack, slopes[_TRIAL])
        if tried < cost:
            settled = cost - tried < 1e-5 * cost or tried < 1e-8
            cost, sunk, damping = tried, depth, damping * 0.35
            for joint in range(JOINT_DIALS):
                guesses[_GUESS, joint] = guesses[_STEPPED, joint]
            if settled or step == steps:
                break
            for residual in range(RESIDUALS):
                slopes[_CURRENT, residual] = slopes[_TRIAL, residual]
            for joint in range(JOINT_DIALS):
                guesses[_STEPPED, joint] += 1e-5
                _judge(search, bones, arm, goal, slack, slopes[joint])
                guesses[_STEPPED, joint] = guesses[_GUESS, joint]
                for residual in range(RESIDUALS):
                    slopes[joint, residual] = (slopes[joint, residual] - slopes[_CURRENT, residual]) * 1e5
        else:
            damping = damping * 6.0 + 0.3
        _solve(slopes, damping, search.system)
        for joint in range(JOINT_DIALS):
            guesses[_STEPPED, joint] = guesses[_GUESS, joint] - search.system[joint, JOINT_DIALS]
    return cost, sunk


@helper
def _solve(slopes: Doubles, damping: float, system: Doubles) -> None:
    """Leave the damped step in the last column of `system`. The matrix is positive definite, so needs no pivots."""
    for row in range(JOINT_DIALS):
        for column in range(JOINT_DIALS + 1):
            total = damping + 1e-3 if row == column else 0.0
            for residual in range(RESIDUALS):
                total += slopes[row, residual] * slopes[column, residual]
            system[row, column] = total
    for pivot in range(JOINT_DIALS):
        for column in range(JOINT_DIALS, pivot - 1, -1):
            system[pivot, column] /= system[pivot, pivot]
        for row in range(JOINT_DIALS):
            factor = 0.0 if row == pivot else system[row, pivot]
            for column in range(pivot, JOINT_DIALS + 1):
                system[row, column] -= factor * system[pivot, column]

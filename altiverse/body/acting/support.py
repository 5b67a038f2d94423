"""How the pelvis, the spine, the idle arm and the feet prepare for a gesture and answer it."""

import math

from altiverse.body.acting.styling import BROAD, COMING, NOW, PAST, Effort, reading
from altiverse.body.acting.tracks import NODDED, TRUNK
from altiverse_kernels.jit import helper, inlined
from skeleton.core.easing import Record, put, vec
from skeleton.core.humanoid import CHEST, LOWER_ARM, NECK, SPINE, UPPER_ARM, Floats
from skeleton.core.maths import ZERO, Vec, add, length, mix, scale, smoothstep, sub
from skeleton.ik.look_at import bend

# Standing on one leg: hip heights by which the pelvis goes over it, and radians by which it turns and rolls.
_ACROSS, _TURN, _ROLL = 0.048, -0.05, 0.065
_TIMID = -0.15  # a thrust that is smaller than usual by more than this takes no step
_WIDE = 0.75  # radians: a gesture at something farther round than this opens the stance


@inlined
def hangs(pose: Floats, side: int) -> float:
    """1 for a straight arm. One that is bent is busy."""
    return smoothstep(0.93, 0.98, abs(pose[3, LOWER_ARM[side]] + 0.0))


@inlined
def _ask(balance: Record, shift: Vec, turned: Vec, share: float) -> None:
    put(balance["shift"], add(vec(balance["shift"]), scale(shift, share)))
    put(balance["turn"], add(vec(balance["turn"]), scale(turned, share)))


@inlined
def _lifted(readings: Floats, kind: int, side: int) -> float:
    return smoothstep(0.05, 1.1, length(reading(readings, kind, 3 * side)))


@helper
def activity(readings: Floats) -> float:
    """From 0 at rest to 1 at the height of a large gesture."""
    trunk = length(reading(readings, BROAD, TRUNK)) + 0.5 * length(reading(readings, BROAD, NODDED))
    return min(max(_lifted(readings, BROAD, 0), _lifted(readings, BROAD, 1)) + 2.5 * trunk, 1.0)


@helper
def support(
    pose: Floats, balance: Record, readings: Floats, effort: Effort, playback: Record, share: float, legs: float
) -> None:
    """`legs` is how far they are free to help."""
    share *= min(max(1.0 + 0.6 * effort.size + 0.2 * effort.weight - 0.15 * effort.tension, 0.55), 1.5)
    coming = _lifted(readings, COMING, 0), _lifted(readings, COMING, 1)
    past = _lifted(readings, PAST, 0), _lifted(readings, PAST, 1)
    left, right = 0.5 * (coming[0] + past[0]), 0.5 * (coming[1] + past[1])
    rising = coming[0] + coming[1] - past[0] - past[1]
    hands = reading(readings, COMING, 0), reading(readings, COMING, 3)
    trunk, busy = reading(readings, BROAD, TRUNK), activity(readings)

    # The weight goes onto the leg across from a busy arm. With both arms or none, it goes onto either.
    either = 0.75 if playback["draws"][10] > 0.0 else -0.75
    onto = (right - left) * (1.0 + 0.18 * playback["draws"][11]) + either * max(busy - abs(right - left), 0.0)
    onto *= 0.4 if playback["step"][2] > 0.0 and effort.size >= _TIMID else 1.0  # it will stand on both
    # The pelvis goes against whatever leaves the middle, so that the centre of mass stays over the feet.
    shaken = sub(reading(readings, NOW, 0), reading(readings, BROAD, 0))[0]
    shaken -= sub(reading(readings, NOW, 3), reading(readings, BROAD, 3))[0]
    shift = (
        _ACROSS * onto + 0.05 * trunk[2] - 0.02 * shaken,
        -0.004 * (1.0 + effort.weight) * rising * rising + 0.008 * min(effort.rise - effort.weight, 0.0) * busy,
        -0.016 * (hands[0][2] + hands[1][2]) - 0.13 * trunk[0] - 0.012 * rising,
    )
    lead = mix(trunk, reading(readings, COMING, TRUNK), 0.7)[1]  # the hips turn before the shoulders do
    turned = (0.2 * trunk[0], _TURN * onto + 0.4 * lead + 0.06 * (hands[1][2] - hands[0][2]), _ROLL * onto)
    legs *= 1.0 - 0.55 * playback["legs"]
    _ask(balance, shift, turned, share * legs)

    # The ribs open under a raised arm and ride the pelvis, and the head stays level.
    tilt = share * (0.02 * (max(hands[0][1], 0.0) - max(hands[1][1], 0.0)) - 0.012 * onto * legs - 0.06 * shaken)
    for bone in (SPINE, CHEST):
        bend(pose, bone, 0.012 * rising * share, 0.04 * shaken * share, 0.5 * tilt)
    if playback["free"][0] and playback["free"][1]:
        bend(pose, NECK, -0.015 * rising * share, 0.0, -0.6 * tilt)

    for side in range(2):
        idle = share * (1.0 - playback["arms"][side]) * hangs(pose, side)
        if idle > 0.0:
            outward, other = 1.0 - 2.0 * side, past[1 - side]
            # It hangs plumb, clear of the hip that has come toward it, and swings a little late.
            aside = outward * (0.03 * other + 0.07 * max(outward * onto, 0.0) * legs) - tilt / share
            aside -= 0.7 * outward * min(outward * reading(readings, PAST, TRUNK)[2], 0.0)
            bend(pose, UPPER_ARM[side], idle * (0.09 * rising + 0.05 * other), 0.0, idle * aside)
            bend(pose, LOWER_ARM[side], 0.0, -outward * idle * 0.1 * (other + busy), 0.0)


@helper
def take_step(balance: Record, playback: Record, effort: Effort, seconds: float, share: float, going: bool) -> None:
    """Into a thrust or back from a fright, as the clip's plan says. `going` is false once it has been interrupted."""
    plan = playback["step"]
    side, out, ahead, leaves, returns = plan[0] + 0.0, plan[1] + 0.0, plan[2] + 0.0, plan[3] + 0.0, plan[4] + 0.0
    if ahead == 0.0 or (ahead > 0.0 and effort.size < _TIMID):
        return
    outward = 1.0 - 2.0 * side
    ahead *= 1.0 + 0.2 * playback["draws"][11]
    if going and leaves < seconds < returns:
        put(balance["steps"][int(side)], (outward * out, ahead, outward * (0.25 if ahead < 0.0 else 0.0)))
    over = smoothstep(leaves, leaves + 0.5, seconds) * smoothstep(0.3, -0.2, seconds - returns)
    _ask(balance, (outward * out * over, 0.0, 0.6 * ahead * over), (0.0, -0.5 * outward * ahead * over, 0.0), share)


@helper
def turn_toward(balance: Record, yaw: float, share: float, going: bool) -> None:
    """The hips go some of the way round with the chest, and the foot on that side steps out to let them."""
    wide, outward = smoothstep(0.3, 1.3, abs(yaw)), math.copysign(1.0, yaw)
    _ask(balance, (0.015 * outward * wide, 0.0, -0.04 * wide), (0.0, 0.35 * outward * wide, 0.0), share)
    if going and abs(yaw) > _WIDE:
        put(balance["steps"][int(yaw < 0.0)], (0.04 * outward, -0.12, 0.6 * outward))
        put(balance["steps"][int(yaw > 0.0)], ZERO)

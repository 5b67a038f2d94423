"""Restyles a gesture's arms and trunk by the style dials, after Chi and others, "The EMOTE model" (2000).

A gesture is read a little before and after its playhead. Means of those readings part its broad path from its detail,
and tell what is coming and what has just been, with no state: every frame rate and every replica has the same.
"""

from typing import NamedTuple

import numpy as np

from altiverse.body.acting.tracks import COLUMNS, HANGING, NODDED, TRUNK
from altiverse.library.schema.channels import DIRECTNESS, RISE, SIZE, STYLE_TENSION, WEIGHT
from altiverse.state.tables import NO_AIM
from altiverse_kernels.jit import helper, inlined
from skeleton.blend.playback import frames_at
from skeleton.core.easing import Record, soft_limit, wobble
from skeleton.core.humanoid import CHEST, HEAD, NECK, SPINE, UPPER_CHEST, Floats
from skeleton.core.maths import ZERO, Vec, add, cross, length, mix, scale, smoothstep, sub, unit
from skeleton.core.simd import WIDTH, load, store
from skeleton.ik.arm_offset import curl_fingers, offset_arm
from skeleton.ik.look_at import bend

NOW, BROAD, COMING, PAST = range(4)  # the readings
_TAPS = np.arange(-6, 5) * 0.08  # the clip's seconds from the playhead


def _window(middle: float, reach: float) -> Floats:
    weights = np.cos(np.pi / 2 * np.clip((_TAPS - middle) / reach, -1, 1)) ** 2
    return np.asarray(weights / weights.sum(), np.float32)


_WINDOWS = np.array([_window(0.0, 0.04), _window(0.0, 0.36), _window(0.08, 0.32), _window(-0.2, 0.36)])


class Effort(NamedTuple):
    """The dials for one playing. All are 0 for a gesture as it was authored."""

    size: float
    weight: float
    tension: float
    directness: float
    rise: float


@helper
def read_around(playback: Record, tracks: Floats, seconds: float, readings: Floats) -> None:
    for column in range(0, 4 * COLUMNS, WIDTH):
        store(readings, (0, column), 0.0)
    for tap in range(len(_TAPS)):
        before, after, share, _ = frames_at(playback, max(seconds + _TAPS[tap], 0.0))
        for column in range(0, COLUMNS, WIDTH):
            track = load(tracks, (before, column)) * (1.0 - share) + load(tracks, (after, column)) * share
            for kind in range(4):
                store(readings, (kind, column), load(readings, (kind, column)) + track * _WINDOWS[kind, tap])


@inlined
def reading(readings: Floats, kind: int, column: int) -> Vec:
    return readings[kind, column] + 0.0, readings[kind, column + 1] + 0.0, readings[kind, column + 2] + 0.0


@inlined
def effort_of(dials: Floats, playback: Record) -> Effort:
    draws = playback["draws"]
    return Effort(
        dials[SIZE] - 1.0 + 0.13 * draws[0],
        dials[WEIGHT] + 0.2 * draws[1],
        dials[STYLE_TENSION] + 0.2 * draws[2],
        dials[DIRECTNESS] + 0.25 * draws[3],
        dials[RISE] + 0.18 * draws[4],
    )


@helper
def _hand_move(readings: Floats, side: int, effort: Effort, playback: Record, seconds: float) -> Vec:
    """Where the style takes a free hand from its authored path."""
    size, weight, tension, directness, rise = effort
    path, draws = reading(readings, BROAD, 3 * side), playback["draws"]
    detail = sub(reading(readings, NOW, 3 * side), path)
    onward = sub(reading(readings, COMING, 3 * side), reading(readings, PAST, 3 * side))
    raised, lift = smoothstep(0.1, 0.7, length(path)), 0.26 * size + 0.13 * rise
    lift = 0.7 * lift if lift > 0.0 else lift
    if playback["joined"]:
        return 0.0, 0.5 * lift * raised, 0.15 * size * raised
    broad = (0.8 * size * max(path[0], 0.0), lift * max(path[1], 0.0), (0.3 * size - 0.1 * min(rise, 0.0)) * path[2])
    # Less detail is a softer start and a smaller shake. More is a wind-up and an overshoot.
    gain = max((0.8 if size < 0.0 else 0.6) * size + 0.12 * directness + 0.06 * tension, -0.75)
    roundabout = max(-directness, 0.0)
    curve = scale(cross(onward, (0.0, 0.0, 1.0)), -0.16 * roundabout + 0.05 * max(directness, 0.0))
    # No hold is dead: the hand wanders, each in its own way, and trembles when it is very tense.
    wander = (0.022 + 0.04 * roundabout) * (1.0 - 0.5 * max(tension, 0.0))
    phase, tremor = draws[5] + 0.37 * side, 0.005 * smoothstep(0.5, 1.0, tension) * wobble(7.3 * seconds)
    drift = wobble(0.43 * seconds + phase), wobble(0.31 * seconds + 2.0 * phase), wobble(0.23 * seconds + 3.0 * phase)
    uneven = (1.0 - 2.0 * side) * (0.035 if draws[6] > 0.0 else -0.035)
    own = add(scale(drift, wander), (0.05 * draws[7] + tremor, uneven + tremor, 0.04 * draws[8]))
    move = add(add(broad, scale(detail, gain * raised)), scale(add(own, curve), raised))
    return add(move, scale(onward, -0.07 * weight * raised))


@helper
def style_arm(
    pose: Floats,
    arm: Record,
    offsets: Floats,
    side: int,
    readings: Floats,
    effort: Effort,
    playback: Record,
    seconds: float,
    share: float,
) -> None:
    size, weight, tension, _, rise = effort
    path = reading(readings, BROAD, 3 * side)
    raised, move, pull = share * smoothstep(0.1, 0.7, length(path)), ZERO, ZERO
    # The shoulder blade goes ahead of the hand.
    coming = reading(readings, COMING, 3 * side)
    shrug = 0.07 * max(coming[1] - 0.4, 0.0) * (1.0 + size) + 0.1 * tension + 0.05 * rise - 0.03 * weight
    hunch = 0.09 * max(coming[2] - 0.3, 0.0) - 0.08 * rise - 0.08 * size
    elbow = 0.5 * size + 0.12 * rise + 0.1 * playback["draws"][9]
    loose = playback["free"][side] > 0 and not playback["joined"]
    if playback["free"][side]:
        move = _hand_move(readings, side, effort, playback, seconds)
        if playback["aiming"] == side and playback["aim"][3] != NO_AIM:  # it must still point the same way
            move, loose = scale(unit(add(path, HANGING)), 0.35 * min(size, 0.0)), False
    if loose:
        onward = sub(reading(readings, NOW, 3 * side), reading(readings, PAST, 3 * side))
        limp = max(0.17 * weight - 0.18 * tension - 0.08 * rise, -0.1)
        pull = scale(add(scale(onward, -0.22 * (1.0 - tension)), (0.0, -limp, 0.6 * limp)), raised)
        curl = raised * (0.6 * limp + 0.1 * max(tension, 0.0) + 0.04 * wobble(0.37 * seconds + playback["draws"][5]))
        curl_fingers(pose, side, 0.6 * curl, 1.4 * curl + 0.08 * raised)
    joints = shrug * raised, hunch * raised, elbow * raised * (1.0 if loose else 0.35)
    offset_arm(pose, arm, offsets, side, scale(move, share), joints, pull, 0.8 if loose else 1.0)


@helper
def style_trunk(pose: Floats, readings: Floats, effort: Effort, touching: bool, busy: float, share: float) -> Vec:
    """Make the spine's and head's own moves larger or smaller, and lift or sink the chest. Returns the head's turn."""
    gain = share * soft_limit(0.9 * effort.size + 0.15 * effort.weight, 0.6)
    x, y, z = scale(reading(readings, NOW, TRUNK), gain * (0.3 if touching else 0.8) / 3.0)
    sunk = -0.025 * effort.rise * busy * share
    for bone in (SPINE, CHEST, UPPER_CHEST):
        bend(pose, bone, x + sunk, y, z)
    head = scale(mix(reading(readings, NOW, NODDED), reading(readings, BROAD, NODDED), 0.2), gain)
    for bone in (NECK, HEAD):
        bend(pose, bone, 0.5 * head[0], 0.5 * head[1], 0.5 * head[2])
    return add(head, (3.0 * x + 1.5 * sunk, 3.0 * y, 3.0 * z))

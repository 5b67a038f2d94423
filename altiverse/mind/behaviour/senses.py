"""Kernels for what avatars notice of each other. They read places and goals, never poses."""

import math
from typing import NamedTuple

import numpy as np

from altiverse.library.schema.senses import Sense
from altiverse.state.coordinates import aim_point, focus
from altiverse.state.moods.intent import Levels
from altiverse.state.tables import AT_POINT, NO_AIM, Nearby, Places, no_aims
from altiverse_kernels.direct import direct
from altiverse_kernels.grid import Grid, gather
from altiverse_kernels.jit import helper, inlined, kernel
from altiverse_kernels.prefetch import prefetch_at, prefetch_row
from altiverse_kernels.threads import scratch, split_kernel
from skeleton.core.humanoid import Doubles, Flags, Ints
from skeleton.core.maths import dot, length, smoothstep, sub, unit

EARSHOT = 6.0  # metres; also the side of the grid's cells
_MOST_PER_CELL = 96  # a crush costs no more than a crowd
_MOST_FOUND = 16 * _MOST_PER_CELL  # three cells each way, and four where rounding has it so
CATCHING_LEVEL = 0.4  # weaker moods do not spread, so a caught one is never passed on
_EXPOSURE = 1 - 0.5 ** (0.1 / 10)  # a tick's share of a half-life of 10 s
# Plain numbers compile faster than enumerations.
_LEVEL, _TIME_IN_MOOD, _HAS_TARGET, _DISTANCE, _LOOKING, _TARGET_SPEAKING, _MOOD, _FED = (
    int(Sense[name])
    for name in "LEVEL TIME_IN_MOOD HAS_TARGET DISTANCE TARGET_LOOKING TARGET_SPEAKING MOOD FED".split()  # noqa: SIM905
)
_SPEED, _SPEAKING, _LISTENING, _CROWDING, _WATCHED = map(
    int, (Sense.SPEED, Sense.SPEAKING, Sense.LISTENING, Sense.CROWDING, Sense.WATCHED)
)
SEATED, HANDS_FULL = len(Sense), len(Sense) + 1  # two readings that most moods use


class Noticed(NamedTuple):
    general: Doubles  # (rows, 5) the senses that are the same for every mood, by their Sense
    gaze: Doubles  # (rows, 4) an aim: what it has been told to look at
    strongest: Ints  # the program of its strongest mood, or -1
    contagion: Doubles  # that mood's level, or 0 if it is too weak to spread
    catching: Ints  # the program of the mood that it is exposed to
    exposure: Doubles  # from 0 to 1
    stared_at: Doubles  # the last time at which someone had been told to look at it

    @classmethod
    def blank(cls, rows: int) -> "Noticed":
        return cls(
            general=np.zeros((rows, 5)),
            gaze=no_aims(rows),
            strongest=np.full(rows, -1, np.int32),
            contagion=np.zeros(rows),
            catching=np.full(rows, -1, np.int32),
            exposure=np.zeros(rows),
            stared_at=np.full(rows, -1.0),
        )


class SenseWiring(NamedTuple):
    """Where each of a machine's inputs comes from."""

    sense: Ints
    mood: Ints  # the program that `mood.NAME` and `target.mood.NAME` ask about
    fed: Ints  # the column of the fed values, which overrule any sense
    fallback: Doubles  # with nothing fed, and for a distance with no target
    carrying: Ints  # the programs that run while something is in a hand


@helper
def _looking(places: Places, gaze: Doubles, watcher: int, watched: int) -> float:
    """Whether it was told to look that way, or else how squarely and nearly it faces there."""
    offset = sub(focus(places, watched), focus(places, watcher))
    if gaze[watcher, 3] == AT_POINT:
        sight = sub(aim_point(places, gaze[watcher]), focus(places, watcher))
        return smoothstep(0.95, 0.985, dot(unit(sight), unit(offset)))
    if gaze[watcher, 3] != NO_AIM:
        return 1.0 if gaze[watcher, 3] == watched else 0.0
    heading, distance = math.radians(places.heading[watcher]), max(length(offset), 1e-6)
    facing = (math.sin(heading) * offset[0] + math.cos(heading) * offset[2]) / distance
    return smoothstep(0.7, 0.95, facing) * smoothstep(EARSHOT, EARSHOT / 2, distance)


def grid_for(rows: int) -> Grid:
    return Grid.blank(rows, EARSHOT, most=_MOST_PER_CELL)


@direct
@kernel
def mark_stares(everyone: Ints, noticed: Noticed, now: float) -> None:
    for row in everyone:
        if noticed.gaze[row, 3] >= 0:
            noticed.stared_at[int(noticed.gaze[row, 3])] = now


@inlined
def _in_earshot(grid: Grid, x: float, y: float, z: float, distances: Doubles) -> int:
    """Narrow `grid.found` down to them. With no branch, since it would be a toss-up each time."""
    count = 0
    for hit in range(gather(grid, (x, y, z), (EARSHOT, 0.0, EARSHOT))):
        slot = np.uint32(grid.found[hit])
        squared = (grid.points[slot, 0] - x) ** 2 + (grid.points[slot, 1] - y) ** 2 + (grid.points[slot, 2] - z) ** 2
        grid.found[np.uint32(count)], distances[np.uint32(count)] = slot, squared
        count += squared < EARSHOT * EARSHOT
    for hit in range(count):
        distances[hit] = math.sqrt(distances[hit])
    return count


@direct
@split_kernel
def notice(
    rows: Ints, places: Places, speaking: Flags, noticed: Noticed, nearby: Nearby, everyone: Grid, now: float
) -> None:
    """Look round from each of `rows`, after `mark_stares`."""
    found, distances = scratch((_MOST_FOUND,), np.int32), scratch((_MOST_FOUND,), np.float64)
    grid = Grid(everyone.cell, everyone.shape, everyone.most, everyone.first, everyone.owner, everyone.points, found)
    for row in rows:
        x, y, z = places.position[row, 0], places.position[row, 1], places.position[row, 2]
        nearest, nearest_distance, speaker, speaker_distance = -1, EARSHOT, -1, EARSHOT
        crowding, watched, catching, pressure = 0.0, 1.0 * (noticed.stared_at[row] == now), -1, 0.0
        for hit in range(_in_earshot(grid, x, y, z, distances)):
            other, distance = grid.owner[np.uint32(found[hit])], distances[hit]
            if other == row:
                continue
            # Rows differ from world to world, so a tie goes by the seed.
            if distance < nearest_distance or (
                distance == nearest_distance and places.seed[other] < places.seed[nearest]
            ):
                nearest, nearest_distance = other, distance
            if speaking[other] and distance < speaker_distance:
                speaker, speaker_distance = other, distance
            crowding += 0.25 * smoothstep(3.5, 1.0, distance)
            if watched < 1.0:
                watched = max(watched, _looking(places, noticed.gaze, other, row))
            push = noticed.contagion[other] * smoothstep(4.0, 1.5, distance)
            if push > pressure:
                catching, pressure = noticed.strongest[other], push
        nearby.nearest[row], nearby.speaker[row] = nearest, speaker
        general = noticed.general
        general[row, _SPEED] = math.hypot(places.velocity[row, 0], places.velocity[row, 2])
        general[row, _SPEAKING], general[row, _LISTENING] = speaking[row], speaker >= 0 and not speaking[row]
        general[row, _CROWDING], general[row, _WATCHED] = min(crowding, 1.0), watched
        if noticed.exposure[row] < 0.1 and catching >= 0:
            noticed.catching[row] = catching
        goal = pressure if catching == noticed.catching[row] else 0.0
        noticed.exposure[row] += (goal - noticed.exposure[row]) * _EXPOSURE * (1.0 if goal else 3.0)


@inlined
def _of_target(
    sense: int, mood: int, row: int, aim: Doubles, places: Places, noticed: Noticed, easing: Levels, speaking: Flags
) -> float:
    target = int(aim[3])
    if sense == _DISTANCE:
        point = aim_point(places, aim)
        return math.hypot(point[0] - places.position[row, 0], point[2] - places.position[row, 2])
    if sense == _HAS_TARGET:
        return 1.0
    if target < 0 or not places.is_avatar[target]:
        return 0.0
    if sense == _LOOKING:
        return _looking(places, noticed.gaze, target, row)
    return 1.0 * speaking[target] if sense == _TARGET_SPEAKING else float(easing.level[target, mood])


@direct
@kernel
def feed(
    rows: Ints,
    instance_of: Ints,
    program: int,
    wiring: SenseWiring,
    places: Places,
    speaking: Flags,
    seated: Doubles,
    noticed: Noticed,
    easing: Levels,
    fed: Doubles,
    now: float,
    inputs: Doubles,
    levels: Doubles,
    chosen: Ints,
) -> int:
    """Fill in `inputs` and `levels` for those of `rows` that run a machine. List their instances in `chosen`."""
    for row in rows:
        if instance_of[row] >= 0:
            prefetch_row(inputs, instance_of[row])
            prefetch_row(noticed.general, row)
            prefetch_at(easing.level, row, 8 * program)
            prefetch_at(easing.began, row, 8 * program)
            for column in wiring.fed:
                prefetch_at(fed, row, 8 * column)
    count = 0
    for row in rows:
        instance = instance_of[row]
        if instance < 0:
            continue
        chosen[count] = instance
        count += 1
        levels[instance] = easing.level[row, program]
        for index in range(len(wiring.sense)):
            sense, value = wiring.sense[index], wiring.fallback[index]
            if not math.isnan(fed[row, wiring.fed[index]]):
                value = fed[row, wiring.fed[index]]
            elif sense <= _WATCHED:
                value = noticed.general[row, sense]
            elif sense == _LEVEL:
                value = easing.level[row, program]
            elif sense == _TIME_IN_MOOD:
                value = now - easing.began[row, program]
            elif sense == _MOOD:
                value = easing.level[row, wiring.mood[index]]
            elif sense == SEATED:
                value = seated[row]
            elif sense == HANDS_FULL:
                value = 0.0
                for carrying in wiring.carrying:
                    value = max(value, easing.level[row, carrying])
            elif sense != _FED and easing.has_aimed[row] and easing.target[row, program, 3] != NO_AIM:
                aim = easing.target[row, program]
                value = _of_target(sense, wiring.mood[index], row, aim, places, noticed, easing, speaking)
            inputs[instance, index] = value
    return count

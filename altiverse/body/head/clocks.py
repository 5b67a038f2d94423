"""What a head keeps time by: its speech, and the clocks behind the hidden cues.

A clock has no lasting memory. What it shows follows from the avatar's seed, its age and the present rate, so an owner,
a replica, a late joiner and a replay agree, whatever each of them missed. Time is cut into slots, each with a seeded
rank, and those strike whose rank is below the rate. A higher rate therefore adds strikes and moves none.
"""

import math
from typing import NamedTuple

import numpy as np

from altiverse.library.schema.channels import CUES
from altiverse_kernels.jit import helper, inlined
from face.mixing.curves import about_one, chance
from skeleton.core.humanoid import Doubles, Flags, Floats, Ints

BLINK, SACCADE, GLANCE, BREATH, SHIFT, NOD, SCAN = range(7)
CLOCK_COUNT = SCAN + 1
# A clock's fields, whose times are the avatar's ages.
TURN, STRUCK = 0, 1  # the number of the present turn, which keys its draws, and when it began
PACE, OFFSET = 2, 3  # this avatar's own
_DUE, _ENDS = 4, 5  # when there is next something to do, and when the turn or the slot ends
_REVIEWED, _DENSITY, _SHARE = 6, 7, 8  # when the rate was last taken, and what it was
_SLOT, _OWED = 9, 10  # the next slot, and whether a prompt has used up the next strike
_FIELD_COUNT = _OWED + 1
STEADY, FIRST, LEAPT = range(3)
LONG_AGO = -1e9
WINDOW = 64  # the cues of a speech that kernels can see at once

#                 blink saccade glance breath shift nod scan
_SLOTS = np.array([2.0, 3.6, 1.0, 1.0, 0.36, 1.0, 1.2])  # a second, which is also the highest rate
_REVIEWS = np.array([0.5, 0.5, 0.5, 0.5, 1.5, 0.5, 0.5])  # seconds for which a rate holds: an easing one would dither
_INDIVIDUALITY = np.array([0.22, 0.2, 0.15, 0.085, 0.25, 0.3, 0.15])  # from one avatar to the next
_KEYS_A_TURN = 16  # draws that each turn of a clock may use; the first three are the clock's own
_GOLDEN = 0.6180339887498949  # steps of this spread the strikes evenly at any rate,
_UNEVENNESS = 0.07  # and this much chance in a rank hides the pattern
_LONGEST_CYCLE = 256  # slots
_FIRST_SLOT = 2 * _LONGEST_CYCLE  # at the age of 0, so that no key is negative
_RECENT = 1.5  # seconds after which a strike no longer shows
_SLEW, _LONGEST_SLEW = 0.25, 0.5  # how fast a corrected age catches up, and the seconds past which it jumps


class SpeechWindow(NamedTuple):
    """What each avatar is saying."""

    cues: Doubles  # (rows, WINDOW, 4) part of a track
    length: Ints  # how many of them are in use
    origin: Doubles  # the world time at which the track's clock reads 0
    since: Doubles  # when the speech began
    until: Doubles  # when it ended; inf while it lasts
    duration: Doubles  # as announced; 0 for live speech
    refill_at: Doubles  # the world time at which the window must move on

    @classmethod
    def blank(cls, rows: int) -> "SpeechWindow":
        return cls(
            cues=np.zeros((rows, WINDOW, 4)),
            length=np.zeros(rows, np.int32),
            origin=np.zeros(rows),
            since=np.full(rows, LONG_AGO),
            until=np.full(rows, LONG_AGO),
            duration=np.zeros(rows),
            refill_at=np.full(rows, np.inf),
        )


class Clocks(NamedTuple):
    wound: Flags
    born: Doubles  # (rows, 2) the world time at which its age was 0: as the clocks have it, and as last reported
    clocks: Doubles  # (rows, CLOCK_COUNT, _FIELD_COUNT)
    breath: Doubles  # (rows, 2) how far through a breath it is, and how far it breathes as a speaker does
    weights: Floats  # (rows, len(CUES)) the personality's scaling of each cue
    called_gaze: Doubles  # (rows, 4) an aim
    facing: Doubles  # (rows, 3) the direction of the last frame's gaze
    saccade: Doubles  # (rows, 5) the eyes' offset before and after the last saccade, and how long it takes
    eye_offset: Doubles  # (rows, 2) degrees to the left and up
    shift: Doubles  # (rows, 3) the weight before and after the last shift, and now
    paused: Doubles  # when its own speech last paused
    heeded: Doubles  # (rows, 2) the last pause at which it blinked or nodded: its own, and a speaker's
    heard: Doubles  # (rows, 3) when it will answer a speaker's pause, when it last heard anyone, and that pause's key
    partner: Ints  # (rows,) the speaker whom it last heard
    blink: Floats

    @classmethod
    def blank(cls, rows: int) -> "Clocks":
        return cls(
            wound=np.zeros(rows, np.bool_),
            born=np.zeros((rows, 2)),
            clocks=np.zeros((rows, CLOCK_COUNT, _FIELD_COUNT)),
            breath=np.zeros((rows, 2)),
            weights=np.ones((rows, len(CUES)), np.float32),
            called_gaze=np.tile([0.0, 0.0, 0.0, -1.0], (rows, 1)),
            facing=np.zeros((rows, 3)),
            saccade=np.zeros((rows, 5)),
            eye_offset=np.zeros((rows, 2)),
            shift=np.zeros((rows, 3)),
            paused=np.full(rows, LONG_AGO),
            heeded=np.full((rows, 2), LONG_AGO),
            heard=np.full((rows, 3), LONG_AGO),
            partner=np.zeros(rows, np.int32),
            blink=np.zeros(rows, np.float32),
        )


@inlined
def key_of(clock: float, turn: float) -> float:
    """The first of the keys with which this turn of a clock may draw."""
    return (turn * CLOCK_COUNT + clock) * _KEYS_A_TURN + 3.0


@helper
def _wind(clocks: Doubles, seed: np.uint64) -> None:
    """Each avatar has its own pace and offset, so that a crowd is never in step."""
    for clock in range(CLOCK_COUNT):
        key = key_of(float(clock), 0.0)
        for field in range(_FIELD_COUNT):
            clocks[clock, field] = 0.0
        clocks[clock, PACE] = about_one(seed, key, _INDIVIDUALITY[clock])
        clocks[clock, OFFSET] = chance(seed, key + 2.0)
        clocks[clock, STRUCK] = clocks[clock, _REVIEWED] = LONG_AGO


@inlined
def age_of(row: int, now: float, dt: float, seed: np.uint64, rhythms: Clocks) -> tuple[float, int]:
    """An avatar's age as its owner has it, and whether that is STEADY, the FIRST that is known, or has LEAPT."""
    born, course = rhythms.born[row], STEADY if rhythms.wound[row] else FIRST
    if course == STEADY and abs(born[1] - born[0]) > _LONGEST_SLEW:
        course = LEAPT
    if course == STEADY:
        born[0] = min(max(born[1], born[0] - _SLEW * dt), born[0] + _SLEW * dt)
    else:
        born[0], rhythms.wound[row] = born[1], True
        _wind(rhythms.clocks[row], seed)
    return max(now - born[0], 0.0), course


@inlined
def review_before(clocks: Doubles, clock: int, age: float) -> float:
    """The last age at which a clock was to take its rate."""
    return float((math.floor(age / _REVIEWS[clock] + clocks[clock, OFFSET]) - clocks[clock, OFFSET]) * _REVIEWS[clock])


@helper
def _strikes(clocks: Doubles, clock: int, seed: np.uint64, slot: int) -> bool:
    rank = slot * _GOLDEN + clocks[clock, OFFSET]
    rank += _UNEVENNESS * chance(seed, key_of(float(clock), 2.0 * slot) - 3.0)
    return bool(rank - math.floor(rank) < clocks[clock, _DENSITY])


@helper
def _moment(clocks: Doubles, clock: int, seed: np.uint64, slot: int) -> float:
    """The age at which a slot strikes, if it does."""
    within = 0.6 * chance(seed, key_of(float(clock), 2.0 * slot) - 2.0)
    return float((slot - _FIRST_SLOT + within - clocks[clock, OFFSET]) / (_SLOTS[clock] * clocks[clock, PACE]))


@helper
def _slot_before(clocks: Doubles, clock: int, seed: np.uint64, age: float) -> int:
    slot = int(age * _SLOTS[clock] * clocks[clock, PACE] + clocks[clock, OFFSET]) + _FIRST_SLOT
    return slot - 1 if _moment(clocks, clock, seed, slot) > age else slot


@helper
def _find_turn(clocks: Doubles, clock: int, seed: np.uint64, rate: float, share: float, age: float) -> bool:
    review = review_before(clocks, clock, age)
    if review > clocks[clock, _REVIEWED]:
        clocks[clock, _REVIEWED], clocks[clock, _DENSITY], clocks[clock, _SHARE] = review, rate / _SLOTS[clock], share
    first = _slot_before(clocks, clock, seed, age)
    following, share = first + 1, clocks[clock, _SHARE]
    while first % _LONGEST_CYCLE and not _strikes(clocks, clock, seed, first):
        first -= 1
    while following % _LONGEST_CYCLE and not _strikes(clocks, clock, seed, following):
        following += 1
    start, end = _moment(clocks, clock, seed, first), _moment(clocks, clock, seed, following)
    share += min(share, 1.0 - share) * (chance(seed, key_of(float(clock), 2.0 * first) - 1.0) - 0.5)
    middle = start + (end - start) * share
    turn, start, end = (2.0 * first, start, middle) if age < middle else (2.0 * first + 1.0, middle, end)
    changed = bool(turn != clocks[clock, TURN])
    if changed:  # where a new rate has brought it, it begins with that rate
        clocks[clock, TURN], clocks[clock, STRUCK] = turn, max(start, min(clocks[clock, _ENDS], review), 0.0)
    clocks[clock, _ENDS], clocks[clock, _DUE] = end, min(end, review + _REVIEWS[clock])
    return changed


@inlined
def alternate(clocks: Doubles, clock: int, seed: np.uint64, rate: float, share: float, age: float) -> bool:
    """Take even and odd turns, at `rate` pairs a second, with the even ones lasting `share` of the time.

    Returns whether a new turn has begun.
    """
    return bool(age >= clocks[clock, _DUE]) and _find_turn(clocks, clock, seed, rate, share, age)


@helper
def _pass_slots(clocks: Doubles, clock: int, seed: np.uint64, rate: float, age: float) -> None:
    review = review_before(clocks, clock, age)
    if clocks[clock, _REVIEWED] < review - _RECENT:  # at first, and after a long step
        slot = _slot_before(clocks, clock, seed, max(age - _RECENT, 0.0)) + 1
        clocks[clock, _SLOT], clocks[clock, _ENDS] = slot, _moment(clocks, clock, seed, slot)
        clocks[clock, _DENSITY], clocks[clock, _OWED] = rate / _SLOTS[clock], 0.0
    for until in (review, age):
        while clocks[clock, _ENDS] <= until:
            slot = int(clocks[clock, _SLOT])
            if _strikes(clocks, clock, seed, slot):
                if not clocks[clock, _OWED]:
                    clocks[clock, TURN], clocks[clock, STRUCK] = 2.0 * slot, clocks[clock, _ENDS]
                clocks[clock, _OWED] = 0.0
            clocks[clock, _SLOT], clocks[clock, _ENDS] = slot + 1, _moment(clocks, clock, seed, slot + 1)
        if review > clocks[clock, _REVIEWED]:
            clocks[clock, _REVIEWED], clocks[clock, _DENSITY] = review, rate / _SLOTS[clock]
            clocks[clock, _OWED] *= rate > 0.0
    clocks[clock, _DUE] = min(clocks[clock, _ENDS], review + _REVIEWS[clock])


@inlined
def run(clocks: Doubles, clock: int, seed: np.uint64, rate: float, age: float) -> None:
    """Strike `rate` times a second, for a cue that is over in a moment."""
    if age >= clocks[clock, _DUE]:
        _pass_slots(clocks, clock, seed, rate, age)


@helper
def prompt(clocks: Doubles, clock: int, seed: np.uint64, rate: float, age: float, key: float, gap: float) -> None:
    """Bring the next strike of a clock that is `run` forward to `age`, unless the last was within `gap`."""
    run(clocks, clock, seed, rate, age)
    if age > clocks[clock, STRUCK] + gap and not clocks[clock, _OWED]:
        clocks[clock, TURN], clocks[clock, STRUCK], clocks[clock, _OWED] = 2.0 * key + 1.0, age, 1.0

"""What a head keeps time by: its speech, and the clocks behind the hidden cues.

A clock has no lasting memory. What it shows follows from the avatar's seed, its age and the present rate, so an owner,
a replica, a late joiner and a replay agree, whatever each of them missed. Time is cut into slots, each with a seeded
rank, and those strike whose rank is below the rate. A higher rate therefore adds strikes and moves none.
"""

import math
from typing import NamedTuple

import numpy as np

from altiverse.library.schema.channels import CUES
from altiverse.state.tables import no_aims
from altiverse_kernels.jit import helper, inlined
from face.mixing.curves import about_one, chance
from skeleton.core.easing import Record, Records
from skeleton.core.humanoid import Doubles, Floats, Ints

BLINK, SACCADE, GLANCE, BREATH, SHIFT, NOD, SCAN = range(7)
CLOCK_COUNT = SCAN + 1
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


HEAD = np.dtype(  # what every frame reads comes first, for the cache
    [
        ("wound", "?"),
        ("partner", "i4"),  # the speaker whom it last heard
        ("blink", "f8"),
        ("eye_offset", "f8", 2),  # degrees to the left and up
        ("breath", "f8", 2),  # how far through a breath it is, and how far it breathes as a speaker does
        ("facing", "f8", 3),  # the direction of the last frame's gaze
        ("saccade", "f8", 5),  # the eyes' offset before and after the last saccade, and how long it takes
        ("shift", "f8", 3),  # the weight before and after the last shift, and now
        ("paused", "f8"),  # when its own speech last paused
        ("heeded", "f8", 2),  # the last pause at which it blinked or nodded: its own, and a speaker's
        ("heard", "f8", 3),  # when it will answer a speaker's pause, when it last heard anyone, and that pause's key
        # The rest are by clock, and their times are the avatar's ages.
        *(
            (name, "f8", CLOCK_COUNT)
            for name in (
                "due",  # when there is next something to do
                "struck",  # when the present turn began
                "turn",  # its number, which keys its draws
                "pace",  # this avatar's own,
                "offset",  # as is this
                "ends",  # when the turn or the slot does
                "reviewed",  # when the rate was last taken,
                "density",  # and what it was
                "share",
                "slot",  # the next one
                "owed",  # whether a prompt has used up the next strike
            )
        ),
    ],
    align=True,
)


class Clocks(NamedTuple):
    heads: Records
    born: Doubles  # (rows, 2) the world time at which its age was 0: as the clocks have it, and as last reported
    weights: Floats  # (rows, len(CUES)) the personality's scaling of each cue
    called_gaze: Doubles  # (rows, 4) an aim

    @classmethod
    def blank(cls, rows: int) -> "Clocks":
        heads = np.zeros(rows, HEAD)
        heads["paused"] = heads["heeded"] = heads["heard"] = LONG_AGO
        return cls(heads, np.zeros((rows, 2)), np.ones((rows, len(CUES)), np.float32), no_aims(rows))


@inlined
def key_of(clock: float, turn: float) -> float:
    """The first of the keys with which this turn of a clock may draw."""
    return (turn * CLOCK_COUNT + clock) * _KEYS_A_TURN + 3.0


@helper
def _wind(head: Record, seed: np.uint64) -> None:
    """Each avatar has its own pace and offset, so that a crowd is never in step."""
    for clock in range(CLOCK_COUNT):
        key = key_of(float(clock), 0.0)
        head.due[clock] = head.turn[clock] = head.ends[clock] = head.density[clock] = 0.0
        head.share[clock] = head.slot[clock] = head.owed[clock] = 0.0
        head.pace[clock] = about_one(seed, key, _INDIVIDUALITY[clock])
        head.offset[clock] = chance(seed, key + 2.0)
        head.struck[clock] = head.reviewed[clock] = LONG_AGO


@inlined
def age_of(head: Record, born: Doubles, now: float, dt: float, seed: np.uint64) -> tuple[float, int]:
    """An avatar's age as its owner has it, and whether that is STEADY, the FIRST that is known, or has LEAPT."""
    course = STEADY if head.wound else FIRST
    if course == STEADY and abs(born[1] - born[0]) > _LONGEST_SLEW:
        course = LEAPT
    if course == STEADY:
        born[0] = min(max(born[1], born[0] - _SLEW * dt), born[0] + _SLEW * dt)
    else:
        born[0], head.wound = born[1], True
        _wind(head, seed)
    return max(now - born[0], 0.0), course


@inlined
def review_before(head: Record, clock: int, age: float) -> float:
    """The last age at which a clock was to take its rate."""
    return float((math.floor(age / _REVIEWS[clock] + head.offset[clock]) - head.offset[clock]) * _REVIEWS[clock])


@helper
def _strikes(head: Record, clock: int, seed: np.uint64, slot: int) -> bool:
    rank = slot * _GOLDEN + head.offset[clock]
    rank += _UNEVENNESS * chance(seed, key_of(float(clock), 2.0 * slot) - 3.0)
    return bool(rank - math.floor(rank) < head.density[clock])


@helper
def _moment(head: Record, clock: int, seed: np.uint64, slot: int) -> float:
    """The age at which a slot strikes, if it does."""
    within = 0.6 * chance(seed, key_of(float(clock), 2.0 * slot) - 2.0)
    return float((slot - _FIRST_SLOT + within - head.offset[clock]) / (_SLOTS[clock] * head.pace[clock]))


@helper
def _slot_before(head: Record, clock: int, seed: np.uint64, age: float) -> int:
    slot = int(age * _SLOTS[clock] * head.pace[clock] + head.offset[clock]) + _FIRST_SLOT
    return slot - 1 if _moment(head, clock, seed, slot) > age else slot


@helper
def _find_turn(head: Record, clock: int, seed: np.uint64, rate: float, share: float, age: float) -> bool:
    review = review_before(head, clock, age)
    if review > head.reviewed[clock]:
        head.reviewed[clock], head.density[clock], head.share[clock] = review, rate / _SLOTS[clock], share
    first = _slot_before(head, clock, seed, age)
    following, share = first + 1, head.share[clock]
    while first % _LONGEST_CYCLE and not _strikes(head, clock, seed, first):
        first -= 1
    while following % _LONGEST_CYCLE and not _strikes(head, clock, seed, following):
        following += 1
    start, end = _moment(head, clock, seed, first), _moment(head, clock, seed, following)
    share += min(share, 1.0 - share) * (chance(seed, key_of(float(clock), 2.0 * first) - 1.0) - 0.5)
    middle = start + (end - start) * share
    turn, start, end = (2.0 * first, start, middle) if age < middle else (2.0 * first + 1.0, middle, end)
    changed = bool(turn != head.turn[clock])
    if changed:  # where a new rate has brought it, it begins with that rate
        head.turn[clock], head.struck[clock] = turn, max(start, min(head.ends[clock], review), 0.0)
    head.ends[clock], head.due[clock] = end, min(end, review + _REVIEWS[clock])
    return changed


@inlined
def alternate(head: Record, clock: int, seed: np.uint64, rate: float, share: float, age: float) -> bool:
    """Take even and odd turns, at `rate` pairs a second, with the even ones lasting `share` of the time.

    Returns whether a new turn has begun.
    """
    return bool(age >= head.due[clock]) and _find_turn(head, clock, seed, rate, share, age)


@helper
def _pass_slots(head: Record, clock: int, seed: np.uint64, rate: float, age: float) -> None:
    review = review_before(head, clock, age)
    if head.reviewed[clock] < review - _RECENT:  # at first, and after a long step
        slot = _slot_before(head, clock, seed, max(age - _RECENT, 0.0)) + 1
        head.slot[clock], head.ends[clock] = slot, _moment(head, clock, seed, slot)
        head.density[clock], head.owed[clock] = rate / _SLOTS[clock], 0.0
    for until in (review, age):
        while head.ends[clock] <= until:
            slot = int(head.slot[clock])
            if _strikes(head, clock, seed, slot):
                if not head.owed[clock]:
                    head.turn[clock], head.struck[clock] = 2.0 * slot, head.ends[clock]
                head.owed[clock] = 0.0
            head.slot[clock], head.ends[clock] = slot + 1, _moment(head, clock, seed, slot + 1)
        if review > head.reviewed[clock]:
            head.reviewed[clock], head.density[clock] = review, rate / _SLOTS[clock]
            head.owed[clock] *= rate > 0.0
    head.due[clock] = min(head.ends[clock], review + _REVIEWS[clock])


@inlined
def run(head: Record, clock: int, seed: np.uint64, rate: float, age: float) -> None:
    """Strike `rate` times a second, for a cue that is over in a moment."""
    if age >= head.due[clock]:
        _pass_slots(head, clock, seed, rate, age)


@helper
def prompt(head: Record, clock: int, seed: np.uint64, rate: float, age: float, key: float, gap: float) -> None:
    """Bring the next strike of a clock that is `run` forward to `age`, unless the last was within `gap`."""
    run(head, clock, seed, rate, age)
    if age > head.struck[clock] + gap and not head.owed[clock]:
        head.turn[clock], head.struck[clock], head.owed[clock] = 2.0 * key + 1.0, age, 1.0

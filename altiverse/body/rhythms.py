"""What a head keeps time by: its speech, and the clocks behind the hidden cues.

A clock counts down a seeded amount at a rate that moods may change, and notes the exact time at which it ran out. So
a change of rate takes effect at once, and the frame rate does not matter.
"""

from typing import NamedTuple

import numpy as np

from altiverse.library.channels import CUES
from face.curves import about_one, chance
from skeleton.humanoid import Doubles, Flags, Floats, Ints
from skeleton.jit import helper, inlined

BLINK, SACCADE, GLANCE, BREATH, SHIFT, NOD, SCAN = range(7)
CLOCK_COUNT = SCAN + 1
# A clock: what is left to count, how often it has run out, when it last did, and this avatar's own pace.
LEFT, COUNT, STRUCK, PACE = range(4)
LONG_AGO = -1e9
WINDOW = 64  # the cues of a speech that kernels can see at once

#                         blink saccade glance breath shift nod scan
_UNEVENNESS = np.array([0.6, 0.6, 0.45, 0.0, 0.45, 0.5, 0.4])  # from one interval to the next
_INDIVIDUALITY = np.array([0.22, 0.2, 0.15, 0.085, 0.25, 0.3, 0.15])  # from one avatar to the next
_KEYS_A_TURN = 16  # draws that each turn of a clock may use; the first two are its interval


class Script(NamedTuple):
    """What each avatar is saying."""

    cues: Doubles  # (rows, WINDOW, 4) part of a track
    length: Ints  # how many of them are in use
    origin: Doubles  # the world time at which the track's clock reads 0
    since: Doubles  # when the speech began
    until: Doubles  # when it ended; inf while it lasts
    speaking: Flags
    duration: Doubles  # as announced; 0 for live speech
    refill_at: Doubles  # the world time at which the window must move on

    @classmethod
    def blank(cls, rows: int) -> "Script":
        return cls(
            cues=np.zeros((rows, WINDOW, 4)),
            length=np.zeros(rows, np.int32),
            origin=np.zeros(rows),
            since=np.full(rows, LONG_AGO),
            until=np.full(rows, LONG_AGO),
            speaking=np.zeros(rows, np.bool_),
            duration=np.zeros(rows),
            refill_at=np.full(rows, np.inf),
        )


class Rhythms(NamedTuple):
    wound: Flags
    clocks: Doubles  # (rows, CLOCK_COUNT, 4)
    weights: Floats  # (rows, len(CUES)) the personality's scaling of each cue
    called_gaze: Doubles  # (rows, 4) an aim
    facing: Doubles  # (rows, 3) the direction of the last frame's gaze
    saccade: Doubles  # (rows, 5) the eyes' offset before and after the last saccade, and how long it takes
    eye_offset: Doubles  # (rows, 2) degrees to the left and up
    shift: Doubles  # (rows, 2) the weight before and after the last shift
    paused: Doubles  # when its own speech last paused
    heeded: Doubles  # (rows, 2) the last pause at which it blinked or nodded: its own, and a speaker's
    heard: Doubles  # (rows, 2) when it will answer a speaker's pause, and when it last heard anyone
    partner: Ints  # (rows,) the speaker whom it last heard
    blink: Floats

    @classmethod
    def blank(cls, rows: int) -> "Rhythms":
        return cls(
            wound=np.zeros(rows, np.bool_),
            clocks=np.zeros((rows, CLOCK_COUNT, 4)),
            weights=np.ones((rows, len(CUES)), np.float32),
            called_gaze=np.tile([0.0, 0.0, 0.0, -1.0], (rows, 1)),
            facing=np.zeros((rows, 3)),
            saccade=np.zeros((rows, 5)),
            eye_offset=np.zeros((rows, 2)),
            shift=np.zeros((rows, 2)),
            paused=np.full(rows, LONG_AGO),
            heeded=np.full((rows, 2), LONG_AGO),
            heard=np.full((rows, 2), LONG_AGO),
            partner=np.zeros(rows, np.int32),
            blink=np.zeros(rows, np.float32),
        )


@inlined
def key_of(clock: float, count: float) -> float:
    """The first of the keys with which this turn of a clock may draw."""
    return (count * CLOCK_COUNT + clock) * _KEYS_A_TURN + 2.0


@helper
def wind(clocks: Doubles, seed: np.uint64) -> None:
    """Start an avatar's clocks (CLOCK_COUNT, 4) part-way, so that a crowd is never in step."""
    for clock in range(CLOCK_COUNT):
        key = key_of(float(clock), 0.0)
        clocks[clock, PACE] = about_one(seed, key, _INDIVIDUALITY[clock])
        clocks[clock, LEFT] = chance(seed, key + 2.0)
        clocks[clock, COUNT] = 1.0 if chance(seed, key + 3.0) < 0.5 else 2.0
        clocks[clock, STRUCK] = LONG_AGO


@helper
def strike(clocks: Doubles, clock: int, seed: np.uint64, time: float) -> None:
    """Begin the next turn. Striking early borrows from it, so the rate in the long run stays the same."""
    clocks[clock, COUNT] += 1.0
    clocks[clock, STRUCK] = time
    clocks[clock, LEFT] += about_one(seed, key_of(float(clock), clocks[clock, COUNT]) - 2.0, _UNEVENNESS[clock])


@helper
def run(clocks: Doubles, clock: int, seed: np.uint64, even: float, odd: float, now: float, dt: float) -> bool:
    """Count down for `dt`, at `even` or `odd` turns a second by the number of the turn. Returns whether it struck."""
    struck = False
    while True:
        rate = (odd if int(clocks[clock, COUNT]) & 1 else even) * clocks[clock, PACE]
        if not (rate > 0.0 and rate * dt >= clocks[clock, LEFT]):
            clocks[clock, LEFT] -= rate * dt
            return struck
        dt -= clocks[clock, LEFT] / rate
        clocks[clock, LEFT] = 0.0
        strike(clocks, clock, seed, now - dt)
        struck = True

"""One playing of a clip: its weight and its place in the clip, in closed form at any time."""

import math

import numpy as np

from skeleton.easing import Record
from skeleton.jit import inlined
from skeleton.maths import smoothstep

TAKE = np.dtype(
    [
        ("start", "f8"),  # world times
        ("end", "f8"),  # infinite for a loop
        ("stop", "f8"),  # when it was interrupted, or infinite
        ("fade_in", "f8"),  # world seconds, all above 0
        ("fade_out", "f8"),
        ("release", "f8"),  # the fade after an interruption
        ("weight", "f8"),
        ("speed", "f8"),
        ("fps", "f8"),
        ("lap_end", "f8"),  # the clip's second at which it begins to repeat, or infinite
        ("lap_seconds", "f8"),
        ("aim", "f8", 4),
        ("arms", "f8", 2),  # how far it places each arm
        ("reel", "i4", 3),  # `Reel`s: the clip, and the lap that repeats after it
        ("lap", "i4", 3),
        ("mask", "i4"),  # rows of the bank's masks: how far it speaks for each lane, and the lanes that it adds to
        ("added", "i4"),
        ("aiming", "i4"),  # the side whose arm turns toward the aim, or -1
        ("keyed", "?"),
        ("lifts_feet", "?"),
    ],
    align=True,
)


@inlined
def take_weight(take: Record, now: float) -> float:
    """A product of fades, so that its slope never jumps, even when an interruption falls inside one."""
    weight: float = take["weight"] * smoothstep(0.0, take["fade_in"], now - take["start"])
    if take["end"] - now < take["fade_out"]:
        weight *= smoothstep(0.0, take["fade_out"], take["end"] - now)
    if now > take["stop"]:
        weight *= 1.0 - smoothstep(0.0, take["release"], now - take["stop"])
    return weight


@inlined
def playhead(take: Record, now: float) -> tuple[int, int, float, int]:
    """The frames either side of `now`, the share of the way between them, and the first one's row of muscles or -1.

    An interrupted clip coasts to a halt as it fades: the limbs keep their velocity, and the punch never lands.
    """
    if now > take["stop"]:
        coast = 0.3 * take["release"]
        now = take["stop"] + coast * (1.0 - math.exp((take["stop"] - now) / coast))
    seconds = max(now - take["start"], 0.0) * take["speed"]
    reel, place = take["reel"], seconds * take["fps"]
    if seconds > take["lap_end"]:
        reel, laps = take["lap"], (seconds - take["lap_end"]) / take["lap_seconds"]
        place = (laps - np.floor(laps)) * (reel[1] - 1)
    place = min(place, reel[1] - 1.0)
    frame = int(place)
    face = reel[2] + frame if reel[2] >= 0 else -1
    return reel[0] + frame, reel[0] + min(frame + 1, reel[1] - 1), place - frame, face

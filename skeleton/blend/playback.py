"""One playing of a clip: its weight and its place in the clip, in closed form at any time."""

import math

import numpy as np

from altiverse_kernels.jit import inlined
from skeleton.core.easing import Record, wobble
from skeleton.core.maths import smoothstep

DRAWS = 12
PLAYBACK = np.dtype(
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
        ("frames", "i4", 3),  # `FrameRange`s: the clip, and the lap that repeats after it
        ("lap", "i4", 3),
        ("mask", "i4"),  # rows of the bank's masks: how far it speaks for each lane, and the lanes that it adds to
        ("added", "i4"),
        ("aiming", "i4"),  # the side whose arm turns toward the aim, or -1
        ("keyed", "?"),
        ("lifts_feet", "?"),
        # How it is acted.
        ("legs", "?"),  # it poses the legs itself
        ("free", "i4", 2),  # 1 for each hand that stays in the air
        ("joined", "?"),  # the hands meet
        ("trunk", "f4"),  # how far it replaces the trunk
        ("style", "f4"),  # how far the style dials reshape it
        ("support", "f4"),  # how far the rest of the body joins in
        ("rubato", "f4"),  # the clip's seconds by which it may run ahead or behind
        ("step", "f4", 5),  # the foot's side, how far out and ahead it goes, and the seconds when it leaves and returns
        ("draws", "f4", DRAWS),  # from -1 to 1: what makes this playing unlike any other
    ],
    align=True,
)


@inlined
def playback_weight(playback: Record, now: float) -> float:
    """A product of fades, so that its slope never jumps, even when an interruption falls inside one."""
    weight: float = playback["weight"] * smoothstep(0.0, playback["fade_in"], now - playback["start"])
    if playback["end"] - now < playback["fade_out"]:
        weight *= smoothstep(0.0, playback["fade_out"], playback["end"] - now)
    if now > playback["stop"]:
        weight *= 1.0 - smoothstep(0.0, playback["release"], now - playback["stop"])
    return weight


@inlined
def clip_seconds(playback: Record, now: float) -> float:
    """An interrupted clip coasts to a halt as it fades: the limbs keep their velocity, and the punch never lands."""
    if now > playback["stop"]:
        coast = 0.3 * playback["release"]
        now = playback["stop"] + coast * (1.0 - math.exp((playback["stop"] - now) / coast))
    seconds: float = max(now - playback["start"], 0.0) * playback["speed"]
    phase = playback["draws"][DRAWS - 1] + 0.0
    seconds += playback["rubato"] * (wobble(0.29 * seconds + phase) - wobble(phase))
    return seconds  # type: ignore[no-any-return]


@inlined
def frames_at(playback: Record, seconds: float) -> tuple[int, int, float, int]:
    """The frames either side, the share of the way between them, and the first one's row of muscles or -1."""
    frames, place = playback["frames"], seconds * playback["fps"]
    if seconds > playback["lap_end"]:
        frames, laps = playback["lap"], (seconds - playback["lap_end"]) / playback["lap_seconds"]
        place = (laps - np.floor(laps)) * (frames[1] - 1)
    place = min(place, frames[1] - 1.0)
    frame = int(place)
    face = frames[2] + frame if frames[2] >= 0 else -1
    return frames[0] + frame, frames[0] + min(frame + 1, frames[1] - 1), place - frame, face


@inlined
def playhead(playback: Record, now: float) -> tuple[int, int, float, int]:
    return frames_at(playback, clip_seconds(playback, now))

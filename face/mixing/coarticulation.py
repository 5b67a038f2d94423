"""From timed visemes to the mouth at one instant: a function of time alone, so that any frame rate agrees.

Neighbouring visemes overlap, and share the jaw and the lips by dominance, after Cohen and Massaro.
"""

import math

from altiverse_kernels.jit import helper
from face.lipsync.track import LOUDNESS, SHAPE, START, STRESS
from face.lipsync.visemes import FF, PP, SIL, VISEME_COUNT
from face.mixing.anatomy import JAW_HOLD, LEAD, LIP_HOLD, Anatomy
from face.mixing.curves import pulse, ramp
from face.muscles import MUSCLE, Doubles, Floats

# An utterance is the 15 visemes' weights, and then these.
JAW, SEAL, BITE, ACTIVITY, VOLUME, BEAT, BROW = range(VISEME_COUNT, VISEME_COUNT + 7)
UTTERANCE_SIZE = BROW + 1

BEFORE, AFTER = 0.7, 0.25  # seconds: how far back and ahead a cue can matter
PAUSE = 0.15  # the shortest silence that is a pause
_JAW_OPEN = MUSCLE["jawOpen"]
_JAW_BLUR, _LIP_LAG = 0.06, 0.065
_CLOSING, _OPENING = 0.05, 0.04
_SHORTEST_CONTACT = 0.036  # longer than a frame at 30 a second, so that no closure falls between two


@helper
def articulate(cues: Doubles, count: int, time: float, anatomy: Anatomy, utterance: Floats) -> float:
    """Fill `utterance` from the first `count` cues of a track. Returns when a pause last began, or -inf."""
    for index in range(UTTERANCE_SIZE):
        utterance[index] = 0.0
    jaw = jaw_total = lip_total = volume = seal = bite = activity = beat = brow = 0.0
    paused = -math.inf
    for index in range(count):
        start = cues[index, START]
        end = cues[index + 1, START] if index + 1 < count else math.inf
        if start > time + AFTER:
            break
        if end < time - BEFORE:
            continue
        shape = int(cues[index, SHAPE])
        if cues[index, STRESS] > 0.0:
            beat += cues[index, STRESS] * pulse(time - start + 0.1, 0.17, 0.0, 0.3)
            brow = max(brow, ramp(0.6, 1.0, cues[index, STRESS]) * pulse(time - start + 0.15, 0.16, 0.08, 0.3))
        if shape != SIL:
            activity = max(activity, ramp(start - AFTER, start - 0.05, time) * ramp(end + 0.45, end + 0.12, time))
        elif index > 0 and start <= time and end - start >= PAUSE and cues[index - 1, SHAPE] != SIL:
            paused = start
        lead = anatomy.dominance[shape, LEAD]
        if end < time - _LIP_LAG or start > time + lead:
            continue
        on_lips = ramp(start - lead, start + 0.05, time) * ramp(end + _LIP_LAG, end - 0.05, time)
        on_lips *= anatomy.dominance[shape, LIP_HOLD]
        utterance[shape] += on_lips
        lip_total += on_lips
        on_jaw = ramp(-_JAW_BLUR, _JAW_BLUR, time - start) - ramp(-_JAW_BLUR, _JAW_BLUR, time - end)
        on_jaw *= anatomy.dominance[shape, JAW_HOLD]
        effort = 0.3 + 0.8 * cues[index, LOUDNESS]
        jaw += on_jaw * effort * anatomy.shapes[shape, _JAW_OPEN]
        volume += on_jaw * effort
        jaw_total += on_jaw
        if shape in (PP, FF):
            first = index  # live speech makes several cues of one closure, as its loudness changes
            while first > 0 and cues[first - 1, SHAPE] == shape:
                first -= 1
            start, before = cues[first, START], cues[first - 1, SHAPE] if first > 0 else -1.0
            goes_on = index + 1 < count and cues[index + 1, SHAPE] == shape
            release = end - 0.015 if goes_on else max(end - 0.015, start + _SHORTEST_CONTACT)
            # Beside an "f", as in "comfort", the lips change over quickly, so that each gets its contact.
            closing = 0.015 if before == FF else _CLOSING
            opening = 0.015 if index + 1 < count and cues[index + 1, SHAPE] == FF else _OPENING
            contact = ramp(start - closing, start, time) * ramp(release + opening, release, time)
            seal, bite = (max(seal, contact), bite) if shape == PP else (seal, max(bite, contact))
    # The weights sum to 1, and a closure takes its share first.
    share = (1.0 - seal) * (1.0 - bite) / max(lip_total, 1e-6)
    for shape in range(VISEME_COUNT):
        utterance[shape] *= share
    utterance[PP] += seal
    utterance[FF] += bite * (1.0 - seal)
    utterance[JAW], utterance[VOLUME] = jaw / max(jaw_total, 1e-6), volume / max(jaw_total, 1e-6)
    utterance[SEAL], utterance[BITE], utterance[ACTIVITY] = seal, bite, activity
    utterance[BEAT], utterance[BROW] = min(beat, 1.0), brow
    return paused

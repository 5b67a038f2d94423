"""Superposition: expression plus speech plus a blink, under the limiters of limiters.yaml."""

from altiverse_kernels.jit import inlined
from face.lipsync.visemes import VISEME_COUNT
from face.mixing.anatomy import LEFT_LID, LIPS, OPPOSES, OVERRULES, SHARES, TEETH, Anatomy
from face.mixing.coarticulation import ACTIVITY, BITE, BROW, JAW, SEAL
from face.muscles import MUSCLE, MUSCLE_COUNT, Doubles, Floats, Ints

_JAW_OPEN, _MOUTH_CLOSE, _BLINK = MUSCLE["jawOpen"], MUSCLE["mouthClose"], MUSCLE["eyeBlinkLeft"]
_BROW_INNER, _BROW_OUTER, _BROW_DOWN = MUSCLE["browInnerUp"], MUSCLE["browOuterUpLeft"], MUSCLE["browDownLeft"]


@inlined
def make_room(felt: Floats, utterance: Floats, anatomy: Anatomy, spoken: Floats) -> None:
    """Fill `spoken` with the muscles of an utterance, and take from the expression `felt` what would hide them."""
    for muscle in range(MUSCLE_COUNT):
        spoken[muscle] = 0.0
        felt[muscle] -= utterance[ACTIVITY] * max(felt[muscle] - anatomy.speaking_ranges[muscle], 0.0)
    for shape in range(1, VISEME_COUNT):
        weight = utterance[shape]
        if weight > 0.0:
            for muscle in range(MUSCLE_COUNT):
                spoken[muscle] += weight * anatomy.shapes[shape, muscle]
    spoken[_JAW_OPEN] = utterance[JAW]
    for pair in range(anatomy.pair_starts[OVERRULES], anatomy.pair_starts[OVERRULES + 1]):
        felt[anatomy.pairs[pair, 1]] *= 1.0 - min(spoken[anatomy.pairs[pair, 0]] * anatomy.pair_amounts[pair], 1.0)
    # A stressed word lifts the brows, unless they are knitted: then it knits them further.
    knitted = min(felt[_BROW_DOWN] + felt[_BROW_DOWN + 1], 1.0)
    spoken[_BROW_INNER] = 0.25 * utterance[BROW] * (1.0 - knitted)
    for side in range(2):
        spoken[_BROW_OUTER + side] = 0.35 * utterance[BROW] * (1.0 - knitted)
        spoken[_BROW_DOWN + side] = 0.2 * utterance[BROW] * knitted


@inlined
def _close(muscles: Floats, closed: Ints, values: Doubles, starts: Ints, closure: int, amount: float) -> None:
    for entry in range(starts[closure], starts[closure + 1]):
        muscles[closed[entry]] = muscles[closed[entry]] * (1.0 - amount) + values[entry] * amount


@inlined
def limit(muscles: Floats, utterance: Floats, blink: float, anatomy: Anatomy) -> None:
    """Turn a plain sum of muscles, each from 0 to 1, into a possible face."""
    pairs, amounts, starts = anatomy.pairs, anatomy.pair_amounts, anatomy.pair_starts
    for pair in range(starts[OPPOSES], starts[OPPOSES + 1]):
        a, b = pairs[pair, 0], pairs[pair, 1]
        if muscles[a] > 0.0 and muscles[b] > 0.0:
            loss = min(muscles[a], muscles[b]) * amounts[pair]
            muscles[a] -= loss
            muscles[b] -= loss
    for pair in range(starts[SHARES], starts[SHARES + 1]):
        a, b = pairs[pair, 0], pairs[pair, 1]
        if muscles[a] + muscles[b] > amounts[pair]:
            share = amounts[pair] / (muscles[a] + muscles[b])
            muscles[a] *= share
            muscles[b] *= share
    muscles[_MOUTH_CLOSE] = min(muscles[_MOUTH_CLOSE], muscles[_JAW_OPEN])  # any more, and the lips would cross
    for side in range(2):
        muscles[_BLINK + side] = 1.0 - (1.0 - muscles[_BLINK + side]) * (1.0 - blink)
    for closure in range(LEFT_LID + 2):
        driver = utterance[BITE] if closure == TEETH else utterance[SEAL]
        amount = driver if closure <= LIPS else muscles[_BLINK + closure - LEFT_LID]
        if amount > 0.0:
            _close(muscles, anatomy.closed, anatomy.closed_values, anatomy.closure_starts, closure, amount + 0.0)

"""From a face's signals to the weights of one model's morphs."""

from typing import NamedTuple

from altiverse_kernels.jit import inlined, kernel
from face.lipsync.visemes import FF, VISEME_COUNT
from face.mixing.coarticulation import ACTIVITY, BITE, SEAL, UTTERANCE_SIZE, VOLUME
from face.muscles import MUSCLE, MUSCLE_COUNT, Floats, Ints

# A face's signals: the finished muscles, the expression without speech, the utterance, and then a few that are derived.
FELT = MUSCLE_COUNT
SAID = FELT + MUSCLE_COUNT
DERIVED = SAID + UTTERANCE_SIZE
VOICED = DERIVED  # the visemes, scaled by loudness
BOTH_SHUT, ALWAYS, WHILE_PARTED, WHILE_SILENT, WHILE_CALM, WHILE_EYES_OPEN = range(
    VOICED + VISEME_COUNT, VOICED + VISEME_COUNT + 6
)
SIGNAL_COUNT = WHILE_EYES_OPEN + 1

BLINK_GROUP, LOOK_GROUP, MOUTH_GROUP, NO_GROUP = range(4)
NONE, BLOCK, BLEND = range(3)
# The columns of MorphWiring.controls. From OVERRIDES on, there is one for each group.
TERMS_END, TARGETS_END, BINARY, GROUP, OVERRIDES = range(5)
_BLINK = MUSCLE["eyeBlinkLeft"]
_FAINT = 0.004


class MorphWiring(NamedTuple):
    """A control is a morph or a VRM preset: a sum of signals that drives some morphs. Overriding ones come first."""

    controls: Ints  # (controls, OVERRIDES + 3)
    term_signals: Ints
    term_gains: Floats
    target_morphs: Ints
    target_gains: Floats
    target_gates: Ints  # a signal that multiplies each
    boosts: Floats  # (morphs,) the weight at which each is in full
    inbetweens: (
        Floats  # (n, 5) a morph, the morph that it corrects, and that one's weights where it starts, peaks and ends
    )
    weights: Floats  # (morphs,) scratch
    signals: Floats  # (SIGNAL_COUNT,) scratch


@inlined
def _derive(signals: Floats) -> None:
    for shape in range(VISEME_COUNT):
        signals[VOICED + shape] = signals[SAID + shape] * (min(signals[SAID + VOLUME], 1.0) if shape > FF else 1.0)
    parted = 1.0 - max(signals[SAID + SEAL], signals[SAID + BITE])
    signals[BOTH_SHUT] = min(signals[_BLINK], signals[_BLINK + 1])
    signals[ALWAYS], signals[WHILE_PARTED] = 1.0, parted
    signals[WHILE_SILENT] = parted * (1.0 - 0.65 * signals[SAID + ACTIVITY])
    signals[WHILE_CALM] = 1.0 - 0.35 * signals[SAID + ACTIVITY]
    signals[WHILE_EYES_OPEN] = 1.0 - max(signals[_BLINK], signals[_BLINK + 1])


@inlined
def _overridden(kind: int, value: float) -> float:
    return value if kind == BLEND else 1.0 if kind == BLOCK else 0.0


@inlined
def _drive(wiring: MorphWiring) -> None:
    """Overrides follow VRM 1.0: they add up within a group, and any at all turns a binary expression off."""
    controls, signals, weights = wiring.controls, wiring.signals, wiring.weights
    blink = look = mouth = 0.0
    terms = targets = 0
    for control in range(len(controls)):
        value = 0.0
        for term in range(terms, controls[control, TERMS_END]):
            value += signals[wiring.term_signals[term]] * wiring.term_gains[term]
        if value > _FAINT:
            group = controls[control, GROUP]
            lost = blink if group == BLINK_GROUP else look if group == LOOK_GROUP else mouth
            lost = 0.0 if group == NO_GROUP else min(lost, 1.0)
            if controls[control, BINARY]:
                value = 1.0 if value > 0.5 and lost == 0.0 else 0.0
            value = min(value, 1.0) * (1.0 - lost)
            if value > 0.03:  # the tail of a fading expression must not block for ever
                blink += _overridden(controls[control, OVERRIDES + BLINK_GROUP], value)
                look += _overridden(controls[control, OVERRIDES + LOOK_GROUP], value)
                mouth += _overridden(controls[control, OVERRIDES + MOUTH_GROUP], value)
            for target in range(targets, controls[control, TARGETS_END]):
                gain = wiring.target_gains[target] * signals[wiring.target_gates[target]]
                weights[wiring.target_morphs[target]] += value * gain
        terms, targets = controls[control, TERMS_END], controls[control, TARGETS_END]


@inlined
def _add_inbetweens(inbetweens: Floats, weights: Floats) -> None:
    for row in range(len(inbetweens)):
        weight = weights[int(inbetweens[row, 1])]
        start, peak, end = inbetweens[row, 2], inbetweens[row, 3], inbetweens[row, 4]
        weights[int(inbetweens[row, 0])] = max(
            min((weight - start) / (peak - start), (end - weight) / (end - peak)), 0.0
        )


@kernel
def write_morphs(rows: Ints, signals: Floats, shapes: Floats, wiring: MorphWiring, out: Floats) -> None:
    """Fill `out` (len(rows), slots, 2) with the strongest (morph, weight) pairs; a weight of 0 ends a shorter list.

    `signals` is (all rows, DERIVED). `shapes` (all rows, n, 2) lists, in the same way, morphs that stay on.
    """
    weights, slots = wiring.weights, out.shape[1]
    for place, row in enumerate(rows):
        for signal in range(DERIVED):
            wiring.signals[signal] = signals[row, signal]
        for morph in range(len(weights)):
            weights[morph] = 0.0
        _derive(wiring.signals)
        _drive(wiring)
        for morph in range(len(weights)):
            weights[morph] = min(weights[morph], 1.0) * wiring.boosts[morph]
        for shape in range(shapes.shape[1]):
            if shapes[row, shape, 1] == 0.0:
                break
            weights[int(shapes[row, shape, 0])] += shapes[row, shape, 1]
        _add_inbetweens(wiring.inbetweens, weights)
        used = 0
        for morph in range(len(weights)):
            if abs(weights[morph]) <= _FAINT or slots == 0:
                continue
            slot = used
            if used == slots:
                slot = 0
                for other in range(1, slots):
                    slot = other if abs(out[place, other, 1]) < abs(out[place, slot, 1]) else slot
                if abs(out[place, slot, 1]) >= abs(weights[morph]):
                    continue
            out[place, slot, 0], out[place, slot, 1] = morph, weights[morph]
            used = min(used + 1, slots)
        if used < slots:
            out[place, used, 0], out[place, used, 1] = 0.0, 0.0

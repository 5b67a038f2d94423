"""The hidden cues: blinks, saccades, breathing, shifts of weight and nods. docs/faces.md gives the figures."""

import math

import numpy as np

from altiverse.body.head.clocks import (
    BLINK,
    BREATH,
    FIRST,
    GLANCE,
    LEAPT,
    LONG_AGO,
    NOD,
    SACCADE,
    SHIFT,
    STEADY,
    Clocks,
    SpeechWindow,
    age_of,
    alternate,
    key_of,
    prompt,
    review_before,
    run,
)
from altiverse.body.head.gaze import choose_gaze
from altiverse.library.schema.channels import (
    BLINK_RATE,
    BREATH_DEPTH,
    BREATHING,
    EYE_CONTACT,
    FIDGET,
    NODDING,
    SACCADES,
)
from altiverse.state.tables import Attention, Intent, Nearby, Places
from altiverse_kernels.direct import direct
from altiverse_kernels.jit import inlined
from altiverse_kernels.threads import split_kernel
from face.mixing.anatomy import Anatomy
from face.mixing.coarticulation import BEAT, BEFORE, BITE, SEAL, UTTERANCE_SIZE, articulate
from face.mixing.curves import chance, pulse, ramp
from face.mixing.eyes import blink_shape, saccade, saccade_duration
from face.morphs.weights import DERIVED, SAID
from skeleton.core.easing import Record, Records
from skeleton.core.humanoid import Floats, Ints
from skeleton.core.maths import clamp, lerp

_IN_CONVERSATION = 26.0 / 17.0  # how much faster people blink
_SACCADES_A_SECOND = 0.9
_SHIFTS_A_SECOND = 1.0 / 11.0
_NODS_A_SECOND = 1.0 / 7.0
_STILL_LISTENING = 0.6  # seconds after the speaker has finished
_ONSET = 0.06
_SHIFTING = 1.4  # seconds that a shift of weight takes
_DRAWING_BREATH = 0.5  # seconds in which breathing changes over for speech, or back


@inlined
def _spoke(row: int, head: Record, clock: int, now: float, age: float, spoken: SpeechWindow) -> bool:
    """Whether it was speaking at the very time when a clock was last to take its rate."""
    if now > spoken.until[row] + 1.0:
        return False
    return bool(spoken.since[row] <= now - age + review_before(head, clock, age) < spoken.until[row])


@direct
@split_kernel
def speak(rows: Ints, now: float, spoken: SpeechWindow, anatomy: Anatomy, heads: Records, signals: Floats) -> None:
    """Write each avatar's utterance into its `signals`."""
    for row in rows:
        utterance = signals[row, SAID:DERIVED]
        if now > spoken.until[row] + BEFORE:
            for index in range(UTTERANCE_SIZE):
                utterance[index] = 0.0
            continue
        paused = articulate(spoken.cues[row], spoken.length[row], now - spoken.origin[row], anatomy, utterance)
        heads[row].paused = max(heads[row].paused, paused + spoken.origin[row])
        onset = ramp(0.0, _ONSET, now - spoken.since[row])
        for index in range(UTTERANCE_SIZE):
            utterance[index] *= 1.0 if index in (SEAL, BITE) else onset


@inlined
def _listen(head: Record, speaker: int, now: float, seed: np.uint64, spoken: SpeechWindow, heads: Records) -> bool:
    """Answer a speaker's pause 0.25 to 0.5 s later. Returns whether the time for that has come."""
    heard = head.heard
    if speaker >= 0:
        head.partner, heard[1] = speaker, now
    if now < heard[1] + _STILL_LISTENING:
        paused = heads[head.partner].paused
        if paused > head.heeded[1] + 0.1 and paused > now - 0.5:
            head.heeded[1] = paused
            # By its place in the speech, which is the same in every world.
            heard[2] = math.floor(abs(paused - spoken.origin[head.partner]) * 10.0 + 1e-3)
            heard[0] = paused + 0.25 + 0.25 * chance(seed, 1e12 + heard[2])
    return bool(LONG_AGO < heard[0] <= now)


@inlined
def _move_eyes(head: Record, amount: float, fixed: bool, age: float, seed: np.uint64) -> None:
    """Saccades leave the gaze and return to it, and stay within a face's width while it rests on something."""
    jump = head.saccade
    if amount > 0.0 and alternate(head, SACCADE, seed, _SACCADES_A_SECOND * amount / 2.0, 2.0 / 3.0, age):
        left, up = saccade(seed, key_of(float(SACCADE), head.turn[SACCADE]))
        size = (0.25 if fixed else 1.0) * (int(head.turn[SACCADE]) & 1)
        jump[0], jump[1], jump[2], jump[3] = jump[2], jump[3], left * size, up * size * 0.7
        jump[4] = saccade_duration(math.hypot(jump[2] - jump[0], jump[3] - jump[1]))
    along = ramp(0.0, max(jump[4], 0.01), age - head.struck[SACCADE])
    for axis in range(2):
        head.eye_offset[axis] = lerp(jump[axis], jump[2 + axis], along) * min(amount * 2.0, 1.0)


@inlined
def _breathe(head: Record, a_minute: float, talked: float, fresh: bool, age: float, dt: float) -> float:
    """Breathing in takes 40% of the cycle at rest and 10% in speech. `talked` is the seconds of this step's speech."""
    breath = head.breath
    # Each whole rate has a beat of its own. After a change it hurries or lingers for a breath, to meet the new one.
    rate = max(math.floor(a_minute + 0.49), 1) / 60.0 * head.pace[BREATH]
    behind = rate * (age - dt) + head.offset[BREATH] - breath[0]
    behind -= math.floor(behind + 0.5)
    phase = breath[0] + rate * dt + (behind if fresh else clamp(behind, -0.5 * rate * dt, 0.5 * rate * dt))
    breath[0] = phase = phase - math.floor(phase)
    breath[1] = clamp(breath[1] + (2.0 * talked - dt) / _DRAWING_BREATH, 0.0, 1.0)
    inhaling = lerp(0.4, 0.1, breath[1])
    return ramp(0.0 if phase < inhaling else 1.0, inhaling, phase) * min(a_minute, 1.0)


@inlined
def _shift_weight(head: Record, amount: float, course: int, age: float, seed: np.uint64) -> float:
    shift = head.shift
    if amount <= 0.0:
        return 0.0
    # Whoever is met late may be part-way through a shift, from where it stood before.
    for back in range(int(course == FIRST and age > _SHIFTING), -1, -1):
        began = head.struck[SHIFT]
        if alternate(head, SHIFT, seed, _SHIFTS_A_SECOND * amount / 2.0, 0.5, age - back * _SHIFTING):
            size = 0.2 + 0.8 * chance(seed, key_of(float(SHIFT), head.turn[SHIFT]))
            shift[0] = lerp(shift[0], shift[1], ramp(0.0, _SHIFTING, head.struck[SHIFT] - began))
            shift[1] = size if int(head.turn[SHIFT]) & 1 else -size
    if course == LEAPT:
        shift[0], head.struck[SHIFT] = shift[2], age
    shift[2] = weight = lerp(shift[0], shift[1], ramp(0.0, _SHIFTING, age - head.struck[SHIFT]))
    return weight * min(amount * 2.0, 1.0)


@inlined
def _nod(head: Record, age: float, seed: np.uint64) -> float:
    """Degrees. About half of a listener's nods are double."""
    since = age - head.struck[NOD]
    if since > 1.0:
        return 0.0
    again = 0.65 if chance(seed, key_of(float(NOD), head.turn[NOD])) < 0.5 else 0.0
    return 7.0 * (pulse(since, 0.18, 0.0, 0.26) + again * pulse(since - 0.38, 0.18, 0.0, 0.32))


@direct
@split_kernel
def attend(
    rows: Ints,
    now: float,
    dt: float,
    places: Places,
    company: Nearby,
    intent: Intent,
    spoken: SpeechWindow,
    rhythms: Clocks,
    signals: Floats,
    attention: Attention,
) -> None:
    """Write each avatar's gaze and hidden cues, after `speak`."""
    for row in rows:
        seed, head, dials, weights = places.seed[row], rhythms.heads[row], intent.cues[row], rhythms.weights[row]
        age, course = age_of(head, rhythms.born[row], now, dt, seed)
        speaking, speaker = spoken.until[row] == math.inf, company.speaker[row]
        restlessness = dials[SACCADES] * weights[SACCADES] + 0.0
        fixed, shifted = choose_gaze(
            row,
            company.nearest[row],
            speaker,
            speaking,
            _spoke(row, head, GLANCE, now, age, spoken),
            dials[EYE_CONTACT] * weights[EYE_CONTACT] + 0.0,
            restlessness,
            age,
            dt,
            places,
            intent,
            rhythms,
            attention,
        )
        # Beats belong to the speech that was called for, so an avatar that is not autonomous has them too.
        nodding = dials[NODDING] * weights[NODDING] + 0.0
        motion = attention.head_motion[row]
        beat = signals[row, SAID + BEAT] * min(nodding, 2.0) if now <= spoken.until[row] + BEFORE else 0.0
        motion[0], motion[1], motion[2] = 4.0 * beat, 0.0, 0.0
        if beat > 0.0:
            said = now - spoken.origin[row] + spoken.duration[row]
            motion[1], motion[2] = 1.5 * beat * math.sin(said * 1.3), 2.0 * beat * math.sin(said * 0.8 + 1.0)
        if not places.autonomous[row]:
            attention.breath[row] = attention.weight_shift[row] = head.blink = 0.0
            head.eye_offset[0] = head.eye_offset[1] = 0.0
            continue

        blinks = dials[BLINK_RATE] * weights[BLINK_RATE] / 60.0
        blinks *= _IN_CONVERSATION if speaker >= 0 or _spoke(row, head, BLINK, now, age, spoken) else 1.0
        nods = _NODS_A_SECOND * nodding if speaker >= 0 and not speaking else 0.0
        if head.paused > head.heeded[0] + 0.1:
            head.heeded[0] = head.paused
            shifted = head.paused - now + age
        if _listen(head, speaker, now, seed, spoken, rhythms.heads):
            shifted, head.heard[0] = head.heard[0] - now + age, LONG_AGO
            if nodding > 0.0 and not speaking:
                prompt(head, NOD, seed, nods, shifted, head.heard[2], 1.2)
        if blinks > 0.0 and shifted > LONG_AGO and course == STEADY:
            prompt(head, BLINK, seed, blinks, shifted, 0.0, 0.8)
        run(head, BLINK, seed, blinks, age)
        run(head, NOD, seed, nods, age)
        head.blink = blink_shape(age - head.struck[BLINK])
        motion[0] += _nod(head, age, seed) * min(nodding, 1.5)

        _move_eyes(head, restlessness, fixed, age, seed)
        # Speech may begin or end inside the step.
        talked = max(min(now, spoken.until[row]) - max(now - dt, spoken.since[row]), 0.0)
        breath = _breathe(head, dials[BREATHING] * weights[BREATHING] + 0.0, talked, course == FIRST, age, dt)
        attention.breath[row] = breath * dials[BREATH_DEPTH] * weights[BREATH_DEPTH]
        shift = _shift_weight(head, dials[FIDGET] * weights[FIDGET] + 0.0, course, age, seed)
        attention.weight_shift[row] = shift
        motion[2] += 1.5 * shift

"""The hidden cues: blinks, saccades, breathing, shifts of weight and nods. docs/faces.md gives the figures."""

import math

import numpy as np

from altiverse.body.gaze import choose_gaze
from altiverse.body.rhythms import (
    BLINK,
    BREATH,
    COUNT,
    LEFT,
    LONG_AGO,
    NOD,
    SACCADE,
    SHIFT,
    STRUCK,
    Rhythms,
    Script,
    key_of,
    run,
    strike,
    wind,
)
from altiverse.body.signals import Attention, Company, Intent, Places
from altiverse.library.channels import BLINK_RATE, BREATH_DEPTH, BREATHING, EYE_CONTACT, FIDGET, NODDING, SACCADES
from face.anatomy import Anatomy
from face.articulation import BEAT, BEFORE, BITE, SEAL, UTTERANCE_SIZE, articulate
from face.curves import chance, pulse, ramp
from face.eyes import blink_shape, saccade, saccade_duration
from face.morphs import DERIVED, SAID
from skeleton.humanoid import Doubles, Floats, Ints
from skeleton.jit import helper, inlined, kernel
from skeleton.maths import lerp

_IN_CONVERSATION = 26.0 / 17.0  # how much faster people blink
_SACCADES_A_SECOND = 0.9
_SHIFTS_A_SECOND = 1.0 / 11.0
_NODS_A_SECOND = 1.0 / 7.0
_STILL_LISTENING = 0.6  # seconds after the speaker has finished
_ONSET = 0.06


@helper
def _prompt(clocks: Doubles, clock: int, seed: np.uint64, time: float, gap: float, most_left: float) -> None:
    """Bring the next blink or nod forward to `time`, unless the last was within `gap` or the next is far off."""
    if time > clocks[clock, STRUCK] + gap and clocks[clock, LEFT] < most_left:
        strike(clocks, clock, seed, time)


@inlined
def _speak(row: int, now: float, script: Script, anatomy: Anatomy, rhythms: Rhythms, utterance: Floats) -> None:
    if now > script.until[row] + BEFORE:
        for index in range(UTTERANCE_SIZE):
            utterance[index] = 0.0
        return
    paused = articulate(script.cues[row], script.length[row], now - script.origin[row], anatomy, utterance)
    rhythms.paused[row] = max(rhythms.paused[row], paused + script.origin[row])
    onset = ramp(0.0, _ONSET, now - script.since[row])
    for index in range(UTTERANCE_SIZE):
        utterance[index] *= 1.0 if index in (SEAL, BITE) else onset


@inlined
def _listen(row: int, speaker: int, now: float, seed: np.uint64, rhythms: Rhythms) -> bool:
    """Answer a speaker's pause 0.25 to 0.5 s later. Returns whether the time for that has come."""
    heard = rhythms.heard[row]
    if speaker >= 0:
        rhythms.partner[row], heard[1] = speaker, now
    if now < heard[1] + _STILL_LISTENING:
        paused = rhythms.paused[rhythms.partner[row]]
        if paused > rhythms.heeded[row, 1] + 0.1 and paused > now - 0.5:
            rhythms.heeded[row, 1] = paused
            heard[0] = paused + 0.25 + 0.25 * chance(seed, 1e12 + math.floor(paused * 10.0))
    return bool(LONG_AGO < heard[0] <= now)


@inlined
def _move_eyes(row: int, amount: float, fixed: bool, now: float, dt: float, seed: np.uint64, rhythms: Rhythms) -> None:
    """Saccades leave the gaze and return to it, and stay within a face's width while it rests on something."""
    clocks, jump = rhythms.clocks[row], rhythms.saccade[row]
    rate = _SACCADES_A_SECOND * amount
    if run(clocks, SACCADE, seed, rate * 0.75, rate * 1.5, now, dt):
        left, up = saccade(seed, key_of(float(SACCADE), clocks[SACCADE, COUNT]))
        size = (0.25 if fixed else 1.0) * (int(clocks[SACCADE, COUNT]) & 1)
        jump[0], jump[1], jump[2], jump[3] = jump[2], jump[3], left * size, up * size * 0.7
        jump[4] = saccade_duration(math.hypot(jump[2] - jump[0], jump[3] - jump[1]))
    along = ramp(0.0, max(jump[4], 0.01), now - clocks[SACCADE, STRUCK])
    for axis in range(2):
        rhythms.eye_offset[row, axis] = lerp(jump[axis], jump[2 + axis], along) * min(amount * 2.0, 1.0)


@inlined
def _breathe(clocks: Doubles, a_minute: float, speaking: bool, now: float, dt: float, seed: np.uint64) -> float:
    """Even turns breathe in, which takes 40% of the cycle at rest and 10% in speech."""
    inhaling = 0.1 if speaking else 0.4
    run(clocks, BREATH, seed, a_minute / 60.0 / inhaling, a_minute / 60.0 / (1.0 - inhaling), now, dt)
    done = ramp(1.0, 0.0, clocks[BREATH, LEFT])
    return (1.0 - done if int(clocks[BREATH, COUNT]) & 1 else done) * min(a_minute, 1.0)


@inlined
def _shift_weight(row: int, amount: float, now: float, dt: float, seed: np.uint64, rhythms: Rhythms) -> float:
    clocks, shift = rhythms.clocks[row], rhythms.shift[row]
    began, rate = clocks[SHIFT, STRUCK], _SHIFTS_A_SECOND * amount
    if run(clocks, SHIFT, seed, rate, rate, now, dt):
        size = 0.2 + 0.8 * chance(seed, key_of(float(SHIFT), clocks[SHIFT, COUNT]))
        shift[0] = lerp(shift[0], shift[1], ramp(0.0, 1.4, clocks[SHIFT, STRUCK] - began))
        shift[1] = size if int(clocks[SHIFT, COUNT]) & 1 else -size
    return lerp(shift[0], shift[1], ramp(0.0, 1.4, now - clocks[SHIFT, STRUCK])) * min(amount * 2.0, 1.0)


@inlined
def _nod(clocks: Doubles, now: float, seed: np.uint64) -> float:
    """Degrees. About half of a listener's nods are double."""
    age = now - clocks[NOD, STRUCK]
    if age > 1.0:
        return 0.0
    again = 0.65 if chance(seed, key_of(float(NOD), clocks[NOD, COUNT])) < 0.5 else 0.0
    return 7.0 * (pulse(age, 0.18, 0.0, 0.26) + again * pulse(age - 0.38, 0.18, 0.0, 0.32))


@kernel
def attend(
    rows: Ints,
    now: float,
    dt: float,
    places: Places,
    company: Company,
    intent: Intent,
    script: Script,
    anatomy: Anatomy,
    rhythms: Rhythms,
    signals: Floats,
    attention: Attention,
) -> None:
    """Write each avatar's utterance into its `signals`, and then its gaze and its hidden cues."""
    for row in rows:
        _speak(row, now, script, anatomy, rhythms, signals[row, SAID:DERIVED])
    for row in rows:
        seed, clocks, dials, weights = places.seed[row], rhythms.clocks[row], intent.cues[row], rhythms.weights[row]
        if not rhythms.wound[row]:
            rhythms.wound[row] = True
            wind(clocks, seed)
        speaking, speaker = script.speaking[row], company.speaker[row]
        restlessness = dials[SACCADES] * weights[SACCADES] + 0.0
        fixed, shifted = choose_gaze(
            row,
            company.nearest[row],
            speaker,
            speaking,
            dials[EYE_CONTACT] * weights[EYE_CONTACT] + 0.0,
            restlessness,
            now,
            dt,
            places,
            intent,
            rhythms,
            attention,
        )
        # Beats belong to the speech that was called for, so an avatar that is not autonomous has them too.
        nodding = dials[NODDING] * weights[NODDING] + 0.0
        motion, beat = attention.head_motion[row], signals[row, SAID + BEAT] * min(nodding, 2.0)
        motion[0], motion[1], motion[2] = 4.0 * beat, 0.0, 0.0
        if beat > 0.0:
            motion[1], motion[2] = 1.5 * beat * math.sin(now * 1.3), 2.0 * beat * math.sin(now * 0.8 + 1.0)
        if not places.autonomous[row]:
            attention.breath[row] = attention.weight_shift[row] = rhythms.blink[row] = 0.0
            rhythms.eye_offset[row, 0] = rhythms.eye_offset[row, 1] = 0.0
            continue

        blinks = dials[BLINK_RATE] * weights[BLINK_RATE] / 60.0
        # Speech may begin or end inside the step.
        talked = dt if speaker >= 0 else max(min(now, script.until[row]) - max(now - dt, script.since[row]), 0.0)
        rate = blinks * lerp(1.0, _IN_CONVERSATION, talked / max(dt, 1e-9))
        run(clocks, BLINK, seed, rate, rate, now, dt)
        rate = _NODS_A_SECOND * nodding if speaker >= 0 and not speaking else 0.0
        run(clocks, NOD, seed, rate, rate, now, dt)
        if rhythms.paused[row] > rhythms.heeded[row, 0] + 0.1:
            shifted = rhythms.heeded[row, 0] = rhythms.paused[row]
        if _listen(row, speaker, now, seed, rhythms):
            shifted, rhythms.heard[row, 0] = rhythms.heard[row, 0], LONG_AGO
            if nodding > 0.0 and not speaking:
                _prompt(clocks, NOD, seed, shifted, 1.2, 1.2)
        if blinks > 0.0 and shifted > LONG_AGO:
            _prompt(clocks, BLINK, seed, shifted, 0.8, 1.3)
        rhythms.blink[row] = blink_shape(now - clocks[BLINK, STRUCK])
        motion[0] += _nod(clocks, now, seed) * min(nodding, 1.5)

        _move_eyes(row, restlessness, fixed, now, dt, seed, rhythms)
        breath = _breathe(clocks, dials[BREATHING] * weights[BREATHING] + 0.0, speaking, now, dt, seed)
        attention.breath[row] = breath * dials[BREATH_DEPTH] * weights[BREATH_DEPTH]
        shift = _shift_weight(row, dials[FIDGET] * weights[FIDGET] + 0.0, now, dt, seed, rhythms)
        attention.weight_shift[row] = shift
        motion[2] += 1.5 * shift

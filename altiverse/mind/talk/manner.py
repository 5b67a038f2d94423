"""One utterance as talk sees it, and the dials and rules that bear on a person just now."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from altiverse.events import Target
from altiverse.library.catalogue import CUE_PREFIX
from altiverse.library.schema.channels import CUES, SIZE
from altiverse.mind.behaviour.runner import chance
from altiverse.mind.mood.characters import Characters
from altiverse.mind.talk.accents import Accents
from altiverse.state.clock import Timer
from altiverse.state.moods.states import MoodStates
from altiverse.state.store import Store

_MOOD_FROM = 0.4  # a weaker mood only restyles the usual gestures
_VOICE = ("speech_rate", "voice_pitch")


@dataclass(eq=False)
class Turn:
    """What one avatar is saying, and to whom."""

    row: int
    accents: Accents
    key: float  # for chance: when it began
    addressee: str | None = None
    there: Target = None  # what else it has its eyes or its mood on
    listeners: list[int] = field(default_factory=list)  # those that we own
    answered: float = -1.0  # seconds into the speech
    answering: Timer | None = None
    timers: list[Timer] = field(default_factory=list)


class Manner:
    """All that it gives is the same at any frame rate."""

    def __init__(self, store: Store, states: MoodStates, characters: Characters) -> None:
        self._store, self._states, self._characters = store, states, characters

    def cue(self, row: int, name: str) -> float:
        """For an avatar that we own, with its personality's weight."""
        self._states.update(self._store.clock.now, np.array([row], np.int32))
        weight = self._characters.personalities[row].weights.get(CUE_PREFIX + name, 1.0)
        return round(self._store.intent.arrays.cues.item(row, list(CUES).index(name)) * weight, 2)

    def size(self, row: int) -> float:
        self._states.update(self._store.clock.now, np.array([row], np.int32))
        return round(self._store.intent.arrays.style.item(row, SIZE), 2)

    def tempo(self, row: int) -> float:
        return self._states.tempo(row)

    def delivery(self, row: int) -> tuple[float, float]:
        """The speed and the semitones of a line that begins now. A mood that was just set already counts in full."""
        weights = self._characters.personalities[row].weights
        speed, pitch = (self._states.cue_goal(row, name) * weights.get(CUE_PREFIX + name, 1.0) for name in _VOICE)
        speeds, pitches = (CUES[name] for name in _VOICE)
        return min(max(speed or 1.0, speeds.low), speeds.high), min(max(pitch, pitches.low), pitches.high)

    def draw(self, row: int, *key: object) -> float:
        """From 0 up to 1."""
        return chance(int(self._store.places.arrays.seed[row]), *key) / 2**64

    def rule(self, turn: Turn, names: Sequence[str], time: float, allowed: Callable[[str], object]) -> str | None:
        """The first of these rules that suits the speaker's mood and has its chance."""
        rules, felt = self._store.library.catalogue.speech_rules, self._states.felt(turn.row)
        for name in filter(allowed, names):
            rule = rules[name]
            suits = not rule.moods or any(felt.get(mood, (0.0,))[0] >= _MOOD_FROM for mood in rule.moods)
            if suits and (rule.chance == 1 or self.draw(turn.row, name, time, turn.key) < rule.chance):
                return name
        return None

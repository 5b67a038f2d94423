"""The standard senses: inputs that a mood may use without declaring them."""

import functools
from collections.abc import Collection
from enum import IntEnum

from hfusm import Variable
from hfusm.variables import Term

TRAITS = ("extraversion", "agreeableness", "neuroticism", "openness", "conscientiousness", "empathy")
USUAL_TRAIT = 0.5


class Sense(IntEnum):
    """The first five are the same for all of an avatar's moods."""

    SPEED = 0
    SPEAKING = 1
    LISTENING = 2
    CROWDING = 3
    WATCHED = 4
    LEVEL = 5
    TIME_IN_MOOD = 6
    MOOD = 7
    FED = 8  # by the game, or by the personality
    HAS_TARGET = 9
    DISTANCE = 10
    TARGET_LOOKING = 11
    TARGET_SPEAKING = 12
    TARGET_MOOD = 13


def _trapezoids(**corners: tuple[float, float, float, float]) -> dict[str, Term]:
    return {term: ("trapmf", list(points)) for term, points in corners.items()}


_DEGREES = _trapezoids(low=(0, 0, 0.2, 0.5), medium=(0.2, 0.5, 0.5, 0.8), high=(0.5, 0.8, 1, 1))
_TRUTHS = _trapezoids(yes=(0, 1, 1, 1), no=(0, 0, 0, 1), true=(0, 1, 1, 1), false=(0, 0, 0, 1))
_SHARE = _DEGREES | _TRUTHS
_DISTANCES = _trapezoids(close=(0, 0, 0.6, 1.2), near=(0, 0, 1, 3), medium=(1, 3, 3, 6), far=(1, 3, 10, 10))
_SPEEDS = _trapezoids(still=(0, 0, 0.1, 0.4), walking=(0.1, 0.4, 2, 3), running=(2, 3, 10, 10))
_SPEEDS |= _trapezoids(slow=(0, 0, 0.8, 1.6), fast=(1.4, 3, 10, 10))
_TIMES = _trapezoids(fresh=(0, 0, 2, 4), short=(0, 0, 10, 30), long=(10, 30, 600, 600))

SENSES = {
    variable.name: (sense, variable)
    for sense, variable in (
        (Sense.LEVEL, Variable("level", (0, 1), _SHARE, description="how strongly this mood is felt")),
        (Sense.TIME_IN_MOOD, Variable("time_in_mood", (0, 600), _TIMES, resolution=601, description="seconds")),
        (Sense.SPEED, Variable("speed", (0, 10), _SPEEDS, description="metres a second over the ground")),
        (Sense.SPEAKING, Variable("speaking", (0, 1), _SHARE)),
        (Sense.LISTENING, Variable("listening", (0, 1), _SHARE, description="someone within 6 m is speaking")),
        (Sense.CROWDING, Variable("crowding", (0, 1), _SHARE, description="1 with four people within a metre")),
        (Sense.WATCHED, Variable("watched", (0, 1), _SHARE, description="someone looks at it, or faces it nearby")),
        (Sense.HAS_TARGET, Variable("has_target", (0, 1), _SHARE)),
        (Sense.DISTANCE, Variable("distance", (0, 10), _DISTANCES, description="metres to the mood's target")),
        (Sense.TARGET_LOOKING, Variable("target.looking", (0, 1), _SHARE, description="the target looks back")),
        (Sense.TARGET_SPEAKING, Variable("target.speaking", (0, 1), _SHARE)),
    )
}
_MOOD_PREFIXES = {"mood.": Sense.MOOD, "target.mood.": Sense.TARGET_MOOD}


def source_of(name: str, moods: Collection[str]) -> tuple[Sense, str]:
    """Where an input's value comes from, and the mood that it asks about, if any."""
    for prefix, sense in _MOOD_PREFIXES.items():
        if name.startswith(prefix) and name.removeprefix(prefix) in moods:
            return sense, name.removeprefix(prefix)
    return SENSES[name][0] if name in SENSES else Sense.FED, ""


def sense_names(moods: Collection[str], traits: Collection[str]) -> list[str]:
    return [*SENSES, *traits, *(prefix + mood for prefix in _MOOD_PREFIXES for mood in moods)]


def ready_made(name: str, moods: Collection[str], traits: Collection[str]) -> Variable | None:
    if name in SENSES:
        return SENSES[name][1]
    if name in traits:
        return _share(name, USUAL_TRAIT)
    return _share(name, 0.0) if source_of(name, moods)[1] else None


def graded(name: str, limits: tuple[float, float]) -> Variable:
    """With low, medium and high spread over its range, and from 0 to 1 also yes and no."""
    low, high = limits
    spread = {term: (shape, [low + (high - low) * at for at in corners]) for term, (shape, corners) in _DEGREES.items()}
    return Variable(name, limits, _SHARE if limits == (0, 1) else spread)


@functools.lru_cache(maxsize=1024)
def _share(name: str, default: float) -> Variable:
    return Variable(name, (0, 1), _SHARE, default=default)

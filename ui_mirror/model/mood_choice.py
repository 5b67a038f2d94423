"""What a click on a mood does, given the strength, duration, mixing and target that are set."""

import math
from collections.abc import Mapping
from typing import Any

from altiverse.avatar import Avatar
from altiverse.library.library import Library
from altiverse.library.machines import FAINT, IDLE
from ui_mirror.model.profile import Duration

SECONDS = (2, 5, 10, 30, 60)
_FIRST = ("happy", "sad", "angry", "fear", IDLE, "surprised", "disgusted", "curious", "bored", "tired", "confident")
_BRIEF = 0.15  # the half-life of a mood whose time is up


def in_order(names: list[str], first: tuple[str, ...]) -> list[str]:
    return sorted(names, key=lambda name: (first.index(name) if name in first else len(first), name))


class MoodChoice:
    def __init__(self, library: Library, me: Avatar) -> None:
        self._library, self._me = library, me
        self.strength = 0.8
        self.duration: Duration = "stay"
        self.seconds = 5
        self.mix = False
        self._target: Any = None
        self._latest: str | None = None  # the one that the strength slider adjusts
        self._lasting: set[str] = set()  # those that were chosen to stay
        self._before: dict[str, float] = {}  # what comes back when a held mood is let go

    @property
    def names(self) -> list[str]:
        return in_order(self._library.listed("moods"), _FIRST)

    @property
    def target(self) -> Any:
        """An avatar, an item, a point or None. Gestures are aimed at it too."""
        return None if getattr(self._target, "removed", False) else self._target

    def aim(self, target: Any) -> None:
        self._target = target
        for mood, level in self.staying.items():
            self._me.set_mood(mood, level, self.target, mix=True)

    def press(self, mood: str) -> None:
        self._before = self.staying
        if mood == IDLE:
            self._me.set_mood(None)
        elif self.mix and mood in self._me.chosen_moods and self.duration != "held":
            self._me.set_mood(mood, 0, mix=True)
        else:
            self._set(mood, self.mix)

    def release(self, mood: str) -> None:
        if self.duration != "held":
            return
        if mood in self._me.chosen_moods:
            self._me.set_mood(mood, self.strength, self.target, hold=_BRIEF, decay=_BRIEF, mix=True)
        for earlier, level in self._before.items():
            if earlier in self._library.moods:
                self._me.set_mood(earlier, level, self.target, mix=True)
                self._lasting.add(earlier)

    def set_strength(self, strength: float) -> None:
        self.strength = strength
        if self._latest in self.staying:
            self._me.set_mood(self._latest, strength, self.target, mix=True)
        elif self._latest in self._me.chosen_moods and self.duration in ("timed", "fade"):
            self._set(self._latest, mix=True)

    def set_duration(self, duration: Duration) -> None:
        """For the next click."""
        self.duration = duration

    def next_seconds(self) -> None:
        self.seconds = next((seconds for seconds in SECONDS if seconds > self.seconds), SECONDS[0])

    def toggle_mix(self) -> None:
        self.mix = not self.mix

    def feel(self, mix: Mapping[str, float]) -> None:
        """These and no others, to stay. One whose pack is not loaded is left out."""
        self._me.set_mood(None)
        for mood, level in mix.items():
            if mood in self._library.moods:
                self._me.set_mood(mood, level, self.target, mix=True)
                self._latest = mood
                self._lasting.add(mood)

    @property
    def staying(self) -> dict[str, float]:
        return {mood: level for mood, level in self._me.chosen_moods.items() if mood in self._lasting}

    def _set(self, mood: str, mix: bool) -> None:
        halvings = max(math.log2(self.strength / FAINT), 1)
        times = {"timed": (self.seconds, _BRIEF), "fade": (0, self.seconds / halvings)}
        hold, decay = times.get(self.duration, (None, None))
        self._me.set_mood(mood, self.strength, self.target, hold, decay, mix)
        self._latest = mood
        self._lasting.add(mood) if self.duration == "stay" else self._lasting.discard(mood)

"""A mood that is chosen, by the player or by a machine of the player's own."""

from typing import Any

from altiverse.mind.behaviour.targets import TargetTracker
from altiverse.mind.mood.empathy import Empathy
from altiverse.mind.mood.levels import Envelope
from altiverse.mind.mood.moods import Moods


class MoodChoices:
    def __init__(self, moods: Moods, empathy: Empathy, tracker: TargetTracker) -> None:
        self._moods, self._empathy, self._tracker = moods, empathy, tracker

    def choose(self, row: int, envelope: Envelope | None, mix: bool, entity: Any = None) -> None:
        """It ends a caught mood. The target follows `entity`, if that is an Entity of the game's."""
        if not mix:
            self._tracker.drop(row, "mood ")
        self._empathy.shed(row)
        self._moods.choose(row, envelope, mix)
        if envelope is not None:
            mood = envelope.mood
            self._tracker.follow(row, f"mood {mood}", entity, 0.3, lambda at: self._moods.retarget(row, mood, at))

"""What a restart keeps of the moods and the panel's controls, and the looks and mixes that are saved by name."""

from altiverse import AltiverseError, Avatar, World
from ui_mirror.model.gestures import Gestures
from ui_mirror.model.mood_choice import MoodChoice
from ui_mirror.model.profile import PanelControls, Profile
from ui_mirror.model.text_entry import TextEntry

_LONGEST_NAME = 60


class SavedChoices:
    """A profile's tables are replaced and never changed in place, since a change is found by comparing with a copy."""

    def __init__(self, world: World, me: Avatar, profile: Profile, moods: MoodChoice, gestures: Gestures) -> None:
        self._library, self._me, self._profile, self._moods, self._gestures = (
            world.library,
            me,
            profile,
            moods,
            gestures,
        )
        self.look_name, self.mix_name = TextEntry(self._save_look), TextEntry(self._save_mix)
        kept = profile.controls
        moods.strength, moods.duration, moods.seconds, moods.mix = kept.strength, kept.duration, kept.seconds, kept.mix
        gestures.speed, gestures.loop = kept.speed, kept.loop
        if profile.moods and not me.chosen_moods:  # a mood that the game has set belongs to its story
            moods.feel(profile.moods)
        self._staying = moods.staying

    def note(self) -> None:
        moods, gestures, profile = self._moods, self._gestures, self._profile
        profile.controls = PanelControls(
            moods.strength, moods.duration, moods.seconds, moods.mix, gestures.speed, gestures.loop
        )
        if self._staying != (staying := moods.staying):
            dormant = {mood: level for mood, level in profile.moods.items() if mood not in self._library.moods}
            self._staying, profile.moods = staying, dormant | staying

    def forget_look(self, name: str) -> None:
        self._profile.saved_looks = {key: look for key, look in self._profile.saved_looks.items() if key != name}

    def feel_mix(self, name: str) -> None:
        self._moods.feel(self._profile.saved_mixes[name])

    def forget_mix(self, name: str) -> None:
        self._profile.saved_mixes = {key: mix for key, mix in self._profile.saved_mixes.items() if key != name}

    def _save_look(self) -> None:
        self._profile.saved_looks = self._profile.saved_looks | {_take_name(self.look_name): self._me.look}

    def _save_mix(self) -> None:
        if not (mix := self._me.chosen_moods):
            raise AltiverseError("Choose a mood or several first.")
        self._profile.saved_mixes = self._profile.saved_mixes | {_take_name(self.mix_name): mix}


def _take_name(entry: TextEntry) -> str:
    if not 0 < len(name := entry.value) <= _LONGEST_NAME:
        raise AltiverseError(f"Type a name for it first, of up to {_LONGEST_NAME} characters.")
    entry.value = ""
    return name

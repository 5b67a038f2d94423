"""What pressing a gesture does: play it once, keep it up while it is held, or loop it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, get_args

from altiverse.avatar import Avatar
from altiverse.playing import Playing
from altiverse.world import World
from ui_mirror.model.mood_choice import in_order
from ui_mirror.model.profile import Profile, Slot

SLOTS: tuple[Slot, ...] = get_args(Slot)
_FIRST = ("wave", "nod", "shake_head", "laugh", "shrug", "clap", "bow", "blow_kiss", "dance", "cheer", "cry", "point")
_LONG_PRESS = 0.3  # seconds after which a press is a hold


@dataclass
class _Press:
    playing: Playing
    since: float
    frames: int = 0  # in a slow frame the release may be waiting its turn, so time alone does not make a hold
    sustained: bool = False
    released: bool = False


class Gestures:
    def __init__(self, world: World, me: Avatar, profile: Profile, target: Callable[[], Any]) -> None:
        self._world, self._me, self._profile, self._target = world, me, profile, target
        self.speed = 1.0
        self.loop = False
        self._presses: dict[str, _Press] = {}
        self._loops: dict[str, Playing] = {}

    @property
    def names(self) -> list[str]:
        library = self._world.library
        return in_order(list(dict.fromkeys([*library.listed("gestures"), *library.clips])), _FIRST)

    def matching(self, query: str) -> list[str]:
        """Those whose name, description or chat keywords hold each word of the query. A match by name comes first."""
        words, keywords = query.casefold().split(), self._world.library.catalogue.keywords
        if not words:
            return self.names
        by_name, others = [], []
        for name in self.names:
            label, description = self.describe(name)
            title = f"{name} {label}".casefold()
            rest = " ".join([description, *(word for word, its in keywords.items() if its == name)]).casefold()
            if all(word in title for word in words):
                by_name.append(name)
            elif all(word in title or re.search(rf"\b{re.escape(word)}", rest) for word in words):
                others.append(name)
        return by_name + others

    def describe(self, name: str) -> tuple[str, str]:
        """Its label and its description. A loaded clip has only a name."""
        library = self._world.library
        if name in library.gestures or name in library.compounds:
            return library.label("gestures", name), library.header("gestures", name).description
        return name.replace("_", " "), ""

    @property
    def playing(self) -> frozenset[str]:
        handles = [*(press.playing for press in self._presses.values()), *self._loops.values()]
        return frozenset(handle.name for handle in handles if not handle.done)

    @property
    def beyond_the_head(self) -> bool:
        """Whether one is playing that a picture of the face would miss."""
        keyed = self._world.library.gestures
        return any(name not in keyed or keyed[name].layer not in ("head", "face") for name in self.playing)

    @property
    def favourites(self) -> dict[Slot, str]:
        saved = self._profile.favourites
        return dict(zip(SLOTS, _FIRST, strict=False) if saved is None else saved)

    def pin(self, name: str, slot: Slot | None = None) -> None:
        """Put it on a number key. With no slot: take it off its key, or else give it the first free one, or 9."""
        others = {key: gesture for key, gesture in self.favourites.items() if gesture != name}
        if slot is None and others == self.favourites:
            slot = next((key for key in SLOTS if key not in others), SLOTS[-1])
        self._profile.favourites = others if slot is None else others | {slot: name}

    def toggle_loop(self) -> None:
        self.loop = not self.loop
        while self._loops:
            self._loops.popitem()[1].stop()

    def set_speed(self, speed: float) -> None:
        self.speed = speed

    def press(self, name: str) -> None:
        looping = self._loops.pop(name, None)
        if looping and not looping.done:
            looping.stop()
        elif self.loop:
            self._loops[name] = self._play(name, loop=True)
        else:
            self._presses[name] = _Press(self._play(name), self._world.time)

    def release(self, name: str) -> None:
        if name in self._presses:
            self._presses[name].released = True

    def update(self) -> None:
        """A press begins as a single play, since nobody knows yet how long it will be."""
        now = self._world.time
        for name, press in list(self._presses.items()):
            press.frames += 1
            held = not press.released and not press.sustained and press.playing.status in ("playing", "finished")
            if not self._world.library.can_play(name) or (press.playing.done and not held):
                del self._presses[name]
            elif held and press.frames > 2 and now - press.since > _LONG_PRESS:
                press.sustained = True
                if not press.playing.hold():  # a quick one is past its height already
                    press.playing, press.since = self._play(name, hold=True), now
            elif press.sustained and press.released and now - press.since >= self._shortest(name):
                press.playing.stop()

    def stop(self) -> None:
        """End whatever would otherwise go on for ever."""
        for playing in [*self._loops.values(), *(p.playing for p in self._presses.values() if p.sustained)]:
            playing.stop()
        self._presses.clear()

    def _shortest(self, name: str) -> float:
        """Seconds before which it has not yet said anything, so that a slow click does not cut it off."""
        library = self._world.library
        if name in library.compounds:
            return 1.0
        sustain = library.baker.timing(name).sustain
        return min(sustain[1] if sustain else 1.0, 2.0) / self.speed

    def _play(self, name: str, loop: bool = False, hold: bool = False) -> Playing:
        return self._me.play(name, self.speed, loop=loop, hold=hold, target=self._target())

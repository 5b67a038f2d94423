"""What the page of tracking does: start and stop a tracker, and keep recorded gestures in the player's own pack."""

from collections.abc import Callable
from pathlib import Path

from altiverse import AltiverseError, Avatar, World
from altiverse.tracking.takes import GestureTake
from ui_mirror.model.gestures import Gestures
from ui_mirror.model.text_entry import TextEntry


class OwnFace:
    def __init__(self, world: World, me: Avatar, gestures: Gestures, notify: Callable[[str, str], None]) -> None:
        self._world, self._me, self._gestures, self._notify = world, me, gestures, notify
        self.protocol = me.tracker.protocol if me.tracker else "vmc"
        self.from_network = False
        self.phone, self.name = TextEntry(self.listen), TextEntry(self.save)
        self.pack: Path | None = None  # there is none without a profile
        self.take: GestureTake | None = None
        self.trim = {"start": 0.0, "end": 1.0}  # shares of the take

    def open_pack(self, pack: Path) -> None:
        self.pack, packs = pack.absolute(), self._world.library.packs
        if pack.is_dir() and self.pack not in packs:
            packs.append(self.pack)
            if not self.attempt("Your gestures are not loaded", self._world.reload):
                packs.remove(self.pack)

    def attempt(self, failure: str, action: Callable[[], object]) -> bool:
        try:
            action()
        except AltiverseError as error:
            self._notify(failure, str(error))
            return False
        return True

    def choose(self, protocol: str) -> None:
        self.protocol = protocol

    def listen(self) -> None:
        phone = (self.phone.value or None) if self.protocol == "ifacialmocap" else None
        host = "0.0.0.0" if self.from_network or phone else "127.0.0.1"  # with a phone, only that is heard
        self.attempt("Tracking has not started", lambda: self._me.track(self.protocol, host=host, phone=phone))

    def record(self) -> None:
        if self.take and self.take.recording:
            self.take.stop()
        elif (tracker := self._me.tracker) and tracker.active:
            self.take, self.trim = tracker.record(), {"start": 0.0, "end": 1.0}

    def save(self) -> None:
        self.attempt("Not saved", self._save)

    def _save(self) -> None:
        if self.take and self.pack:
            start, end = (share * self.take.duration for share in self.trim.values())
            name = self.take.save(self.name.value, self.pack, start, end)
            self._gestures.pin(name)
            key = next(key for key, gesture in self._gestures.favourites.items() if gesture == name)
            self._notify("Gesture saved", f"Press {key} to play {self.name.value}.")
            self.take, self.name.value = None, ""

    @property
    def shown(self) -> object:
        """What changes by itself, rounded so that the page is not painted in every frame."""
        tracker, take = self._me.tracker, self.take
        arriving = tracker and (tracker, tracker.active, int(self._world.time * 2))
        return arriving, take and take.recording

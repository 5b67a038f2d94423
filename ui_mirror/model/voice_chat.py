"""The player's side of voice chat. A profile keeps how they like to talk, and never that the microphone is open."""

import math
import threading
import time
from collections.abc import Callable

from altiverse import Avatar, Microphone
from altiverse.engine.stage import Stage
from altiverse.errors import log
from altiverse.microphone.microphone import load_libraries
from ui_mirror.model.profile import Profile, VoiceMode

_TAIL = 0.15  # seconds for which it stays open after the key
_RELIST = 2.0  # seconds between looks for devices, while they are on show
_STEPS = 24  # of a level, as it is drawn
_OPEN, _CLOSED, _SILENT = (f"Your microphone is {word}" for word in ("open", "closed", "silent"))  # notices' titles
_FAILED = "Nobody can hear you"


class VoiceChat:
    def __init__(
        self,
        stage: Stage,
        me: Avatar,
        profile: Profile,
        key: str | None,
        notify: Callable[..., None],
        withdraw: Callable[..., None],
    ) -> None:
        self._stage, self._me, self._profile, self._usual_key, self._notify = stage, me, profile, key, notify
        self.microphone, self._withdraw = me.microphone, withdraw
        self.offered = False  # whether the game has voice chat
        self.asking = False  # whether the player wants it
        self.choosing_key = False
        self.devices: list[str] | None = None  # until they have been listed
        self._may_ask = True
        self._is_held = self._is_ours = self._was_silent = False  # ours: opened here, and not by the game
        self._audience = stage.world.connection
        self._listed = -math.inf

    def offer(self) -> None:
        self.offered = True
        if self._profile.microphone and self.microphone.device is None and not self.microphone.live:
            self.microphone.device = self._profile.microphone
        if self._profile.voice_volume is not None:
            self._stage.voice_volume = self._profile.voice_volume
        if self._profile.voice_mode in ("push", "open"):
            load_libraries()

    @property
    def mode(self) -> VoiceMode:
        return (self._profile.voice_mode or "push") if self.offered else "off"

    @property
    def key(self) -> str | None:
        return self._profile.talk_key or self._usual_key

    def choose_mode(self, mode: VoiceMode) -> None:
        self._profile.voice_mode, self.asking, self._is_held = mode, False, False
        if mode != "off":
            load_libraries()
        self._open() if mode == "open" else self.microphone.close()

    def choose_device(self, name: str | None) -> None:
        self.microphone.device, self._profile.microphone = name, name or ""

    def choose_key(self, key: str) -> None:
        self.release()
        self._profile.talk_key, self.choosing_key = None if key == self._usual_key else key, False

    def stop_asking(self) -> None:
        self.asking = self._may_ask = False

    def press_key(self, has_company: bool) -> None:
        """The key may mean something else in this game, so it opens nothing until the player has said that it may."""
        if self.mode != "off" and self._profile.voice_mode is None:
            self.asking = self._may_ask and has_company
        elif self.mode != "off":
            self.press()
            if self.mode == "open" and self.microphone.live:  # it stays so, and the key may have been a slip
                self._notify(_OPEN, "The same key closes it.", 4, "microphone")

    def press(self) -> None:
        """The button, or the key. It also closes a microphone that the game has opened."""
        if self.microphone.live and (self.mode != "push" or not self._is_ours):
            self.microphone.close()
        elif self.mode != "off":
            self._profile.voice_mode, self.asking, self._is_held = self.mode, False, self.mode == "push"
            self._open()

    def release(self) -> None:
        if self._is_held:
            self._is_held = False
            self.microphone.close(after=_TAIL)

    def stop(self) -> None:
        """For when the Mirror cannot show that the microphone is live."""
        self._is_held = self.choosing_key = False
        if self._is_ours:
            self.microphone.close()
            self._is_ours = False

    def _open(self) -> None:
        self.microphone.open(detect_voice=self.mode == "open")
        self._is_ours, self._audience = True, self._stage.world.connection

    def update(self, lists_devices: bool) -> None:
        microphone, now, connection = self.microphone, time.monotonic(), self._stage.world.connection
        if self._is_ours and not microphone.live:
            self._is_ours = self._is_held = False
            if microphone.problem:
                self._notify(_FAILED, f"{microphone.problem[0].upper()}{microphone.problem[1:]}.", 10)
        elif self._is_ours and connection not in (None, self._audience):
            self.stop()
            self._notify(_CLOSED, "You have joined another server.", 10, "microphone_off")
        if microphone.silent and not self._was_silent:
            self._notify(_SILENT, "It may be muted, or the system may not let this game use it.")
        self._was_silent = microphone.silent
        self._withdraw_untrue_notices()
        self.choosing_key &= lists_devices
        if lists_devices and now - self._listed > _RELIST:
            self._listed = math.inf
            threading.Thread(target=self._list, name="microphones", daemon=True).start()

    def _withdraw_untrue_notices(self) -> None:
        if self.microphone.live:
            self._withdraw(_CLOSED, _FAILED)
        else:
            self._withdraw(_OPEN)
        if self.microphone.level or self.microphone.problem:
            self._withdraw(_SILENT)

    def _list(self) -> None:
        try:
            self.devices, self._listed = Microphone.devices(), time.monotonic()
        except Exception as error:
            self.devices = []
            log.warning("the microphones cannot be listed: %s", error)

    @property
    def state(self) -> str:
        """Closed, opening, listening (for a voice) or live."""
        microphone = self.microphone
        if not microphone.ready:
            return "opening" if microphone.live else "closed"
        return "live" if microphone.sending else "listening"

    @property
    def level(self) -> float:
        return round(self.microphone.level * _STEPS) / _STEPS

    @property
    def speakers(self) -> list[Avatar]:
        return [avatar for avatar in self._stage.speakers if avatar is not self._me]

    def level_of(self, avatar: Avatar) -> float:
        return round(self._stage.speakers.get(avatar, 0.0) * _STEPS) / _STEPS

    def shown(self, in_full: bool) -> object:
        speakers, microphone = self.speakers, self.microphone
        page = in_full and (self.devices, microphone.device, self._stage.voice_volume, [*map(self.level_of, speakers)])
        return self.state, self.level, speakers, page

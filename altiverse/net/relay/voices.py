"""The voices on their way to one client. They are never kept: what cannot go now is dropped."""

import math
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from altiverse.net.congestion import ACKNOWLEDGING, Congestion

Speaker = TypeVar("Speaker", bound=Hashable)
_MOST_AT_ONCE = 160  # messages, so that they fit in a frame whatever their size
_RECOVERY = 5.0  # seconds after which a narrow line is tried with one more speaker
_SPEAKING = 0.5  # seconds for which a speaker keeps its place


class VoiceOutlet(Generic[Speaker]):
    """A line that is too narrow for all the speakers is sent the nearest."""

    def __init__(self, distance: Callable[[Speaker], float]) -> None:
        self.waiting: list[tuple[Speaker, bytes]] = []
        self.congestion = Congestion(ACKNOWLEDGING)
        self._distance = distance
        self._most = math.inf
        self._speakers: dict[Speaker, float] = {}  # when each was last heard
        self._chosen: set[Speaker] = set()
        self._reviewed = self._changed = 0.0
        self._was_clear = True

    def release(self, now: float, has_room: bool) -> list[bytes]:
        waiting, self.waiting = self.waiting[-_MOST_AT_ONCE:], []
        if not has_room:
            return []
        is_clear = self.congestion.is_clear(now)
        if is_clear and self._was_clear and self._most == math.inf:
            going = [packed for _, packed in waiting]
        else:
            self._choose({speaker for speaker, _ in waiting}, now, is_clear)
            going = [packed for speaker, packed in waiting if is_clear and speaker in self._chosen]
        self._was_clear = is_clear
        if going:
            self.congestion.sent(len(going), now)
        return going

    def _choose(self, heard: set[Speaker], now: float, is_clear: bool) -> None:
        has_news = not heard <= self._speakers.keys()
        self._speakers |= dict.fromkeys(heard, now)
        if not is_clear:
            self._changed = now
        elif not self._was_clear:  # by now it has seen who is speaking
            self._most, has_news = max(min(self._most, len(self._speakers)) // 2, 1), True
        elif now > self._changed + _RECOVERY:
            self._most, self._changed = self._most + 1, now
        if has_news or now > self._reviewed + _SPEAKING:
            self._speakers = {speaker: at for speaker, at in self._speakers.items() if at > now - _SPEAKING}
            nearest = sorted(self._speakers, key=self._distance)
            self._chosen, self._reviewed = set(nearest[: int(min(self._most, len(nearest)))]), now

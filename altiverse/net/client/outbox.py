"""Paces the events of one avatar or item that we own, so that no game can flood a relay by accident."""

import math
import secrets
from collections import deque

import msgspec

from altiverse import events
from altiverse.events import Event
from altiverse.net.protocol.codec import encode
from altiverse.net.protocol.messages import EVENT_BURST, EVENTS_A_SECOND, Entry
from altiverse.net.protocol.subject import FLUID, Subject
from altiverse.net.rate_limit import Bucket

# A game may drive these in every frame, as with a hand that follows an Entity or a mood on a slider.
_DRIVEN = (*FLUID, events.Expressed, events.MoodChanged)
# Seconds that each may wait.
_EASED: dict[type[Event], float] = {
    events.StateChanged: 0.1,
    events.OutputChanged: 0.2,
    events.Paced: 0.1,
    events.SpeechContinued: 0.07,
}
_LONGEST_COMPANY = 0.3  # by the wall clock
_INTERVAL = 0.05  # seconds of the world's time between two of those on one channel
_LONGEST_WAIT = 0.1  # by the wall clock, for a world that is paused
_LONGEST_QUEUE = 256
_CUE, _MOST_JOINED = 7, 1024  # bytes of packed visemes, each of which begins with its milliseconds


class Outbox:
    def __init__(self, id: str, standing: list[Event]) -> None:
        self.subject = Subject(id, secrets.randbits(32))
        self.offered = False  # to the relay, over the present connection
        self.called: set[str] = set()  # the channels of speech and of gestures that were called for
        self._bucket = Bucket(EVENTS_A_SECOND * 0.9, EVENT_BURST / 2)
        self._queue: deque[Event] = deque()
        self._since = 0.0  # by the wall clock, when the queue was last empty
        self._latest: dict[str, float] = {}  # when each driven channel was last queued
        self._held: dict[str, tuple[Event, float]] = {}  # the newest on a busy channel, and when it must go
        for event in standing:
            self._number(event)

    @property
    def idle(self) -> bool:
        return not (self._queue or self._held)

    def has_sent(self, kind: type[Event]) -> bool:
        return not any(isinstance(event, kind) for event in self._queue)

    def can_wait(self, now: float, wall: float) -> bool:
        """Goals that bodies ease to anyway wait a little for company, since a frame costs more bytes than they do."""
        if self._held or not self._queue or wall > self._since + _LONGEST_COMPANY:
            return False
        return all(now < event.time + _EASED.get(type(event), 0.0) - 1e-5 for event in self._queue)

    def put(self, event: Event, wall: float) -> None:
        if isinstance(event, _DRIVEN):
            channel = event.channel
            earlier, deadline = self._held.pop(channel, (None, wall + _LONGEST_WAIT))
            event = _superseding(earlier, event)
            if event.closes:
                self._latest.pop(channel, None)
            elif event.time < self._latest.get(channel, -math.inf) + _INTERVAL:
                self._held[channel] = event, deadline
                return
            else:
                self._latest[channel] = event.time
        if not self._queue:
            self._since = wall
        elif joined := _joined(self._queue[-1], event):
            event = joined
            self._queue.pop()
        self._queue.append(event)
        if len(self._queue) > 4 * _LONGEST_QUEUE:
            self._thin()

    def release(self, now: float, wall: float, most: float) -> list[tuple[int, Event]]:
        """Number the events that may go, and return them with their times."""
        for channel, (event, deadline) in list(self._held.items()):
            if now >= self._latest[channel] + _INTERVAL or wall >= deadline:
                del self._held[channel]
                self._latest[channel] = now
                self._queue.append(event)
        most = max(int(min(most, self._bucket.left(wall))), 0)
        if len(self._queue) > most:
            self._thin()
        going = [self._queue.popleft() for _ in range(min(most, len(self._queue)))]
        self._bucket.spend(len(going), wall)
        return [(self._number(event), event) for event in going]

    def _number(self, event: Event) -> int:
        time = round(event.time * 1000)
        self.subject.add(Entry(self.subject.sequence + 1, time, encode(event)), event)
        if isinstance(event, events.Spoke) or (isinstance(event, events.GesturePlayed) and not event.spontaneous):
            self.called.add(event.channel)
        elif event.closes:
            self.called.discard(event.channel)
        return time

    def _thin(self) -> None:
        """Drop goals that newer ones supersede. If that is not enough, keep only what decides how things stand."""
        self._keep_latest(_DRIVEN)
        if len(self._queue) > _LONGEST_QUEUE:
            self._keep_latest((Event,))
            standing = self.subject.standing
            self._queue = deque(e for e in self._queue if e.channel and (not e.closes or e.channel in standing))

    def _keep_latest(self, kinds: tuple[type[Event], ...]) -> None:
        kept: dict[object, Event] = {}
        for index, event in enumerate(self._queue):
            key = (isinstance(event, kinds) and event.channel) or index
            kept[key] = _superseding(kept.pop(key, None), event)
        self._queue = deque(kept.values())


def _joined(earlier: Event, event: Event) -> Event | None:
    """Live sound has new visemes in every frame, and each event costs every listener the same whatever it holds."""
    if not (isinstance(earlier, events.SpeechContinued) and isinstance(event, events.SpeechContinued)):
        return None
    first, cues = int.from_bytes(event.visemes[:4], "little"), earlier.visemes
    if event.start < earlier.start or first < event.start * 1000 - 1 or len(cues + event.visemes) > _MOST_JOINED:
        return None
    kept = (cues[at : at + _CUE] for at in range(0, len(cues), _CUE))
    visemes = b"".join(cue for cue in kept if int.from_bytes(cue[:4], "little") < first) + event.visemes
    return msgspec.structs.replace(earlier, visemes=visemes)


def _superseding(earlier: Event | None, event: Event) -> Event:
    if isinstance(earlier, events.Moved) and earlier.teleported:
        return msgspec.structs.replace(event, teleported=True)
    return event

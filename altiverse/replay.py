"""Plays a recording in a world, with or without a window."""

import bisect
import functools
import math
import os
from collections import deque
from typing import Self

from altiverse import checks, events
from altiverse.avatar import Avatar
from altiverse.events import Event
from altiverse.handles.guarded import Guarded
from altiverse.items.item import Item
from altiverse.library.manifests import difference
from altiverse.net.protocol.codec import decode, suits, with_ids
from altiverse.net.protocol.messages import MOST_IN_SPACE, VOICE_FRAME, VoiceFrames
from altiverse.net.protocol.wire import ProtocolError
from altiverse.net.recording import Record, RecordedEvent, Recording
from altiverse.replication.hearing import Hearing
from altiverse.replication.replica import perform_safely
from altiverse.roster import LOCAL_PREFIX
from altiverse.state.clock import Timer
from altiverse.world import World

_EASING = 3.0  # seconds of events before a seek's goal, so that whatever eases has the value that it had
_PRE_ROLL, _PRE_ROLL_STEP = 2.0, 1 / 30  # the last of those are stepped as frames, for springs and feet
_LONGEST_RUN = 10.0  # seconds ahead, past which it is quicker to start from a snapshot
_VOICES_AHEAD = 1.5  # seconds


class Replay(
    Guarded, fixed="recording world duration", checked={"paused": checks.flag}, advice={"time": "call `seek`"}
):
    """Stepping `world` plays the recording; `step` does so with `speed` and `paused`. Its avatars are remote.

    Give a `world` that has the packs, models and clips that were used. A seek makes new avatars and items, with the
    same ids as before.
    """

    def __init__(self, path: str | os.PathLike[str], world: World | None = None) -> None:
        self.world = World() if world is None else checks.instance("world", world, World)
        self.recording = Recording(checks.path("a recording", path))
        self.duration = self.recording.duration
        self.paused = False
        self._speed = 1.0
        self._store, self._roster = self.world.store, self.world.roster
        self._handles: dict[str, Avatar | Item] = {}
        self._timers: deque[Timer] = deque()
        self._origin = 0.0  # the world's time at which the recording begins
        self._next = self._next_voices = 0
        self._hearing = Hearing(self._store, realtime=False)
        self._voices: list[VoiceFrames] = []  # that have been read, and are not yet due
        self._driving = False
        if (which := difference(self.world.library.summary, self.recording.about.packs)) is not None:
            self._store.warn_once(f"{path} was recorded with other content packs{which}: what we lack is skipped")
        self.world.links.append(self)
        self._restore(0.0)
        self._run_to(0.0)

    @property
    def time(self) -> float:
        return min(round(self._store.clock.now - self._origin, 6), self.duration)

    @property
    def finished(self) -> bool:
        return self.time >= self.duration - 1e-5

    @property
    def speed(self) -> float:
        """1 is as it happened. Below 0 it runs backward, by seeking."""
        return self._speed

    @speed.setter
    def speed(self, speed: float) -> None:
        self._speed = checks.number("speed", speed)

    def step(self, dt: float) -> None:
        """Play on for `dt` seconds of the viewer's time. It stops at the end."""
        span = checks.number("dt", dt, 0) * (0.0 if self.paused else self._speed)
        self._store.sounds.replay_pace = 0.0 if self.paused or self.finished else self._speed
        if 0 <= span <= _LONGEST_RUN:
            self._step_world(min(span, self.duration - self.time))
        elif span > 0 or self.time > 0:
            self.seek(min(max(self.time + span, 0.0), self.duration))

    def seek(self, time: float) -> None:
        """Go to this many seconds from the start. Handlers hear of what happened in the few seconds before."""
        time = min(max(checks.number("time", time), 0.0), self.duration)
        if not 0 <= time - (self._store.clock.now - self._origin) + 1e-6 <= _LONGEST_RUN:
            self._restore(time - _EASING)
        self._run_to(time)

    def receive(self, until: float) -> None:
        if not self._driving and until > self._store.clock.now + 1e-6 and (self.paused or self._speed != 1):
            self._store.warn_once(
                "a replay's `paused` and `speed` apply to `replay.step`, but its world is being stepped directly; "
                "under a Stage, set `application.paused` or `application.time_scale`"
            )
        records = self.recording.records
        while self._timers and self._timers[0].action is None:
            self._timers.popleft()
        # A record is stamped with the end of its step, so the one that spans `until` is needed too.
        while self._next < len(records) and (not self._next or records[self._next - 1].time <= until - self._origin):
            for line in self._lines(records[self._next]):
                timer = self._store.clock.at(self._origin + line.at / 1e6, lambda: None)
                timer.action = functools.partial(self._due, timer, line)
                self._timers.append(timer)
            self._next += 1

    def send(self) -> None:
        """The step is over, and whoever came in it can be given a voice."""
        records, now = self.recording.voice_records, self._store.clock.now
        time = now - self._origin
        while self._next_voices < len(records) and records[self._next_voices].time <= time + _VOICES_AHEAD:
            try:
                self._voices += self.recording.voices(records[self._next_voices])
            except ProtocolError as error:
                self._store.warn_once(f"skipping part of {self.recording.path}: {error}")
            self._next_voices += 1
        waiting = []
        for message in self._voices:
            due, speaker = message.at / 1000, self._handles.get(_ours(message.id))
            is_past = due + len(message.frames) * VOICE_FRAME < time and message.end is None
            if due > time + _VOICES_AHEAD or (speaker is None and due > time):
                waiting.append(message)
            elif isinstance(speaker, Avatar) and not speaker.removed and not is_past:
                self._hearing.take(speaker.row, message, self._origin + due, now)
        self._voices = waiting

    def close(self) -> None:
        """Take the recording's avatars and items out of the world."""
        if self in self.world.links:
            self.world.links.remove(self)
        self._clear()
        self.recording.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _step_world(self, dt: float) -> None:
        self._driving = True
        try:
            self.world.step(dt)
        finally:
            self._driving = False

    def _run_to(self, time: float) -> None:
        while (coarse := time - _PRE_ROLL - self.time) > 1e-5:
            self._step_world(min(coarse, 600.0))
        left = max(time - self.time, 0.0)
        steps = max(math.ceil(left / _PRE_ROLL_STEP), 1)
        for _ in range(steps):
            self._step_world(left / steps)

    def _clear(self) -> None:
        self._hearing.close()
        self._voices = []
        while self._timers:
            self._timers.pop().cancel()
        while self._handles:
            if not (handle := self._handles.popitem()[1]).removed:
                self._roster.remove(handle)

    def _restore(self, time: float) -> None:
        self._clear()
        snapshot, self._next = self.recording.snapshot_before(time)
        self._origin = self._store.clock.now - snapshot.time
        self._next_voices = bisect.bisect_left(self.recording.voice_records, snapshot.time, key=lambda each: each.time)
        told = [(_ours(line.id), event) for line in self._lines(snapshot) if (event := self._event(line))]
        latest = {(id, event.channel): event for id, event in told}
        # Everyone is there before anyone looks at them or holds them.
        for id, event in sorted(told, key=lambda each: each[1].channel != "presence"):
            self._perform(id, event, over=event.closes or latest[id, event.channel] is not event)

    def _lines(self, record: Record) -> list[RecordedEvent]:
        try:
            return self.recording.lines(record)
        except ProtocolError as error:
            self._store.warn_once(f"skipping part of {self.recording.path}: {error}")
            return []

    def _event(self, line: RecordedEvent) -> Event | None:
        try:
            event = with_ids(decode(line.data), _ours)
        except ProtocolError as error:
            self._store.warn_once(f"skipping an event in {self.recording.path}: {error}")
            return None
        event.time = min(round(self._origin + (line.at - line.age) / 1e6, 6), self._store.clock.now)
        return event

    def _due(self, timer: Timer, line: RecordedEvent) -> None:
        timer.cancel()
        if event := self._event(line):
            self._perform(_ours(line.id), event)

    def _perform(self, id: str, event: Event, over: bool = False) -> None:
        handle = self._handles.get(id)
        if handle is None or handle.removed:
            if isinstance(event, events.Joined | events.ItemAdded) and len(self._handles) < MOST_IN_SPACE:
                self._admit(id, event)
        elif isinstance(event, events.Left):
            self._roster.remove(self._handles.pop(id))
        elif isinstance(event, events.Joined) and isinstance(handle, Avatar):
            self._roster.set_birth(handle.row, event.time)
        elif suits(event, isinstance(handle, Avatar)):
            perform_safely(self._roster, handle.row, event, over)

    def _admit(self, id: str, event: events.Joined | events.ItemAdded) -> None:
        if id in self._roster.handles:
            self._store.warn_once(f'skipping "{id}" of the recording, since the world has one of that id already')
        elif isinstance(event, events.Joined):
            self._handles[id] = self._roster.admit_avatar(id, event, remote=True)
        else:
            self._handles[id] = self._roster.admit_item(id, event, remote=True)


def _ours(id: str) -> str:
    """So that the world can make up ids of its own."""
    return f"replay{id}" if id.startswith(LOCAL_PREFIX) else id

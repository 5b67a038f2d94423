"""Writes all that the bodies of a world perform, whoever owns them, to a file."""

import datetime
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from altiverse.errors import log
from altiverse.events import Event, InductionAsked
from altiverse.handles.guarded import Guarded
from altiverse.net.protocol.codec import encode
from altiverse.net.protocol.messages import VoiceFrames
from altiverse.net.recording import EVENTS, SNAPSHOT, VOICES, About, RecordedEvent, RecordingWriter, microseconds
from altiverse.replication.transmitter import Transmitter
from altiverse.roster import Roster

SNAPSHOT_INTERVAL = 5.0  # seconds
_PULSE = 0.25  # seconds: a record this often, even with no event, tells how long a killed recording had run


class Recorder(Guarded, fixed="path error voices"):
    """Made by `World.record`. It ends with `close`, or with its world."""

    def __init__(self, roster: Roster, path: Path, voices: bool = False) -> None:
        self.path, self.voices = path, voices
        self.error: str | None = None  # why it has stopped by itself
        began = datetime.datetime.now().astimezone().isoformat(timespec="seconds")
        self._writer: RecordingWriter | None = RecordingWriter(path, About(began, roster.store.library.summary))
        self._roster, self._store, self._ledger = roster, roster.store, roster.ledger
        self._origin = roster.store.clock.now
        self._lines: list[RecordedEvent] = []
        self._written = self._stamp = self._next_snapshot = 0.0
        self._transmitter = Transmitter(self._store, recording=True) if voices else None
        self._voices: list[VoiceFrames] = []
        if voices:
            self._store.sounds.recorders.append(self._note_voice)
        self._ledger.watchers.append(self._note)
        roster.links.append(self)
        self.send()

    @property
    def time(self) -> float:
        return self._store.clock.now - self._origin

    def receive(self, until: float) -> None:
        pass

    def send(self) -> None:
        self._write(self.time >= self._written + _PULSE)

    def close(self) -> None:
        self._write(pulse=True)
        self._stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _write(self, pulse: bool) -> None:
        if self._writer is None:
            return
        time, now, ledger = self.time, self._store.clock.now, self._ledger
        for voice in self._transmitter.take() if self._transmitter else ():
            self._note_voice(*voice)
        try:
            if self._voices:  # stamped before the step, so that a replay has them in time however long that was
                self._writer.write(VOICES, self._stamp, self._voices)
                self._voices = []
            if self._lines or pulse:
                self._writer.write(EVENTS, time, self._lines)
                self._lines, self._written, self._stamp = [], time, time
            if time >= self._next_snapshot:
                self._next_snapshot = (time // SNAPSHOT_INTERVAL + 1) * SNAPSHOT_INTERVAL
                lines = [self._line(row, event) for row in ledger.rows for event in ledger.snapshot(row, now)]
                self._writer.write(SNAPSHOT, time, lines)
                self._stamp = time
        except OSError as error:  # a full disk must not end the game
            self._update(error=f"the recording {self.path} has stopped: {error.strerror}")
            log.error("%s", self.error)
            self._stop()

    def _stop(self) -> None:
        if self._writer is not None:
            self._writer.close()
            self._writer = None
            self._ledger.watchers.remove(self._note)
            if self.voices:
                self._store.sounds.recorders.remove(self._note_voice)
            if self in self._roster.links:
                self._roster.links.remove(self)

    def _note(self, row: int, event: Event) -> None:
        if event.replicated and not isinstance(event, InductionAsked):
            self._lines.append(self._line(row, event))

    def _note_voice(self, row: int, due: float, message: VoiceFrames) -> None:
        if id := self._store.ids.get(row):
            self._voices.append(replace(message, id=id, at=round((due - self._origin) * 1000)))

    def _line(self, row: int, event: Event) -> RecordedEvent:
        age = microseconds(self._store.clock.now - event.time)
        return RecordedEvent(self._store.ids[row], microseconds(self.time), age, encode(event))

"""The file that a world's events are recorded in. It is only ever appended to, and is good up to wherever it ends.

After the magic and a version come records: a length, a CRC-32, a time and a kind, and then MessagePack.
"""

import bisect
import contextlib
import io
import itertools
import os
import struct
import zlib
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec

from altiverse.errors import AltiverseError, log
from altiverse.net.protocol.messages import Id, PackSummary, VoiceFrames, pack, unpack
from altiverse.net.protocol.wire import ProtocolError

MAGIC = b"ALTIVERSE RECORDING\n"
VERSION = 1
ABOUT, SNAPSHOT, EVENTS, VOICES = range(4)
_START = struct.Struct(f"<{len(MAGIC)}sH")
_FRAME, _STAMP = struct.Struct("<II"), struct.Struct("<QB")  # the CRC covers the stamp and the payload
_LARGEST_RECORD = 64 * 1024 * 1024
_LONGEST = 10**13  # microseconds: over a hundred days
_Microseconds = Annotated[int, msgspec.Meta(ge=0, le=_LONGEST)]


class About(msgspec.Struct):
    began: str = ""  # in ISO 8601
    packs: PackSummary = ""


class RecordedEvent(msgspec.Struct, array_like=True, gc=False):
    id: Id
    at: _Microseconds  # into the recording, when it was performed
    age: _Microseconds  # how old it was by then
    data: bytes


class Record(NamedTuple):
    time: float
    kind: int
    offset: int
    size: int


_ABOUT, _LINES = msgspec.msgpack.Decoder(About), msgspec.msgpack.Decoder(list[RecordedEvent])
_VOICES = msgspec.msgpack.Decoder(list[VoiceFrames])  # whose `at` is in milliseconds into the recording


def microseconds(seconds: float) -> int:
    return min(max(round(seconds * 1e6), 0), _LONGEST)


class RecordingWriter:
    """Unbuffered, so that all that was written survives the process being killed."""

    def __init__(self, path: Path, about: About) -> None:
        try:
            self._file = _create(path)
            self._file.write(_START.pack(MAGIC, VERSION))
            self.write(ABOUT, 0.0, about)
        except OSError as error:
            raise AltiverseError(f"cannot write {path}: {error.strerror}") from None

    def write(self, kind: int, time: float, content: About | list[RecordedEvent] | list[VoiceFrames]) -> None:
        body = _STAMP.pack(microseconds(time), kind) + pack(content)
        left = memoryview(_FRAME.pack(len(body), zlib.crc32(body)) + body)
        while left:
            left = left[self._file.write(left) :]

    def close(self) -> None:
        self._file.close()


def _create(path: Path) -> io.FileIO:
    """Whatever has that name is kept under another. Through a link, that is the file that it leads to."""
    if path.is_file() and path.stat().st_size:
        earlier = path.resolve()
        for number in itertools.count(1):
            with contextlib.suppress(FileExistsError):
                (kept := earlier.with_stem(f"{earlier.stem}-{number}")).touch(exist_ok=False)
                break
        try:
            earlier.replace(kept)
        except (OSError, AltiverseError):
            kept.unlink()
            raise
        log.warning("%s was there already, and is kept as %s", path, kept)
    return path.open("ab", buffering=0)


class Recording:
    """Checks and indexes the file once, and then reads records as they are needed."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.about = About()
        self.records: list[Record] = []  # of events
        self.voice_records: list[Record] = []
        self._snapshots: list[Record] = []
        try:
            self._file = self.path.open("rb")
        except OSError as error:
            raise AltiverseError(f"cannot read {path}: {error.strerror}") from None
        try:
            self._index()
        except AltiverseError as error:
            self.close()
            raise AltiverseError(f"{path}: {error}") from None
        self.duration = max(record.time for record in (*self.records[-1:], self._snapshots[-1]))

    def snapshot_before(self, time: float) -> tuple[Record, int]:
        """The last snapshot up to `time`, and the index of the first record that follows it."""
        snapshot = self._snapshots[max(bisect.bisect_right(self._snapshots, time, key=lambda each: each.time) - 1, 0)]
        return snapshot, bisect.bisect_right(self.records, snapshot.offset, key=lambda each: each.offset)

    def lines(self, record: Record) -> list[RecordedEvent]:
        self._file.seek(record.offset)
        return unpack(_LINES, self._file.read(record.size))

    def voices(self, record: Record) -> list[VoiceFrames]:
        self._file.seek(record.offset)
        return unpack(_VOICES, self._file.read(record.size))

    def close(self) -> None:
        self._file.close()

    def _index(self) -> None:
        start = self._file.read(_START.size)
        if len(start) < _START.size or not start.startswith(MAGIC):
            raise ProtocolError("this is not an Altiverse recording")
        if (version := _START.unpack(start)[1]) != VERSION:
            raise ProtocolError(f"this recording is of version {version}; upgrade Altiverse, which reads {VERSION}")
        latest = 0
        while len(frame := self._file.read(_FRAME.size)) == _FRAME.size:
            size, crc = _FRAME.unpack(frame)
            body = self._file.read(min(size, _LARGEST_RECORD))
            if len(body) < size <= _LARGEST_RECORD:
                break  # the recorder was killed as it wrote
            time, kind = _STAMP.unpack_from(body) if len(body) >= _STAMP.size else (-1, 0)
            if zlib.crc32(body) != crc or not latest <= time <= _LONGEST:
                log.warning("%s is damaged after %.1f s, and is read only that far", self.path, latest / 1e6)
                break
            latest, size = time, size - _STAMP.size
            if kind == ABOUT:
                self.about = unpack(_ABOUT, body[_STAMP.size :])
            elif kind in (SNAPSHOT, EVENTS, VOICES):
                record = Record(time / 1e6, kind, self._file.tell() - size, size)
                {EVENTS: self.records, SNAPSHOT: self._snapshots, VOICES: self.voice_records}[kind].append(record)
        if not self._snapshots:
            raise ProtocolError("this recording ends before it shows anything")

"""A relay's conversation with one game."""

import asyncio
import time
from collections.abc import Callable

from websockets.asyncio.server import ServerConnection

from altiverse.errors import logger
from altiverse.events import InductionAsked
from altiverse.net.protocol import messages
from altiverse.net.protocol.messages import (
    UPWARD,
    Confirm,
    Decline,
    Introduce,
    Notice,
    Offer,
    Ping,
    Pong,
    Receipt,
    RecordsVoices,
    Roll,
    VoiceFrames,
    VoicesTaken,
    Want,
    Whisper,
    frame_of,
    pack,
    relay_clock,
    unpack,
)
from altiverse.net.protocol.stream import ClockOffset, StreamReader, is_stream
from altiverse.net.protocol.wire import ProtocolError
from altiverse.net.rate_limit import Bucket
from altiverse.net.relay.interest import Viewer
from altiverse.net.relay.metrics import Metrics
from altiverse.net.relay.room import Dropped, Flood, Room
from altiverse.net.relay.sockets import RelaySocket

log = logger("altiverse.relay")
_CONGESTED = 256 * 1024  # bytes in the socket's buffer, past which news waits in the backlog
_LONGEST_BACKLOG = 4 * 1024 * 1024  # bytes
_SMALL = 256  # bytes
_ASKS_OF_ONE = 12
_VOICES = messages.MOST_VOICES + 1
_MOST_DROPS = 2000  # in a burst; a client that is refused this often is not one of ours


class Session:
    def __init__(
        self, socket: RelaySocket, room: Room, viewer: Viewer, metrics: Metrics, wake: Callable[[], None]
    ) -> None:
        self.socket, self.room, self.viewer, self._metrics = socket, room, viewer, metrics
        self.heard = time.monotonic()
        self._wake = wake
        self._owing = False
        self._fault: Exception | None = None
        self._stream = StreamReader()
        self._work = Bucket(messages.CLIENT_EVENTS_A_SECOND, messages.CLIENT_EVENTS_A_SECOND)
        self._offers = Bucket(50, messages.MOST_OWNED + 200)
        self._asks = Bucket(messages.EVENTS_A_SECOND, messages.EVENT_BURST)
        self._asks_of: dict[str, Bucket] = {}
        self._whispers = Bucket(messages.WHISPERS_A_SECOND, messages.WHISPER_BURST)
        self._voices = Bucket(*(_VOICES * each for each in (messages.VOICE_FRAMES_A_SECOND, messages.VOICE_BURST)))
        self._voices_taken = 0
        self._drops = Bucket(messages.EVENTS_A_SECOND, _MOST_DROPS)
        self._logged: dict[str, float] = {}

    def __str__(self) -> str:
        return f"{peer_of(self.socket)} in {self.room.name!r}"

    async def listen(self) -> None:
        """Until the socket closes. A client that sends too much in all is read more slowly, which only it notices."""
        self.socket.queued -= 2  # its hello and its proof
        self.socket.intercept = self._intercept
        try:
            async for frame in self.socket:
                if self._fault is not None:
                    raise self._fault
                if isinstance(frame, str):
                    raise ProtocolError("a game's messages are binary, not text")
                await asyncio.sleep(self._take(frame))
                self.socket.queued -= 1
        finally:
            self.socket.intercept = None

    def flush(self) -> int:
        """Send one frame of news, and return its size. Raises for a reader that has stalled."""
        if self.socket.transport.get_write_buffer_size() < _CONGESTED:
            if frame := self.viewer.next_frame(time.monotonic()):
                self.socket.write(frame)
        else:
            frame = b""
            self.viewer.voices.waiting.clear()
        self.viewer.behind = bool(self.viewer.backlog)
        if self.viewer.behind and sum(map(len, self.viewer.backlog)) > _LONGEST_BACKLOG:
            raise Flood(f"it has stalled, with more than the limit of {_LONGEST_BACKLOG >> 20} MB unread")
        return len(frame)

    def _intercept(self, frame: bytes) -> bool:
        if self._owing or len(frame) > _SMALL or not (is_stream(frame) or messages.is_voice(frame)):
            return False
        try:
            self._take(frame)
        except Exception as fault:  # for `listen` to raise, which this frame wakes
            self._fault = fault
        return self._fault is None

    def _take(self, frame: bytes) -> float:
        """Returns how long to wait before the next."""
        if self.room.viewers.get(self.viewer.name) is not self.viewer:
            return 0.0  # it has been cut off or replaced
        now = self.heard = time.monotonic()
        self._metrics.received += len(frame)
        work, pause = (self._events(frame, now), 0.0) if is_stream(frame) else self._message(frame, now)
        self._wake()
        pause = max(pause, self._work.spend(work + len(frame) / 64, now))
        self._owing = pause > 0
        return pause

    def _events(self, frame: bytes, now: float) -> int:
        count = 0
        for record in self._stream.read(frame):
            if isinstance(record, ClockOffset):
                self.room.set_clock(self.viewer, record.offset)
                count += len(self.viewer.offered) // 64
                continue
            count += 1
            try:
                if isinstance(record.event, InductionAsked):
                    self._charge_request(record.id, now)
                self.room.speak(self.viewer, *record)
            except Dropped as dropped:
                self._drop(dropped, now)
        self._metrics.events += count
        return count + 1

    def _charge_request(self, id: str, now: float) -> None:
        """Each answer is an event of the one who is asked, whose own limit must not be used up by another."""
        if self._asks.spend(1, now):
            raise Flood(f"a flood: the limit is {messages.EVENTS_A_SECOND} inductions a second")
        if len(self._asks_of) > messages.MOST_OWNED:
            self._asks_of.clear()
        bucket = self._asks_of.setdefault(id, Bucket(_ASKS_OF_ONE, 8 * _ASKS_OF_ONE))
        if bucket.left(now) < 1:
            raise Dropped("flood", f"the limit is {_ASKS_OF_ONE} inductions a second of one avatar")
        bucket.spend(1, now)

    def _message(self, frame: bytes, now: float) -> tuple[int, float]:
        message = unpack(UPWARD, frame)
        if isinstance(message, VoiceFrames):
            self._voice(message, now)
            return 1, 0.0
        if isinstance(message, VoicesTaken):
            self.viewer.voices.congestion.taken(message.count, now)
            return 1, 0.0
        if isinstance(message, RecordsVoices):
            return 400 if self.room.note_recording(self.viewer, message.recording) else 1, 0.0  # everyone is told
        if isinstance(message, Offer):
            try:
                self.room.offer(self.viewer, message.story)
            except Dropped as dropped:
                self._drop(dropped, now)
            return 1 + len(message.story.entries) // 4, self._offers.spend(1, now)
        if isinstance(message, Roll):
            self.room.call_roll(self.viewer, message)
            return 40 + len(message.clients), 0.0
        if isinstance(message, Whisper | Receipt | Confirm):
            self._deliver(message, now)
            return 10, 0.0
        if isinstance(message, Want):
            self.room.want(self.viewer, message.id)
            return 1, 0.0
        if isinstance(message, Introduce):
            self.room.introduce(self.viewer, message)
            return 400, 0.0  # everyone is told
        if isinstance(message, Decline):
            self.room.decline(self.viewer, message.id)
        elif not isinstance(message, Ping):
            self.room.ready(self.viewer)
        elif self.socket.transport.get_write_buffer_size() < _CONGESTED:
            self.socket.write(frame_of([pack(Pong(relay_clock()))]))  # at once, as it sets the client's clock
        return 40, 0.0

    def _voice(self, message: VoiceFrames, now: float) -> None:
        self._voices_taken += 1
        self.viewer.tell(VoicesTaken(self._voices_taken))
        resident, frames = self.room.residents.get(message.id), max(len(message.frames), 1)
        if resident is None or not self.room.may_speak(self.viewer, message.id):
            if message.id not in self.viewer.wants:  # one who shares it may not have heard yet that it is another's
                self._drop(Dropped("ownership", f"it sent a voice for {message.id!r}, which it does not own"), now)
        elif min(resident.voice.left(now), self._voices.left(now)) < frames:
            limit = f"the limit is {messages.VOICE_FRAMES_A_SECOND} frames a second for each of {_VOICES} voices"
            self._drop(Dropped("flood", limit), now)
        else:
            resident.voice.spend(frames, now)
            self._voices.spend(frames, now)
            self.room.carry_voice(resident, pack(message))

    def _deliver(self, message: Whisper | Receipt | Confirm, now: float) -> None:
        try:
            if isinstance(message, Confirm):
                refusal = "" if self.room.may_speak(self.viewer, message.id) else "the relay does not have this avatar"
                self.viewer.tell(Receipt(message.number, self.viewer.name, refusal))
                return
            if isinstance(message, Whisper):
                if self._whispers.left(now) < 1:
                    raise Dropped("flood", f"the limit is {messages.WHISPERS_A_SECOND} whispers a second")
                self._whispers.spend(1, now)
            self.room.pass_on(self.viewer, message)
        except Dropped as dropped:
            self.viewer.tell(Receipt(message.number, self.viewer.name, str(dropped)))
            self._drop(dropped, now)

    def _drop(self, dropped: Dropped, now: float) -> None:
        self._metrics.refused[dropped.rule] += 1
        if now - self._logged.get(dropped.rule, -60.0) >= 10:
            self._logged[dropped.rule] = now
            log.warning("dropped a message from %s: %s", self, dropped)
            if dropped.rule == "full":
                self.viewer.tell(Notice(str(dropped)))
        if self._drops.spend(1, now):
            raise Flood("a flood of messages that are refused")


def peer_of(socket: ServerConnection) -> str:
    address = socket.remote_address
    return f"{address[0]}:{address[1]}" if address else "a client"

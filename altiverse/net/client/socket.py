"""A client's socket, kept in a thread of its own so that a game never waits for the network."""

import asyncio
import contextlib
import ipaddress
import itertools
import random
import secrets
import ssl
import threading
import time
from collections import deque
from collections.abc import Sequence
from typing import Literal, NamedTuple
from urllib.parse import quote, unquote, urlsplit

from websockets.asyncio.client import ClientConnection, connect
from websockets.asyncio.server import broadcast
from websockets.exceptions import ConnectionClosed, InvalidProxy, InvalidProxyStatus, InvalidStatus, WebSocketException

from altiverse.errors import AltiverseError, log
from altiverse.net.congestion import ACKNOWLEDGING, Congestion
from altiverse.net.protocol import messages as protocol
from altiverse.net.protocol.identity import Identity, sign
from altiverse.net.protocol.messages import (
    CHALLENGE,
    DOWNWARD,
    Downward,
    FileTicket,
    Hello,
    Ping,
    Pong,
    Proof,
    Refusal,
    Relays,
    VoiceFrames,
    VoicesTaken,
    Welcome,
    pack,
    unpack,
)
from altiverse.net.protocol.wire import ProtocolError

Status = Literal["connecting", "connected", "reconnecting", "failed", "closed"]
_OPEN_TIMEOUT = 5.0
_MOST_UNSENT = 4 * 1024 * 1024  # bytes
_MOST_UNREAD = 16 * 1024 * 1024  # bytes, for a game that has stopped stepping
_MOST_UNHEARD = 2048  # messages of voices, of which the oldest are dropped
_CLOCK_SAMPLES = 16
_DEALT_WITH = (Pong, Relays, VoiceFrames, VoicesTaken)
_CHANCE = random.Random()  # the game may have seeded the shared one


class Arrival(NamedTuple):
    line: int  # counts connections
    wall: float
    messages: Sequence[Downward]  # none: the line has been cut
    size: int


class Admission(NamedTuple):
    """Where files are sent and fetched, for as long as one connection lasts."""

    url: str
    ticket: FileTicket


class NotARelay(ProtocolError):
    """Trying again would not help."""


def check_url(url: object) -> str:
    """The address with its space's name escaped."""
    example = f"ws://127.0.0.1:{protocol.DEFAULT_PORT}/lounge"
    try:
        parts = urlsplit(url.strip()) if isinstance(url, str) else None
        if parts and parts.scheme in ("ws", "wss") and parts.hostname and parts.port != 0 and not parts.fragment:
            parts.hostname.encode("idna")
            if not parts.username and " " not in parts.netloc:
                return parts._replace(path=quote(unquote(parts.path))).geturl()
    except ValueError:
        pass
    raise AltiverseError(f"a relay's address looks like {example}, and {url!r:.200} does not")


class Client:
    """Connects, and reconnects, until it is closed or the relay refuses it for good."""

    def __init__(self, url: str, token: str | None = None, packs: str = "", identity: Identity | None = None) -> None:
        self.url = check_url(url)
        self.status: Status = "connecting"
        self.error: str | None = None  # why it is not connected
        self.latency: float | None = None  # seconds there and back
        self.admission: Admission | None = None
        self._key = secrets.token_bytes(16)
        self.name = protocol.client_of(self._key)
        self._token, self._packs, self._identity = token or "", packs, identity or Identity()
        self._others: list[str] = []
        self._inbox: deque[Arrival] = deque()
        self._read = 0  # of `_queued` bytes; each has one thread that writes it
        self._queued = 0
        self._voices: deque[VoiceFrames] = deque(maxlen=_MOST_UNHEARD)
        self._voices_taken, self._is_acknowledging, self._congestion = 0, False, Congestion()
        self._line = 0
        self._on_purpose = False  # the line was cut to prove another key
        self._socket: ClientConnection | None = None
        self._samples: deque[tuple[float, float]] = deque(maxlen=_CLOCK_SAMPLES)  # round trip, and offset
        self._clock_offset = 0.0
        self._pings: deque[float] = deque()
        self._loop = asyncio.new_event_loop()
        self._task = self._loop.create_task(self._keep_connected())
        self._thread = threading.Thread(target=self._run, name="altiverse client", daemon=True)
        self._thread.start()

    def relay_time(self, wall: float) -> float:
        """What the relay's clock reads, in seconds, when `time.monotonic` reads `wall`."""
        return wall + self._clock_offset

    def arrivals(self) -> list[Arrival]:
        arrivals = [self._inbox.popleft() for _ in range(len(self._inbox))]
        self._read += sum(arrival.size for arrival in arrivals)
        return arrivals

    def send(self, line: int, frames: list[bytes]) -> None:
        """Frames for a line that has been cut since are dropped: the next one begins with how things stand."""
        if frames:
            with contextlib.suppress(RuntimeError):  # the loop has ended
                self._loop.call_soon_threadsafe(self._write, line, frames)

    def voices(self) -> list[VoiceFrames]:
        return [self._voices.popleft() for _ in range(len(self._voices))]

    def send_voices(self, line: int, frames: list[bytes]) -> None:
        """They are dropped where they would hold up events."""
        if frames:
            with contextlib.suppress(RuntimeError):
                self._loop.call_soon_threadsafe(self._write_voices, line, frames)

    def become(self, identity: Identity) -> None:
        """Come back at once with another key."""
        self._identity = identity
        with contextlib.suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._start_over)

    def close(self) -> None:
        """Say goodbye, waiting a moment at most."""
        with contextlib.suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._task.cancel)
        self._thread.join(0.5)
        if self.status != "failed":
            self.status = "closed"

    def _run(self) -> None:
        try:
            with contextlib.suppress(asyncio.CancelledError):
                self._loop.run_until_complete(self._task)
            self._loop.run_until_complete(self._loop.shutdown_asyncgens())
        finally:
            self._loop.close()

    async def _keep_connected(self) -> None:
        url, failures = self.url, 0
        while True:
            began = time.monotonic()
            try:
                await self._converse(url)
            except NotARelay as refusal:
                self._fail(f"{url}: {refusal}")
                return
            except (OSError, WebSocketException, ProtocolError, EOFError, ImportError) as error:
                if reason := _final_reason(error):
                    self._fail(f"{url}: {reason}")
                    return
                lasted = self.status == "connected" and time.monotonic() - began > 0.5
                failures = 0 if lasted else failures + 1
                self._note(f"{url}: {describe(error)}")
            choices = [self.url, *(other for other in self._others if other != self.url)]
            url = choices[(choices.index(url) + 1) % len(choices)] if failures and url in choices else url
            # Soon enough that a short cut ends within the relay's grace, and at random so that crowds spread out.
            pause = min(0.05 * 2 ** min(failures // len(choices), 8), 0.8 if failures < 40 else 5.0)
            await asyncio.sleep(pause * _CHANCE.uniform(0.5, 1.0))
            while self._queued - self._read > _MOST_UNREAD:
                await asyncio.sleep(0.2)

    async def _converse(self, url: str) -> None:
        socket, identity = await open_socket(url), self._identity
        self._socket, returning = socket, self._line > 0
        self._line += 1
        self._voices_taken, self._is_acknowledging, self._congestion = 0, False, Congestion()
        self._write(self._line, [pack(Hello(protocol.VERSION, self._key, self._token, self._packs, returning))])
        proved = asyncio.Event()
        pinging = asyncio.create_task(self._ping(proved))
        try:
            async with asyncio.timeout(protocol.SILENCE):
                await prove(socket, identity, f"play {self.name}")
            self._pings = deque([time.monotonic()])
            proved.set()
            if identity is not self._identity:
                self._start_over()
            while self._queued - self._read <= _MOST_UNREAD:
                async with asyncio.timeout(protocol.SILENCE):
                    frame = await socket.recv()
                self._take(frame, url)
            raise ProtocolError("the game has stopped stepping its world")
        except asyncio.CancelledError:
            await socket.close()
            raise
        finally:
            pinging.cancel()
            socket.transport.abort()
            self._socket = None
            if self.status == "connected":
                self._inbox.append(Arrival(self._line, time.monotonic(), [], 0))
            await asyncio.wait([pinging, asyncio.ensure_future(socket.wait_closed())], timeout=0.1)

    def _start_over(self) -> None:
        if self._socket is not None:
            self._on_purpose = True
            self._socket.transport.abort()

    async def _ping(self, proved: asyncio.Event) -> None:
        await proved.wait()
        for count in itertools.count():
            await asyncio.sleep(0.1 if count < 6 else protocol.PING_INTERVAL)  # the first trips are often slow ones
            self._pings.append(time.monotonic())
            self._write(self._line, [pack(Ping())])

    def _take(self, frame: str | bytes, url: str) -> None:
        wall = time.monotonic()
        if isinstance(frame, str):
            raise NotARelay("this is not an Altiverse relay")
        messages = unpack(DOWNWARD, frame)
        for message in messages:
            if isinstance(message, VoiceFrames):
                self._take_voice(message)
                continue
            if isinstance(message, Welcome):
                self._samples.clear()
                self.status, self.error = "connected", None
            if isinstance(message, Welcome | Pong) and self._pings:
                trip = wall - self._pings.popleft()
                self._samples.append((trip, message.clock / 1000 + trip / 2 - wall))
                self.latency, self._clock_offset = min(self._samples)  # the quickest trip is the least lopsided
            elif isinstance(message, VoicesTaken):
                self._congestion.taken(message.count, wall)
            elif isinstance(message, Relays):
                self._learn(message.urls)
            elif isinstance(message, FileTicket):
                self.admission = Admission(url, message)
        if news := [message for message in messages if not isinstance(message, _DEALT_WITH)]:
            self._queued += len(frame)
            self._inbox.append(Arrival(self._line, wall, news, len(frame)))

    def _take_voice(self, message: VoiceFrames) -> None:
        self._voices.append(message)
        self._voices_taken += 1
        if not self._is_acknowledging:
            self._is_acknowledging = True
            self._loop.call_later(ACKNOWLEDGING, self._acknowledge, self._line)

    def _acknowledge(self, line: int) -> None:
        self._is_acknowledging &= line != self._line
        self._write(line, [pack(VoicesTaken(self._voices_taken))])

    def _write_voices(self, line: int, frames: list[bytes]) -> None:
        if line == self._line and self._congestion.is_clear(now := time.monotonic()):
            self._congestion.sent(len(frames), now)
            self._write(line, frames)

    def _learn(self, urls: list[str]) -> None:
        """Our token goes to these too, so never by a less private way than the one we were given."""
        home, self._others = urlsplit(self.url), []
        for url in urls:
            with contextlib.suppress(AltiverseError):
                other = urlsplit(check_url(url))
                if other.scheme == "wss" or home.scheme == "ws":
                    self._others.append(other._replace(path=home.path).geturl())

    def _write(self, line: int, frames: list[bytes]) -> None:
        if (socket := self._socket) is None or line != self._line:
            return
        for frame in frames:
            broadcast([socket], frame)  # the one way to write without waiting
        if socket.transport.get_write_buffer_size() > _MOST_UNSENT:
            socket.transport.abort()

    def _note(self, error: str) -> None:
        if self.error is None and not self._on_purpose:
            log.warning("%s; trying again", error)
        self.error, self._on_purpose = None if self._on_purpose else error, False
        if self.status == "connected":
            self.status = "reconnecting"

    def _fail(self, error: str) -> None:
        log.error("%s", error)
        self.error, self.status = error, "failed"


async def open_socket(url: str, largest: int | None = protocol.LARGEST_FRAME) -> ClientConnection:
    return await connect(
        url,
        proxy=None if _is_this_machine(url) else True,  # https_proxy would capture loopback too
        compression=None,
        open_timeout=_OPEN_TIMEOUT,
        close_timeout=0.4,
        ping_interval=None,
        max_size=largest,
        user_agent_header=None,
    )


async def prove(socket: ClientConnection, identity: Identity, purpose: str) -> None:
    """Answer the relay's challenge."""
    if isinstance(frame := await socket.recv(), str):
        raise NotARelay("this is not an Altiverse relay")
    await socket.send(pack(Proof(identity.key, sign(identity, purpose, unpack(CHALLENGE, frame).nonce))))


def _is_this_machine(url: str) -> bool:
    host = (urlsplit(url).hostname or "").rstrip(".")
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


def _final_reason(error: Exception) -> str | None:
    if isinstance(error, ImportError):
        return f"{error}: pip install 'python-socks[asyncio]', or name the relay in no_proxy"
    if isinstance(error, InvalidProxy):  # its own message quotes the address, password and all
        return f"the proxy that the environment names cannot be used: {error.msg}"
    if isinstance(error, InvalidProxyStatus) and (code := error.response.status_code) in (403, 407):
        return f"the proxy refused it with HTTP {code}; https_proxy takes a name and password, and no_proxy exceptions"
    if isinstance(error, ConnectionClosed) and error.rcvd and 4000 <= error.rcvd.code < Refusal.MALFORMED:
        return error.rcvd.reason
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"the relay's certificate is not trusted ({error.verify_message}); SSL_CERT_FILE names one to trust"
    if isinstance(error, InvalidStatus) and (code := error.response.status_code) < 500 and code not in (408, 429):
        return f"this is not an Altiverse relay: it answered HTTP {code}"
    return None


def describe(error: Exception) -> str:
    if isinstance(error, ConnectionClosed):
        return error.rcvd.reason if error.rcvd and error.rcvd.reason else "the connection was lost"
    if isinstance(error, ConnectionRefusedError):
        return "no relay is listening there"
    return "the relay does not answer" if isinstance(error, TimeoutError) else str(error) or type(error).__name__

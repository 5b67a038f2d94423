"""Passes JSON clients' messages to the process that gives them bodies, and its answers back.

A relay runs no World, so that process is started when the first such client arrives. It joins each space as a game
would. The two talk in lines of JSON, each of them a `Note`.
"""

import asyncio
import contextlib
import itertools
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Annotated, Literal

import msgspec
from websockets.asyncio.server import ServerConnection, broadcast

from altiverse.net.protocol import messages
from altiverse.net.protocol.messages import Refusal
from altiverse.net.protocol.wire import ProtocolError
from altiverse.net.rate_limit import Bucket
from altiverse.net.relay.room import Flood
from altiverse.net.relay.session import log, peer_of

MOST_BRAINS = 64
_MOST_UNREAD = 4 * 1024 * 1024  # bytes
_KEEPALIVE = 20.0  # seconds


class Greeting(msgspec.Struct):
    """As much of a JSON client's first message as the relay needs."""

    call: Literal["join"]
    version: Annotated[int, msgspec.Meta(ge=0, le=1000)] = messages.JSON_VERSION
    token: str | None = None


class Note(msgspec.Struct, omit_defaults=True):
    brain: int
    text: str | None = None  # None: that client has gone, or is to go
    url: str | None = None  # with its first message, where its space is
    token: str | None = None


def read_greeting(text: str) -> Greeting:
    try:
        return msgspec.json.decode(text, type=Greeting)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ProtocolError(f'the first message must be {{"call": "join", ...}}: {error!s:.60}') from None


class Brains:
    def __init__(self, command: Sequence[str], token: str | None, open_door: Callable[[], Awaitable[str]]) -> None:
        self._command, self._token, self._open_door = command, token, open_door
        self._door: str | None = None
        self._sockets: dict[int, ServerConnection] = {}
        self._numbers = itertools.count()
        self._process: asyncio.subprocess.Process | None = None
        self._starting = asyncio.Lock()
        self._tasks: set[asyncio.Task[None]] = set()

    def __len__(self) -> int:
        return len(self._sockets)

    async def converse(self, socket: ServerConnection, space: str, first: str) -> None:
        if not self._command or len(self._sockets) >= MOST_BRAINS:
            reason = f"this relay takes at most {MOST_BRAINS if self._command else 0} JSON clients"
            log.warning("refused %s: %s", peer_of(socket), reason)
            await socket.close(Refusal.FULL, reason)
            return
        number, calls = next(self._numbers), Bucket(messages.EVENTS_A_SECOND, messages.EVENT_BURST)
        self._sockets[number] = socket
        watching = asyncio.create_task(_watch(socket))
        try:
            await self._start()
            await self._pass(Note(number, first, f"{self._door}/{space}", self._token))
            async for text in socket:
                if not isinstance(text, str):
                    raise ProtocolError("a JSON client's messages are text, not binary")
                if calls.spend(1 + len(text) / 1024, time.monotonic()):
                    raise Flood(f"a flood: the limit is {messages.EVENTS_A_SECOND} calls a second")
                await self._pass(Note(number, text))
        finally:
            watching.cancel()
            del self._sockets[number]
            await self._pass(Note(number))

    async def stop(self) -> None:
        if (process := self._process) and process.stdin:
            self._process = None
            process.stdin.close()  # at which it takes its avatars out, and ends
            try:
                await asyncio.wait_for(process.wait(), 1.5)
            except TimeoutError:
                process.kill()
                await process.wait()

    async def _start(self) -> None:
        async with self._starting:
            self._door = self._door or await self._open_door()
            if self._process is None:
                pipe = asyncio.subprocess.PIPE
                self._process = await asyncio.create_subprocess_exec(
                    *self._command, stdin=pipe, stdout=pipe, limit=_MOST_UNREAD
                )
                self._spawn(self._answer(self._process))

    async def _pass(self, note: Note) -> None:
        if self._process and (pipe := self._process.stdin):
            with contextlib.suppress(ConnectionError):
                pipe.write(msgspec.json.encode(note) + b"\n")
                await pipe.drain()

    async def _answer(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdout is not None
        async for line in process.stdout:
            note = msgspec.json.decode(line, type=Note)
            if (socket := self._sockets.get(note.brain)) is None or socket.transport.is_closing():
                continue
            if note.text is None:
                self._spawn(socket.close())
            elif socket.transport.get_write_buffer_size() > _MOST_UNREAD:
                log.warning("refused %s: it has stalled, with more than the limit of 4 MB unread", peer_of(socket))
                socket.transport.abort()
            else:
                broadcast([socket], note.text)
        if self._process is process:
            self._process = None
            log.error("the process that embodies JSON clients has ended, with status %s", await process.wait())
            for socket in self._sockets.values():
                self._spawn(socket.close(1011, "the process that embodies JSON clients has ended"))

    def _spawn(self, work: Awaitable[None]) -> None:
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)


async def _watch(socket: ServerConnection) -> None:
    """Any WebSocket library answers pings by itself, so a JSON client that does not is dead."""
    try:
        while True:
            await asyncio.sleep(_KEEPALIVE)
            async with asyncio.timeout(_KEEPALIVE):
                await (await socket.ping())
    except Exception:
        socket.transport.abort()

"""Models and packs travel on a socket of their own, one file to a socket. docs/protocol.md tells how."""

import asyncio
import hashlib
import math
import time
from collections.abc import Awaitable, Callable

import msgspec
from websockets.asyncio.connection import Connection

from altiverse.net.protocol.messages import SILENCE, FileName, Message, Secret
from altiverse.net.protocol.wire import ProtocolError

LARGEST_FILE = 32_000_000  # bytes
PIECE = 60_000  # bytes in one message
# Close codes. Asking again may help after all but the first.
TOO_LARGE, NO_TICKET, NOT_HERE = 4013, 4403, 4404
_SMALLEST_BLOCK, _LARGEST_BLOCK = 16_000, 1_000_000  # bytes
_QUEUE = 0.03  # seconds that a block may hold up whatever else uses the same line
_SLOWEST = 10_000  # bytes a second


class Upload(Message, tag=49):
    ticket: Secret
    file: FileName


class Download(Message, tag=50):
    ticket: Secret
    file: FileName


class Proceed(Message, tag=51):
    """The file's bytes come next. A relay that has an upload already closes the socket in its place."""


REQUEST: msgspec.msgpack.Decoder[Upload | Download] = msgspec.msgpack.Decoder(Upload | Download)
PROCEED = msgspec.msgpack.Decoder(Proceed)
Pace = Callable[[int], Awaitable[None]]  # awaited for each piece, with its size. It raises to end the transfer


def is_request(first: bytes) -> bool:
    """Whether a socket's first message is about a file."""
    return len(first) > 1 and first[0] >> 4 == 9 and first[1] in (49, 50)


def name_of(data: bytes) -> FileName:
    return FileName(hashlib.sha256(data).digest(), len(data))


async def send_file(socket: Connection, data: bytes | bytearray, pace: Pace) -> None:
    """One block is under way at a time, and blocks shrink when they begin to queue, so events never wait long."""
    view, sent, block, quickest = memoryview(data), 0, _SMALLEST_BLOCK, math.inf
    async with asyncio.timeout(_longest(len(data))):
        while sent < len(data):
            end, began = min(sent + block, len(data)), time.monotonic()
            for start in range(sent, end, PIECE):
                waiting = time.monotonic()
                await pace(min(PIECE, end - start))
                began += time.monotonic() - waiting  # which says nothing of the line
                async with asyncio.timeout(SILENCE):
                    await socket.send(view[start : min(start + PIECE, end)])
            if (sent := end) < len(data):
                async with asyncio.timeout(SILENCE):
                    await (await socket.ping())
            quickest = min(quickest, took := time.monotonic() - began)
            block = block // 2 if took > 1.25 * quickest + _QUEUE else block * 3 // 2
            block = min(max(block, _SMALLEST_BLOCK), _LARGEST_BLOCK)


async def receive_file(socket: Connection, file: FileName, pace: Pace) -> bytearray:
    data, digest = bytearray(), hashlib.sha256()
    async with asyncio.timeout(_longest(file.size)):
        while (left := file.size - len(data)) > 0:
            async with asyncio.timeout(SILENCE):
                piece = await socket.recv()
            if isinstance(piece, str) or not 0 < len(piece) <= left:
                raise ProtocolError("a file's pieces must be binary, and add up to its size")
            data += piece
            digest.update(piece)
            await pace(max(len(piece), _SMALLEST_BLOCK // 4))  # a small piece is as much work
    if digest.digest() != file.digest:
        raise ProtocolError("the file does not match its hash")
    return data


def _longest(size: int) -> float:
    return 3 * SILENCE + size / _SLOWEST

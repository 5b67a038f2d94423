"""Copies a shared model from the relay that has it, on a NATS connection of its own so that events never wait."""

import asyncio
import contextlib
import hashlib
import secrets
from collections.abc import Callable
from typing import Any

import msgspec

from altiverse.net.protocol.files import Pace
from altiverse.net.protocol.messages import VERSION, Count, FileName, Label, Message, pack, unpack
from altiverse.net.protocol.wire import ProtocolError
from altiverse.net.relay.session import log

_EVERYONE = f"altiverse.v{VERSION}.files"
_PIECE = 200_000  # bytes; NATS takes 1 MB
_PATIENCE = 2.0  # seconds


class PieceAsked(Message, tag=52):
    """The first is asked of every relay, and the rest of the one that answered."""

    space: Label
    file: FileName
    start: Count


class PieceSent(Message, tag=53):
    relay: Label
    data: bytes


_ASKED, _SENT = msgspec.msgpack.Decoder(PieceAsked), msgspec.msgpack.Decoder(PieceSent)


class FilePeers:
    def __init__(self, url: str, lend: Callable[[str, FileName], bytearray | None]) -> None:
        self._url, self._lend, self._name = url, lend, secrets.token_hex(8)
        self._nats: Any = None

    async def keep_connected(self) -> None:
        """Outages go unreported here, since the relay's other connection reports them."""
        import nats.aio.client

        async def ignore(_: Exception) -> None:
            pass

        while True:
            client: Any = nats.aio.client.Client()
            try:
                await client.connect(self._url, allow_reconnect=False, ping_interval=2, no_echo=True, error_cb=ignore)
                for subject in (_EVERYONE, f"{_EVERYONE}.{self._name}"):
                    await client.subscribe(subject, cb=self._answer)
                self._nats = client
                while client.is_connected:
                    await asyncio.sleep(0.5)
            except (OSError, ValueError, nats.errors.Error) as error:
                log.debug("NATS: %s", error)
            finally:
                self._nats = None
                with contextlib.suppress(Exception):
                    await asyncio.wait_for(client.close(), 0.5)
            await asyncio.sleep(1.0)

    async def fetch(self, space: str, file: FileName, pace: Pace) -> bytearray | None:
        data, digest, subject = bytearray(), hashlib.sha256(), _EVERYONE
        try:
            while len(data) < file.size and self._nats:
                answer = await self._nats.request(subject, pack(PieceAsked(space, file, len(data))), _PATIENCE)
                if not (piece := unpack(_SENT, answer.data)).data:
                    break
                data += piece.data
                digest.update(piece.data)
                subject = f"{_EVERYONE}.{piece.relay}"
                await pace(len(piece.data))
        except Exception as error:  # nats-py has many, and whoever wants the file will ask again
            log.info("a model did not come from another relay: %r", error)
        return data if digest.digest() == file.digest else None

    async def _answer(self, message: Any) -> None:
        with contextlib.suppress(ProtocolError):
            asked = unpack(_ASKED, message.data)
            if data := self._lend(asked.space, asked.file):
                await message.respond(pack(PieceSent(self._name, bytes(data[asked.start : asked.start + _PIECE]))))

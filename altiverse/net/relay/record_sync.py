"""Keeps several relays' records alike through NATS, and stores them in JetStream where that is on."""

import asyncio
import contextlib
import hashlib
import time
from typing import Any

import msgspec

from altiverse.net.protocol.messages import pack, unpack
from altiverse.net.protocol.wire import ProtocolError
from altiverse.net.relay.records import FORMAT, Kept, Records
from altiverse.net.relay.session import log

_SUBJECT, _BUCKET = f"altiverse.records.{FORMAT}", f"altiverse-records-{FORMAT}"
_KEPT = msgspec.msgpack.Decoder(Kept)
_RETELL = 2.0  # seconds for which another relay's digest must differ before it is told everything
_RETRY = 0.5


class RecordSync:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._nats: Any = None
        self._bucket: Any = None
        self._outgoing: dict[tuple[str, str], Kept] = {}
        self._sending: asyncio.Task[None] | None = None
        self._differing: dict[str, float] = {}  # by relay: since when
        records.listeners.append(lambda kept, ours: self._send([kept]) if ours else None)

    @property
    def is_stored(self) -> bool:
        return self._bucket is not None

    async def connect(self, nats: Any) -> None:
        async def heard(message: Any) -> None:
            self._take(message.data)

        self._nats = nats
        await nats.subscribe(_SUBJECT, cb=heard)
        try:
            self._bucket = await nats.jetstream(timeout=2).create_key_value(bucket=_BUCKET)
            watcher = await self._bucket.watchall()
            while entry := await watcher.updates():
                self._take(entry.value or b"")
            await watcher.stop()
        except Exception as error:  # nats-py has many, and a server without JetStream gives several of them
            self._bucket = None
            log.info("NATS JetStream cannot be used: %r", error)

    @property
    def is_busy(self) -> bool:
        return bool(self._outgoing)

    async def settle(self, patience: float) -> bool:
        """Whether all changes have gone out, and been stored, within so many seconds."""
        if self._sending:
            await asyncio.wait([self._sending], timeout=patience)
        return not self._outgoing

    def compare(self, relay: str, digest: int) -> None:
        now = time.monotonic()
        if digest == self._records.digest:
            self._differing.pop(relay, None)
        elif now - self._differing.setdefault(relay, now) > _RETELL:
            del self._differing[relay]
            self.retell()

    def retell(self) -> None:
        self._send(list(self._records))

    async def close(self) -> None:
        await self.settle(1.0)
        if self._sending:
            self._sending.cancel()

    def _take(self, data: bytes) -> None:
        with contextlib.suppress(ProtocolError):
            self._records.merge(unpack(_KEPT, data))

    def _send(self, changes: list[Kept]) -> None:
        self._outgoing |= {(kept.shelf, kept.name): kept for kept in changes}
        if self._outgoing and (self._sending is None or self._sending.done()):
            self._sending = asyncio.create_task(self._work())

    async def _work(self) -> None:
        while self._outgoing:
            key, kept = next(iter(self._outgoing.items()))
            try:
                await self._nats.publish(_SUBJECT, packed := pack(kept))
                if self._bucket:
                    await self._bucket.put(hashlib.blake2s(pack(key)).hexdigest(), packed)
            except Exception as error:
                log.info("NATS: %s", error)
                await asyncio.sleep(_RETRY)
            else:
                if self._outgoing[key] is kept:
                    del self._outgoing[key]

"""The models and packs that a relay passes on. It checks their size and hash, and never opens them."""

import asyncio
import contextlib
import secrets
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from websockets.asyncio.server import ServerConnection

from altiverse.events import ModelShared
from altiverse.net.protocol import files
from altiverse.net.protocol.codec import decode
from altiverse.net.protocol.files import LARGEST_FILE, REQUEST, Proceed, Upload, name_of, receive_file, send_file
from altiverse.net.protocol.messages import SILENCE, FileName, FileTicket, HostPack, Refusal, pack, unpack
from altiverse.net.rate_limit import Bucket
from altiverse.net.relay.files.peers import FilePeers
from altiverse.net.relay.interest import Resident, Viewer
from altiverse.net.relay.room import Room

MOST_KEPT, MOST_KEPT_FOR_ONE = 512_000_000, 64_000_000  # bytes
MOST_FILES_FOR_ONE = 16
MOST_TRANSFERS = 4  # at once, for one client
REQUESTS_A_SECOND, REQUEST_BURST = 10, 40
BYTES_A_SECOND = 16_000_000  # in and out, for all clients together
_LINGER = 30.0  # seconds for which a file is kept, though not served, in case its owner comes back
_SWEEP = 5.0


class FileRefused(Exception):
    def __init__(self, code: int, rule: str, reason: str) -> None:
        super().__init__(reason)
        self.code, self.rule = code, rule


@dataclass
class _Bearer:
    room: Room
    viewer: Viewer
    transfers: int = 0
    requests: Bucket = field(default_factory=lambda: Bucket(REQUESTS_A_SECOND, REQUEST_BURST))

    @property
    def is_here(self) -> bool:
        return self.room.viewers.get(self.viewer.name) is self.viewer


@dataclass
class _Kept:
    owner: str
    named: float  # when an avatar last shared it
    data: bytearray | None = None  # None while it is on its way


class FileStore:
    """A model is taken and served only while an avatar in the space shares it, and only to those in that space."""

    def __init__(self, rooms: dict[str, Room], packs: Sequence[tuple[str, bytes]], nats: str | None) -> None:
        self._rooms = rooms
        self._listed = [HostPack(name_of(data), definitions) for definitions, data in packs]
        self._packs = {listed.file: data for listed, (_, data) in zip(self._listed, packs, strict=True)}
        self._bearers: dict[bytes, _Bearer] = {}  # by ticket
        self._kept: dict[tuple[str, FileName], _Kept] = {}  # by space too
        self._pace = Bucket(BYTES_A_SECOND, files.PIECE * 4)
        self._peers = FilePeers(nats, self._lend) if nats else None
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self) -> None:
        self._tasks.add(asyncio.create_task(self._keep_sweeping()))
        if self._peers:
            self._tasks.add(asyncio.create_task(self._peers.keep_connected()))

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def ticket_for(self, room: Room, viewer: Viewer) -> FileTicket:
        """It holds for as long as this connection is in the space."""
        self._bearers[secret := secrets.token_bytes(16)] = _Bearer(room, viewer)
        return FileTicket(secret, self._listed)

    async def converse(self, socket: ServerConnection, first: bytes) -> None:
        request = unpack(REQUEST, first)
        if (bearer := self._bearers.get(request.ticket)) is None or not bearer.is_here:
            raise FileRefused(files.NO_TICKET, "ticket", "files are only for those who are in the space")
        if bearer.requests.left(now := time.monotonic()) < 1 or bearer.transfers >= MOST_TRANSFERS:
            limit = f"{REQUESTS_A_SECOND} files a second and {MOST_TRANSFERS} at once"
            raise FileRefused(Refusal.FLOOD, "flood", f"a flood: the limit is {limit}")
        bearer.requests.spend(1, now)
        if request.file.size > LARGEST_FILE:
            raise FileRefused(files.TOO_LARGE, "oversize", f"the limit for a file is {LARGEST_FILE // 10**6} MB")

        async def pace(size: int) -> None:
            await self._wait_turn(size)
            if not bearer.is_here:
                raise FileRefused(files.NO_TICKET, "ticket", "files are only for those who are in the space")

        bearer.transfers += 1
        try:
            if isinstance(request, Upload):
                await self._take(socket, bearer, request.file, pace)
            elif (data := self._packs.get(request.file) or self._find(bearer.room, request.file)) is None:
                await socket.close(files.NOT_HERE, "it has not reached the relay yet")
            else:
                await socket.send(pack(Proceed()))
                await send_file(socket, data, pace)
                async with asyncio.timeout(SILENCE):  # to close first could cut the last block short
                    await socket.wait_closed()
        except TimeoutError:
            raise FileRefused(Refusal.SILENT, "stalled", "a file's transfer has stalled") from None
        finally:
            bearer.transfers -= 1

    async def _wait_turn(self, size: int) -> None:
        await asyncio.sleep(self._pace.spend(size, time.monotonic()))

    async def _take(self, socket: ServerConnection, bearer: _Bearer, file: FileName, pace: files.Pace) -> None:
        key = bearer.room.name, file
        if not any(shared == file for _, shared in _shared_by(list(bearer.viewer.offered))):
            await socket.close(files.NOT_HERE, "none of this client's avatars shares that file")
        elif key not in self._kept:
            with self._room_for(key, bearer.viewer.name) as kept:
                await socket.send(pack(Proceed()))
                kept.data = await receive_file(socket, file, pace)
        elif self._kept[key].data is None:
            await socket.close(files.NOT_HERE, "another client is sending the same file")

    def _find(self, room: Room, file: FileName) -> bytearray | None:
        """If another relay may have it, a copy is sent for."""
        sharers = [resident for resident, shared in _shared_by(list(room.residents.values())) if shared == file]
        if kept := self._kept.get((room.name, file)):
            return kept.data if sharers else None
        if self._peers and (abroad := next((each for each in sharers if each.relay is not None), None)):
            self._tasks.add(task := asyncio.create_task(self._copy(self._peers, room.name, file, abroad.owner)))
            task.add_done_callback(self._tasks.discard)
        return None

    async def _copy(self, peers: FilePeers, space: str, file: FileName, owner: str) -> None:
        if (space, file) not in self._kept:
            with contextlib.suppress(FileRefused), self._room_for((space, file), owner) as kept:
                kept.data = await peers.fetch(space, file, self._wait_turn)

    def _lend(self, space: str, file: FileName) -> bytearray | None:
        kept = self._kept.get((space, file))
        return kept.data if kept else None

    @contextlib.contextmanager
    def _room_for(self, key: tuple[str, FileName], owner: str) -> Iterator[_Kept]:
        """It is given up again unless it is filled."""
        if self._excess(key[1], owner):
            self._sweep(linger=0.0)
        if excess := self._excess(key[1], owner):
            raise FileRefused(Refusal.FULL, "full", excess)
        kept = self._kept[key] = _Kept(owner, time.monotonic())
        try:
            yield kept
        finally:
            if kept.data is None:
                del self._kept[key]

    def _excess(self, file: FileName, owner: str) -> str | None:
        own = [file.size, *(each.size for (_, each), kept in self._kept.items() if kept.owner == owner)]
        if len(own) > MOST_FILES_FOR_ONE or sum(own) > MOST_KEPT_FOR_ONE:
            return f"a client is limited to {MOST_FILES_FOR_ONE} models, of {MOST_KEPT_FOR_ONE // 10**6} MB in all"
        if file.size + sum(each.size for _, each in self._kept) > MOST_KEPT:
            return f"the relay is at its limit of {MOST_KEPT // 10**6} MB of models"
        return None

    async def _keep_sweeping(self) -> None:
        while True:
            await asyncio.sleep(_SWEEP)
            self._bearers = {ticket: bearer for ticket, bearer in self._bearers.items() if bearer.is_here}
            self._sweep(_LINGER)

    def _sweep(self, linger: float) -> None:
        now = time.monotonic()
        for space in {space for space, _ in self._kept} & self._rooms.keys():
            for _, file in _shared_by(list(self._rooms[space].residents.values())):
                if kept := self._kept.get((space, file)):
                    kept.named = now
        for key in [key for key, kept in self._kept.items() if kept.data is not None and kept.named < now - linger]:
            del self._kept[key]


def _shared_by(residents: list[Resident]) -> Iterator[tuple[Resident, FileName]]:
    for resident in residents:
        if (entry := resident.subject.standing.get("model")) and isinstance(event := decode(entry.data), ModelShared):
            yield resident, FileName(event.digest, event.size)

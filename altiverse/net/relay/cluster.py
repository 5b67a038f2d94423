"""Lets several relays serve the same spaces, by passing what their own clients say through NATS.

NATS loses messages without a word when it restarts, so each relay numbers its batches, sends one every second even
if it is empty, and asks another to tell everything again whenever it sees a gap.
"""

import asyncio
import contextlib
import functools
import math
import secrets
import time
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Annotated, Any
from urllib.parse import urlsplit

import msgspec

from altiverse.errors import AltiverseError
from altiverse.net.protocol import messages as protocol
from altiverse.net.protocol.codec import decode, suits
from altiverse.net.protocol.messages import (
    GRACE,
    Asked,
    Attendees,
    Gone,
    Label,
    Member,
    Message,
    Presence,
    Receipt,
    Roll,
    Update,
    VoiceFrames,
    Whisper,
    pack,
    unpack,
)
from altiverse.net.protocol.subject import Subject
from altiverse.net.protocol.wire import ProtocolError
from altiverse.net.relay.interest import Resident
from altiverse.net.relay.record_sync import RecordSync
from altiverse.net.relay.records import Records
from altiverse.net.relay.room import Claim, Room
from altiverse.net.relay.session import log

_PREFIX = f"altiverse.v{protocol.VERSION}"
_HEARTBEAT, _SILENCE = 1.0, 3.0  # seconds
_OUTAGE = 30.0  # for which others' avatars are kept while NATS itself is out of reach
_BATCH = 256 * 1024  # bytes; NATS takes 1 MB
_CONNECT_TIMEOUT, _RETRY = 5.0, 0.5


class Retell(Message, tag=33):
    relay: Label


class Census(Message, tag=34):
    """Follows the claims that answer a Retell: the sender's clients own these and no others."""

    ids: list[protocol.Id]


class Batch(Message, tag=35):
    relay: Label
    number: protocol.Count
    messages: list[msgspec.Raw]


class Beacon(Message, tag=36):
    relay: Label
    url: Annotated[str, msgspec.Meta(max_length=512)]
    records: int  # their digest
    members: list[tuple[Label, Member]] | None = None  # with their spaces, when a host has asked
    asks: bool = False


_Between = (
    Attendees | Claim | Update | Gone | Asked | Retell | Census | Roll | Presence | Whisper | Receipt | VoiceFrames
)
_BATCHES, _BEACONS = msgspec.msgpack.Decoder(Batch), msgspec.msgpack.Decoder(Beacon)
_MESSAGES: msgspec.msgpack.Decoder[_Between] = msgspec.msgpack.Decoder(_Between)


@dataclass
class _Peer:
    number: int = -1
    heard: float = 0.0
    whole: bool = False  # we have missed nothing since its last census
    asked: float = -math.inf


@dataclass
class _Shared:
    """A room, and our traffic about it."""

    room: Room
    outgoing: list[bytes] = field(default_factory=list)
    peers: dict[str, _Peer] = field(default_factory=dict)
    number: int = 0
    sent: float = -math.inf
    retell: bool = False
    subscription: Any = None

    @property
    def subject(self) -> str:
        return f"{_PREFIX}.space.{self.room.name.encode().hex()}"  # so that no name can be a wildcard


class Cluster:
    def __init__(
        self, url: str, records: Records, wake: Callable[[], None], relays_changed: Callable[[list[str]], None]
    ) -> None:
        self.sync, self._records = RecordSync(records), records
        self._answers: dict[str, list[tuple[str, Member]]] = {}  # by relay
        self.urls: list[str] = []  # of the other relays
        self._url, self._wake, self._relays_changed = url, wake, relays_changed
        self._name = secrets.token_hex(8)
        self._address = ""
        self._nats: Any = None
        self._rooms: dict[Room, _Shared] = {}
        self._beacons: dict[str, tuple[str, float]] = {}
        self._beacon_sent = -math.inf
        self._steady_since = self._reached = time.monotonic()
        self._jobs: deque[Callable[[], Awaitable[object]]] = deque()
        self._working: asyncio.Task[None] | None = None
        self._reconnecting: asyncio.Task[None] | None = None
        self._complaints: set[str] = set()  # each is logged once in an outage
        self._lost = False

    @property
    def connected(self) -> bool:
        return bool(self._nats and self._nats.is_connected)

    async def connect(self) -> None:
        """With a new client, which takes over all the subscriptions."""
        try:
            import nats.aio.client
        except ImportError:
            raise AltiverseError("--nats needs another package: run `pip install nats-py`") from None

        async def failed(error: Exception) -> None:
            if self._nats and isinstance(error, nats.errors.Error):  # NATS itself has said why
                self._complain(f"NATS reports: {error}")

        try:
            parts = urlsplit(self._url if "//" in self._url else f"nats://{self._url}")
            shown = parts.netloc.rpartition("@")[2]  # without its password
        except ValueError:
            raise AltiverseError("the address of NATS looks like nats://127.0.0.1:4222") from None
        client: Any = nats.aio.client.Client()
        try:
            async with asyncio.timeout(_CONNECT_TIMEOUT):
                await client.connect(
                    self._url,
                    connect_timeout=2,
                    max_reconnect_attempts=-1,
                    reconnect_time_wait=0.25,
                    ping_interval=2,
                    no_echo=True,
                    error_cb=failed,
                )
                await client.subscribe(f"{_PREFIX}.relays", cb=self._beacon_heard)
        except (OSError, ValueError, nats.errors.Error) as error:
            reason = client.last_error or str(error) or "it does not answer"
            with contextlib.suppress(Exception):
                await client.close()
            raise AltiverseError(f"cannot reach NATS at {shown}: {reason}") from None
        self._nats = client
        await self.sync.connect(client)
        for shared in self._rooms.values():
            shared.subscription = None
            self._do(functools.partial(self._subscribe, shared))

    def begin(self, address: str) -> None:
        self._address = address

    async def close(self) -> None:
        if self._reconnecting:
            self._reconnecting.cancel()
        await self.sync.close()
        with contextlib.suppress(Exception):
            async with asyncio.timeout(1.0):
                if self._working:
                    await self._working
                await self._nats.close()

    def attach(self, room: Room) -> None:
        # The first number is drawn, so that a room that is opened again is not taken to carry on.
        shared = self._rooms[room] = _Shared(room, number=secrets.randbits(40))
        room.publish = shared.outgoing.append

        self._do(functools.partial(self._subscribe, shared))

    async def _subscribe(self, shared: _Shared) -> None:
        async def heard(message: Any) -> None:
            try:
                if shared.room in self._rooms:
                    self._take(shared, unpack(_BATCHES, message.data))
            except ProtocolError as error:
                log.warning("dropped a message from another relay: %s", error)
            self._wake()

        if shared.subscription is None:
            shared.subscription = await self._nats.subscribe(shared.subject, cb=heard)

    def detach(self, room: Room) -> None:
        shared = self._rooms.pop(room)
        self._do(lambda: shared.subscription.unsubscribe())

    def tick(self, now: float) -> None:
        self._watch_nats()
        if self.connected:
            self._reached = now
        elif now - self._reached < _OUTAGE:
            self._steady_since = now  # the others are not to blame for their silence
        if now - self._beacon_sent >= _HEARTBEAT and self._address:
            self._beacon_sent = now
            self._signal()
            self._beacons = {name: beacon for name, beacon in self._beacons.items() if self._lives(beacon[1], now)}
            self._list_relays()
        for shared in self._rooms.values():
            self._watch_peers(shared, now)
            if shared.retell:
                self._retell(shared)
            if shared.outgoing or now - shared.sent >= _HEARTBEAT:
                self._send(shared, now)

    def _watch_nats(self) -> None:
        """nats-py reconnects by itself after a cut, but closes for good when it is refused."""
        if self.connected == self._lost:
            self._lost = not self._lost
            if self._lost:
                log.warning("NATS is out of reach; trying again")
            else:
                log.warning("NATS is back")
                self._complaints.clear()
        if self._nats.is_closed and (self._reconnecting is None or self._reconnecting.done()):
            self._complain(f"NATS has refused this relay: {self._nats.last_error or 'it gave no reason'}")
            self._reconnecting = asyncio.create_task(self._reconnect())

    async def _reconnect(self) -> None:
        await asyncio.sleep(_RETRY)
        with contextlib.suppress(AltiverseError):  # the next tick tries again
            await self.connect()

    def _complain(self, complaint: str) -> None:
        if complaint not in self._complaints:
            self._complaints.add(complaint)
            log.warning("%s", complaint)

    def _lives(self, heard: float, now: float) -> bool:
        return now - max(heard, self._steady_since) < _SILENCE

    def _watch_peers(self, shared: _Shared, now: float) -> None:
        for name, peer in list(shared.peers.items()):
            if not self._lives(peer.heard, now):
                del shared.peers[name]
                shared.room.attendance.miss_relay(name, now)
                for resident in _residents_of(shared.room, name):
                    shared.room.miss(resident, GRACE - _SILENCE + 1)
            elif not peer.whole and now - peer.asked >= _HEARTBEAT:
                peer.asked = now
                shared.outgoing.append(pack(Retell(name)))

    def _retell(self, shared: _Shared) -> None:
        shared.retell = False
        shared.outgoing += shared.room.attendance.listing(only_ours=True)
        ours = _residents_of(shared.room, None)
        for resident in ours:
            shared.room.announce(resident)
        shared.outgoing.append(pack(Census([resident.subject.id for resident in ours])))

    def _send(self, shared: _Shared, now: float) -> None:
        batches: list[list[msgspec.Raw]] = [[]]
        size = 0
        for packed in shared.outgoing:
            if size and size + len(packed) > _BATCH:
                batches.append([])
                size = 0
            batches[-1].append(msgspec.Raw(packed))
            size += len(packed)
        shared.outgoing.clear()
        shared.sent = now
        for batch in batches:
            shared.number += 1
            self._publish(shared.subject, pack(Batch(self._name, shared.number, batch)))

    def _publish(self, subject: str, data: bytes) -> None:
        """What cannot go now is dropped, and the gap in the numbers sets it right later."""
        if self.connected and len(self._jobs) < 256:
            self._do(functools.partial(self._nats.publish, subject, data))

    def _do(self, job: Callable[[], Awaitable[object]]) -> None:
        self._jobs.append(job)
        if self._working is None or self._working.done():
            self._working = asyncio.create_task(self._work())

    async def _work(self) -> None:
        while self._jobs:
            try:
                await self._jobs.popleft()()
            except Exception as error:  # nats-py has many, and a gap is the answer to all of them
                log.info("NATS: %s", error)

    async def _beacon_heard(self, message: Any) -> None:
        with contextlib.suppress(ProtocolError):
            beacon = unpack(_BEACONS, message.data)
            if beacon.relay not in self._beacons:
                self._beacon_sent = -math.inf  # so that a newcomer hears of us at once
                self.sync.retell()
            if beacon.asks:
                rooms = [shared.room for shared in self._rooms.values()]
                self._signal([(room.name, room.attendance[client]) for room in rooms for client in room.viewers])
            if beacon.members is not None:
                self._answers[beacon.relay] = beacon.members
            self.sync.compare(beacon.relay, beacon.records)
            self._beacons[beacon.relay] = beacon.url, time.monotonic()
            self._list_relays()

    def _signal(self, members: list[tuple[str, Member]] | None = None, asks: bool = False) -> None:
        self._publish(f"{_PREFIX}.relays", pack(Beacon(self._name, self._address, self._records.digest, members, asks)))

    async def members(self) -> list[tuple[str, Member]]:
        """Those of the other relays, in all their spaces."""
        self._answers, deadline = {}, time.monotonic() + _SILENCE
        self._signal(asks=True)
        while self._beacons.keys() - self._answers.keys() and time.monotonic() < deadline:
            await asyncio.sleep(0.01)
        return [each for answer in self._answers.values() for each in answer]

    def _list_relays(self) -> None:
        if (urls := sorted({url for url, _ in self._beacons.values()} - {self._address})[:16]) != self.urls:
            self.urls = urls
            self._relays_changed(urls)

    def _take(self, shared: _Shared, batch: Batch) -> None:
        room, peer = shared.room, shared.peers.setdefault(batch.relay, _Peer())
        if batch.number != peer.number + 1:
            peer.whole, peer.asked = False, -math.inf
            room.attendance.miss_relay(batch.relay, time.monotonic())
            for resident in _residents_of(room, batch.relay):
                resident.doubted = True
        peer.number, peer.heard = batch.number, time.monotonic()
        for raw in batch.messages:
            message = unpack(_MESSAGES, bytes(raw))
            if isinstance(message, Claim):
                _weigh(room, batch.relay, message)
            elif isinstance(message, Attendees):
                for member in message.here:
                    room.attendance.note(member, batch.relay)
                for client in message.gone:
                    room.attendance.drop(client, batch.relay)
            elif isinstance(message, Asked):
                room.deliver(message)
            elif isinstance(message, Whisper | Receipt):
                room.hand_to(message)
            elif isinstance(message, VoiceFrames):
                if (speaker := room.residents.get(message.id)) and speaker.relay == batch.relay:
                    room.carry_voice(speaker, bytes(raw))
            elif isinstance(message, Roll):
                room.answer_roll(message)
            elif isinstance(message, Presence):
                room.report(message)
            elif isinstance(message, Retell):
                shared.retell |= message.relay == self._name
            elif isinstance(message, Census):
                peer.whole = _count(room, batch.relay, set(message.ids))
            elif (found := room.residents.get(message.id)) and found.subject.life == message.life:
                _follow(room, batch.relay, found, message)


def _residents_of(room: Room, relay: str | None) -> list[Resident]:
    return [resident for resident in room.residents.values() if resident.relay == relay]


def _weigh(room: Room, relay: str, claim: Claim) -> None:
    """Every relay picks the same winner: an heir over whom it followed, and otherwise the first to come."""
    held = room.residents.get(claim.story.id)
    if held is None and len(room.residents) >= protocol.MOST_IN_SPACE:
        return
    if held is not None and held.relay != relay and held.owner:
        if held.owner == claim.owner:  # it has moved from one relay to another
            wins = claim.since >= held.since
        else:
            wins = (-claim.term, claim.since, claim.owner) < (-held.term, held.since, held.owner)
        if not wins:
            if held.relay is None:
                room.announce(held)
            return
    resident = room.settle(Subject.from_story(claim.story), claim.owner, claim.packs, relay)
    resident.term, resident.since = claim.term, claim.since
    if claim.missing:
        room.miss(resident, 2 * GRACE)  # its own relay speaks first


def _count(room: Room, relay: str, ids: set[str]) -> bool:
    """Drop what that relay no longer has. Returns whether we have all that it does."""
    for resident in _residents_of(room, relay):
        if resident.subject.id not in ids:
            room.vacate(resident)
    found = [room.residents.get(id) for id in ids]
    return all(resident is not None and not (resident.relay == relay and resident.doubted) for resident in found)


def _follow(room: Room, relay: str, resident: Resident, message: Update | Gone) -> None:
    if isinstance(message, Gone):
        if not message.vacated:
            room.remove(resident, vacated=False, publish=False)
        elif resident.relay == relay:
            room.vacate(resident)
    elif resident.relay == relay and not resident.doubted:  # after a gap, its next claim tells all in order
        room.retime(resident, message.offset)
        for entry in message.entries:
            event = decode(entry.data)
            if entry.sequence > resident.subject.sequence and suits(event, resident.subject.is_avatar):
                room.append(resident, entry, event)

"""The relay: a WebSocket server that passes events between the games in each space."""

import asyncio
import contextlib
import logging
import socket as sockets
import sqlite3
import ssl
import time
from http import HTTPStatus
from urllib.parse import unquote

from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.http11 import Request, Response

from altiverse.errors import AltiverseError
from altiverse.net.protocol import messages
from altiverse.net.protocol.files import is_request
from altiverse.net.protocol.messages import (
    Answer,
    Member,
    Refusal,
    Relays,
    Welcome,
    pack,
    relay_clock,
)
from altiverse.net.protocol.wire import ProtocolError
from altiverse.net.rate_limit import Bucket
from altiverse.net.relay.admission.gate import Refused, RelayGate, next_message
from altiverse.net.relay.admission.moderation import Moderation
from altiverse.net.relay.brains import Brains
from altiverse.net.relay.cluster import Cluster
from altiverse.net.relay.files.store import FileRefused, FileStore
from altiverse.net.relay.interest import Viewer
from altiverse.net.relay.metrics import Metrics
from altiverse.net.relay.records import Kept, Records
from altiverse.net.relay.room import Flood, Room
from altiverse.net.relay.session import Session, log, peer_of
from altiverse.net.relay.settings import Settings, secured, tls_context
from altiverse.net.relay.sockets import RelaySocket

_HOUSEKEEPING = 0.1  # seconds between ticks when nothing is said
_SHORTEST_TICK, _LONGEST_TICK, _TICK_PER_CLIENT = 0.002, 0.045, 0.0001  # a write costs the same whatever it holds
_ROLL_CALL = 2.0  # seconds in which other relays tell who owns what in a space
_LONGEST_HOLD = 0.25  # seconds
_EVERY_ADDRESS = ("", "0.0.0.0", "::")
_QUIET = logging.getLogger("altiverse.relay.sockets")
_QUIET.setLevel(logging.CRITICAL)  # websockets reports each failed handshake with a traceback


class Relay:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings = secured(settings)
        self.url = ""
        self.rooms: dict[str, Room] = {}
        self.metrics = Metrics()
        self._sessions: dict[Viewer, Session] = {}
        self._sockets = 0
        self._servers: list[Server] = []
        self._cluster: Cluster | None = None
        self._side_door: tuple[str, int] | None = None
        self._brains = Brains(settings.brain_command, settings.token, self._open_side_door)
        self._files = FileStore(self.rooms, settings.packs, settings.nats)
        self._timer: asyncio.TimerHandle | None = None
        self._hurried = self._stopping = False
        self._log_limit = Bucket(5, 100)
        self._records = Records(settings.data)
        self._records.listeners.append(self._expel)
        self._moderation = Moderation(self._records, self._members, bool(settings.token))
        self._gate = RelayGate(settings, self._moderation)
        self._elsewhere: list[tuple[str, Member]] = []  # the other relays' members, as a host's order found them
        self._expelling: set[asyncio.Task[None]] = set()
        self._held_since: float | None = None

    async def start(self) -> None:
        settings, tls = self.settings, tls_context(self.settings)
        if settings.nats:
            self._cluster = Cluster(settings.nats, self._records, self._wake, self._tell_of_relays)
            await self._cluster.connect()
        if settings.persistent and not settings.data and not (self._cluster and self._cluster.sync.is_stored):
            how = "run NATS with --jetstream, or give --data DIR" if self._cluster else "give --data DIR"
            log.warning("spaces with `persist` keep their items only until this relay stops: %s", how)
        try:
            port = await self._listen(settings.host, settings.port, tls)
        except AltiverseError:
            await self.stop()
            raise
        host = sockets.gethostname() if settings.host in _EVERY_ADDRESS else settings.host
        self.url = f"{'wss' if tls else 'ws'}://{f'[{host}]' if ':' in host else host}:{port}"
        if self._cluster:
            self._cluster.begin(settings.advertise or self.url)
        self._files.start()
        self._tick()

    async def stop(self) -> None:
        """Clients are told to come back, so that they try another relay, or this one when it has restarted."""
        self._stopping = True
        await self._brains.stop()
        await self._files.stop()
        if self._servers:
            self._tick()
        if self._timer:
            self._timer.cancel()
        if self._cluster:
            await self._cluster.close()
        for server in self._servers:
            server.close()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(2.0):
                for server in self._servers:
                    await server.wait_closed()
        self._save()
        self._records.close()

    async def _listen(self, host: str, port: int, tls: ssl.SSLContext | None) -> int:
        try:
            server = await serve(
                self._converse,
                host,
                port,
                ssl=tls,
                create_connection=RelaySocket,
                process_request=self._answer_http,
                compression=None,
                ping_interval=None,
                open_timeout=messages.SILENCE,
                close_timeout=1.0,
                max_size=messages.LARGEST_MESSAGE,
                server_header=None,
                logger=_QUIET,
                backlog=1024,
            )
        except (OSError, OverflowError, UnicodeError) as error:
            raise AltiverseError(f"cannot listen on {host}:{port}: {getattr(error, 'strerror', error)}") from None
        self._servers.append(server)
        return int(next(iter(server.sockets)).getsockname()[1])

    async def _open_side_door(self) -> str:
        """A plain address on loopback for our own brains' process, which a certificate's names would not cover."""
        self._side_door = "127.0.0.1", await self._listen("127.0.0.1", 0, None)
        return f"ws://127.0.0.1:{self._side_door[1]}"

    def _answer_http(self, socket: ServerConnection, request: Request) -> Response | None:
        if "Upgrade" in request.headers:
            # A browser lets any page open a WebSocket to any address, loopback too, and only says which page it is.
            for origin in request.headers.get_all("Origin"):
                if origin.lower() not in self.settings.origins:
                    self._report(
                        socket, "origin", reason := f"--allow-origin does not list the web page {origin!a:.100}"
                    )
                    return socket.respond(HTTPStatus.FORBIDDEN, reason + "\n")
            return None
        path = request.path.partition("?")[0]
        if path == "/metrics":
            return socket.respond(*self._show_metrics())
        if path not in ("/health", "/healthz"):
            return socket.respond(HTTPStatus.NOT_FOUND, "This is an Altiverse relay. See /health and /metrics.\n")
        if self._cluster and not self._cluster.connected:
            return socket.respond(HTTPStatus.SERVICE_UNAVAILABLE, "NATS is out of reach\n")
        return socket.respond(HTTPStatus.OK, "ok\n")

    def _show_metrics(self) -> tuple[HTTPStatus, str]:
        try:
            return HTTPStatus.OK, self.metrics.text(
                clients=len(self._sessions),
                brains=len(self._brains),
                spaces=len(self.rooms),
                residents=sum(len(room.residents) for room in self.rooms.values()),
                peers=len(self._cluster.urls) if self._cluster else 0,
            )
        except ImportError:
            return HTTPStatus.NOT_FOUND, "A relay inside a shipped game has no metrics.\n"

    async def _converse(self, socket: ServerConnection) -> None:
        self._sockets += 1
        try:
            await self._admit(socket)
        except Refused as refusal:
            await self._refuse(socket, refusal.code, str(refusal))
        except FileRefused as refusal:
            await self._refuse(socket, refusal.code, str(refusal), refusal.rule)
        except ProtocolError as error:
            await self._refuse(socket, Refusal.MALFORMED, str(error))
        except Flood as flood:
            await self._refuse(socket, Refusal.FLOOD, str(flood))
        except ConnectionClosed as closed:
            if closed.sent and closed.sent.code == CloseCode.MESSAGE_TOO_BIG:
                self._report(socket, "oversize", f"a message is over the limit of {messages.LARGEST_MESSAGE >> 10} KB")
        except Exception:
            log.exception("the conversation with %s failed", peer_of(socket))
        finally:
            self._sockets -= 1
            self._gate.forget(socket)

    async def _admit(self, socket: ServerConnection) -> None:
        path = socket.request.path.partition("?")[0] if socket.request else ""
        space = unquote(path).strip("/") or self.settings.default_space
        if not messages.is_space_name(space):
            raise Refused(Refusal.SPACE, f"{space!a:.30} cannot name a space: use up to 64 letters, digits and _ - . /")
        if self._sockets > self.settings.most_clients:
            raise Refused(Refusal.FULL, f"the relay is at its limit of {self.settings.most_clients:,} clients")
        first = await next_message(socket)
        if isinstance(first, str):
            self._gate.admit_json_client(socket, first)
            await self._brains.converse(socket, space, first)
            return
        if messages.is_order(first):
            await self._obey(socket, first)
            return
        if is_request(first):
            await self._files.converse(socket, first)
            return
        await self._host(socket, space, *await self._gate.admit_game(socket, first))

    async def _obey(self, socket: ServerConnection, packed: bytes) -> None:
        order = await self._gate.admit_order(socket, packed)
        self._elsewhere = await self._cluster.members() if self._cluster else []
        try:
            answer = Answer(self._moderation.obey(order))
        except AltiverseError as error:
            answer = Answer([str(error)], failed=True)
        if not self._save() or (self._cluster and not await self._cluster.sync.settle(3.0)):
            answer = Answer([*answer.lines, "It holds here, but could not be stored or passed on yet."], failed=True)
        await socket.send(pack(answer))

    def _members(self) -> list[tuple[str, Member]]:
        ours = [(room.name, room.attendance[client]) for room in self.rooms.values() for client in room.viewers]
        return ours + self._elsewhere

    def _expel(self, kept: Kept, _: bool) -> None:
        """Whoever a changed record shuts out."""
        if not (expelled := self._gate.shut_out_by(kept)):
            return
        sessions: dict[ServerConnection, Session] = {session.socket: session for session in self._sessions.values()}
        for socket, code, reason in expelled:
            if session := sessions.get(socket):
                session.room.leave(session.viewer, for_good=True)
                self._wake()
            self._report(socket, code.name.lower(), reason)
            self._expelling.add(closing := asyncio.create_task(socket.close(code, reason)))
            closing.add_done_callback(self._expelling.discard)

    def _save(self) -> bool:
        try:
            self._records.commit()
        except sqlite3.Error as error:
            if self._log_limit.left(now := time.monotonic()) >= 50:
                self._log_limit.spend(50, now)
                log.error("cannot write to %s: %s; trying again", self.settings.data, error)
            return False
        return True

    def _is_storing(self, now: float) -> bool:
        """Nobody hears of a change before it is stored, unless that takes so long that the space would stall."""
        if self._save() and not (self._cluster and self._cluster.sync.is_busy):
            self._held_since = None
            return False
        self._held_since = self._held_since or now
        return now - self._held_since < _LONGEST_HOLD

    async def _host(self, socket: ServerConnection, space: str, viewer: Viewer, key: str) -> None:
        assert isinstance(socket, RelaySocket)
        viewer.is_proxy = tuple(socket.local_address or ()) == self._side_door
        if (room := self.rooms.get(space)) is None:
            rules = self.settings.rules.get(space, self.settings.other_rules)
            room = self.rooms[space] = Room(space, rules, self._records if space in self.settings.persistent else None)
            if self._cluster:
                self._cluster.attach(room)
            if self._cluster or viewer.returning:  # after a restart, the others are on their way back too
                room.await_owners(messages.GRACE if viewer.returning else _ROLL_CALL)
        if earlier := room.viewers.get(viewer.name):  # its last connection is dead, though we had not noticed
            self._sessions[earlier].socket.transport.abort()
        session = self._sessions[viewer] = Session(socket, room, viewer, self.metrics, self._wake)
        viewer.tell(Welcome(relay_clock(), space, room.rules, space in self.settings.persistent))
        viewer.tell(self._files.ticket_for(room, viewer))
        if self._cluster:
            viewer.tell(Relays(self._cluster.urls))
        for_good = False
        try:
            session.flush()
            room.enter(viewer, Member(viewer.name, key, viewer.is_proxy))
            log.info("%s has joined", session)
            self._wake()
            await session.listen()
            for_good = socket.close_code == CloseCode.NORMAL_CLOSURE
        finally:
            del self._sessions[viewer]
            room.leave(viewer, for_good)
            log.info("%s has %s", session, "left" if for_good else "been cut off")
            self._wake()

    async def _refuse(self, socket: ServerConnection, code: int, reason: str, rule: str = "") -> None:
        self._report(socket, rule or Refusal(code).name.lower(), reason)
        closing = asyncio.ensure_future(socket.close(code, reason.encode()[:120].decode(errors="ignore")))
        with contextlib.suppress(ConnectionClosed):
            while True:  # its answer may lie behind messages that we have not read
                await socket.recv()
                await asyncio.sleep(0)
        await closing

    def _report(self, socket: ServerConnection, rule: str, reason: str) -> None:
        self.metrics.refused[rule] += 1
        if self._log_limit.left(now := time.monotonic()) >= 1:
            self._log_limit.spend(1, now)
            log.warning("refused %s: %s", peer_of(socket), reason)

    def _tell_of_relays(self, urls: list[str]) -> None:
        for viewer in self._sessions:
            viewer.tell(Relays(urls))

    def _wake(self) -> None:
        if not self._hurried:
            self._schedule(min(max(len(self._sessions) * _TICK_PER_CLIENT, _SHORTEST_TICK), _LONGEST_TICK))
            self._hurried = True

    def _schedule(self, delay: float) -> None:
        if self._timer:
            self._timer.cancel()
        if not self._stopping:
            self._timer = asyncio.get_running_loop().call_later(delay, self._tick)

    def _tick(self) -> None:
        now, sent = time.monotonic(), 0
        self._hurried = False
        self._schedule(_HOUSEKEEPING)
        for room in list(self.rooms.values()):
            room.tick(now)
        if self._cluster:
            self._cluster.tick(now)
        for room in [room for room in self.rooms.values() if room.deserted(now)]:
            del self.rooms[room.name]
            if self._cluster:
                self._cluster.detach(room)
        if self._is_storing(now):
            self._wake()
            return
        for viewer, session in self._sessions.items():
            try:
                sent += session.flush() if viewer.backlog or viewer.voices.waiting else 0
                if now - session.heard > messages.SILENCE:
                    self._cut(session, "silent", f"it has said nothing for {messages.SILENCE:g} seconds")
            except Flood as stall:
                self._cut(session, "stalled", str(stall))
            if viewer.waiting:
                self._wake()
        self.metrics.sent += sent
        self.metrics.count_tick(time.monotonic() - now)

    def _cut(self, session: Session, rule: str, reason: str) -> None:
        if not session.socket.transport.is_closing():
            self._report(session.socket, rule, reason)
            session.socket.transport.abort()
        session.room.leave(session.viewer, for_good=False)
        session.viewer.backlog.clear()

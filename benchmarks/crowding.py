"""Many light clients in one process, to load a relay. What they receive is only stamped, and is read afterwards."""

import gc
import math
import os
import selectors
import socket
import time
from urllib.parse import urlsplit

import numpy as np
from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

from altiverse.events import GestureEnded, GesturePlayed, Joined, Moved
from altiverse.net.client.outbox import Outbox
from altiverse.net.protocol import messages
from altiverse.net.protocol.identity import Identity, sign
from altiverse.net.protocol.messages import DOWNWARD, Hello, Offer, Ping, Ready, Snapshot, Update, pack
from altiverse.net.protocol.stream import StreamWriter

TICK = 0.1
SPACING = 2.0  # metres


def masked(data):
    return Frame(Opcode.BINARY, data).serialize(mask=True)


class Walker:
    """Walks in a circle, reporting ten times a second, and begins or ends a gesture every second."""

    def __init__(self, index, side, ticks, standing=()):
        self._key = os.urandom(16)
        self.id = messages.client_of(self._key) + "#1"
        home = (index % side * SPACING, 0.0, index // side * SPACING)
        self._story = Outbox(self.id, [Joined(f"Walker {index}", position=home), *standing]).subject.story()
        self.script = list(self._script(home, index, ticks))
        self.sent_at = [0.0] * (2 + len(standing))  # by sequence number
        self.chunks = []

    def connect(self, url):
        parts, handshake = urlsplit(url), ClientProtocol(parse_uri(url))
        self.socket = socket.create_connection((parts.hostname, parts.port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        handshake.send_request(handshake.connect())
        self.socket.sendall(b"".join(handshake.data_to_send()))
        while not handshake.events_received():
            handshake.receive_data(self.socket.recv(4096))
        self.socket.sendall(masked(pack(Hello(messages.VERSION, self._key, "", "", False))))
        me, purpose = Identity(), f"play {messages.client_of(self._key)}"
        nonce = self.socket.recv(4096)[-32:]
        self.socket.sendall(masked(pack(messages.Proof(me.key, sign(me, purpose, nonce)))))
        self.chunks.append((time.monotonic(), self.socket.recv(4096)))
        self._story.offset = next(self.messages())[1].clock
        self.socket.sendall(masked(pack(Offer(self._story))) + masked(pack(Ready())))

    def _script(self, home, index, ticks):
        stream = StreamWriter()
        for tick in range(ticks):
            turn, now = index + tick * 0.2, tick * 100
            place = (home[0] + 0.5 * math.sin(turn), 0.0, home[2] + 0.5 * math.cos(turn))
            stream.event(self.id, now, Moved(place, (math.cos(turn), 0.0, -math.sin(turn)), math.degrees(turn) + 90))
            beat, phase = divmod(tick + index, 10)
            if phase == 0:
                stream.event(self.id, now, GestureEnded("wave") if beat % 2 else GesturePlayed("wave"))
            yield (
                masked(stream.frames()[0]) + (masked(pack(Ping())) if phase == 5 and beat % 3 == 0 else b""),
                1 + (phase == 0),
            )

    def messages(self):
        """Each with the time at which its last byte arrived."""
        data = bytearray()
        for arrived, chunk in self.chunks:
            data += chunk
            while len(data) >= 2:
                start = {126: 4, 127: 10}.get(data[1], 2)
                end = start + (data[1] if start == 2 else int.from_bytes(data[2:start]))
                if len(data) < end:
                    break
                assert data[0] == 0x82, f"the relay closed a connection: {bytes(data[start:end])!r}"
                yield from ((arrived, message) for message in DOWNWARD.decode(data[start:end]))
                del data[:end]


def load(url, count, seconds, mark, taken, warm_up=12.0, standing=()):
    """Returns the delays, the number of events lost, and the bytes a second that a client received.

    `mark` is given the walkers at each end of the measured span, and `taken` says how many events the relay has read.
    The first walker begins with the events in `standing`.
    """
    ticks, side = round((warm_up + seconds) / TICK), math.ceil(math.sqrt(count))
    walkers, selector = (
        [Walker(index, side, ticks, () if index else standing) for index in range(count)],
        selectors.DefaultSelector(),
    )

    def listen(until):
        while True:
            for key, _ in selector.select(max(until - time.monotonic(), 0)):
                key.data.chunks.append((time.monotonic(), key.fileobj.recv(1 << 17)))
            if time.monotonic() >= until:
                return

    gc.disable()
    start, groups, arrivals = time.monotonic(), 20, round(warm_up / 2 / TICK)
    for tick in range(ticks):
        if tick == round(warm_up / TICK):
            mark(walkers)
            since = time.monotonic()
        for group in range(groups):
            listen(start + (tick + group / groups) * TICK)
            for index in range(group, count, groups):
                walker, age = walkers[index], tick - index * arrivals // count
                if age < 0:
                    continue
                if age == 0:
                    walker.connect(url)
                    selector.register(walker.socket, selectors.EVENT_READ, walker)
                data, events = walker.script[age]
                walker.sent_at += [time.monotonic()] * events
                walker.socket.sendall(data)
    mark(walkers)
    until = time.monotonic()
    for _ in range(60):  # a relay that is short of CPU may be far behind, which is late and not lost
        caught_up = taken() >= sum(len(walker.sent_at) - 2 for walker in walkers) - len(standing)
        for walker in walkers:
            walker.socket.sendall(masked(pack(Ping())))
        listen(time.monotonic() + 2.5)
        if caught_up:
            break
    gc.enable()
    for walker in walkers:
        walker.socket.close()
    received = sum(len(chunk) for walker in walkers for arrived, chunk in walker.chunks if since <= arrived < until)
    return *_tally(walkers, since), received / count / (until - since)


def _tally(walkers, since):
    """An event is lost if a live stream skips it, or ends without it."""
    sent_at, delays, lost, unmet = {walker.id: walker.sent_at for walker in walkers}, [], 0, 0
    for walker in walkers:
        latest, live, waits = {}, set(), []
        for arrived, message in walker.messages():
            if isinstance(message, Snapshot):
                latest[message.story.id] = message.story.sequence
                (live.add if message.live else live.discard)(message.story.id)
            elif isinstance(message, Update):
                for entry in message.entries:
                    lost += abs(entry.sequence - latest[message.id] - 1)
                    latest[message.id] = entry.sequence
                    if (sent := sent_at[message.id][entry.sequence]) >= since:
                        waits.append(arrived - sent)
        lost += sum(len(sent_at[id]) - 1 - latest[id] for id in live)
        unmet += len(walkers) - 1 - len(latest)
        delays.append(np.array(waits))
    if unmet:
        print(f"{unmet:,} introductions were still waiting at the end")
    return np.concatenate(delays), lost

"""A world's link to a space on a relay."""

import atexit
import time
from collections import deque
from collections.abc import Callable

import msgspec

from altiverse import checks, events
from altiverse.errors import AltiverseError
from altiverse.events import Event
from altiverse.handles.guarded import Guarded
from altiverse.library.schema.kinds import Space
from altiverse.net.client.socket import Arrival, Client, Status, check_url
from altiverse.net.client.uplink import Uplink
from altiverse.net.protocol.codec import with_ids
from altiverse.net.protocol.identity import Identity
from altiverse.net.protocol.messages import (
    FileTicket,
    Notice,
    Pong,
    Receipt,
    Relays,
    VoiceFrames,
    VoicesTaken,
    Welcome,
    Whisper,
)
from altiverse.playing import Playing
from altiverse.replication.deliveries import Deliveries
from altiverse.replication.downlink import Downlink
from altiverse.replication.names import Names
from altiverse.replication.voices import VoiceLink
from altiverse.roster import Roster

_UNEVEN = 0.03  # seconds by which a frame may come late
_WINDOW, _DRIFT = 0.25, 0.002  # seconds of frames from which our clock is read, and the least change in it
_PAUSE = 0.3  # seconds by the wall clock in which no time has passed


class Connection(Guarded, fixed="url client", advice={"url token space": "call `world.connect` again"}):
    """Made by `World.connect`. It comes back by itself after a cut, until it is closed or refused for good."""

    def __init__(
        self, roster: Roster, url: str, token: str | None, enter_space: Callable[[str, Space], None], identity: Identity
    ) -> None:
        self.url = check_url(url)
        for earlier in [link for link in roster.links if isinstance(link, Connection)]:
            earlier.close()
        packs = roster.store.library.summary
        self.client = Client(self.url, token, packs, identity)
        self._store, self._roster, self._enter_space = roster.store, roster, enter_space
        self._names, self._uplink = Names(self.client.name), Uplink()
        self._downlink = Downlink(roster, self._uplink, self._names, packs, self._own)
        self._deliveries = Deliveries(self._uplink, self._names, roster.whispers)
        self._voices = VoiceLink(roster, self.client, self._uplink, self._names)
        self._line = 0
        self._shift = 0.0  # our world's time less the wall clock's
        self._readings: deque[tuple[float, float]] = deque()  # of that, falling, each with its time by the wall clock
        self._entered: Welcome | None = None
        self._advanced = roster.store.clock.now, time.monotonic()
        self._halted: list[str] = []
        self._closed = False
        self._player: object = None
        for id, handle in self._roster.handles.items():
            if not handle.remote:
                self._own(id)
        self._store.events.senders.append(self._issued)
        self._roster.make_room, self._roster.offer_afresh = self._downlink.make_room, self._offer_afresh
        roster.links.append(self)
        atexit.register(self.client.close)  # so that others need not wait to see whether we come back

    @property
    def status(self) -> Status:
        """connecting, connected, reconnecting, failed (for good) or closed."""
        return self.client.status

    @property
    def connected(self) -> bool:
        return self.status == "connected"

    @property
    def error(self) -> str | None:
        """Why it is not connected."""
        return self.client.error

    @property
    def latency(self) -> float | None:
        """Seconds to the relay and back."""
        return self.client.latency

    def delivery(self, line: events.Spoke) -> Playing:
        """Finishes when the relay has a line that one of our avatars has just said, and fails if it never will."""
        if not isinstance(line, events.Spoke) or line.avatar not in self._roster.avatars or line.avatar.remote:
            raise AltiverseError(f"delivery() takes the Spoke event of one of this game's avatars, not {line!r:.80}")
        playing = self._roster.bus.hand_out(self._deliveries.follow(line.avatar.id, line.text, self.connected))
        if self._closed:
            self._deliveries.give_up("the connection was closed")
        return playing

    def __repr__(self) -> str:
        return f"<Connection {self.url}: {self.status}{f' ({self.error})' if self.error else ''}>"

    def receive(self, until: float) -> None:
        wall = time.monotonic()
        self._read_clock(until, wall)
        shift = self._shift - self.client.relay_time(0.0)
        self._downlink.horizon, failed = until, self.status == "failed"
        for arrival in self.client.arrivals():
            # What waited here while the world was not stepped is not late.
            self._downlink.shift = max(shift, self._store.clock.now - self.client.relay_time(arrival.wall) - _UNEVEN)
            self._take(arrival, wall)
        if failed:  # for good, so there is nobody to wait for
            self._downlink.close()
        self._downlink.review(wall)
        self._voices.receive(wall)
        self._downlink.keep_step(self.client.relay_time(wall), shift)

    def send(self) -> None:
        wall = time.monotonic()
        self._mind_pauses(wall)
        if (player := self._roster.directory.player) is not self._player:
            self._player = player
            self._uplink.introduce(*((self._names.outward(player.id), player.name) if player else ("", "")))
        now, claimed = self._store.clock.now, set(map(self._names.outward, self._downlink.wanted))
        self._deliveries.send(wall)
        self._voices.declare()
        frames = self._uplink.flush(now, wall, self.client.relay_time(now - self._shift), claimed)
        self.client.send(self._line, frames)
        self._voices.send(self._line)
        if self.status == "failed":
            self._deliveries.give_up("there is no connection")

    def close(self) -> None:
        """Leave the space. Remote avatars and items go, except those that this game added too."""
        if self._closed:
            return
        self._closed = True
        self.send()
        self.client.close()
        atexit.unregister(self.client.close)
        self._store.events.senders.remove(self._issued)
        self._roster.make_room = self._roster.offer_afresh = self._roster.whispers.send = None
        self._deliveries.give_up("the connection was closed")
        if self in self._roster.links:
            self._roster.links.remove(self)
        self._downlink.close()
        self._downlink.leave_items()
        self._voices.close()

    def _read_clock(self, until: float, wall: float) -> None:
        """A frame is often late and never early, so the most punctual of the last few tells the time."""
        readings, shift, paused = self._readings, until - wall, until <= self._store.clock.now + 1e-6
        while readings and (paused or readings[-1][0] <= shift):
            readings.pop()
        readings.append((shift, wall))
        while readings[0][1] < wall - _WINDOW:
            readings.popleft()
        if abs(readings[0][0] - self._shift) > _DRIFT:
            self._shift = readings[0][0]

    def _take(self, arrival: Arrival, wall: float) -> None:
        if not arrival.messages:
            self._uplink.cut()
            self._downlink.cut(arrival.wall)
        for message in arrival.messages:
            if isinstance(message, Welcome):
                self._line = arrival.line
                self._uplink.open()
                self._deliveries.reopen()
                self._voices.reopen()
                self._downlink.reopen(wall, message.persist)
                self._enter(message)
            elif isinstance(message, Whisper | Receipt):
                self._deliveries.take(message)
            elif isinstance(message, Notice):
                self._store.warn_once(f"the relay refuses: {message.text}")
            elif isinstance(message, FileTicket):
                self._downlink.compares_packs = not message.packs  # each game told of its own before it had the host's
            elif not isinstance(message, Pong | Relays | VoiceFrames | VoicesTaken):
                self._downlink.take(message, wall)

    def _enter(self, welcome: Welcome) -> None:
        """A relay with no rules for a space leaves it to our packs, and failing that to the rules that we had."""
        last, self._entered = self._entered, welcome
        rules = self._store.library.spaces.get(welcome.space) if welcome.rules is None else Space(welcome.rules)
        if rules is not None and (last is None or (last.space, last.rules) != (welcome.space, welcome.rules)):
            self._enter_space(welcome.space, rules)

    def _own(self, id: str) -> None:
        standing = self._roster.ledger.snapshot(self._store.rows[id], self._store.clock.now)
        self._uplink.own(self._names.outward(id), [with_ids(event, self._names.outward) for event in standing])

    def _offer_afresh(self, id: str) -> None:
        self._uplink.remove(self._names.outward(id), self._store.clock.now, time.monotonic())
        self._own(id)
        self._player = None  # so that the relay is told the name again

    def _issued(self, row: int, event: Event) -> None:
        id, wall = self._names.outward(self._store.ids[row]), time.monotonic()
        event = with_ids(event, self._names.outward)
        if isinstance(event, events.Grabbed):
            self._downlink.offer_to_keep(self._names.inward(event.item))
        if isinstance(event, events.InductionAsked):
            self._uplink.ask(id, msgspec.structs.replace(event, ticket=self._names.prefix + event.ticket), wall)
        elif isinstance(event, events.Left):
            self._uplink.remove(id, self._store.clock.now, wall)
            self._downlink.remember(self._store.ids[row])
        elif isinstance(event, events.Joined | events.ItemAdded) and id not in self._uplink.outboxes:
            self._uplink.own(id, [event])
        else:
            self._uplink.put(id, event, wall)

    def _mind_pauses(self, wall: float) -> None:
        """While our world is paused, others see our walkers stand."""
        if self._store.clock.now != self._advanced[0]:
            self._advanced = self._store.clock.now, wall
            while self._halted:
                self._report_place(self._halted.pop(), wall, moving=True)
        elif wall - self._advanced[1] > _PAUSE and not self._halted:
            self._halted = self._uplink.moving
            for id in self._halted:
                self._report_place(id, wall, moving=False)

    def _report_place(self, id: str, wall: float, moving: bool) -> None:
        if (row := self._store.rows.get(self._names.inward(id))) is None:
            return
        last = self._roster.ledger.rows[row].get("place")
        if isinstance(last, events.Moved):
            age = self._store.clock.now - last.time
            x, y, z = (at + rate * age for at, rate in zip(last.position, last.velocity, strict=True))
            velocity = last.velocity if moving else (0.0, 0.0, 0.0)
            moved = events.Moved(checks.to_millimetres((x, y, z)), velocity, last.heading, time=self._store.clock.now)
            self._uplink.put(id, moved, wall)

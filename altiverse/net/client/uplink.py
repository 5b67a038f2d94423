"""All that a client tells a relay: what it owns, what that does, and what it asks of others."""

import math
from dataclasses import dataclass

from altiverse.events import Event, InductionAsked, Left
from altiverse.net.client.outbox import Outbox
from altiverse.net.protocol import messages
from altiverse.net.protocol.messages import Decline, Introduce, Message, Offer, Ready, Roll, Want, pack
from altiverse.net.protocol.stream import StreamWriter
from altiverse.net.rate_limit import Bucket

# Milliseconds by which a world's time may drift from the relay's clock before the relay is told. With no event to
# carry the news, it is worth a message only where others would see a gesture or a walk at the wrong point.
_DRIFT, _DRIFT_IN_MOTION = 50, 15
_STEADY = 0.5  # seconds for which a drift must have stopped to be told anyway, once, for the hidden cues' sake
_ASK_AGAIN, _GIVE_UP = 1.0, 30.0  # seconds
_MOST_ASKS = 1024


@dataclass
class _Ask:
    id: str
    request: InductionAsked
    deadline: float
    due: float = 0.0


class Uplink:
    """Ids here are the network's. It keeps count while there is no connection, so that the next misses nothing."""

    def __init__(self) -> None:
        self.outboxes: dict[str, Outbox] = {}
        self._busy: dict[Outbox, None] = {}
        self._removed: dict[str, Outbox] = {}  # the latest items, as a relay that dies may not have heard
        self._lively: set[Outbox] = set()  # those that are walking, speaking or playing a called gesture
        self._asks: dict[str, _Ask] = {}  # by ticket, until they are answered
        self._stream: StreamWriter | None = None
        self._frames: list[bytes] = []
        self._wanted: set[str] = set()
        self._ready = False
        self._player: Introduce | None = None
        self._offset = 0
        self._steady = 0, 0.0  # an offset, and since when by the wall clock it has been about that
        self._events = Bucket(messages.CLIENT_EVENTS_A_SECOND * 0.7, messages.CLIENT_EVENTS_A_SECOND * 0.7)
        self._ask_rate = Bucket(messages.EVENTS_A_SECOND * 0.9, messages.EVENT_BURST / 2)

    @property
    def moving(self) -> list[str]:
        return [outbox.subject.id for outbox in self._lively if outbox.subject.moving]

    def open(self) -> None:
        """A new connection, which knows nothing."""
        self._stream, self._frames, self._wanted, self._ready = StreamWriter(), [], set(), False
        self._stream.clock(self._offset)
        if self._player:
            self._say(self._stream, self._player)
        for id in self.outboxes:
            self.offer_again(id)
        for ask in self._asks.values():
            ask.due = 0.0

    def cut(self) -> None:
        self._stream = None

    def introduce(self, avatar: str, name: str) -> None:
        self._player = Introduce(avatar, name)
        if self._stream:
            self._say(self._stream, self._player)

    def tell(self, message: Message) -> bool:
        """It goes with the next flush. Returns whether there is a connection to send it on."""
        if self._stream:
            self._say(self._stream, message)
        return self._stream is not None

    def own(self, id: str, standing: list[Event]) -> None:
        self.outboxes[id] = Outbox(id, standing)
        self.offer_again(id)

    def offer_again(self, id: str) -> None:
        self.outboxes[id].offered = False
        self._busy[self.outboxes[id]] = None

    def disown(self, id: str) -> Outbox | None:
        if outbox := self.outboxes.pop(id, None):
            self._busy.pop(outbox, None)
            self._lively.discard(outbox)
        return outbox

    def decline(self, id: str) -> None:
        self.disown(id)
        if self._stream:
            self._say(self._stream, Decline(id))

    def remove(self, id: str, now: float, wall: float) -> None:
        if (outbox := self.disown(id)) and not outbox.subject.is_avatar:
            self._removed[id] = outbox
            if len(self._removed) > messages.MOST_OWNED:
                del self._removed[next(iter(self._removed))]
        if self._stream and (outbox is None or outbox.offered or messages.LOCAL not in id):
            for time, event in outbox.release(now, wall, 64) if outbox and outbox.offered else ():
                self._stream.event(id, time, event)
            self._stream.event(id, round(now * 1000), Left())

    def resume(self, id: str, life: int, now: float) -> bool:
        """A relay has an item with no owner. If it was ours until the cut, what we have done with it since stands."""
        outbox = self.outboxes.get(id) or self._removed.get(id)
        if outbox is None or outbox.subject.life != life:
            return False
        if self._stream and id not in self.outboxes:
            self._say(self._stream, Offer(outbox.subject.story()))
            self._stream.event(id, round(now * 1000), Left())
        return True

    def put(self, id: str, event: Event, wall: float) -> None:
        if outbox := self.outboxes.get(id):
            outbox.put(event, wall)
            self._busy[outbox] = None

    def ask(self, id: str, request: InductionAsked, wall: float) -> None:
        """It is repeated until it is answered, since the asker, the owner or NATS may be cut off."""
        self._asks[request.ticket] = _Ask(id, request, wall + _GIVE_UP)
        if len(self._asks) > _MOST_ASKS:
            del self._asks[next(iter(self._asks))]

    def call_roll(self, clients: list[str]) -> bool:
        """Returns whether there is a connection to ask on."""
        for start in range(0, len(clients), messages.LONGEST_ROLL) if self._stream else ():
            self._frames.append(pack(Roll(clients[start : start + messages.LONGEST_ROLL])))
        return self._stream is not None

    def answered(self, ticket: str, ended: bool) -> InductionAsked | None:
        ask = self._asks.get(ticket)
        return self._asks.pop(ticket).request if ask and (ended or not ask.request.cancel) else None

    def flush(self, now: float, wall: float, relay_time: float, claimed: set[str]) -> list[bytes]:
        """`now` is the world's time. `claimed` are the shared ids that the game has added."""
        stream, offset = self._stream, round((relay_time - now) * 1000)
        due = not all(outbox.offered and outbox.can_wait(now, wall) for outbox in self._busy)
        if abs(offset - self._steady[0]) > _DRIFT / 2:
            self._steady = offset, wall
        settled = wall > self._steady[1] + _STEADY
        tolerance = _DRIFT_IN_MOTION if self._lively else _DRIFT if due or settled else math.inf
        if stream and abs(offset - self._offset) > tolerance:
            self._offset = offset
            stream.clock(offset)
        for outbox in list(self._busy) if due else ():
            self._release(outbox, now, wall)
        if stream is None:
            return []
        if claimed != self._wanted:
            for id in claimed - self._wanted - self.outboxes.keys():
                self._say(stream, Want(id))
            self._wanted = set(claimed)
        if not self._ready:
            self._say(stream, Ready())
            self._ready = True
        for ticket, ask in list(self._asks.items()):
            if wall > ask.deadline:
                del self._asks[ticket]
            elif wall >= ask.due and self._ask_rate.left(wall) >= 1:
                self._ask_rate.spend(1, wall)
                ask.due = wall + _ASK_AGAIN
                stream.event(ask.id, round(now * 1000), ask.request)
        frames, self._frames = self._frames + stream.frames(), []
        return frames

    def _release(self, outbox: Outbox, now: float, wall: float) -> None:
        stream, subject = self._stream, outbox.subject
        going = outbox.release(now, wall, self._events.left(wall))
        self._events.spend(len(going), wall)
        if stream and outbox.offered:
            for time, event in going:
                stream.event(subject.id, time, event)
        elif stream:
            subject.offset, outbox.offered = self._offset, True
            self._say(stream, Offer(subject.story()))
        if outbox.idle:
            del self._busy[outbox]
        (self._lively.add if outbox.called or subject.moving else self._lively.discard)(outbox)

    def _say(self, stream: StreamWriter, message: Message) -> None:
        self._frames += [*stream.frames(), pack(message)]

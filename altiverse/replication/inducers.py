"""Other games' inductions of our avatars: who sent each, and whether the sender is still in the space."""

from altiverse.events import InductionAsked
from altiverse.mind.mood.inductions import Inductions
from altiverse.net.client.uplink import Uplink
from altiverse.net.protocol.messages import GRACE, LOCAL, Presence

_INTERVAL = 0.5  # seconds between rolls
_WHILE_CUT = 0.25  # the share of our own cut that counts as a sender's silence


class Inducers:
    """A sender need own nothing, and may be on another relay, so its avatar's leaving would not tell us."""

    def __init__(self, inductions: Inductions, uplink: Uplink) -> None:
        self._inductions, self._uplink = inductions, uplink
        self._silence: dict[str, float] = {}  # by client: seconds of rolls that it has not answered
        self._next_roll = 0.0

    def receive(self, row: int, request: InductionAsked, proxy: bool) -> None:
        senders, client = self._inductions.senders, request.ticket.partition(LOCAL)[0]
        key = client
        if proxy:
            key = request.ticket.partition(".")[0]
            senders.delegate(client, key, request.source)
        self._silence[client] = 0.0
        self._inductions.receive(row, request, senders.get(key))

    def take(self, presence: Presence) -> None:
        for client in self._silence.keys() & presence.clients:
            self._silence[client] = 0.0
            if not presence.here:
                self._dismiss(client)

    def review(self, wall: float) -> None:
        if wall < self._next_roll:
            return
        self._next_roll = max(self._next_roll, wall - _INTERVAL) + _INTERVAL
        clients = {self._client_of(key) for key in self._inductions.senders_in_effect} - {""}
        silence = _INTERVAL * (1 if self._uplink.call_roll(sorted(clients)) else _WHILE_CUT)
        self._silence = {client: self._silence.get(client, 0.0) + silence for client in clients}
        for client in [client for client in clients if self._silence[client] > GRACE]:
            self._dismiss(client)

    def close(self) -> None:
        for client in {self._client_of(key) for key in self._inductions.senders_in_effect} - {""}:
            self._dismiss(client)

    def _dismiss(self, client: str) -> None:
        for key in self._inductions.senders_in_effect:
            if self._client_of(key) == client:
                self._inductions.dismiss(key)

    @staticmethod
    def _client_of(key: str) -> str:
        """Empty for a JSON client whose body is in this very world."""
        return key.partition(LOCAL)[0]

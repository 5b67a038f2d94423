"""Who is in a space, on this relay and on the others."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from altiverse.net.protocol.messages import GRACE, Attendees, Member, pack

_PIECE = 256  # members in one message


@dataclass
class _Entry:
    member: Member
    relay: str | None
    expires: float = math.inf  # finite while it is cut off


class Attendance:
    def __init__(self, tell_all: Callable[[bytes], None], publish: Callable[[bytes], None]) -> None:
        self._tell_all, self._publish = tell_all, publish
        self._entries: dict[str, _Entry] = {}
        self._missing: set[str] = set()

    def __getitem__(self, client: str) -> Member:
        return self._entries[client].member

    def __contains__(self, client: str) -> bool:
        return client in self._entries

    @property
    def members(self) -> list[Member]:
        return [entry.member for entry in self._entries.values()]

    def listing(self, only_ours: bool = False) -> list[bytes]:
        members = [entry.member for entry in self._entries.values() if not (only_ours and entry.relay)]
        return [pack(Attendees(members[start : start + _PIECE], [])) for start in range(0, len(members), _PIECE)]

    def note(self, member: Member, relay: str | None = None) -> None:
        earlier = self._entries.get(member.client)
        if relay and earlier and earlier.relay is None and earlier.expires == math.inf:
            return  # it has moved here, and that relay has yet to notice
        self._entries[member.client] = _Entry(member, relay)
        self._missing.discard(member.client)
        packed = pack(Attendees([member], []))
        if earlier is None or earlier.member != member:
            self._tell_all(packed)
        if relay is None:
            self._publish(packed)

    def miss(self, client: str, now: float) -> None:
        self._entries[client].expires = min(self._entries[client].expires, now + GRACE)
        self._missing.add(client)

    def miss_relay(self, relay: str, now: float) -> None:
        """It is dead, or some of its news was lost. Those that it tells of again stay."""
        for client in [client for client, entry in self._entries.items() if entry.relay == relay]:
            self.miss(client, now)

    def drop(self, client: str, relay: str | None = None) -> None:
        if (entry := self._entries.get(client)) and entry.relay == relay:
            del self._entries[client]
            self._missing.discard(client)
            self._tell_all(packed := pack(Attendees([], [client])))
            if relay is None:
                self._publish(packed)

    def tick(self, now: float) -> None:
        for client in [client for client in self._missing if self._entries[client].expires <= now]:
            self.drop(client, self._entries[client].relay)

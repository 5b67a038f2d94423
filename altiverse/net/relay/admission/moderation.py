"""A host's orders: who is here, kicks, bans and invitations."""

import hashlib
import re
import secrets
from collections.abc import Callable

import msgspec

from altiverse.errors import AltiverseError
from altiverse.net.protocol.messages import Member, Order, pack, relay_clock
from altiverse.net.relay.records import Records

BANS, KICKS, INVITATIONS = "bans", "kicks", "invitations"
JSON_CLIENT = "a JSON client"  # in place of a key, which it lacks
_SHORTEST_KEY = 6  # digits
_MOST_INVITATIONS = 10_000


class Pass(msgspec.Struct):
    """An invitation. It is kept under the hash of its token, and belongs to the first key that uses it."""

    name: str
    key: str = ""


def hash_of(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class Moderation:
    def __init__(self, records: Records, members: Callable[[], list[tuple[str, Member]]], has_token: bool) -> None:
        """`members` gives everyone who is connected, each with their space."""
        self._records, self._members, self._has_token = records, members, has_token

    def is_banned(self, key: str) -> bool:
        return bool(self._records.get(BANS, key))

    def is_invitation(self, token: str) -> bool:
        return bool(self._records.get(INVITATIONS, hash_of(token)))

    def redeem(self, token: str, key: str) -> bool:
        if (found := self._passes().get(hash_of(token))) is None or found.key not in ("", key):
            return False
        self._records.put(INVITATIONS, hash_of(token), pack(Pass(found.name, key)))
        return True

    def obey(self, order: Order) -> list[str]:
        lines: list[str] = getattr(self, f"_{order.action}")(order.subject.strip())
        return lines

    def _people(self, _: str) -> list[str]:
        players = [(space, member) for space, member in self._members() if not member.is_proxy]
        return [f"{member.key}  {space}  {member.name or '(no avatar)'}" for space, member in players]

    def _kick(self, subject: str) -> list[str]:
        key, name = _find(subject, self._names(), "who is connected")
        self._records.put(KICKS, key, pack(relay_clock()))
        self._records.put(KICKS, key, b"")  # it has been passed on, and nothing need be kept
        return [f"Kicked {name} ({key[:8]}). They can come back."]

    def _ban(self, subject: str) -> list[str]:
        whole = {subject.lower(): ""} if re.fullmatch(r"[0-9a-fA-F]{64}", subject) else {}
        key, name = _find(subject, whole | self._names(), "who is connected")
        self._records.put(BANS, key, pack(name))
        return [f"Banned {name or 'the key'} ({key[:8]})."]

    def _unban(self, subject: str) -> list[str]:
        key, name = _find(subject, self._banned(), "who is banned")
        self._records.put(BANS, key, b"")
        return [f"{name or 'The key'} ({key[:8]}) may come back."]

    def _bans(self, _: str) -> list[str]:
        return [f"{key}  {name}" for key, name in self._banned().items()]

    def _invite(self, name: str) -> list[str]:
        passes = self._passes()
        if not self._has_token:
            raise AltiverseError("this relay lets in anyone who can reach it: start it with --token to use invitations")
        if not name or any(each.name == name for each in passes.values()):
            raise AltiverseError("an invitation needs a name that no other has, by which to revoke it")
        if len(passes) >= _MOST_INVITATIONS:
            raise AltiverseError(f"the limit is {_MOST_INVITATIONS:,} invitations")
        self._records.put(INVITATIONS, hash_of(token := secrets.token_hex(12)), pack(Pass(name)))
        return [token]

    def _revoke(self, name: str) -> list[str]:
        if not (found := [hashed for hashed, each in self._passes().items() if each.name == name]):
            raise AltiverseError(f'no invitation is called "{name}"')
        for hashed in found:
            self._records.put(INVITATIONS, hashed, b"")
        return [f'Revoked "{name}".']

    def _invitations(self, _: str) -> list[str]:
        return [f"{each.name}  {each.key or '(unused)'}" for each in self._passes().values()]

    def _names(self) -> dict[str, str]:
        return {member.key: member.name for _, member in self._members() if not member.is_proxy}

    def _banned(self) -> dict[str, str]:
        return {key: msgspec.msgpack.decode(value) for key, value in self._records.shelf(BANS).items()}

    def _passes(self) -> dict[str, Pass]:
        stored = self._records.shelf(INVITATIONS)
        return {hashed: msgspec.msgpack.decode(value, type=Pass) for hashed, value in stored.items()}


def _find(subject: str, names: dict[str, str], who: str) -> tuple[str, str]:
    """By the start of a key, or else by a name, since anyone can take another's key for a name."""
    keys = [key for key in names if len(subject) >= _SHORTEST_KEY and key.startswith(subject.lower())]
    keys = keys or [key for key, name in names.items() if subject and name.strip() == subject]
    if not keys:
        raise AltiverseError(f'nobody {who} is called "{subject}", or has a key whose first 6 or more digits are those')
    if len(keys) > 1:
        raise AltiverseError(f'"{subject}" could be any of {", ".join(key[:12] for key in keys[:8])}: give the key')
    return keys[0], names[keys[0]]

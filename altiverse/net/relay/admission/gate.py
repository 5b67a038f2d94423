"""The first messages on a socket: its version, its token and its key, and whether a host has shut it out."""

import asyncio
import hmac
import secrets

from websockets.asyncio.server import ServerConnection

from altiverse.net.protocol import messages
from altiverse.net.protocol.identity import is_signed
from altiverse.net.protocol.messages import (
    HELLO,
    ORDER,
    PROOF,
    Challenge,
    Refusal,
    pack,
    unpack,
)
from altiverse.net.protocol.wire import ProtocolError
from altiverse.net.relay.admission.moderation import BANS, INVITATIONS, JSON_CLIENT, KICKS, Moderation, hash_of
from altiverse.net.relay.brains import read_greeting
from altiverse.net.relay.interest import Viewer
from altiverse.net.relay.records import Kept
from altiverse.net.relay.settings import Settings

_BANNED = "the host has banned you"


class Refused(Exception):
    def __init__(self, code: Refusal, reason: str) -> None:
        super().__init__(reason)
        self.code = code


class RelayGate:
    """Each `admit_` method raises Refused or ProtocolError for one who may not come in."""

    def __init__(self, settings: Settings, moderation: Moderation) -> None:
        self._settings, self._moderation = settings, moderation
        self._admitted: dict[ServerConnection, tuple[str, str]] = {}  # each one's key, and its token's hash

    async def admit_game(self, socket: ServerConnection, first: bytes) -> tuple[Viewer, str]:
        """Returns the key that it has proved too."""
        if (version := messages.version_of(first)) is None:
            raise ProtocolError("the first message must be a hello")
        self._check(version, None)
        hello = unpack(HELLO, first)
        self._check(version, hello.token)
        viewer = Viewer(messages.client_of(hello.key), hello.packs, hello.returning)
        self._let_in(socket, key := await _proved_key(socket, f"play {viewer.name}"), hello.token)
        return viewer, key

    def admit_json_client(self, socket: ServerConnection, first: str) -> None:
        greeting = read_greeting(first)
        self._check(greeting.version, greeting.token or "", messages.JSON_VERSION)
        self._let_in(socket, JSON_CLIENT, greeting.token or "")

    async def admit_order(self, socket: ServerConnection, first: bytes) -> messages.Order:
        self._check((order := unpack(ORDER, first)).version, None)
        if await _proved_key(socket, f"order {first.hex()}") not in self._settings.hosts:
            raise Refused(Refusal.NOT_HOST, "your key is not a host's: start the relay with --host-key and that key")
        return order

    def forget(self, socket: ServerConnection) -> None:
        self._admitted.pop(socket, None)

    def shut_out_by(self, kept: Kept) -> list[tuple[ServerConnection, Refusal, str]]:
        """Those who were let in, and whom this change to the records sends out."""
        if kept.shelf == BANS and kept.value:
            code, reason = Refusal.BANNED, _BANNED
        elif kept.shelf == KICKS and kept.value:
            code, reason = Refusal.KICKED, "the host has sent you out"
        elif kept.shelf == INVITATIONS and not kept.value:
            code, reason = Refusal.TOKEN, "your invitation has been revoked"
        else:
            return []
        return [(socket, code, reason) for socket, known in self._admitted.items() if kept.name in known]

    def _let_in(self, socket: ServerConnection, key: str, token: str) -> None:
        if self._moderation.is_banned(key):
            raise Refused(Refusal.BANNED, _BANNED)
        if not self._is_shared(token) and not self._moderation.redeem(token, key):
            raise Refused(Refusal.TOKEN, "the invitation has been used by someone else, or revoked")
        self._admitted[socket] = key, hash_of(token)

    def _is_shared(self, token: str) -> bool:
        wanted = self._settings.token
        return not wanted or hmac.compare_digest(token.encode(), wanted.encode(errors="replace"))

    def _check(self, version: int, token: str | None, ours: int = messages.VERSION) -> None:
        if version != ours:
            older = "client" if version < ours else "relay"
            said = f"the client speaks protocol version {version} and the relay version {ours}"
            raise Refused(Refusal.VERSION, f"{said}: update the {older}")
        if token is not None and not self._is_shared(token) and not self._moderation.is_invitation(token):
            raise Refused(Refusal.TOKEN, "the token is wrong" if token else "this relay needs a token")


async def next_message(socket: ServerConnection) -> str | bytes:
    try:
        async with asyncio.timeout(messages.SILENCE):
            return await socket.recv()
    except TimeoutError:
        raise Refused(Refusal.SILENT, "it did not say hello") from None


async def _proved_key(socket: ServerConnection, purpose: str) -> str:
    await socket.send(pack(Challenge(nonce := secrets.token_bytes(32))))
    if isinstance(reply := await next_message(socket), str):
        raise ProtocolError("a game's messages are binary, not text")
    proof = unpack(PROOF, reply)
    if not is_signed(proof.key, purpose, nonce, proof.signature):
        raise ProtocolError("the signature does not prove the key")
    return proof.key

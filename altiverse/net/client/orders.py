"""Gives a relay one of its host's orders."""

import asyncio

from websockets.exceptions import WebSocketException

from altiverse.errors import AltiverseError
from altiverse.net.client.socket import check_url, describe, open_socket, prove
from altiverse.net.protocol import messages
from altiverse.net.protocol.identity import Identity
from altiverse.net.protocol.messages import ANSWER, Order, pack, unpack
from altiverse.net.protocol.wire import ProtocolError


def give_order(url: str, identity: Identity, order: Order) -> list[str]:
    async def converse() -> messages.Answer:
        async with asyncio.timeout(messages.SILENCE), await open_socket(check_url(url), largest=None) as socket:
            await socket.send(packed := pack(order))
            await prove(socket, identity, f"order {packed.hex()}")
            return unpack(ANSWER, await socket.recv(decode=False))

    try:
        answer = asyncio.run(converse())
    except (OSError, WebSocketException, ProtocolError, EOFError) as error:
        raise AltiverseError(f"{url}: {describe(error)}") from None
    if answer.failed:
        raise AltiverseError("\n".join(answer.lines))
    return answer.lines

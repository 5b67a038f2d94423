"""One attempt to send or fetch one file. It blocks, so it belongs in a thread."""

import asyncio
import contextlib
import threading
from collections.abc import AsyncIterator, Iterator

from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed, ConnectionClosedOK, WebSocketException

from altiverse.net.client.socket import Admission, open_socket
from altiverse.net.protocol import files
from altiverse.net.protocol.files import PROCEED, Download, Upload, receive_file, send_file
from altiverse.net.protocol.messages import LARGEST_MESSAGE, SILENCE, FileName, pack, unpack
from altiverse.net.protocol.wire import ProtocolError


class TransferError(Exception):
    """A later attempt may do better. `early`: nothing is wrong but that the relay is not ready."""

    def __init__(self, reason: str, early: bool = False) -> None:
        super().__init__(reason)
        self.early = early


def upload(admission: Admission, file: FileName, data: bytes, stop: threading.Event) -> None:
    async def run() -> None:
        with contextlib.suppress(ConnectionClosedOK):  # which is how the relay says that it has the file
            async with _proceeding(admission, Upload(admission.ticket.secret, file)) as socket:
                await send_file(socket, data, _until(stop))
                await asyncio.wait_for(socket.recv(), SILENCE)
                raise ProtocolError("the relay has answered a file with a message")

    with _explaining():
        asyncio.run(run())


def download(admission: Admission, file: FileName, stop: threading.Event) -> bytes:
    received = []  # and not returned, as asyncio would spell a task's result out in its repr

    async def run() -> None:
        async with _proceeding(admission, Download(admission.ticket.secret, file)) as socket:
            received.append(bytes(await receive_file(socket, file, _until(stop))))

    with _explaining():
        asyncio.run(run())
    return received[0]


@contextlib.asynccontextmanager
async def _proceeding(admission: Admission, request: Upload | Download) -> AsyncIterator[ClientConnection]:
    async with await open_socket(admission.url, LARGEST_MESSAGE) as socket:
        await socket.send(pack(request))
        answer = await asyncio.wait_for(socket.recv(decode=False), SILENCE)
        unpack(PROCEED, answer)
        yield socket


def _until(stop: threading.Event) -> files.Pace:
    async def pace(_: int) -> None:
        if stop.is_set():
            raise TransferError("it is no longer wanted", early=True)

    return pace


@contextlib.contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except ConnectionClosed as closed:
        code, reason = (closed.rcvd.code, closed.rcvd.reason) if closed.rcvd else (0, "")
        raise TransferError(reason or "the connection was lost", code in (files.NOT_HERE, files.NO_TICKET)) from None
    except (OSError, WebSocketException, ProtocolError, EOFError) as error:
        raise TransferError(str(error) or "the relay does not answer") from None

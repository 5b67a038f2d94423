"""A relay's end of a WebSocket, with short cuts for the small messages that are nearly all of its work."""

from collections.abc import Callable
from typing import Any

from websockets.asyncio.server import ServerConnection
from websockets.frames import Frame, Opcode
from websockets.protocol import State

_READ = 16 * 1024  # bytes
_DATA = (Opcode.BINARY, Opcode.TEXT, Opcode.CONT)


class RelaySocket(ServerConnection):
    """Waking a task for each message, and framing each write in general terms, would cost a third of a relay's time."""

    intercept: Callable[[bytes], bool] | None = None  # takes a message at once, or returns False to have it queued
    queued = 0  # messages that `recv` has yet to give; whoever reads them counts them off

    def connection_made(self, transport: Any) -> None:
        # asyncio would have the system map 256 KB for each read, and unmap it again.
        transport.max_size = _READ
        super().connection_made(transport)

    def process_event(self, event: Any) -> None:
        if isinstance(event, Frame) and event.fin and event.opcode in _DATA:
            if (
                event.opcode is Opcode.BINARY
                and not self.queued
                and self.intercept
                and self.intercept(bytes(event.data))
            ):
                return
            self.queued += 1
        super().process_event(event)

    def write(self, data: bytes) -> None:
        """Send a binary message without waiting. The caller watches the buffer's size."""
        if self.protocol.state is State.OPEN and not self.transport.is_closing():
            size = len(data)
            length = (
                size.to_bytes(1)
                if size < 126
                else b"\x7e" + size.to_bytes(2)
                if size < 65536
                else b"\x7f" + size.to_bytes(8)
            )
            self.transport.write(b"\x82" + length + data)

"""UDP sockets that never wait."""

import socket
from typing import Any

from altiverse import checks
from altiverse.errors import AltiverseError


def address_of(host: str, port: int, lowest: int = 1) -> tuple[socket.AddressFamily, Any]:
    """IPv4 where the name has both, since that is what trackers speak."""
    host, port = checks.text("a host", host, 255), checks.whole_number("port", port)
    checks.number("port", port, lowest, 65535)
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM), key=lambda each: each[0])
    except (OSError, ValueError) as error:
        raise AltiverseError(f"the host {host!r} cannot be found: {error}") from None
    return family, address


def open_socket(family: socket.AddressFamily, listen: Any = None) -> socket.socket:
    made = socket.socket(family, socket.SOCK_DGRAM)
    made.setblocking(False)
    if listen is not None:
        made.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)  # a slow frame's worth
        try:
            made.bind(listen)
        except OSError as error:
            made.close()
            raise AltiverseError(f"cannot listen on {listen[0]}, port {listen[1]}: {error.strerror}") from None
    return made

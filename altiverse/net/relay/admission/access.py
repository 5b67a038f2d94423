"""Who may reach a relay: which addresses are this machine's own, and which web pages are let in."""

import contextlib
import ipaddress
from urllib.parse import urlsplit

from altiverse.errors import AltiverseError

_USUAL_PORTS = {"http": 80, "https": 443}


def is_loopback(host: str) -> bool:
    """No name but localhost counts, since any other may come to mean another address."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def origin_of(address: str) -> str:
    """A site's address, as a browser spells it in the `Origin` header."""
    if address == "null":  # a page opened from a file
        return address
    with contextlib.suppress(ValueError):
        parts = urlsplit(address.strip())
        host, rest = (parts.hostname or "").encode("idna").decode(), parts.path.strip("/") + parts.query
        if parts.scheme and host and "*" not in host and not rest:
            port = "" if parts.port in (None, _USUAL_PORTS.get(parts.scheme)) else f":{parts.port}"
            return f"{parts.scheme}://{f'[{host}]' if ':' in host else host}{port}"
    raise AltiverseError(
        f"--allow-origin takes one site with no path, such as https://game.example:8443, not {address!r:.200}"
    )

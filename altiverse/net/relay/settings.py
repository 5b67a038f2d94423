"""How a relay is set up."""

import secrets
import ssl
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import urlsplit

from altiverse.errors import AltiverseError
from altiverse.net.protocol import messages
from altiverse.net.protocol.messages import Rules
from altiverse.net.relay.admission.access import is_loopback, origin_of


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = messages.DEFAULT_PORT
    token: str | None = None  # beyond loopback, one is made if this is None
    open: bool = False  # unless anyone is meant to join
    origins: Sequence[str] = ()  # the sites whose pages may join
    rules: Mapping[str, Rules] = field(default_factory=dict)  # by space
    other_rules: Rules | None = None  # for the rest; None leaves it to each game
    default_space: str = "lounge"  # for an address with no path
    certificate: Path | None = None
    key: Path | None = None
    nats: str | None = None
    advertise: str | None = None  # the address by which other relays' clients reach this one
    most_clients: int = 2000
    packs: Sequence[tuple[str, bytes]] = field(default=(), repr=False)  # for guests: a digest of each, and its zip
    brain_command: Sequence[str] = ()  # starts the process that embodies JSON clients; empty refuses them
    hosts: Collection[str] = ()  # the keys of those who may give orders
    persistent: Collection[str] = ()  # the spaces that keep their items
    data: Path | None = None  # the folder for those, and for bans and invitations


def secured(settings: Settings) -> Settings:
    """With a token wherever other machines can reach the relay, unless it is meant to be open."""
    settings = replace(settings, origins=[origin_of(origin) for origin in settings.origins])
    if settings.token and settings.open:
        raise AltiverseError("--open lets anyone in and a token (--token or ALTIVERSE_TOKEN) does not: choose one")
    advertised = urlsplit(settings.advertise).hostname if settings.advertise else None
    if settings.token or settings.open or (is_loopback(settings.host) and is_loopback(advertised or settings.host)):
        return settings
    if settings.nats:
        raise AltiverseError(
            "players move between relays on NATS, so one that other machines can reach cannot make its own token: "
            "give all of them the same --token, or --open to let anyone in"
        )
    return replace(settings, token=secrets.token_hex(12))


def tls_context(settings: Settings) -> ssl.SSLContext | None:
    if settings.certificate is None:
        if settings.key is not None:
            raise AltiverseError("a private key needs its certificate")
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(settings.certificate, settings.key, password="")
    except ssl.SSLError:
        raise AltiverseError(f"{settings.certificate}: this is not a PEM certificate with its private key") from None
    except OSError as error:
        raise AltiverseError(f"cannot read {settings.certificate} or its key: {error.strerror}") from None
    return context

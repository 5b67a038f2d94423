"""Carries a World's events to and from a relay, or into a recording."""

from typing import TYPE_CHECKING

from altiverse import checks
from altiverse.replication.connection import Connection
from altiverse.replication.recorder import Recorder

if TYPE_CHECKING:
    from altiverse.world import World

__all__ = ["Connection", "Recorder", "connect"]


def connect(world: "World", url: str, token: str | None = None) -> Connection:
    """A world is in one space at a time, so this leaves any that it was in."""
    return Connection(world, url, None if token is None else checks.text("a token", token, 1024))

"""Runs a world with no window in real time, as one client of a relay."""

import time
from collections.abc import Callable

from altiverse import checks
from altiverse.errors import AltiverseError
from altiverse.world import World

_FRAME = 0.05  # seconds
_LONGEST_STEP = 2.0  # what is longer was a sleeping computer


def run_connected(
    world: World,
    url: str,
    token: str | None = None,
    on_connected: Callable[[], object] | None = None,
    patience: float = 15.0,
) -> None:
    """Until Ctrl-C. Raises if the relay refuses us, or is not reached within `patience` seconds at first."""
    patience = checks.span("patience", patience)
    if on_connected is not None:
        checks.handler("on_connected", on_connected)
    checks.instance("world", world, World).step(0)  # it loads the kernels, and must not keep the relay waiting
    connection, greeted = world.connect(url, token), False
    started = last = time.monotonic()
    try:
        while connection.status != "closed":
            time.sleep(_FRAME)
            now = time.monotonic()
            world.step(min(now - last, _LONGEST_STEP))
            last = now
            if connection.connected and not greeted:
                greeted = True
                if on_connected is not None:
                    on_connected()
            if connection.status == "failed" or (not greeted and now - started > patience):
                raise AltiverseError(str(connection.error or f"the relay at {url} does not answer"))
    except KeyboardInterrupt:
        pass
    finally:
        world.close()

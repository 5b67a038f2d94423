"""Runs a relay: as a program until it is told to stop, or in a thread beside a game."""

import asyncio
import concurrent.futures
import contextlib
import signal
import threading
from collections.abc import Callable
from typing import Self

from altiverse.net.relay.server import Relay
from altiverse.net.relay.settings import Settings


def run_relay(settings: Settings, started: Callable[[Relay], None]) -> None:
    """Serve until SIGINT or SIGTERM. `started` is called once it is listening."""

    async def main() -> None:
        stop, loop = asyncio.Event(), asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
        await _serve(Relay(settings), started, stop)

    _allow_many_sockets(settings.most_clients)
    asyncio.run(main())


class HostedRelay:
    """A relay in this process. It is listening at `url` once this returns, and asks for `token`."""

    def __init__(self, settings: Settings) -> None:
        self.relay = Relay(settings)
        self._stop = asyncio.Event()
        self._started: concurrent.futures.Future[Relay] = concurrent.futures.Future()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._run()), name="altiverse relay", daemon=True)
        self._thread.start()
        self.url, self.token = self._started.result().url, self.relay.settings.token

    def close(self) -> None:
        with contextlib.suppress(RuntimeError):  # it has ended already
            self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join(5.0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def _run(self) -> None:
        self._loop = asyncio.get_running_loop()
        try:
            await _serve(self.relay, self._started.set_result, self._stop)
        except Exception as error:
            if self._started.done():
                raise
            self._started.set_exception(error)


async def _serve(relay: Relay, started: Callable[[Relay], None], stop: asyncio.Event) -> None:
    await relay.start()
    try:
        started(relay)
        await stop.wait()
    finally:
        await relay.stop()


def _allow_many_sockets(count: int) -> None:
    """The usual soft limit is 1,024 open files, and 256 on macOS. Windows has none."""
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = count + 256 if hard == resource.RLIM_INFINITY else min(count + 256, hard)
        if soft != resource.RLIM_INFINITY and soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))

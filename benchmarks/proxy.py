"""A bad network on loopback: a TCP proxy that delays, jitters, cuts and counts."""

import asyncio
import contextlib
import random
import threading
import time
from urllib.parse import urlsplit


class Proxy:
    """Each direction is delayed by `delay` seconds, give or take `jitter`. Bytes keep their order."""

    def __init__(self, url, delay=0.0, jitter=0.0):
        self.sent = 0  # bytes from clients
        self._target, self._delay, self._jitter = urlsplit(url), delay, jitter
        self._chance = random.Random(1)
        self._writers = set()
        self._down_until = 0.0
        self._loop = asyncio.new_event_loop()
        self._server = self._loop.run_until_complete(asyncio.start_server(self._accept, "127.0.0.1", 0))
        self.url = self._target._replace(netloc=f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}").geturl()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def cut(self, seconds):
        """Drop every connection, with whatever is on its way, and refuse new ones for a while."""
        self._down_until = time.monotonic() + seconds
        self._loop.call_soon_threadsafe(self._drop)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._finish(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _drop(self):
        while self._writers:
            self._writers.pop().transport.abort()

    async def _finish(self):
        self._server.close()
        self._drop()
        if tasks := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(tasks, timeout=2)

    async def _accept(self, reader, writer):
        with contextlib.suppress(OSError), contextlib.closing(writer):
            if time.monotonic() >= self._down_until:
                far_reader, far_writer = await asyncio.open_connection(self._target.hostname, self._target.port)
                self._writers |= {writer, far_writer}
                await asyncio.gather(self._carry(reader, far_writer, True), self._carry(far_reader, writer, False))

    async def _carry(self, reader, writer, upward):
        def arrive(data):
            if not writer.is_closing():
                writer.write(data) if data else writer.close()

        due, data = 0.0, True
        while data:
            try:
                data = await reader.read(65536)
            except OSError:
                data = b""
            self.sent += len(data) * upward
            due = max(due + 1e-6, self._loop.time() + self._delay + self._chance.uniform(-1, 1) * self._jitter)
            self._loop.call_at(due, arrive, data)
        await asyncio.sleep(due - self._loop.time() + 0.01)

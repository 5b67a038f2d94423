"""Reads the relay's notes from standard input, and writes its own to standard output, until the input ends."""

import argparse
import logging
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable

import msgspec

from altiverse.app.brains.house import House
from altiverse.errors import AltiverseError
from altiverse.net.relay.brains import Note
from altiverse_kernels.processes import take_standard_input

_FRAME = 1 / 30  # seconds


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--content", action="append", default=[])
    parser.add_argument("--model", action="append", default=[])
    options = parser.parse_args()
    logging.basicConfig(format="%(levelname)s: %(message)s")
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the relay hears it too, and ends our input
    out = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing that is printed can be taken for a note
    notes: queue.Queue[bytes] = queue.Queue(256)
    relay = take_standard_input()

    def listen() -> None:
        for line in relay:
            notes.put(line)
        notes.put(b"")

    threading.Thread(target=listen, daemon=True).start()
    house = House(options.content, options.model, lambda note: out.write(msgspec.json.encode(note) + b"\n"))
    try:
        _run(house, notes, out.flush)
    finally:
        house.close()


def _run(house: House, notes: "queue.Queue[bytes]", flush: Callable[[], None]) -> None:
    stepped = time.monotonic()
    while True:
        try:
            line = notes.get(timeout=max(stepped + _FRAME - time.monotonic(), 0.0) if house.occupied else None)
        except queue.Empty:
            pass
        else:
            if not line:
                return
            house.take(msgspec.json.decode(line, type=Note))
        if (now := time.monotonic()) >= stepped + _FRAME:
            house.step(min(now - stepped, 1.0))
            stepped = now
        flush()


if __name__ == "__main__":
    try:
        main()
    except BrokenPipeError:
        os._exit(0)  # the relay was killed; an ordinary exit would try to flush again
    except AltiverseError as error:
        sys.exit(str(error))

"""Real relays on loopback, and worlds that are stepped until something has come about."""

import dataclasses
import re
import subprocess
import sys
import time

import pytest

from altiverse.app.relays import settings_for
from altiverse.net.relay.hosting import HostedRelay


class Party:
    """Worlds that step together, at the wall clock's pace unless `haste` says otherwise."""

    def __init__(self):
        self.worlds = []

    def join(self, url=None, token=None, **options):
        from altiverse import World

        world = World(**{"seed": len(self.worlds) + 1, **options})
        self.worlds.append(world)
        if url is not None:
            world.connection = world.connect(url, token)
        return world

    def part(self, world):
        self.worlds.remove(world)
        world.close()

    def run(self, seconds, haste=1.0, each=lambda: None):
        began = time.monotonic()
        for frame in range(round(seconds * 60)):
            for world in self.worlds:
                world.step(1 / 60)
            each()
            time.sleep(max(began + (frame + 1) / 60 / haste - time.monotonic(), 0))

    def until(self, condition, haste=1.0, patience=30):
        deadline = time.monotonic() + patience
        while not (found := condition()):
            assert time.monotonic() < deadline, "it never came about"
            self.run(1 / 30, haste)
        return found


@pytest.fixture(scope="session")
def compiled():
    """So that no test's clock runs while numba compiles."""
    from altiverse.startup.loading import load_kernels

    load_kernels()


@pytest.fixture
def party(compiled):
    party = Party()
    yield party
    for world in party.worlds:
        world.close()


@pytest.fixture
def host():
    """Starts relays in this process."""
    relays = []

    def start(*spaces, **settings):
        relays.append(HostedRelay(dataclasses.replace(settings_for(spaces), **{"port": 0, **settings})))
        return relays[-1]

    yield start
    for relay in relays:
        relay.close()


@pytest.fixture
def launch(tmp_path):
    """Starts programs, and ends them with the test."""
    processes = []

    def start(*command, **options):
        log = tmp_path / f"{len(processes)}.log"
        with log.open("w") as errors:
            process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True, **options)
        process.log = log.read_text
        processes.append(process)
        return process

    yield start
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture
def serve(launch):
    """Starts `altiverse serve`. The process has its `url`."""

    def start(*options):
        process = launch(sys.executable, "-m", "altiverse", "serve", "--port", "0", *map(str, options))
        found = re.search(r"wss?://\S+", process.stdout.readline())
        assert found, process.log()
        process.url = found[0]
        return process

    return start

"""A world for each space that has JSON clients in it."""

import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from altiverse.app.brains.brain import Brain
from altiverse.app.lounge import plan
from altiverse.errors import AltiverseError
from altiverse.mind.navigation.obstacles import Obstacles
from altiverse.net.relay.brains import Note
from altiverse.replication.connection import Connection
from altiverse.startup.loading import load_kernels
from altiverse.world import World

_MOST_SPACES = 16
_SETTLING = 0.25  # seconds after connecting, by which we know who is in the space


@dataclass
class _Visit:
    world: World
    connection: Connection
    brains: dict[int, Brain] = field(default_factory=dict)
    waiting: list[tuple[Brain, str]] = field(default_factory=list)  # messages that came before we were connected
    ready_at: float | None = None
    scenery: Obstacles = field(default_factory=Obstacles)  # the world's obstacles, less its solid items


class House:
    def __init__(self, content: Sequence[str], models: Sequence[str], send: Callable[[Note], object]) -> None:
        self._content, self._send = content, send
        self._models = {Path(path).stem: Path(path) for path in models}
        self._visits: dict[str, _Visit] = {}  # by address
        load_kernels()

    @property
    def occupied(self) -> bool:
        return bool(self._visits)

    def take(self, note: Note) -> None:
        if note.url is not None:
            self._admit(note, note.url)
        for url, visit in list(self._visits.items()):
            if (brain := visit.brains.get(note.brain)) is None:
                continue
            if note.text is None:
                visit.brains.pop(note.brain).leave()
                if not visit.brains:
                    self._visits.pop(url).world.close()
            elif visit.waiting or not _is_ready(visit):
                visit.waiting.append((brain, note.text))
            else:
                brain.hear(note.text)

    def step(self, dt: float) -> None:
        for visit in self._visits.values():
            visit.world.step(dt)
            if not visit.scenery and plan.is_lounge(visit.world):
                visit.world.ground = plan.ground
                plan.obstruct(visit.world.obstacles)
                plan.obstruct(visit.scenery)
            while visit.waiting and _is_ready(visit):
                brain, text = visit.waiting.pop(0)
                brain.hear(text)
            for brain in visit.brains.values():
                brain.watch()

    def close(self) -> None:
        while self._visits:
            self._visits.popitem()[1].world.close()

    def _admit(self, note: Note, url: str) -> None:
        def say(message: dict[str, Any] | None) -> None:
            self._send(Note(note.brain, None if message is None else msgspec.json.encode(message).decode()))

        try:
            if url not in self._visits:
                if len(self._visits) >= _MOST_SPACES:
                    raise AltiverseError(f"JSON clients may be in at most {_MOST_SPACES} spaces at once")
                world = World(secrets.randbits(32), self._content)
                self._visits[url] = _Visit(world, world.connect(url, note.token))
        except AltiverseError as error:
            say({"error": str(error)})
            say(None)
        else:
            visit = self._visits[url]
            visit.brains[note.brain] = Brain(visit.world, visit.scenery, self._models, say)


def _is_ready(visit: _Visit) -> bool:
    if visit.ready_at is None and visit.connection.status != "connecting":
        visit.ready_at = time.monotonic() + _SETTLING
    return visit.ready_at is not None and time.monotonic() >= visit.ready_at

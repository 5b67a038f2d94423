"""Heads and voices on a real cast and library, with no skeleton or mind to slow a long run."""

import numpy as np
import pytest

from altiverse.body.head.system import HeadSystem
from altiverse.events import Joined
from altiverse.library.library import Library
from altiverse.mind.speech.voice import Voice
from altiverse.models.model import Model
from altiverse.state.store import Store
from face.lipsync import analysis
from face.muscles import MUSCLE, MUSCLES
from skeleton.core.rig import standard_rig

ARKIT = Model("arkit", "arkit", standard_rig(), (), MUSCLES)


class Heads:
    def __init__(self, library, count=1, autonomous=False, model=ARKIT, seed=0):
        self.store = Store(library, seed)
        self.head, self.voice = HeadSystem(self.store), Voice(self.store)
        self.voice.say_aloud = lambda row, text: None
        self.model, self.events, self.time = model, [], 0.0
        self.store.events.senders.append(lambda _, event: self.events.append(event))
        for index in range(count):
            row = self.store.add(str(index), model)
            places = self.store.places.arrays
            places.autonomous[row], places.seed[row] = autonomous, seed * 10_000 + index
            self.store.events.issue(row, Joined(str(index)))
        self.rows = self.store.avatar_rows

    def step(self, dt):
        self.time += dt
        end = round(self.time, 6)
        self.voice.poll()
        while self.store.clock.next_timer <= end:
            self.store.clock.now = self.store.clock.next_timer
            self.store.clock.run_timers()
        self.store.clock.now = end
        self.head.attend(end, dt)
        self.head.express(end, dt)

    def muscle(self, name, row=0):
        return float(self.head.muscles(row)[MUSCLE[name]])

    def gap(self, row=0):
        return self.muscle("jawOpen", row) - self.muscle("mouthClose", row)

    def record(self, seconds, read, rate=60):
        values = []
        for _ in range(round(seconds * rate)):
            self.step(1 / rate)
            values.append(np.array(read()))
        return np.array(values)

    def morphs(self, row=0, slots=64):
        """By name."""
        out = np.full((2, slots + 2, 2), np.nan, np.float32)[:, 2:]
        self.head.write_morphs(np.array([row, row], np.int32), self.model, out)
        ends = np.flatnonzero(out[0, :, 1] == 0)
        pairs = out[0, : ends[0] if len(ends) else slots]
        return {self.model.morph_names[int(index)]: float(weight) for index, weight in pairs}


@pytest.fixture(scope="session")
def library():
    return Library(None)


@pytest.fixture
def heads(library):
    made = []

    def make(*args, **kwargs):
        made.append(Heads(library, *args, **kwargs))
        return made[-1]

    yield make
    for each in made:
        each.voice.close()


@pytest.fixture(autouse=True)
def fresh_lipsync_cache(monkeypatch, tmp_path):
    monkeypatch.setattr(analysis, "cache_folder", lambda: tmp_path / "cache")

"""All the bodies of a world. They perform events, whoever issued them."""

from collections.abc import Callable

import numpy as np

from altiverse.body.cast import Cast
from altiverse.body.head import Head
from altiverse.body.locomotion import Locomotion
from altiverse.body.markers import Markers
from altiverse.body.poser import Poser
from altiverse.body.rota import Rota
from altiverse.body.states import States
from altiverse.events import Joined, Left
from skeleton.humanoid import Ints

_PRE_ROLL, _PRE_ROLL_STEPS = 1.0, 15  # seconds


class Body:
    def __init__(self, cast: Cast) -> None:
        self.states = States(cast)
        self.locomotion = Locomotion(cast)
        self.poser = Poser(cast)
        self.head = Head(cast)
        self.rota = Rota(cast)
        self._cast, self._markers = cast, Markers(cast)
        self.find_company: Callable[[Ints], None] = lambda rows: None  # for those who have had no tick yet
        self._met: set[int] = set()  # the rows of those who were about before they came here, and are not yet posed
        cast.on(Joined, self._join)
        cast.on(Left, lambda row, _: self._met.discard(row))

    def update(self, now: float, dt: float) -> None:
        self.locomotion.move(now, dt)
        self.poser.takes.catch_up(dt)
        if self._met:
            self._pre_roll(now - dt, now)
        for rows, elapsed in self.rota.batches(dt):
            with self._cast.narrowed_to(rows):
                self._pose(now, elapsed)

    def _join(self, row: int, event: Joined) -> None:
        if event.time < self._cast.now - _PRE_ROLL / 2:
            self._met.add(row)

    def _pre_roll(self, until: float, now: float) -> None:
        """Go through their last second unseen, so that a head is already turned and a hand is already there."""
        rows, self._met, dt = np.array(sorted(self._met), np.int32), set(), _PRE_ROLL / _PRE_ROLL_STEPS
        self.find_company(rows)
        with self._cast.narrowed_to(rows):
            for left in reversed(range(_PRE_ROLL_STEPS)):
                then = until - left * dt
                self.states.update(then)
                self.head.attend(then, dt)
                self.locomotion.stride(now, dt)  # its track has no past
                self.poser.blend(then, dt)
                self.locomotion.plant(now, dt)
                self.poser.finish(then, dt)

    def _pose(self, now: float, dt: float) -> None:
        self.states.update(now)
        self.head.attend(now, dt)
        self.locomotion.stride(now, dt)
        self.poser.blend(now, dt)
        self.locomotion.plant(now, dt)
        self.poser.finish(now, dt)
        self.head.express(now, dt)

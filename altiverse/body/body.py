"""All the bodies of a world. They perform events, whoever issued them."""

from altiverse.body.cast import Cast
from altiverse.body.head import Head
from altiverse.body.locomotion import Locomotion
from altiverse.body.markers import Markers
from altiverse.body.poser import Poser
from altiverse.body.rota import Rota
from altiverse.body.states import States


class Body:
    def __init__(self, cast: Cast) -> None:
        self.states = States(cast)
        self.locomotion = Locomotion(cast)
        self.poser = Poser(cast)
        self.head = Head(cast)
        self.rota = Rota(cast)
        self._cast, self._markers = cast, Markers(cast)

    def update(self, now: float, dt: float) -> None:
        self.locomotion.move(now, dt)
        for rows, elapsed in self.rota.batches(dt):
            with self._cast.narrowed_to(rows):
                self._pose(now, elapsed)

    def _pose(self, now: float, dt: float) -> None:
        self.states.update(now)
        self.head.attend(now, dt)
        self.locomotion.stride(now, dt)
        self.poser.blend(now, dt)
        self.locomotion.plant(now, dt)
        self.poser.finish(now, dt)
        self.head.express(now, dt)

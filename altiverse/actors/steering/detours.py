"""The way out of a dead spot, where a flat side of some furniture exactly cancels the pull of a goal behind it."""

import numpy as np

from altiverse.actors.steering import arrays
from altiverse.actors.steering.swarm import Behaviour, Sum, Swarm
from skeleton.core.humanoid import Doubles

_CRAWL = 0.35  # of full speed
_PATIENCE = 0.5  # seconds of crawling
_FIRST, _LONGEST = 0.8, 6.4  # seconds that a detour lasts: each is twice the last
_FORGOTTEN = 6.0  # seconds after which the next is a first one again


class Detours(Behaviour):
    """Steers by `drive`, except that one whom `furniture` holds up goes to its right for a while."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.drive: Behaviour = Sum()
        self.furniture: Behaviour = Sum()
        self._held_up, self._span = np.zeros(count), np.zeros(count)
        self._left = np.full(count, -_FORGOTTEN)  # seconds of the detour still to go, and then negative
        self._ways = np.zeros((count, 3))

    def force(self, swarm: Swarm) -> Doubles:
        force = self.drive.weighted(swarm)
        eager = arrays.lengths(force) > np.minimum(swarm.max_speed * swarm.mass / swarm.response, swarm.max_force) / 2
        self._held_up = (self._held_up + swarm.dt) * (eager & (swarm.speeds < _CRAWL * swarm.max_speed))
        self._left -= swarm.dt
        if (stuck := self._held_up > _PATIENCE).any():
            stuck &= self.furniture.weighted(swarm).any(axis=1)
            again = self._left[stuck] > -_FORGOTTEN
            self._span[stuck] = self._left[stuck] = np.where(again, np.minimum(2 * self._span[stuck], _LONGEST), _FIRST)
            self._ways[stuck], self._held_up[stuck] = arrays.units(force[stuck, ::-1] * (1, 0, -1)), 0.0
        return np.where((self._left > 0)[:, None], swarm.force_for(self._ways * swarm.max_speed[:, None]), force)

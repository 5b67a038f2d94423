"""A mood that passes from each avatar to those near it."""

from collections.abc import Iterable

import numpy as np

from altiverse import checks
from altiverse.actors.perception import is_screened
from altiverse.actors.scenery import Scenery
from altiverse.actors.steering import arrays
from altiverse.actors.steering.members import Members
from altiverse.avatar import Avatar
from altiverse.handles.guarded import Guarded
from altiverse.world import World
from skeleton.core.humanoid import Doubles

PERIOD = 0.1  # seconds
_NOTICED = 0.25  # how much stronger than one's own a mood must come, to be caught
_SETTINGS = {"radius": checks.between(0, 1000), "keep": checks.between(0, 1)}
_SETTINGS |= dict.fromkeys(("delay", "hold", "decay"), checks.between(0, checks.LONGEST))


class Contagion(Guarded, fixed="mood", checked=_SETTINGS):
    """Each catches `keep` of the strongest level in sight within `radius` metres, after `delay` seconds on average.

    It is an induction, about the same target, so consent and the space's rules apply. It weakens at each hand.
    """

    def __init__(
        self,
        world: World,
        avatars: Iterable[Avatar],
        mood: str = "fear",
        *,
        radius: float = 2.5,
        keep: float = 0.93,
        delay: float = 0.4,
        hold: float = 4.0,
        decay: float = 2.0,
        seed: int = 0,
    ) -> None:
        self._members = Members(world, avatars, seed=seed)
        self._members.levels(mood)  # an unknown mood raises here
        self.mood = mood
        self.radius, self.keep, self.delay, self.hold, self.decay = radius, keep, delay, hold, decay
        self._scenery = Scenery(world)
        self._last_offer, self._offered_at = np.zeros((2, len(self._members.avatars)))
        self._running = world.every(PERIOD, self._tick)

    @property
    def done(self) -> bool:
        return self._running.done

    def stop(self) -> None:
        """What has been caught runs its course."""
        self._running.stop()

    def _strongest_in_sight(self, row: int, levels: Doubles) -> int:
        positions, avatars = self._members.swarm.positions, self._members.avatars
        near = np.flatnonzero((levels > 0) & (arrays.lengths(positions - positions[row]) <= self.radius)).tolist()
        near.sort(key=lambda other: -levels[other])
        return next(
            (other for other in near if not is_screened(self._scenery, avatars[row].position, avatars[other])), -1
        )

    def _tick(self) -> None:
        members, swarm, now = self._members, self._members.swarm, self._members.world.time
        members.refresh()
        if not members.here:
            self.stop()
            return
        levels = members.levels(self.mood)
        carriers = swarm.strongest_nearby(levels, self.radius)
        offered = np.where(carriers >= 0, levels[carriers] * self.keep, 0.0)
        notices = swarm.random.random(len(swarm)) * self.delay < PERIOD
        # An offer counts for a while as if it were taken, so that one who refuses is not asked ten times a second.
        had = np.maximum(levels, self._last_offer * (now < self._offered_at + self.hold + self.decay))
        catching = swarm.present & notices & (offered > had + _NOTICED)
        for row in np.flatnonzero(catching).tolist():
            carriers[row] = self._strongest_in_sight(row, levels * (levels * self.keep > had[row] + _NOTICED))
            catching[row], offered[row] = carriers[row] >= 0, levels[carriers[row]] * self.keep
        self._last_offer[catching], self._offered_at[catching] = offered[catching], now
        for row in np.flatnonzero(catching).tolist():
            avatar, carrier = members.avatars[row], members.avatars[carriers[row]]
            if not avatar.remote:
                target = carrier.mood_target(self.mood)
                avatar.induce(
                    self.mood, float(offered[row]), self.hold, self.decay, carrier, None if target is avatar else target
                )

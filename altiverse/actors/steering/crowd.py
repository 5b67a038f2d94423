"""Steers avatars, and lets their moods steer too."""

import functools
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from altiverse import checks
from altiverse.actors.steering import arrays
from altiverse.actors.steering.avoidance import AvoidObstacles, AvoidWalls
from altiverse.actors.steering.detours import Detours
from altiverse.actors.steering.flocking import Alignment, AvoidCollisions, Separation
from altiverse.actors.steering.members import Members
from altiverse.actors.steering.swarm import Behaviour, Priority, Sum
from altiverse.actors.steering.travel import Brake, Flee
from altiverse.avatar import Avatar
from altiverse.events import MoodChanged
from altiverse.handles.guarded import Check, Guarded
from altiverse.world import World
from skeleton.core.humanoid import Doubles, Flags

PERIOD = 0.1  # seconds
_FORCE = 7.0  # on a mass of 1
_ELBOWS = 0.7  # metres within which keeping apart comes before any errand
_UNEASY, _TERRIFIED = 0.1, 0.6  # the levels of fear at which flight begins, and leaves room for nothing else
_SETS_OFF, _STOPS = 0.25, 0.12  # metres a second
_WORTH_SAYING = 0.08  # the least change of velocity that is passed on, as a share of the speed
_AT_ONCE, _BATCHES = 150, 6  # more changes than the first are passed on in batches, so that no frame takes them all
_SETTINGS: dict[str, Check] = {
    "behaviours": checks.list_of(Behaviour),
    "excused": checks.of_type(set),
    "space": checks.between(0, 100),
    "shy_space": checks.between(0, 100),
}


class Crowd(Guarded, fixed="world avatars swarm", checked=_SETTINGS):
    """Steers `avatars` by `behaviours`, whose arrays have a row for each of them, in order.

    All keep out of the world's obstacles and `space` metres from other people. The frightened run from what they
    fear until it is `safe_distance` away, and the shy want up to `shy_space`. With nothing to do, they stand.
    """

    speed = arrays.PerAgent(functools.partial(arrays.each, high=50))
    run_speed = arrays.PerAgent(functools.partial(arrays.each, high=50))
    safe_distance = arrays.PerAgent(arrays.each)

    def __init__(
        self,
        world: World,
        avatars: Iterable[Avatar],
        *behaviours: Behaviour,
        speed: ArrayLike = 1.3,
        run_speed: ArrayLike = 4.0,
        space: float = 1.0,
        shy_space: float = 3.0,
        safe_distance: ArrayLike = 15.0,
        seed: int = 0,
    ) -> None:
        self._members = Members(world, avatars, max_force=_FORCE, seed=seed)
        self.world, self.avatars, self.swarm = world, self._members.avatars, self._members.swarm
        self.behaviours = Sum(*behaviours).behaviours
        self.excused: set[Avatar] = set()  # left to the game for now: to sit, to talk, to be played
        self._count = len(self.swarm)
        self.speed, self.run_speed, self.safe_distance = speed, run_speed, safe_distance
        self.space, self.shy_space = space, shy_space
        self._told = np.zeros((len(self.swarm), 3))  # the velocity that each was last given
        self._untold: list[list[tuple[int, list[float]]]] = []  # batches of rows and velocities, the next one last
        self._detours = Detours(len(self.swarm))
        self._dreads: dict[int, Any] = {}
        for row, avatar in enumerate(self.avatars):
            self._note_dread(row, avatar.mood_target("fear"))
        Sum(*behaviours).weighted(self.swarm)  # a mistake in them raises here, and not inside a step
        world.on(MoodChanged, self._mood_changed)
        self._running = world.every(PERIOD, self._tick)
        self._telling = world.every(PERIOD / _BATCHES, self._tell) if self._count > _AT_ONCE else self._running

    @property
    def done(self) -> bool:
        return self._running.done

    def stop(self) -> None:
        """Those whom it had set moving come to a stand."""
        if not self.done:
            self._running.stop()
            self._telling.stop()
            self.world.off(MoodChanged, self._mood_changed)
            self._let_go(np.ones(self._count, np.bool_))

    def _let_go(self, which: Flags) -> None:
        """Stop them, unless the game has since sent them somewhere."""
        for row in np.flatnonzero(which & self._told.any(axis=1)).tolist():
            avatar, told = self.avatars[row], tuple(self._told[row].tolist())
            if not (avatar.removed or avatar.remote) and avatar.wanted_velocity == told:
                avatar.move((0, 0, 0))
        self._told[which] = 0.0

    def _steers(self, avatar: Avatar) -> bool:
        return not (avatar.removed or avatar in self.excused or avatar.remote)

    def _mood_changed(self, event: MoodChanged) -> None:
        if event.mood == "fear" and event.avatar in self._members.rows:
            self._note_dread(self._members.rows[event.avatar], event.target if event.level else None)

    def _note_dread(self, row: int, target: Any) -> None:
        self._dreads.pop(row, None)
        if target is not None and not isinstance(target, str):  # an id is that of something that has gone
            self._dreads[row] = target

    def _threats(self) -> Doubles:
        """Where the thing that each fears is, or NaN."""
        places = {target: arrays.place_of(target) for target in set(self._dreads.values())}
        threats = np.full((len(self.swarm), 3), np.nan)
        if places:
            threats[list(self._dreads)] = [places[target] for target in self._dreads.values()]
        return threats

    def _tick(self) -> None:
        members, swarm = self._members, self.swarm
        members.refresh()
        if not members.here:
            self.stop()
            return
        steered = np.array([self._steers(avatar) for avatar in self.avatars])
        if (free := swarm.present & ~steered).any():
            swarm.velocities[free] = self.world.velocities([self.avatars[row] for row in np.flatnonzero(free)])
            self._let_go(free)
        try:
            swarm.step(PERIOD, self._plan())
        except Exception as error:
            self.stop()  # so that a mistake in a game's behaviour is reported once, and nobody walks on for ever
            error.add_note("The crowd has stopped.")
            raise
        speeds, moving = swarm.speeds, self._told.any(axis=1)
        velocities = np.round(swarm.velocities * (speeds > np.where(moving, _STOPS, _SETS_OFF))[:, None], 2)
        changes = arrays.lengths(velocities - self._told)
        rows = np.flatnonzero((changes > _WORTH_SAYING * speeds) & steered)
        if len(rows) > _AT_ONCE:
            rows = rows[np.argsort(-changes[rows], kind="stable")]  # the greatest go first
        untold = list(zip(rows.tolist(), velocities[rows].tolist(), strict=True))
        size = max(len(rows) // _BATCHES + 1, _AT_ONCE)
        self._untold = [untold[start : start + size] for start in reversed(range(0, len(untold), size))]
        if self._telling is self._running:
            self._tell()

    def _tell(self) -> None:
        for row, velocity in self._untold.pop() if self._untold else ():
            if self._steers(self.avatars[row]):
                self._told[row] = velocity
                self.avatars[row].move(velocity)

    def _plan(self) -> Behaviour:
        members, swarm = self._members, self.swarm
        outsiders = [avatar for avatar in self.world.avatars if avatar not in members.rows]
        others = self.world.positions(outsiders)
        fear = np.clip((members.levels("fear") - _UNEASY) / (_TERRIFIED - _UNEASY), 0, 1)
        threats = self._threats()
        flight = Flee(threats, within=self.safe_distance * (0.3 + 0.7 * fear))
        fleeing = flight.leads(swarm) * fear
        flight.weight = fleeing
        # Whoever fears nothing in particular runs with the rest, and is as wary of people as the shy are.
        nameless = fear * np.isnan(threats[:, 0])
        wary = np.maximum(members.levels("shy"), nameless)
        swarm.max_speed = self.speed + (self.run_speed - self.speed) * np.maximum(fleeing, nameless)
        errands = Sum(*self.behaviours, weight=1 - fear)
        resting = (1 - errands.leads(swarm) * (1 - fear)) * (1 - fleeing) * (1 - 0.7 * nameless)
        room = Separation(self.space + (self.shy_space - self.space) * wary, others=others, weight=1 + wary)
        passing = AvoidCollisions(0.8 * self.space, others=others, others_velocities=self.world.velocities(outsiders))
        passing.weight = resting < 1  # those who stand are walked round
        detours = self._detours
        detours.drive = Sum(room, flight, Alignment(weight=nameless), errands, Brake(weight=resting))
        detours.furniture = Sum(AvoidWalls(self.world.obstacles.walls), AvoidObstacles(*self.world.obstacles.circles))
        # A body slides along furniture by itself, and so people count for more.
        elbows = Separation(min(self.space, _ELBOWS), others=others, weight=2)
        return Priority(Sum(Sum(detours.furniture, weight=0.6), elbows, passing), detours)

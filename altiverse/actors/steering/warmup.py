"""Calls every kernel of steering, for `altiverse.startup`. The first Swarm has them compiled or loaded."""

from altiverse.actors.steering.avoidance import AvoidObstacles, AvoidWalls
from altiverse.actors.steering.flocking import AvoidCollisions, Cohesion
from altiverse.actors.steering.swarm import Swarm
from altiverse.actors.steering.travel import FollowPath, Seek, Wander


def rehearse() -> None:
    here, there = (0, 0, 0), (1, 0, 1)
    swarm = Swarm([here, there])
    travel = Seek(there), FollowPath([here, there]), Wander()
    swarm.step(0.1, *travel, AvoidObstacles([there], 1), AvoidWalls([(here, there)]), Cohesion(), AvoidCollisions())
    swarm.strongest_nearby(1, 1)

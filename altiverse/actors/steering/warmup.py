"""Calls every kernel of steering, for `altiverse.startup`. The first Swarm has them compiled or loaded."""

from altiverse.actors.steering.avoidance import AvoidObstacles, AvoidWalls
from altiverse.actors.steering.flocking import AvoidCollisions, Cohesion
from altiverse.actors.steering.swarm import Swarm
from altiverse.actors.steering.travel import FollowPath, Seek


def rehearse() -> None:
    here, there = (0, 0, 0), (1, 0, 1)
    swarm = Swarm([here, there])
    for travel in (Seek(there), FollowPath([here, there])):
        travel.wanted(swarm)
    for behaviour in (AvoidObstacles([there], 1), AvoidWalls([(here, there)]), Cohesion(), AvoidCollisions()):
        behaviour.force(swarm)
    swarm.strongest_nearby(1, 1)

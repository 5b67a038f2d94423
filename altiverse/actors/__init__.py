"""Brains for avatars, built on the public API. Each name is imported when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# For editors and type checkers, which cannot follow `__getattr__`.
if TYPE_CHECKING:
    from altiverse.actors.goals.actor import GoalActor as GoalActor
    from altiverse.actors.goals.network import Network as Network, load_network as load_network
    from altiverse.actors.goals.selection import Selector as Selector, rehearse as rehearse
    from altiverse.actors.perception import Sight as Sight
    from altiverse.actors.roles import Actor as Actor, Company as Company, Part as Part, Role as Role, role as role
    from altiverse.actors.routine import Routine as Routine, Steps as Steps
    from altiverse.actors.scenery import Landmark as Landmark, Scenery as Scenery
    from altiverse.actors.scripts.lines import Cue as Cue, Script as Script, ScriptError as ScriptError
    from altiverse.actors.scripts.performance import Beat as Beat, Performance as Performance
    from altiverse.actors.scripts.reading.reader import load_script as load_script, read_script as read_script
    from altiverse.actors.scripts.vocabulary import verb as verb
    from altiverse.actors.steering.avoidance import AvoidObstacles as AvoidObstacles, AvoidWalls as AvoidWalls
    from altiverse.actors.steering.contagion import Contagion as Contagion
    from altiverse.actors.steering.crowd import Crowd as Crowd
    from altiverse.actors.steering.flocking import (
        Alignment as Alignment,
        AvoidCollisions as AvoidCollisions,
        Cohesion as Cohesion,
        Separation as Separation,
    )
    from altiverse.actors.steering.programs import SteeringProgram as SteeringProgram
    from altiverse.actors.steering.swarm import Behaviour as Behaviour, Priority as Priority, Sum as Sum, Swarm as Swarm
    from altiverse.actors.steering.travel import (
        Arrive as Arrive,
        Brake as Brake,
        Evade as Evade,
        Flee as Flee,
        FollowPath as FollowPath,
        Pursue as Pursue,
        Seek as Seek,
        Wander as Wander,
    )
    from altiverse.actors.talking.conversation import (
        Conversation as Conversation,
        Conversationalist as Conversationalist,
    )
    from altiverse.actors.talking.process import run_connected as run_connected
    from altiverse.actors.talking.rules import ChatRules as ChatRules, load_chat_rules as load_chat_rules
    from altiverse.actors.talking.servant import Servant as Servant

# Each module, and the public names in it.
_MODULES = {
    "steering.swarm": "Behaviour Priority Sum Swarm",
    "steering.travel": "Arrive Brake Evade Flee FollowPath Pursue Seek Wander",
    "steering.avoidance": "AvoidObstacles AvoidWalls",
    "steering.flocking": "Alignment AvoidCollisions Cohesion Separation",
    "steering.programs": "SteeringProgram",
    "steering.crowd": "Crowd",
    "steering.contagion": "Contagion",
    "goals.network": "Network load_network",
    "goals.selection": "Selector rehearse",
    "goals.actor": "GoalActor",
    "routine": "Routine Steps",
    "scenery": "Landmark Scenery",
    "perception": "Sight",
    "roles": "Actor Company Part Role role",
    "scripts.lines": "Cue Script ScriptError",
    "scripts.reading.reader": "load_script read_script",
    "scripts.performance": "Beat Performance",
    "scripts.vocabulary": "verb",
    "talking.servant": "Servant",
    "talking.conversation": "Conversation Conversationalist",
    "talking.rules": "ChatRules load_chat_rules",
    "talking.process": "run_connected",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

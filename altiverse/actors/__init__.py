"""Brains for avatars, built on the public API. Each name is imported when it is first used."""

from importlib import import_module
from typing import Any

# Each module, and the public names in it.
_MODULES = {
    "steering.behaviour": "Behaviour Priority Sum",
    "steering.swarm": "Swarm",
    "steering.travel": "Arrive Brake Evade Flee FollowPath Pursue Seek Wander",
    "steering.avoidance": "AvoidObstacles AvoidWalls",
    "steering.flocking": "Alignment AvoidCollisions Cohesion Separation",
    "steering.crowd": "Crowd",
    "steering.contagion": "Contagion",
    "goals.network": "Network load_network",
    "goals.selection": "Selector rehearse",
    "goals.actor": "GoalActor",
    "routine": "Routine Steps",
    "scenery": "Landmark Scenery",
    "perception": "Sight",
    "roles": "Actor Company Part Role role",
    "scripts.lines": "Script ScriptError",
    "scripts.reader": "load_script read_script",
    "scripts.performance": "Beat Performance",
    "scripts.vocabulary": "Cue verb",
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

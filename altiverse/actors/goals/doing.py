"""A skill's steps, as the body's tasks."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, Protocol

from altiverse.actors.goals.perception import Facts, Perceiver
from altiverse.actors.goals.schema import Step
from altiverse.errors import AltiverseError, log
from altiverse.items.item import Item
from altiverse.playing import Playing, chain
from altiverse.world import World

Actions = Mapping[str, Callable[[], object]]
THING_KEYS = ("walk_to", "turn_to", "pick_up", "drop", "give", "use", "sit", "look_at", "at", "to", "tool")
_SHORTEST_WAIT = 0.001


class SkillUser(Perceiver, Protocol):
    world: World
    facts: Facts


def perform(actor: SkillUser, name: str, steps: list[Step], actions: Actions) -> Playing:
    """The steps in turn. One that is refused or that raises fails the skill, and the actor goes on."""

    def attempt(step: Step) -> Playing:
        try:
            if actor.avatar.removed or actor.avatar.remote:
                return _over("the avatar is no longer ours")
            result = _start(actor, step, actions)
        except AltiverseError as error:
            return _over(str(error))
        except Exception as error:
            log.exception('the skill "%s" failed', name)
            return _over(repr(error))
        return result if isinstance(result, Playing) else _over()

    return chain(name, *(functools.partial(attempt, step) for step in steps)) if steps else _over()


def _start(actor: SkillUser, step: Step, actions: Actions) -> object:
    avatar, verb = actor.avatar, step.verb
    things = {key: actor.thing(getattr(step, key)) for key in THING_KEYS}
    for key, named in things.items():
        if named is None and getattr(step, key) is not None:
            return _over(f"the {getattr(step, key)} has gone")
    thing: Any = things.get(verb)
    match verb:
        case "walk_to":
            return avatar.walk_to(thing, within=step.within)
        case "pick_up":
            busy = any(item.hand == step.hand for item in avatar.holding)  # it would let fall what it has there
            return avatar.pick_up(thing, None if busy else step.hand)
        case "drop":
            return avatar.drop(thing, _top_of(things["at"]))
        case "give":
            return avatar.give(thing, things["to"])
        case "play":
            mirror = getattr(things["tool"], "hand", None) == "left"
            return avatar.play(str(step.play), target=things["to"], mirror=mirror)
        case "say":
            return avatar.say(step.say)
        case "feel":
            avatar.set_mood(step.feel, 1.0 if step.level is None else step.level, things["to"])
        case "wait":
            pause = actor.world.every(max(step.wait or 0.0, _SHORTEST_WAIT), lambda: pause.end())
            return pause
        case "remember":
            actor.facts.update(step.remember or {})
        case "call":
            return actions[str(step.call)]()
        case _:
            return getattr(avatar, verb)(thing)
    return None


def _top_of(thing: Any) -> Any:
    if isinstance(thing, Item):
        x, y, z = thing.position
        return x, y + thing.definition.size[1], z
    return getattr(thing, "world_position", None) or getattr(thing, "position", thing)


def _over(failure: str = "") -> Playing:
    playing = Playing("step")
    playing.end("failed" if failure else "finished", failure)
    return playing

"""Compares a world with what a step expects, and explains the difference."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from altiverse.app.scenarios.schema import Expectation, Limits, Wanted, is_met
from altiverse.avatar import Avatar
from altiverse.events import Event, GesturePlayed, Spoke
from altiverse.items.item import Item
from altiverse.library.library import Library
from altiverse.library.schema.actions import Do, as_list, as_weights
from altiverse.library.schema.noticing import plain_words
from altiverse.world import World

Find = Callable[[str], Avatar | Item]
_AT_ALL = Limits(above=0.1)  # for a mood or state that is named with no level
_MOST_EXPLAINED = 4


class Assertion(NamedTuple):
    """One part of an expectation, as it stands now."""

    is_true: bool
    text: str
    found: str
    state: str = ""  # the one that it is about
    is_cause: Callable[[Do], bool] | None = None  # or else, which states would bring it about


def claims(
    wanted: Expectation, who: Avatar | Item, find: Find, events: list[Event], props: list[str], world: World
) -> Iterator[Assertion]:
    if wanted.gone is not None or who.removed:
        found = "it is gone" if who.removed else "it is there"
        yield Assertion(who.removed == bool(wanted.gone), "is gone" if wanted.gone else "is there", found)
    if who.removed:
        return
    for name, far in (wanted.distance or {}).items():
        metres = math.inf if find(name).removed else math.dist(who.position[::2], find(name).position[::2])
        yield Assertion(is_met(far, metres), f"is {_told(far)} m from {name}", f"it is {metres:.2f} m")
    for name, amount in (wanted.values or {}).items():
        value = _value(who, name, find(wanted.about) if wanted.about else None, world)
        text = f"has {name} {_told(amount)}{f' about {wanted.about}' if wanted.about else ''}"
        yield Assertion(is_met(amount, value), text, f"it is {value:.2f}", "", _adds_to(name))
    if isinstance(who, Avatar):
        yield from _of_mind(wanted, who, find, world)
        yield from _of_body(wanted, who, find, [event for event in events if event.avatar is who], props)
    elif wanted.open is not None:
        yield Assertion(
            who.open == wanted.open, "is open" if wanted.open else "is shut", "it is open" if who.open else "it is shut"
        )


def _of_mind(wanted: Expectation, who: Avatar, find: Find, world: World) -> Iterator[Assertion]:
    moods, levels = _levels(wanted.mood), who.moods
    felt = "the moods are " + (", ".join(f"{mood} {level:.2f}" for mood, level in levels.items()) or "none")
    levels = levels | {"idle": max(0.0, 1 - sum(levels.values()))}
    for mood, level in moods.items():
        yield Assertion(is_met(level, levels.get(mood, 0.0)), f"feels {mood}{_at(level)}", felt, "", _switches_to(mood))
    if wanted.target is not None:
        chosen = next(iter(moods), who.mood)
        about = who.mood_target(chosen) if chosen else None
        found = f"it is about {getattr(about, 'name', about) or 'nothing'}"
        yield Assertion(
            about is find(wanted.target), f"has {wanted.target} as the target of {chosen or 'a mood'}", found
        )
    for path, level in _levels(wanted.state).items():
        activation = levels[path] if path in levels else _activation(who, path, world)
        yield Assertion(
            is_met(level, activation), f"is in {path}{_at(level)}", f"its activation is {activation:.2f}", path
        )


def _of_body(
    wanted: Expectation, who: Avatar, find: Find, events: list[Event], props: list[str]
) -> Iterator[Assertion]:
    if gesture := wanted.played:
        played = [name for e in events if isinstance(e, GesturePlayed) for name in (e.gesture, e.variant) if name]
        found = f"played {', '.join(dict.fromkeys(played)) or 'nothing'}"
        yield Assertion(gesture in played, f"plays {gesture}", found, "", lambda do: gesture in do.gesture_names)
    if wanted.said:
        words, lines = plain_words(wanted.said), [event.text for event in events if isinstance(event, Spoke)]
        found = "said " + (", ".join(f'"{line}"' for line in lines[-5:]) or "nothing")
        is_said = any(words in plain_words(line) for line in lines)
        yield Assertion(
            is_said, f'says "{wanted.said}"', found, "", lambda do: words in plain_words(" ".join(as_list(do.say)))
        )
    for how, name, items in (("holding", wanted.holding, who.holding), ("wearing", wanted.wearing, who.wearing)):
        if name is not None:
            has = find(name) in items or any(item.kind == name for item in items)
            yield Assertion(has, f"is {how} {name}", f"{how} {', '.join(item.kind for item in items) or 'nothing'}")
    if wanted.prop:
        shown = dict.fromkeys([*who.props.values(), *props])
        yield Assertion(wanted.prop in shown, f"shows {wanted.prop}", f"showing {', '.join(shown) or 'nothing'}")
    if stance := wanted.stance:
        yield Assertion(
            who.stance == stance, f"has the stance {stance}", f"it is {who.stance}", "", lambda do: do.stance == stance
        )


def explanations(failed: list[Assertion], who: Avatar | Item, library: Library, asked: str | None) -> list[str]:
    """Of the states concerned. Those of running machines come first, and the others only if there are none."""
    if not isinstance(who, Avatar) or who.removed:
        return []
    catalogue, running = library.catalogue, {*who.moods, "idle", who.temperament}
    paths = [path for path in (asked, *(claim.state for claim in failed)) if path]
    for is_cause in filter(None, (claim.is_cause for claim in failed)):
        causes = [
            f"{name}/{state.path}".rstrip("/")
            for name, program in (*catalogue.temperaments.items(), *catalogue.moods.items())
            for state, do in zip(program.machine.states, program.does, strict=True)
            if do and is_cause(do)
        ]
        paths += ([path for path in causes if path.partition("/")[0] in running] or causes)[:_MOST_EXPLAINED]
    texts = {path: who.explain(path) for path in paths}
    return [text if text.startswith(path) else f"{path.partition('/')[0]}/{text}" for path, text in texts.items()]


def _activation(who: Avatar, path: str, world: World) -> float:
    """Of a mood's or a temperament's state, by any ending of its path."""
    name, _, ending = path.partition("/")
    program = world.library.catalogue.moods.get(name) or world.library.catalogue.temperaments[name]
    state = program.machine.state(ending)
    if program.is_mood:
        return who.states.get(f"{name}/{state.path}", 0.0)
    instance = world.mind.agent.instance(who.row, program.prefix)
    return float(instance.runner.run.activations[instance.index, state.index]) if instance else 0.0


def _temperament_outputs(who: Avatar, world: World) -> dict[str, float]:
    program = world.library.catalogue.temperaments.get(who.temperament or "")
    if program is None or (instance := world.mind.agent.instance(who.row, program.prefix)) is None:
        return {}
    outputs = zip(program.machine.outputs, instance.runner.run.outputs[instance.index].tolist(), strict=True)
    return {path: value for name, value in outputs for path in (name, f"{program.name}/{name}")}


def _value(who: Avatar | Item, name: str, person: Avatar | Item | None, world: World) -> float:
    if isinstance(who, Item):
        return float(who.state[name])
    if person is not None:
        return who.recall(name, person)
    values = _temperament_outputs(who, world) | who.outputs | who.variables
    return values[name] if name in values else who.recall(name) if name in world.library.memories else 0.0


def _adds_to(variable: str) -> Callable[[Do], bool]:
    return lambda do: variable in do.add


def _switches_to(mood: str) -> Callable[[Do], bool]:
    return lambda do: mood in as_weights(do.mood or {})


def _levels(named: str | Mapping[str, Wanted] | None) -> Mapping[str, Wanted]:
    return {named: _AT_ALL} if isinstance(named, str) else named or {}


def _at(level: Wanted) -> str:
    return "" if level is _AT_ALL else f" ({_told(level)})"


def _told(wanted: Wanted) -> str:
    if isinstance(wanted, Limits):
        ends = (("above", wanted.above), ("below", wanted.below))
        return " and ".join(f"{word} {end:g}" for word, end in ends if end is not None)
    return str(wanted).lower() if isinstance(wanted, bool) else f"{wanted:g}"

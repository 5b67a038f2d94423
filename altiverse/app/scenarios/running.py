"""Plays one scenario with one seed."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from altiverse.actors.roles import Company
from altiverse.actors.scenery import Landmark
from altiverse.actors.scripts.lines import Script
from altiverse.actors.scripts.performance import Performance
from altiverse.app.lounge.landmarks import LANDMARKS
from altiverse.app.lounge.plan import furnish
from altiverse.app.scenarios.expectations import Assertion, claims, explanations
from altiverse.app.scenarios.loading import Scenario
from altiverse.app.scenarios.schema import LONGEST, Expectation, ScenarioStep
from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError
from altiverse.events import Event, GesturePlayed, Spoke
from altiverse.items.item import Item
from altiverse.playing import Playing
from altiverse.world import World
from hfusm.problems import Mark

_TICK, _STRIDE = 0.1, 10.0  # seconds between looks, and of a step in which nothing is looked at
_WITHIN = 2.0
_LONGEST_TASK = 60.0
_RING = 4.0  # metres: in earshot, but not near
_RING_INDOORS = 1.8
_TASKS = ("pick_up", "drop", "use", "wear", "take_off", "sit", "shake_hands")


class ScenarioFailure(NamedTuple):
    mark: Mark
    message: str
    details: list[str]


class _Unmet(Exception):
    """Its arguments are a message and its details."""


def run_scenario(scenario: Scenario, packs: Sequence[Path], seed: int) -> ScenarioFailure | None:
    with World(seed, packs) as world:
        if scenario.setting.lounge:
            furnish(world)
        world.space = scenario.setting.space
        rehearsal, mark = (
            _Rehearsal(world, LANDMARKS if scenario.setting.lounge else ()),
            scenario.node.at("people").mark,
        )
        try:
            rehearsal.set_up(scenario)
            for step, node, script in scenario.steps:
                mark = node.mark
                rehearsal.take(step, script)
        except _Unmet as unmet:
            return ScenarioFailure(mark, f"at {world.time:.1f} s, {unmet.args[0]}", unmet.args[1])
        except AltiverseError as error:
            return ScenarioFailure(mark, f"at {world.time:.1f} s, this could not be done: {error}", [])
    return None


class _Rehearsal:
    def __init__(self, world: World, landmarks: Sequence[Landmark]) -> None:
        self._world, self._landmarks = world, landmarks
        self._named: dict[str, Avatar | Item] = {}
        self._items: list[Item] = []  # even those that are used up
        self._events: list[Event] = []  # since the last action
        self._props: set[tuple[Avatar, str]] = set()  # shown while the last action was waited for
        self._company: Company | None = None
        for kind in (GesturePlayed, Spoke):
            world.on(kind, self._events.append)

    def set_up(self, scenario: Scenario) -> None:
        world, setting, placed = self._world, scenario.setting, self._world.avatars
        for index, (name, person) in enumerate(setting.people.items()):
            turn = math.tau * (index - 1) / max(len(setting.people) - 1, 1)
            ring = _RING_INDOORS if setting.lounge else _RING
            spot = (ring * math.sin(turn), 0, ring * math.cos(turn)) if index else (0, 0, 0)
            avatar = self._named[name] = world.spawn(
                name,
                position=person.position or spot,
                heading=person.heading,
                personality=person.personality,
                autonomous=person.autonomous,
                temperament=person.temperament,
            )
            for kind in person.wearing:
                self._finish(avatar.wear(world.add_item(kind, avatar.position), instant=True))
            for kind in person.holding:
                self._finish(avatar.pick_up(world.add_item(kind, avatar.position), instant=True))
        self._named |= {avatar.name: avatar for avatar in placed}
        x, y, z = next(iter(self._named.values())).position
        for index, (name, item) in enumerate(setting.items.items()):
            place = (x + 0.8 * ((index + 1) // 2) * (-1) ** index, y, z + 1)
            self._named[name] = world.add_item(item.kind or name, item.position or place, heading=item.heading)
        self._items = world.items
        for name, person in setting.people.items():
            if person.mood:
                target = person.target and self._find(person.target)
                self._person(name).set_mood(person.mood, person.level, target, usual=person.temperament is not None)

    def take(self, step: ScenarioStep, script: Script | None) -> None:
        if step.at is not None and step.at < self._world.time - _TICK / 2:
            raise _Unmet(f"it is too late for {step.at:g} s", [])
        self._pass(step.wait or 0.0 if step.at is None else step.at - self._world.time)
        who = self._find(step.who) if step.who else next(iter(self._named.values()))
        if step.action:
            self._world.step(0)
            self._events.clear()
        if step.action or step.wait or step.at is not None:
            self._props.clear()
        if script is not None:
            self._perform(script)
        elif step.leave:
            self._world.remove(who)
        elif isinstance(who, Avatar) and step.action:
            self._act(step, who, step.action, getattr(step, step.action))
        elif isinstance(who, Item) and step.teleport:
            who.position = step.teleport
        elif isinstance(who, Item) and step.set:
            who.set(**{name: value or False for name, value in step.set.items()})
        if wanted := step.expect or step.never:
            self._verify(step, wanted, who)

    def _act(self, step: ScenarioStep, me: Avatar, action: str, value: Any) -> None:
        """A task is waited for. A line or a gesture is only begun, so that the answer to it can be timed."""
        target, level = step.target and self._find(step.target, me), 1.0 if step.level is None else step.level
        if action in _TASKS:
            self._finish(getattr(me, action)(self._find(value, me)))
        elif action in ("look_at", "walk_to"):
            self._finish(getattr(me, action)(self._find(value) if isinstance(value, str) else value))
        elif action == "give":
            self._finish(me.give(self._find(value, me), self._person(str(step.target))))  # type: ignore[arg-type]
        elif action == "pair":
            self._finish(me.pair(value, self._person(str(step.target))))
        elif action == "mood":
            me.set_mood(value, level, target)
        elif action == "induce":
            source = me if target else None
            (self._person(step.target) if step.target else me).induce(value, level, source=source, target=source)
        elif action == "set":
            me.set(**{name: None if amount is None else float(amount) for name, amount in value.items()})
        elif action == "add":
            for name, amount in value.items():
                me.remember(name, amount, target)
        elif action == "say":
            if target:
                me.look_at(target)
            line = me.chat(value)
            if target:
                line.then(lambda _: None if me.removed else me.look_at(None))
        elif action == "play":
            me.play(value, target=target)
        elif action == "touch":
            self._touch(me, self._person(value))
        elif action == "hit":
            other = self._person(value)
            way = [there - here for here, there in zip(me.position, other.position, strict=True)]
            other.hit(way if any(way) else (0, 0, 1), 0.5 if step.level is None else step.level, source=me)
        elif action == "stance":
            me.stance = value
        else:  # send, teleport and shake_off
            getattr(me, action)(*[value] * (action != "shake_off"))

    def _touch(self, me: Avatar, other: Avatar) -> None:
        self._finish(me.walk_to(other, within=0.7))
        me.reach("right", other)
        self._pass(1.0)
        me.reach("right", None)

    def _perform(self, script: Script) -> None:
        self._company = self._company or Company(self._world, self._landmarks)
        performance = Performance(self._company, script, on_problem=lambda _: None, suspense=10.0)
        self._finish(performance, LONGEST)
        if performance.problems:
            raise _Unmet("the script could not be performed", performance.problems)

    def _verify(self, step: ScenarioStep, wanted: Expectation, who: Avatar | Item) -> None:
        props = sorted(kind for avatar, kind in self._props if avatar is who)

        def wrong() -> list[Assertion]:
            found = claims(wanted, who, self._find, self._events, props, self._world)
            return [claim for claim in found if claim.is_true == (step.never is not None)]

        self._world.step(0)
        if step.never is None and step.during is None:
            seconds = _WITHIN if step.within is None else step.within
            self._until(lambda: not wrong(), seconds)
            demand = f"expected within {seconds:g} s"
        else:
            seconds = _WITHIN if step.during is None else step.during
            self._until(lambda: bool(wrong()), seconds)
            demand = f"expected {'never' if step.never else 'throughout'} in {seconds:g} s".replace(
                "throughout in", "for"
            )
        if failed := wrong():
            told = "; ".join(f"{who.name} {claim.text} ({claim.found})" for claim in failed)
            raise _Unmet(f"{demand}: {told}", explanations(failed, who, self._world.library, step.explain))

    def _finish(self, playing: Playing | None, seconds: float = _LONGEST_TASK) -> None:
        def is_over() -> bool:
            self._props |= {(avatar, kind) for avatar in self._world.avatars for kind in avatar.props.values()}
            return playing is None or playing.done

        if playing is not None:
            self._until(is_over, seconds)
            if playing.status != "finished":
                raise AltiverseError(playing.reason or f"it was not over after {seconds:g} s")

    def _until(self, is_over: Callable[[], bool], seconds: float) -> None:
        for _ in range(round(seconds / _TICK)):
            if is_over():
                return
            self._world.step(_TICK)

    def _pass(self, seconds: float) -> None:
        strides = math.ceil(seconds / _STRIDE)
        for _ in range(strides):
            self._world.step(seconds / strides)

    def _find(self, name: str, me: Avatar | None = None) -> Avatar | Item:
        """Of several items of a kind: one that `me` has, or else the nearest that nobody has."""
        if name in self._named:
            return self._named[name]

        def rank(item: Item) -> tuple[bool, bool, bool, float]:
            away = math.dist(item.position, me.position) if me and not item.removed else 0.0
            return item.removed, me is None or item.holder is not me, item.holder is not None, away

        if not (items := [item for item in self._items if item.kind == name]):
            raise AltiverseError(f'"{name}" is not there')
        return min(items, key=rank)

    def _person(self, name: str) -> Avatar:
        if not isinstance(person := self._find(name), Avatar):
            raise AltiverseError(f'"{name}" is not a person')
        return person

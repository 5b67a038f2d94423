"""An avatar that works toward its goals."""

import functools
import math
import os
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from altiverse import checks
from altiverse.actors.goals.binding import check_binding
from altiverse.actors.goals.doing import perform
from altiverse.actors.goals.network import Network, load_network
from altiverse.actors.goals.perception import SENSES, Facts, Signal, Signals
from altiverse.actors.goals.prudence import worthwhile
from altiverse.actors.goals.schema import Receptor
from altiverse.actors.goals.selection import Selector
from altiverse.actors.scenery import check_avatar
from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError
from altiverse.handles.guarded import Guarded
from altiverse.playing import Playing, Status
from altiverse.world import World

Sense = Callable[["GoalActor", Receptor], Any]
Action = Callable[["GoalActor"], object]
_FIRST_REST, _LONGEST_REST = 1.0, 30.0  # seconds before a skill that failed is tried again, doubling each time
_ONE_SETBACK = 1.5  # seconds: setbacks that follow each other this closely count as one
_REMEMBERED = 200


class Attempt(NamedTuple):
    skill: str
    began: float
    ended: float
    status: Status
    reason: str


class GoalActor(
    Guarded,
    fixed="world avatar network running history setbacks selector facts",
    checked={"things": checks.of_type(dict), "goals": checks.of_type(dict)},
    advice={"facts": "assign to one of them, as in `facts[name] = 1`"},
):
    """Runs a network, or the one in a file, on an avatar.

    `things` gives the items, avatars, Entities and points that the network names, and may be changed later. `senses`
    adds functions of (actor, receptor) for its receptors, and `actions` functions of (actor) for its `call` steps.
    """

    def __init__(
        self,
        world: World,
        avatar: Avatar,
        network: Network | str | os.PathLike[str],
        things: Mapping[str, Any] | None = None,
        *,
        senses: Mapping[str, Sense] | None = None,
        actions: Mapping[str, Action] | None = None,
    ) -> None:
        self.world: World = world
        self.avatar: Avatar = check_avatar(world, avatar)
        self.network = network if isinstance(network, Network) else load_network(network)
        self.things, actions = _named("things", things), _named("actions", actions, functions=True)
        self._actions = {name: functools.partial(action, self) for name, action in actions.items()}
        own_senses = _named("senses", senses, functions=True)
        check_binding(self.network, world, self.things, own_senses, self._actions)
        self.goals: dict[str, str] = dict(self.network.goals)  # "once" or "lasting"; a once-only goal goes when met
        self.running: dict[str, Playing] = {}
        self.history: deque[Attempt] = deque(maxlen=_REMEMBERED)
        self.setbacks = 0
        self.selector = Selector(self.network)
        self._protected: set[str] = set()  # once-only goals that were met, for as long as they stay true
        self._began: dict[str, float] = {}
        self._rests: dict[str, tuple[float, float]] = {}  # until when, and for how long
        self._annoyance, self._annoyed_at, self._upset_at = 0.0, 0.0, -math.inf
        self._clocks: list[Playing] = []
        self._perception = Signals(self.network, self._noticed)
        self.facts = Facts(self.network, self._perception)
        self._senses = {name: sense for name, (sense, _) in SENSES.items()} | own_senses
        self._look_round()
        for name, receptor in self.network.definition.receptors.items():
            self._every(receptor.every, functools.partial(self._sample, name, receptor))
        self._every(self.network.definition.think, self._think)

    @property
    def signals(self) -> dict[str, Signal]:
        """The facts, and what each receptor last reported."""
        return dict(self._perception.values)

    @property
    def sensors(self) -> dict[str, bool]:
        return {name: name in self._perception.true for name in self.network.sensors}

    @property
    def satisfied(self) -> bool:
        """Whether every goal is met, and no skill is still running."""
        return not (self._open_goals or self.running)

    @property
    def annoyance(self) -> float:
        """From 0 to 1: the level of the mood that setbacks have put it in."""
        temper = self.network.definition.annoyance
        return self._annoyance * math.exp2((self._annoyed_at - self.world.time) / temper.half_life) if temper else 0.0

    @property
    def done(self) -> bool:
        """Whether it has been stopped. With its goals met, it still watches for more."""
        return not self._clocks

    def want(self, goal: str, lasting: bool = False) -> None:
        checks.choice("sensor", goal, self.network.sensors)
        if not any(goal in skill.adds for skill in self.network.skills.values()):
            raise AltiverseError(f'no skill adds "{goal}", so this goal could never be worked for')
        self.goals[goal] = "lasting" if checks.flag("lasting", lasting) else "once"

    def thing(self, name: str | None) -> Any:
        """What the network calls `name`, or None if that has gone."""
        thing: Any = None if name is None else self.things.get(checks.instance("a thing's name", name, str))
        return None if getattr(thing, "removed", False) or (hasattr(thing, "is_empty") and thing.is_empty()) else thing

    def stop(self) -> None:
        while self._clocks:
            self._clocks.pop().stop()
        for playing in list(self.running.values()):
            playing.stop()

    @property
    def _open_goals(self) -> list[str]:
        return [goal for goal in self.goals if goal not in self._perception.true]

    def _every(self, seconds: float, work: Callable[[], None]) -> None:
        def tick() -> None:
            if self.avatar.removed:
                self.stop()
            elif not self.avatar.remote:
                try:
                    work()
                except Exception:
                    self.stop()  # a game's broken sense is reported once, and not at every sample
                    raise

        self._clocks.append(self.world.every(seconds, tick))

    def _look_round(self) -> None:
        for name, receptor in self.network.definition.receptors.items():
            self._sample(name, receptor)

    def _sample(self, name: str, receptor: Receptor) -> None:
        self._perception.report(name, self._senses[receptor.sense](self, receptor), receptor.epsilon)

    def _think(self) -> None:
        true, skills = self._perception.true, self.network.skills
        for name, playing in list(self.running.items()):
            if lost := [s for s in skills[name].needs if s not in true and s not in skills[name].deletes]:
                self._record(name, "failed", f"{lost[0]} is no longer true")
                playing.stop()
        for goal in [goal for goal, kind in self.goals.items() if kind == "once" and goal in true]:
            self._protected.add(goal)
            del self.goals[goal]
        self._protected &= true
        if not self._open_goals:
            self.selector.reset()
            return
        # While all that is worth doing has to wait, activation stands still, as it does in Maes's one skill a round.
        if free := [name for name in worthwhile(skills, true, self.goals) if self._is_free(name)]:
            self.selector.spread(true, {*self.goals, *self._protected})
            self.selector.activations.update(dict.fromkeys(self.running, 0.0))
            if chosen := self.selector.choose(free):
                self._begin(chosen)

    def _is_free(self, name: str) -> bool:
        resting = self.world.time < self._rests.get(name, (0.0, 0.0))[0]
        return not (resting or any(other == name or self.network.conflict(name, other) for other in self.running))

    def _begin(self, name: str) -> None:
        self._began[name] = self.world.time
        playing = self.running[name] = perform(self, name, self.network.skills[name].do, self._actions)
        playing.then(lambda _: self._finished(name, playing))
        if self.done:  # its first step stopped the actor
            playing.stop()

    def _finished(self, name: str, playing: Playing) -> None:
        if self.running.get(name) is not playing:
            return
        status, reason = playing.status, playing.reason
        if self._is_ours:
            self._look_round()  # or a slow receptor would have it do the same again
            unmet = [sensor for sensor in self.network.skills[name].adds if sensor not in self._perception.true]
            if status == "finished" and unmet:
                status, reason = "failed", f"{unmet[0]} did not come true"
        self._record(name, status, reason)

    @property
    def _is_ours(self) -> bool:
        return not (self.done or self.avatar.removed or self.avatar.remote)

    def _record(self, name: str, status: Status, reason: str) -> None:
        del self.running[name]
        self.history.append(Attempt(name, self._began.pop(name), self.world.time, status, reason))
        _, last_rest = self._rests.pop(name, (0.0, 0.0))
        if status != "finished":
            rest = min(max(2 * last_rest, _FIRST_REST), _LONGEST_REST)
            self._rests[name] = self.world.time + rest, rest
        if status == "failed":
            self._set_back()

    def _noticed(self, name: str, old: Signal, new: Signal) -> None:
        temper = self.network.definition.annoyance
        if temper and name in temper.by and old is not None and new is not None:
            self._set_back()

    def _set_back(self) -> None:
        if not (self._is_ours and self._open_goals):
            return
        now, temper = self.world.time, self.network.definition.annoyance
        fresh, self._upset_at = now - self._upset_at > _ONE_SETBACK, now
        self._update(setbacks=self.setbacks + fresh)
        if fresh and temper:
            self._annoyance, self._annoyed_at = min(self.annoyance + temper.rise, 1.0), now
            self.avatar.set_mood(temper.mood, self._annoyance, self.thing(temper.at), 0, temper.half_life, mix=True)


def _named(kind: str, given: Mapping[str, Any] | None, functions: bool = False) -> dict[str, Any]:
    if not isinstance(given, Mapping | None) or not all(isinstance(name, str) for name in given or ()):
        raise AltiverseError(f"{kind} must be a mapping with names as its keys, not {given!r:.80}")
    for name, value in (given or {}).items():
        if functions and not callable(value):
            raise AltiverseError(f'"{name}" in {kind} must be a function, not {value!r:.80}')
    return dict(given or {})

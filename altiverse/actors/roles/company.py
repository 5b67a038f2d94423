"""Actors, the roles that they play, and how two of them pair up."""

import math
import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from altiverse import checks
from altiverse.actors.perception import Sight
from altiverse.actors.routine import TICK, Routine, Steps
from altiverse.actors.scenery import Landmark, Scenery, check_avatar, distance
from altiverse.avatar import Avatar
from altiverse.errors import log
from altiverse.events import Spoke
from altiverse.handles.guarded import Guarded
from altiverse.items.item import Item
from altiverse.world import World

Improvise = Callable[["Part"], Steps]
_MUSING = 0.5  # seconds between a free actor's looks for something to do
_EARSHOT = 3.0  # metres


class Role(NamedTuple):
    name: str
    improvise: Improvise
    urgency: float = 0.0


ROLES: dict[str, Role] = {}  # by every name that a role has


def role(name: str, *also: str, urgency: float = 0.0) -> Callable[[Improvise], Improvise]:
    """Make a generator a role. It is tried whenever its actor is free, and returns at once if this is not its moment.

    Of an actor's roles, the most urgent is tried first.
    """
    names, urgency = checks.several("a role's names", (name, *also), str), checks.number("urgency", urgency)

    def register(improvise: Improvise) -> Improvise:
        ROLES.update(dict.fromkeys(names, Role(name, checks.function("a role", improvise), urgency)))
        return improvise

    return register


@dataclass(eq=False)
class Part:
    """One actor's playing of one role, perhaps toward someone: a friend of Betty."""

    actor: "Actor"
    role: Role
    of: Avatar | None = None
    memory: dict[str, Any] = field(default_factory=dict)  # the role's own, from one try to the next
    _times: dict[str, float] = field(default_factory=dict)

    @property
    def me(self) -> Avatar:
        return self.actor.avatar

    @property
    def company(self) -> "Company":
        return self.actor.company

    def due(self, what: str, seconds: float) -> bool:
        """True at most about once in `seconds`, for each `what`. Ask it last, when all else is right."""
        now = self.company.world.time
        if now < self._times.get(what, 0.0):
            return False
        self._times[what] = now + seconds * self.actor.chance.uniform(0.8, 1.3)
        return True

    def partners(self, role: str) -> list["Actor"]:
        """The actors in sight who play a role, the nearest first."""
        seen = (other for other in self.company.playing(role) if self.actor.sight.sees(other.avatar))
        return sorted(seen, key=lambda other: distance(self.me, other.avatar))


class Actor:
    """An avatar with roles. Made by `Company.cast`."""

    def __init__(self, company: "Company", avatar: Avatar) -> None:
        self.company, self.avatar = company, avatar
        self.sight = Sight(company.scenery, avatar)
        self.chance = random.Random(f"{company.world.seed} {avatar.name}")
        self.parts: list[Part] = []
        self.wants: set[str] = set()  # shown to whoever sees the actor, which is how roles find each other
        self.held = False  # by a script, so that it does not improvise
        self.on_call = False  # a line is coming, so that it stays where it is
        self.improvising: Routine | None = None
        self._free_at = 0.0

    @property
    def free(self) -> bool:
        return not (self.held or self.improvising or self.avatar.removed or self.avatar.remote)

    def play(self, role: str | Role, of: Avatar | None = None) -> Part:
        """Take up a role, beside those that it has."""
        role = role if isinstance(role, Role) else ROLES[checks.choice("role", role, ROLES)]
        of = None if of is None else checks.instance("of", of, Avatar)
        self.parts = [part for part in self.parts if (part.role.name, part.of) != (role.name, of)]
        self.parts.append(part := Part(self, role, of))
        return part

    def quit(self, role: str, of: Avatar | None = None) -> None:
        ended = [part for part in self.parts_in(role) if of in (None, part.of)]
        self.parts = [part for part in self.parts if part not in ended]
        if self.improvising and any(part.role.name == self.improvising.name for part in ended):
            self.interrupt()

    def parts_in(self, role: str) -> list[Part]:
        checks.instance("a role", role, str)
        return [part for part in self.parts if role in ROLES and part.role.name == ROLES[role].name]

    def join_in(self, name: str, steps: Steps) -> Routine:
        """Play the other half of something that another actor has begun."""
        self.interrupt()
        self.improvising = Routine(self.company.world, name, steps)
        return self.improvising

    def interrupt(self, pause: float = 0.0) -> None:
        """Leave off improvising, for at least `pause` seconds."""
        pause = checks.span("pause", pause)
        if self.improvising is not None:
            self.improvising.stop()
        self.improvising, self._free_at = None, self.company.world.time + pause

    def tick(self) -> None:
        if self.avatar.removed or self.avatar.remote:
            self.interrupt()
        elif self.improvising is not None:
            self._carry_on(self.improvising)
        elif not self.held and self.company.world.time >= self._free_at:
            self.parts = [part for part in self.parts if part.of is None or not part.of.removed]
            for part in sorted(self.parts, key=lambda part: self.chance.random() / 2 - part.role.urgency):
                if self._carry_on(self.join_in(part.role.name, part.role.improvise(part))):
                    return
            self._free_at = max(self._free_at, self.company.world.time + _MUSING)

    def _carry_on(self, routine: Routine) -> bool:
        routine.advance()
        if routine.failed:
            log.debug("%s gave up as a %s: %s", self.avatar.name, routine.name, routine.reason)
        if routine.done:
            self.interrupt(4 * _MUSING if routine.failed else _MUSING)
        return not routine.done


class Company(Guarded, fixed="world scenery actors owners sips"):
    """Actors who share a set. It drives those that this client owns, and takes up any that it comes to own."""

    def __init__(self, world: World, landmarks: Iterable[Landmark] = ()) -> None:
        self.world = world
        self.scenery = Scenery(world, landmarks)
        self.actors: dict[Avatar, Actor] = {}
        self.owners: dict[Item, Avatar] = {}  # whose glass it is, and whose chair
        self.sips: dict[Item, int] = {}  # how often each drink has been drunk from
        self._heard: dict[Avatar, tuple[float, str]] = {}
        self._ticking = world.every(TICK, self._tick)
        world.on(Spoke, self._hear)

    def cast(self, avatar: Avatar, *roles: str) -> Actor:
        """The avatar's actor, which takes up `roles`."""
        if check_avatar(self.world, avatar) not in self.actors:
            self.actors[avatar] = Actor(self, avatar)
        for name in roles:
            self.actors[avatar].play(name)
        return self.actors[avatar]

    def playing(self, role: str) -> list[Actor]:
        checks.instance("a role", role, str)
        return [actor for actor in self.actors.values() if actor.parts_in(role) and not actor.avatar.removed]

    def overheard(self, listener: Avatar, seconds: float = 8.0) -> dict[Avatar, str]:
        """What those nearby have lately said."""
        listener, seconds = checks.instance("listener", listener, Avatar), checks.span("seconds", seconds)
        lately = ((who, text) for who, (then, text) in self._heard.items() if self.world.time - then < seconds)
        return {who: text for who, text in lately if not who.removed and distance(who, listener) < _EARSHOT}

    def is_quiet(self, near: Avatar, metres: float = math.inf) -> bool:
        """Whether a remark would be talking over no one."""
        near, metres = checks.instance("near", near, Avatar), checks.span("metres", metres)
        return not any(other.speech and distance(other, near) < metres for other in self.world.avatars)

    def stop(self) -> None:
        self._ticking.stop()
        self.world.off(Spoke, self._hear)
        for actor in self.actors.values():
            actor.interrupt()

    def _hear(self, event: Spoke) -> None:
        self._heard = {who: said for who, said in self._heard.items() if not who.removed}
        if event.text:  # a microphone's sound has none, and must not take the place of a typed line
            self._heard[event.avatar] = event.time, event.text

    def _tick(self) -> None:
        for item in self.world.items:
            if item.holder is not None:
                self.owners[item] = item.holder
        for avatar, actor in list(self.actors.items()):
            actor.tick()
            if avatar.removed:
                del self.actors[avatar]
                self._update(owners={item: owner for item, owner in self.owners.items() if owner is not avatar})

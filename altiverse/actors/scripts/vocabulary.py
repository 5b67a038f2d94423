"""Verbs: how one is added, and what it is handed when its line comes."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from altiverse import checks
from altiverse.actors.roles import Actor
from altiverse.actors.routine import Steps
from altiverse.actors.scenery import Scenery, Thing, name_of
from altiverse.actors.scripts.lines import Line
from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError
from altiverse.items.item import Item


@dataclass
class Cue:
    """A line, for one actor, with its referents found."""

    line: Line
    actor: Actor
    object: Thing | None = None
    second: Thing | None = None
    endless: bool = False  # it goes on until the script stops it

    @property
    def me(self) -> Avatar:
        return self.actor.avatar

    @property
    def scenery(self) -> Scenery:
        return self.actor.company.scenery

    @property
    def item(self) -> Item:
        """The object, which must be an item."""
        if not isinstance(self.object, Item):
            raise AltiverseError(f"{_called(self.object)} is not something to handle")
        return self.object

    @property
    def person(self) -> Avatar:
        """The second object or else the first, which must be someone else."""
        other = self.second or self.object
        if not isinstance(other, Avatar) or other is self.me:
            raise AltiverseError(f"{_called(other)} is not another person")
        return other

    def duration(self, usual: float) -> float:
        """How long to keep it up: as the line says, for ever after "starts", or else `usual`."""
        self.endless = self.line.seconds is None and self.line.aspect == "start"
        return math.inf if self.endless else usual if self.line.seconds is None else self.line.seconds


Perform = Callable[[Cue], Steps]


class Verb(NamedTuple):
    perform: Perform
    object: Literal["none", "optional", "required"] = "optional"
    suits: Callable[[Thing], bool] | None = None
    second: tuple[str, ...] = ()
    uses: Literal["nothing", "attention", "body"] = "attention"
    meets: bool = False
    speech: bool = False
    makes: bool = False
    undo: Perform | None = None


VERBS: dict[str, Verb] = {}  # by plain form: "pick up"


def verb(
    *forms: str,
    object: Literal["none", "optional", "required"] = "optional",
    suits: Callable[[Thing], bool] | None = None,
    second: tuple[str, ...] = (),
    uses: Literal["nothing", "attention", "body"] = "attention",
    meets: bool = False,
    speech: bool = False,
    makes: bool = False,
    undo: Perform | None = None,
) -> Callable[[Perform], Perform]:
    """Make a generator a verb, under plain forms such as "polish" and "wipe down".

    `suits` says which things it prefers, for "it" and where a noun fits several. `second` lists the prepositions of a
    second object. A verb that `uses` the body waits for the last that did; one that uses nothing leaves its actor to
    improvise. With `meets`, a person who is its object stays for it. With `speech` it takes a quotation. One that
    `makes` its object looks for none, and sets `cue.object` for a later "it". `undo` is
    what "stops ...ing" does once the action itself is over.
    """
    checks.several("a verb's forms", forms, str)
    checks.choice("kind of object", object, ("none", "optional", "required"))
    checks.choice("thing that a verb uses", uses, ("nothing", "attention", "body"))

    def register(perform: Perform) -> Perform:
        checks.function("a verb", perform)
        VERBS.update(dict.fromkeys(forms, Verb(perform, object, suits, second, uses, meets, speech, makes, undo)))
        return perform

    return register


def _called(thing: Thing | None) -> str:
    return "that" if thing is None else thing.name if isinstance(thing, Avatar) else f"the {name_of(thing)}"

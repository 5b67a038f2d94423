"""A script once it has been read: its lines, their verbs, and what a verb is handed when its line comes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from altiverse.actors.roles import Actor
from altiverse.actors.routine import Steps
from altiverse.actors.scenery import Scenery, Thing, name_of
from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError
from altiverse.items.item import Item

Gender = Literal["male", "female"]
Aspect = Literal["", "start", "stop"]


class ScriptError(AltiverseError):
    """A script cannot be read. The message has a `file:line` line for each sentence at fault."""


@dataclass(frozen=True)
class Phrase:
    """What a sentence refers to: a `person`, a `noun` as described, or with neither, "it"."""

    text: str
    person: str | None = None
    noun: str | None = None
    adjectives: tuple[str, ...] = ()
    determiner: str = "the"  # the, a or another
    owner: str | None = None
    places: tuple[tuple[str, "Phrase"], ...] = ()  # ("by", the window)


@dataclass(frozen=True, eq=False)
class Fact:
    """One thing that a condition asks about `people`, or about a `thing`. With neither, it is about all present."""

    kind: str  # mood, place, stance, holding, did, ...
    people: tuple[str, ...] = ()
    how_many: Literal["all", "any", "none", "another", "the rest"] = "all"
    thing: Phrase | None = None
    negated: bool = False
    name: str = ""  # of the mood, stance or deed
    level: float = 0.0  # of a mood, or the metres of "within"
    relation: str = ""
    object: Phrase | None = None
    second: Phrase | None = None
    words: str = ""  # to listen for
    aspect: Aspect = ""
    deed: str = ""  # what a line that brings it about does
    is_change: bool = False  # "stands up" is not true of someone who has stood all along
    is_past: bool = False  # "has waved" looks back to the start of the play
    is_elliptical: bool = False  # it shares its verb with the fact before


@dataclass(frozen=True, eq=False)
class ScriptCondition:
    where: str  # file:line
    word: str  # if, when, whenever or until
    text: str
    options: tuple[tuple[Fact, ...], ...]  # it holds if all the facts of any one do
    delay: float = 0.0  # seconds that pass before it is asked

    @property
    def facts(self) -> list[Fact]:
        return [fact for option in self.options for fact in option]


class Branch(NamedTuple):
    """A line is performed only if the condition comes out as `wanted`."""

    condition: ScriptCondition
    wanted: bool = True


@dataclass
class Line:
    """One action, by one or more actors at once. With none, it is its object's: "The door opens"."""

    where: str  # file:line
    actors: tuple[str, ...]
    verb: "Verb"
    wording: str  # the verb as it was written: "picks up", "starts walking"
    aspect: Aspect = ""
    name: str = ""  # of the gesture, expression, mood or role
    state: str = ""  # a mood as it was written: "afraid"
    object: Phrase | None = None
    relation: str = ""  # the preposition before the object
    second: Phrase | None = None  # whom it is given to, or where it is put
    second_relation: str = ""
    text: str | None = None  # what is said
    seconds: float | None = None
    metres: float | None = None
    delay: float = 0.0  # seconds that pass before it
    times: int = 1
    manner: frozenset[str] = frozenset()  # its adverbs
    sentence: str = ""  # its own words, for captions
    overlapped: bool = False  # the next line begins with it: "while", "meanwhile"
    branches: tuple[Branch, ...] = ()  # the outermost first
    until: ScriptCondition | None = None


@dataclass
class Script:
    lines: list[Line] = field(default_factory=list)
    cast: dict[str, Gender | None] = field(default_factory=dict)  # in order of mention
    warnings: list[str] = field(default_factory=list)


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
        """How long to keep it up: as the line says, for ever with "starts" or "until", or else `usual`."""
        self.endless = self.line.seconds is None and (self.line.aspect == "start" or self.line.until is not None)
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


def _called(thing: Thing | None) -> str:
    return "that" if thing is None else thing.name if isinstance(thing, Avatar) else f"the {name_of(thing)}"

"""A script once it has been read. Nothing here refers to a world."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from altiverse.errors import AltiverseError

if TYPE_CHECKING:
    from altiverse.actors.scripts.vocabulary import Verb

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


@dataclass
class Script:
    lines: list[Line] = field(default_factory=list)
    cast: dict[str, Gender | None] = field(default_factory=dict)  # in order of mention
    warnings: list[str] = field(default_factory=list)

"""The verbs that scripts can use, and how one is added."""

from collections.abc import Callable
from typing import Literal

from altiverse import checks
from altiverse.actors.scenery import Thing
from altiverse.actors.scripts.lines import Perform, Verb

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

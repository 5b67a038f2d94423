"""A game's own senses and `do:` actions. A pack declares them, so that tools know them without its code."""

import keyword
import re
from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field

from altiverse.library.schema.actions import Do
from altiverse.library.schema.senses import graded
from hfusm import Host, Variable, compile_machine
from hfusm.definition.conversion import convert
from hfusm.definition.reader import Node
from hfusm.definition.schema import VariableShape
from hfusm.problems import Problems, quoted
from hfusm.variables import range_fault

_NAME = re.compile(r"[A-Za-z]\w{0,39}", re.ASCII)
_NAMING = "must be up to 40 letters, digits and underscores, and begin with a letter"


class ActionOption(Struct, forbid_unknown_fields=True):
    """A number in a range, one of some words, or else any value of its default's type."""

    range: Annotated[tuple[float, float] | None, Meta(description="[low, high]")] = None
    choices: Annotated[list[str], Meta(min_length=1)] | None = None
    default: Annotated[bool | float | str | None, Meta(description="otherwise the lowest, or the first")] = None
    description: str = ""

    def __post_init__(self) -> None:
        if self.range and (self.choices or self.range[0] > self.range[1]):
            raise ValueError('"range" goes from low to high, and not beside "choices"')
        if self.default is None:
            if not (allowed := self.range or self.choices):
                raise ValueError('an option needs a "range", "choices" or a "default"')
            self.default = allowed[0]
        try:
            self.default = msgspec.convert(self.default, self.shape)
        except msgspec.ValidationError:
            raise ValueError(f"the default {quoted(self.default)} is not among the values of the option") from None

    @property
    def shape(self) -> Any:
        if self.range:
            return Annotated[float, Meta(ge=self.range[0], le=self.range[1])]
        return Literal[tuple(self.choices)] if self.choices else type(self.default)


class CustomAction(Struct, forbid_unknown_fields=True):
    """A key of the game's own for `do:`. `World.add_action` gives it its code."""

    options: dict[str, ActionOption] = field(default_factory=dict)


def is_free(name: str, node: Node, taken: Collection[str], problems: Problems) -> bool:
    if name in taken or keyword.iskeyword(name):
        problems.error(node.mark, f"the name {quoted(name)} is taken: call it something else")
    elif not _NAME.fullmatch(name):
        problems.error(node.mark, f"the name {quoted(name)} {_NAMING}")
    else:
        return True
    return False


def sense_from(name: str, node: Node, problems: Problems) -> Variable | None:
    """It is checked as a mood's input would be, on top of the terms low, medium and high."""
    if (shape := convert(node, VariableShape, problems)) is None:
        return None
    if shape.range and (message := range_fault(*shape.range)):
        problems.error(node.at("range").mark, message)
        return None
    base, inputs = graded(name, shape.range or (0, 1)), Node(node.mark, {name: node})
    machine = compile_machine(Node(node.mark, {"inputs": inputs}), problems, host=Host(lambda _: base), name=name)
    return machine.inputs[name] if machine else None


def options_from(name: str, node: Node, problems: Problems) -> type[Struct] | None:
    if (action := convert(node, CustomAction, problems)) is None:
        return None
    fields = [
        (key, Annotated[option.shape, Meta(description=option.description or None)], option.default)
        for key, option in action.options.items()
        if is_free(key, node.at("options", key), (), problems)
    ]
    return msgspec.defstruct(f"{name}_options", fields, forbid_unknown_fields=True)


def do_with(actions: Mapping[str, Any], descriptions: Mapping[str, str]) -> type[Do]:
    """`Do`, with a key for each action: true, or its options."""
    fields = [
        (name, Annotated[bool | options, Meta(description=descriptions[name] or None)], False)
        for name, options in actions.items()
    ]
    return msgspec.defstruct("Do", fields, bases=(Do,), namespace={"__doc__": Do.__doc__}) if fields else Do  # type: ignore[return-value]

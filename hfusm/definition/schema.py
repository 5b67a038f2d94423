"""The shape of a machine's file. The loader checks against it, and editors get it as a JSON Schema."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field

from hfusm.membership import FUNCTIONS

Mode = Literal["blend", "choose", "sequence", "flow"]
Seconds = Annotated[float, Meta(ge=0, le=1e9)]
# Not a tuple: msgspec 0.23 crashes the interpreter on a union of a constrained number and a fixed tuple.
Span = Annotated[list[Seconds], Meta(min_length=2, max_length=2)]
Resolution = Annotated[int, Meta(ge=2, le=1_000_001)]
Truth = str | bool | float


def _about(description: str) -> Meta:
    return Meta(description=description)


if TYPE_CHECKING:
    TermShape = Any
else:
    TermShape = msgspec.defstruct(
        "TermShape",
        [
            (
                name,
                Annotated[list[float | list[float]] | None, _about(f"[{', '.join(f.parameters)}] {f.description}")],
                None,
            )
            for name, f in FUNCTIONS.items()
        ],
        forbid_unknown_fields=True,
        namespace={"__doc__": "One membership function, with its parameters in scikit-fuzzy's order."},
    )


class VariableShape(Struct, forbid_unknown_fields=True):
    """A fuzzy variable."""

    range: Annotated[tuple[float, float] | None, _about("[low, high]. A standard sense has its own")] = None
    terms: Annotated[dict[str, TermShape | None], _about("The words that conditions use, such as near")] = {}
    default: Annotated[float | None, _about("An input's value until it is set; an output's when no rule fires")] = None
    resolution: Annotated[Resolution | None, _about("How many points the terms are sampled on")] = None
    description: str = ""


class RuleShape(Struct, forbid_unknown_fields=True):
    """A rule in parts: `if` and `then`, or else the whole of it as `rule`."""

    condition: Annotated[Truth | None, _about("A condition")] = field(default=None, name="if")
    then: Annotated[str | dict[str, str] | None, _about("energy is low, or {energy: low}")] = None
    rule: Annotated[str | None, _about("if ... then ...")] = None
    weight: Annotated[float, Meta(ge=0, le=1, description="Multiplies the rule's strength")] = 1.0


class TransitionShape(Struct, forbid_unknown_fields=True):
    """Moves a share of a flow's one unit from one child to another."""

    source: Annotated[str | list[str], _about('A child, a list of them, or "*" for all others')] = field(name="from")
    target: Annotated[str, _about("A child")] = field(name="to")
    when: Annotated[Truth | None, _about("A condition, whose truth scales the move")] = None
    on: Annotated[str | dict[str, Any] | None, _about("An event, which moves the share at once")] = None
    after: Annotated[Seconds, _about("Seconds to wait after the source is entered")] = 0.0
    half_life: Annotated[Seconds, _about("Seconds in which half the share moves; 0 is at once")] = 0.0


class _Parent(Struct, forbid_unknown_fields=True, kw_only=True):
    label: Annotated[str, _about("The name to show to players")] = ""
    description: str = ""
    mode: Annotated[Mode, _about("How the children's goals are set")] = "blend"
    states: Annotated[dict[str, "StateShape | None"], _about("The children, by name")] = {}
    do: Annotated[dict[str, Any] | None, _about("What the state does, scaled by its activation")] = None
    fade: Annotated[Seconds | None, _about("Half-life of easing, in seconds; inherited, and 0.2 at the top")] = None
    loop: Annotated[bool, _about("In a sequence: start again after the last child")] = False
    initial: Annotated[str | None, _about("In a flow: the child that starts with the unit")] = None
    transitions: Annotated[list[TransitionShape], _about("In a flow: how the unit moves")] = []


class StateShape(_Parent, kw_only=True):
    """A state."""

    when: Annotated[Truth | None, _about("A condition, such as: distance is very near")] = None
    until: Annotated[Truth | None, _about("Under sequence or choose: ends once this is half true")] = None
    weight: Annotated[float, Meta(ge=0, le=1e12, description="Under choose: how likely it is to be drawn")] = 1.0
    duration: Annotated[Seconds | Span | None, _about("Seconds, or [shortest, longest]")] = None
    cooldown: Annotated[Seconds, _about("Seconds after an exit before it can be entered again")] = 0.0


class MachineShape(_Parent, kw_only=True):
    """A hierarchical fuzzy state machine."""

    format: Literal[1] = 1
    extends: Annotated[str | None, _about("Another machine to start from. Keys merge, and null deletes")] = None
    hidden: bool = False
    resolution: Annotated[Resolution | None, _about("How many points terms are sampled on; 101 if absent")] = None
    inputs: Annotated[dict[str, VariableShape | None], _about("Values that are fed to the machine")] = {}
    outputs: Annotated[dict[str, VariableShape | None], _about("Values that the rules compute")] = {}
    rules: Annotated[list[str | RuleShape], _about("if distance is near then energy is low")] = []


def json_schema() -> dict[str, Any]:
    return msgspec.json.schema(MachineShape)

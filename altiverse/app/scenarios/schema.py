"""The files of a pack's `tests/` folder."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from altiverse.library.schema.actions import GestureName, Line, MoodName, VariableName

FOLDER = "tests"
LONGEST = 3600.0  # seconds that a scenario may ask for
_NEAR_ENOUGH = 0.05

Share = Annotated[float, Meta(ge=0, le=1)]
Number = Annotated[float, Meta(ge=-1e6, le=1e6)]
Seconds = Annotated[float, Meta(ge=0, le=LONGEST)]
Coordinate = Annotated[float, Meta(ge=-1e4, le=1e4)]
Spot = tuple[Coordinate, Coordinate, Coordinate]
Name = Annotated[str, Meta(min_length=1, max_length=100)]
Place = str | Spot  # not `Name`: with a bounded str in this union, msgspec 0.23 crashes the garbage collector
ItemKindName = Annotated[str, Meta(extra={"names": "items"})]
Stance = Literal["stand", "crouch", "kneel", "bend", "sit", "lie"]


class Limits(Struct, forbid_unknown_fields=True):
    """Bounds on a number."""

    above: Number | None = None
    below: Number | None = None

    def __post_init__(self) -> None:
        if self.above is None and self.below is None:
            raise ValueError('give "above", "below" or both')
        if self.above is not None and self.below is not None and self.above >= self.below:
            raise ValueError(f"no number is above {self.above:g} and below {self.below:g}")


Wanted = bool | Number | Limits


def is_met(wanted: Wanted, value: float) -> bool:
    if isinstance(wanted, Limits):
        return (wanted.above is None or value > wanted.above) and (wanted.below is None or value < wanted.below)
    if isinstance(wanted, bool):
        return (value >= 0.5) == wanted
    return abs(value - wanted) <= _NEAR_ENOUGH + 1e-9


class Participant(Struct, forbid_unknown_fields=True):
    """Someone who is there from the start."""

    position: Annotated[Spot, Meta(description="otherwise in a ring, 4 m from the first")] | None = None
    heading: Number = 0.0
    personality: Annotated[str, Meta(extra={"names": "personalities"})] | None = None
    temperament: Annotated[str, Meta(extra={"names": "temperaments"})] | None = None
    mood: MoodName | None = None
    level: Share = 1.0
    target: Annotated[Name, Meta(description="whom or what the mood is about")] | None = None
    holding: Annotated[list[ItemKindName], Meta(max_length=2)] = field(default_factory=list)
    wearing: Annotated[list[ItemKindName], Meta(max_length=16)] = field(default_factory=list)
    autonomous: Annotated[bool, Meta(description="false for someone who does only as they are told")] = True


class Furniture(Struct, forbid_unknown_fields=True):
    """An item that is there from the start."""

    kind: Annotated[ItemKindName, Meta(description="otherwise its name is its kind")] | None = None
    position: Annotated[Spot, Meta(description="otherwise in a row, 1 m before the first person")] | None = None
    heading: Number = 0.0


class Expectation(Struct, forbid_unknown_fields=True):
    """What is so of a person or an item."""

    mood: Annotated[MoodName | dict[MoodName, Wanted], Meta(description="felt at all, or at these levels")] | None = (
        None
    )
    target: Annotated[Name, Meta(description="whom or what that mood, or else the strongest, is about")] | None = None
    state: Annotated[str | dict[str, Wanted], Meta(description="a path, such as shy/blush")] | None = None
    values: Annotated[dict[str, Wanted], Meta(description="variables and outputs, or an item's state")] | None = None
    about: Annotated[Name, Meta(description="the person for whom those variables are kept")] | None = None
    played: Annotated[GestureName, Meta(description="since the last action")] | None = None
    said: Annotated[Line, Meta(min_length=1, description="words spoken since the last action")] | None = None
    holding: Annotated[Name, Meta(description="an item, or a kind of item")] | None = None
    wearing: Name | None = None
    prop: Annotated[ItemKindName, Meta(description="shown in a hand by a gesture")] | None = None
    stance: Stance | None = None
    distance: Annotated[dict[Name, Number | Limits], Meta(description="metres to people or items")] | None = None
    open: Annotated[bool, Meta(description="of a door")] | None = None
    gone: Annotated[bool, Meta(description="used up or removed")] | None = None

    def __post_init__(self) -> None:
        if not self.keys:
            raise ValueError("this asks for nothing, so it could never fail")
        if self.about is not None and not self.values:
            raise ValueError('"about" needs "values"')

    @property
    def keys(self) -> list[str]:
        return [key for key in self.__struct_fields__ if key != "about" and getattr(self, key) not in (None, {})]


class ScenarioStep(Struct, forbid_unknown_fields=True):
    """Time passes, then `who` does one thing, then something must hold. Each part may be left out."""

    at: Annotated[Seconds, Meta(description="seconds from the start")] | None = None
    wait: Annotated[Seconds, Meta(description="seconds from the last step")] | None = None
    who: Annotated[Name, Meta(description="a person or an item; otherwise the first person")] | None = None

    mood: Annotated[MoodName, Meta(description="choose it; idle clears it")] | None = None
    induce: Annotated[MoodName, Meta(description="on the target, or else on itself, under consent")] | None = None
    set: Annotated[dict[str, bool | Number | None], Meta(description="inputs, or an item's state")] | None = None
    add: Annotated[dict[VariableName, Number], Meta(description="to variables, for the target")] | None = None
    send: Annotated[str, Meta(description="an event")] | None = None
    say: Line | None = None
    play: GestureName | None = None
    look_at: Place | None = None
    walk_to: Place | None = None
    teleport: Spot | None = None
    touch: Annotated[Name, Meta(description="walk up and lay a hand on them")] | None = None
    shake_hands: Name | None = None
    pair: Annotated[str, Meta(extra={"names": "pairs"}, description="a gesture for two")] | None = None
    hit: Name | None = None
    pick_up: Name | None = None
    drop: Name | None = None
    give: Annotated[Name, Meta(description="to the target")] | None = None
    use: Name | None = None
    wear: Name | None = None
    take_off: Name | None = None
    sit: Name | None = None
    stance: Stance | None = None
    shake_off: Annotated[Literal[True], Meta(description="end induced moods")] | None = None
    leave: Annotated[Literal[True], Meta(description="be taken out of the world")] | None = None
    script: Annotated[str, Meta(description="a stage script, or its file in the pack; it is played out")] | None = None
    target: Annotated[Name, Meta(description="for mood, induce, add, say, play, pair and give")] | None = None
    level: Annotated[Share, Meta(description="of a mood, or a blow's force")] | None = None

    expect: (
        Annotated[Expectation, Meta(description="all of this comes true `within` a time, or holds `for` one")] | None
    ) = None
    never: Annotated[Expectation, Meta(description="none of this is so `for` a time")] | None = None
    within: Annotated[Seconds, Meta(description="2 unless given")] | None = None
    during: Seconds | None = field(default=None, name="for")
    explain: Annotated[str, Meta(description="a state to explain if this step fails")] | None = None

    def __post_init__(self) -> None:
        if len(actions := [key for key in ACTIONS if getattr(self, key) is not None]) > 1:
            raise ValueError(f'a step does one thing: put "{actions[0]}" and "{actions[1]}" in two')
        for one, other in (("at", "wait"), ("expect", "never"), ("within", "during"), ("within", "never")):
            if getattr(self, one) is not None and getattr(self, other) is not None:
                raise ValueError(f'a step has "{one}" or "{other}", and not both'.replace("during", "for"))
        for key, users in _OPTIONS.items():
            if getattr(self, key) is not None and all(getattr(self, user) is None for user in users):
                raise ValueError(f'"{key}" goes with {", ".join(users)}'.replace("during", "for"))
        if (self.give or self.pair) and not self.target:
            raise ValueError(f'"{self.action}" needs a "target"')
        if not (actions or self.expect or self.never) and self.at is None and self.wait is None:
            raise ValueError("this step does nothing")

    @property
    def action(self) -> str | None:
        return next((key for key in ACTIONS if getattr(self, key) is not None), None)


_KEYS = ScenarioStep.__struct_fields__
ACTIONS = _KEYS[_KEYS.index("mood") : _KEYS.index("target")]
_OPTIONS = {
    "target": ("mood", "induce", "add", "say", "play", "pair", "give"),
    "level": ("mood", "induce", "hit"),
    "within": ("expect",),
    "during": ("expect", "never"),
    "explain": ("expect", "never"),
}
StepList = Annotated[list[ScenarioStep], Meta(max_length=1000)]


class ScenarioFile(Struct, forbid_unknown_fields=True):
    """Tests for `altiverse test`. Each scenario starts afresh for each seed, and runs `steps` and then its own."""

    description: str = ""
    seeds: Annotated[
        Annotated[int, Meta(ge=1, le=1000)]
        | Annotated[list[Annotated[int, Meta(ge=0, le=2**32)]], Meta(min_length=1, max_length=1000)],
        Meta(description="how many, or which"),
    ] = 3
    space: Annotated[str, Meta(extra={"names": "spaces"})] | None = None
    lounge: Annotated[bool, Meta(description="play it among the lounge's furniture and landmarks")] = False
    people: Annotated[dict[Name, Participant], Meta(max_length=100)] = field(default_factory=dict)
    items: Annotated[dict[Name, Furniture], Meta(max_length=200)] = field(default_factory=dict)
    steps: StepList = field(default_factory=list)
    scenarios: Annotated[dict[str, StepList], Meta(max_length=200)] = field(default_factory=dict)

"""The shape of a network's YAML file."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

SensorName = Annotated[str, Meta(extra={"names": "sensors"})]
ReceptorName = Annotated[str, Meta(extra={"names": "receptors"})]
Amount = Annotated[float, Meta(ge=0, le=1e6)]
Positive = Annotated[float, Meta(ge=1e-3, le=1e6)]
Period = Annotated[float, Meta(ge=0.01, le=1e6)]
Share = Annotated[float, Meta(ge=0, le=1)]
Fact = Annotated[float, Meta(ge=-1e9, le=1e9)] | bool

# Each verb of a step, the other keys that it takes, and the parts of the body that it needs.
VERBS = {
    "walk_to": (("within",), ("legs",)),
    "turn_to": ((), ("legs",)),
    "pick_up": (("hand",), ("legs", "arms")),
    "drop": (("at",), ("legs", "arms")),
    "give": (("to",), ("legs", "arms")),
    "use": ((), ("legs", "arms")),
    "sit": ((), ("legs", "arms")),
    "play": (("with", "to"), ("arms",)),
    "say": ((), ("voice",)),
    "look_at": ((), ("eyes",)),
    "feel": (("level", "to"), ()),
    "wait": ((), ()),
    "remember": ((), ()),
    "call": ((), ()),
}


class Parameters(Struct, forbid_unknown_fields=True):
    """Maes's five, with her values."""

    threshold: Annotated[Positive, Meta(description="theta: the activation that a skill needs to run")] = 45.0
    state: Annotated[Amount, Meta(description="phi: what a true sensor gives")] = 20.0
    goal: Annotated[Positive, Meta(description="gamma: what an open goal gives")] = 70.0
    protected: Annotated[Amount, Meta(description="delta: what a goal that is met takes away")] = 50.0
    mean: Annotated[Positive, Meta(description="pi: the most that activations average")] = 20.0


class Receptor(Struct, forbid_unknown_fields=True):
    sense: str
    of: str | None = None
    to: str | None = None
    every: Annotated[Period, Meta(description="seconds between samples")] = 0.2
    epsilon: Annotated[Amount, Meta(description="a change no greater than this is not reported")] = 0.01


class AnyOf(Struct, forbid_unknown_fields=True):
    any: list[str]


class Step(Struct, forbid_unknown_fields=True):
    walk_to: str | None = None
    turn_to: str | None = None
    pick_up: str | None = None
    drop: str | None = None
    give: str | None = None
    use: str | None = None
    sit: str | None = None
    play: str | None = None
    say: Annotated[str, Meta(max_length=1000)] | None = None
    look_at: str | None = None
    feel: str | None = None
    wait: Amount | None = None
    remember: dict[str, Fact] | None = None
    call: str | None = None
    within: Amount | None = None
    hand: Literal["left", "right"] | None = None
    at: str | None = None
    to: str | None = None
    level: Share | None = None
    tool: str | None = field(name="with", default=None)

    def __post_init__(self) -> None:
        verbs = [verb for verb in VERBS if getattr(self, verb) is not None]
        if len(verbs) != 1:
            found = f"has {' and '.join(verbs)}" if verbs else "has none"
            raise ValueError(f"a step needs one verb, and this {found}; the verbs are {', '.join(VERBS)}")
        extras = {"within": self.within, "hand": self.hand, "at": self.at, "to": self.to, "level": self.level}
        for key, value in (extras | {"with": self.tool}).items():
            if value is not None and key not in VERBS[self.verb][0]:
                raise ValueError(f'{self.verb} takes no "{key}"')
        if self.give is not None and self.to is None:
            raise ValueError('give needs "to": who is to have it')

    @property
    def verb(self) -> str:
        return next(verb for verb in VERBS if getattr(self, verb) is not None)


class Skill(Struct, forbid_unknown_fields=True):
    needs: Annotated[list[SensorName], Meta(description="what must be true for it to run")] = []
    adds: Annotated[list[SensorName], Meta(description="what it predicts will be true afterwards")] = []
    deletes: Annotated[list[SensorName], Meta(description="what it predicts will be false afterwards")] = []
    uses: Annotated[list[str], Meta(description="what it cannot share; by default, what its steps need")] | None = None
    do: list[Step] = []

    def __post_init__(self) -> None:
        for names in (self.needs, self.adds, self.deletes):
            if len(set(names)) < len(names):
                raise ValueError("a sensor is named twice in one list")
        if both := [name for name in self.adds if name in self.deletes]:
            raise ValueError(f'a skill cannot both add and delete "{both[0]}"')

    @property
    def resources(self) -> set[str]:
        return {part for step in self.do for part in VERBS[step.verb][1]} if self.uses is None else set(self.uses)


class Annoyance(Struct, forbid_unknown_fields=True):
    mood: str = "angry"
    rise: Annotated[Share, Meta(description="what each setback adds to the mood's level")] = 0.3
    half_life: Positive = 30.0
    by: Annotated[list[ReceptorName], Meta(description="receptors whose every change is a setback")] = []
    at: Annotated[str, Meta(description="the thing that the mood is about")] | None = None


class Definition(Struct, forbid_unknown_fields=True):
    skills: Annotated[dict[str, Skill], Meta(min_length=1, max_length=500)]
    sensors: dict[str, str | list[str] | AnyOf]
    receptors: dict[str, Receptor] = {}
    goals: dict[str, Literal["once", "lasting"]] = {}
    facts: Annotated[dict[str, Fact], Meta(description="what the actor remembers, and its first values")] = {}
    parameters: Parameters = field(default_factory=Parameters)
    think: Annotated[Period, Meta(description="seconds between rounds of spreading activation")] = 0.1
    annoyance: Annoyance | None = None
    description: str = ""

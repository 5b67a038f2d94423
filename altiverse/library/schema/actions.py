"""What a state's `do:` may say."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta, Struct, field, structs

from altiverse.library.schema.channels import CUES, GAIT, GAZES, STYLE

if TYPE_CHECKING:
    GaitDial = str
    CueDial = str
    StyleDial = str
    Gaze = str
else:
    GaitDial, CueDial, Gaze = Literal[tuple(GAIT)], Literal[tuple(CUES)], Literal[tuple(GAZES)]
    StyleDial = Literal[tuple(STYLE)]

Output = Annotated[str, Meta(extra={"names": "outputs"})]
Amount = Annotated[float, Meta(ge=-1000, le=1000)] | Output
Weight = Annotated[float, Meta(ge=0, le=100)] | Output
ExpressionName = Annotated[str, Meta(extra={"names": "expressions"})]
PoseName = Annotated[str, Meta(extra={"names": "poses"})]
GestureName = Annotated[str, Meta(extra={"names": "gestures"})]
MoodName = Annotated[str, Meta(extra={"names": "moods"})]
VariableName = Annotated[str, Meta(extra={"names": "variables"})]
Addition = Annotated[float, Meta(ge=-1e6, le=1e6)]
Line = Annotated[str, Meta(max_length=1000)]
Spot = Literal["target", "grip", "use", "seat", "between"]

# A state that does one of these lasts until it is over, unless it has a duration.
AWAITED = ("gesture", "say", "walk_to", "reach", "stance")


class GestureCall(Struct, forbid_unknown_fields=True):
    """A gesture with options."""

    name: GestureName
    speed: Annotated[float, Meta(ge=0.05, le=20)] | Output = 1.0
    weight: Annotated[float, Meta(ge=0, le=1)] | Output = 1.0
    loop: Annotated[bool, Meta(description="repeat until the state ends")] = False
    mirror: Annotated[bool | Literal["random"], Meta(description="exchange left and right")] = False
    layer: Annotated[str, Meta(extra={"names": "layers"})] | None = None
    style: Annotated[float, Meta(ge=0, le=1, description="how far it is restyled; 0 is as authored")] | None = None


class ReachCall(Struct, forbid_unknown_fields=True):
    """A reach with options."""

    at: Spot
    up: Annotated[float, Meta(ge=-200, le=200, description="centimetres above the spot")] = 0.0
    seconds: Annotated[float, Meta(ge=0, le=60, description="how long the step takes")] | None = None


class InduceCall(Struct, forbid_unknown_fields=True):
    """A mood to put on another person, if they and the space allow. It is about whoever induces it."""

    mood: MoodName
    level: Annotated[float, Meta(ge=0, le=1)] | Output = 1.0
    hold: Annotated[float, Meta(ge=0, le=1e6, description="seconds at full level")] = 5.0
    decay: Annotated[float, Meta(ge=0, le=1e6, description="the half-life after that")] = 2.0
    to: Annotated[Literal["cause", "target", "nearest"], Meta(description="whom it is put on")] = "cause"
    set: Annotated[dict[str, Addition], Meta(max_length=64, description="inputs that last as long")] = field(
        default_factory=dict
    )


class Do(Struct, forbid_unknown_fields=True):
    """What a state does. A number may be the name of an output."""

    face: Annotated[dict[ExpressionName, Weight] | ExpressionName, Meta(description="expressions or muscles")] = field(
        default_factory=dict
    )
    pose: Annotated[dict[PoseName, Weight] | PoseName, Meta(description="held postures")] = field(default_factory=dict)
    gait: Annotated[dict[GaitDial, Amount], Meta(description="the style of the walk")] = field(default_factory=dict)
    cues: Annotated[dict[CueDial, Amount], Meta(description="hidden cues")] = field(default_factory=dict)
    style: Annotated[dict[StyleDial, Amount], Meta(description="the manner of gestures")] = field(default_factory=dict)
    gaze: Gaze | None = None
    gesture: Annotated[
        GestureName | list[GestureName] | GestureCall | None, Meta(description="played on entry; a list is drawn from")
    ] = None
    say: Annotated[Line | list[Line] | None, Meta(description="spoken on entry; a list is drawn from")] = None
    mood: Annotated[
        MoodName | dict[MoodName, Annotated[float, Meta(ge=0, le=1)]] | None,
        Meta(description="a name replaces the chosen mood; levels by name are mixed in"),
    ] = None
    send: Annotated[str | list[str] | None, Meta(description="events for all of the avatar's machines")] = None
    add: Annotated[dict[VariableName, Addition | Output], Meta(description="amounts to add to variables")] = field(
        default_factory=dict
    )
    target: Annotated[Literal["cause", "nearest", "none"], Meta(description="whom it is about from now")] | None = None
    induce: Annotated[MoodName | InduceCall | None, Meta(description="a mood for whoever caused the state")] = None
    walk_to: Annotated[Literal[Spot, "away"] | None, Meta(description="go to, and face, a spot on the target")] = None
    reach: Annotated[
        Literal[Spot, "none"] | ReachCall | None, Meta(description="put a hand there; none takes it back")
    ] = None
    grab: Annotated[bool | Literal["target"], Meta(description="take hold of the target")] = False
    release: Annotated[bool | Literal["target"], Meta(description="let go: to the target, if it is a person")] = False
    use: Annotated[bool, Meta(description="work the target")] = False
    stance: Literal["stand", "crouch", "kneel", "bend", "sit", "lie"] | None = None
    answer: Annotated[GestureName, Meta(description="a gesture that the target plays back, if free to")] | None = None

    @property
    def gesture_names(self) -> list[str]:
        if isinstance(self.gesture, GestureCall):
            return [self.gesture.name]
        return as_list(self.gesture)

    @property
    def induction(self) -> InduceCall | None:
        return InduceCall(self.induce) if isinstance(self.induce, str) else self.induce

    @property
    def has_steps(self) -> bool:
        return bool(self.walk_to or self.reach or self.grab or self.release or self.use or self.stance)

    @property
    def custom(self) -> dict[str, dict[str, bool | float | str]]:
        """The game's own actions, which a subclass has as further fields, each with its options."""
        given = {name: getattr(self, name) for name in self.__struct_fields__[len(Do.__struct_fields__) :]}
        return {name: {} if call is True else structs.asdict(call) for name, call in given.items() if call is not False}

    @property
    def acts_on_entry(self) -> bool:
        reacts = self.add or self.target or self.induce
        return bool(self.gesture or self.say or self.mood or self.send or reacts or self.has_steps or self.custom)


def as_list(words: str | list[str] | None) -> list[str]:
    return [words] if isinstance(words, str) else words or []


def as_weights(named: Mapping[str, float | str] | str) -> Mapping[str, float | str]:
    return {named: 1.0} if isinstance(named, str) else named

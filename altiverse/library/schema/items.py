"""The `items/` kind: how a thing looks, where it is handled, and what it does to people."""

from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta, Struct, field

from altiverse.library.schema.actions import Addition, VariableName
from altiverse.library.schema.memory import Variables
from hfusm.definition.schema import VariableShape
from skeleton.core.humanoid import BONES

if TYPE_CHECKING:
    Bone = str
else:
    Bone = Literal[tuple(BONES)]

Vector = tuple[float, float, float]
Share = Annotated[float, Meta(ge=0, le=1)]
Seconds = Annotated[float, Meta(ge=0, le=1e6)]
Metres = Annotated[float, Meta(ge=0, le=1000)]
Occasion = Literal["enter", "leave", "use", "pick_up", "give", "look", "held", "worn", "drop", "touch"]
StateName = Annotated[str, Meta(extra={"names": "item states"})]
SoundName = Annotated[str, Meta(min_length=1, max_length=1000, description="a WAV, FLAC, MP3 or Ogg file in its pack")]
When = Annotated[str, Meta(description="a fuzzy condition")]
RADIUS = 3.0
EARSHOT = 15.0  # metres at which an item's sound has died away
HANDS = ("left", "right", "both")
LASTING = ("held", "worn")


class Induce(Struct, forbid_unknown_fields=True):
    """A mood to put on whoever set the trigger off."""

    mood: Annotated[str, Meta(extra={"names": "moods"})]
    level: Share = 1.0
    hold: Annotated[Seconds, Meta(description="seconds at full level")] = 5.0
    decay: Annotated[Seconds, Meta(description="the half-life after that")] = 2.0
    target: Annotated[
        Literal["item", "giver", "nearest", "none"],
        Meta(description="what the mood is about; with no giver, `giver` is the nearest person"),
    ] = "item"
    set: Annotated[dict[str, float], Meta(description="variables that last as long as the mood")] = field(
        default_factory=dict
    )
    stack: Annotated[bool, Meta(description="add the level to what is left of this mood's earlier inductions")] = False


class Trigger(Struct, forbid_unknown_fields=True):
    on: Occasion
    when: When | None = None
    radius: Annotated[Metres, Meta(description="how near, for enter and leave, and to look by facing it")] = RADIUS
    induce: Induce | None = None
    falloff: Annotated[Share, Meta(description="the share of the level that is lost at the radius")] = 0.0
    cooldown: Annotated[Seconds, Meta(description="seconds before it affects the same avatar again")] = 0.0
    repeat: Annotated[Seconds, Meta(description="seconds between firings while an avatar stays near or looks")] = 0.0
    gesture: Annotated[str, Meta(extra={"names": "gestures"}, description="played by the avatar")] | None = None
    send: Annotated[str, Meta(description="an event for the avatar's moods")] | None = None
    add: Annotated[
        dict[VariableName, Addition], Meta(description="amounts for the item's state, or the avatar's variables")
    ] = field(default_factory=dict)
    consume: Annotated[bool, Meta(description="the item is used up")] = False
    set: Annotated[dict[StateName, bool | Addition], Meta(description="new values for the item's state")] = field(
        default_factory=dict
    )
    toggle: Annotated[StateName, Meta(description="a state of the item's to switch on or off")] | None = None
    sound: SoundName | None = None
    wear: Annotated[bool, Meta(description="the avatar is wearing the item at once")] = False

    @property
    def is_avatars(self) -> bool:
        """Whether the avatar's owner works out its induction, as only they know enough. Otherwise the item's does."""
        return bool(self.when or self.on in (*LASTING, "drop", "touch") or (self.induce and self.induce.stack))


class ItemPart(Struct, forbid_unknown_fields=True):
    """One coloured shape, placed from the item's base, in metres, with +z its front."""

    shape: Literal["box", "sphere", "cylinder", "cone", "torus", "capsule"]
    size: Annotated[Vector, Meta(description="width, height and depth")] = (0.1, 0.1, 0.1)
    at: Annotated[Vector, Meta(description="its centre")] = (0.0, 0.0, 0.0)
    turn: Annotated[Vector, Meta(description="degrees about x, y and z")] = (0.0, 0.0, 0.0)
    colour: Annotated[str, Meta(pattern="^#[0-9a-fA-F]{6}$")] = "#cccccc"
    glow: Share = 0.0
    gloss: Share = 0.1
    round: Annotated[Metres, Meta(description="the radius of a box's edges")] = 0.0
    mirror: Annotated[bool, Meta(description="a second one stands at -x")] = False
    when: Annotated[str | None, Meta(description="a condition on the item's state; it is drawn only then")] = None


class Handles(Struct, forbid_unknown_fields=True):
    """Where tasks aim, as points from the item's base."""

    grip: Annotated[Vector, Meta(description="where a hand takes it")] | None = None
    use: Annotated[Vector, Meta(description="what a hand touches to use it: a button, a knob")] | None = None
    seat: Annotated[Vector, Meta(description="the middle of the seat; the sitter faces +z")] | None = None
    seats: Annotated[tuple[Vector, ...], Meta(max_length=256, description="several, in place of `seat`")] = ()

    def __post_init__(self) -> None:
        if self.seat and self.seats:
            raise ValueError('an item has either "seat" or "seats"')

    @property
    def all_seats(self) -> tuple[Vector, ...]:
        return (self.seat,) if self.seat else self.seats


class Wearing(Struct, forbid_unknown_fields=True):
    """Where it sits on someone who stands in the T-pose, facing +z, with +x to their right."""

    bone: Bone
    at: Annotated[Vector, Meta(description="its base, in metres from the bone's joint")] | None = None
    turn: Annotated[Vector, Meta(description="degrees about x, y and z")] = (0.0, 0.0, 0.0)


class ItemSound(Struct, forbid_unknown_fields=True):
    """A sound that goes round and round."""

    file: SoundName
    when: Annotated[str, Meta(description="a condition on the item's state")] | None = None
    volume: Share = 1.0
    radius: Annotated[Metres, Meta(description="how far it carries")] = EARSHOT


class ItemKind(Struct, forbid_unknown_fields=True):
    """A kind of item."""

    triggers: list[Trigger] = field(default_factory=list)
    variables: Variables = field(default_factory=dict)
    state: Annotated[
        dict[str, bool | Annotated[float, Meta(ge=0, le=1e6)] | VariableShape],
        Meta(max_length=32, description="what each such item keeps for itself, and how that starts"),
    ] = field(default_factory=dict)
    wear: Annotated[Bone | Wearing | None, Meta(description="the bone that it is worn on")] = None
    sound: SoundName | ItemSound | None = None
    parts: list[ItemPart] = field(default_factory=list)
    model: Annotated[str, Meta(min_length=1, description="a .glb, .gltf or .fbx file in its pack")] | None = None
    model_scale: Annotated[float, Meta(ge=1e-6, le=1000, description="metres in one of the model's units")] = 1.0
    handles: Handles = field(default_factory=Handles)
    size: Annotated[Vector, Meta(description="width, height and depth; people look at its middle")] = (0.2, 0.2, 0.2)
    portable: Annotated[bool, Meta(description="whether it can be picked up")] = True
    hands: Annotated[Literal[1, 2], Meta(description="how many hands carry it")] = 1
    solid: Annotated[bool, Meta(description="whether walkers go round it")] = False
    swing: Annotated[float, Meta(ge=-180, le=180, description="a door: degrees that it opens about its -x edge")] = 0.0
    use: Annotated[str, Meta(extra={"names": "gestures"}, description="the task or gesture that uses it")] | None = None

    @property
    def wearing(self) -> Wearing | None:
        return Wearing(self.wear) if isinstance(self.wear, str) else self.wear

    def worn_at(self, bone: str) -> Vector:
        """Unless it says: on top of the head, in front of the trunk, and otherwise round the joint."""
        if self.wearing and self.wearing.at:
            return self.wearing.at
        is_trunk = bone in ("hips", "spine", "chest", "upperChest")
        return (0.0, 0.15, 0.0) if bone == "head" else (0.0, -self.size[1] / 2, 0.14 if is_trunk else 0.0)

    @property
    def loop(self) -> ItemSound | None:
        return ItemSound(self.sound) if isinstance(self.sound, str) else self.sound

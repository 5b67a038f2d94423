"""The YAML kind `poses`: a body described in degrees, centimetres and landmarks, for any rig.

Every key is optional, and None means "not mentioned": a pose speaks only for the parts that it mentions.
"""

import math
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from altiverse.errors import suggest
from skeleton.authoring.vocabulary import ContactName, LandmarkName, ShapeName

Vec = tuple[float, float, float]

# For the left side: the right is its mirror image.
DIRECTIONS: dict[str, Vec] = {
    "up": (0.0, 1.0, 0.0),
    "down": (0.0, -1.0, 0.0),
    "forward": (0.0, 0.0, 1.0),
    "back": (0.0, 0.0, -1.0),
    "out": (1.0, 0.0, 0.0),
    "in": (-1.0, 0.0, 0.0),
}

Degrees = Annotated[float, Meta(ge=-180, le=180)]
Centimetres = Annotated[float, Meta(ge=-200, le=200)]


def direction(words: str) -> Vec:
    """The unit vector that words such as "forward up" add up to. Saying one twice leans toward it."""
    x = y = z = 0.0
    for word in words.split():
        if word not in DIRECTIONS:
            raise ValueError(f'"{word[:40]}" is not a direction{suggest(word, DIRECTIONS)}')
        x, y, z = x + DIRECTIONS[word][0], y + DIRECTIONS[word][1], z + DIRECTIONS[word][2]
    if not (x or y or z):
        raise ValueError(f'"{words[:80]}" points nowhere')
    length = math.hypot(x, y, z)
    return x / length, y / length, z / length


class PoseStruct(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What the structs of poses and gestures have in common."""


class Move(PoseStruct, frozen=True):
    """Centimetres. `out` is away from the body's midline, so that one description suits either side."""

    up: Centimetres | None = None
    down: Centimetres | None = None
    forward: Centimetres | None = None
    back: Centimetres | None = None
    out: Centimetres | None = None
    inward: Centimetres | None = msgspec.field(default=None, name="in")


class Sway(PoseStruct, frozen=True):
    """Centimetres over the floor."""

    left: Centimetres | None = None
    right: Centimetres | None = None
    forward: Centimetres | None = None
    back: Centimetres | None = None


class Spine(PoseStruct, frozen=True):
    """Degrees: `bend` is forward, `twist` and `lean` are to the avatar's own left."""

    bend: Degrees | None = None
    twist: Degrees | None = None
    lean: Degrees | None = None


class Hips(Spine, frozen=True):
    """As the spine, and where the pelvis stands over the feet."""

    move: Sway | None = None


class Head(PoseStruct, frozen=True):
    """Degrees: `nod` is down, `turn` and `tilt` are to the avatar's own left, `jut` cranes the neck forward."""

    nod: Degrees | None = None
    turn: Degrees | None = None
    tilt: Degrees | None = None
    jut: Degrees | None = None


class Arm(PoseStruct, frozen=True):
    """Degrees added to the arm: `swing` forward, raise it `out`, `roll` it outward, `bend` the elbow."""

    swing: Degrees | None = None
    out: Degrees | None = None
    roll: Degrees | None = None
    bend: Degrees | None = None


class Wrist(PoseStruct, frozen=True):
    """Degrees added to the wrist: `flex` toward the palm, `tilt` toward the thumb, `twist` the palm up."""

    flex: Degrees | None = None
    tilt: Degrees | None = None
    twist: Degrees | None = None


class Hand(PoseStruct, frozen=True):
    """A hand and its arm."""

    at: Annotated[
        LandmarkName | Literal["rest"] | None, Meta(description="Where the hand goes. At `rest` the arm hangs.")
    ] = None
    move: Annotated[Move | None, Meta(description="From that landmark.")] = None
    touch: Annotated[ContactName | None, Meta(description="The part of the hand that is put there.")] = msgspec.field(
        default=None, name="with"
    )
    palm: Annotated[str | None, Meta(description="Where the palm faces, in words such as `forward up`.")] = None
    fingers: Annotated[str | None, Meta(description="Where straight fingers would point.")] = None
    elbow: Annotated[str | None, Meta(description="Where the elbow points.")] = None
    shape: ShapeName | None = None
    arm: Arm | None = None
    wrist: Wrist | None = None
    shrug: Annotated[Degrees | None, Meta(description="Raises this shoulder alone.")] = None
    hunch: Annotated[Degrees | None, Meta(description="Brings this shoulder alone forward.")] = None

    def __post_init__(self) -> None:
        for words in (self.palm, self.fingers, self.elbow):
            if words is not None:
                direction(words)


class Foot(PoseStruct, frozen=True):
    """A foot and its leg."""

    move: Annotated[Move | None, Meta(description="From where it stands.")] = None
    turn: Annotated[Degrees | None, Meta(description="Turns the toes out.")] = None
    heel: Annotated[Degrees | None, Meta(description="Raises the heel, or the toes if negative.")] = None
    knee: Annotated[Degrees | None, Meta(description="Turns the knee out.")] = None


class Body(PoseStruct, frozen=True):
    """What a pose, a gesture's key and an oscillation can all say."""

    weight: Annotated[Literal["left", "right", "both"] | None, Meta(description="The leg that is stood on.")] = None
    stance: Annotated[Centimetres | None, Meta(description="The distance between the ankles.")] = None
    crouch: Annotated[Centimetres | None, Meta(description="Lowers the hips by bending the knees.")] = None
    hop: Annotated[Centimetres | None, Meta(description="Lifts the whole body off the floor.")] = None
    seat: Annotated[Centimetres | None, Meta(description="Sits on something this high.")] = None
    knees: Literal["in", "out", "ahead"] | None = None
    shrug: Annotated[Degrees | None, Meta(description="Raises both shoulders.")] = None
    hunch: Annotated[Degrees | None, Meta(description="Brings both shoulders forward, or back if negative.")] = None
    hips: Hips | None = None
    spine: Spine | None = None
    head: Head | None = None
    hands: Annotated[Hand | None, Meta(description="Both hands, mirrored.")] = None
    left: Hand | None = None
    right: Hand | None = None
    feet: Annotated[Foot | None, Meta(description="Both feet, mirrored.")] = None
    left_foot: Foot | None = None
    right_foot: Foot | None = None


class Pose(Body, frozen=True):
    """A held posture."""

    mirror: Annotated[bool, Meta(description="Exchanges left and right; useful with `extends`.")] = False

    def __post_init__(self) -> None:
        placed_hands(self, (False, False))


def placed_hands(body: Body, before: tuple[bool, bool]) -> tuple[bool, bool]:
    """Which of the left and right hands are at a landmark, given which were `before`.

    Raises ValueError where one that is not is told where to face or move, which would be ignored in silence.
    """
    placed = []
    for own, was_placed in zip((body.left, body.right), before, strict=True):
        said = [hand for hand in (own, body.hands) if hand]
        at = next((hand.at for hand in said if hand.at), None)
        placed.append(at != "rest" if at else was_placed)
        # A hand's own `at: rest` may opt out of what `hands` asks of both.
        for hand in said[:1] if own and own.at else said:
            steering = {"move": hand.move, "with": hand.touch, "palm": hand.palm, "fingers": hand.fingers}
            for key, value in (steering | {"elbow": hand.elbow}).items():
                if value is not None and not placed[-1]:
                    raise ValueError(f'a hand with "{key}" needs "at" to name a landmark, such as shoulder')
    return placed[0], placed[1]

"""The YAML kind `pairs`: a gesture for two, with where they stand and where they touch."""

from itertools import pairwise
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from altiverse.library.schema.gestures import Gesture, Seconds, Share
from altiverse.library.schema.poses import Centimetres, Move, PoseStruct, direction

PARTS = ("lead", "partner")
MOST_CONTACTS = 6  # of one hand

Place = Literal[
    "left hand", "right hand", "left shoulder", "right shoulder", "left shoulder blade", "right shoulder blade",
    "left waist", "right waist", "left lower back", "right lower back", "chest", "crown",
]  # fmt: skip


def part_name(pair: str, leads: bool) -> str:
    """The name under which one part is among the gestures."""
    return f"{pair}/{PARTS[not leads]}"


class Contact(PoseStruct, frozen=True, kw_only=True):
    """A hand of one on a place on the other, or two hands together."""

    lead: Annotated[Place, Meta(description="The part of the lead that touches or is touched.")]
    partner: Annotated[Place, Meta(description="And of the partner. At least one of the two is a hand.")]
    start: Annotated[Seconds, Meta(description="When it lands.")] = msgspec.field(name="from")
    end: Annotated[Seconds | None, Meta(description="When it leaves. With none, at the end.")] = msgspec.field(
        default=None, name="to"
    )
    ease: Annotated[float, Meta(ge=0.05, le=3, description="The seconds in which it arrives.")] = 0.45
    move: Annotated[
        Move | None, Meta(description="Where two hands meet: from between their shoulders, as the lead sees it.")
    ] = None
    palm: Annotated[str | None, Meta(description="Where the lead's palm faces, when two hands meet.")] = None
    fingers: Annotated[str | None, Meta(description="Where they point. With none, on from the forearm.")] = None
    bounce: Annotated[float, Meta(ge=0, le=30, description="Centimetres by which hands shake, or one pats.")] = 0.0
    rate: Annotated[float, Meta(gt=0, le=12, description="Bounces a second.")] = 2.5

    def __post_init__(self) -> None:
        if not (self.lead.endswith("hand") or self.partner.endswith("hand")):
            raise ValueError('a contact needs a hand: make "lead" or "partner" the left hand or the right hand')
        if self.end is not None and self.end < self.start:
            raise ValueError(f'"to" ({self.end:g}) must not be before "from" ({self.start:g})')
        if self.start < self.ease:
            raise ValueError(f'a hand takes {self.ease:g} s ("ease") to arrive, so "from" cannot be {self.start:g}')
        if not self.joins_hands and (self.move or self.palm):
            raise ValueError('"move" and "palm" are for two hands that meet: on a body, the place settles both')
        for words in (self.palm, self.fingers):
            if words is not None:
                direction(words)

    @property
    def joins_hands(self) -> bool:
        return self.lead.endswith("hand") and self.partner.endswith("hand")


class Waypoint(PoseStruct, frozen=True, kw_only=True):
    """Where the point between the two has got to, from where it began and as the lead faced then."""

    time: Seconds
    forward: Centimetres = 0.0
    left: Centimetres = 0.0
    apart: Annotated[float, Meta(ge=0, le=200, description="Centimetres added to the gap between them.")] = 0.0
    turn: Annotated[float, Meta(ge=-3600, le=3600, description="Degrees to the left, about each other.")] = 0.0


class Pair(PoseStruct, frozen=True, kw_only=True):
    """Something that two people do together."""

    lead: Annotated[Gesture, Meta(description="The part of the one who asks.")]
    partner: Annotated[Gesture | None, Meta(description="The other's part. With none, the same as the lead's.")] = None
    contacts: Annotated[tuple[Contact, ...], Meta(max_length=4 * MOST_CONTACTS)] = ()
    facing: Annotated[
        Literal["each other", "same way"], Meta(description="Facing the same way, the partner is on the lead's right.")
    ] = "each other"
    gap: Annotated[float, Meta(ge=-10, le=200, description="Centimetres between their bodies.")] = 45.0
    aside: Annotated[Centimetres, Meta(description="How far to its own right the lead stands, face to face.")] = 0.0
    stoop: Annotated[Share, Meta(description="How far the taller comes down to the other's shoulders.")] = 0.0
    gaze: Annotated[Literal["partner", "posed", "free"], Meta(description="`posed` leaves the head to the keys.")] = (
        "partner"
    )
    path: Annotated[tuple[Waypoint, ...], Meta(max_length=256, description="Steps that they take together.")] = ()
    follow: Annotated[
        bool, Meta(description="It lasts until it is stopped, and the partner goes wherever the lead does.")
    ] = False
    invitation: Annotated[str, Meta(max_length=80, description='What follows "Ada wants to".')] = ""

    def __post_init__(self) -> None:
        for name, part in zip(PARTS, self.parts, strict=True):
            if part.clip is not None or part.variants:
                raise ValueError(f'the part "{name}" is made of keys: it takes neither "clip" nor "variants"')
            if part.keywords:
                raise ValueError(f'a word in chat cannot start a pair, so the part "{name}" takes no "keywords"')
            if self.follow and not part.sustain:
                raise ValueError(f'with "follow", the part "{name}" needs a "sustain" to repeat')
            for hand in ("left hand", "right hand"):
                if sum(getattr(contact, name) == hand for contact in self.contacts) > MOST_CONTACTS:
                    raise ValueError(f"the {name}'s {hand} has more than the limit of {MOST_CONTACTS} contacts")
        if self.aside and self.facing == "same way":
            raise ValueError('"aside" is for two who face each other: side by side, "gap" sets them apart')
        if self.follow and self.path:
            raise ValueError('with "follow" the lead chooses the way, so there can be no "path"')
        for before, after in pairwise((Waypoint(time=0), *self.path)):
            if after.time < before.time + 0.1:
                raise ValueError(f"the step at {after.time:g} s must be at least 0.1 s after {before.time:g} s")
        times = [step.time for step in self.path] + [max(each.start, each.end or 0) for each in self.contacts]
        if (last := max(times, default=0.0)) > self.length + 1e-6:
            raise ValueError(f"a contact or a step is at {last:g} s, but the parts last {self.length:g} s")
        if abs(self.parts[0].length - self.parts[1].length) > 1e-6:
            lengths = " and ".join(f"{part.length:g}" for part in self.parts)
            raise ValueError(f'the two parts last {lengths} s: give them the same "duration"')

    @property
    def parts(self) -> tuple[Gesture, Gesture]:
        return self.lead, self.partner or self.lead

    @property
    def length(self) -> float:
        return max(part.length for part in self.parts)

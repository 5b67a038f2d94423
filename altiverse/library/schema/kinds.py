"""The small kinds of definition, and the keys that every kind shares."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

Rule = Literal["allow", "ask", "forbid", "force"]
Share = Annotated[float, Meta(ge=0, le=1)]
Coordinate = Annotated[float, Meta(ge=-1e5, le=1e5)]
Spot = Annotated[tuple[Coordinate, Coordinate, Coordinate] | None, Meta(description="otherwise on open floor")]
Heading = Annotated[float, Meta(ge=-3600, le=3600, description="degrees clockwise from +z, seen from above")]
KindName = Annotated[str, Meta(extra={"names": "items"})]
FORMAT = 1


class Header(Struct):
    format: Annotated[int, Meta(ge=1, description="the version of the content format")] = FORMAT
    extends: Annotated[str, Meta(description="a definition of the same kind to merge into, key by key")] | None = None
    label: Annotated[str, Meta(description="what players see in place of the file's name")] | None = None
    description: str = ""
    hidden: Annotated[bool, Meta(description="leave it out of the Mirror")] = False


class Expression(Struct, forbid_unknown_fields=True):
    """A set of the face's muscles."""

    muscles: Annotated[
        dict[Annotated[str, Meta(extra={"names": "muscles"})], Share],
        Meta(description="ARKit names; without Left or Right, both sides"),
    ] = field(default_factory=dict)


class PersonalityKind(Struct, forbid_unknown_fields=True):
    """A starting point for an avatar's personality."""

    traits: Annotated[dict[str, Share], Meta(description="senses that moods can read")] = field(default_factory=dict)
    weights: Annotated[
        dict[str, Annotated[float, Meta(ge=0, le=100)]],
        Meta(description="multipliers for states (happy/clap) and hidden cues (cues/blink_rate); 0 turns one off"),
    ] = field(default_factory=dict)


class PlacedItem(Struct, forbid_unknown_fields=True):
    """An item that is there from the start."""

    kind: KindName
    position: Spot = None
    heading: Heading | None = None


class PlacedCharacter(Struct, forbid_unknown_fields=True):
    """Someone who is there from the start."""

    name: Annotated[str, Meta(min_length=1, max_length=100)]
    position: Spot = None
    heading: Heading | None = None
    look: Annotated[str, Meta(extra={"names": "looks"})] | None = None
    personality: Annotated[str, Meta(extra={"names": "personalities"})] | None = None
    temperament: Annotated[str, Meta(extra={"names": "temperaments"})] | None = None
    mood: Annotated[str, Meta(extra={"names": "moods"})] | None = None
    level: Share = 1.0
    holding: Annotated[list[KindName], Meta(max_length=2)] = field(default_factory=list)
    wearing: Annotated[list[KindName], Meta(max_length=16)] = field(default_factory=list)


class Space(Struct, forbid_unknown_fields=True):
    """What items and other people may do to an avatar's mood, and what is there."""

    induce: Annotated[
        dict[Annotated[str, Meta(extra={"names": "rules"})], Rule],
        Meta(description="a rule for each mood, and `default` for the rest"),
    ] = field(default_factory=dict)
    items: Annotated[list[KindName | PlacedItem], Meta(max_length=1000)] = field(default_factory=list)
    characters: Annotated[list[PlacedCharacter], Meta(max_length=200)] = field(default_factory=list)
    persist: Annotated[bool, Meta(description="whether a relay keeps its items when everyone has left")] = False

    def rule(self, mood: str) -> Rule:
        return self.induce.get(mood) or self.induce.get("default") or "allow"

    @property
    def forced(self) -> list[str]:
        """The moods that it forces, with "default" for all the rest."""
        return [mood for mood, rule in self.induce.items() if rule == "force"]

"""The small kinds of definition, and the keys that every kind shares."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

Rule = Literal["allow", "ask", "forbid", "force"]
Share = Annotated[float, Meta(ge=0, le=1)]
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


class Space(Struct, forbid_unknown_fields=True):
    """What items and other people may do to an avatar's mood."""

    induce: Annotated[
        dict[Annotated[str, Meta(extra={"names": "rules"})], Rule],
        Meta(description="a rule for each mood, and `default` for the rest"),
    ] = field(default_factory=dict)

    def rule(self, mood: str) -> Rule:
        return self.induce.get(mood) or self.induce.get("default") or "allow"

    @property
    def forced(self) -> list[str]:
        """The moods that it forces, with "default" for all the rest."""
        return [mood for mood, rule in self.induce.items() if rule == "force"]

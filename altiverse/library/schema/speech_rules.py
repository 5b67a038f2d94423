"""The YAML kind `speech_rules`: what a speaker's hands and a listener's face do about what is said."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from altiverse.library.schema.actions import GestureName, MoodName

STROKE = "stroke"  # the marker that lands on the word

Occasion = Literal["stress", "question", "exclamation", "statement", "list"]
Gestures = GestureName | Annotated[list[GestureName], Meta(max_length=32)] | None


class SpeechRule(Struct, frozen=True, forbid_unknown_fields=True):
    """What a speaker's hands and a listener's face do about what is said."""

    words: Annotated[
        tuple[Annotated[str, Meta(max_length=100)], ...], Meta(description="words and phrases that call for it")
    ] = ()
    on: Annotated[Occasion | None, Meta(description="what else calls for it")] = None
    gesture: Annotated[Gestures, Meta(description="the speaker's: a list is drawn from, or counts off a `list`")] = None
    beat: Annotated[GestureName | None, Meta(description="added to the held gesture at later stresses")] = None
    answer: Annotated[Gestures, Meta(description="a listener's gesture; a list is drawn from")] = None
    toward: Annotated[
        Literal["listener", "there"] | None, Meta(description="the speaker's target: who is addressed, or a place")
    ] = None
    moods: Annotated[tuple[MoodName, ...], Meta(description="only while the speaker feels one of these")] = ()
    priority: Annotated[int, Meta(ge=-100, le=100, description="of rules that fall together, the highest wins")] = 10
    chance: Annotated[float, Meta(ge=0, le=1, description="how often it is followed; 0 turns it off")] = 1.0
    cooldown: Annotated[float, Meta(ge=0, le=3600, description="seconds before a speaker follows it again")] = 0.0

    def __post_init__(self) -> None:
        if not (self.words or self.on):
            raise ValueError('a speech rule needs "words", or an occasion under "on"')
        if not (self.gesture or self.answer):
            raise ValueError('a speech rule needs a "gesture" for the speaker, or an "answer" for listeners')
        if not self.gesture and (self.beat or self.toward):
            raise ValueError(f'"{"beat" if self.beat else "toward"}" goes with a "gesture", and this rule has none')

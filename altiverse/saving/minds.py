"""The sections for what is felt: personality, inputs, consent, chosen moods, and effects with their variables."""

from typing import Annotated, Any, Literal, cast

from msgspec import Meta, Struct, field

from altiverse.avatar import Avatar
from altiverse.errors import unknown
from altiverse.events import InductionAsked
from altiverse.library.machines import IDLE
from altiverse.library.schema.kinds import PersonalityKind
from altiverse.mind.mood.inductions import MOST_EFFECTS, Effect
from altiverse.mind.mood.levels import Envelope
from altiverse.saving.section import Age, Name, Position, SavedIds, Seconds, Section, Share

OwnRule = Literal["allow", "ask", "forbid"]


class SavedCharacter(Struct):
    personality: PersonalityKind = field(default_factory=PersonalityKind)
    inputs: dict[Name, float] = {}  # from `Avatar.set`


class CharacterSection(Section[Avatar, SavedCharacter]):
    name, owner, schema = "characters", Avatar, SavedCharacter

    def capture(self, thing: Avatar, ids: SavedIds) -> SavedCharacter:
        inputs = {
            name: value for name, value in self._mind.agent.given(thing.row).items() if name in self._library.inputs
        }
        return SavedCharacter(thing.personality.as_preset(), inputs)

    def check(self, record: SavedCharacter) -> None:
        for name in record.inputs:
            if name not in self._library.inputs:
                raise unknown("input", name, self._library.inputs)

    def restore(self, thing: Avatar, record: SavedCharacter, ids: SavedIds) -> None:
        thing.personality.apply(record.personality)
        earlier = (name for name in self._mind.agent.given(thing.row) if name in self._library.inputs)
        self._mind.agent.feed(thing.row, {**dict.fromkeys(earlier), **record.inputs})


class SavedConsent(Struct):
    rules: dict[Annotated[str, Meta(max_length=200)], OwnRule] = {}
    blocked: list[str] = []
    players: OwnRule = "allow"
    withdrawn: bool = False


class ConsentSection(Section[Avatar, SavedConsent]):
    """Only for an avatar that the restoring brings in: an old game must not undo what a player has refused since."""

    name, owner, schema = "consent", Avatar, SavedConsent

    def capture(self, thing: Avatar, ids: SavedIds) -> SavedConsent:
        consent = thing.consent
        return SavedConsent(
            cast(Any, consent.rules), sorted(consent.blocked), cast(Any, consent.players), consent.withdrawn
        )

    def restore(self, thing: Avatar, record: SavedConsent, ids: SavedIds) -> None:
        if thing in ids.earlier:
            return
        consent = thing.consent
        for mood, rule in record.rules.items():
            consent.set(mood, rule)
        for name in record.blocked:
            consent.block(name)
        consent.players = record.players
        if record.withdrawn:
            consent.withdraw()


class SavedMood(Struct):
    mood: Name
    level: Share
    hold: Seconds | None = None
    decay: Seconds | None = None
    target: Position | str | None = None
    age: Age = 0.0
    usual: bool = False


class SavedSequel(Struct):
    """A mood that an effect has led to."""

    mood: Name
    level: Share
    replacing: bool = False
    target: Position | str | None = None


class SavedEffect(Struct):
    """What is left of it."""

    mood: Name
    level: Share
    hold: Seconds | None = None
    decay: Seconds | None = None
    target: Position | str | None = None
    source: Name | None = None  # an id,
    label: Name | None = None  # or else what it is called
    variables: dict[Name, float] = {}
    overruled: list[Name] = []
    sequels: Annotated[list[SavedSequel], Meta(max_length=MOST_EFFECTS)] = []


class SavedFeelings(Struct):
    chosen: Annotated[list[SavedMood], Meta(max_length=1000)] = []
    effects: Annotated[list[SavedEffect], Meta(max_length=MOST_EFFECTS)] = []


class MoodSection(Section[Avatar, SavedFeelings]):
    """What other players induce is theirs, and is neither saved nor ended."""

    name, owner, schema = "moods", Avatar, SavedFeelings

    def capture(self, thing: Avatar, ids: SavedIds) -> SavedFeelings:
        now, known = self._roster.store.clock.now, self._library.moods
        chosen = [
            SavedMood(e.mood, e.level, e.hold, e.decay, ids.target(e.target), round(now - e.start, 6), e.usual)
            for e in self._mind.moods.chosen(thing.row).values()
        ]
        ours = (e for e in thing.effects if e.status == "active" and e._sender is None and e.mood in known)
        effects = sorted(ours, key=lambda effect: effect._order)
        return SavedFeelings(chosen, [self._left_of(e, effects, ids) for e in effects if e._root is e])

    def _left_of(self, effect: Effect, effects: list[Effect], ids: SavedIds) -> SavedEffect:
        now, envelope, source = self._roster.store.clock.now, effect._envelope, effect.source
        assert envelope is not None, "it is active"
        hold = None if envelope.hold is None else round(max(envelope.release - now, 0.0), 6)
        left = SavedEffect(effect.mood, envelope.at(now), hold, envelope.decay, ids.target(envelope.target))
        here = ids.find(getattr(source, "id", None))
        left.source = here.id if here and here is source else None
        left.label = source if isinstance(source, str | None) else source.name
        left.variables, left.overruled = effect.variables, sorted(effect._overruled)
        left.sequels = [
            SavedSequel(led.mood, led._most, led._replacing, ids.target(led._request.target))
            for led in sorted(effects, key=lambda led: not led.superseded)  # so that the one that is felt comes last
            if led._root is effect is not led
        ]
        return left

    def check(self, record: SavedFeelings) -> None:
        moods = [each.mood for each in record.chosen]
        for effect in record.effects:
            moods += [effect.mood, *(sequel.mood for sequel in effect.sequels)]
        for mood in moods:
            if mood == IDLE or mood not in self._library.moods:
                raise unknown("mood", mood, self._library.moods.keys() - {IDLE})

    def restore(self, thing: Avatar, record: SavedFeelings, ids: SavedIds) -> None:
        mind, row, now = self._mind, thing.row, self._roster.store.clock.now
        mind.choices.choose(row, None, mix=False)
        for each in record.chosen:
            envelope = Envelope(
                each.mood, each.level, now - each.age, each.hold, each.decay, ids.target(each.target), each.usual
            )
            mind.choices.choose(row, envelope, mix=True)
        for left in record.effects:
            source, target = getattr(ids.find(left.source), "id", left.label), ids.target(left.target)
            request = InductionAsked(left.mood, left.level, left.hold, left.decay, source, target, left.variables)
            with mind.inductions.without_asking():
                effect = mind.inductions.induce(row, request)
                for sequel in left.sequels:
                    mind.inductions.lead(
                        effect, {sequel.mood: sequel.level}, sequel.replacing, ids.target(sequel.target)
                    )
            effect._overruled = set(left.overruled)
        mind.agent.refresh(row)

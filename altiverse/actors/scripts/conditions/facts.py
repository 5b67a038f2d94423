"""Looks in the world for what a condition asks."""

from collections.abc import Collection, Sequence

from altiverse.actors import moves
from altiverse.actors.perception import Sight
from altiverse.actors.scenery import Landmark, Thing, distance, gap, is_gone, is_seat, kind_nouns, size_of
from altiverse.actors.scripts.conditions.deeds import Deed, DeedLog
from altiverse.actors.scripts.lines import Fact, Phrase, ScriptCondition
from altiverse.actors.scripts.reading.english import stems
from altiverse.actors.scripts.referents import NEAR, ReferentFinder, is_placed
from altiverse.avatar import Avatar
from altiverse.items.item import Item

_FELT = 0.3  # the level from which someone "is" in a mood
_AT, _IN = 1.2, 0.3  # metres from a thing's edge
_SPOT = 0.6  # metres from where people stand for a landmark
_REACHED = 0.75  # metres beyond its longer side, which is as near as "goes to" takes someone
_EARSHOT = 6.0


class FactFinder:
    """`deeds` are those that count. `cast` are given orders by the condition, and so are not "anyone else"."""

    def __init__(self, finder: ReferentFinder, log: DeedLog) -> None:
        self.log, self._finder = log, finder
        self._scenery, self._world = finder.company.scenery, log.world

    def holds(self, fact: Fact, deeds: Sequence[Deed], cast: Collection[str]) -> bool:
        if fact.thing is not None:
            return any(self._of_thing(fact, thing) for thing in self._things(fact.thing, cast)) != fact.negated
        deeds = self.log.deeds if fact.is_past else deeds
        answers = [
            who is not None and self._of_person(fact, who, deeds) != fact.negated for who in self._people(fact, cast)
        ]
        if fact.how_many in ("all", "the rest"):
            return bool(answers) and all(answers)
        return any(answers) != (fact.how_many == "none")

    def missing(self, condition: ScriptCondition) -> str | None:
        """A person or thing that it names, and that this world has nothing like."""
        for fact in condition.facts:
            phrases = [phrase for phrase in (fact.thing, fact.object, fact.second) if phrase]
            for name in (*fact.people, *(phrase.person for phrase in phrases if phrase.person)):
                if self._finder.person(name) is None and fact.kind != "inside":
                    return name
            for phrase in phrases:
                if phrase.noun and not any(map(self._is_a_noun, stems(phrase.noun))):
                    return f'"{phrase.text:.100}"'
        return None

    def mention(self, condition: ScriptCondition, cast: Collection[str]) -> None:
        """So that "it" in the order is the thing in the condition."""
        for fact in condition.facts:
            me = next((who for who in self._people(fact, cast) if who), None)
            if me and (phrase := fact.thing or fact.object) and phrase.noun:
                things = self._finder.candidates(phrase, me, False)
                held = (thing for thing in things if isinstance(thing, Item) and thing.holder and fact.kind[0] == "h")
                self._finder.remember(next(held, None) or self._finder.find(phrase, me))

    def _is_a_noun(self, noun: str) -> bool:
        kinds = self._world.library.items
        return noun == "seat" or bool(self._scenery.called(noun)) or any(noun in kind_nouns(kind) for kind in kinds)

    def _people(self, fact: Fact, cast: Collection[str]) -> list[Avatar | None]:
        if fact.people:
            return [self._finder.person(name) for name in fact.people]
        others = fact.how_many in ("another", "the rest") or (fact.kind == "did" and fact.how_many != "all")
        left_out = {name.casefold() for name in cast} if others else set()
        return [avatar for avatar in self._world.avatars if avatar.name.casefold() not in left_out]

    def _things(self, phrase: Phrase, cast: Collection[str]) -> list[Thing]:
        witness = next((who for name in cast if (who := self._finder.person(name))), None)
        witness = witness or next(iter(self._world.avatars), None)
        return self._finder.candidates(phrase, witness, False) if witness else []

    def _of_thing(self, fact: Fact, thing: Thing) -> bool:
        if fact.kind == "open":
            return isinstance(thing, Item) and thing.open == (fact.name == "open")
        anchors = self._things(fact.object, ()) if fact.object else []
        return any(is_placed(thing, fact.relation, anchor) for anchor in anchors)

    def _of_person(self, fact: Fact, me: Avatar, deeds: Sequence[Deed]) -> bool:
        things = self._finder.candidates(fact.object, me, False) if fact.object else []
        match fact.kind:
            case "mood" if fact.name == "idle":
                return all(level < _FELT for level in me.moods.values())
            case "mood":
                is_felt = me.moods.get(fact.name, 0.0) >= max(fact.level, _FELT)
                return is_felt and (not fact.object or me.mood_target(fact.name) in things)
            case "place":
                return fact.name in ("", me.stance) and any(self._is_at(me, fact.relation, it) for it in things)
            case "within":
                return any(it is not me and gap(me, it) <= fact.level for it in things)
            case "stance":
                return me.stance == fact.name
            case "holding" | "wearing" | "having":
                has = [*me.holding * (fact.kind != "wearing"), *me.wearing * (fact.kind != "holding")]
                return any(not fact.object or item in things for item in has)
            case "inside":
                return self._is_inside(me)
            case "alone":
                return not any(other is not me and distance(me, other) <= NEAR for other in self._world.avatars)
            case "sees":
                return any(map(Sight(self._scenery, me).sees, things))
            case "speaking":
                return bool(me.speech)
            case "walking":
                return moves.is_walking(me)
            case "heard":
                said = (deed.who for deed in deeds if fact.words in deed.words and not deed.aspect)
                return any(who is not me and not who.removed and distance(me, who) <= _EARSHOT for who in said)
        return any(self._is_done(fact, me, deed) for deed in (self.log.going_on() if fact.kind == "doing" else deeds))

    def _is_done(self, fact: Fact, me: Avatar, deed: Deed) -> bool:
        if deed.who is not me or deed.aspect != fact.aspect or fact.name not in deed.names:
            return False
        for phrase in filter(None, (fact.object, fact.second)):
            things = self._finder.candidates(phrase, me, False)
            item = deed.object
            is_used_up = isinstance(item, Item) and is_gone(item) and phrase.noun in kind_nouns(item.kind)
            is_heard = deed.words and item is None and any(distance(me, it) <= _EARSHOT for it in things)
            if not (is_heard or item in things or deed.second in things or is_used_up):
                return False
        return fact.words in deed.words

    def _is_inside(self, me: Avatar) -> bool:
        """On a set with no "outside", someone is out from when they leave until they enter."""
        if outside := self._scenery.landmark("outside"):
            return gap(me, outside) > _SPOT
        ways = (deed.names for deed in reversed(self.log.deeds) if deed.who is me and not deed.aspect)
        return "leave" not in next((names for names in ways if names & {"enter", "leave"}), ())

    @staticmethod
    def _is_at(me: Avatar, relation: str, place: Thing) -> bool:
        if place is me:
            return False
        if relation in ("on", "in") and is_seat(place):
            return me.seat is place
        if relation not in ("at", "beside", "on", "in"):
            return is_placed(me, relation, place)
        spots = (*place.spots, *filter(None, [place.back])) if isinstance(place, Landmark) else ()
        if relation == "at" and not spots and distance(me, place) <= max(size_of(place)[::2]) / 2 + _REACHED:
            return True
        is_area = relation in ("on", "in") and size_of(place)[1] == 0
        return gap(me, place) <= (_IN if is_area else _AT) or any(distance(me, spot) <= _SPOT for spot in spots)

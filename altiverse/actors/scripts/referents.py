"""Finds what phrases refer to, in the world as it is at that moment."""

from collections.abc import Callable

from altiverse.actors.roles import ROLES, Company
from altiverse.actors.scenery import (
    Landmark,
    Thing,
    distance,
    gap,
    is_gone,
    is_seat,
    nouns_for,
    offset,
    size_of,
    words_for,
)
from altiverse.actors.scripts.lines import Phrase
from altiverse.actors.scripts.reading.english import stems
from altiverse.avatar import Avatar
from altiverse.items.item import Item

Suits = Callable[[Thing], bool] | None
NEAR = 2.5  # metres from a thing's edge within which another is "by" it
_REMEMBERED = 12


class ReferentFinder:
    """It remembers what has been referred to, for "it" and for "the chair" said a second time."""

    def __init__(self, company: Company) -> None:
        self.company, self._scenery = company, company.scenery
        self._recent: list[Thing | None] = []  # the latest first; None where nothing was found

    def remember(self, thing: Thing | None) -> None:
        if not isinstance(thing, Avatar):
            self._recent = [thing, *(other for other in self._recent[:_REMEMBERED] if other is not thing)]

    def find(self, phrase: Phrase, me: Avatar, suits: Suits = None, loosely: bool = False) -> Thing | None:
        """`loosely` settles for the nearest thing to a place, however far from it that is."""
        if phrase.person is not None:
            return self.person(phrase.person)
        if phrase.noun is None:
            return self._it(suits)
        if phrase.noun in ROLES and (related := self._related(phrase, me)):
            return related
        anchors = [(relation, self.candidates(anchor, me, loosely)) for relation, anchor in phrase.places]
        owner = self.person(phrase.owner) if phrase.owner else None
        ranked = []
        for thing in self._called(phrase, loosely):
            gaps = [min((_misfit(thing, how, one, loosely) for one in some), default=_NO) for how, some in anchors]
            if sum(gaps) < _NO and (owner is None or self._owner(thing) in (None, owner)):
                ranked.append((self._rank(thing, phrase, owner or me, suits, sum(gaps)), thing))
        return min(ranked, key=lambda pair: pair[0])[1] if ranked else None

    def still_fits(self, phrase: Phrase, thing: Thing, me: Avatar) -> bool:
        if is_gone(thing) or self._taken(thing, me):
            return False
        places = ((how, self.candidates(anchor, me, False)) for how, anchor in phrase.places)
        return all(any(_misfit(thing, how, one, False) < _NO for one in some) for how, some in places)

    def person(self, name: str) -> Avatar | None:
        alike = [avatar for avatar in self.company.world.avatars if avatar.name.casefold() == name.casefold()]
        return min(alike, key=lambda avatar: (avatar.remote, avatar.name != name), default=None)

    def _it(self, suits: Suits) -> Thing | None:
        if not self._recent or self._recent[0] is None:
            return None
        things = [thing for thing in self._recent if thing is not None and not is_gone(thing)]
        return next((thing for thing in things[:3] if suits and suits(thing)), None) or next(
            (thing for thing in things[:1] if thing is self._recent[0]), None
        )

    def _related(self, phrase: Phrase, me: Avatar) -> Avatar | None:
        """For "her husband" and "a drinker"."""
        role, owner = str(phrase.noun), self.person(phrase.owner) if phrase.owner else None
        players = [actor for actor in self.company.playing(role) if actor.avatar not in (me, owner)]
        found = [actor.avatar for actor in players if any(owner in (None, part.of) for part in actor.parts_in(role))]
        if owner in self.company.actors:
            found += [part.of for part in self.company.actors[owner].parts_in(role) if part.of is not None]
        return min(found or [actor.avatar for actor in players], key=lambda other: distance(me, other), default=None)

    def _called(self, phrase: Phrase, loosely: bool) -> list[Item | Landmark]:
        nouns = stems(str(phrase.noun))
        things = next((found for noun in nouns if (found := self._scenery.called(noun))), [])
        if "chair" in nouns and (loosely or not things):
            return self._scenery.called("seat")
        return things

    def candidates(self, phrase: Phrase, me: Avatar, loosely: bool) -> list[Thing]:
        """In "the cup on the table", any table will do."""
        if phrase.noun is not None and not (phrase.places or phrase.owner or phrase.adjectives):
            return [*self._called(phrase, loosely)]
        found = self.find(phrase, me, None, loosely)
        return [] if found is None else [found]

    def _rank(
        self, thing: Item | Landmark, phrase: Phrase, me: Avatar, suits: Suits, misfit: float
    ) -> tuple[float, ...]:
        """Lowest first."""
        adjectives, away = set(phrase.adjectives), distance(me, thing)
        described = len(adjectives & {*words_for(thing), *nouns_for(thing)})
        held, own = isinstance(thing, Item) and thing.holder is me, self._owner(thing) is me
        recency = self._recent.index(thing) if thing in self._recent else _REMEMBERED + 1
        unfit = (suits is not None and not suits(thing), -described)
        taken = self._taken(thing, me)
        if adjectives & {"farthest", "furthest", "far"}:
            return *unfit, taken, -away
        if adjectives & {"left", "right"}:
            return *unfit, taken, offset(thing, me)[0] * (1 if "left" in adjectives else -1)
        if phrase.determiner == "another":
            return *unfit, taken, held or own or recency == 0, misfit, away
        if phrase.places or adjectives & {"nearest", "closest"}:
            sitter = self._scenery.sitter(thing) if taken and is_seat(thing) else None
            meant = sitter is not None and any(
                how == "nearest" and at.person == sitter.name for how, at in phrase.places
            )
            return *unfit, sitter is not None and (suits is not None or not meant), round(misfit, 1), taken, away
        if phrase.owner:
            return *unfit, not held, not own, taken, away
        if phrase.determiner == "a":
            return *unfit, taken, not held, self._owner(thing) not in (None, me), away
        return *unfit, not held, taken and is_seat(thing), recency, taken, away

    def _owner(self, thing: Thing) -> Avatar | None:
        return thing.holder or self.company.owners.get(thing) if isinstance(thing, Item) else None

    def _taken(self, thing: Thing, me: Avatar) -> bool:
        if not isinstance(thing, Item):
            return False
        return thing.holder not in (None, me) or (is_seat(thing) and self._scenery.sitter(thing) not in (None, me))


_NO = 1e6


def is_placed(thing: Thing, relation: str, anchor: Thing) -> bool:
    return _misfit(thing, relation, anchor, False) < _NO


def _misfit(thing: Thing, relation: str, anchor: Thing, loosely: bool) -> float:
    """How far `thing` is from being just where the relation puts it, or `_NO` if it is not there at all."""
    if thing is anchor:
        return _NO
    away, (right, ahead), rise = gap(thing, anchor), offset(thing, anchor), thing.position[1] - anchor.position[1]
    if relation in ("nearest", "farthest"):
        return away if relation == "nearest" else -away
    held = isinstance(thing, Item) and thing.holder is not None
    if relation == "from" and isinstance(anchor, Avatar):
        return 0.0 if isinstance(thing, Item) and thing.holder is anchor else _NO
    if relation in ("on", "in", "from"):
        height = size_of(anchor)[1]
        if away < 0.1 and not held and (rise > 0.1 if 0 < height < 2 else abs(rise) < 0.1 or height >= 2):
            return away
        return away + 1 if loosely and (relation != "on" or not 0 < height < 2) else _NO
    sides = {
        "behind": ahead < 0,
        "in front of": ahead > 0,
        "left of": right > 0,  # as someone facing it sees it
        "right of": right < 0,
        "under": rise < 0,
        "above": rise > 0,
    }
    if sides.get(relation, True) and away <= NEAR:
        return away
    return away + NEAR * (not sides.get(relation, True)) if loosely else _NO

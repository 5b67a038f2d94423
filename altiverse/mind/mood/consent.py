"""What a player lets others do to their mood."""

import difflib
import re
from collections.abc import Callable, Collection, Iterable
from typing import Any

from altiverse import checks
from altiverse.errors import unknown
from altiverse.handles.guarded import Guarded
from altiverse.library.schema.kinds import Rule
from altiverse.mind.mood.people_set import KeyOf, PeopleSet, label_of
from altiverse.mind.mood.senders import PublicKey
from altiverse.state.store import Store

_STRICTNESS = ("allow", "ask", "forbid")


class Consent(Guarded, advice={"rules": "call `set`", "blocked": "call `block`", "withdrawn": "call `withdraw`"}):
    """Blocking a source or withdrawing consent works at any moment, even in a space that forces a mood."""

    def __init__(
        self, store: Store, changed: Callable[[], None], is_someone: Callable[[str], bool], key_of: KeyOf
    ) -> None:
        self._store, self._changed, self._is_someone = store, changed, is_someone
        self._rules: dict[str, Rule] = {}
        self._blocked, self._friends, self._muted, self._hidden = (PeopleSet(key_of, changed) for _ in range(4))
        self._trust_friends = False
        self._players: Rule = "allow"
        self._touch: Rule = "ask"
        self._withdrawn = False

    @property
    def rules(self) -> dict[str, Rule]:
        return dict(self._rules)

    @property
    def blocked(self) -> frozenset[str]:
        return frozenset(self._blocked)

    @property
    def friends(self) -> PeopleSet:
        return self._friends

    @property
    def muted(self) -> PeopleSet:
        """Players who are seen and not heard."""
        return self._muted

    @property
    def hidden(self) -> PeopleSet:
        """Players who are heard and not seen."""
        return self._hidden

    @property
    def trust_friends(self) -> bool:
        """Whether friends are let past the player's own "ask"."""
        return self._trust_friends

    @trust_friends.setter
    def trust_friends(self, trust: bool) -> None:
        self._trust_friends = checks.flag("trust_friends", trust)
        self._changed()

    @property
    def withdrawn(self) -> bool:
        return self._withdrawn

    @property
    def players(self) -> Rule:
        """The rule for what other players ask, on top of the rules for moods. It leaves items and the game alone."""
        return self._players

    @players.setter
    def players(self, rule: Rule) -> None:
        self._players = _checked(rule)
        self._changed()

    @property
    def touch(self) -> Rule:
        """The rule for gestures for two. Only other players are asked about: the game's own calls go ahead."""
        return self._touch

    @touch.setter
    def touch(self, rule: Rule) -> None:
        self._touch = _checked(rule)

    def set(self, mood: str, rule: Rule) -> None:
        """Allow, ask about or forbid one mood, or with "default" all the rest."""
        self._rules[checks.text("a mood's name", mood)] = _checked(rule)
        if mood != "default" and mood not in (moods := self._store.library.moods):  # kept, since a pack may add it
            self._store.warn_once(f"a consent rule has no effect here, as {unknown('mood', mood, moods)}")
        self._changed()

    def withdraw(self) -> None:
        """End every induction, and refuse new ones until `grant`."""
        self._withdrawn = True
        self._changed()

    def grant(self) -> None:
        """Undo `withdraw`: the rules that the player had hold again."""
        self._withdrawn = False
        self._changed()

    def block(self, source: Any) -> None:
        """Refuse whatever comes from an avatar or a kind of item, given as itself or by name."""
        self._blocked.add(source)
        label = label_of(source)
        # It is kept, and doubted only if it nearly names an item, since it may be someone who has yet to come.
        meant = _kind_meant(label, self._store.library.items) if isinstance(source, str) else None
        if meant and not self._is_someone(label):
            self._store.warn_once(
                f'blocking "{label:.80}" has no effect on items, as there is no such kind; did you mean "{meant}"?'
            )

    def unblock(self, source: Any) -> None:
        self._blocked.discard(source)

    def blocks(self, labels: Iterable[str]) -> bool:
        return self._blocked.matches(labels)

    def shuts_out(self, labels: Iterable[str]) -> bool:
        """Whether nothing at all may come from a source that goes by these names."""
        return self._withdrawn or self._blocked.matches(labels)

    def decide_touch(self, labels: Iterable[str], from_player: bool) -> Rule:
        if self._touch == "forbid" or self.shuts_out(labels := list(labels)):
            return "forbid"
        rule = max(self._touch, self._players, key=_STRICTNESS.index) if from_player else "allow"
        return "allow" if rule == "ask" and self._trusts(labels) else rule

    def decide(self, mood: str, labels: Iterable[str], space_rule: Rule, from_player: bool = False) -> Rule:
        """The strictest of the space's rule and the player's, except that a forcing space does not ask."""
        own: list[Rule] = [self._rules.get(mood) or self._rules.get("default") or "allow"]
        own += [self._players] if from_player else []
        if "forbid" in own or self.shuts_out(labels := list(labels)):
            return "forbid"
        own = ["allow"] if self._trusts(labels) else own
        return "force" if space_rule == "force" else max(space_rule, *own, key=_STRICTNESS.index)

    def _trusts(self, labels: Iterable[str]) -> bool:
        return self._trust_friends and self._friends.matches(each for each in labels if isinstance(each, PublicKey))


def _kind_meant(label: str, kinds: Collection[str]) -> str | None:
    if label in kinds:
        return None
    words = re.findall(r"[^\W_]+", label[:200].casefold())
    plain = "_".join(words)
    near = difflib.get_close_matches(plain, kinds, 1, 0.8)
    near += [kind for kind in kinds if plain in kind.split("_") or sorted(plain) == sorted(kind)]
    return next(iter(near), None)


def _checked(rule: Rule) -> Rule:
    checks.choice("consent rule", rule, _STRICTNESS)
    return rule

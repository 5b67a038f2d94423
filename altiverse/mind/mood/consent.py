"""What a player lets others do to their mood."""

import difflib
import re
from collections.abc import Callable, Collection, Iterable
from typing import Any

from altiverse import checks
from altiverse.errors import AltiverseError, unknown
from altiverse.handles.guarded import Guarded
from altiverse.library.schema.kinds import Rule
from altiverse.state.store import Store

_STRICTNESS = ("allow", "ask", "forbid")


def label_of(source: Any) -> str:
    """What a source is blocked by: an avatar's name or an item's kind, which outlast ids."""
    label = source if isinstance(source, str) else getattr(source, "name", None)
    if not isinstance(label, str):
        raise AltiverseError(f"a source must be an avatar, an item or a name, not {source!r:.80}")
    return label


class Consent(Guarded, advice={"rules": "call `set`", "blocked": "call `block`", "withdrawn": "call `withdraw`"}):
    """Blocking a source or withdrawing consent works at any moment, even in a space that forces a mood."""

    def __init__(self, store: Store, changed: Callable[[], None], is_someone: Callable[[str], bool]) -> None:
        self._store, self._changed, self._is_someone = store, changed, is_someone
        self._rules: dict[str, Rule] = {}
        self._blocked: set[str] = set()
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
        self._blocked.add(label := label_of(source))
        # It is kept, and doubted only if it nearly names an item, since it may be someone who has yet to come.
        meant = _kind_meant(label, self._store.library.items) if isinstance(source, str) else None
        if meant and not self._is_someone(label):
            self._store.warn_once(
                f'blocking "{label:.80}" has no effect on items, as there is no such kind; did you mean "{meant}"?'
            )
        self._changed()

    def unblock(self, source: Any) -> None:
        self._blocked.discard(label_of(source))
        self._changed()

    def shuts_out(self, labels: Iterable[str]) -> bool:
        """Whether nothing at all may come from a source that goes by these names."""
        return self._withdrawn or (bool(self._blocked) and not self._blocked.isdisjoint(labels))

    def decide_touch(self, labels: Iterable[str], from_player: bool) -> Rule:
        if self._touch == "forbid" or self.shuts_out(labels):
            return "forbid"
        return max(self._touch, self._players, key=_STRICTNESS.index) if from_player else "allow"

    def decide(self, mood: str, labels: Iterable[str], space_rule: Rule, from_player: bool = False) -> Rule:
        """The strictest of the space's rule and the player's, except that a forcing space does not ask."""
        own: list[Rule] = [self._rules.get(mood) or self._rules.get("default") or "allow"]
        own += [self._players] if from_player else []
        if "forbid" in own or self.shuts_out(labels):
            return "forbid"
        return "force" if space_rule == "force" else max(space_rule, *own, key=_STRICTNESS.index)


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

"""What a player lets others do to their mood."""

from collections.abc import Callable
from typing import Any, get_args

from altiverse.errors import AltiverseError, unknown
from altiverse.library.kinds import Rule

_STRICTNESS = ("allow", "ask", "forbid")


def label_of(source: Any) -> str:
    """What a source is blocked by: an avatar's name or an item's kind, which outlast ids."""
    label = source if isinstance(source, str) else getattr(source, "name", None)
    if not isinstance(label, str):
        raise AltiverseError(f"a source must be an avatar, an item or a name, not {source!r:.80}")
    return label


class Consent:
    """Blocking a source or withdrawing consent works at any moment, even in a space that forces a mood."""

    def __init__(self, changed: Callable[[], None]) -> None:
        self._changed = changed
        self._rules: dict[str, Rule] = {}
        self._blocked: set[str] = set()

    @property
    def rules(self) -> dict[str, Rule]:
        return dict(self._rules)

    @property
    def blocked(self) -> frozenset[str]:
        return frozenset(self._blocked)

    def set(self, mood: str, rule: Rule) -> None:
        """Allow, ask about or forbid one mood, or with "default" all the rest."""
        if rule not in _STRICTNESS:
            raise unknown("consent rule", rule, set(get_args(Rule)) - {"force"})
        self._rules[mood] = rule
        self._changed()

    def withdraw(self) -> None:
        """End every induction, and refuse new ones until `grant`."""
        self._rules = {"default": "forbid"}
        self._changed()

    def grant(self) -> None:
        """Leave it to the space again."""
        self._rules = {}

    def block(self, source: Any) -> None:
        """Refuse whatever comes from an avatar or a kind of item, given as itself or by name."""
        self._blocked.add(label_of(source))
        self._changed()

    def unblock(self, source: Any) -> None:
        self._blocked.discard(label_of(source))

    def decide(self, mood: str, source: str | None, space_rule: Rule) -> Rule:
        """The stricter of the space's rule and the player's, except that a forcing space does not ask."""
        own = self._rules.get(mood) or self._rules.get("default") or "allow"
        if own == "forbid" or source in self._blocked:
            return "forbid"
        return "force" if space_rule == "force" else max(own, space_rule, key=_STRICTNESS.index)

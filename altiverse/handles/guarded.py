"""On what a game holds, an assignment to a name of ours takes effect or raises. Other names are the game's own."""

import inspect
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from altiverse.errors import AltiverseError

Check = Callable[[str, Any], Any]  # given the name and the value, returns what to keep or raises


class AssignmentError(AltiverseError, AttributeError):
    pass


class Guarded:
    """Properties with no setter cannot be assigned, and methods only a function. A class names the rest:

    `fixed` attributes are given their value once, and changed only by `_update`. `checked` ones can be assigned.
    `advice` says what to do instead, for read-only names and for names that we lack but a game would expect to act.
    """

    _fixed: ClassVar[frozenset[str]] = frozenset()
    _checked: ClassVar[Mapping[str, Check]] = {}
    _advice: ClassVar[Mapping[str, str]] = {}
    _watched: ClassVar[frozenset[str]] = frozenset()

    def __init_subclass__(
        cls, fixed: str = "", checked: Mapping[str, Check] = {}, advice: Mapping[str, str] = {}, **others: Any
    ) -> None:
        super().__init_subclass__(**others)
        for base in cls.__bases__[1:]:  # attribute lookup would find only the first base's
            if issubclass(base, Guarded):
                cls._fixed, cls._watched = cls._fixed | base._fixed, cls._watched | base._watched
                cls._checked, cls._advice = {**base._checked, **cls._checked}, {**base._advice, **cls._advice}
        cls._fixed |= set(fixed.split())
        cls._checked = {**cls._checked, **checked}
        cls._advice = {**cls._advice, **{name: text for names, text in advice.items() for name in names.split()}}
        mixins = [base for base in reversed(cls.__bases__) if not issubclass(base, Guarded) and _is_ours(base)]
        own = {name: member for each in (*mixins, cls) for name, member in vars(each).items()}
        members = [name for name, member in own.items() if inspect.isfunction(member) or _is_read_only(member)]
        cls._watched |= {*cls._fixed, *cls._checked, *cls._advice, *(name for name in members if name[0] != "_")}
        settable = {name for name, member in own.items() if isinstance(member, property) and member.fset}
        cls._watched -= settable - cls._checked.keys()  # this class gives them a meaning
        cls._advice = {name: text for name, text in cls._advice.items() if name not in settable}

    if not TYPE_CHECKING:  # or a type checker would accept any misspelt attribute

        def __setattr__(self, name: str, value: Any) -> None:
            super().__setattr__(name, self._accepted(name, value) if name in self._watched else value)

    def _accepted(self, name: str, value: Any) -> Any:
        if check := self._checked.get(name):
            return check(name, value)
        if name in self._fixed and name not in vars(self):
            return value
        if inspect.isfunction(getattr(type(self), name, None)):
            if callable(value):
                return value
            advice = "it is a method"
        else:
            advice = self._advice.get(name, "it is only to be read")
        raise AssignmentError(f"{type(self).__name__}.{name} cannot be assigned: {advice}")

    def _update(self, **values: Any) -> None:
        """For whoever runs it: change attributes that are fixed to a game."""
        vars(self).update(values)


def _is_ours(base: type) -> bool:
    return base.__module__.startswith("altiverse.")


def _is_read_only(member: object) -> bool:
    return isinstance(member, property) and member.fset is None

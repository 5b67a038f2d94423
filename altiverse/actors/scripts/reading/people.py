"""Who a script has mentioned so far, which settles whom its names, titles and pronouns mean."""

from altiverse.actors.scripts.lines import Gender
from altiverse.actors.scripts.reading.english import gender_of


class People:
    def __init__(self) -> None:
        self.genders: dict[str, Gender | None] = {}
        self.words: set[str] = set()  # of all the names, in lower case
        self.titles: dict[str, str] = {}  # "bartender": who plays it
        self._known: set[str] = set()  # whose gender the script itself has settled
        self._recent: list[str] = []  # the most in mind first
        self._latest: list[str] = []  # those in the last clause
        self._group: tuple[str, ...] = ()

    def lookup(self, name: str) -> str | None:
        """Whatever its case, and by any one word of a longer name that is not shared."""
        wanted = name.casefold()
        exact = [known for known in self.genders if known.casefold() == wanted]
        partly = [known for known in self.genders if wanted in known.casefold().split()]
        return exact[0] if exact else partly[0] if len(partly) == 1 else None

    def named(self, name: str) -> str:
        if (known := self.lookup(name)) is not None:
            return known
        self.words.update(name.casefold().split())
        self.genders[name] = gender_of(name.split()[0]) or _by_ending(name.split()[0])
        return name

    def declare(self, name: str, gender: Gender) -> None:
        self.genders[name] = gender
        self._known.add(name)

    def mention(self, subjects: tuple[str, ...], others: list[str]) -> None:
        """A pronoun is likelier to mean the last subject than the last object."""
        self._latest = [*subjects, *others]
        self._recent = list(dict.fromkeys([*self._latest, *self._recent]))
        if len(subjects) > 1 or others:
            self._group = subjects if len(subjects) > 1 else tuple(dict.fromkeys([*subjects, *others]))

    def pronoun(self, gender: Gender, besides: tuple[str, ...] = ()) -> str | None:
        """The latest who could be meant. Failing that, a guess from a name gives way."""
        sure = [name for name in self._latest if self.genders[name] == gender]
        names = [name for name in (*sure, *self._recent, *self.genders) if name not in besides]
        fitting = [name for name in names if self.genders[name] in (gender, None)]
        chosen = next(iter(fitting or [name for name in names if name not in self._known]), None)
        if chosen is not None:
            self.declare(chosen, gender)
        return chosen

    def they(self) -> tuple[str, ...]:
        return self._group or tuple(self._recent[:2])


def _by_ending(name: str) -> Gender | None:
    return "female" if name.endswith(("a", "ine", "ette", "elle")) else "male" if name.endswith(("o", "us")) else None

"""What is wrong with a file, and where."""

import difflib
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

_MOST_PRINTED = 100
# Looking for a nearest name costs up to a millisecond, so a file with thousands of mistakes gets it for the first few.
_MOST_SUGGESTIONS = 100


class Mark(NamedTuple):
    """A place in a file. Lines and columns count from 1, and `source` is the whole line."""

    file: str
    line: int = 1
    column: int = 1
    source: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Problem(NamedTuple):
    mark: Mark
    message: str
    severity: Literal["error", "warning"] = "error"

    def __str__(self) -> str:
        return f"{self.mark}: {'warning: ' if self.severity == 'warning' else ''}{self.message}"

    def excerpt(self) -> str:
        """The source line with a caret under the column, or nothing when there is no line to show."""
        if not self.mark.source.strip():
            return ""
        start = max(0, self.mark.column - 81)
        shown = "".join(c if c.isprintable() else " " for c in self.mark.source[start : start + 116])
        return f"    {shown.rstrip()}\n    {' ' * (self.mark.column - 1 - start)}^"


class DefinitionError(ValueError):
    """A definition cannot be used. The message has a line for each of `problems`."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        lines = [str(problem) for problem in self.problems[:_MOST_PRINTED]]
        if len(self.problems) > _MOST_PRINTED:
            lines.append(f"... and {len(self.problems) - _MOST_PRINTED} more")
        return "\n".join(lines)


class UsageError(ValueError):
    """A call names something that the machine lacks, or passes a value that it cannot use."""


class Problems:
    """Collects problems, so that one pass reports them all."""

    def __init__(self) -> None:
        self._found: dict[Problem, None] = {}  # an anchor used twice has its mistakes listed once
        self.error_count = 0  # counts repeats too: compare it before and after a step to see whether the step failed

    def add(self, problem: Problem) -> None:
        self._found[problem] = None
        self.error_count += problem.severity == "error"

    def extend(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            self.add(problem)

    def error(self, mark: Mark, message: str) -> None:
        self.add(Problem(mark, message))

    def warn(self, mark: Mark, message: str) -> None:
        self.add(Problem(mark, message, "warning"))

    def unknown(self, mark: Mark, message: str, name: str, known: Iterable[str]) -> None:
        """An error about a misspelt `name`, with the nearest of `known` added to the message."""
        self.error(mark, message + (suggest(name, known) if len(self._found) < _MOST_SUGGESTIONS else ""))

    @property
    def all(self) -> list[Problem]:
        return sorted(self._found, key=lambda problem: problem.mark)

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.all if problem.severity == "error"]

    @property
    def warnings(self) -> list[Problem]:
        return [problem for problem in self.all if problem.severity == "warning"]

    def raise_errors(self) -> None:
        if self.error_count:
            raise DefinitionError(self.errors)


def failure(mark: Mark, message: str) -> DefinitionError:
    """The error for one problem that ends the reading."""
    return DefinitionError([Problem(mark, message)])


def quoted(text: object) -> str:
    """A user's text, fit for a one-line message."""
    shown = str(text)
    shown = shown if len(shown) <= 80 else shown[:77] + "..."
    return '"' + "".join(c if c.isprintable() else ascii(c)[1:-1] for c in shown) + '"'


def suggest(name: object, known: Iterable[str]) -> str:
    """The tail of a message about a misspelt name: the nearest match, or else the choices."""
    choices = sorted(known)
    by_lower_case = {choice.lower()[:200]: choice for choice in choices}
    wanted = str(name)[:200].lower()
    within = sorted((choice for choice in by_lower_case if wanted in re.split("[_/]", choice)), key=len)
    alike = difflib.get_close_matches(wanted, by_lower_case, n=5, cutoff=0.8 if within else 0.6)
    if nearest := [choice for choice in alike if _is_near(wanted, choice)] or within:
        return f"; did you mean {quoted(by_lower_case[nearest[0]])}?"
    if not choices:
        return ""
    shown = ", ".join(quoted(choice)[1:-1] for choice in choices[:16])
    return f"; choose from {shown}{', ...' if len(choices) > 16 else ''}"


def _is_near(wanted: str, choice: str) -> bool:
    """Nearly three quarters alike; or else, as a short word cannot be, one slip away or begun in the same way."""
    if difflib.SequenceMatcher(None, choice, wanted).ratio() >= 0.72:
        return True
    if len(wanted) == len(choice):
        return sum(map(str.__ne__, wanted, choice)) == 1 or sorted(wanted) == sorted(choice)
    return wanted.startswith(choice) or choice.startswith(wanted) or wanted[:4] == choice[:4]

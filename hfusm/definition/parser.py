"""The text of conditions and rules, parsed by recursive descent, with names resolved on the way."""

import contextlib
import math
import re
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple, NoReturn, Protocol, cast

from hfusm.conditions import COMPARISONS, HEDGES, Conclusion, Condition, Operator, Rule
from hfusm.definition.reader import MAX_DEPTH, Node, decimal_comma_message
from hfusm.problems import Mark, Problems, quoted
from hfusm.variables import Variable

MAX_LENGTH = 10_000
_TOKEN = re.compile(r""""[^"]*"|'[^']*'|[<>=!]=|&&|\|\||[^\s()\[\]<>=!,%&|~"]+|\S""")
_SYMBOLS = {"&": "and", "&&": "and", "|": "or", "||": "or", "~": "not", "!": "not"}
_BRACKETS = {"(": ")", "[": "]"}
_CONSTANTS = {"true": 1.0, "always": 1.0, "false": 0.0, "never": 0.0}
_ENDS = {"", "and", "or", "then", "with", ")", "]", ",", "%"}
_NOT_NAMES = {*_ENDS, *_BRACKETS, *COMPARISONS, "is", "=", "==", "!=", '"'}


class Scope(Protocol):
    """What the names in a condition can mean."""

    outputs: dict[str, Variable]
    faulty: set[str]  # variables and "variable is term" pairs whose own mistake is already reported

    def variable(self, name: str) -> Variable | None: ...
    def variable_names(self) -> Collection[str]: ...
    def find_states(self, name: str) -> list[str]: ...
    def state_names(self) -> Collection[str]: ...


class _Token(NamedTuple):
    name: str  # as written, less any quotes
    word: str  # in lower case, to compare with keywords
    start: int
    end: int


class _Abandoned(Exception):
    """The rest of the text cannot be understood; the reason has been reported."""


def parse_condition(node: Node, scope: Scope, problems: Problems) -> Condition | None:
    before = problems.error_count
    with contextlib.suppress(_Abandoned):
        parser = _Parser(node, scope, problems)
        parser.accept("if")
        condition = parser.either()
        parser.expect_end('"and" or "or"')
        return condition if problems.error_count == before and parser.is_sound else None
    return None


def parse_rule(node: Node, scope: Scope, problems: Problems) -> Rule | None:
    before = problems.error_count
    with contextlib.suppress(_Abandoned):
        parser = _Parser(node, scope, problems)
        if not parser.accept("if"):
            parser.unexpected('a rule: "if ... then ..."')
        condition = parser.either()
        parser.accept(",")
        if not parser.accept("then"):
            parser.unexpected('"and", "or" or "then"')
        rule = Rule(" ".join(parser.text.split()), condition, parser.conclusions(), node.mark)
        return rule if problems.error_count == before and parser.is_sound else None
    return None


def parse_conclusions(node: Node, scope: Scope, problems: Problems) -> tuple[Conclusion, ...] | None:
    before = problems.error_count
    with contextlib.suppress(_Abandoned):
        parser = _Parser(node, scope, problems)
        conclusions = parser.conclusions()
        return conclusions if problems.error_count == before and parser.is_sound else None
    return None


def match(name: str, known: Collection[str]) -> str | None:
    """`name` in `known`, whatever its case if that leaves no doubt: people shout whole rules."""
    if name in known:
        return name
    alike = [other for other in known if other.lower() == name.lower()]
    return alike[0] if len(alike) == 1 else None


class _Parser:
    def __init__(self, node: Node, scope: Scope, problems: Problems) -> None:
        self.text, self.origin, self.scope, self.problems = node.text or "", node.mark, scope, problems
        self.position, self.depth, self.is_sound = 0, 0, True
        if len(self.text) > MAX_LENGTH:
            problems.error(node.mark, f"this is longer than the limit of {MAX_LENGTH:,} characters")
            raise _Abandoned
        # Text that is folded over lines, or has escapes, is not found: its problems point at its start.
        self.column = node.mark.source.find(self.text, node.mark.column - 1, node.mark.column + len(self.text) + 40)
        self.tokens = [_token(found) for found in _TOKEN.finditer(self.text)]
        self.tokens.append(_Token("", "", len(self.text), len(self.text)))

    @property
    def next(self) -> _Token:
        return self.tokens[self.position]

    def word_after(self, ahead: int = 1) -> str:
        return self.tokens[min(self.position + ahead, len(self.tokens) - 1)].word

    def take(self) -> _Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def accept(self, *words: str) -> bool:
        if self.next.word not in words:
            return False
        self.position += 1
        return True

    def mark(self, token: _Token) -> Mark:
        return self.origin if self.column < 0 else self.origin._replace(column=self.column + token.start + 1)

    def abandon(self, token: _Token, message: str) -> NoReturn:
        self.problems.error(self.mark(token), message)
        raise _Abandoned

    def unexpected(self, wanted: str) -> NoReturn:
        self.abandon(self.next, f"expected {wanted}, found {quoted(self.next.name) if self.next.word else 'the end'}")

    def expect_end(self, wanted: str) -> None:
        if self.next.word:
            self.unexpected(wanted)

    def name(self, wanted: str) -> _Token:
        if self.next.word in _NOT_NAMES:
            self.unexpected(wanted)
        return self.take()

    def number(self) -> float:
        value = _number(self.next.word)
        if value is None:
            self.unexpected("a number")
        token = self.take()
        if written := re.match(r"-?\d+,\d+", self.text[token.start :]):
            self.abandon(token, decimal_comma_message(written[0]))
        return value

    def fraction(self, what: str) -> float:
        token, value = self.next, self.number()
        if not 0 <= value <= 1:
            self.abandon(token, f"{what} goes from 0 to 1, and {value:g} does not")
        return value

    def build(
        self, operator: str, first: _Token, *operands: Condition, name: str = "", term: str = "", number: float = 0.0
    ) -> Condition:
        text = " ".join(self.text[first.start : self.tokens[self.position - 1].end].split())
        return Condition(cast(Operator, operator), text, self.mark(first), operands, name, term, number)

    def joined(self, word: str, part: Callable[[], Condition]) -> Condition:
        first, operands = self.next, [part()]
        while self.accept(word):
            operands.append(part())
        return operands[0] if len(operands) == 1 else self.build(word, first, *operands)

    def either(self) -> Condition:
        return self.joined("or", lambda: self.joined("and", self.factor))

    def factor(self) -> Condition:
        first = self.next
        self.depth += 1
        self.check_depth(0)
        if first.word in HEDGES and self.word_after() != "is":
            self.take()
            condition = self.build(first.word, first, self.factor())
        elif first.word in _BRACKETS:
            self.take()
            condition = self.either()
            if not self.accept(_BRACKETS[first.word]):
                self.unexpected(f'"{_BRACKETS[first.word]}" to close the bracket')
        else:
            condition = self.clause()
        self.depth -= 1
        return condition

    def check_depth(self, more: int) -> None:
        if self.depth + more > MAX_DEPTH:
            self.abandon(self.next, f"the condition is nested deeper than the limit of {MAX_DEPTH} levels")

    def hedges(self) -> tuple[str, ...]:
        words: list[str] = []
        while self.next.word in HEDGES and self.word_after() not in _ENDS:  # last of all, it is a term's name
            words.append(self.take().word)
            self.check_depth(len(words))
        return tuple(words)

    def clause(self) -> Condition:
        first = self.next
        names_state = first.word in ("state", "in") and self.word_after() not in _NOT_NAMES
        if names_state:
            self.take()
        elif self.word_after() in _ENDS and self.scope.variable(first.name) is None:
            if first.word in _CONSTANTS:
                return self.build("constant", first, number=_CONSTANTS[self.take().word])
            if _number(first.word) is not None and not self.scope.find_states(first.name):
                return self.build("constant", first, number=self.fraction("a truth"))
        subject = self.name('a condition, such as "distance is near"')
        variable = None if names_state else self.scope.variable(subject.name)
        if self.next.word in ("=", "==", "!="):
            self.unexpected('"is", "<" or ">"')
        if self.next.word in COMPARISONS:
            comparison = self.take().word
            if variable is None:
                self.unknown_subject(subject, self.scope.variable_names())
            return self.build(comparison, first, number=self.number(), name=variable.name if variable else "")
        hedges, term = (self.hedges(), self.name("a term")) if self.accept("is") else ((), None)
        if variable and term and term.word == "active" and not match(term.name, variable.terms):
            variable = None if self.scope.find_states(subject.name) else variable
        if variable is None:
            condition = self.build("state", first, name=self.state(subject, term, names_state))
        elif term is None:
            condition = self.build("value", first, name=variable.name)
        else:
            condition = self.build("term", first, name=variable.name, term=self.term(variable, term))
        for hedge in reversed(hedges):
            condition = self.build(hedge, first, condition)
        return condition

    def term(self, variable: Variable, token: _Token) -> str:
        term = match(token.name, variable.terms)
        if term is None and f"{variable.name} is {token.name}" not in self.scope.faulty:
            message = f"{quoted(variable.name)} has no term {quoted(token.name)}"
            self.problems.unknown(self.mark(token), message, token.name, variable.terms)
        self.is_sound &= term is not None
        return term or ""

    def state(self, subject: _Token, term: _Token | None, only_states: bool) -> str:
        paths, mark = self.scope.find_states(subject.name), self.mark(subject)
        if not paths and (only_states or "/" in subject.name):
            self.problems.unknown(
                mark, f"there is no state {quoted(subject.name)}", subject.name, self.scope.state_names()
            )
        elif not paths:
            may_be_state = term is None or term.word == "active"
            self.unknown_subject(
                subject, [*self.scope.variable_names(), *(self.scope.state_names() if may_be_state else ())]
            )
        elif len(paths) > 1:
            self.problems.error(mark, f"{quoted(subject.name)} could be {' or '.join(map(quoted, paths[:4]))}")
        elif term is not None and term.word != "active":
            self.problems.error(self.mark(term), f'{quoted(subject.name)} is a state, and its only term is "active"')
        return paths[0] if paths else ""

    def unknown_subject(self, subject: _Token, known: Collection[str], what: str = "input, output or state") -> None:
        self.is_sound = False
        if subject.name not in self.scope.faulty:
            self.problems.unknown(self.mark(subject), f"there is no {what} {quoted(subject.name)}", subject.name, known)

    def conclusions(self) -> tuple[Conclusion, ...]:
        """`with` after the last conclusion alone weighs the whole rule. Otherwise it weighs its own, as `%` does."""
        conclusions: list[Conclusion] = []
        weights: list[float | None] = []
        while not conclusions or self.accept("and", ","):
            conclusions.append(self.conclusion(self.scope.outputs))
            weights.append(None)
            if self.accept("with"):
                self.accept("weight")
                weights[-1] = self.fraction("a weight")
        self.expect_end('"and" or "with"')
        if all(weight is None for weight in weights[:-1]):
            weights = weights[-1:] * len(weights)
        return tuple(
            conclusion if weight is None else conclusion._replace(weight=conclusion.weight * weight)
            for conclusion, weight in zip(conclusions, weights, strict=True)
        )

    def conclusion(self, outputs: Mapping[str, Variable]) -> Conclusion:
        subject = self.name('a conclusion, such as "energy is low"')
        if not self.accept("is"):
            self.unexpected('"is"')
        hedges, term = self.hedges(), self.name("a term")
        weight = self.fraction("a weight") if self.accept("%") else 1.0
        if output := match(subject.name, outputs):
            return Conclusion(output, self.term(outputs[output], term), hedges, weight)
        if self.scope.variable(subject.name):
            self.abandon(subject, f"{quoted(subject.name)} is an input, and a rule can only set an output")
        self.unknown_subject(subject, outputs, "output")
        return Conclusion("", "")


def _token(found: re.Match[str]) -> _Token:
    text = found[0]
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
    return _Token(text[1:-1] if is_quoted else text, _SYMBOLS.get(text, text.lower()), *found.span())


def _number(word: str) -> float | None:
    try:
        return value if math.isfinite(value := float(word)) else None
    except ValueError:
        return None

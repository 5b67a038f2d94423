"""Keeps track of which conditions govern which lines, as a script is read."""

from altiverse.actors.scripts.lines import Branch, Line, ScriptCondition
from altiverse.actors.scripts.reading.phrases import Unreadable
from altiverse.actors.scripts.reading.tokens import Token

Branches = tuple[Branch, ...]
_DEEPEST = 32


class Scopes:
    """A condition that comes first governs the rest of its sentence. One that comes last governs its own clause."""

    def __init__(self, lines: list[Line]) -> None:
        self._lines = lines
        self._open: Branches = ()  # for the lines to come
        self._until: ScriptCondition | None = None
        self._waiting: Token | None = None  # a conjunction that has no line yet
        self._alternative: Branches | None = None  # what "otherwise" would mean
        self._earlier: Branches | None = None  # the same, at the end of the last sentence
        self._clause = 0  # the first of the lines that a condition after them would govern
        self._last = 0  # the first line of the last verb
        self._is_closed = True  # no later line joins that clause
        self._conditions: list[ScriptCondition] = []

    def begin_sentence(self) -> None:
        self._open, self._until, self._waiting, self._conditions = (), None, None, []
        self._earlier, self._alternative, self._is_closed = self._alternative, None, True

    def give_up(self) -> None:
        """A sentence could not be read. It may have had an "if", so an "otherwise" after it is no second mistake."""
        self._alternative = ()

    def end_sentence(self, tokens: list[Token], delay: float) -> None:
        if self._waiting or (delay and self._open):
            token = self._waiting or tokens[0]
            raise Unreadable(token, f'"{token.text}" needs someone to do something, as in "Betty waits"')
        is_vague = any(fact.how_many in ("any", "another") for each in self._conditions for fact in each.facts)
        if is_vague and (word := next((t for t in tokens if t.word in ("they", "them", "their")), None)):
            raise Unreadable(word, f'I cannot tell whom "{word.text}" means here; use a name')

    def lead(self, token: Token, condition: ScriptCondition, is_nested: bool) -> None:
        if not (self._waiting or is_nested):  # "..., but if ..."
            standing = [b for b in self._open[:1] if b.condition.word != "if" == condition.word]
            self._open = tuple(standing)
        self._waiting = token
        self._conditions.append(condition)
        if condition.word == "until":
            self._until = condition
        else:
            self._open = self._branch(token, condition, self._open)

    def otherwise(self, token: Token) -> None:
        self._open, self._waiting = self._take_alternative(token), token

    def add(self, first: int, joined: bool) -> None:
        """The lines from `first` on have just been read. `joined` is true of "waves" in "sits and waves"."""
        if self._is_closed or self._waiting or not joined:
            self._clause = first
        for line in self._lines[first:]:
            line.branches = self._open
        self._last, self._is_closed = first, False
        if self._until is not None:
            self._keep_up(self._waiting, self._until)
        self._waiting = None

    def take_delay(self) -> float:
        """Time that passes before a clause passes whether or not its condition holds."""
        line = self._lines[self._clause]
        delay, line.delay = line.delay, 0.0
        return delay

    def trail(self, token: Token, condition: ScriptCondition) -> None:
        if condition.word == "until" and self._is_closed and self._conditions[-1].word == "whenever":
            raise Unreadable(token, f'"{token.text}" cannot end a "whenever", which stands for the rest of the play')
        self._conditions.append(condition)
        self._is_closed = True
        if condition.word == "until":
            self._keep_up(token, condition)
            return
        branches = self._branch(token, condition, self._lines[self._clause].branches)
        for line in self._lines[self._clause :]:
            line.branches = branches

    def trailing_otherwise(self, token: Token) -> None:
        branches = self._take_alternative(token)
        for line in self._lines[self._clause :]:
            line.branches = branches

    def _branch(self, token: Token, condition: ScriptCondition, outer: Branches) -> Branches:
        if len(outer) >= _DEEPEST:
            raise Unreadable(token, f"conditions may lie at most {_DEEPEST} deep")
        wanted = token.word != "unless"
        if condition.word == "if":
            # After "If he is sad, ... If he is angry, ...", "otherwise" means neither.
            last = self._alternative or self._earlier
            is_series = last and not outer and all(_is_alike(b.condition, condition) for b in last)
            self._alternative = (*(last if last and is_series else outer), Branch(condition, not wanted))
        return (*outer, Branch(condition, wanted))

    def _take_alternative(self, token: Token) -> Branches:
        if (branches := self._earlier if self._alternative is None else self._alternative) is None:
            raise Unreadable(token, f'"{token.text}" needs an "if" or an "unless" just before it')
        self._alternative = self._earlier = None
        return branches

    def _keep_up(self, token: Token | None, condition: ScriptCondition) -> None:
        line = self._lines[-1]
        token = token or Token("word", "until", int(condition.where.rpartition(":")[2]))
        if line.until or line.seconds is not None or line.aspect == "stop" or not line.actors:
            raise Unreadable(token, f'"{line.wording}" cannot be kept up "{token.text}" something happens')
        for each in self._lines[self._last :]:
            each.until = condition


def _is_alike(one: ScriptCondition, other: ScriptCondition) -> bool:
    first, second = one.facts[0], other.facts[0]
    return one.word == "if" and (first.people, first.kind) == (second.people, second.kind)

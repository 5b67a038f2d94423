"""Replies by pattern rules, written in YAML, in the manner of ELIZA."""

import os
import re
from collections import Counter
from typing import Annotated

from msgspec import Meta, Struct, field

from altiverse import checks
from altiverse.actors.talking.conversation import Conversation
from altiverse.library.library import ContentError
from hfusm import DefinitionError
from hfusm.definition.conversion import convert
from hfusm.definition.reader import read_file
from hfusm.problems import Problems

Lines = Annotated[list[str], Meta(min_length=1)]
_WORD = re.compile(r"\*|\w+(?:'\w+)*")
_SLOT = re.compile(r"\{(\w+)\}")
_MOST_WORDS = 60  # of a line that is matched
_CONTRACTIONS = {"can't": "cannot", "won't": "will not", "n't": " not", "'m": " am", "'re": " are", "'ve": " have"}
_CONTRACTIONS |= {"'ll": " will", "what's": "what is", "it's": "it is", "that's": "that is", "who's": "who is"}
_REFLECTIONS = {"i": "you", "me": "you", "my": "your", "mine": "yours", "myself": "yourself", "am": "are"}
_REFLECTIONS |= {"you": "me", "your": "my", "yours": "mine", "yourself": "myself"}


class ChatRule(Struct, forbid_unknown_fields=True):
    hear: Annotated[Lines, Meta(description="patterns: words in a row, anywhere in the line, where * is any words")]
    say: Annotated[Lines, Meta(description="taken in turn; {1} is what the first * matched, {name} and {me} names")]
    end: Annotated[bool, Meta(description="the conversation is over")] = False

    def __post_init__(self) -> None:
        stars = min(pattern.count("*") for pattern in self.hear)
        if not all(map(_words, self.hear)):
            raise ValueError("a pattern needs a word or a *")
        _check_slots(self.say, stars)


class RuleFile(Struct, forbid_unknown_fields=True):
    open: Annotated[Lines, Meta(description="lines that begin a conversation")]
    otherwise: Annotated[Lines, Meta(description="for when no rule matches")]
    rules: Annotated[list[ChatRule], Meta(description="the first that matches answers")] = field(default_factory=list)

    def __post_init__(self) -> None:
        _check_slots([*self.open, *self.otherwise], 0)


class ChatRules:
    """A reply function."""

    instant = True

    def __init__(self, definition: RuleFile) -> None:
        self.definition = definition
        self._turns: Counter[str] = Counter()

    def __call__(self, conversation: Conversation) -> str | None:
        if conversation.heard is None:
            return self._fill(self.definition.open, conversation, [])
        earlier = [text for who, text in conversation.lines[:-1] if who != conversation.me]
        if earlier and (last := self._rule_for(earlier[-1])) and last[0].end:
            return None
        if found := self._rule_for(conversation.heard):
            return self._fill(found[0].say, conversation, found[1])
        return self._fill(self.definition.otherwise, conversation, [])

    def _rule_for(self, line: str) -> tuple[ChatRule, list[list[str]]] | None:
        """A * does not reach across the end of a sentence."""
        sentences = [_words(sentence.replace("*", " "))[:_MOST_WORDS] for sentence in re.split("[.!?;]", line)[:8]]
        for rule in self.definition.rules:
            for pattern in map(_words, rule.hear):
                for words in sentences:
                    if (captured := _match(pattern, words)) is not None:
                        return rule, captured
        return None

    def _fill(self, lines: list[str], conversation: Conversation, captured: list[list[str]]) -> str:
        line = lines[self._turns[lines[0]] % len(lines)]
        self._turns[lines[0]] += 1
        slots = {str(number): _reflect(words) for number, words in enumerate(captured, 1)}
        slots |= {"name": conversation.partner, "me": conversation.me}
        return _SLOT.sub(lambda slot: slots[slot[1]], line)


def load_chat_rules(path: str | os.PathLike[str]) -> ChatRules:
    """Raises an AltiverseError with a `file:line:column` line for each mistake."""
    problems = Problems()
    try:
        definition = convert(
            read_file(checks.path("a file of rules", path)).without("format", "label", "description"),
            RuleFile,
            problems,
        )
    except DefinitionError as error:
        raise ContentError(error.problems) from None
    if definition is None or problems.error_count:
        raise ContentError(problems.errors)
    return ChatRules(definition)


def _check_slots(lines: list[str], stars: int) -> None:
    known = ["name", "me", *map(str, range(1, stars + 1))]
    for slot in (slot for line in lines for slot in _SLOT.findall(line) if slot not in known):
        raise ValueError(f"nothing fills {{{slot}}}; here there are {', '.join(f'{{{name}}}' for name in known)}")


def _words(text: str) -> list[str]:
    text = text.replace("’", "'")
    for short, full in _CONTRACTIONS.items():
        text = re.sub(rf"{short}\b", full, text, flags=re.IGNORECASE)
    return _WORD.findall(text)


def _match(pattern: list[str], words: list[str]) -> list[list[str]] | None:
    """What each * matched: at least a word. Taking each run of words at its first place needs no backtracking."""
    runs = [run.split() for run in " ".join(pattern).casefold().split("*")]
    folded, at = [word.casefold() for word in words], 0
    captured: list[list[str]] = []
    for index, run in enumerate(runs):
        if index and not run and index == len(runs) - 1:
            return [*captured, words[at:]] if at < len(words) else None
        places = range(at + (index > 0), len(words) - len(run) + 1)
        if (found := next((place for place in places if folded[place : place + len(run)] == run), None)) is None:
            return None
        captured += [words[at:found]] if index else []
        at = found + len(run)
    return captured


def _reflect(words: list[str]) -> str:
    """From their point of view to ours."""
    text = " ".join(_REFLECTIONS.get(word.casefold(), word) for word in words)
    return re.sub(r"\bme are\b", "I am", text)

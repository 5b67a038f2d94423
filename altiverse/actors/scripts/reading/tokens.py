"""Turns a file, as people save one, into words, quotations and punctuation."""

import re
import unicodedata
from collections.abc import Container
from pathlib import Path
from typing import Literal, NamedTuple

from altiverse.actors.scripts.lines import ScriptError
from altiverse.actors.scripts.reading.english import is_adverb
from hfusm.definition.text import NOT_TEXT, decode

LARGEST = 1_000_000  # bytes
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\xad\x1a"))
_WITHIN = r"(?:(?!\n[ \t]*\n)[^{}])*"  # a quotation may run over lines, but not over a blank one
_HEADING = (
    r"(?m:^)[ \t]*(?:(?i:scene|act)[ ](?:\d+|[IVX]+|(?i:one|two|three|four|five))\b[^\n]*|(?:INT|EXT)\.[^\n]*"
    r"|(?i:the[ ]end|curtain)\.?[ \t]*(?m:$))"
)
_PATTERN = rf"""(?P<comment>(?:(?m:^)[ \t]*\#|\#(?!\d)|//)[^\n]* | {_HEADING})
    | ["“„«](?P<quote>{_WITHIN.format('"“”»')})["”“»]
    | (?<!\w)['‘](?P<single>(?:[^'’\n]|['’](?=\w))*)['’]
    | (?P<bullet>(?m:^)[ \t]*(?:[-*•]|\d+[.)])[ \t]+(?=\D))
    | (?P<number>\d+(?:[.,]\d+)?|(?<!\S)\.\d+)
    | (?P<word>(?:Mrs?|Ms|Dr|Prof|St)\.|[^\W\d_](?:[\w\u0300-\u036f\u0900-\u0963]|['’-](?=\w))*(?:(?<=s)['’])?)
    | (?P<mark>[^\s()\[\]])"""
# What is said after a colon stays as typed. There, a comment's mark has a space on either side and no number after it.
_SPOKEN = r"""(?<=:)(?<!\d:)\s*(?!\#\s|//)(?P<spoken>[^\s"“„«'‘](?:(?![ \t](?:\#|//)(?!\S)(?![ ]\d))[^\n])*)"""
_TOKEN, _SCRIPT_TOKEN = (re.compile(pattern, re.VERBOSE) for pattern in (_PATTERN, f"{_SPOKEN} | {_PATTERN}"))


class Token(NamedTuple):
    kind: Literal["word", "number", "quote", "mark", "end"]
    text: str
    line: int
    opens_line: bool = False

    @property
    def word(self) -> str:
        """In lower case; empty for a quotation, so that what is said is never taken for a direction."""
        return "" if self.kind == "quote" else self.text.casefold()


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST + 1)
    except (OSError, ValueError) as error:
        raise ScriptError(f"{path}: the script cannot be read: {getattr(error, 'strerror', None) or error}") from None
    if len(data) > LARGEST:
        raise ScriptError(f"{path}: the script is larger than the limit of 1 MB")
    try:
        return decode(data)
    except UnicodeDecodeError:
        raise ScriptError(f"{path}:1: {NOT_TEXT}") from None


def tokenise(text: str, *, dialogue: bool = False) -> list[Token]:
    """The last token is of the kind "end". With `dialogue`, the line after a colon is a quotation."""
    text = unicodedata.normalize("NFC", re.sub("\r\r?\n|[\r\x85\u2028\u2029]", "\n", text)).translate(_INVISIBLE)
    tokens: list[Token] = []
    line, counted, last_line = 1, 0, 0
    for match in (_SCRIPT_TOKEN if dialogue else _TOKEN).finditer(text):
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        kind, opens = str(match.lastgroup), line > last_line
        if kind in ("comment", "bullet"):
            continue
        if kind in ("quote", "single", "spoken"):
            tokens.append(Token("quote", " ".join(match[kind].split()), line, opens))
        elif kind == "word":
            tokens.append(Token("word", match[0].replace("’", "'"), line, opens))
        else:
            tokens.append(Token("number" if kind == "number" else "mark", match[0], line, opens))
        last_line = line + match[0].count("\n")
    return [*tokens, Token("end", "", line, True)]


class Cursor:
    """A place in a list of tokens."""

    def __init__(self, tokens: list[Token], defined: Container[str] = ()) -> None:
        self.tokens, self.at, self._defined = tokens, 0, defined
        self.understood: set[int] = set()  # the places of words that matched something known

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[min(self.at + ahead, len(self.tokens) - 1)]

    def at_adverb(self) -> bool:
        """A word that the packs define is none, however it ends: "chilly", "butterfly"."""
        return is_adverb(word := self.peek().word) and word not in self._defined

    def take(self) -> Token:
        token = self.peek()
        self.at = min(self.at + 1, len(self.tokens) - 1)
        return token

    def skip(self, *phrases: str) -> str:
        """Pass over the first of the phrases that comes next, and return it. Empty if none does."""
        for phrase in phrases:
            words = phrase.split()
            if all(self.peek(index).word == word for index, word in enumerate(words)):
                self.accept(len(words))
                return phrase
        return ""

    def accept(self, count: int = 1) -> str:
        """Take words that are understood, and return them in lower case."""
        self.understood.update(range(self.at, self.at + count))
        return " ".join(self.take().word for _ in range(count))

    def since(self, start: int) -> str:
        return " ".join(token.text for token in self.tokens[start : self.at])

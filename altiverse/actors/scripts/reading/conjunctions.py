"""The words that begin a condition, and what part of a sentence each one governs."""

import re
from collections.abc import Iterator

from altiverse.actors.scripts.reading.english import FULL_STOPS, words_in
from altiverse.actors.scripts.reading.tokens import Token

CONJUNCTIONS = ("if", "unless", "when", "whenever", "until")
_ALIKE = {
    "if": "only if, provided that, providing that, provided, on condition that",
    "unless": "except if, except when",
    "when": "only when, only once, as soon as, the moment that, the moment, the instant, once",
    "whenever": "every time that, every time, each time that, each time, any time, anytime",
    "until": "up until, till, til",
    "otherwise": "or else, or otherwise, else, in which case",
}
_SYNONYMS = [(phrase.split(), word) for word, phrases in _ALIKE.items() for phrase in phrases.split(", ")]
_FIRST_WORDS = {words[0] for words, _ in _SYNONYMS}
_SUBJECTS = words_in("he she they it the someone somebody anyone anybody everyone everybody nobody no both")
_IF_NOT = re.compile(r"if (?:not|(?:\S+ ){1,2}(?:is|are|does|do|has|have)(?: not|n't)) ,")
_CONTRACTED = {"he's": ("he", "is"), "she's": ("she", "is"), "it's": ("it", "is"), "they're": ("they", "are")}
_NOMINATIVES = {"him": "he", "her": "she", "them": "they", "someone": "someone"}
_NEGATIONS = (["does", "not"], ["do", "not"], ["doesn't"], ["don't"])
# After these, a condition may belong to what is asked or told: "asks if she is sad", "tells him to sit when ...".
_REPORTS = re.compile(
    r"\b(?:(?:ask|beg|invite|tell|see|notice|check|wonder|think)s?\b(?! for| an? )|(?:say|order)s? .*\b(?:that|to)\b)"
)


def with_plain_conjunctions(tokens: list[Token]) -> list[Token]:
    """Make "as soon as" into "when", "if not," into "otherwise", and so on."""
    result: list[Token] = []
    at, tokens = 0, _with_subjects_last(_with_waits(tokens))
    while at < len(tokens):
        token, (length, word) = tokens[at], _synonym(tokens, at)
        if token.word in _CONTRACTED and result and result[-1].word in (*CONJUNCTIONS, "and", "or"):
            result += [token._replace(text=word, opens_line=False) for word in _CONTRACTED[token.word]]
        else:
            result.append(token._replace(text=word.title() if token.text[0].isupper() else word) if word else token)
        at += length
    return result


def _with_waits(tokens: list[Token]) -> list[Token]:
    """Make "waits for Ann to wave" into "waits until Ann wave", which reads the same."""
    result, dropped = list(tokens), set()
    for at in (at for at, token in enumerate(tokens[:-4]) if token.word in ("wait", "waits")):
        name = 2 if tokens[at + 2].word == "the" else 1
        ahead = [token.word for token in tokens[at + 1 : at + name + 4]]
        is_person = name == 2 or ahead[1] in _NOMINATIVES or tokens[at + 2].text[:1].isupper()
        if is_person and ahead[0] == "for" and ahead[-2] == "to" and ahead[-1] != "arrive":
            result[at + 1] = tokens[at + 1]._replace(text="until")
            result[at + 2] = tokens[at + 2]._replace(text=_NOMINATIVES.get(ahead[1], tokens[at + 2].text))
            dropped.add(at + name + 2)
    return [token for at, token in enumerate(result) if at not in dropped]


def _with_subjects_last(tokens: list[Token]) -> list[Token]:
    """Make "Tom, if he is sad, sits" into "If Tom is sad, Tom sits"."""
    result = list(tokens)
    for at in (
        at for at, token in enumerate(tokens[2:-2]) if token.word in CONJUNCTIONS and tokens[at + 1].word == ","
    ):
        name, ahead = tokens[at], [token.word for token in tokens[at + 2 : at + 20]]
        begins = name.opens_line or tokens[at - 1].word in FULL_STOPS
        if begins and name.text.istitle() and name.word not in ("otherwise", "else", "then") and "," in ahead:
            end, subject = at + 2 + ahead.index(","), name._replace(opens_line=False)
            if tokens[end + 1].text.islower() and tokens[end + 1].word not in _SUBJECTS:
                clause = [subject if ahead[1] in ("he", "she") else tokens[at + 3], *tokens[at + 4 : end + 1]]
                result[at : end + 1] = [name._replace(text=ahead[0].title()), *clause, subject]
    return result


def _synonym(tokens: list[Token], at: int) -> tuple[int, str]:
    if tokens[at].word != "if" and tokens[at].word not in _FIRST_WORDS:
        return 1, ""
    ahead, before = [token.word for token in tokens[at : at + 8]], tokens[at - 1]
    begins = tokens[at].opens_line or before.kind != "word" or before.word in ("and", "but")
    if begins and (found := _IF_NOT.match(" ".join(ahead))):
        return found[0].count(" "), "otherwise"
    for words, plain in _SYNONYMS:
        if ahead[: len(words)] == words:
            after = tokens[at + len(words)]
            has_subject = after.word in _SUBJECTS or (after.kind == "word" and after.text[0].isupper())
            if plain != "otherwise":
                fits = has_subject and not after.opens_line
            elif words[0] == "in":  # "unless he is sad, in which case ..."
                fits = "unless" in (token.word for token in tokens[max(at - 12, 0) : at])
            else:
                fits = begins or words[0] == "or" or (has_subject and before.word not in _SUBJECTS)
            if fits:
                return len(words), plain
    return 1, ""


def pieces(run: list[Token], in_condition: bool) -> Iterator[tuple[list[Token], bool]]:
    """Cuts a run of words into orders (True), which may hold idioms, and the rest."""
    piece: list[Token] = []
    for token in run:
        if token.word in (*CONJUNCTIONS, "otherwise") and not in_condition:
            piece, token = _without_negation(piece, token)
            yield piece, token.word == "otherwise" or not is_report(piece)
            piece, in_condition = [], token.word != "otherwise"
            yield [token], False
        elif token.word in (",", ";", "then") and (in_condition or not piece):
            yield [*piece, token], False
            piece, in_condition = [], False
        else:
            piece.append(token)
    if piece:
        yield piece, not in_condition


def is_report(clause: list[Token]) -> bool:
    words = " ".join(token.word for token in clause)
    return not any(token.kind == "quote" for token in clause) and _REPORTS.search(words) is not None


def ends_condition(token: Token) -> bool:
    return token.word in (*FULL_STOPS, ",", ";", "then") or (token.kind == "quote" and token.text.endswith(","))


def _without_negation(order: list[Token], conjunction: Token) -> tuple[list[Token], Token]:
    """ "Does not sit until" is "sits when", and "does not sit unless" is "sits if"."""
    words = [token.word for token in order]
    plain = {"until": "when", "unless": "if"}.get(conjunction.word)
    for at in range(len(words) if plain else 0):
        for negation in _NEGATIONS:
            if words[at : at + len(negation)] == negation and not {"and", "but", "then", ","} & {*words[at:-1]}:
                return order[:at] + order[at + len(negation) :], conjunction._replace(text=str(plain))
    return order, conjunction

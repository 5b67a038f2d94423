"""Rewrites idioms and the habits of playscripts into the plain sentences that the reader knows."""

import re

from altiverse.actors.scripts.reading.conjunctions import CONJUNCTIONS, ends_condition, pieces, with_plain_conjunctions
from altiverse.actors.scripts.reading.english import FULL_STOPS
from altiverse.actors.scripts.reading.qualifiers import QUALIFIERS
from altiverse.actors.scripts.reading.tokens import Token, tokenise

_NAME = r"(?-i:[^\W\d_a-z][\w'.-]*)"
_BARE = r"(?-i:(?!(?:he|she|they|the|an?|then|every\w+|\w+ly|\w+ed|\w*[^s\W]s)\b)[a-z])"  # "wave", but not "waves"
_PARTS = {
    "WHO": rf"(?:{_NAME}(?: {_NAME})?|he|she|they|the \w+)",
    "WHOM": rf"(?:{_NAME}(?: {_NAME})?|him|her|them|everyone|the \w+)",
    "DOING": "(?:smil|laugh|frown|grinn|cry|sigh|nodd|wav|yawn|shrugg|trembl|giggl|sobb|glar|blush)ing",
    "MOVES": "(?:go|goe|walk|run|stroll|hurrie|hurry|move)s?",
    # It takes in a bare verb after "and", and stops short of a word that the reader must see.
    "CLAUSE": rf"(?:(?! and (?!{_BARE})| but | then | [,;] | (?:{'|'.join(sorted(QUALIFIERS - {'?'}))})\b).)+",
}
# Tried in order, on words and marks with one space between them.
_RULES = (
    (r"^(enter|exit) (WHO(?:(?: ,| and) WHO)*)$", lambda found: f"{found[2]} {found[1].lower()}s"),
    (r"^exeunt(?: omnes| all)?$", "Everyone exits"),
    (r"^(WHO) ((?:\w+ly|to WHOM)(?: ,? ?(?:\w+ly|to WHOM))?) :$", r"\1 says \2 :"),
    (r"^(WHO) (DOING) :$", r"\1 \2 while \1 says :"),
    (r"^(DOING) , (WHO) (?!and )", lambda found: f"{found[2]} {found[1].lower()} while {found[2]} "),
    (r"^(WHO) , (DOING) , ", r"\1 \2 while \1 "),
    (r"^(WHO) , (?:who is (CLAUSE)|((?:the|a|an) \w+)) , (?!and )", r"\1 is \3\2 and "),
    (r"\b(?:both|all|the two|the three) of them\b", "they"),
    (r"^(?:nobody|no one) (?:moves|speaks|answers|says anything)$", "A moment passes"),
    (r"\b(?:does not|doesn't|do not|don't) (?!hesitate|fail|forget|refuse|only|just)CLAUSE|\bsays nothing\b", "pauses"),
    (r"(?<= )(?-i:manages? to|proceeds? to|goes on to) (?=(?-i:[a-z]))", ""),
    (r"\b(waits? for WHOM) to arrive\b", r"\1"),
    (r"\b(?:tells?|asks?|begs?|orders?|invites?) (WHOM) to (CLAUSE)", r'tells \1 "Please \2."'),
    (r"\b(?:tells? (WHOM)|says? to (WHOM)) that CLAUSE(?=$| (?:, )?then )", r"talks to \1\2"),
    (r"\bsays? that CLAUSE(?=$| (?:, )?then )", "talks"),
    (r"\bintroduces? (?:himself|herself|themselves) to\b", "greets"),
    (r"\bacts? as\b(?! if| though)", "is"),
    (r"\bis married to\b", "is the spouse of"),
    (rf"\b(friend of {_NAME})'s$", r"\1"),
    (r"^(WHO) (?:is|are) (on the (?:sofa|couch|stool|chair|armchair))", r"\1 sits \2"),
    (r"^(WHO) (?:is|are) (?=(?:at|by|near|beside|next to|behind|in front of|on|in) (?!love))", r"\1 stands "),
    (r"\bbursts? (?:into tears|out crying)", "cries"),
    (r"\bbursts? (?:into laughter|out laughing)", "laughs"),
    (r"\b(?:holds?|takes?) (his|her|\w+'s) hand\b", r"touches \1 hand"),
    (r"\breturns? (?=(?:the|his|her|it|\w+'s) )", "gives "),
    (r"\b(turns?|switch(?:es)?) (it|the \w+) (on|off)\b(?! (?:the|his|her)\b)", r"\1 \3 \2"),
    (r"\b(?:starts?|puts? on) (?=(?:the|some|a) (?:jukebox|music|song|record|radio)\b)", "turns on "),
    (r"\bstops? (?=the (?:jukebox|music|song|record|radio)\b)", "turns off "),
    (r"\btakes? (\w+(?: few| couple of)? (?:step|pace)s?)\b", r"steps \1"),
    (r"\b(MOVES|paces?|wanders?) (?:up and down|back and forth|to and fro)\b", r"\1 about"),
    (r"\b(MOVES) home\b", r"\1 out"),
    (rf"\b(WHO) (?:MOVES with|leads|takes|escorts) ({_NAME}|him|her) (?=to )", r"\1 and \2 walk "),
    (r"\bthe (?:other|far|opposite) (?:side|end) of the room\b", "the far corner"),
    (r"\bthe (?:front|end|edge|side|top|foot) of (?=the )", ""),
    (r"\bto where (WHO) (?:is|stands|sits)(?: standing| sitting)?\b", r"to \1"),
    (rf"\b(the(?: \w+){{1,3}}) (?:that|which|where) ({_NAME}) (?:is sitting|sits)(?: on| in| at)?\b", r"\1 nearest \2"),
    (r" with an? (?:smile|grin|sigh|laugh|frown|nod|shrug|wink|yawn)\b", lambda found: f" and does{found[0][5:]}"),
    (r"\b(and (?:him|her)) walk\b", lambda found: f"and {'he' if 'him' in found[1] else 'she'} walk"),
)  # fmt: skip
_COMPILED = [
    (re.compile(re.sub("|".join(sorted(_PARTS, reverse=True)), lambda part: _PARTS[part[0]], pattern), re.I), plain)
    for pattern, plain in _RULES
]
_LONGEST = 60  # words; a longer run is no idiom


def plainly(tokens: list[Token]) -> list[Token]:
    """What is said, in quotation marks or after a colon, is left as it is, and so are conditions."""
    result: list[Token] = []
    run: list[Token] = []
    spoken = in_condition = False

    def flush() -> None:
        nonlocal in_condition
        for piece, is_order in pieces(run, in_condition):
            result.extend(_rewritten(piece) if is_order else piece)
        for token in run:
            in_condition = token.word in CONJUNCTIONS or (in_condition and not ends_condition(token))
        run.clear()

    for token in with_plain_conjunctions(tokens):
        if token.opens_line or token.kind == "quote" or token.word in FULL_STOPS:
            flush()
            spoken &= not token.opens_line
            in_condition &= not ends_condition(token)
        if spoken or token.kind in ("quote", "end") or token.word in FULL_STOPS:
            result.append(token)
            continue
        run.append(token)
        if token.word == ":":
            flush()
            spoken = True
    return result


def _rewritten(run: list[Token]) -> list[Token]:
    if not 0 < len(run) <= _LONGEST:
        return run
    text = written = " ".join(token.text for token in run)
    for pattern, plain in _COMPILED:
        text = pattern.sub(plain, text)
    if text == written:
        return run
    first = run[0]
    tokens = tokenise(text)[:-1]
    return [token._replace(line=first.line, opens_line=first.opens_line and not n) for n, token in enumerate(tokens)]

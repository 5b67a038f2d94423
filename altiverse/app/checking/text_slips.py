"""Warns of text that is valid YAML, but is not read as it was typed."""

import re
from pathlib import Path

from hfusm.definition.reader import Node, read_file
from hfusm.problems import DefinitionError, Problem, Problems, quoted

_FREE_TEXT = {"say", "label", "description", "keywords", "clip"}
# A comment has a space after its # or two before it, and is more than a number.
_CUT_OFF = re.compile(r"\s?#[^\s#]|\s*#\d|\s# \d+\W*$")
_BULLET = re.compile("\\s*[\u2010-\u2015\u2212\u2022\u2023\u2043\u00b7\u25aa\u25cb\u25cf\u25e6\uf0a7\uf0b7]\\s")


def text_slips(path: Path, all_text: bool = False) -> list[Problem]:
    """Unless `all_text`, a # is doubted only in what people will read or type, since names hold none."""
    problems = Problems()
    try:
        pending = [(read_file(path), all_text)]
    except DefinitionError:
        return []  # it is reported as an error
    for node, is_text in pending:
        if isinstance(node.value, list):
            pending += [(child, is_text) for child in node.value]
        elif isinstance(node.value, dict):
            pending += [(child, all_text or key in _FREE_TEXT) for key, child in node.value.items()]
            for key in filter(_BULLET.match, node.value):
                problems.warn(node.value[key].key_mark, _bullet_message(key))
        else:
            _doubt_scalar(node, is_text, problems)
    return problems.all


def _doubt_scalar(node: Node, is_text: bool, problems: Problems) -> None:
    before, written = node.mark.source[: node.mark.column - 1], node.mark.source[node.mark.column - 1 :]
    if written.startswith(("'", '"', "|", ">")):
        return
    if written.startswith(node.raw):
        rest, below = written[len(node.raw) :], ""
    else:  # it goes on in the next line, which YAML joins to this one
        rest, below = "", node.raw.removeprefix(written.rstrip())
    if is_text and _CUT_OFF.match(rest):
        read = f"only {quoted(node.raw)}" if node.raw else "nothing"
        message = f"an unquoted # starts a comment, so {read} is read; put the whole text in quotes"
        problems.warn(node.mark._replace(column=len(before + node.raw) + rest.index("#") + 1), message)
    # On the key's own line a dash may open a line of dialogue, as it does in French and Russian.
    if _BULLET.match(node.raw) and (not before.strip() or node.raw[0] not in "\u2014\u2015"):
        problems.warn(node.mark, _bullet_message(node.raw))
    elif _BULLET.match(below):
        problems.warn(node.mark, _bullet_message(below.strip()))


def _bullet_message(text: str) -> str:
    return (
        f"{quoted(text[0])} does not start a list, so {quoted(text)} is read as one piece of text;"
        ' type a plain hyphen, "-", or put the text in quotes'
    )

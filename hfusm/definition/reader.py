"""YAML 1.2 to nodes that remember where they were written.

PyYAML only parses. Its own loader follows YAML 1.1, lets the last of two equal keys win, and has no limits.
"""

import contextlib
import math
import os
import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from hfusm.definition.text import NOT_TEXT, decode
from hfusm.problems import Mark, Problems, failure, quoted, suggest

MAX_BYTES = 1 << 20
MAX_DEPTH = 48
MAX_NODES = 100_000

_TOO_MANY = f"the file has more than the limit of {MAX_NODES:,} nodes, with aliases expanded"
_TOO_DEEP = f"the file is nested deeper than the limit of {MAX_DEPTH} levels"
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_LINE_BREAK = re.compile("\r\n?|[\x85\u2028\u2029]")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_ODD_SPACES = dict.fromkeys([0xA0, 0x2007, 0x2009, 0x202F], " ") | {0xFEFF: ""}
_NUMBER = re.compile(r"[-+]?(?:([0-9]+)|(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?)")
_RADIX = re.compile(r"0x[0-9a-fA-F]{1,16}|0o[0-7]{1,22}")
_NOT_FINITE = re.compile(r"[-+]?\.(?:inf|nan)", re.IGNORECASE)
_COLOUR = re.compile(r"(?<=[\s\[,])#(?:[0-9a-fA-F]{8}|[0-9a-fA-F]{6}|[0-9a-fA-F]{3})(?=\s*(?:$|[#,\]}]))")
_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(["", "~", "null", "Null", "NULL"]),
    **dict.fromkeys(["true", "True", "TRUE"], True),
    **dict.fromkeys(["false", "False", "FALSE"], False),
}
_TEXT_TAGS = {"!", "tag:yaml.org,2002:str"}
_TAGS = {None, *_TEXT_TAGS, *(f"tag:yaml.org,2002:{name}" for name in ("int", "float", "bool", "null", "map", "seq"))}


@dataclass(slots=True, eq=False)
class Node:
    """A value and its place. `raw` is a scalar as written, so that `true` or `010` can serve as a name."""

    mark: Mark
    value: "bool | int | float | str | list[Node] | dict[str, Node] | None"
    raw: str = ""
    key_mark: Mark = None  # type: ignore[assignment]  # where its key is; its own place when it has no key

    def __post_init__(self) -> None:
        self.key_mark = self.key_mark or self.mark

    def plain(self) -> Any:
        """The value as ordinary Python data."""
        if isinstance(self.value, dict):
            return {key: child.plain() for key, child in self.value.items()}
        if isinstance(self.value, list):
            return [child.plain() for child in self.value]
        return self.value

    @property
    def text(self) -> str | None:
        """A scalar as text; None for null, a list or a mapping."""
        if self.value is None or isinstance(self.value, list | dict):
            return None
        return self.raw or str(self.value)

    @property
    def mapping(self) -> "dict[str, Node]":
        """The entries of a mapping; empty for anything else."""
        return self.value if isinstance(self.value, dict) else {}

    def get(self, key: str) -> "Node | None":
        """The entry `key` of a mapping, unless it is absent or null."""
        child = self.mapping.get(key)
        return None if child is None or child.value is None else child

    def at(self, *path: str | int) -> "Node":
        """The node down `path`, or the last one on the way that exists: a place to hang a message on."""
        node = self
        for step in path:
            if isinstance(step, str) and step in node.mapping:
                node = node.mapping[step]
            elif isinstance(step, int) and isinstance(node.value, list) and step < len(node.value):
                node = node.value[step]
            else:
                break
        return node

    def without(self, *keys: str) -> "Node":
        if not isinstance(self.value, dict):
            return self
        return Node(self.mark, {k: v for k, v in self.value.items() if k not in keys}, "", self.key_mark)


def read_file(path: str | os.PathLike[str], name: str | None = None) -> Node:
    """Read a YAML file, or raise DefinitionError. Messages call it `name`, by default its path."""
    name = os.fspath(path) if name is None else name
    try:
        if Path(path).is_dir():
            raise failure(Mark(name), "this is a folder, not a YAML file")
        with Path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise failure(Mark(name), "there is no such file") from None
    except (OSError, ValueError) as error:
        raise failure(Mark(name), f"the file cannot be read: {getattr(error, 'strerror', None) or error}") from None
    return read_text(data, name)


def read_text(text: str | bytes, name: str = "<text>") -> Node:
    """Read YAML, or raise DefinitionError. An empty document is an empty mapping."""
    if len(text) > MAX_BYTES or (isinstance(text, str) and len(text.encode(errors="replace")) > MAX_BYTES):
        raise failure(Mark(name), "the file is larger than the limit of 1 MB")
    try:
        text = text if isinstance(text, str) else decode(text)
    except UnicodeDecodeError:
        raise failure(Mark(name), NOT_TEXT) from None
    # Web pages and word processors leave no-break spaces, and macOS writes an accent apart from its letter.
    text = _LINE_BREAK.sub("\n", text).rstrip("\x1a")
    if not text.isascii():
        text = normalised(text.translate(_ODD_SPACES))
    builder = _Builder(name, text.split("\n"))
    if control := _CONTROL.search(text):
        before = text[: control.start()]
        mark = builder.mark_at(before.count("\n"), len(before) - before.rfind("\n") - 1)
        raise failure(mark, f"the control character U+{ord(control[0]):04X} is not allowed; is this a text file?")
    try:
        with contextlib.suppress(yaml.YAMLError):  # met again below, after the problems that come before it
            builder.check_limits(text)
        for event in yaml.parse(text, _LOADER):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        builder.problems.error(*builder.diagnose(error))
    except (yaml.YAMLError, UnicodeError, OverflowError) as error:
        builder.problems.error(Mark(name), f"this is not valid YAML: {' '.join(str(error).split())}")
    builder.problems.raise_errors()
    return builder.root or Node(builder.mark_at(0, 0), {})


def normalised(name: str) -> str:
    """`name` with its accents composed, as the reader stores all text."""
    # Composing is quadratic in a run of combining marks, and no writing has long ones.
    if name.isascii() or re.search("[\u0300-\u036f]{64}", name):
        return name
    return unicodedata.normalize("NFC", name)


def merge(base: Node, override: Node, problems: Problems | None = None) -> Node:
    """`override` laid over `base`: mappings merge by key, null deletes, and anything else replaces."""
    if not isinstance(base.value, dict) or not isinstance(override.value, dict):
        return override
    merged = dict(base.value)
    for key, child in override.value.items():
        if child.value is not None:
            merged[key] = merge(merged[key], child, problems) if key in merged else child
        elif key in merged:
            del merged[key]
        elif not child.raw:
            merged[key] = child  # a bare `rest:` that deletes nothing adds an empty entry
        elif problems is not None:
            problems.warn(child.key_mark, f"there is no {quoted(key)} to delete{suggest(key, base.value)}")
    return Node(override.mark, merged, "", override.key_mark)


@dataclass(slots=True)
class _Open:
    """A list or mapping that is still being read."""

    node: Node
    anchor: str | None
    key: Node | None = None
    merged: dict[str, Node] = field(default_factory=dict)


class _Builder:
    """Turns parser events into nodes. An alias shares what its anchor holds."""

    def __init__(self, name: str, lines: list[str]) -> None:
        self.name, self.lines = name, lines
        self.problems = Problems()
        self.root: Node | None = None
        self.open: list[_Open] = []
        self.anchors: dict[str, Node] = {}

    def mark_at(self, line: int, column: int) -> Mark:
        if line >= len(self.lines):
            line, column = len(self.lines) - 1, len(self.lines[-1])
        return Mark(self.name, line + 1, column + 1, self.lines[line])

    def check_limits(self, text: str) -> None:
        """A pass of its own that builds nothing, so that a refusal is quick. Aliases are counted, never expanded."""
        nodes = 0
        anchors: dict[str | None, tuple[int, int]] = {}  # size and height
        stack: list[list[Any]] = [[None, 0, 0]]  # anchor, nodes before it, greatest depth within
        event: Any
        for event in yaml.parse(text, _LOADER):
            kind, depth = type(event), len(stack) - 1
            if kind is yaml.ScalarEvent:
                nodes += 1
            elif kind is yaml.AliasEvent:
                size, height = anchors.get(event.anchor, (1, 0))
                nodes, depth = nodes + size, depth + height
            elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
                stack.append([event.anchor, nodes, 0])
                nodes, depth = nodes + 1, depth + 1
            elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                anchor, before, depth = stack.pop()
                anchors[anchor] = (nodes - before, depth - len(stack) + 1)
            stack[-1][2] = max(stack[-1][2], depth)
            if nodes > MAX_NODES or depth > MAX_DEPTH:
                mark = self.mark_at(event.start_mark.line, event.start_mark.column)
                raise failure(mark, _TOO_MANY if nodes > MAX_NODES else _TOO_DEEP)

    def take(self, event: Any) -> None:
        kind = type(event)
        if kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            done = self.open.pop()
            if done.merged:
                done.node.value = done.merged | done.node.mapping
            self._place(done.node, done.anchor)
        elif isinstance(event, yaml.NodeEvent):
            self._start(event)

    def _start(self, event: Any) -> None:
        kind, mark = type(event), self.mark_at(event.start_mark.line, event.start_mark.column)
        if kind is yaml.AliasEvent:
            if event.anchor not in self.anchors:
                hint = suggest(event.anchor, self.anchors)
                raise failure(mark, f"no anchor {quoted(event.anchor)} is complete before this alias{hint}")
            node = self.anchors[event.anchor]
            self._place(Node(node.mark, node.value, node.raw), None)
            return
        if event.tag not in _TAGS:
            self.problems.error(mark, f"the tag {quoted(event.tag)} is not supported; quote text that starts with !")
        if kind is yaml.ScalarEvent:
            is_text = event.tag in _TEXT_TAGS or (event.style and event.tag is None)
            value = event.value if is_text else self._scalar(event.value, mark)
            self._place(Node(mark, value, event.value), event.anchor)
        else:
            self.open.append(_Open(Node(mark, {} if kind is yaml.MappingStartEvent else []), event.anchor))

    def _scalar(self, raw: str, mark: Mark) -> bool | int | float | str | None:
        if raw in _WORDS:
            if not raw:
                self._check_colour(mark)
            return _WORDS[raw]
        if raw[0] not in "+-.0123456789":
            return raw
        if number := _NUMBER.fullmatch(raw):
            if number[1] and len(raw) < 20:
                return int(raw)
            if math.isfinite(value := float(raw)):
                return value
        elif _RADIX.fullmatch(raw):
            return int(raw, 0)
        elif not _NOT_FINITE.fullmatch(raw):
            return raw
        self.problems.error(mark, f"{quoted(raw)} is not a finite number: NaN and infinity are not allowed")
        return 0.0

    def _check_colour(self, mark: Mark) -> None:
        """A value is missing at `mark`: perhaps it was taken for a comment."""
        colour = _COLOUR.search(mark.source, mark.column - 1, mark.column + 80)
        if colour and not mark.source[mark.column - 1 : colour.start()].strip():
            self.problems.error(mark._replace(column=colour.start() + 1), _colour_message(colour[0]))

    def _place(self, node: Node, anchor: str | None) -> None:
        if anchor:
            self.anchors[anchor] = node
        if not self.open:
            if node.value is not None and self.root is not None:
                raise failure(node.mark, 'a file holds one YAML document; remove the "---" before this one')
            self.root = self.root if node.value is None else node
            return
        parent = self.open[-1]
        if isinstance(parent.node.value, list):
            parent.node.value.append(node)
        elif parent.key is None:
            parent.key = node
        else:
            key, parent.key = parent.key, None
            self._add_entry(parent, key, node)

    def _add_entry(self, parent: _Open, key: Node, node: Node) -> None:
        name, entries = key.raw, parent.node.mapping
        node.key_mark = key.mark
        is_bare = node.value is None and not node.raw
        if isinstance(key.value, list | dict) or not name:
            self.problems.error(key.mark, "a key must be a name; is a comma, a colon or a bracket misplaced?")
        elif name == "<<":
            for source in node.value if isinstance(node.value, list) else [node]:
                if not isinstance(source.value, dict):
                    self.problems.error(key.mark, '"<<" merges a mapping or a list of mappings, as in "<<: *base"')
                for inherited, child in source.mapping.items():
                    parent.merged.setdefault(inherited, child)
        elif is_bare and (written := _decimal_comma(key)):
            self.problems.error(key.mark, decimal_comma_message(written))
        elif is_bare and ":" in name.rstrip(":"):
            self.problems.error(key.mark, _colon_message(name))
        elif name in entries:
            first = entries[name].key_mark.line
            self.problems.error(key.mark, f"duplicate key {quoted(name)}: it is already on line {first}")
        else:
            entries[name] = node

    def diagnose(self, error: yaml.MarkedYAMLError) -> tuple[Mark, str]:
        """The likely cause of a syntax error, in a designer's words where it is a common one."""
        marks = [self.mark_at(at.line, at.column) for at in (error.problem_mark, error.context_mark) if at]
        mark, problem = (marks or [Mark(self.name)])[0], error.problem or ""
        if "nesting depth" in problem:  # the parser looks ahead, and can reach its own limit first
            return mark, _TOO_DEEP
        above = self.mark_at(max(0, mark.line - 2), 0)
        for near in marks:
            if tab := re.match(r"[ -]*\t", near.source):
                return near._replace(column=tab.end()), "YAML does not allow tabs in indentation; use spaces"
        for near in marks:
            if (colour := _COLOUR.search(near.source)) and re.search(
                r"[:\[,]\s*$", near.source[: colour.start()][-80:]
            ):
                return near._replace(column=colour.start() + 1), _colour_message(colour[0])
        for near in [*marks, above]:
            if (tight := re.match(r"\s*([\w.]+:[^\s:]+)", near.source)) and (":" in problem or "mapping" in problem):
                return near._replace(column=tight.start(1) + 1), _colon_message(tight[1])
        if mark.source.startswith("```"):
            return mark, "remove the ``` lines, which belong to the page that this was copied from"
        if mark.source.startswith(("<<<<<<<", "=======", ">>>>>>>")):
            return mark, "the file holds an unresolved merge conflict"
        if "mapping values" in problem:
            return mark, 'a ":" is not expected here: check the indentation, or quote text that holds ": "'
        if "expected key" in problem or "expected '-'" in problem:
            return mark, "this does not line up with the entries above it: check the indentation and the quotes"
        context = f" {error.context} that starts on line {marks[-1].line}" if error.context and marks else ""
        return mark, f"this is not valid YAML: {problem}{context}"


def _decimal_comma(key: Node) -> str | None:
    """`{a: 0,5}` is a mapping with the keys `a` and `5`."""
    before = key.mark.source[max(0, key.mark.column - 24) : key.mark.column - 1]
    whole = re.search(r"-?[0-9]+,$", before) if key.raw.isdigit() else None
    return whole[0] + key.raw if whole else None


def decimal_comma_message(written: str) -> str:
    return f"{quoted(written)} has a decimal comma; write numbers with a point, as {written.replace(',', '.')[:40]}"


def _colon_message(written: str) -> str:
    return f"{quoted(written)} needs a space after the colon: {quoted(written.replace(':', ': ', 1))}"


def _colour_message(colour: str) -> str:
    return f'an unquoted # starts a comment; put the colour in quotes: "{colour}"'

"""The tree of records that an FBX file holds, from its binary or its text form."""

import base64
import re
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from altiverse.errors import AltiverseError
from altiverse.models.files import Budget
from hfusm.definition.text import decode

_MAGIC = b"Kaydara FBX Binary"
_MAX_DEPTH = 32
_RECORD_COST, _VALUE_COST = 160, 40  # about the bytes that Python takes for each
_SCALARS = {ord(code): kind for code, kind in zip("BCZYILFD", "BBbhiqfd", strict=True)}
_ARRAYS = {ord(code): kind for code, kind in zip("bcilfd", ("u1", "u1", "i4", "i8", "f4", "f8"), strict=True)}
_TEXT_START = re.compile(r"\s*(;\s*FBX|(;.*\s+)*+FBXHeaderExtension\s*:)")
_TOKEN = re.compile(
    r"""(?:[\s,]++|;.*)*+(?:
        \*\d+\s*\{\s*(?:a\s*:)?(?P<array>[^}]*+)\}
      | (?P<name>[A-Za-z_][\w|.-]*+)[ \t]*+:
      | "(?P<text>[^"]*+)"
      | (?P<brace>[{}])
      | (?P<word>[^\s,{}";]++)
      | (?P<end>\Z))""",
    re.VERBOSE,
)
_ESCAPES = {"&quot;": '"', "&cr;": "\r", "&lf;": "\n"}


def damaged(what: str) -> AltiverseError:
    return AltiverseError(f"it is truncated or damaged: {what}; download or export it again")


@dataclass(frozen=True, eq=False, slots=True)
class _Deflated:
    """An array that is inflated only if it is used. Its size has been counted against the budget."""

    data: memoryview
    kind: np.dtype[Any]
    count: int

    def inflated(self) -> NDArray[Any]:
        size = self.count * self.kind.itemsize
        try:
            data = zlib.decompressobj().decompress(self.data, size + 1)
        except zlib.error:
            data = b""
        if len(data) != size:
            raise damaged("a compressed array is not as long as it says")
        return np.frombuffer(data, self.kind)


@dataclass(eq=False, slots=True)
class FbxRecord:
    name: str
    values: list[Any]
    children: list["FbxRecord"]

    def all(self, name: str) -> Iterator["FbxRecord"]:
        return (child for child in self.children if child.name == name)

    def child(self, name: str) -> "FbxRecord":
        """An empty record stands for one that is absent."""
        return next(self.all(name), None) or FbxRecord(name, [], [])

    def text(self, place: int = 0) -> str:
        value = self.values[place] if place < len(self.values) else ""
        return value if isinstance(value, str) else ""

    def integer(self, place: int = 0) -> int | None:
        value = self.values[place] if place < len(self.values) else None
        return value if isinstance(value, int) else None

    def blob(self) -> bytes:
        """Embedded bytes, which the text form holds as pieces of base64."""
        try:
            pieces = [base64.b64decode(each + "==") if isinstance(each, str) else each for each in self.values]
        except ValueError:
            raise damaged("an embedded file is not base64") from None
        return b"".join(piece for piece in pieces if isinstance(piece, bytes | memoryview))

    def array(self) -> NDArray[Any]:
        if self.values and isinstance(self.values[0], _Deflated):
            self.values[0] = self.values[0].inflated()
        if self.values and isinstance(self.values[0], np.ndarray):
            return self.values[0]
        return np.array([value for value in self.values if isinstance(value, int | float)], np.float64)

    def floats(self, width: int = 1) -> NDArray[np.float64]:
        """As (count, width). It may hold NaN."""
        values = self.array().astype(np.float64)
        if len(values) % width:
            raise damaged(f"its {self.name} do not come in sets of {width}")
        return values.reshape(-1, width)

    def integers(self) -> NDArray[np.int64]:
        values = self.array()
        return np.asarray(np.clip(np.nan_to_num(values), -9e18, 9e18) if values.dtype.kind == "f" else values, np.int64)


def is_fbx(data: bytes) -> bool:
    return data.startswith(_MAGIC) or bool(_TEXT_START.match(decode(data[:2048], "replace")))


def read_records(data: bytes, budget: Budget) -> FbxRecord:
    return _Binary(data, budget).read() if data.startswith(_MAGIC) else _read_text(decode(data, "replace"), budget)


def _check_version(version: int) -> None:
    if version < 7000:
        raise AltiverseError(
            f"it is FBX {version / 1000:.1f}, and only 7.0 (of 2010) and later are read; export it again as FBX 2014 "
            "or later, or convert it with Autodesk's FBX Converter"
        )


class _Binary:
    def __init__(self, data: bytes, budget: Budget) -> None:
        if len(data) < 40:
            raise damaged(f"it has only {len(data)} bytes")
        self.data, self.budget = memoryview(data), budget
        self.order = ">" if data[22] else "<"
        (version,) = struct.unpack_from(self.order + "I", data, 23)
        _check_version(version)
        self.header = struct.Struct(self.order + ("QQQB" if version >= 7500 else "IIIB"))
        self.sizes = struct.Struct(self.order + "III")
        self.scalars = {code: struct.Struct(self.order + kind) for code, kind in _SCALARS.items()}
        self.length = struct.Struct(self.order + "I")

    def read(self) -> FbxRecord:
        try:
            return FbxRecord("", [], self._records(27, len(self.data), 0))
        except (struct.error, IndexError):
            raise damaged("a record runs past its end") from None

    def _records(self, at: int, limit: int, depth: int) -> list[FbxRecord]:
        data, header, records = self.data, self.header, []
        while at < limit:
            end, count, size, letters = header.unpack_from(data, at)
            if end == 0:  # an empty record closes a list
                break
            start = at + header.size + letters
            if not start + size <= end <= limit or count > size or depth > _MAX_DEPTH:
                raise damaged(f"the record at byte {at:,} does not fit")
            self.budget.spend(_RECORD_COST + _VALUE_COST * count)
            values = self._values(data[start : start + size], count)
            children = self._records(start + size, end, depth + 1) if start + size < end else []
            records.append(FbxRecord(str(data[start - letters : start], "latin-1"), values, children))
            at = end
        return records

    def _values(self, data: memoryview, count: int) -> list[Any]:
        values: list[Any] = []
        at = 0
        for _ in range(count):
            code = data[at]
            if scalar := self.scalars.get(code):
                values += scalar.unpack_from(data, at + 1)
                at += 1 + scalar.size
            elif code in b"SR":
                start = at + 5
                at = start + self.length.unpack_from(data, at + 1)[0]
                values.append(data[start:at] if code == ord("R") else str(data[start:at], "utf-8", "replace"))
            elif code in _ARRAYS:
                length, deflated, size = self.sizes.unpack_from(data, at + 1)
                kind, body = np.dtype(self.order + _ARRAYS[code]), data[at + 13 : at + 13 + size]
                if not deflated and len(body) != length * kind.itemsize:
                    raise damaged("an array is not as long as it says")
                self.budget.spend(length * kind.itemsize)
                values.append(_Deflated(body, kind, length) if deflated else np.frombuffer(body, kind))
                at += 13 + size
            else:
                raise damaged(f"it has a value of the unknown type {code}")
        if at > len(data):
            raise damaged("a value runs past the end of its record")
        return values


def _read_text(text: str, budget: Budget) -> FbxRecord:
    if version := re.search(r"FBXVersion\s*:\s*(\d{1,9})", text[:8192]):
        _check_version(int(version[1]))
    elif version := re.match(r"\s*;\s*FBX (\d)\.(\d)", text):
        _check_version(int(version[1]) * 1000 + int(version[2]) * 100)
    text = text.replace("\r", "\n") if "\n" not in text[:8192] else text
    budget.spend(8 * text.count(",") + _RECORD_COST * text.count(": "))
    root = FbxRecord("", [], [])
    open_records, record, at = [root], root, 0
    while (token := _TOKEN.match(text, at)) and (kind := token.lastgroup) != "end":
        assert kind is not None
        value, at = token[kind], token.end()
        budget.spend(_VALUE_COST)
        if kind == "name":
            record = FbxRecord(value, [], [])
            open_records[-1].children.append(record)
        elif kind == "text":
            record.values.append(re.sub("&(quot|cr|lf);", lambda m: _ESCAPES[m[0]], value) if "&" in value else value)
        elif kind == "word":
            record.values.append(_scalar(value))
        elif kind == "array" and (array := _array(value)) is not None:
            record.values.append(array)
        elif value == "{" and len(open_records) <= _MAX_DEPTH:
            open_records.append(record)
        elif value == "}" and len(open_records) > 1:
            record = open_records.pop()
        else:
            token = None
            break
    if token is None or len(open_records) > 1:
        line = text.count("\n", 0, at) + 1
        raise damaged(f"line {line:,} cannot be read" if token is None else 'a "{" is never closed')
    return root


def _scalar(word: str) -> int | float | str:
    try:
        return int(word) if len(word) <= 20 and word.lstrip("-").isdecimal() else float(word)
    except ValueError:
        return word


def _array(text: str) -> NDArray[Any] | None:
    text = text.replace(",", " ").strip()
    if "#" in text or "(" in text:  # how Windows prints what is not a number: 1.#QNAN, -nan(ind)
        text = re.sub(r"(?<!\S)[-+]?(1\.#|nan\()\S*", "nan", text)
    try:
        # Times and bit patterns need all their digits, so whole numbers stay whole.
        values = np.fromstring(text, np.float64 if re.search(r"[^\d\s-]", text) else np.int64, sep=" ")
    except (ValueError, DeprecationWarning):
        return None
    return values

"""A saved game on disk: JSON with a format number and a checksum, written in one step."""

import codecs
import hashlib
import json
import os
import tempfile
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from altiverse.errors import AltiverseError

FORMAT = 1
LARGEST = 64_000_000  # bytes
_MARK = "altiverse_save"
Data = TypeVar("Data")


class _Wrapping(msgspec.Struct, forbid_unknown_fields=True):
    altiverse_save: int
    game: dict[str, Any]
    checksum: str | None = None  # whoever edits the file by hand takes it out


def write_game(path: Path, game: Any) -> None:
    """Whatever happens, the file holds either the old game or the new one."""
    plain = msgspec.json.decode(msgspec.json.encode(game))
    data = msgspec.json.format(
        msgspec.json.encode({_MARK: FORMAT, "checksum": _checksum(plain), "game": plain}), indent=1
    )
    if len(data) > LARGEST:
        raise AltiverseError(f"it would be larger than the limit of {LARGEST:,} bytes")
    try:
        target = Path(os.path.realpath(path))  # a link stays a link
        if target.exists() and not target.is_file():
            raise AltiverseError("it is not a file")
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".saving-") as folder:
            draft = Path(folder, "draft")
            with draft.open("wb") as file:
                file.write(data + b"\n")
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        raise AltiverseError(error.strerror or str(error)) from None


def read_game(path: Path) -> dict[str, Any]:
    try:
        if not path.is_file():
            raise AltiverseError("it is not a file" if path.exists() else "there is no such file")
        with path.open("rb") as file:
            data = file.read(LARGEST + 2)
    except OSError as error:
        raise AltiverseError(error.strerror or str(error)) from None
    if len(data) > LARGEST + 1:
        raise AltiverseError(f"it is larger than the limit of {LARGEST:,} bytes")
    try:
        plain = msgspec.json.decode(data.removeprefix(codecs.BOM_UTF8))
        if not isinstance(plain, dict) or _MARK not in plain:
            raise AltiverseError("it is not a saved game, or is damaged")
        if (version := checked(plain[_MARK], int, _MARK)) != FORMAT:
            advice = "upgrade Altiverse" if version > FORMAT else "it is damaged"
            raise AltiverseError(f"its format is {version}, and this version reads {FORMAT}: {advice}")
        wrapping = checked(plain, _Wrapping, "the file")
        if wrapping.checksum not in (None, _checksum(wrapping.game)):
            raise AltiverseError(
                'it is damaged: its checksum does not fit. If you edited it, delete the "checksum" line'
            )
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise AltiverseError(f"it is damaged, or is not a saved game: {error}") from None
    return wrapping.game


def checked(plain: Any, schema: type[Data], where: str) -> Data:
    try:
        return msgspec.convert(plain, schema)
    except msgspec.ValidationError as error:
        raise AltiverseError(f"it is damaged: in {where:.200}, {error!s:.300}") from None


def _checksum(plain: Any) -> str:
    """Of the values, so that it outlasts a change of line endings or indentation."""
    return hashlib.sha256(json.dumps(plain, sort_keys=True, separators=(",", ":")).encode()).hexdigest()[:32]

"""The player's profile: a JSON file that is replaced in one step, and never written over if it cannot be read."""

import itertools
import json
import os
import tempfile
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import platformdirs
from msgspec import Meta, Struct, field

from altiverse.figure.look import Look

FORMAT = 1
LARGEST = 4_000_000  # bytes

Corner = Literal["top_right", "bottom_right", "bottom_left", "top_left"]
Slot = Literal["1", "2", "3", "4", "5", "6", "7", "8", "9"]
Answer = Literal["allow", "ask", "forbid"]


class Profile(Struct, kw_only=True):
    """None stands for what the player has never chosen, where the game's own choice holds."""

    format: Annotated[int, Meta(ge=1)]
    look: Look | None = None
    traits: dict[str, Annotated[float, Meta(ge=0, le=1)]] | None = None
    weights: dict[str, Annotated[float, Meta(ge=0, le=100)]] | None = None
    favourites: dict[Slot, str] | None = None
    consent: dict[str, Answer] = field(default_factory=dict)
    blocked: list[str] = field(default_factory=list)
    dock: Corner | None = None
    collapsed: bool = False
    whole_body: bool = False


class _Unusable(Exception):
    def __init__(self, tag: str, reason: str) -> None:
        super().__init__(reason)
        self.tag = tag


def default_path() -> Path:
    folder = os.environ.get("ALTIVERSE_CONFIG") or platformdirs.user_config_dir("altiverse", appauthor=False)
    return Path(folder) / "profile.json"


class ProfileFile:
    """Neither method raises. What goes wrong is added to `reports`, in words for the player."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.reports: list[str] = []

    def load(self) -> Profile:
        try:
            return self._read_or_set_aside() or Profile(format=FORMAT)
        except OSError as error:
            self.reports.append(f"Your profile, {self.path}, cannot be used: {error.strerror or error}.")
            return Profile(format=FORMAT)

    def save(self, profile: Profile) -> bool:
        try:
            self._read_or_set_aside()  # another version may have written it since it was loaded
            self._replace(json.dumps(msgspec.to_builtins(profile), indent=2) + "\n")
        except OSError as error:
            self.reports.append(f"Your profile could not be saved to {self.path}: {error.strerror or error}.")
            return False
        return True

    def _read_or_set_aside(self) -> Profile | None:
        try:
            with self.path.open("rb") as file:
                return _decode(file.read(LARGEST + 1))
        except FileNotFoundError:
            return None
        except _Unusable as problem:
            names = (self.path.with_name(f"{self.path.stem}.{problem.tag}-{n}.json") for n in itertools.count(1))
            aside = self.path.rename(next(name for name in names if not name.exists()))
            self.reports.append(f"Your profile {problem}. It is kept as {aside}, and a new one is begun.")
            return None

    def _replace(self, text: str) -> None:
        target = self.path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        handle, name = tempfile.mkstemp(".tmp", f".{target.name}.", target.parent)
        try:
            with os.fdopen(handle, "w", encoding="ascii") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            Path(name).replace(target)
        finally:
            Path(name).unlink(missing_ok=True)


def _decode(content: bytes) -> Profile:
    if len(content) > LARGEST:
        raise _Unusable("damaged", f"is damaged (it is over {LARGEST // 1_000_000} MB)")
    try:
        data = json.loads(content)
        number = data.get("format") if isinstance(data, dict) else None
        if isinstance(number, int) and number > FORMAT:
            raise _Unusable("newer", f"is from a newer version (format {number}, and this one reads {FORMAT})")
        return msgspec.convert(data, Profile)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise _Unusable("damaged", f"is damaged ({error!s:.120})") from None

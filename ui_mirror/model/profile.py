"""The player's profile: a JSON file that games share, and that is never written over if it cannot be read."""

import contextlib
import glob
import itertools
import json
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from filelock import FileLock
from msgspec import Meta, Struct, field

from altiverse.figure.look import Look
from altiverse.net.protocol.identity import config_folder

FORMAT = 1
LARGEST = 4_000_000  # bytes
PATIENCE = 3.0  # seconds to wait for another game's save

Corner = Literal["top_right", "bottom_right", "bottom_left", "top_left"]
Slot = Literal["1", "2", "3", "4", "5", "6", "7", "8", "9"]
Answer = Literal["allow", "ask", "forbid"]
Duration = Literal["stay", "timed", "fade", "held"]
VoiceMode = Literal["off", "push", "open"]
Level = Annotated[float, Meta(ge=0, le=1)]


class PanelControls(Struct, frozen=True):
    strength: Annotated[float, Meta(ge=0.1, le=1)] = 0.8
    duration: Duration = "stay"
    seconds: Annotated[int, Meta(ge=1, le=3600)] = 5
    mix: bool = False
    speed: Annotated[float, Meta(ge=0.3, le=2)] = 1.0
    loop: bool = False


class Profile(Struct, kw_only=True):
    """None stands for what the player has never chosen, where the game's own choice holds."""

    format: Annotated[int, Meta(ge=1)]
    look: Look | None = None
    traits: dict[str, Annotated[float, Meta(ge=0, le=1)]] | None = None
    weights: dict[str, Annotated[float, Meta(ge=0, le=100)]] | None = None
    favourites: dict[Slot, str] | None = None
    consent: dict[str, Answer] = field(default_factory=dict)
    players: Answer = "ask"  # about other players' requests
    withdrawn: bool = False
    blocked: list[str] = field(default_factory=list)  # names, kinds of item, and "name#key" for players
    friends: list[str] = field(default_factory=list)
    muted: list[str] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)
    trust_friends: bool = False
    dock: Corner | None = None
    collapsed: bool = False
    whole_body: bool = False
    moods: dict[str, Level] = field(default_factory=dict)  # those that were chosen to stay
    controls: PanelControls = PanelControls()
    saved_looks: dict[str, Look] = field(default_factory=dict)
    saved_mixes: dict[str, dict[str, Level]] = field(default_factory=dict)
    personal_space: Annotated[float, Meta(ge=0, le=10)] | None = None
    voice_mode: VoiceMode | None = None
    microphone: Annotated[str, Meta(max_length=200)] = ""
    talk_key: str | None = None
    voice_volume: Level | None = None
    name: str | None = None  # empty if they were asked, and gave none. From here on, only a game with the menu
    model: str = ""
    server: str = ""
    tokens: dict[str, str] = field(default_factory=dict)  # by relay, so that none is ever sent to another
    volume: Level | None = None
    name_tags: bool | None = None
    speech_bubbles: bool | None = None
    show_models: bool | None = None


class _Unusable(Exception):
    def __init__(self, tag: str, reason: str) -> None:
        super().__init__(reason)
        self.tag = tag


def default_path() -> Path:
    return config_folder() / "profile.json"


class ProfileFile:
    """No method raises. What goes wrong is added to `reports`, in words for the player."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.reports: list[str] = []
        self._failure = ""
        self._saved = _plain(Profile(format=FORMAT))  # this game's profile when it last loaded or saved
        self._shown = dict(self._saved)  # the same, with the game's own choices where the player had made none

    def load(self) -> Profile:
        try:
            with contextlib.ExitStack() as stack:
                if self.path.exists() or self._drafts():
                    with contextlib.suppress(OSError):  # a folder that cannot be written can still be read
                        stack.enter_context(self._locked(PATIENCE))
                profile = self._read_or_set_aside() or Profile(format=FORMAT)
        except OSError as error:
            self.reports.append(f"Your profile, {self.path}, cannot be used: {error.strerror or error}.")
            profile = Profile(format=FORMAT)
        self._saved, self._shown = _plain(profile), _plain(profile)
        return profile

    def start_from(self, **shown: object) -> None:
        """Name fields' values in play, so that changing one entry is not taken for choosing all the others."""
        self._shown |= msgspec.to_builtins(shown)

    def save(self, profile: Profile, patience: float = PATIENCE) -> bool:
        """Write what has changed since the last load or save, and keep what other games have written meanwhile."""
        ours = _plain(profile)
        changed = {name: value for name, value in ours.items() if value != self._saved[name]}
        try:
            with self._locked(patience):
                found = self._read_or_set_aside()
                merged = dict(self._saved) if found is None else _plain(found)
                for name, value in changed.items():
                    untouched = merged[name] == self._saved[name]
                    merged[name] = value if untouched else _merge(self._shown[name], value, merged[name])
                self._replace(json.dumps(merged, indent=2) + "\n")
        except OSError as error:
            reason = "another game has it locked" if isinstance(error, TimeoutError) else error.strerror or str(error)
            if reason != self._failure and (patience or not isinstance(error, TimeoutError)):
                self._failure = reason
                self.reports.append(f"Your profile could not be saved to {self.path}: {reason}. Trying again.")
            return False
        self._saved, self._shown, self._failure = ours, self._shown | changed, ""
        return True

    @contextlib.contextmanager
    def _locked(self, patience: float) -> Iterator[None]:
        """The system lets go of the lock when a game is killed, and its next holder clears up."""
        target = self._target
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(lock := target.with_name(f".{target.name}.lock"), timeout=patience):
            try:
                yield
            finally:
                for leftover in (*self._drafts(), lock):  # filelock starts over if its file has gone
                    with contextlib.suppress(OSError):
                        leftover.unlink()

    @property
    def _target(self) -> Path:
        return Path(os.path.realpath(self.path))

    def _drafts(self) -> list[Path]:
        target = self._target
        return list(target.parent.glob(f".{glob.escape(target.name)}.*.tmp"))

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
        target = self._target
        handle, name = tempfile.mkstemp(".tmp", f".{target.name}.", target.parent)
        with os.fdopen(handle, "w", encoding="ascii") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        Path(name).replace(target)


def _plain(profile: Profile) -> dict[str, Any]:
    return dict(msgspec.to_builtins(profile))


def _merge(before: Any, ours: Any, theirs: Any) -> Any:
    """Make the change from `before` to `ours` in `theirs`: entry by entry, and lists as sets."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        before = before or {}
        kept = {key: value for key, value in theirs.items() if key in ours or key not in before}
        return kept | {key: value for key, value in ours.items() if key not in before or value != before[key]}
    if isinstance(ours, list) and isinstance(theirs, list):
        removed, added = set(before) - set(ours), set(ours) - set(before) - set(theirs)
        return [name for name in theirs if name not in removed] + [name for name in ours if name in added]
    return ours


def _decode(content: bytes) -> Profile:
    if len(content) > LARGEST:
        raise _Unusable("damaged", f"is damaged (it is over {LARGEST // 1_000_000} MB)")
    try:
        data = json.loads(content)
        number = data.get("format") if isinstance(data, dict) else None
        if isinstance(number, int) and number > FORMAT:
            raise _Unusable("newer", f"is from a newer version (format {number}, and this one reads {FORMAT})")
        if isinstance(data, dict):
            data.setdefault("players", "allow")  # in a file with no rule for players, `consent` alone decides
        return msgspec.convert(data, Profile)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise _Unusable("damaged", f"is damaged ({error!s:.120})") from None

"""What a relay remembers: bans, invitations, and the items of persistent spaces. The latest version of each wins."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from altiverse.errors import AltiverseError
from altiverse.net.protocol.messages import relay_clock

FORMAT = 1
FILE_NAME = "relay.sqlite"
_REMOVAL_KEPT = 30 * 24 * 3600 * 1000  # milliseconds, so that a relay which was away does not bring the thing back


class Kept(msgspec.Struct, array_like=True, frozen=True, order=True):
    shelf: str  # "bans", "invitations", or "space " and a name
    name: str
    time: int
    value: bytes  # empty once it has been removed


class Records:
    """In memory, and in a folder if there is one. Those in `listeners` hear of each change, and whether it is ours."""

    def __init__(self, folder: Path | None = None) -> None:
        self.listeners: list[Callable[[Kept, bool], None]] = []
        self.digest = 0  # the same on relays that agree
        self._shelves: dict[str, dict[str, Kept]] = {}
        self._unsaved: dict[tuple[str, str], Kept] = {}
        self._database = None if folder is None else _open(folder)
        for row in self._database.execute("SELECT * FROM records") if self._database else ():
            self.merge(Kept(*row))
        self._unsaved.clear()

    def __iter__(self) -> Iterator[Kept]:
        return (kept for shelf in self._shelves.values() for kept in shelf.values())

    def shelf(self, shelf: str) -> dict[str, bytes]:
        return {name: kept.value for name, kept in self._shelves.get(shelf, {}).items() if kept.value}

    def get(self, shelf: str, name: str) -> bytes:
        kept = self._shelves.get(shelf, {}).get(name)
        return kept.value if kept else b""

    def put(self, shelf: str, name: str, value: bytes) -> None:
        if value != self.get(shelf, name):
            earlier = self._shelves.get(shelf, {}).get(name)
            self.merge(Kept(shelf, name, max(relay_clock(), earlier.time + 1 if earlier else 0), value), ours=True)

    def merge(self, kept: Kept, ours: bool = False) -> None:
        earlier = self._shelves.get(kept.shelf, {}).get(kept.name)
        if kept <= earlier if earlier else not kept.value and kept.time < relay_clock() - _REMOVAL_KEPT:
            return
        self._shelves.setdefault(kept.shelf, {})[kept.name] = kept
        self.digest ^= _hash(kept) ^ (_hash(earlier) if earlier else 0)
        if self._database:
            self._unsaved[kept.shelf, kept.name] = kept
        for listener in self.listeners:
            listener(kept, ours)

    def commit(self) -> None:
        """Raises sqlite3.Error, and then the next call tries the same again."""
        if self._database and self._unsaved:
            with self._database:
                rows = map(msgspec.structs.astuple, self._unsaved.values())
                self._database.executemany("REPLACE INTO records VALUES (?, ?, ?, ?)", rows)
            self._unsaved.clear()

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None


def _hash(kept: Kept) -> int:
    """Removals are left out, since relays forget them at different times."""
    return int.from_bytes(hashlib.blake2s(msgspec.msgpack.encode(kept), digest_size=6).digest()) if kept.value else 0


def _open(folder: Path) -> sqlite3.Connection:
    path = folder / FILE_NAME
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        database = sqlite3.connect(path, timeout=0.2, check_same_thread=False)
        database.execute("PRAGMA locking_mode = EXCLUSIVE")  # a second relay would undo this one's changes
        if (found := database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
            raise AltiverseError(f"{path} is from a newer version (format {found}, and this one reads {FORMAT})")
        database.executescript(f"""
            PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA user_version = {FORMAT};
            CREATE TABLE IF NOT EXISTS records (shelf TEXT, name TEXT, time INT, value BLOB, PRIMARY KEY (shelf, name));
            DELETE FROM records WHERE length(value) = 0 AND time < {relay_clock() - _REMOVAL_KEPT};
        """)
    except (OSError, sqlite3.Error) as error:
        reason = "another relay is using it" if "locked" in str(error) else error
        raise AltiverseError(f"cannot keep the relay's data in {path}: {reason}") from None
    return database

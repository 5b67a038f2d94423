"""A host's packs, in a guest's world for as long as it is in the space."""

import atexit
import functools
import shutil
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from altiverse.errors import AltiverseError
from altiverse.library.catalogue import load_catalogue
from altiverse.library.packs import find_files
from altiverse.library.zipping import definitions_by_pack
from altiverse.library.zips import unzipped
from altiverse.net.protocol.messages import HostPack
from altiverse.roster import Roster
from altiverse.sharing.jobs import Transfer, obtain
from altiverse.sharing.parser import parse

if TYPE_CHECKING:
    from altiverse.net.client.socket import Admission

MOST_UNPACKED = 32  # different packs in one run, as each stays on disk until it ends
_unpacked: dict[bytes, Path] = {}
_NAMING = ("mood", "state", "gesture", "expression")  # the fields of events that name a definition


class GuestPacks:
    """They come after the built-in pack and before the game's own, so they override nothing of the game's."""

    def __init__(self, roster: Roster, reload: Callable[[], None]) -> None:
        self.added: list[Path] = []
        self._roster, self._library, self._reload = roster, roster.store.library, reload
        self._wanted: list[HostPack] = []
        self._job: Transfer[list[Path]] = Transfer()

    def update(self, wanted: list[HostPack], admission: "Admission | None") -> None:
        if wanted != self._wanted:
            self.close()
            self._wanted, self._job = wanted, Transfer()
            if not wanted:
                self._use([])
        if wanted and admission and self._job.is_due:
            self._job.start(functools.partial(_fetch, admission, wanted, self._library.packs[:1], self._own))
        if self._job.finish():
            try:
                if self._job.done:
                    self._use(self._job.result or [])
            except AltiverseError as error:
                self._job.fail(str(error))
            if self._job.error:
                self._roster.store.warn_once(f"the host's packs are not loaded: {self._job.error}")

    def close(self) -> None:
        self._job.cancel()

    @property
    def _own(self) -> list[Path]:
        return self._library.packs[1 + len(self.added) :]

    def _use(self, packs: list[Path]) -> None:
        if packs == self.added:
            return
        before, known = list(self._library.packs), self._names()
        self._library.packs[1:] = [*packs, *self._own]
        try:
            self._reload()
        except AltiverseError as error:
            if packs:
                self._library.packs[:] = before
                raise
            self._roster.store.warn_once(str(error))  # the game's own are broken, and will load when they are mended
        self.added = packs
        self._catch_up(self._names() - known)

    def _names(self) -> set[str]:
        library = self._library
        return {*library.moods, *library.state_names, *library.gestures, *library.face_names}

    def _catch_up(self, new: set[str]) -> None:
        """Perform what was skipped for want of its definition."""
        roster = self._roster
        for row in [row for row, avatar in roster.by_row.items() if avatar.remote]:
            for event in roster.ledger.standing(row):
                if any(getattr(event, field, None) in new for field in _NAMING):
                    roster.store.events.recall(row, event)


def _fetch(
    admission: "Admission", wanted: list[HostPack], built_in: list[Path], own: list[Path], stop: threading.Event
) -> list[Path]:
    from altiverse.net.protocol.files import LARGEST_FILE

    ours, packs = definitions_by_pack(own), []
    for file in (each.file for each in wanted if each.definitions not in ours):
        if file.digest not in _unpacked:
            if file.size > LARGEST_FILE or len(_unpacked) >= MOST_UNPACKED:
                raise AltiverseError(f"the limit is {MOST_UNPACKED} packs in a run, of {LARGEST_FILE // 10**6} MB each")
            data, path = obtain(admission, file, stop), _folder() / f"host-{file.digest.hex()[:32]}.zip"
            path.write_bytes(data)
            _unpacked[file.digest] = path
        packs.append(_unpacked[file.digest])
    if packs:
        parse(None, 0, [unzipped(pack) for pack in (*packs, *own)], stop)
        load_catalogue(find_files([*built_in, *packs, *own]))  # which is kept for the frame that reloads
    return packs


@functools.cache
def _folder() -> Path:
    folder = Path(tempfile.mkdtemp(prefix="altiverse-host-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder

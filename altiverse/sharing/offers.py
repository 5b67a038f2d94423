"""Our own models, on their way to the relay."""

import functools
from typing import TYPE_CHECKING, NamedTuple

from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError, log
from altiverse.events import ModelShared
from altiverse.models.loading import load_alone, source_of, stands_alone
from altiverse.models.model import Model
from altiverse.net.protocol.messages import FileName
from altiverse.roster import Roster
from altiverse.sharing.jobs import Transfer
from altiverse.sharing.parser import triangles_of

if TYPE_CHECKING:
    from altiverse.net.client.socket import Admission

MOST_TRIANGLES = 250_000  # unless a receiver says otherwise


class ModelFile(NamedTuple):
    name: FileName
    data: bytes
    key: str  # of the model


def file_to_share(model: Model | None) -> ModelFile:
    """The model's one file. What lies beside it stays here."""
    from altiverse.net.protocol.files import LARGEST_FILE, name_of

    if model is None:
        raise AltiverseError("share=True sends a model's file, so it needs `model=`; everyone has the default avatar")
    path, data = source_of(model)
    if len(data) > LARGEST_FILE:
        raise AltiverseError(f"{path}: it is over the limit of {LARGEST_FILE // 10**6} MB for sharing; shrink it")
    if not stands_alone(model, data):
        try:
            load_alone(data)
        except AltiverseError as error:
            advice = "export it as one .glb or .vrm"
            raise AltiverseError(f"{path}: only this one file is shared, and alone, {error}; {advice}") from None
        log.warning("%s: only this one file is shared, so others see it without the textures or YAML beside it", path)
    if (count := triangles_of(model)) > MOST_TRIANGLES:
        log.warning(
            "%s: it has %s triangles, and most games show no more than %s", path, f"{count:,}", f"{MOST_TRIANGLES:,}"
        )
    return ModelFile(name_of(data), data, model.key)


class Offers:
    def __init__(self, roster: Roster) -> None:
        self.files: dict[Avatar, ModelFile] = {}
        self.jobs: dict[FileName, Transfer[None]] = {}
        self._roster = roster
        self._admission: Admission | None = None

    def add(self, avatar: Avatar, file: ModelFile) -> None:
        self.files[avatar] = next((same for same in self.files.values() if same.key == file.key), file)
        self._announce(avatar, file.name)

    def remove(self, avatar: Avatar) -> None:
        if self.files.pop(avatar, None) is not None and not avatar.removed:
            self._announce(avatar, FileName(b"", 0))

    def update(self, admission: "Admission | None") -> None:
        for avatar, file in list(self.files.items()):
            if avatar.removed or avatar.model != file.key:  # leave to share one file is not leave to share the next
                self.remove(avatar)
            else:
                self._announce(avatar, file.name)  # one with a shared id may have become ours
        wanted = {file.name: file.data for avatar, file in self.files.items() if not avatar.remote}
        for name in [name for name in self.jobs if name not in wanted or admission is not self._admission]:
            self.jobs.pop(name).cancel()  # a relay that we come back to may have restarted
        self._admission = admission
        for name, data in wanted.items() if admission else ():
            from altiverse.net.client.transfers import upload

            job = self.jobs.setdefault(name, Transfer())
            if job.finish() and job.error:
                self._roster.store.warn_once(f"others cannot see our model yet: {job.error}")
            if admission and job.is_due and not any(other.running for other in self.jobs.values()):
                job.start(functools.partial(upload, admission, name, data))

    def close(self) -> None:
        for job in self.jobs.values():
            job.cancel()

    def _announce(self, avatar: Avatar, name: FileName) -> None:
        standing = self._roster.ledger.rows[avatar.row].get("model")
        if not avatar.remote and getattr(standing, "digest", b"") != name.digest:
            self._roster.store.events.issue(avatar.row, ModelShared(name.digest, name.size))

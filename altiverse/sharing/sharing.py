"""Which model each remote avatar is shown with, and the calls by which a game shares its own."""

import functools
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from altiverse import checks
from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError
from altiverse.events import Event, Joined, Left, ModelShared
from altiverse.figure.default import default_model
from altiverse.handles.guarded import Guarded
from altiverse.library.zips import unzipped
from altiverse.models.model import Model
from altiverse.net.protocol.ledger import PRESENCE
from altiverse.net.protocol.messages import FileName
from altiverse.roster import DEFAULT_MODEL, Roster
from altiverse.sharing.jobs import Transfer, obtain
from altiverse.sharing.offers import MOST_TRIANGLES, Offers, file_to_share
from altiverse.sharing.packs import GuestPacks
from altiverse.sharing.parser import parse, triangles_of

if TYPE_CHECKING:
    from altiverse.net.client.socket import Admission, Client

MOST_MEMORY = 1_000_000_000  # bytes, of all received models as they are unpacked
MOST_MODELS = 512  # in a world's life, as each leaves its baked gestures behind
_AT_ONCE = 2
_REVIEW = 0.05  # seconds by the wall clock


class ModelStatus(NamedTuple):
    state: Literal["default", "private", "sending", "shared", "missing", "fetching", "shown", "hidden", "failed"]
    reason: str | None = None  # why it has failed, or is held up


def _count(name: str, value: object) -> int:
    return int(checks.number(name, value, 0, 1e12))


class Sharing(
    Guarded,
    checked={"show_models": checks.flag, "take_packs": checks.flag, "most_bytes": _count, "most_triangles": _count},
):
    """`world.sharing`. The limits are for what others send, and apply to models that are already shown too."""

    def __init__(self, roster: Roster, reload: Callable[[], None]) -> None:
        self.show_models = self.take_packs = True
        self.most_bytes, self.most_triangles = 32_000_000, MOST_TRIANGLES
        self._roster, self._store = roster, roster.store
        self._offers, self._packs = Offers(roster), GuestPacks(roster, reload)
        self._client: Client | None = None
        self._hidden: set[Avatar] = set()
        self._shut_out: set[int] = set()  # the rows that were blocked or hidden when last we looked
        self._strangers: set[Avatar] = set()  # the remote avatars that have models of their own
        self._changed: set[Avatar] = set()
        self._wanted: dict[Avatar, FileName] = {}
        self._jobs: dict[FileName, Transfer[Model | None]] = {}
        self._pending: dict[FileName, None] = {}  # the jobs that are not done, in turn
        self._limits = self._settings
        self._received = 0
        self._next_review = 0.0
        for kind in (Joined, ModelShared, Left):
            roster.store.events.on(kind, self._note)

    @property
    def in_space(self) -> bool:
        """Whether there is a relay to share through."""
        return self._client is not None and self._client.status == "connected"

    def share(self, avatar: Avatar) -> None:
        """Send this avatar's model file to everyone in the space, now and in any that the world joins later."""
        if self._checked_avatar(avatar).remote:
            raise AltiverseError(f"{avatar!r} belongs to another client, who alone can share its model")
        self._offers.add(avatar, file_to_share(self._store.model_of(avatar.row)))

    def stop(self, avatar: Avatar) -> None:
        """Stop sharing it. Others show the default avatar again, though they may have kept the file."""
        self._offers.remove(self._checked_avatar(avatar))

    def hide(self, avatar: Avatar, hidden: bool = True) -> None:
        """Show another player with the default avatar, and fetch nothing for them."""
        if self._roster.was_added_here(self._checked_avatar(avatar)):
            raise AltiverseError(f"{avatar!r} was added by this game, and only another player's model can be hidden")
        (self._hidden.add if checks.flag("hidden", hidden) else self._hidden.discard)(avatar)
        self._dress(avatar)

    def status(self, avatar: Avatar) -> ModelStatus:
        """How far an avatar's model has come."""
        if self._key_of(self._checked_avatar(avatar)) == DEFAULT_MODEL:
            return ModelStatus("default")
        if self._roster.was_added_here(avatar):
            if (file := self._offers.files.get(avatar)) is None:
                return ModelStatus("private")
            sent = self._offers.jobs.get(file.name) or Transfer()
            return ModelStatus("sending" if not sent.done else "failed" if sent.error else "shared", sent.error)
        if avatar.model != DEFAULT_MODEL:
            return ModelStatus("shown")
        if self._is_hidden(avatar) or not self.show_models:
            return ModelStatus("hidden")
        if avatar not in self._wanted:
            return ModelStatus("missing", "its owner does not share it")
        job = self._jobs[self._wanted[avatar]]
        return ModelStatus("failed" if job.done else "fetching", job.error)

    def _checked_avatar(self, avatar: Avatar) -> Avatar:
        if not isinstance(avatar, Avatar) or self._roster.handles.get(avatar.id) is not avatar:
            raise AltiverseError(f"{avatar!r:.80} is not an avatar of this world, or has been removed from it")
        return avatar

    @property
    def _settings(self) -> tuple[bool, int, int]:
        return self.show_models, self.most_bytes, self.most_triangles

    def _is_hidden(self, avatar: Avatar) -> bool:
        return avatar in self._hidden or avatar.row in self._store.shut_out

    def _key_of(self, avatar: Avatar) -> str:
        return str(getattr(self._roster.ledger.rows[avatar.row][PRESENCE], "model", DEFAULT_MODEL))

    def _note(self, row: int, event: Event) -> None:
        avatar = self._roster.by_row.get(row)
        if avatar and isinstance(event, Joined) and avatar.remote and event.model != DEFAULT_MODEL:
            self._strangers.add(avatar)
        if avatar and (avatar in self._strangers or avatar in self._hidden):
            self._changed.add(avatar)
            if isinstance(event, Left):
                self._strangers.discard(avatar)

    def _loaded(self, model: Model) -> None:
        """The game has loaded a model that someone may be waiting for."""
        for avatar in [avatar for avatar in self._strangers if self._key_of(avatar) == model.key]:
            self._dress(avatar)

    def _advance(self) -> None:
        if rows := self._shut_out ^ self._store.shut_out:
            self._shut_out ^= rows
            self._changed.update(avatar for avatar in self._strangers if avatar.row in rows)
        if not self._changed and time.monotonic() < self._next_review:
            return
        self._next_review = time.monotonic() + _REVIEW
        client = self._client if self._client and self._client.status not in ("closed", "failed") else None
        last = client.admission if client else None
        admission = last if self.in_space else None
        self._offers.update(admission)
        self._packs.update(last.ticket.packs if last and self.take_packs else [], admission)
        if self._limits != self._settings:
            self._apply_limits()
        while self._changed:
            self._dress(self._changed.pop())
        if self._pending:
            self._run_jobs(admission)

    def _close(self) -> None:
        self._offers.close()
        self._packs.close()
        for job in self._jobs.values():
            job.cancel()

    def _apply_limits(self) -> None:
        self._limits = self._settings
        for name, job in list(self._jobs.items()):
            if not job.result or name.size > self.most_bytes or triangles_of(job.result) > self.most_triangles:
                self._forget(name)
        self._wanted.clear()
        self._changed.update(self._strangers)

    def _dress(self, avatar: Avatar) -> None:
        """With the best that there is for it now."""
        had, model = self._wanted.pop(avatar, None), None
        if avatar.removed:
            self._hidden.discard(avatar)
        elif not self._roster.was_added_here(avatar):
            key, shared = self._key_of(avatar), self._roster.ledger.rows[avatar.row].get("model")
            if key != DEFAULT_MODEL and not self._is_hidden(avatar):
                model = self._roster.models.get(key)
                if model is None and self.show_models:
                    if isinstance(shared, ModelShared):
                        model = self._want(avatar, FileName(shared.digest, shared.size))
                    self._explain(avatar, model)
            self._roster.wear(avatar.row, model or default_model())
        if had in self._jobs and not self._jobs[had].done and had not in self._wanted.values():
            self._forget(had)

    def _want(self, avatar: Avatar, name: FileName) -> Model | None:
        self._wanted[avatar] = name
        if name not in self._jobs:
            if len(self._jobs) >= MOST_MODELS:
                self._release_unworn()
            job = self._jobs[name] = Transfer()
            if name.size > self.most_bytes:
                job.fail(f"it is {name.size:,} bytes, and the limit is {self.most_bytes:,}")
            elif self._received >= MOST_MODELS:
                job.fail(f"this world has reached its limit of {MOST_MODELS} received models")
            else:
                self._pending[name] = None
        return self._jobs[name].result

    def _explain(self, avatar: Avatar, model: Model | None) -> None:
        job = self._jobs[self._wanted[avatar]] if avatar in self._wanted else None
        if job and job.error:
            self._store.warn_once(f'"{avatar.name}" is shown as the default avatar, as their model failed: {job.error}')
        elif model is None:
            self._store.warn_once(f'"{avatar.name}" is shown as the default avatar until their model is here')

    def _run_jobs(self, admission: "Admission | None") -> None:
        for name in [name for name in self._pending if self._jobs[name].finish()]:
            del self._pending[name]
            if not (job := self._jobs[name]).done:
                self._pending[name] = None
            elif job.result:
                self._admit(job, job.result)
            for avatar in [avatar for avatar, wanted in self._wanted.items() if wanted == name]:
                self._dress(avatar)
        free = _AT_ONCE - sum(self._jobs[name].running for name in self._pending)
        for name in [name for name in self._pending if self._jobs[name].is_due][:free] if admission else ():
            packs = self._store.library.packs[1:]
            self._jobs[name].start(functools.partial(_fetch, admission, name, self.most_triangles, packs))

    def _admit(self, job: Transfer[Model | None], model: Model) -> None:
        self._received += 1
        if self._memory() > MOST_MEMORY:
            self._release_unworn()
        if self._memory() > MOST_MEMORY:
            job.fail(f"the models that are shown already take the limit of {MOST_MEMORY // 10**6:,} MB")
        elif job.result:
            self._store.library.baker.prepare(model.rig)

    def _memory(self) -> int:
        models = (job.result for job in self._jobs.values() if job.result)
        return sum({id(array): array.nbytes for model in models for array in _arrays_of(model)}.values())

    def _release_unworn(self) -> None:
        for name in self._jobs.keys() - set(self._wanted.values()):
            self._forget(name)

    def _forget(self, name: FileName) -> None:
        self._pending.pop(name, None)
        (job := self._jobs.pop(name)).cancel()
        if job.result:
            for row in [row for row in self._roster.by_row if self._store.model_of(row) is job.result]:
                self._roster.wear(row, default_model())
            vars(job.result)["primitives"] = ()  # the tables of rigs keep its place, but need not keep its meshes


def _fetch(
    admission: "Admission | None", name: FileName, most_triangles: int, packs: list[Path], stop: threading.Event
) -> Model | None:
    assert admission is not None
    return parse(obtain(admission, name, stop), most_triangles, [unzipped(pack) for pack in packs], stop)


def _arrays_of(model: Model) -> Iterator[np.ndarray]:
    for primitive in model.primitives:
        material = primitive.material
        holders = (primitive, material, *primitive.morphs.values(), *material.maps.values())
        yield from (value for holder in holders for value in vars(holder).values() if isinstance(value, np.ndarray))

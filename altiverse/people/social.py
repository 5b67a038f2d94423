"""The part of a World that knows who its player is, and who else is there."""

import os
from typing import TYPE_CHECKING

from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError
from altiverse.net.protocol.identity import Identity
from altiverse.people.directory import Directory, Person

if TYPE_CHECKING:
    from collections.abc import Callable

IdentityLike = Identity | str | os.PathLike[str]


class Social:
    _directory: Directory
    _identity: Identity | None = None
    _has_own_identity = False  # the game has given it one, which a Mirror leaves alone
    _identity_changed: "Callable[[Identity], None] | None" = None

    @property
    def identity(self) -> Identity:
        """The key pair that relays know this game by. Assign an Identity, or the path of a key file."""
        self._identity = self._identity or Identity()
        return self._identity

    @identity.setter
    def identity(self, identity: IdentityLike) -> None:
        if not isinstance(identity, Identity | str | os.PathLike):
            raise AltiverseError(f"an identity is an Identity or the path of a key file, not {identity!r:.80}")
        before, self._identity = self._identity, identity if isinstance(identity, Identity) else Identity(identity)
        self._has_own_identity = True
        if self._identity_changed and before and before.key != self._identity.key:
            self._identity_changed(self._identity)

    @property
    def player(self) -> Avatar | None:
        """The avatar that the person at this game plays: as assigned, or else the first that has no shared id."""
        return self._directory.player

    @player.setter
    def player(self, avatar: Avatar | None) -> None:
        is_ours = isinstance(avatar, Avatar) and not avatar.removed and avatar._mind is self._directory._mind
        if avatar is not None and (not is_ours or avatar.remote):
            raise AltiverseError(f"the player must be one of this game's own avatars, not {avatar!r:.80}")
        self._directory.chosen = avatar
        self._directory.review()

    @property
    def people(self) -> list[Person]:
        """Everyone else who is connected to the space, with or without an avatar, the blocked included."""
        return [person for person in self._directory.people.values() if person.key or person.avatar]

    @property
    def records_voices(self) -> bool:
        """Whether this game is making a recording with voices. For other games, see `Person.recording`."""
        return bool(self._directory._store.sounds.recorders)

    def person(self, avatar: Avatar) -> Person | None:
        """Who plays this avatar. None for a character, and for our own player."""
        return self._directory.person_of(self._checked_avatar(avatar))

    def label(self, avatar: Avatar) -> str:
        """Its name, with a tag if another's looks like it."""
        return self._directory.label(self._checked_avatar(avatar))

    def _checked_avatar(self, avatar: Avatar) -> Avatar:
        if not isinstance(avatar, Avatar) or avatar._mind is not self._directory._mind:
            raise AltiverseError(f"{avatar!r:.80} is not an avatar of this world")
        return avatar

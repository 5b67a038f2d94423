"""Who is connected, which avatar each plays, and whom our own player has blocked, muted or hidden."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from altiverse import checks
from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError
from altiverse.events import SpeechEnded
from altiverse.handles.guarded import Guarded
from altiverse.mind.mind import Mind
from altiverse.mind.mood.consent import Consent
from altiverse.mind.mood.people_set import split_entry
from altiverse.mind.mood.senders import PublicKey, Sender
from altiverse.people.lookalikes import skeleton_of

if TYPE_CHECKING:
    from altiverse.net.protocol.messages import Member

__all__ = ["Directory", "Person", "split_entry"]
_TAG = 6  # digits of a key that tell two alike names apart


class Directory:
    def __init__(self, mind: Mind, avatars: Mapping[int, Avatar]) -> None:
        self._mind, self._store, self._senders, self._avatars = mind, mind.store, mind.inductions.senders, avatars
        self.people: dict[str, Person] = {}  # by client, or for a JSON client by its avatar's id
        self.chosen: Avatar | None = None
        self.recorders: dict[str, str] = {}  # the clients that record voices, with their players' names
        self._proxies: set[str] = set()
        self._alike: tuple[int, Counter[str]] = -1, Counter()
        mind.inductions.consent_changed = lambda row: self.review() if self._avatars.get(row) is self.player else None

    @property
    def player(self) -> Avatar | None:
        if self.chosen and not self.chosen.removed and not self.chosen.remote:
            return self.chosen
        return next((avatar for avatar in self._avatars.values() if avatar.id.startswith("#")), None)

    @property
    def consent(self) -> Consent | None:
        player = self.player
        return player.consent if player and player.row in self._mind.personalities else None

    def note(self, member: "Member", avatar: str) -> None:
        """`avatar` is the id that the member's player has here."""
        if member.is_proxy:
            self._proxies.add(member.client)
            return
        person = self.people.get(member.client) or Person(self, self._senders.get(member.client))
        person._sender.public_key, person._avatar = PublicKey(member.key), avatar
        self.people[member.client] = person
        if member.records_voices:
            self.recorders[member.client] = member.name or self.recorders.get(member.client, "")
        else:
            self.recorders.pop(member.client, None)
        for each in person.avatars:
            self._apply(each)

    def drop(self, client: str) -> None:
        self.people.pop(client, None)
        self.recorders.pop(client, None)
        self._proxies.discard(client)

    def clear(self) -> None:
        self.people, self.recorders, self._proxies = {}, {}, set()

    def meet(self, client: str, avatar: Avatar) -> None:
        """A remote avatar has come, or has a new owner."""
        if client in self._proxies:
            self._senders.own(avatar.id, avatar)
            self.people.setdefault(avatar.id, Person(self, self._senders.get(avatar.id)))._avatar = avatar.id
        self._apply(avatar)

    def review(self) -> None:
        for avatar in self._avatars.values() if self.people or self._store.shut_out or self._store.muted else ():
            self._apply(avatar)

    def person_of(self, avatar: Avatar) -> "Person | None":
        sender = self._senders.stranger(avatar.id)
        person = self.people.get(sender.key) if sender else None
        return person if person and person.avatar is avatar else None

    def label(self, avatar: Avatar) -> str:
        if not self.people:
            return avatar.name
        if self._alike[0] != self._store.revision:
            self._alike = self._store.revision, Counter(skeleton_of(each.name) for each in self._avatars.values())
        if self._alike[1][skeleton_of(avatar.name)] < 2 or avatar is self.player:
            return avatar.name
        person = self.person_of(avatar)
        tag = (person.key or hashlib.sha256(avatar.id.encode()).hexdigest())[:_TAG] if person else "NPC"
        return f"{avatar.name.strip()} ({tag})"

    def _apply(self, avatar: Avatar) -> None:
        store, row, sender = self._store, avatar.row, self._senders.stranger(avatar.id)
        unseen = unheard = False
        if sender and (consent := self.consent):
            labels = self._senders.names(sender)
            blocked = consent.blocks(labels)
            unseen, unheard = blocked or consent.hidden.matches(labels), blocked or consent.muted.matches(labels)
        if unseen != (row in store.shut_out):
            store.shut_out ^= {row}
            store.revision += 1
            avatar._shut(unseen)
        if unheard and store.voices.arrays.speaking[row]:
            store.events.perform(row, SpeechEnded(time=store.clock.now))
        (store.muted.add if unheard else store.muted.discard)(row)


def _listed(name: str, meaning: str) -> Any:
    """Whether the person is on one of our player's lists."""

    def get(person: "Person") -> bool:
        consent = person._directory.consent
        return consent is not None and bool(getattr(consent, name).matches(person._labels))

    def put(person: "Person", listed: bool) -> None:
        if (consent := person._directory.consent) is None:
            raise AltiverseError("this is kept with your player's consent, and the world has no avatar of yours yet")
        if name == "_friends" and not person.key:
            raise AltiverseError("a JSON client has no key, and so cannot be known again as a friend")
        people = getattr(consent, name)
        if checks.flag(meaning, listed):
            people.add(f"{person.name}#{person.key}" if person.key else person.name)
        for label in () if listed else person._labels:
            people.discard(f"#{label}" if isinstance(label, PublicKey) else label, namesakes=False)

    return property(get, put)


class Person(Guarded):
    """Someone else in the space: another game, or a JSON client."""

    blocked = _listed("_blocked", "blocked")
    muted = _listed("_muted", "muted")
    hidden = _listed("_hidden", "hidden")
    friend = _listed("_friends", "friend")

    def __init__(self, directory: Directory, sender: Sender) -> None:
        self._directory, self._sender, self._avatar = directory, sender, ""

    @property
    def key(self) -> str:
        """Their public key, which the relay has seen proved. A JSON client has none."""
        return str(self._sender.public_key or "")

    @property
    def avatars(self) -> list[Avatar]:
        """All that their game has added, with its characters."""
        mind, senders = self._directory._mind, self._directory._senders
        ids = dict.fromkeys(id for id, _ in self._sender.avatars if senders.stranger(id) is self._sender)
        return list(filter(None, map(mind.handle_of, ids)))

    @property
    def avatar(self) -> Avatar | None:
        """The one that they play, if any."""
        found = self._directory._mind.handle_of(self._avatar)
        return found if isinstance(found, Avatar) and self._directory._senders.owner(found.id) is self._sender else None

    @property
    def name(self) -> str:
        return self.avatar.name if self.avatar else self._sender.label

    @property
    def label(self) -> str:
        """Their name, with the start of their key if another's looks like it."""
        return self._directory.label(self.avatar) if self.avatar else self.name

    @property
    def recording(self) -> bool:
        """Whether their game says that it is recording voices."""
        return self._sender.key in self._directory.recorders

    @property
    def _labels(self) -> list[str]:
        return self._directory._senders.names(self._sender)

    def __repr__(self) -> str:
        return f"<Person {self.label!r}>"

"""Lines for one hearer. No body performs them, so nothing that records or replicates a world ever sees one."""

from collections.abc import Callable
from typing import Any

from altiverse import checks
from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError
from altiverse.events import LONGEST_CHAT, Whispered
from altiverse.mind.mind import Mind
from altiverse.people.directory import Directory, Person
from altiverse.playing import Playing


class Whispers:
    def __init__(self, mind: Mind, directory: Directory) -> None:
        self._mind, self._directory, self._senders = mind, directory, mind.inductions.senders
        # While connected. It takes the hearer's client, the two avatars' ids, and the text.
        self.send: Callable[[str, str, str, str], Playing] | None = None
        mind.voice.whisper = self.whisper

    def whisper(self, row: int, to: Any, text: str) -> Playing:
        speaker = self._mind.handle_of(self._mind.store.ids[row])
        text = checks.text("a whisper", text, LONGEST_CHAT)
        if not text.strip():
            raise AltiverseError("a whisper needs some words")
        if isinstance(to, Person) and to._directory is self._directory:
            hearer, sender = to.avatar, to._sender if to in self._directory.people.values() else None
        elif isinstance(to, Avatar) and to._mind is self._mind and to is not speaker:
            hearer, sender = (None, None) if to.removed else (to, self._senders.owner(to.id))
        else:
            raise AltiverseError(f"a whisper goes to another avatar of this world, or to a Person, not {to!r:.80}")
        playing = Playing("whisper")
        if hearer and not hearer.remote:
            playing.end()
        elif sender and self.send:
            playing = self.send(sender.key.partition("#")[0], speaker.id, hearer.id if hearer else "", text)
        else:
            playing.end("failed", "they have left" if self.send or not hearer else "there is no connection to them")
        if not playing.failed:
            self._post(speaker, hearer, text)
        return playing

    def hear(self, client: str, source: str, target: str, text: str) -> str | None:
        """Returns why it is refused, which is empty if it is not, or None while its speaker is not known here."""
        speaker, hearer = self._mind.handle_of(source), self._mind.handle_of(target) if target else None
        owner = self._senders.owner(source)
        if not isinstance(speaker, Avatar) or owner is None or owner.key.partition("#")[0] != client:
            return None
        if target and (not isinstance(hearer, Avatar) or hearer.remote):
            return "they have left"
        consent, names = self._directory.consent, self._senders.names(owner)
        if not (consent and (consent.blocks(names) or consent.muted.matches(names))):  # of which nobody is told
            self._post(speaker, hearer, text)
        return ""

    def _post(self, speaker: Avatar, hearer: Avatar | None, text: str) -> None:
        self._mind.bus.post(speaker, Whispered(text, hearer.id if hearer else None, time=self._mind.store.clock.now))

"""What has been said, who has come and gone, and whom the chat line is for."""

import re
import time
from dataclasses import dataclass, field
from typing import Literal
from weakref import WeakKeyDictionary

from altiverse import AltiverseError, Avatar, Person, Playing, Spoke, Whispered, World
from altiverse.engine.widgets.layout import Scroller
from ui_mirror.model.chat_line import write_clipboard
from ui_mirror.model.person_menu import owner_of

MOST_ENTRIES, _MOST_OVERHEARD = 500, 150
_RECENT, _MOST_RECENT = 12.0, 5  # seconds for which an entry shows while chat is closed, and how many do
_OVERDUE = 2.0  # seconds after which a line is said to be waiting
_EARSHOT = 15.0  # metres within which a character's lines are kept
_ROLL_CALL = 0.5  # seconds between looks at who is here
_NO_AVATAR = 8.0  # seconds that a newcomer has to bring one, and so a name: its first frame may be slow
_WHISPER = re.compile(r"/(?:(?P<reply>r|reply)|w|whisper|msg|tell)(?:\s+|$)", re.IGNORECASE)


@dataclass(eq=False)
class LogEntry:
    kind: Literal["own", "player", "npc", "whisper", "notice"]
    title: str
    text: str
    owner: Person | None = None  # whose game it came from
    other: Avatar | Person | None = None  # whom an answer to it is whispered to
    delivery: Playing | None = None
    made: float = field(default_factory=time.monotonic)
    clock: str = field(default_factory=lambda: time.strftime("%H:%M"))
    wrapped: tuple[object, tuple[str, ...]] = (None, ())  # for the page: a width, and its lines at that width

    @property
    def trouble(self) -> str:
        if self.delivery is None or self.delivery.status == "finished":
            return ""
        if self.delivery.done:
            return f"Not delivered: {self.delivery.reason}"
        return "Not delivered yet" if time.monotonic() - self.made > _OVERDUE else ""

    def __str__(self) -> str:
        return f"[{self.clock}] {self.title}: {self.text}" if self.title else f"[{self.clock}] {self.text}"


class ChatLog:
    def __init__(self, world: World, me: Avatar) -> None:
        self._world, self._me = world, me
        self._entries: list[LogEntry] = []
        self.hearer: Avatar | Person | None = None  # while the chat line whispers
        self.scroller = Scroller()
        self.at_end = True  # it is to scroll to the newest entry
        self.anchor: tuple[LogEntry, float] | None = None  # for the page: an entry, and how far down it last lay
        self._chosen: tuple[LogEntry, LogEntry] | None = None
        self._reply_to: Avatar | Person | None = None
        self._troubles: dict[LogEntry, tuple[str, float]] = {}  # each as last seen, and since when
        self._here: dict[str | Person, Person] = {}  # by key
        self._names: WeakKeyDictionary[Person, str] = WeakKeyDictionary()  # which outlast their avatars
        self._arriving: dict[str | Person, float] = {}
        self._connected_at: float | None = None
        self._next_roll = 0.0
        world.on(Spoke, self._spoke)
        world.on(Whispered, self._whispered)

    def close(self) -> None:
        self._world.off(Spoke, self._spoke)
        self._world.off(Whispered, self._whispered)

    @property
    def entries(self) -> list[LogEntry]:
        """What someone said before they were muted or blocked is left out too."""
        return self._heard(self._entries)

    @property
    def recent(self) -> list[LogEntry]:
        """Those that show while chat is closed. A character's bubble is enough for its lines."""
        since = time.monotonic() - _RECENT
        troubled = {entry for entry, (_, at) in self._troubles.items() if at > since or _is_waiting(entry)}
        fresh = [entry for entry in self._entries if (entry.made > since and entry.kind != "npc") or entry in troubled]
        return self._heard(fresh)[-_MOST_RECENT:]

    def look(self, is_open: bool) -> object:
        """Note who has come or gone. Returns what the log shows, to be compared with the last time."""
        if (now := time.monotonic()) >= self._next_roll:
            self._next_roll = now + _ROLL_CALL
            self._call_roll(now)
        troubles = {entry: trouble for entry in self._entries if entry.delivery and (trouble := entry.trouble)}
        known = {entry: seen for entry, seen in self._troubles.items() if seen[0] == troubles.get(entry)}
        self._troubles = {entry: known.get(entry, (trouble, now)) for entry, trouble in troubles.items()}
        return self.entries if is_open else self.recent, troubles

    # Saying

    def begin_line(self) -> None:
        """Whom /r answers is settled now, so that a whisper that comes meanwhile cannot take the answer."""
        heard = (entry.other for entry in reversed(self.entries) if entry.kind == "whisper" and not entry.delivery)
        self._reply_to, self._chosen, self.at_end = next(heard, None), None, True

    def address(self, line: str) -> tuple[Avatar | Person | None, str]:
        """Whom a line is for, and its words. What was meant as a whisper is never said aloud."""
        if (command := _WHISPER.match(line)) is None:
            return self.hearer, line
        rest = line[command.end() :]
        if command["reply"]:
            if self._reply_to is None:
                raise AltiverseError("Nobody has whispered to you yet.")
            return self._reply_to, rest
        named = [(person, person.label.strip()) for person in self._world.people]
        found = [(person, name) for person, name in named if re.match(rf"{re.escape(name)}(\s|$)", rest, re.IGNORECASE)]
        if len(found) != 1:
            problem = "That could be more than one person" if found else "Nobody here has that name"
            raise AltiverseError(f"{problem}. Type /w, a name and your words, or click someone and choose Whisper.")
        return found[0][0], rest[len(found[0][1]) :].strip()

    def say(self, hearer: Avatar | Person | None, text: str) -> None:
        if hearer is None:
            self._me.chat(text)
            return
        if isinstance(hearer, Person) and hearer.key and hearer not in self._world.people:  # they may have come back
            hearer = next((person for person in self._world.people if person.key == hearer.key), hearer)
        delivery = self._me.whisper(hearer, text)
        self._add(LogEntry("whisper", f"You whisper to {self.name_of(hearer)}", text, None, hearer, delivery))

    def name_of(self, other: Avatar | Person) -> str:
        if isinstance(other, Person):
            return other.label if other.avatar else self._names.get(other, other.label)
        return other.name if other.removed else self._world.label(other)

    # Copying

    @property
    def chosen(self) -> list[LogEntry]:
        entries = self.entries if self._chosen else []
        ends = [entries.index(end) for end in self._chosen or () if end in entries]
        return entries[min(ends) : max(ends) + 1] if ends else []

    def choose(self, entry: LogEntry, extend: bool) -> None:
        if extend and self._chosen:
            self._chosen = self._chosen[0], entry
        else:
            self._chosen = None if self._chosen == (entry, entry) else (entry, entry)

    def copy(self) -> None:
        """One entry's words alone, or else those that are chosen, or all, with their times and names."""
        if entries := self.chosen or self.entries:
            write_clipboard(entries[0].text if len(self.chosen) == 1 else "\n".join(map(str, entries)))

    # Hearing

    def _spoke(self, event: Spoke) -> None:
        speaker, connection = event.avatar, self._world.connection
        if not event.text.strip() or speaker is None or speaker.removed or self._me.removed:
            return
        if speaker is self._me:
            delivery = connection.delivery(event) if connection and not speaker.remote else None
            self._add(LogEntry("own", speaker.name, event.text, delivery=delivery))
        elif person := self._world.person(speaker):
            self._add(LogEntry("player", person.label, event.text, person, person))
        elif sum((a - b) ** 2 for a, b in zip(speaker.position, self._me.position, strict=True)) <= _EARSHOT**2:
            self._add(LogEntry("npc", self._world.label(speaker), event.text, self._owner(speaker)))

    def _whispered(self, event: Whispered) -> None:
        speaker = event.avatar
        if event.target is self._me and not speaker.removed:
            person = self._world.person(speaker)
            name = self._world.label(speaker)
            name = name if person or name.endswith("(NPC)") else f"{name} (NPC)"
            self._add(LogEntry("whisper", f"{name} whispers", event.text, self._owner(speaker), person or speaker))

    def _owner(self, avatar: Avatar) -> Person | None:
        return owner_of(self._world, avatar) if avatar.remote else None

    def _call_roll(self, now: float) -> None:
        """By key, so that a cut or a new name is no coming and going."""
        connection = self._world.connection
        if connection is None or not connection.connected:  # we have gone, and not they
            if connection is None or connection.status != "reconnecting":
                self._here, self._connected_at = {}, None
            return
        self._connected_at = self._connected_at or now
        present = {person.key or person: person for person in self._world.people}
        gone = [self._here.pop(key) for key in self._here.keys() - present.keys()]
        self._arriving = {key: self._arriving.get(key, now) for key in present if key not in self._here}
        come = [key for key, since in self._arriving.items() if present[key].avatar or now - since > _NO_AVATAR]
        for key in (*come, *self._here):
            person = self._here[key] = present[key]
            if person.avatar:
                self._names[person] = person.label
        were_here = [key for key in come if self._arriving[key] - self._connected_at < 2 * _ROLL_CALL]
        self._announce([self._here[key] for key in were_here], "is here", "are here")
        self._announce([self._here[key] for key in come if key not in were_here], "has come", "have come")
        self._announce(gone, "has left", "have left")

    def _announce(self, people: list[Person], of_one: str, of_many: str) -> None:
        people = [person for person in people if not (person.blocked or person.muted)]
        if len(people) > 3:
            self._add(LogEntry("notice", "", f"{len(people)} people {of_many}."))
        for person in people if len(people) <= 3 else ():
            self._add(LogEntry("notice", "", f"{self.name_of(person)} {of_one}.", person))

    def _add(self, entry: LogEntry) -> None:
        entry.text = " ".join(entry.text.splitlines())  # or it could pass for two people's when it is copied
        self._entries.append(entry)
        overheard = [each for each in self._entries if each.kind == "npc"]
        if len(overheard) > _MOST_OVERHEARD:  # their talk must not push out the players'
            self._entries.remove(overheard[0])
        del self._entries[:-MOST_ENTRIES]

    @staticmethod
    def _heard(entries: list[LogEntry]) -> list[LogEntry]:
        owners = {entry.owner for entry in entries}
        silenced = {person for person in owners if person and (person.blocked or person.muted)}
        return [entry for entry in entries if entry.owner not in silenced]


def _is_waiting(entry: LogEntry) -> bool:
    return entry.delivery is not None and not entry.delivery.done

"""A character who walks up to people and chats."""

import math
import re
import textwrap
import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future
from dataclasses import dataclass, field

from altiverse import checks
from altiverse.actors import moves
from altiverse.actors.perception import Sight
from altiverse.actors.routine import TICK, Steps, until
from altiverse.actors.scenery import Scenery, distance
from altiverse.actors.talking.listener import Listener
from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError, log
from altiverse.handles.guarded import Check
from altiverse.world import World

_LONGEST_LINE = 400  # characters; a longer reply is said in several
_REMEMBERED = 40  # lines
_LOOKING = 4.0  # seconds between turns to look for company
_SLOWEST_REPLY = 60.0  # seconds
_SETTINGS: dict[str, Check] = {"reply": checks.function, "approaches": checks.function}
_SETTINGS |= {"patience": checks.between(0, checks.LONGEST), "respite": checks.span}


@dataclass(frozen=True)
class Conversation:
    """What a reply function is given: plain data, so that it is safe on another thread."""

    me: str
    partner: str
    lines: tuple[tuple[str, str], ...] = field(default=())  # who spoke and what they said, the oldest first

    @property
    def heard(self) -> str | None:
        """The line to answer. None when it is for us to open the conversation."""
        return self.lines[-1][1] if self.lines else None


Reply = Callable[[Conversation], str | None]


class Conversationalist(Listener, fixed="partner", checked=_SETTINGS):
    """All that it says comes from `reply`, and key words in that bring gestures. A reply of None ends the talk.

    `reply` runs on a thread, so that a language model may take its time, unless it has `instant = True`.
    Someone who does not answer within `patience` seconds, or walks off, is left alone for `respite` seconds.
    """

    def __init__(
        self,
        world: World,
        avatar: Avatar,
        reply: Reply,
        *,
        scenery: Scenery | None = None,
        approaches: Callable[[Avatar], bool] = lambda other: True,
        earshot: float = 3.5,
        patience: float = 25.0,
        respite: float = 120.0,
        aloud: bool = True,
    ) -> None:
        if not callable(reply):
            raise AltiverseError(f"reply must be a function of a Conversation, not {reply!r:.80}")
        self.reply, self.approaches, self.patience, self.respite = reply, approaches, patience, respite
        self.partner: Avatar | None = None
        self._sight = Sight(Scenery(world) if scenery is None else scenery, avatar)
        super().__init__(world, avatar, earshot, aloud)
        self._lines: list[tuple[str, str]] = []
        self._unanswered = False
        self._left_alone: dict[Avatar, float] = {}  # until when
        self._looked = world.time

    def hear(self, speaker: Avatar, text: str) -> None:
        called = {avatar for avatar in self.world.avatars if avatar is not speaker and _calls(text, avatar.name)}
        if called and self.avatar not in called:
            return
        if speaker is not self.partner:
            named = self.avatar.name.casefold() in text.casefold()
            engaged = any(who != self.avatar.name for who, _ in self._lines)
            if not named and (engaged or not (self.approaches(speaker) and self._is_addressed_by(speaker))):
                return
            self.begin(self._converse(speaker))
            self._update(partner=speaker, _lines=[])
        self._lines = [*self._lines[-_REMEMBERED:], (speaker.name, text)]
        self._unanswered = True

    def idle(self) -> None:
        me, now = self.avatar, self.world.time
        self._update(partner=None, _lines=[], _unanswered=False)
        self._left_alone = {who: end for who, end in self._left_alone.items() if end > now and not who.removed}
        strangers = [other for other in self.world.avatars if other is not me and other not in self._left_alone]
        strangers = sorted(filter(self.approaches, strangers), key=lambda other: distance(me, other))
        if seen := next((other for other in strangers if self._sight.sees(other)), None):
            self.begin(self._converse(seen))
            self._update(partner=seen)
        elif strangers and now - self._looked > _LOOKING and me.stance == "stand":
            (x, y, z), turn = me.position, math.radians(me.heading + 120)
            me.turn_to((x + math.sin(turn), y, z + math.cos(turn)))
            self._looked = now

    def _is_addressed_by(self, speaker: Avatar) -> bool:
        return Sight(self._sight.scenery, speaker, field_of_view=90).sees(self.avatar)

    def _converse(self, partner: Avatar) -> Steps:
        me = self.avatar
        try:
            with moves.attending(me, partner):
                if not self._unanswered:
                    walk = me.walk_to(partner, within=1.4)
                    yield from until(lambda: walk.done or self._unanswered, 20.0)
                    walk.stop()
                while not self._has_left(partner):
                    yield from moves.face(me, partner)
                    yield from until(lambda: partner.removed or not partner.speech, 30.0)
                    self._unanswered = False
                    text = yield from self._compose(Conversation(me.name, partner.name, tuple(self._lines)))
                    if not text or partner.removed:
                        return
                    self._lines.append((me.name, text))
                    for line in _in_lines(text):
                        yield me.chat(line)
                        if self._unanswered or self._has_left(partner):
                            break
                    yield from until(lambda: self._unanswered or self._has_left(partner), self.patience)
                    if not self._unanswered:
                        return
        finally:
            self._left_alone[partner] = self.world.time + self.respite

    def _has_left(self, partner: Avatar) -> bool:
        return partner.removed or distance(self.avatar, partner) > self.earshot

    def _compose(self, conversation: Conversation) -> Generator[float, None, str]:
        future: Future[str | None] = Future()

        def work() -> None:
            try:
                future.set_result(self.reply(conversation))
            except Exception as error:
                future.set_exception(error)

        if getattr(self.reply, "instant", False):
            work()
        else:
            threading.Thread(target=work, name="reply", daemon=True).start()
        end = self.world.time + _SLOWEST_REPLY
        while not future.done() and self.world.time < end:
            yield TICK
        if not future.done() or future.exception() is not None:
            cause = repr(future.exception()) if future.done() else f"none came in {_SLOWEST_REPLY:.0f} s"
            log.error("%s has no reply: %s", conversation.me, cause)
            self.avatar.play("shrug")
            return ""
        return " ".join(str(future.result() or "").split())


def _in_lines(text: str) -> list[str]:
    """All of it, broken at the ends of sentences where it can be."""
    lines: list[str] = []
    for sentence in re.split(r"(?<=[.!?…]) |(?<=[。！？])", text):
        for piece in textwrap.wrap(sentence, _LONGEST_LINE):
            if lines and len(lines[-1]) + len(piece) < _LONGEST_LINE:
                lines[-1] += f" {piece}"
            else:
                lines.append(piece)
    return lines if len(text) > _LONGEST_LINE else [text]


def _calls(text: str, name: str) -> bool:
    """Whether a line is addressed to that name: "James, come here" or "Come here, James"."""
    return bool(re.search(rf"^\W*{re.escape(name)}\s*[,:!]|,\s*{re.escape(name)}\W*$", text, re.IGNORECASE))

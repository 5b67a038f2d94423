"""Sends whispers until their hearer's game has them, and finds out when a relay has a line that was said aloud."""

import itertools
import time
from dataclasses import dataclass

from altiverse.events import Spoke
from altiverse.net.client.uplink import Uplink
from altiverse.net.protocol import messages
from altiverse.net.protocol.codec import decode
from altiverse.net.protocol.messages import Confirm, Receipt, Whisper
from altiverse.net.rate_limit import Bucket
from altiverse.people.whispers import Whispers
from altiverse.playing import Playing
from altiverse.replication.names import Names

_AGAIN, PATIENCE = 1.0, 15.0  # seconds
MOST_WAITING = 64  # whispers, and as many lines


@dataclass
class _Whispering:
    message: Whisper
    playing: Playing
    deadline: float
    due: float = 0.0


@dataclass
class _Saying:
    id: str
    text: str
    playing: Playing
    was_cut_off: bool
    asked: bool = False


class Deliveries:
    def __init__(self, uplink: Uplink, names: Names, whispers: Whispers) -> None:
        self._uplink, self._names, self._whispers = uplink, names, whispers
        self._numbers = itertools.count(1)
        self._waiting: dict[int, _Whispering] = {}
        self._lines: dict[int, _Saying] = {}
        self._heard: dict[str, int] = {}  # by client: its last whisper, which may be repeated
        self._rate = Bucket(messages.WHISPERS_A_SECOND * 0.8, messages.WHISPER_BURST / 2)
        whispers.send = self._whisper

    def follow(self, id: str, text: str, connected: bool) -> Playing:
        line = self._lines[next(self._numbers)] = _Saying(self._names.outward(id), text, Playing("line"), not connected)
        if len(self._lines) > MOST_WAITING:
            self._lines.pop(next(iter(self._lines))).playing.end("failed", f"over {MOST_WAITING} lines were waiting")
        return line.playing

    def reopen(self) -> None:
        for line in self._lines.values():
            line.asked, line.was_cut_off = False, True

    def take(self, message: Whisper | Receipt) -> None:
        if isinstance(message, Whisper):
            self._hear(message)
        elif (whisper := self._waiting.get(message.number)) and message.sender in ("", whisper.message.to):
            # The hearer's game chooses no words here, or a receipt would be a way round being muted.
            _end(self._waiting.pop(message.number).playing, message.refusal and _reason(message))
        elif message.number in self._lines and not message.sender:
            _end(self._lines.pop(message.number).playing, message.refusal)

    def send(self, wall: float) -> None:
        """Each hearer has one whisper on its way at a time, so that they keep their order."""
        hearers = set()
        for number, whisper in list(self._waiting.items()):
            if whisper.playing.done or wall > whisper.deadline:
                del self._waiting[number]
                _end(whisper.playing, f"no answer came in {PATIENCE:g} seconds")
            elif whisper.message.to not in hearers:
                hearers.add(whisper.message.to)
                if (outbox := self._uplink.outboxes.get(whisper.message.source)) and not outbox.offered:
                    continue
                if wall >= whisper.due and self._rate.left(wall) >= 1 and self._uplink.tell(whisper.message):
                    self._rate.spend(1, wall)
                    whisper.due = wall + _AGAIN
        for number, line in list(self._lines.items()):
            outbox = self._uplink.outboxes.get(line.id)
            if line.asked or (outbox and not (outbox.offered and outbox.has_sent(Spoke))):
                continue
            if outbox and line.was_cut_off:
                kept = (decode(entry.data) for entry in outbox.subject.story().entries)
                if not any(isinstance(event, Spoke) and event.text == line.text for event in kept):
                    _end(self._lines.pop(number).playing, "too much was said while the connection was down")
                    continue
                line.was_cut_off = False
            line.asked = self._uplink.tell(Confirm(number, line.id))

    def give_up(self, reason: str) -> None:
        waiting = [*(each.playing for each in self._waiting.values()), *(each.playing for each in self._lines.values())]
        self._waiting, self._lines = {}, {}
        for playing in waiting:
            _end(playing, reason)

    def _whisper(self, client: str, source: str, target: str, text: str) -> Playing:
        playing, outward = Playing("whisper"), self._names.outward
        if len(self._waiting) >= MOST_WAITING:
            _end(playing, f"the limit is {MOST_WAITING} whispers on their way at once")
        else:
            message = Whisper(next(self._numbers), client, outward(source), target and outward(target), text)
            self._waiting[message.number] = _Whispering(message, playing, time.monotonic() + PATIENCE)
        return playing

    def _hear(self, whisper: Whisper) -> None:
        refusal, inward = "", self._names.inward
        if whisper.number > self._heard.get(whisper.sender, -1):
            answer = self._whispers.hear(whisper.sender, inward(whisper.source), inward(whisper.target), whisper.text)
            if answer is None:  # it will be sent again
                return
            if not (refusal := answer):
                self._heard.pop(whisper.sender, None)
                self._heard[whisper.sender] = whisper.number
            if len(self._heard) > messages.MOST_IN_SPACE:
                del self._heard[next(iter(self._heard))]
        self._uplink.tell(Receipt(whisper.number, whisper.sender, refusal))


def _reason(receipt: Receipt) -> str:
    return "they have left" if receipt.sender else receipt.refusal


def _end(playing: Playing, refusal: str) -> None:
    playing.end("failed" if refusal else "finished", refusal)

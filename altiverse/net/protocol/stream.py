"""A client's events on their way to the relay. Both ends remember names, times and places, so most take a few bytes.

A frame is a 7-bit number and then records. Each begins with a kind of event, or with one of the codes below.
"""

from collections.abc import Iterator
from typing import NamedTuple

from altiverse.events import Event, Moved, StateChanged
from altiverse.net.protocol.codec import course_of, encode, encode_course, moved_by, read_event, write_event
from altiverse.net.protocol.fields import ID, within
from altiverse.net.protocol.messages import LARGEST_MESSAGE, LONGEST_TIME, MOST_OWNED
from altiverse.net.protocol.wire import ProtocolError, Reader, Writer

_SUBJECT, _CLOCK, _STRIDE = 125, 126, 127  # whose events follow; a new offset; a Moved, as a change from the last
_AT_ONCE, _IN_TICKS = 40, 80  # added to a kind: no time has passed, or it follows in ticks and not milliseconds
_LATER_KIND = 124  # goes before a kind numbered from 40 up, which has no short forms
# Most of what a standing avatar sends is one byte: a recent state is entered or left at once, or some ticks pass.
_SWITCH, _WAIT = 128, 224  # plus twice the state's place and its goal; plus the ticks less one
_RECENT_STATES, _LONGEST_WAIT = (_WAIT - _SWITCH) // 2, 256 - _WAIT
_TICK = 100
_NUMBERS = 0x80
_MOST_RECORDS = 512  # in a frame, so that no one frame keeps a relay busy
_FULL = LARGEST_MESSAGE // 2
_TURN = 3600
_BITS = [[bit for bit in range(7) if mask >> bit & 1] for mask in range(128)]

Course = tuple[int, ...]  # millimetres, centimetres a second, tenths of a degree, and the time


class ClockOffset(NamedTuple):
    offset: int


class Spoken(NamedTuple):
    id: str
    time: int
    event: Event
    data: bytes  # the event, encoded to stand alone


def is_stream(frame: bytes) -> bool:
    """Any other binary frame is a MessagePack array, which begins with a high bit."""
    return len(frame) >= 2 and frame[0] < 0x80


class _Memory:
    def __init__(self) -> None:
        self._number = self._time = self._offset = 0
        self._subject = ""
        self._courses: dict[str, Course] = {}
        self._states: list[str] = []  # the latest first

    def _note(self, event: Event) -> None:
        if isinstance(event, StateChanged):
            if event.state in self._states:
                self._states.remove(event.state)
            self._states[:] = [event.state, *self._states[: _RECENT_STATES - 1]]

    def _expected(self, time: int) -> list[int]:
        x, y, z, vx, vy, vz, heading, then = self._courses.get(self._subject) or (0,) * 8
        age = min(time - then, 1000)
        return [x + vx * age // 100, y + vy * age // 100, z + vz * age // 100, vx, vy, vz, heading]

    def _remember(self, course: list[int], time: int) -> None:
        if len(self._courses) >= 2 * MOST_OWNED:
            self._courses.clear()
        self._courses[self._subject] = (*course, time)


class StreamWriter(_Memory):
    def __init__(self) -> None:
        super().__init__()
        self._names: dict[str, int] = {}
        self._out = Writer(self._names)
        self._records = 0
        self._frames: list[bytes] = []

    def clock(self, offset: int) -> None:
        if offset != self._offset:
            self._begin(_CLOCK).signed(offset - self._offset)
            self._offset = offset

    def event(self, id: str, time: int, event: Event) -> None:
        if id != self._subject:
            ID.write(self._begin(_SUBJECT), id)
            self._subject = id
        if isinstance(event, Moved) and not event.teleported:
            self._stride(self._begin(_STRIDE), time, event)
        elif not self._switch(time - self._time, event):
            self._other(self._begin(None), time - self._time, event)
        self._note(event)
        self._time = time

    def frames(self) -> list[bytes]:
        """All that has been written since the last call."""
        self._seal()
        frames, self._frames = self._frames, []
        return frames

    def _begin(self, code: int | None) -> Writer:
        if self._records == _MOST_RECORDS or len(self._out.data) > _FULL:
            self._seal()
        self._records += 1
        if code is not None:
            self._out.byte(code)
        return self._out

    def _seal(self) -> None:
        if self._records:
            self._frames.append(self._number.to_bytes(1) + self._out.data)
            self._number, self._records, self._out = (self._number + 1) % _NUMBERS, 0, Writer(self._names)

    def _switch(self, elapsed: int, event: Event) -> bool:
        ticks, rest = divmod(elapsed, _TICK)
        if not (isinstance(event, StateChanged) and event.goal in (0, 1) and event.state in self._states):
            return False
        if rest or not 0 <= ticks <= _LONGEST_WAIT:
            return False
        if ticks:
            self._begin(_WAIT + ticks - 1)
        self._begin(_SWITCH + 2 * self._states.index(event.state) + int(event.goal))
        return True

    @staticmethod
    def _other(out: Writer, elapsed: int, event: Event) -> None:
        start = len(out.data)
        write_event(out, event)
        if out.data[start] >= _AT_ONCE:
            out.data.insert(start, _LATER_KIND)
            out.signed(elapsed)
        elif elapsed == 0:
            out.data[start] += _AT_ONCE
        elif elapsed % _TICK == 0:
            out.data[start] += _IN_TICKS
            out.signed(elapsed // _TICK)
        else:
            out.signed(elapsed)

    def _stride(self, out: Writer, time: int, event: Moved) -> None:
        course = course_of(event)
        changes = [value - guess for value, guess in zip(course, self._expected(time), strict=True)]
        changes[6] = (changes[6] + _TURN // 2) % _TURN - _TURN // 2
        out.signed(time - self._time - _TICK)  # a walker reports on every tick
        out.whole(sum(1 << bit for bit, change in enumerate(changes) if change))
        for change in filter(None, changes):
            out.signed(change)
        self._remember(course, time)


class StreamReader(_Memory):
    def __init__(self) -> None:
        super().__init__()
        self._names: list[str] = []

    def read(self, frame: bytes) -> Iterator[ClockOffset | Spoken]:
        if (number := frame[0]) != self._number:
            raise ProtocolError(f"sequence number {number} is replayed or out of order: {self._number} comes next")
        self._number = (number + 1) % _NUMBERS
        data = Reader(frame, self._names, 1)
        for _ in range(_MOST_RECORDS):
            if data.finished:
                return
            if (code := data.byte()) == _SUBJECT:
                self._subject = ID.read(data)
            elif code == _CLOCK:
                self._offset = _time(self._offset + data.signed())
                yield ClockOffset(self._offset)
            elif code == _STRIDE:
                self._time = _time(self._time + data.signed() + _TICK)
                yield self._stride(data)
            elif code >= _WAIT:
                self._time = _time(self._time + (code - _WAIT + 1) * _TICK)
            elif code >= _SWITCH:
                place, goal = divmod(code - _SWITCH, 2)
                if place >= len(self._states):
                    raise ProtocolError("a state is used before it is spelt out")
                yield self._spoken(StateChanged(self._states[place], float(goal)))
            else:
                timing = min(code // _AT_ONCE * _AT_ONCE, _IN_TICKS)
                if code == _LATER_KIND:
                    code, timing = data.whole(), 0
                event = read_event(data, code - timing)
                if timing != _AT_ONCE:
                    self._time = _time(self._time + data.signed() * (_TICK if timing else 1))
                yield self._spoken(event)
        if not data.finished:
            raise ProtocolError(f"a message holds more than the limit of {_MOST_RECORDS} events")

    def _spoken(self, event: Event) -> Spoken:
        self._note(event)
        return Spoken(self._subject, self._time, event, encode(event))

    def _stride(self, data: Reader) -> Spoken:
        changed, course = data.whole(), self._expected(self._time)
        for bit in _BITS[changed & 0x7F]:
            course[bit] += data.signed()
        course[6] %= _TURN
        self._remember(course, self._time)
        return Spoken(self._subject, self._time, moved_by(course), encode_course(course))


def _time(milliseconds: int) -> int:
    return int(within(milliseconds, -LONGEST_TIME, LONGEST_TIME))

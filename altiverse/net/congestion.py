"""Tells when voices pile up on a line. The system's buffers would hide that, and events would wait behind them."""

from collections import deque

ACKNOWLEDGING = 0.2  # seconds for which a game may put off saying that voices have arrived
_QUEUE = 0.25  # seconds that they may wait on the way


class Congestion:
    def __init__(self, acknowledging: float = 0.0) -> None:
        self._allowance = acknowledging + _QUEUE
        self._count = 0
        self._sent: deque[tuple[int, float]] = deque()  # the count so far, and when
        self._trip = 0.75  # the quickest there and back, which is forgotten slowly

    def is_clear(self, now: float) -> bool:
        return not self._sent or now - self._sent[0][1] < self._trip + self._allowance

    def sent(self, messages: int, now: float) -> None:
        self._count += messages
        self._sent.append((self._count, now))

    def taken(self, count: int, now: float) -> None:
        last = None
        while self._sent and self._sent[0][0] <= count:
            last = self._sent.popleft()
        if last:
            self._trip = min(self._trip + 0.001, now - last[1])

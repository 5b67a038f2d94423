"""How many threads a world uses when its game has not said."""

import time

from altiverse_kernels.threads import worthwhile_threads

_TRIAL, _REST = 0.25, 5.0  # seconds spent in steps
_MOST_LOST = 0.2  # of a trial, in which the stepping thread was not running


class ThreadChoice:
    """On a busy machine a step waits for workers that have lost their turn, so there it goes without for a while."""

    def __init__(self) -> None:
        self._began: tuple[float, float] | None = None
        self._spent = self._ran = self._rest = 0.0

    def begin_step(self, rows: int) -> int:
        count = worthwhile_threads(rows)
        self._began = (time.perf_counter(), time.thread_time()) if count > 1 else None
        return 1 if self._rest > 0 else count

    def end_step(self) -> None:
        began, self._began = self._began, None
        if began is None:
            return
        spent = time.perf_counter() - began[0]
        if self._rest > 0:
            self._rest -= spent
            return
        self._spent, self._ran = self._spent + spent, self._ran + time.thread_time() - began[1]
        if self._spent >= _TRIAL:
            self._rest = _REST if self._ran < (1 - _MOST_LOST) * self._spent else 0.0
            self._spent = self._ran = 0.0

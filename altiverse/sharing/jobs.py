"""The slow parts of sharing, each in a thread that the frame only looks in on."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Generic, TypeVar

from altiverse.net.protocol.messages import FileName
from altiverse_kernels.cache import cache_folder, keep, recall, trim

if TYPE_CHECKING:
    from altiverse.net.client.socket import Admission

Result = TypeVar("Result")
CACHE_LIMIT = 512_000_000  # bytes
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 8.0  # seconds between attempts


class Transfer(Generic[Result]):
    """Work that is tried again, less and less often, for as long as its transfer fails."""

    def __init__(self) -> None:
        self.result: Result | None = None
        self.done = False
        self.error: str | None = None  # why it has failed for good if it is `done`, and else why it has so far
        self._stop = threading.Event()
        self._attempt: Future[Result] | None = None
        self._due, self._pause = 0.0, _FIRST_PAUSE

    @property
    def running(self) -> bool:
        return self._attempt is not None

    @property
    def is_due(self) -> bool:
        return not self.done and not self.running and time.monotonic() >= self._due

    def start(self, work: Callable[[threading.Event], Result]) -> None:
        attempt = self._attempt = Future()

        def run() -> None:
            try:
                attempt.set_result(work(self._stop))
            except Exception as error:  # whatever comes from outside, the world goes on
                attempt.set_exception(error)

        threading.Thread(target=run, name="altiverse sharing", daemon=True).start()

    def finish(self) -> bool:
        """Whether an attempt has just ended."""
        if self._attempt is None or not self._attempt.done():
            return False
        from altiverse.net.client.transfers import TransferError

        attempt, self._attempt = self._attempt, None
        if isinstance(error := attempt.exception(), TransferError):
            self.error = None if error.early else str(error)
            self._due, self._pause = time.monotonic() + self._pause, min(1.5 * self._pause, _LONGEST_PAUSE)
        elif error:
            self.fail(str(error) or type(error).__name__)
        else:
            self.result, self.done, self.error = attempt.result(), True, None
        return True

    def fail(self, reason: str) -> None:
        self.result, self.done, self.error = None, True, reason

    def cancel(self) -> None:
        self._stop.set()


def obtain(admission: "Admission", file: FileName, stop: threading.Event) -> bytes:
    """From the cache, or else from the relay."""
    from altiverse.net.client.transfers import download
    from altiverse.net.protocol.files import name_of

    path = cache_folder() / "shared" / file.digest.hex()
    if (data := recall(path)) is None or name_of(data) != file:
        keep(path, data := download(admission, file, stop))
        trim(path.parent, CACHE_LIMIT)
    return data

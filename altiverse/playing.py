"""The handle on something that takes time: a gesture, an expression, speech, a walk or a task."""

import functools
from collections.abc import Callable
from typing import Literal, get_args

from altiverse import checks
from altiverse.errors import call_safely, escaped
from altiverse.handles.guarded import Guarded

Status = Literal["playing", "finished", "stopped", "failed"]
_ENDINGS = get_args(Status)[1:]
_UNEXPLAINED = {"stopped": "stop() was called", "failed": "it could not be done"}
AVATAR_GONE = "the avatar has left, or has another owner now"
_ADVICE = {"status done": "call `stop()`", "speed weight loop target paused": "it keeps the options that it began with"}


class Playing(Guarded, fixed="name status reason", advice=_ADVICE):
    name: str
    status: Status
    reason: str  # why it was stopped, or failed
    _interruption = ""
    _stop: Callable[[], None] | None
    _hold: Callable[[], bool] | None = None  # set for a gesture
    _followers: list[Callable[["Playing"], object]]
    _defer: Callable[[Callable[[], object]], None] | None = None  # set once a game holds it

    def __init__(self, name: str, stop: Callable[[], None] | None = None) -> None:
        stop = None if stop is None else checks.handler("stop", stop)
        self._update(name=name, status="playing", reason="", _stop=stop, _followers=[])

    @property
    def done(self) -> bool:
        """Whether it is over, for whatever reason."""
        return self.status != "playing"

    @property
    def failed(self) -> bool:
        return self.status == "failed"

    def stop(self) -> None:
        """End it early. Does nothing once it is over."""
        if not self.done and self._stop is not None:
            self._stop()
        self.end("stopped")

    def interrupt(self, reason: str) -> None:
        """`stop`, and say why."""
        self._interruption = checks.text("a reason", reason, 10_000)
        self.stop()

    def hold(self) -> bool:
        """Keep a gesture up until it is stopped, as if it had been played with `hold`. False once it is too late."""
        return not self.done and self._hold is not None and self._hold()

    def then(self, follower: "Callable[[Playing], object]") -> "Playing":
        """Call `follower(self)` when it is over, as a handler is called: at once, if it already is."""
        checks.handler("what follows", follower)
        if self.done:
            follower(self)
        elif defer := self._defer:
            self._followers.append(lambda _: defer(functools.partial(follower, self)))
        else:
            self._followers.append(follower)
        return self

    def end(self, status: Status = "finished", reason: str = "") -> None:
        """For whoever runs it: record how it ended. The first word stands."""
        checks.choice("ending", status, _ENDINGS)
        if self.done:
            return
        if status != "finished":
            reason = reason or self._interruption or _UNEXPLAINED[status]
        followers = self._followers
        self._update(status=status, reason=reason and escaped(reason), _stop=None, _hold=None, _followers=[])
        for follower in followers:
            call_safely(follower, self)

    def __repr__(self) -> str:
        return f"<Playing {self.name!r}: {self.status}{f' ({self.reason})' if self.reason else ''}>"


def chain(name: str, *stages: Callable[[], Playing]) -> Playing:
    """Each stage begins when the one before has finished. One that fails or is stopped ends them all."""
    remaining, current = list(stages), [Playing(name)]

    def stop() -> None:
        remaining.clear()
        whole.end("stopped")
        current[0].interrupt(whole.reason)

    def advance(last: Playing | None = None) -> None:
        if last and (last.status != "finished" or not remaining):
            whole.end(last.status, last.reason)
        else:
            current[0] = remaining.pop(0)()
            current[0].then(advance)

    whole = Playing(name, stop)
    advance()
    return whole

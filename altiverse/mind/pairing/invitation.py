"""Another player's request to do something together."""

from collections.abc import Callable
from typing import Any, Literal

from altiverse.handles.guarded import Guarded

Answer = Literal["pending", "accepted", "refused", "cancelled"]


class Invitation(Guarded, fixed="pair source status", advice={"status done": "call `accept` or `decline`"}):
    """It is "pending" until it is answered or taken back. Unanswered, it is refused after 30 seconds."""

    def __init__(self, pair: str, source: Any, take: int, answer: Callable[["Invitation", bool], None]) -> None:
        self.pair = pair
        self.source = source  # the avatar who asks
        self.status: Answer = "pending"
        self._take, self._answer = take, answer

    @property
    def done(self) -> bool:
        return self.status != "pending"

    def accept(self) -> None:
        if not self.done:
            self._answer(self, True)

    def decline(self) -> None:
        if not self.done:
            self._answer(self, False)

    def __repr__(self) -> str:
        return f"<Invitation {self.pair!r}: {self.status}>"

"""An avatar's calls that take one other: whispers, and gestures for two."""

from abc import ABC, abstractmethod
from typing import Any

from altiverse.handles.guarded import Guarded
from altiverse.mind.mind import Mind
from altiverse.mind.pairing.invitation import Invitation
from altiverse.playing import Playing


class Sociable(Guarded, ABC):
    _mind: Mind

    @property
    @abstractmethod
    def _own_row(self) -> int: ...

    def whisper(self, to: Any, text: str) -> Playing:
        """Send a line to one avatar or Person alone. It finishes when their game has it, or fails and says why."""
        return self._mind.bus.hand_out(self._mind.voice.whisper(self._own_row, to, text))

    def pair(self, name: str, other: Any, to: Any = None) -> Playing:
        """Go to another avatar, and do one of `library.listed("pairs")` together. Another player is asked first.

        `to` is where to take them, in one that travels.
        """
        mind, row = self._mind, self._own_row
        return mind.bus.hand_out(mind.pairing.begin(row, name, other, mind.tracker.resolve(to)))

    def shake_hands(self, other: Any) -> Playing:
        return self.pair("shake_hands", other)

    def hug(self, other: Any) -> Playing:
        return self.pair("hug", other)

    def high_five(self, other: Any) -> Playing:
        return self.pair("high_five", other)

    def pat_shoulder(self, other: Any) -> Playing:
        return self.pair("pat_shoulder", other)

    def dance_with(self, other: Any) -> Playing:
        return self.pair("partner_dance", other)

    def hold_hands(self, other: Any, to: Any = None) -> Playing:
        """Walk hand in hand to a target. With none, the other goes wherever this one does, until either lets go."""
        return self.pair("hold_hands", other, to)

    @property
    def pairing(self) -> Playing | None:
        """The gesture for two that it has asked for or agreed to. Either of the two may stop it."""
        under_way = self._mind.pairing.under_way(self._own_row)
        return under_way and self._mind.bus.hand_out(under_way[0])

    @property
    def partner(self) -> Any:
        """The other avatar in that."""
        under_way = self._mind.pairing.under_way(self._own_row)
        return under_way and under_way[1]

    @property
    def invitations(self) -> list[Invitation]:
        """What other players have asked it to join in, the oldest first."""
        return self._mind.pairing.invitations(self._own_row)

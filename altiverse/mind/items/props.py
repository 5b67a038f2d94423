"""The props of the gestures under way. Every client works them out from the gestures, so nothing more is sent."""

from typing import NamedTuple

from altiverse.events import GestureEnded, GesturePlayed, Left
from altiverse.mind.items.placement import ItemPlacement
from altiverse.state.store import Store

_OTHER_HAND = {"left": "right", "right": "left", "both": "both"}


class ShownProp(NamedTuple):
    kind: str
    hand: str


class GestureProps:
    def __init__(self, store: Store, placement: ItemPlacement) -> None:
        self._store, self._placement = store, placement
        self.playing: dict[int, dict[int, ShownProp]] = {}  # by row and take
        store.events.on(GesturePlayed, self._played)
        store.events.on(GestureEnded, lambda row, event: self._end(row, event.take))
        store.events.on(Left, lambda row, event: self._end(row, *self.playing.get(row, ())))

    def shown(self, row: int) -> list[ShownProp]:
        """A hand shows what it really holds, or else the prop of its latest gesture."""
        busy, found = {item.hand for item in self._placement.held_by(row)}, []
        for prop in reversed(self.playing.get(row, {}).values()):
            is_taken = bool(busy) if prop.hand == "both" else bool(busy & {prop.hand, "both"})
            if not is_taken and prop.kind in self._store.library.items:
                busy.add(prop.hand)
                found.append(prop)
        return found

    def _played(self, row: int, event: GesturePlayed) -> None:
        library = self._store.library
        if prop := library.props.get(event.variant or "") or library.props.get(event.gesture):
            definition = library.gestures.get(event.variant or event.gesture)
            is_mirrored = event.mirror != bool(definition and definition.mirror)
            hand = _OTHER_HAND[prop.hand] if is_mirrored else prop.hand
            self.playing.setdefault(row, {})[event.take] = ShownProp(prop.item, hand)
        elif self.playing:
            self._end(row, event.take)

    def _end(self, row: int, *takes: int) -> None:
        if row in self.playing:
            self.playing[row] = {take: prop for take, prop in self.playing[row].items() if take not in takes}
            if not self.playing[row]:
                del self.playing[row]

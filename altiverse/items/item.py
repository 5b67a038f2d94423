"""A thing in the world."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol, get_args

from altiverse import checks
from altiverse.errors import AltiverseError, escaped, unknown
from altiverse.events import Point, Triggered
from altiverse.handles.placed import Positioned
from altiverse.library.schema.items import RADIUS, ItemKind, Occasion, Trigger

TriggerHandler = Callable[[Triggered], object]
_ADVICE = {
    "holder hand giver worn": "have an avatar `pick_up`, `wear`, `give` or `drop` it",
    "state": "call `set`",
    "id kind name": "it is chosen in `World.add_item`",
    "removed": "call `world.remove`",
    "definition model color scale scale_x scale_y scale_z": "it comes from the item's file in a pack",
}


@dataclass(eq=False)
class Hook:
    """All that an item does on one occasion, at one radius."""

    item: "Item"
    on: str
    radius: float
    triggers: list[Trigger] = field(default_factory=list)
    handlers: list[TriggerHandler] = field(default_factory=list)


class Keeper(Protocol):
    """Whoever keeps track of where items are."""

    def position_of(self, item: "Item") -> Point: ...
    def is_remote(self, item: "Item") -> bool: ...
    def place(self, item: "Item", position: Point, heading: float) -> None: ...
    def swing(self, item: "Item", open: bool) -> None: ...
    def state_of(self, item: "Item") -> dict[str, float]: ...
    def change(self, item: "Item", values: dict[str, float]) -> None: ...
    def rewire(self) -> None: ...


class Item(Positioned, fixed="id kind definition holder hand giver removed", advice=_ADVICE):
    """Made by `World.add_item`."""

    def __init__(self, keeper: Keeper, id: str, row: int, kind: str, definition: ItemKind) -> None:
        self.id = id
        self.kind = kind
        self.definition = definition
        self.holder: Any = None  # the Avatar who has it
        self.hand: str | None = None  # left, right or both; None while it is worn
        self.giver: Any = None  # the Avatar who last gave it to someone
        self.removed = False
        self._keeper, self._row = keeper, row
        self._heading = 0.0
        self._open = False
        self._bone: str | None = None
        self._changed: dict[str, float] = {}  # of its state, what is not as it began
        self._handlers: list[tuple[str, float | None, TriggerHandler]] = []

    @property
    def name(self) -> str:
        return self.kind

    @property
    def row(self) -> int:
        if self.removed:
            raise AltiverseError(f'the item "{escaped(self.kind)}" has been removed from its world')
        return self._row

    @property
    def remote(self) -> bool:
        """Whether another client owns it, and so runs its triggers."""
        return self._keeper.is_remote(self)

    @property
    def position(self) -> checks.XYZ:
        """Its base, or the hand that holds it, or the bone that wears it."""
        return checks.XYZ(*self._keeper.position_of(self))

    @position.setter
    def position(self, position: Any) -> None:
        self._move(checks.to_millimetres(checks.point("position", position)), self._heading)

    @property
    def heading(self) -> float:
        return self._heading

    @heading.setter
    def heading(self, heading: float) -> None:
        self._move(self.position, checks.number("heading", heading) % 360)

    @property
    def open(self) -> bool:
        """Of a door. Setting it swings the door, for everyone in the space."""
        return self._open

    @open.setter
    def open(self, open: bool) -> None:
        if not self.definition.swing:
            raise AltiverseError(f'the item "{escaped(self.kind)}" is no door: it has no `swing`')
        if self.remote:
            raise AltiverseError(f'the item "{escaped(self.kind)}" belongs to another client; have an avatar `use` it')
        if checks.flag("open", open) != self._open:
            self._keeper.swing(self, bool(open))

    @property
    def worn(self) -> bool:
        """Whether its `holder` is wearing it."""
        return self._bone is not None

    @property
    def state(self) -> dict[str, bool | float]:
        """What it keeps for itself, by the names under its `state`."""
        values, starts = self._keeper.state_of(self), self.definition.state
        return {name: value >= 0.5 if isinstance(starts.get(name), bool) else value for name, value in values.items()}

    def set(self, **state: bool | float) -> None:
        """Change its state, for everyone in the space. A number stops at the ends of its range."""
        if self.remote:
            raise AltiverseError(f'the item "{escaped(self.kind)}" belongs to another client; have an avatar `use` it')
        for name in state.keys() - self.state.keys():
            raise unknown("state", name, self.state)
        numbers = {
            n: float(value) if isinstance(value, bool) else checks.number(n, value) for n, value in state.items()
        }
        self._keeper.change(self, numbers)

    def on(self, occasion: str, handler: TriggerHandler, radius: float | None = None) -> None:
        """Call `handler` with a `Triggered` event on an occasion that a trigger can have, such as "use".

        The radius defaults to that of the item's own triggers.
        """
        self._check_handler(occasion, handler)
        self._handlers.append((occasion, None if radius is None else checks.number("radius", radius, 0, 1000), handler))
        self._keeper.rewire()

    def off(self, occasion: str, handler: TriggerHandler) -> None:
        self._check_handler(occasion, handler)
        self._handlers = [entry for entry in self._handlers if (entry[0], entry[2]) != (occasion, handler)]
        self._keeper.rewire()

    @staticmethod
    def _check_handler(occasion: str, handler: TriggerHandler) -> None:
        checks.choice("trigger", occasion, get_args(Occasion))
        checks.handler("a handler", handler)

    def hooks(self) -> list[Hook]:
        hooks: dict[tuple[str, float], Hook] = {}
        triggers = self.definition.triggers
        for trigger in triggers:
            key = trigger.on, trigger.radius
            hooks.setdefault(key, Hook(self, *key)).triggers.append(trigger)
        for occasion, radius, handler in self._handlers:
            if radius is None:
                alike = [t for t in triggers if t.on == occasion] or [t for t in triggers if t.on in ("enter", "leave")]
                radius = alike[0].radius if alike else RADIUS
            hooks.setdefault((occasion, radius), Hook(self, occasion, radius)).handlers.append(handler)
        return list(hooks.values())

    def _move(self, position: Point, heading: float) -> None:
        if self.remote:
            raise AltiverseError(f'the item "{escaped(self.kind)}" belongs to another client, who alone can move it')
        if self.holder is not None:
            raise AltiverseError(escaped(f'the item "{self.kind}" cannot be moved while {self.holder.name} holds it'))
        self._keeper.place(self, position, heading)

    def __repr__(self) -> str:
        return f"<Item {self.kind!r} {escaped(self.id)}>"

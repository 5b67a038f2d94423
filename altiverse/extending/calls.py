"""A world's calls by which a game extends it."""

from collections.abc import Callable
from typing import Any, TypeVar

from altiverse import checks
from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError, suggest
from altiverse.extending.events import GameEvents
from altiverse.extending.stages import GameStages, PoseBatch
from altiverse.game_events import Acted, GameEvent
from altiverse.handles.guarded import Guarded
from altiverse.items.item import Item
from altiverse.roster import Roster

AnyGameEvent = TypeVar("AnyGameEvent", bound=GameEvent)


class Extensible(Guarded):
    def __init__(self, roster: Roster) -> None:
        self.roster = roster
        self._stages, self._game_events = GameStages(roster.store, roster.body, roster.by_row), GameEvents(roster)

    @property
    def pose_stages(self) -> list[str]:
        """The names of the stages that build a pose, in order."""
        return self.roster.body.pipeline.names

    def add_pose_stage(
        self, name: str, function: Callable[[PoseBatch], object], before: str | None = None, after: str | None = None
    ) -> None:
        """Call `function` with each batch of avatars that is posed, beside a named stage or else last."""
        self._stages.add(name, function, before, after)

    def remove_pose_stage(self, name: str) -> None:
        self._stages.remove(name)

    def issue(self, issuer: Avatar | Item, event: GameEvent) -> None:
        """Tell handlers, other games and any recording of an event of the game's own, from something that it owns."""
        row, event = self._row_of(issuer), checks.instance("an event to issue", event, GameEvent)
        if type(event) is GameEvent:
            raise AltiverseError("issue an instance of your own subclass of GameEvent")
        if issuer.remote:
            raise AltiverseError(f"{issuer!r} belongs to another client, who alone can issue its events")
        self._game_events.issue(row, event, self.roster.mind.tracker.resolve(event.target))

    def latest(self, issuer: Avatar | Item, kind: type[AnyGameEvent]) -> AnyGameEvent | None:
        """The last event of a kind that lasts from an avatar or item, whenever it was issued."""
        if not (isinstance(kind, type) and issubclass(kind, GameEvent) and kind.lasts):
            raise AltiverseError(f"latest() takes a kind of GameEvent that has `lasts = True`, not {kind!r:.80}")
        found: AnyGameEvent | None = self._game_events.latest(self._row_of(issuer), kind)
        return found

    def add_sense(self, name: str, function: Callable[[list[Avatar]], Any] | None) -> None:
        """Supply a sense of custom_senses/. `function(avatars)` gives a number for each, or one for all."""
        self._declared("custom_senses", name, function)
        avatars = self.roster.by_row
        read = None if function is None else lambda rows: function(list(map(avatars.__getitem__, rows.tolist())))
        self.roster.mind.agent.supply(name, read)

    def add_action(self, name: str, handler: Callable[[Acted], object] | None) -> None:
        """Call `handler` when any avatar does an action of custom_actions/. None ends it."""
        self._declared("custom_actions", name, handler)
        self._game_events.bind_action(name, handler)

    def _declared(self, kind: str, name: str, function: Callable[..., object] | None) -> None:
        known = self.roster.store.library.catalogue.sources[kind]
        if checks.text("a name", name) not in known:
            raise AltiverseError(f"no pack of this world has {kind}/{name}.yaml to declare it{suggest(name, known)}")
        if function is not None:
            checks.handler(f'the code of "{name}"', function)

    def _row_of(self, thing: Avatar | Item) -> int:
        if not isinstance(thing, Avatar | Item) or self.roster.handles.get(thing.id) is not thing:
            raise AltiverseError(f"{thing!r:.80} is not an avatar or item of this world, or has been removed from it")
        return thing.row

"""Saves a world's own avatars and items, and restores them: all of the file is checked before anything changes."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError, escaped, unknown
from altiverse.items.item import Item
from altiverse.library.manifests import lacking
from altiverse.roster import Roster
from altiverse.saving.bodies import HandlingSection, HandSection, LookSection, StanceSection, WearingSection
from altiverse.saving.file import checked, read_game, write_game
from altiverse.saving.memories import MemorySection
from altiverse.saving.minds import CharacterSection, ConsentSection, MoodSection
from altiverse.saving.section import Name, SavedIds, Section
from altiverse.saving.things import ThingRestorer, Things

# In the order in which they are restored.
SECTIONS: tuple[type[Section[Any, Any]], ...] = (
    LookSection,
    StanceSection,
    HandlingSection,
    HandSection,
    WearingSection,
    CharacterSection,
    ConsentSection,
    MemorySection,
    MoodSection,
)
RESTORED = "a saved game was restored"


class _SavedGame(msgspec.Struct):
    things: Things
    space: Name | None = None
    sections: dict[str, dict[str, Any]] = {}  # by name, and then by id
    packs: dict[Name, Name] = {}  # versions, by name


class SavedGames:
    def __init__(self, roster: Roster) -> None:
        self._roster, self._presence = roster, ThingRestorer(roster)
        self.sections = [section(roster) for section in SECTIONS]

    def save(self, path: Path, space: str | None) -> None:
        things = self._presence.capture()
        ids = SavedIds(self._roster, {id: self._roster.handles[id] for id in (*things.avatars, *things.items)})
        game = _SavedGame(things, space, packs=self._roster.store.library.versions)
        for section in self.sections:
            owners = ((id, thing) for id, thing in ids.things.items() if isinstance(thing, section.owner))
            game.sections[section.name] = {id: section.capture(thing, ids) for id, thing in owners}
        try:
            self._read(msgspec.json.decode(msgspec.json.encode(game)))  # or it would replace a good one with a bad one
            write_game(path, game)
        except AltiverseError as error:
            raise AltiverseError(f"{escaped(str(path))} cannot be saved: {escaped(str(error))}") from None

    def restore(self, path: Path, enter_space: Callable[[str | None], None] | None) -> None:
        """With no `enter_space`, the world keeps its rules."""
        roster, library = self._roster, self._roster.store.library
        which = ""
        try:
            game = self._read(read_game(path))
            which = lacking(library.versions, game.packs)
            if enter_space and game.space is not None and game.space not in library.spaces:
                raise unknown("space", game.space, library.spaces)
            for section in self.sections:
                for record in game.sections.get(section.name, {}).values():
                    section.check(record)
            models = self._presence.prepare(game.things)
        except AltiverseError as error:
            raise AltiverseError(f"{escaped(str(path))} cannot be restored: {escaped(f'{error}{which}')}") from None
        if which:
            roster.store.warn_once(f"{path} was saved with other content packs{which:.1000}")
        for name in sorted(game.sections.keys() - {section.name for section in self.sections}):
            roster.store.warn_once(f'skipping the section "{name:.80}" of a saved game, which is not known here')

        earlier, voices = frozenset(roster.handles.values()), roster.mind.aloud.voices
        voiced = {roster.store.ids[row]: voice for row, voice in voices.items()}
        with roster.mind.triggers.suspended(lambda: roster.mind.perception.noticed.arrays.gaze):
            for avatar in roster.avatars:
                if not avatar.remote and avatar.id not in game.things.elsewhere:
                    self._clear(avatar)
            if enter_space:
                enter_space(game.space)
            ids = SavedIds(roster, self._presence.restore(game.things, models), earlier)
            voices.update({roster.store.rows[id]: voiced[id] for id in voiced.keys() & roster.store.rows.keys()})
            self._place(game.things, ids)
            for section in self.sections:
                for id, record in game.sections.get(section.name, {}).items():
                    if id in ids.things:
                        section.restore(ids.things[id], record, ids)

    def _read(self, plain: Any) -> _SavedGame:
        game = checked(plain, _SavedGame, "the game")
        for section in self.sections:
            records, owners = (
                game.sections.get(section.name, {}),
                game.things.avatars if section.owner is Avatar else game.things.items,
            )
            for id, record in records.items():
                if id not in owners:
                    raise AltiverseError(f'it is damaged: its section "{section.name}" has "{id:.80}", which it lacks')
                records[id] = checked(record, section.schema, f'the {section.name} of "{id}"')
        return game

    def _clear(self, avatar: Avatar) -> None:
        """End all that it is doing, and empty its hands."""
        mind, row = self._roster.mind, avatar.row
        mind.gestures.interrupt(row, RESTORED)
        mind.voice.interrupt(row, RESTORED)
        mind.mover.stop(row, RESTORED)
        mind.mover.set_stance(row, "stand", instant=True)
        mind.tracker.drop(row)
        standing = self._roster.ledger.rows[row]
        if "gaze" in standing:
            avatar.look_at(None)
        for hand in ("left", "right"):
            if f"reach {hand}" in standing:
                avatar.reach(hand, None)
        for item in (*avatar.holding, *avatar.wearing):
            mind.placement.let_fall(row, item)
        for effect in avatar.effects:
            if effect._sender is None:
                mind.inductions.end(effect, "ended")

    def _place(self, things: Things, ids: SavedIds) -> None:
        for id, thing in ids.things.items():
            if isinstance(thing, Item):
                place = things.items[id].position, things.items[id].heading
                if thing.holder is None and (thing.position, thing.heading) != place:
                    self._roster.mind.placement.place(thing, *place)
            else:
                thing.teleport(things.avatars[id].position, things.avatars[id].heading)
        self._roster.mind.placement.expire()

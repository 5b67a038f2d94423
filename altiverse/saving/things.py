"""Which avatars and items a saved game has, and which of a world's handles go on standing for them."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError, unknown
from altiverse.events import ItemAdded, Joined
from altiverse.items.item import Item
from altiverse.models.loading import load_model
from altiverse.models.model import Model
from altiverse.roster import DEFAULT_MODEL, LOCAL_PREFIX, Roster
from altiverse.saving.section import Heading, Name, Position

Id = Annotated[str, Meta(min_length=1, max_length=64)]
_NETWORK_SHARE = re.compile(r"[\\/]([\\/]|\?\?)")  # merely looking at one sends Windows' credentials there


class SavedAvatar(Struct):
    name: Annotated[str, Meta(max_length=100)]
    position: Position
    heading: Heading
    seed: Annotated[int, Meta(ge=0, le=2**63 - 1)] = 0
    model: Name = DEFAULT_MODEL  # its key
    autonomous: bool = True


class SavedItem(Struct):
    kind: Name
    position: Position
    heading: Heading


class Things(Struct):
    avatars: dict[Id, SavedAvatar]
    items: dict[Id, SavedItem]
    models: dict[Name, Annotated[list[str], Meta(max_length=4)]] = {}  # by key: where its file may be
    elsewhere: list[Id] = []  # shared avatars that another client was running


class ThingRestorer:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._known: dict[str, Item] = {}  # by saved id, so that an item that was used up comes back with its handlers

    def capture(self) -> Things:
        roster, things = self._roster, Things({}, {})
        roster.mind.move()
        places = roster.store.places.arrays
        for id, thing in roster.handles.items():
            if not roster.was_added_here(thing):
                continue
            if isinstance(thing, Item):
                x, y, z = (round(value, 3) for value in places.position[thing.row].tolist())
                things.items[id], self._known[id] = SavedItem(thing.kind, (x, y, z), thing.heading), thing
            elif thing.remote:
                things.elsewhere.append(id)
            else:
                place, seed = roster.motion.standing_place(thing.row), int(places.seed[thing.row])
                things.avatars[id] = SavedAvatar(
                    thing.name, place, round(thing.heading, 2), seed, thing.model, thing.autonomous
                )
                if thing.model != DEFAULT_MODEL:
                    things.models[thing.model] = roster.model_files.get(thing.model, [])
        return things

    def prepare(self, things: Things) -> dict[str, Model]:
        """Refuse what cannot be restored. Returns the models, by their keys in the file."""
        if twice := things.avatars.keys() & things.items.keys():
            raise AltiverseError(f'it is damaged: an avatar and an item both have the id "{min(twice)}"')
        for item in things.items.values():
            if item.kind not in self._roster.store.library.items:
                raise unknown("item", item.kind, self._roster.store.library.items)
        wearers = {avatar.model: avatar.name for avatar in things.avatars.values() if avatar.model != DEFAULT_MODEL}
        return {key: self._model(key, things.models.get(key, []), name) for key, name in wearers.items()}

    def _model(self, key: str, files: list[str], wearer: str) -> Model:
        if loaded := self._roster.models.get(key):
            return loaded
        problem = "its file is not known"
        for file in files:
            try:
                if "\0" in file or _NETWORK_SHARE.match(file):
                    raise AltiverseError(f"{file!r:.200} is not a file on this computer")
                return load_model(Path(file))
            except AltiverseError as error:
                problem = str(error)
        raise AltiverseError(f"the model of {wearer} is missing ({problem}). Call world.load_model with it first")

    def restore(self, things: Things, models: dict[str, Model]) -> dict[str, Avatar | Item]:
        """Make ours the same as the file's, and return them by their ids there."""
        roster = self._roster
        for key, model in models.items():
            roster.models.setdefault(model.key, model)
            roster.model_files.setdefault(model.key, things.models.get(key, []))
        for avatar in things.avatars.values():
            avatar.model = models[avatar.model].key if avatar.model in models else DEFAULT_MODEL
        saved: dict[str, SavedAvatar | SavedItem] = {**things.avatars, **things.items}
        for id in [id for id in saved if (thing := roster.handles.get(id)) and thing.remote]:
            roster.store.warn_once(f'"{id}" belongs to another client now, so it is not restored')
            del saved[id]
        found = self._match(saved)
        spared = {*things.elsewhere, *(thing.id for thing in found.values())}
        for id, thing in list(roster.handles.items()):
            if not thing.remote and id not in spared:
                roster.remove(thing)
        for id, record in saved.items():
            found[id] = found.get(id) or self._admit(id, record)
            if isinstance(item := found[id], Item):
                self._known[id] = item
        return found

    def _match(self, saved: dict[str, SavedAvatar | SavedItem]) -> dict[str, Avatar | Item]:
        """By id. A game that has started again may have made up other ids, so failing that by name, or by place."""
        ours = {id: thing for id, thing in self._roster.handles.items() if not thing.remote}
        found: dict[str, Avatar | Item] = {}
        tests: tuple[Callable[[str, Any], Hashable], ...] = (
            lambda id, thing: (id, _sort(thing)),
            lambda id, thing: (LOCAL_PREFIX in id or id, _sort(thing), _place(thing)),
        )
        for key in tests:
            alike = defaultdict(list)
            for id, thing in reversed(ours.items()):
                alike[key(id, thing)].append(id)
            for id, record in saved.items():
                if id not in found and (candidates := alike.get(key(id, record))):
                    found[id] = ours.pop(candidates.pop())
        return found

    def _admit(self, saved_id: str, record: SavedAvatar | SavedItem) -> Avatar | Item:
        roster, id = self._roster, saved_id
        if LOCAL_PREFIX not in id and id not in roster.handles:
            roster.claimed.add(id)
        elif id in roster.handles or not re.fullmatch(f"{LOCAL_PREFIX}[0-9]+", id):
            id = roster.new_id()
        if isinstance(record, SavedAvatar):
            joined = Joined(record.name, record.seed, record.model, record.autonomous, record.position, record.heading)
            return roster.admit_avatar(id, joined, remote=False)
        item = roster.admit_item(id, ItemAdded(record.kind, record.position, record.heading), remote=False)
        if (earlier := self._known.get(saved_id)) and earlier.removed and earlier.kind == item.kind:
            item._handlers = list(earlier._handlers)
        return item


def _sort(thing: Avatar | Item | SavedAvatar | SavedItem) -> Hashable:
    """What cannot change in the life of a handle."""
    return thing.kind if isinstance(thing, Item | SavedItem) else (thing.name, thing.model, thing.autonomous)


def _place(thing: Avatar | Item | SavedAvatar | SavedItem) -> Hashable:
    return tuple(round(value, 3) for value in thing.position) if isinstance(thing, Item | SavedItem) else None

"""Brings avatars and items into a world and takes them out, whoever owns them."""

import gc
import itertools
from collections.abc import Callable
from typing import Any

import msgspec

from altiverse.avatar import Avatar
from altiverse.body.body import BodySystem
from altiverse.errors import AltiverseError
from altiverse.events import Event, GaitChanged, ItemAdded, Joined, Left, LookChanged, StanceChanged
from altiverse.figure.default import default_model
from altiverse.figure.look import Look, appearance
from altiverse.game_events import PACKED
from altiverse.items.item import Item
from altiverse.library.schema.kinds import PersonalityKind
from altiverse.mind.mind import Mind
from altiverse.models.model import Model
from altiverse.net.protocol.ledger import PRESENCE, Ledger
from altiverse.people.directory import Directory
from altiverse.people.whispers import Whispers
from altiverse.startup.loading import load_kernels
from altiverse.state.bus import Bus
from altiverse.state.dispatcher import ModelChanged
from altiverse.state.moods.states import MoodStates
from altiverse.state.motion.motion import Motion
from altiverse.state.store import Store

DEFAULT_MODEL = "default"
LOCAL_PREFIX = "#"  # begins the ids that a world makes up, which mean nothing to another
_CROWD = 200  # avatars: the frame in which so many arrive is a long one in any case


class Roster:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.handles: dict[str, Avatar | Item] = {}  # by id
        self.models: dict[str, Model] = {}  # by key: those that a remote avatar can be shown with
        self.model_files: dict[str, list[str]] = {}  # by key: as the game named it, and in full
        self.claimed: set[str] = set()  # the shared ids that this game has added, and so would take over
        self.former_ids: dict[str, str] = {}  # our items, by the ids that they had in the spaces that we have left
        self.dormant: dict[str, PersonalityKind] = {}  # by id: how a remote avatar will behave if it becomes ours
        # While connected: frees an id that another client has on another kind of thing, for an item's kind or None.
        self.make_room: Callable[[str, str | None], None] | None = None
        self.offer_afresh: Callable[[str], None] | None = None  # while connected: sends an avatar as a newcomer
        self.post_packed: Callable[[int, Any], None] = lambda row, event: None  # a game's own events, once unpacked
        self.links = store.links
        self.ledger = Ledger()
        for kind in Event.__subclasses__():
            store.events.on(kind, self.ledger.note)  # first, since a performer may issue a later event
        self.bus = Bus(self.handles.get)
        self.states, self.motion = MoodStates(store), Motion(store)
        self.body = BodySystem(store, self.states, self.motion)
        self.mind = Mind(store, self.states, self.motion, self.bus, self.handles.get, self.remove)
        self.body.find_company = self.mind.perception.sense
        self._arrivals = 0  # since the last step
        self._serials = itertools.count(1)
        self.by_row: dict[int, Avatar] = {}
        self.directory = Directory(self.mind, self.by_row)
        self.whispers = Whispers(self.mind, self.directory)
        store.events.observers.append(self._post)
        store.events.on(LookChanged, self._look_changed)

    @property
    def avatars(self) -> list[Avatar]:
        return list(self.by_row.values())

    def new_id(self) -> str:
        ids = (f"{LOCAL_PREFIX}{serial}" for serial in self._serials)
        return next(id for id in ids if id not in self.handles)  # a saved game brings its own

    def was_added_here(self, handle: Avatar | Item) -> bool:
        """Whether it is ours, or is shared and this game added it too."""
        return not handle.remote or handle.id in self.claimed

    def warm_up(self) -> None:
        """Do now what would stall a game later. Only a process's first call takes any time."""
        if load_kernels(meanwhile=default_model):
            self.store.library.baker.prepare(default_model().rig)  # anyone who joins may wear it

    def settle_in(self) -> None:
        """A crowd's many new objects make a full garbage collection due. Have it now, and not in mid-game."""
        if self._arrivals >= _CROWD and gc.isenabled():
            gc.collect()
        self._arrivals = 0

    def admit_avatar(self, id: str, event: Joined, remote: bool) -> Avatar:
        """An avatar whose model we lack is shown with the default one."""
        self.warm_up()
        model = self.models.get(event.model) or default_model()
        self.store.library.baker.prepare(model.rig)
        row = self.store.add(id, model)
        places = self.store.places.arrays
        places.remote[row], places.autonomous[row], places.seed[row] = remote, event.autonomous, event.seed % 2**64
        places.position[row], places.heading[row] = event.position, event.heading
        avatar = self.handles[id] = self.by_row[row] = Avatar(self.mind, self.body, id, row, event.name)
        self._arrivals += 1
        self.mind.schedule.seat(row)
        self._announce(row, event)
        if not remote:
            self.mind.adopt(row)
        return avatar

    def wear(self, row: int, model: Model) -> None:
        """Show an avatar with another model from now on, in the midst of whatever it is doing."""
        if (earlier := self.store.model_of(row)) is model:
            return
        self.store.set_model(row, model)
        self.store.events.notify(row, ModelChanged(earlier))
        for event in self.ledger.standing(row):  # those that were fitted to the earlier one
            if isinstance(event, StanceChanged):
                self.store.events.recall(row, msgspec.structs.replace(event, instant=True))
            elif isinstance(event, LookChanged | GaitChanged):
                self.store.events.recall(row, event)

    def reintroduce(self, avatar: Avatar, name: str, model: str) -> None:
        """Here it carries on. To other games and to a recording it leaves, and comes back as it stands."""
        row, now = avatar.row, self.store.clock.now
        joined = self.ledger.rows[row][PRESENCE]
        assert isinstance(joined, Joined)
        if (joined.name, joined.model) == (name, model):
            return
        self.ledger.rows[row][PRESENCE] = msgspec.structs.replace(joined, name=name, model=model)
        avatar._update(name=name)
        self.store.revision += 1
        for event, watch in itertools.product((Left(time=now), *self.ledger.snapshot(row, now)), self.ledger.watchers):
            watch(row, event)
        if self.offer_afresh:
            self.offer_afresh(avatar.id)

    def admit_item(self, id: str, event: ItemAdded, remote: bool) -> Item:
        row = self.store.add(id, None)
        self.store.places.arrays.remote[row] = remote
        item = self.handles[id] = self.mind.placement.add(id, row, event.kind)
        self._announce(row, event)
        return item

    def remove(self, handle: Any) -> None:
        """Take out an avatar or item. Everyone is told if we own it."""
        self.store.check_unfrozen()
        row, id = handle.row, handle.id
        self.mind.move()  # what it holds is left where it stands now
        self.mind.forget(row)
        self._announce(row, Left(time=self.store.clock.now))
        self.mind.unseat(row, id)
        self.by_row.pop(row, None)
        del self.handles[id]
        self.claimed.discard(id)
        self.dormant.pop(id, None)
        handle._update(removed=True)
        self.store.remove(row)

    def set_owned(self, row: int, owned: bool) -> None:
        """Take over a shared avatar or item, or hand it to another client."""
        places, id = self.store.places.arrays, self.store.ids[row]
        if places.remote[row] != owned:
            return
        if personality := self.mind.personalities.get(row):
            self.dormant[id] = personality.as_preset()
        if places.is_avatar[row]:
            self.mind.forget(row)
        places.remote[row] = not owned
        if owned and places.is_avatar[row]:
            self.mind.adopt(row)
            if preset := self.dormant.pop(id, None):
                self.mind.personalities[row].apply(preset)
        self.mind.schedule.reseat()

    def set_birth(self, row: int, time: float) -> None:
        """Correct when a remote avatar joined. The ledger keeps that too, for a recording and for its next owner."""
        self.ledger.note(row, msgspec.structs.replace(self.ledger.rows[row][PRESENCE], time=time))
        self.body.head.set_birth(row, time)
        self.motion.set_birth(row, time)

    def _post(self, row: int, event: Event) -> None:
        if type(event) in PACKED:  # quicker than isinstance
            self.post_packed(row, event)
        else:
            self.bus.post(self.by_row.get(row), event)

    def _announce(self, row: int, event: Event) -> None:
        (self.store.events.perform if self.store.places.arrays.remote[row] else self.store.events.issue)(row, event)

    def _look_changed(self, row: int, event: LookChanged) -> None:
        if row not in self.by_row:
            return
        known = {name: value for name, value in event.look.items() if name in Look.__struct_fields__}
        try:
            look = msgspec.convert(known, Look)
            if self.store.model_of(row).key == DEFAULT_MODEL:
                self.store.dress(row, appearance(look))
        except (msgspec.ValidationError, AltiverseError) as error:
            self.store.warn_once(f"skipping a look that we cannot show: {error}")
        else:
            self.by_row[row]._look = look

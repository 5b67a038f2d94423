"""The world: avatars, items, and the passing of time."""

import functools
import hashlib
import math
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import msgspec

from altiverse import checks
from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError, log, unknown
from altiverse.events import Event, ItemAdded, Joined, Point, SpaceEntered
from altiverse.extending.calls import Extensible
from altiverse.figure.default import default_model
from altiverse.figure.look import Look, random_look
from altiverse.items.furnishing import Furnishing
from altiverse.items.item import Item
from altiverse.library.library import Library
from altiverse.library.schema.kinds import Space
from altiverse.mind.mood.personality import Personality
from altiverse.mind.navigation.obstacles import Obstacles
from altiverse.models.loading import load_model
from altiverse.models.model import Model
from altiverse.people.social import IdentityLike, Social
from altiverse.playing import Playing
from altiverse.roster import DEFAULT_MODEL, LOCAL_PREFIX, Roster
from altiverse.saving.game import SavedGames
from altiverse.sharing.offers import file_to_share
from altiverse.sharing.sharing import Sharing
from altiverse.startup.loading import need_all_kernels
from altiverse.state.repeating import Repeating
from altiverse.state.store import Store
from altiverse_kernels.thread_choice import ThreadChoice
from altiverse_kernels.threads import MOST_THREADS, stop_threads, use_threads
from skeleton.core.humanoid import Doubles

if TYPE_CHECKING:
    from altiverse.replication.connection import Connection
    from altiverse.replication.recorder import Recorder

AnyEvent = TypeVar("AnyEvent", bound=Event)
Handle = TypeVar("Handle", Avatar, Item)
PathLike = str | os.PathLike[str]
_HANDLES = Avatar, Item
LONGEST_STEP = 3600.0
_TOLERANCE = 1e-6  # a tick this little past the end of a step belongs to it
_EXCHANGES = 4  # at one instant, so that handlers which set each other off cannot hang a step
_ADVICE = {
    "seed content": "it is given to `World()`",
    "time paused time_scale": "time passes by `step`, which a Stage calls as Ursina's `application` says",
    "avatars items": "call `spawn`, `add_item` or `remove`",
}


class World(Social, Extensible, fixed="library store roster body mind voice links sharing", advice=_ADVICE):
    """Later packs in `content` override earlier ones, and all override the built-in one.

    With `reload=True`, saved changes to the packs take effect while the world runs.
    """

    def __init__(
        self,
        seed: int = 0,
        content: PathLike | Iterable[PathLike] | None = None,
        space: str | None = None,
        reload: bool = False,
        identity: IdentityLike | None = None,
        threads: int | None = None,
    ) -> None:
        self.threads, self._thread_choice = threads, ThreadChoice()
        self.library = Library(content, watch=checks.flag("reload", reload))
        self.store = Store(self.library, checks.whole_number("seed", 0 if seed is None else seed))
        super().__init__(Roster(self.store))
        self.body, self.mind = self.roster.body, self.roster.mind
        self.voice = self.mind.voice
        self.links, self._directory = self.roster.links, self.roster.directory
        if identity is not None:
            self.identity = identity
        self.sharing = Sharing(self.roster, self.reload)
        self.store.reload_packs = self.reload
        self._time = 0.0
        self._spawned = 0
        self._connection: Connection | None = None
        self._saved_games = SavedGames(self.roster)
        self._stepping = False
        self._space: str | None = None
        self._rules = Space()
        self._furnishing = Furnishing(self)
        self._ground: Callable[[float, float], float] | None = None
        if space is not None:
            self.space = space

    @property
    def time(self) -> float:
        """Seconds stepped so far. Inside a handler, the time of what it handles."""
        return self.store.clock.now

    @property
    def seed(self) -> int:
        return self.store.seed

    @property
    def threads(self) -> int | None:
        """How many share a step's work, the game's own among them. None is as many as pay. They change no result."""
        return self._threads

    @threads.setter
    def threads(self, count: int | None) -> None:
        whole = None if count is None else checks.whole_number("threads", count)
        if isinstance(count, bool) or not (whole is None or 1 <= whole <= MOST_THREADS):
            raise AltiverseError(f"threads must be None or a number from 1 to {MOST_THREADS}, not {count!r:.80}")
        self._threads = whole

    def __contains__(self, thing: object) -> bool:
        """Whether it is one of this world's avatars or items, and has not been removed."""
        return isinstance(thing, _HANDLES) and self.roster.handles.get(thing.id) is thing

    @property
    def avatars(self) -> list[Avatar]:
        return self.roster.avatars

    @property
    def items(self) -> list[Item]:
        return list(self.mind.placement.items.values())

    @property
    def obstacles(self) -> Obstacles:
        """What walkers go round: `add_box`, `add_circle` and `remove`."""
        return self.mind.mover.obstacles

    @property
    def ground(self) -> Callable[[float, float], float] | None:
        """The floor's height at (x, z). None is level, at 0. Where it gives no number, avatars keep their height."""
        return self._ground

    @ground.setter
    def ground(self, height: Callable[[float, float], float] | None) -> None:
        if height is not None and not callable(height):
            raise AltiverseError(f"ground must be a function of x and z, not {height!r:.80}")
        self._ground = height
        self.store.ground = None if height is None else functools.partial(self._height_at, height)

    def _height_at(self, ground: Callable[[float, float], float], x: float, z: float) -> float:
        """A game's function is called half-way through a step, where it must not raise."""
        try:
            height = ground(x, z)
            return math.nan if height is None or not abs(height) <= checks.EXTENT else float(height)
        except Exception as error:
            self.store.warn_once(f"world.ground gave no height: {error!r:.200}")
            return math.nan

    @property
    def space(self) -> str | None:
        """The name of the space whose rules apply, and whose items and characters are here."""
        return self._space

    @space.setter
    def space(self, name: str | None) -> None:
        if name is not None and checks.text("a space's name", name) not in self.library.spaces:
            raise unknown("space", name, self.library.spaces)
        self.enter_space(name, Space() if name is None else self.library.spaces[name])

    def enter_space(self, name: str | None, rules: Space) -> None:
        """Come under `rules`, which need not be in our packs."""
        self._space, self._rules = name, rules
        self.mind.inductions.enter(rules)
        self.roster.bus.post(None, SpaceEntered(name, tuple(rules.forced), time=self.time))
        self._furnish()

    def _furnish(self) -> None:
        spawned, self._spawned = self._spawned, 1  # a space's characters change nobody's seed or look
        try:
            self._furnishing.enter(self._space, self.library.spaces.get(self._space or ""))
        finally:
            self._spawned = spawned

    def spawn(
        self,
        name: str,
        model: PathLike | Model | None = None,
        position: Any = (0, 0, 0),
        heading: float = 0,
        personality: str | None = None,
        autonomous: bool = True,
        id: str | None = None,
        look: Look | str | None = None,
        temperament: str | None = None,
        share: bool = False,
    ) -> Avatar:
        """Add an avatar. With an `id` that is here already, that avatar is returned: clients share it.

        With `share`, the file of its `model` is sent to everyone in any space that the world joins.
        """
        event = Joined(
            checks.text("an avatar's name", name, 100),
            self._next_seed(name, None if id is None else checks.text("an id", id, 64)),
            DEFAULT_MODEL if model is None else self.load_model(model).key,
            checks.flag("autonomous", autonomous),
            checks.to_millimetres(checks.point("position", position)),
            checks.number("heading", heading) % 360,
        )
        character = Personality(self.library, lambda _: None)
        character.apply(personality)  # refuse before anything is added
        if temperament is not None:
            self.library.check_temperament(temperament, autonomous)
        if look is None and model is None and self._spawned:
            look = msgspec.structs.replace(random_look(event.seed), height=Look().height)
        look = None if look is None else self.library.look(look)
        file = file_to_share(self.roster.models.get(event.model)) if checks.flag("share", share) else None
        if existing := self._existing(id, Avatar):
            if file and existing.model == event.model:
                self.sharing._offers.add(existing, file)
            if existing.remote and personality is not None:
                self.roster.dormant[existing.id] = character.as_preset()
            return existing
        self._spawned += 1
        avatar = self.roster.admit_avatar(id or self.roster.new_id(), event, remote=False)
        if personality is not None:
            avatar.personality.apply(personality)
        if look is not None:
            avatar.look = look
        avatar.temperament = temperament
        if file:
            self.sharing._offers.add(avatar, file)
        return avatar

    def add_item(self, kind: str, position: Any = (0, 0, 0), id: str | None = None, heading: float = 0) -> Item:
        """Add an item from the packs. With an `id` that is here already, that item is returned: clients share it."""
        if checks.text("an item's kind", kind) not in self.library.items:
            raise unknown("item", kind, self.library.items)
        place = checks.to_millimetres(checks.point("position", position))
        event = ItemAdded(kind, place, checks.number("heading", heading) % 360)
        return self._existing(id, Item, kind) or self.roster.admit_item(id or self.roster.new_id(), event, remote=False)

    def find(self, name: str) -> Any:
        """The avatar or item with this id, or the avatar with this name, or None.

        What this game added comes first, and a name that another player chose comes last.
        """
        by_id = self.roster.handles.get(checks.text("the name to find", name))
        if by_id and self.roster.was_added_here(by_id):
            return by_id
        named = [avatar for avatar in self.avatars if avatar.name == name]
        return next(filter(self.roster.was_added_here, named), None) or by_id or next(iter(named), None)

    def remove(self, thing: Avatar | Item) -> None:
        """Take out an avatar or item. Goals that had it as their target end. Removing it again does nothing."""
        if isinstance(thing, Avatar | Item) and thing.removed:
            return
        if thing not in self:
            raise AltiverseError(f"{thing!r:.80} is not an avatar or item of this world")
        if thing.remote:
            raise AltiverseError(f"{thing!r} belongs to another client, who alone can remove it")
        self.roster.remove(thing)

    def rename(self, avatar: Avatar, name: str) -> None:
        """Give one of this game's own avatars another name, which everyone in the space sees."""
        self.roster.reintroduce(self._ours_alone(avatar), checks.text("an avatar's name", name, 100), avatar.model)

    def set_model(self, avatar: Avatar, model: PathLike | Model | None) -> None:
        """Show one of this game's own avatars with another model, or with None the built-in one."""
        self._ours_alone(avatar)
        worn = default_model() if model is None else self.load_model(model)
        if worn.key != avatar.model:
            self.sharing.stop(avatar)
            self.roster.wear(avatar.row, worn)
            self.roster.reintroduce(avatar, avatar.name, worn.key)

    def _ours_alone(self, avatar: Avatar) -> Avatar:
        self.store.check_unfrozen()
        if self._checked_avatar(avatar).removed or avatar.remote or not avatar.id.startswith(LOCAL_PREFIX):
            raise AltiverseError(f"{avatar!r} must be an avatar of this game's own, with no shared id")
        return avatar

    def load_model(self, model: PathLike | Model) -> Model:
        """Load a glTF, VRM or FBX humanoid, so that remote avatars who use the same file are shown with it."""
        loaded = model if isinstance(model, Model) else load_model(Path(checks.path("model", model)))
        if not isinstance(model, Model):
            file = Path(model)
            self.roster.model_files[loaded.key] = list(dict.fromkeys([file.as_posix(), file.absolute().as_posix()]))
        loaded = self.roster.models.setdefault(loaded.key, loaded)
        if loaded.springs is not None and len(loaded.springs.parents):
            need_all_kernels()
        self.roster.warm_up()
        self.library.baker.prepare(loaded.rig)  # now, and not in the frame in which its wearer joins
        self.sharing._loaded(loaded)
        return loaded

    def load_clips(self, path: PathLike) -> list[str]:
        """Load the motion in a .bvh, .fbx, .glb, .gltf or .vrma file. Any avatar can `play` the names returned."""
        names = self.library.load_clips(Path(checks.path("a clip's file", path)))
        need_all_kernels()
        return names

    def on(self, kind: type[AnyEvent], handler: Callable[[AnyEvent], object]) -> None:
        """Call `handler` during `step` with each event of this kind. `Event` matches all."""
        self._game_events.declare(kind)
        self.roster.bus.on(kind, handler)

    def off(self, kind: type[AnyEvent], handler: Callable[[AnyEvent], object]) -> None:
        self.roster.bus.off(kind, handler)

    def every(self, seconds: float, callback: Callable[[], object]) -> Playing:
        """Call `callback` every `seconds` of world time, whatever the frame rate, until stopped."""
        period = checks.number("seconds", seconds, 0.001, checks.LONGEST)
        return Repeating(self.store, self.roster.bus, period, checks.handler("a callback", callback))

    def positions(self, avatars: Iterable[Avatar]) -> Doubles:
        """Many avatars' positions at once: (count, 3)."""
        self.mind.move()
        return self.store.places.arrays.position[self._rows(avatars)]

    def velocities(self, avatars: Iterable[Avatar]) -> Doubles:
        self.mind.move()
        return self.store.places.arrays.velocity[self._rows(avatars)]

    def mood_levels(self, avatars: Iterable[Avatar], mood: str) -> Doubles:
        """One mood's level in many avatars at once, as last reported: (count,)."""
        if checks.text("a mood's name", mood) not in self.library.moods:
            raise unknown("mood", mood, self.library.moods)
        return self.roster.states.easing.arrays.level[self._rows(avatars), self.library.machines.index[mood]]

    def place_to_stand(self, avatar: Avatar, point: Any, room: float = 0.2) -> Point | None:
        """The floor at a point, or None if this avatar cannot stand there with `room` metres from any obstacle."""
        [row], point = self._rows([avatar]), checks.point("point", point)
        return self.mind.mover.place_to_stand(row, point, checks.span("room", room))

    def has_way(self, avatar: Avatar, point: Any) -> bool:
        """False if a brief search shows that it cannot walk there."""
        return self.mind.mover.has_way(self._rows([avatar])[0], checks.point("point", point))

    def is_clear(self, start: Any, end: Any) -> bool:
        """Whether none of the level's colliders is on the line between two points."""
        return self.store.level.is_clear(checks.point("start", start), checks.point("end", end))

    def _rows(self, avatars: Iterable[Avatar]) -> list[int]:
        rows = []
        for thing in checks.several("avatars", avatars, object):
            if thing not in self:
                raise AltiverseError(f"{thing!r:.80} is not an avatar of this world, or has been removed from it")
            rows.append(cast(Avatar, thing).row)
        return rows

    def step(self, dt: float) -> None:
        """Advance by `dt` seconds. With 0, calls and the network are still attended to."""
        dt = checks.number("dt", dt, 0, LONGEST_STEP)
        if self._stepping:
            raise AltiverseError("step() cannot be called from inside a handler")
        self.roster.warm_up()
        use_threads(self._threads or self._thread_choice.begin_step(len(self.store.avatar_rows)))
        self._stepping = True
        try:
            self._advance(self._time + dt, dt)
        finally:
            self._stepping = False
            self._thread_choice.end_step()

    def _advance(self, end: float, dt: float) -> None:
        store, mind, bus = self.store, self.mind, self.roster.bus
        if self.library.changed_on_disk():
            self._reload_quietly()
        for link in list(self.links):
            link.receive(end)
        self.sharing._advance()
        mind.poll()
        self._settle()
        while (stop := min(mind.schedule.next_tick, store.clock.next_timer)) <= end + _TOLERANCE:
            store.clock.now = max(stop, store.clock.now)
            mind.think()
            self._settle()
        self._time, store.clock.now = end, max(round(end, 6), store.clock.now)
        mind.move()
        self.body.update(store.clock.now, dt)
        bus.deliver()
        store.recount_aims()
        for link in list(self.links):
            link.send()
        self.roster.settle_in()

    def _settle(self) -> None:
        """Let the game and the minds answer each other now. Left to the frame's end, it would depend on its length."""
        bus, agent = self.roster.bus, self.mind.agent
        if bus.is_idle and agent.is_idle:
            return
        for _ in range(_EXCHANGES):
            bus.deliver()
            agent.respond()
            if bus.is_idle:
                return

    def reload(self) -> None:
        """Read the packs again and carry on. If they are broken, raise and keep the last good ones."""
        self.store.check_unfrozen()
        old_rules = self.library.spaces.get(self._space or "")
        self.library.reload()
        self.roster.states.reload()
        self.mind.reload()
        # A relay's rules are its own, and never the very object that our packs hold.
        if old_rules is self._rules and (rules := self.library.spaces.get(self._space or "")):
            if old_rules is None or rules.induce != old_rules.induce:
                self.enter_space(self._space, rules)
            self._rules = rules
        self._furnish()
        for model in {*self.store.models, *self.roster.models.values()}:
            self.library.baker.prepare(model.rig)

    def _reload_quietly(self) -> None:
        try:
            self.reload()
        except AltiverseError as error:
            log.error("%s", error)

    def connect(self, url: str, token: str | None = None) -> "Connection":
        """Join a space on a relay, such as "ws://127.0.0.1:7777/lounge". Returns at once, and leaves any other."""
        from altiverse.replication.connection import Connection

        token = None if token is None else checks.text("a token", token, 1024)
        connection = Connection(self.roster, url, token, self.enter_space, self.identity)
        self.sharing._client = connection.client
        self._connection, self._identity_changed = connection, connection.client.become
        return connection

    @property
    def connection(self) -> "Connection | None":
        """The one that `connect` last made, until it is closed."""
        return self._connection if self._connection in self.links else None

    @connection.setter
    def connection(self, connection: "Connection | None") -> None:
        if connection is not self.connection:  # `world.connection = world.connect(url)` is harmless
            raise AltiverseError("World.connection cannot be assigned: call `connect`, or the connection's `close`")

    def record(self, path: PathLike, voices: bool = False) -> "Recorder":
        """Write all that happens from now on to a file, for `Replay` and `altiverse replay`.

        With `voices` it holds what is spoken aloud too, and everyone in the space is told.
        """
        from altiverse.replication.recorder import Recorder

        return Recorder(self.roster, Path(checks.path("a recording", path)), checks.flag("voices", voices))

    def save(self, path: PathLike) -> None:
        """Write this game's avatars and items to a file, in one step."""
        self._saved_games.save(
            Path(checks.path("a saved game", path)), self._space if self._space in self.library.spaces else None
        )

    def restore(self, path: PathLike) -> None:
        """Make this game's avatars and items as they were saved, at once. If it raises, nothing has changed.

        Those that are here already keep their handles.
        """
        self.store.check_unfrozen()
        self._saved_games.restore(
            Path(checks.path("a saved game", path)), self._resume_space if self._is_alone else None
        )
        self._spawned = max(self._spawned, len(self.avatars))

    @property
    def _is_alone(self) -> bool:
        """Otherwise the relay decides the space."""
        return self.roster.make_room is None

    def _resume_space(self, name: str | None) -> None:
        if name != self._space:
            self.space = name

    def close(self) -> None:
        """Leave the relay, finish any recording, stop analysing speech, and end the threads of `step`."""
        self.store.check_unfrozen()
        while self.links:
            self.links.pop().close()
        self.sharing._close()
        self.mind.close()
        stop_threads()

    def __enter__(self) -> "World":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _next_seed(self, name: str, id: str | None) -> int:
        key = ascii((self.store.seed, name, id or self._spawned))
        return int.from_bytes(hashlib.blake2b(key.encode(), digest_size=4).digest())

    def _existing(self, id: str | None, sort: type[Handle], kind: str | None = None) -> Handle | None:
        if id is None:
            return None
        if not checks.text("an id", id, 64) == id != "" or LOCAL_PREFIX in id:
            raise AltiverseError(f'an id must be text that is not empty and holds no "{LOCAL_PREFIX}", not {id!r}')
        roster, found = self.roster, self.roster.handles.get(id)
        if isinstance(found, sort) and (not isinstance(found, Item) or found.kind == kind):
            roster.claimed.add(id)
            return found
        if found is not None and roster.make_room and not roster.was_added_here(found):
            roster.make_room(id, kind)
        if id in roster.handles:
            raise AltiverseError(f'the id "{id}" already belongs to {found!r}')
        roster.claimed.add(id)
        return None

"""One JSON client: its calls, its avatar, and its subscriptions. docs/protocol.md lists them."""

import inspect
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

import altiverse
from altiverse import checks
from altiverse.app.brains.queries import Json, Queries, plain_event
from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError, log, unknown
from altiverse.events import Event, Whispered
from altiverse.items.item import Item
from altiverse.mind.navigation.obstacles import Obstacles
from altiverse.playing import Playing
from altiverse.world import World

# `say` is not among these, since its `audio` is a path.
_BODY_CALLS = (
    *("walk_to", "move", "turn_to", "jump", "teleport", "play", "express", "chat", "look_at", "reach", "point_at"),
    *("aim_at", "set_mood", "shake_off", "pick_up", "drop", "give", "use", "sit", "shake_hands"),
    *("hit", "fall", "get_up", "pair", "wear", "take_off", "whisper"),
)
_OWN_CALLS = (
    *("join", "say", "stance", "induce", "stop", "add_item", "move_item", "remove_item", "subscribe", "unsubscribe"),
)
_QUERIES = ("users", "objects", "describe", "bone", "collisions", "names")
# Arguments that name something, and what they must name.
_THINGS: dict[str, Any] = {"item": Item, "to": Avatar, "other": Avatar, "avatar": Avatar, "thing": Avatar | Item}
_EVENTS = {kind.__name__: kind for kind in Event.__subclasses__() if kind.__name__ in altiverse.__all__}
del _EVENTS["GameEvent"]  # only the games that declare those can read them
_MOST_ITEMS, _MOST_SUBSCRIPTIONS = 32, 16
_WATCH_INTERVAL = 0.1  # seconds


class Request(msgspec.Struct, forbid_unknown_fields=True):
    call: str
    args: dict[str, Any] = {}
    id: int | str | None = None
    wait: bool = False  # answer when the action is over
    version: int = 1
    token: str | None = None


@dataclass
class _Subscription:
    query: str
    args: Json
    last: Json | None = None


class Brain:
    def __init__(
        self, world: World, scenery: Obstacles, models: dict[str, Path], say: Callable[[Json | None], None]
    ) -> None:
        self._world, self._models, self._say = world, models, say
        self._queries = Queries(world, scenery)
        self._avatar: Avatar | None = None
        self._items: list[Item] = []
        self._actions: dict[int, Playing] = {}
        self._subscriptions: dict[int, _Subscription | tuple[type[Event], ...]] = {}
        self._numbers = itertools.count(1)
        self._next_watch = 0.0
        self._gone = False
        world.on(Event, self._happened)

    def hear(self, text: str) -> None:
        request = Request("")
        if self._gone:
            return
        try:
            request = msgspec.json.decode(text, type=Request)
            self._answer(request, self._call(request.call, request.args))
        except (AltiverseError, msgspec.DecodeError, RecursionError) as error:
            self._say({"id": request.id, "error": str(error)})
        except Exception as error:  # the others in this process must not suffer for it
            log.exception("the call %r failed", request.call[:80])
            self._say({"id": request.id, "error": f"the call failed: {type(error).__name__}"})
        if self._avatar is None:
            self._gone = True
            self._say(None)

    def watch(self) -> None:
        """Tell of each subscribed query whose answer has changed."""
        if self._world.time < self._next_watch:
            return
        self._next_watch = self._world.time + _WATCH_INTERVAL
        for number, watch in self._subscriptions.items():
            if isinstance(watch, _Subscription):
                try:
                    answer = {"result": self._call(watch.query, watch.args)}
                except AltiverseError as error:
                    answer = {"error": str(error)}
                if answer != watch.last:
                    watch.last = answer
                    self._say({"subscription": number, **answer})

    def leave(self) -> None:
        self._gone = True
        self._world.off(Event, self._happened)
        if self._avatar is not None:
            self._world.mind.inductions.dismiss(self._avatar.id)
        for thing in (*self._items, self._avatar):
            if thing is not None:
                self._world.remove(thing)

    # The calls that are neither an Avatar's own nor queries

    def join(
        self,
        name: str,
        position: Any = (0, 0, 0),
        heading: float = 0,
        look: Any = None,
        model: str | None = None,
        personality: str | None = None,
        autonomous: bool = True,
    ) -> Json:
        if self._avatar is not None:
            raise AltiverseError("a connection has one avatar, and this one has joined already")
        if model is not None and checks.text("a model's name", model) not in self._models:
            raise unknown("model", model, self._models)
        path = None if model is None else self._models[model]
        self._avatar = self._world.spawn(name, path, position, heading, personality, autonomous, look=look)
        self._world.mind.inductions.senders.own(self._avatar.id, self._avatar)
        self._avatar.consent.touch = "allow"  # a program has nobody to ask
        return self._queries.describe(self._avatar)

    def say(self, text: str) -> Playing:
        return self._me.say(text)

    def stance(self, stance: str) -> None:
        self._me.stance = stance

    def induce(self, avatar: Avatar, mood: str, level: float = 1.0, hold: float = 5, decay: float = 2) -> Json:
        return {"status": avatar.induce(mood, level, hold, decay, source=self._me).status}

    def stop(self, action: int) -> None:
        if playing := self._actions.get(checks.whole_number("action", action)):
            playing.stop()
            self._world.step(0)  # so that its outcome goes out before this call's answer

    def add_item(self, kind: str, position: Any = (0, 0, 0), heading: float = 0) -> Json:
        self._items = [item for item in self._items if not item.removed]
        if len(self._items) >= _MOST_ITEMS:
            raise AltiverseError(f"a JSON client is limited to {_MOST_ITEMS} items")
        self._items.append(self._world.add_item(kind, position, heading=heading))
        self._world.mind.inductions.senders.own(self._me.id, self._items[-1])
        return self._queries.describe(self._items[-1])

    def move_item(self, item: Item, position: Any, heading: float | None = None) -> None:
        self._ours(item).position = position
        if heading is not None:
            item.heading = heading

    def remove_item(self, item: Item) -> None:
        self._world.remove(self._ours(item))

    def subscribe(self, events: list[str] | None = None, query: str | None = None, args: Json | None = None) -> Json:
        if len(self._subscriptions) >= _MOST_SUBSCRIPTIONS:
            raise AltiverseError(f"a JSON client is limited to {_MOST_SUBSCRIPTIONS} subscriptions")
        if (events is None) == (query is None):
            raise AltiverseError("subscribe takes either events or a query")
        number = next(self._numbers)
        if query is None:
            names = msgspec.convert(events, list[str])
            if strange := [name for name in names if name not in _EVENTS]:
                raise unknown("event", strange[0], _EVENTS)
            self._subscriptions[number] = tuple(_EVENTS[name] for name in names)
        elif query in _QUERIES:
            watch = _Subscription(query, msgspec.convert(args or {}, Json))
            self._call(query, watch.args)
            self._subscriptions[number] = watch
        else:
            raise unknown("query", query, _QUERIES)
        return {"subscription": number}

    def unsubscribe(self, subscription: int) -> None:
        self._subscriptions.pop(checks.whole_number("subscription", subscription), None)

    @property
    def _me(self) -> Avatar:
        if self._avatar is None:
            raise AltiverseError("the first call must be join")
        return self._avatar

    def _call(self, name: str, args: Json) -> Any:
        if name not in (known := (*_OWN_CALLS, *_QUERIES, *_BODY_CALLS)):
            raise unknown("call", name, known)
        method = getattr(self if name in _OWN_CALLS else self._queries if name in _QUERIES else self._me, name)
        signature = inspect.signature(method)
        if strange := args.keys() - signature.parameters.keys():
            raise unknown(f"argument of {name} called", min(strange), signature.parameters)
        try:
            signature.bind(**args)
        except TypeError as error:
            raise AltiverseError(f"{name}: {error}") from None
        optional = {key for key, parameter in signature.parameters.items() if parameter.default is None}
        given = {key: value for key, value in args.items() if value is not None or key not in optional}
        return method(**{key: self._resolved(key, value) for key, value in given.items()})

    def _resolved(self, key: str, value: Any) -> Any:
        """An id, or else an avatar's name, stands for the thing itself."""
        if key not in _THINGS and not (key == "target" and isinstance(value, str)):
            return value
        found = self._world.roster.handles.get(checks.text(key, value)) or self._world.find(value)
        if not isinstance(found, _THINGS.get(key, Avatar | Item)):
            kind = "item" if key == "item" else "avatar" if _THINGS.get(key) is Avatar else "avatar or item"
            raise AltiverseError(f'there is no {kind} "{value}" here')
        return found

    def _ours(self, item: Item) -> Item:
        if item not in self._items:
            raise AltiverseError(f'the item "{item.kind}" is not one that this client added')
        return item

    def _answer(self, request: Request, result: Any) -> None:
        if not isinstance(result, Playing):
            self._say({"id": request.id, "result": result})
            return
        number = next(self._numbers)
        self._actions[number] = result

        def outcome() -> Json:
            return {"action": number, "status": result.status, "reason": result.reason}

        def ended(_: Playing) -> None:
            del self._actions[number]
            self._say({"id": request.id, "result": outcome()} if request.wait else outcome())

        if not request.wait:
            self._say({"id": request.id, "result": outcome()})
        result.then(ended)

    def _happened(self, event: Event) -> None:
        if isinstance(event, Whispered) and (self._avatar is None or self._avatar not in (event.avatar, event.target)):
            return  # the JSON clients of a space share one world
        for number, kinds in self._subscriptions.items():
            if isinstance(kinds, tuple) and isinstance(event, kinds):
                self._say({"subscription": number, **plain_event(event)})

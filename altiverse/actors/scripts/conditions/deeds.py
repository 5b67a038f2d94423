"""A log of what people have done and said during a performance, in their lines or by themselves."""

from collections.abc import Callable
from typing import Any, NamedTuple

from altiverse import events
from altiverse.actors.scripts.lines import Aspect, Cue, Line
from altiverse.actors.scripts.verbs import handling, manners, travel
from altiverse.avatar import Avatar
from altiverse.items.item import Item
from altiverse.library.schema.noticing import plain_words
from altiverse.world import World

# Verbs that share a performance, but not a meaning: a kiss is no punch.
_BY_NAME = (manners.close_in, manners.say, manners.talk, handling.touch, handling.open_or_close, travel.go)
_SAME = {
    **dict.fromkeys(("speak", "talk", "chat", "reply", "answer", "tell"), "say"),
    **dict.fromkeys(("walk", "move"), "go"),
    **dict.fromkeys(("punch", "slap"), "hit"),
    **{"yell": "shout", "shut": "close", "slam": "close"},
}
_WITNESSED = (
    *(events.GesturePlayed, events.GestureEnded, events.Expressed, events.Spoke, events.SpeechEnded),
    *(events.Used, events.Released, events.Jumped, events.LookedAt, events.Paired),
)


class Deed(NamedTuple):
    who: Avatar
    names: frozenset[str]
    aspect: Aspect = ""
    object: Any = None
    second: Any = None
    words: str = ""


def deed_of(line: Line) -> str:
    """The name by which a condition asks for what this line does."""
    if line.verb in (manners.GESTURE, manners.EXPRESSION):
        return line.name
    if line.verb.perform in _BY_NAME:
        name = line.wording.split()[-1] if line.name == "give" else line.name  # "gives a kiss"
        return _SAME.get(name, name)
    return _performed(line)


def _performed(line: Line) -> str:
    """A gesture for two goes by its name in the packs, and any other verb by its function's."""
    perform = line.verb.perform
    return str(getattr(perform, "keywords", {}).get("pair") or getattr(perform, "__name__", line.name))


def names_of(line: Line) -> frozenset[str]:
    """To shout is also to say, and to run is also to go."""
    return frozenset({deed_of(line), "say" if line.verb.speech else _performed(line)})


class DeedLog:
    """`under_way` gives the scripted actions that have not ended."""

    def __init__(self, world: World, under_way: Callable[[], list[Cue]]) -> None:
        self.world, self.under_way = world, under_way
        self.deeds: list[Deed] = []
        self._gestures: dict[tuple[Avatar, int], Deed] = {}  # unscripted, and playing now
        self._is_open = False

    def open(self) -> None:
        """Until then nothing is kept, so a script with no conditions pays nothing."""
        self._is_open = True
        for kind in _WITNESSED:
            self.world.on(kind, self._witness)

    def close(self) -> None:
        self._is_open = False
        for kind in _WITNESSED:
            self.world.off(kind, self._witness)

    def began(self, cue: Cue) -> None:
        if self._is_open and cue.line.aspect != "stop":
            self.deeds += [_scripted(cue, "start"), *[_scripted(cue, "")] * _lasts(cue.line)]

    def ended(self, cue: Cue) -> None:
        if self._is_open and cue.line.aspect != "stop":
            self.deeds += [*[_scripted(cue, "")] * (0 if _lasts(cue.line) else cue.line.times), _scripted(cue, "stop")]

    def going_on(self) -> list[Deed]:
        return [*self._gestures.values(), *(_scripted(c, "") for c in self.under_way() if c.line.aspect != "stop")]

    def _witness(self, event: Any) -> None:
        """What a mood does unasked is no deed, and what a line does is logged as that line."""
        who = event.avatar
        if isinstance(event, events.GestureEnded):
            if deed := self._gestures.pop((who, event.take), None):
                self.deeds.append(deed._replace(aspect="stop"))
        elif who is None or any(cue.me is who and cue.line.verb.uses != "nothing" for cue in self.under_way()):
            return
        elif isinstance(event, events.SpeechEnded):
            self.deeds.append(Deed(who, frozenset({"say"}), "stop"))
        elif deed := _unscripted(event):
            self.deeds += [deed._replace(aspect="start"), deed]
            if isinstance(event, events.GesturePlayed):
                self._gestures[who, event.take] = deed


def _lasts(line: Line) -> bool:
    """Such a deed counts as it begins, and any other once it is done."""
    return line.aspect == "start" or line.seconds is not None or line.until is not None


def _scripted(cue: Cue, aspect: Aspect) -> Deed:
    return Deed(cue.me, names_of(cue.line), aspect, cue.object, cue.second, plain_words(cue.line.text or ""))


def _unscripted(event: events.Event) -> Deed | None:
    who = event.avatar
    match event:
        case events.GesturePlayed(spontaneous=False, age=0):
            return Deed(who, frozenset({event.gesture}), object=event.target)
        case events.Expressed() if event.weight:
            return Deed(who, frozenset({event.expression}))
        case events.Spoke():
            return Deed(who, frozenset({"say"}), words=plain_words(event.text))
        case events.LookedAt() if event.target is not None:
            return Deed(who, frozenset({"look"}), object=event.target)
        case events.Paired(status="finished", leads=True):
            return Deed(who, frozenset({event.pair}), object=event.target)
        case events.Jumped():
            return Deed(who, frozenset({"jump"}))
        case events.Released():
            return Deed(who, frozenset({"give" if event.receiver else "put_down"}), "", event.item, event.receiver)
        case events.Used(item=Item() as item):
            how = ("open" if item.open else "close") if item.definition.swing else item.definition.use or "use"
            return Deed(who, frozenset({"use", how}), object=item)
    return None

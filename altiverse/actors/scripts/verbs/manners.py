"""Verbs of speech, looks, gestures, moods and roles."""

import contextlib
import functools

from altiverse.actors import moves
from altiverse.actors.roles import ROLES, bar
from altiverse.actors.routine import Steps, until
from altiverse.actors.scenery import beside, distance, name_of, target_of
from altiverse.actors.scripts.lines import Cue, Verb
from altiverse.actors.scripts.reading.english import DEGREES
from altiverse.actors.scripts.vocabulary import verb
from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError

# Everyday verbs for gestures and expressions that go by other names.
GESTURE_VERBS = {
    **{"applaud": "clap", "weep": "cry", "chuckle": "giggle", "curtsy": "bow", "curtsey": "bow", "agree": "nod"},
    **{"disagree": "shake_head", "refuse": "shake_head", "stamp foot": "stomp", "stamp": "stomp", "doze": "nod_off"},
    **{"shiver": "shudder", "think": "stroke_chin", "ponder": "stroke_chin", "blush": "hide_face", "cower": "flinch"},
    **{"thank": "hand_on_heart", "apologise": "hang_head", "apologize": "hang_head", "threaten": "shake_fist"},
    **{"welcome": "greet", "pump fist": "fist_pump", "toast": "cheer", "ignore": "inspect_nails"},
    **{"nod head": "nod", "clap hands": "clap", "shrug shoulders": "shrug", "wave hand": "wave", "bow head": "bow"},
    **{"look at watch": "check_watch", "fall asleep": "nod_off", "gesture": "explain", "raise glass": "cheer"},
    **{"look around": "look_around", "fold arms": "cross_arms", "raise hand": "wave", "roll eyes": "toss_head"},
}
FACE_VERBS = {
    **{name: name for name in ("smile", "grin", "frown", "glare", "pout", "smirk", "snarl")},
    **{"beam": "grin", "scowl": "glare", "sneer": "contempt", "wince": "pain", "grimace": "pain", "sulk": "pout"},
    **{"raise eyebrow": "raised_eyebrows", "close eyes": "eyes_closed", "stick out tongue": "tongue_out"},
}
MOOD_VERBS = {
    **{"love": "flirty", "adore": "flirty", "flirt": "flirty", "like": "happy", "enjoy": "happy", "hate": "angry"},
    **{
        "dislike": "disgusted",
        "despise": "disgusted",
        "fear": "fear",
        "panic": "fear",
        "worry": "fear",
        "mourn": "sad",
    },
}
_USUAL_LEVEL = 0.85
_MIMES = {
    **dict.fromkeys(("argue", "shout", "yell"), ("jab_finger", "shake_fist")),
    **{"call": ("beckon",), "scream": ("hands_to_cheeks",), "cry": ("gasp",), "tell": ("explain",)},
}
_MOVES_THE_FEET = ("dance",)


def _listen(cue: Cue) -> None:
    """Whoever is addressed attends, unless they are busy."""

    def attend(listener: Avatar) -> Steps:
        with moves.attending(listener, cue.me):
            yield 0.3
            yield from moves.face(listener, cue.me)
            yield 1.0
            yield from until(lambda: cue.me.removed or not cue.me.speech, 30.0)

    listener = cue.actor.company.actors.get(cue.object) if isinstance(cue.object, Avatar) else None
    if listener is not None and listener.free:
        listener.join_in("listener", attend(listener.avatar))


_SAYS = ("say", "reply", "answer", "shout", "yell", "whisper", "exclaim", "mutter", "murmur", "add", "announce", "tell")


@verb(*_SAYS, "remark", "scream", "cry out", "call out", speech=True)
def say(cue: Cue) -> Steps:
    if cue.line.text is None:
        yield from talk(cue)
        return
    with moves.attending(cue.me, cue.object):
        yield from moves.face(cue.me, cue.object)
        _listen(cue)
        yield cue.me.chat(cue.line.text or "") if not cue.me.holding else cue.me.say(cue.line.text or "")
        yield 0.4


@verb("talk", "chat", "speak", "argue", "ask", "call", "sing", "converse", speech=True, second=("for",))
def talk(cue: Cue) -> Steps:
    """Without a quotation, it is mimed."""
    if cue.line.text is not None:
        yield from say(cue)
        return
    me, world = cue.me, cue.scenery.world
    if cue.line.name == "ask" and cue.line.second is not None and cue.actor.company.playing("bartender"):
        yield from bar.order(cue.actor)
        return
    if isinstance(cue.object, Avatar) and distance(me, cue.object) > 2.5 and me.stance == "stand":
        yield from moves.go_to(cue.scenery, me, cue.object)
    gestures = _MIMES.get(cue.line.name, ("explain", "shrug"))
    end = world.time + cue.duration(1.0)
    with moves.attending(me, cue.object):
        yield from moves.face(me, cue.object)
        while world.time < end:
            _listen(cue)
            yield me.play(cue.actor.chance.choice(gestures))
            yield 0.6


@verb("look", "watch", "stare", "gaze", "glance", "listen", "admire", "study", "examine", "inspect", "read", "eye")
def look(cue: Cue) -> Steps:
    me, thing = cue.me, cue.object
    if thing is None or cue.line.relation == "away from":
        manner = cue.line.manner
        right = -1.5 if "left" in manner else 1.5 if thing is not None or manner & {"away", "right"} else 0.0
        me.look_at(beside(me, right, 1.5, 3.0 if "up" in manner else 0.0 if "down" in manner else 1.5))
        try:
            yield cue.duration(1.5)
        finally:
            me.look_at(None)
        return
    if cue.line.name in ("examine", "inspect", "read", "study"):
        yield from moves.go_to(cue.scenery, me, thing)
    with moves.attending(me, thing):
        yield from moves.face(me, thing)
        yield cue.duration(1.0 if cue.line.name == "glance" else 2.0)


@verb("see", "notice", "spot", "find", "look for", "search for", object="required", uses="body")
def notice(cue: Cue) -> Steps:
    """Turn until it is in sight. If it is hidden, go where it is not."""
    me, thing, sight = cue.me, cue.object, cue.actor.sight
    if thing is None or thing is me:
        return
    if sight.is_hidden(thing):
        yield me.play("look_around")
        yield from moves.open_the_way(cue.scenery, me, thing.position)
        walk = me.walk_to(target_of(thing), within=1.0)
        try:
            yield from until(lambda: walk.done or not sight.is_hidden(thing), 30.0)
        finally:
            walk.stop()
        if sight.is_hidden(thing):
            raise AltiverseError(f"{name_of(thing)} stays hidden")
    with moves.attending(me, thing):
        yield from moves.face(me, thing)
        me.express("raised_eyebrows", 0.8, hold=1.0)
        yield 1.2


def _together(cue: Cue, pair: str) -> Steps:
    """Of two who are named together, the first leads."""
    me, names = cue.me, cue.line.actors
    if len(names) > 1 and me.name != names[0]:
        return
    others = [other for other in cue.scenery.world.avatars if other is not me]
    others = [other for other in others if other.name in names] or others
    other = cue.person if cue.object is not None else min(others, key=lambda one: distance(me, one), default=None)
    if other is None:
        raise AltiverseError(f'there is no one to do "{cue.line.wording}" with')
    playing = me.pair(pair, other)
    try:
        yield cue.duration(4.0) if cue.scenery.world.library.pairs[pair].follow else playing
    finally:
        playing.stop()
    if playing.failed:
        raise AltiverseError(playing.reason)


PAIR_VERBS = {
    "shake_hands": ("shake hands", "shake", "meet"),
    "hug": ("hug", "give a hug", "embrace"),
    "high_five": ("high-five", "high five", "give a high five"),
    "pat_shoulder": ("comfort", "console"),
    "hold_hands": ("hold hands",),
    "partner_dance": ("waltz",),
}
for _pair, _forms in PAIR_VERBS.items():
    verb(*_forms, uses="body", meets=True)(functools.partial(_together, pair=_pair))


def pair_verb(pair: str) -> Verb:
    return Verb(functools.partial(_together, pair=pair), uses="body", meets=True)


_BLOWS = {"punch": "punch_right", "hit": "punch_right", "slap": "punch_right", "kick": "kick_right"}


@verb("kiss", "give a kiss", *_BLOWS, uses="body", meets=True)
def close_in(cue: Cue) -> Steps:
    me, other, name = cue.me, cue.object, cue.line.name
    if other is not None:
        yield me.walk_to(target_of(other), within=0.85 if name in _BLOWS else 0.6)
        yield me.turn_to(target_of(other))
    _listen(cue)
    with moves.attending(me, other):
        if name in _BLOWS:
            blow = me.play(_BLOWS[name], target=other and target_of(other))
            yield 0.3
            if isinstance(other, Avatar) and not other.remote:
                other.play("flinch")
            yield blow
            return
        me.express("kiss" if "kiss" in cue.line.wording else "content", hold=2.0)
        seated = isinstance(other, Avatar) and other.stance == "sit"
        hands = {"left": -0.2, "right": 0.2} if other is not None else {}
        try:
            for hand, right in hands.items():
                me.reach(hand, beside(me, right, 0.55, 0.9 if seated else 1.3))
            yield 2.0
        finally:
            for hand in hands:
                me.reach(hand, None)


@verb("calm down", "relax", "cheer up", object="none", uses="nothing")
def recover(cue: Cue) -> Steps:
    cue.me.set_mood("happy" if cue.line.name == "cheer" else None, 0.6)
    yield 0.5


def _gesture(cue: Cue) -> Steps:
    me, line, thing = cue.me, cue.line, None if cue.object is cue.me else cue.object
    if line.name == "dance" and line.relation == "with" and isinstance(thing, Avatar) and line.seconds is None:
        yield from _together(cue, "partner_dance")
        return
    if line.name in _MOVES_THE_FEET:
        yield from moves.stand_up(me)
    if thing is not None and line.relation in ("on", "in", "by", "beside", "behind", "in front of", "with"):
        if line.relation != "with" or line.name in _MOVES_THE_FEET:
            yield from moves.go_to(cue.scenery, me, thing, line.relation)
        thing = thing if isinstance(thing, Avatar) else None
    with moves.attending(me, thing), contextlib.ExitStack() as tidying:
        yield from moves.face(me, thing)
        _listen(cue)
        # A full right hand leaves it to the left.
        mirror, seconds = any(item.hand == "right" for item in me.holding), cue.duration(0.0)
        for _ in range(line.times):
            playing = me.play(line.name, target=thing and target_of(thing), loop=seconds > 0, mirror=mirror)
            tidying.callback(playing.stop)
            yield seconds or playing


def _express(cue: Cue) -> Steps:
    with moves.attending(cue.me, cue.object):
        yield from moves.face(cue.me, cue.object)
        showing = cue.me.express(cue.line.name)
        try:
            yield cue.duration(1.8)
        finally:
            showing.stop()


def _feel(cue: Cue) -> Steps:
    level = max((DEGREES[word] for word in cue.line.manner & DEGREES.keys()), default=_USUAL_LEVEL)
    about = cue.object and target_of(cue.object)
    cue.me.set_mood(cue.line.name, level, about, hold=cue.line.seconds, mix="also" in cue.line.manner)
    yield 0.8


def _stop_feeling(cue: Cue) -> Steps:
    if cue.line.name in cue.me.chosen_moods:
        cue.me.set_mood(cue.line.name, 0, mix=True)
    yield 0.3


def _take_role(cue: Cue) -> Steps:
    name, of = cue.line.name, cue.object if isinstance(cue.object, Avatar) else None
    if name in ROLES:
        cue.actor.play(name, of)
    yield from ()


def _quit_role(cue: Cue) -> Steps:
    cue.actor.quit(cue.line.name, cue.object if isinstance(cue.object, Avatar) else None)
    yield from ()


# These four take their names from the packs and the roles, and so are entered by the lexicon and the reader.
GESTURE, EXPRESSION = Verb(_gesture), Verb(_express)
MOOD, ROLE = Verb(_feel, uses="nothing", undo=_stop_feeling), Verb(_take_role, uses="nothing", undo=_quit_role)

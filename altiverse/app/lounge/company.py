"""The lounge's regulars. Their ids are fixed, so clients who meet there share them, and their owner drives them."""

import functools
from typing import NamedTuple

from altiverse import checks
from altiverse.actors.moves import attending
from altiverse.actors.roles import Company, Part, Role
from altiverse.actors.routine import Steps
from altiverse.actors.scenery import distance
from altiverse.app.lounge.landmarks import LANDMARKS
from altiverse.app.lounge.plan import ITEMS, PLACES, Place
from altiverse.avatar import Avatar
from altiverse.figure.look import Look
from altiverse.world import World

_GREETING_RANGE = 5.5  # metres
_TIPPING_RANGE = 3.5
_BERTH = 1.5  # that a browsing guest leaves to everyone
_FIRST_ROUND = 15.0  # seconds between one guest's first drink and the next's
_TIPS = (
    "Welcome to the lounge! Make yourself at home.",
    "That pink bottle? Be careful who you give it to.",
    "I would stay away from the skull in the corner.",
    "If you would like a drink, come up and ask.",
    "The jukebox never fails to cheer people up.",
    "There is a mirror by the door, if you want to rehearse.",
)
_TEASES = (
    ("Do you come here often, Sam?", "Oh! Um, only when you do."),
    ("I love this song. Shall we dance?", "Maybe the next one?"),
    ("That colour really suits you.", "Thanks. My sister chose it."),
    ("What is the matter with Theo?", "He looked at the painting again."),
)


class Regular(NamedTuple):
    name: str
    place: Place | str  # or the name of the item that they sit on
    mood: str
    level: float
    roles: tuple[str | Role, ...]
    look: Look
    about: str | None = None  # the regular whom the mood is about
    personality: str | None = None


def _id(name: str) -> str:
    return f"lounge/{name.lower()}"


def _host(part: Part) -> Steps:
    """Welcomes each visitor, and gives each tip once, to those who come near."""
    me = part.me
    for visitor in part.actor.sight.people():
        told = part.memory.get(visitor.id, 0)
        near = distance(me, visitor) < (_TIPPING_RANGE if told else _GREETING_RANGE)
        if near and told < len(_TIPS) and not visitor.id.startswith(_id("")) and part.due("tip", 12):
            part.memory[visitor.id] = told + 1
            with attending(me, visitor):
                me.play("explain" if told else "wave")
                yield me.say(_TIPS[told])
            return


def _tease(part: Part) -> Steps:
    me, other = part.me, part.of
    if other is not None and part.company.is_quiet(me, 4) and part.due("tease", 16):
        part.memory["said"] = said = part.memory.get("said", -1) + 1
        question, answer = _TEASES[said % len(_TEASES)]
        yield 2.0
        yield me.say(question)
        yield 0.8
        if not other.remote:
            yield other.say(answer)


def _browse(part: Part) -> Steps:
    sights = [PLACES[name] for name in ("mirror", "jukebox", "painting", "books", "skull")]
    vacant = [place for place in sights if part.company.scenery.is_vacant(place.position, part.me, _BERTH)]
    if vacant and part.due("move on", 14):
        place = part.actor.chance.choice(vacant)
        yield 4.0
        walk = part.me.walk_to(place.position, speed=1.0, heading=place.heading)
        try:
            while not walk.done and part.company.scenery.is_vacant(place.position, part.me, _BERTH):
                yield 0.5
        finally:
            walk.stop()


def _keep_temper(regular: Regular, part: Part) -> Steps:
    """A role, so that the mood is set again by whichever client comes to own them."""
    if regular.mood not in part.me.chosen_moods and regular.mood in part.company.world.library.moods:
        part.me.set_mood(regular.mood, regular.level, part.company.world.find(_id(regular.about or "")), usual=True)
        yield 0.1


HOST, TEASE, BROWSER = Role("host", _host, 1), Role("tease", _tease), Role("browser", _browse)

# fmt: off
REGULARS = (
    Regular("Marlo", PLACES["behind_bar"], "confident", 0.7, ("bartender", HOST), personality="stoic", look=Look(
        frame=-0.9, build=0.4, height=1.84, skin="#9a6340", jaw=0.5, nose=0.4, eye_colour="#5a3620", hair="buzz",
        hair_colour="#26211f", beard="full", outfit="suit", top_colour="#8a3446", accent_colour="#2c3550",
        bottom_colour="#2e3038", shoe_colour="#33343c",
    )),
    Regular("June", PLACES["stage"], "happy", 0.9, ("dancer",), personality="outgoing", look=Look(
        frame=0.95, height=1.68, skin="#b67c52", lips=0.6, cheeks=0.3, eye_colour="#5a3620", lipstick=0.7,
        hair="curly", hair_colour="#26211f", outfit="dress", top_colour="#e0a93e", bottom_colour="#e0a93e",
    )),
    Regular("Theo", "sofa_3", "sad", 0.8, ("drinker",), personality="anxious", look=Look(
        frame=-0.7, build=-0.4, height=1.78, skin="#f3c8a8", nose=-0.4, eye_colour="#4f88c2", hair="short",
        hair_colour="#96603a", outfit="hoodie", top_colour="#34466b", bottom_colour="#787c86", shoe_colour="#ece8e0",
    )),
    Regular("Priya", Place((-2.95, 0, 1.2), 120), "flirty", 0.8, (TEASE,), about="Sam", personality="fiery", look=Look(
        frame=0.85, build=-0.1, height=1.66, skin="#cf9668", eyes=0.4, eye_colour="#5a3620", lipstick=0.5,
        hair="long", hair_colour="#3f2b22", outfit="tshirt", top_colour="#c4503f", bottom_colour="#2e3038",
    )),
    Regular("Sam", Place((-1.75, 0, 1.25), 240), "shy", 0.8, ("onlooker",), about="Priya", personality="gentle",
            look=Look(
        frame=-0.6, height=1.76, skin="#f8d9c4", cheeks=0.3, eye_colour="#5f8f45", hair="quiff", hair_colour="#a8482a",
        glasses="round", top_colour="#5a8a58", bottom_colour="#b39a72", shoe_colour="#7a4a2e",
    )),
    Regular("Ines", Place((1.7, 0, 0.75), 60), "curious", 0.7, ("drinker", BROWSER), Look(
        frame=0.7, build=0.4, height=1.62, skin="#dfae80", eye_colour="#8a5a2b", hair="bun", hair_colour="#a9a7a6",
        glasses="square", top_colour="#7d5a9e", accent_colour="#86c2c4", shoe_colour="#33343c",
    )),
)
# fmt: on


def invite(world: World) -> dict[str, Avatar]:
    """Add the regulars to a furnished lounge, and set them going on the world's own clock."""
    checks.instance("world", world, World)
    avatars = {regular.name: _admit(world, regular) for regular in REGULARS}
    company, thirst = Company(world, LANDMARKS), 0.0
    for regular in reversed(REGULARS):
        actor = company.cast(avatars[regular.name])
        actor.play(Role("temper", functools.partial(_keep_temper, regular), 10))
        actor.tick()
        for role in regular.roles:
            part = actor.play(role, avatars.get(regular.about or ""))
            if role == "drinker":
                part.due("order", thirst := thirst + _FIRST_ROUND)
    return avatars


def _admit(world: World, regular: Regular) -> Avatar:
    place = Place(*ITEMS[regular.place][1:]) if isinstance(regular.place, str) else regular.place
    avatar = world.spawn(
        regular.name,
        None,
        *place,
        id=_id(regular.name),
        look=regular.look,
        personality=regular.personality,
        temperament="everyday",
    )
    if isinstance(regular.place, str) and not avatar.remote:
        avatar.sit(world.find(_id(regular.place)), instant=True)
    return avatar

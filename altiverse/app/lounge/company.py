"""The lounge's regulars. Their ids are fixed, so clients who meet there share them, and their owner drives them."""

import math
import random
from collections.abc import Callable, Iterator
from typing import NamedTuple

from altiverse.app.lounge.plan import ITEMS, PLACES, Place
from altiverse.avatar import Avatar
from altiverse.errors import AltiverseError
from altiverse.figure.look import Look
from altiverse.playing import Playing
from altiverse.world import World

# A routine yields seconds to wait, or something under way to wait for.
Steps = Iterator[float | Playing]
Routine = Callable[[World, Avatar, random.Random], Steps]
_POLL = 0.5  # seconds between looks at what a routine is waiting for
_GREETING_RANGE = 5.5


class Regular(NamedTuple):
    name: str
    place: Place | str  # or the name of the item that they sit on
    mood: str
    level: float
    routine: Routine
    look: Look
    about: str | None = None  # the regular whom the mood is about


def _id(name: str) -> str:
    return f"lounge/{name.lower()}"


def _visitors(world: World, host: Avatar) -> list[Avatar]:
    near = (avatar for avatar in world.avatars if math.dist(avatar.position, host.position) < _GREETING_RANGE)
    return [avatar for avatar in near if not avatar.id.startswith(_id(""))]


def _tend_bar(world: World, me: Avatar, chance: random.Random) -> Steps:
    lines = [
        "Welcome to the lounge! Make yourself at home.",
        "That pink bottle? Be careful who you give it to.",
        "I would stay away from the skull in the corner.",
        "The jukebox never fails to cheer people up.",
        "There is a mirror by the door, if you want to rehearse.",
    ]
    while True:
        for line in lines:
            while not (visitors := _visitors(world, me)):
                yield 1.0
            me.look_at(visitors[0])
            me.play("wave" if line is lines[0] else "explain")
            yield me.say(line)
            me.look_at(None)
            yield chance.uniform(6, 10)


def _perform(world: World, me: Avatar, chance: random.Random) -> Steps:
    while True:
        dance = me.play("dance", loop=True)
        yield chance.uniform(9, 14)
        dance.stop()
        yield 1.0
        yield me.play(chance.choice(("bow", "cheer", "blow_kiss")))
        yield chance.uniform(4, 8)


def _chat(world: World, me: Avatar, chance: random.Random) -> Steps:
    exchanges = (
        ("Do you come here often, Sam?", "Oh! Um, only when you do."),
        ("I love this song. Shall we dance?", "Maybe the next one?"),
        ("That colour really suits you.", "Thanks. My sister chose it."),
        ("What is the matter with Theo?", "He looked at the painting again."),
    )
    while True:
        for question, answer in exchanges:
            yield chance.uniform(2, 4)
            yield me.say(question)
            yield 0.8
            if (partner := world.find(_id("Sam"))) is not None and not partner.remote:
                yield partner.say(answer)
            yield chance.uniform(8, 14)


def _wander(world: World, me: Avatar, chance: random.Random) -> Steps:
    while True:
        for name in chance.sample(("mirror", "jukebox", "painting", "books", "bar", "skull"), 6):
            yield chance.uniform(5, 9)
            (x, y, z), heading = PLACES[name]
            yield me.walk_to((x, y, z), speed=1.0)
            yield me.turn_to((x + math.sin(math.radians(heading)), y, z + math.cos(math.radians(heading))))


def _stay(world: World, me: Avatar, chance: random.Random) -> Steps:
    while True:
        yield 10.0


# fmt: off
REGULARS = (
    Regular("Marlo", PLACES["behind_bar"], "confident", 0.7, _tend_bar, Look(
        frame=-0.9, build=0.4, height=1.84, skin="#9a6340", jaw=0.5, nose=0.4, eye_colour="#5a3620", hair="buzz",
        hair_colour="#26211f", beard="full", outfit="suit", top_colour="#8a3446", accent_colour="#2c3550",
        bottom_colour="#2e3038", shoe_colour="#33343c",
    )),
    Regular("June", PLACES["stage"], "happy", 0.9, _perform, Look(
        frame=0.95, height=1.68, skin="#b67c52", lips=0.6, cheeks=0.3, eye_colour="#5a3620", lipstick=0.7,
        hair="curly", hair_colour="#26211f", outfit="dress", top_colour="#e0a93e", bottom_colour="#e0a93e",
    )),
    Regular("Theo", "sofa_3", "sad", 0.8, _stay, Look(
        frame=-0.7, build=-0.4, height=1.78, skin="#f3c8a8", nose=-0.4, eye_colour="#4f88c2", hair="short",
        hair_colour="#96603a", outfit="hoodie", top_colour="#34466b", bottom_colour="#787c86", shoe_colour="#ece8e0",
    )),
    Regular("Priya", Place((-2.95, 0, 1.2), 120), "flirty", 0.8, _chat, about="Sam", look=Look(
        frame=0.85, build=-0.1, height=1.66, skin="#cf9668", eyes=0.4, eye_colour="#5a3620", lipstick=0.5,
        hair="long", hair_colour="#3f2b22", outfit="tshirt", top_colour="#c4503f", bottom_colour="#2e3038",
    )),
    Regular("Sam", Place((-1.75, 0, 1.25), 240), "shy", 0.8, _stay, about="Priya", look=Look(
        frame=-0.6, height=1.76, skin="#f8d9c4", cheeks=0.3, eye_colour="#5f8f45", hair="quiff", hair_colour="#a8482a",
        glasses="round", top_colour="#5a8a58", bottom_colour="#b39a72", shoe_colour="#7a4a2e",
    )),
    Regular("Ines", Place((1.7, 0, 0.75), 60), "curious", 0.7, _wander, Look(
        frame=0.7, build=0.4, height=1.62, skin="#dfae80", eye_colour="#8a5a2b", hair="bun", hair_colour="#a9a7a6",
        glasses="square", top_colour="#7d5a9e", accent_colour="#86c2c4", shoe_colour="#33343c",
    )),
)
# fmt: on


def invite(world: World) -> dict[str, Avatar]:
    """Add the regulars to a furnished lounge, and set them going on the world's own clock."""
    avatars = {regular.name: _admit(world, regular) for regular in REGULARS}
    for regular in REGULARS:
        _Driver(world, regular, avatars[regular.name], avatars.get(regular.about or "")).wake()
    return avatars


def _admit(world: World, regular: Regular) -> Avatar:
    place = Place(*ITEMS[regular.place][1:]) if isinstance(regular.place, str) else regular.place
    avatar = world.spawn(regular.name, None, *place, id=_id(regular.name), look=regular.look)
    if isinstance(regular.place, str) and not avatar.remote:
        # Already seated, where `sit` would have them walk up to the seat first.
        _, height, ahead = world.find(_id(regular.place)).definition.handles.seat or (0, 0, 0)
        ahead += world.body.locomotion.seat_depth(avatar.row, height)
        (x, y, z), turn = place.position, math.radians(place.heading)
        avatar.teleport((x + ahead * math.sin(turn), y, z + ahead * math.cos(turn)))
        world.mind.mover.set_stance(avatar.row, "sit", height)
    return avatar


class _Driver:
    """Runs one regular's routine while this client owns them, and afresh whenever it comes to own them again."""

    def __init__(self, world: World, regular: Regular, avatar: Avatar, about: Avatar | None) -> None:
        self._world, self._regular, self._avatar, self._about = world, regular, avatar, about
        self._chance = random.Random(f"{world.cast.seed} {regular.name}")
        self._steps: Steps | None = None
        self._awaited: float | Playing = 0.0

    def wake(self) -> None:
        if self._avatar.removed:
            return
        if self._avatar.remote:
            self._steps, self._awaited = None, _POLL
        elif not isinstance(self._awaited, Playing) or self._awaited.done:
            try:
                self._go_on()
            except AltiverseError as error:  # a pack may have hidden a gesture, or taken away a mood
                self._world.cast.warn_once(f"{self._regular.name} is left standing: {error}")
                return
        wait = _POLL if isinstance(self._awaited, Playing) else self._awaited
        self._world.cast.at(self._world.time + wait, self.wake)

    def _go_on(self) -> None:
        if self._steps is None:
            about = self._about if self._about is not None and not self._about.removed else None
            self._avatar.set_mood(self._regular.mood, self._regular.level, about)
            self._steps = self._regular.routine(self._world, self._avatar, self._chance)
        self._awaited = next(self._steps)

"""A village at dusk. Old Walter has strayed under the bridge, and is afraid of the dark. Rosa's stall has a lantern.

The level, in scenery.py, is plain Entities with colliders. The avatars find its floors, walls and stairs by themselves.
Rosa and Walter speak aloud if a voice is installed. With --voices, theirs are downloaded.
"""

import math
import random
import sys
from pathlib import Path

import dusk
import scenery
from ursina import Text, Ursina, Vec2, camera, window

from altiverse import AltiverseError, Avatar, Playing, World
from altiverse.engine import PlayerController, Stage
from altiverse.voices import installed_voice

SAVED_GAME = Path("village-save.json")
COUNTER, UNDER_THE_BRIDGE, BALCONY = (-2.2, 0, 2.7), (6.3, -2.3, 0), (-7, scenery.UPSTAIRS, 4.1)
HAUNTS = [(-4.5, 0, 1), (7, 0.9, 0.5), (14.5, 0, 1), (-9, 0, 7), (-9.5, scenery.UPSTAIRS, 4.1), (6, -2.3, -7)]
VOICES = {"Rosa": "en_US-ljspeech-medium", "Walter": "en_US-john-medium"}

app = Ursina(title="The village", development_mode=False, fullscreen=False, borderless=False)
scenery.build()
dusk.fall()
camera.fov = 70

stage = Stage(World(seed=1, content=Path(__file__).with_name("pack")))
world = stage.world
me = world.spawn("Ada", position=(-4, 0, -3), heading=15)
controller = PlayerController(stage, me, distance=4.2)

lantern = world.add_item("lantern", position=(-1.9, 0.85, 3.25), id="lantern")
dusk.lamp((0, 0.1, 0), parent=stage.socket(lantern))
bench = world.add_item("bench", position=(-6.2, 0, -1.5), heading=150, id="bench")


def villager(name: str, mood: str, position: tuple, heading: float = 180) -> Avatar:
    avatar = world.spawn(name, position=position, heading=heading, look=name.lower())
    avatar.set_mood(mood, 0.8)
    if name in VOICES:
        avatar.voice = VOICES[name] if "--voices" in sys.argv else installed_voice(VOICES[name], "en")
    return avatar


rosa = villager("Rosa", "happy", (-2.2, 0, 3.75))
walter = villager("Walter", "fear", UNDER_THE_BRIDGE)
villager("Ingrid", "tired", (-6.5, 0, -2.5)).sit(bench, instant=True)
strollers = [
    villager("Kofi", "confident", (12, 0.6, 0), 270),
    villager("Mei", "curious", (-9, scenery.UPSTAIRS, 4.1)),
    villager("Diego", "sad", (-10, 0, 1), 90),
]
busy: dict[Avatar, Playing] = {}
dice = random.Random(1)


def is_idle(avatar: Avatar) -> bool:
    return avatar not in busy or busy[avatar].done


def is_at(avatar: Avatar, place: tuple, within: float) -> bool:
    return math.dist(avatar.position, place) < within


def think() -> None:
    """The story is read from the world each time, so it goes on from any saved game."""
    if is_idle(rosa) and is_at(me, COUNTER, 0.6):
        if lantern.holder is rosa:
            busy[rosa] = rosa.give(lantern, me)
        elif lantern.holder is None and is_at(rosa, lantern.position, 1.6):
            rosa.say("Take this to Walter, dear. He is under the bridge.")
            busy[rosa] = rosa.pick_up(lantern)
    if is_idle(walter) and lantern.holder is walter and not is_at(walter, BALCONY, 1):
        walter.set_mood("happy")
        walter.say("A light! Now I can find my way home.")
        busy[walter] = walter.walk_to(BALCONY, heading=180)
    for stroller in strollers:
        if is_idle(stroller) and dice.random() < 0.1:
            busy[stroller] = stroller.walk_to(dice.choice(HAUNTS), within=0.6)


def quest() -> str:
    if lantern.holder is walter:
        return "Walter is home. Good night!" if is_at(walter, BALCONY, 1) else "See Walter home to the inn."
    return "Take the lantern to Walter, under the bridge." if lantern.holder is me else "Go up to Rosa's counter."


world.every(0.5, think)
goal = Text(position=window.top_left + Vec2(0.03, -0.03), scale=1.2)
hint = Text(origin=(0, 0), y=-0.38)
Text("WASD walk    drag to look    P view    K save    L load", origin=(0, 0), y=-0.47, scale=0.8)


def update() -> None:
    offers = "    ".join(f"{key.upper()}: {offer.label}" for key, offer in controller.offers.items())
    for label, words in ((goal, quest()), (hint, offers)):
        if label.text != words:
            label.text = words


def input(key: str) -> None:
    try:
        if key == "k":
            world.save(SAVED_GAME)
            me.say("Saved.")
        elif key == "l":
            world.restore(SAVED_GAME)
    except AltiverseError as error:
        me.say(str(error))


app.run()

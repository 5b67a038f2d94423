"""The servant and the conversationalist: in one world, and as processes on a relay."""

import contextlib
import math
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from altiverse import AltiverseError, Expressed, GesturePlayed, Spoke, World
from altiverse.actors import Conversation, Conversationalist, Servant, load_chat_rules
from altiverse.app.lounge import furnish
from altiverse.app.lounge.landmarks import LANDMARKS
from tests.worlds import heard, run, run_until

EXAMPLES = Path(__file__).parents[2] / "examples"


def apart(one, other):
    return math.dist(one.position[::2], other.position[::2])


def facing(one, other):
    (x, _, z), (far_x, _, far_z) = one.position, other.position
    return abs((math.degrees(math.atan2(far_x - x, far_z - z)) - one.heading + 180) % 360 - 180) < 30


def said_by(speech, name):
    return [event.text for event in speech if event.avatar.name == name]


@pytest.fixture
def household():
    world = World()
    furnish(world)
    me, james = world.spawn("Ada", heading=180), world.spawn("James", position=(-3.6, 0, -1.6), heading=270)
    Servant(world, james, LANDMARKS)
    return world, me, james


def test_a_servant_heeds_only_his_name_and_then_turns_comes_and_smiles(household):
    world, me, james = household
    faces = heard(world, Expressed)
    me.say("Jameson, come here.")
    run(world, 3, 4)
    assert not facing(james, me)
    me.say("james!")
    run(world, 3, 4)
    assert facing(james, me)
    assert apart(james, me) > 3
    faces.clear()
    me.say("Come here please, James.")
    run_until(world, lambda: any(event.expression == "smile" and event.weight for event in faces), fps=4)
    assert apart(james, me) < 1.5
    assert facing(james, me)
    assert facing(me, james)


def test_a_servant_goes_to_places_and_fetches_things(household):
    world, me, james = household
    me.say("James, go to the jukebox")
    run_until(world, lambda: apart(james, world.find("lounge/jukebox")) < 1.3, fps=4)
    me.say("Could you go and fetch me the glass on the bar, James?")
    run_until(world, lambda: me.holding, 60, 4)
    assert me.holding == [world.find("lounge/bar_cup")]


@pytest.mark.parametrize(
    ("order", "answer"),
    [
        ("James, fetch the unicorn", "cannot find the unicorn"),
        ("James, bring me the jukebox", "cannot carry the jukebox"),
        ("James, fetch", "did not catch"),
        ("James, dust the piano", "I can come"),
    ],
)
def test_a_servant_says_what_he_cannot_do(household, order, answer):
    world, me, _ = household
    speech = heard(world, Spoke)
    me.say(order)
    run(world, 4, 2)
    assert answer in said_by(speech, "James")[0]


@pytest.mark.parametrize(
    ("line", "reply"),
    [
        ("Well, I’m proud of my Garden. Really.", "Wow. How long have you been proud of your Garden?"),
        ("I NEED you", "Hmm. What would you do if you had me?"),
        ("I can't find my {name}", "Maybe you could find your name, if you tried."),
        ("This is a thing", "Yes, go on."),  # "hi" is in it, but not as a word
    ],
)
def test_rules_match_words_and_turn_pronouns_round(line, reply):
    assert load_chat_rules(EXAMPLES / "small_talk.yaml")(Conversation("Eliza", "Ada", (("Ada", line),))) == reply


def test_a_mistake_in_the_rules_has_its_line(tmp_path):
    (path := tmp_path / "rules.yaml").write_text("open: [Hi]\notherwise: [Oh]\nrules:\n  - {hear: [a], say: ['{1}']}\n")
    with pytest.raises(AltiverseError, match=r"rules\.yaml:4:\d+: .*nothing fills \{1\}"):
        load_chat_rules(path)


def test_a_conversationalist_approaches_chats_gestures_and_takes_a_hint():
    world = World()
    me, eliza = world.spawn("Ada", position=(0, 0, -5)), world.spawn("Eliza")
    Conversationalist(world, eliza, load_chat_rules(EXAMPLES / "small_talk.yaml"))
    speech, gestures = heard(world, Spoke), heard(world, GesturePlayed)
    run_until(world, lambda: speech, fps=4)
    assert 1 < apart(me, eliza) < 2
    for line in ("Are you a robot?", "Goodbye.", "Nice weather."):
        run(world, 5, 4)
        me.say(line)
    run(world, 60, 2)
    assert said_by(speech, "Eliza")[1:] == ["Maybe I am a robot. Would it matter?", "Goodbye, Ada. It was a pleasure."]
    assert {"wave", "shrug", "farewell"} <= {event.gesture for event in gestures if not event.spontaneous}


def test_a_slow_reply_function_does_not_hold_up_the_world_and_a_broken_one_is_logged(caplog):
    world, ready, asked = World(), threading.Event(), []

    def model(conversation):
        asked.append(conversation)
        ready.wait(30)
        return "Good evening." if conversation.heard is None else 1 / 0

    me = world.spawn("Ada", position=(0, 0, 1.5), heading=180)
    Conversationalist(world, world.spawn("Eliza"), model)
    speech = heard(world, Spoke)
    run(world, 3, 4)
    assert not speech
    ready.set()
    run_until(world, lambda: time.sleep(0.01) or speech)
    me.say("Hello")
    run_until(world, lambda: time.sleep(0.01) or "ZeroDivisionError" in caplog.text)
    assert asked[-1].lines == (("Eliza", "Good evening."), ("Ada", "Hello"))


def test_a_long_reply_is_said_whole_a_few_sentences_at_a_time():
    world, story = World(), " ".join(f"Then came guest number {number}, who ordered tea." for number in range(22))
    world.spawn("Ada", position=(0, 0, 1.5), heading=180)

    def reply(_):
        return story

    reply.instant = True
    Conversationalist(world, world.spawn("Eliza"), reply)
    speech = heard(world, Spoke)
    run(world, 100, 1)
    lines = said_by(speech, "Eliza")
    assert " ".join(lines) == story
    assert len(lines) == 3 and all(line.endswith(".") for line in lines)


@contextlib.contextmanager
def started(*arguments):
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def test_the_examples_serve_and_chat_from_processes_of_their_own():
    def until(condition):
        deadline, last = time.monotonic() + 90, time.monotonic()
        while not condition():
            assert last < deadline, said_by(speech, "James") + said_by(speech, "Eliza")
            time.sleep(0.05)
            world.step(-last + (last := time.monotonic()))

    with contextlib.ExitStack() as stack:
        relay = stack.enter_context(started("-m", "altiverse", "serve", "--port", "0"))
        url = re.search(r"ws://\S+", relay.stdout.readline())[0] + "/lounge"
        world = stack.enter_context(World())
        furnish(world)
        me, speech = world.spawn("Ada", position=(0, 0, -0.5)), heard(world, Spoke)
        world.connect(url)
        stack.enter_context(started(EXAMPLES / "conversationalist.py", url))
        until(lambda: said_by(speech, "Eliza"))
        me.say("I need a holiday")
        until(lambda: any("a holiday" in line for line in said_by(speech, "Eliza")))
        stack.enter_context(started(EXAMPLES / "servant.py", url))
        until(lambda: world.find("James"))
        me.say("James, bring me the potion.")
        until(lambda: me.holding == [world.find("lounge/potion")])

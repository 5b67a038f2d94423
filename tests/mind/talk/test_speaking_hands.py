"""Hands that keep time with speech and show what it says."""

import numpy as np
import pytest

from altiverse import AltiverseError, GestureEnded, GesturePlayed, Marker, World
from face.lipsync.text import times_of_words, track_of_text, words_of
from face.lipsync.track import START, STRESS, spans
from face.lipsync.word_times import WordTimes
from tests.commands import altiverse
from tests.worlds import heard, run, write_pack

PLAIN = "The harvest came early this autumn, and farmers along the river worked through the evening."


def stresses(text):
    track = track_of_text(text)
    return track[track[:, STRESS] > 0, START]


def spoken(line, seconds=4, content=(), mood=None):
    """The speaker's gestures, each with the time of its stroke."""
    world = World(seed=1, content=content)
    ada, strokes = world.spawn("Ada"), heard(world, Marker)
    ada.set_mood(mood)
    ada.say(line)
    run(world, seconds, 4)
    return [(event.gesture, event.time) for event in strokes]


def heights(world, avatars, seconds):
    """(frames, avatars, hands), at 20 frames a second."""
    frames = []
    for _ in range(round(seconds * 20)):
        world.step(0.05)
        frames.append([[avatar.bone_position(hand).y for hand in ("leftHand", "rightHand")] for avatar in avatars])
    return np.array(frames)


def test_in_every_mood_strokes_land_on_stresses_and_its_other_gestures_wait():
    world = World(seed=1)
    people = [world.spawn(mood, position=(20 * at, 0, 0)) for at, mood in enumerate(world.library.moods)]
    for person in people:
        person.set_mood(person.name)
    run(world, 2, 4)
    played, strokes, began = heard(world, GesturePlayed), heard(world, Marker), world.time
    speech = [person.say(f"{PLAIN} {PLAIN}") for person in people]
    run(world, 9, 4)
    assert not speech[0].done
    assert {event.gesture[:5] for event in played} == {"talk_"}
    for person in people:
        times = np.array([event.time - began for event in strokes if event.avatar is person])
        assert len(times) >= 5, person.name
        assert abs(times[:, None] - stresses(f"{PLAIN} {PLAIN}")).min(axis=1).max() < 0.08, person.name
    played.clear()
    run(world, 14, 2)
    assert sum(not event.gesture.startswith("talk_") for event in played) > 5


def test_a_hand_rises_comes_down_on_stresses_and_goes_back_to_rest():
    world = World(seed=1)
    ada = world.spawn("Ada")
    hanging = heights(world, [ada], 0.5)[-1].max()
    ada.say(PLAIN)
    height = heights(world, [ada], 7.5).max(axis=(1, 2))
    frames = np.rint(stresses(PLAIN)[1:] * 20).astype(int) - 1
    assert (height[frames] > hanging + 0.1).all()
    assert np.mean(height[frames - 3] - height[frames] > 0.02) > 0.8
    assert height[-1] == pytest.approx(hanging, abs=0.03)


def test_sad_hands_stay_lower_than_happy_ones():
    world = World(seed=1)
    people = [world.spawn(mood, position=(20 * at, 0, 0)) for at, mood in enumerate(["happy", "sad"] * 2)]
    for person in people:
        person.set_mood(person.name, 0.7)
        person.say(PLAIN)
    height = heights(world, people, 4)[20:].max(axis=2).mean(axis=0)
    assert height[::2].min() > height[1::2].max() + 0.05


@pytest.mark.parametrize(
    ("line", "word", "gesture"),
    [
        ("That cave was ENORMOUS inside", "enormous", "talk_big"),
        ("The bird seemed tiny today", "tiny", "talk_tiny"),
        ("The bridge isn’t safe", "isn't", "talk_no"),
        ("Has the train arrived?", "arrived", "talk_ask"),
        ("Bring along 3 apples", "three", "talk_three"),
        ("The letter was for me after all", "me", "talk_me"),
        ("The letter was for you after all", "you", "talk_you"),
        ("The well is over there somewhere", "there", "talk_there"),
        ("We will need rope, lamps and water.", "lamps", "talk_two"),
    ],
)
def test_a_telling_word_has_its_gesture_on_time(line, word, gesture):
    time = times_of_words(line)[[said.spelling for said in words_of(line)].index(word)]
    assert dict(spoken(line))[gesture] == pytest.approx(time, abs=0.03)


@pytest.mark.parametrize("line", ["It is over. There was another knot", "Well, Tom and Ann came", "...", "日本語 😀"])
def test_what_only_looks_like_a_rule_gets_plain_beats(line):
    assert {name for name, _ in spoken(line)} <= {"talk_offer", "talk_chop", "talk_open", "talk_frame", "talk_beat"}


def test_you_is_aimed_at_who_is_named_and_there_at_what_is_looked_at():
    world = World(seed=1)
    ada, _, cy = (world.spawn(name, position=(x, 0, z)) for name, x, z in (("Ada", 0, 0), ("Bob", 0, 1), ("Cy", 2, 2)))
    cup, played = world.add_item("cup", (-4, 0, 3)), heard(world, GesturePlayed)
    ada.look_at(cup)
    ada.say("Cy, the cup that you wanted so badly is over there.")
    run(world, 4, 4)
    gestures = {event.gesture: event for event in played if event.avatar is ada}
    assert gestures["talk_you"].target is cy
    assert gestures["talk_there"].target is cup and gestures["talk_there"].mirror


def test_hands_that_carry_reach_or_were_called_are_left_alone():
    world = World(seed=1)
    names = ["carries", "reaches", "waves", "nods", "puppet", "still"]
    people = [world.spawn(name, position=(20 * at, 0, 0), autonomous=name != "puppet") for at, name in enumerate(names)]
    carries, reaches, waves, nods, _, still = people
    carries.pick_up(world.add_item("cup", (0, 0, 1)), "right", instant=True)
    reaches.reach("left", (19.8, 1.2, 0.4))
    calls = waves.play("wave", loop=True), nods.play("nod", loop=True)
    still.personality.set("cues/gesturing", 0)
    run(world, 1.5, 10)
    played = heard(world, GesturePlayed)
    for person in people:
        person.say(f"It was huge. {PLAIN}")
    travel = np.ptp(heights(world, people, 4), axis=0)
    assert {event.avatar.name for event in played} == {"carries", "reaches", "nods"}
    assert travel[0, 1] < 0.06 and travel[1, 0] < 0.02
    assert travel[0, 0] > 0.2 and travel[1, 1] > 0.2
    assert not any(call.done for call in calls)


def test_a_moods_gesture_that_comes_with_a_line_or_answers_an_event_is_played(tmp_path):
    world = World(seed=1, content=[write_pack(tmp_path, moods__host="do: {say: Welcome to the inn, gesture: bow}")])
    host, bob = world.spawn("Host"), world.spawn("Bob", position=(20, 0, 0))
    ended = heard(world, GestureEnded)
    host.set_mood("host")
    bob.say(PLAIN)
    run(world, 1, 4)
    bob.send("startled")
    run(world, 4, 4)
    assert {"bow", "flinch"} <= {event.gesture for event in ended if not event.interrupted}


def test_speech_that_is_cut_off_brings_the_hands_down():
    world = World(seed=1)
    ada, played, ended = world.spawn("Ada"), heard(world, GesturePlayed), heard(world, GestureEnded)
    speech = ada.say(PLAIN)
    run(world, 1, 4)
    speech.stop()
    count = len(played)
    run(world, 2, 4)
    assert 0 < count == len(played) == len(ended)


def test_timed_cues_with_a_transcript_place_its_words():
    line = f"{PLAIN} {PLAIN} Their barns were enormous that year."
    cues = [(1.3 * start + 1, 1.3 * end + 1, viseme) for start, end, viseme in spans(track_of_text(line))]
    world = World(seed=1)
    strokes = heard(world, Marker)
    world.spawn("Ada").say(line, cues=cues)
    run(world, 17, 2)
    assert [event.time for event in strokes if event.gesture == "talk_big"] == pytest.approx(
        [1.3 * times_of_words(line)[-3] + 1], abs=0.12
    )
    assert sum(event.gesture == "talk_beat" for event in strokes) > 4


def test_words_are_placed_to_the_end_of_a_long_transcript():
    line = f"{PLAIN} " * 24 + "Their barns were enormous that year."
    world = World(seed=1)
    strokes = heard(world, Marker)
    speech = world.spawn("Ada").say(line, cues=spans(track_of_text(line)))
    while not speech.done:
        world.step(1)
    times = [event.time for event in strokes if event.gesture == "talk_big"]
    assert len(line) > 2100 and times == pytest.approx([times_of_words(line)[-3]], abs=0.12)


def test_a_transcript_that_does_not_fit_places_no_words():
    other = words_of("Mama, mop up my map, Bob. Pop a bomb above my maple.")
    assert WordTimes(other).advance(track_of_text("She sees six sickly thistles, so she sneezes easily."), 9) == []


def test_a_pack_adds_rules_takes_words_and_turns_rules_off(tmp_path):
    write_pack(
        tmp_path,
        speech_rules__dragon="{words: [red dragon, Дракон, huge], gesture: talk_fist, priority: 30}",
        speech_rules__myself="{extends: myself, chance: 0}",
    )
    for line in ("Behold the red dragon today", "Смотри сюда дракон", "The cave was huge today"):
        assert "talk_fist" in dict(spoken(line, 2, [tmp_path]))
    assert "talk_me" not in dict(spoken("The letter was for me", 2, [tmp_path]))
    assert "talk_accuse" in dict(spoken("The letter was for you", 2, mood="angry"))


@pytest.mark.parametrize(
    ("rule", "complaint"),
    [
        ("{words: [a], gesture: talk_bgi}", "talk_big"),
        ("{on: qestion, gesture: nod}", "question"),
        ("{words: [a], gesture: nod, moods: [angri]}", "angry"),
        ("{words: [a], gesture: greet}", "has states"),
        ("{gesture: nod}", 'needs "words"'),
        ("{words: [a]}", 'needs a "gesture"'),
    ],
)
def test_a_bad_rule_is_refused_with_its_place(tmp_path, rule, complaint):
    with pytest.raises(AltiverseError, match=f"(?s)bad.yaml:1.*{complaint}"):
        World(content=[write_pack(tmp_path, speech_rules__bad=rule)])


def test_check_warns_of_a_word_that_can_never_be_said(tmp_path):
    result = altiverse("check", write_pack(tmp_path, speech_rules__odd='{words: ["?!"], gesture: nod}'), "--strict")
    assert result.status == 1 and "no word in it" in result.out + result.err

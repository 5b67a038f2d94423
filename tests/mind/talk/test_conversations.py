"""Listeners, rings and turns, and speech that comes as sound."""

import itertools
import math
import time

import msgspec
import numpy as np
import pytest

from altiverse import Event, GesturePlayed, Marker, Moved, Replay, World
from face.lipsync.audio import read_speech
from tests.worlds import heard, run

LINES = ("Did you see the enormous bird, Bob?", "I never saw a thing this morning.", "It flew over there, by the barn.")


def row_of_three(world):
    return [world.spawn(name, position=(x, 0, 0)) for name, x in (("Ada", -1), ("Bob", 0), ("Cy", 1.1))]


def converse(world, people, fps=10, rounds=1):
    for person, line in itertools.islice(itertools.cycle(zip(people, LINES, strict=False)), rounds * len(people)):
        person.say(line)
        run(world, 3, fps)


def off_front(person, point):
    bearing = math.degrees(math.atan2(point[0] - person.position.x, point[2] - person.position.z))
    return abs((bearing - person.heading + 180) % 360 - 180)


def test_a_listener_turns_nods_and_answers_with_the_face():
    world = World(seed=1)
    ada, bob = world.spawn("Ada"), world.spawn("Bob", position=(0, 0, 1.5), heading=20)
    far, played = world.spawn("Far", position=(0, 0, 5)), heard(world, GesturePlayed)
    ada.say("The harvest came early. Then, late in the winter, the old mare died")
    brows = []
    for _ in range(60):
        world.step(0.1)
        brows.append(bob.muscles["browInnerUp"])
    assert off_front(bob, ada.position) < 5 and far.heading == 0
    assert [event.gesture for event in played if event.avatar is bob] == ["heed", "listen_nod", "listen_worry"]
    assert max(brows[42:]) > max(brows[:12]) + 0.25


def test_an_answer_suits_the_speakers_mood_and_the_listeners():
    world = World(seed=1)
    played, pairs = heard(world, GesturePlayed), [("angry", None), ("happy", None), ("happy", "angry")]
    for at, moods in enumerate(pairs):
        speaker, listener = (world.spawn(f"{at} {z}", position=(20 * at, 0, z), heading=180 * z) for z in (0, 1))
        speaker.set_mood(moods[0])
        listener.set_mood(moods[1])
        speaker.say("The harvest came early.")
    run(world, 2.5, 4)
    answers = {e.avatar.name[0]: e.variant or e.gesture for e in played if e.gesture.startswith("listen")}
    assert answers == {"0": "listen_frown", "1": "listen_smile", "2": "listen_frown"}


def test_three_who_talk_make_a_ring_once_and_pass_the_turn_by_gaze():
    world = World(seed=1)
    people, played = row_of_three(world), heard(world, GesturePlayed)
    converse(world, people)
    centre = np.mean([person.position for person in people], axis=0)
    assert [math.dist(person.position, centre) for person in people] == pytest.approx([0.72] * 3, abs=0.2)
    assert all(off_front(person, centre) < 25 for person in people)
    looks = [(e.avatar.name, e.gesture, e.target.name) for e in played if e.gesture in ("heed", "pass_turn")]
    assert ("Ada", "pass_turn", "Bob") in looks
    # Ada has waited longest, so Cy looks to her, and then so does Bob.
    assert looks[-2:] == [("Cy", "pass_turn", "Ada"), ("Bob", "heed", "Ada")]
    moves = heard(world, Moved)
    converse(world, people, 2)
    assert not moves


@pytest.mark.parametrize(
    "claim",
    [
        lambda player: player.move((0, 0, 0)),
        lambda player: player.follow(player.position, player.heading),
        lambda player: setattr(player, "holds_ground", True),
        lambda player: player.sit(instant=True),
        lambda player: player.look_at((0, 1, 9)),
    ],
)
def test_a_player_is_never_moved_and_the_ring_forms_before_them(claim):
    world = World(seed=1)
    people = row_of_three(world)
    claim(player := people[1])
    converse(world, people, 2)
    assert (player.position, player.heading) == ((0, 0, 0), 0)
    assert all(other.position.z > 0.5 and off_front(other, player.position) < 45 for other in people[::2])


def test_nobody_steps_through_a_counter_or_off_a_ledge():
    for lay in (
        lambda world: world.obstacles.add_box((0, 0, 0.5), (6, 1, 0.3)),
        lambda world: world.store.level.add_box((0, -0.5, -1), (6, 1, 2.4)),
    ):
        world = World(seed=1)
        lay(world)
        people = row_of_three(world)
        converse(world, people, 2)
        assert all(person.position.z < 0.2 and abs(person.position.y) < 0.01 for person in people)


def test_people_may_leave_and_packs_reload_in_the_middle_of_talk():
    world = World(seed=1)
    ada, bob, cy = people = row_of_three(world)
    converse(world, people, 2)
    ada.say(LINES[0])
    world.step(0.1)
    world.remove(bob)
    newcomer, played = world.spawn("Dee", position=(30, 0, 0)), heard(world, GesturePlayed)
    run(world, 3, 2)
    cy.say(LINES[2])
    world.step(0.5)
    world.reload()
    world.step(0.5)
    world.remove(cy)
    run(world, 3, 2)
    assert played and not any(event.avatar is newcomer for event in played)


def test_the_events_are_the_same_at_any_frame_rate_and_a_replay_performs_them(tmp_path):
    def perform(fps):
        with World(seed=3) as world:
            people, events = row_of_three(world), heard(world, Event)
            people[1].set_mood("happy")
            world.record(tmp_path / f"{fps}.rec")
            converse(world, people, fps)
            people[0].say(LINES[0])
            run(world, 1, fps)
            hands = [person.bone_position("rightHand") for person in people]
            run(world, 1, fps)
        return [(type(event).__name__, repr(msgspec.structs.astuple(event))) for event in events], hands

    events, hands = perform(30)
    assert perform(2)[0] == events
    with Replay(tmp_path / "30.rec") as replay:
        for _ in range(250):
            replay.step(0.04)
        shown = [replay.world.find(name).bone_position("rightHand") for name in ("Ada", "Bob", "Cy")]
    assert hands[0].y > 1.1 and max(map(math.dist, shown, hands)) < 0.03


def test_a_recording_has_beats_and_gestures_on_its_words(data, monkeypatch, tmp_path):
    monkeypatch.setenv("ALTIVERSE_CACHE", str(tmp_path))
    path = data / "speech" / "arctic" / "slt_a0003.wav"  # its one UW is that of "two"
    with World(seed=1) as world:
        ada, strokes = world.spawn("Ada"), heard(world, Marker)
        ada.say(path.with_suffix(".txt").read_text(), audio=path)
        while not world.voice.utterance(ada.row).analysis.finished.is_set():
            time.sleep(0.02)
        run(world, 4, 10)
    phones = [line.split() for line in path.with_suffix(".phones.tsv").read_text().splitlines()]
    (two,) = (float(start) for start, _, phone in phones if phone.upper().startswith("UW"))
    assert [event.time for event in strokes if event.gesture == "talk_two"] == pytest.approx([two], abs=0.08)
    assert len(strokes) >= 3


def test_live_sound_has_beats_and_the_hands_rest_after_it(data):
    samples = np.concatenate([read_speech(data / "speech" / "arctic" / f"slt_a000{n}.wav") for n in (1, 2)])
    world = World(seed=1)
    ada, played, heights = world.spawn("Ada"), heard(world, GesturePlayed), []
    live = ada.stream(16000)
    for start in range(0, len(samples) + 48000, 800):
        live.feed(samples[start : start + 800] if start < len(samples) else bytes(1600))
        world.step(0.05)
        heights.append(max(ada.bone_position(hand).y for hand in ("leftHand", "rightHand")))
    assert sum(event.gesture == "talk_beat" for event in played) >= 3
    assert max(heights) > heights[0] + 0.2 and heights[-1] == pytest.approx(heights[0], abs=0.04)

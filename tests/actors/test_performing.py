"""Scripts played in live worlds, and the roles that fill the time between their lines."""

import contextlib
import dataclasses
import math
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from altiverse import GesturePlayed, Grabbed, Spoke, World
from altiverse.actors import Company, Landmark, Performance, Scenery, Sight, read_script, role, verb
from altiverse.actors.roles import ROLES
from altiverse.actors.scripts.vocabulary import VERBS
from altiverse.app.lounge import furnish, invite
from altiverse.app.lounge.landmarks import LANDMARKS
from altiverse.app.relays import settings_for
from altiverse.net.relay.hosting import HostedRelay
from tests.commands import altiverse
from tests.windows import Display
from tests.worlds import heard, run, run_until

BAR_SCENE = Path(__file__).parents[2] / "examples" / "bar_scene.txt"
WINDOW = Landmark("window", (0, 1, 6), (2, 1, 0.1), 180)


def apart(one, other):
    return math.dist(one.position[::2], other.position[::2])


def begin(world, text, landmarks=(WINDOW,)):
    script = read_script(text, "play.txt", world.library)
    for index, name in enumerate(script.cast):
        if world.find(name) is None:
            world.spawn(name, position=(1.5 * index, 0, 0))
    return Performance(Company(world, landmarks), script)


def play(world, text, landmarks=(WINDOW,), fps=4):
    performance = begin(world, text, landmarks)
    run_until(world, lambda: performance.done, 200, fps)
    return performance


@pytest.mark.parametrize(("by_window", "elsewhere"), [((0.5, 0, 5), (1, 0, 1.5)), ((-1.5, 0, 4.5), (4, 0, -3))])
def test_one_script_plays_on_different_sets(by_window, elsewhere):
    world = World()
    world.add_item("chair", elsewhere)
    chair = world.add_item("armchair", by_window, heading=180)
    performance = play(world, "Betty goes to the chair by the window. She sits on it.")
    assert not performance.problems
    assert world.find("Betty").stance == "sit"
    assert apart(world.find("Betty"), chair) < 0.7


@pytest.mark.parametrize("change", ["moved", "removed"])
def test_a_referent_is_found_again_when_the_world_changes(change):
    world = World()
    first, second = world.add_item("chair", (1, 0, 5), heading=180), world.add_item("chair", (-6, 0, 0), heading=180)
    performance = begin(world, "Betty goes to the chair by the window. She sits on it.")
    run(world, 1.5)
    if change == "moved":
        first.position = (8, 0, 0)
    else:
        world.remove(first)
    second.position = (-1.5, 0, 5)
    run_until(world, lambda: performance.done, fps=4)
    assert apart(world.find("Betty"), second) < 0.7
    assert [beat.verb for beat in performance.beats] == ["goes", "sits"]


def test_a_referent_that_comes_late_is_waited_for_and_one_that_never_comes_is_reported():
    world = World()
    performance = begin(world, "Betty picks up the cup.\nBetty goes to the piano.\nBetty nods.")
    run(world, 5, 2)
    cup = world.add_item("cup", (1, 0, 1))
    run_until(world, lambda: performance.done, fps=2)
    assert cup.holder is world.find("Betty")
    assert [beat.verb for beat in performance.beats] == ["picks up", "nods"]
    assert performance.problems == ['play.txt:2: "the piano" was never found, so Betty goes on without it']


def test_what_is_started_goes_on_beside_later_lines_until_it_is_stopped():
    world = World()
    performance = play(world, "Tom starts walking to the window. Ann waits 2 seconds. Tom stops walking. Ann waits.")
    assert [round(beat.seconds - performance.beats[0].seconds, 1) for beat in performance.beats[:3]] == [0, 0, 2]
    assert 1.5 < world.find("Tom").position[2] < 4


def test_possessives_follow_who_had_a_thing_last():
    world = World()
    near, far = world.add_item("cup", (0, 0, 1)), world.add_item("cup", (0, 0, 5))
    text = "Ann takes the cup by the window and puts it down. Ann goes to Tom. Tom takes her cup and gives it to her."
    assert not play(world, text).problems
    assert (near.holder, far.holder) == (None, world.find("Ann"))


def test_two_who_sit_together_take_different_seats():
    world = World()
    seats = [world.add_item("chair", (x, 0, 3), heading=180) for x in (0.7, 3)]
    play(world, "Ann and Tom sit on a chair.")
    assert {Scenery(world).sitter(seat) for seat in seats} == set(world.avatars)


def test_speech_and_moods_reach_the_avatars():
    world = World()
    speech = heard(world, Spoke)
    play(world, 'Ann is very angry at Tom. He is afraid and says "Sorry." to her. He stops being afraid.')
    assert [(event.avatar.name, event.text) for event in speech] == [("Tom", "Sorry.")]
    assert world.find("Ann").chosen_moods == {"angry": 1.0}
    assert world.find("Ann").mood_target("angry") is world.find("Tom")
    assert not world.find("Tom").chosen_moods.get("fear")


def test_the_play_goes_on_when_an_actor_is_removed():
    world = World()
    performance = begin(world, "Ann starts following Tom. Tom walks to the window. Tom waves. Ann bows.")
    run(world, 1)
    world.remove(world.find("Tom"))
    run_until(world, lambda: performance.done, fps=2)
    assert (performance.status, performance.beats[-1].verb) == ("finished", "bows")
    assert "Tom was never found" in performance.problems[-1]


def test_the_frame_rate_does_not_change_the_trace():
    text = "Ann walks to Tom and shakes hands with him. They go to the window. Ann laughs."
    slow, fast = ([str(beat) for beat in play(World(), text, fps=fps).beats] for fps in (2, 30))
    assert slow == fast


@pytest.mark.parametrize(
    ("text", "pair"),
    [
        ("Ann hugs Tom.", "hug"),
        ("Ann and Tom hug.", "hug"),
        ("Ann gives Tom a high five.", "high_five"),
        ("Ann pats Tom on the shoulder.", "pat_shoulder"),
        ("Ann and Tom hold hands.", "hold_hands"),
        ("Ann dances with Tom.", "partner_dance"),
    ],
)
def test_both_play_their_parts_in_what_two_do_together(text, pair):
    world = World(seed=1)
    played = heard(world, GesturePlayed)
    assert play(world, text, fps=2).problems == []
    parts = {(event.avatar.name, event.gesture) for event in played if "/" in event.gesture}
    assert parts == {("Ann", f"{pair}/lead"), ("Tom", f"{pair}/partner")}


def test_a_verb_and_a_role_are_added_from_outside(monkeypatch):
    monkeypatch.setitem(VERBS, "polish", None)
    monkeypatch.setitem(ROLES, "sentry", None)

    @verb("polish", object="required")
    def polish(cue):
        yield cue.me.pick_up(cue.item)

    @role("sentry")
    def sentry(part):
        if part.due("salute", 60):
            yield part.me.play("salute")

    world = World()
    cup, gestures = world.add_item("cup", (0, 0, 1)), heard(world, GesturePlayed)
    play(world, "Ann starts polishing the cup. Tom is a sentry.")
    assert cup.holder is world.find("Ann")
    assert [event.avatar.name for event in gestures if event.gesture == "salute"] == ["Tom"]


def test_sight_is_bounded_by_the_field_of_view_and_by_what_is_tall():
    world = World()
    ann, tom = world.spawn("Ann"), world.spawn("Tom", position=(0, 0, 4))
    ann_sees, tom_sees = (Sight(Scenery(world), avatar).sees for avatar in (ann, tom))
    assert ann_sees(tom)
    assert not tom_sees(ann)
    world.add_item("stool", (0, 0, 1))
    beside = world.obstacles.add_box((1.6, 2), (3, 0.2), heading=10)
    assert ann_sees(tom)
    world.obstacles.remove(beside)
    door = world.add_item("door", (0, 0, 2))
    assert not ann_sees(tom)
    assert ann_sees(door)


@pytest.mark.parametrize("walled", [False, True])
def test_giver_and_receiver_pair_up_if_they_can_see_each_other(walled):
    world = World()
    ann, tom, cup = world.spawn("Ann"), world.spawn("Tom", position=(0, 0, 4)), world.add_item("cup", (0, 0, 1))
    if walled:
        world.obstacles.add_box((0, 2.5), (6, 0.2))
    company = Company(world)
    company.cast(ann, "giver", "friend")
    company.cast(tom, "receiver")
    run(world, 20, 2)
    assert cup.holder is (None if walled else tom)


def test_drinkers_go_back_to_the_bartender_and_the_glasses_do_not_pile_up():
    world = World()
    before, grabs = len(furnish(world)), heard(world, Grabbed)
    text = "Carl is a bartender. Ann is a drinker. Ann sits on the sofa. Tom is a drinker. Carl waits 3 minutes."
    play(world, text, LANDMARKS, fps=2)
    for name in ("Ann", "Tom"):
        assert sum(event.avatar.name == name for event in grabs) >= 2
    assert len(world.items) == before + 2


def test_the_regulars_drink_leave_a_visitor_in_peace_and_serve_one_who_asks():
    world = World()
    me, speech, nearest = world.spawn("You", position=(-0.3, 0, -0.9)), heard(world, Spoke), math.inf
    furnish(world)
    regulars = invite(world)
    for _ in range(200):
        world.step(0.5)
        nearest = min(nearest, *(apart(me, regular) for regular in regulars.values()))
    assert nearest > 0.6
    assert sum("Welcome" in event.text for event in speech) == 1
    assert regulars["Theo"].holding or regulars["Ines"].holding
    me.teleport((-4.66, 0, 2.1), 0)
    before = set(world.items)
    me.say("A beer, please.")
    run_until(
        world, lambda: any(apart(me, item) < 0.8 and not item.holder for item in set(world.items) - before), 40, 2
    )


def test_the_bar_scene_plays_to_its_end_with_every_line_performed():
    status, out, err = altiverse("perform", BAR_SCENE, "--trace", "--strict")
    rows = [line.split("\t") for line in out.splitlines()]
    assert (status, err) == (0, "")
    assert {len(row) for row in rows} == {4}
    assert [float(row[0]) for row in rows] == sorted(float(row[0]) for row in rows)
    assert {row[1] for row in rows} == {"Betty", "Arnold", "George", "Carl"}
    assert ["Betty", "sits", "armchair"] in [row[1:] for row in rows]


def test_the_command_refuses_before_it_plays_and_reports_on_standard_error(tmp_path):
    (script := tmp_path / "play.txt").write_text("Ann nods.\nAnn flibbers.\n")
    status, out, err = altiverse("perform", script, "--trace")
    assert (status, out) == (1, "")
    assert f"{script}:2: " in err
    script.write_text("Ann goes to the unicorn.\nAnn nods.\n")
    status, out, err = altiverse("perform", script, "--trace")
    assert (status, out.split("\t")[1:]) == (1, ["Ann", "nods", "\n"])
    assert f'{script}:1: "the unicorn" was never found' in err
    script.write_text("Ann is a pirate.")
    assert [altiverse("perform", script, "--trace", *strict).status for strict in ([], ["--strict"])] == [0, 1]


def test_a_line_lasts_as_long_and_comes_as_often_as_it_says():
    beats = play(World(), "Ann kneels for 6 seconds. Ann smiles twice.").beats
    assert [beat.verb for beat in beats] == ["kneels", "smiles", "smiles"]
    assert beats[1].seconds - beats[0].seconds == pytest.approx(6, abs=0.3)


def test_with_a_display_the_play_opens_a_window_that_closes_after_the_last_line(tmp_path, program):
    program("Xvfb")
    (script := tmp_path / "play.txt").write_text("Ann nods.")
    with Display() as display:
        command, env = [sys.executable, "-m", "altiverse", "perform", script], os.environ | {"DISPLAY": display.name}
        result = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300, check=False)
    assert (result.returncode, result.stdout) == (0, ""), result.stderr
    assert "no display" not in result.stderr


def test_whoever_is_left_in_a_shared_lounge_takes_over_the_bartender():
    def until(condition, *worlds):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            for world in worlds:
                world.step(0.1)
            time.sleep(0.01)

    relay = HostedRelay(dataclasses.replace(settings_for(()), port=0))
    with contextlib.closing(relay), World() as first, World() as second:
        for world in (first, second):
            furnish(world)
            marlo = invite(world)["Marlo"]
            connection = world.connect(relay.url)
            until(lambda connection=connection: connection.connected, world)
        until(lambda: marlo.remote, first, second)
        first.close()
        until(lambda: not marlo.remote, second)
        speech = heard(second, Spoke)
        second.spawn("You", position=(-2.3, 0, 0.2))
        until(lambda: any(event.avatar is marlo and "Welcome" in event.text for event in speech), second)
        assert "confident" in marlo.chosen_moods


def test_a_door_opens_by_itself_when_its_time_has_passed():
    world = World()
    door = world.add_item("door", (0, 0, 3))
    performance = play(world, "Ann nods. Five seconds pass. After 2 seconds the door swings open.")
    nod, swing = performance.beats
    assert door.open and (swing.actor, swing.verb) == ("door", "swings open")
    assert 7 < swing.seconds - nod.seconds < 10


def test_steps_are_measured_and_between_is_midway():
    world = World()
    play(world, "Ann takes two steps back. Tom walks 2 metres to the right. Joe stands between Ann and Tom.")
    places = [world.find(name).position[::2] for name in ("Ann", "Tom", "Joe")]
    assert places == [pytest.approx(place, abs=0.25) for place in ((0, -1.4), (3.5, 0), (1.75, -0.7))]


def test_two_who_leave_together_do_not_shut_the_door_on_each_other():
    world = World()
    furnish(world)
    for index, name in enumerate(("Ann", "Tom")):
        world.spawn(name, position=(-3, 0, -2.0 - index))
    assert not play(world, "Ann and Tom leave.", LANDMARKS).problems
    assert all(avatar.position[0] < -6 for avatar in world.avatars)


def test_a_voice_with_no_text_does_not_wipe_out_the_line_that_was_overheard(data):
    with World() as world:
        ann, tom, company = world.spawn("Ann"), world.spawn("Tom", position=(1, 0, 0)), Company(world)
        said = heard(world, Spoke)
        tom.say("A beer, please.")
        world.step(0.1)
        tom.say(audio=data / "speech" / "polyglot" / "acoustic_corpus.wav", cues=[])
        world.step(0.1)
        assert [each.text for each in said] == ["A beer, please.", ""]
        assert company.overheard(ann) == {tom: "A beer, please."}

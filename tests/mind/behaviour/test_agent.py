import tracemalloc
from itertools import pairwise

import pytest

from altiverse import AltiverseError, GestureEnded, GesturePlayed, Marker, Spoke, StateChanged, World
from altiverse.library.schema.channels import ENERGY, GAZE_DOWN, GAZE_UP
from tests.worlds import heard, run, run_until, write_pack

SHY = """
inputs:
  distance:
    range: [0, 10]
    terms:
      near: {trapmf: [0, 0, 1, 3]}
      far: {trapmf: [1, 3, 10, 10]}
  drinks: {range: [0, 10], terms: {many: {trimf: [0, 10, 10]}}}
outputs:
  energy:
    range: [0, 1]
    default: 0.5
    terms: {low: {trimf: [0, 0, 0.6]}, high: {trimf: [0.4, 1, 1]}}
rules:
  - if distance is near then energy is low
  - if distance is far then energy is high
do: {face: {browInnerUp: 0.3}, gait: {energy: energy}}
states:
  shrink: {when: distance is very near, do: {pose: {hunched: 1}, gaze: down}}
  merry: {when: drinks is many, do: {face: {mouthSmile: 1}, gaze: up}}
  nerves:
    mode: flow
    initial: calm
    states: {calm: {}, jumpy: {do: {say: Oh!, gesture: flinch}}}
    transitions: [{from: calm, to: jumpy, on: startled}]
"""


@pytest.fixture
def shy(tmp_path):
    world = World(seed=1, content=[write_pack(tmp_path, moods__shy=SHY, moods__idle="")])
    return world, world.spawn("Ada")


def test_activation_is_the_level_times_the_truth(shy):
    world, ada = shy
    ada.set_mood("shy", 0.8, target=(2, 0, 0))
    run(world, 3)
    assert ada.states["shy/shrink"] == pytest.approx(0.8 * 0.5**2, abs=0.005)
    assert ada.muscles["browInnerUp"] == pytest.approx(0.8 * 0.3, abs=0.01)


def test_a_mood_shows_on_the_next_step_and_not_the_next_tick(shy):
    world, ada = shy
    world.step(0.01)
    ada.set_mood("shy", target=(0, 0, 0))
    world.step(0.005)
    assert ada.states["shy/shrink"] > 0


def test_outputs_follow_the_rules_and_drive_the_gait(shy):
    world, ada = shy
    ada.set_mood("shy")
    run(world, 3)
    assert ada.outputs["energy"] == ada.outputs["shy/energy"] == pytest.approx(0.8, abs=1e-3)
    assert world.store.intent.arrays.gait[ada.row, ENERGY] == pytest.approx(0.8, abs=0.01)
    ada.set(distance=0)
    run(world, 3)
    assert world.store.intent.arrays.gait[ada.row, ENERGY] == pytest.approx(0.2, abs=0.01)
    ada.set(distance=None)
    world.step(0)
    assert ada.outputs["energy"] == pytest.approx(0.8, abs=1e-3)


def test_the_strongest_gaze_wins_with_hysteresis(shy):
    world, ada = shy
    ada.set_mood("shy")
    gazes = []
    for drinks in (0, 5.5, 7, 4.5):
        ada.set(distance=3 - 2 * 0.5**0.5, drinks=drinks)  # `shrink` stays at 0.5
        run(world, 3)
        gazes.append(world.store.intent.arrays.gaze[ada.row])
    assert gazes == [GAZE_DOWN, GAZE_DOWN, GAZE_UP, GAZE_UP]


def test_an_event_moves_a_flow_and_entry_acts_once(shy):
    world, ada = shy
    said, played = heard(world, Spoke), heard(world, GesturePlayed)
    ada.set_mood("shy")
    ada.send("startled")
    run(world, 5)
    assert ada.states["shy/nerves/jumpy"] == pytest.approx(1)
    assert "shy/nerves/calm" not in ada.states
    assert ([event.text for event in said], [event.gesture for event in played]) == (["Oh!"], ["flinch"])


def test_a_drifting_goal_makes_few_events_and_settles_exactly(shy):
    world, ada = shy
    changes = heard(world, StateChanged)
    ada.set_mood("shy")
    for frame in range(400):
        ada.set(drinks=frame / 50)
        world.step(1 / 20)
    run(world, 3)
    times = [event.time for event in changes if event.state == "shy/merry"]
    assert len(times) <= 14
    assert min(after - before for before, after in pairwise(times)) >= 0.5 - 1e-4
    assert ada.states["shy/merry"] == pytest.approx(0.798, abs=0.011)


def test_explain_gives_the_truth_of_each_clause(shy):
    world, ada = shy
    assert "level 0" in ada.explain("shy/shrink")
    ada.set_mood("shy", target=(2, 0, 0))
    run(world, 1)
    assert "distance is very near" in ada.explain("shy/shrink")
    assert "0.25" in ada.explain("shy/shrink")


@pytest.mark.parametrize(
    ("call", "nearest"),
    [
        (lambda ada: ada.set(drink=1), "drinks"),
        (lambda ada: ada.send("startle"), "startled"),
        (lambda ada: ada.explain("shy/shrnk"), "shrink"),
        (lambda ada: ada.personality.set("shy/mery", 0), "shy/merry"),
        (lambda ada: ada.play("wav"), "wave"),
        (lambda ada: ada.play("wave", layer="uper_body"), "upper_body"),
        (lambda ada: ada.express("smle"), "smile"),
        (lambda ada: ada.bone_position("lefthand"), "leftHand"),
        (lambda ada: ada.reach("rigth", (0, 1, 1)), "right"),
    ],
)
def test_a_misspelt_name_gets_the_nearest(shy, call, nearest):
    with pytest.raises(AltiverseError, match=f'did you mean "{nearest}"'):
        call(shy[1])


def test_the_senses_read_other_people(tmp_path):
    senses = ["watched", "listening", "crowding", "has_target", "target.looking", "target.speaking", "target.mood.sad"]
    states = "".join(f"  s{index}: {{when: {sense}, fade: 0}}\n" for index, sense in enumerate(senses))
    world = World(content=[write_pack(tmp_path, moods__probe="states:\n" + states)])
    ada, bob = world.spawn("Ada"), world.spawn("Bob", position=(0, 0, 0.9))

    def sensed():
        run(world, 1.5)
        return [round(ada.states.get(f"probe/s{index}", 0), 2) for index in range(len(senses))]

    ada.set_mood("probe")
    assert sensed() == [0, 0, 0.25, 0, 0, 0, 0]
    ada.set_mood("probe", target=bob)
    bob.set_mood("sad", 0.3)
    bob.look_at(ada)
    bob.say("This takes well over two seconds to say out loud, I should think.")
    assert sensed() == [1, 1, 0.25, 1, 1, 1, 0.3]
    world.remove(bob)
    assert sensed() == [0] * 7


def test_a_personality_turns_a_behaviour_off():
    def gestures(weight):
        world = World(seed=4)
        played = heard(world, GesturePlayed)
        ada = world.spawn("Ada")
        ada.personality.set("flirty/wink", weight)
        ada.set_mood("flirty")
        run(world, 200, fps=1)
        return [event.gesture for event in played]

    assert "wink" in gestures(1)
    assert "wink" not in gestures(0)


def test_an_avatar_that_is_not_autonomous_does_only_what_it_is_told():
    world = World()
    played = heard(world, GesturePlayed)
    ada = world.spawn("Ada", autonomous=False)
    ada.set_mood("happy")
    run(world, 1)
    hand = ada.bone_position("rightHand")
    run(world, 20, fps=5)
    assert (ada.moods, ada.states, played, max(ada.muscles.values())) == ({"happy": 1}, {}, [], 0)
    assert ada.bone_position("rightHand") == pytest.approx(hand, abs=1e-4)


def test_a_called_gesture_overrides_a_moods():
    world = World(seed=1)
    played, ada = heard(world, GesturePlayed), world.spawn("Ada")
    ada.set_mood("happy")
    run_until(world, lambda: played)
    ended = heard(world, GestureEnded)
    wave = ada.play("wave", loop=True)
    run(world, 30, fps=5)
    assert [(event.gesture, event.interrupted) for event in ended] == [(played[0].gesture, True)]
    assert (played[-1].gesture, wave.done) == ("wave", False)


def test_gestures_on_one_layer_take_turns_and_on_two_combine():
    world = World()
    ada = world.spawn("Ada", autonomous=False)
    nod, wave, shake = ada.play("nod"), ada.play("wave", speed=2), ada.play("shake_head")
    assert [nod.status, wave.status, shake.status] == ["stopped", "playing", "playing"]
    ended = heard(world, GestureEnded)
    run(world, 5)
    assert wave.status == "finished"
    assert [e.time for e in ended if e.gesture == "wave"] == [pytest.approx(world.library.gestures["wave"].length / 2)]


def test_markers_fire_on_time_and_not_after_a_stop():
    world = World()
    markers, ada = heard(world, Marker), world.spawn("Ada", autonomous=False)
    hit = world.library.gestures["punch_left"].markers["hit"]
    ada.play("punch_left", speed=0.5)
    run(world, 5)
    ada.play("punch_left").stop()
    run(world, 5)
    assert [(marker.name, marker.time) for marker in markers] == [("hit", pytest.approx(2 * hit))]


def test_a_compound_plays_its_parts_in_turn_without_a_gap(tmp_path):
    pack = write_pack(
        tmp_path,
        gestures__inner="{mode: sequence, states: {a: {do: {gesture: nod}}, b: {do: {gesture: shrug}}}}",
        gestures__outer="{mode: sequence, states: {a: {do: {gesture: inner}}, b: {do: {gesture: wave, mood: sad}}}}",
    )
    world = World(content=[pack])
    played, ada = heard(world, GesturePlayed), world.spawn("Ada", autonomous=False)
    outer = ada.play("outer")
    run_until(world, lambda: outer.done)
    assert [event.gesture for event in played] == ["outer", "inner", "nod", "shrug", "wave"]
    assert played[3].time == pytest.approx(world.library.gestures["nod"].length)
    assert (outer.status, ada.moods) == ("finished", {"sad": 1})


def test_stopping_a_looping_compound_stops_its_part():
    world = World()
    played, ended = heard(world, GesturePlayed), heard(world, GestureEnded)
    greet = world.spawn("Ada", autonomous=False).play("greet", loop=True)
    run_until(world, lambda: [event.gesture for event in played].count("wave") == 2)
    greet.stop()
    world.step(0)
    assert [(event.gesture, event.interrupted) for event in ended[-2:]] == [("wave", True), ("greet", True)]


def test_chat_plays_the_gesture_of_a_key_word(tmp_path):
    world = World(content=[write_pack(tmp_path, gestures__ahoy="{extends: wave, keywords: [ahoy]}")])
    played, ada = heard(world, GesturePlayed), world.spawn("Ada", autonomous=False)
    ada.chat("Ahoyer")
    ada.chat("AHOY, <red>!")
    world.step(0.1)
    assert ([event.gesture for event in played], ada.speech) == (["ahoy"], "AHOY, <red>!")


@pytest.mark.parametrize(("hold", "shown"), [(0, [1, 0, 0]), (1, [1, 1, 0]), (None, [1, 1, 1])])
def test_an_expression_flashes_holds_or_stays(hold, shown):
    world = World()
    ada = world.spawn("Ada", autonomous=False)
    playing, seen = ada.express("cheekPuff", hold=hold), []
    for seconds in (0.2, 0.75, 2):
        run(world, seconds)
        seen.append(round(ada.muscles["cheekPuff"]))
    assert (seen, playing.done) == (shown, hold is not None)


def test_a_mood_leaves_a_carried_cup_level():
    world = World(seed=1)
    played, ada = heard(world, GesturePlayed), world.spawn("Ada")
    taking = ada.pick_up(world.add_item("cup", position=(0, 1, 0.4)), "right")
    run_until(world, lambda: taking.done)
    ada.set_mood("happy")
    run(world, 2)
    heights = []
    for _ in range(300):
        world.step(0.2)
        heights.append(ada.bone_position("rightHand").y)
    assert len(played) > 5
    assert max(heights) - min(heights) < 0.15


def test_an_avatar_takes_no_memory_in_the_machines_that_it_does_not_run():
    world = World(seed=1)
    crowd = [world.spawn(f"{index}", position=(10 * index, 0, 0)) for index in range(200)]
    world.step(0.1)
    tracemalloc.start()
    for mood in world.library.listed("moods"):
        crowd[0].set_mood(mood)
        world.step(0.1)
    in_machines = tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(True, "*hfusm*")])
    tracemalloc.stop()
    assert 0 < sum(trace.size for trace in in_machines.traces) / len(crowd) < 5000


def test_one_who_takes_over_a_place_in_a_machine_starts_afresh():
    def states_of_bob(ada_was_sad):
        world = World(seed=1)
        ada, bob = world.spawn("Ada"), world.spawn("Bob", position=(100, 0, 0))
        ada.set_mood("sad" if ada_was_sad else "happy")
        run(world, 6)
        world.remove(ada)
        bob.set_mood("sad")
        run(world, 6)
        return bob.states

    assert states_of_bob(True) == states_of_bob(False) != {}


def test_any_number_of_states_ease_by_their_half_lives_through_a_reload(tmp_path):
    fades = {f"s{index}": 0.3 + index / 50 for index in range(70)}
    lines = [f"  {name}: {{fade: {fade}}}" for name, fade in fades.items()]
    world = World(content=write_pack(tmp_path, moods__many="\n".join(["states:", *lines])))
    ada = world.spawn("Ada")
    ada.set_mood("many")
    world.step(0.4)
    write_pack(tmp_path, moods__many="\n".join(["states:", *reversed(lines[1:])]))
    world.reload()
    world.step(0.6)
    expected = {f"many/{name}": 1 - 0.5 ** (1 / fade) for name, fade in list(fades.items())[1:]}
    assert world.roster.states.activations(ada.row) == pytest.approx(expected, abs=1e-5)

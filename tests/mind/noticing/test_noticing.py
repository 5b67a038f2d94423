"""Words, gestures, touches and gifts, and what a state does about whoever caused it."""

import pytest

from altiverse import Event, MoodChanged, World
from tests.worlds import heard, run, run_until, write_pack


def flow(on, do):
    return f"""
        variables: {{count: {{per: person}}}}
        mode: flow
        states: {{calm: , roused: {{do: {do}}}}}
        transitions: [{{from: [calm, roused], to: roused, on: {on}}}, {{from: roused, to: calm, after: 0.3}}]
    """


def scene(tmp_path, on, do="{add: {count: 1}}", mood="alert", **files):
    world = World(content=write_pack(tmp_path, **{f"moods__{mood}": flow(on, do)}, **files))
    ada = world.spawn("Ada", look={})
    bob, cy = world.spawn("Bob", position=(0, 0, 3), heading=180, look={}), world.spawn("Cy", None, (-2, 0, 0), look={})
    ada.set_mood(mood)
    return world, ada, bob, cy


def test_whole_words_are_heard_within_earshot_and_each_has_its_speaker(tmp_path):
    world, ada, bob, cy = scene(tmp_path, "{heard: [ghost, white lady, 幽霊, 👻]}")
    lines = {"A GHOST!": 1, "ghostly": 0, "the White  Lady's veil": 1, "white": 0, "あ、幽霊だ": 1, "eek👻": 1, "": 0}
    for line, counts in lines.items():
        before = ada.recall("count", bob)
        bob.say(line)
        world.step(0.1)
        assert ada.recall("count", bob) - before == counts, line
    for speaker in (ada, bob, cy):
        speaker.say("ghost")
    world.step(0.1)
    bob.teleport((0, 0, 7))
    bob.say("ghost")
    world.step(0.1)
    assert [ada.recall("count", each) for each in (ada, bob, cy)] == [0, 5, 1]


def test_a_line_is_meant_for_whom_it_names_or_is_said_to(tmp_path):
    world, ada, bob, cy = scene(tmp_path, "{heard: true, meant: true}")
    for line, gaze, count in (("You!", None, 1), ("You, Cy!", None, 1), ("You!", cy, 1), ("Ada!", cy, 2)):
        bob.look_at(gaze)
        bob.say(line)
        world.step(0.5)
        assert ada.recall("count", bob) == count


def test_a_gesture_counts_only_if_it_is_aimed_at_me(tmp_path):
    world, ada, bob, cy = scene(tmp_path, "{gesture: [wave, bow]}")
    for gesture, target in (("wave", ada), ("wave", cy), ("wave", None), ("nod", ada), ("bow", ada)):
        bob.play(gesture, target=target)
        world.step(0.5)
    assert (ada.recall("count", bob), ada.recall("count", cy)) == (2, 0)


def test_a_touch_counts_once_and_only_within_reach(tmp_path):
    world, ada, bob, cy = scene(tmp_path, "{touched: true}")
    bob.reach("right", ada)
    cy.point_at(ada)
    world.step(2)
    assert ada.variables == {}
    bob.walk_to(ada, within=0.8)
    world.step(6)
    assert ada.recall("count", bob) == 1
    bob.reach("right", None)
    shake = cy.shake_hands(ada)
    run_until(world, lambda: shake.done, fps=5)
    assert (ada.recall("count", bob), ada.recall("count", cy)) == (1, 1)


def test_a_blow_is_held_against_whoever_struck_it_and_no_bystander(tmp_path):
    world, ada, bob, cy = scene(tmp_path, "{hit: true}", "{add: {count: 1}, say: Ow}")
    for source in (None, bob, "a falling slate"):
        ada.hit((0, 0, -1), 0.1, source=source)
        world.step(0.1)
        assert ada.speech == "Ow"
        world.step(2)
    assert (ada.recall("count", bob), ada.recall("count", cy)) == (1, 0)


def test_a_gift_is_noticed_by_its_kind(tmp_path):
    world, ada, bob, _ = scene(tmp_path, "{given: cup}")
    for kind in ("love_potion", "cup"):
        giving = bob.give(world.add_item(kind, (0.5, 1, 2)), ada)
        run_until(world, lambda: giving.done, fps=5)  # noqa: B023
        assert giving.status == "finished"
    assert ada.recall("count", bob) == 1


def test_the_nearest_person_is_sensed_with_no_target(tmp_path):
    uneasy = """
        states:
          crowded: {when: nearest.distance < 1 and distance is far, fade: 0, do: {target: cause}}
          scared: {when: nearest.mood.angry is high, fade: 0}
    """
    world, ada, bob, _cy = scene(tmp_path, "{hit: true}", moods__uneasy=uneasy)
    ada.set_mood("uneasy")
    bob.set_mood("angry")
    world.step(1)
    assert ada.mood_target("uneasy") is None and "uneasy/scared" not in ada.states
    bob.teleport((0.8, 0, 0))
    world.step(1)
    assert ada.mood_target("uneasy") is bob and ada.states["uneasy/scared"] > 0.9
    assert "nearest.distance = 0.8" in ada.explain("uneasy/crowded")


@pytest.mark.parametrize(("rule", "status"), [("allow", ["active"]), ("ask", ["pending"]), ("forbid", [])])
def test_a_state_turns_on_its_cause_and_induces_under_consent(tmp_path, rule, status):
    world, ada, bob, cy = scene(tmp_path, "{heard: boo}", "{target: cause, induce: {mood: fear, level: 0.6}}")
    bob.consent.set("fear", rule)
    bob.say("Boo!")
    world.step(0.5)
    assert ada.mood_target("alert") is bob and cy.effects == []
    assert [effect.status for effect in bob.effects] == status
    assert (bob.moods, bob.mood_target("fear")) == (({"fear": 0.6}, ada) if rule == "allow" else ({}, None))


def test_a_later_state_of_the_flow_keeps_the_cause(tmp_path):
    slow = """
        mode: flow
        states: {calm: , start: , accuse: {mode: sequence, states: {wait: , turn: {do: {target: cause}}}}}
        transitions: [{from: calm, to: start, on: {heard: boo}}, {from: start, to: accuse, after: 1}]
    """
    world, ada, bob, _ = scene(tmp_path, "{hit: true}", moods__slow=slow)
    ada.induce("slow")
    bob.say("Boo!")
    world.step(3)
    assert ada.mood_target("slow") is bob


def test_a_word_starts_a_mood_but_overrules_neither_a_choice_nor_consent(tmp_path):
    world, ada, bob, cy = scene(tmp_path, "{heard: ghost}", "{target: cause, mood: fear}", mood="idle")
    di, ed, flo = (world.spawn(name, position=(1, 0, z), look={}) for z, name in enumerate(("Di", "Ed", "Flo")))
    cy.set_mood("happy", 0.5)
    di.consent.set("fear", "forbid")
    ed.consent.block(bob)
    flo.consent.set("fear", "ask")
    bob.say("A ghost!")
    world.step(0.5)
    assert [each.moods for each in (ada, cy, di, ed, flo)] == [{"fear": 1}, {"happy": 0.5}, {}, {}, {}]
    assert ada.mood_target("fear") is bob and [(e.status, e.source) for e in flo.effects] == [("pending", bob)]


# The built-in temperament


def regular(personality=None):
    world = World(seed=2)
    npc = world.spawn("Marlo", personality=personality, temperament="everyday", look={})
    return world, npc, world.spawn("Ada", position=(0, 0, 4), heading=180, autonomous=False, look={})


def test_it_takes_offence_calms_down_holds_a_grudge_and_can_be_won_round():
    world, npc, ada = regular()
    bob = world.spawn("Bob", position=(5, 0, -2), autonomous=False, look={})
    npc.set_mood("confident", 0.7, usual=True)
    ada.say("You idiot.")
    world.step(1)
    ada.play("shake_fist", target=npc)
    world.step(1)
    assert npc.moods.keys() == {"angry"} and npc.mood_target("angry") is ada
    world.step(50)
    assert npc.moods == {"confident": 0.7}
    bob.teleport((1, 0, 0))
    world.step(1)
    assert npc.moods == {"confident": 0.7}
    ada.teleport((0, 0, 0.9))
    world.step(1)
    assert npc.moods["angry"] > 0.2 and npc.mood_target("angry") is ada
    assert "nearest.resentment = 0.4" in npc.explain("everyday/grudge")
    for line in ("Sorry.", "Forgive me.", "Thank you.", "Thanks, my friend.", "You are wonderful."):
        ada.say(line)
        world.step(1)
    assert npc.mood == "happy" and "angry" not in npc.moods
    npc.temperament = None
    world.step(0.1)
    assert npc.moods == {"confident": 0.7}


def test_traits_decide_how_much_how_long_and_which():
    found = {}
    for personality in ("gentle", None, "fiery", "anxious"):
        world, npc, ada = regular(personality)
        changes = heard(world, MoodChanged)
        ada.say("Shut up, fool!")
        world.step(1)
        mood, level = npc.mood, npc.moods[npc.mood]
        world.step(85)
        found[personality] = mood, level, changes[-1].time, npc.recall("resentment")
        assert npc.moods == {}
    assert [each[0] for each in found.values()] == ["angry", "angry", "angry", "sad"]
    assert all(a < b < c for a, b, c in zip(*(found[name][1:] for name in ("gentle", None, "fiery")), strict=True))


def test_it_never_overrules_a_chosen_mood_but_still_remembers():
    world, npc, ada = regular("fiery")
    npc.set_mood("happy", 0.3)
    ada.say("Idiot!")
    world.step(2)
    assert npc.moods == npc.chosen_moods == {"happy": 0.3}
    npc.set_mood(None)
    assert npc.mood == "angry"


def test_the_same_happens_at_any_frame_rate():
    stories = []
    for fps in (2, 31):
        world, _npc, ada = regular()
        events = heard(world, Event)
        for line in ("Idiot!", "Sorry.", "Thanks."):
            ada.say(line)
            run(world, 2, fps)
        stories.append([repr(event) for event in events if event.replicated])
    assert stories[0] == stories[1] and sum("Remembered" in event for event in stories[0]) > 5

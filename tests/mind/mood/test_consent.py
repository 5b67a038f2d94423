"""What an induction, an item or a caught mood leads to is never the player's own choice."""

import itertools

import pytest

from altiverse import AltiverseError, World
from tests.worlds import run, run_until, write_pack

JUMPY = """
mode: flow
states:
  calm: {}
  startled: {mode: sequence, states: {gasp: {duration: 1}, bolt: {do: {mood: fear}}}}
transitions: [{from: calm, to: startled, on: bang}]
"""


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    return write_pack(
        tmp_path_factory.mktemp("pack"),
        moods__spooked="do: {mood: fear}",
        moods__mixed="do: {mood: {fear: 1}}",
        moods__chained="do: {mood: spooked}",
        moods__acted="do: {gesture: shudder_at}",
        moods__loud="do: {send: bang}",
        moods__blank="do: {mood: idle}",
        moods__tick="mode: sequence\nstates: {wait: {duration: 0.5}, go: {do: {mood: tock}}}",
        moods__tock="mode: sequence\nstates: {wait: {duration: 0.5}, go: {do: {mood: tick}}}",
        moods__jumpy=JUMPY,
        moods__warm="""
            inputs: {heat: {range: [0, 10], terms: {high: {trapmf: [5, 8, 10, 10]}}}}
            states: {glow: {when: heat is high}}
        """,
        moods__feverish="""
            inputs: {heat: {range: [0, 10], terms: {high: {trapmf: [5, 8, 10, 10]}}}}
            states: {faint: {when: heat is high, do: {mood: fear}}}
        """,
        gestures__shudder_at="mode: sequence\nstates: {go: {duration: 0.2, do: {mood: fear}}}",
        items__gong="triggers: [{on: enter, send: bang}]",
        items__idol="triggers: [{on: enter, gesture: shudder_at}]",
        items__stove="triggers: [{on: enter, repeat: 0.5, induce: {mood: warm, set: {heat: 10}}}]",
        spaces__safe="induce: {fear: forbid}",
    )


@pytest.fixture
def world(pack):
    return World(content=pack)


@pytest.mark.parametrize("mood", ["spooked", "mixed", "chained", "acted", "loud"])
@pytest.mark.parametrize("ending", ["shake_off", "withdraw", "block", "forbid", "cancel", "time"])
def test_what_an_induction_leads_to_ends_with_it(world, mood, ending):
    ada = world.spawn("Ada")
    ada.set_mood("jumpy")
    effect = ada.induce(mood, 0.6, hold=4, decay=0, source="ghost")
    run(world, 2)
    assert 0 < ada.moods["fear"] <= 0.6 and ada.chosen_moods == {"jumpy": 1}
    {
        "shake_off": ada.shake_off,
        "withdraw": ada.consent.withdraw,
        "block": lambda: ada.consent.block("ghost"),
        "forbid": lambda: ada.consent.set(mood, "forbid"),
        "cancel": effect.cancel,
        "time": lambda: run(world, 2.1),
    }[ending]()
    assert (ada.moods, ada.effects) == ({"jumpy": 1}, [])
    run(world, 2)
    assert ada.moods == {"jumpy": 1}


@pytest.mark.parametrize("mood", ["spooked", "mixed", "chained", "acted", "loud"])
def test_what_an_induction_leads_to_is_judged_by_the_same_rules(world, mood):
    ada, bea = world.spawn("Ada"), world.spawn("Bea", position=(20, 0, 0))
    ada.consent.set("fear", "forbid")
    bea.consent.set("fear", "ask")
    for each in (ada, bea):
        each.set_mood("jumpy")
        each.induce(mood, 0.6, hold=9)
    run(world, 2)
    assert "fear" not in ada.moods | bea.moods
    (request,) = [effect for effect in bea.effects if effect.status == "pending"]
    request.accept()
    assert request.mood == "fear" and "fear" in bea.moods and bea.chosen_moods == {"jumpy": 1}


def test_a_chosen_mood_still_hands_over_for_good(world):
    ada = world.spawn("Ada")
    ada.consent.withdraw()
    ada.set_mood("chained", 0.7)
    run(world, 1)
    assert ada.chosen_moods == {"fear": 0.7}
    ada.set_mood("jumpy")
    ada.send("bang")
    run(world, 2)
    assert ada.chosen_moods == {"fear": 1}


def test_moods_that_hand_over_in_a_ring_end_on_time_and_take_no_more_slots(world):
    ada, seen = world.spawn("Ada"), []
    ada.induce("tick", hold=5, decay=0)
    for _ in range(49):
        world.step(0.1)
        seen.append(ada.mood)
        assert len(ada.effects) <= 2
    assert sum(a != b for a, b in itertools.pairwise(seen)) >= 5
    run(world, 1)
    assert (ada.moods, ada.effects) == ({}, [])


def test_an_induced_mood_cannot_clear_the_chosen_one(world):
    ada = world.spawn("Ada")
    ada.set_mood("happy")
    effect = ada.induce("blank")
    run(world, 1)
    assert effect.done and ada.moods == {"happy": 1}


def test_a_variable_that_steers_the_chosen_mood_is_part_of_its_induction(world):
    ada = world.spawn("Ada")
    ada.set_mood("feverish")
    ada.induce("happy", 0.2, set={"heat": 10})
    run(world, 2)
    assert "fear" in ada.moods
    ada.shake_off()
    assert ada.moods == {"feverish": 1}


@pytest.mark.parametrize("kind", ["gong", "idol"])
@pytest.mark.parametrize("guard", ["space", "block", "withdraw"])
def test_an_items_gesture_or_event_gets_past_no_rule(world, kind, guard):
    ada, bea = world.spawn("Ada"), world.spawn("Bea", position=(20, 0, 0))
    world.add_item(kind, (0, 0, 1)), world.add_item(kind, (20, 0, 1))
    ada.set_mood("jumpy"), bea.set_mood("jumpy")
    if guard == "space":
        world.space = "safe"
    else:
        ada.consent.block(kind) if guard == "block" else ada.consent.withdraw()
    run(world, 2)
    assert ada.moods == {"jumpy": 1} and ("fear" in bea.moods) == (guard != "space")
    assert guard == "space" or "jumpy/calm" in ada.states


def test_a_caught_mood_hands_over_to_a_caught_one(world):
    ada, bob = world.spawn("Ada", autonomous=False), world.spawn("Bob", position=(1, 0, 0))
    ada.set_mood("spooked")
    run(world, 25, fps=2)
    ((mood, level, source),) = bob.caught_moods
    assert (mood, source, bob.chosen_moods, bob.moods) == ("fear", ada, {}, {"fear": level})
    bob.consent.set("fear", "forbid")
    run(world, 10, fps=2)
    assert "fear" not in bob.moods


def test_nothing_is_caught_from_someone_blocked_or_just_after_shaking_it_off(world):
    ada, bob = world.spawn("Ada"), world.spawn("Bob", position=(1, 0, 0))
    ada.set_mood("sad")
    run_until(world, lambda: bob.moods, fps=2)
    bob.consent.block(ada)
    for _ in range(20):
        assert (bob.moods, bob.caught_moods) == ({}, [])
        world.step(1)
    bob.consent.unblock(ada)
    run_until(world, lambda: bob.moods, 1)
    bob.shake_off()
    run(world, 25, fps=1)
    assert bob.moods == {}
    run_until(world, lambda: bob.moods, 10, fps=1)


def test_consent_that_is_given_again_is_what_it_was(world):
    ada = world.spawn("Ada")
    ada.consent.set("default", "ask"), ada.consent.set("sad", "forbid"), ada.consent.set("happy", "allow")
    ada.consent.withdraw(), ada.consent.withdraw()
    assert ada.induce("happy").status == "refused"
    ada.consent.grant(), ada.consent.grant()
    assert [ada.induce(mood).status for mood in ("fear", "sad", "happy")] == ["pending", "refused", "active"]
    with pytest.raises(AltiverseError, match="consent rule"):
        ada.consent.players = "force"


def test_the_later_of_an_items_set_and_the_games_wins(world):
    ada = world.spawn("Ada")
    ada.set(heat=0)
    world.add_item("stove", (0, 0, 1))
    for given, glows in (({}, True), ({"heat": 0}, False), ({"heat": None}, True)):
        ada.set(**given)
        run(world, 4)
        assert (ada.states.get("warm/glow", 0) > 0.5) == glows


def test_a_rule_for_a_misspelt_mood_is_warned_of(caplog):
    consent = World().spawn("Ada").consent
    consent.set("fear", "forbid")
    consent.set("default", "ask")
    assert not caplog.messages
    consent.set("feer", "forbid")
    assert 'did you mean "fear"' in caplog.text and "feer" in consent.rules


def test_blocking_a_misspelt_item_says_so(caplog):
    world = World()
    ada, _ = world.spawn("Ada"), world.spawn("Cupp")
    for name in ("cursed_skull", "Mallory", "Cupp"):
        ada.consent.block(name)
    assert not caplog.text
    for name in ("cursed_skul", "Love Potion", "painting"):
        ada.consent.block(name)
    assert all(f'did you mean "{kind}"' in caplog.text for kind in ("cursed_skull", "love_potion", "gloomy_painting"))

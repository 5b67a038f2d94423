from itertools import pairwise

import pytest
from hypothesis import given, strategies as st

from altiverse import AltiverseError, ConsentAsked, Induced, MoodChanged, SpaceEntered, World
from altiverse.mind.mood.levels import Envelope, combine
from tests.worlds import heard, run


@pytest.fixture
def world():
    return World(seed=1)


@pytest.fixture
def ada(world):
    return world.spawn("Ada")


def test_a_mood_replaces_the_last_unless_it_is_mixed(ada):
    ada.set_mood("happy", 0.8)
    ada.set_mood("sad", 0.5)
    assert ada.moods == {"sad": 0.5}
    ada.set_mood("angry", 0.3, mix=True)
    assert ada.moods == {"sad": 0.5, "angry": 0.3}
    ada.set_mood("angry", 1, mix=True)
    assert ada.moods == pytest.approx({"sad": 1 / 3, "angry": 2 / 3})
    ada.set_mood(None)
    assert ada.moods == {}


def test_a_mood_holds_and_then_halves(world, ada):
    ada.set_mood("happy", 0.8, hold=2, decay=1)
    run(world, 2)
    assert ada.moods["happy"] == pytest.approx(0.8)
    run(world, 2)
    assert ada.moods["happy"] == pytest.approx(0.2)
    run(world, 6)
    assert ada.moods == {}
    assert not [state for state in ada.states if state.startswith("happy/")]


def test_no_decay_ends_a_mood_with_its_hold(world, ada):
    ada.set_mood("happy", hold=1, decay=0)
    run(world, 0.95)
    assert ada.moods == {"happy": 1}
    run(world, 0.1)
    assert ada.moods == {}


def test_a_decay_is_reported_in_few_steps(world, ada):
    changes = heard(world, MoodChanged)
    ada.set_mood("sad", hold=0, decay=4)
    run(world, 40)
    assert changes[-1].level == 0
    assert 8 <= len(changes) <= 18
    for before, after in pairwise(changes[:-1]):
        assert after.time - before.time >= 0.5 - 1e-6
        assert before.level - after.level >= 1 / 16


def test_an_induction_pushes_the_chosen_mood_aside_and_gives_it_back(world, ada):
    induced = heard(world, Induced)
    ada.set_mood("happy", 0.8)
    effect = ada.induce("fear", 0.75, hold=1, decay=0.5)
    assert ada.moods == pytest.approx({"fear": 0.75, "happy": 0.2})
    assert effect.status == "active"
    run(world, 5)
    assert (ada.moods, effect.status) == ({"happy": 0.8}, "ended")
    assert [(event.avatar, event.mood) for event in induced] == [(ada, "fear")]


def test_inductions_combine_by_max_and_a_repeat_refreshes(world, ada):
    bob, cy = world.spawn("Bob", position=(9, 0, 0)), world.spawn("Cy", position=(-9, 0, 0))
    strong = ada.induce("fear", 0.9, hold=2, decay=0, source=bob)
    ada.induce("fear", 0.4, hold=10, decay=0, source=cy)
    run(world, 1.5)
    assert ada.induce("fear", 0.9, hold=2, decay=0, source=bob) is strong
    run(world, 1.5)
    assert (ada.moods, len(ada.effects)) == ({"fear": 0.9}, 2)
    strong.cancel()
    assert (ada.moods, strong.status) == ({"fear": 0.4}, "cancelled")
    ada.shake_off()
    assert (ada.moods, ada.effects) == ({}, [])


def test_variables_are_restored_when_effects_overlap(world, ada):
    ada.move((0, 0, 1))
    ada.induce("fear", hold=2, decay=0, set={"speed": 2})
    run(world, 1)
    assert ada.velocity[2] == pytest.approx(2, abs=0.01)
    ada.induce("sad", hold=3, decay=0, set={"speed": 0.5})
    run(world, 2)
    assert (ada.variables, ada.velocity[2]) == ({"speed": 0.5}, pytest.approx(0.5, abs=0.01))
    run(world, 2)
    assert (ada.variables, ada.velocity[2]) == ({}, pytest.approx(1, abs=0.01))


def test_a_haunted_house_forces_fear_and_asks_about_the_rest():
    world = World(space="haunted_house")
    entered, asked = heard(world, SpaceEntered), heard(world, ConsentAsked)
    ada = world.spawn("Ada")
    fear, joy, gloom = (ada.induce(mood, 0.3, hold=None) for mood in ("fear", "happy", "sad"))
    world.step(0.1)
    assert [event.forced for event in entered] == [("fear",)]
    assert ([event.mood for event in asked], ada.moods) == (["happy", "sad"], {"fear": 0.3})
    joy.accept()
    gloom.decline()
    assert (joy.status, gloom.status, set(ada.moods)) == ("active", "refused", {"fear", "happy"})
    ada.shake_off()
    assert (joy.status, fear.status) == ("shaken_off", "active")
    world.space = "lounge"
    assert (fear.status, ada.moods) == ("ended", {})


def test_an_unanswered_request_lapses():
    world = World(space="haunted_house")
    effect = world.spawn("Ada").induce("happy")
    world.step(31)
    assert effect.status == "refused"


def test_a_sanctuary_forbids_but_leaves_your_own_choice():
    ada = World(space="sanctuary").spawn("Ada")
    ada.set_mood("fear", 0.5)
    assert (ada.induce("fear").status, ada.moods) == ("refused", {"fear": 0.5})


def test_blocking_and_withdrawing_work_even_where_a_mood_is_forced():
    world = World(space="haunted_house")
    ada, bob = world.spawn("Ada"), world.spawn("Bob")
    first = ada.induce("fear", source=bob)
    ada.consent.block(bob)
    assert (first.done, ada.induce("fear", source=bob).status) == (True, "refused")
    other = ada.induce("fear")
    ada.consent.withdraw()
    assert (other.done, ada.moods, ada.induce("fear").status) == (True, {}, "refused")
    ada.consent.grant()
    assert ada.induce("fear").status == "active"


def test_moods_are_mildly_catching_as_far_as_empathy_allows(world, ada):
    near, stoic = world.spawn("Bob", position=(1, 0, 0)), world.spawn("Cy", position=(-1, 0, 0), personality="stoic")
    far, decided = world.spawn("Di", position=(8, 0, 0)), world.spawn("Ed", position=(0, 0, 1))
    ada.set_mood("happy")
    decided.set_mood("sad", 0.2)
    run(world, 40, fps=5)
    assert list(near.moods) == ["happy"]
    assert 0.1 < near.moods["happy"] < 0.3
    assert (stoic.moods, far.moods, decided.moods) == ({}, {}, {"sad": 0.2})
    ada.set_mood(None)
    run(world, 15, fps=5)
    assert near.moods == {}


def test_a_misspelt_mood_names_the_nearest(ada):
    with pytest.raises(AltiverseError, match='did you mean "happy"'):
        ada.set_mood("hapy")


envelopes = st.lists(st.builds(Envelope, st.sampled_from("abc"), st.floats(0, 1), st.just(0.0)), max_size=4)


@given(envelopes, envelopes)
def test_levels_follow_the_formula(chosen, induced):
    strongest = max((e.level for e in induced), default=0)
    offers = [(e.mood, e.level) for e in induced] + [(e.mood, e.level * (1 - strongest)) for e in chosen]
    raw = {mood: max([level for name, level in offers if name == mood], default=0) for mood in "abc"}
    felt = combine(chosen, induced, 1.0)
    for mood, level in raw.items():
        assert felt.get(mood, (0,))[0] == pytest.approx(level / max(sum(raw.values()), 1))

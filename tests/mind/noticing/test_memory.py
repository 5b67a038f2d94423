"""Variables that outlast a mood."""

import pytest

from altiverse import AltiverseError, Remembered, Replay, World
from altiverse.mind.noticing.memory import MOST_PEOPLE
from tests.worlds import heard, run, run_until, write_pack

SORE = """
    variables: {drinks: {half_life: 120}, grudge: {per: person, half_life: 600}}
    do: {add: {grudge: 0.3}}
"""


@pytest.fixture
def pack(tmp_path):
    return write_pack(
        tmp_path / "pack",
        moods__sore=SORE,
        moods__wary="""
            states:
              mine: {when: grudge is high, fade: 0}
              near: {when: nearest.grudge is high, fade: 0}
              any: {when: anyone.grudge is high, fade: 0}
        """,
        items__ale="triggers: [{on: use, add: {drinks: 1}, consume: true}]",
    )


def test_three_ales_add_up_reach_an_older_input_and_wear_off(pack):
    world = World(content=pack)
    ada = world.spawn("Ada")
    for _ in range(3):
        ale = world.add_item("ale", (0, 1, 0.4))
        ada.use(ale)
        run_until(world, lambda: ale.removed, fps=5)  # noqa: B023
    world.step(4)
    drinks = ada.variables["drinks"]
    assert 2.7 < drinks < 3 and ada.states["idle/tipsy"] > 0.3
    ada.set_mood("happy")
    world.step(120)
    assert ada.recall("drinks") == pytest.approx(drinks / 2)


def test_a_grudge_outlives_the_mood_and_is_for_one_person(pack):
    world = World(content=pack)
    ada, bob, cy = (world.spawn(name, position=(x, 0, 0)) for name, x in (("Ada", 0), ("Bob", 3), ("Cy", 1)))
    for _ in range(3):
        ada.set_mood("sore", target=bob)
        world.step(0.1)
        ada.set_mood(None)
        world.step(0.1)
    assert (ada.recall("grudge", bob), ada.recall("grudge", cy)) == (pytest.approx(0.9, abs=0.01), 0)
    for target, on in ((bob, {"mine", "any"}), (cy, {"any"}), (None, {"any"})):
        ada.set_mood("wary", target=target)
        world.step(0.5)
        assert {state.removeprefix("wary/") for state in ada.states if state.startswith("wary/")} == on
    bob.teleport((0, 0, 0.7))
    world.step(0.5)
    assert {"wary/mine", "wary/near"} <= ada.states.keys()
    assert "grudge = 0.89" in ada.explain("wary/mine")
    ada.set(grudge=0)
    world.step(0.2)
    assert "wary/mine" not in ada.states


def test_the_faintest_of_too_many_people_is_forgotten(pack):
    world = World(content=pack)
    ada, enemy = world.spawn("Ada"), world.spawn("Bob", look={})
    ada.remember("grudge", 5, enemy)
    for _ in range(MOST_PEOPLE + 8):
        stranger = world.spawn("Cy", look={})
        ada.remember("grudge", 0.1, stranger)
        world.remove(stranger)
    assert len(world.mind.memory.kept(ada.row)) == MOST_PEOPLE
    assert (ada.recall("grudge", enemy), ada.recall("grudge", world.spawn("Di", look={}))) == (5, 0)
    ada.remember("grudge", 1e9, enemy)
    assert ada.recall("grudge") == 10
    ada.remember("grudge", -1e9, enemy)
    assert ada.recall("grudge", enemy) == 0


def test_it_is_saved_and_recorded(pack, tmp_path):
    world = World(content=pack)
    ada, bob = world.spawn("Ada", temperament="everyday"), world.spawn("Bob")
    ada.remember("drinks", 4)
    world.step(60)
    with world.record(tmp_path / "night.alti"):
        world.step(1)
        ada.remember("grudge", 0.5, bob)
        world.step(1)
    world.save(tmp_path / "game.json")
    later = World(content=pack)
    later.spawn("Stranger")
    later.restore(tmp_path / "game.json")
    replay = Replay(tmp_path / "night.alti", World(content=pack))
    run(replay.world, 2)
    for other in (later, replay.world):
        assert other.find("Ada").variables == pytest.approx(ada.variables, rel=0.01)
        assert other.find("Ada").recall("grudge", other.find("Bob")) == pytest.approx(0.5, abs=0.01)
        assert other.find("Ada").temperament == "everyday"
    world.step(10)
    ada.remember("drinks", 3)
    world.restore(tmp_path / "game.json")
    assert ada.variables == pytest.approx(later.find("Ada").variables)


def test_a_reload_keeps_what_is_still_declared(pack):
    world = World(content=pack)
    ada, told = world.spawn("Ada"), heard(world, Remembered)
    ada.remember("drinks", 4)
    write_pack(pack, moods__sore=SORE.replace("{drinks", "{aches: , drinks"))
    world.reload()
    world.step(5)
    assert ada.states["idle/tipsy"] > 0.5 and [(e.variable, e.value) for e in told] == [("drinks", 4)]


def test_slips_in_calls_are_named(pack):
    world = World(content=pack)
    ada = world.spawn("Ada")
    for call, message in (
        (lambda: ada.remember("drink", 1), 'did you mean "drinks"'),
        (lambda: ada.remember("grudge", 1), "say for whom"),
        (lambda: ada.recall("drinks", ada), "not kept for each person"),
        (lambda: ada.remember("grudge", 1, "Bob"), "must be an avatar"),
        (lambda: ada.remember("drinks", float("nan")), "amount"),
        (lambda: world.spawn("Bob", temperament="everday"), 'did you mean "everyday"'),
        (lambda: world.spawn("Bob", temperament="everyday", autonomous=False), "autonomous"),
    ):
        with pytest.raises(AltiverseError, match=message):
            call()
    assert (world.avatars, ada.variables) == ([ada], {})


def test_an_older_packs_names_keep_their_meaning(tmp_path):
    older = """
        inputs:
          nearest.distance: {range: [0, 100], default: 50}
          resentment: {range: [0, 1], default: 0.25}
        states:
          fondness: {fade: 0}
          echo: {when: fondness, fade: 0}
          far: {when: nearest.distance > 40 and resentment < 0.3, fade: 0}
          blows: {mode: flow, states: {well: , hurt: }, transitions: [{from: well, to: hurt, on: touched}]}
    """
    world = World(content=write_pack(tmp_path, moods__older=older))
    ada, bob = world.spawn("Ada"), world.spawn("Bob", position=(0, 0, 0.7))
    ada.set_mood("older")
    ada.remember("resentment", 1, bob)
    bob.reach("right", ada)
    world.step(2)
    assert [round(ada.states.get(f"older/{state}", 0)) for state in ("echo", "far", "blows/hurt")] == [1, 1, 0]

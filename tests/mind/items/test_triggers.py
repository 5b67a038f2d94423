import logging
import math

import pytest

from altiverse import AltiverseError, Induced, World
from tests.worlds import heard, run, run_until, write_pack


def world_with(tmp_path, item):
    world = World(seed=1, content=[write_pack(tmp_path, items__thing=item)])
    return world, world.spawn("Ada"), world.add_item("thing", position=(0, 0, 5))


def test_the_cursed_skull_frightens_whoever_comes_near():
    world = World(seed=1)
    ada, bob = world.spawn("Ada"), world.spawn("Bob", position=(-9, 0, 0))
    skull = world.add_item("cursed_skull", position=(0, 0, 6))
    run(world, 1)
    assert ada.moods == {}
    ada.walk_to((0, 0, 4))
    run_until(world, lambda: ada.moods)
    assert math.dist(ada.position, skull.position) == pytest.approx(3, abs=0.2)
    run(world, 1)
    assert (ada.moods, bob.moods, ada.effects[0].source) == ({"fear": 0.9}, {}, skull)
    assert ada.muscles["eyeWideLeft"] + ada.muscles["browInnerUp"] > 0.5
    ada.walk_to((0, 0, 0))
    run(world, 20, fps=5)
    assert (ada.moods, ada.variables) == ({}, {})


def test_handlers_hear_enter_and_leave_once_and_one_that_raises_is_reported(tmp_path, caplog):
    world, ada, thing = world_with(tmp_path, "triggers: [{on: enter, radius: 2}]")
    seen = []
    thing.on("enter", lambda event: 1 / 0)
    for occasion in ("enter", "leave"):
        thing.on(occasion, lambda event: seen.append((event.on, event.avatar, event.item)))
    with caplog.at_level(logging.ERROR):
        for z in (2.9, 3.1, 2.99, 4, 2):
            ada.teleport((0, 0, z))
            run(world, 0.5)
    assert seen == [("enter", ada, thing), ("leave", ada, thing)]
    assert [record.exc_info[0] for record in caplog.records] == [ZeroDivisionError]


def test_falloff_and_cooldown(tmp_path):
    item = "triggers: [{on: enter, radius: 4, falloff: 1, cooldown: 10, induce: {mood: sad, hold: 1, decay: 0}}]"
    world, ada, _ = world_with(tmp_path, item)
    induced = heard(world, Induced)
    for z in (4, 0, 3, 0, 0, 0, 2):
        ada.teleport((0, 0, z))
        run(world, 2)
    assert [event.level for event in induced] == [0.75, 0.25]


def test_a_repeating_trigger_lasts_as_long_as_the_stay(tmp_path):
    world, ada, _ = world_with(tmp_path, "triggers: [{on: enter, repeat: 1, induce: {mood: sad, hold: 2, decay: 0}}]")
    ada.teleport((0, 0, 4))
    run(world, 8)
    assert (ada.moods, len(ada.effects)) == ({"sad": 1}, 1)
    ada.teleport((0, 0, 0))
    run(world, 3)
    assert ada.moods == {}


def test_looking_is_facing_it_nearby_or_being_told_to_look(tmp_path):
    world, ada, thing = world_with(tmp_path, "triggers: [{on: look, induce: {mood: sad, hold: 0.5, decay: 0}}]")
    induced = heard(world, Induced)
    ada.teleport((0, 0, 3), heading=180)
    run(world, 1)
    assert not induced
    ada.turn_to(thing)
    run(world, 2)
    assert len(induced) == 1
    ada.teleport((0, 0, -5))
    run(world, 1)
    ada.look_at(thing)
    run(world, 1)
    assert len(induced) == 2


def test_a_love_potion_turns_its_drinker_toward_the_giver():
    world = World(seed=1)
    ada, bob = world.spawn("Ada"), world.spawn("Bob", position=(3, 0, 0))
    world.spawn("Cy", position=(3, 0, 0.8))
    potion, gifts = world.add_item("love_potion", position=(0, 0.8, 1.5)), []
    potion.on("give", lambda event: gifts.append((event.avatar, event.other)))
    giving = ada.give(potion, bob)
    run_until(world, lambda: giving.done)
    assert (giving.status, potion.holder, gifts) == ("finished", bob, [(bob, ada)])
    ada.walk_to((-2, 0, 0))
    run(world, 3)
    drinking = bob.use(potion)
    run_until(world, lambda: drinking.done)
    assert (bob.moods, bob.mood_target("flirty")) == ({"flirty": 0.9}, ada)


def test_a_consumed_item_is_gone(tmp_path):
    world, ada, thing = world_with(tmp_path, "triggers: [{on: use, consume: true, induce: {mood: happy}}]")
    using = ada.use(thing)
    run_until(world, lambda: using.done)
    assert (using.status, world.items, ada.moods) == ("finished", [], {"happy": 1})
    with pytest.raises(AltiverseError, match="removed"):
        _ = thing.position


def test_an_id_is_shared():
    world = World()
    assert world.add_item("cup", id="mine") is world.add_item("cup", id="mine") is world.find("mine")
    with pytest.raises(AltiverseError, match="already belongs"):
        world.spawn("Ada", id="mine")

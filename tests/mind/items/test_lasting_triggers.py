"""Triggers whose work goes on: a level that follows the distance, and repeats."""

import time

import pytest

from altiverse import ConsentAsked, Induced, World
from tests.worlds import heard, run, run_until, write_pack

HUM = "triggers: [{on: %s, radius: 4, falloff: 1, induce: {mood: tired, level: 0.8, hold: %g, decay: 1}}]"


def world_with(tmp_path, item, position=(0, 0, 5), **more):
    world = World(seed=1, content=write_pack(tmp_path, items__thing=item, **more), reload=True)
    return world, world.spawn("Ada"), world.add_item("thing", position)


def level_at(world, avatar, distance, seconds=0.5):
    avatar.teleport((0, 0, 5 - distance), heading=0)
    run(world, seconds)
    return avatar.moods.get("tired", 0)


@pytest.mark.parametrize("occasion", ["enter", "look"])
def test_the_level_follows_the_distance_both_ways(tmp_path, occasion):
    world, ada, _ = world_with(tmp_path, HUM % (occasion, 30))
    distances = (3.9, 3, 1, 0.25, 2, 3.5)
    levels = [level_at(world, ada, distance) for distance in distances]
    assert levels == pytest.approx([0.8 * (1 - distance / 4) for distance in distances], abs=0.021)
    assert len(ada.effects) == 1


def test_it_still_fades_for_one_who_stays_or_paces_about(tmp_path):
    world, ada, _ = world_with(tmp_path, HUM % ("enter", 2))
    assert level_at(world, ada, 1) == pytest.approx(0.6, abs=0.01)
    levels = [level_at(world, ada, distance) for distance in (2, 1) * 10]
    assert levels[5] == pytest.approx(0.6 * 2**-1.4, abs=0.04) and levels[-2:] == [0, 0]
    induced = heard(world, Induced)
    run(world, 2)
    assert not induced
    assert level_at(world, ada, 0) == pytest.approx(0.8, abs=0.01)


def test_coming_nearer_does_not_undo_the_players_answer(tmp_path):
    world, ada, _ = world_with(tmp_path, HUM % ("enter", 30), spaces__polite="induce: {default: ask}")
    level_at(world, ada, 3)
    ada.shake_off()
    assert level_at(world, ada, 1) == 0
    level_at(world, ada, 9)
    world.space, asked = "polite", heard(world, ConsentAsked)
    assert [level_at(world, ada, distance) for distance in (3, 2)] == [0, 0]
    ada.effects[0].accept()
    assert (level_at(world, ada, 1), len(asked)) == (pytest.approx(0.6, abs=0.01), 1)


def test_a_repeat_lasts_while_the_item_is_held(tmp_path):
    ring = """triggers:
    - {on: pick_up, repeat: 1, induce: {mood: fear, hold: 1.5, decay: 0}}
    - {on: give, repeat: 1, induce: {mood: happy, hold: 1.5, decay: 0}}"""
    world, ada, thing = world_with(tmp_path, ring, (0, 0.9, 0.5))
    bob = world.spawn("Bob", position=(1.5, 0, 0))
    ada.pick_up(thing)
    run(world, 8)
    assert ada.moods == {"fear": 1}
    write_pack(tmp_path, items__thing=ring.replace("fear", "angry"))
    time.sleep(0.3)  # for the next look at the files
    run(world, 4)
    assert ada.moods == {"angry": 1}
    ada.give(thing, bob)
    run_until(world, lambda: thing.holder is bob)
    run(world, 6)
    assert (ada.effects, bob.moods) == ([], {"happy": 1})
    world.remove(thing)
    run(world, 3)
    assert bob.effects == []


def test_standing_by_the_jukebox_does_not_cut_a_song_short():
    world = World(seed=1)
    ada = world.spawn("Ada", position=(0, 0, 1.5))
    using = ada.use(world.add_item("jukebox"))
    run_until(world, lambda: using.done)
    run(world, 10)
    assert ada.moods == {"happy": 1}


@pytest.mark.parametrize("accepts", [True, False])
def test_a_repeat_asks_once_the_rule_has_become_ask(tmp_path, accepts):
    gong = "triggers: [{on: enter, radius: 9, repeat: 1, induce: {mood: fear, hold: 2, decay: 0}}]"
    world, ada, _ = world_with(tmp_path, gong)
    asked = heard(world, ConsentAsked)
    run(world, 2)
    assert ada.moods == {"fear": 1}
    ada.consent.set("fear", "ask")
    run(world, 1.2)
    assert [effect.status for effect in ada.effects] == ["active", "pending"]
    if accepts:
        ada.effects[1].accept()
    run(world, 8)
    assert (ada.moods, len(ada.effects), len(asked)) == ({"fear": 1} if accepts else {}, 1, 1)

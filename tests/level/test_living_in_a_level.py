"""What else heeds a level: items, actors and long searches."""

import math

import pytest
from pytest import approx

from altiverse import ItemAdded, World
from altiverse.actors import Scenery, Sight, moves
from altiverse.mind.navigation import level_routes
from altiverse.mind.navigation.level_search import SLICE
from tests.level.test_level import placed
from tests.worlds import heard, run, run_until


@pytest.fixture
def world():
    with World(seed=1) as world:
        world.store.level.add_box((0, -0.5, 0), (60, 1, 60))
        yield world


def test_a_platform_carries_furniture_with_its_sitter_and_what_is_on_it_but_not_what_hangs_above(world):
    level = world.store.level
    raft = level.add_box((0, 1, 0), (6, 0.4, 6))
    chair, stool = world.add_item("chair", (2, 1.2, 0)), world.add_item("stool", (0, 1.2, 2))
    cup = world.add_item("cup", (0, 1.2 + stool.definition.size[1], 2))
    painting, ada = world.add_item("gloomy_painting", (-2, 2.6, 0)), world.spawn("Ada", position=(0, 1.2, 0))
    ada.sit(chair, instant=True)
    world.step(1)
    reports = heard(world, ItemAdded)
    for frame in range(1, 61):
        level.move({raft: placed(frame / 12, 1 + frame / 60, 0, frame * 1.5)})
        world.step(1 / 30)
    world.step(1)
    assert chair.position == approx((5, 2.2, -2), abs=0.01) and chair.heading == approx(90, abs=0.1)
    assert cup.position == approx((7, 2.2 + stool.definition.size[1], 0), abs=0.01)
    assert ada.seat is chair and painting.position == (-2, 2.6, 0)
    assert len(reports) <= 9 and reports[-1].position in (chair.position, stool.position, cup.position)

    level.remove(raft)
    world.step(0.1)
    assert chair.y == approx(0, abs=0.01) and cup.y == approx(stool.definition.size[1], abs=0.01)


def test_an_item_stays_on_a_collider_that_is_rebuilt(world):
    table, cup = world.store.level.add_box((0, 0.4, 0), (1, 0.8, 1)), world.add_item("cup", (0, 0.8, 0))
    world.store.level.remove(table)
    world.store.level.add_box((0, 0.4, 0), (2, 0.8, 2))
    world.step(0.1)
    assert cup.position == (0, 0.8, 0)


@pytest.mark.parametrize("wall, status", [(70, "failed"), (36, "finished")])
def test_a_long_search_is_spread_over_frames(world, monkeypatch, wall, status):
    world.store.level.add_box((0, 1, 2), (wall, 2, 0.3))
    ada, slices, search = world.spawn("Ada", autonomous=False), [], level_routes.search_level
    world.step(0.1)
    monkeypatch.setattr(level_routes, "search_level", lambda *given: slices.append(world.time) or search(*given))
    walk = ada.walk_to((0, 0, 9), speed=5, heading=90)
    run_until(world, lambda: walk.done, 40)
    assert walk.status == status and (
        ada.heading == approx(90, abs=1) if status == "finished" else "no way" in walk.reason
    )
    assert len(slices) > 15 and max(map(slices.count, slices)) * SLICE < 10_000


def test_a_walk_that_is_stopped_while_it_searches_stays_stopped(world):
    world.store.level.add_box((0, 1, 2), (36, 2, 0.3))
    ada = world.spawn("Ada", autonomous=False)
    ada.walk_to((0, 0, 9)).stop()
    run(world, 3)
    assert ada.position == approx((0, 0, 0))


def test_places_ways_and_sight_heed_colliders(world):
    level, ada = world.store.level, world.spawn("Ada", autonomous=False)
    level.add_box((5, 0.15, 0), (2, 0.3, 2))
    level.add_box((-5, 1.5, 0), (2, 3, 2))
    level.add_box((0, 1.25, 2), (3, 2.5, 0.2))
    assert world.place_to_stand(ada, (5, 0, 0)) == approx((5, 0.3, 0))
    assert [world.place_to_stand(ada, at) for at in [(-5, 0, 0), (0, 0, 1.8), (40, 0, 0)]] == [None] * 3
    assert world.has_way(ada, (0, 0, 4)) and not world.has_way(ada, world.place_to_stand(ada, (-5, 3, 0)))
    bob, sight = world.spawn("Bob", position=(0, 0, 3), heading=180), Sight(Scenery(world), ada)
    assert not sight.sees(bob)
    bob.position = (4, 0, 3)
    assert sight.sees(bob)


def test_an_actor_stands_by_an_item_on_its_own_side_of_a_wall(world):
    world.store.level.add_box((-0.55, 1.25, 0), (0.1, 2.5, 4))
    ada, chair = world.spawn("Ada", position=(-4, 0, 0), autonomous=False), world.add_item("chair")
    for order in moves.go_to(Scenery(world), ada, chair, "beside"):
        run_until(world, lambda order=order: order.done, 20)
    assert ada.x > 0.5 and math.dist(ada.position, chair.position) < 1.5

"""One avatar to a seat."""

import itertools
import math

import pytest

from altiverse import AltiverseError, World
from tests.worlds import run, run_until, write_pack


@pytest.mark.parametrize(("kind", "room", "why"), [("chair", 1, "is sitting there"), ("bench", 3, "every seat")])
def test_of_all_who_make_for_it_at_once_as_many_sit_as_it_has_seats(kind, room, why):
    world = World()
    item = world.add_item(kind, (1, 0, 1), heading=30)
    people = [world.spawn(f"P{n}", position=(1.5 * n - 1, 0, 4), autonomous=False) for n in range(4)]
    tasks = [person.sit(item) for person in people]
    run_until(world, lambda: all(task.done for task in tasks))
    sitters = [person for person in people if person.stance == "sit"]
    assert [person.seat is item for person in people] == [task.status == "finished" for task in tasks]
    assert len(sitters) == room and all(why in task.reason for task in tasks if task.status != "finished")
    hips = [person.bone_position("hips") for person in sitters]
    assert all(math.dist(one, other) > 0.55 for one, other in itertools.combinations(hips, 2))


def test_a_seat_is_free_again_once_its_sitter_is_up_gone_or_called_off():
    world = World()
    chair, (ada, bob, cy) = (
        world.add_item("chair"),
        (world.spawn(name, position=(n, 0, 3)) for n, name in enumerate("ABC")),
    )
    far_off = cy.sit(chair)
    run(world, 0.3)
    assert ada.sit(chair, instant=True).status == "finished"
    assert bob.sit(chair, instant=True).reason == "A is sitting there" and bob.position == (1, 0, 3)
    far_off.stop()
    again = ada.sit(chair)
    run(world, 0.3)
    assert (again.status, ada.seat) == ("finished", chair)
    ada.walk_to((-3, 0, 2))
    assert bob.sit(chair, instant=True).status == "finished"
    world.remove(bob)
    assert cy.sit(chair, instant=True).status == "finished"


def test_instant_tasks_show_in_the_first_frame_as_the_slow_ones_end():
    world = World()
    chairs, cup = [world.add_item("stool", (x, 0, 0), heading=70) for x in (0, 5)], world.add_item("cup", (9, 1, 9))
    slow, quick = (world.spawn(name, position=(2, 0, z), look={}, autonomous=False) for z, name in enumerate("AB", 2))
    task = slow.sit(chairs[0])
    run_until(world, lambda: task.done)
    assert (quick.sit(chairs[1], instant=True).status, quick.pick_up(cup, instant=True).status) == ("finished",) * 2
    assert (quick.seat, quick.holding) == (chairs[1], [cup])
    world.step(1 / 60)
    x, y, z = quick.bone_position("hips")
    assert (x - 5, y, z) == pytest.approx(slow.bone_position("hips"), abs=0.03)
    assert slow.pick_up(cup, instant=True).reason == "B has it"


def test_an_item_has_a_seat_or_seats(tmp_path):
    with pytest.raises(AltiverseError, match='either "seat" or "seats"'):
        World(content=write_pack(tmp_path, items__pew="handles: {seat: [0, 1, 0], seats: [[1, 1, 0]]}"))

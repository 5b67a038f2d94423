import math

import pytest

from altiverse import AltiverseError, Grabbed, World
from tests.worlds import run, run_until, write_pack


@pytest.fixture
def world():
    return World(seed=1)


@pytest.fixture
def ada(world):
    return world.spawn("Ada", autonomous=False)


def finish(world, task):
    run_until(world, lambda: task.done, fps=30)
    assert task.status == "finished", task


def gap_at_grab(world, avatar, item, hand):
    """How far the wrist was from the item when it closed on it."""
    place, gaps = item.position, []
    world.on(Grabbed, lambda event: gaps.append(math.dist(avatar.bone_position(event.hand + "Hand"), place)))
    finish(world, avatar.pick_up(item, hand))
    return gaps[0]


@pytest.mark.parametrize("hand", ["left", "right"])
@pytest.mark.parametrize("height", [0, 0.75, 1.6, 1.95], ids=["floor", "table", "shelf", "top shelf"])
def test_picking_up_from_any_height_with_either_hand(world, ada, height, hand):
    cup = world.add_item("cup", position=(1.5, height, -2))
    assert gap_at_grab(world, ada, cup, hand) < (0.18 if height < 1.9 else 0.07)
    assert (cup.holder, cup.hand, ada.holding) == (ada, hand, [cup])
    ada.walk_to((0, 0, 2))
    run(world, 2)
    assert math.dist(cup.position, ada.bone_position(hand + "Hand")) < 0.01


def test_it_looks_ahead_at_what_it_holds(world, ada):
    cup = world.add_item("cup", position=(0.2, 1.5, 0.4))
    finish(world, ada.pick_up(cup))
    ada.look_at(cup)
    run(world, 1.5)
    _, up, ahead = world.body.poser.bone_matrix(ada.row, "head")[:3, 2]
    assert -0.6 < up < -0.2 and ahead > 0.7


@pytest.mark.parametrize("side", [1, -1])
def test_a_door_is_opened_by_the_handle_on_the_near_side(world, side):
    ada, door = world.spawn("Ada", position=(0, 0, 2 * side), autonomous=False), world.add_item("door")
    task = ada.use(door)
    run_until(world, lambda: door.open or task.done)
    assert door.open and all(ada.bone_position(hand + "MiddleProximal")[2] * side > 0.02 for hand in ("left", "right"))


@pytest.mark.parametrize("model", ["vrm0_godette.vrm", "m2m_human_male.glb"])
def test_picking_up_on_other_rigs(world, data, model):
    avatar = world.spawn("Ada", model=data / "avatars" / model, autonomous=False)
    assert gap_at_grab(world, avatar, world.add_item("cup", position=(1, 0, 1)), None) < 0.2


def test_picking_up_from_a_table_that_is_in_the_way(world, ada):
    world.obstacles.add_box((0, 0.37, 3), (2, 0.75, 1))
    assert gap_at_grab(world, ada, world.add_item("cup", position=(0, 0.75, 3.3)), None) < 0.18
    assert ada.position[2] > 3.5


def test_a_moving_item_is_followed(world, ada):
    cup = world.add_item("cup", position=(0, 0.8, 0.5))
    task = ada.pick_up(cup)
    run(world, 0.7)
    cup.position = (3, 0.8, 1)
    finish(world, task)
    assert (cup.holder, ada.position[0]) == (ada, pytest.approx(3, abs=0.6))


@pytest.mark.parametrize("when", [0.5, 2.6])
def test_an_item_that_vanishes_fails_the_task_and_frees_the_arm(world, ada, when):
    cup = world.add_item("cup", position=(0, 1.2, 2.5))
    task = ada.pick_up(cup)
    run(world, when)
    world.remove(cup)
    run(world, 2)
    assert (task.status, task.reason, ada.holding, ada.velocity) == ("failed", "the target has gone", [], (0, 0, 0))
    assert ada.bone_position("rightHand")[1] < 1


def test_what_is_out_of_reach_or_taken_fails_with_a_reason(world, ada):
    high, cup = world.add_item("cup", position=(0, 4, 1)), world.add_item("cup", position=(1, 1, 0))
    task = ada.pick_up(high)
    run_until(world, lambda: task.done)
    assert task.reason == "it is out of reach"
    bob = world.spawn("Bob", position=(1.4, 0, 0), heading=-90)
    ada.teleport((-5, 0, 0))
    slow, quick = ada.pick_up(cup), bob.pick_up(cup)
    run_until(world, lambda: slow.done)
    assert (quick.status, slow.reason) == ("finished", "Bob has it")


def test_putting_down(world, ada):
    cup = world.add_item("cup", position=(0, 1, 1))
    with pytest.raises(AltiverseError, match="not holding"):
        ada.drop(cup)
    finish(world, ada.pick_up(cup))
    finish(world, ada.drop(cup, at=(2, 0.75, 2)))
    assert (cup.holder, cup.position) == (None, (2, 0.75, 2))
    finish(world, ada.pick_up(cup))
    finish(world, ada.drop(cup))
    assert cup.position[1] == 0
    assert math.dist(cup.position, ada.position) < 0.6


def test_a_heavy_thing_takes_both_hands(tmp_path):
    world = World(content=[write_pack(tmp_path, items__crate="{hands: 2, size: [0.35, 0.3, 0.3]}")])
    ada, crate = world.spawn("Ada", autonomous=False), world.add_item("crate", position=(0, 0, 2))
    finish(world, ada.pick_up(crate))
    ada.move((0, 0, 1.2))
    run(world, 2)
    assert crate.hand == "both"
    assert all(ada.bone_position(hand)[2] > ada.position[2] + 0.15 for hand in ("leftHand", "rightHand"))


def test_what_a_leaver_held_stays_behind(world, ada):
    cup = world.add_item("cup", position=(0, 1, 2))
    finish(world, ada.pick_up(cup))
    where = ada.position
    world.remove(ada)
    assert (cup.holder, cup.position) == (None, pytest.approx(where, abs=1e-3))


@pytest.mark.parametrize("kind", ["chair", "stool", "armchair"])
def test_sitting_and_getting_up(world, ada, kind):
    seat = world.add_item(kind, position=(2, 0, 2), heading=120)
    finish(world, ada.sit(seat))
    x, y, z = world.mind.placement.point_on(seat, seat.definition.handles.seat)
    hips = ada.bone_position("hips")
    assert (ada.stance, ada.heading) == ("sit", pytest.approx(120, abs=2))
    assert math.hypot(hips[0] - x, hips[2] - z) < 0.12
    assert 0.03 < hips[1] - y < 0.2
    finish(world, ada.walk_to((0, 0, 0)))
    assert ada.stance == "stand"


def test_a_door_opens_and_shuts_from_either_side(world, ada):
    door = world.add_item("door", position=(0, 0, 3))
    finish(world, ada.use(door))
    assert door.open
    assert ada.position[2] < 3
    finish(world, ada.walk_to((0, 0, 5)))
    finish(world, ada.use(door))
    assert not door.open
    assert ada.position[2] > 3


def test_a_handshake_is_answered_and_the_hands_meet(world, ada):
    bob = world.spawn("Bob", position=(2, 0, 2))
    task, gaps = ada.shake_hands(bob), []
    while not task.done and world.time < 20:
        world.step(1 / 30)
        gaps.append(math.dist(ada.bone_position("rightHand"), bob.bone_position("rightHand")))
    assert task.status == "finished"
    assert sum(gap < 0.2 for gap in gaps) > 20


def test_moving_away_stops_a_task(world, ada):
    task = ada.pick_up(world.add_item("cup", position=(0, 1, 5)))
    run(world, 1)
    ada.move((1, 0, 0))
    run(world, 1)
    assert (task.status, ada.velocity[0]) == ("stopped", pytest.approx(1))


def test_the_middle_of_a_counter_is_leant_for_from_the_near_side(world, ada):
    world.obstacles.add_box((0, 0, 2), (5, 1, 0.8))
    cup = world.add_item("cup", position=(0.5, 1, 2.1))
    assert gap_at_grab(world, ada, cup, "right") < 0.18
    assert ada.position[2] < 1.6
    finish(world, ada.drop(cup, at=(-1, 1, 2)))
    assert cup.position == pytest.approx((-1, 1, 2)) and ada.position[2] < 1.6


@pytest.mark.parametrize("model", ["kaykit_knight.glb", "vrm0_godette.vrm", "godot_platformer_robot.glb"])
def test_loaded_rigs_pick_up_give_and_sit(world, ada, data, model):
    guest = world.spawn("Guest", model=data / "avatars" / model, position=(2, 0, 0), autonomous=False)
    cup = world.add_item("cup", position=(2, 0, 1))
    assert gap_at_grab(world, guest, cup, "left") < 0.18
    finish(world, guest.give(cup, ada))
    assert cup.holder is ada
    finish(world, guest.sit(world.add_item("chair", position=(0, 0, -2))))
    assert math.dist(guest.bone_position("hips")[::2], (0, -2)) < 0.15


def test_someone_who_rose_to_take_a_thing_can_walk_off_with_it(world, ada):
    bob = world.spawn("Bob", position=(2, 0, 1))
    sitting = bob.sit(world.add_item("stool", (2, 0, 2)))
    run_until(world, lambda: sitting.done, 20, 10)
    giving = ada.give(world.add_item("cup", (0, 0.8, 0.5)), bob)
    run_until(world, lambda: giving.done, 20, 10)
    walk = bob.walk_to((4, 0, -1))
    run_until(world, lambda: walk.done, 20, 10)
    assert walk.status == "finished"

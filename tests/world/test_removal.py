"""Taking an avatar or item out: what it ends, and that it concerns only those who had to do with it."""

import gc
import sys
import weakref

import pytest

from altiverse import World
from tests.worlds import run


class Entity:
    world_position = (3, 1, 3)


def busy_crowd(count):
    world = World()
    crowd = [world.spawn(f"a{i}", position=(i % 20 * 2, 0, i // 20 * 2)) for i in range(count)]
    cups = [world.add_item("cup", (avatar.x, 0.9, avatar.z + 0.4)) for avatar in crowd]
    for avatar, cup in list(zip(crowd, cups, strict=True))[::2]:
        avatar.pick_up(cup)
    world.step(4)
    for index, (avatar, cup) in enumerate(zip(crowd, cups, strict=True)):
        avatar.set_mood("happy", target=crowd[index - 1])
        avatar.look_at(crowd[index - 2])
        avatar.point_at(Entity(), "left")
        avatar.give(cup, crowd[index - 9]) if avatar.holding else avatar.walk_to(crowd[index - 7])
    world.step(0.1)
    return world, [*crowd, *cups]


def lines_run_for_each_removal(count):
    world, things = busy_crowd(count)
    lines, earlier = 0, sys.gettrace()

    def trace(*_):
        nonlocal lines
        lines += 1
        return trace

    sys.settrace(trace)
    try:
        for thing in things:
            world.remove(thing)
    finally:
        sys.settrace(earlier)
    return lines / count


def test_a_removal_runs_no_more_python_in_a_larger_world():
    assert lines_run_for_each_removal(160) < 1.1 * lines_run_for_each_removal(20)


@pytest.mark.parametrize("other_targets", [0, 1500])
def test_whoever_takes_the_place_of_a_target_is_not_taken_for_it(other_targets):
    world = World()
    ada, bob, cy = world.spawn("Ada", autonomous=False), world.spawn("Bob", position=(-4, 0, 3)), world.spawn("Cy")
    ada.set_mood("happy", target=bob)
    ada.look_at(bob)
    ada.point_at(bob)
    for _ in range(other_targets):  # enough to have the list of who aims at whom made afresh
        cy.look_at(ada)
    walk, shake = cy.walk_to(bob, speed=0.1), world.spawn("Di", position=(30, 0, 0)).shake_hands(bob)
    run(world, 2)
    assert ada.bone_position("rightHand").y > 1.1
    world.remove(bob)
    world.spawn("Eve", position=(-4, 0, 3))
    run(world, 3)
    assert (ada.mood_target("happy"), walk.reason, shake.status) == (None, "the target has gone", "failed")
    assert ada.bone_position("rightHand").y < 1


@pytest.mark.parametrize("after", [0, 1.5])
def test_a_stopped_timer_lets_go_of_its_callback_at_once(after):
    class Level:
        def tick(self):
            ticks.append(world.time)

    world, level, ticks = World(), Level(), []
    timer, alive = world.every(1, level.tick), weakref.ref(level)
    world.step(after)
    gc.disable()
    try:
        timer.stop()
        del level
        assert alive() is None
    finally:
        gc.enable()
    world.step(3)
    assert ticks == [1] * bool(after)

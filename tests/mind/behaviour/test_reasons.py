"""Whatever ends early says why."""

import pytest

from altiverse import World
from tests.worlds import run

BEGINNINGS = {
    "gesture": lambda world, ada: ada.play("wave", hold=True),
    "walk": lambda world, ada: ada.walk_to((0, 0, 9)),
    "task": lambda world, ada: ada.pick_up(world.add_item("cup", (0, 1, 9))),
    "gift": lambda world, ada: ada.give(world.add_item("cup", (0, 1, 9)), world.spawn("Bob", position=(5, 0, 5))),
    "speech": lambda world, ada: ada.say("This will take me quite a while to say"),
    "expression": lambda world, ada: ada.express("smile"),
}


@pytest.mark.parametrize("kind", BEGINNINGS)
def test_each_way_to_end_gives_its_own_reason(kind):
    world, begin = World(), BEGINNINGS[kind]
    ada = world.spawn("Ada", autonomous=False)
    for end, why in (
        (lambda playing: playing.stop(), "stop() was called"),
        (lambda playing: playing.interrupt("the bell rang"), "the bell rang"),
        (lambda _: begin(world, ada), "again" if kind == "expression" else "took its place"),
        (lambda _: world.remove(ada), "has left"),
    ):
        playing = begin(world, ada)
        run(world, 0.2)
        end(playing)
        assert playing.status == "stopped" and why in playing.reason


def test_a_task_says_what_ended_its_walk_and_one_that_finishes_says_nothing():
    world = World()
    ada = world.spawn("Ada", autonomous=False)
    task, nod = BEGINNINGS["task"](world, ada), ada.play("nod")
    run(world, 3)
    ada.teleport((4, 0, 0))
    assert (task.reason, nod.status, nod.reason) == ("the avatar was teleported", "finished", "")

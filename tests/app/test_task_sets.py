import math

import pytest
from PIL import Image

from altiverse import World
from altiverse.app.task_sets import set_up
from tests.commands import altiverse
from tests.worlds import run_until, write_pack


@pytest.mark.parametrize(
    ("task", "outcome"),
    [
        ("shake_hands", lambda world, ada: math.dist(ada.position, world.find("Partner").position) < 1.2),
        ("give", lambda world, ada: world.items[0].holder.name == "Partner"),
        ("receive", lambda world, ada: world.items[0].holder is ada),
        ("pick_up", lambda world, ada: ada.holding),
        ("put_down", lambda world, ada: not ada.holding and world.items[0].position[2] > 1),
        ("sit", lambda world, ada: ada.bone_position("hips").y < 0.7),
        ("use", lambda world, ada: ada.moods["happy"] == 1),
        ("open_door", lambda world, ada: world.items[0].open),
    ],
)
def test_each_task_is_given_what_it_needs(task, outcome):
    world = World(seed=1)
    ada = world.spawn("Ada")
    playing = set_up(world, ada, task).play()
    run_until(world, lambda: playing.done)
    assert playing.status == "finished" and outcome(world, ada)


def test_a_task_that_lets_go_reaches_with_the_hand_that_holds():
    world = World(seed=1)
    ada = world.spawn("Ada")
    set_up(world, ada, "put_down").play()
    run_until(world, lambda: not ada.holding)
    assert math.dist(ada.bone_position("rightHand"), world.items[0].position) < 0.25


def test_a_preview_shows_both_people_or_says_why_it_cannot(tmp_path):
    assert altiverse("preview", "shake_hands", "--seconds", 0.2, "-o", tmp_path / "a.png").status == 0
    picture = Image.open(tmp_path / "a.png").convert("RGB").crop((0, 0, 360, 360))
    colours = picture.getcolors(360 * 360)
    sweater = sum(count for count, (r, g, b) in colours if r < 70 and g > 100 and abs(g - b) < 25)
    suit = sum(count for count, (r, g, b) in colours if r < 80 and b > g + 20)
    assert sweater > 500 and suit > 3000
    write_pack(tmp_path, gestures__snatch="{mode: sequence, states: {a: {do: {grab: true}}}}")
    result = altiverse("preview", "snatch", "--content", tmp_path, "-o", tmp_path / "b.png")
    assert result.status == 1 and "out of reach" in result.err and not (tmp_path / "b.png").exists()

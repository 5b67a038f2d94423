"""The example game, played through in a real window."""

import math

import numpy as np

from tests.windows import ROOT, Display, Game

STEPPING = """
def until(condition):
    for _ in range(900):
        if condition():
            return tuple(me.position)
        world.step(0.1)
    raise AssertionError(f"it never happened. Ada is at {me.position}, and Walter at {walter.position}")

def go(place):
    walk = me.walk_to(place)
    until(lambda: walk.done)
    assert walk.status == "finished", walk.reason
    return tuple(me.position)

visited = []
world.on(Arrived, lambda event: event.avatar in strollers and visited.append(event.target))
"""


def test_the_lantern_is_fetched_saved_loaded_and_taken_to_walter():
    with Display((400, 260)) as display, Game([ROOT / "examples" / "village" / "main.py"], display) as game:
        game.ask("from altiverse import Arrived" + STEPPING)
        sky, ground = np.array_split(np.asarray(game.screenshot(), float), [30])
        assert 30 < ground.mean() < 160 and ground.std() > 20 and sky.mean() > 30
        game.keys("key", "l")
        assert "village-save.json" in game.ask("me.speech")

        game.ask("go(COUNTER); until(lambda: lantern.holder is me and is_idle(rosa))")
        assert game.ask("lantern.giver is rosa and rosa.z > 3.4"), "it is handed over the counter"
        game.keys("key", "k")
        assert game.ask("go((7, 0.9, -0.5))")[1] > 0.8
        game.ask("me.turn_to(walter); world.step(1)")
        assert "Walter" not in game.ask("controller.offers['q'].label"), "he is under the bridge, and she is on it"
        game.ask("me.drop(lantern); until(lambda: not me.holding)")
        assert 0.7 < game.ask("lantern.y") < 1

        game.keys("key", "l")
        assert game.ask("lantern.holder is me and is_at(me, COUNTER, 0.5) and world.find('Ingrid').seat is bench")
        assert game.ask("go((6.3, -2.3, -1.1))")[1] < -2
        game.ask("me.turn_to(walter); world.step(1)")
        game.keys("key", "q")
        game.ask("until(lambda: lantern.holder is walter); until(lambda: is_at(walter, BALCONY, 0.1))")
        assert game.ask("walter.mood") == "happy"
        assert math.isclose(game.ask("go((-8, scenery.UPSTAIRS, 4.3))")[1], 2.9, abs_tol=0.05)
        assert game.ask("goal.text") == "Walter is home. Good night!"
        game.ask("controller.first_person = True; me.teleport((-4, 0, -3), heading=123)")
        game.frames()
        assert game.ask("round(camera.world_rotation_y)") == 123
        game.ask("from ui_mirror import extras, picking; from types import SimpleNamespace")
        click = "picking.Pick(None, (7, 0.92, 0), True)"
        assert game.ask(f"extras._land(SimpleNamespace(stage=stage, avatar=me), {click}) and me.y > 0.8")
        assert len(set(map(tuple, game.ask("visited")))) >= 4
        assert "Traceback" not in game.output and "shader" not in game.output.lower()

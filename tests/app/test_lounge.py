import math
import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageSequence

from altiverse import Event, World
from altiverse.app.lounge import PLACES, furnish, invite, plan
from altiverse.events import MoodChanged, Spoke
from tests.windows import ROOT, Display, Game


def play(world, seconds):
    for _ in range(round(seconds * 10)):
        world.step(0.1)


def finish(world, playing):
    for _ in range(300):
        if not playing.done:
            world.step(0.1)
    assert playing.status == "finished", playing


@pytest.fixture
def lounge():
    world = World(seed=1)
    return world, furnish(world), world.spawn("Ada", None, *PLACES["entrance"])


def test_every_place_can_be_walked_to(lounge):
    world, items, ada = lounge
    finish(world, ada.use(items["door"]))
    for name, (position, _) in PLACES.items():
        finish(world, ada.walk_to(position, speed=2.5))
        play(world, 0.5)
        assert ada.position == pytest.approx(position, abs=0.12), name


def test_walls_and_the_shut_door_hold_a_runner(lounge):
    world, _, ada = lounge
    for start, velocity in (("door", (-5, 0, 0)), ("centre", (0.6, 0, -5)), ("stage", (5, 0, 5))):
        ada.teleport(PLACES[start].position)
        ada.move(velocity)
        play(world, 3)
        assert abs(ada.position[0]) < plan.HALF_WIDTH and abs(ada.position[2]) < plan.HALF_DEPTH, start


def test_every_seat_can_be_sat_on(lounge):
    world, items, ada = lounge
    for name, item in items.items():
        if seat := item.definition.handles.seat:
            finish(world, ada.sit(item))
            play(world, 1)
            x, y, z = ada.bone_position("hips")
            assert math.dist((x, z), item.position[::2]) < 0.25 and 0 < y - seat[1] < 0.2, name


@pytest.mark.parametrize(("place", "mood"), [("skull", "fear"), ("painting", "sad"), ("jukebox", "happy")])
def test_items_play_on_feelings(lounge, place, mood):
    world, _, ada = lounge
    play(world, 1)
    assert not ada.moods
    ada.teleport(*PLACES[place])
    play(world, 3)
    assert list(ada.moods) == [mood]


def test_the_potion_makes_its_drinker_fall_for_the_giver(lounge):
    world, items, ada = lounge
    bob, changes = world.spawn("Bob", position=(-1, 0, 0.5)), []
    world.on(MoodChanged, changes.append)
    for task in (
        lambda: ada.pick_up(items["potion"]),
        lambda: ada.give(items["potion"], bob),
        lambda: bob.use(items["potion"]),
    ):
        finish(world, task())
        play(world, 0.3)
    assert bob.moods["flirty"] > 0.7
    assert {event.target for event in changes if event.mood == "flirty" and event.avatar is bob} == {ada}


def test_the_regulars_live_unless_another_client_owns_them(lounge):
    world, _, _ = lounge
    regulars, events = invite(world), []
    world.on(Event, events.append)
    start = regulars["Ines"].position
    play(world, 20)
    assert len({max(avatar.moods, key=avatar.moods.get) for avatar in regulars.values()}) == len(regulars) == 6
    assert regulars["Theo"].stance == "sit" and math.dist(regulars["Ines"].position, start) > 1
    assert {event.avatar.name for event in events if isinstance(event, Spoke)} >= {"Marlo", "Priya", "Sam"}
    for avatar in regulars.values():
        world.mind.forget(avatar.row)
        world.store.places.arrays.remote[avatar.row] = True
    events.clear()
    play(world, 30)
    assert not [event for event in events if isinstance(event, Spoke)]


def test_the_camera_never_leaves_the_room(lounge):
    from altiverse.app.lounge.drawing import CameraRoom

    room, chance = CameraRoom(lounge[1]["door"]), np.random.default_rng(1)
    for _ in range(500):
        start = chance.uniform((-5.25, 0.9, -4.25), (5.0, 1.9, 4.0))
        direction = (way := chance.normal(size=3)) / np.linalg.norm(way)
        distance = room(start, direction, 7.0)
        x, y, z = start + direction * distance
        assert distance > 0 and abs(x) < plan.HALF_WIDTH - 0.15 and abs(z) < plan.HALF_DEPTH - 0.15 and 0.15 < y < 3.1
    assert room(np.array([0, 1.5, 0]), np.array([0, 0, -1]), 3.0) == 3.0


def test_the_camera_keeps_clear_of_the_plants_and_fixtures(lounge):
    from scipy.spatial import KDTree

    from altiverse.app.lounge.drawing import CameraRoom
    from altiverse.app.lounge.room import solids

    room, points = CameraRoom(lounge[1]["door"]), KDTree(np.vstack([solid.positions for solid in solids()]))
    for place in plan.PLACES.values():
        start = np.add(place.position, (0, 1.4, 0))
        for turn in np.radians(range(0, 360, 10)):
            for rise in (-0.3, 0.2, 0.6):
                direction = np.array([np.sin(turn), rise, np.cos(turn)]) / np.hypot(1, rise)
                assert points.query(start + direction * room(start, direction, 3.3))[0] > 0.12, (place, direction)


def test_with_no_display_it_draws_a_tour(tmp_path):
    environment = {key: value for key, value in os.environ.items() if key != "DISPLAY"}
    command = [sys.executable, "-m", "altiverse"]
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    assert result.returncode == 0 and "no display" in result.stdout and "error" not in result.stderr, result.stderr
    frames = [
        np.asarray(frame.convert("RGB"), int)
        for frame in ImageSequence.Iterator(Image.open(tmp_path / "altiverse-tour.gif"))
    ]
    assert len(frames) > 40 and all(frame.std() > 30 and frame.mean() > 50 for frame in frames)
    assert abs(frames[0] - frames[-1]).mean() > 20


@pytest.fixture(scope="module")
def display(program):
    program("Xvfb")
    program("xdotool")
    with Display((640, 400)) as display:
        yield display


def test_a_player_walks_looks_and_picks_up_with_real_keys(display):
    with Game(["altiverse", "--size", "480x270"], display) as game:
        game.point(40, 200)
        picture = np.asarray(game.screenshot(), int)
        assert picture.std() > 30 and picture[..., 0].mean() > picture[..., 2].mean() + 20  # a warm room

        game.ask("field = InputField(active=True, y=0.4)")
        game.keys("keydown", "w")
        game.play_for(0.4)
        assert game.ask("me.position") == pytest.approx(PLACES["entrance"].position, abs=0.01)
        game.ask("destroy(field)")
        game.wait_until("me.position[2] > -0.5")
        game.keys("keyup", "w")

        game.ask("me.teleport((0.1, 0, 1.1), 0); panel = Button(scale=0.2, position=(-0.7, 0))")
        game.drag((50, 135), (150, 135))
        assert game.ask("controller.yaw") == 0
        game.drag((110, 60), (160, 60), button=3)
        assert game.ask("controller.yaw") == pytest.approx(50 / 270 * 220, abs=2)
        game.point(round(game.ask("(1 - camera.lens.film_offset.x / camera.aspect_ratio * 2) * 240")), 150)
        assert game.ask("stage.hovered is me")

        game.keys("key", "e")
        game.wait_until("[item.kind for item in me.holding] == ['cup']")
        game.wait_until("controller.offers['e'].label == 'Use the cup'")
        game.ask("me.teleport((-4.9, 0, -2.7), 270)")
        game.wait_until("controller.offers['e'].label == 'Open the door'")
        assert game.close() == 0
        assert "Traceback" not in game.output and "glgsg(error)" not in game.output


def test_a_large_window_on_few_cores_leaves_out_what_a_panel_covers(display, tmp_path):
    settings = {"ALTIVERSE_GRAPHICS": "fast", "ALTIVERSE_CONFIG": str(tmp_path)}
    with Game(["altiverse", "--size", "640x400"], display, settings) as game:
        game.place(0, 0)
        game.ask("import gc; gc.unfreeze()")
        game.ask("quality = next(it for it in gc.get_objects() if type(it).__name__ == 'AdaptiveQuality')")
        game.ask("application.paused = True; camera.ui.hide()")
        edge = round(game.ask("quality.span[1]") * 640)
        pictures = []
        for pixels in (640 * 400, 1000, 640 * 400):
            game.ask(f"quality.affordable_pixels = {pixels}")
            pictures.append(np.asarray(game.screenshot(), int))
        whole, saving, again = pictures
        assert saving[:, edge + 1 :].max() < 20 < whole[:, edge + 1 :].mean()
        assert 0 < np.abs(saving - whole)[:, : edge - 1].mean() < 5
        assert np.abs(again - whole).mean() < 0.5
        game.ask("quality.affordable_pixels = 1000")
        drawn = game.ask("[(base.step(), stage._portraits[0]._canvas.active)[1] for _ in range(4)]")
        assert sorted(drawn) == [False, False, True, True]


def test_the_example_swings_a_sword_while_running(display):
    with Game([ROOT / "examples" / "third_person.py"], display) as game:
        game.point(100, 100)
        game.ask("hits = []; world.on(Marker, lambda marker: hits.append(hero.velocity[0]))")
        game.keys("keydown", "d")
        game.keys("key", "space")
        assert game.wait_until("hits")[0] > 3
        game.keys("keyup", "d")
        game.ask("player.position = (0, 0.9, 3)")
        game.keys("key", "space")
        game.wait_until("'angry' in guards[1].moods")

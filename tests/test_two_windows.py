"""Two players in two real lounges, joined by a real relay: what one clicks in the Mirror, the other sees."""

import contextlib
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.windows import Display, Game

SIZE = (640, 480)
SAMPLES = 5  # pictures to a median, so that a blink or a passer-by decides nothing

# Runs in each game. The camera is taken from the controller, to watch the other player.
WATCHER = """
from altiverse import GesturePlayed
from altiverse.engine.capture.framing import subject_of
from altiverse.engine.render.bone_frames import bone_frame
from panda3d.core import NodePath, Point2, Point3
from skeleton.core.humanoid import HEAD

mirror = next(entity for entity in scene.entities if type(entity).__name__ == "Mirror")
controller.enabled = stage.speech_bubbles = stage.name_tags = False
me.consent.withdraw()  # nothing in the room may change a mood
heard, watch = [], {"face": False, "freeze": False}
world.on(GesturePlayed, lambda event: heard.append((event.avatar.name, event.gesture, event.spontaneous)))

def hand_is_up():
    return other.bone_position("rightHand")[1] > other.bone_position("rightUpperArm")[1] + 0.03

def film(_dt):
    if watch["face"]:  # fixed to the head, so that only the face itself moves in the picture
        frame, (centre, span) = bone_frame(world, other.row, HEAD), subject_of(world, other.row, "face")
        camera.set_pos(*(centre + frame[2, :3] * span * 1.5))
        NodePath.look_at(camera, Point3(*centre), Vec3(*frame[1, :3]))
    if watch["freeze"] and (other.name, "wave", False) in heard and hand_is_up():
        stage.ignore = True  # this frame stays on the screen

def mouth():
    frame, (centre, span) = bone_frame(world, other.row, HEAD), subject_of(world, other.row, "face")
    return centre + (frame[2, :3] * 0.2 - frame[1, :3] * 0.2) * span

def pixel(point):
    flat = Point2()
    base.cam.node().get_lens().project(base.cam.get_relative_point(scene, Point3(*point)), flat)
    return round((flat.x + 1) / 2 * base.win.size[0]), round((1 - flat.y) / 2 * base.win.size[1])

stage.after_step.append(film)
"""


@pytest.fixture
def players(data, program, tmp_path):
    program("Xvfb"), program("xdotool")
    model = data / "avatars" / "vrm0_godette.vrm"
    with contextlib.ExitStack() as stack:
        command = [sys.executable, "-m", "altiverse", "serve", "--port", "0"]
        relay = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        stack.callback(relay.terminate)
        url = re.search(r"ws://\S+", relay.stdout.readline())[0]
        games = {}
        for name, options in (("Ada", []), ("Godette", ["--model", model])):
            command = ["altiverse", "play", "--connect", url, "--name", name, "--size", "{}x{}".format(*SIZE), *options]
            display = stack.enter_context(Display(SIZE))
            games[name] = stack.enter_context(Game(command, display, {"ALTIVERSE_CONFIG": str(tmp_path / name)}))
        yield games


def pictures(games, count=SAMPLES):
    """For each game, a run of screenshots spread over a few seconds of its world's time."""

    def run(game):
        return [game.play_for(0.3) or np.asarray(game.screenshot(), np.int16) for _ in range(count)]

    with ThreadPoolExecutor() as pool:
        return list(pool.map(run, games))


def changed(shots, usual, middle, reach):
    """The share of the pixels round `middle` that differ plainly from the usual, in the median picture."""
    x, y = middle
    area = np.s_[y - reach : y + reach, x - reach : x + reach]
    return float(np.median([(np.abs(shot[area] - usual[area]).max(axis=-1) > 24).mean() for shot in shots]))


def click(game, control):
    game.click(*game.ask(f"mirror.locate({control!r})"))
    game.point(2, 2)  # so that no tooltip gets into a picture


def catch_a_wave(actor, watcher):
    """A picture of it, and where the hand is in that."""
    waved = "(other.name, 'wave', False) in heard"
    assert not watcher.ask(waved)
    watcher.ask("watch['freeze'] = True")
    for _ in range(5):  # a window that draws slowly enough can step over a whole wave
        click(actor, "gesture:wave")
        watcher.wait_until(waved)
        watcher.wait_until(f"bool(stage.ignore) or world.time > {watcher.ask('world.time') + 5}")
        if watcher.ask("bool(stage.ignore)"):
            break
    assert watcher.ask("hand_is_up()")
    caught = np.asarray(watcher.screenshot(), np.int16), watcher.ask("pixel(other.bone_position('rightHand'))")
    watcher.ask("watch['freeze'] = stage.ignore = False")
    return caught


def meet(players):
    """Stand them side by side, each with a camera on the other."""
    places = dict(zip(players, (-0.9, 0.9), strict=True))
    for name, game in players.items():
        game.ask(WATCHER)
        game.place(0, 0)
        game.ask(f"me.teleport(({places[name]}, 0, -0.9), 180)")
    for game, other in zip(players.values(), reversed(players), strict=True):
        game.wait_until(f"(other := world.find({other!r})) is not None and other.remote")
        game.wait_until(f"abs(other.position[0] - {places[other]}) + abs(other.heading - 180) / 100 < 0.02")
        game.ask("camera.position = Vec3(*other.position) + (0, 1.3, -1.7); camera.rotation = (0, 0, 0)")
    assert players["Ada"].ask("other.model") == "default"  # until its owner has said that it may be sent
    players["Godette"].keys("key", "y")
    players["Ada"].wait_until(f"other.model == {players['Godette'].ask('me.model')!r}")


@pytest.mark.timeout(1200)
def test_each_player_sees_the_others_gesture_and_mood(players):
    meet(players)
    games = list(players.values())
    assert games[0].ask("repr(stage)").startswith("Stage(")

    # The control, here and below: how much the same pixels change while the avatar is left to idle.
    for watcher, actor, idle in zip(games, games[::-1], pictures(games, 3 + SAMPLES), strict=True):
        (waving, hand), usual = catch_a_wave(actor, watcher), np.median(idle[:3], axis=0)
        assert changed([waving], usual, hand, 14) > 0.3 + changed(idle[3:], usual, hand, 14)

    for game in games:
        game.ask("watch['face'] = True")
        game.wait_until("not hand_is_up()")
    idling = pictures(games, 3 + SAMPLES)
    assert [game.ask("other.moods") for game in games] == [{}, {}]
    for game in games:
        click(game, "mood:happy")
    for game in games:
        game.wait_until("other.moods.get('happy', 0) > 0.75 and other.muscles['mouthSmileLeft'] > 0.5")
        assert game.ask("any(state.startswith('happy/') for state in other.states)")
    for game, idle, happy in zip(games, idling, pictures(games), strict=True):
        mouth, usual = game.ask("pixel(mouth())"), np.median(idle[:3], axis=0)
        assert changed(happy, usual, mouth, 36) > 0.03 + 2 * changed(idle[3:], usual, mouth, 36)
        assert "Traceback" not in game.output

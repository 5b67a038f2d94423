"""Recording, replaying, filming and exporting."""

import math
import os
import random
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageChops

from altiverse import AltiverseError, GesturePlayed, Replay, World
from altiverse.net.recording import MAGIC, Recording
from skeleton.core.humanoid import BONES
from tests.windows import Display, Game

MOMENTS = (0.8, 3.0, 6.5, 12.5, 16.0)


def bones(avatar):
    return [avatar.bone_position(bone) for bone in BONES]


def gap(avatar, then):
    return max(map(math.dist, bones(avatar), then))


@pytest.fixture(scope="module")
def take(tmp_path_factory, compiled):
    """A recording that begins in mid-game, with what was seen at some moments and the gestures that were played."""
    path, seen, played = tmp_path_factory.mktemp("take") / "scene.rec", {}, []
    with World(seed=4) as world:
        ada, bob = world.spawn("Ada", autonomous=False), world.spawn("Bob", position=(2, 0, 1))
        cup = world.add_item("cup", (0.2, 0.9, 2.6))
        bob.set_mood("angry", 0.8, ada)
        ada.look_at(bob)
        world.step(0.2)
        world.record(path)
        world.on(GesturePlayed, lambda event: played.append((event.avatar.name, event.gesture, round(event.time, 3))))
        cues = {
            1: lambda: ada.play("wave"),
            100: lambda: ada.pick_up(cup),
            270: lambda: ada.play("dance", loop=True),
            330: lambda: world.spawn("Cy", position=(-2, 0, 0)),
            360: lambda: ada.say("This is all being written down, you know."),
            450: lambda: world.remove(bob),
        }
        for frame in range(1, 17 * 30 + 1):
            cues.get(frame, lambda: None)()
            world.step(1 / 30)
            if (moment := round(frame / 30, 3)) in MOMENTS:
                states = None if bob.removed else bob.states
                seen[moment] = bones(ada), {avatar.name for avatar in world.avatars}, bool(ada.holding), states
    return path, seen, played


def test_a_replay_performs_the_same_at_another_frame_rate(take):
    path, seen, played = take
    with Replay(path) as replay:
        shown = []
        replay.world.on(GesturePlayed, lambda e: shown.append((e.avatar.name, e.gesture, round(e.time + 0.2, 3))))
        assert replay.duration == pytest.approx(17)
        for frame in range(1, 18 * 50):
            replay.step(1 / 50)
            if (moment := round(frame / 50, 3)) in (0.8, 3.0, 12.5):
                assert gap(replay.world.find("Ada"), seen[moment][0]) < 0.03
        assert replay.finished and shown == [each for each in played if each[2] > 0.2] and len(shown) > 3


def test_seeking_shows_what_was_there(take):
    path, seen, _ = take
    with Replay(path) as replay:
        for moment in (16.0, 0.8, 12.5, 3.0):
            replay.seek(moment)
            then, names, holding, states = seen[moment]
            ada, bob = replay.world.find("Ada"), replay.world.find("Bob")
            assert replay.time == pytest.approx(moment) and {each.name for each in replay.world.avatars} == names
            assert gap(ada, then) < 0.03 and bool(ada.holding) == holding and (moment != 12.5 or ada.speech)
            for state in states or ():
                assert bob.states.get(state, 0) == pytest.approx(states[state], abs=0.02)


def test_pause_and_speed(take):
    with Replay(take[0]) as replay:
        for replay.paused, replay.speed, time in [
            (True, 1, 0),
            (False, 0.5, 0.5),
            (False, 12, 12.5),
            (False, -2, 10.5),
        ]:
            replay.step(1)
            assert replay.time == pytest.approx(time)
        with pytest.raises(AltiverseError, match="finite"):
            replay.speed = math.nan


def test_all_that_was_stepped_is_in_the_file_without_closing_it(party, tmp_path, host):
    url = host().url
    a, b = party.join(url), party.join(url)
    b.record(tmp_path / "open.rec")
    a.spawn("Ada").set_mood("sad", 0.5)
    party.until(lambda: b.find("Ada") and b.find("Ada").moods)
    with Replay(tmp_path / "open.rec") as replay:
        replay.seek(replay.duration)
        assert replay.world.find("Ada").moods == {"sad": 0.5}


def test_a_file_that_is_cut_or_damaged_is_read_as_far_as_it_is_good(take, tmp_path):
    whole, chance, path, durations = take[0].read_bytes(), random.Random(1), tmp_path / "cut.rec", []
    for end in sorted(chance.randrange(1500, len(whole)) for _ in range(20)):
        for content in (whole[:end], whole[:end] + bytes([whole[end] ^ 1]) + whole[end + 1 :]):
            path.write_bytes(content)
            recording = Recording(path)
            recording.close()
            durations.append(recording.duration)
    assert durations == sorted(durations) and durations[::2] == durations[1::2] and 10 < durations[-1] < 17


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "not an Altiverse"), (MAGIC + b"\2\0", "version 2; upgrade"), (MAGIC + b"\1\0", "ends before")],
)
def test_a_bad_file_is_named(tmp_path, content, message):
    (tmp_path / "bad.rec").write_bytes(content)
    with pytest.raises(AltiverseError, match=f"bad.rec: .*{message}"):
        Replay(tmp_path / "bad.rec")


def test_export_bakes_what_the_avatars_did(take, tmp_path):
    from altiverse.app.commands.export import export

    export(str(take[0]), tmp_path / "scene.glb", seconds=2)
    export("wave", tmp_path / "wave.glb")
    with World() as world:
        waver = world.spawn("Waver", autonomous=False)
        waver.play("wave", style=0)
        world.step(0.8)
        hands = {"scene": take[1][0.8][0][BONES.index("rightHand")], "wave": waver.bone_position("rightHand")}
        for name, hand in hands.items():
            [clip] = world.load_clips(tmp_path / f"{name}.glb")
            double = world.spawn(name, autonomous=False)
            double.play(clip)
            world.step(0.8)
            assert math.dist(double.bone_position("rightHand"), hand) < 0.1
    with pytest.raises(AltiverseError, match='did you mean "wave"'):
        export("wav", tmp_path / "wave.glb")


def test_export_puts_a_held_item_in_the_hand(take, tmp_path):
    from altiverse.app.commands.export import export
    from altiverse.models.gltf.document import Document
    from altiverse.models.gltf.scene import Scene
    from altiverse.models.motion.animations import SampledAnimation

    export(str(take[0]), tmp_path / "scene.glb", seconds=13, fps=2)
    document = Document(tmp_path / "scene.glb", (tmp_path / "scene.glb").read_bytes())
    scene = Scene(document)
    cup, hand = map(list(scene.names).index, ("cup", "rightHand"))
    places = SampledAnimation(scene, document.root.animations[0]).world([cup, hand])[:, :, :3, 3]
    assert places[0, 0] == pytest.approx((-0.2, 0.9, 2.6), abs=1e-3)
    assert np.linalg.norm(places[-6:, 0] - places[-6:, 1], axis=1).max() < 0.2 < math.dist(places[0, 0], places[-1, 0])


def test_replay_draws_a_gif_and_a_video_with_no_window(take, tmp_path, program, launch):
    program("ffmpeg")
    environment = {key: value for key, value in os.environ.items() if key != "DISPLAY"}
    command = [sys.executable, "-m", "altiverse", "replay", take[0], "--seconds=1", "--size=161x120", "--follow=Ada"]
    options = (["-o", "a.gif", "--fps", "7"], ["-o", "a.mp4", "--fps", "5"])
    for process in [launch(*command, *each, cwd=tmp_path, env=environment) for each in options]:
        assert process.wait() == 0, process.log()
    with Image.open(tmp_path / "a.gif") as gif:
        frames = [gif.seek(index) or (gif.convert("RGB"), gif.info["duration"]) for index in range(gif.n_frames)]
    assert len(frames) == 7 and sum(duration for _, duration in frames) == 1000
    assert ImageChops.difference(frames[0][0], frames[-1][0]).getbbox()
    probe = [program("ffprobe"), "-v", "error", "-show_entries", "stream=nb_frames", "-of", "csv=p=0", "a.mp4"]
    assert subprocess.run(probe, capture_output=True, text=True, cwd=tmp_path).stdout.strip() == "5"


def test_the_window_pauses_scrubs_and_changes_speed(take, program):
    program("Xvfb"), program("xdotool")
    replay = "next(each for each in scene.entities if hasattr(each, 'replay')).replay"
    with Display() as display, Game(["altiverse", "replay", take[0], "--size", "480x270"], display) as game:
        game.point(240, 100)
        game.keys("key", "space", "Up")
        before = game.screenshot()
        game.click(360, 247)
        paused, speed, time = game.ask(f"({replay}.paused, {replay}.speed, {replay}.time)")
        assert paused and speed == 2 and time == pytest.approx(13, abs=0.3)
        assert game.ask("sorted(each.name for each in world.avatars)") == ["Ada", "Bob", "Cy"]
        assert ImageChops.difference(before, game.screenshot()).crop((0, 0, 480, 230)).getbbox()

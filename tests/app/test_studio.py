import os
import subprocess
import sys
import time

import numpy as np
import pytest

from altiverse.app.studio import overlays, panels
from altiverse.app.studio.session import StudioSession
from altiverse.app.studio.subjects import packs_to_watch
from altiverse.engine.widgets.layout import Box, Column, Form
from altiverse.engine.widgets.pen import ControlState, Pen
from altiverse.library.packs import BUILT_IN
from tests.commands import altiverse
from tests.windows import Display, Game
from tests.worlds import write_pack

MOOD = """\
inputs:
  heat: {range: [0, 10], terms: {high: {trimf: [0, 10, 10]}}}
states:
  hot: {when: heat is high, do: {face: {cheekPuff: 1}}}
  alarm:
    mode: flow
    states: {calm: {}, roused: {}}
    transitions: [{from: calm, to: roused, on: bang}]
"""


def open_session(path):
    return StudioSession(path, packs_to_watch(path))


def play(session, seconds):
    for _ in range(round(seconds * 10)):
        session.world.step(0.1)
        session.update()


def look_again(session, times=1):
    """Let the library look at the disk, which it does by the wall clock."""
    for _ in range(times):
        time.sleep(0.26)
        play(session, 0.1)


def test_clicks_and_saves_in_a_real_window(tmp_path, program):
    program("Xvfb"), program("xdotool")
    path = write_pack(tmp_path, moods__warm=MOOD) / "moods" / "warm.yaml"
    with Display() as display, Game(["altiverse", "studio", path], display) as game:
        game.ask("studio = next(entity for entity in scene.entities if type(entity).__name__ == 'Studio')")
        game.ask("ada = studio.session.avatar")
        game.place(0, 0, (960, 540))

        def spot(name, share=0.5):
            left, top, right, bottom = game.wait_until(f"{name!r} in studio.controls and studio.controls[{name!r}][1]")
            return left + (right - left) * share, (top + bottom) / 2

        def red_pixels():
            banner = np.asarray(game.screenshot())[:60, 270:720]
            return int((banner == overlays.ALARM[:3]).all(axis=-1).sum())

        game.wait_until("0 < studio.sheets['drivers'].corner[0] < 960")
        game.drag(spot("input heat", 0.1), spot("input heat", 0.8))
        game.click(*spot("send bang"))
        game.click(*spot("state hot"))
        game.wait_until("abs(ada.states.get('warm/hot', 0) - 0.8) < 0.03 and 'warm/alarm/roused' in ada.states")
        assert game.ask("studio.view.selected") == "hot"
        picture = np.asarray(game.screenshot()).astype(int)
        x, y = map(round, spot("state hot", 0.7))
        assert picture[y, x, 1] > 150 > picture[y, x, 0], "the state's bar is lit"
        assert (picture[150:300, 440:540, 0] < 90).mean() > 0.1, "the avatar is drawn"
        assert red_pixels() == 0

        path.write_text(MOOD.replace("is high", "is hihg"))
        game.wait_until("bool(studio.sheets['problems'].form.controls)")
        assert red_pixels() > 5000
        assert game.ask("ada.muscles['cheekPuff']") > 0.7

        game.click(*spot("pause"))
        paused_at = game.ask("world.time")
        path.write_text(MOOD + "  added: {}\n")
        game.wait_until("'state added' in studio.controls")
        assert red_pixels() == 0
        assert game.ask("[world.time, ada.states['warm/alarm/roused'] > 0.9]") == [paused_at, True]

        game.click(*spot("speed 0.25"))
        game.click(*spot("free heat"))
        game.keys("key", "space")
        game.wait_until(f"world.time > {paused_at} and studio.session.held == {{}}")
        assert game.ask("time.dt / time.dt_unscaled") == pytest.approx(0.25)
        assert game.close() == 0
        assert "Traceback" not in game.output


def test_a_file_that_is_broken_at_the_start_waits_to_be_mended(tmp_path):
    path = write_pack(tmp_path, shy="muscles: {cheekPuff: 1") / "shy.yaml"
    with open_session(path) as session:
        assert session.subject is None, "the built-in shy must not stand in for it"
        assert "shy.yaml:" in str(session.errors[0])
        path.write_text("muscles: {cheekPuff: 1}")
        look_again(session)
        play(session, 2)
        assert (session.errors, session.avatar.muscles["cheekPuff"]) == ([], pytest.approx(1, abs=0.02))
        path.write_text("muscles: {cheekPuff: 0.5}")
        look_again(session)
        play(session, 2)
        assert session.avatar.muscles["cheekPuff"] == pytest.approx(0.5, abs=0.02)


def test_a_save_that_is_caught_half_way_does_not_lose_the_state(tmp_path):
    path = write_pack(tmp_path, moods__warm=MOOD) / "moods" / "warm.yaml"
    with open_session(path) as session:
        session.avatar.send("bang")
        play(session, 1)
        path.write_text("")
        look_again(session)
        path.write_text(MOOD + "  dead: {when: never}\n")
        look_again(session)
        assert session.avatar.states["warm/alarm/roused"] > 0.9
        assert any('"dead" is unreachable' in warning.message for warning in session.warnings)
        path.write_text("")
        look_again(session, 2)
        assert len(session.program.machine.states) == 1, "a file that stays empty is meant"


def test_a_pack_offers_each_kind_and_a_pose_may_be_removed_while_it_is_held(tmp_path):
    write_pack(
        tmp_path,
        moods__warm=MOOD,
        gestures__both="{mode: sequence, states: {a: {duration: 0.5}, b: {duration: 0.5}}}",
        poses__salute="right: {at: forehead}",
        spaces__quiet="",
    )
    with open_session(tmp_path) as session:
        mood, gesture, pose = session.subjects
        session.hold("heat", 9)
        session.toggle_partner()
        assert session.subject == mood
        session.show(gesture)
        play(session, 2.3)
        assert [name for _, name in session.gestures] == ["both", "both"]
        assert (session.held, session.run.active[session.instance].tolist()) == ({}, [True, True, False])
        session.show(pose)
        play(session, 2)
        assert session.avatar.bone_position("rightHand")[1] > 1.4
        pose.path.unlink()
        look_again(session)
        assert (session.errors, session.subject.name) == ([], "warm")


def test_every_built_in_subject_can_be_painted_with_its_controls():
    with open_session(BUILT_IN) as session:
        view = panels.ViewState(browsing=True)
        subjects = session.subjects
        for subject in [file for file in subjects if file.kind == "moods"] + subjects[15::20]:
            session.show(subject)
            play(session, 0.2)
            form = Form(1, {})
            for lay in (panels.lay_subject, panels.lay_drivers):
                lay(form, Column(Box(0, 0, 300, 0)), session, view)
            for control in form.controls:
                control.paint(Pen((300, 20), 1, ControlState()), *control.args)
            names = {control.name for control in form.controls}
            wanted = {"level", f"show {subject.kind}/{subject.name}"}
            if script := session.program:
                wanted |= {f"input {name}" for name in script.machine.inputs.keys() - {"level"}}
                wanted |= {f"state {path}" for path in script.machine.paths if path}
                wanted |= {f"send {event}" for event in script.machine.events}
            assert wanted <= names, subject


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_it_says_so_in_one_line(tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    command = [sys.executable, "-m", "altiverse", "studio", write_pack(tmp_path, warm=MOOD) / "warm.yaml"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr.count("\n"), "needs a display" in result.stderr) == (1, 1, True)


def test_what_cannot_be_performed_is_refused(tmp_path):
    write_pack(tmp_path, spaces__quiet="")
    assert "is one of the spaces" in altiverse("studio", tmp_path / "spaces" / "quiet.yaml").err
    assert "no such file" in altiverse("studio", tmp_path / "gone.yaml").err

"""The panel itself: docking, resizing, the keyboard, what it keeps from the game, and what it survives."""

import shutil

import numpy as np
import pytest


def test_clicks_and_the_wheel_on_it_never_reach_the_game(player):
    left, top, _, _ = player.ask("mirror.rect")
    for x, y in (player.locate("mood:happy"), (left + 150, top + 90)):
        player.point(x, y)
        assert player.ask("mouse.hovered_entity is not crate and stage.hovered is None")
        for button in (1, 1, 2, 3, 4, 5):
            player.tap(x, y, button)
    player.drag(player.locate("strength"), (300, 300))
    assert player.ask("heard") == []

    player.hit("m")
    player.click(1000, 400)
    assert {"crate", "left mouse down", "entity left mouse down", "left mouse up"} <= set(player.ask("heard"))
    player.drag((300, 300), player.locate("fold"))
    assert not player.ask("mouse.left or held_keys['left mouse']"), "a drag that began in the game ends there"


def test_a_key_that_is_down_when_chat_opens_is_still_released(player):
    player.keys("keydown", "w")
    player.hit("Return")
    player.keys("keyup", "w")
    assert not player.ask("held_keys['w']")


def test_a_games_own_text_field_keeps_its_keys(player):
    player.ask("from ursina import InputField; field = InputField(active=True, x=-0.4)")
    player.keys("type", "m1t")
    assert player.ask("(field.text, mirror.collapsed, played(), destroy(field))[:3]") == ["m1t", False, []]


def test_it_docks_to_each_corner_and_folds(player):
    corners = set()
    for _ in range(4):
        player.use("dock", "fold")
        left, top, right, bottom = player.ask("mirror.rect")
        assert right - left < 130 and min(left, 1280 - right) == min(top, 720 - bottom) == 10
        corners.add((left == 10, top == 10))
        player.use("fold")
        assert not player.ask("mirror.collapsed")
    assert len(corners) == 4


def test_the_portrait_is_mirrored_and_can_show_the_whole_body(player):
    def skin_by_side():
        """Of the portrait's two outer thirds."""
        left, top, right, _ = player.ask("mirror.rect")
        pixels = np.asarray(player.screenshot().crop((left + 90, top + 10, right - 90, top + 150)), int)
        skin = pixels[..., 0] > pixels[..., 2] + 40
        return skin[:, :50].sum(), skin[:, -50:].sum()

    player.use("view")
    player.ask("me.reach('right', (-0.5, 1.6, -0.1)); world.step(2)")
    player.play_for(0.8)
    on_left, on_right = skin_by_side()
    assert player.ask("mirror._view.portrait.framing") == "body"
    assert on_right > on_left + 30, "the right hand is on the right"


@pytest.mark.parametrize("size", [(1920, 1080), (640, 480), (333, 301)])
def test_it_survives_resizing(player, size):
    try:
        player.place(0, 0, size)
        player.wait_until(f"tuple(app.win.size) == {size}")
        left, top, right, bottom = player.ask("mirror.rect")
        assert 0 <= left < right <= size[0] and 0 <= top < bottom <= size[1]
        player.use("mood:shy", "gesture:yawn")
        assert player.ask("list(me.chosen_moods), played()[0].gesture") == [["shy"], "yawn"]
        picture, middle = player.screenshot(), (top + bottom) // 2
        inside, outside = (sum(picture.getpixel((x, middle))) for x in (left + 1, left - 1))
        assert inside < outside - 30, "it is drawn where it takes clicks"
    finally:
        player.place(0, 0, (1280, 720))


def test_hover_press_and_focus_each_look_different_and_a_tooltip_follows(player):
    x, y = player.locate("mix")

    def looks():
        return player.screenshot().crop((x - 28, y - 12, x + 28, y + 12)).tobytes()

    player.point(5, 5)
    seen = [looks()]
    player.point(x, y)
    seen.append(looks())
    player.wait_until("mirror._input.explained")
    assert sum(player.screenshot().getpixel((player.ask("mirror.rect[0]") - 12, y))) < 100
    player.press()
    seen.append(looks())
    player.release()
    player.point(5, 5)
    seen.append(looks())
    player.hit("Tab", "shift+Tab", "shift+Tab")
    assert len({*seen, looks()}) == 5


def test_the_keyboard_alone_chooses_a_mood_its_strength_and_a_target(player):
    player.hit("Tab", "Right", "Return")
    assert player.ask("me.chosen_moods") == {"sad": 0.8}
    player.hit("Next", "Left", "Left")
    assert player.ask("me.chosen_moods") == {"sad": 0.7}
    player.hit("Prior", "shift+Tab", "space", "Right", "Return")
    assert player.ask("mirror.target is bob")
    player.hit("Escape")
    assert [key for key in player.ask("heard") if "shift" not in key] == []
    player.hit("Right")
    assert "right arrow" in player.ask("heard")


@pytest.mark.parametrize("page", ["express", "effects", "character", "look"])
def test_tab_reaches_every_control(player, page):
    player.use(f"tab:{page}")
    names = player.ask("[c.name for c in mirror._view.controls if c.press or c.drag]")
    walk = f"[(app.input('tab'), app.input('tab up'), mirror._input.focused)[2] for _ in range({len(names)})]"
    assert set(player.ask(walk)) == {name for name in names if not name.startswith("scroll:")}


def test_tab_frees_a_locked_mouse_and_escape_locks_it_again(player):
    player.ask("mouse.locked = True")
    try:
        player.hit("Tab")
        assert not player.ask("mouse.locked")
        player.use("mood:happy")
        assert player.ask("list(me.chosen_moods)") == ["happy"]
        player.hit("Escape")
        assert player.ask("mouse.locked and mouse.enabled")
    finally:
        player.ask("mouse.locked = False")


def test_it_follows_reloads_and_stays_usable_with_100_moods(player):
    entities = player.ask("len(scene.entities)")
    staging = player.pack.with_name("staging")
    staging.mkdir()
    for number in range(100):
        mood = f'label: "<red> 気分 {number}"\ndo: {{face: smile}}\nstates: {{calm: {{}}}}'
        (staging / f"odd{number:02}.yaml").write_text(mood, "utf-8")
    staging.rename(player.pack / "moods")
    try:
        player.wait_until("'odd99' in world.library.moods")
        x, y = player.locate("mood:happy")
        for _ in range(3):
            player.tap(x, y, 5)
        player.tap(x, y)
        assert player.ask("list(me.chosen_moods)") == player.ask("mirror._model.moods.names[15:16]")
        player.drag(player.locate("scroll:moods"), (1000, 715))
        assert "odd99" in player.ask("mirror._view.moods_shown")
        player.use("mood:odd99", "switch:odd50/calm")
        assert player.ask("list(me.chosen_moods), me.personality.weights") == [["odd99"], {"odd50/calm": 0}]
        assert player.ask("len(scene.entities)") == entities
        assert player.ask("sum(map(bool, map(mirror._model.faces.get, world.library.moods)))") < 60
    finally:
        shutil.rmtree(player.pack / "moods")
        player.wait_until("'odd99' not in world.library.moods")
    with pytest.raises(AssertionError, match='no control "mood:odd99"'):
        player.locate("mood:odd99")


def test_it_survives_clearing_the_scene_and_losing_its_avatar(player):
    x, y = player.locate("mood:happy")
    player.ask("scene.clear()")
    player.tap(x, y)
    assert player.ask("list(me.chosen_moods), heard") == [["happy"], []]
    player.hit("Return")
    shown = player.screenshot().getpixel((x, y - 120))
    player.ask("world.remove(me)")
    player.click(x, y)
    assert "crate" in player.ask("heard") and player.ask("stage.keyboard_owner") is None
    assert player.screenshot().getpixel((x, y - 120)) != shown


def test_a_disabled_mirror_lets_everything_through(player):
    x, y = player.locate("mood:happy")
    player.ask("mirror.enabled = False")
    player.click(x, y)
    assert "crate" in player.ask("heard") and player.ask("me.chosen_moods") == {}
    player.ask("mirror.enabled = True")
    player.tap(x, y)
    assert player.ask("list(me.chosen_moods), mirror._view.portrait.active") == [["happy"], True]

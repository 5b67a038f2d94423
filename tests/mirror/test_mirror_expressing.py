"""Moods, gestures, the game's buttons and chat, by real clicks and keys."""

import subprocess

import numpy as np
import pytest
from pytest import approx


def test_the_first_screen_has_the_face_the_first_moods_and_wave(player):
    left, top, right, bottom = player.ask("mirror.rect")
    assert left >= 1280 - 340 and right <= 1280 and top >= 0 and bottom <= 720
    before = np.asarray(player.screenshot(), int)
    moods = [player.locate(f"mood:{mood}") for mood in ("happy", "sad", "angry", "fear")]
    assert moods == sorted(moods) and len({y for _, y in moods}) == 1
    x, y = player.locate("gesture:wave")
    player.wait_until("all(mirror._model.faces.get(mood) for mood in ('happy', 'sad', 'angry', 'fear'))")
    after = np.asarray(player.screenshot(), int)
    assert (before[y - 9 : y + 9, x - 40 : x + 40] == after[y - 9 : y + 9, x - 40 : x + 40]).all(), "nothing scrolled"
    icons = [after[y - 20 : y + 6, x - 12 : x + 12] for x, y in moods]
    for index, icon in enumerate(icons):
        assert np.median(icon[..., 0]) > np.median(icon[..., 2]) + 30, "mostly skin"
        assert all(np.abs(icon - other).mean() > 3 for other in icons[:index])


def test_a_click_shows_on_the_face_within_100_ms(player):
    player.ask("application.paused = True")

    def face():
        left, top, _, _ = player.ask("mirror.rect")
        return np.asarray(player.screenshot().crop((left + 110, top + 50, left + 210, top + 150)), int)

    player.skip(1)
    before, scowl = face(), player.ask("me.muscles['browDownLeft']")
    while np.abs(before - (before := face())).mean() > 0.1:  # the portrait's camera is still settling
        pass
    player.use("mood:angry")
    player.skip(0.1)
    assert player.ask("me.muscles['browDownLeft']") > scowl + 0.2
    assert np.abs(face() - before).mean() > 2


def test_moods_replace_each_other_or_mix_at_the_chosen_strength(player):
    player.use("mood:happy", "mood:sad")
    assert player.ask("me.chosen_moods") == {"sad": 0.8}
    player.drag(player.locate("strength"), player.locate("strength", 0.24))
    assert player.ask("me.chosen_moods") == {"sad": 0.3}
    player.use("mix", "mood:angry")
    assert player.ask("me.chosen_moods") == {"sad": 0.3, "angry": 0.3}
    assert player.locate("feeling:sad") != player.locate("feeling:angry")
    player.use("mood:sad")
    assert player.ask("me.chosen_moods") == {"angry": 0.3}
    player.use("mood:idle")
    assert player.ask("me.chosen_moods") == {}


def test_each_duration(player):
    def level_after(seconds):
        return player.ask(f"(world.step({seconds}), me.moods.get('happy', 0))[1]")

    player.ask("application.paused = True")
    player.use("mood:happy")
    assert level_after(20) == approx(0.8)
    player.use("duration:timed", "seconds", "mood:happy")
    assert (level_after(9.9), level_after(1.5)) == (approx(0.8), 0)
    player.use("duration:fade", "mood:happy")
    assert 0.6 > level_after(2) > level_after(4) > level_after(4.1) == 0

    player.use("duration:stay", "mood:sad", "duration:held")
    player.point(*player.locate("mood:happy"))
    player.press()
    assert level_after(15) == approx(0.8)
    player.release()
    assert level_after(1.5) == 0
    assert player.ask("me.moods") == {"sad": approx(0.8)}


@pytest.mark.parametrize(
    ("point", "check"),
    [
        ((-2.5, 1.2, 0), "mirror.target is bob is last('MoodChanged').target"),
        ((-1.4, 0.45, 0), "mirror.target is chair is last('MoodChanged').target"),
        ((0.5, 2.7, 3), "__import__('math').dist(last('MoodChanged').target, (0.5, 2.7, 3)) < 0.05"),
    ],
    ids=["avatar", "item", "wall"],
)
def test_a_target_is_picked_by_clicking(player, point, check):
    player.use("mood:flirty", "target")
    player.tap(*player.ask(f"pixel({point})"))
    assert player.ask(check)
    assert player.ask("heard") == []
    player.use("target")
    assert player.ask("mirror.target is None is last('MoodChanged').target")


def test_a_gesture_plays_once_is_held_or_loops(player):
    player.use("speed", along=0.99)
    player.use("gesture:wave")
    assert player.ask("[(e.gesture, e.speed, e.hold, e.loop) for e in played()]") == [["wave", 2, False, False]]
    player.skip(2)
    assert player.ask("last('GestureEnded').interrupted") is False

    player.press()
    player.wait_until("played()[-1].hold")
    player.ask("del events[:]; world.step(10)")
    ended = "any(type(e).__name__ == 'GestureEnded' and e.gesture == {!r} for e in events)".format
    assert not player.ask(ended("wave"))
    player.release()
    assert player.ask(ended("wave"))

    player.use("loop", "gesture:clap")
    player.skip(10)
    assert player.ask("played()[-1].loop") and not player.ask(ended("clap"))
    player.use("gesture:clap")
    assert player.ask(ended("clap"))


def test_favourites_are_on_number_keys(player):
    player.hit("1")
    player.use("gesture:wave", "gesture:salute", button=3)
    player.hit("1")
    player.point(*player.locate("gesture:yawn"))
    player.hit("ctrl+5")
    player.hit("5")
    assert player.ask("[e.gesture for e in played()]") == ["wave", "salute", "yawn"]


def test_attack_mode_throws_blows_only_while_it_is_on(player):
    player.hit("j")
    player.use("button:attack")
    assert player.ask("played()") == []
    player.point(*player.ask("pixel((-2.5, 1.2, 0))"))
    for button in (1, 3):
        player.tap(*player.ask("pixel((-2.5, 1.2, 0))"), button)
    player.hit("j", "k", "f", "j")
    assert player.ask("[e.gesture for e in played()]") == ["punch_right", "kick_right", "punch_left", "kick_left"]
    assert player.ask("played()[0].target is bob")


def test_blows_land_on_whoever_is_in_reach_and_consents(player):
    def swing(*gestures):
        player.ask(f"[(me.play(name), [world.step(0.1) for _ in range(7)]) for name in {gestures}] and None")
        return player.ask("[(e.avatar.name, e.force) for e in events if type(e).__name__ == 'Struck']")

    player.ask("cy = world.spawn('Cy', position=(0, 0, -0.7), autonomous=False); cy.consent.block(me)")
    player.hit("f")
    assert swing("punch_right") == []
    player.ask("cy.consent.unblock(me); world.step(1.5)")
    assert swing("punch_right", "kick_right") == [["Cy", 0.35], ["Cy", 1]]
    assert player.ask("[world.step(0.1) for _ in range(50)] and cy.stance") == "stand"
    player.ask("world.remove(cy)")


def test_the_teleporter_keeps_out_of_obstacles_and_takes_a_bound_entity_along(player):
    player.use("button:teleport")
    player.tap(*player.ask("pixel((1, 0, 2))"))
    assert player.ask("me.position") == approx([1, 0, 2], abs=0.1)
    assert not player.ask("mirror.buttons['teleport'].on")

    player.ask(
        "box = world.obstacles.add_box((-1, 0, 5), (2, 1, 2)); body = Entity(y=1); stage.bind(me, body, (0, -1, 0))"
    )
    player.hit("t")
    player.tap(*player.ask("pixel((-1, 0, 5))"))
    x, y, z = player.ask("(world.obstacles.remove(box), me.position)[1]")
    assert 3.3 < z < 3.9 and player.ask("tuple(body.position)") == approx([x, y + 1, z], abs=0.01)

    player.hit("t")
    player.tap(200, 20)
    assert player.ask("mirror.notices") == ["There is nowhere to stand there."]


def test_a_game_adds_its_own_buttons(player):
    player.ask("calls = []; mine = mirror.add_button('<red> 魔法', lambda: calls.append(1), key='g', name='spell')")
    player.ask("for n in range(9): mirror.add_button(f'b{n}', lambda n=n: calls.append(f'b{n}'))")
    player.use("button:b8", "button:spell")
    player.hit("g")
    player.ask("mine.remove()")
    player.hit("g")
    assert player.ask("calls") == ["b8", 1, 1]
    with pytest.raises(AssertionError, match='did you mean "star"'):
        player.ask("mirror.add_button('x', icon='stra')")


def test_chat_is_spoken_as_typed_and_its_key_words_play(player):
    player.hit("Return")
    player.keys("type", "hello <red> a < b 1mxq")
    player.hit("BackSpace", "Home", "Delete", "H", "Return")
    assert player.ask("last('Spoke').text") == "Hello <red> a < b 1mx"
    assert player.ask("[e.gesture for e in played()]") == ["wave"]
    assert player.ask("heard, mirror.typing, mirror.collapsed, stage.keyboard_owner") == [[], False, False, None]

    player.use("chat")
    player.hit("Up", "Escape")
    assert player.ask("mirror._model.chat.text, mirror.typing") == ["Hello <red> a < b 1mx", False]


def test_chat_takes_pasted_unicode_up_to_its_limit(player, program):
    text = "你好 <b> é 🙂\n" * 200
    command = [program("xclip"), "-display", player.display.name, "-selection", "clipboard", "-quiet"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as owner:
        try:
            owner.stdin.write(text.encode())
            owner.stdin.close()
            player.wait_until("__import__('pyperclip').paste()")
            player.hit("Return", "ctrl+v", "Return")
        finally:
            owner.terminate()
    assert player.ask("last('Spoke').text") == text.replace("\n", " ")[:1000].strip()

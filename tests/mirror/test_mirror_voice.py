"""Voice chat by real keys and clicks, on miniaudio's null device."""

import json

import pytest


@pytest.fixture
def talker(player):
    player.ask("import os; os.environ['ALTIVERSE_MICROPHONE_BACKEND'] = 'null'")
    yield player
    player.display.xdotool("keyup", "b", "keyup", "shift")


def is_live(player):
    return player.ask("me.microphone.live")


def test_the_key_opens_nothing_until_the_player_agrees_and_then_only_while_it_is_held(talker):
    talker.ask("mirror.add_menu(())")
    talker.keys("keydown", "b")
    assert not is_live(talker) and "b" in talker.ask("heard")
    talker.keys("keyup", "b")
    talker.hit("y", "m")
    assert not is_live(talker)
    talker.keys("keydown", "shift", "b")
    talker.wait_until("mirror.collapsed and me.microphone.sending and mirror._view.find('live') is not None")
    talker.keys("keyup", "b", "shift")
    talker.wait_until("not me.microphone.live and mirror._view.find('live') is None")
    talker.hit("Return")
    talker.keys("keydown", "b")
    assert not is_live(talker) and talker.ask("mirror._model.chat.text").startswith("b")


def test_losing_the_window_lets_go_of_the_key(talker):
    talker.use("tab:voice", "voice_mode:push")
    talker.keys("keydown", "b")
    assert is_live(talker)
    talker.display.xdotool("windowfocus", talker.display.xdotool("search", "--maxdepth", 0, "--name", "").split()[0])
    talker.wait_until("not me.microphone.live")
    talker.point(5, 5)


def test_a_restart_keeps_the_choices_but_not_an_open_microphone(talker):
    talker.use("tab:voice", "talk_key")
    talker.hit("w")
    assert talker.ask("mirror.notices") == ["That did not work: W is in use. Choose another key."]
    talker.use("talk_key")
    talker.hit("g")
    talker.wait_until("mirror._model.voice_chat.devices")
    talker.use("voice_volume", "microphone:NULL Capture Device", "voice_mode:open")
    assert is_live(talker)
    talker.ask("first = me.microphone; stage.voice_volume = 1; start()")
    assert json.loads(talker.profile.read_text())["voice_mode"] == "open"
    talker.hit("b")
    assert talker.ask("[first.live, me.microphone.live]") == [False, False]
    assert talker.ask("[me.microphone.device, stage.voice_volume]") == ["NULL Capture Device", 0.5]
    talker.hit("g")
    talker.wait_until("me.microphone.ready")
    talker.ask("camera.ui.enabled = False")
    try:
        talker.wait_until("not me.microphone.live")
    finally:
        talker.ask("camera.ui.enabled = True; stage.voice_volume = 1")


def test_a_missing_device_gives_a_notice_and_a_games_own_microphone_is_shown(talker):
    talker.ask("me.microphone.device = 'Headset'")
    talker.use("voice_mode:open")
    assert talker.wait_until("mirror.notices") == ['Nobody can hear you: "Headset" is not plugged in.']
    talker.ask("start(voice_chat=False, profile=False)")
    assert talker.ask("[c.name for c in mirror._view.controls if c.name in ('talk', 'tab:voice')]") == []
    talker.ask("me.microphone.open()")
    talker.use("live")
    assert not is_live(talker)


def test_v_can_be_the_key_unless_the_game_has_the_controller_that_uses_it(talker):
    talker.ask("from altiverse.engine import PlayerController; controller = PlayerController(stage, me)")
    try:
        talker.use("tab:voice", "talk_key")
        talker.hit("v")
        assert talker.ask("mirror.notices") == ["That did not work: V is in use. Choose another key."]
    finally:
        talker.ask("destroy(controller); camera.position, camera.rotation = (0, 1.6, -9), (0, 0, 0)")
    talker.use("talk_key")
    talker.hit("v")
    assert talker.ask("mirror._model.voice_chat.key") == "v"


def test_a_notice_about_the_microphone_goes_once_it_is_untrue(talker):
    titles = "[notice.title for notice in mirror._model.notices if 'silent' not in notice.title]"
    talker.use("tab:voice", "voice_mode:open")
    assert "silent" in talker.wait_until("mirror.notices")[0]
    talker.ask("mirror._model.notices[0].seconds = 600; me.microphone.device = 'Headset'")
    talker.wait_until("not me.microphone.live")
    assert talker.ask("mirror.notices") == ['Nobody can hear you: "Headset" is not plugged in.']
    talker.ask("me.microphone.device = None; mirror._model.notices[0].seconds = 600")
    talker.hit("b")
    talker.frames(2)
    assert is_live(talker) and talker.ask(titles) == ["Your microphone is open"]
    talker.ask("mirror._model.notices[0].seconds = 600")
    talker.hit("b")
    talker.frames(2)
    assert not is_live(talker) and talker.ask(titles) == []


def test_it_does_not_claim_that_others_hear_you_while_the_relay_is_gone(talker):
    tip = "(control := mirror._view.find('live')) and control.tip"
    talker.ask("from altiverse.app.relays import settings_for; from altiverse.net.relay.hosting import HostedRelay")
    talker.ask("import dataclasses; relay = HostedRelay(dataclasses.replace(settings_for(()), port=0)); far = World()")
    try:
        talker.ask("link = world.connect(relay.url); far.connect(relay.url); me.microphone.open()")
        talker.wait_until(f"far.step(0) or 'Others can hear you' in ({tip} or '')")
        talker.ask("relay.close()")
        talker.wait_until(f"'not connected' in ({tip} or '')")
    finally:
        talker.ask("link.close(); far.close(); relay.close()")


def test_whoever_is_heard_is_named_and_has_a_marked_tag_until_they_stop(player, data):
    marked = "any(key[0] == bob.id and key[-1] is True for key in stage.captions._cards)"
    named = "any(control.paint.__name__ == '_paint_speaker' for control in mirror._view.panel.form.controls)"
    sound = str(data / "speech" / "polyglot" / "acoustic_corpus.wav")
    try:
        player.ask(f"stage.name_tags = mirror.collapsed = True; line = bob.say(audio={sound!r}, cues=[])")
        player.wait_until(f"bob in stage.speakers and {marked} and {named}")
        player.ask("line.stop()")
        player.wait_until(f"not (stage.speakers or {marked} or {named})")
    finally:
        player.ask("stage.name_tags = False")

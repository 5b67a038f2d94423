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

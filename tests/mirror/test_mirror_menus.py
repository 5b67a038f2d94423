"""The Esc menu, the menu for a person, and what a restart keeps: by mouse and keys, over a real relay."""

import json
import socket
import time

import numpy as np
import pytest

from altiverse import World
from altiverse.net.relay.hosting import HostedRelay
from altiverse.net.relay.settings import Settings
from ui_mirror.model.game_menu import address_of


@pytest.fixture
def meeting(player):
    """A relay with a token, where Sam is already, and a way to wait while both games run."""
    with HostedRelay(Settings(port=0, token="sesame")) as hosted, World() as world:
        url = f"{hosted.relay.url}/lounge"
        world.connect(url, "sesame")

        def until(condition):
            deadline = time.monotonic() + 40
            while not (value := player.ask(condition) if isinstance(condition, str) else condition()):
                assert time.monotonic() < deadline, condition
                world.step(0.03)
                player.frames(0)
            return value

        yield url, world, world.spawn("Sam", position=(1, 0, -3), heading=180, autonomous=False), until
        player.ask("world.connection and world.connection.close(); stage.personal_space, stage.name_tags = 0.7, False")


def fill(player, control, text, *keys):
    player.use(control)
    player.keys("type", "--delay", 0, text)
    if keys:
        player.hit(*keys)


def cards_say(player):
    return " ".join(player.ask("[str(control.args) for control in mirror._view.cards.form.controls]"))


def test_an_address_may_be_typed_in_short():
    assert address_of("example.org/big hall") == "ws://example.org:7777/big%20hall"
    assert address_of("[::1]") == "ws://[::1]:7777" and address_of("wss://example.org") == "wss://example.org"


def test_the_menu_sets_a_name_a_server_and_a_model_and_a_restart_keeps_them(player, meeting, data):
    url, theirs, _, until = meeting
    player.ask("mirror.add_menu()")
    player.hit("w", "1")
    assert "your name" in cards_say(player) and "w" in player.ask("heard") and player.ask("len(played())") == 1
    player.hit("Escape")
    fill(player, "menu:server", url, "Return")
    player.hit("Escape")
    until(lambda: "Could not connect" in cards_say(player) and "token" in cards_say(player))

    player.use("connection")
    fill(player, "menu:token", "sesame", "Return", "Escape")
    until(lambda: [person.name[:6] for person in theirs.people] == ["Guest "])
    until(lambda: "connect" not in cards_say(player).lower())  # that card's going moves the next
    fill(player, "welcome:name", "mw 1 <b>", "Return")
    until(lambda: [person.name for person in theirs.people] == ["mw 1 <b>"] and len(theirs.avatars) == 3)
    assert "connect" not in cards_say(player) and "your name" not in cards_say(player)
    assert player.ask("len(played()), mirror.collapsed, stage.keyboard_owner") == [1, False, None]

    player.hit("Escape")
    fill(player, "menu:model", "nowhere.vrm", "Return")
    assert "nowhere.vrm" in player.ask("mirror._model.menu.problems['model']")
    player.ask(f"mirror._model.menu.model.value = {str(data / 'avatars' / 'vrm0_godette.vrm')!r}")
    player.use("menu:wear", "menu:name_tags")
    assert (model := player.ask("me.model")) != "default"

    player.ask("world.connection.close(); stage.name_tags = False; start(); mirror.add_menu()")
    until("world.connection.connected")
    assert player.ask("me.name, me.model, stage.name_tags") == ["mw 1 <b>", model, True]
    player.hit("Escape")
    player.use("menu:built_in")
    with socket.socket() as closed:  # ours, and not listening
        closed.bind(("127.0.0.1", 0))
        fill(player, "menu:server", f"127.0.0.1:{closed.getsockname()[1]}", "Return", "Escape")
        until(lambda: "no relay is" in cards_say(player))
        assert player.ask("me.model, world.connection.client._token") == ["default", ""], "a token is for one relay"
    player.ask("world.connection.close(); start(); mirror.add_menu(restore=[])")
    assert player.ask("me.name, world.connection") == ["Ada", None]


def test_a_click_on_a_player_opens_their_menu_and_an_intruder_fades(player, meeting):
    url, theirs, sam, until = meeting
    player.ask(f"world.connect({url!r}, 'sesame')")
    until("(sam := world.find('Sam')) and world.person(sam)")
    where = player.ask("pixel(sam.bone_position('chest'))")
    player.drag(where, (where[0] + 9, where[1]))
    player.tap(*player.ask("pixel(bob.bone_position('chest'))"))
    assert player.ask("mirror._model.popup") is None, "a drag turns the camera, and a game's characters are its own"
    for control in ("popup:target", "pair:hug"):
        player.tap(*where)
        player.use(control)
    assert player.ask("mirror.target is sam")
    until(lambda: sam.invitations)[0].decline()
    until("mirror.notices == ['Hug: Sam declined.']")

    def seen():
        player.play_for(0.5)
        return np.asarray(player.screenshot().getpixel(tuple(map(round, where))), int)

    solid = seen()
    player.ask("me.teleport((1.4, 0, -3), 180)")
    assert np.abs(seen() - solid).max() > 20
    player.use("person:Sam", "mark:friend", "trust_friends")
    player.hit("Escape")
    assert np.abs(seen() - solid).max() < 20 and player.ask("me.consent.trust_friends")
    player.tap(*where)
    player.use("mark:muted", "mark:blocked")
    assert player.ask("sam.visible, world.person(sam).muted, mirror.save()") == [False, True, None]
    saved = json.loads(player.profile.read_text())
    assert saved["friends"] == saved["blocked"] == [f"Sam#{theirs.identity.key}"]
    theirs.remove(sam)
    until("sam.removed")
    assert player.locate(f"person:{player.ask('world.people[0].label')}"), "with no avatar, they are still listed"


def test_moods_controls_mixes_and_looks_are_kept_and_gestures_are_searched(player):
    player.use("mix", "mood:happy", "mood:shy", "loop", "mixes")
    fill(player, "mix_name", "Date", "Return")
    player.use("mood:happy", "duration:fade", "looks:kofi")
    fill(player, "look_name", "Work", "Return")
    player.use("random_look")
    player.ask("start()")
    assert player.ask("me.chosen_moods") == {"shy": 0.8}
    assert player.ask("(m := mirror._model).moods.mix, m.moods.duration, m.gestures.loop") == [True, "fade", True]
    player.use("saved_look:Work", "saved_mix:Date")
    assert player.ask("me.chosen_moods, me.look == world.library.looks['kofi']") == [{"happy": 0.8, "shy": 0.8}, True]
    fill(player, "search", "HELLO", "Return")
    shown = player.ask("[c.name for c in mirror._view.controls if c.name.startswith('gesture:')]")
    assert "gesture:wave" in shown and len(shown) < 5 and not player.ask("mirror.typing")

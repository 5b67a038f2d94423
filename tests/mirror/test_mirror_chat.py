"""The chat log and whispers, by real clicks and keys, with other games on a real relay."""

import pytest

SET_UP = """
from altiverse import Whispered
from altiverse.app.relays import settings_for
from altiverse.net.relay.hosting import HostedRelay
from dataclasses import replace
relay, games, told = HostedRelay(replace(settings_for(), port=0)), {}, []
world.connect(relay.url)

def come(name, at=(1.5, 0, 0)):
    game = games[name] = World()
    game.connect(relay.url)
    game.spawn(name, position=at, heading=180, autonomous=False)
    game.on(Event, lambda e: hasattr(e, "text") and e.avatar.remote and told.append([name, type(e).__name__, e.text]))

def step_all(dt):
    for game in games.values():
        game.step(dt)

def log():
    return [[entry.title, entry.text] for entry in mirror._model.log.entries]

def drawn(sheet="log"):
    return str([control.args for control in getattr(mirror._view, sheet).form.controls if control.shown])

stage.after_step.append(step_all)
"""


@pytest.fixture
def online(player):
    player.ask(SET_UP)
    player.ask("come('Bob')")
    player.wait_until("'Bob' in drawn() and games['Bob'].find('Ada')")
    yield player
    player.ask("stage.after_step.remove(step_all); world.connection.close()")
    player.ask("[game.close() for game in games.values()]; relay.close()")


def send(player, text, opened=False):
    if not opened:
        player.hit("Return")
    player.display.xdotool("type", "--delay", 0, text)
    player.hit("Return")


def test_whispers_notices_and_mutes(online):
    online.ask("come('Bob Two', (3, 0, 0))")
    online.wait_until("'Bob Two' in drawn()")
    for unsure in ("/w Rob x", "/w Bob Two x", "/r x"):
        send(online, unsure)
        assert online.ask("mirror._model.chat.text, mirror.typing") == [unsure, True]
        online.hit("ctrl+a", "BackSpace", "Escape")
    send(online, "/w bob one")
    online.ask("games['Bob'].player.whisper(games['Bob'].find('Ada'), 'two')")
    online.wait_until("'Bob whispers' in drawn()")
    send(online, "/r three")
    online.use("person:Bob Two", "popup:whisper")
    send(online, "four", opened=True)
    online.wait_until("len(told) == 3")
    online.hit("Return", "BackSpace")
    send(online, "five", opened=True)
    online.wait_until("len(told) == 5")
    assert sorted(online.ask("told")) == [
        ["Bob", "Spoke", "five"],
        ["Bob", "Whispered", "one"],
        ["Bob", "Whispered", "three"],
        ["Bob Two", "Spoke", "five"],
        ["Bob Two", "Whispered", "four"],
    ]
    online.ask("world.person(world.find('Bob')).muted = True; games.pop('Bob').close(); games.pop('Bob Two').close()")
    online.wait_until("'Bob Two has left' in drawn()")
    assert not {"two", "Bob has left.", "Bob is here."} & {text for _, text in online.ask("log()")}


def test_a_notice_stands_while_voices_are_recorded(online):
    online.ask("recorders = [game.record(f'{id(game)}.rec', voices=True) for game in (games['Bob'], world)]")
    online.wait_until("'is being recorded by this game, Bob.' in str(mirror.notices)")
    online.ask("[recorder.close() for recorder in recorders]")
    online.wait_until("'recorded' not in str(mirror.notices)")


def test_a_line_that_has_not_been_delivered_says_so(online):
    send(online, "one")
    online.wait_until("told and mirror._model.log.entries[-1].delivery.status == 'finished'")
    online.ask("relay.close()")
    send(online, "two")
    online.wait_until("drawn().count('Not delivered yet') == 1")
    online.ask("world.connection.close()")
    online.wait_until("'Not delivered: the connection was closed' in drawn()")
    online.ask("world.connect(relay.url)")


def test_the_log_scrolls_holds_its_place_and_is_copied(player, program):
    program("xclip")
    player.ask(SET_UP[SET_UP.index("def log") : SET_UP.index("stage.after")])
    player.ask("[me.say(f'line {count}.') for count in range(500)]")
    player.hit("Return")
    assert "line 499." in player.ask("drawn()")
    player.hit("Page_Up", "Page_Up")
    player.tap(*player.locate("log:copy"), 4)
    before = player.ask("drawn()").split("line ")[1:]
    player.ask("[me.say('new') for _ in range(30)]; world.step(0); mirror._view.stale = True")
    player.frames(2)
    after = player.ask("drawn()").split("line ")[1:]
    assert [each[:3] for each in before] == [each[:3] for each in after] and "499" not in str(after)
    first, paste = int(after[1][:3]), "__import__('pyperclip').paste()"
    player.use(f"log:{first - 30}")
    player.hit("ctrl+c")
    player.wait_until(f"{paste} == 'line {first}.'")
    player.keys("keydown", "shift")
    player.use(f"log:{first - 28}")
    player.keys("keyup", "shift")
    player.use("log:copy")
    player.wait_until(f"{paste}.count('] Ada: line ') == 3")
    assert player.ask("mirror.typing")


def test_an_input_methods_unfinished_text_is_shown_and_never_sent(player):
    shown = "mirror._view.find('chat').args[:3]"
    player.hit("Return", "a", "b", "Left")
    player.ask("app.win.get_input_device(0).candidate('にほ', 0, 2, 2)")
    player.frames(2)
    assert player.ask(shown) == ["aにほb", 3, [1, 3]]
    player.ask("keys = app.win.get_input_device(0); keys.keystroke(ord('日')); keys.candidate('ご', 0, 1, 1)")
    player.frames(2)
    assert player.ask(shown) == ["a日ごb", 3, [2, 3]]
    player.hit("Return")
    assert player.ask("last('Spoke').text") == "a日b"

"""The JSON interface: a Node.js program that shares no code with us, and calls made by hand."""

import contextlib
import json
import math
import os
import subprocess
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from altiverse import Event, Whispered

SCRIPT = Path(__file__).parents[2] / "examples" / "brain.js"


@pytest.fixture(scope="module")
def url(compiled):
    """One relay for all, since its brains' process takes seconds to start."""
    from dataclasses import replace

    from altiverse.app.relays import settings_for
    from altiverse.net.relay.hosting import HostedRelay

    with HostedRelay(replace(settings_for(), port=0, token="sesame")) as relay:
        yield relay.url


class Talk:
    def __init__(self, socket):
        self.socket, self.news = socket, []

    def __call__(self, call, extra=None, **args):
        self.socket.send(json.dumps({"id": call, "call": call, "args": args, **(extra or {})}))
        while "id" not in (message := json.loads(self.socket.recv(120))):
            self.news.append(message)
        return message["result"] if "result" in message else message["error"]


def test_a_node_program_is_a_servant(party, url, launch, program):
    if subprocess.run([program("node"), "-e", "require('ws')"], capture_output=True, cwd=SCRIPT.parent).returncode:
        pytest.skip(f"the npm package ws is not in NODE_PATH ({os.environ.get('NODE_PATH')})")
    world = party.join(url + "/parlour", "sesame")
    ada, cup = world.spawn("Ada", position=(1.6, 0, -0.2)), world.add_item("cup", (0, 0.9, 0))
    done = []
    world.on(Event, lambda event: event.avatar and event.avatar.name == "Jeeves" and done.append(event))
    node = launch(program("node"), SCRIPT, url + "/parlour", "sesame")
    jeeves = party.until(lambda: (found := world.find("Jeeves")) and found.moods and found, patience=120)
    assert "Ada" in node.stdout.readline() and jeeves.moods == {"happy": 0.5}
    ada.say("Jeeves, fetch the cup")
    party.until(lambda: cup.holder is ada and any(getattr(event, "gesture", "") == "bow" for event in done))
    assert math.dist(jeeves.position, ada.position) < 1.4 and jeeves.muscles["mouthSmileLeft"] > 0
    assert "One cup, coming up." in [getattr(event, "text", "") for event in done]
    node.kill()
    party.until(lambda: jeeves.removed)


def test_json_clients_whisper_and_hear_only_their_own_whispers(party, url):
    world, heard = party.join(url + "/secrets", "sesame"), []
    ada = world.spawn("Ada")
    world.on(Whispered, lambda event: heard.append((event.avatar.name, event.text)))
    with contextlib.ExitStack() as sockets:

        def join(name):
            talk = Talk(sockets.enter_context(connect(url + "/secrets", proxy=None)))
            talk("join", {"token": "sesame"}, name=name)
            talk("subscribe", events=["Whispered"])
            return talk

        hal, spy = join("Hal"), join("Spy")
        sent = ada.whisper(party.until(lambda: world.find("Hal")), "psst")
        party.until(lambda: sent.done)
        hal("users"), spy("users")
        assert [news["text"] for news in hal.news] == ["psst"]
        hal("whisper", to=hal.news[0]["avatar"], text="yes?")
        party.until(lambda: ("Hal", "yes?") in heard)
        spy("users")
        assert spy.news == []


def test_in_the_lounge_a_brain_has_its_walls_and_steps(party, url):
    from altiverse.app.lounge import furnish, plan

    world = party.join(url + "/lounge", "sesame")
    furnish(world)
    party.until(lambda: world.connection.connected)
    with connect(url + "/lounge", proxy=None) as socket:
        call = Talk(socket)
        me = call("join", {"token": "sesame"}, name="Bot", position=[0, 0, -3.5])["id"]
        party.until(lambda: call("objects", keyword="lounge/door"))
        assert call("collisions", thing=me) == []
        call("move", velocity=[0, 0, -2])
        assert party.until(lambda: call("collisions", thing=me)) == [[me, "#scenery"]]
        party.run(0.5)
        assert call("describe", thing=me)["position"][2] > -plan.HALF_DEPTH
        call("teleport", point=[3, 0, 2.5])
        assert call("describe", thing=me)["position"][1] == plan.STAGE_TOP


def test_queries_subscriptions_and_mistakes(party, url):
    world = party.join(url + "/study", "sesame")
    ada = world.spawn("Ada Lovelace", position=(3, 0, 0), heading=90, autonomous=False)
    world.add_item("cursed_skull", (0, 0, 9), id="skull")
    party.until(lambda: world.connection.connected)
    party.run(0.1)
    with connect(url + "/study", proxy=None) as socket:
        call = Talk(socket)
        me = call("join", {"token": "sesame"}, name="Bot", look={"hair": "bun"})
        [found] = call("users", keyword="love")
        assert found["position"] == [3, 0, 0] and [row[2] for row in found["matrix"]] == [1, 0, 0, 0]
        assert [each["id"] for each in call("objects", keyword="Cursed")] == ["skull"] and call("collisions") == []
        assert "wave" in call("names", kind="gestures")
        watch = call("subscribe", query="collisions", args={"thing": me["id"]})["subscription"]
        call("subscribe", events=["StanceChanged"])
        ada.teleport((0.3, 0, 0))
        ada.stance = "kneel"
        party.until(lambda: call("describe", thing="Ada Lovelace")["stance"] == "kneel" and len(call.news) >= 3)
        assert [set(*each["result"]) for each in call.news if each["subscription"] == watch][-1] == {
            me["id"],
            found["id"],
        }
        assert {"event": "StanceChanged", "avatar": found["id"], "stance": "kneel"}.items() <= next(
            each for each in call.news if "event" in each
        ).items()

        cup = call("add_item", kind="cup", position=[1, 1, 1])
        call("move_item", item=cup["id"], position=[2, 1, 1])
        call("induce", avatar=found["id"], mood="shy")
        dance = call("play", gesture="dance", loop=True)
        call("stop", action=dance["action"])
        party.until(
            lambda: (
                call("users")
                and {"action": dance["action"], "status": "stopped", "reason": "stop() was called"} in call.news
            )
        )
        party.until(lambda: "shy" in ada.moods and any(item.position == (2, 1, 1) for item in world.items))

        assert 'did you mean "wave"' in call("play", gesture="wav")
        assert 'did you mean "walk_to"' in call("walkto")
        assert '"audio"' in call("say", text="", audio="speech.wav")
        assert "no model" not in (refusal := call("join", name="Two")) and "already" in refusal
        assert "not one that this client added" in call("remove_item", item="skull")
        assert "no item" in call("pick_up", item=found["id"])
        assert "must be three numbers" in call("teleport", point={"x": 1})
        assert "missing" in call("walk_to") and "no call" in call("__init__")
        for text in ("{", "[" * 50_000, '{"call": "move", "args": {"velocity": [NaN, 0, 0]}}'):
            socket.send(text)
            while "error" not in json.loads(socket.recv(30)):
                pass
        assert call("describe", thing=me["id"])["name"] == "Bot"
    party.until(lambda: not world.find("Bot") and len(world.items) == 1)


@pytest.mark.parametrize(
    ("first", "reason"),
    [('{"call": "join", "token": "guess"}', "token is wrong"), ('{"call": "users"}', "first message must be")],
)
def test_a_json_client_must_join_with_the_token(url, first, reason):
    with connect(url, proxy=None) as socket, pytest.raises(ConnectionClosed, match=reason):
        socket.send(first)
        socket.recv(10)

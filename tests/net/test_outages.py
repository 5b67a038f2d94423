"""Cuts, dead relays and a NATS that restarts."""

import math
import re
import socket

import pytest

from altiverse import GesturePlayed, Joined, Left
from benchmarks.proxy import Proxy
from skeleton.core.humanoid import BONES


def heard(world, kind):
    found = []
    world.on(kind, lambda event: found.append(getattr(event, "gesture", None) or event.avatar.name))
    return found


def test_a_replica_holds_through_delay_jitter_and_cuts(party, host):
    url = host().url
    with Proxy(url, 0.15, 0.05) as up, Proxy(url, 0.15, 0.05) as down:
        a, b = party.join(up.url), party.join(down.url)
        ada, bob = a.spawn("Ada", autonomous=False), b.spawn("Bob", position=(-3, 0, 0), autonomous=False)
        seen = party.until(lambda: a.find("Bob") and b.find("Ada"))
        played, shown, comings, path = heard(a, GesturePlayed), heard(b, GesturePlayed), heard(b, Joined), []

        def circle():
            ada.move((math.cos(a.time), 0, math.sin(a.time)))
            path.append(seen.position)

        for count, gesture in enumerate(["wave", "nod", "shrug", "wave", "wave", "clap", "nod", "bow"]):
            ada.play(gesture)
            ada.set_mood(("happy", "sad")[count % 2], count / 10)
            if count in (1, 4):
                (up if count == 1 else down).cut(0.4)
                effect = a.find("Bob").induce("fear", 0.5, hold=None)
            party.run(0.6, each=circle)
        ada.move((0, 0, 0))
        party.until(lambda: shown == played and seen.moods == ada.moods and effect.status == "active")
        party.run(3, haste=3)
        party.until(lambda: max(math.dist(ada.bone_position(n), seen.bone_position(n)) for n in BONES) < 0.01, 3)
        assert max(map(math.dist, path, path[1:])) < 0.12
        assert shown == played and not comings and len(bob.effects) == 2


def test_what_changed_during_a_cut_is_set_right(party, host):
    url = host().url
    with Proxy(url) as proxy:
        a, b = party.join(proxy.url), party.join(url)
        a.spawn("Going"), b.spawn("Leaving")
        party.until(lambda: a.find("Leaving") and b.find("Going"))
        proxy.cut(0.5)
        party.until(lambda: a.connection.status == "reconnecting")
        for world, old, new in ((a, "Going", "Coming"), (b, "Leaving", "Arriving")):
            world.remove(world.find(old))
            world.spawn(new)
        party.until(
            lambda: all({each.name for each in w.avatars} == {"Coming", "Arriving"} for w in (a, b)), patience=4
        )
        assert a.connection.connected and a.connection.error is None


def test_a_client_that_never_returns_is_given_up_and_its_npc_handed_on(party, host, monkeypatch):
    monkeypatch.setattr("altiverse.net.relay.room.GRACE", 2.0)
    url = host().url
    with Proxy(url) as proxy:
        a, b = party.join(proxy.url), party.join(url)
        a.spawn("Ada").move((1, 0, 0))
        a.spawn("Host", id="npc", position=(0, 0, 5))
        seen = party.until(lambda: b.find("npc") and b.find("Ada"))
        npc = b.spawn("Host", id="npc")
        proxy.cut(60)
        party.until(lambda: seen.removed and not npc.remote)
        proxy.cut(0)
        party.until(lambda: b.find("Ada") and a.find("npc").remote)


def test_a_game_outlives_its_relay(party, host):
    relay = host()
    a, b = party.join(relay.url), party.join(relay.url)
    ada, npcs = a.spawn("Ada"), [world.spawn("Host", id="npc") for world in (a, b)]
    seen = party.until(lambda: npcs[0].remote != npcs[1].remote and b.find("Ada"))
    relay.close()
    party.until(lambda: a.connection.status == "reconnecting")
    ada.set_mood("sad", 0.4)
    host(port=int(relay.url.rpartition(":")[2]))
    party.until(lambda: seen.moods == {"sad": 0.4})
    assert npcs[0].remote != npcs[1].remote and len(b.avatars) == 2


@pytest.fixture
def nats(launch, program):
    pytest.importorskip("nats")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]

    def start():
        return launch(program("nats-server"), "-a", "127.0.0.1", "-p", str(port))

    start.url = f"nats://127.0.0.1:{port}"
    return start


def test_relays_share_a_space_through_nats_and_survive_each_others_deaths(party, serve, nats):
    server = nats()
    first, second = serve("--nats", nats.url), serve("--nats", nats.url)
    a, b, c = party.join(first.url + "/hall"), party.join(second.url + "/hall"), party.join(second.url + "/hall.b")
    ada, bob, npcs = a.spawn("Ada"), b.spawn("Bob"), [world.spawn("Host", id="npc") for world in (a, b)]
    seen = party.until(lambda: a.find("Bob") and npcs[0].remote != npcs[1].remote and b.find("Ada"))
    effect = seen.induce("shy", 0.3, hold=None)
    party.until(lambda: effect.status == "active")
    effect.cancel()
    shown, goings = [], (heard(a, Left), heard(b, Left))
    b.on(GesturePlayed, lambda event: event.spontaneous or shown.append(event.gesture))

    server.kill()
    server.wait()
    ada.play("wave")
    ada.set_mood("angry", 0.6)
    bob.teleport((4, 0, 4))
    party.run(0.5)
    assert not shown
    nats()
    party.until(lambda: seen.moods == {"angry": 0.6} and a.find("Bob").position == (4, 0, 4))

    first.kill()
    first.wait()
    ada.play("bow")
    ada.set_mood("happy", 0.7)
    party.until(lambda: seen.moods == {"happy": 0.7} and "bow" in shown)
    assert shown == ["wave", "bow"] and goings == ([], []) and not c.avatars
    assert npcs[0].remote != npcs[1].remote
    assert not re.search("Traceback|dropped", first.log() + second.log())


def test_a_shared_id_is_handed_on_across_relays(party, host, nats):
    nats()
    first, second = host(nats=nats.url), host(nats=nats.url)
    a, b, c = party.join(first.url), party.join(second.url), party.join(first.url)
    a.add_item("cup", id="cup"), a.add_item("cup", id="only a's")
    watched = party.until(lambda: len(b.items) == len(c.items) == 2 and c.find("cup"))
    cup = b.add_item("cup", id="cup")
    party.run(0.1)
    party.part(a)
    party.until(lambda: not cup.remote)
    cup.position = (1, 2, 3)
    party.until(lambda: b.items == [cup] and c.items == [watched] and watched.position == (1, 2, 3))

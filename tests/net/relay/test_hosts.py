"""Kicks, bans and invitations, and what a relay keeps."""

import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from altiverse import AltiverseError, Identity
from altiverse.net.client.orders import give_order
from altiverse.net.protocol.messages import VERSION, Order

HOST = Identity()
KEPT = Path(__file__).parents[2] / "fixtures" / "relay_data_1"


def order(url, action, subject="", identity=HOST):
    return give_order(url, identity, Order(VERSION, action, subject))


def outcome(party, world):
    party.until(lambda: world.connection.status in ("connected", "failed"))
    return world.connection.error or "in"


def thrown_out(party, world):
    party.until(lambda: world.connection.status == "failed")
    return world.connection.error


@pytest.fixture
def hall(tmp_path):
    (tmp_path / "hall.yaml").write_text("persist: true\n")
    return "--space", tmp_path / "hall.yaml", "--host-key", HOST.key


@pytest.fixture
def jetstream(launch, program, tmp_path):
    pytest.importorskip("nats")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launch(program("nats-server"), "-a", "127.0.0.1", "-p", str(port), "-js", "-sd", str(tmp_path / "nats"))
    return f"nats://127.0.0.1:{port}"


def test_only_a_host_kicks_and_bans(party, host):
    url = host(hosts={HOST.key}).url
    a, b = party.join(url), party.join(url)
    a.spawn("Ada"), b.spawn("Mal")
    party.until(lambda: a.find("Mal"))
    with pytest.raises(AltiverseError, match="not a host's"):
        order(url, "ban", "Ada", b.identity)
    with pytest.raises(AltiverseError, match="nobody who is connected"):
        order(url, "kick", "Nobody")
    assert f"{b.identity.key}  lounge  Mal" in order(url, "people")
    order(url, "kick", "Mal")
    assert "sent you out" in thrown_out(party, b)
    party.until(lambda: not a.people and not a.find("Mal"))
    party.until(lambda: not b.people and not b.find("Ada"), patience=10)
    assert outcome(party, again := party.join(url, identity=b.identity)) == "in"
    order(url, "ban", b.identity.key[:8])
    assert "banned" in thrown_out(party, again)
    assert "banned" in outcome(party, party.join(url + "/elsewhere", identity=b.identity))
    order(url, "unban", b.identity.key[:8])
    assert outcome(party, party.join(url, identity=b.identity)) == outcome(party, a) == "in"


def test_an_invitation_serves_one_key_until_it_is_revoked(party, host):
    url = host(hosts={HOST.key}, token="sesame").url
    [first], [second] = order(url, "invite", "Ada"), order(url, "invite", "Bob")
    a, b = party.join(url, first), party.join(url, second)
    assert outcome(party, a) == outcome(party, b) == outcome(party, party.join(url, first, identity=a.identity)) == "in"
    assert "used by someone else" in outcome(party, party.join(url, first))
    order(url, "revoke", "Ada")
    assert "revoked" in thrown_out(party, a)
    assert "token is wrong" in outcome(party, party.join(url, first, identity=a.identity))
    assert order(url, "invitations") == [f"Bob  {b.identity.key}"] and b.connection.connected


def test_the_command_uses_the_key_of_whoever_runs_the_relay(serve):
    url, command = serve().url, [sys.executable, "-m", "altiverse", "host"]
    banned = subprocess.run([*command, "ban", "ab" * 32, "--relay", url], capture_output=True, text=True, check=True)
    assert banned.stdout.startswith("Banned")


def furnish(party, first, second):
    """Returns once another game has been told of every change."""
    a, b = party.join(first), party.join(second)
    door, cup, spare = a.add_item("door", (0, 0, 0.7), id="door"), a.add_item("cup", (4, 1, 4)), a.add_item("cup")
    party.until(lambda: len(b.items) == 3)
    a.spawn("Ada").use(door)
    cup.position = (5, 1, 5)
    a.remove(spare)
    party.until(lambda: len(b.items) == 2 and b.find("door").open, haste=5)
    return a, b


def assert_furnished(party, url):
    late = party.join(url)
    door = late.add_item("door", (0, 0, 0.7), id="door")  # as a game does at each start
    party.until(lambda: len(late.items) == 2 and door.open and not any(item.remote for item in late.items))
    assert [tuple(item.position) for item in late.items if item.kind == "cup"] == [(5, 1, 5)]
    return late


def test_a_persistent_space_outlasts_its_people_and_a_killed_relay(party, serve, hall, tmp_path):
    relay, mal = serve(*hall, "--data", tmp_path / "data"), Identity()
    worlds = furnish(party, relay.url, relay.url)
    order(relay.url, "ban", mal.key)
    relay.kill()
    relay.wait()
    for world in worlds:
        party.part(world)
    relay = serve(*hall, "--data", tmp_path / "data")
    party.part(assert_furnished(party, relay.url))
    assert_furnished(party, relay.url)
    assert "banned" in outcome(party, party.join(relay.url, identity=mal))


def test_format_1_of_the_relays_data_opens(party, host, tmp_path):
    url = host(data=shutil.copytree(KEPT, tmp_path / "data"), persistent={"hall"}, hosts={HOST.key}, token="t").url
    assert order(url, "bans") == ["ab" * 32 + "  "] and order(url, "invitations") == ["Ada  (unused)"]
    party.join = lambda url, join=party.join: join(url, "t")
    assert_furnished(party, url + "/hall")


def test_relays_on_nats_share_people_bans_and_items_and_keep_them_in_jetstream(party, serve, hall, jetstream):
    first, second = serve(*hall, "--nats", jetstream), serve(*hall, "--nats", jetstream)
    a, b = furnish(party, first.url, second.url)
    party.until(lambda: [person.name for person in b.people] == ["Ada"])
    order(second.url, "ban", "Ada")
    assert "banned" in thrown_out(party, a)
    party.until(lambda: not b.people and not any(item.remote for item in b.items))
    for relay in (first, second):
        relay.kill()
    party.part(a), party.part(b)
    third = serve(*hall, "--nats", jetstream)
    assert_furnished(party, third.url)
    assert "banned" in outcome(party, party.join(third.url, identity=a.identity))

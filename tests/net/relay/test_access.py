"""Who can join a relay that was started with no options, and a NATS that refuses it."""

import json
import re
import signal
import socket
import time
import urllib.error
import urllib.request

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from altiverse import AltiverseError
from altiverse.net.client.socket import Client
from altiverse.net.relay.server import Relay
from altiverse.net.relay.settings import Settings
from tests.commands import altiverse


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(0.02)


def admits_page(url, origin):
    try:
        with connect(url, origin=origin, proxy=None):
            return True
    except InvalidStatus as refusal:
        assert refusal.response.status_code == 403 and b"--allow-origin" in refusal.response.body
        return False


def admits_game(url, token):
    client = Client(url, token)
    eventually(lambda: client.status != "connecting")
    status = client.status
    client.close()
    return status == "connected"


def test_no_web_page_joins_by_any_port(host, caplog):
    relay = host()
    with connect(relay.url, proxy=None) as brain:  # which opens the port for the bodies' process
        brain.send(json.dumps({"call": "join"}))
        eventually(lambda: len(relay.relay._servers) == 2)
    for server in relay.relay._servers:
        port = server.sockets[0].getsockname()[1]
        for origin in ("https://site.example", "null", "", f"http://127.0.0.1:{port}", "http://localhost"):
            assert not admits_page(f"ws://127.0.0.1:{port}", origin)
        assert admits_game(f"ws://127.0.0.1:{port}", None)
    assert "site.example" in caplog.text


def test_listed_sites_join_and_their_neighbours_do_not(serve):
    url = serve("--allow-origin", "HTTPS://Game.example:443/", "--allow-origin", "http://localhost:8000").url
    assert admits_page(url, "https://game.example") and admits_page(url, "http://localhost:8000")
    for origin in ("http://game.example", "https://game.example.org", "https://a.game.example", "http://localhost"):
        assert not admits_page(url, origin)


@pytest.mark.parametrize("site", ["*", "game.example", "https://*.example", "https://a.example/page", "http://a:b", ""])
def test_what_is_no_site_is_refused(site):
    result = altiverse("serve", "--allow-origin", site)
    assert result.status == 1 and "takes one site" in result.err


def test_beyond_loopback_the_invitation_holds_a_token_that_is_needed(serve):
    relay = serve("--host", "0.0.0.0")
    port, token = re.search(r":(\d+)/lounge --token (\w{20,})$", relay.stdout.readline()).groups()
    url = f"ws://127.0.0.1:{port}"
    assert admits_game(url, token) and not admits_game(url, None)
    with connect(url, proxy=None) as brain, pytest.raises(ConnectionClosed, match="needs a token"):
        brain.send(json.dumps({"call": "join"}))
        brain.recv(30)


@pytest.mark.parametrize("address", ["", "0.0.0.0", "::", "0", "192.0.2.1", "relay.example", "127.0.0.1.example"])
def test_every_way_beyond_loopback_needs_a_token_or_open(address):
    first, second = (Relay(Settings(host=address)).settings.token for _ in "12")
    assert first and first != second
    assert Relay(Settings(host=address, open=True)).settings.token is None
    assert Relay(Settings(host=address, token="ours", nats="n")).settings.token == "ours"
    with pytest.raises(AltiverseError, match="same --token, or --open"):
        Relay(Settings(host=address, token="", nats="n"))


def test_loopback_needs_neither_unless_it_advertises_more():
    for address in ("127.0.0.1", "127.0.0.2", "::1", "LocalHost"):
        assert Relay(Settings(host=address, nats="n")).settings.token is None
    with pytest.raises(AltiverseError, match="--open"):
        Relay(Settings(nats="n", advertise="wss://relay.example"))
    assert "choose one" in altiverse("serve", "--open", "--token", "t").err
    assert "add --host" in altiverse("play", "--open").err


def health(relay):
    try:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(relay.url.replace("ws", "http", 1) + "/health") as answer:
            return answer.status
    except urllib.error.HTTPError as error:
        with error:
            return error.code


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="NATS is told to reload by a signal")
def test_a_relay_that_nats_refuses_says_so_and_comes_back(party, host, launch, program, tmp_path, caplog):
    pytest.importorskip("nats")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    config, text = tmp_path / "nats.conf", f"listen: 127.0.0.1:{port}\nauthorization {{ token: %s }}\n"
    config.write_text(text % "sesame")
    server = launch(program("nats-server"), "-c", config)
    relays = [host(nats=f"nats://sesame@127.0.0.1:{port}") for _ in "ab"]
    a, b = (party.join(relay.url) for relay in relays)
    ada = a.spawn("Ada")
    party.until(lambda: b.find("Ada"))
    for mood in ("happy", "sad"):
        caplog.clear()
        config.write_text(text % "other")
        server.send_signal(signal.SIGHUP)
        party.until(lambda: caplog.text.count("NATS has refused") == 2)
        ada.set_mood(mood, 0.5)
        party.run(1)
        assert list(map(health, relays)) == [503, 503]
        config.write_text(text % "sesame")
        server.send_signal(signal.SIGHUP)
        party.until(lambda: b.find("Ada").moods == ada.moods and caplog.text.count("NATS is back") == 2)
        assert list(map(health, relays)) == [200, 200]
        assert "authorization" in caplog.text.lower() and "sesame" not in caplog.text and len(caplog.records) <= 10

"""What a relay does with clients that break its rules, while an honest pair carry on."""

import contextlib
import os
import re
import signal
import socket as sockets
import struct
import subprocess
import sys
import time
import urllib.request

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from altiverse import events as e
from altiverse.net.client.outbox import Outbox
from altiverse.net.protocol import messages
from altiverse.net.protocol.codec import decode, encode
from altiverse.net.protocol.identity import Identity, sign
from altiverse.net.protocol.messages import DOWNWARD, Hello, Offer, Ping, Refusal, Update, pack, unpack
from altiverse.net.protocol.stream import StreamWriter


class Bare:
    """A client with no world, which can say anything."""

    opened = contextlib.ExitStack()

    def __init__(self, url, token="", version=messages.VERSION, **options):
        key = os.urandom(16)
        self.id = messages.client_of(key) + "#1"
        self.socket = self.opened.enter_context(connect(url, proxy=None, close_timeout=0.1, **options))
        self.stream = StreamWriter()
        with contextlib.suppress(ConnectionClosed):
            self.socket.send(pack(Hello(version, key, token, "", False)))
            nonce = unpack(messages.CHALLENGE, self.socket.recv(10)).nonce
            me = Identity()
            self.socket.send(pack(messages.Proof(me.key, sign(me, f"play {messages.client_of(key)}", nonce))))

    def offer(self, id=None):
        self.socket.send(pack(Offer(Outbox(id or self.id, [e.Joined("Someone")]).subject.story())))
        return self

    def say(self, *events, id=None):
        for event in events:
            self.stream.event(id or self.id, 0, event)
        for frame in (frames := self.stream.frames()):
            self.socket.send(frame)
        return frames

    def messages(self):
        while True:
            yield from unpack(DOWNWARD, self.socket.recv(10))

    def meet(self, id):
        return next(each for each in self.messages() if isinstance(each, messages.Snapshot) and each.story.id == id)

    def events_of(self, id, count):
        found = []
        while len(found) < count:
            for message in unpack(DOWNWARD, self.socket.recv(10)):
                assert not (isinstance(message, messages.Gone) and message.id == id)
                if isinstance(message, Update) and message.id == id:
                    found += [decode(entry.data) for entry in message.entries]
        return found

    def farewell(self):
        with pytest.raises(ConnectionClosed) as closed:
            list(self.messages())
        return closed.value.rcvd


@pytest.fixture(autouse=True)
def bare_clients_are_closed():
    """One left open keeps its threads, whose failed pings would be logged during some later test."""
    with Bare.opened:
        yield


def fetch(url, path):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(url.replace("ws:", "http:") + path, timeout=10) as response:
        return response.read().decode()


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def space(host):
    """A relay's address, and the id of an honest avatar there, whose watcher must hear only what it really does."""
    url = host(token="sesame").url
    speaker, watcher = Bare(url, "sesame").offer(), Bare(url, "sesame", max_queue=None)
    watcher.meet(speaker.id)
    yield url, speaker.id
    speaker.say(e.Jumped(3.0))
    assert watcher.events_of(speaker.id, 1) == [e.Jumped(3.0)]


@pytest.mark.parametrize(
    ("path", "options", "code", "reason"),
    [
        ("", {"token": "guess"}, Refusal.TOKEN, "token is wrong"),
        ("", {}, Refusal.TOKEN, "needs a token"),
        ("", {"token": "sesame", "version": 1}, Refusal.VERSION, "version 1 and the relay version 3"),
        ("/*", {"token": "sesame"}, Refusal.SPACE, "cannot name a space"),
        ("/%3E", {"token": "sesame"}, Refusal.SPACE, "cannot name a space"),
        ("/a.%2A", {"token": "sesame"}, Refusal.SPACE, "cannot name a space"),
    ],
)
def test_refusals_at_the_door(space, caplog, path, options, code, reason):
    farewell = Bare(space[0] + path, **options).farewell()
    assert farewell.code == code and reason in farewell.reason and reason in caplog.text


NAN = b"\0" + encode(e.CuesChanged({"blink_rate": 2.0})).replace(struct.pack("<d", 2), struct.pack("<d", float("nan")))


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (NAN + b"\0", "nan is not a number"),
        (b"\x92\x01" + b"\x91" * 60_000, "malformed"),
        (b"\x93\x04" + b"\x91" * 60_000, "malformed"),
        (b"\0" * 70_000, "limit of 64 KB"),
        (b"\0\x7b", "no kind of event"),
        (b"", "malformed"),
        ("text", "binary"),
    ],
    ids=["nan", "nested", "nested extra", "oversize", "unknown", "empty", "text"],
)
def test_a_bad_message_ends_its_connection(space, caplog, message, reason):
    client = Bare(space[0], "sesame").offer()
    client.socket.send(message)
    assert client.farewell().code in (Refusal.MALFORMED, 1009)
    eventually(lambda: reason in caplog.text)


def test_a_replayed_frame_is_refused(space, caplog):
    client = Bare(space[0], "sesame").offer()
    client.socket.send(client.say(e.Jumped(3.0))[0])
    assert "replayed" in client.farewell().reason and "replayed" in caplog.text


@pytest.mark.parametrize(
    "attempt",
    [
        lambda client, victim: client.say(e.Jumped(9.0), id=victim),
        lambda client, victim: client.say(e.Left(), id=victim),
        lambda client, victim: client.offer(victim),
        lambda client, victim: client.say(e.InductionAsked("fear", 0.0, ticket="1", cancel=True), id=victim),
        lambda client, victim: client.say(e.InductionAsked("fear", 1.0, source=victim, ticket=client.id), id=victim),
    ],
)
def test_a_client_speaks_only_for_what_it_owns(space, caplog, attempt):
    attempt(Bare(space[0], "sesame").offer(), space[1])
    eventually(lambda: re.search("does not own|another client's", caplog.text))
    assert 'altiverse_refused_total{rule="ownership"} 1.0' in fetch(space[0], "/metrics")


def test_an_item_cannot_do_what_only_an_avatar_can(space, caplog):
    client = Bare(space[0], "sesame")
    client.socket.send(pack(Offer(Outbox("cup", [e.ItemAdded("cup")]).subject.story())))
    client.say(e.Jumped(3.0), id="cup")
    eventually(lambda: "does not suit" in caplog.text)


def test_a_flood_is_cut_off(space, caplog):
    client = Bare(space[0], "sesame").offer()
    with contextlib.suppress(ConnectionClosed):
        client.say(*[e.Jumped(3.0)] * 5000)
    assert client.farewell().code == Refusal.FLOOD and "120 events a second" in caplog.text


def test_a_reader_that_stalls_is_dropped_before_memory_grows(host, caplog):
    relay = host()
    narrow = sockets.socket()
    narrow.setsockopt(sockets.SOL_SOCKET, sockets.SO_RCVBUF, 4096)
    narrow.connect(("127.0.0.1", int(relay.url.rpartition(":")[2])))
    stalled = Bare(relay.url, sock=narrow, max_queue=1)
    speakers = [Bare(relay.url, max_queue=None).offer() for _ in range(4)]
    watcher = Bare(relay.url, max_queue=None)
    watcher.meet(speakers[3].id)
    sent = 0
    while "stalled" not in caplog.text:
        assert sent < 900
        stalled.socket.send(pack(Ping()))
        for speaker in speakers:
            speaker.say(*[e.SpeechContinued(0.0, b"\0" * 8000)] * 4)
        sent += 4
        assert len(watcher.events_of(speakers[3].id, 4)) == 4
    eventually(lambda: "altiverse_clients 5.0" in fetch(relay.url, "/metrics"))


def test_a_game_hears_of_a_wrong_token_once_and_does_not_try_again(party, host, caplog):
    world = party.join(host(token="sesame").url, "guess")
    party.until(lambda: world.connection.status == "failed")
    party.run(0.5)
    assert "the token is wrong" in world.connection.error
    assert [record.name for record in caplog.records] == ["altiverse.relay", "altiverse"]


def test_tls(party, host, tmp_path, program, monkeypatch):
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run([program("openssl"), *request.split(), *names], check=True, capture_output=True)
    url = host(certificate=certificate, key=key).url
    wary = party.join(url)
    party.until(lambda: wary.connection.status == "failed")
    assert url.startswith("wss://") and "certificate is not trusted" in wary.connection.error
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    monkeypatch.setenv("https_proxy", "http://127.0.0.1:1")
    a, b = party.join(url), party.join(url)
    a.spawn("Ada")
    party.until(lambda: b.find("Ada"))


def test_serve_reports_its_health_and_shuts_down_cleanly(serve):
    relay = serve("--space", "haunted_house")
    assert re.fullmatch(r"ws://127\.0\.0\.1:\d+", relay.url) and fetch(relay.url, "/health") == "ok\n"
    client = Bare(relay.url + "/anywhere")
    assert next(client.messages()).rules == {"default": "ask", "fear": "force"}
    command = [sys.executable, "-m", "altiverse", "serve", "--port", relay.url.rpartition(":")[2]]
    second = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert second.returncode == 1 and re.fullmatch(r"cannot listen on 127\.0\.0\.1:\d+: .*\n", second.stderr)
    relay.send_signal(signal.SIGTERM)
    assert client.farewell().code == 1001 and relay.wait(10) == 0 and relay.log() == ""


def test_requests_cannot_use_up_their_victims_allowance(space, caplog):
    client = Bare(space[0], "sesame").offer()
    client.say(*[e.InductionAsked("fear", 1.0, ticket=f"{client.id}{count}") for count in range(200)], id=space[1])
    eventually(lambda: "inductions a second of one avatar" in caplog.text)


@pytest.mark.parametrize("forgery", ["key", "nonce", "purpose", "junk", "text"])
def test_a_key_must_be_proved_for_this_very_connection(host, forgery):
    secret, me = os.urandom(16), Identity()
    with connect(host().url, proxy=None) as socket:
        socket.send(pack(Hello(messages.VERSION, secret, "", "", False)))
        nonce = unpack(messages.CHALLENGE, socket.recv(10)).nonce
        purpose = f"play {messages.client_of(bytes(16) if forgery == 'purpose' else secret)}"
        signature = sign(me, purpose, bytes(32) if forgery == "nonce" else nonce)
        proof = pack(messages.Proof((Identity() if forgery == "key" else me).key, signature))
        socket.send({"junk": proof[:-1], "text": "hello"}.get(forgery, proof))
        with pytest.raises(ConnectionClosed) as closed:
            socket.recv(10)
    assert closed.value.rcvd.code == Refusal.MALFORMED

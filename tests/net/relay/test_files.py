"""What a relay does with the sockets that carry files."""

import contextlib
import logging
import os

import pytest
from hypothesis import given, settings, strategies as st
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from altiverse import ModelShared
from altiverse.net.protocol.files import LARGEST_FILE, NO_TICKET, NOT_HERE, TOO_LARGE, Download, Upload, name_of
from altiverse.net.protocol.messages import FileName, Refusal, pack
from altiverse.net.relay.files import store

DATA = os.urandom(50_000)
FILE = name_of(DATA)


def exchange(url, *sent, wanted=None):
    """The close code, and the bytes that came after the first answer."""
    received = []
    with connect(url, proxy=None) as socket, contextlib.suppress(ConnectionClosed):
        for message in sent:
            socket.send(message)
        while sum(map(len, received[1:])) != wanted:
            received.append(socket.recv(30))
    return socket.close_code, b"".join(received[1:])


@pytest.fixture
def member(party, host):
    """Joins a space, with an avatar for each file that it says it shares. Returns the world and its ticket."""
    relay = host()

    def join(*shared, space="hall"):
        world = party.join(f"{relay.url}/{space}")
        for file in shared:
            world.store.events.issue(world.spawn("Ada", autonomous=False).row, ModelShared(file.digest, file.size))
        client = world.connection.client
        party.until(lambda: client.admission and (room := relay.relay.rooms[space]) and client.name in room.viewers)
        party.until(lambda: len(relay.relay.rooms[space].viewers[client.name].offered) == len(shared))
        return world, client.admission.ticket.secret

    join.url, join.relay = relay.url, relay.relay
    return join


def test_files_are_only_for_those_who_are_in_the_space_now(party, member):
    (owner, ours), (guest, theirs), (_, outsiders) = member(FILE), member(), member(space="yard")

    def fetch(ticket):
        return exchange(member.url, pack(Download(ticket, FILE)), wanted=len(DATA))

    assert fetch(theirs) == (NOT_HERE, b"")
    assert exchange(member.url, pack(Upload(theirs, FILE)), DATA)[0] == NOT_HERE
    assert exchange(member.url, pack(Upload(ours, FILE)), DATA[::-1])[0] == Refusal.MALFORMED
    assert exchange(member.url, pack(Upload(ours, FILE)), DATA + b"!")[0] == Refusal.MALFORMED
    assert exchange(member.url, pack(Upload(ours, FILE)), DATA)[0] == 1000
    assert fetch(theirs)[1] == DATA
    assert (fetch(outsiders), fetch(bytes(16))) == ((NOT_HERE, b""), (NO_TICKET, b""))
    party.part(guest)
    party.until(lambda: len(member.relay.rooms["hall"].viewers) == 1)
    assert fetch(theirs) == (NO_TICKET, b"")
    _, newcomers = member()
    party.part(owner)
    party.until(lambda: not member.relay.rooms["hall"].residents)
    assert fetch(newcomers) == (NOT_HERE, b""), "a model leaves with its owner"


def test_what_is_past_a_limit_is_refused_before_it_is_sent(member, monkeypatch):
    huge, large = FileName(bytes(32), LARGEST_FILE + 1), [FileName(bytes([n]) * 32, LARGEST_FILE) for n in range(3)]
    _, ticket = member(huge, *large)
    assert exchange(member.url, pack(Upload(ticket, huge)))[0] == TOO_LARGE
    with connect(member.url, proxy=None) as first, connect(member.url, proxy=None) as second:
        for socket, file in zip((first, second), large, strict=False):
            socket.send(pack(Upload(ticket, file)))
            socket.recv(30)
        assert exchange(member.url, pack(Upload(ticket, large[2])))[0] == Refusal.FULL
    monkeypatch.setattr(store, "REQUESTS_A_SECOND", 0.001)
    _, ticket = member()
    codes = [exchange(member.url, pack(Download(ticket, FILE)))[0] for _ in range(store.REQUEST_BURST + 1)]
    assert codes == [NOT_HERE] * store.REQUEST_BURST + [Refusal.FLOOD]


def test_damaged_requests_are_refused_and_harm_nobody(party, member, monkeypatch, caplog):
    monkeypatch.setattr(store, "REQUEST_BURST", 1000)
    world, ticket = member(FILE)
    requests = [pack(kind(ticket, FILE)) for kind in (Upload, Download)]

    @settings(max_examples=120)
    @given(st.sampled_from(requests), st.integers(2, len(requests[0])), st.binary(max_size=6), st.integers(0, 6))
    def send(request, at, junk, cut):
        world.step(0)
        code, data = exchange(member.url, request[:at] + junk + request[at + cut :], junk, "text")
        assert code in (Refusal.MALFORMED, NO_TICKET, NOT_HERE, TOO_LARGE) and not data

    send()
    assert not [record for record in caplog.records if record.levelno >= logging.ERROR]
    assert exchange(member.url, requests[0], DATA)[0] == 1000

"""Whispers, and word of whether a line has been delivered."""

import contextlib
import random

import pytest

from altiverse import AltiverseError, Event, Spoke, Whispered
from altiverse.net.protocol import messages
from altiverse.net.protocol.messages import Confirm, Receipt, Whisper, pack, unpack
from altiverse.net.protocol.wire import ProtocolError
from altiverse.net.recording import RecordingWriter
from altiverse.replication import deliveries
from benchmarks.proxy import Proxy
from tests.net.protocol.test_wire import mutations
from tests.net.relay.test_trust import Bare, bare_clients_are_closed  # noqa: F401
from tests.net.test_outages import nats  # noqa: F401


def lines_in(world):
    found = []
    world.on(Event, lambda event: hasattr(event, "text") and found.append(event.text))
    return found


def pair(party, first, second):
    a, b = party.join(first), party.join(second)
    ada, bob = a.spawn("Ada", autonomous=False), b.spawn("Bob", position=(900, 0, 0), autonomous=False)
    party.until(lambda: a.find("Bob") and b.find("Ada"))
    return a, b, ada, bob


def settled(party, playing):
    party.until(lambda: playing.done)
    return playing.status


@pytest.mark.parametrize("relays", [1, 2])
def test_a_whisper_is_sent_to_its_hearer_alone_and_never_recorded(party, host, request, tmp_path, monkeypatch, relays):
    settings = {}
    if relays == 2:
        start = request.getfixturevalue("nats")
        start()
        settings["nats"] = start.url
    urls = [host(**settings).url for _ in range(relays)]
    a, b, ada, bob = pair(party, urls[0], urls[-1])
    heard, whispers, written, write = lines_in(b), [], [], RecordingWriter.write
    b.on(Whispered, whispers.append)
    monkeypatch.setattr(RecordingWriter, "write", lambda *given: (written.append(repr(given[-1])), write(*given)))
    spies = [Bare(url).offer() for url in urls]
    party.until(lambda: len(a.people) == 1 + relays)
    with a.record(tmp_path / "a.rec"), b.record(tmp_path / "b.rec"):
        sent = [ada.whisper(a.find("Bob"), f"secret {count} 秘密") for count in range(5)]
        assert [settled(party, each) for each in sent] == ["finished"] * 5
        assert ada.speech is None and b.find("Ada").speech is None
        ada.say("aloud")
        party.until(lambda: "aloud" in heard)
    assert heard == [*(f"secret {count} 秘密" for count in range(5)), "aloud"]
    assert (whispers[0].avatar, whispers[0].target) == (b.find("Ada"), bob)
    assert "aloud" in str(written) and "secret" not in str(written)
    for spy in [*spies, Bare(urls[-1])]:  # the last comes afterwards
        got = b""
        while b"aloud" not in got and (spy in spies or b"Ada" not in got):
            got += spy.socket.recv(10)
        assert b"secret" not in got


def test_the_muted_are_not_heard_and_not_told(party, host):
    url = host().url
    a, b, ada, _ = pair(party, url, url)
    heard, puppet = lines_in(b), a.spawn("Puppet", id="npc")
    party.until(lambda: b.find("Puppet"))
    for mark in ("muted", "blocked"):
        setattr(b.people[0], mark, True)
        assert [settled(party, each.whisper(a.people[0], mark)) for each in (ada, puppet)] == ["finished"] * 2
        setattr(b.people[0], mark, False)
    settled(party, ada.whisper(a.people[0], "again"))
    assert heard == ["again"]


def test_a_cut_delays_lines_and_whispers_and_a_dead_relay_fails_them(party, host, monkeypatch):
    relay = host()
    with Proxy(relay.url, 0, 0) as proxy:
        a, b, ada, _ = pair(party, proxy.url, relay.url)
        heard, lines = lines_in(b), []
        a.on(Spoke, lambda event: lines.append(a.connection.delivery(event)))
        proxy.cut(1.0)
        party.until(lambda: not a.connection.connected)
        for count in range(6):  # more than is kept for the relay
            ada.say(f"{count}" + "語" * 999)
        whisper = ada.whisper(a.find("Bob"), "psst")
        a.step(0)
        assert not whisper.done and len(lines) == 6 and not any(line.done for line in lines)
        assert [settled(party, each) for each in (whisper, lines[0], lines[-1])] == ["finished", "failed", "finished"]
        party.until(lambda: "5" + "語" * 999 in heard)
        assert heard.count("psst") == 1
        assert [text[0] for text in heard if text != "psst"] == [str(n) for n in range(6) if not lines[n].failed]
        relay.close()
        party.until(lambda: not a.connection.connected)
        monkeypatch.setattr(deliveries, "PATIENCE", 0.1)
        ada.say("anyone?")
        assert settled(party, ada.whisper(a.find("Bob"), "psst")) == "failed" and not lines[-1].done
        a.connection.close()
        assert lines[-1].failed


def test_what_cannot_be_whispered_says_why(party, host):
    url = host().url
    a, b, ada, _ = pair(party, url, url)
    bob, person, own, heard = a.find("Bob"), a.people[0], a.spawn("Cy"), lines_in(a)
    for to, text, why in [(bob, "x" * 1001, "1,000"), (bob, " ", "words"), ("Bob", "x", "Person"), (ada, "x", "other")]:
        with pytest.raises(AltiverseError, match=why):
            ada.whisper(to, text)
    assert ada.whisper(own, "here").status == "finished"
    a.step(0)
    assert heard == ["here"]
    sent = [ada.whisper(bob, "x") for _ in range(65)]
    assert "64" in sent[-1].reason and not sent[-2].done
    party.part(b)
    party.until(lambda: bob.removed)
    assert ada.whisper(bob, "x").reason == ada.whisper(person, "x").reason == "they have left"


def test_a_relay_refuses_floods_and_false_names(host):
    url = host().url
    mal, bob = Bare(url).offer(), Bare(url).offer()
    mal.meet(bob.id)
    me, to = mal.id.partition("#")[0], bob.id.partition("#")[0]
    mal.socket.send(pack(Whisper(0, to, bob.id, "", "as Bob")))
    mal.socket.send(pack(Whisper(1, "nobody", mal.id, "", "lost")))
    for number in range(2, 200):
        mal.socket.send(pack(Whisper(number, to, mal.id, "", "hi", sender="the host")))
    refusals = (each.refusal for each in mal.messages() if isinstance(each, Receipt))
    assert "yours" in next(refusals) and "left" in next(refusals) and "10 whispers a second" in next(refusals)
    first = next(each for each in bob.messages() if isinstance(each, Whisper))
    assert (first.text, first.sender) == ("hi", me)
    mal.socket.send(pack(Whisper(200, to, mal.id, "", "x" * 1001)))
    assert mal.farewell().code == messages.Refusal.MALFORMED


def test_noise_in_the_new_messages_harms_neither_a_relay_nor_a_game(party, host, caplog):
    url = host().url
    world, mal, chance = party.join(url), Bare(url).offer(), random.Random(4)
    world.spawn("Bob")
    party.until(lambda: world.find("Someone"))
    heard, to, me = lines_in(world), world.connection.client.name, mal.id.partition("#")[0]
    samples = Whisper(5, to, mal.id, f"{to}#1", "hello", me), Receipt(1, to, "no", me), Confirm(1, mal.id)
    refused = 0
    for data in (data for sample in samples for data in mutations(pack(sample), chance, 1500)):
        refused += 1
        with contextlib.suppress(ProtocolError):
            if isinstance(message := unpack(messages.UPWARD, data), Whisper | Receipt):
                world.connection._deliveries.take(message)  # as from a relay that checks nothing
            mal.socket.send(data)
            refused -= 1
    mal.socket.send(pack(Confirm(77777, mal.id)))
    assert Receipt(77777, me) in mal.messages()
    party.run(0.1)
    assert 0 < refused < 4500 and heard and world.connection.connected
    assert not [record for record in caplog.records if record.exc_info]

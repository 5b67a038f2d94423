"""Inductions between games: who is named, what is refused, and what is left when the sender has gone."""

import contextlib
import json

import pytest
from websockets.sync.client import connect

from altiverse import AltiverseError
from benchmarks.proxy import Proxy
from tests.net.test_outages import nats  # noqa: F401
from tests.worlds import write_pack


def meet(party, url, **options):
    """Ada's world, Mal's, and Ada as Mal sees her."""
    a, b = party.join(url, **options), party.join(url, **options)
    ada, mal = a.spawn("Ada"), b.spawn("Mal", position=(9, 0, 0))
    return ada, mal, party.until(lambda: a.find("Mal") and b.find("Ada"))


def answered(party, *effects):
    party.until(lambda: all(effect.status != "pending" for effect in effects))
    return [effect.status for effect in effects]


def test_the_source_is_whoever_sent_it_and_a_block_holds_under_any_source(party, host):
    url = host().url
    ada, mal, seen = meet(party, url)
    a, b = party.worlds
    c = party.join(url)
    c.spawn("Bob", position=(-9, 0, 0), id="bob"), c.add_item("cup", id="cup")
    cup = party.until(lambda: a.find("Bob") and a.find("cup") and b.find("cup"))
    answered(party, *(seen.induce("angry", source=source) for source in (None, "Bob", cup, "cursed_skull")))
    assert [(each.source, each.sender) for each in ada.effects] == [(a.find("Mal"),) * 2] * 4
    ada.consent.block("Mal")
    assert not ada.effects
    b.remove(mal)
    assert answered(party, seen.induce("angry")) == ["refused"]
    sources = (None, "Bob", b.spawn("Decoy"), b.spawn("Other", id="other"), b.add_item("cursed_skull", (0, 0, 1)))
    assert answered(party, *(seen.induce("fear", 0.5, source=source) for source in sources)) == ["refused"] * 5
    assert answered(party, c.find("Ada").induce("happy")) == ["active"]
    assert [each.source for each in ada.effects] == [a.find("Bob")]


def test_a_sender_with_no_avatar_can_be_blocked_and_its_effects_go_with_it(party, host):
    url = host().url
    a, b, c = party.join(url), party.join(url), party.join(url)
    ada = a.spawn("Ada")
    party.until(lambda: b.find("Ada") and c.find("Ada"))
    for world in (b, c):
        answered(party, world.find("Ada").induce("sad", hold=None))
    ada.consent.block(ada.effects[0].source)
    assert answered(party, b.find("Ada").induce("sad")) == ["refused"] and len(ada.effects) == 1
    party.part(c)
    party.until(lambda: not ada.effects, patience=3)


def test_effects_outlast_a_short_cut_and_not_a_long_one_nor_our_own_leaving(party, host):
    url = host().url
    a = party.join(url)
    ada = a.spawn("Ada")
    with Proxy(url) as short, Proxy(url) as long:
        for proxy, mood in ((short, "sad"), (long, "shy")):
            world = party.join(proxy.url)
            answered(party, party.until(lambda world=world: world.find("Ada")).induce(mood, 0.4, hold=None))
        short.cut(0.5), long.cut(60)
        party.until(lambda: "shy" not in ada.moods)
        party.run(1)
        assert ada.moods == {"sad": 0.4}
        a.connection.close()
        assert not ada.effects


def test_a_sender_has_few_slots_and_cannot_root_anyone(party, host):
    ada, _, seen = meet(party, host().url)
    asked = [seen.induce("happy", 0.005, None, source=f"s{n}", set={"speed": 0}) for n in range(20)]
    assert answered(party, *asked).count("active") == 4 and ada.variables == {"speed": 0.5}
    assert {ada.induce("sad", source=f"own {n}").status for n in range(64)} == {"active"}
    walk = ada.walk_to((0, 0, -1))
    party.until(lambda: walk.status == "finished", haste=20)


def test_a_space_that_forces_the_mood_lets_it_root(party, host):
    ada, _, seen = meet(party, host("haunted_house").url)
    answered(party, seen.induce("fear", set={"speed": 0}))
    assert ada.variables == {"speed": 0}


def test_players_are_asked_about_and_items_do_what_our_own_packs_say(party, host, tmp_path):
    trap = "triggers: [{on: enter, induce: {mood: sad, level: 0.5, hold: 9, set: {speed: %s}}}]"
    url = host().url
    a = party.join(url, content=write_pack(tmp_path / "a", items__trap=trap % 0, items__rug=trap % 0.9))
    b = party.join(url, content=write_pack(tmp_path / "b", **{f"items__{k}": trap % 0 for k in ("trap", "rug", "pit")}))
    ada, _ = a.spawn("Ada"), b.spawn("Mal", position=(9, 0, 0))
    ada.consent.players = "ask"
    seen = party.until(lambda: b.find("Ada"))
    for kind, status, speed in (("trap", "active", 0), ("rug", "active", 0.9), ("pit", "pending", 0.5)):
        item = b.add_item(kind, (0, 0, 1))
        (effect,) = party.until(lambda: ada.effects)
        assert (effect.status, effect.variables["speed"]) == (status, speed)
        assert (effect.source.kind, effect.sender.name) == (kind, "Mal")
        b.remove(item), ada.shake_off()
    far = b.add_item("trap", (50, 0, 0))
    for hold in (9, None):
        seen.induce("sad", 0.5, hold, source=far, set={"speed": 0})
        (effect,) = party.until(lambda: ada.effects)
        assert (effect.status, effect.variables) == ("pending", {"speed": 0.5})
        ada.shake_off()
    assert ada.induce("happy").status == "active"


def test_a_yes_is_not_stretched_by_a_repeat(party, host):
    ada, mal, seen = meet(party, host().url)
    ada.consent.players = "ask"
    seen.induce("angry", 0.2, source=mal)
    party.until(lambda: ada.effects)[0].accept()
    seen.induce("angry", 1, None, source=mal)
    party.until(lambda: len(ada.effects) == 2)
    assert ada.effects[1].status == "pending" and ada.moods["angry"] <= 0.2


def test_a_blocked_players_items_and_moods_do_nothing(party, host, tmp_path):
    pack = write_pack(tmp_path, items__gong="triggers: [{on: enter, gesture: bow, repeat: 1}]")
    ada, mal, _ = meet(party, host().url, content=pack)
    a, b = party.worlds

    def bowing():
        return any(take.event.gesture == "bow" for take in a.mind.gestures.under_way(ada.row))

    ada.consent.block("Mal")
    b.add_item("gong", (0, 0, 1), id="gong"), mal.teleport((1, 0, 0)), mal.set_mood("sad")
    party.until(lambda: a.items and a.find("Mal").moods)
    for _ in range(30):
        a.step(0.5)
        assert not bowing() and not ada.moods
    ada.consent.players = "ask"
    ada.consent.unblock("Mal")
    a.step(1.1)
    assert bowing()
    a.step(15)  # a mood is caught slowly, and not at all from someone who is blocked
    assert not ada.moods
    ada.consent.players = "allow"
    a.step(0.5)
    assert [caught.source.name for caught in ada.caught_moods] == ["Mal"]


def test_json_clients_are_senders_each_by_itself(party, host):
    url = host().url + "/hall"
    ada = party.join(url).spawn("Ada")

    def call(socket, name, /, **args):
        socket.send(json.dumps({"call": name, "args": args}))

    with contextlib.ExitStack() as stack:
        sockets = []
        for name in ("One", "Two"):
            sockets.append(socket := stack.enter_context(connect(url, proxy=None)))
            call(socket, "join", name=name, position=[9, 0, 0])
            party.until(lambda name=name: party.worlds[0].find(name), patience=120)
            for mood in ("sad", "shy", "happy"):
                call(socket, "induce", avatar="Ada", mood=mood, hold=None)
        one, two = sockets
        party.until(lambda: len(ada.effects) == 6)
        ada.consent.block("One")
        assert [effect.source.name for effect in ada.effects] == ["Two"] * 3
        call(one, "add_item", kind="cursed_skull", position=[0, 0, 1])
        party.until(lambda: party.worlds[0].items)
        party.run(0.6)
        assert "fear" not in ada.moods
        two.close()
        party.until(lambda: not ada.effects)


@pytest.mark.parametrize("killed", [False, True])
def test_a_sender_on_another_relay(party, serve, nats, killed):  # noqa: F811
    nats()
    first, second = serve("--nats", nats.url, "--open"), serve("--nats", nats.url, "--open")
    a, b = party.join(first.url + "/hall"), party.join(second.url + "/hall")
    ada, _ = a.spawn("Ada"), b.spawn("Mal", position=(9, 0, 0))
    answered(party, party.until(lambda: b.find("Ada")).induce("sad", hold=None))
    party.run(0 if killed else 6)
    assert [effect.source.name for effect in ada.effects] == ["Mal"]
    if killed:
        second.kill(), second.wait()
    party.part(b)
    party.until(lambda: not ada.effects, patience=15 if killed else 3)


def test_a_sender_cannot_accept_and_a_missing_pack_is_named(party, host, tmp_path, caplog):
    url = host().url
    ada, mal, seen = meet(party, url)
    ada.consent.players = "ask"
    with pytest.raises(AltiverseError, match="only the player who was asked"):
        seen.induce("angry", source=mal).accept()
    pack = write_pack(tmp_path, moods__tipsy="do: {face: smile}", pack=f"{{name: {'Inn' * 20}, version: 3}}")
    party.join(party.worlds[0].connection.url, content=pack).spawn("Cy")
    party.until(lambda: f'{"Inn" * 20}" 3 is missing' in caplog.text, patience=10)

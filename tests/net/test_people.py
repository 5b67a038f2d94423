"""Keys, and what a player chooses about other people."""

import os
import stat

import pytest

from altiverse import AltiverseError, Identity, Spoke, World
from altiverse.people.lookalikes import skeleton_of


def guest(party, url, name, at=(9, 0, 0), **options):
    world = party.join(url, **options)
    return world, world.spawn(name, position=at)


def settled(party, effect):
    party.until(lambda: effect.status != "pending")
    return effect.status


def test_a_key_file_is_made_once_privately_and_a_damaged_one_is_left_alone(tmp_path):
    path = tmp_path / "new" / "me.key"
    assert Identity(path).key == Identity(path).key == World(identity=path).identity.key != World().identity.key
    assert list(path.parent.iterdir()) == [path]
    assert os.name == "nt" or stat.S_IMODE(path.stat().st_mode) == 0o600
    path.write_text("oops")
    with pytest.raises(AltiverseError, match="holds no key"):
        Identity(path)
    assert path.read_text() == "oops"


@pytest.mark.parametrize("other", ["Sam ", "sam", "Sаm", "S\u200bam", "Sarn", "Ｓａｍ", "Sàm", "S a m"])
def test_names_that_look_alike(other):
    assert skeleton_of("Sam") == skeleton_of(other) != skeleton_of("Pam")
    assert skeleton_of("Bill") == skeleton_of("BiII") == skeleton_of("BILL") != skeleton_of("Ball")


def test_a_block_follows_the_key_and_means_gone(party, host):
    url, mal_key, lines = host().url, Identity(), []
    a, ada = guest(party, url, "Ada", (0, 0, 0))
    b, _ = guest(party, url, "Sam", identity=mal_key)
    a.on(Spoke, lambda event: lines.append(event.text))
    ada.consent.block(party.until(lambda: a.find("Sam")))
    assert ada.consent.blocked == {f"Sam#{mal_key.key}"} and not a.find("Sam").visible
    party.part(b)
    party.until(lambda: not a.people and not a.find("Sam"))

    b, mal = guest(party, url, "Angel", (0, 0, 2), identity=mal_key)
    c, sam = guest(party, url, "Sam")
    party.until(lambda: a.find("Angel") and a.find("Sam") and b.find("Ada") and c.find("Ada"))
    assert {person.name: person.blocked for person in a.people} == {"Angel": True, "Sam": False}
    mal.say("boo")
    sam.say("hello")
    assert settled(party, b.find("Ada").induce("angry")) == "refused"
    assert settled(party, c.find("Ada").induce("happy")) == "active"
    party.until(lambda: lines)
    assert lines == ["hello"] and a.find("Sam").visible and not a.find("Angel").visible

    ada.move((0, 0, 1.5))  # nor is he an unseen obstacle
    party.until(lambda: ada.z > 3, haste=5)
    assert abs(ada.x) < 0.01
    a.person(a.find("Angel")).blocked = False
    assert a.find("Angel").visible and not ada.consent.blocked


def test_mute_hide_friends_and_old_blocks_by_name(party, host):
    url, lines = host().url, []
    a, ada = guest(party, url, "Ada", (0, 0, 0))
    b, bob = guest(party, url, "Bob")
    a.on(Spoke, lambda event: lines.append(event.text))
    person = party.until(lambda: a.find("Bob") and b.find("Ada") and a.person(a.find("Bob")))
    assert person.key == b.identity.key
    for muted in (True, False):
        person.muted, person.hidden = muted, not muted
        bob.say(f"muted: {muted}")
        bob.set_mood("happy", 0.5 + muted / 2)
        party.until(lambda: person.avatar.moods.get("happy") == bob.moods.get("happy") == 0.5 + muted / 2)  # noqa: B023
        assert person.avatar.visible == muted
    assert party.until(lambda: lines) == ["muted: False"]

    ada.consent.players, person.friend, ada.consent.trust_friends = "ask", True, True
    c, _ = guest(party, url, person.key)  # a name cannot pass for a key
    party.until(lambda: c.find("Ada"))
    c.find("Ada").induce("sad")
    assert settled(party, b.find("Ada").induce("shy")) == "active"
    party.until(lambda: len(ada.effects) == 2)
    assert {effect.mood: effect.status for effect in ada.effects} == {"shy": "active", "sad": "pending"}
    ada.consent.block("Bob")
    assert person.blocked


def test_everyone_is_listed_and_told_apart(party, host):
    url = host().url
    a, _ = guest(party, url, "Ada", (0, 0, 0))
    b, _ = guest(party, url, "Sam")
    c, _ = guest(party, url, "Sam", (3, 0, 0))
    c.player = c.spawn("Sаm ", position=(5, 0, 0))
    watcher = party.join(url)
    expected = {f"Sam ({b.identity.key[:6]})", f"Sаm ({c.identity.key[:6]})"}
    party.until(lambda: len(a.people) == 3 and {person.label for person in a.people if person.avatar} == expected)
    assert {a.label(avatar) for avatar in a.avatars} == {"Ada", "Sam (NPC)", *expected}
    assert {person.key for person in a.people} == {world.identity.key for world in (b, c, watcher)}
    b.identity = Identity()
    party.until(lambda: b.identity.key in {person.key for person in a.people} and b.connection.connected)
    party.part(watcher)
    party.until(lambda: len(a.people) == 2)


@pytest.mark.parametrize("id", ["cup", None])
def test_a_held_item_stays_when_whoever_added_it_leaves(party, host, id):
    url = host().url
    a, b, c = party.join(url), party.join(url), party.join(url)
    a.add_item("cup", (0, 0.8, 0.6), id=id)
    a.add_item("door", (3, 0, 0))
    bob = b.spawn("Bob")
    cup = party.until(lambda: next((item for item in b.items if item.kind == "cup"), None))
    bob.pick_up(cup, instant=True)
    party.until(lambda: any(item.holder for item in a.items) and len(c.items) == 2)
    party.part(a)
    party.until(lambda: not cup.remote and len(b.items) == len(c.items) == 1)
    assert cup.holder is bob and party.until(lambda: c.items[0].holder).name == "Bob"
    b.remove(cup)
    party.until(lambda: not c.items)

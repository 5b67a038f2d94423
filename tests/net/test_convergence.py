"""Whatever is cut, and whoever comes and goes, games agree once the network is quiet."""

import contextlib
import random
import time

import pytest

from altiverse import Spoke
from altiverse.events import Released, Used, quantise
from benchmarks.proxy import Proxy
from tests.worlds import heard

GRACE = 0.4  # seconds, so that a short test has cuts on both sides of it
MOODS = ("happy", "sad", "angry", "fear")


@pytest.fixture
def url(host, monkeypatch):
    for name in ("net.relay.room.GRACE", "net.protocol.messages.GRACE"):
        monkeypatch.setattr(f"altiverse.{name}", GRACE)
    for name in ("replication.downlink._LONGEST_CUT", "mind.items.placement._OWNER_WAIT"):
        monkeypatch.setattr(f"altiverse.{name}", 2 * GRACE)
    return host().url


@pytest.fixture
def join(party, url):
    """Each game has a line of its own."""
    with contextlib.ExitStack() as stack:

        def join(delay=0.0, **options):
            proxy = stack.enter_context(Proxy(url, delay, delay / 2))
            world = party.join(proxy.url, **options)
            world.proxy = proxy
            return world

        yield join


def view(world):
    """By names and places, since a made-up id differs from game to game."""
    return {
        "moods": {each.name: {mood: quantise(level) for mood, level in each.moods.items()} for each in world.avatars},
        "holding": {avatar.name: sorted(item.kind for item in avatar.holding) for avatar in world.avatars},
        "items": sorted(
            (item.kind, item.open, *((item.holder.name, item.hand) if item.holder else ("", str(item.position))))
            for item in world.items
        ),
    }


def owners(party, id):
    return [world for world in party.worlds if (thing := world.find(id)) and not thing.remote]


def settle(party, shared=()):
    """Until all have agreed for longer than anything waits."""
    deadline, since = time.monotonic() + 15, time.monotonic()
    while time.monotonic() < since + GRACE + 0.3:
        party.run(0.05)
        views = [view(world) for world in party.worlds]
        counts = [len(owners(party, id)) for id in shared if party.worlds[0].find(id)]
        if time.monotonic() > deadline:
            assert all(each == views[0] for each in views), "\n".join(map(str, views))
            assert set(counts) <= {1} and all(world.connection.connected for world in party.worlds)
        if any(each != views[0] for each in views) or set(counts) - {1}:
            since = time.monotonic()
        if not all(world.connection.connected for world in party.worlds):
            since = time.monotonic()


class Story:
    """Games that act at random. Hands act at once, without the walk and the reach, so that races are many."""

    SHARED = ("npc", "door", "cup", "mug")

    def __init__(self, party, join, seed):
        self.party, self.join, self.dice, self.count = party, join, random.Random(seed), 0

    def arrive(self):
        self.count += 1
        dice = self.dice
        world = self.join(dice.choice((0, 0.02, 0.06)), seed=dice.randrange(3))
        world.spawn(f"Player {self.count}", position=(dice.randrange(3), 0, 0), autonomous=False)
        world.add_item("cup", (self.count / 10, 0, 1))
        for id in dice.sample(self.SHARED, 3):
            if id == "npc":
                world.spawn("Host", id=id, autonomous=False)
            else:
                world.add_item("door" if id == "door" else "cup", (2, 0, len(id)), id=id)

    def depart(self):
        if len(self.party.worlds) > 2:
            self.party.part(self.dice.choice(self.party.worlds))

    def cut(self):
        self.dice.choice(self.party.worlds).proxy.cut(self.dice.choice((0, 0.2, 0.7, 1.2)))

    def act(self):
        dice, world = self.dice, self.dice.choice(self.party.worlds)
        me, props = dice.choice([each for each in world.avatars if not each.remote]), world.mind.placement
        free = [item for item in world.items if item.definition.portable and not item.holder]
        deed = dice.choice(("grab", "grab", "grab", "drop", "give", "door", "mood", "induce", "remove"))
        if deed == "grab" and free:
            props.take(me.row, dice.choice(free), dice.choice(("left", "right")))
        elif deed == "drop" and me.holding:
            props.let_fall(me.row, me.holding[0])
        elif deed == "give" and me.holding and (others := [each for each in world.avatars if each is not me]):
            item = me.holding[0]
            world.store.events.issue(me.row, Released(item.id, item.hand, (1, 1, 0), receiver=dice.choice(others).id))
        elif deed == "door" and world.find("door"):
            world.store.events.issue(me.row, Used("door"))
        elif deed == "mood":
            me.set_mood(dice.choice(MOODS), dice.randrange(5) / 4, mix=dice.random() < 0.5)
        elif deed == "induce":
            dice.choice(world.avatars).induce(dice.choice(MOODS), 0.5, hold=None, source=me)
        elif deed == "remove" and dice.random() < 0.3 and (ours := [item for item in world.items if not item.remote]):
            world.remove(dice.choice(ours))

    def tell(self, beats):
        for _ in range(3):
            self.arrive()
        for _ in range(beats):
            self.dice.choices((self.act, self.cut, self.arrive, self.depart), (30, 3, len(self.party.worlds) < 4, 1))[
                0
            ]()
            self.party.run(1 / 30)
        for world in self.party.worlds:
            world.proxy.cut(0) if self.dice.random() < 0.3 else None


@pytest.mark.parametrize("seed", range(3))
def test_all_agree_on_every_holder_door_and_mood(party, join, seed, caplog):
    Story(party, join, seed).tell(120)
    settle(party, Story.SHARED)
    join()  # and so does someone who saw none of it
    settle(party, Story.SHARED)
    assert "skipping" not in caplog.text


def test_an_inherited_item_comes_back_with_its_heir_after_a_long_cut(party, join):
    maker, heir = join(), join()
    maker.add_item("cup", (1, 0, 0))
    bob = heir.spawn("Bob", autonomous=False)
    bob.pick_up(party.until(lambda: heir.items)[0])
    party.until(lambda: maker.items[0].holder, haste=10)
    party.part(maker)
    party.until(lambda: not heir.items[0].remote)
    watcher = join()
    party.until(lambda: watcher.items)
    heir.proxy.cut(3 * GRACE)
    party.until(lambda: not watcher.items)
    party.until(lambda: watcher.items)


def test_an_item_that_its_maker_removes_during_a_cut_stays_with_its_heir(party, join):
    maker, heir = join(), join()
    cup = maker.add_item("cup", (1, 0, 0))
    heir.spawn("Bob", autonomous=False).pick_up(party.until(lambda: heir.items)[0])
    party.until(lambda: cup.holder, haste=10)
    maker.proxy.cut(60)
    party.until(lambda: not heir.items[0].remote)
    maker.remove(cup)
    maker.proxy.cut(0)
    settle(party)
    assert [item.holder.name for item in maker.items] == ["Bob"]


@pytest.mark.parametrize("who", ["owner", "holder"])
def test_a_cup_can_be_picked_up_again_after_a_long_cut(party, join, who):
    a, b = join(), join()
    ada, bob = a.spawn("Ada", autonomous=False), b.spawn("Bob", position=(0, 0, 2), autonomous=False)
    cup = a.add_item("cup", (0, 0.8, 2.5), id="cup")
    bob.pick_up(party.until(lambda: a.find("Bob") and b.find("cup")))
    party.until(lambda: cup.holder, haste=10)
    cut, other, missed = (a, b, "Ada") if who == "owner" else (b, a, "Bob")
    party.until(lambda: cut.proxy.cut(0.3) or not other.find(missed))
    settle(party)
    if bob.holding:
        dropping = bob.drop(bob.holding[0])
        party.until(lambda: dropping.done and not cup.holder, haste=10)
    ada.pick_up(cup)
    party.until(lambda: b.find("cup").holder is b.find("Ada"), haste=10)


@pytest.mark.parametrize(
    ("who", "given_up"), [("speaker", False), ("speaker", True), ("hearer", False), ("hearer", True)]
)
def test_chat_from_a_cut_is_heard_once_and_shown_in_turn(party, join, monkeypatch, who, given_up):
    if not given_up:
        monkeypatch.undo()
    a, b = join(), join()
    ada = a.spawn("Ada", autonomous=False)
    party.until(lambda: b.find("Ada"))
    spoken, shown, lines = heard(b, Spoke), [], ["One", "Two", "Three"]
    ada.say("Before")
    party.until(lambda: spoken and not b.find("Ada").speech)
    cut = a if who == "speaker" else b
    cut.proxy.cut(60)
    party.until(lambda: not cut.connection.connected)
    for line in lines:
        ada.say(line)
        for count in range(100):  # more than a story keeps of other moments
            ada.set_mood("happy", count % 2)
        party.run(0.3)
    party.until(lambda: not ada.speech and not (given_up and b.find("Ada")))
    party.run(0.6)
    cut.proxy.cut(0)
    party.until(lambda: len(spoken) > 3)
    ada.say("After")
    party.until(lambda: shown.append(b.find("Ada").speech) or shown[-2:] == ["After", None], 4)
    assert [event.text for event in spoken] == ["Before", *lines, "After"]
    assert list(dict.fromkeys(shown))[:4] == [*lines, "After"]
    newcomer = join()
    overheard = heard(newcomer, Spoke)
    party.until(lambda: newcomer.find("Ada"))
    assert not overheard

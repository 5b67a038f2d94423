"""A game's own events, muscles and bones, through a real relay and a recording."""

import enum
from typing import Annotated, Literal

import msgspec
import numpy as np
import pytest
from msgspec import Meta

from altiverse import AltiverseError, Event, GameEvent, Replay, World
from altiverse.game_events import GameMoment
from altiverse.net.protocol.codec import KINDS, decode
from altiverse.net.protocol.wire import ProtocolError, Writer
from tests.worlds import heard, run


class Element(enum.Enum):
    FIRE = "fire"


class Cast(GameEvent):
    power: Annotated[float, Meta(ge=0, le=1)]
    source: str = ""
    aim: tuple[float, float, float] = (0, 0, 0)
    element: Element | None = None
    rune: bytes = b""


class Health(GameEvent):
    lasts = True
    points: int


def test_they_reach_those_who_know_them_and_only_what_lasts_reaches_latecomers(party, host, caplog):
    url = host().url + "/hall"
    owner, friend, stranger = (party.join(url) for _ in range(3))
    casts, everything = heard(friend, Cast), heard(stranger, Event)
    bob = friend.spawn("Bob")
    party.until(lambda: owner.find("Bob") and stranger.find("Bob"))
    ada, cup = owner.spawn("Ada"), owner.add_item("cup", id="cup")
    owner.issue(ada, Cast(np.float32(0.5), "cup", np.arange(3), Element.FIRE, b"\xff", target=owner.find("Bob")))
    owner.issue(cup, Cast(1))
    party.until(lambda: len(casts) == 2)
    first, second = sorted(casts, key=lambda cast: cast.power)
    assert (first.avatar, first.target, second.avatar, second.issuer) == (
        friend.find("Ada"),
        bob,
        None,
        friend.find("cup"),
    )
    assert (first.source, first.aim, first.element, first.rune) == ("cup", (0, 1, 2), Element.FIRE, b"\xff")
    with pytest.raises(AltiverseError, match="another client"):
        friend.issue(first.avatar, Cast(1))

    for frame in range(301):  # far faster than a relay allows
        owner.issue(ada, Health(frame))
        ada.set_muscles({"jawOpen": frame / 600})
        ada.set_bone_rotation("head", (0, frame * 0.3, 0))
        owner.step(0.002)
    party.run(0.3)
    late = party.join(url)
    late_casts, healths = heard(late, Cast), heard(late, Health)
    for world in (friend, late):
        seen = party.until(lambda world=world: world.find("Ada"))
        party.until(lambda world=world, seen=seen: getattr(world.latest(seen, Health), "points", 0) == 300)
        party.run(0.2)
        assert (seen.muscles["jawOpen"], *seen.bone_rotation("head")) == pytest.approx(
            (0.5, 0, 0.707, 0, 0.707), abs=0.01
        )
    assert (late_casts, healths[-1].points, len(casts)) == ([], 300, 2)
    assert not [event for event in everything if isinstance(event, GameEvent | GameMoment)]
    assert owner.connection.connected and caplog.text == ""


def test_a_replay_skips_what_is_unknown_or_out_of_its_own_bounds(tmp_path, caplog):
    with World() as world:
        world.record(tmp_path / "a.rec")
        ada = world.spawn("Ada")
        world.issue(ada, Health(7))
        for power in (0.2, 0.9):
            run(world, 1)
            world.issue(ada, Cast(power))
        world.step(30)
    fields = [("power", Annotated[float, Meta(le=0.5)]), ("added", Literal["a", "b"], "b")]
    casts = heard(world := World(), msgspec.defstruct("Cast", fields, bases=(GameEvent,)))
    with Replay(tmp_path / "a.rec", world) as replay:
        replay.step(3)
        assert [(cast.time, cast.power, cast.added, cast.avatar.name) for cast in casts] == [(1, 0.2, "b", "Ada")]
        assert "skipping a Cast event" in caplog.text
        replay.seek(31)
        assert world.latest(world.find("Ada"), Health).points == 7


def test_what_could_not_be_sent_is_refused_at_once():
    world = World()
    ada, casts = world.spawn("Ada"), heard(world, Cast)
    for message, event in {
        "<= 1": Cast(2),
        "finite": Cast(1, aim=(0, np.nan, 0)),
        "limit is 512": Cast(1, "x" * 600),
        "Expected `str`": Cast(1, 5),
        "another kind": msgspec.defstruct("Cast", [], bases=(GameEvent,))(),
        "goes in `target`": msgspec.defstruct("Hit", [("who", object)], bases=(GameEvent,))(ada),
        'cannot declare "time"': msgspec.defstruct("Lap", [("time", float)], bases=(GameEvent,))(1.0),
    }.items():
        with pytest.raises(AltiverseError, match=message):
            world.issue(ada, event)
    with pytest.raises(AltiverseError, match="60 events"):
        for _ in range(241):
            world.issue(ada, Cast(1))
    world.step(1)
    world.issue(ada, Cast(1))
    assert len(casts) == 240


def test_a_relay_cannot_be_made_to_read_a_larger_one():
    out = Writer()
    out.whole(KINDS.index(GameMoment)), out.name("Cast"), out.blob(bytes(513)), out.whole(0)
    with pytest.raises(ProtocolError, match="512 bytes"):
        decode(bytes(out.data))

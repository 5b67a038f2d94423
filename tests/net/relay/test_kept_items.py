"""The items of a persistent space, as games come and go and the relay restarts."""

from urllib.parse import urlsplit

import pytest


@pytest.fixture
def hall(host, tmp_path):
    return lambda port=0: host(data=tmp_path / "data", persistent={"lounge"}, port=port)


def places(world):
    return sorted((item.kind, round(item.position[0])) for item in world.items)


def owns_all(world):
    return not any(item.remote for item in world.items)


def test_an_item_waits_for_a_game_that_knows_its_kind(party, hall, tmp_path):
    (folder := tmp_path / "club" / "items").mkdir(parents=True)
    (folder / "lantern.yaml").write_text("size: [0.1, 0.1, 0.1]\n")
    relay = hall()
    a, b = party.join(relay.url, content=[folder.parent]), party.join(relay.url)
    a.add_item("lantern", (1, 0, 0)), a.add_item("cup", (2, 0, 0))
    party.until(lambda: len(b.items) == 2)
    party.part(a)
    party.until(lambda: [item.kind for item in b.items if item.remote] == ["lantern"])
    party.part(b)
    relay.close()
    c = party.join(hall().url, content=[folder.parent])
    party.until(lambda: places(c) == [("cup", 2), ("lantern", 1)] and owns_all(c))


def test_coming_back_does_not_double_the_items_that_have_no_id(party, hall):
    url = hall().url
    a, b = party.join(url), party.join(url)
    cup = a.add_item("cup", (1, 0, 0))
    party.until(lambda: b.items)
    for visit in (2, 3):
        a.connection.close()
        party.until(lambda: owns_all(b))
        b.items[0].position = (visit, 0, 0)
        a.connect(url)
        party.until(lambda visit=visit: places(a) == places(b) == [("cup", visit)] and cup.remote)
        b.connection.close()
        party.until(lambda: not cup.remote and not b.items)  # what it inherited stays in the space
        b.connect(url)
        party.until(lambda visit=visit: places(b) == [("cup", visit)])
    assert a.items[0] is cup


def test_what_is_done_while_the_relay_is_down_stands(party, hall):
    relay = hall()
    a, b = party.join(relay.url), party.join(relay.url)
    cup, spare, chair = a.add_item("cup", (1, 0, 0)), a.add_item("cup", (2, 0, 0)), a.add_item("chair", id="chair")
    party.until(lambda: len(b.items) == 3)
    relay.close()
    party.until(lambda: not a.connection.connected and not b.connection.connected)
    cup.position = (7, 0, 0)
    a.remove(spare), a.remove(chair)
    hall(urlsplit(relay.url).port)
    party.until(lambda: places(a) == places(b) == [("cup", 7)])
    assert not cup.remote


def test_a_player_comes_back_holding_the_one_item_that_they_left_with(party, hall):
    url = hall().url
    a, b = party.join(url), party.join(url)
    ada, cup = a.spawn("Ada", autonomous=False), a.add_item("cup", (0, 1, 0.4))
    ada.pick_up(cup)
    party.until(lambda: b.items and b.items[0].holder, haste=4)
    a.connection.close()
    party.until(lambda: owns_all(b) and not b.avatars)
    a.connect(url)
    party.until(lambda: cup.remote and len(b.items) == 1 and b.items[0].holder, patience=10)
    assert list(a.items) == [cup] and cup.holder is ada

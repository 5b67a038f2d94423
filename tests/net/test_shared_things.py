"""What another client can and cannot do to our items: from afar, and under the same id."""

import math

import pytest

from altiverse import AltiverseError, World
from altiverse.events import Released, Used
from tests.worlds import heard, run, run_until, write_pack


@pytest.fixture
def pack(tmp_path):
    steps = {
        f"gestures__just_{step}": f"mode: sequence\nstates:\n  work: {{duration: 0.2, do: {{{step}: true}}}}"
        for step in ("use", "grab", "release")
    }
    return write_pack(tmp_path / "pack", items__shrine="extends: jukebox\nuse: bow", **steps)


@pytest.mark.parametrize("place", [(900, 0, 0), (0, 0, 4), (0, 9, 0.5), (0, -9, 0.5)])
def test_no_step_works_out_of_reach(compiled, pack, place):
    with World(content=pack) as world:
        ada, bob = world.spawn("Ada", autonomous=False), world.spawn("Bob", position=place, autonomous=False)
        door, cup, ours = (world.add_item(*each) for each in (("door", place), ("cup", place), ("cup", (0, 1, 0.4))))
        near = ada.play("just_grab", target=ours)
        run_until(world, lambda: near.done)
        for gesture, target in (("just_use", door), ("just_grab", cup), ("just_release", bob)):
            task = ada.play(gesture, target=target)
            run(world, 0.5)
            assert (task.status, task.reason) == ("failed", "it is out of reach")
        assert not door.open and ada.holding == [ours] and not bob.holding


def test_an_item_that_is_used_with_a_gesture_is_walked_to(compiled, pack):
    with World(content=pack) as world:
        ada, shrine, used = world.spawn("Ada"), world.add_item("shrine", (5, 0, 3)), heard(world, Used)
        task = ada.use(shrine)
        run_until(world, lambda: task.done)
        assert task.status == "finished" and len(used) == 1 and math.dist(ada.position, shrine.position) < 1.5


def test_a_game_that_skips_the_check_opens_and_gives_nothing_from_afar(party, host):
    url = host().url
    a, b = party.join(url), party.join(url)
    ada, door = a.spawn("Ada"), a.add_item("door", (3, 0, 0), id="door")
    zed, cup = b.spawn("Zed", position=(35, 0, 0)), b.add_item("cup", (35, 1, 0))
    party.until(lambda: b.find("door") and b.find("Ada") and a.find("Zed") and len(a.items) == 2)
    b.mind.placement.take(zed.row, cup, "right")
    b.store.events.issue(zed.row, Used("door"))
    b.store.events.issue(zed.row, Released(cup.id, "right", (35, 1, 0), receiver=b.find("Ada").id))
    party.run(1.2)
    assert not door.open and not ada.holding
    zed.teleport((3, 0, 1))
    b.store.events.issue(zed.row, Used("door"))
    party.until(lambda: door.open)


def kinds(world):
    return sorted(item.kind for item in world.items)


@pytest.mark.parametrize("added", ["before", "after"])
@pytest.mark.parametrize("theirs", ["cup", "avatar"])
def test_another_kind_of_thing_with_our_id_leaves_ours_alone(party, host, added, theirs):
    url = host().url
    b, watcher = party.join(url), party.join(url)
    bob = b.spawn("Bob", id="door" if theirs == "avatar" else None)
    if theirs == "cup":
        b.mind.placement.take(bob.row, b.add_item("cup", id="door"), "left")
    party.until(lambda: watcher.find("door"))
    a, twin = party.join(), party.join()
    for world in (a, twin) if added == "after" else ():
        world.connect(url)
        party.until(lambda: world.find("door"))  # noqa: B023
    doors = [world.add_item("door", (3, 0, 0), id="door") for world in (a, twin)]
    for world in (a, twin) if added == "before" else ():
        world.connect(url)
    everything = ["cup", "door"] if theirs == "cup" else ["door"]
    party.until(lambda: doors[0].remote != doors[1].remote and all(kinds(w) == everything for w in party.worlds))
    party.until(lambda: all(w.find("Bob") and len(w.find("Bob").holding) == len(bob.holding) for w in party.worlds))
    assert [a.find("door"), twin.find("door")] == doors and not any(door.holder for door in doors)
    using = bob.use(next(item for item in b.items if item.kind == "door"))
    party.until(lambda: using.done and all(door.open for door in doors), haste=5)
    party.part(b)
    party.until(lambda: all(kinds(world) == ["door"] and not world.avatars for world in party.worlds))
    assert [a.items, twin.items] == [[door] for door in doors]


def test_our_own_id_cannot_be_given_to_another_kind(compiled):
    with World() as world:
        cup = world.add_item("cup", id="thing")
        with pytest.raises(AltiverseError, match="already belongs"):
            world.add_item("door", id="thing")
        assert world.add_item("cup", id="thing") is cup

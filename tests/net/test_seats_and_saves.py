"""Seats and saved games among several clients."""

import math


def meet(party, host):
    url = host().url
    a, b = party.join(url), party.join(url)
    ada, bob = a.spawn("Ada", position=(-1, 0, 2)), b.spawn("Bob", position=(1, 0, 2))
    chairs = [world.add_item("chair", id="chair") for world in (a, b)]
    party.until(lambda: a.find("Bob") and b.find("Ada") and chairs[0].remote != chairs[1].remote)
    return a, b, ada, bob, chairs


def test_another_players_seat_is_taken_and_a_tie_is_settled_alike_for_both(party, host):
    a, b, ada, bob, chairs = meet(party, host)
    assert ada.sit(chairs[0], instant=True).status == bob.sit(chairs[1], instant=True).status == "finished"
    party.until(
        lambda: (
            [sum(each.seat is not None for each in world.avatars) for world in (a, b)] == [1, 1]
            and "stand" in (ada.stance, bob.stance)
        )
    )
    party.run(1.5, haste=2)
    (winner, _), (loser, chair) = sorted(zip((ada, bob), chairs, strict=True), key=lambda pair: pair[0].seat is None)
    assert winner.stance == "sit" and loser.stance == "stand"
    task = loser.sit(chair)
    party.until(lambda: task.done)
    assert (task.status, task.reason) == ("failed", f"{winner.name} is sitting there")


def test_restoring_moves_only_our_own_and_everyone_sees_it(party, host, tmp_path):
    a, b, ada, bob, chairs = meet(party, host)
    cup = a.add_item("cup", (0, 1, 3))
    ada.pick_up(cup, instant=True)
    ada.set_mood("sad")
    ada.sit(chairs[0], instant=True)
    a.save(tmp_path / "save")
    a.remove(cup)
    ada.set_mood("happy")
    ada.stance = "stand"
    ada.teleport((6, 0, 6))
    party.until(lambda: b.find("Ada").position.x > 5 and b.find("Ada").mood == "happy" and len(b.items) == 1)
    bob.sit(chairs[1], instant=True)
    party.until(lambda: a.find("Bob").seat)
    a.restore(tmp_path / "save")
    seen = b.find("Ada")
    party.until(lambda: seen.mood == "sad" and seen.holding and math.dist(seen.position, (0, 0, 0)) < 2)
    party.run(1, haste=2)
    assert (ada.stance, seen.stance, bob.seat, a.find("Bob").seat) == ("stand", "stand", chairs[1], chairs[0])
    assert "Bob" not in (tmp_path / "save").read_text("utf-8")

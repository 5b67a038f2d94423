"""Worlds that share a space through a real relay."""

import math
import time

import pytest

from altiverse import AltiverseError, GestureEnded, GesturePlayed, Joined, Left, Look, Moved, Reached
from skeleton.core.humanoid import BONES


def heard(world, kind, describe=lambda event: event):
    found = []
    world.on(kind, lambda event: found.append(describe(event)))
    return found


def gap(one, other):
    return max(math.dist(one.bone_position(bone), other.bone_position(bone)) for bone in BONES)


def test_everything_that_an_avatar_does_shows_on_its_replica(party, host):
    url = host().url
    a, b = party.join(url), party.join(url)
    ada, bob = a.spawn("Ada", position=(1, 0, 2), heading=30, autonomous=False), b.spawn("Bob", autonomous=False)
    seen = party.until(lambda: a.find("Bob") and b.find("Ada"))
    assert seen.remote and not ada.remote and seen.position == (1, 0, 2)
    with pytest.raises(AltiverseError, match="remote"):
        seen.play("wave")
    gestures = heard(b, GesturePlayed, lambda event: (event.avatar, event.gesture, event.target))
    ada.look = Look(height=1.9, hair="bun")
    ada.set_mood("happy", 0.8)
    ada.play("wave", target=a.find("Bob"))
    ada.express("smile", 0.5)
    ada.say("Hello <red>there")
    party.until(lambda: seen.speech)
    assert (seen.speech, seen.moods, seen.look) == ("Hello <red>there", {"happy": 0.8}, ada.look)
    assert gestures == [(seen, "wave", bob)]
    walk = ada.walk_to((2, 0, 3))
    party.until(lambda: walk.done, haste=4)
    ada.stance = "crouch"
    ada.look_at(a.find("Bob"))
    ada.reach("left", (2.1, 0.8, 3.3))
    party.run(4, haste=4)
    party.until(lambda: gap(ada, seen) < 0.01, patience=5)
    assert seen.stance == "crouch"
    assert seen.muscles["mouthSmileLeft"] == pytest.approx(ada.muscles["mouthSmileLeft"], abs=0.02)
    a.remove(ada)
    party.until(lambda: seen.removed)


def test_states_follow_their_owner_however_fast_the_worlds_are_stepped(party, host):
    url = host().url
    a, b = party.join(url), party.join(url)
    ada = a.spawn("Ada")
    seen = party.until(lambda: b.find("Ada"))
    played, shown = (heard(world, GesturePlayed, lambda event: event.gesture) for world in (a, b))
    for mood in ("angry", "happy"):
        ada.set_mood(mood, 0.9)
        party.run(20, haste=1000)
    party.worlds.remove(a)
    party.until(lambda: a.step(0) or (shown, b.body.states.goals(seen.row)) == (played, a.body.states.goals(ada.row)))
    party.worlds.append(a)
    assert len(played) > 2 and seen.moods == {"happy": 0.9} and any(state.startswith("happy/") for state in seen.states)


def test_a_gesture_that_comes_to_be_held_does_not_end_on_its_replica(party, host):
    url = host().url
    a, b = party.join(url), party.join(url)
    ada = a.spawn("Ada", autonomous=False)
    seen = party.until(lambda: b.find("Ada"))
    held, ended = heard(b, GesturePlayed, lambda event: event.hold), heard(b, GestureEnded)
    playing = ada.play("wave", speed=0.5)
    party.until(lambda: held)
    assert playing.hold()
    party.run(7, haste=20)
    party.until(lambda: held == [False, True])
    assert not ended and seen.bone_position("rightHand")[1] > 1.4


def test_a_late_joiner_enters_a_gesture_at_the_right_point(party, host):
    url = host().url
    a = party.join()
    ada = a.spawn("Ada", autonomous=False)
    ada.teleport((3, 0, 1), 90)
    ada.stance = "kneel"
    party.run(5, haste=1000)
    ada.play("wave", speed=0.25)
    began = a.time
    a.connect(url)  # in mid-game
    party.run(2, haste=5)
    b = party.join(url)
    starts = heard(b, GesturePlayed, lambda event: a.time - began - (b.time - event.time))
    party.until(lambda: starts)
    assert starts[0] == pytest.approx(0.15, abs=0.25)
    assert b.find("Ada").stance == "kneel"
    party.run(0.2)
    assert math.dist(b.find("Ada").bone_position("hips"), ada.bone_position("hips")) < 0.02


def test_a_gesture_plays_out_though_its_owner_raced_through_it(party, host):
    url = host().url
    a, b = party.join(url), party.join(url)
    ada = a.spawn("Ada", autonomous=False)
    seen = party.until(lambda: b.find("Ada"))
    ends, heights = heard(b, GestureEnded), []
    ada.play("wave")
    a.step(5)
    time.sleep(0.5)
    party.until(lambda: heights.append(seen.bone_position("rightHand")[1]) or ends, haste=4)
    assert max(heights) > 1.3


def test_a_shared_id_has_one_owner_and_is_handed_on(party, host):
    url = host().url
    a, b, c = party.join(url), party.join(), party.join(url)
    theirs, ours = (world.spawn("Host", id="npc", position=(x, 0, 0)) for world, x in ((a, 1), (b, 5)))
    skulls = [world.add_item("cursed_skull", (9, 0, 9), id="skull") for world in (a, b)]
    a.spawn("Ada", id="only a's")
    theirs.set_mood("sad", 0.6)
    ours.set_mood("angry")
    dance = ours.play("dance", loop=True)
    watched = party.until(lambda: c.find("npc"))
    b.connect(url)
    party.until(lambda: ours.remote and skulls[1].remote and ours.moods == {"sad": 0.6})
    assert dance.done and ours.position == pytest.approx((1, 0, 0)) and b.find("npc") is ours and len(b.avatars) == 2
    party.run(3, haste=10)
    assert not any(state.startswith("angry/") for state in b.body.states.goals(ours.row))
    theirs.play("dance", loop=True)
    party.until(lambda: any(getattr(event, "loop", 0) for event in c.roster.ledger.standing(watched.row)))
    comings = heard(c, Joined), heard(c, Left, lambda event: event.avatar.name)
    party.part(a)
    party.until(lambda: not ours.remote and not skulls[1].remote and comings[1])
    assert ours.moods == {"sad": 0.6}
    ours.set_mood("happy", 0.5)
    party.until(lambda: watched.moods == {"happy": 0.5})
    assert comings == ([], ["Ada"]) and c.find("skull").remote
    assert not any(getattr(event, "loop", 0) for event in c.roster.ledger.standing(watched.row))


def test_an_id_that_is_added_after_it_has_arrived_is_inherited_too(party, host):
    url = host().url
    a, b = party.join(url), party.join(url)
    a.add_item("cup", id="cup")
    cup = party.until(lambda: b.find("cup"))
    assert b.add_item("cup", id="cup") is cup
    party.run(0.2)
    party.part(a)
    party.until(lambda: not cup.remote)


def test_the_owner_of_an_item_runs_its_triggers_on_everyone(party, host):
    url = host().url
    a, b = party.join(url), party.join(url)
    a.add_item("cursed_skull", (6, 0, 0))
    bob = b.spawn("Bob")
    seen = party.until(lambda: b.items and a.find("Bob"))
    bob.teleport((5.5, 0, 0))
    party.until(lambda: seen.moods.get("fear", 0) > 0.3)
    assert [effect.source for effect in bob.effects] == b.items


def test_an_induction_is_a_request_that_the_owner_decides(party, host):
    url = host("haunted_house").url
    a, b = party.join(url), party.join(url + "/any name")
    b.connect(url + "/haunted_house")
    ada, bob = a.spawn("Ada"), b.spawn("Bob")
    seen = party.until(lambda: b.find("Ada") and a.find("Bob"))
    assert a.space == "haunted_house"
    forced, asked = seen.induce("fear", 0.9, hold=None, source=ada), seen.induce("happy", 0.5)
    party.until(lambda: forced.status == "active")
    party.run(1.2)  # long enough for the unanswered one to be repeated
    assert asked.status == "pending" and [effect.status for effect in bob.effects] == ["active", "pending"]
    assert bob.effects[0].source is b.find("Ada")
    bob.shake_off()
    party.until(lambda: asked.status == "refused")
    assert bob.moods == {"fear": 0.9}
    forced.cancel()
    party.until(lambda: not bob.effects)


def test_the_relay_itself_refuses_what_the_space_forbids(party, host):
    url = host(other_rules={"default": "forbid"}).url + "/quiet"
    a, b = party.join(url), party.join(url)
    bob = b.spawn("Bob")
    seen = party.until(lambda: a.find("Bob"))
    b.space = None  # a client that ignores the rules
    effect = seen.induce("fear")
    party.until(lambda: effect.done)
    assert effect.status == "refused" and not bob.effects


def test_items_are_held_given_and_found_by_late_joiners(party, host):
    url = host().url
    a, b = party.join(url), party.join(url)
    ada, bob = a.spawn("Ada"), b.spawn("Bob", position=(1.5, 0, 0.5))
    cup = a.add_item("cup", (0, 0.8, 0.7))
    task = ada.give(cup, party.until(lambda: a.find("Bob")))
    party.until(lambda: task.done and bob.holding and cup.holder is a.find("Bob"), haste=5)
    c = party.join(url)
    party.until(lambda: c.items and c.items[0].holder is c.find("Bob") is not None)


def test_a_hand_that_follows_an_entity_is_coalesced(party, host):
    class Wand:
        world_position = (0, 1, 0.4)

    url = host().url
    a, b = party.join(url), party.join(url)
    ada, wand = a.spawn("Ada", autonomous=False), Wand()
    party.until(lambda: b.find("Ada"))
    issued, arrived = (heard(world, Reached, lambda event: event.target) for world in (a, b))
    ada.reach("right", wand)
    party.run(1, each=lambda: setattr(wand, "world_position", (wand.world_position[0] + 0.01, 1, 0.4)))
    party.until(lambda: arrived[-1] == issued[-1] == (0.6, 1, 0.4))
    assert len(issued) > 55 and len(arrived) < 25


def test_a_game_that_calls_far_too_often_is_paced_and_converges(party, host, caplog):
    url = host().url
    a, b = party.join(url), party.join(url)
    ada = a.spawn("Ada", autonomous=False)
    seen = party.until(lambda: b.find("Ada"))
    for count in range(1500):
        ada.play(("wave", "shrug")[count % 2])
        ada.set_mood("happy", count % 7 / 10)
        if count % 100 == 0:
            party.run(1 / 60)
    ada.set_mood("sad", 0.3)
    party.until(lambda: seen.moods == {"sad": 0.3}, patience=8)
    assert a.connection.connected and "flood" not in caplog.text


def test_a_paused_world_stays_connected_and_its_walker_stands(party, host):
    url = host().url
    a, b = party.join(url), party.join(url)
    ada, bob = a.spawn("Ada"), b.spawn("Bob")
    ada.move((1, 0, 0))
    party.until(lambda: b.find("Ada") and b.find("Ada").velocity[0] > 0.9)
    party.worlds.remove(a)
    bob.set_mood("sad")
    party.until(lambda: a.step(0) or (b.find("Ada").velocity == (0, 0, 0) and a.find("Bob").moods))
    assert math.dist(b.find("Ada").position, ada.position) < 0.1
    party.worlds.append(a)
    party.until(lambda: b.find("Ada").velocity[0] > 0.9)


def test_what_we_lack_is_skipped_with_one_message(party, host, tmp_path, data, caplog):
    (tmp_path / "pack/gestures").mkdir(parents=True)
    (tmp_path / "pack/gestures/secret.yaml").write_text("extends: wave\n")
    url = host().url
    a, b = party.join(url, content=tmp_path / "pack"), party.join(url)
    ada = a.spawn("Ada", data / "avatars/vrm0_godette.vrm")
    seen = party.until(lambda: b.find("Ada"))
    played = heard(b, GesturePlayed, lambda event: event.gesture)
    for gesture in ("secret", "secret", "wave"):
        ada.play(gesture)
    party.until(lambda: "wave" in played)
    assert b.store.model_of(seen.row).key == "default"
    assert caplog.text.count("packs differ") == 1 and caplog.text.count('"secret"') == 1


def test_a_distant_avatar_gets_fewer_updates_and_loses_no_gesture(party, host):
    url = host().url
    a, b, c = (party.join(url) for _ in range(3))
    near, far, _ = a.spawn("Near", position=(3, 0, 0)), b.spawn("Far", position=(300, 0, 0)), c.spawn("Me")
    party.until(lambda: len(c.avatars) == 3)
    party.run(0.8)
    moves = heard(c, Moved, lambda event: event.avatar.name)
    gestures = heard(c, GesturePlayed, lambda event: event.spontaneous or event.gesture)

    def circle():
        for avatar in (near, far):
            avatar.move((math.cos(2 * a.time), 0, math.sin(2 * a.time)))

    for gesture in ("wave", "shrug", "nod"):
        far.play(gesture)
        party.run(0.7, each=circle)
    far.move((0, 0, 0))
    assert moves.count("Far") * 3 < moves.count("Near")
    party.until(lambda: math.dist(c.find("Far").position, far.position) < 0.01 and "nod" in gestures)
    assert [gesture for gesture in gestures if gesture is not True] == ["wave", "shrug", "nod"]


@pytest.mark.parametrize("url", ["http://127.0.0.1/", "127.0.0.1:7777", "ws://", "ws://127.0.0.1:99999", "", None])
def test_a_bad_address_raises(party, url):
    with pytest.raises(AltiverseError, match="address looks like ws://"):
        party.join().connect(url)

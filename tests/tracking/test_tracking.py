"""Tracking in and out, over real UDP."""

import math
import random
import socket
import time

import numpy as np
import pytest
from pythonosc.osc_packet import OscPacket
from scipy.spatial.transform import Rotation
from websockets.protocol import Protocol

from altiverse import AltiverseError, Replay, World
from altiverse.app.commands.play import play
from altiverse.game_events import Tracked
from altiverse.net.relay.hosting import HostedRelay
from altiverse.net.relay.settings import Settings
from altiverse.tracking.protocols import UNITY_BONES
from tests.tracking.senders import live_link, perform, post, vmc
from tests.worlds import heard


@pytest.fixture
def world():
    with World(seed=1) as made:
        made.spawn("Ada")
        yield made


@pytest.fixture
def ada(world):
    return world.find("Ada")


@pytest.fixture(scope="module")
def take(data):
    return np.genfromtxt(data / "tracking" / "livelinkface_rom.csv", delimiter=",", names=True)


def packets_of(rows):
    return [live_link(list(row)[2:]) for row in rows]


def turn(axis, degrees):
    return Rotation.from_euler(axis, degrees, degrees=True).as_quat()


def test_a_real_live_link_take_is_followed_closely_and_its_winks_keep_their_sides(world, ada, take):
    rows = take[2630:2760]
    seen = perform(world, ada.track("livelink", port=0), packets_of(rows), lambda: ada.muscles)
    for name in ("eyeBlinkLeft", "eyeBlinkRight", "mouthSmileLeft", "jawOpen"):
        errors = np.array([each[name] for each in seen]) - rows[name[0].upper() + name[1:]]
        assert np.abs(errors[15:]).mean() < 0.04, name
    assert seen[30]["eyeBlinkRight"] - seen[30]["eyeBlinkLeft"] > 0.7
    assert ada.tracker.dropped == 0


def test_real_ifacialmocap_packets_turn_the_head_against_the_eyes(world, ada, data):
    packets = (data / "tracking" / "ifacialmocap_packets.txt").read_bytes().splitlines()
    tracker = ada.track("ifacialmocap", port=0)

    def rightward():
        return ada.bone_rotation("head")[1], ada.muscles["eyeLookOutRight"] - ada.muscles["eyeLookInRight"]

    head, eyes = np.transpose(perform(world, tracker, packets, rightward)[15:])
    assert np.corrcoef(head, eyes)[0, 1] < -0.3  # whoever turns while watching a screen does this
    assert (len(tracker.muscles), tracker.bones, set(tracker.drops)) == (52, ["neck", "head"], {"unknown name"})
    perform(world, tracker, [packets[0].replace(b"trackingStatus-1", b"trackingStatus-0")])
    assert not tracker.active


@pytest.mark.parametrize("mirror", [False, True])
def test_vmc_takes_the_parts_that_it_has_on_the_right_sides(world, ada, mirror):
    tracker = ada.track("vmc", port=0)
    tracker.mirror, (near, far) = mirror, ("right", "left") if mirror else ("left", "right")
    packet = vmc({"BLINK_L": 1, "blink_r": 0, "a": 1}, {"leftupperarm": turn("z", -60), "Head": turn("y", 40)})
    perform(world, tracker, [packet] * 30)
    assert ada.bone_position(f"{near}Hand").y > ada.bone_position("head").y > ada.bone_position(f"{far}Hand").y + 0.4
    assert ada.muscles[f"eyeBlink{near.title()}"] > 0.95 > 0.1 > ada.muscles[f"eyeBlink{far.title()}"]
    assert ada.muscles["jawOpen"] > 0.6
    assert (
        ada.bone_position("leftEye").x + ada.bone_position("rightEye").x > 2 * ada.bone_position("head").x
    ) != mirror


def test_tracked_legs_stay_on_the_ground_and_give_way_to_a_walk_as_arms_do_to_a_wave(world, ada):
    tracker = ada.track("vmc", port=0)
    bones = {"RightUpperArm": turn("z", -75), "RightLowerArm": turn("z", 0), "Hips": turn("x", 0)}
    for side in ("Left", "Right"):
        bones |= {f"{side}UpperLeg": turn("x", -60), f"{side}LowerLeg": turn("x", 110)}
    world.step(0.1)
    hips, foot = ada.bone_position("hips").y, ada.bone_position("leftFoot").y
    perform(world, tracker, [vmc(bones=bones)] * 20)
    assert ada.bone_position("hips").y < hips - 0.25 and abs(ada.bone_position("leftFoot").y - foot) < 0.03
    ada.move((0, 0, 1))
    wave = ada.play("wave")
    perform(world, tracker, [vmc(bones=bones)] * 50)
    assert ada.bone_position("hips").y > hips - 0.1 and ada.bone_position("rightHand").y > hips + 0.2
    wave.stop()
    perform(world, tracker, [vmc(bones=bones)] * 40)
    assert ada.bone_position("rightHand").y < hips + 0.1


@pytest.mark.parametrize("moved", [{}, {"Head": turn("y", 30), "Spine": turn("x", 5)}], ids=["face", "and a sway"])
def test_a_senders_untracked_t_pose_is_left_to_the_moods_until_an_arm_moves(world, ada, moved):
    tracker, t_pose = ada.track("vmc", port=0), dict.fromkeys(UNITY_BONES, (0, 0, 0, 1))
    face_only = [vmc({"cheekPuff": 1}, t_pose | moved)] * 25

    def hand_drop():
        return ada.bone_position("leftUpperArm").y - ada.bone_position("leftHand").y

    perform(world, tracker, face_only)
    assert hand_drop() > 0.3 and ada.muscles["cheekPuff"] > 0.9
    assert tracker.bones == (["spine", "neck", "head"] if moved else [])
    perform(world, tracker, [vmc(bones=t_pose | {"RightUpperArm": turn("z", 40)})] * 5 + face_only)
    assert abs(hand_drop()) < 0.1  # a player who is tracked may strike the pose
    perform(world, tracker, [None] * 60 + face_only)
    assert hand_drop() > 0.3


def test_the_mood_takes_over_smoothly_within_a_second(world, ada):
    ada.set_mood("happy")
    tracker = ada.track("vmc", port=0)
    perform(world, tracker, [vmc({"mouthSmileLeft": 0, "cheekPuff": 1})] * 60)
    assert ada.muscles["mouthSmileLeft"] == 0 and ada.muscles["mouthSmileRight"] > 0.2
    puff = perform(world, tracker, [None] * 60, lambda: ada.muscles["cheekPuff"])
    assert puff[0] > 0.5 and puff[-1] < 0.01 and np.abs(np.diff(puff)).max() < 0.08
    assert ada.muscles["mouthSmileLeft"] > 0.2 and not tracker.active


def test_jitter_is_smoothed_a_quick_move_is_not_and_a_neutral_face_is_calibrated(world, ada):
    tracker, noise = ada.track("vmc", port=0), np.random.default_rng(1).normal(0.3, 0.02, 90)
    packets = [vmc({"browInnerUp": value}, {"Head": turn("x", 20)}) for value in noise]
    assert np.std(perform(world, tracker, packets, lambda: ada.muscles["browInnerUp"])[20:]) < 0.6 * noise.std()
    tracker.calibrate()
    perform(world, tracker, packets[:5])
    assert ada.muscles["browInnerUp"] < 0.05 and abs(ada.bone_rotation("head")[0]) < 0.01
    perform(world, tracker, [vmc({"browInnerUp": 1})] * 2)
    assert ada.muscles["browInnerUp"] > 0.95


@pytest.mark.parametrize("protocol", ["vmc", "ifacialmocap", "livelink"])
def test_junk_and_floods_are_dropped_and_counted(world, ada, protocol):
    def saying(value):
        packets = vmc({"jawOpen": value}, {"Head": [value] * 4}), f"jawOpen-{value * 100}|=head#{value},0,0|".encode()
        return dict(zip(("vmc", "ifacialmocap"), packets, strict=True)).get(protocol) or live_link([value] * 61)

    tracker, chance, good = ada.track(protocol, port=0), random.Random(1), saying(0.5)
    post(tracker, b"", b"#bundle\0" + bytes(8) + b"\xff\xff\xff\xfc", saying(math.nan), saying(math.inf))
    world.step(0.1)
    assert tracker.drops["junk"] == 2 and tracker.drops["bad number"] >= 4 and not tracker.active
    for _ in range(10):
        broken = [bytes(chance.randrange(256) if chance.random() < 0.03 else byte for byte in good) for _ in range(30)]
        post(tracker, *broken, good[: chance.randrange(len(good))])
        world.step(1 / 60)
        assert np.isfinite([*ada.muscles.values(), *ada.bone_position("leftEye")]).all()
    post(tracker, *[bytes(40_000)] * 3, good)
    world.step(0.5)
    assert tracker.drops["flood"] and tracker.muscles["jawOpen"] == pytest.approx(0.5, abs=0.02)


def test_it_listens_on_loopback_and_says_why_it_cannot(world, ada):
    tracker, bob = ada.track("vmc", port=0), world.spawn("Bob")
    assert tracker.host == "127.0.0.1"
    with pytest.raises(AltiverseError, match=f"port {tracker.port}"):
        bob.track("vmc", port=tracker.port)
    with pytest.raises(AltiverseError, match="livelink"):
        bob.track("livelnk")
    with pytest.raises(AltiverseError, match="calibrate"):
        tracker.calibrate()
    world.remove(ada)
    world.step(0)
    assert tracker.closed and bob.track("vmc", port=tracker.port)


def test_ifacialmocap_is_asked_to_begin(world, ada):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as phone:
        phone.bind(("127.0.0.1", 49983))
        phone.settimeout(5)
        tracker = ada.track("ifacialmocap", port=0, phone="127.0.0.1")
        world.step(1 / 60)
        greeting, sender = phone.recvfrom(100)
        phone.sendto(b"jawOpen&50|=head#0,0,0,0,0,0|", sender)
    world.step(1 / 60)
    assert greeting.startswith(b"iFacialMocap_") and tracker.muscles == {"jawOpen": 0.5}


def test_play_listens(monkeypatch, tmp_path, capsys):
    def tour(world, me, _):
        perform(world, me.tracker, [vmc({"cheekPuff": 1})] * 15)
        print(f"puffed {me.muscles['cheekPuff']:.0f}")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("altiverse.engine.capture.offscreen.has_display", lambda: False)
    monkeypatch.setattr("altiverse.app.lounge.tour.write_tour", tour)
    play(track="vmc", track_port=0)
    assert "puffed 1" in capsys.readouterr().out


def test_tracking_goes_on_through_a_restore(world, ada, tmp_path):
    tracker, packets = ada.track("vmc", port=0), [vmc({"cheekPuff": 1})] * 20
    perform(world, tracker, packets)
    world.save(tmp_path / "a.json")
    world.restore(tmp_path / "a.json")
    perform(world, tracker, packets)
    assert ada.muscles["cheekPuff"] > 0.9
    assert [event.part for event in world.roster.ledger.standing(ada.row) if isinstance(event, Tracked)] == ["face"]


def test_a_recording_keeps_it_and_a_still_face_costs_nothing(world, ada, tmp_path):
    world.record(tmp_path / "a.rec")
    events, packet = heard(world, Tracked), vmc({"cheekPuff": 0.6}, {"LeftUpperArm": turn("z", -60)})
    perform(world, ada.track("vmc", port=0), [packet] * 120)
    assert len(events) == 2
    hand = ada.bone_position("leftHand")
    world.close()
    with Replay(tmp_path / "a.rec") as replay:
        replay.seek(1.9)
        twin = replay.world.find("Ada")
        assert twin.muscles["cheekPuff"] == pytest.approx(0.6, abs=0.01)
        assert math.dist(twin.bone_position("leftHand"), hand) < 0.03


def test_others_see_it_within_the_budget(world, ada, take, monkeypatch):
    sizes, send = [], Protocol.send_frame

    def counting(self, frame):
        sizes.append((id(self), len(frame.data) + 6))
        send(self, frame)

    def until(done, packet=None):
        deadline = time.monotonic() + 30
        while not done():
            assert time.monotonic() < deadline
            perform(world, tracker, [packet], lambda: (other.step(1 / 60), time.sleep(0.005)))

    def busiest(packets):
        sizes.clear()
        perform(world, tracker, packets, lambda: (other.step(1 / 60), time.sleep(1 / 60)))
        return max(sum(size for each, size in sizes if each == end) for end, _ in sizes) * 60 / len(packets)

    monkeypatch.setattr(Protocol, "send_frame", counting)
    tracker = ada.track("livelink", port=0)
    with HostedRelay(Settings(port=0)) as hosted, World() as other:
        for each in (world, other):
            each.connect(hosted.url, hosted.token)
        until(lambda: other.avatars)
        twin = other.avatars[0]
        assert 500 < busiest(packets_of(take[2600:2720])) < 1500
        until(lambda: twin.muscles["eyeBlinkLeft"] - twin.muscles["eyeBlinkRight"] > 0.7, packets_of(take[2739:])[0])
        tracker = ada.track("vmc", port=0)
        waving = [vmc(bones=dict.fromkeys(UNITY_BONES, turn("z", 9 * math.sin(frame / 9)))) for frame in range(90)]
        assert 2000 < busiest(waving) < 5000
        until(lambda: twin.bone_position("leftHand").y > 1.6, vmc(bones={"LeftUpperArm": turn("z", -60)}))
        tracker.close()
        until(lambda: twin.bone_position("leftHand").y < 1.2)
        world.close()


def test_a_real_smile_becomes_a_mood_only_if_that_is_turned_on(world, ada, take):
    tracker, smile = ada.track("livelink", port=0), packets_of(take[3298:3299]) * 60
    perform(world, tracker, smile)
    assert not ada.moods
    tracker.moods = True
    perform(world, tracker, packets_of(take[:40]))
    assert not ada.moods
    perform(world, tracker, smile)
    assert ada.mood == "happy" and ada.moods["happy"] > 0.6
    tracker.close()
    world.step(10)
    assert ada.temperament is None and ada.moods.get("happy", 0) < 0.1


def test_a_designer_replaces_the_machine(tmp_path):
    text = "inputs: {tongueOut: {range: [0, 1]}}\nstates: {cheeky: {when: tongueOut > 0.5, do: {mood: flirty}}}"
    (tmp_path / "temperaments").mkdir()
    (tmp_path / "temperaments" / "own_face.yaml").write_text(text)
    with World(content=tmp_path) as world:
        ada = world.spawn("Ada")
        perform(world, ada.track("vmc", port=0, moods=True), [vmc({"tongueOut": 1})] * 40)
        assert ada.mood == "flirty"


def test_a_broadcast_is_plain_vmc_and_drives_another_avatar(world, ada):
    ada.set_mood("happy")
    ada.reach("left", (-0.4, 1.7, 0.3))
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as listener, World() as other:
        listener.bind(("127.0.0.1", 0))
        listener.settimeout(5)
        with ada.broadcast("vmc", *listener.getsockname()):
            world.step(1)
        messages = []
        while not messages or messages[-1].address != "/VMC/Ext/Blend/Apply":
            messages += [each.message for each in OscPacket(listener.recv(1500)).messages]
        sent = {each.params[0]: each.params[1:] for each in messages if each.params}
        place, rotation = np.zeros(3), Rotation.identity()
        for bone in [
            "Hips",
            "Spine",
            "Chest",
            "UpperChest",
            "LeftShoulder",
            "LeftUpperArm",
            "LeftLowerArm",
            "LeftHand",
        ]:
            place, rotation = place + rotation.apply(sent[bone][:3]), rotation * Rotation.from_quat(sent[bone][3:])
        assert math.dist(place, ada.bone_position("leftHand")) < 0.01
        assert sent["MouthSmileLeft"] == [pytest.approx(ada.muscles["mouthSmileLeft"])]

        twin = other.spawn("Twin")
        ada.broadcast("vmc", "127.0.0.1", twin.track("vmc", port=0).port)
        for _ in range(30):
            world.step(1 / 60)
            other.step(1 / 60)
        assert twin.tracker.dropped == 0 and twin.muscles["mouthSmileLeft"] > 0.2
        assert math.dist(twin.bone_position("leftHand"), ada.bone_position("leftHand")) < 0.1

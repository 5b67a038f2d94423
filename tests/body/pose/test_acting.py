"""Style and balance, as they show in the bones."""

import numpy as np
import pytest

from altiverse import AltiverseError, GestureEnded, GesturePlayed, Marker, World
from altiverse.net.protocol.codec import decode, encode
from skeleton.core.humanoid import BONES, subtree
from tests.worlds import heard, run, write_pack

FEET = "leftFoot", "rightFoot"


def follow(world, avatar, bones, seconds, fps=30):
    """(frames, bones, 3)"""
    frames = []
    for _ in range(round(seconds * fps)):
        world.step(1 / fps)
        frames.append([avatar.bone_position(bone) for bone in bones])
    return np.array(frames)


def perform(gesture, bones, mood=None, seconds=2.7, content=None, personality=None, fps=30, **options):
    world = World(seed=1, content=content)
    ada = world.spawn("Ada", autonomous=mood is not None, personality=personality)
    if mood:
        ada.set_mood(mood)
    run(world, 0.6)
    ada.play(gesture, **options)
    return follow(world, ada, bones, seconds, fps)


def travel(path):
    return np.linalg.norm(path[:, None] - path, axis=-1).max()


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    still = "cues: {fidget: 0, breath_depth: 0}, gaze: ahead"
    dials = {"plain": "", "small": "size: 0.5, rise: -1", "large": "size: 1.5, rise: 1", "slow": "tempo: 0.5"}
    dials |= {"heavy": "weight: 1", "bound": "tension: 1", "roundabout": "directness: -1"}
    return write_pack(
        tmp_path_factory.mktemp("pack"),
        **{f"moods__{name}": f"do: {{{still}, style: {{{dial}}}}}" for name, dial in dials.items()},
        moods__tipsy="""
            inputs: {drinks: {range: [0, 10], terms: {few: {trimf: [0, 0, 5]}, many: {trimf: [5, 10, 10]}}}}
            outputs:
              pace: {range: [0.4, 1.6], default: 1, terms: {low: {trimf: [0.4, 0.5, 0.6]}}}
            rules: [if drinks is many then pace is low]
            do: {style: {tempo: pace}}
        """,
        gestures__hello="extends: wave\nvariants: {angry: nod}",
    )


@pytest.mark.parametrize(("gesture", "least"), [("wave", 0.03), ("bow", 0.019), ("shrug", 0.019)])
def test_the_hips_join_in_over_feet_that_stay_put(gesture, least):
    hips, *feet = perform(gesture, ["hips", *FEET]).swapaxes(0, 1)
    assert least < travel(hips) < 0.16
    assert max(map(travel, feet)) < 0.002


def test_as_authored_the_hips_are_still_and_every_wave_is_the_same():
    world = World(seed=1)
    ada, waves = world.spawn("Ada", autonomous=False), []
    run(world, 0.5)
    for style in (0, 0, None, None):
        ada.play("wave", style=style)
        waves.append(follow(world, ada, ["hips", "rightHand"], 3))
    assert travel(waves[0][:, 0]) < 1e-4
    assert waves[0] == pytest.approx(waves[1], abs=1e-4)
    assert 0.01 < np.abs(waves[2] - waves[3]).max() < 0.25


def test_nothing_moves_outside_a_layer_that_the_call_names():
    bones = [bone for index, bone in enumerate(BONES) if index not in subtree("rightShoulder")]
    seen = perform("wave", bones, layer="right_arm")
    assert np.ptp(seen, axis=0).max() < 1e-4


@pytest.mark.parametrize(("gesture", "way"), [("point", 1), ("gasp", -1)])
def test_a_thrust_or_a_recoil_takes_a_step_and_no_foot_slides(gesture, way):
    feet = perform(gesture, FEET, seconds=3.2, fps=60)
    assert (way * (feet - feet[0])[..., 2]).max() > 0.1
    assert feet[-1] == pytest.approx(feet[0], abs=0.006)
    down = feet[..., 1] < feet[0, :, 1] + 0.003
    assert down.any(axis=1).all()
    assert np.linalg.norm(np.diff(feet[..., ::2], axis=0), axis=-1)[down[1:] & down[:-1]].max() < 0.002


def test_a_sad_wave_is_slower_and_lower_than_a_happy_one():
    sad, happy = (perform("wave", ["rightHand"], mood, 4, hold=True)[60:, 0] for mood in ("sad", "happy"))
    speeds = [np.linalg.norm(np.diff(path, axis=0), axis=1).mean() for path in (sad, happy)]
    assert speeds[0] < 0.45 * speeds[1]
    assert happy[:, 1].mean() - sad[:, 1].mean() > 0.2


def test_every_dial_and_the_personality_show(pack):
    def wave(mood, personality=None):
        return perform("wave", ["rightHand", "rightMiddleDistal", "rightUpperArm"], mood, 1.5, pack, personality)

    plain = wave("plain")
    for mood in ("small", "large", "slow", "heavy", "bound", "roundabout"):
        assert np.abs(wave(mood) - plain).max() > 0.015, mood
    assert wave("plain", "outgoing")[-1, 0, 1] > wave("plain", "reserved")[-1, 0, 1] + 0.05


@pytest.mark.parametrize("mood", ["small", "large"])
@pytest.mark.parametrize(("gesture", "touched"), [("salute", "head"), ("clap", "leftHand")])
def test_a_hand_that_touches_still_does(pack, mood, gesture, touched):
    gaps = [
        np.linalg.norm(np.diff(perform(gesture, ["rightHand", touched], mood, 1.4, pack, style=style), axis=1), axis=-1)
        for style in (0, None)
    ]
    assert gaps[1][24:].min() == pytest.approx(gaps[0][24:].min(), abs=0.015)


def test_the_tempo_sets_the_end_at_once_but_spares_blows(pack):
    world = World(seed=1, content=pack)
    played, ended, markers = (heard(world, kind) for kind in (GesturePlayed, GestureEnded, Marker))
    for gesture, style in (("wave", None), ("wave", 0), ("punch_right", None), ("punch_right", 1)):
        avatar = world.spawn("Ada")
        avatar.set_mood("slow")
        avatar.play(gesture, style=style)
    run(world, 6)
    assert [event.speed for event in played] == [0.5, 1, 1, 0.5]
    assert [event.time for event in ended if event.gesture == "wave"] == pytest.approx([2.7, 5.4])
    assert markers[1].time == pytest.approx(2 * markers[0].time)


def test_a_fuzzy_output_sets_a_dial(pack):
    world = World(seed=1, content=pack)
    ada, played = world.spawn("Ada"), heard(world, GesturePlayed)
    ada.set_mood("tipsy")
    ada.play("nod")
    ada.set(drinks=10)
    run(world, 2)
    ada.play("nod")
    world.step(0)
    assert [event.speed for event in played] == pytest.approx([1, 0.5], abs=0.02)


def test_a_variant_is_performed_under_the_name_that_was_called(pack):
    world = World(seed=1, content=pack)
    ada, ended = world.spawn("Ada"), heard(world, GestureEnded)
    played = heard(world, GesturePlayed)
    ada.set_mood("angry")
    ada.play("hello")
    assert follow(world, ada, ["rightHand"], 1.2)[..., 1].max() < 1.3
    assert (ended[0].gesture, played[0].variant) == ("hello", "nod")
    ada.play("hello", style=0)
    assert follow(world, ada, ["rightHand"], 1.2)[..., 1].max() > 1.4
    assert decode(encode(GesturePlayed("hello", style=0.0, variant="nod"))).style == 0


def test_mistakes_are_named(tmp_path):
    with pytest.raises(AltiverseError, match="style"):
        World().spawn("Ada").play("wave", style=2)
    write_pack(tmp_path, gestures__hello="extends: wave\nvariants: {sad: greet}", moods__odd="do: {style: {tempi: 1}}")
    with pytest.raises(AltiverseError, match=r'(?s)(?=.*"greet" has states)(?=.*did you mean "tempo")'):
        World(content=tmp_path)


def test_frame_rates_agree():
    slow, quick = (perform("wave", ["hips", "rightHand", "head"], fps=fps) for fps in (20, 120))
    assert slow == pytest.approx(quick[5::6], abs=0.003)


def test_a_calm_avatar_sways_and_stands_unevenly():
    world = World(seed=2)
    ada = world.spawn("Ada")
    run(world, 1)
    seen = follow(world, ada, ["hips", "leftHand", "rightHand", *FEET], 8, fps=10)
    assert all(0.003 < travel(seen[start : start + 20, 0]) < 0.08 for start in range(0, 60, 10))
    assert travel(seen[:, 3]) < 0.002
    assert abs(seen[0, 3, 2] - seen[0, 4, 2]) > 0.08, "one foot is ahead"
    assert np.abs(seen[:, 1, 2] - seen[:, 2, 2]).mean() > 0.005

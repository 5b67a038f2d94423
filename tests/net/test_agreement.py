"""An autonomous avatar looks the same to its owner, to a replica, to a late joiner and in a replay."""

import math

import numpy as np
import pytest

from altiverse import MoodChanged, Replay, World
from altiverse.net.client.uplink import Uplink
from altiverse.net.protocol.stream import ClockOffset, StreamReader, is_stream
from skeleton.core.humanoid import BONES
from tests.worlds import heard, run, write_pack

ABOVE_THE_LEGS = [not bone.endswith(("Leg", "Foot", "Toes")) for bone in BONES]
# Nothing but hidden cues moves a body in the first, and the second lingers.
RESTLESS = "do: {cues: {fidget: 3, breathing: 27, breath_depth: 3}}"
BROODING = """
    inputs: {gloom: {range: [0, 1], terms: {deep: {trimf: [0, 1, 1]}}}}
    states:
      sink: {when: gloom is deep, fade: 2, do: {pose: {droop: 1}}}
      lift: {when: gloom is not deep, fade: 2, do: {pose: {proud: 1}}}
"""


@pytest.fixture
def pack(tmp_path):
    return write_pack(tmp_path / "pack", moods__restless=RESTLESS, moods__brooding=BROODING)


def bones(avatar):
    return np.array([avatar.bone_position(bone) for bone in BONES])


def gap(one, other):
    return np.linalg.norm(one - other, axis=-1).max()


def restless_pair(world):
    """With a past that nobody who comes later can know."""
    pair = [world.spawn("Ada", id="ada"), world.spawn("Bob", position=(0.3, 0, 1.5), heading=180)]
    for mood in ("fear", "tired", "restless"):
        for avatar in pair:
            avatar.set_mood(mood)
        run(world, 7, fps=5)
    return pair


def wait_for_agreement(party, owners, world):
    agreed = []

    def compare():
        agreed.append(all(gap(bones(owner), bones(world.find(owner.name))) < 0.007 for owner in owners))
        for owner in () if agreed[-1] else owners:
            owner.express("smile", hold=0.1)  # any event tells the time, of which a busy machine may have lost some
        return agreed[-8:] == [True] * 8

    party.until(lambda: all(world.find(owner.name) for owner in owners))
    party.until(lambda: party.run(0.1) or compare())


def test_hidden_cues_agree_at_the_same_moment_and_after_a_change_of_owner(party, host, pack, tmp_path):
    url = host().url
    a, b, c = (party.join(content=pack) for _ in range(3))
    b.step(100.37)
    heir = b.spawn("Ada", id="ada")
    owners = restless_pair(a)
    a.connect(url)
    c.connect(url)
    c.record(tmp_path / "seen.rec")
    wait_for_agreement(party, owners, c)
    b.connect(url)
    party.until(lambda: heir.remote)
    wait_for_agreement(party, owners, b)
    with Replay(tmp_path / "seen.rec", World(9, pack)) as replay:
        replay.seek(replay.duration)
        replay.world.step(c.time - replay.duration)  # it ends at its last record, a moment ago
        assert gap(bones(replay.world.find("Bob")), bones(c.find("Bob"))) < 0.007
    party.part(a)
    party.until(lambda: not heir.remote)
    wait_for_agreement(party, [heir], c)


def test_hidden_cues_are_in_step_again_after_their_owner_has_paused(party, host, pack):
    url = host().url
    a, b = party.join(url, content=pack), party.join(url, content=pack)
    owners = restless_pair(a)
    seen = party.until(lambda: b.find("Ada"))
    run(b, 9)
    hips = []
    owners[0].express("smile")
    party.run(0.6, each=lambda: hips.append(seen.bone_position("hips")))
    assert max(map(math.dist, hips, hips[1:])) < 0.003
    wait_for_agreement(party, owners, b)


def test_a_silent_owner_tells_of_a_pause_once_it_is_over():
    uplink, reader, told = Uplink(), StreamReader(), []
    uplink.open()
    for tenth in range(100):
        wall = tenth / 10
        frames = uplink.flush(min(wall, 2) + max(wall - 5, 0), wall, wall, set())
        told += [(wall > 5, record) for frame in filter(is_stream, frames) for record in reader.read(frame)]
    assert told == [(True, ClockOffset(3000))]


@pytest.mark.parametrize("connected_before", [True, False])
def test_a_late_joiner_sees_eased_values_and_a_settled_body_at_once(party, host, pack, connected_before):
    url = host().url
    a = party.join(url if connected_before else None, content=pack)
    ada, bob = a.spawn("Ada"), a.spawn("Bob", position=(9, 0, 0), autonomous=False)
    ada.set_mood("brooding")
    ada.set(gloom=1)
    bob.look_at((12, 2, 0))
    bob.reach("right", (9.3, 1.5, 0.3))
    party.until(lambda: not connected_before or a.connection.connected)
    run(a, 20, fps=5)
    ada.set_mood("brooding", 0.9)
    ada.set(gloom=0)
    if not connected_before:
        a.step(0.1)
        a.connect(url)
    party.run(0.3)
    b = party.join(url, content=pack)
    moods = heard(b, MoodChanged)
    while not b.find("Bob"):
        party.run(1 / 60)
    assert gap(bones(b.find("Bob")), bones(bob)) < 0.01
    seen = party.until(lambda: b.find("Ada"))
    assert seen.states["brooding/sink"] == pytest.approx(ada.states["brooding/sink"], rel=0.25)
    assert [event.level for event in moods] == [0.9]


def test_a_recording_matches_from_its_first_frame_and_after_any_seek(compiled, pack, tmp_path):
    with World(5, pack) as world:
        world.step(3.3)
        owners, seen = restless_pair(world), []
        owners[0].set_mood("brooding")
        owners[0].set(gloom=1)
        owners[1].stance = "kneel"
        run(world, 8)
        owners[0].set(gloom=0)
        owners[1].stance = "stand"
        run(world, 0.3)
        world.record(tmp_path / "late.rec")
        for _ in range(15 * 20):
            seen.append([(bones(owner), owner.states, owner.muscles) for owner in owners])
            world.step(1 / 20)
    with Replay(tmp_path / "late.rec", World(6, pack)) as replay:
        for frame in (0, 1, 2, 280, 170, 171, 5):
            replay.seek(frame / 20)
            for owner, (pose, states, muscles) in zip(owners, seen[frame], strict=True):
                shown = replay.world.find(owner.name)
                # A foot that is stepping into place has no part in a snapshot.
                assert gap(bones(shown)[ABOVE_THE_LEGS], pose[ABOVE_THE_LEGS]) < 0.015
                assert frame < 20 or gap(bones(shown), pose) < 0.01
                assert {state: shown.states.get(state, 0) for state in states} == pytest.approx(states, abs=0.05)
                assert shown.muscles == pytest.approx(muscles, abs=0.1)

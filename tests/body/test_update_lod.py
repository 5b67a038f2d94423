import numpy as np
import pytest

from altiverse import World
from tests.worlds import heard


def crowd(favoured, read=()):
    """The events of two seconds, and the last frames' heights of every right hand."""
    world = World(seed=1)
    events = heard(world)
    avatars = [world.spawn("Ada", position=(3 * index, 0, 0)) for index in range(40)]
    for avatar in avatars:
        avatar.set_mood("angry")
        avatar.move((0, 0, 1))
        avatar.play("wave", loop=True)
    hands = []
    for _ in range(120):
        if favoured is not None:
            world.body.update_lod.favour(np.array(favoured, np.int32))
        world.step(1 / 60)
        for index in read:
            avatars[index].bone_position("head")
        hands.append([world.body.poser.bone_position(avatar.row, "rightHand")[1] for avatar in avatars])
    return list(map(repr, events)), np.array(hands[-40:])


def test_the_unfavoured_are_posed_in_turns_and_nothing_else_changes():
    (events, hands), (spared_events, spared_hands) = crowd(None), crowd([0, 1])
    assert spared_events == events
    assert spared_hands[:, :2] == pytest.approx(hands[:, :2], abs=1e-4)
    assert (np.diff(spared_hands[:, 2:], axis=0) != 0).mean() == pytest.approx(0.25, abs=0.02)
    assert spared_hands == pytest.approx(hands, abs=0.06)


def test_one_whose_bones_the_game_reads_is_posed_in_every_frame():
    assert crowd([0, 1], read=[7])[1][:, 7] == pytest.approx(crowd(None)[1][:, 7], abs=1e-4)

"""Eight avatars are posed at a time, and none of them may show it."""

import numpy as np

from altiverse import World
from altiverse.figure.look import Look


def poses(before, after):
    with World(seed=4) as world:
        others = [world.spawn("Bo", position=(50 * index, 0, 100)) for index in range(before)]
        ada = world.spawn("Ada", id="ada", look=Look())
        others += [world.spawn("Cy", position=(50 * index, 0, -100)) for index in range(after)]
        for index, other in enumerate(others):
            other.stance = ("lie", "stand", "climb", "kneel")[index % 4]
            if index % 4 == 1:
                other.move((4, 0, 0))
        seen = []
        for order in (lambda: ada.play("bow"), lambda: ada.move((1, 0, 1)), ada.jump, ada.sit):
            order()
            for _ in range(30):
                world.step(1 / 30)
                seen.append(world.store.posture.arrays.pose[ada.row].copy())
        return np.array(seen)


def test_a_pose_does_not_depend_on_who_shares_its_eight():
    alone = poses(0, 0)
    assert np.ptp(alone, axis=0).max() > 0.3
    assert np.abs(poses(6, 3) - alone).max() < 1e-4  # rounding. Six more keep it on the same tick

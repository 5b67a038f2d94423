"""Spring bones, on a ponytail of three joints."""

import numpy as np
import pytest

from altiverse.body.pose.poser import Poser
from altiverse.events import Joined, Left
from altiverse.library.library import Library
from altiverse.models.model import Model, Springs
from altiverse.state.store import Store
from skeleton.core.humanoid import HEAD
from skeleton.core.rig import standard_rig

POINTS = np.array([(0, 1.6, -0.1 - 0.1 * joint) for joint in range(4)], np.float32)
STIFFNESS, DRAG, GRAVITY = 0.8, 0.3, np.array([0, -0.5, 0])
BALL = np.array([0, 1.42, -0.3]), 0.12


def ponytail(collides=False):
    springs = Springs(
        parents=np.array([HEAD, 55, 56], np.int32),
        heads=POINTS[:-1],
        tails=POINTS[1:],
        stiffness=np.full(3, STIFFNESS, np.float32),
        drag=np.full(3, DRAG, np.float32),
        gravity=np.tile(GRAVITY, (3, 1)).astype(np.float32),
        radii=np.full(3, 0.02, np.float32),
        collider_joints=np.array([HEAD], np.int32),
        colliders=np.array([[*BALL[0], *BALL[0], BALL[1]]], np.float32),
        collides=np.full((3, 1), collides),
    )
    return Model("ponytail", "ponytail", standard_rig(), (), springs=springs)


class Wearer:
    def __init__(self, library, model):
        self.store, self.model = Store(library, 1), model
        self.poser = Poser(self.store)
        self.join()

    def join(self):
        self.row = self.store.add("a", self.model)
        self.store.events.perform(self.row, Joined("a"))
        self.draw(self.store.clock.now)

    def draw(self, time, x=0.0, heading=0.0):
        """The three tails, from the avatar's position."""
        places = self.store.places.arrays
        self.store.clock.now, places.position[self.row, 0], places.heading[self.row] = time, x, heading
        out = np.zeros((1, 58, 3, 4), np.float32)
        self.poser.write_palettes(np.array([self.row]), self.model, out)
        return np.einsum("jab,jb->ja", out[0, 55:], np.c_[POINTS[1:], np.ones(3)]) - (x, 0, 0)

    def settle(self):
        return [self.draw(frame / 30) for frame in range(1, 91)][-1]


@pytest.fixture(scope="module")
def library():
    return Library(None)


def test_a_chain_moves_as_the_vrm_specification_says(library):
    wearer, tails = Wearer(library, ponytail()), POINTS[1:].astype(float)
    last = tails.copy()
    for frame in range(1, 40):
        # What is drawn on a step's own time is the step before it.
        assert wearer.draw(frame / 60) == pytest.approx(tails, abs=1e-4)
        head, axis = POINTS[0], np.array([0, 0, -1])
        for joint in range(3):
            moved = tails[joint] + (tails[joint] - last[joint]) * (1 - DRAG) + (axis * STIFFNESS + GRAVITY) / 60
            axis = (moved - head) / np.linalg.norm(moved - head)
            last[joint], tails[joint] = tails[joint], head + 0.1 * axis
            head = tails[joint]


def test_frame_rates_agree(library):
    def shake(fps):
        wearer = Wearer(library, ponytail())
        times = np.arange(1, 2 * fps + 1) / fps
        return np.array([wearer.draw(t, 0.2 * np.sin(5 * t), 30 * np.sin(3 * t)) for t in times])[
            fps // 3 - 1 :: fps // 3
        ]

    usual = shake(60)
    assert np.ptp(usual[:, 2, 0]) > 0.1
    assert np.abs(shake(30) - usual).max() < 0.005 and np.abs(shake(165) - usual).max() < 0.005


@pytest.mark.parametrize(("gap", "distance"), [(2.0, 0.0), (2.0, 3.0), (1 / 30, 500.0)])
def test_a_hitch_or_a_teleport_does_not_fling_it(library, gap, distance):
    wearer = Wearer(library, ponytail())
    hanging = wearer.settle()
    for frame in range(10):
        assert wearer.draw(3 + gap + frame / 30, distance) == pytest.approx(hanging, abs=0.003)


def test_a_collider_holds_it_up(library):
    def gap(collides):
        return np.linalg.norm(Wearer(library, ponytail(collides)).settle() - BALL[0], axis=1).min() - BALL[1]

    assert gap(False) < 0 and gap(True) > 0.01


def test_it_starts_afresh_for_the_next_wearer(library):
    wearer = Wearer(library, ponytail())
    assert wearer.settle()[2, 1] < 1.5
    wearer.draw(3.2)
    wearer.store.events.perform(wearer.row, Left())
    wearer.store.remove(wearer.row)
    wearer.join()
    assert wearer.draw(3.2) == pytest.approx(POINTS[1:], abs=1e-5)

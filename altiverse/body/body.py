"""All the bodies of a world. They perform events, whoever issued them."""

from collections.abc import Callable

import numpy as np

from altiverse.body.acting.system import Acting
from altiverse.body.contact.settling import Settling
from altiverse.body.contact.system import Contacts
from altiverse.body.head.system import HeadSystem
from altiverse.body.locomotion.flinches import Flinches
from altiverse.body.locomotion.system import Locomotion
from altiverse.body.pose import finishing, layering
from altiverse.body.pose.markers import Markers
from altiverse.body.pose.pipeline import Pipeline, PoseStage
from altiverse.body.pose.poser import Poser
from altiverse.body.pose.set_bones import SetBones
from altiverse.body.pose.tracked import TrackedPose
from altiverse.body.update_lod import UpdateLod
from altiverse.events import Joined, Left
from altiverse.state.moods.states import MoodStates
from altiverse.state.motion.motion import Motion
from altiverse.state.store import Store
from skeleton.core.humanoid import Ints

_PRE_ROLL, _PRE_ROLL_STEPS = 1.0, 15  # seconds


class BodySystem:
    def __init__(self, store: Store, states: MoodStates, motion: Motion) -> None:
        self.states, self._motion = states, motion
        self.locomotion = Locomotion(store, motion)
        self.flinches = Flinches(store, motion)
        self.poser = Poser(store)
        self.head = HeadSystem(store)
        self.set_bones = SetBones(store, self.poser)
        self.tracked = TrackedPose(store, self.poser, self.head)
        self.update_lod = UpdateLod(store, self._pose)
        contacts = Contacts(store, self.poser, self.head)
        self.pipeline = Pipeline(  # as the table in docs/layers.md
            PoseStage("gait", lambda _, dt: self.locomotion.stride(store.clock.now, dt)),  # its track has no past
            PoseStage("mood_poses", self.poser.blend, layering.MOOD_POSES),
            PoseStage("gestures", self.poser.blend, layering.GESTURES),
            PoseStage("lean", self.poser.blend, layering.LEAN),
            PoseStage("acting", Acting(store, self.poser, self.locomotion, self.head).run),
            PoseStage("tracking", self.tracked.turn_upper_body),
            PoseStage("flinch", self.flinches.run),
            PoseStage("stoop", contacts.stoop),
            PoseStage("feet", self.locomotion.plant),
            PoseStage("breath", self.poser.finish, finishing.BREATH),
            PoseStage("gaze", self.poser.finish, finishing.GAZE),
            PoseStage("reach", self.poser.finish, finishing.REACH),
            PoseStage("self_avoidance", self.poser.finish, finishing.SELF_AVOIDANCE),
            PoseStage("self_contact", Settling(store, self.poser).run),
            PoseStage("contact", contacts.touch),
            PoseStage("face", self.tracked.express),
            PoseStage("set_bones", self.set_bones.turn),
        )
        self._store, self._markers = store, Markers(store)
        self.find_company: Callable[[Ints], None] = lambda rows: None  # for those who have had no tick yet
        self._met: set[int] = set()  # the rows of those who were about before they came here, and are not yet posed
        store.events.on(Joined, self._join)
        store.events.on(Left, lambda row, _: self._met.discard(row))

    def update(self, now: float, dt: float) -> None:
        self._motion.move(now, dt)
        self.poser.playbacks.catch_up(dt)
        if self._met:
            self._pre_roll(now - dt)
        self.update_lod.update(now, dt)

    def _join(self, row: int, event: Joined) -> None:
        if event.time < self._store.clock.now - _PRE_ROLL / 2:
            self._met.add(row)

    def _pre_roll(self, until: float) -> None:
        """Go through their last second unseen, so that a head is already turned and a hand is already there."""
        rows, self._met, dt = np.array(sorted(self._met), np.int32), set(), _PRE_ROLL / _PRE_ROLL_STEPS
        self.find_company(rows)
        with self._store.narrowed_to(rows):
            for left in reversed(range(_PRE_ROLL_STEPS)):
                then = until - left * dt
                self.states.update(then)
                self.head.attend(then, dt)
                self.pipeline.run(then, dt, built_in_only=True)

    def _pose(self, now: float, dt: float) -> None:
        self.states.update(now)
        self.head.attend(now, dt)
        self.pipeline.run(now, dt)

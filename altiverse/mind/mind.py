"""The minds of the avatars that we own. They think on a 10 Hz grid, and issue events."""

from collections.abc import Callable
from typing import Any

import numpy as np

from altiverse.events import GesturePlayed
from altiverse.library.schema.channels import SPEED, STRIDE
from altiverse.library.schema.senses import USUAL_TRAIT
from altiverse.mind.behaviour.agent import Agent
from altiverse.mind.behaviour.blows import Blows
from altiverse.mind.behaviour.controllers import Controllers
from altiverse.mind.behaviour.entry_actions import EntryActions
from altiverse.mind.behaviour.following import Following
from altiverse.mind.behaviour.gestures import GestureControl
from altiverse.mind.behaviour.targets import TargetTracker
from altiverse.mind.behaviour.task_steps import Steps
from altiverse.mind.behaviour.tasks import Tasks
from altiverse.mind.items.actions import TriggerActions
from altiverse.mind.items.cargo import Cargo
from altiverse.mind.items.conditions import TriggerConditions
from altiverse.mind.items.placement import ItemPlacement
from altiverse.mind.items.props import GestureProps
from altiverse.mind.items.seats import Seats
from altiverse.mind.items.triggers import Triggers
from altiverse.mind.mood.characters import Characters
from altiverse.mind.mood.choices import MoodChoices
from altiverse.mind.mood.empathy import Empathy
from altiverse.mind.mood.handovers import HandOvers
from altiverse.mind.mood.inductions import Inductions
from altiverse.mind.mood.moods import Moods
from altiverse.mind.navigation.mover import Mover
from altiverse.mind.navigation.root_motion import RootMotion
from altiverse.mind.noticing.memory import Memory
from altiverse.mind.noticing.notices import Notices
from altiverse.mind.noticing.reactions import Reactions
from altiverse.mind.noticing.readings import Readings
from altiverse.mind.noticing.touches import Touches
from altiverse.mind.pairing.pairing import Pairing
from altiverse.mind.perception import Perception
from altiverse.mind.schedule import TICK, Schedule
from altiverse.mind.speech.aloud import Aloud
from altiverse.mind.speech.voice import Voice
from altiverse.mind.talk.conversations import Conversations
from altiverse.mind.talk.hands import SpeakingHands
from altiverse.mind.talk.manner import Manner
from altiverse.mind.talk.standing import Standing
from altiverse.playing import Playing
from altiverse.state.bus import Bus
from altiverse.state.moods.states import MoodStates
from altiverse.state.motion.motion import Motion
from altiverse.state.store import Store
from skeleton.core.humanoid import Ints


class Mind:
    """Puts the parts together, and runs them in order. No part knows it, or the bodies."""

    def __init__(
        self,
        store: Store,
        states: MoodStates,
        motion: Motion,
        bus: Bus,
        handle_of: Callable[[str], Any],
        remove: Callable[[Any], None],
    ) -> None:
        self.store, self.states, self.motion, self.bus, self.handle_of = store, states, motion, bus, handle_of
        self.characters = characters = Characters(store)
        self.personalities = characters.personalities
        self.perception = perception = Perception(store, states)
        self.tracker = tracker = TargetTracker(store, handle_of)
        self.gestures = gestures = GestureControl(store, states)
        self.voice = Voice(store)

        self.moods = Moods(store)
        self.inductions = inductions = Inductions(store, self.moods, handle_of, characters.set_variables)
        self.empathy = Empathy(store, self.moods, inductions, handle_of)
        self.choices = MoodChoices(self.moods, self.empathy, tracker)
        self.handovers = handovers = HandOvers(store, self.moods, inductions, self.empathy, self.choices)
        characters.empathy_changed = self.empathy.set_trait

        self.mover = Mover(store, motion)
        self._root_motion = RootMotion(store, self.mover)
        self.following = Following(store, tracker, self.mover)
        self.placement = placement = ItemPlacement(store, self.mover, handle_of)
        self.cargo = Cargo(store, motion.platforms, placement)
        self.props = GestureProps(store, placement)
        self.seats = Seats(store, motion, placement, handle_of)
        steps = Steps(store, motion, self.mover, placement, states, self.seats)
        self.tasks = Tasks(store, steps, states, characters, perception, gestures, placement, tracker)
        self.seats.lost = self.tasks.lose_seat
        self.blows = Blows(store, motion, self.mover, gestures, self.tasks, inductions)
        is_ours = self.personalities.__contains__
        self.pairing = Pairing(store, self.mover, gestures, self.tasks, inductions, handle_of, is_ours)
        self.controllers = Controllers(store, motion, self.mover, self.tasks, self.seats)

        self.memory, self.touches = Memory(store), Touches(store, placement.catch_up)
        self.notices = Notices(store, perception, characters, inductions, placement, self.touches, handle_of)
        readings = Readings(store, states, self.memory)
        reactions = Reactions(store, states, self.memory, readings, self.moods, inductions, tracker, handle_of)

        actions = EntryActions(
            store, states, perception, gestures, self.voice, placement, self.tasks, handovers, reactions
        )
        self.agent = Agent(
            store, actions, states, characters, perception, inductions, gestures, placement, self.notices, readings
        )
        self.standing = Standing(store, motion, self.mover, self.controllers, gestures)
        manner = Manner(store, states, characters)
        self.aloud = Aloud(store, self.voice, manner.delivery)
        hands = SpeakingHands(store, motion, manner, gestures, placement)
        self.talk = Conversations(
            store, states, manner, perception, gestures, self.voice, hands, self.standing, handle_of
        )
        self.talk.posed_lines = actions.posed_lines
        self.standing.is_paired = lambda row: self.pairing.under_way(row) is not None
        actions.is_engaged = lambda row: (
            self.talk.is_talking(row) or self.standing.is_paired(row) or self.blows.is_getting_up(row)
        )
        deeds = TriggerActions(
            store, placement, characters, inductions, gestures, handovers, self.agent, self.memory, remove
        )
        conditions = TriggerConditions(store, states, placement, perception, self.memory, readings, self.agent)
        self.triggers = Triggers(
            store, placement, characters, inductions, deeds, conditions, self.touches, bus, handle_of
        )
        self.schedule = Schedule(store)
        self._compounds = set(store.library.compounds)  # a reload may make a plain gesture of one, or the reverse

    # Who is here

    def unseat(self, row: int, id: str) -> None:
        """An avatar or item has left: end the goals that had it as their target."""
        self.perception.hush(row)
        self.pairing.lose(id)
        self.talk.lose(row)
        self.following.lose(row, id)
        for other in self.store.aiming_at(row):
            if other in self.personalities and row in self.states.easing.arrays.target[other, :, 3]:
                self.moods.lose_target(other, id)
        self.tasks.lose(row, id)
        self.schedule.reseat()

    def adopt(self, row: int) -> None:
        """Begin to think for an avatar."""
        self.characters.adopt(row)
        self.empathy.set_trait(row, USUAL_TRAIT)
        self.moods.adopt(row, self.states.felt(row), self.states.temperaments.get(row))
        for part in (self.inductions, self.gestures, self.agent):
            part.adopt(row)

    def forget(self, row: int) -> None:
        self.pairing.forget(row)
        self.talk.forget(row)
        self.characters.forget(row)
        self.empathy.forget(row)
        self.tracker.drop(row)
        self.controllers.forget(row)
        if self.store.places.arrays.is_avatar[row]:
            # The agent stops what its machines had begun: after the first three, that issues no events.
            for part in (self.tasks, self.gestures, self.voice, self.agent, self.inductions, self.moods, self.mover):
                part.forget(row)

    def reload(self) -> None:
        self.placement.reload()
        self.triggers.reload()
        self.tasks.reload()
        self.perception.reload()
        self.memory.reload()
        self.talk.reload()
        for row in self.personalities:
            self.moods.report(row)
            for active in self.gestures.under_way(row):
                gesture, library = active.event.gesture, self.store.library
                if not library.can_play(gesture) or (gesture in library.compounds) != (gesture in self._compounds):
                    self.gestures.end(row, active, "stopped", "its definition has changed")
        self._compounds = set(self.store.library.compounds)
        self.agent.reload()

    def close(self) -> None:
        self.voice.close()
        self.aloud.close()

    # The stages of a step

    def poll(self) -> None:
        """Take in what has happened outside since the last step."""
        self.placement.expire()
        self.tracker.poll()
        self.aloud.poll()
        self.voice.poll()

    def respond(self) -> None:
        self.agent.respond()

    def move(self) -> None:
        """Bring places up to the present."""
        self.placement.catch_up()

    def think(self) -> None:
        """Do what is due now: timers, and then the tick of one phase."""
        self.store.clock.run_timers()
        if (phase := self.schedule.take()) is None:
            return
        rows, owned = phase
        self.respond()
        self.move()
        self._set_pace(owned)
        self.mover.tick(owned)
        self.perception.sense(rows)
        self.empathy.tick(owned, self.perception.noticed.arrays)
        self.triggers.tick(rows, self.perception.noticed.arrays.gaze)
        self.respond()
        self.agent.think(owned, TICK)

    def _set_pace(self, rows: Ints) -> None:
        """From the gait's dials as they are at this very time, whatever the frame rate."""
        self.states.update(self.store.clock.now, rows)
        dials = self.store.intent.arrays.gait[rows].astype(np.float64)
        self.mover.set_pace(rows, dials[:, SPEED], dials[:, STRIDE], self.characters.pace.arrays.haste[rows])

    def play(self, row: int, event: GesturePlayed) -> Playing:
        active = self.gestures.play(row, event)
        assert active is not None, "only a mood's gesture can be refused"
        return active.playing

"""How true a trigger's `when:` is, for one item and one avatar."""

import math

from altiverse.items.item import Item
from altiverse.library.item_logic import FACTS, Gate
from altiverse.library.schema.items import Trigger
from altiverse.library.schema.memory import NEAREST, Reading
from altiverse.library.schema.senses import Sense, source_of
from altiverse.mind.behaviour.agent import Agent
from altiverse.mind.items.placement import ItemPlacement
from altiverse.mind.noticing.memory import Memory
from altiverse.mind.noticing.readings import Readings
from altiverse.mind.perception import Perception
from altiverse.state.moods.states import MoodStates
from altiverse.state.store import Store


class TriggerConditions:
    def __init__(
        self,
        store: Store,
        states: MoodStates,
        placement: ItemPlacement,
        perception: Perception,
        memory: Memory,
        readings: Readings,
        agent: Agent,
    ) -> None:
        self._store, self._states, self._placement, self._perception = store, states, placement, perception
        self._memory, self._readings, self._agent = memory, readings, agent

    def truth(self, item: Item, trigger: Trigger, row: int, other: str | None) -> float:
        """`other` is the person whom the item came from."""
        if trigger.when is None:
            return 1.0
        if (gate := self._placement.states.logic(item).gates.get(trigger.when)) is None:
            return 0.0  # the item has outlived its file
        self._placement.catch_up()
        own = self._placement.states.values(item)
        return gate.truth(lambda name: own[name] if name in own else self._read(name, gate, item, row, other))

    def _read(self, name: str, gate: Gate, item: Item, row: int, other: str | None) -> float:
        library = self._store.library
        if (fed := self._agent.fed(row, name)) is not None:
            return fed
        if reading := gate.readings.get(name):
            return self._reading(reading, row, other, gate.inputs[name].initial)
        sense, mood = source_of(name, library.moods)
        if sense == Sense.FED:
            is_fact = name in FACTS and name not in (*library.traits, *library.catalogue.custom_senses)
            facts = {"held": item.hand is not None, "worn": item.worn, "open": item.open}
            return float(facts[name]) if is_fact else gate.inputs[name].initial
        return self._sense(sense, mood, row, item.row)

    def _sense(self, sense: Sense, mood: str, row: int, away: int) -> float:
        places = self._store.places.arrays
        if sense == Sense.MOOD:
            return float(self._states.easing.arrays.level[row, self._store.library.machines.index[mood]])
        if sense == Sense.DISTANCE:
            return math.dist(places.position[row, ::2], places.position[away, ::2])
        if sense == Sense.SPEAKING:
            return float(self._store.voices.arrays.speaking[row])
        return float(self._perception.noticed.arrays.general[row, sense])

    def _reading(self, reading: Reading, row: int, other: str | None, rest: float) -> float:
        nearest = self._readings.nearest(row)
        if reading.kind == "memory":
            if reading.whom in (None, "anyone"):
                return self._memory.value(row, reading.name)
            person = nearest if reading.whom == NEAREST else other or nearest
            return rest if person is None else self._memory.value(row, reading.name, person)
        if nearest is None:
            return math.inf if reading.kind == "distance" else 0.0
        return self._sense(Sense[reading.kind.upper()], reading.name, self._store.rows[nearest], row)

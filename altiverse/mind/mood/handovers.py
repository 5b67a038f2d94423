"""A machine's `do: {mood: ...}` is the player's choice only if the player's choice led to it."""

import weakref
from typing import Any

from altiverse.events import Target
from altiverse.items.item import Item
from altiverse.library.machines import IDLE
from altiverse.mind.behaviour.gestures import ActiveGesture
from altiverse.mind.behaviour.instance import OWN, Cause, MachineInstance
from altiverse.mind.mood.choices import MoodChoices
from altiverse.mind.mood.empathy import Catch, Empathy
from altiverse.mind.mood.inductions import Effect, Inductions
from altiverse.mind.mood.levels import Envelope
from altiverse.mind.mood.moods import Moods
from altiverse.state.store import Store


class HandOvers:
    def __init__(
        self, store: Store, moods: Moods, inductions: Inductions, empathy: Empathy, choices: MoodChoices
    ) -> None:
        self._store, self._moods, self._inductions = store, moods, inductions
        self._empathy, self._choices = empathy, choices
        self._by_gesture: weakref.WeakKeyDictionary[ActiveGesture, tuple[Cause, ...]] = weakref.WeakKeyDictionary()

    def attribute(self, gesture: ActiveGesture | None, causes: tuple[Cause, ...]) -> None:
        """Note why a gesture plays, since a compound one can set a mood."""
        if gesture and causes != OWN:
            self._by_gesture[gesture] = causes

    def causes(self, instance: MachineInstance) -> tuple[Cause, ...]:
        """Why a machine does what it is doing."""
        keepers = self._keepers(instance)
        others = tuple(cause for cause in keepers if cause is not None)
        return others + self._prompts(instance) if None in keepers else others

    def hand_over(self, instance: MachineInstance, mood: str | dict[str, float], target: Target, person: Any) -> None:
        """`person` is whoever the machine has noticed, if that is why."""
        row, is_named = instance.row, isinstance(mood, str)
        keepers, moods = self._keepers(instance), {mood: 1.0} if isinstance(mood, str) else mood
        for cause in dict.fromkeys(self.causes(instance)):
            replacing = is_named and cause in keepers
            if isinstance(cause, Effect):
                self._inductions.lead(cause, moods, replacing, target)
            elif isinstance(cause, Catch):
                self._empathy.lead(row, cause, moods, replacing)
            elif not self._would_overrule(instance):
                source = cause or person
                for name, level in moods.items():
                    level = self._own_level(instance, len(keepers) > 1) if is_named else level
                    is_calming = cause is None and (name == IDLE or not level)
                    if source is None or is_calming or self._is_welcome(row, name, level, source, source in keepers):
                        now, usual = self._store.clock.now, self._is_usual(instance)
                        envelope = None if name == IDLE else Envelope(name, level, now, target=target, usual=usual)
                        self._choices.choose(row, envelope, mix=not is_named)
                    elif name != IDLE and level:
                        self._inductions.prompted(row, source, name, level, target)

    def _would_overrule(self, instance: MachineInstance) -> bool:
        """`idle` runs beside a mood that is chosen at under full strength. What it notices must not replace that."""
        return _is_watchful(instance) and not self._moods.is_free(instance.row)

    def _is_usual(self, instance: MachineInstance) -> bool:
        chosen = None if instance.active else self._moods.chosen(instance.row).get(instance.runner.program.name)
        return chosen.usual if chosen else _is_watchful(instance)

    def _is_welcome(self, row: int, mood: str, level: float, source: Any, plays_it: bool) -> bool:
        """The avatar's own mood may answer another where the rules allow. What an item's gesture adds is induced."""
        sender = self._inductions.senders.stranger(source.id)
        rule = self._inductions.rule(row, mood, source, sender, sender is not None and not isinstance(source, Item))
        return rule in ("allow", "force") and (not plays_it or mood == IDLE or not level)

    def _own_level(self, instance: MachineInstance, is_also_induced: bool) -> float:
        if instance.active:
            return 1.0
        chosen = self._moods.chosen(instance.row).get(instance.runner.program.name)
        if chosen and is_also_induced:
            return chosen.at(self._store.clock.now)
        return float(instance.runner.run.level[instance.index])

    def _keepers(self, instance: MachineInstance) -> tuple[Cause, ...]:
        """What has the machine running. A choice that an induction outweighs does not count."""
        row, mood = instance.row, instance.runner.program.name
        if instance.active:
            return self._by_gesture.get(instance.active, OWN)
        if instance.runner.program.kind == "temperaments":
            return ()  # so nothing that it plays or sends can choose a mood
        if mood == IDLE:
            return OWN
        effects = [effect for effect in self._inductions.effects(row) if effect.mood == mood and effect.level]
        chosen, catch = self._moods.chosen(row).get(mood), self._empathy.catches.get(row)
        is_own = chosen and all(chosen.at(self._store.clock.now) >= effect.level for effect in effects)
        return (*effects, *([catch] if catch and mood in catch.moods else ()), *(OWN if is_own else ()))

    def _prompts(self, instance: MachineInstance) -> tuple[Cause, ...]:
        """What has steered a machine of the avatar's own: an event, or a variable that it reads."""
        if instance.prompts != OWN:
            return instance.prompts
        inputs = instance.runner.program.machine.inputs
        setters = self._inductions.setters(instance.row)
        return tuple(effect for name, effect in setters.items() if name in inputs) or OWN


def _is_watchful(instance: MachineInstance) -> bool:
    program = instance.runner.program
    return program.prefix == IDLE and bool(program.notices or program.readings)

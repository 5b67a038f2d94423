"""Performs what two avatars do together. Nobody is touched unless both of them say that they are in the pair."""

import math

import numpy as np

from altiverse.body.contact import kernels
from altiverse.body.contact.spots import palm_skin, spots_on
from altiverse.body.head.system import HeadSystem
from altiverse.body.pose.poser import Poser
from altiverse.events import Joined, Left, LookChanged, Paired
from altiverse.library.schema.pairs import Contact, Pair
from altiverse.library.schema.poses import DIRECTIONS, direction
from altiverse.models.surface import surface_of
from altiverse.state.dispatcher import ModelChanged
from altiverse.state.physique import LEAD_IN, centimetre, physique_of, sitting_back, stoop
from altiverse.state.store import Store
from altiverse.state.tables import NO_AIM
from skeleton.core.easing import Record
from skeleton.core.kinematics import mirror
from skeleton.core.maths import ZERO, add, scale

_GAZES = {"partner": kernels.PARTNER, "posed": kernels.POSED, "free": kernels.FREE}
_LINGERS = 1.0  # seconds after a pair, in which hands and backs return
_ROUND_THE_BACK = 0.88  # of its reach is left to an arm that curves round someone


class Contacts:
    def __init__(self, store: Store, poser: Poser, head: HeadSystem) -> None:
        self._store, self._poser, self._head = store, poser, head
        self._links = store.table(kernels.Links.blank)
        self._records = np.zeros(0, kernels.LINK)
        self._said: dict[int, Paired] = {}  # by row: its latest word, while it is in a pair
        self._slots: dict[int, int] = {}  # by row
        self._compiled = False
        store.watch_aims(lambda: self._links.arrays.partner)
        store.events.on(Paired, self._paired)
        store.events.on(Left, self._leave)
        store.events.on(ModelChanged, lambda row, _: self._relink(row))
        store.events.on(LookChanged, lambda row, _: self._relink(row))
        store.events.on(Joined, lambda row, _: self._relink(row))

    def stoop(self, now: float, dt: float) -> None:
        if self._slots or not self._compiled:
            store, gaze = self._store, self._head.clocks.called_gaze
            common = store.avatar_rows, self._poser.placement(), self._links.arrays, self._records
            kernels.stoop_and_look(*common, gaze, store.attention.arrays, store.posture.arrays, float(now))

    def touch(self, now: float, dt: float) -> None:
        if self._slots or not self._compiled:
            common = self._store.avatar_rows, self._poser.placement(), self._poser.measured(), self._links.arrays
            kernels.lay_hands(*common, self._records, self._store.posture.arrays, float(now))
            self._compiled = True

    def _paired(self, row: int, event: Paired) -> None:
        if event.channel is None:
            return
        before = self._said.pop(row, None)
        if not event.closes:
            self._said[row] = event
        if before and (event.closes or (before.target, before.take) != (event.target, event.take)):
            other = self._store.rows.get(before.target, -1)
            self._release(row, event.time)
            if other >= 0 and self._links.arrays.partner[other, 3] == row:
                self._release(other, event.time)
        self._link_both(row)

    def _leave(self, row: int, event: Left) -> None:
        self._said.pop(row, None)
        self._slots.pop(row, None)

    def _relink(self, row: int) -> None:
        """One of a pair has come into view after the other, or has changed its shape."""
        for other, said in self._said.items():
            if other == row or said.target == self._store.ids[row]:
                self._store.clock.at(self._store.clock.now, lambda other=other: self._link_both(other))  # type: ignore[misc]

    def _link_both(self, row: int) -> None:
        store, said = self._store, self._said.get(row)
        other = store.rows.get(said.target, -1) if said else -1
        answer = self._said.get(other)
        if not (said and answer) or answer.target != store.ids[row] or answer.leads == said.leads:
            return
        if (answer.pair, answer.take) == (said.pair, said.take) and (pair := store.library.pairs.get(said.pair)):
            lead = said if said.leads else answer
            start = lead.time + LEAD_IN if lead.status == "playing" else math.inf
            self._link(row, other, pair, said.leads, start)
            self._link(other, row, pair, answer.leads, start)

    def _release(self, row: int, time: float) -> None:
        if row not in self._slots:
            return
        link = self._records[self._slots[row]]
        link["stop"] = min(link["stop"], time)

        def clear() -> None:
            if row in self._slots and self._records[self._slots[row]]["stop"] <= time:
                self._links.arrays.partner[row, 3] = NO_AIM
                del self._slots[row]

        self._store.clock.at(time + _LINGERS, clear)

    def _link(self, row: int, other: int, pair: Pair, leads: bool, start: float) -> None:
        store, links = self._store, self._links.arrays
        if row not in self._slots:
            self._slots[row] = min(set(range(len(self._slots) + 1)) - set(self._slots.values()))
            if self._slots[row] == len(self._records):
                self._records = np.concatenate([self._records, np.zeros(len(self._records) + 2, kernels.LINK)])
        links.partner[row, 3], links.slot[row] = other, self._slots[row]
        link = self._records[self._slots[row]]
        link["start"], link["end"], link["stop"] = start, math.inf if pair.follow else start + pair.length, math.inf
        link["gaze"], link["leads"], link["touches"]["start"] = _GAZES[pair.gaze], leads, math.inf
        link["touches"]["ease"] = 1.0
        if start == math.inf:
            return
        me, model = physique_of(store, row), store.model_of(row)
        bend, drop = stoop(pair, me, physique_of(store, other))
        link["bend"], link["drop"], link["back"] = bend, drop / me.hips, sitting_back(bend, drop, me.hips) / me.hips
        link["skin"] = [palm_skin(model, surface_of(model, store.appearances[row]), side) for side in range(2)]
        for side, hand in enumerate(("left hand", "right hand")):
            own = [each for each in pair.contacts if (each.lead if leads else each.partner) == hand]
            for touch, contact in zip(link["touches"][side], sorted(own, key=lambda each: each.start), strict=False):
                touch["start"] = start + contact.start
                touch["end"] = link["end"] - kernels.RELEASE if contact.end is None else start + contact.end
                touch["ease"], touch["rate"] = contact.ease, contact.rate
                touch["fingers"] = mirror(direction(contact.fingers), side) if contact.fingers else ZERO
                self._aim(touch, contact, row, other, leads, me.shoulder - drop)

    def _aim(self, touch: Record, contact: Contact, row: int, other: int, leads: bool, shoulder: float) -> None:
        store, place = self._store, contact.partner if leads else contact.lead
        me, them = physique_of(store, row), physique_of(store, other)
        unit = centimetre(me, them)
        touch["bounce"], touch["meets"] = (
            contact.bounce * unit,
            place.startswith("right") if contact.joins_hands else -1,
        )
        if contact.joins_hands:
            side, move = int(contact.lead == "right hand"), ZERO
            for word, axis in DIRECTIONS.items():
                amount = getattr(contact.move, "inward" if word == "in" else word, None) or 0.0
                move = add(move, scale(axis, amount * unit))
            touch["move"] = mirror(move, side)
            touch["palm"] = scale(mirror(direction(contact.palm or "in"), side), 1.0 if leads else -1.0)
            return
        model, size = store.model_of(other), float(store.places.arrays.scale[other])
        heights = (shoulder - 0.5 * me.arm) / size, (shoulder + 0.3 * me.arm) / size
        spots = spots_on(model, surface_of(model, store.appearances[other]), place, *heights)
        for index, (bone, offset, out) in enumerate(spots):
            touch["bones"][index], touch["spots"][index] = bone, (offset, out)
        touch["reach"] = _ROUND_THE_BACK if place.endswith(("blade", "back")) else 1.0

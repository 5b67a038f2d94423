"""Many instances of one machine, a row each."""

import difflib
import logging
import math
import operator
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hfusm.definition.reader import normalised
from hfusm.explain import Explanation, explain
from hfusm.membership import Floats
from hfusm.problems import UsageError, quoted, suggest
from hfusm.runtime import layout
from hfusm.runtime.hot_reload import adopt_cells
from hfusm.runtime.tables import Records, fresh_cells, tables_of
from hfusm.runtime.tick import tick
from hfusm.statechart import Statechart

_64_BITS = (1 << 64) - 1
_PUBLIC = ("inputs", "level", "weights", "outputs", "strengths", "finished", "stirred")
_FROM_CELLS = ("goal", "degree", "active", "entries")
_ROW = np.dtype(np.int32)
_log = logging.getLogger("hfusm")


class Run:
    """Columns follow the order of the machine's `inputs`, `outputs`, `rules` and `states`.

    Write into the arrays, and never assign new ones. `resize` replaces them all.
    """

    # To write:
    inputs: Floats  # (count, inputs). Clipped as it is read, and NaN reads as the default.
    level: Floats  # (count,) the root's activation
    weights: Floats  # (count, states) multiplies the weight of a child of `choose`, and the goal of any other
    # To read:
    outputs: Floats  # (count, outputs)
    strengths: Floats  # (count, rules) the truth of each rule's condition
    goal: Floats  # (count, states)
    degree: Floats  # (count, states)
    active: NDArray[np.bool_]  # (count, states) entered, and not yet left
    entries: NDArray[np.int32]  # (count, states) how often each has been entered
    finished: NDArray[np.bool_]  # (count,) everything in the machine that can end has ended
    stirred: NDArray[np.bool_]  # (count,) False if its last tick changed no goal and no output

    cells: Records
    _dice: Records
    _mail: NDArray[np.bool_]
    _at_rest: NDArray[np.bool_]  # its last tick entered and left nothing, and nothing has finished since
    _concluded: Floats  # the truths from which the outputs were worked out

    def __init__(self, machine: Statechart, count: int = 1, seed: int = 0) -> None:
        self.machine, self.seed, self.count = machine, _whole(seed, "seed"), 0
        self._tables = tuple(tables_of(machine))
        self._inputs = {name: column for column, name in enumerate(machine.inputs)}
        self._outputs = {name: column for column, name in enumerate(machine.outputs)}
        self._events = {name: column for column, name in enumerate(machine.events)}
        states = len(machine.states)
        self._fresh: dict[str, NDArray[Any]] = {
            "inputs": np.array([variable.initial for variable in machine.inputs.values()], np.float64),
            "level": np.array(1.0),
            "weights": np.ones(states),
            "outputs": np.array([variable.initial for variable in machine.outputs.values()], np.float64),
            "strengths": np.zeros(len(machine.rules)),
            "finished": np.array(False),
            "stirred": np.array(False),
            "cells": fresh_cells(machine),
            "_dice": np.array((self.seed & _64_BITS, 0, 0), layout.DICE),
            "_mail": np.zeros(len(machine.events), np.bool_),
            "_at_rest": np.array(False),
            "_concluded": np.zeros(len(tables_of(machine).conclusions)),
        }
        points = max((output.resolution for output in machine.outputs.values()), default=0)
        self._scratch = (
            np.zeros(len(machine.variables)),  # values
            np.zeros(len(tables_of(machine).code)),  # truths
            np.zeros(len(tables_of(machine).conclusions), layout.FIRED),
            np.zeros(points),  # outline
            np.zeros(points, np.bool_),  # bends
            np.zeros(len(machine.events), np.bool_),
            np.zeros(states, layout.FLUX),
        )
        self.resize(count)

    def __repr__(self) -> str:
        return f"<Run of {self.machine.name}: {self.count} instances>"

    def resize(self, count: int) -> None:
        """Keep the first rows and add fresh ones, whose keys are their row numbers."""
        if _whole(count, "count") < 0:
            raise UsageError(f"the count cannot be negative, and {count} is")
        kept = min(count, self.count)
        for name, fresh in self._fresh.items():
            array = np.zeros((count, *fresh.shape), fresh.dtype)
            array[kept:] = fresh
            if kept:
                array[:kept] = getattr(self, name)[:kept]
            setattr(self, name, array)
        self._dice["key"][kept:] = np.arange(kept, count)
        self.count, self._all_rows = int(count), np.arange(count, dtype=np.int32)
        for name in _FROM_CELLS:
            setattr(self, name, self.cells[name])
        self._memory = (self.cells, self._dice, self._mail, self._at_rest, self._concluded, *self._scratch)
        self._public = tuple(getattr(self, name) for name in _PUBLIC)

    def reset(self, row: int, key: int | None = None) -> None:
        """Make `row` a fresh instance, inputs, level and weights included. Its chance depends on `key`, not `row`."""
        row = self._row(row)
        for name, fresh in self._fresh.items():
            getattr(self, name)[row] = fresh
        self._dice["key"][row] = _whole(row if key is None else key, "key") & _64_BITS

    def set(self, values: Mapping[str, ArrayLike] | None = None, /, **named: ArrayLike) -> None:
        """Set inputs, each to a number or to an array with one per instance. They hold until set again."""
        checked = {}
        for name, value in {**(values or {}), **named}.items():
            column = self._column(self._inputs, "input", name)
            array = np.asarray(value, None if not isinstance(value, list | tuple) else object)
            try:
                if array.dtype.kind not in "biufO":
                    raise TypeError
                checked[column] = array = array.astype(np.float64, copy=False)
            except (TypeError, ValueError, OverflowError):
                raise UsageError(f"the input {quoted(name)} takes numbers, not {quoted(value)}") from None
            if array.shape not in ((), (1,), (self.count,)):
                raise UsageError(f"the input {quoted(name)} takes one number or {self.count}, not shape {array.shape}")
            if np.isnan(array).any():
                raise UsageError(f"the input {quoted(name)} takes numbers, not NaN or None")
        for column, array in checked.items():
            self.inputs[:, column] = array

    def send(self, event: str, rows: ArrayLike | None = None) -> None:
        """Let the next step see `event`. One that no transition listens for is dropped, unless it looks misspelt."""
        column = self._events.get(normalised(str(event)))
        if column is not None:
            self._mail[slice(None) if rows is None else self._rows(rows, check=True), column] = True
        elif difflib.get_close_matches(str(event)[:200].lower(), self._events, 1, 0.8):
            self._column(self._events, "event", event)
        else:
            _log.warning("no transition of %s listens for the event %s", self.machine.name, quoted(event))

    def step(self, dt: float, rows: ArrayLike | None = None) -> None:
        """One tick of `dt` seconds, for all instances or for `rows`. A tick of 0 makes entries and eases nothing."""
        try:
            is_sound = 0 <= dt < math.inf
        except (TypeError, ValueError):
            is_sound = False
        if not is_sound:
            raise UsageError(f"a step takes a number of seconds from 0 up, not {quoted(dt)}")
        rows = self._all_rows if rows is None else self._rows(rows)
        if not tick(float(dt), rows, self._tables, self._memory, self._public):
            self._rows(rows, check=True)

    def finish(self, row: int, state: int, entry: int | None = None) -> None:
        """Say that what `state` awaits is over. Given `entry`, its count at the time, a late report is ignored."""
        if entry is None or entry == self.entries[self._row(row), state]:
            self.cells["waiting"][self._row(row), state] = self._at_rest[row] = False

    def output(self, name: str) -> Floats:
        return self.outputs[:, self._column(self._outputs, "output", name)].copy()

    def activation(self, path: str) -> Floats:
        return self.activations[:, self.machine.state(path).index].copy()

    @property
    def activations(self) -> Floats:
        """(count, states): a strided view."""
        view: Floats = self.cells["activation"]
        return view

    def rule_strengths(self, row: int = 0) -> dict[str, float]:
        """Each rule's text, and how strongly it fired in the last tick: its truth times its greatest weight."""
        return {
            rule.text: truth * max(conclusion.weight for conclusion in rule.conclusions)
            for rule, truth in zip(self.machine.rules, self.strengths[self._row(row)].tolist(), strict=True)
        }

    def explain(self, path: str, row: int = 0) -> Explanation:
        """Why a state is as active as it is."""
        row = self._row(row)
        values = [*self.inputs[row].tolist(), *self.outputs[row].tolist()]
        return explain(self.machine, self.machine.state(path), self.cells[row], values, self.weights[row])

    def adopt(self, old: "Run") -> None:
        """Carry on from a run of an earlier version of the machine. States, variables and events match by name."""
        self.resize(0)
        self.resize(old.count)
        self.level[:], self._dice[:], self.finished[:] = old.level, old._dice, old.finished
        for name, mine, theirs in (
            ("inputs", self._inputs, old._inputs),
            ("outputs", self._outputs, old._outputs),
            ("_mail", self._events, old._events),
            ("weights", self.machine.paths, old.machine.paths),
            ("cells", self.machine.paths, old.machine.paths),
        ):
            shared = [key for key in mine if key in theirs]
            getattr(self, name)[:, [mine[key] for key in shared]] = getattr(old, name)[
                :, [theirs[key] for key in shared]
            ]
        adopt_cells(self.machine, old.machine, self.cells)

    def _column(self, columns: Mapping[str, int], kind: str, name: str) -> int:
        column = columns.get(normalised(str(name)))
        if column is None:
            raise UsageError(f"{quoted(self.machine.name)} has no {kind} {quoted(name)}{suggest(name, columns)}")
        return column

    def _row(self, row: int) -> int:
        if not 0 <= _whole(row, "row") < self.count:
            raise UsageError(f"there is no row {row} in a run of {self.count}")
        return int(row)

    def _rows(self, rows: ArrayLike, check: bool = False) -> NDArray[np.int32]:
        """Row numbers or a mask, as the one type of array that the kernel is compiled for."""
        array = np.asarray(rows)
        if not check and array.dtype is _ROW and array.ndim == 1 and array.flags.carray:
            return array
        if array.dtype == np.bool_ and array.shape == (self.count,):
            array = np.flatnonzero(array)
        if array.size:
            self._row(array.min())
            self._row(array.max())
        return np.array(array, np.int32).ravel()


def _whole(value: int, name: str) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise UsageError(f"the {name} must be a whole number, not {quoted(value)}") from None
